"""What a term can be while one variable runs over an interval, whose ends may be infinite.

An answer covers the term's values at all the points where it is defined, and says nothing of the
others. Balls cannot do this: they have no infinite end, and a wide one spills out of a domain.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from flint import arb, ctx, fmpq

from whp.evaluate.balls import ENCLOSURES
from whp.evaluate.values import Real, Truth, Unknown, all_of, negation
from whp.terms.definitions import unfolded
from whp.terms.sorts import REAL
from whp.terms.term import Term
from whp.workbench.evaluation.engine import Engine

INFINITY, _ZERO, _ONE = arb("inf"), arb(0), arb(1)
_UNFOLDED = frozenset({"log2", "cosh", "sinh", "tanh", "ceil", "sqrt"})


class Interval(NamedTuple):
    """The ends have no radius, so every comparison of them is decided."""

    low: arb
    high: arb


class Nowhere(Exception):
    """The term is defined at no point of the interval."""


_ALL = Interval(-INFINITY, INFINITY)


def _between(low: arb, high: arb) -> Interval:
    """From the bottom of one ball to the top of another."""
    return Interval(
        low.lower() if low.is_finite() else -INFINITY,
        high.upper() if high.is_finite() else INFINITY,
    )


def _hull(*parts: Interval) -> Interval:
    return Interval(min(part.low for part in parts), max(part.high for part in parts))


def _clipped(x: Interval, low: arb, high: arb = INFINITY) -> Interval:
    if x.high < low or x.low > high:
        raise Nowhere
    return Interval(max(x.low, low), min(x.high, high))


def _add(a: Interval, b: Interval) -> Interval:
    return _between(a.low + b.low, a.high + b.high)


def _negated(x: Interval) -> Interval:
    return _between(-x.high, -x.low)


def _multiply(a: Interval, b: Interval) -> Interval:
    lows, highs = [], []
    for x in a:
        for y in b:
            if x.is_zero() or y.is_zero():
                low = high = _ZERO
            elif x.is_finite() and y.is_finite():
                low, high = _between(x * y, x * y)
            else:
                low = high = INFINITY if (x > 0) == (y > 0) else -INFINITY
            lows.append(low)
            highs.append(high)
    return Interval(min(lows), max(highs))


def _inverse(x: Interval) -> Interval:
    if x.low.is_zero() and x.high.is_zero():
        raise Nowhere
    if x.low < 0:
        return _ALL if x.high > 0 else _negated(_inverse(_negated(x)))
    return _between(1 / x.high if x.high.is_finite() else _ZERO, 1 / x.low)


def _ln(x: Interval) -> Interval:
    if x.high <= 0:
        raise Nowhere
    return _between(x.low.log(), x.high.log())


def _exp(x: Interval) -> Interval:
    return _clipped(_between(x.low.exp(), x.high.exp()), _ZERO)


def _absolute(x: Interval) -> Interval:
    return _clipped(_hull(x, _negated(x)), max(x.low, _negated(x).low, _ZERO))


def _rational_power(x: Interval, exponent: fmpq) -> Interval:
    if exponent <= 0:
        return _inverse(_rational_power(x, -exponent)) if exponent < 0 else Interval(_ONE, _ONE)
    if exponent.q == 1 and x.low < 0:
        if exponent.p % 2 == 0:
            return _rational_power(_absolute(x), exponent)
        below = _negated(_rational_power(_clipped(_negated(x), _ZERO), exponent))
        return _hull(below, _rational_power(_clipped(x, _ZERO), exponent)) if x.high > 0 else below
    low, high = (end if end.is_zero() else end ** arb(exponent) for end in _clipped(x, _ZERO))
    return _clipped(_between(low, high), _ZERO)


def _power(x: Interval, y: Interval) -> Interval:
    return _exp(_multiply(y, _ln(x))) if x.low > 0 else _ALL


def _kl(q: Interval, p: Interval) -> Interval:
    """It grows as its arguments move apart."""
    q, p = _clipped(q, _ZERO, _ONE), _clipped(p, _ZERO, _ONE)

    def at(a: arb, b: arb) -> arb:
        sides = ((a, b), (1 - a, 1 - b))
        return sum((u * (u / v).log() for u, v in sides if not u.is_zero()), _ZERO)

    least = at(q.high, p.low) if q.high < p.low else at(q.low, p.high) if p.high < q.low else _ZERO
    ends = (_between(least, at(*corner)) for corner in ((q.low, p.high), (q.high, p.low)))
    return _clipped(_hull(*ends), _ZERO)


def _kl_inverse(q: Interval, c: Interval) -> Interval:
    ends = map(ENCLOSURES["kl_inverse"], _clipped(q, _ZERO, _ONE), _clipped(c, _ZERO))
    return _clipped(_between(*ends), _ZERO, _ONE)


def _wave(function: Callable[[arb], arb]) -> Callable[[Interval], Interval]:
    return lambda x: _clipped(_between(*[function(x.low.union(x.high))] * 2), -_ONE, _ONE)


def _factorial(n: Interval) -> Interval:
    """Of whole numbers, where 0 has the factorial of 1."""
    return _between(*((max(end, _ONE) + 1).gamma() for end in _clipped(n, _ZERO)))


_RULES: dict[str, Callable[..., Interval]] = {
    "add": lambda *parts: reduce(_add, parts),
    "mul": lambda *parts: reduce(_multiply, parts),
    "inv": _inverse,
    "ln": _ln,
    "exp": _exp,
    "pow": _power,
    "abs": _absolute,
    "min": lambda a, b: Interval(min(a.low, b.low), min(a.high, b.high)),
    "max": lambda a, b: Interval(max(a.low, b.low), max(a.high, b.high)),
    "floor": lambda x: _between(x.low.floor(), x.high.floor()),
    "atan": lambda x: _between(x.low.atan(), x.high.atan()),
    "sin": _wave(arb.sin),
    "cos": _wave(arb.cos),
    "factorial": _factorial,
    "kl": _kl,
    "kl_inverse": _kl_inverse,
}


class Intervals:
    """The engine holds the values of all the variables but `x`."""

    def __init__(self, engine: Engine, x: Term, bits: int) -> None:
        self._engine, self._x, self._bits = engine, x, bits
        self._known: dict[Term, Interval] = {}

    def of(self, term: Term, low: Real | None, high: Real | None) -> Interval:
        """While `x` runs between these; None is infinite. Raises `Nowhere`."""
        ends = (INFINITY if e is None else self._engine.enclose(e, self._bits) for e in (low, high))
        with ctx.workprec(self._bits):
            self._known = {self._x: _between(*ends)}
            return self._of(term)

    def _of(self, term: Term) -> Interval:
        if term not in self._known:
            self._engine.spend(12)
            self._known[term] = self._compute(term)
        return self._known[term]

    def _compute(self, term: Term) -> Interval:
        op, args = term.op, term.args
        if self._x not in term.free:
            value = self._constant(term)
            return (
                _ALL if value is None else _between(*[self._engine.enclose(value, self._bits)] * 2)
            )
        if op in _UNFOLDED:
            return self._of(unfolded(term))
        if op == "if":
            return self._choice(*args)
        if op == "pow" and isinstance(exponent := self._constant(args[1]), fmpq):
            return _rational_power(self._of(args[0]), exponent)
        return _RULES[op](*map(self._of, args)) if op in _RULES else _ALL

    def _constant(self, term: Term) -> Real | None:
        try:
            return None if self._x in term.free else self._engine.value(term)
        except Unknown:
            return None

    def _choice(self, test: Term, yes: Term, no: Term) -> Interval:
        truth, taken = self._truth(test), []
        for branch in (yes, no) if truth is None else (yes if truth else no,):
            try:
                taken.append(self._of(branch))
            except Nowhere:
                continue
        if not taken:
            raise Nowhere
        return _hull(*taken)

    def _truth(self, test: Term) -> Truth:
        if test.op == "not":
            return negation(self._truth(test.args[0]))
        if test.op == "and":
            return all_of([self._truth(part) for part in test.args])
        if test.op == "or":
            return negation(all_of([negation(self._truth(part)) for part in test.args]))
        if test.op not in ("le", "lt", "eq") or test.args[0].sort is not REAL:
            return None
        try:
            a, b = map(self._of, test.args)
        except Nowhere:  # an earlier part of the test may guard this one
            return None
        if a.high < b.low or (test.op == "le" and a.high <= b.low):
            return test.op != "eq"
        return False if a.low > b.high or (test.op == "lt" and a.low >= b.high) else None
