"""A lemma is stated at import, and proved from the axioms when a proof first uses it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

from whp.kernel import rules
from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.scalar.branch import Branch, search, taken_apart
from whp.prove.scalar.budget import Budget
from whp.prove.scalar.definitions import definition
from whp.prove.scalar.facts import Fact, needs_of
from whp.terms.build import eq, implies, op, variables
from whp.terms.sorts import REAL
from whp.terms.term import Term, as_term, scope, substitute, var

a, b, c = PARAMETERS = variables("a b c")
HOLE = var("hole", REAL)
LEMMAS: list[Lemma] = []


def linear(hints: Sequence[Theorem], goal: Term) -> Theorem:
    """A proof by cases and linear arithmetic alone, so that it rests on no lemma."""
    facts = [fact for hint in hints for fact in taken_apart(hint)]
    theorem = search(Branch(Budget(10**7), definition), facts, goal, lambda _: None)
    assert theorem is not None, f"the hints do not give {goal}"
    return theorem


class Lemma:
    """For all `a`, `b` and `c` that it mentions, the conditions give the conclusion."""

    def __init__(self, parts: Sequence[Term], hints: Callable[[], Sequence[Theorem]]) -> None:
        self.parts, self._hints = parts, hints
        self.parameters = [x for x in PARAMETERS if any(x in part.free for part in parts)]
        self._instances: dict[tuple[Term, ...], list[Term]] = {}
        LEMMAS.append(self)

    @cached_property
    def theorem(self) -> Theorem:
        *conditions, formula = self.parts
        for condition in reversed(conditions):
            formula = implies(condition, formula)
        theorem = linear(self._hints(), formula)
        return logic.generalise_all(self.parameters, theorem)

    def __call__(self, *values: Term | int) -> Theorem:
        """The instance, with its conditions still to be met."""
        return logic.use(self.theorem, *map(as_term, values))

    def part(self, index: int, values: tuple[Term, ...]) -> Term:
        """A condition, or the conclusion, of the instance, in normal form."""
        parts = self._instances.setdefault(values, [])
        while len(parts) <= index:
            replaced = dict(zip(self.parameters, values, strict=True))
            parts.append(normal(substitute(self.parts[len(parts)], replaced)))
        return parts[index]

    def given(self, values: tuple[Term, ...], *premises: Fact) -> Fact:
        """The conclusion, from a fact for each condition, with that condition's gap."""

        def proof() -> Theorem:
            conditions = (fact.stated(self.part(i, values)) for i, fact in enumerate(premises))
            return logic.use(self(*values), *conditions)

        return Fact(self.part(len(premises), values), proof, needs_of(premises))


def lemma(*parts: Term) -> Callable[[Callable[[], Sequence[Theorem]]], Lemma]:
    """State conditions and a conclusion. The function gives theorems from which it is `linear`."""
    return lambda hints: Lemma(parts, hints)


def axiom(name: str, *values: Term | int) -> Theorem:
    return logic.use(rules.axiom(name), *map(as_term, values))


def same(name: str, left: Term | int, right: Term | int) -> Theorem:
    """`left = right ==> f(left) = f(right)`, for the operator of that name."""
    return same_in(op(name, HOLE), left, right)


def same_in(place: Term, left: Term | int, right: Term | int) -> Theorem:
    """The same, for a term in which `HOLE` marks the argument."""
    equation = eq(left, right)
    return rules.discharge(equation, logic.congruent(rules.assume(equation), scope(HOLE, place)))
