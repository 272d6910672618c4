"""The engine: one loop over one table of methods, on one store of facts, under one budget.

For `E[x ~ D](f(x) + 1) <= 2`, with `f` at most 1, `instances` finds nothing and `algebra` fails.
Then `ranges` adds the bounds of the mean to the store, and arithmetic closes the goal.

A method proves its subgoals through `Context.prove`, which comes back here. `rounds.py` chooses
the facts and the depth that a written step starts with.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from whp.kernel.certificates import is_existential, negated
from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.prove import atoms, derivatives, logic, polynomial
from whp.prove.atoms import (
    ARRAYS,
    LINEAR,
    PROPERTIES,
    RATIONAL_SUPS,
    STRUCTURED,
    opaque_forms,
    opaque_parts,
)
from whp.prove.budget import Depth
from whp.prove.conditions.divergence import is_about_a_limit, prove_divergent
from whp.prove.conditions.existence import Existence, is_existence
from whp.prove.context import Context, Define, Workspace
from whp.prove.lemmas.index import Earlier, Entry, Index
from whp.prove.lemmas.rules import Source
from whp.prove.methods import (
    conditioning,
    connectives,
    integrals,
    jensen,
    moments,
    nested_sums,
    operators,
    properties,
    random_variables,
    samples,
    series,
    tail_bounds,
    tails,
    vectors,
)
from whp.prove.methods.congruence import by_congruence
from whp.prove.methods.continuity import prove_continuous, with_plain_sups
from whp.prove.methods.envelopes import EXACT, Step, between_multiples, has_scale, in_rounds
from whp.prove.methods.induction import by_unasked_induction, has_recurrence
from whp.prove.methods.naming import with_names
from whp.prove.methods.store import Store
from whp.prove.methods.suprema import at_maximisers
from whp.prove.methods.unasked import from_earlier_lemmas
from whp.prove.methods.witnesses import prove_exists, with_known_witnesses
from whp.prove.operators.events import prove_likely
from whp.prove.operators.linear import operated
from whp.prove.random.independence import prove_family, prove_independent
from whp.prove.random.sure import at_any_outcome, sure_events
from whp.prove.scalar import Effort
from whp.prove.vectors.equations import is_of_sequences, prove_equal
from whp.prove.vectors.norms import by_squaring
from whp.prove.vectors.rewriting import Reach
from whp.terms.build import FALSE, ZERO
from whp.terms.outcomes import CHANCE, OUTCOME
from whp.terms.term import Term

SIDE, PLAIN, WIDE, STEP = Depth
# A proof of the goal, or whether there are new facts in the store.
Outcome = Theorem | bool | None
_SOLVER_COST = 60


@dataclass(frozen=True)
class Method:
    name: str
    depth: Depth  # the least at which it runs
    takes: Callable[[Store], object]
    run: Callable[[Store], Outcome | Iterator[Outcome]]
    last: Depth | None = None  # up to this depth, no other method is tried on the goals it takes
    then: Effort = Effort.NORMAL  # of the arithmetic that follows new facts


def _goal(test: Callable[[Term], object]) -> Callable[[Store], object]:
    return lambda store: test(store.goal)


def _has(*names: str) -> Callable[[Store], object]:
    return lambda store: any(atom.op in names for atom in opaque_parts(store.goal))


def _sees(*names: str) -> Callable[[Store], object]:
    return lambda store: any(atom.op in names for atom in store.atoms)


def _any(_: Store) -> bool:
    return True


def _direct(prove: Callable[[Context, Term, Depth], Theorem | None]) -> Callable[[Store], Outcome]:
    return lambda store: prove(store.context, store.goal, store.depth)


def _arithmetic(effort: Effort) -> Callable[[Store], Outcome]:
    return lambda store: store.arithmetic(effort)


def _named(effort: Effort) -> Callable[[Store], Outcome]:
    return lambda store: with_names(store.context, store.goal, store.facts, effort)


def _solver(
    prove: Callable[[Sequence[Theorem], Term], Theorem | None],
) -> Callable[[Store], Outcome]:
    def run(store: Store) -> Theorem | None:
        facts = (*store.context.facts, *store.facts)
        store.context.work.budget.spend(_SOLVER_COST)
        return store.context.once(
            (prove, store.goal, facts), lambda: prove(facts, store.goal), None
        )

    return run


def _is_stated(store: Store) -> bool:
    goal, facts = store.goal, store.context.facts
    return goal.op in STRUCTURED and any(normal(goal) in opaque_forms(f.formula) for f in facts)


def _is_elementary(store: Store) -> bool:
    """Then the solvers mostly know all that the store would gather."""
    goal = store.goal
    return not store.context.rules and not opaque_parts(goal) and "kl" not in atoms.operators(goal)


def _is_strict_sign(goal: Term) -> bool:
    claim = goal.args[0] if goal.op == "not" else goal
    return claim.op == ("eq" if goal.op == "not" else "lt") and ZERO in claim.args


def _needs_ranges(store: Store) -> bool:
    """An identity between several sums or means seldom does."""
    return store.depth is SIDE or store.goal.op != "eq" or len(operated(store.goal)) < 2


def _cites_a_recurrence(store: Store) -> bool:
    return has_recurrence(rule for rule in store.context.rules if rule.source is Source.CITED)


def _cites_an_equation(store: Store) -> bool:
    cited = (rule for rule in store.context.rules if rule.source is Source.CITED)
    if not store.operated:
        return False
    return any(rule.defines_a_function for rule in cited) or random_variables.has_equations(store)


def _is_continuity(store: Store) -> bool:
    """A step that cites a lemma is left to the other methods."""
    cited = (rule for rule in store.context.rules if rule.source is Source.CITED)
    return store.goal.op == "continuous_on" and not (store.depth is STEP and any(cited))


def _is_curved(store: Store) -> bool:
    """Algebra is slow to give up on a claim that is tight at a point."""
    return not operated(store.goal) and derivatives.calls_for_calculus(store.goal)


def _exists(store: Store) -> Theorem | None:
    return Existence(store.context, store.goal, store.depth).prove()


def _has_related_vectors(store: Store) -> bool:
    return random_variables.has_related_means(store) and vectors.has_summed_products(store)


def _has_convex_mean(goal: Term) -> bool:
    """Whether it may be the mean of both sides of Jensen's inequality."""
    return operators.has_a_sum_of_means(goal) and any(map(jensen.has_an_average, operated(goal)))


