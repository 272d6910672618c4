"""Checking one step at a time, and keeping the record of all steps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from whp.check import judge
from whp.check.judge import Failure
from whp.check.lookup import Lookup
from whp.check.scalar_steps import second_opinion
from whp.check.session import OutOfTime, Session
from whp.check.suggestions import is_provable
from whp.check.wording import in_order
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
        self._admitted: set[str] = set()

    def admit(self, span: Span, formula: Term, failure: Failure) -> Theorem:
        self.failures.append((span, failure))
        name = f"the failed step at line {span.line}"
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
    ) -> tuple[Theorem, Frame]:
        """Check and record a step. The frame that comes back knows of the means in it."""
        claim = Claim(formula, tuple(obligations), span, binders)
        outcome = self.examine(frame, claim, reason)
        if isinstance(outcome, Failure):
            if outcome.witness is not None:
                self.slips[len(self.steps)] = Slip(frame, claim, reason)
            return self.fail(span, formula, outcome), frame
        proofs, spot = outcome
        self.succeed(span, formula, proofs, spot)
        return proofs[-1], replace(frame, context=judge.with_means(frame.context, proofs[:-1]))

    def examine(
        self, frame: Frame, claim: Claim, reason: Sequence[Citation] = ()
    ) -> tuple[list[Theorem], SpotCheck | None] | Failure:
        """Proofs of the obligations and, last, of the formula; or why there are none."""
        trouble: list[str] = []
        try:
            with self.session.timed(claim.span):
                context, trouble = self.with_citations(frame, reason)
                proofs = self.prove(context, claim, reason)
        except OutOfTime as reason_to_stop:
            proofs = judge.cut_short(reason_to_stop)
        except RecursionError:
            proofs = Failure(Verdict.OPEN, "it is nested too deeply")
        if isinstance(proofs, Failure):
            if proofs.verdict is not Verdict.OPEN:
                return proofs
            return replace(proofs, message="; ".join([*trouble, proofs.message]))
        return proofs, self.spot_check(context, claim.span, proofs[-1])

    def prove(
        self,
        context: Context,
        claim: Claim,
        reason: Sequence[Citation] = (),
        lookup: Lookup | None = None,
    ) -> list[Theorem] | Failure:
        defined = judge.definedness(context, claim.obligations, claim)
        if isinstance(defined, Failure):
            unsure = defined.verdict is Verdict.OPEN
            unproved = (*self.in_doubt, *defined.unproved)
            witness = judge.counterexample(context, claim, unproved) if unsure else None
            return Failure(Verdict.REFUTED, "this is false", witness) if witness else defined
        if any(map(_is_sorry, reason)):
            name = f"sorry in {self.theorem_name}, line {claim.span.line}"
            return [*defined, kernel.trust(name, claim.formula)]
        proof = judge.truth(context, claim, defined, self._admitted, lookup, self.in_doubt)
        return proof if isinstance(proof, Failure) else [*defined, proof]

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
