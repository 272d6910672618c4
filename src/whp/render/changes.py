"""The report of `whp diff`, as text and as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from typing import Any

from whp.render.console import Console
from whp.render.json_output import _document, _place, _step, _witness
from whp.render.terminal import TerminalReport, describe_witness
from whp.results.changes import Change, Relation, Version
from whp.results.source import InputError
from whp.results.verdicts import Witness

_WIDTH = max(len(relation.value) for relation in Relation)
_LONGEST_MESSAGE = 1000
_STYLES = {Relation.SAME: "dim", Relation.EQUIVALENT: "green", Relation.UNKNOWN: "yellow"}


def report(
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
    faults += [f"{len(errors)} error{'s' * (len(errors) > 1)}"] * bool(errors)
    summary = "; ".join([", ".join(counts) or "no theorems compared", *faults])
    console.line(("red", "failed") if faults else ("green", "ok"), f": {summary}")


def _describe(console: Console, change: Change) -> None:
    relation, old, new = change.comparison.relation, change.old, change.new
    verdicts = dict.fromkeys(_verdict(each) or "error" for each in (old, new) if each)
    console.line(
        (_STYLES.get(relation, "blue"), f"{relation.value:{_WIDTH}} "),
        ("bold", change.name),
        f" (was {old.name})" if old and old.name != change.name else "",
        ("red" if new and not new.passed else "", f"  {' -> '.join(verdicts)}"),
    )
    for difference in change.comparison.differences:
        message = difference.message
        console.line("  ", message[:_LONGEST_MESSAGE], " ..." * (len(message) > _LONGEST_MESSAGE))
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


def as_json(changes: Sequence[Change], errors: Sequence[InputError]) -> str:
    return _document({"theorems": list(map(_change, changes))}, errors)


def _change(change: Change) -> dict[str, Any]:
    return {
        "name": change.name,
        "relation": change.comparison.relation.value,
        "old_verdict": _verdict(change.old),
        "new_verdict": _verdict(change.new),
        "old": _version(change.old),
        "new": _version(change.new),
        "differences": [
            {"message": each.message, **_witness(each.witness)}
            for each in change.comparison.differences
        ],
        "broken_steps": list(map(_step, change.new.broken_steps if change.new else ())),
        "dependents": list(change.dependents),
    }


def _verdict(version: Version | None) -> str | None:
    return None if version is None or version.verdict is None else version.verdict.value


def _version(version: Version | None) -> dict[str, Any] | None:
    return None if version is None else {"name": version.name, **_place(version.span)}