def _multiplies_summed_norms(store: Store) -> bool:
    """As Cauchy-Schwarz does. Multiplying out under the sums is dear, and no help."""
    goal = store.goal
    sums = [atom for atom in operated(goal) if "norm" in atoms.operators(atom)]
    return goal.op == "le" and len(sums) > 1 and "sqrt" in atoms.operators(goal)


def _vectors_apart(store: Store) -> Iterator[Outcome]:
    """Multiplying out has left inner products, which independence may take apart."""
    before = len(store.facts)
    yield from random_variables.take_apart(store)
    yield from vectors.in_normal_form(store) if len(store.facts) > before else ()


def _on_means(is_due: Callable[[Store], bool]) -> Iterator[Method]:
    """These come early for random variables. For draws, the methods in between serve more often."""
    for name, takes, run in (
        ("tails", tail_bounds.has_a_chance, tail_bounds.from_above),
        ("moments", _IS_BOUND, moments.with_a_multiplier),
        ("moments", _goal(moments.has_mean_size), _direct(moments.by_mean_square)),
        ("moments", _COMPARES, moments.value_by_value),
    ):
        yield Method(name, WIDE, partial(_both, is_due, takes), run)


def _is_random(store: Store) -> bool:
    return CHANCE in store.goal.free


def _has_random_sum(store: Store) -> bool:
    goal = store.goal
    return _is_random(store) and operators.is_comparison(goal) and "sum" in atoms.operators(goal)


def _summed_vectors(store: Store) -> Iterator[Outcome]:
    """The mean of a sure bound may have inner products to multiply out."""
    if operators.sum_up_facts(store):
        yield True
        yield from vectors.under_sums(store) if vectors.has_summed_products(store) else ()


def _both(first: Callable[[Store], bool], then: Callable[[Store], object], store: Store) -> object:
    return first(store) and then(store)


