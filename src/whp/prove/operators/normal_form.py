"""The normal form of a mean, a sum or an integral, as steps that each give an equation.

`sum[i in 1..n](a(i) * sum[j in 1..m](b(j) + 1))` has its inner sum split, and is then split itself,
to give `(sum[j in 1..m](b(j)) + m) * sum[i in 1..n](a(i))`. An identity between such terms is then
one of algebra. `reindexing.py` lines up the ranges of finite sums.
"""

from __future__ import annotations

from functools import partial

from whp.kernel import rules as kernel
from whp.kernel.ring import normal, polynomial
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import (
    ARRAYS,
    LINEAR,
    binds,
    flattened,
    indexed,
    is_mirror,
    is_opaque,
    opaque_parts,
    operators,
    parts,
    replaced,
    ring_atoms,
    spine,
    subterms,
)
from whp.prove.budget import Depth
from whp.prove.context import Context, pieces
from whp.prove.instances import instances, routine_instances
from whp.prove.lemmas.index import Role
from whp.prove.operators.linear import Inside, Operator, by_parts, operated
from whp.prove.operators.pointwise import throughout
from whp.prove.scalar import Effort
from whp.prove.scalar.abstraction import with_unknowns
from whp.prove.vectors.equations import mirrored
from whp.prove.vectors.rewriting import Reach, length, rewriter
from whp.terms.build import ONE, ZERO, add, eq, ind, mean, mul, op
from whp.terms.linear import VECTOR
from whp.terms.outcomes import CHANCE, OUTCOMES
from whp.terms.sorts import REAL
from whp.terms.term import Term, Unmeasurable, fun, number, scope, var

_OF_VECTORS = ARRAYS | {"dot", "norm"}
_CALLS = ("apply", "item")
_MOST_TERMS = 24  # that are written out
_MOST_STEPS = 4  # one after another, under a binder


def expanded(context: Context, atom: Term, depth: Depth) -> Theorem | None:
    """|- the operator's value at a polynomial = the same combination of its values at monomials."""
    operator = Operator.of(atom)
    x = context.fresh(operator.points)
    terms, constant = by_parts(operator.function(atom)(x), x)
    if [coefficient for coefficient, _ in terms] == [ONE] and constant is ZERO:
        return None
    combined = operator.combine(context, (terms, constant), depth)
    if combined is None or normal(value := combined[1].formula.args[1]) is normal(atom):
        return None
    return logic.restate(combined[1], eq(atom, normal(value)))


def with_inner_forms(
    context: Context,
    atom: Term,
    depth: Depth,
    steps: int = _MOST_STEPS,
    reach: Reach = Reach.PRODUCTS,
) -> Theorem | None:
    """|- the atom = the same with the sums and means in its body in normal form."""
    operator = Operator.of(atom)
    function = operator.function(atom)
    inside = operator.inside(context, function)
    body = function(inside.x)
    equation = _without_choice(inside, body)
    equation = equation or (_on_its_event(inside, body) if atom.op == "mean" else None)
    equation = equation or normalised(inside.context, body, depth, steps, reach)
    return equation and under(context, operator, inside, equation, depth)


def _without_choice(inside: Inside, body: Term) -> Theorem | None:
    """An `if` at the top of the body is written with indicators, so that its parts can split."""
    for choice in ring_atoms(body):
        if choice.op != "if" or inside.x not in choice.args[0].free:
            continue
        test, yes, no = choice.args
        if test.op == "and" and (holds := inside.context.guard(test)) is not None:
            taken = kernel.apply(logic.split(kernel.axiom("branch", choice))[0], holds)
            return logic.rewritten(taken, body)
        tests = flattened("and", test)
        tests = tests if any(inside.x not in each.free for each in tests) else (test,)
        turned = [_index_first(each, inside.x) for each in tests]
        options = flattened("or", test)
        is_either = any(inside.x not in each.free for each in options)
        if is_either or choice is not ind(turned[0]):
            neither = mul(*(ONE - ind(each) for each in options))
            weight = ONE - neither if is_either else mul(*map(ind, turned))
            claim = eq(choice, weight * (yes - no) + no)
            algebra = partial(inside.context.arithmetic, effort=Effort.NORMAL)
            found = with_unknowns(filter(binds, parts(choice)), [], claim, algebra)
            return found and logic.rewritten(found, body)
    return None


