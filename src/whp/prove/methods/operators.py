"""The methods for a goal with means, sums or integrals in it.

For `E[x ~ D](f(x)^2) >= 2*E[x ~ D](f(x)) - 1`, `go_under` proves the same claim at each `x`. The
others add facts to the store: normal forms, comparisons of two atoms, and known facts summed up.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from flint import fmpq

from whp.kernel import rules as kernel
from whp.kernel.ring import normal, polynomial, to_term
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import LINEAR, around, opaque_forms, opaque_parts, operators, ring_atoms
from whp.prove.budget import Depth
from whp.prove.context import Context, pieces
from whp.prove.instances import bounding_instances, guessed_instances
from whp.prove.methods import suprema
from whp.prove.methods.store import Store
from whp.prove.operators import normal_form, reindexing
from whp.prove.operators.linear import Operator, operated
from whp.prove.operators.pointwise import pointwise, throughout
from whp.prove.scalar import Effort
from whp.terms.build import FALSE, and_, eq, le, lt, op
from whp.terms.definitions import unfolded
from whp.terms.sorts import REAL
from whp.terms.term import Term, Unmeasurable, fun

_ROUNDS = 4
_MOST_PAIRS = 12
_MOST_SUMMED = 4


def is_comparison(goal: Term) -> bool:
    return goal.op in ("le", "eq") and goal.args[0].sort is REAL


def is_plain_comparison(goal: Term) -> bool:
    """An identity with products or quotients of means is rather a matter of normal forms."""
    if not is_comparison(goal) or goal.op == "le":
        return is_comparison(goal)
    factors = ([a for a in m if operated(a)] for side in goal.args for m in polynomial(side))
    return all(not found or (len(found) == 1 and found[0].op in LINEAR) for found in factors)


def has_one_operator(goal: Term) -> bool:
    """Two values of one operator, and no other, nearly always call for comparing their bodies."""
    atoms = _differing(goal) if is_comparison(goal) else []
    is_one = len(atoms) > 1 and all(map(Operator.of(atoms[0]).takes, atoms))
    are_products = is_comparison(goal) and all(side.op == "prod" for side in goal.args)
    return are_products or (is_one and is_plain_comparison(goal))


def _differing(goal: Term) -> list[Term]:
    """The operators' values that do not cancel between the two sides."""
    if not (atoms := operated(goal)):
        return atoms
    left = opaque_forms(normal(goal.args[1] - goal.args[0]))
    return [atom for atom in atoms if normal(atom) in left]


def go_under(most: Depth, store: Store) -> Theorem | None:
    context, goal, depth = store.context, store.goal, min(store.depth, most)
    if (integral := next((a for a in opaque_parts(goal) if a.op == "integral"), None)) is not None:
        place = around(goal, integral)
        proof = context.prove(place(unfolded(integral)), depth)
        proof = proof and kernel.rewrite(logic.symmetric(kernel.unfold(integral)), place, proof)
        return proof and logic.restate(proof, goal)
    low, high = goal.args
    if goal.op == "le" and (simpler := _without_outer_function(low, high)) is not None:
        proof = context.prove(simpler, depth)
        effort = Effort.NORMAL if low.op == "exp" else Effort.QUICK
        return proof and context.arithmetic([proof], goal, effort)
    if low.op == high.op == "prod" and low.args[:2] == high.args[:2]:
        found = context.use(_factor_by_factor, goal.op, *low.args, high.args[2], depth=depth)
        return found and logic.restate(found, goal)
    # A `sup` on the smaller side goes first, as nothing is lost by that.
    has_sup = any(atom.op == "sup" for atom in opaque_parts(goal))
    for way in (suprema.below_bounds, suprema.from_values) if has_sup and goal.op == "le" else ():
        if found := way(context, goal, depth):
            return found
    kinds: list[Operator] = []
    for atom in _differing(goal):
        if not any(operator.takes(atom) for operator in kinds):
            kinds.append(Operator.of(atom))
    if len({operator.unrestricted for operator in kinds}) == 1 < len(kinds):
        kinds = [kinds[0].unrestricted]
    for operator in kinds:  # with another kind beside it, each is only a guess
        level = depth if len(kinds) == 1 else depth.lower
        if found := pointwise(context, goal, operator, level, store.facts):
            return found
    if has_sup and goal.op == "eq":
        both = context.prove(and_(le(low, high), le(high, low)), depth)
        return both and context.arithmetic([both], goal, Effort.QUICK)
    return None


