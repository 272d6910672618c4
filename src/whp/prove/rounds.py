"""The rounds of the search for a written step. Each gives the engine a view of the facts.

The 200th step of a proof first sees only the few facts that are most like it, so it costs no more
than the first. If all else fails it sees no earlier step at all, and no define's body: so a step
that is proved alone is proved anywhere.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from heapq import nsmallest

from whp.kernel.certificates import conjuncts
from whp.kernel.ring import TooLarge
from whp.kernel.rules import Theorem
from whp.prove.atoms import has_nested_sums
from whp.prove.budget import ALLOWANCE, Depth, Exhausted, Stop
from whp.prove.conditions.existence import is_existence
from whp.prove.context import Context, View
from whp.prove.defines import folded
from whp.prove.operators.linear import operated
from whp.prove.structure import joined
from whp.terms.build import ZERO
from whp.terms.sorts import BOOL
from whp.terms.term import Term

_FEWEST, _FEW = 2, 10
_MANY_ASSUMPTIONS = 40
# As multiples of the few facts that are kept: above this many some are left out, and past this many
# steps back none is looked at.
_TOO_MANY, _TOO_FAR = 5, 100


def attempt(
    context: Context, goal: Term, depth: Depth = Depth.STEP, allowance: int = ALLOWANCE
) -> Theorem | None:
    """Each view has the allowance to itself. On failure, `context.work.notes` may say why."""
    work, stop = context.work, Stop.NO_METHOD
    try:
        proof = context.known(goal)
    except TooLarge:
        _stopped(context, Stop.TOO_LARGE)
        return None
    left: dict[Context, int] = {}
    notes: dict[str, None] = {}
    for look, level, least in _ROUNDS if proof is None else ():
        if least > depth:
            continue
        try:
            context.allow(allowance)
            view = context.once((look, goal), partial(look, context, goal), None)
            if view is None or left.setdefault(view.context, allowance) < 0:
                continue
            if level > Depth.PLAIN and view.goal is not goal and view.context.doubts(view.goal):
                continue
            view.context.allow(min(left[view.context], _FIRST_LOOK.get((look, level), allowance)))
            spare = left[view.context] - work.budget.left
            work.notes.clear()
            try:
                proof = view.context.prove(view.goal, level)
            finally:
                left[view.context] = work.budget.left + spare
                notes = dict(work.notes) if look is _near else notes
        except (Exhausted, RecursionError):
            stop = stop if (look, level) in _FIRST_LOOK else Stop.OUT_OF_WORK
        if proof is not None:
            proof = context.remember(view.back(proof)) if view and view.goal is not goal else proof
            break
    work.notes.clear()
    if proof is None:
        work.notes.update(notes)
    _stopped(context, stop if proof is None else Stop.PROVED)
    return proof


def _stopped(context: Context, stop: Stop) -> None:
    context.work.budget.trace.stop = stop
    if stop in (Stop.OUT_OF_WORK, Stop.TOO_LARGE):
        context.work.notes[stop.value] = None


def _most_alike(context: Context, goal: Term) -> View | None:
    """Among very many assumptions, only the few that differ least from the goal."""
    if len(context.assumptions) <= _MANY_ASSUMPTIONS:
        return None
    related = (f for f in context.facts if not f.formula.free.isdisjoint(goal.free))
    return View(context.keeping(nsmallest(_FEW, related, partial(_distance, goal))), goal)


def _near(context: Context, goal: Term, few: int = _FEW) -> View:
    """The assumptions, with a few of the latest facts and a few that are like the goal."""
    assumed = _assumed(context)
    derived = [fact for fact in reversed(context.facts) if fact.formula not in assumed]
    far: set[Theorem] = set()
    for kind in (True, False):
        facts = [fact for fact in derived if is_existence(fact.formula) is kind]
        if len(facts) > _TOO_MANY * few:
            ranked = sorted(facts[few : _TOO_FAR * few], key=partial(_distance, goal))
            far.update(ranked[few:], facts[_TOO_FAR * few :])
    return View(context.keeping(f for f in context.facts if f not in far) if far else context, goal)


def _nearest(context: Context, goal: Term) -> View | None:
    view = _near(context, goal, _FEWEST)
    return None if view.context is context else view


def _chained(context: Context, goal: Term) -> View | None:
    """With the two ends of a run of comparisons that leads from one side to the other."""
    view = _nearest(context, goal)
    if view is None or (ends := joined(context.facts, goal)) is None:
        return None
    return View(view.context.knowing(ends), goal)


def _folded(context: Context, goal: Term) -> View | None:
    return folded(_near(context, goal).context, goal)


def _folded_sums(context: Context, goal: Term) -> View | None:
    """A define that hides a sum or a mean is dear to look into, so it stays folded at first."""
    if is_existence(goal) or goal.op == "not" or ZERO in goal.args:  # these rest on the body
        return None
    return folded(_near(context, goal, _FEWEST).context, goal, only_sums=True)


def _identity(context: Context, goal: Term) -> View | None:
    """An identity between sums seldom needs a quantified fact, whose instances would bury it."""
    if goal.op != "eq" or not operated(goal):
        return None
    near = _near(context, goal, _FEWEST).context
    general = {rule.theorem for rule in near.rules if not rule.is_about_one_value}
    general -= {rule.theorem for rule in near.rules if rule.gives_a_length}
    if has_nested_sums(goal):
        general -= {r.theorem for r in near.rules if r.gives_a_sum or r.defines_a_function}
    plain = near.keeping(fact for fact in near.facts if fact not in general)
    return None if plain is near else folded(plain, goal, only_sums=True) or View(plain, goal)


def _alone(context: Context, goal: Term) -> View:
    """Only the assumptions that shared variables link to the goal, and that its terms exist."""
    assumed = _assumed(context)
    facts = [f for f in context.facts if f.formula in assumed or is_existence(f.formula)]
    reached, count = goal.free.union(*(fact.formula.free for fact in context.cited)), -1
    while count < len(reached):
        count = len(reached)
        reached = reached.union(*(f.formula.free for f in facts if f.formula.free & reached))
    return View(context.keeping(f for f in facts if f.formula.free <= reached), goal)


def _whole(context: Context, goal: Term) -> View:
    return View(context, goal)


SIDE, PLAIN, WIDE, STEP = Depth
_Look = Callable[[Context, Term], View | None]
# A view, the depth of the engine on it, and the least depth of a search that has this round.
_ROUNDS: Sequence[tuple[_Look, Depth, Depth]] = (
    (_most_alike, PLAIN, PLAIN),
    (_identity, PLAIN, PLAIN),
    (_folded_sums, PLAIN, PLAIN),
    (_nearest, PLAIN, PLAIN),
    (_chained, PLAIN, PLAIN),
    (_near, PLAIN, PLAIN),
    (_folded_sums, STEP, WIDE),
    (_near, WIDE, WIDE),
    (_near, STEP, STEP),
    (_folded, STEP, STEP),
    (_alone, STEP, STEP),
    (_whole, STEP, STEP),
)


# These come before the rounds that serve most steps, so they get little work.
_FIRST_LOOK: dict[tuple[_Look, Depth], int] = {
    (_folded_sums, PLAIN): 120,
    (_folded_sums, STEP): 300,
}


def _assumed(context: Context) -> set[Term]:
    return {part for formula in context.assumptions for part in conjuncts(formula)}


def _distance(goal: Term, fact: Theorem) -> int:
    return len(_ingredients(goal) ^ _ingredients(fact.formula))


@cache
def _ingredients(term: Term) -> frozenset[Term]:
    """Its subterms, at any depth, that are not formulas."""
    inner = frozenset().union(*map(_ingredients, term.args))
    return inner if term.sort is BOOL else inner | {term}
