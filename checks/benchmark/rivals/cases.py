"""A statement as the rivals get it: whp's own terms, so that all work on the same claim."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from flint import fmpq

from whp.elaborate.module import Module
from whp.elaborate.outline import Statement, Variable
from whp.evaluate.certify import certain_truth
from whp.evaluate.values import World
from whp.results.verdicts import Verdict
from whp.syntax.parse import parse
from whp.terms.build import TRUE, and_, not_, whole
from whp.terms.term import Term, substitute

_WORK_AT_A_POINT = 100_000


class Unsupported(Exception):
    """A rival has no way to state the case."""


class End(NamedTuple):
    term: Term
    strict: bool


@dataclass(frozen=True)
class Case:
    name: str
    variables: tuple[Term, ...]
    assumptions: tuple[Term, ...]
    claim: Term
    defined: tuple[Term, ...] = ()  # whp has to prove these, but a rival may assume them

    def is_whole(self, x: Term) -> bool:
        return whole(x) in self.assumptions

    def ends(self, x: Term, known: Iterable[Term] = ()) -> tuple[End | None, End | None]:
        """The last lower and upper bounds assumed of `x`, in terms of the `known` variables."""
        found: list[End | None] = [None, None]
        for fact in self.assumptions:
            if fact.op in ("le", "lt"):
                for side in (0, 1):
                    if fact.args[1 - side] is x and fact.args[side].free <= set(known):
                        found[side] = End(fact.args[side], fact.op == "lt")
        return found[0], found[1]

    def fails_at(self, point: Mapping[Term, fmpq]) -> bool:
        """Whether the point is certainly a counterexample."""
        failure = and_(*self.assumptions, not_(self.claim))
        return certain_truth(failure, World(values=point), _WORK_AT_A_POINT)[0] is True


Method: TypeAlias = Callable[[Case], Verdict]


def read_cases(text: str, file: str) -> list[Case]:
    module = Module(parse(text, file))
    statements = (module.statement(heading.name) for heading in module.headings)
    return [_solved(_case(each)) for each in statements if isinstance(each, Statement)]


def conjuncts(formula: Term) -> Iterator[Term]:
    if formula.op == "and":
        for part in formula.args:
            yield from conjuncts(part)
    elif formula is not TRUE:
        yield formula


def _case(statement: Statement) -> Case:
    variables, assumptions, defined = [], [], list(statement.claim.obligations)
    for premise in statement.premises:
        if isinstance(premise, Variable):
            variables.append(premise.term)
            assumptions.append(premise.guard)
        else:
            assumptions.append(premise.claim.formula)
            defined += premise.claim.obligations
    return Case(
        statement.heading.name,
        tuple(variables),
        tuple(conjuncts(and_(*assumptions))),
        statement.claim.formula,
        tuple(obligation.formula for obligation in defined),
    )


def _solved(case: Case) -> Case:
    """With each assumption `x = t` substituted, as no rational point may meet it."""
    for fact in case.assumptions:
        if fact.op == "eq" and (x := fact.args[0]).op == "var" and x not in fact.args[1].free:
            value = {x: fact.args[1]}
            without_x = Case(
                case.name,
                tuple(other for other in case.variables if other is not x),
                tuple(substitute(other, value) for other in case.assumptions if other is not fact),
                substitute(case.claim, value),
                tuple(substitute(condition, value) for condition in case.defined),
            )
            return _solved(without_x)
    return case
