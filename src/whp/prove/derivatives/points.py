"""A few points that meet the facts. They steer the search, and prove nothing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from flint import arb, ctx

from whp.kernel.balls import Undecided, decide, enclose
from whp.kernel.ring import by_digest, normal, to_term
from whp.prove.scalar.facts import EQUAL, compared
from whp.prove.scalar.polynomials import in_powers_of
from whp.terms.sorts import REAL
from whp.terms.term import Term, number

_WANTED, _MOST_DRAWS = 32, 160
_BITS = 128
_SHARES = (0.01, 0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95, 0.99)
_DISTANCES = (0.02, 0.1, 0.3, 0.6, 1.0, 1.5, 2.5, 4.0, 8.0, 25.0)

Point = dict[Term, arb]  # the values of the variables, and of the terms evaluated so far


class Bound(NamedTuple):
    value: Term
    is_lower: bool


def bounds_on(x: Term, formulas: Sequence[Term]) -> Iterator[Bound]:
    """What the comparisons that are linear in x say of it."""
    for formula in formulas:
        gap, relation = compared(formula)
        powers = in_powers_of(x, gap)
        if relation and powers.keys() - {0} == {1} and powers[1].keys() == {()}:
            weight = powers[1][()]
            value = normal(to_term(powers.get(0, {})) * number(-1 / weight))
            for is_lower in (True, False) if relation == EQUAL else (weight > 0,):
                if x not in value.free:
                    yield Bound(value, is_lower)


class Points:
    def __init__(self, formulas: Sequence[Term], unknowns: frozenset[Term]) -> None:
        ordered = (sorted(each, key=by_digest) for each in (*(f.free for f in formulas), unknowns))
        variables = dict.fromkeys(x for each in ordered for x in each if x.sort is REAL)
        bounds = {x: list(bounds_on(x, formulas)) for x in variables}
        random = Random(0)
        self._points: list[Point] = []
        with ctx.workprec(_BITS):
            for _ in range(_MOST_DRAWS):
                point: Point = {}
                for x in variables:
                    point[x] = _draw(bounds[x], point, random)
                if not any(_truth(formula, point) is False for formula in formulas):
                    self._points.append(point)
                if len(self._points) == _WANTED:
                    break

    def __len__(self) -> int:
        return len(self._points)

    def meet(self, formulas: Sequence[Term]) -> bool:
        """Whether all the formulas certainly hold at one of the points."""
        with ctx.workprec(_BITS):
            return any(all(_truth(f, point) for f in formulas) for point in self._points)

    def allow(self, term: Term) -> bool:
        """Whether the term has a value at most points, and is negative at none."""
        defined = 0
        with ctx.workprec(_BITS):
            for point in self._points:
                if (value := _value(term, point)) is not None:
                    if value < 0:
                        return False
                    defined += 1
        return 2 * defined > len(self._points)

    def vanish(self, term: Term) -> bool:
        with ctx.workprec(_BITS):
            values = (_value(term, point) for point in self._points)
            return all(value is None or value.contains(0) for value in values)


def seems_zero(constant: Term) -> bool:
    with ctx.workprec(_BITS):
        value = _value(constant, {})
        return value is not None and value.contains(0)


def _value(term: Term, point: Point) -> arb | None:
    try:
        return enclose(term, point)
    except Undecided:
        return None


def _truth(formula: Term, point: Point) -> bool | None:
    try:
        return decide(formula, point) if compared(formula)[1] else None
    except Undecided:
        return None


def _draw(bounds: Sequence[Bound], point: Point, random: Random) -> arb:
    ends: dict[bool, list[arb]] = {True: [], False: []}
    for bound in bounds:
        if (value := _value(bound.value, point)) is not None:
            ends[bound.is_lower].append(value)
    low, high = max(ends[True], default=None), min(ends[False], default=None)
    jitter = 1 - random.random() / 8  # so that no two variables are tied by chance
    if low is not None and high is not None:
        return low + (high - low) * arb(random.choice(_SHARES) ** jitter)
    distance = arb(random.choice(_DISTANCES) * jitter)
    if low is not None:
        return low + distance
    return distance * random.choice((1, -1)) if high is None else high - distance
