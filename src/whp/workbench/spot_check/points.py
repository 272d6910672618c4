"""Draws seeded points that meet the assumptions, with the edges of each range among them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from random import Random
from typing import NamedTuple, TypeAlias

from whp.terms.sorts import BOOL
from whp.terms.term import Term
from whp.workbench.spot_check.constraints import Constraint, Stage, read
from whp.workbench.spot_check.numbers import ONE, ZERO, NoValue, Number, is_exact, rounded, sign
from whp.workbench.spot_check.values import Point

# A constraint stands for the value that makes its sum 0, which may be irrational.
Choice: TypeAlias = Fraction | bool | Constraint
Recipe: TypeAlias = list[tuple[Term, Choice]]

_TRIES = 8  # for one variable, before the point is given up
_EDGE_SHARE = 0.2


class _Bound(NamedTuple):
    value: Fraction
    constraint: Constraint


def place(point: Point, x: Term, choice: Choice) -> None:
    """Give the variable its value, at the point's precision."""
    if isinstance(choice, Constraint):
        slope, rest = _line(point, x, choice)
        point.values[x] = point.arithmetic.divide(-rest, slope)
        if choice.source is not None:
            point.tight.add(choice.source)
    else:
        point.values[x] = choice


def _line(point: Point, x: Term, constraint: Constraint) -> tuple[Number, Number]:
    """The constraint's sum as `slope * x + rest`. Raises `NoValue` if it is no such line."""
    do = point.arithmetic

    def total(lines: list[tuple[Number, Number]]) -> tuple[Number, Number]:
        return reduce(do.add, (s for s, _ in lines)), reduce(do.add, (r for _, r in lines))

    def scaled(factor: Number, term: Term) -> tuple[Number, Number]:
        if x not in term.free:
            return ZERO, do.mul(factor, point.number(term))
        if term is x:
            return factor, ZERO
        if term.op == "add":
            return total([scaled(factor, arg) for arg in term.args])
        varying = [arg for arg in term.args if x in arg.free]
        if term.op != "mul" or len(varying) > 1:
            raise NoValue
        fixed = [point.number(arg) for arg in term.args if x not in arg.free]
        return scaled(reduce(do.mul, fixed, factor), varying[0])

    return total([scaled(weight, term) for term, weight in constraint.weights.items()])


def _roughly(x: Number) -> Fraction:
    if is_exact(x):
        return Fraction(x)
    if not math.isfinite(size := float(rounded(x, 12))):
        raise NoValue
    return Fraction(repr(size))


class Sampler:
    def __init__(self, stages: Sequence[Stage]) -> None:
        self._stages = stages
        self._random = Random(0)

    def draw(self, point: Point) -> Recipe | None:
        """Fill an empty point so that no assumption about a variable fails, if luck allows."""
        recipe: Recipe = []
        for stage in self._stages:
            choice = next((c for c in self._choices(stage, point) if _fits(stage, c, point)), None)
            if choice is None:
                return None
            place(point, stage.variable, choice)
            recipe.append((stage.variable, choice))
        return recipe

    def _choices(self, stage: Stage, point: Point) -> Iterator[Choice]:
        if stage.variable.sort is BOOL:
            yield from self._random.sample([False, True], 2)
            return
        first = stage.constraints[:1]
        if first and first[0].relation == "eq" and first[0].is_linear_in(stage.variable):
            yield first[0]  # the other constraints were rewritten on the strength of this one
            return
        plain = _bounds(point, stage.variable, stage.constraints)
        for _ in range(_TRIES):
            chosen = [
                constraint
                for condition in stage.conditions
                if not read(condition)
                for constraint in self._way_to(condition, True, stage.variable, point)
            ]
            lows, highs = _bounds(point, stage.variable, chosen)
            low = max(plain[0] + lows, key=lambda bound: bound.value, default=None)
            high = min(plain[1] + highs, key=lambda bound: bound.value, default=None)
            yield self._whole(low, high) if stage.whole else self._real(low, high, point)

    def _way_to(self, formula: Term, holds: bool, x: Term, point: Point) -> list[Constraint]:
        """Constraints on `x` for one way, picked at random, in which the formula holds or fails."""
        if formula.op == "not":
            return self._way_to(formula.args[0], not holds, x, point)
        if formula.op not in ("and", "or", "implies"):
            return read(formula, holds)
        parts = [(part, holds) for part in formula.args]
        if formula.op == "implies":
            parts[0] = (formula.args[0], not holds)
        varying = [(part, wanted) for part, wanted in parts if x in part.free]
        if (formula.op == "and") != holds:
            with suppress(NoValue):
                if any(point.truth(part) is wanted for part, wanted in parts if x not in part.free):
                    return []
            varying = [self._random.choice(varying)]
        return [c for part, wanted in varying for c in self._way_to(part, wanted, x, point)]

    def _real(self, low: _Bound | None, high: _Bound | None, point: Point) -> Choice:
        random = self._random
        edges = [end.constraint for end in (low, high) if end and end.constraint.relation != "lt"]
        if edges and (random.random() < _EDGE_SHARE or (low and high and low.value >= high.value)):
            return min(random.sample(edges, len(edges)), key=lambda edge: edge.relation != "eq")
        earlier = [value for value in point.values.values() if is_exact(value)]
        if random.random() < 0.1:
            return random.choice([ZERO, ONE, *earlier])
        if low and high:
            step, width = self._size(), high.value - low.value
            if step >= width:
                step = width * random.choice(
                    [self._share(), Fraction(1, 10 ** random.randint(2, 9))]
                )
            return low.value + step if random.random() < 0.5 else high.value - step
        if low:
            return low.value + self._size()
        if high:
            return high.value - self._size()
        return random.choice([1, -1]) * self._size()

    def _whole(self, low: _Bound | None, high: _Bound | None) -> Fraction:
        random = self._random
        step = random.choice([0, 1, 2, random.randint(3, 12), math.floor(self._size())])
        starts = [(math.ceil(low.value), 1)] if low else []
        starts += [(math.floor(high.value), -1)] if high else []
        if len(starts) == 2:
            step %= max(starts[1][0] - starts[0][0] + 1, 1)
        start, direction = random.choice(starts or [(0, 1), (0, -1)])
        return Fraction(start + direction * step)

    def _share(self) -> Fraction:
        parts = self._random.choice([2, 3, 4, 10, 100])
        return Fraction(self._random.randrange(1, parts), parts)

    def _size(self) -> Fraction:
        """A positive number: most often modest, and sometimes tiny or huge."""
        power = self._random.choice([0, 0, 0, 0, 1, 1, 1, 2, self._random.randint(-9, 9)])
        return self._share() * Fraction(10) ** power


def _bounds(
    point: Point, x: Term, constraints: Sequence[Constraint]
) -> tuple[list[_Bound], list[_Bound]]:
    """The lower and the upper bounds on `x` from those constraints that are lines in it."""
    lows, highs = [], []
    for constraint in constraints:
        if x not in constraint.free:
            continue
        with suppress(NoValue):
            slope, rest = _line(point, x, constraint)
            bound = _Bound(_roughly(point.arithmetic.divide(-rest, slope)), constraint)
            if sign(slope) == 1 or constraint.relation == "eq":
                lows.append(bound)
            if sign(slope) == -1 or constraint.relation == "eq":
                highs.append(bound)
    return lows, highs


def _fits(stage: Stage, choice: Choice, point: Point) -> bool:
    trial = point.copy()
    try:
        place(trial, stage.variable, choice)
        return all(trial.truth(condition) is not False for condition in stage.conditions)
    except NoValue:
        return False
