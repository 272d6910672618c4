"""A norm is a root, so a comparison of norms is one of inner products once it is squared.

`norm(x - z) <= norm(x - y) + norm(y - z)` follows from its square and the sign of its right side.
"""

from __future__ import annotations

from functools import partial

from whp.kernel.ring import difference, normal, polynomial, to_term
from whp.kernel.rules import Theorem
from whp.prove import logic, order
from whp.prove.atoms import is_opaque, is_ring
from whp.prove.budget import Depth
from whp.prove.context import Context
from whp.prove.scalar import Effort
from whp.prove.scalar.abstraction import with_unknowns
from whp.terms.build import and_, le, mul
from whp.terms.sorts import REAL
from whp.terms.term import Term, scope, var

_HIGHEST_POWER = 4  # of an atom, in a side that is squared


def roots(term: Term) -> set[Term]:
    """The norms in it that have an odd power somewhere, in normal form."""
    if term.sort is REAL and (is_ring(term) or term.op == "norm"):
        atoms = ((atom, m.count(atom)) for m in polynomial(term) for atom in m)
        return set().union(*({x} if x.op == "norm" else roots(x) for x, k in atoms if k % 2))
    return set() if is_opaque(term) else set().union(*map(roots, term.args))


def _is_one_root(side: Term) -> bool:
    """Whether it has an odd power of a norm, and its square has none."""
    return bool(roots(side)) and not roots(side * side)


def _squared(formula: Term) -> Term:
    return formula.with_args(tuple(side * side for side in formula.args))


def _is_worth_squaring(formula: Term, one_is_enough: bool) -> bool:
    if formula.op not in ("le", "lt", "eq") or formula.args[0].sort is not REAL:
        return False
    if any(
        m.count(x) > _HIGHEST_POWER for side in formula.args for m in polynomial(side) for x in m
    ):
        return False  # going under a mean may leave a new root in each square
    rooted = [_is_one_root(side) for side in formula.args if roots(side)]
    return bool(rooted) and (all(rooted) or (one_is_enough and _is_one_root(formula.args[0])))


def square_of(context: Context, fact: Theorem) -> Theorem | None:
    """|- both sides squared, if that leaves no root."""
    if not _is_worth_squaring(formula := fact.formula, one_is_enough=False):
        return None
    if formula.op == "eq":
        hole = var("hole'", REAL)
        squared = logic.congruent(fact, scope(hole, hole * hole))
    elif (sign := context.prove(le(0, formula.args[0]))) is not None:
        squared = order.added(_squared(formula), (fact, fact), (fact, sign), (fact, sign))
    else:
        return None
    return logic.restate(squared, normal(squared.formula))


def by_squaring(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    if _is_worth_squaring(goal, one_is_enough=True):
        return _from_square(context, goal, depth)
    if goal.op not in ("le", "lt") or not roots(goal):
        return None
    gap = difference(*goal.args)
    low = to_term({m: weight for m, weight in gap.items() if weight > 0 and roots(mul(*m))})
    moved = goal.with_args((low, normal(low - to_term(gap))))
    proof = _from_square(context, moved, depth) if _is_worth_squaring(moved, True) else None
    return proof and context.arithmetic([proof], goal, Effort.QUICK)


def _from_square(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    sides = goal.args if goal.op == "eq" else goal.args[1:]
    signs = context.prove(and_(*(le(0, side) for side in sides)), Depth.PLAIN)
    if signs is None or (squared := context.prove(normal(_squared(goal)), depth)) is None:
        return None
    algebra = partial(context.arithmetic, effort=Effort.NORMAL)
    facts = [signs, logic.restate(squared, _squared(goal))]
    return with_unknowns((side for side in goal.args if side.op != "num"), facts, goal, algebra)