def _without_outer_function(low: Term, high: Term) -> Term | None:
    """What `low <= high` comes to, if that brings an operator in `low` to the top."""
    inside = {atom.op for atom in opaque_parts(low)}
    if low.op == "abs" and inside & {*LINEAR, "sup"}:
        return and_(le(low.args[0], high), le(-low.args[0], high))
    if low.op == "max" and "sup" in inside:
        return and_(*(le(each, high) for each in low.args))
    if low.op == "exp" and "sup" in inside and high.op == "sup":
        return and_(lt(0, high), le(low.args[0], op("ln", high)))
    return None


def _factor_by_factor(relation: str, low: Term, high: Term, f: Term, g: Term) -> Term:
    return op(relation, op("prod", low, high, f), op("prod", low, high, g))


def expand(store: Store) -> bool:
    """Split each operator over the polynomial in its body."""
    context, depth, before = store.context, min(store.depth, Depth.PLAIN), len(store.facts)
    for _ in range(_ROUNDS):
        steps = [partial(normal_form.expanded, context, atom, depth) for atom in store.operated]
        if not store.add([context.once(("expand", step.args[1]), step, None) for step in steps]):
            break
    return len(store.facts) > before


def reindex(store: Store) -> bool:
    """Line up the ranges of the sums that cannot be split further."""
    before = len(store.facts)
    for _ in range(2):
        if not store.add(reindexing.shifted(store.context, store.irreducible("sum"))):
            break
        expand(store)
    store.add(reindexing.split(store.context, store.irreducible("sum")))
    return len(store.facts) > before


def align(store: Store) -> bool:
    """Take off the few terms by which a sum is longer than another, so that the two compare."""
    sums = [atom for atom in store.irreducible("sum") if atom in store.close]
    added = store.add(reindexing.trimmed(store.context, sums))
    store.close += [atom for atom in store.irreducible("sum") if atom not in store.close] * added
    return added


def normalise_nested(store: Store) -> bool:
    """Put what stands under an operator in normal form too, and then try the other order."""
    context, depth, before = store.context, Depth.PLAIN, len(store.facts)
    for _ in range(2):
        atoms = store.irreducible(*LINEAR)
        inner = [partial(normal_form.with_inner_forms, context, atom, depth) for atom in atoms]
        if not store.add([context.once(("inner", step.args[1]), step, None) for step in inner]):
            break
        expand(store)
    done: set[Term] = set()
    for _ in range(2):
        for atom in store.irreducible(*LINEAR):
            found = None if normal(atom) in done else normal_form.nested(context, atom)
            if found is not None and _is_worth_swapping(store, atom, found):
                step = partial(normal_form.swapped, context, atom, found, depth)
                if (equation := context.once(("swap", atom), step, None)) is not None:
                    done.add(normal(equation.formula.args[1]))
                    store.add([equation])
                    store.add(
                        [normal_form.with_inner_forms(context, equation.formula.args[1], depth)]
                    )
        expand(store)
    return len(store.facts) > before and (reindex(store) or True)


def _is_worth_swapping(store: Store, atom: Term, inner: Term) -> bool:
    """A finite sum comes out of anything. Otherwise the other order must be in sight."""
    takes = Operator.of(inner).unrestricted.takes
    is_wanted = any(other is not atom and takes(other) for other in store.operated)
    return is_wanted or (inner.op == "sum" and atom.op != "sum")


def has_a_sum_of_means(goal: Term) -> bool:
    """Beside a mean that has a sum inside it, so that the two compare only under the mean."""
    inside = {(atom.op, kind) for atom in operated(goal) for kind in operators(atom.args[-1])}
    return goal.op == "le" and {("sum", "mean"), ("mean", "sum")} <= inside


