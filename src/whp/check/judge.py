"""The verdict on one claim: ask the refuter and the prover, and accept only what they certify."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace

from whp import refute
from whp.check.exhibits import calls_for_a_limit, exhibit
from whp.check.limits import OutOfTime
from whp.check.lookup import Lookup
from whp.check.open_goals import what_is_left
from whp.check.witness_names import opened_by_name
from whp.elaborate.outline import Claim, Obligation
from whp.kernel.rules import Theorem
from whp.prove.atoms import opaque_parts
from whp.prove.context import ALLOWANCE, Context, Depth
from whp.prove.long_sums import term_by_term
from whp.prove.search import attempt
from whp.results.source import Span
from whp.results.verdicts import Verdict, Witness
from whp.terms.printing import show
from whp.terms.term import Term

_FIRST_SEARCH, _SHORT_SEARCH = 200, 1200
_SCALAR_FUNCTIONS = ("factorial", "binomial", "kl_inverse")


@dataclass(frozen=True)
class Failure:
    verdict: Verdict  # refuted, undefined or open
    message: str
    witness: Witness | None = None
    where: Span | None = None


@dataclass(frozen=True)
class Definedness:
    """What became of some conditions of definedness."""

    proofs: list[Theorem]
    # A witness must meet these. They are open, or rest on an axiom, a `sorry` or a failed step.
    in_doubt: tuple[Term, ...]
    failure: Failure | None  # a witness against one condition, or else the first that is open


def cut_short(reason: OutOfTime) -> Failure:
    return Failure(Verdict.OPEN, f"{reason}; try a step in between")


def proof_of(
    context: Context, formula: Term, depth: Depth = Depth.STEP, work: int = ALLOWANCE
) -> Theorem | None:
    theorem = attempt(context, formula, depth, work)
    return theorem and _checked(context, formula, theorem)


def _checked(context: Context, formula: Term, theorem: Theorem) -> Theorem:
    """The prover is not trusted to answer the question that it was asked."""
    if theorem.formula is not formula or not theorem.hypotheses.issubset(context.assumptions):
        raise AssertionError(f"the prover answered {theorem} when asked for {formula}")
    return theorem


def counterexample(
    context: Context,
    claim: Claim,
    unproved: Sequence[Term] = (),
    effort: refute.Effort = refute.Effort.FULL,
) -> Witness | None:
    """A world where the assumptions hold, the terms are defined, and the claim fails."""
    return refute.counterexample(*_to_refute(context, claim, unproved), effort)


def _to_refute(
    context: Context, claim: Claim, unproved: Sequence[Term]
) -> tuple[list[Term], list[Term], Term]:
    """The variables of a witness, what it must meet, and what it must break."""
    named, formula = opened_by_name(context, claim.formula, claim)
    return [*context.variables, *named], [*context.assumptions, *unproved], formula


def definedness(
    context: Context,
    obligations: Sequence[Obligation],
    of: Claim | None = None,
    in_doubt: Sequence[Term] = (),
) -> Definedness:
    """A witness against one of the obligations must meet the conditions `in_doubt`."""
    proofs: list[Theorem] = []
    doubted: list[Obligation] = []
    failure = None
    for each in obligations:
        if (proof := proof_of(context, each.formula)) is not None:
            proofs.append(proof)
            context = with_means(context, [proof])
        else:
            # The kernel's terms mean what the user's do only within reach, as in a countable space.
            reach = [*in_doubt, *(o.formula for o in doubted if o.required is None)]
            if undefined := _undefined(context, each, of, reach):
                return Definedness(proofs, (), undefined)
            message = f"{each.reason}: could not show {_condition(each)}"
            failure = failure or Failure(Verdict.OPEN, message, None, each.span)
        if proof is None or proof.rests_on:
            doubted.append(each)
    return Definedness(proofs, _to_meet(doubted, obligations), failure)


def _condition(obligation: Obligation) -> str:
    if obligation.exact is None:
        return show(obligation.formula)
    return "it at every index up to this one, and for all values of what the calls change"


def unshown(context: Context, obligations: Sequence[Obligation]) -> tuple[Term, ...]:
    """What a witness must meet for these to hold at it."""
    proofs = ((each, proof_of(context, each.formula)) for each in obligations)
    return _to_meet([each for each, proof in proofs if not proof or proof.rests_on], obligations)


def _to_meet(doubted: Sequence[Obligation], among: Sequence[Obligation]) -> tuple[Term, ...]:
    if any(each.exact is not None for each in doubted):
        # The conditions of a recursion are one induction, so none holds without the others.
        doubted = [each for each in among if each in doubted or each.exact is not None]
    return tuple(dict.fromkeys(o.formula if o.exact is None else o.exact for o in doubted))


def _undefined(
    context: Context, obligation: Obligation, of: Claim | None, in_doubt: Sequence[Term]
) -> Failure | None:
    if (formula := obligation.required) is None:
        return None
    named, formula = opened_by_name(context, formula, of) if of else ([], formula)
    problem = [*context.variables, *named], [*context.assumptions, *in_doubt], formula
    witness = refute.counterexample(*problem, refute.Effort.FULL)
    if witness is None and calls_for_a_limit(formula):
        witness = exhibit(context, *problem)
    if witness is None:
        return None
    detail = "that fails in a call that this use makes"
    if obligation.necessary:
        detail = f"it is false that {show(formula)}"
    witness = replace(witness, detail=detail)
    return Failure(Verdict.UNDEFINED, obligation.reason, witness, obligation.span)


def with_means(context: Context, proofs: Sequence[Theorem]) -> Context:
    """Keep in sight the means shown to exist: later ones often differ little from them."""
    means = [proof for proof in proofs if proof.formula.op.startswith("integrable")]
    known = {fact.formula for fact in context.facts} if means else set()
    means = [proof for proof in means if proof.formula not in known]
    return context.knowing(*means) if means else context


def truth(
    context: Context,
    claim: Claim,
    defined: Definedness,
    doubted: Set[str],
    lookup: Lookup | None = None,
    in_doubt: Sequence[Term] = (),
) -> Theorem | Failure:
    """Of a claim that is shown to be defined. `doubted` names the steps that failed before it.

    A step that only carries on from a failed one is not a second mistake, so it is not refuted.
    A witness must also meet the conditions `in_doubt`.
    """
    context, unproved = with_means(context, defined.proofs), (*in_doubt, *defined.in_doubt)
    if not doubted or not any(fact.rests_on & doubted for fact in context.facts):
        return _truth(context, claim, unproved, lookup)
    alone = _truth(context.not_resting_on(doubted), claim, unproved, lookup)
    return (proof_of(context, claim.formula) or alone) if isinstance(alone, Failure) else alone


def _truth(
    context: Context, claim: Claim, unproved: Sequence[Term], lookup: Lookup | None
) -> Theorem | Failure:
    for found in _findings(context, claim, unproved, lookup):
        if isinstance(found, Witness):
            return Failure(Verdict.REFUTED, "this is false", found)
        if found is not None:
            return _checked(context, claim.formula, found)
    return Failure(Verdict.OPEN, what_is_left(context, claim.formula))


def _findings(
    context: Context, claim: Claim, unproved: Sequence[Term], lookup: Lookup | None
) -> Iterator[Theorem | Witness | None]:
    """Neither side gets its long search before the other has had its short one."""
    formula = claim.formula
    if (added := term_by_term(context, formula)) is not None and not added.rests_on:
        yield added
    if lookup and not is_scalar(formula):
        yield lookup.quick_proof
    if lookup is None:  # most written steps are right, and cheaper to prove than to test
        proof = attempt(context, formula, Depth.PLAIN, _FIRST_SEARCH)
        yield None if proof is None or proof.rests_on else proof  # what is trusted may be false
    elif is_scalar(formula) and refute.seems_to_hold(
        context.variables, context.assumptions, formula
    ):
        yield attempt(context, formula, Depth.PLAIN, _SHORT_SEARCH)
    yield counterexample(context, claim, unproved, refute.Effort.QUICK)
    yield attempt(context, formula, Depth.WIDE, _SHORT_SEARCH)
    yield counterexample(context, claim, unproved, refute.Effort.MODERATE)
    if calls_for_a_limit(formula):
        yield exhibit(context, *_to_refute(context, claim, unproved))
    if is_scalar(formula):  # then even the long search for a proof is short
        yield lookup.exact_proof() if lookup else None
        yield attempt(context, formula)
    elif lookup is None:
        yield attempt(context, formula, Depth.STEP, _FIRST_SEARCH)
    yield counterexample(context, claim, unproved)
    yield lookup.thorough_proof() if lookup else None
    if not is_scalar(formula):
        yield attempt(context, formula)


def is_scalar(formula: Term) -> bool:
    return all(part.op in _SCALAR_FUNCTIONS for part in opaque_parts(formula))
