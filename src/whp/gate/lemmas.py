"""What a verdict lets later proofs use. Only this recalls a theorem from another process."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeAlias

from whp.elaborate.outline import Claim, Statement, Variable
from whp.kernel.rules import Theorem, recall, trust
from whp.results.verdicts import TheoremResult, Verdict
from whp.terms.build import TRUE, op
from whp.terms.term import Term


@dataclass(frozen=True, slots=True)
class Admitted:
    """An axiom or an open lemma. It is taken on trust, but only where it is defined."""

    conditions_shown: tuple[int, ...]
    is_open: bool


# Of an established lemma, all that it rests on. Of one that cannot be used, a sentence on why.
Standing: TypeAlias = tuple[str, ...] | Admitted | str


def standing_of(result: TheoremResult) -> Standing:
    name, is_open = result.name, result.verdict is Verdict.OPEN
    holds = result.verdict is (Verdict.CONDITIONAL if result.axioms else Verdict.PROVED)
    if not holds and not is_open:
        return f"`{name}` cannot be used, as it is {result.verdict.value}"
    if holds and result.conditions_shown is None:
        return result.axioms
    if result.expected in (Verdict.REFUTED, Verdict.UNDEFINED):
        return f"`{name}` cannot be used, as it is expected to be {result.expected.value}"
    return Admitted(result.conditions_shown or (), is_open)


@cache
def recalled(statement: Statement, standing: tuple[str, ...] | Admitted) -> Theorem:
    name = statement.heading.name
    if isinstance(standing, Admitted):
        return trust(name, statement.where_defined(standing.conditions_shown))
    return recall(name, statement.formula, standing)


def recalled_conditions(statement: Statement) -> list[Theorem]:
    """Of a lemma that is proved."""
    return [recall(statement.heading.name, each, ()) for each in closed_conditions(statement)]


def closed_conditions(statement: Statement) -> Iterator[Term]:
    for count, formula in conditions(statement):
        claim = Claim(formula, (), statement.claim.span)
        yield replace(statement, premises=statement.premises[:count], claim=claim).formula


def conditions(statement: Statement) -> list[tuple[int, Term]]:
    """Those of each premise and of the claim, with how many premises come before.

    Each is a conjunction, which keeps its own `forall`s apart from the statement's.
    """
    parts = [
        *(p if isinstance(p, Variable) else p.claim for p in statement.premises),
        statement.claim,
    ]
    return [
        (count, op("and", TRUE, *(each.formula for each in part.obligations)))
        for count, part in enumerate(parts)
        if part.obligations
    ]


def leaves(theorems: Iterable[Theorem]) -> list[Theorem]:
    """All that their logs recall or take on trust."""
    seen = set(theorems)
    pending = list(seen)
    while pending:
        for premise in pending.pop().premises:
            if premise not in seen:
                seen.add(premise)
                pending.append(premise)
    return [each for each in seen if each.inference[0] in ("recall", "trust")]


def gives(statement: Statement, standing: tuple[str, ...] | Admitted, leaf: Theorem) -> bool:
    """Whether a lemma that stands so accounts for this leaf of a log."""
    own = recalled(statement, standing)
    if own.rests_on != leaf.rests_on:
        return False
    is_proved = standing == ()
    return own.formula is leaf.formula or (
        is_proved and leaf.formula in closed_conditions(statement)
    )
