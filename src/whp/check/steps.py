"""Checking one step at a time, and keeping the record of all steps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from whp.check import judge
from whp.check.judge import Definedness, Failure
from whp.check.limits import OutOfTime
from whp.check.lookup import Lookup
from whp.check.scalar_steps import second_opinion
from whp.check.session import Session
from whp.check.suggestions import is_provable
from whp.check.wording import in_order, why_too_large
from whp.elaborate.outline import Citation, Claim, Obligation, Variable
from whp.kernel import rules as kernel
from whp.kernel.rules import Theorem
from whp.prove.citations import BadCitation, cite, cite_built_in
from whp.prove.context import Context, Exhausted
from whp.prove.rules import generic
from whp.results.source import Span
from whp.results.verdicts import SpotCheck, StepResult, Verdict
from whp.terms.build import TRUE
from whp.terms.printing import show
from whp.terms.term import Term


@dataclass(frozen=True)
class Fact:
    theorem: Theorem
    binders: tuple[str, ...] = ()  # the names by which a citation gives its variables


@dataclass(frozen=True)
class Frame:
    """One point of a proof: what is known there, and the labels that name some of it."""

    context: Context
    labels: Mapping[str, Fact] = field(default_factory=dict)
    binders: tuple[str, ...] = ()  # the names of the goal's `forall`s that are still to be fixed
    # The conditions of definedness of what the proof has assumed, and of its goal. Where one fails
    # a term has a value that means nothing, so a witness must meet those that are not proved.
    presupposed: tuple[Obligation, ...] = ()
    owed_by_goal: tuple[Obligation, ...] = ()
    lost_at: Span | None = None  # a failed step whose facts are missing, so no witness counts

    def presupposing(self, obligations: Sequence[Obligation]) -> Frame:
        return replace(self, presupposed=(*self.presupposed, *obligations))

    def labelled(self, label: str | None, theorem: Theorem, binders: Sequence[str] = ()) -> Frame:
        if label is None:
            return self
        return replace(self, labels={**self.labels, label: Fact(theorem, tuple(binders))})

    def knowing(self, *theorems: Theorem) -> Frame:
        return replace(self, context=self.context.knowing(*theorems))

    def assuming(self, formula: Term) -> Frame:
        return replace(self, context=self.context.assuming(formula))

    def fixing(self, x: Term, guard: Term = TRUE) -> Frame:
        return replace(self, context=self.context.fixing(x).assuming(guard))


@dataclass(frozen=True)
class Slip:
    """A step that is refuted or undefined, with all that it takes to try it again."""

    frame: Frame
    claim: Claim
    reason: Sequence[Citation]


class Ledger:
    """A step that fails is admitted under a name, so that the later ones still get a verdict."""

    def __init__(self, session: Session, theorem_name: str) -> None:
        self.session = session
        self.theorem_name = theorem_name
        self.steps: list[StepResult] = []
        self.failures: list[tuple[Span, Failure]] = []
        self.slips: dict[int, Slip] = {}  # by their places in `steps`
        self.rests_on: set[str] = set()
        # The premises' conditions of definedness that are not shown. A witness must meet them.
        self.in_doubt: list[Term] = []
        self.shown: list[Theorem] = []  # the conditions of definedness proved so far
        self._admitted: set[str] = set()

    def admit(self, span: Span, formula: Term, failure: Failure) -> Theorem:
        self.failures.append((span, failure))
        return self._trust(f"the failed step at line {span.line}", formula)

    def _trust(self, name: str, formula: Term) -> Theorem:
        self._admitted.add(name)
        return kernel.trust(name, formula)

    def fail(self, span: Span, formula: Term, failure: Failure) -> Theorem:
        goal = "" if formula is TRUE else show(formula)
        self.steps.append(StepResult(span, failure.verdict, goal, failure.message, failure.witness))
        return self.admit(span, formula, failure)

    def succeed(
        self, span: Span, formula: Term, proofs: Sequence[Theorem], spot: SpotCheck | None = None
    ) -> None:
        names = {name for proof in proofs for name in proof.rests_on}
        self.rests_on |= names - self._admitted
        verdict = Verdict.CONDITIONAL if names else Verdict.PROVED
        message = f"rests on {', '.join(in_order(names))}" if names else ""
        goal = "" if formula is TRUE else show(formula)
        self.steps.append(StepResult(span, verdict, goal, message, spot_check=spot))

    def step(
        self,
        frame: Frame,
        span: Span,
        formula: Term,
        obligations: Sequence[Obligation] = (),
        reason: Sequence[Citation] = (),
        binders: tuple[str, ...] = (),
        proof: Theorem | None = None,
    ) -> tuple[Theorem, Frame]:
        """Check and record a step. The frame that comes back knows of the means in it."""
        claim = Claim(formula, tuple(obligations), span, binders)
        outcome = self.examine(frame, claim, reason, proof)
        if isinstance(outcome, Failure):
            if outcome.witness is not None:
                self.slips[len(self.steps)] = Slip(frame, claim, reason)
            admitted = self.fail(span, formula, outcome)
            shown = {proof.formula for proof in self.shown}
            for each in obligations:
                # The step may be true although this is not, and then its term says something else.
                if not each.necessary and each.formula not in shown:
                    condition = self._trust(f"the open condition at line {span.line}", each.formula)
                    admitted = kernel.apply(kernel.discharge(each.formula, admitted), condition)
            return admitted, frame
        proofs, spot = outcome
        frame = frame.knowing(proof) if proof else frame
        self.succeed(span, formula, proofs, spot)
        return proofs[-1], replace(frame, context=judge.with_means(frame.context, proofs[:-1]))

    def examine(
        self,
        frame: Frame,
        claim: Claim,
        reason: Sequence[Citation] = (),
        proof: Theorem | None = None,
    ) -> tuple[list[Theorem], SpotCheck | None] | Failure:
        """Proofs of the obligations and, last, of the formula; or why there are none.

        `proof` is what a written proof of the claim gave.
        """
        trouble: list[str] = []
        try:
            with self.session.timed(claim.span):
                context, trouble = self.with_citations(_informed(frame, claim, proof), reason)
                proofs = self.prove(context, claim, reason)
                if isinstance(proofs, Failure) and proofs.witness is not None:
                    if frame.lost_at is not None:
                        lost = f"the facts that line {frame.lost_at.line} would have given"
                        proofs = Failure(Verdict.OPEN, f"it does not follow without {lost}")
                    elif in_doubt := judge.unshown(context, frame.presupposed):
                        proofs = self.prove(context, claim, reason, in_doubt=in_doubt)
        except OutOfTime as reason_to_stop:
            proofs = judge.cut_short(reason_to_stop)
        except RecursionError as error:
            proofs = Failure(Verdict.OPEN, why_too_large(error))
        if isinstance(proofs, Failure):
            if proofs.verdict is not Verdict.OPEN:
                return proofs
            return replace(proofs, message="; ".join([*trouble, proofs.message]))
        return proofs, self.spot_check(context, claim.span, proofs[-1])

    def defined(
        self,
        context: Context,
        obligations: Sequence[Obligation],
        of: Claim | None = None,
        in_doubt: Sequence[Term] = (),
    ) -> Definedness:
        defined = judge.definedness(context, obligations, of, in_doubt)
        self.shown += defined.proofs
        return defined

    def prove(
        self,
        context: Context,
        claim: Claim,
        reason: Sequence[Citation] = (),
        lookup: Lookup | None = None,
        in_doubt: Sequence[Term] = (),
    ) -> list[Theorem] | Failure:
        in_doubt = (*self.in_doubt, *in_doubt)
        defined = self.defined(context, claim.obligations, claim, in_doubt)
        if (failure := defined.failure) is not None:
            unsure = failure.verdict is Verdict.OPEN
            unproved = (*in_doubt, *defined.in_doubt)
            witness = judge.counterexample(context, claim, unproved) if unsure else None
            return Failure(Verdict.REFUTED, "this is false", witness) if witness else failure
        if any(map(_is_sorry, reason)):
            name = f"sorry in {self.theorem_name}, line {claim.span.line}"
            return [*defined.proofs, kernel.trust(name, claim.formula)]
        proof = judge.truth(context, claim, defined, self._admitted, lookup, in_doubt)
        return proof if isinstance(proof, Failure) else [*defined.proofs, proof]

    def is_mended(self, slip: Slip, condition: Term, at_length: bool) -> bool:
        """Whether the step is proved from the condition, with no help from a failed step."""
        context = slip.frame.context.not_resting_on(self._admitted).assuming(condition)
        labels = slip.frame.labels
        reason = [
            citation
            for citation in slip.reason
            if not (citation.local and labels[citation.name].theorem.rests_on & self._admitted)
            and not _is_sorry(citation)
        ]
        context, _ = self.with_citations(replace(slip.frame, context=context), reason)
        return is_provable(context, slip.claim, at_length)

    def spot_check(self, context: Context, span: Span, proof: Theorem) -> SpotCheck | None:
        checker = self.session.spot_checker
        if checker is None or proof.rests_on or proof.formula is TRUE:
            return None
        try:
            with self.session.timed(span):
                return second_opinion(checker, context, proof.formula)
        except OutOfTime:
            return SpotCheck(points=0)

    def with_citations(self, frame: Frame, reason: Sequence[Citation]) -> tuple[Context, list[str]]:
        """The context with all that can be cited, and what is wrong with the rest."""
        context, trouble = frame.context, []
        context.work.notes.clear()
        for citation in reason:
            context.allow()
            try:
                context = self._cite(context, frame, citation)
            except BadCitation as error:
                trouble.append(str(error))
            except Exhausted:
                trouble.append(f"the assumptions of `{citation.name}` took too many steps")
            except RecursionError:
                trouble.append(f"the use of `{citation.name}` does not come to an end")
        return context, [*trouble, *context.work.notes]

    def _cite(self, context: Context, frame: Frame, citation: Citation) -> Context:
        name, arguments = citation.name, dict(citation.arguments)
        if citation.local:
            fact = frame.labels[name]
            return cite(context, name, fact.theorem, fact.binders, arguments)
        if citation.built_in:
            return cite_built_in(context, name, arguments)
        lemma = self.session.lemma(name)
        if isinstance(lemma, str):
            raise BadCitation(lemma)
        names = [p.name for p in lemma.statement.premises if isinstance(p, Variable)]
        names += lemma.statement.claim.binders
        return cite(context, name, generic(lemma.theorem), names, arguments)


def _is_sorry(citation: Citation) -> bool:
    return citation.name == "sorry" and citation.built_in


def _informed(frame: Frame, claim: Claim, proof: Theorem | None) -> Frame:
    """A claim's own proof may be what shows that its means exist.

    But out of whp's reach, as in a space that is not countable, a term says something else than was
    written. So one that is taken on trust is no evidence of being within reach.
    """
    if proof is None:
        return frame
    reach = (each.formula for each in claim.obligations if not each.necessary)
    if proof.rests_on and not all(judge.proof_of(frame.context, each) for each in reach):
        return frame
    return frame.knowing(proof)