_QUICK, _ALGEBRA, _HARD = map(_arithmetic, Effort)
_go_under = partial(operators.go_under, PLAIN)
_earlier_lemmas = partial(from_earlier_lemmas, Effort.NORMAL)
_integrable = _direct(integrals.converges)
_VALUES: Sequence[Step] = (*EXACT, series.by_recurrence, integrals.by_calculus)
_ESTIMATES: Sequence[Step] = (
    *_VALUES,
    between_multiples,
    series.by_first_terms,
    integrals.as_integral,
)
_COMPARES, _OPERATED = _goal(operators.is_comparison), _sees(*LINEAR)
_IS_BOUND = _goal(lambda goal: goal.op == "le")

# The safe steps come first, and then the others by what they cost.
METHODS = (
    Method("facts", SIDE, _is_stated, _QUICK),
    Method("facts", PLAIN, _goal(lambda g: g.op == "forall"), _direct(connectives.by_equals)),
    Method(
        "divergence", WIDE, _goal(lambda g: is_about_a_limit(negated(g))), _direct(prove_divergent)
    ),
    Method("logic", SIDE, _goal(connectives.has_one_rule), _direct(connectives.introduce), STEP),
    Method("maxima", SIDE, _has(*RATIONAL_SUPS), _direct(with_plain_sups)),
    Method("continuity", PLAIN, _is_continuity, _direct(prove_continuous), STEP),
    Method("events", SIDE, _goal(lambda g: g.op == "whp"), _direct(prove_likely), STEP),
    Method(
        "definitions",
        SIDE,
        _goal(lambda g: g.op == "integrable_on"),
        _direct(connectives.by_definition),
    ),
    Method("series", PLAIN, _goal(lambda g: g.op == "summable_from"), _direct(series.converges)),
    Method("integrals", PLAIN, _goal(lambda g: g.op == "integrable_on_line"), _integrable),
    Method("independence", SIDE, random_variables.may_exist, random_variables.exists),
    Method("conditioning", SIDE, _goal(conditioning.may_exist), _direct(conditioning.exists)),
    Method("existence", SIDE, _goal(is_existence), _exists),
    Method("integrals", PLAIN, _goal(lambda g: g.op == "integrable" and has_scale(g)), _integrable),
    Method("witnesses", PLAIN, _goal(is_existence), _direct(with_known_witnesses)),
    Method("definitions", SIDE, _goal(is_existence), _direct(connectives.by_definition), PLAIN),
    Method("facts", SIDE, _any, _QUICK),
    Method(
        "independence", SIDE, _goal(lambda g: g.op == "independent"), _direct(prove_independent)
    ),
    Method(
        "independence", SIDE, _goal(lambda g: g.op == "mutually_independent"), _direct(prove_family)
    ),
    Method("algebra", PLAIN, _is_elementary, _ALGEBRA),
    Method("reindexing", PLAIN, _goal(nested_sums.is_identity), _direct(nested_sums.in_each_order)),
    Method("instances", SIDE, _any, Store.types, then=Effort.QUICK),
    Method("signs", SIDE, _goal(_is_strict_sign), Store.signs, then=Effort.QUICK),
    Method("instances", SIDE, _any, Store.gather, then=Effort.QUICK),
    Method("vectors", PLAIN, _goal(is_of_sequences), _direct(prove_equal)),
    Method("vectors", PLAIN, _goal(lambda g: g.op == "invertible"), vectors.by_building),
    Method("properties", PLAIN, properties.has_mixtures, properties.at_mixtures, then=Effort.QUICK),
    Method(
        "properties", PLAIN, properties.has_minimisers, properties.at_minimisers, then=Effort.QUICK
    ),
    Method("properties", WIDE, properties.has_anchors, properties.at_anchors, then=Effort.QUICK),
    Method("vectors", PLAIN, _sees(*ARRAYS), properties.at_equal_points, then=Effort.QUICK),
    Method(
        "definitions",
        PLAIN,
        _goal(lambda g: g.op in PROPERTIES),
        _direct(connectives.by_definition),
    ),
    Method("properties", PLAIN, jensen.may_apply, jensen.at_averages),
    Method("pointwise", PLAIN, _goal(_has_convex_mean), _direct(operators.under_one_mean)),
    Method("earlier lemmas", PLAIN, _multiplies_summed_norms, _earlier_lemmas),
    Method("earlier lemmas", WIDE, _goal(operators.has_one_operator), _earlier_lemmas),
    Method(
        "pointwise", PLAIN, _goal(operators.has_one_operator), partial(operators.go_under, STEP)
    ),
    Method("vectors", PLAIN, _sees(*vectors.PRODUCTS), vectors.in_normal_form),
    Method("algebra", PLAIN, lambda store: any(map(has_scale, store.operated)), _ALGEBRA),
    Method("calculus", PLAIN, _OPERATED, partial(in_rounds, _VALUES)),
    Method("ranges", PLAIN, _goal(lambda g: len(operated(g)) == 1), Store.bound),
    Method("algebra", PLAIN, _any, _ALGEBRA),
    Method("ranges", SIDE, _needs_ranges, Store.bound),
    Method("lemmas", SIDE, _needs_ranges, Store.dear_lemmas),
    Method("witnesses", PLAIN, _goal(is_about_a_limit), _direct(with_known_witnesses)),
    Method("witnesses", SIDE, _goal(is_existential), prove_exists, STEP),
    Method("congruence", PLAIN, _goal(lambda g: g.op == "eq"), _direct(by_congruence)),
    Method("pointwise", PLAIN, _goal(operators.is_plain_comparison), _go_under),
    Method("vectors", PLAIN, vectors.has_summed_vectors, partial(vectors.as_sums, Reach.SUMS)),
    Method(
        "coordinates", PLAIN, vectors.has_coordinates, partial(vectors.as_sums, Reach.COORDINATES)
    ),
    Method("coordinates", PLAIN, vectors.has_mean_items, vectors.by_whole_means),
    Method("linearity", PLAIN, _OPERATED, operators.expand),
    Method("independence", PLAIN, random_variables.has_related_means, random_variables.take_apart),
    Method("pointwise", PLAIN, _COMPARES, _go_under),
    Method("conditioning", PLAIN, conditioning.is_conditioned, conditioning.condition_means),
    Method("independence", PLAIN, _sees("draws"), samples.integrate_out),
    Method("calculus", PLAIN, _OPERATED, partial(in_rounds, _VALUES)),
    Method("reindexing", PLAIN, _sees("sum"), operators.reindex),
    Method("normal forms", PLAIN, vectors.has_summed_items, operators.normalise_nested),
    Method("ranges", PLAIN, vectors.has_summed_products, Store.bound),
    Method("vectors", PLAIN, vectors.has_summed_products, vectors.under_sums),
    Method("independence", PLAIN, _has_related_vectors, _vectors_apart),
    Method("normal forms", PLAIN, _cites_an_equation, operators.normalise_nested),
    Method("ranges", PLAIN, _any, Store.bound),
    Method("lemmas", PLAIN, _any, Store.dear_lemmas),
    Method("calculus", WIDE, _OPERATED, partial(in_rounds, _ESTIMATES)),
    Method("summed facts", WIDE, _has("prod"), operators.multiply_facts),
    Method("normal forms", WIDE, _OPERATED, operators.normalise_nested),
    Method("independence", WIDE, random_variables.has_related_means, random_variables.take_apart),
    Method("induction", WIDE, _cites_a_recurrence, _direct(by_unasked_induction)),
    Method("witnesses", WIDE, _has("forall"), _direct(connectives.with_witnesses)),
    Method("algebra", WIDE, _any, _named(Effort.NORMAL)),
    Method("vectors", WIDE, _has("norm"), _direct(by_squaring)),
    Method("events", WIDE, _any, tails.read_events),
    Method("linearity", WIDE, _has_random_sum, conditioning.term_by_term),
    Method("summed facts", WIDE, _is_random, _summed_vectors),
    *_on_means(_is_random),
    Method("lemmas", WIDE, _any, Store.relations),
    Method("reindexing", WIDE, _sees("sum"), operators.align),
    Method("pairs", WIDE, _OPERATED, operators.compare_pairs),
    Method("tails", WIDE, _has("mean"), tails.with_complements),
    Method("tails", WIDE, _sees("mean"), tails.bound_tails),
    Method("earlier lemmas", WIDE, _any, _earlier_lemmas),
    Method("maxima", WIDE, _has("sup"), _direct(at_maximisers)),
    Method("summed facts", WIDE, _OPERATED, operators.sum_up_facts),
    Method("witnesses", WIDE, _any, _direct(with_known_witnesses)),
    *_on_means(lambda store: not _is_random(store)),
    Method("tails", WIDE, tail_bounds.has_a_chance, _direct(tail_bounds.by_a_new_moment)),
    Method("moments", WIDE, _IS_BOUND, _direct(moments.without_centring)),
    Method("moments", WIDE, _IS_BOUND, _direct(moments.with_a_fixed_mean)),
    Method("moments", WIDE, _IS_BOUND, _direct(moments.without_logarithm)),
    Method("independence", WIDE, random_variables.has_a_law, _direct(random_variables.worked_out)),
    Method("induction", STEP, _has("factorial"), _direct(by_unasked_induction)),
    Method("derivatives", STEP, _is_curved, _solver(derivatives.prove)),
    Method("polynomials", STEP, _any, _solver(polynomial.prove)),
    Method("hard algebra", STEP, _any, _named(Effort.FULL)),
    Method("hard algebra", STEP, _any, _HARD),
    Method("derivatives", STEP, lambda s: not operated(s.goal), _solver(derivatives.prove)),
    Method("induction", STEP, _any, _direct(by_unasked_induction)),
    Method("derivatives", STEP, _any, _solver(derivatives.prove)),
    Method("earlier lemmas", STEP, _any, partial(from_earlier_lemmas, Effort.FULL)),
    Method("pointwise", WIDE, _COMPARES, partial(operators.go_under, STEP)),
    Method("events", WIDE, _goal(lambda g: OUTCOME not in g.free), _direct(at_any_outcome)),
    Method("laws", WIDE, _goal(connectives.is_of_laws), _direct(connectives.by_same_chances)),
    Method("guesses", WIDE, _any, Store.guess),
    Method("tails", WIDE, _has("mean"), tails.bound_tails),
    Method("definitions", SIDE, _any, _direct(connectives.by_definition)),
    Method("logic", SIDE, _any, _direct(connectives.by_other_forms)),
)
_AT_DEPTH = {depth: [each for each in METHODS if each.depth <= depth] for depth in Depth}
_index = lru_cache(maxsize=1)(Index)  # it holds nothing of any one theorem


