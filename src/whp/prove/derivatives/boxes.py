"""A comparison with room to spare, on a bounded box, by ball arithmetic on ever smaller boxes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from flint import arb, ctx, fmpq

from whp.kernel import rules as kernel
from whp.kernel.balls import Undecided, decide, enclose
from whp.kernel.certificates import Ball
from whp.kernel.ring import by_digest, normal
from whp.kernel.rules import Theorem
from whp.prove import logic, scalar
from whp.prove.derivatives.points import bounds_on
from whp.prove.laws import by_law
from whp.terms.build import implies, le, not_
from whp.terms.term import Term, number

_MOST_VARIABLES, _MOST_HALVINGS = 3, 24
_BITS = 64
_GRAIN = 2**20  # an end that is not rational is moved out to a multiple of its inverse

Box = Mapping[Term, tuple[fmpq, fmpq]]


class _Halves(NamedTuple):
    x: Term
    middle: fmpq
    lower: _Halves | Box
    upper: _Halves | Box


def range_of(x: Term, formulas: Sequence[Term]) -> tuple[fmpq | None, fmpq | None]:
    """The best rational bounds that the formulas state, below and above."""
    ends: dict[bool, list[fmpq]] = {True: [], False: []}
    for value, is_lower in bounds_on(x, formulas):
        if value.op == "num":
            ends[is_lower].append(value.data)
        elif not value.free:
            try:
                with ctx.workprec(_BITS):
                    grains = (enclose(value, {}) * _GRAIN).mid()
            except Undecided:
                continue
            near = grains.floor().unique_fmpz() if abs(grains) < _GRAIN**2 else None
            if near is not None:
                ends[is_lower].append(fmpq(near + (-1 if is_lower else 2), _GRAIN))
    return max(ends[True], default=None), min(ends[False], default=None)


def by_boxes(facts: Sequence[Theorem], goal: Term, most_boxes: int) -> Theorem | None:
    formulas, box = [normal(fact.formula) for fact in facts], {}
    for x in sorted(goal.free, key=by_digest):
        low, high = range_of(x, formulas)
        if low is None or high is None or low >= high:
            return None
        box[x] = low, high
    if not 0 < len(box) <= _MOST_VARIABLES:
        return None
    with ctx.workprec(_BITS):
        cover = _Cover(normal(goal), most_boxes).of(box, 0)
    if cover is None:
        return None
    proof = _proved(cover, goal)
    for end in _ends(box):
        if (shown := scalar.prove(facts, end, scalar.Effort.QUICK)) is None:
            return None
        proof = logic.cut(shown, proof)
    return proof


class _Cover:
    def __init__(self, goal: Term, most_boxes: int) -> None:
        self._goal, self._left = goal, most_boxes

    def of(self, box: Box, halvings: int) -> _Halves | Box | None:
        self._left -= 1
        try:
            balls = {x: arb(low).union(arb(high)) for x, (low, high) in box.items()}
            return box if decide(self._goal, balls) else None
        except Undecided:
            if self._left < 0 or halvings > _MOST_HALVINGS:
                return None
        x = list(box)[halvings % len(box)]
        low, high = box[x]
        middle = (low + high) / 2
        lower = self.of({**box, x: (low, middle)}, halvings + 1)
        upper = lower and self.of({**box, x: (middle, high)}, halvings + 1)
        return _Halves(x, middle, lower, upper) if lower and upper else None


def _ends(box: Box) -> list[Term]:
    return [end for x, (a, b) in box.items() for end in (le(number(a), x), le(x, number(b)))]


def _proved(cover: _Halves | Box, goal: Term) -> Theorem:
    """The goal, assuming the ends of the box that is covered."""
    if not isinstance(cover, _Halves):
        box = tuple((x, *ends) for x, ends in cover.items())
        ends = list(map(kernel.assume, _ends(cover)))
        return kernel.certify(ends, goal, Ball(not_(goal), box, _BITS))
    x, middle = cover.x, number(cover.middle)
    lower = kernel.discharge(le(x, middle), _proved(cover.lower, goal))
    upper = kernel.discharge(le(middle, x), _proved(cover.upper, goal))
    return by_law(_either_side, (x, middle, goal), lower, upper)


def _either_side(x: Term, middle: Term, goal: Term) -> list[Term]:
    return [implies(le(x, middle), goal), implies(le(middle, x), goal), goal]
