"""The search for evidence on one theorem. The gate gives the verdict."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache, partial
from math import inf

from whp import refute
from whp.check.files.precedents import Precedents
from whp.check.logs.stored import has_sorry
from whp.check.search import claims
from whp.check.search.claims import Failure, Refuter
from whp.check.search.lookup import EarlierLemmas, Lookup, seems_false
from whp.check.search.steps import BrokenProof, Frame, StepChecker
from whp.check.search.suggestions import Task, Untimed, is_provable, strengthened, suggestion
from whp.check.search.vacuity import contradiction
from whp.check.search.walker import Walker
from whp.check.session import Entry, Lemma, Session
from whp.check.wording import as_instance_of
from whp.check.workers.limits import OutOfTime
from whp.elaborate.outline import (
    Claim,
    Conclude,
    Proof,
    Statement,
    Variable,
)
from whp.gate import places
from whp.gate import verdicts as gate
from whp.gate.evidence import Evidence, Finding
from whp.gate.places import Sequent
from whp.gate.verdicts import Judgement
from whp.kernel import rules as kernel
from whp.kernel.rules import Theorem
from whp.prove.context import Context
from whp.prove.engine import empty_context
from whp.prove.lemmas import index
from whp.results.source import Span
from whp.results.verdicts import TheoremResult, Verdict
from whp.terms.build import TRUE
from whp.terms.printing import show
from whp.terms.term import Term

_FALSE = "the statement is false"
_MOST_MENDED_STEPS = 5
_SHARE_FOR_SUGGESTIONS = 0.2  # of `--timeout`: the user is waiting for a verdict that is known


def check_theorem(
    statement: Statement, session: Session, precedents: Precedents | None = None
) -> Judgement:
    check = _Check(statement, session, precedents)
    judgement = check.judgement()
    result = replace(judgement.result, hardest_step=check.budget.hardest)
    is_expected = result.verdict is statement.heading.expected
    return replace(judgement, result=result if is_expected else check.with_suggestions(result))


def check_likely_false(
    statement: Statement, session: Session, precedents: Precedents | None, cap: int
) -> Judgement:
    """One full search for a witness, and then brief ones for a proof: the written one, and any.

    Each goal gets `cap` units of the prover's work. There is no suggestion.
    """
    check = _Check(statement, session, precedents, cap)
    if failed := check.before_the_proof():
        return failed
    if statement.proof is None:
        return check.judgement()
    why = "with the proof, a `sorry` would admit anything"
    try:
        if not has_sorry(statement):
            if (judgement := check.judgement()).result.verdict is not Verdict.OPEN:
                return _noting("by the same proof", judgement)
            why = f"with the proof, {_first_clause(judgement)}"
    except BrokenProof as broken:
        why = f"with the proof, line {broken.args[0].line} is not proved"
    judgement = _Check(replace(statement, proof=None), session, precedents, cap).judgement()
    if judgement.result.verdict is not Verdict.OPEN:
        return _noting("without the proof", judgement)
    return _saying(f"{why}; without it, {_first_clause(judgement)}", judgement)


def _noting(how: str, judgement: Judgement) -> Judgement:
    if judgement.result.verdict not in (Verdict.PROVED, Verdict.CONDITIONAL):
        return judgement
    return _saying("; ".join(filter(None, [how, judgement.result.message])), judgement)


def _first_clause(judgement: Judgement) -> str:
    """The rest is advice to the author of a proof."""
    return judgement.result.message.partition("\n")[0].partition("; ")[0]


def contradiction_among_premises(
    statement: Statement, session: Session, precedents: Precedents | None
) -> Theorem | None:
    return _Check(statement, session, precedents).contradiction()


class _Nested(Untimed):
    """A step catches `OutOfTime`, and the alarm rings only once. So it is kept, to end them all."""

    late: OutOfTime | None = None

    @contextmanager
    def timed(self, span: Span, share: float = 1.0) -> Iterator[None]:
        if self.late is not None:
            raise self.late
        try:
            yield
        except OutOfTime as late:
            self.late = late
            raise


class _Check:
    def __init__(
        self,
        statement: Statement,
        session: Session,
        precedents: Precedents | None,
        cap: float = inf,
    ) -> None:
        self.statement = statement
        self.session = session
        self.precedents = precedents
        self.checker = StepChecker(session, statement.heading.name, is_brief=cap < inf)
        self.is_walked = False
        defines = [(each.parameters, each.body) for each in statement.defines]
        earlier = None if precedents is None else EarlierLemmas(precedents)
        frame = Frame(
            empty_context(routine_lemmas(session), earlier, defines, seems_false),
            binders=statement.claim.binders,
        )
        self.budget = frame.context.work.budget
        self.budget.cap = cap
        *before, self.claim = sequents = places.of_statement(statement)
        # Each premise may rely only on those above it.
        self.premises: list[tuple[Context, Sequent]] = []
        for premise, own, following in zip(statement.premises, before, sequents[1:], strict=True):
            self.premises.append((frame.context, own))
            if isinstance(premise, Variable):
                frame = frame.at(following.place, premise.term).typed(premise.guard)
            else:
                fact, binders = kernel.assume(premise.claim.formula), premise.claim.binders
                frame = frame.at(following.place).labelled(premise.label, fact, binders)
        self.frame = frame.at(self.claim.place)
        self.lookup = None
        if precedents is not None and statement.proof is None and statement.heading.kind != "axiom":
            self.lookup = Lookup(precedents, frame.context, statement.claim)

    def judgement(self) -> Judgement:
        statement = self.statement
        outcome: Theorem | Failure | None = None
        try:
            # With no proof to walk, the whole theorem is one piece of work.
            with self.session.timed(statement.heading.span):
                means = self._looked_up_definedness()
                unsettled = self._premises_defined(self.checker.is_brief)
                if unsettled is not None and unsettled.is_undefined:
                    outcome = unsettled
                elif unsettled is None and (falsity := self._outright_contradiction()):
                    return self._judged(Finding(), falsity)
                elif statement.proof is None and statement.heading.kind != "axiom":
                    outcome = self._by_search(means)
        except OutOfTime as reason:
            unsettled = claims.cut_short(reason)
        if outcome is None and statement.heading.kind == "axiom":
            return self._cited_on_trust()
        if outcome is None and statement.proof is not None:
            outcome = self._by_proof(statement.proof)
        if isinstance(outcome, Failure) and (outcome.counterexample or unsettled is None):
            return self._failed(outcome)
        if unsettled is not None:
            return self._failed(unsettled)
        assert isinstance(outcome, Theorem)
        if statement.proof is not None:
            return self._judged(Finding(outcome))
        if self.lookup and (source := self.lookup.source(outcome)):
            return as_instance_of(source, self._judged(Finding(outcome)))
        spot = self.checker.spot_check(self.frame.context, statement.claim.span, outcome)
        return self._judged(Finding(outcome, spot_check=spot))

    def before_the_proof(self) -> Judgement | None:
        """A witness, or else an assumption that no proof can show to be defined."""
        failure = None
        with suppress(OutOfTime), self.session.timed(self.statement.heading.span):
            self._looked_up_definedness()
            failure = self._premises_defined(only_screens=False)
        if failure is None or not failure.is_undefined:
            failure = self._counterexample() or failure
        return None if failure is None else self._failed(failure)

    def _judged(self, found: Finding, falsity: Theorem | None = None) -> Judgement:
        steps = self.checker.findings if self.is_walked else None
        if self.statement.proof is None:
            found = replace(found, trace=self.checker.trace(self.frame.context))
        evidence = Evidence(found, tuple(self.checker.conditions.proofs), steps, falsity)
        return gate.judge(self.statement, evidence)

    def with_suggestions(self, result: TheoremResult) -> TheoremResult:
        """They are one more piece of work, so running out of time costs nothing but them."""
        is_wrong = result.witness is not None and self.statement.heading.kind != "axiom"
        slips = [place for place, step in enumerate(result.steps) if step.witness is not None]
        if not is_wrong and not slips:
            return result
        steps, statement, started = list(result.steps), self.statement, time.perf_counter()
        limited = self.session.timed(statement.claim.span, _SHARE_FOR_SUGGESTIONS)
        with suppress(OutOfTime, RecursionError), limited:
            for place in slips[:_MOST_MENDED_STEPS]:
                slip = self.checker.slips[steps[place].span]
                task = slip.frame.context, slip.claim
                text = suggestion(statement, [task], partial(self.checker.is_mended, slip))
                steps[place] = replace(steps[place], suggestion=text)
            if is_wrong:
                text = suggestion(statement, self._tasks(), self._is_mended)
                result = replace(result, suggestion=text)
        return replace(result, steps=tuple(steps), suggestion_seconds=time.perf_counter() - started)

    def _tasks(self) -> list[Task]:
        claim = self.statement.claim
        premises = [(c, Claim(TRUE, tuple(own.conditions), claim.span)) for c, own in self.premises]
        return [*premises, (self.frame.context, claim)]

    def _is_mended(self, condition: Term, at_length: bool) -> bool:
        statement = strengthened(self.statement, condition)
        is_one_step = statement.proof is None and claims.is_scalar(statement.claim.formula)
        if not is_one_step and not at_length:
            return False
        again = _Check(statement, session := _Nested(self.session), self.precedents)
        if is_one_step:
            return all(is_provable(*task, at_length) for task in again._tasks())
        verdict = again.judgement().result.verdict
        if session.late is not None:
            raise session.late
        return verdict is Verdict.PROVED

    def _looked_up_definedness(self) -> list[Theorem]:
        if self.lookup is None or claims.is_scalar(self.statement.claim.formula):
            return []
        return self.budget.on_one_goal(self.lookup.definedness) or []

    def _premises_defined(self, only_screens: bool) -> Failure | None:
        unsettled = None
        for context, sequent in self.premises:
            shown = self.checker.conditions
            _, failure = claims.definedness(context, sequent, shown, None, only_screens)
            if failure and failure.is_undefined:
                return failure
            unsettled = unsettled or failure
        return unsettled

    def contradiction(self) -> Theorem | None:
        context = self.frame.context
        if refute.satisfiable(context.variables, context.assumptions):
            return None
        falsity = contradiction(context, self._lookup_of if self.lookup else None)
        return None if falsity is None or falsity.rests_on else falsity

    def _outright_contradiction(self) -> Theorem | None:
        """One counts only if the premises are defined, with no help from an axiom."""
        falsity, place = self.contradiction(), self.claim.place
        return None if falsity is None or self.checker.conditions.to_meet(place, ()) else falsity

    def _lookup_of(self, formula: Term) -> Lookup:
        assert self.precedents is not None
        claim = Claim(formula, (), self.statement.heading.span)
        return Lookup(self.precedents, self.frame.context, claim)

    def _cited_on_trust(self) -> Judgement:
        if (failure := self._counterexample()) is not None:
            return self._failed(failure)
        judgement = self._judged(Finding())
        shown = judgement.result.conditions_shown or ()
        left = (each for place, each in enumerate(self.statement.conditions) if place not in shown)
        needs = " and ".join(dict.fromkeys(f"`{show(each.formula)}`" for each in left))
        return _saying(needs and f"each use must show {needs}", judgement)

    def _by_search(self, means: list[Theorem]) -> Theorem | Failure:
        claim, context = self.statement.claim, self.frame.context
        context = context.knowing(*means) if means else context
        outcome = self.checker.prove(context, self.claim, (), claim.binders, self.lookup)
        if not isinstance(outcome, Failure):
            return outcome[-1]
        is_false = outcome.counterexample and not outcome.is_undefined
        message = _FALSE if is_false else outcome.message
        return replace(outcome, message=message, where=outcome.where or claim.span)

    def _by_proof(self, proof: Proof) -> Theorem | Failure:
        walker, self.is_walked = Walker(self.checker, self.frame), True
        theorem = walker.run(proof, self.frame)
        if self.checker.failures:
            return self._counterexample() or self._first_failure()
        is_doubted = theorem.rests_on and not self.checker.is_brief
        if is_doubted and (failure := self._counterexample()) is not None:
            return failure  # what was taken on trust must be false
        first = proof.steps[0] if proof.steps else None
        reason = first.reason if isinstance(first, Conclude) else ()
        defined, binders = replace(self.claim, formula=TRUE), self.statement.claim.binders
        outcome = self.checker.examine(walker.outermost, defined, reason, binders, theorem)
        return outcome if isinstance(outcome, Failure) else theorem

    def _first_failure(self) -> Failure:
        """If it is a step, the gate will name it."""
        span, failure = min(self.checker.failures, key=lambda pair: not pair[1].counterexample)
        return Failure("") if span is None else Failure(failure.message, None, span)

    def _counterexample(self) -> Failure | None:
        """A witness against the statement itself, if one can be found in time."""
        # The memory of the proof is left behind, as it holds the steps that were only admitted.
        context, claim = self.frame.context.not_resting_on(frozenset()), self.statement.claim
        with suppress(OutOfTime), self.session.timed(claim.span):
            _, failure = claims.definedness(context, self.claim, self.checker.conditions, claim)
            if failure and failure.is_undefined:
                return failure
            refuter = Refuter(context, claim.formula, self.checker.doubts(self.claim), claim)
            if (found := refuter.world()) is not None:
                return Failure(_FALSE, found, claim.span)
        return None

    def _failed(self, failure: Failure) -> Judgement:
        judgement = self._judged(failure.finding)
        result = judgement.result
        if self.lookup is None or result.verdict is not Verdict.OPEN:
            return judgement
        is_defined = len(result.conditions_shown or ()) == len(self.statement.conditions)
        first, *others = result.message.split("\n")
        first = "; ".join(filter(None, [first, self.lookup.remark(is_defined)]))
        return _saying("\n".join([first, *others]), judgement)


def routine_lemmas(session: Session) -> Sequence[index.Entry]:
    return _for_the_prover(tuple(session.routine_entries()))


@lru_cache(maxsize=1)  # so that theorems with the same lemmas share the prover's index
def _for_the_prover(entries: tuple[Entry, ...]) -> Sequence[index.Entry]:
    return [
        index.Entry(e.name, e.operators, partial(_theorem_of, e.load), e.needs) for e in entries
    ]


def _theorem_of(load: Callable[[], Lemma | None]) -> Theorem | None:
    lemma = load()
    return None if lemma is None else lemma.theorem


def _saying(message: str, judgement: Judgement) -> Judgement:
    return replace(judgement, result=replace(judgement.result, message=message))