def empty_context(
    routine: Iterable[Entry] = (),
    earlier: Earlier | None = None,
    defines: Sequence[Define] = (),
    seems_false: Callable[[Context, Term], bool] = lambda _context, _goal: False,
) -> Context:
    return Context(
        Workspace(
            _index(tuple(routine)),
            search,
            sure_events,
            random_variables.equations,
            earlier,
            defines,
            seems_false,
        )
    )


def search(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    if len(context.variables) > context.work.most_variables:
        return None
    if (falsity := context.known(FALSE)) is not None:
        return logic.absurd(falsity, goal)
    store, budget = Store(context, goal, depth), context.work.budget
    caller = budget.method
    try:
        for method in _AT_DEPTH[depth]:
            if method.takes(store):
                # A side condition is charged to the method that asked for it.
                budget.method = method.name if depth > SIDE else caller
                budget.trace.tries[budget.method] += depth > SIDE
                if (proof := _run(method, store)) is not None:
                    budget.trace.proofs[budget.method] += depth > SIDE
                    return proof
                if method.last is not None and depth <= method.last:
                    break
        return None
    finally:
        budget.method = caller


def _run(method: Method, store: Store) -> Theorem | None:
    found = method.run(store)
    for outcome in found if isinstance(found, Iterator) else (found,):
        if outcome is True:
            outcome = store.arithmetic(Effort.QUICK if store.depth is SIDE else method.then)
        if isinstance(outcome, Theorem):
            return outcome
    return None
