"""The verdict on one claim: ask the refuter and the prover, and accept only what they certify."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

from whp import refute
from whp.check.session import OutOfTime
from whp.elaborate.outline import Obligation
from whp.kernel.rules import Theorem
from whp.prove.atoms import opaque_parts
from whp.prove.context import ALLOWANCE, Context, Depth
from whp.prove.explain import what_is_left
from whp.prove.search import attempt
from whp.results.source import Span
from whp.results.verdicts import Verdict, Witness
from whp.terms.printing import show
from whp.terms.term import Term

_SHORT_SEARCH = 1200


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
    """The prover is not trusted to answer the question that it was asked, so this checks."""
    theorem = attempt(context, formula, depth, work)
    if theorem is None:
        return None
    if theorem.formula is not formula or not theorem.hypotheses.issubset(context.assumptions):
        raise AssertionError(f"the prover answered {theorem} when asked for {formula}")
    return theorem


def counterexample(
    context: Context,
    formula: Term,
    unproved: Sequence[Term] = (),
    effort: refute.Effort = refute.Effort.FULL,
) -> Witness | None:
    """A world where the assumptions hold, the terms are defined, and the formula fails."""
    return refute.counterexample(
        context.variables, [*context.assumptions, *unproved], formula, effort
    )


def definedness(context: Context, obligations: Sequence[Obligation]) -> list[Theorem] | Failure:
    """A proof of each obligation; or a witness against any one; or the first left open."""
    proofs, left = [], []
    for obligation in obligations:
        if (proof := proof_of(context, obligation.formula)) is not None:
            proofs.append(proof)
            context = with_means(context, [proof])
            continue
        if obligation.necessary:
            witness = counterexample(context, obligation.formula)
            if witness is not None:
                detail = f"it is false that {show(obligation.formula)}"
                return Failure(
                    Verdict.UNDEFINED,
                    obligation.reason,
                    replace(witness, detail=detail),
                    obligation.span,
                )
        left.append(obligation)
    if not left:
        return proofs
    message = f"{left[0].reason}: could not show {show(left[0].formula)}"
    unproved = tuple(obligation.formula for obligation in left if obligation.necessary)
    return Failure(Verdict.OPEN, message, None, left[0].span, unproved)


def with_means(context: Context, proofs: Sequence[Theorem]) -> Context:
    """Keep in sight the means shown to exist: later ones often differ little from them."""
    means = [proof for proof in proofs if proof.formula.op.startswith("integrable")]
    known = {fact.formula for fact in context.facts} if means else set()
    means = [proof for proof in means if proof.formula not in known]
    return context.knowing(*means) if means else context


def truth(context: Context, formula: Term, doubted: Set[str]) -> Theorem | Failure:
    """Of a formula that is known to be defined. `doubted` names the steps that failed before it.

    A step that only carries on from a failed one is not a second mistake, so it is not refuted.
    """
    if not any(fact.rests_on & doubted for fact in context.facts):
        return _truth(context, formula)
    alone = _truth(context.not_resting_on(doubted), formula)
    return (proof_of(context, formula) or alone) if isinstance(alone, Failure) else alone


def _truth(context: Context, formula: Term) -> Theorem | Failure:
    """Neither side gets its long search before the other has had its short one."""
    witness = counterexample(context, formula, effort=refute.Effort.QUICK)
    if witness is None:
        if (proof := proof_of(context, formula, Depth.WIDE, _SHORT_SEARCH)) is not None:
            return proof
        is_scalar = not opaque_parts(formula)  # then even the long search for a proof is short
        witness = None if is_scalar else counterexample(context, formula)
        if witness is None and (proof := proof_of(context, formula)) is not None:
            return proof
        witness = counterexample(context, formula) if is_scalar else witness
    if witness is not None:
        return Failure(Verdict.REFUTED, "this is false", witness)
    return Failure(Verdict.OPEN, what_is_left(context, formula))