def _on_its_event(inside: Inside, body: Term) -> Theorem | None:
    """`f(A) * ind(A = i)^2` is `f(i) * ind(A = i)`."""
    if "if" not in operators(body):
        return None
    terms = []
    for monomial, weight in polynomial(body).items():
        events = [a for a in dict.fromkeys(monomial) if a.op == "if" and a is ind(a.args[0])]
        factors = [*events, *(atom for atom in monomial if atom not in events)]
        for place in range(len(events)):
            event = (stated := factors[place]).args[0]
            for moving, value in (event.args, event.args[::-1]) if event.op == "eq" else ():
                if inside.x in moving.free and inside.x not in value.free and moving.sort.is_data:
                    factors = [f if f is stated else replaced(f, {moving: value}) for f in factors]
        terms.append(mul(number(weight), *factors))
    if normal(simpler := add(*terms)) is normal(body):
        return None
    return inside.context.arithmetic([], eq(body, simpler), Effort.NORMAL)


def _index_first(test: Term, x: Term) -> Term:
    """`k = x` as `x = k`, which is how the lemmas have it."""
    if test.op == "not":
        return op("not", _index_first(test.args[0], x))
    is_backward = test.op == "eq" and test.args[1] is x and x not in test.args[0].free
    return eq(x, test.args[0]) if is_backward else test


def under(
    context: Context, operator: Operator, inside: Inside, equation: Theorem, depth: Depth
) -> Theorem | None:
    """From an equation inside the operator, that between its values at the two sides."""
    x = inside.x
    if x in equation.formula.rough:
        return None
    if any(x in hypothesis.free for hypothesis in equation.hypotheses):
        return throughout(context, operator, inside, equation, depth)
    schema = kernel.axiom("extensionality", *(fun(x, side) for side in equation.formula.args))
    hole = var("hole'", schema.formula.args[1].args[0].sort)
    same = kernel.apply(schema, kernel.generalise(x, equation))
    return logic.congruent(same, scope(hole, operator(hole)))


def normalised(
    context: Context,
    term: Term,
    depth: Depth,
    steps: int = _MOST_STEPS,
    reach: Reach = Reach.PRODUCTS,
) -> Theorem | None:
    """|- the term = its normal form. None if nothing changes."""
    if steps and OUTCOMES in term.spaces and (equation := _by_sure_equations(context, term)):
        return equation
    has_vectors = steps and operators(term) & _OF_VECTORS
    equation = rewriter(context, reach).of(term) if has_vectors else None
    start = term if equation is None else equation.formula.args[1]
    for atom in (a for a in opaque_parts(start) if binds(a) or a.op in _CALLS) if steps else ():
        current = term if equation is None else equation.formula.args[1]
        if atom in opaque_parts(current) and (step := _step(context, atom, depth, steps, reach)):
            value = step.formula.args[1]
            recurs = atom.op == "apply" and spine(atom)[0] in value.free
            if further := normalised(context, value, depth, 0 if recurs else steps - 1, reach):
                step = logic.transitive(step, further)
            step = logic.rewritten(step, current)
            equation = step if equation is None else logic.transitive(equation, step)
    return equation


def _by_sure_equations(context: Context, term: Term) -> Theorem | None:
    """At an outcome, an assumption such as `Z = X + Y` takes `Z` out of the term."""
    equation = logic.reflexive(term)
    for fact in reversed(context.facts):
        if is_substitution(fact.formula):
            step = logic.rewritten(fact, equation.formula.args[1])
            equation = logic.transitive(equation, step)
    return None if normal(equation.formula.args[1]) is normal(term) else equation


def is_substitution(formula: Term) -> bool:
    if formula.op != "eq" or not is_opaque(old := formula.args[0]):
        return False
    is_random = any(x.sort is OUTCOMES for x in old.free)
    return is_random and normal(old) not in subterms(normal(formula.args[1]))


