"""What each step of a proof has to show, and what it may assume."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from whp.elaborate import outline
from whp.elaborate.outline import Claim, Obligation, Statement, Variable
from whp.elaborate.sorting import adapted
from whp.kernel.certificates import is_existential, witness_property
from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.results.source import Span
from whp.terms.build import FALSE, TRUE, ZERO, add, exists, forall, is_nat, le, or_, previous
from whp.terms.term import Term, scope


@dataclass(frozen=True)
class Place:
    """One point of a statement or of its proof."""

    variables: tuple[Term, ...] = ()
    hypotheses: tuple[Term, ...] = ()
    # The conditions of definedness of the hypotheses. Where one fails, a term means nothing.
    presupposed: tuple[Obligation, ...] = ()
    goal: Term = TRUE
    owed_by_goal: tuple[Obligation, ...] = ()
    lost_at: Span | None = None  # a failed step whose facts are missing, so no witness counts

    def assuming(self, formula: Term, conditions: Sequence[Obligation] = ()) -> Place:
        hypotheses = self.hypotheses if formula is TRUE else (*self.hypotheses, formula)
        return replace(self, hypotheses=hypotheses, presupposed=(*self.presupposed, *conditions))

    def fixing(self, x: Term) -> Place:
        return replace(self, variables=(*self.variables, x))

    def proving(self, claim: Claim) -> Place:
        return replace(self, goal=claim.formula, owed_by_goal=claim.obligations)

    def allows(self, theorem: Theorem) -> bool:
        return type(theorem) is Theorem and theorem.hypotheses <= self._assumed

    @cached_property
    def _assumed(self) -> frozenset[Term]:
        return frozenset(self.hypotheses)


@dataclass(frozen=True)
class Sequent:
    """At this place, the formula is defined and true."""

    place: Place
    formula: Term
    conditions: Sequence[Obligation]
    span: Span


def of_statement(statement: Statement) -> list[Sequent]:
    """One for the conditions of each premise, under those above it; and last, the claim."""
    place, found = Place(), []
    for premise in statement.premises:
        if isinstance(premise, Variable):
            formula, conditions = premise.guard, premise.obligations
        else:
            formula, conditions = premise.claim.formula, premise.claim.obligations
        found.append(Sequent(place, TRUE, conditions, premise.span))
        place = place.assuming(formula, conditions)
        place = place.fixing(premise.term) if isinstance(premise, Variable) else place
    claim = statement.claim
    return [*found, of_claim(place.proving(claim), claim, claim.span)]


def of_claim(place: Place, claim: Claim, span: Span) -> Sequent:
    return Sequent(place, claim.formula, claim.obligations, span)


def of_goal(place: Place, span: Span) -> Sequent:
    return Sequent(place.assuming(TRUE, place.owed_by_goal), place.goal, (), span)


def of_link(
    place: Place, link: outline.Link, before: outline.Link | None, was_undefined: bool
) -> Sequent:
    """A link starts with the right side of the one before, which may be the undefined one."""
    if before is None:
        return of_claim(place, link.claim, link.span)
    start, owed = (before.span.line, before.span.column), before.claim.obligations
    shared = [o for o in owed if was_undefined and (o.span.line, o.span.column) >= start]
    place = place.assuming(TRUE, [each for each in owed if each not in shared])
    return Sequent(place, link.claim.formula, (*shared, *link.claim.obligations), link.span)


def of_cases(place: Place, step: outline.Cases) -> tuple[Sequent, list[Place]]:
    """That they leave nothing out, and the place inside each."""
    claims = [case.condition.claim for case in step.cases]
    conditions = [each for claim in claims for each in claim.obligations]
    cover = Sequent(place, or_(*(claim.formula for claim in claims)), conditions, step.span)
    return cover, [place.assuming(claim.formula, claim.obligations) for claim in claims]


def of_obtain(place: Place, step: outline.Obtain) -> tuple[Claim, Place]:
    """That there is such a value, and the place at which it has its name."""
    x, guard, claim = step.variable.term, step.variable.guard, step.claim
    wrapped = [each.mapped(lambda owed: forall(x, owed, guard)) for each in claim.obligations]
    own = step.variable.obligations
    existence = Claim(exists(x, claim.formula, guard), (*own, *wrapped), claim.span)
    described = witness_property(existence.formula, x)
    return existence, place.fixing(x).assuming(described, (*own, *claim.obligations))


@dataclass(frozen=True)
class Turn:
    """A step that takes the goal apart. If it does not fit, the later steps have no goal."""

    sequent: Sequent | None  # None if it does not fit
    after: Place


def _misfit(place: Place, lost_at: Span | None = None) -> Turn:
    return Turn(None, replace(place, goal=TRUE, lost_at=lost_at or place.lost_at))


def of_fix(place: Place, step: outline.Fix) -> Turn:
    goal, variable, place = place.goal, step.variable, place.fixing(step.variable.term)
    if goal.op != "forall" or goal.args[0].of is not variable.term.sort:
        return _misfit(place.assuming(variable.guard, variable.obligations))
    body = goal.args[0](variable.term)
    if variable.guard is not TRUE and body.op == "implies":
        place, body = place.assuming(body.args[0]), body.args[1]
    after = replace(place.assuming(TRUE, variable.obligations), goal=body)
    return Turn(Sequent(place, variable.guard, variable.obligations, step.span), after)


def of_induct(place: Place, step: outline.Induct) -> Turn:
    n, goal = step.variable.term, place.goal
    place = place.fixing(n).assuming(is_nat(n))
    body = goal.args[0](n) if goal.op == "forall" and goal.args[0].of is n.sort else TRUE
    if body.op != "implies" or body.args[0] is not is_nat(n):
        return _misfit(place, step.span)
    after = replace(place.assuming(previous(scope(n, body.args[1]), n)), goal=body.args[1])
    return Turn(Sequent(place, TRUE, (), step.span), after)


def of_assume(place: Place, step: outline.Assume, is_known: bool) -> Turn:
    """What is already known may be assumed again, whatever the goal."""
    goal, claim = place.goal, step.claim
    if goal.op == "implies":
        place = replace(place.assuming(goal.args[0]), goal=goal.args[1])
    elif goal.op == "not" and normal(goal.args[0]) is normal(claim.formula):
        place = replace(place.assuming(goal.args[0]), goal=FALSE)
    elif not is_known:
        return _misfit(place.assuming(claim.formula, claim.obligations))
    return Turn(of_claim(place, claim, step.span), place.assuming(TRUE, claim.obligations))


def taken(place: Place, step: outline.Take) -> Term | None:
    """The value, in the sort that the goal asks for."""
    sort = place.goal.args[0].args[0].of if is_existential(place.goal) else None
    value = step.value if sort is None else adapted(step.value, sort)
    return value if value.sort is sort else None


def of_take(place: Place, step: outline.Take) -> Turn:
    if (value := taken(place, step)) is None:
        return _misfit(place)
    owed = (*place.owed_by_goal, *step.obligations)
    after = replace(place, goal=witness_property(place.goal, value), owed_by_goal=owed)
    return Turn(Sequent(place, TRUE, step.obligations, step.span), after)


def is_event(formula: Term, law: Term) -> bool:
    return formula.op == "whp" and normal(formula.args[1]) is normal(law)


def of_draw(place: Place, step: outline.Draw, events: Sequence[Theorem] | None) -> Turn:
    """The point lies in one event for each citation, and in any that are almost sure.

    They were proved before the point was drawn, and their budgets must fit the goal's.
    """
    lost = _misfit(place.fixing(step.variable), step.span)
    if events is None or not is_event(place.goal, step.law):
        return lost
    inside, budgets = place.fixing(step.variable).assuming(TRUE, step.obligations), []
    for count, event in enumerate(events):
        if not (place.allows(event) and event.formula.free.issubset(place.variables)):
            return lost
        if not is_event(event.formula, step.law):
            return lost
        if count >= len(step.reason) and normal(event.formula.args[0]) is not ZERO:
            return lost
        budget, _, body = event.formula.args
        inside = inside.assuming(body(step.variable))
        budgets.append(budget)
    allowed, _, body = place.goal.args
    affordable = Sequent(place, le(add(*budgets), allowed), step.obligations, step.span)
    return Turn(affordable, replace(inside, goal=body(step.variable)))
