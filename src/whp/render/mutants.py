"""The report of `whp mutate`, as text and as JSON."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from whp.render import json_output
from whp.render.console import Console, Part
from whp.render.terminal import describe_witness
from whp.results.mutants import Difference, Finding, Need, Study, Trial
from whp.results.source import InputError, Span
from whp.results.verdicts import Verdict

_GROUPS = {
    Verdict.REFUTED: ("red", "refuted"),
    Verdict.UNDEFINED: ("red", "undefined"),
    Verdict.VACUOUS: ("red", "vacuous"),
    Verdict.PROVED: ("green", "still proved"),
    Verdict.CONDITIONAL: ("yellow", "still conditional"),
    Verdict.OPEN: ("yellow", "open"),
}
_NEEDS = {
    Need.NEEDED: "needed",
    Need.NOT_NEEDED: "not needed, each taken by itself",
    Need.UNDECIDED: "undecided",
}


def print_study(console: Console, study: Study) -> None:
    """What follows the line on the theorem itself."""
    home = study.original.result.span.file
    if not study.trials:
        why = "it has nothing to mutate" if study.is_sound else "it does not hold as it stands"
        console.line(f"  no mutants: {why}")
    for verdict, label in _GROUPS.items():
        if trials := [trial for trial in study.trials if trial.verdict is verdict]:
            console.line()
            console.line(label)
            for trial in trials:
                place = _place(trial.mutant.part.span, home)
                console.line(f"  {trial.mutant.identity}", place)
                for line in _evidence(trial):
                    console.line(f"      {line}")
    for need, title in _NEEDS.items():
        if findings := [finding for finding in study.findings if finding.need is need]:
            console.line()
            console.line(("bold", title))
            for finding in findings:
                place = _place(finding.part.span, home)
                console.line(f"  {finding.part.description}: {_changes(finding)}", place)
    console.line()


def _evidence(trial: Trial) -> list[str]:
    lines = [] if trial.verdict is Verdict.REFUTED else [trial.message]
    lines += describe_witness(trial.witness).split("\n") if trial.witness else ()
    return [line for line in lines if line]


def _changes(finding: Finding) -> str:
    return ", ".join(
        f"{trial.verdict.value} {'if ' * trial.mutant.change.isalpha()}{trial.mutant.change}"
        for trial in finding.trials
    )


def _place(span: Span, home: str) -> Part:
    file = "line " if span.file == home else f"{span.file}:"
    return "dim", f"  ({file}{span.line}:{span.column})"


def print_tally(console: Console, studies: Sequence[Study], seconds: float) -> None:
    tally = Counter(trial.verdict for study in studies for trial in study.trials)
    counts = [f"{tally[each]} {name}" for each, (_, name) in _GROUPS.items() if tally[each]]
    total = f"{tally.total()} mutant{'s' * (tally.total() != 1)} in {seconds:.1f} s"
    console.line(": ".join(filter(None, [total, ", ".join(counts)])))


def print_differences(
    console: Console, file: str, differences: Sequence[Difference], studies: Sequence[Study]
) -> None:
    trials = {
        (study.original.result.name, trial.mutant.identity): trial
        for study in studies
        for trial in study.trials
    }
    for each in differences:
        what = each.theorem if each.mutant is None else f"{each.theorem}, {each.mutant}"
        saved = "not in the baseline" if each.saved is None else f"was {each.saved.value}"
        now = "gone" if each.now is None else each.now.value
        console.line(f"{what}: ", ("bold", f"{saved}, now {now}"))
        if each.mutant is not None and (trial := trials.get((each.theorem, each.mutant))):
            for line in _evidence(trial):
                console.line(f"      {line}")
    if differences:
        count = f"{len(differences)} difference{'s' * (len(differences) != 1)}"
        console.line(("red", "failed"), f": {count} from {file}; `--save` accepts the new verdicts")
    else:
        console.line(("green", "ok"), f": no difference from {file}")


def as_json(
    studies: Sequence[Study], differences: Sequence[Difference] | None, errors: Sequence[InputError]
) -> str:
    """What `whp verify` says of the theorems, and more."""
    document = json.loads(json_output.verification([each.original for each in studies], errors))
    for theorem, study in zip(document["theorems"], studies, strict=True):
        theorem["mutants"] = list(map(_trial, study.trials))
        theorem["parts"] = list(map(_finding, study.findings))
    document["differences"] = None if differences is None else list(map(_difference, differences))
    return json.dumps(document, indent=1)


def _trial(trial: Trial) -> dict[str, Any]:
    mutant, witness = trial.mutant, trial.witness
    return {
        "id": mutant.identity,
        "kind": mutant.part.kind,
        "verdict": trial.verdict.value,
        "message": trial.message,
        "witness": None if witness is None else dict(witness.values),
        "detail": "" if witness is None else witness.detail,
        "edits": [{**_span(edit.span), "text": edit.text} for edit in mutant.edits],
    }


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "kind": finding.part.kind,
        "description": finding.part.description,
        **_span(finding.part.span),
        "need": finding.need.value,
        "mutants": [trial.mutant.identity for trial in finding.trials],
    }


def _difference(each: Difference) -> dict[str, Any]:
    saved, now = (None if side is None else side.value for side in (each.saved, each.now))
    return {"theorem": each.theorem, "mutant": each.mutant, "saved": saved, "now": now}


def _span(span: Span) -> dict[str, Any]:
    start = {"file": span.file, "line": span.line, "column": span.column}
    return {**start, "end_line": span.end_line, "end_column": span.end_column}
