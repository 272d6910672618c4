"""Equations between vectors or matrices: using those that are known, and proving others.

`x(t + 1) = x(t) - g` takes `x(t + 1)` out of every inner product. `f((x + y)/2)` is the same value
as `f(x/2 + y/2)`, since the difference of the two points multiplies out to length 0.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import combinations

from whp.kernel import rules as kernel
from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import ARRAYS, closed_parts, operators, size
from whp.prove.budget import Depth
from whp.prove.context import Context
from whp.prove.lemmas.index import axiom
from whp.prove.scalar import Effort
from whp.prove.scalar.congruence import replace_arguments
from whp.prove.vectors.ratios import Field, linear_form
from whp.prove.vectors.rewriting import Reach, Rewriter, by_law, length, rewriter, width, within
from whp.terms.build import eq, forall, op
from whp.terms.linear import MATRIX, VECTOR, dot, minus, norm
from whp.terms.sorts import REAL, space
from whp.terms.term import Term, var

_BUILT = ARRAYS | {"empty"}
_OWN_RULES = ARRAYS - {"grad", "matrix_inverse", "matrix_power", "vec"} | {"if"}


def equations_of(facts: Iterable[Theorem]) -> list[Theorem]:
    return [fact for fact in facts if is_equation(fact.formula)]


def rewriter_with(
    context: Context, facts: Iterable[Theorem], reach: Reach = Reach.PRODUCTS
) -> Rewriter:
    """One that also uses the equations among the facts."""
    equations, plain = tuple(equations_of(facts)), rewriter(context, reach)

    def made() -> Rewriter:
        return Rewriter(context, _oriented(context, equations), reach)

    return context.once((Rewriter, reach, equations), made, plain) if equations else plain


def _oriented(
    context: Context, equations: Sequence[Theorem], shortening: Container[str] = ("transpose",)
) -> dict[Term, Theorem]:
    """Those that can replace one side by the other for good, by the side that goes.

    A side with a rule of its own stays, unless its operator is among `shortening` and it is longer.
    """
    found: dict[Term, Theorem] = {}
    for equation in equations:
        rewriting = Rewriter(context, dict(found)) if found else rewriter(context)
        for place in (0, 1):
            if (step := rewriting.of(equation.formula.args[place])) is not None:
                turned = logic.transitive(logic.symmetric(step), equation) if place == 0 else None
                equation = turned or logic.transitive(equation, step)
        ways = [(normal(w.formula.args[0]), w) for w in (equation, logic.symmetric(equation))]
        for old, way in sorted(ways, key=lambda pair: pair[0].op in _OWN_RULES):
            new = normal(way.formula.args[1])
            is_shorter = old.op in shortening and _weight(new) < _weight(old)
            if (old.op not in _OWN_RULES or is_shorter) and old not in closed_parts(new):
                found[old] = way
                break
    return found


def _weight(array: Term) -> tuple[int, int]:
    """`mu*x` is shorter than `A*x`."""
    return sum(part.sort is MATRIX for part in closed_parts(array)), size(array)


def is_equation(goal: Term) -> bool:
    return goal.op == "eq" and goal.args[0].sort in (VECTOR, MATRIX)


def is_of_sequences(goal: Term) -> bool:
    return goal.op == "eq" and goal.args[0].sort.kind == "seq"


def prove_equal(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    """Two vectors are no distance apart, and two matrices act alike. Failing that, by items."""
    if not any(part.op in _BUILT for part in closed_parts(goal)) and depth < Depth.WIDE:
        return None
    left, right = goal.args
    law = None
    if left.sort is VECTOR and (found := _by_coefficients(context, goal)) is not None:
        return found
    if left.sort is not MATRIX and (found := _by_normal_forms(context, goal)) is not None:
        return found
    if left.sort is VECTOR:  # the distance between sums of vectors is dear to multiply out
        is_due = depth is Depth.STEP or "sum" not in operators(goal)
        law = by_distance(context, goal) if is_due else None
    elif left.sort is MATRIX:
        columns = width(context, left)
        law = None if columns is None else by_law(context, _same_action, left, right, columns)
    ways = [_by_forms(context, goal), law, _same_items(left, right)]
    for way in filter(None, ways[::-1] if operators(goal) & {"vec", "update"} else ways):
        if (proof := context.prove(way.formula.args[0], depth)) is not None:
            return (logic.convert if way.formula.op == "eq" else kernel.apply)(way, proof)
    return None


def by_items(context: Context, goal: Term) -> Theorem | None:
    """The ways to prove two vectors equal that are cheap even if they are not."""
    if (found := _by_coefficients(context, goal)) is not None:
        return found
    same = _same_items(*goal.args)
    proof = context.prove(same.formula.args[0], Depth.PLAIN)
    return proof and kernel.apply(same, proof)


def _by_forms(context: Context, goal: Term) -> Theorem | None:
    """By inner products with any vector, in which equations that rewrite nothing are linear."""
    left, right = goal.args
    rewriting = rewriter_with(context, context.facts)
    idle = [each for each in equations_of(context.facts) if not rewriting.uses(each)]
    if left.sort is VECTOR and (idle or built_inverses(goal)):
        return by_law(context, _same_products, left, right, length(context, left))
    columns = width(context, left) if left.sort is MATRIX and idle else None
    if columns is None:
        return None
    return by_law(context, _same_form, left, right, columns, length(context, left))


def built_inverses(term: Term) -> list[Term]:
    """The inverses of sums of matrices. The normal form takes the sum apart, so none cancels."""
    if "matrix_inverse" not in operators(term):
        return []
    inverses = (part for part in closed_parts(term) if part.op == "matrix_inverse")
    return [each for each in inverses if each.args[0].op == "matrix_plus"]


def cancelled(context: Context, inverse: Term, x: Term) -> Theorem | None:
    """|- `inverse(A + B) * (A*x + B*x) = x`."""
    rewriting, inner = rewriter(context), op("matrix_vector", inverse.args[0], x)
    both = op("matrix_vector", inverse, inner)
    undone, step = rewriting.of(both), rewriting.of(inner)
    if undone is None or step is None:
        return None
    return logic.transitive(logic.symmetric(replace_arguments(both, {1: step})), undone)


def solves(context: Context, solution: Term) -> Theorem | None:
    """|- `(A + B) * solution = x`, for the solution `inverse(A + B) * x`."""
    inverse, x = solution.args
    found = by_law(context, _solved, inverse.args[0], x)
    claim = normal(_solved(inverse.args[0], x))
    return found and next((f for f in logic.split(found) if normal(f.formula) is claim), None)


def _solved(matrix: Term, x: Term) -> Term:
    return eq(op("matrix_vector", matrix, op("matrix_vector", op("matrix_inverse", matrix), x)), x)


def mirrored(context: Context, entry: Term) -> Theorem | None:
    """|- `A[i][j] = A[j][i]`, if a fact says that `A` is its own transpose."""
    row, j = entry.args
    if row.op != "item" or row.args[0].sort is not MATRIX:
        return None
    matrix, i = row.args
    for fact in (each for each in context.facts if each.formula.op == "eq"):
        sides = fact.formula.args
        if matrix in sides and any(s.op == "transpose" and s.args[1] is matrix for s in sides):
            same = logic.symmetric(fact) if sides[0] is matrix else fact
            turned = op("item", op("item", same.formula.args[0], j), i)
            step = rewriter(context).of(turned)
            back = logic.rewritten(same, turned)
            if step is not None and normal(step.formula.args[1]) is normal(entry):
                return logic.restate(
                    logic.transitive(logic.symmetric(step), back), eq(entry, back.formula.args[1])
                )
    return None


def _by_normal_forms(context: Context, goal: Term) -> Theorem | None:
    left, right = (rewriter(context).of(side) or logic.reflexive(side) for side in goal.args)
    if normal(left.formula.args[1]) is not normal(right.formula.args[1]):
        return None
    return logic.transitive(left, logic.symmetric(right))


def _same_items(left: Term, right: Term) -> Theorem:
    same = kernel.instantiate(axiom("same_items"), {space("X"): left.sort.args[0]})
    return kernel.specialise(same, left, right)


def _by_coefficients(context: Context, goal: Term) -> Theorem | None:
    """If the two sides are the same combination of the same vectors."""
    given, field = _oriented(context, equations_of(context.facts), ARRAYS), Field()
    rewriting = Rewriter(context, given) if given else rewriter(context)
    steps = [rewriting.of(side) or logic.reflexive(side) for side in goal.args]
    left, right = (step.formula.args[1] for step in steps)
    if linear_form(field, left) != linear_form(field, right):
        return None
    same, i = _same_items(left, right), context.fresh(REAL)
    lengths, each = same.formula.args[0].args
    among, claim = each.args[0](i).args
    inner = within(context.fixing(i), among)
    alike = rewriter(inner, Reach.LINEAR).of(claim) or logic.reflexive(claim)
    items = inner.scalar(alike.formula.args[1], Effort.NORMAL)
    if items is None or (fits := context.prove(lengths)) is None:
        return None
    items = logic.close(i, among, logic.convert_back(alike, items))
    middle = kernel.apply(same, logic.conjoin([fits, items]))
    return logic.transitive(logic.transitive(steps[0], middle), logic.symmetric(steps[1]))


def by_distance(context: Context, equation: Term) -> Theorem | None:
    """|- the two vectors are no distance apart <==> the equation."""
    return by_law(context, _no_distance, *equation.args)


def _no_distance(x: Term, y: Term) -> Term:
    return eq(eq(norm(minus(x, y)), 0), eq(x, y))


def _same_action(one: Term, other: Term, columns: Term) -> Term:
    x = var("x", VECTOR)
    alike = eq(op("matrix_vector", one, x), op("matrix_vector", other, x))
    return eq(forall(x, alike, eq(op("len", x), columns)), eq(one, other))


def _same_products(one: Term, other: Term, count: Term) -> Term:
    y = var("y", VECTOR)
    return eq(forall(y, eq(dot(y, one), dot(y, other)), eq(op("len", y), count)), eq(one, other))


def _same_form(one: Term, other: Term, columns: Term, rows: Term) -> Term:
    x, y = var("x", VECTOR), var("y", VECTOR)
    alike = eq(*(dot(y, op("matrix_vector", each, x)) for each in (one, other)))
    both = forall(x, forall(y, alike, eq(op("len", y), rows)), eq(op("len", x), columns))
    return eq(both, eq(one, other))


def same_values(
    context: Context, atoms: Sequence[Term], known: Sequence[Theorem]
) -> Iterator[Theorem]:
    """Equations between values of one function at points that are spelt differently."""
    calls = [a for a in atoms if a.op in ("apply", "grad") and a.args[1].sort is VECTOR]
    pairs = [(a, b) for a, b in combinations(calls, 2) if a.op == b.op and a.args[0] is b.args[0]]
    if not pairs:
        return
    rewriting, field = rewriter_with(context, known), Field()
    inner = context.knowing(*(fact for fact in equations_of(known) if fact not in context.facts))
    for one, other in pairs:
        one, other = sorted((one, other), key=size, reverse=True)
        x, y = one.args[1], other.args[1]
        is_same = linear_form(field, rewriting.value(x)) == linear_form(field, rewriting.value(y))
        if is_same and (same := inner.prove(eq(x, y), Depth.PLAIN)) is not None:
            yield replace_arguments(one, {1: same})
