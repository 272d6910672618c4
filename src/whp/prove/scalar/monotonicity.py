"""Comparing two sides that are written alike, by comparing only the places where they differ.

`c*exp(x) + z <= c*exp(y) + z` comes down to `0 <= c` and `x <= y`. A step in a paper usually
changes one subterm, and multiplying the sides out would hide which.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import islice

from whp.kernel import rules
from whp.kernel.ring import normal, polynomial
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import around, flattened
from whp.prove.scalar import laws
from whp.prove.scalar.branch import linear
from whp.prove.scalar.congruence import replace_arguments
from whp.prove.scalar.facts import Fact, multiple, product, summed
from whp.prove.scalar.reading import CHOICES, FUNCTIONS, atoms_in, is_call, symbols_in, varies
from whp.terms.build import add, eq, le, mul, op
from whp.terms.definitions import unfolded
from whp.terms.sorts import REAL
from whp.terms.term import Term

Prover = Callable[[Term], Theorem | None]


class Comparison:
    """`side` proves signs, and `main` the comparison that is left."""

    def __init__(self, side: Prover, main: Prover) -> None:
        self._side, self._main = side, main

    def prove(self, goal: Term, facts: Sequence[Term]) -> Theorem | None:
        """A side that is opaque gives way to its latest bound among the facts."""
        if goal.op not in ("le", "lt", "eq") or goal.args[0].sort is not REAL:
            return None
        if fact := self._compared(goal):
            return logic.restate(fact.stated(goal), goal)
        for bound, side in ((x, side) for x in reversed(facts) if x.op == "le" for side in (0, 1)):
            end, other = bound.args[side], bound.args[1 - side]
            if goal.op != "eq" and end is goal.args[side] and _is_worth_replacing(end, other):
                sides = (goal.args[0], other) if side else (other, goal.args[1])
                proofs = self._side(bound), self._main(op(goal.op, *sides))
                return linear(list(filter(None, proofs)), goal) if all(proofs) else None
        return None

    def _compared(self, goal: Term) -> Fact | None:
        """A fact with the goal's gap. Only the first method that applies is tried."""
        if polynomial(goal.args[0]) == polynomial(goal.args[1]):
            return _fact(self._side(goal))
        shared = self._summands, self._factors, self._function, self._termwise
        methods = self._choice, *shared, self._cases
        return next((attempt for method in methods for attempt in method(goal)), None)

    def _left_over(self, goal: Term) -> Fact | None:
        return _fact(self._side(goal) or self._main(goal))

    def _choice(self, goal: Term) -> Iterator[Fact | None]:
        """Put its value for a choice under a function, where the facts decide it."""
        for atom, values in _inner_choices(goal):
            for value in values:
                if equation := self._side(eq(value, atom)):
                    yield _fact(self._at(equation, goal))

    def _cases(self, goal: Term) -> Iterator[Fact | None]:
        """Where they do not, the goal may hold at both values."""
        for atom, values in islice(_inner_choices(goal), 1):
            proofs = []
            for case in (eq(value, atom) for value in values):
                if (proof := self._at(rules.assume(case), goal)) is None:
                    return
                proofs.append(rules.discharge(case, proof))
            yield _fact(linear(proofs, goal))

    def _at(self, equation: Theorem, goal: Term) -> Theorem | None:
        value, atom = equation.formula.args
        fact = self._left_over(around(goal, atom)(value))
        return rules.rewrite(equation, around(goal, atom), fact.theorem) if fact else None

    def _summands(self, goal: Term) -> Iterator[Fact | None]:
        shared, left, right = _shared("add", *goal.args)
        if shared:
            yield self._compared(op(goal.op, add(*left), add(*right)))

    def _factors(self, goal: Term) -> Iterator[Fact | None]:
        shared, left, right = _shared("mul", *goal.args)
        factor, sides = mul(*shared), (mul(*left), mul(*right))
        for way in (1, -1) if shared and left and right else ():
            if goal.op == "eq":
                yield (fact := self._left_over(eq(*sides))) and multiple(polynomial(factor), fact)
            if sign := _fact(self._side(op(goal.op, 0, factor * way))):
                yield (fact := self._left_over(op(goal.op, *sides[::way]))) and product(sign, fact)

    def _function(self, goal: Term) -> Iterator[Fact | None]:
        left, right = goal.args
        if left.op != right.op or not is_call(left):
            return
        if goal.op == "eq":
            found = [self._left_over(eq(*pair)) for pair in zip(left.args, right.args, strict=True)]
            equations = {place: fact.theorem for place, fact in enumerate(found) if fact}
            yield _fact(replace_arguments(left, equations)) if all(found) else None
        for law in laws.about(laws.Role.MONOTONE, left.op):
            if law.conclusion.op == goal.op:
                way = 1 if laws.A in law.conclusion.args[0].free else -1
                yield law.instance((*left.args, *right.args)[::way], self._left_over)

    def _termwise(self, goal: Term) -> Iterator[Fact | None]:
        """Weighted sums, such as `w*f(a) + v*f(b)` against `w*f(c) + v*f(d)`."""
        left, right = (flattened("add", side) for side in goal.args)
        if goal.op == "le" and len(left) == len(right) > 1:
            pairs = list(zip(left, right, strict=True))
            if all(any(map(varies, _shared("mul", *pair)[0])) for pair in pairs):
                facts = []
                for pair in pairs:
                    if (fact := self._compared(le(*pair))) is None:
                        return
                    facts.append(fact)
                yield reduce(summed, facts)


def _inner_choices(goal: Term) -> Iterator[tuple[Term, Sequence[Term]]]:
    functions = (atom for atom in atoms_in(goal) if atom.op in FUNCTIONS)
    for atom in dict.fromkeys(x for f in functions for x in atoms_in(f) if x.op in CHOICES):
        if atom.sort is REAL:
            yield atom, (atom if atom.op == "if" else unfolded(atom)).args[1:]


def _is_worth_replacing(end: Term, bound: Term) -> bool:
    is_formula = any(x.op in FUNCTIONS and x.op != "inv" for x in atoms_in(bound))
    return is_formula and end in symbols_in(end) and end not in symbols_in(bound)


def _fact(theorem: Theorem | None) -> Fact | None:
    return Fact(normal(theorem.formula), theorem) if theorem else None


def _shared(name: str, left: Term, right: Term) -> tuple[Sequence[Term], ...]:
    """The summands or factors of both sides, and the others of each."""
    shared, only_left, only_right = [], [], list(flattened(name, right))
    for part in flattened(name, left):
        twin = next((x for x in only_right if polynomial(x) == polynomial(part)), None)
        if twin is None:
            only_left.append(part)
        else:
            shared.append(part)
            only_right.remove(twin)
    return shared, only_left, only_right
