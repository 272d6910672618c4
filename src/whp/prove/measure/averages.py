"""Linearity and monotonicity, for means and for finite sums alike."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from flint import fmpq

from whp.kernel import rules as kernel
from whp.kernel.ring import Monomial, normal, polynomial, to_term
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import opaque_parts
from whp.prove.context import Context, Depth
from whp.prove.scalar import Effort
from whp.terms.build import ONE, ZERO, add, eq, forall, in_range, le, lt, mul, op, whp
from whp.terms.sorts import REAL, Sort
from whp.terms.term import Term, fun, scope, var

AVERAGES = ("mean", "sum")

# A function as a list of (coefficient, function), and a constant.
Combination = tuple[list[tuple[Term, Term]], Term]


@dataclass(frozen=True)
class Average:
    """A mean under one law, or a sum over one range: what is left of the term without its body."""

    kind: str
    over: tuple[Term, ...]

    @classmethod
    def of(cls, atom: Term) -> Average:
        return cls(atom.op, atom.args[:-1])

    def __call__(self, function: Term) -> Term:
        return op(self.kind, *self.over, function)

    def takes(self, atom: Term) -> bool:
        return atom.op == self.kind and all(
            normal(mine) is normal(theirs)
            for mine, theirs in zip(self.over, atom.args, strict=False)
        )

    @property
    def points(self) -> Sort:
        return self.over[0].sort.args[0] if self.kind == "mean" else REAL

    @property
    def weight(self) -> Term:
        """The average of the constant 1."""
        return ONE if self.kind == "mean" else normal(self.over[1] - self.over[0] + 1)

    def throughout(self, x: Term, formula: Term) -> Term:
        if self.kind == "mean":
            return whp(0, x, self.over[0], formula)
        return forall(x, formula, in_range(x, *self.over))

    def use(self, context: Context, law: str, *values: Term, depth: Depth) -> Theorem | None:
        """The equation or inequality of `constant`, `linear` or `monotone`."""
        theorem = context.use(f"{self.kind}_{law}", *self.over, *values, depth=depth)
        return None if theorem is None else logic.split(theorem)[-1]


def combine(
    context: Context, average: Average, combination: Combination, depth: Depth
) -> tuple[Term, Theorem] | None:
    """The combination as one function, and its average in terms of the averages of the parts."""
    terms, constant = combination
    x, hole = context.fresh(average.points), var("hole'", REAL)
    if len(terms) == 1 and terms[0][0] is ONE and constant is ZERO:
        return terms[0][1], logic.reflexive(average(terms[0][1]))
    function = fun(x, constant)
    if average.kind == "sum" and constant is ZERO:
        equation = _sum_of_zeros(context, average, function)
    else:
        equation = average.use(context, "constant", constant, depth=Depth.SIDE)
    for coefficient, part in terms:
        step = equation and average.use(context, "linear", coefficient, part, function, depth=depth)
        if step is None or equation is None:
            return None
        function = step.formula.args[0].args[-1]
        place = scope(hole, eq(average(function), coefficient * average(part) + hole))
        equation = kernel.rewrite(equation, place, step)
    return None if equation is None else (function, equation)


def _sum_of_zeros(context: Context, average: Average, zero: Term) -> Theorem | None:
    """Linearity gives this for any range, where `sum_constant` needs the ends in order."""
    doubled = average.use(context, "linear", ONE, zero, zero, depth=Depth.SIDE)
    return doubled and context.arithmetic([doubled], eq(average(zero), 0), Effort.QUICK)


def by_parts(body: Term, x: Term) -> Combination:
    """The body as a combination of the products in it that depend on `x`."""
    grouped: dict[Monomial, dict[Monomial, fmpq]] = {}
    for monomial, weight in polynomial(body).items():
        moving = tuple(atom for atom in monomial if x in atom.free)
        grouped.setdefault(moving, {})[tuple(a for a in monomial if x not in a.free)] = weight
    constant = to_term(grouped.pop((), {}))
    return [(to_term(rest), fun(x, mul(*moving))) for moving, rest in grouped.items()], constant


def expand(context: Context, atom: Term, depth: Depth) -> Theorem | None:
    """|- the average of a polynomial = the polynomial's combination of averages."""
    average = Average.of(atom)
    x = context.fresh(average.points)
    terms, constant = by_parts(atom.args[-1](x), x)
    if len(terms) == 1 and terms[0][0] is ONE and constant is ZERO:
        return None
    combined = combine(context, average, (terms, constant), depth)
    return combined and logic.restate(combined[1], eq(atom, combined[1].formula.args[1]))


def _by_averages(side: Term, average: Average, pick: Callable[[list[int]], int]) -> Combination:
    """The side as a combination of the functions whose averages it holds.

    Of a product of averages, the one that is picked gives the function.
    """
    written = {normal(atom): atom for atom in opaque_parts(side) if average.takes(atom)}
    grouped: dict[Term | None, dict[Monomial, fmpq]] = {}
    for monomial, weight in polynomial(side).items():
        places = [i for i, atom in enumerate(monomial) if atom in written]
        at = pick(places) if places else None
        rest = monomial if at is None else monomial[:at] + monomial[at + 1 :]
        grouped.setdefault(None if at is None else monomial[at], {})[rest] = weight
    constant = to_term(grouped.pop(None, {}))
    terms = [
        (to_term(rest), written[atom].args[-1])
        for atom, rest in grouped.items()
        if atom is not None
    ]
    return terms, constant if terms else side


def pointwise(context: Context, goal: Term, average: Average, depth: Depth) -> Theorem | None:
    """Prove `<=` or `=` between combinations of averages from the same claim at each point."""
    left, right = (_by_averages(side, average, min) for side in goal.args)
    if not left[0] and not right[0]:
        return None
    if average.kind == "mean":
        found = _compare(context, goal, average, (left, right), depth)
        others = [_by_averages(side, average, max) for side in goal.args]
        if found is None and others != [left, right]:
            return _compare(context, goal, average, others, depth)
        return found
    rest = normal(right[1] - left[1])
    shares = [ZERO]
    if rest is not ZERO and context.prove(lt(0, average.weight)) is not None:
        shares.insert(0, rest / average.weight)
    for share in shares:
        sides = ((left[0], ZERO), (right[0], share))
        if (found := _compare(context, goal, average, sides, depth)) is not None:
            return found
    return None


def _compare(
    context: Context, goal: Term, average: Average, sides: Sequence[Combination], depth: Depth
) -> Theorem | None:
    x = context.fresh(average.points)
    bodies = [add(*(mul(c, f(x)) for c, f in terms), constant) for terms, constant in sides]
    each = context.prove(average.throughout(x, op(goal.op, *bodies)), depth)
    if each is None:
        return None
    informed, facts, functions = context.knowing(each), [], []
    for side in sides:
        if (combined := combine(informed, average, side, depth)) is None:
            return None
        functions.append(combined[0])
        facts.append(combined[1])
    for low, high in [functions, functions[::-1]][: 2 if goal.op == "eq" else 1]:
        if goal.op == "eq":
            informed.prove(average.throughout(x, le(low(x), high(x))))
        if (ordered := average.use(informed, "monotone", low, high, depth=depth)) is None:
            return None
        facts.append(ordered)
    return context.arithmetic(facts, goal, Effort.QUICK) or context.scalar(
        goal, Effort.NORMAL, facts
    )