def _step(context: Context, atom: Term, depth: Depth, steps: int, reach: Reach) -> Theorem | None:
    if (found := written_out(context, atom)) is not None:
        return found
    if atom.op == "item":
        found = mirrored(context, atom)
        return found if found and not _is_backward(context, *found.formula.args) else None
    if binds(atom):
        known = routine_instances(context, atom, [atom], Depth.SIDE, Role.PLAIN, Role.DEAR)
        known = [*known, *context.work.related(context, atom), *_stated_means(context, atom)]
        known += _stated_sums(context, atom)
    else:  # a function that an assumption defines
        rules = (rule for rule in context.rules if rule.defines_a_function)
        known = [
            each for r in rules for each in instances(context, r, [atom], (), Depth.PLAIN, False)
        ]
    for fact in (piece for instance in known for piece in pieces(instance)):
        gives_it = fact.formula.op == "eq" and normal(fact.formula.args[0]) is normal(atom)
        if gives_it and not _is_backward(context, atom, value := fact.formula.args[1]):
            return logic.restate(fact, eq(atom, value))
    if atom.op not in LINEAR:
        return None
    return expanded(context, atom, depth) or with_inner_forms(
        context, atom, depth, steps - 1, reach
    )


def _is_backward(context: Context, call: Term, value: Term) -> bool:
    """Of a symmetry such as `W(a, b) = W(b, a)`, only the way that puts the outer index first."""

    def ages(term: Term) -> list[int]:
        places = list(enumerate(context.variables))
        return [max((n for n, x in places if x in i.free), default=-1) for i in indexed(term)[1]]

    return any(is_mirror(call, each) and ages(each) > ages(call) for each in ring_atoms(value))


def _stated_sums(context: Context, atom: Term) -> list[Theorem]:
    """What is assumed of each row, as in `forall a in 1..m, sum[b in 1..m](W(a, b)) = 1`."""
    rules = (rule for rule in context.rules if rule.gives_a_sum and atom.op in LINEAR)
    return [each for r in rules for each in instances(context, r, [atom], (), Depth.SIDE, False)]


def _stated_means(context: Context, atom: Term) -> list[Theorem]:
    """What is assumed of each member of a family, as in `forall i in 1..n, E(X(i)) = mu`."""
    if atom.op != "mean" or atom.args[0] is not CHANCE:
        return []
    item = as_an_item(context, atom)
    whole = atom if item is None else item.formula.args[0].args[0]
    rules = (rule for rule in context.rules if rule.conclusion.op in ("eq", "and"))
    found = [e for r in rules for e in instances(context, r, [whole], (), Depth.SIDE, False)]
    if item is None:
        return found
    said = (fact for each in found for fact in pieces(each) if fact.formula.op == "eq")
    same = (f for f in said if normal(f.formula.args[0]) is normal(whole))
    steps = (logic.rewritten(each, item.formula.args[0]) for each in same)
    return [logic.transitive(logic.symmetric(item), step) for step in steps]


def as_an_item(context: Context, atom: Term) -> Theorem | None:
    """|- E(X)[k] = E(X[k]), from the latter."""
    if "item" not in operators(atom):
        return None
    inside = Operator.of(atom).inside(context, atom.args[1])
    body, j = atom.args[1](x := inside.x), inside.context.fresh(REAL)
    if body.op != "item" or body.args[0].sort is not VECTOR or x in body.args[1].free:
        return None
    if x in (count := length(inside.context, body.args[0])).free:
        return None
    whole = op("vec", count, fun(j, mean(x, atom.args[0], op("item", body.args[0], j))))
    found = rewriter(context, Reach.SUMS).of(item := op("item", whole, body.args[1]))
    is_found = found is not None and normal(found.formula.args[1]) is normal(atom)
    return logic.restate(found, eq(item, atom)) if found and is_found else None


