"""What each command prints with `--json`. Keys may be added, but none may change its meaning."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, TypeAlias

from whp.results.reports import DISPLAY, DisplayCount, Listed, Outcome, TrustedGroup
from whp.results.source import InputError, Span
from whp.results.verdicts import SpotCheck, StepResult, Witness

_FORMAT = 1
_Object: TypeAlias = dict[str, Any]


def verification(
    outcomes: Sequence[Outcome], errors: Sequence[InputError], displays: DisplayCount | None = None
) -> str:
    count = {"displays": asdict(displays)} if displays else {}
    return _document({"theorems": [_outcome(outcome) for outcome in outcomes], **count}, errors)


def imported(text: str | None, displays: DisplayCount | None, errors: Sequence[InputError]) -> str:
    return _document({"text": text, "displays": displays and asdict(displays)}, errors)


def theorems(listed: Sequence[Listed], errors: Sequence[InputError]) -> str:
    return _document({"theorems": [_listed(theorem) for theorem in listed]}, errors)


def source(name: str, text: str | None, errors: Sequence[InputError]) -> str:
    return _document({"name": name, "text": text}, errors)


def trusted(groups: Sequence[TrustedGroup]) -> str:
    return _document({"trusted": [asdict(group) for group in groups]}, ())


def _document(content: _Object, errors: Sequence[InputError]) -> str:
    # Escaping all but ASCII makes the output safe for any terminal and any encoding.
    return json.dumps({"format": _FORMAT, **content, "errors": list(map(_error, errors))}, indent=1)


def _outcome(outcome: Outcome) -> _Object:
    result = outcome.result
    return {
        **_listed(Listed(outcome.kind, result.name, result.title, result.span)),
        "verdict": result.verdict.value,
        "expected": None if result.expected is None else result.expected.value,
        "passed": outcome.passed,
        "seconds": round(result.seconds, 4),
        "suggestion_seconds": round(result.suggestion_seconds, 4),
        "cached": outcome.cached,
        "message": result.message,
        "where": None if result.where is None else _place(result.where),
        **_witness(result.witness),
        "suggestion": result.suggestion,
        "instance_of": result.instance_of,
        "axioms": list(result.axioms),
        "spot_check": _spot_check(result.spot_check),
        "steps": [_step(step) for step in result.steps],
        **({"undeclared": list(result.undeclared)} if outcome.kind == DISPLAY else {}),
    }


def _step(step: StepResult) -> _Object:
    return {
        "line": step.span.line,
        "column": step.span.column,
        "verdict": step.verdict.value,
        "goal": step.goal,
        "message": step.message,
        **_witness(step.witness),
        "suggestion": step.suggestion,
        "spot_check": _spot_check(step.spot_check),
    }


def _witness(witness: Witness | None) -> _Object:
    if witness is None:
        return {"witness": None, "detail": ""}
    return {"witness": dict(witness.values), "detail": witness.detail}


def _spot_check(check: SpotCheck | None) -> _Object | None:
    if check is None:
        return None
    agrees = check.disagreement is None
    return {"points": check.points, "agrees": agrees, **_witness(check.disagreement)}


def _listed(theorem: Listed) -> _Object:
    return {
        "name": theorem.name,
        "kind": theorem.kind,
        "title": theorem.title,
        "file": theorem.span.file,
        "line": theorem.span.line,
    }


def _error(error: InputError) -> _Object:
    return {**_place(error.span), "message": str(error), "fix": error.fix}


def _place(span: Span) -> _Object:
    return {"file": span.file, "line": span.line, "column": span.column}
