"""A `sup` is above its values and below their bounds, and over finitely many it is attained.

`exp(sup[j in 1..n](x(j))) <= sup[j in 1..n](exp(x(j)))`: name the `j` at which the first is
attained, and the second is above its value there.
"""

from __future__ import annotations

from functools import partial

from whp.kernel import rules as kernel
from whp.kernel.certificates import is_existential, negated, witness_property
from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import by_moving_part, flattened, opaque_parts, replaced
from whp.prove.budget import Depth
from whp.prove.conditions.ranges import Ranges
from whp.prove.context import Context, pieces
from whp.prove.instances import routine_instances, whole_instances
from whp.prove.lemmas.index import Role
from whp.prove.scalar import Effort
from whp.terms.build import ONE, TRUE, ZERO, and_, eq, exists, forall, le, lt, mul
from whp.terms.sorts import REAL
from whp.terms.term import Term, scope, var

_MOST_ATTAINED = 3
_RANGE = ["whole", "le", "le"]


def least_upper_bound(context: Context, atom: Term, top: Term, depth: Depth) -> Theorem | None:
    """|- forall x among the values, value(x) <= sup <= top, if `top` bounds them all."""
    schema = kernel.specialise(kernel.axiom("supremum", atom), top)
    bounded = context.prove(schema.formula.args[0], depth)
    return bounded and kernel.apply(schema, bounded)


def above_its_values(context: Context, atom: Term) -> Theorem | None:
    """If they have a bound that is easy to see. The side conditions of that do not ask again."""
    seek = partial(context.once, ("sup", atom), partial(_above_its_values, context, atom), None)
    return context.work.unless_sought(atom, seek, None)


def _above_its_values(context: Context, atom: Term) -> Theorem | None:
    among, value = atom.args
    x = context.fresh(among.sort.args[0])
    inner = context.fixing(x).assuming(among(x))
    if (top := Ranges(inner, frozenset([x])).bound(value(x), above=True)) is not None:
        context.remember(logic.close(x, among(x), top))
        return least_upper_bound(context, atom, top.formula.args[1], Depth.SIDE)
    end = context.fixing(x).fresh(REAL)
    # A bound is stated without the guard that makes the `sup` measurable.
    plain = and_(*(each for each in flattened("and", among(x)) if each.op != "countable"))
    for guard in dict.fromkeys((among(x), plain)):
        each = forall(x, le(value(x), end), guard)
        if (bounded := by_lemma(context, exists(end, each))) is not None:
            break
    else:
        last = among(x).args[2].args[1] if [p.op for p in among(x).args] == _RANGE else None
        return None if last is None else least_upper_bound(context, atom, value(last), Depth.SIDE)
    below = kernel.assume(each)
    if guard is not among(x):
        here = inner.scalar(le(value(x), end), Effort.QUICK, [kernel.specialise(below, x)])
        if here is None:
            return None
        below = logic.close(x, among(x), here)
    least = logic.use(kernel.axiom("supremum", atom), end, below, x)
    if least.formula.op == "implies":
        least = kernel.apply(least, kernel.assume(among(x)))
    above = logic.close(x, among(x), logic.split(least)[0])
    return logic.eliminate(logic.restate(bounded, exists(end, each)), end, above)


def by_lemma(context: Context, claim: Term) -> Theorem | None:
    """An `exists` that a fact or a routine lemma gives, the latter perhaps with sides swapped."""
    if (known := context.known(claim)) is not None:
        return known
    for rule in (rule for rule in context.rules if is_existential(rule.conclusion)):
        for fact in whole_instances(context, rule, claim, Depth.SIDE):
            if normal(fact.formula) is normal(claim):
                return fact
    found = routine_instances(context, claim.args[0], [], Depth.SIDE, Role.PLAIN)
    return next((p for each in found for p in pieces(each) if is_existential(p.formula)), None)


