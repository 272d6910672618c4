"""The search for a proof of one goal: take it apart by its form, then work on its atoms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from whp.kernel import rules as kernel
from whp.kernel.certificates import alternatives, is_existential, negated
from whp.kernel.ring import TooLarge, normal
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.abstraction import with_names
from whp.prove.atoms import STRUCTURED, around, is_quantified, opaque_forms, opaque_parts
from whp.prove.context import ALLOWANCE, Context, Depth, Exhausted, Workspace
from whp.prove.derivatives import by_derivative, calls_for_calculus
from whp.prove.evidence import Evidence
from whp.prove.induction import by_unasked_induction
from whp.prove.instances import whole_instances
from whp.prove.lookup.scalars import ScalarLemmas
from whp.prove.measure.averages import AVERAGES, Average, pointwise
from whp.prove.measure.divergence import is_about_a_limit, prove_divergent
from whp.prove.measure.events import prove_likely
from whp.prove.measure.independence import by_two_draws
from whp.prove.measure.integrability import prove_integrable
from whp.prove.measure.series import prove_summable
from whp.prove.quantifiers import with_witnesses
from whp.prove.rules import Source
from whp.prove.scalar import Effort
from whp.prove.structure import joined
from whp.prove.toolbox import Earlier, Toolbox
from whp.prove.witnesses import below_by_supremum, prove_exists
from whp.terms.build import FALSE, TRUE, and_, op
from whp.terms.definitions import DEFINITIONS, unfolded
from whp.terms.sorts import BOOL, REAL
from whp.terms.term import Term

_FEWEST_FACTS, _FEW_FACTS = 2, 10
_MANY_ASSUMPTIONS = 40


def empty_context(routine: Mapping[str, Theorem], earlier: Earlier | None = None) -> Context:
    return Context(Workspace(Toolbox(routine, earlier), _search))


def attempt(
    context: Context, goal: Term, depth: Depth = Depth.STEP, allowance: int = ALLOWANCE
) -> Theorem | None:
    """Search with a fresh allowance of work. On failure, `context.work.notes` may say why."""
    try:
        proof = context.known(goal)
    except TooLarge as error:
        context.work.notes[str(error)] = None
        return None
    if proof is not None:
        context.work.notes.clear()
        return proof
    return next(filter(None, _widening(context, goal, depth, allowance)), None)


def _widening(
    context: Context, goal: Term, depth: Depth, allowance: int
) -> Iterator[Theorem | None]:
    """Few facts first, so that a step late in a long proof costs no more than an early one."""
    if len(context.assumptions) > _MANY_ASSUMPTIONS:
        yield _deepening(context.most_like(goal, _FEW_FACTS), goal, Depth.PLAIN, allowance)
    if (nearest := context.near(goal, _FEWEST_FACTS)) is not context:
        yield _deepening(nearest, goal, Depth.PLAIN, allowance)
        if (ends := joined(context.facts, goal)) is not None:
            yield _deepening(nearest.knowing(ends), goal, Depth.PLAIN, allowance)
    near = context.near(goal, _FEW_FACTS)
    yield _deepening(near, goal, depth, allowance)
    if near is not context and depth is Depth.STEP:
        yield _deepening(context, goal, depth, allowance)


def _deepening(context: Context, goal: Term, depth: Depth, allowance: int) -> Theorem | None:
    context.allow(allowance)
    try:
        # A cheap proof should not wait for a dear failure.
        for each in range(Depth.PLAIN, depth + 1):
            context.work.notes.clear()
            if (proof := context.prove(goal, Depth(each))) is not None:
                return proof
    except (Exhausted, RecursionError):
        context.work.notes["the search ran out of steps"] = None
    return None


def _search(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    if goal is TRUE:
        return logic.TRUTH
    if len(context.variables) > context.work.most_variables:
        return None
    if (falsity := context.known(FALSE)) is not None:
        return logic.absurd(falsity, goal)
    if (
        goal.op in STRUCTURED
        and any(normal(goal) in opaque_forms(f.formula) for f in context.facts)
        and (stated := context.scalar(goal, Effort.QUICK))
    ):
        return stated
    denied = negated(goal)
    if depth > Depth.PLAIN and is_about_a_limit(denied):
        divergence = prove_divergent(context, denied)
        if divergence is not None:
            return logic.restate(divergence, goal)
    match goal.op:
        case "and":
            return _each(context, goal, depth)
        case "implies":
            proof = context.assuming(goal.args[0]).prove(goal.args[1], depth)
            return proof and kernel.discharge(goal.args[0], proof)
        case "forall":
            x = context.fresh(goal.args[0].sort.args[0])
            proof = context.fixing(x).prove(goal.args[0](x), depth)
            return proof and kernel.generalise(x, proof)
        case "whp":
            return prove_likely(context, goal, depth)
        case "integrable":
            proof = prove_integrable(context, goal, depth)
            return proof or (_on_atoms(context, goal, depth) if depth > Depth.PLAIN else None)
        case "integrable_on":
            proof = context.prove(kernel.unfold(goal).formula.args[1], depth)
            return logic.fold(proof, goal) if proof else _on_atoms(context, goal, depth)
        case "summable_from" if depth > Depth.SIDE:
            if (proof := prove_summable(context, goal)) is not None:
                return proof
        case "eq" if not goal.args[0].sort.is_data:
            schema = kernel.axiom("extensionality", *goal.args)
            proof = context.prove(schema.formula.args[0], depth)
            return proof and kernel.apply(schema, proof)
    return (
        _on_atoms(context, goal, depth)
        or _by_definition(context, goal, depth)
        or _by_connective(context, goal, depth)
    )


def _by_definition(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    """Of a defined formula whose definition the step cites."""
    if goal.op not in DEFINITIONS or not any(rule.name == goal.op for rule in context.rules):
        return None
    proof = context.prove(unfolded(goal), depth)
    return proof and logic.fold(proof, goal)


def _each(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    proofs = []
    for rule in context.rules if depth > Depth.SIDE else ():
        if (
            rule.source is Source.CITED
            and rule.conclusion.op == "and"
            and (found := whole_instances(context, rule, goal, depth))
        ):
            context = context.citing((), found)
    for part in goal.args:
        if (proof := context.prove(part, depth)) is None:
            return None
        proofs.append(proof)
        if is_quantified(part):
            context = context.knowing(proof)
    return logic.conjoin(proofs, goal)


def _by_connective(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    """Reach the quantifiers, means and sums that sit under `not`, `or`, `if` and `<==>`."""
    if not is_quantified(goal) and not any(a.op in AVERAGES for a in opaque_parts(goal)):
        return None
    for form in _other_forms(goal):
        if (proof := context.prove(form, depth)) is not None:
            return context.arithmetic([proof], goal, Effort.QUICK)
    if goal.op == "not" and goal.args[0].op not in ("le", "lt", "forall") and depth > Depth.SIDE:
        falsity = context.assuming(goal.args[0]).prove(FALSE, depth.lower)
        return falsity and logic.restate(logic.refute(goal.args[0], falsity), goal)
    return None


def _other_forms(goal: Term) -> Iterator[Term]:
    """Formulas with simpler parts, each of which gives the goal by its connectives alone."""
    inner = goal.args[0] if goal.op == "not" else TRUE
    if goal.op == "eq" and goal.args[0].sort is BOOL:
        yield and_(op("implies", *goal.args), op("implies", *goal.args[::-1]))
    elif goal.op == "if":
        test, yes, no = goal.args
        yield and_(op("implies", test, yes), op("implies", negated(test), no))
    elif inner.op == "not":
        yield inner.args[0]
    elif inner.op in ("le", "lt"):
        yield op("lt" if inner.op == "le" else "le", *inner.args[::-1])
    elif inner.op in ("or", "implies"):
        yield and_(*map(negated, alternatives(inner) or ()))
    elif goal.op == "or" or inner.op == "and":
        options = alternatives(goal) or ()
        for option in reversed(options):
            yield op("implies", and_(*(negated(o) for o in options if o is not option)), option)


def _on_atoms(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    """Give the scalar prover more and more facts about the goal's atoms, the cheap ones first."""
    if (found := context.scalar(goal, Effort.QUICK)) is not None:
        return found
    evidence = Evidence(context, goal, depth)
    found = next(filter(None, _methods(context, goal, evidence, depth)), None)
    if found is None and is_existential(goal):
        found = prove_exists(context, goal, evidence.facts, depth)
        return found or _by_a_likely_event(context, goal, depth)
    return found


