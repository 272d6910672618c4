"""Reads bounds off the assumptions, and orders the variables so that each can be drawn within them.

Variables are eliminated from the last drawn to the first, as by Gauss and Fourier-Motzkin, so that
an early draw leaves room for the later ones. All this only guides the search for points: each
point is still tested against the assumptions themselves.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from whp.terms.build import ONE
from whp.terms.sorts import BOOL, REAL
from whp.terms.term import Term
from whp.workbench.spot_check.values import rational

_MAX_IMPLIED = 24  # bounds kept from the elimination of one variable

Weights = dict[Term, Fraction]  # a sum of weights times terms; `ONE` carries the constant


@dataclass(frozen=True)
class Constraint:
    """A weighted sum of terms that is `eq` to 0, or that 0 is `le` or `lt`."""

    weights: Weights
    relation: str
    source: Term | None  # a comparison whose sides are equal when the sum is 0

    @cached_property
    def free(self) -> frozenset[Term]:
        return frozenset().union(*(term.free for term in self.weights))

    def is_linear_in(self, x: Term) -> bool:
        return all(term is x or x not in term.free for term in self.weights)


@dataclass(frozen=True, slots=True)
class Stage:
    """One variable, and what is asked of it once the earlier ones have values."""

    variable: Term
    whole: bool
    constraints: list[Constraint]  # an equation that was used to eliminate it comes first
    conditions: list[Term]  # the assumptions in which it is the last variable


def _sum(parts: Iterable[tuple[Fraction, Weights]]) -> Weights:
    total: Weights = {}
    for scale, weights in parts:
        for term, weight in weights.items():
            total[term] = total.get(term, 0) + scale * weight
    return {term: weight for term, weight in total.items() if weight}


def _weights(term: Term) -> Weights:
    if term.op == "num":
        return {ONE: rational(term)}
    if term.op == "add":
        return _sum((Fraction(1), _weights(arg)) for arg in term.args)
    if term.op == "inv" and term.args[0].op == "num" and (divisor := rational(term.args[0])):
        return {ONE: 1 / divisor}
    if term.op == "mul":
        product, *constants = sorted(map(_weights, term.args), key=_is_constant)
        if all(map(_is_constant, constants)):
            for constant in constants:
                product = _sum([(constant.get(ONE, Fraction(0)), product)])
            return product
    return {term: Fraction(1)}


def _is_constant(weights: Weights) -> bool:
    return weights.keys() <= {ONE}


def read(formula: Term, holds: bool = True) -> list[Constraint]:
    """What a comparison, or its failure, says. Other formulas give nothing."""
    if formula.op == "not":
        return read(formula.args[0], not holds)
    if formula.op not in ("le", "lt", "eq") or formula.args[0].sort is not REAL:
        return []
    if formula.op == "eq" and not holds:
        return []
    small, large = formula.args if holds else formula.args[::-1]
    relation = formula.op if holds else {"le": "lt", "lt": "le"}[formula.op]
    ways: list[tuple[Weights, Term | None]] = [(_weights(small), formula)]
    if small.op == "abs" and relation != "eq":
        inside = _weights(small.args[0])
        ways = [(_sum([(Fraction(side), inside)]), None) for side in (1, -1)]
    return [
        Constraint(_sum([(Fraction(1), _weights(large)), (Fraction(-1), way)]), relation, source)
        for way, source in ways
    ]


def _cancel(x: Term, constraint: Constraint, other: Constraint) -> Weights:
    """The constraint's sum, plus the multiple of the other's that removes `x`."""
    scale = -constraint.weights[x] / other.weights[x]
    return _sum([(Fraction(1), constraint.weights), (scale, other.weights)])


def _implied(x: Term, linear: Sequence[Constraint]) -> list[Constraint]:
    """What the other variables must meet for some `x` to meet these. Equations come first."""
    if linear and linear[0].relation == "eq":
        return [Constraint(_cancel(x, c, linear[0]), c.relation, c.source) for c in linear[1:]]
    implied = [
        Constraint(_cancel(x, low, high), max(low.relation, high.relation), None)
        for low in linear
        for high in linear
        if low.weights[x] > 0 > high.weights[x]
    ]
    distinct = {(frozenset(c.weights.items()), c.relation): c for c in implied if c.free}
    return sorted(distinct.values(), key=lambda c: len(c.free))[:_MAX_IMPLIED]


def plan(assumptions: Sequence[Term], variables: Iterable[Term]) -> list[Stage]:
    """The stages in the order of drawing. No assumption may be a conjunction."""
    wholes = {formula.args[0] for formula in assumptions if formula.op == "whole"}
    constraints = [constraint for formula in assumptions for constraint in read(formula)]
    conditions = list(assumptions)
    waiting = sorted(variables, key=lambda x: (x.data, x.sort is BOOL), reverse=True)

    def difficulty(x: Term) -> tuple[int, ...]:
        """The easiest variable is drawn last: a real one, solved for, and linear throughout."""
        mine = [c for c in constraints if x in c.free]
        solved = any(c.relation == "eq" and c.is_linear_in(x) for c in mine)
        tangled = sum(not c.is_linear_in(x) for c in mine)
        whole = x in wholes
        return x.sort is BOOL, whole or not solved, tangled > 0, whole, tangled, len(mine)

    stages = []
    while waiting:
        x = min(waiting, key=difficulty)
        waiting.remove(x)
        mine = [c for c in constraints if x in c.free]
        mine.sort(key=lambda c: (not c.is_linear_in(x), c.relation != "eq"))
        stages.append(Stage(x, x in wholes, mine, [f for f in conditions if x in f.free]))
        constraints = [c for c in constraints if x not in c.free]
        constraints += _implied(x, [c for c in mine if c.is_linear_in(x)])
        conditions = [f for f in conditions if x not in f.free]
    return stages[::-1]