def below_bounds(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    """Prove `sup <= t`, in any arrangement, from the same claim for each value."""
    hole = var("hole'", REAL)
    for atom in (atom for atom in opaque_parts(goal) if atom.op == "sup"):
        excess = by_moving_part(replaced(goal.args[0] - goal.args[1], {atom: hole}), {hole})
        top, scale = normal(-excess.pop(ONE, ZERO)), excess.pop(hole, None)
        if scale is None or excess or (scale.op == "num" and scale.data < 0):
            continue
        x = context.fresh(atom.args[0].sort.args[0])
        if scale.op == "num":
            _side_by_side(context, atom, ONE, top := normal(top / scale), depth)
            least = least_upper_bound(context, atom, top, depth)
            found = [kernel.specialise(least, x)] if least else []
        else:
            found = _scaled(context, atom, scale, top, depth)
        if found and (some := context.prove(exists(x, atom.args[0](x)), depth)) is not None:
            inner = context.fixing(x).assuming(witness_property(some.formula, x))
            if scale.op == "num":
                proof = inner.scalar(goal, Effort.QUICK, found)
            else:
                proof = _by_sign(inner, goal, scale, found)
            if proof is not None:
                return logic.eliminate(some, x, proof)
    return None


def from_values(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    """Prove `t <= sup` from the value at a point of a space that `t` is about."""
    low, high = goal.args
    values, facts = {}, []
    for atom in (atom for atom in opaque_parts(high) if atom.op == "sup"):
        among, value = atom.args
        points = (x for x in reversed(context.variables) if x.sort is among.sort.args[0])
        x = next((x for x in points if x.sort.kind == "space" and x in low.free - high.free), None)
        if x is not None and (general := above_its_values(context, atom)) is not None:
            values[atom] = value(x)
            facts.append(kernel.specialise(general, x))
    proof = context.prove(le(low, replaced(high, values)), depth) if values else None
    return proof and context.scalar(goal, Effort.NORMAL, [proof, *facts])


def _scaled(context: Context, atom: Term, scale: Term, top: Term, depth: Depth) -> list[Theorem]:
    """Facts about a fresh point from which `scale * sup <= top` follows, even if `scale` is 0."""
    if (sign := context.prove(le(0, scale))) is None:
        return []
    among, value = atom.args
    x = context.fresh(among.sort.args[0])
    _side_by_side(context, atom, scale, top, depth)
    if (each := context.prove(forall(x, le(scale * value(x), top), among(x)), depth)) is None:
        return []
    here, positive = kernel.specialise(each, x), lt(0, scale)
    inner = context.assuming(positive).fixing(x).assuming(among(x))
    if (divided := inner.scalar(le(value(x), top / scale), Effort.NORMAL, [here])) is None:
        return []
    below = logic.close(x, among(x), divided)
    least = logic.use(kernel.axiom("supremum", atom), top / scale, below, x)
    return [sign, here, kernel.discharge(positive, least)]


def _by_sign(context: Context, goal: Term, scale: Term, facts: list[Theorem]) -> Theorem | None:
    positive = lt(0, scale)
    holds = context.assuming(positive).scalar(goal, Effort.NORMAL, facts)
    zero = context.assuming(negated(positive))
    equation = holds and zero.scalar(eq(scale, 0), Effort.QUICK, facts)
    if holds is None or equation is None:
        return holds if holds and positive not in holds.hypotheses else None
    fails = zero.scalar(goal, Effort.NORMAL, [equation, *facts])
    return fails and logic.by_cases(positive, holds, fails)


def _side_by_side(context: Context, atom: Term, scale: Term, top: Term, depth: Depth) -> None:
    """Try to show that `top` bounds the scaled values, with each `sup` in it at the same point."""
    among, value = atom.args
    x = context.fresh(among.sort.args[0])
    low = value(x) if scale is ONE else mul(scale, value(x))
    inner, lower, facts = context.fixing(x).assuming(among(x)), {}, []
    for other in opaque_parts(top):
        is_alike = other.op == "sup" and other.args[0].sort is among.sort
        if is_alike and (general := above_its_values(context, other)) is not None:
            lower[other] = other.args[1](x)
            facts.append(kernel.specialise(general, x))
    each = inner.prove(le(low, replaced(top, lower)), depth) if facts else None
    if each and (found := inner.scalar(le(low, top), Effort.NORMAL, [each, *facts])):
        context.remember(logic.close(x, among(x), found))


def without_guard(context: Context, atom: Term) -> Theorem | None:
    """Under a mean, a `sup` over a space has the guard that the space is countable. Drop it."""
    guard = atom.args[0].args[0]
    if guard.op != "countable" or guard.depth or (counted := context.prove(guard)) is None:
        return None
    holds = context.arithmetic([counted], eq(guard, TRUE), Effort.QUICK)
    hole = var("hole'", guard.sort)
    place = atom.with_args((scope(context.fresh(atom.args[0].sort.args[0]), hole), atom.args[1]))
    return holds and logic.congruent(holds, scope(hole, place))


def at_maximisers(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    """Prove the goal with a name for a point at which each finite maximum is attained."""
    named = {part for formula in context.assumptions for part in _attained(formula)}
    inner, points = context, list[tuple[Theorem, Term]]()
    for atom in opaque_parts(goal):
        if atom.op == "sup" and normal(atom) not in named and len(points) < _MOST_ATTAINED:
            x = inner.fresh(atom.args[0].sort.args[0])
            claim = exists(x, eq(atom.args[1](x), atom), atom.args[0](x))
            if (attained := by_lemma(context, claim)) is not None:
                inner = inner.fixing(x).assuming(witness_property(attained.formula, x))
                points.append((attained, x))
    proof = inner.prove(goal, depth) if points else None
    for attained, x in reversed(points):
        proof = proof and logic.eliminate(attained, x, proof)
    return proof


def _attained(formula: Term) -> list[Term]:
    last = formula.args[-1] if formula.op == "and" else formula
    return [normal(side) for side in last.args] if last.op == "eq" else []
