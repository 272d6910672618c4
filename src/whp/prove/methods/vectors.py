"""The methods for a goal with inner products or norms in it.

For `norm(x - eta*g)^2 <= norm(x)^2` all is multiplied out, with the equations between vectors that
are known. Arithmetic comes first, then sums of squares, then Cauchy-Schwarz, and coordinates last.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, islice, product

from whp.kernel.certificates import comparison
from whp.kernel.ring import by_digest, normal
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import LINEAR, distinct, is_quantified, operators, parts, size, subterms
from whp.prove.budget import Depth
from whp.prove.context import pieces
from whp.prove.instances import routine_instances
from whp.prove.lemmas.index import Role
from whp.prove.lemmas.matching import Binding, matches
from whp.prove.methods.operators import normalise_nested
from whp.prove.methods.store import Store
from whp.prove.operators.linear import operated
from whp.prove.operators.normal_form import as_an_item
from whp.prove.scalar import Effort
from whp.prove.vectors.equations import (
    built_inverses,
    by_distance,
    cancelled,
    equations_of,
    is_equation,
    rewriter_with,
    solves,
)
from whp.prove.vectors.norms import by_squaring, roots, square_of
from whp.prove.vectors.products import InnerProducts
from whp.prove.vectors.rewriting import Reach, Rewriter, applied, length, rewriter
from whp.prove.vectors.squares import by_squares, has_vectors
from whp.terms.build import and_, le, lt, op
from whp.terms.linear import VECTOR, dot
from whp.terms.term import Term, scope, var

PRODUCTS = ("dot", "norm", "trace", "real_grad")
_MOST_PAIRS, _MOST_VECTORS = 15, 12
_Outcomes = Iterator[Theorem | bool | None]


def in_normal_form(store: Store) -> _Outcomes:
    context, goal = store.context, store.goal
    rewriting, known = rewriter_with(context, [*context.facts, *store.facts]), _known(store)
    products = _products(store, rewriting, known)
    equivalence, aim = rewriting.of(goal), rewriting.value(goal)

    def back(proof: Theorem | None) -> Theorem | None:
        return logic.convert_back(equivalence, proof) if proof and equivalence else proof

    def squares(facts: Sequence[Theorem]) -> Theorem | None:
        seek = partial(by_squares, products, aim, facts)
        return back(context.work.unless_sought(by_squares, seek, None))

    if aim.op in ("le", "eq") and normal(aim.args[0]) is normal(aim.args[1]):
        yield back(context.arithmetic([], aim, Effort.QUICK))
    if goal.op in ("le", "lt") and (low := goal.args[0]).op == "abs" and has_vectors(low):
        ways = (goal.with_args((side, goal.args[1])) for side in (low.args[0], -low.args[0]))
        both = context.prove(and_(*ways), Depth.PLAIN)
        yield both and context.arithmetic([both], goal, Effort.QUICK)
    unsquared = roots(goal).union(*(roots(fact.formula) for fact in known if _is_telling(fact)))
    bounds = _bounds(store, products, unsquared)
    if bounds and unsquared:
        bounds += _sizes(store, products)
        yield context.scalar(goal, Effort.NORMAL, [*store.facts, *bounds])
    yield by_squaring(context, goal, Depth.PLAIN)
    facts = _restated(store, products, known)
    yield back(context.arithmetic(facts, aim, Effort.QUICK))
    yield squares(facts)
    if bounds:
        facts += map(products.restated, bounds)
        yield squares(facts)
    yield back(context.arithmetic(facts, aim, Effort.NORMAL))
    yield store.add([*_expansions(store, rewriting), *bounds], rounds=0)


def _expansions(store: Store, rewriting: Rewriter) -> list[Theorem | None]:
    """A norm is given by its square, as a root would slow the solvers."""
    atoms = (atom for atom in store.atoms if atom.op in (*PRODUCTS, "sum_norm"))
    return [rewriting.of(atom * atom if atom.op == "norm" else atom) for atom in atoms]


def by_building(store: Store) -> _Outcomes:
    """That a matrix is invertible, by a routine lemma whose premises take a search of their own."""
    context, goal = store.context, store.goal
    for use in context.work.index.uses(goal, Role.PLAIN, Role.DEAR):
        for binding in matches(use.trigger, goal, Binding()) if use.claim is use.trigger else ():
            if (found := applied(context, use.rule, binding, Depth.PLAIN)) is not None:
                yield store.add([found], rounds=0)


def has_summed_products(store: Store) -> bool:
    return any(not operators(atom).isdisjoint(PRODUCTS) for atom in store.operated)


def has_summed_items(store: Store) -> bool:
    """Whether the goal has a sum or a mean of the items of a vector that is built from others."""
    inside = (part for atom in store.close if atom.op in LINEAR for part in subterms(atom))
    return any(part.op == "item" and part.args[0].op in ("plus", "scaled") for part in inside)


def under_sums(store: Store) -> _Outcomes:
    """Multiply out under each sum or mean, and relate those that result to sums of vectors."""
    summing = rewriter(store.context, Reach.SUMS)
    yield normalise_nested(store)
    products = _products(store, rewriter(store.context), _known(store))
    sums = [part for part in products.parts if part.op == "vec" and _is_summed(part)]
    pairs = ((x, y) for x in sums for y in products.parts if products.fit(x, y))
    store.add([summing.of(dot(x, y)) for x, y in islice(pairs, _MOST_PAIRS)], rounds=1)
    yield normalise_nested(store)
    yield from in_normal_form(store)


def _is_summed(term: Term) -> bool:
    """Whether it has a sum or a mean of vectors, which is a `vec` of those of the items."""
    if "vec" not in operators(term):  # every goal asks, and few have one
        return False
    bodies = (
        part.args[1].args[0]
        for part in subterms(term)
        if part.op == "vec" and part.args[1].op == "fun"
    )
    return any(body.op in LINEAR for body in bodies)


def has_summed_vectors(store: Store) -> bool:
    return any(map(_is_summed, store.atoms))


def has_mean_items(store: Store) -> bool:
    """Whether a mean is taken of one item, and a fact gives the mean of some whole vector."""
    said = (fact.formula for fact in store.context.facts)
    means = (atom for atom in store.operated if atom.op == "mean")
    return any("item" in operators(atom) for atom in means) and any(map(_is_summed, said))


def by_whole_means(store: Store) -> _Outcomes:
    """`E(X[k])` is `E(X)[k]`, of which the facts may speak."""
    yield normalise_nested(store)
    yield store.add([as_an_item(store.context, atom) for atom in store.irreducible("mean")])
    yield store.bound()


def has_coordinates(store: Store) -> bool:
    """Whether items are in sight, or the dimension is a numeral."""
    measured = [atom.args[0] for atom in store.atoms if atom.op in ("dot", "norm")]
    if any(atom.op in ("sum_norm", "trace") for atom in store.atoms):
        return True
    plain = (atom for atom in store.atoms if not _is_summed(atom) or atom.op == "item")
    return bool(measured) and (
        any(operators(atom) & {"item", "vec", "update"} for atom in plain)
        or any(length(store.context, vector).op == "num" for vector in measured)
    )


def as_sums(reach: Reach, store: Store) -> _Outcomes:
    """With sums or means in the place of inner products, for the methods that know those."""
    context = store.context
    rewriting = rewriter_with(context, [*context.facts, *store.facts], reach)
    yield store.add(_expansions(store, rewriting), rounds=3)
    if (summed := rewriting.of(store.goal)) is not None and operated(summed.formula.args[1]):
        proof = context.prove(summed.formula.args[1], max(store.depth.lower, Depth.PLAIN))
        yield proof and logic.convert_back(summed, proof)


def _products(store: Store, rewriting: Rewriter, known: Sequence[Theorem]) -> InnerProducts:
    """With the vectors that stand under a sum, if they do not depend on its index."""
    inside = (
        part for atom in store.operated for part in subterms(atom) if part.op in ("dot", "norm")
    )
    fixed = sorted((x for part in inside for x in part.args if not x.depth), key=by_digest)
    written = [x for atom in store.atoms if atom.op in ("dot", "norm") for x in atom.args]
    sides = (side for fact in equations_of(known) for side in fact.formula.args)
    fixed += [side for side in sides if side.sort is VECTOR and _is_summed(side)]
    return InnerProducts(rewriting, distinct([*written, *fixed])[:_MOST_VECTORS], known)


def _known(store: Store) -> list[Theorem]:
    """The facts with no quantifier, but for those about vectors that are out of sight."""
    variables, facts = store.variables, (*store.context.facts, *store.facts)
    plain = (fact for fact in facts if not is_quantified(fact.formula))
    return [f for f in plain if not has_vectors(f.formula) or f.formula.free & variables]


def _is_telling(fact: Theorem) -> bool:
    """That a norm is not negative says nothing of it."""
    found = comparison(fact.formula)
    return found is None or found[1] != ">=" or list(found[0].values()) != [1]


def _restated(store: Store, products: InnerProducts, known: Sequence[Theorem]) -> list[Theorem]:
    """The facts in normal form, with the squares of those that bound a norm."""
    facts: list[Theorem | None] = []
    for inverse in built_inverses(store.goal):
        undone = (cancelled(store.context, inverse, x) for x in products.tests_of(inverse))
        known = [*known, *filter(None, undone)]
    solved = (solves(store.context, x) for x in products.solutions if built_inverses(x.args[0]))
    known = [*known, *filter(None, solved)]
    for fact in known:
        if is_equation(fact.formula):
            facts += _multiplied(products, fact)
        elif _is_telling(fact) or not roots(fact.formula):
            facts += [fact, square_of(store.context, fact)]
    for formula in (store.goal, *(fact.formula for fact in known)):
        if formula.op == "not" and is_equation(equation := formula.args[0]):
            facts += _apart(store, equation) if equation.args[0].sort is VECTOR else ()
    restated = [products.restated(fact) for fact in facts if fact]
    squares = [products.square(atom.args[0]) for atom in store.atoms if atom.op == "norm"]
    squares += products.weighted_squares()
    return list({fact.formula: fact for fact in (*restated, *filter(None, squares))}.values())


def _apart(store: Store, equation: Term) -> list[Theorem | None]:
    """What two vectors that differ say of their distance."""
    context, law = store.context, by_distance(store.context, equation)
    if law is None:
        return []
    distance = law.formula.args[0].args[0]
    sign = context.prove(le(0, distance))
    positive = sign and context.scalar(lt(0, distance), Effort.QUICK, [law, sign])
    return [law, positive and square_of(context, positive)]


def _multiplied(products: InnerProducts, equation: Theorem) -> Iterator[Theorem]:
    """An equation between vectors or matrices, as those between inner products that it gives."""
    if products.is_used(equation):
        return
    side = equation.formula.args[0]
    hole = var("hole'", side.sort)
    if side.sort is VECTOR:
        tests = [*products.leaves, *products.solutions]
        places = [dot(x, hole) for x in tests if products.fit(x, side)]
    else:
        tests = products.tests_of(side)
        pairs = product(tests, distinct([*tests, *products.leaves]))
        places = [dot(x, op("matrix_vector", hole, y)) for x, y in islice(pairs, _MOST_PAIRS)]
    yield from (logic.congruent(equation, scope(hole, place)) for place in places)


def _bounds(store: Store, products: InnerProducts, unsquared: set[Term]) -> list[Theorem]:
    """Cauchy-Schwarz for the written inner products, and between the norms that are not squared."""
    goal = store.goal
    norms = [atom for atom in store.atoms if normal(atom) in unsquared]
    written = [a.args for a in store.atoms if a.op == "dot" and a.args[0] is not a.args[1]]
    pairs = list(dict.fromkeys([*written, *combinations((atom.args[0] for atom in norms), 2)]))
    found = [products.cauchy_schwarz(x, y, False) for x, y in pairs[:_MOST_PAIRS] if norms]
    if any(sum(atom.op == "dot" for atom in monomial) > 1 for monomial in _monomials(goal)):
        found += [products.cauchy_schwarz(x, y, True) for x, y in written[:_MOST_PAIRS]]
    traces = [atom for atom in parts(products.value(goal)) if atom.op == "trace"]
    for atom in (pending := [*norms, *traces]):  # the triangle inequality brings in more norms
        laws = routine_instances(store.context, atom, store.atoms, Depth.SIDE, Role.DEAR)
        more = (root for law in laws for root in roots(law.formula) if size(root) < size(atom))
        pending += [root for root in distinct(more) if root not in pending][
            : _MOST_VECTORS - len(pending)
        ]
        found += laws
    return [piece for fact in found if fact for piece in pieces(fact)]


def _sizes(store: Store, products: InnerProducts) -> Iterator[Theorem]:
    """`abs(dot(w, x) - dot(v, x)) <= norm(w - v) * norm(x)`, where a fact has its left side."""
    sizes = [a for a in store.atoms if a.op == "abs" and a not in parts(store.goal)]
    norms = [atom for atom in store.atoms if atom.op == "norm"]
    for size_ in (each for each in sizes if "dot" in operators(each)):
        inside = normal(products.value(size_.args[0]))
        for one, other in islice(combinations(norms, 2), _MOST_PAIRS):
            x, y = one.args[0], other.args[0]
            if products.fit(x, y) and normal(products.value(dot(x, y))) is inside:
                yield from filter(None, [store.context.prove(le(size_, one * other), Depth.PLAIN)])


def _monomials(goal: Term) -> list[tuple[Term, ...]]:
    found = comparison(goal)
    return list(found[0]) if found else []
