"""Goals that ask for a value: `exists`, and the claims about a `sup` that come down to one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from whp.kernel import rules as kernel
from whp.kernel.certificates import is_existential, witness_property
from whp.kernel.ring import normal, polynomial, to_term
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import distinct, opaque_parts, parts
from whp.prove.context import Context, Depth
from whp.prove.instances import candidates
from whp.prove.matching import Binding, match
from whp.prove.measure.bounds import Bounder
from whp.prove.scalar import Effort
from whp.terms.build import ONE, ZERO, exists, le, op
from whp.terms.sorts import REAL
from whp.terms.term import Term, fun, var

_MAX_WITNESSES = 8


def prove_exists(
    context: Context, goal: Term, evidence: Sequence[Theorem], depth: Depth
) -> Theorem | None:
    """Try likely values, and then the value that a known `exists` of the same sort provides."""
    sort = goal.args[0].args[0].sort.args[0]
    for value in distinct(_likely_values(context, goal))[:_MAX_WITNESSES]:
        if (found := _with_value(context, goal, value, min(depth, Depth.PLAIN))) is not None:
            return found
    # An unfolded definition may be where the `exists` is.
    sides = [side for fact in evidence if fact.formula.op == "eq" for side in fact.formula.args]
    implied = (context.scalar(s, Effort.QUICK, evidence) for s in sides if is_existential(s))
    for fact in (*evidence, *filter(None, implied), *reversed(context.facts)):
        if is_existential(fact.formula) and fact.formula.args[0].args[0].of is sort:
            x = context.fresh(sort)
            inner = context.fixing(x).assuming(witness_property(fact.formula, x))
            if (found := _with_value(inner, goal, x, depth)) is not None:
                return logic.eliminate(fact, x, found)
    return None


def _with_value(context: Context, goal: Term, value: Term, depth: Depth) -> Theorem | None:
    proof = context.prove(witness_property(goal, value), depth)
    return proof and logic.exhibit(goal, value, proof)


def _likely_values(context: Context, goal: Term) -> Iterator[Term]:
    unknown = var("?x", goal.args[0].args[0].sort.args[0])
    wanted = witness_property(goal, unknown)
    if unknown.sort is REAL:
        yield from _bounds_asked_for(context, wanted, unknown)
    known = [part for fact in reversed(context.facts) for part in opaque_parts(fact.formula)]
    for pattern in opaque_parts(wanted):
        for part in known if unknown in pattern.free else ():
            binding = match(pattern, part, Binding())
            if binding is not None and binding.values:
                yield binding.values["?x"]
    strict = [p for p in parts(wanted) if p.op == "lt" and unknown in p.args]
    lows = [p.args[0] for p in strict if unknown not in p.args[0].free]
    highs = [p.args[1] for p in strict if unknown not in p.args[1].free]
    yield from ((low + high) / 2 for low in lows for high in highs)
    yield from reversed(candidates(context, unknown, [wanted]))
    if unknown.sort is REAL:
        yield from (op("floor", low) + 1 for low in lows)
        yield from (op("floor", op("abs", low)) + 1 for low in lows)
        yield from (op("ceil", high) - 1 for high in highs)
        yield from (ZERO, ONE)


def _bounds_asked_for(context: Context, wanted: Term, unknown: Term) -> Iterator[Term]:
    """For `forall x, A ==> t <= ?b` and the like, a bound on `t`."""
    for claim in wanted.args if wanted.op == "and" else (wanted,):
        inner, fixed = context, []
        while claim.op in ("forall", "implies"):
            if claim.op == "forall":
                fixed.append(inner.fresh(claim.args[0].sort.args[0]))
                inner, claim = inner.fixing(fixed[-1]), claim.args[0](fixed[-1])
            elif unknown not in claim.args[0].free:
                inner, claim = inner.assuming(claim.args[0]), claim.args[1]
            else:
                break
        if claim.op == "le" and unknown in claim.args:
            above = claim.args[1] is unknown
            bounder = Bounder(inner, frozenset([*fixed, unknown]))
            if (found := bounder.bound(claim.args[not above], above)) is not None:
                end = found.formula.args[above]
                yield from (end, op("ceil" if above else "floor", end))


def least_upper_bound(context: Context, atom: Term, top: Term, depth: Depth) -> Theorem | None:
    """|- forall x among the values, value(x) <= sup <= top, if `top` bounds them all."""
    schema = kernel.specialise(kernel.axiom("supremum", atom), top)
    bounded = context.prove(schema.formula.args[0], depth)
    return bounded and kernel.apply(schema, bounded)


def about_supremum(context: Context, atom: Term) -> list[Theorem]:
    """That a sup is above each of its values, if they have a bound that is easy to see."""
    among, value = atom.args
    x = context.fresh(among.sort.args[0])
    inner = context.fixing(x).assuming(among(x))
    top = Bounder(inner, frozenset([x])).bound(value(x), above=True) or _finitely_many(
        inner, among(x), x, value
    )
    if top is None:
        return []
    context.remember(logic.close(x, among(x), top))
    found = least_upper_bound(context, atom, top.formula.args[1], Depth.SIDE)
    return [] if found is None else [found]


def _finitely_many(context: Context, among: Term, x: Term, value: Term) -> Theorem | None:
    """A bound on the values over a range of whole numbers."""
    if [part.op for part in among.args] != ["whole", "le", "le"]:
        return None
    low, high = among.args[1].args[0], among.args[2].args[1]
    if x in value(x).rough:
        return context.prove(le(value(x), value(high)))
    size = fun(x, op("abs", value(x)))
    total = context.use("term_below_sum", low, high, size, x)
    return total and context.arithmetic(
        [total], le(value(x), op("sum", low, high, size)), Effort.QUICK
    )


def below_by_supremum(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    """Prove `sup <= t`, in any arrangement, from the same claim for each value."""
    gap = dict(polynomial(goal.args[1] - goal.args[0]))
    for atom in opaque_parts(goal):
        weight = gap.get((normal(atom),), 0)
        if atom.op == "sup" and weight < 0:
            top = to_term({m: w / -weight for m, w in gap.items() if m != (normal(atom),)})
            found = least_upper_bound(context, atom, top, depth)
            x = context.fresh(atom.args[0].sort.args[0])
            among = atom.args[0](x)
            some = found and context.prove(exists(x, among), depth)
            if found is not None and some is not None:
                described = witness_property(some.formula, x)
                inner = context.fixing(x).assuming(described)
                instance = kernel.specialise(found, x)
                if (proof := inner.scalar(goal, Effort.QUICK, [instance])) is not None:
                    return logic.eliminate(some, x, proof)
    return None