def swapped(context: Context, atom: Term, inner: Term, depth: Depth) -> Theorem | None:
    """|- `F(x => m(x) * G(y => g(x, y))) = G(y => F(x => m(x) * g(x, y)))`."""
    outer, operator = Operator.of(atom).unrestricted, Operator.of(inner).unrestricted
    inside = outer.inside(context, atom.args[-1])
    factors = list(flattened("mul", normal(atom.args[-1](inside.x))))
    factors.remove(inner)
    moved = operator.combine(inside.context, ([(mul(*factors), inner.args[-1])], ZERO), depth)
    if moved is None:
        return None
    equation = logic.restate(
        logic.symmetric(moved[1]), eq(atom.args[-1](inside.x), operator(moved[0]))
    )
    try:
        both = fun(inside.x, moved[0])
    except Unmeasurable:
        return None
    first = under(context, outer, inside, equation, depth)
    ranges = (*outer.over, *operator.over)
    second = first and context.use(_commute, outer.kind, operator.kind, both, *ranges, depth=depth)
    if first is None or second is None:
        return None
    if normal(second.formula.args[0]) is not normal(first.formula.args[1]):
        second = logic.symmetric(second)
    return logic.transitive(first, second)


def nested(context: Context, atom: Term) -> Term | None:
    """A factor of the body that is an operator's value, over a range that does not move."""
    x = context.fresh(Operator.of(atom).points)
    body = normal(atom.args[-1](x))
    factors = (f for f in flattened("mul", body) if f in operated(body) and x in f.free)
    return next((f for f in factors if all(x not in end.free for end in f.args[:-1])), None)


def _commute(first: str, second: str, both: Term, *ranges: Term) -> Term:
    x, y = var("x", both.sort.args[0]), var("y", both.sort.args[1].args[0])
    count = {"sum": 2, "mean": 1, "sum_from": 1}.get(first, 0)
    outer, inner = Operator(first, x.sort, ranges[:count]), Operator(second, y.sort, ranges[count:])
    return eq(outer(fun(x, inner(both(x)))), inner(fun(y, outer(fun(x, both(x, y))))))


def written_out(context: Context, atom: Term) -> Theorem | None:
    """|- a sum or a product of a few terms = those terms."""
    if atom.op not in ("sum", "prod"):
        return None
    low, high, function = atom.args
    count = normal(high - low + 1)
    if count.op != "num" or count.data.q != 1 or not 0 < count.data <= _MOST_TERMS:
        return None
    equation = context.use(_empty, atom.op, low, normal(low - 1), function)
    for index in range(int(count.data.p)):
        step = equation and context.use(_last, atom.op, low, normal(low + index), function)
        if step is None or equation is None:
            return None
        equation = logic.transitive(step, logic.rewritten(equation, step.formula.args[1]))
    return equation and logic.restate(equation, eq(atom, equation.formula.args[1]))


def last_apart(context: Context, atom: Term) -> Theorem | None:
    """|- a sum or a product = that of all its terms but the last, and that one."""
    return context.use(_last, atom.op, *atom.args)


def _empty(kind: str, low: Term, high: Term, f: Term) -> Term:
    return eq(op(kind, low, high, f), ZERO if kind == "sum" else ONE)


def _last(kind: str, low: Term, high: Term, f: Term) -> Term:
    others = op(kind, low, high - 1, f)
    return eq(op(kind, low, high, f), others + f(high) if kind == "sum" else others * f(high))


def unrolled(context: Context, atom: Term) -> list[Theorem]:
    """A recursion at `n`: its base if `n` is 0, and its step if `n` is more."""
    recursion, (n, *rest) = spine(atom)

    def at_the_rest(equation: Theorem) -> Theorem:
        left = equation.formula.args[0]
        hole = var("hole'", left.sort)
        place = scope(hole, eq(left(*rest), hole(*rest)))
        return kernel.rewrite(equation, place, logic.reflexive(left(*rest)))

    first, later = logic.split(kernel.axiom("recursion", recursion))
    first, later = at_the_rest(first), kernel.specialise(later, normal(n - 1))
    if (zero := context.prove(eq(0, n))) is not None:
        hole = var("hole'", REAL)
        place = scope(hole, eq(recursion(hole, *rest), first.formula.args[1]))
        return [kernel.rewrite(zero, place, first)]
    positive = context.prove(condition := later.formula.args[0])
    step = at_the_rest(kernel.apply(later, positive or kernel.assume(condition)))
    return [step] if positive else [first, kernel.discharge(condition, step)]
