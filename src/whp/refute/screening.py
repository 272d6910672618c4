"""A look at a scalar claim in a fixed set of points. It takes a millisecond, and shows nothing."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from random import Random

from flint import arb, ctx

from whp.refute.compiled import Program
from whp.refute.numbers import random_number
from whp.refute.problem import Problem
from whp.refute.reduction import Axis, Reduction
from whp.terms.term import Term

_PRECISION = 128
_POINTS, _POINTS_OF_AN_EQUATION = 48, 12  # a false equation fails nearly everywhere


def seems_to_hold(variables: Sequence[Term], assumptions: Sequence[Term], claim: Term) -> bool:
    """Whether some of the points meet the scalar assumptions, and the claim fails at none."""
    with suppress(RecursionError), ctx.workprec(_PRECISION):
        if (scalar := Reduction.of(Problem(variables, assumptions, claim))) is None:
            return False
        inputs = [axis.variable for axis in scalar.axes]
        program = Program(inputs, (scalar.goal, *scalar.premises), relative=False)
        points = zip(*(_column(axis, place) for place, axis in enumerate(scalar.axes)), strict=True)
        count = _POINTS_OF_AN_EQUATION if scalar.goal.op == "eq" else _POINTS
        margins = map(program, islice(points, count))
        goals = [goal for goal, *premises in margins if all(each > 0 for each in premises)]
        return bool(goals) and not any(goal < 0 for goal in goals)
    return False


@lru_cache(maxsize=1024)
def _column(axis: Axis, place: int) -> list[arb]:
    """Plain values first. The steps of one proof share their variables, and so their columns."""
    rng, among = Random(place), axis.interval
    return [arb(random_number(rng, among, (), min(row / 16, 0.8))) for row in range(_POINTS)]