def under_one_mean(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    """With each sum of means as the mean of a sum."""
    equivalence = logic.reflexive(goal)
    for move in (partial(normal_form.expanded, depth=Depth.PLAIN), _mean_outside):
        for atom in operated(equivalence.formula.args[1]):
            if atom.op == "sum" and (equation := move(context, atom)) is not None:
                step = logic.rewritten(equation, equivalence.formula.args[1])
                equivalence = logic.transitive(equivalence, step)
    aim = equivalence.formula.args[1]
    proof = None if has_a_sum_of_means(aim) else context.prove(aim, depth)
    return proof and logic.convert_back(equivalence, proof)


def _mean_outside(context: Context, atom: Term) -> Theorem | None:
    inner = normal_form.nested(context, atom)
    if inner is None or inner.op != "mean":
        return None
    return normal_form.swapped(context, atom, inner, Depth.PLAIN)


def compare_pairs(store: Store) -> Iterator[bool]:
    """Order two values of one operator by their bodies, in the way that would help the goal."""
    for one, other in _pairs(store)[:_MOST_PAIRS]:
        operator = Operator.of(one).unrestricted
        other = operator(other.args[-1])
        found = [
            pointwise(store.context, le(low, high), operator, store.depth.lower)
            for low, high in ((one, other), (other, one))
            if slope(store.goal, low) <= 0 <= slope(store.goal, high)
        ]
        yield store.add(found, rounds=0)


def _pairs(store: Store) -> list[tuple[Term, Term]]:
    everyone = store.operated
    close = everyone if store.goal is FALSE else [a for a in store.close if a.op in LINEAR]

    def is_aligned(one: Term, other: Term) -> bool:
        if one.op != other.op or one.args[-1].sort is not other.args[-1].sort:
            return False
        ends = zip(one.args[:-1], other.args, strict=False)
        return all(normal(a) is normal(b) or store.context.prove(eq(a, b)) for a, b in ends)

    return [
        (one, other)
        for index, one in enumerate(close)
        for other in everyone
        if other not in close[: index + 1] and is_aligned(one, other)
    ]


def slope(goal: Term, atom: Term) -> fmpq:
    """Positive if the goal only gets easier as the atom grows, negative if harder, else 0."""
    if goal.op not in ("le", "lt"):
        return fmpq(0)
    gap, alone = dict(polynomial(goal.args[1] - goal.args[0])), (normal(atom),)
    weight = gap.pop(alone, fmpq(0))
    return fmpq(0) if alone[0] in opaque_forms(to_term(gap)) else weight


def sum_up_facts(store: Store) -> bool:
    """Apply an operator in sight to both sides of what is known of its body at each point."""
    found = [
        each for atom in store.irreducible(*LINEAR)[:_MOST_SUMMED] for each in _summed(store, atom)
    ]
    if not store.add(found):
        return False
    expand(store)
    reindex(store)
    store.bound()
    return True


def multiply_facts(store: Store) -> bool:
    """Bound each product in the goal by the product of what is known to bound its factors."""
    context, found = store.context, []
    for atom in (atom for atom in opaque_parts(store.goal) if atom.op == "prod"):
        low, high, function = atom.args
        inside = Operator("sum", REAL, (low, high)).inside(context, function)
        factor = function(inside.x)
        for fact in (
            p for each in bounding_instances(inside.context, factor) for p in pieces(each)
        ):
            bound = fact.formula
            if bound.op == "le" and normal(bound.args[0]) is normal(factor):
                with suppress(Unmeasurable):
                    values = low, high, function, fun(inside.x, bound.args[1])
                    found.append(context.use(_factor_by_factor, "le", *values, depth=Depth.PLAIN))
    if is_new := store.add(found):
        expand(store)
    return is_new


def _summed(store: Store, atom: Term) -> Iterator[Theorem | None]:
    context, operator = store.context, Operator.of(atom)
    inside = operator.inside(context, operator.function(atom))
    body = normal(operator.function(atom)(inside.x))
    focus, mine = opaque_parts(body), polynomial(body).keys()
    known = [fact for fact in inside.context.facts if inside.x in fact.formula.free]
    for rule in context.rules:
        found = guessed_instances(inside.context, rule, focus)
        known += [piece for each in found for piece in pieces(each)]
    for fact in known:
        formula = fact.formula
        if formula.op not in ("le", "lt", "eq") or formula.args[0].sort is not REAL:
            continue
        gap = normal(formula.args[1] - formula.args[0])
        others = [a for a in ring_atoms(gap) if inside.x in a.free and a not in ring_atoms(body)]
        if mine <= polynomial(gap).keys() and others and inside.x not in formula.rough:
            if formula.op == "lt":
                fact = context.arithmetic([fact], le(*formula.args), Effort.QUICK) or fact
            yield throughout(context, operator, inside, fact, Depth.SIDE)
