"""The JSON of `whp verify` and `whp import`, and the parts of it that other commands share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict

from whp.render.json.document import Object, document, place
from whp.render.json.listings import listed_keys
from whp.results.listings import Listed
from whp.results.outcomes import DISPLAY, STRICT, DisplayCount, Outcome, PassMark
from whp.results.source import InputError
from whp.results.verdicts import SpotCheck, StepResult, Trace, Witness


def verification(
    outcomes: Sequence[Outcome],
    errors: Sequence[InputError],
    displays: DisplayCount | None = None,
    mark: PassMark = STRICT,
) -> str:
    count = ({"displays": asdict(displays)} if displays else {}) | _identities(outcomes)
    theorems = [outcome_keys(outcome, mark) for outcome in outcomes]
    passed = mark.is_met(outcomes, len(errors))
    return document({"passed": passed, "theorems": theorems, **count}, errors)


def imported(text: str | None, displays: DisplayCount | None, errors: Sequence[InputError]) -> str:
    return document({"text": text, "displays": displays and asdict(displays)}, errors)


def outcome_keys(outcome: Outcome, mark: PassMark = STRICT) -> Object:
    result = outcome.result
    of_step = _paper_step_keys if outcome.kind == DISPLAY else step_keys
    return {
        **listed_keys(Listed(outcome.kind, result.name, result.title, result.span)),
        "verdict": result.verdict.value,
        "expected": None if result.expected is None else result.expected.value,
        "passed": mark.passes(outcome),
        "seconds": round(result.seconds, 4),
        "suggestion_seconds": round(result.suggestion_seconds, 4),
        "cached": outcome.cached,
        "replayed": result.replayed,
        "message": result.message,
        "where": None if result.where is None else place(result.where),
        **witness_keys(result.witness),
        "suggestion": result.suggestion,
        "instance_of": result.instance_of,
        "axioms": list(result.axioms),
        "spot_check": _spot_check(result.spot_check),
        "trace": _trace(result.trace),
        "steps": list(map(of_step, result.steps)),
        **({"undeclared": list(result.undeclared)} if outcome.kind == DISPLAY else {}),
    }


def step_keys(step: StepResult) -> Object:
    return {
        "file": step.span.file,
        "line": step.span.line,
        "column": step.span.column,
        "verdict": step.verdict.value,
        "goal": step.goal,
        "message": step.message,
        **witness_keys(step.witness),
        "suggestion": step.suggestion,
        "spot_check": _spot_check(step.spot_check),
        "trace": _trace(step.trace),
    }


def _paper_step_keys(step: StepResult) -> Object:
    return step_keys(step) | {
        "repair": step.repair,
        "reading": step.reading,
        "facts": [{"text": f.text, "kind": f.kind, **place(f.span)} for f in step.facts],
        "conditions": list(step.conditions),
    }


def witness_keys(witness: Witness | None) -> Object:
    if witness is None:
        return {"witness": None, "detail": ""}
    return {"witness": dict(witness.values), "detail": witness.detail}


def _spot_check(check: SpotCheck | None) -> Object | None:
    if check is None:
        return None
    agrees = check.disagreement is None
    sympy = {True: "confirmed", False: "unconfirmed", None: None}[check.sympy_confirms]
    keys = witness_keys(check.disagreement)
    return {"points": check.points, "agrees": agrees, "sympy": sympy, **keys}


def _trace(trace: Trace | None) -> Object | None:
    if trace is None:
        return None
    attempts = list(map(asdict, trace.by_work))
    return {"attempts": attempts, "lemmas": list(trace.lemmas), "stop": trace.stop}


def _identities(outcomes: Sequence[Outcome]) -> Object:
    opinions = [check.sympy_confirms for each in outcomes for _, check in each.spot_checks]
    count = {"total": len(opinions) - opinions.count(None), "confirmed": opinions.count(True)}
    return {"identities": count} if opinions else {}
