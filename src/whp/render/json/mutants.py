"""The JSON of `whp mutate`."""

from __future__ import annotations

from collections.abc import Sequence

from whp.render.json.document import Object, document, place
from whp.render.json.verdicts import outcome_keys, witness_keys
from whp.results.source import InputError, Span
from whp.results.workbench.mutants import Difference, Finding, Study, Trial


def as_json(
    studies: Sequence[Study], differences: Sequence[Difference] | None, errors: Sequence[InputError]
) -> str:
    listed = None if differences is None else list(map(_difference, differences))
    return document({"theorems": list(map(_study, studies)), "differences": listed}, errors)


def _study(study: Study) -> Object:
    """What `whp verify` says of the theorem, and more."""
    return {
        **outcome_keys(study.original),
        "mutants": list(map(_trial, study.trials)),
        "parts": list(map(_finding, study.findings)),
    }


def _trial(trial: Trial) -> Object:
    mutant = trial.mutant
    return {
        "id": mutant.identity,
        "kind": mutant.part.kind,
        "verdict": trial.verdict.value,
        "message": trial.message,
        **witness_keys(trial.witness),
        "edits": [{**_span(edit.span), "text": edit.text} for edit in mutant.edits],
    }


def _finding(finding: Finding) -> Object:
    return {
        "kind": finding.part.kind,
        "description": finding.part.description,
        **_span(finding.part.span),
        "need": finding.need.value,
        "mutants": [trial.mutant.identity for trial in finding.trials],
    }


def _difference(each: Difference) -> Object:
    saved, now = (None if side is None else side.value for side in (each.saved, each.now))
    return {"theorem": each.theorem, "mutant": each.mutant, "saved": saved, "now": now}


def _span(span: Span) -> Object:
    return {**place(span), "end_line": span.end_line, "end_column": span.end_column}
