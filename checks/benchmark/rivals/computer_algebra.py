"""SymPy with assumptions: it proves a comparison if it can tell the sign of the difference."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import sympy

from checks.benchmark.rivals.cases import Case, End, Method, Unsupported, conjuncts
from whp.results.verdicts import Verdict
from whp.terms.definitions import unfolded
from whp.terms.term import Term

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(sympy, name) for name in ("exp", "ln", "sqrt", "sin", "cos", "atan")},
    **{name: getattr(sympy, name) for name in ("cosh", "sinh", "tanh", "floor", "factorial")},
    **{name: getattr(sympy, name.title()) for name in ("add", "mul", "pow", "abs", "min", "max")},
    "ceil": sympy.ceiling,
    "binomial": sympy.binomial,
    "inv": lambda x: 1 / x,
}
_SIGNS = {"le": "nonnegative", "lt": "positive", "eq": "zero"}
_FORMS: list[Callable[[Any], Any]] = [
    lambda gap: gap,
    sympy.expand,
    lambda gap: sympy.factor(sympy.expand_log(gap, factor=True), deep=True),
    lambda gap: sympy.factor(sympy.expand(gap.rewrite(sympy.exp))),
    sympy.simplify,
]


def with_signs(case: Case) -> Verdict:
    """Each symbol knows its sign, and `ask` is told all the assumptions."""
    symbols = {x: _symbol(case, x) for x in case.variables}
    facts = [_gap(fact, symbols) for fact in case.assumptions if fact.op in _SIGNS]
    context = sympy.And(*(getattr(sympy.Q, sign)(gap) for sign, gap in facts))
    return _verdict(
        _has_sign(sign, gap) or _asked(sign, gap, context) for sign, gap in _goals(case, symbols)
    )


def with_ranges(case: Case) -> Verdict:
    """SymPy's assumptions hold signs and not bounds, so a bounded variable is rewritten by one."""
    return _verdict(
        _has_sign(sign, gap)
        for values in _parametrisations(case, {})
        for sign, gap in _goals(case, values)
    )


def with_calculus(case: Case) -> Verdict:
    """For one variable, the least value of the difference over its range."""
    if len(case.variables) != 1:
        raise Unsupported
    (x,) = case.variables
    symbol = sympy.Dummy(real=True)
    low, high = case.ends(x)
    domain = sympy.Interval(
        _expression(low.term, {}) if low else -sympy.oo,
        _expression(high.term, {}) if high else sympy.oo,
        low is not None and low.strict,
        high is not None and high.strict,
    )
    return _verdict(
        sign != "zero" and _has_sign(sign, sympy.minimum(gap, symbol, domain))
        for sign, gap in _goals(case, {x: symbol})
    )


def _verdict(goals: Iterator[bool]) -> Verdict:
    # SymPy gives up by raising, and with many kinds of exception.
    with suppress(Exception):
        if all(goals):
            return Verdict.PROVED
    return Verdict.OPEN


def _has_sign(sign: str, gap: Any) -> bool:
    return any(getattr(form(gap), f"is_{sign}") for form in _FORMS)


def _asked(sign: str, gap: Any, context: Any) -> bool:
    return sympy.ask(getattr(sympy.Q, sign)(gap), context) is True


def _goals(case: Case, values: Mapping[Term, Any]) -> Iterator[tuple[str, Any]]:
    return (_gap(goal, values) for goal in conjuncts(case.claim))


def _gap(comparison: Term, values: Mapping[Term, Any]) -> tuple[str, Any]:
    """A sign, and what should have it. SymPy would decide a relation by rounding."""
    if comparison.op not in _SIGNS:
        raise Unsupported
    left, right = (_expression(side, values) for side in comparison.args)
    return _SIGNS[comparison.op], right - left


def _expression(term: Term, values: Mapping[Term, Any]) -> Any:
    if term.op == "var":
        return values[term]
    if term.op == "num":
        return sympy.Rational(int(term.data.p), int(term.data.q))
    if term.op in ("log2", "kl", "pi"):
        return _expression(unfolded(term), values)
    if term.op not in _FUNCTIONS:
        raise Unsupported
    if term.op == "mul" and _expression(term.args[0], values) == 0:
        return sympy.S.Zero  # as in `kl`, where 0 ln 0 is 0
    return _FUNCTIONS[term.op](*(_expression(arg, values) for arg in term.args))


def _symbol(case: Case, x: Term) -> Any:
    known = {"integer" if case.is_whole(x) else "real": True}
    low, high = case.ends(x)
    for end, side, weak, strict in (
        (low, 1, "nonnegative", "positive"),
        (high, -1, "nonpositive", "negative"),
    ):
        if end and (beyond := side * _expression(end.term, {})).is_nonnegative:
            known[strict if end.strict or beyond.is_positive else weak] = True
    return sympy.Dummy(**known)


def _parametrisations(case: Case, values: dict[Term, Any]) -> Iterator[dict[Term, Any]]:
    """Values for the variables that together cover every point that meets the assumptions."""
    waiting = [x for x in case.variables if x not in values]
    if not waiting:
        yield values
        return
    ready = (x for x in waiting if case.ends(x, values) == case.ends(x, {*case.variables} - {x}))
    x = next(ready, waiting[0])
    for value in _covering(*case.ends(x, values), values):
        yield from _parametrisations(case, {**values, x: value})


def _covering(low: End | None, high: End | None, values: Mapping[Term, Any]) -> Iterator[Any]:
    t = sympy.Dummy(positive=True)
    a, b = (end and _expression(end.term, values) for end in (low, high))
    if low and high:
        yield (a + b * t) / (1 + t)
    else:
        yield a + t if low else b - t if high else sympy.Dummy(real=True)
    yield from (value for end, value in ((low, a), (high, b)) if end and not end.strict)


METHODS: list[Method] = [with_ranges, with_signs, with_calculus]
