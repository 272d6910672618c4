"""The report of `whp diff`, for a person to read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence, Set

from whp.render.text.console import Console
from whp.render.text.layout import clipped, counted
from whp.render.text.verdicts import TerminalReport
from whp.render.text.witnesses import describe_witness
from whp.results.source import InputError
from whp.results.verdicts import Witness
from whp.results.workbench.changes import Change, Relation

_WIDTH = max(len(relation.value) for relation in Relation)
_STYLES = {Relation.SAME: "dim", Relation.EQUIVALENT: "green", Relation.UNKNOWN: "yellow"}


def print_changes(
    console: Console,
    texts: Mapping[str, str],
    changes: Sequence[Change],
    errors: Sequence[InputError],
) -> None:
    """What changed, and then what `whp verify` says of each theorem of NEW that does not pass."""
    failing = [each.new for each in changes if each.new and not each.new.passed]
    listed = [each for each in changes if not each.is_unchanged or each.new in failing]
    for change in listed:
        _describe(console, change)
    outcomes = [version.outcome for version in failing if version.outcome]
    if listed:
        console.line()
    details = TerminalReport(console, texts)
    for outcome in outcomes:
        details.outcome(outcome)
    for error in errors:
        details.error(error)
    tally = Counter(each.comparison.relation for each in changes)
    counts = [f"{tally[relation]} {relation.value}" for relation in Relation if tally[relation]]
    faults = [f"{len(failing)} not passing in NEW"] * bool(failing)
    faults += [counted(len(errors), "error")] * bool(errors)
    summary = "; ".join([", ".join(counts) or "no theorems compared", *faults])
    console.line(("red", "failed") if faults else ("green", "ok"), f": {summary}")


def _describe(console: Console, change: Change) -> None:
    relation, old, new = change.comparison.relation, change.old, change.new
    found = (each.verdict for each in (old, new) if each)
    verdicts = dict.fromkeys("error" if each is None else each.value for each in found)
    console.line(
        (_STYLES.get(relation, "blue"), f"{relation.value:{_WIDTH}} "),
        ("bold", change.name),
        f" (was {old.name})" if old and old.name != change.name else "",
        ("red" if new and not new.passed else "", f"  {' -> '.join(verdicts)}"),
    )
    for difference in change.comparison.differences:
        console.line("  ", clipped(difference.message))
        if difference.witness is not None:
            for line in describe_witness(_brief(difference.witness, difference.about)).splitlines():
                console.line(("dim", f"    {line}"))
    for step in new.broken_steps if new else ():
        console.line(f"  the step at {step.span.file}:{step.span.line} is {step.verdict.value}")
    if change.dependents:
        console.line(f"  used by {', '.join(change.dependents)}")


def _brief(witness: Witness, about: Set[str] | None) -> Witness:
    if about is None:
        return witness
    return Witness({name: v for name, v in witness.values.items() if name in about}, witness.detail)
