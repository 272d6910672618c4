"""The verdict on one claim: ask the refuter and the prover, and accept only what they certify."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace

from whp import refute
from whp.check.exhibits import calls_for_a_limit, exhibit
from whp.check.lookup import Lookup
from whp.check.open_goals import what_is_left
from whp.check.session import OutOfTime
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
    unproved: tuple[Term, ...] = ()  # conditions of definedness, which a witness must then meet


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
    context: Context, obligations: Sequence[Obligation], of: Claim | None = None
) -> list[Theorem] | Failure:
    """A proof of each obligation; or a witness against any one; or the first left open."""
    proofs: list[Theorem] = []
    left: list[Obligation] = []
    for obligation in obligations:
        if (proof := proof_of(context, obligation.formula)) is not None:
            proofs.append(proof)
            context = with_means(context, [proof])
        elif obligation.necessary and (failure := _undefined(context, obligation, of, left)):
            return failure
        else:
            left.append(obligation)
    if not left:
        return proofs
    message = f"{left[0].reason}: could not show {show(left[0].formula)}"
    unproved = (*(each.formula for each in left if each.necessary), *on_trust(proofs))
    return Failure(Verdict.OPEN, message, None, left[0].span, unproved)


def _undefined(
    context: Context, obligation: Obligation, of: Claim | None, left: Sequence[Obligation]
) -> Failure | None:
    formula = obligation.formula
    named, formula = opened_by_name(context, formula, of) if of else ([], formula)
    variables = [*context.variables, *named]
    witness = refute.counterexample(variables, context.assumptions, formula, refute.Effort.FULL)
    if witness is None and calls_for_a_limit(formula):
        # The kernel's terms mean what the user's do only within reach, as in a countable space.
        reach = (each.formula for each in left if not each.necessary)
        witness = exhibit(context, variables, [*context.assumptions, *reach], formula)
    if witness is None:
        return None
    witness = replace(witness, detail=f"it is false that {show(formula)}")
    return Failure(Verdict.UNDEFINED, obligation.reason, witness, obligation.span)


def on_trust(defined: Sequence[Theorem]) -> tuple[Term, ...]:
    """The conditions that rest on an axiom, a `sorry` or a failed step, and so may be false."""
    return tuple(proof.formula for proof in defined if proof.rests_on)


def with_means(context: Context, proofs: Sequence[Theorem]) -> Context:
    """Keep in sight the means shown to exist: later ones often differ little from them."""
    means = [proof for proof in proofs if proof.formula.op.startswith("integrable")]
    known = {fact.formula for fact in context.facts} if means else set()
    means = [proof for proof in means if proof.formula not in known]
    return context.knowing(*means) if means else context


def truth(
    context: Context,
    claim: Claim,
    defined: Sequence[Theorem],
    doubted: Set[str],
    lookup: Lookup | None = None,
    in_doubt: Sequence[Term] = (),
) -> Theorem | Failure:
    """Of a claim that is shown to be defined. `doubted` names the steps that failed before it.

    A step that only carries on from a failed one is not a second mistake, so it is not refuted.
    A witness must also meet the conditions `in_doubt`.
    """
    context, unproved = with_means(context, defined), (*in_doubt, *on_trust(defined))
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