def _by_a_likely_event(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    """A point exists if an event of positive probability would be empty without it."""
    points = goal.args[0].args[0].sort.args[0]
    laws = [a.args[a.op == "whp"] for f in context.facts for a in _about_laws(f.formula)]
    if depth < Depth.STEP or not any(law.sort.args[0] is points for law in laws):
        return None
    falsity = context.assuming(goal.args[0]).prove(FALSE, Depth.WIDE)
    return falsity and logic.refute(goal.args[0], falsity)


def _about_laws(formula: Term) -> list[Term]:
    return [atom for atom in opaque_parts(formula) if atom.op in ("whp", "mean")]


def _methods(
    context: Context, goal: Term, evidence: Evidence, depth: Depth
) -> Iterator[Theorem | None]:
    def by_algebra(effort: Effort = Effort.NORMAL) -> Theorem | None:
        return context.scalar(goal, effort, evidence.facts)

    yield by_algebra(Effort.QUICK)
    if depth is Depth.SIDE:
        if evidence.bound():
            yield by_algebra(Effort.QUICK)
        return
    averages = [atom for atom in opaque_parts(goal) if atom.op in AVERAGES]
    yield by_two_draws(context, goal, depth)
    # Two averages over one thing, and no other, nearly always call for comparing their bodies.
    alike = len(averages) > 1 and all(map(Average.of(averages[0]).takes, averages))
    if alike:
        yield _under_binders(context, goal, min(depth, Depth.WIDE))
    if len(averages) == 1:  # then the step is about its range as often as not
        evidence.bound()
    yield by_algebra()
    if evidence.bound():
        yield by_algebra()
    if is_existential(goal):
        return
    if not alike:
        yield _under_binders(context, goal, Depth.PLAIN)
    if evidence.expand():
        yield by_algebra()
    if evidence.bound():
        yield by_algebra()
    if depth is Depth.PLAIN:
        return
    yield with_witnesses(context, goal, depth)
    yield with_names(context, goal, evidence.facts, Effort.NORMAL)
    if evidence.read_events():
        yield by_algebra()
    for one, other in evidence.pairs():
        if evidence.compare(one, other):
            yield by_algebra()
    if evidence.tails():
        yield by_algebra()
    if depth is Depth.STEP:
        lemmas = ScalarLemmas(context, goal, evidence.facts)
        yield lemmas.prove(Effort.NORMAL)
        if any(atom.op == "factorial" for atom in opaque_parts(goal)):
            yield by_unasked_induction(context, goal)
        # Algebra is slow to give up on a claim that is tight at a point.
        is_early = not averages and calls_for_calculus(goal)
        if is_early:
            yield by_derivative(context, goal, evidence.facts)
        yield with_names(context, goal, evidence.facts, Effort.FULL) or by_algebra(Effort.FULL)
        if not averages and not is_early:
            yield by_derivative(context, goal, evidence.facts)
        yield by_unasked_induction(context, goal)
        if averages:  # a sum calls for induction sooner than for a derivative
            yield by_derivative(context, goal, evidence.facts)
        yield lemmas.prove(Effort.FULL)
    yield _under_binders(context, goal, depth)
    if evidence.guess():
        evidence.bound()
        yield by_algebra()


def _under_binders(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    if goal.op not in ("le", "eq") or goal.args[0].sort is not REAL:
        return None
    if (integral := next((a for a in opaque_parts(goal) if a.op == "integral"), None)) is not None:
        place = around(goal, integral)
        proof = context.prove(place(unfolded(integral)), depth)
        return proof and kernel.rewrite(logic.symmetric(kernel.unfold(integral)), place, proof)
    kinds: list[Average] = []
    for atom in opaque_parts(goal):
        if atom.op in AVERAGES and not any(average.takes(atom) for average in kinds):
            kinds.append(Average.of(atom))
    for average in kinds:  # with another kind beside it, each is only a guess
        if found := pointwise(context, goal, average, depth if len(kinds) == 1 else depth.lower):
            return found
    if not any(atom.op == "sup" for atom in opaque_parts(goal)):
        return None
    if goal.op == "le":
        return below_by_supremum(context, goal, depth)
    both = context.prove(and_(op("le", *goal.args), op("le", *goal.args[::-1])), depth)
    return both and context.arithmetic([both], goal, Effort.QUICK)
