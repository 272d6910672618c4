"""The verdict on one theorem.

This module is trusted to say `proved` only when it holds the kernel's theorem for the statement,
and one for each condition of definedness.
"""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

from whp import refute
from whp.check import judge
from whp.check.judge import Failure
from whp.check.limits import OutOfTime
from whp.check.lookup import EarlierLemmas, Lookup
from whp.check.session import Session
from whp.check.shelf import Shelf
from whp.check.steps import Frame, Ledger
from whp.check.suggestions import Task, Untimed, is_provable, strengthened, suggestion
from whp.check.vacuity import contradiction
from whp.check.walker import Walker
from whp.check.wording import in_order
from whp.elaborate.outline import (
    Claim,
    Conclude,
    Inexpressible,
    Obligation,
    Proof,
    Statement,
    Variable,
)
from whp.kernel import rules as kernel
from whp.kernel.axioms import AXIOMS
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.context import Context
from whp.prove.search import empty_context
from whp.results.verdicts import TheoremResult, Verdict
from whp.terms.build import FALSE, TRUE
from whp.terms.printing import show
from whp.terms.term import Term

_MOST_MENDED_STEPS = 5
_MOST_CLOSED = 100  # premises
_SHARE_BEFORE_THE_PROOF = 0.3  # of `--timeout`
_SHARE_FOR_SUGGESTIONS = 0.2  # of `--timeout`: the user is waiting for a verdict that is known


def check_theorem(
    statement: Statement | Inexpressible, session: Session, shelf: Shelf | None = None
) -> TheoremResult:
    heading = statement.heading
    blank = TheoremResult(heading.name, heading.span, Verdict.OPEN, heading.title, heading.expected)
    if isinstance(statement, Inexpressible):
        return replace(blank, message=statement.message, where=statement.span)
    check = _Check(statement, session, blank, shelf)
    result = check.result()
    return result if result.verdict is heading.expected else check.with_suggestions(result)


def check_likely_false(
    statement: Statement, session: Session, shelf: Shelf | None
) -> TheoremResult:
    """With no suggestion, and a short search for a witness before the proof is walked."""
    heading = statement.heading
    blank = TheoremResult(heading.name, heading.span, Verdict.OPEN, heading.title)
    if statement.proof is not None:  # its broken steps would be slow to give up on
        with suppress(OutOfTime), session.timed(statement.claim.span, _SHARE_BEFORE_THE_PROOF):
            if failed := _Check(statement, Untimed(session), blank, shelf).by_witness():
                return failed
    return _Check(statement, session, blank, shelf).result()


class _Check:
    def __init__(
        self, statement: Statement, session: Session, blank: TheoremResult, shelf: Shelf | None
    ) -> None:
        self.statement = statement
        self.session = session
        self.blank = blank
        self.shelf = shelf
        self.ledger = Ledger(session, statement.heading.name)
        routine: dict[str, Theorem] = {}
        for lemma in session.routine_lemmas():
            name = lemma.statement.heading.name
            while name in routine or name in AXIOMS:  # the prover's tools keep their names
                name += "'"
            routine[name] = lemma.theorem
        # Each premise may rely only on those above it.
        self.premises: list[tuple[Context, tuple[Obligation, ...]]] = []
        earlier = None if shelf is None else EarlierLemmas(shelf)
        frame = Frame(
            empty_context(routine, earlier),
            binders=statement.claim.binders,
            owed_by_goal=statement.claim.obligations,
        )
        for premise in statement.premises:
            if isinstance(premise, Variable):
                self.premises.append((frame.context, premise.obligations))
                frame = frame.fixing(premise.term, premise.guard)
            else:
                claim = premise.claim
                self.premises.append((frame.context, claim.obligations))
                frame = frame.assuming(claim.formula)
                frame = frame.labelled(premise.label, kernel.assume(claim.formula), claim.binders)
        self.frame = frame
        self.ledger.in_doubt = [each.formula for _, owed in self.premises for each in owed]
        self.lookup = None
        if shelf is not None and statement.proof is None and statement.heading.kind != "axiom":
            self.lookup = Lookup(shelf, frame.context, statement.claim)

    def result(self) -> TheoremResult:
        statement, outcome = self.statement, None
        try:
            # With no proof to walk, the whole theorem is one piece of work.
            with self.session.timed(self.blank.span):
                means = self._looked_up_definedness()
                unsettled = self._premises_defined()
                if unsettled is not None and unsettled.verdict is Verdict.UNDEFINED:
                    return self._failed(unsettled)
                if unsettled is None and self._contradictory():
                    message = "the assumptions contradict each other"
                    return replace(self.blank, verdict=Verdict.VACUOUS, message=message)
                if statement.proof is None and statement.heading.kind != "axiom":
                    outcome = self._by_search(means)
        except OutOfTime as reason:
            unsettled = judge.cut_short(reason)
        if statement.heading.kind == "axiom":
            return self._cited_on_trust()
        if statement.proof is not None:
            outcome = self._by_proof(statement.proof)
        if isinstance(outcome, Failure) and (outcome.witness or unsettled is None):
            return self._failed(outcome)
        if unsettled is not None:
            return self._failed(unsettled)
        assert isinstance(outcome, Theorem)
        result = self._established(outcome)
        if statement.proof is not None:
            return result
        if self.lookup and (source := self.lookup.source(outcome)):
            return replace(result, instance_of=source, message=f"follows from `{source}`")
        return replace(
            result,
            spot_check=self.ledger.spot_check(self.frame.context, statement.claim.span, outcome),
        )

    def by_witness(self) -> TheoremResult | None:
        failure = self._counterexample() if self._premises_defined() is None else None
        return None if failure is None else self._failed(failure)

    def with_suggestions(self, result: TheoremResult) -> TheoremResult:
        """They are one more piece of work, so running out of time costs nothing but them."""
        is_wrong = result.witness is not None and self.statement.heading.kind != "axiom"
        slips = list(self.ledger.slips.items())[:_MOST_MENDED_STEPS] if result.steps else []
        if not is_wrong and not slips:
            return result
        steps, statement, started = self.ledger.steps, self.statement, time.perf_counter()
        limited = self.session.timed(statement.claim.span, _SHARE_FOR_SUGGESTIONS)
        with suppress(OutOfTime, RecursionError), limited:
            for place, slip in slips:
                task = slip.frame.context, slip.claim
                text = suggestion(statement, [task], partial(self.ledger.is_mended, slip))
                steps[place] = replace(steps[place], suggestion=text)
                result = replace(result, steps=self._with_steps().steps)
            if is_wrong:
                text = suggestion(statement, self._tasks(), self._is_mended)
                result = replace(result, suggestion=text)
        return replace(result, suggestion_seconds=time.perf_counter() - started)

    def _tasks(self) -> list[Task]:
        claim = self.statement.claim
        premises = [(context, Claim(TRUE, owed, claim.span)) for context, owed in self.premises]
        return [*premises, (self.frame.context, claim)]

    def _is_mended(self, condition: Term, at_length: bool) -> bool:
        statement = strengthened(self.statement, condition)
        is_one_step = statement.proof is None and judge.is_scalar(statement.claim.formula)
        if not is_one_step and not at_length:
            return False
        again = _Check(statement, Untimed(self.session), self.blank, self.shelf)
        if is_one_step:
            return all(is_provable(*task, at_length) for task in again._tasks())
        return again.result().verdict is Verdict.PROVED

    def _looked_up_definedness(self) -> list[Theorem]:
        if self.lookup is None or judge.is_scalar(self.statement.claim.formula):
            return []
        return self.lookup.definedness()

    def _premises_defined(self) -> Failure | None:
        unsettled, ledger = None, self.ledger
        in_doubt: list[Term] = []
        unread = list(ledger.in_doubt)
        for context, obligations in self.premises:
            defined = ledger.defined(context, obligations, in_doubt=in_doubt)
            if defined.failure and defined.failure.verdict is Verdict.UNDEFINED:
                return defined.failure
            unsettled = unsettled or defined.failure
            ledger.rests_on.update(*(proof.rests_on for proof in defined.proofs))
            in_doubt += defined.in_doubt
            del unread[: len(obligations)]
            ledger.in_doubt = [*in_doubt, *unread]  # the time may run out at the next one
        return unsettled

    def _contradictory(self) -> bool:
        context = self.frame.context
        if refute.satisfiable(context.variables, context.assumptions):
            return False
        falsity = contradiction(context, self._lookup_of if self.lookup else None)
        if falsity is None or falsity.rests_on or self.ledger.rests_on:
            return False
        return falsity.formula is FALSE and falsity.hypotheses.issubset(context.assumptions)

    def _lookup_of(self, formula: Term) -> Lookup:
        assert self.shelf is not None
        return Lookup(self.shelf, self.frame.context, Claim(formula, (), self.blank.span))

    def _cited_on_trust(self) -> TheoremResult:
        if (failure := self._counterexample()) is not None:
            return self._failed(failure)
        shown = self._conditions_shown()
        left = (each for place, each in enumerate(self.statement.conditions) if place not in shown)
        needs = " and ".join(dict.fromkeys(f"`{show(each.formula)}`" for each in left))
        return replace(
            self.blank,
            verdict=Verdict.CONDITIONAL,
            message=needs and f"each use must show {needs}",
            axioms=(self.blank.name,),
            conditions_shown=shown,
        )

    def _conditions_shown(self) -> tuple[int, ...]:
        given = frozenset(self.frame.context.assumptions)
        proofs = (each for each in self.ledger.shown if each.hypotheses <= given)
        shown = {each.formula for each in proofs if not each.rests_on}
        conditions = enumerate(self.statement.conditions)
        return tuple(place for place, each in conditions if each.formula in shown)

    def _by_search(self, means: list[Theorem]) -> Theorem | Failure:
        claim, context = self.statement.claim, self.frame.context
        context = context.knowing(*means) if means else context
        outcome = self.ledger.prove(context, claim, lookup=self.lookup)
        if isinstance(outcome, Failure):
            message = (
                "the statement is false" if outcome.verdict is Verdict.REFUTED else outcome.message
            )
            return replace(outcome, message=message, where=outcome.where or claim.span)
        self.ledger.rests_on.update(*(proof.rests_on for proof in outcome))
        return outcome[-1]

    def _by_proof(self, proof: Proof) -> Theorem | Failure:
        claim, ledger = self.statement.claim, self.ledger
        walker = Walker(ledger, self.frame)
        theorem = walker.run(proof, self.frame, claim.formula)
        if ledger.failures:
            return self._counterexample() or self._first_failure()
        if theorem.rests_on and (failure := self._counterexample()) is not None:
            return failure  # what was taken on trust must be false
        first = proof.steps[0] if proof.steps else None
        reason = first.reason if isinstance(first, Conclude) else ()
        outcome = ledger.examine(walker.outermost, replace(claim, formula=TRUE), reason, theorem)
        if isinstance(outcome, Failure):
            return outcome
        ledger.rests_on.update(*(each.rests_on for each in outcome[0]))
        return theorem

    def _first_failure(self) -> Failure:
        span, failure = min(self.ledger.failures, key=lambda pair: pair[1].witness is None)
        if not any(step.span == span for step in self.ledger.steps):
            return replace(failure, where=span, witness=None)
        state = {Verdict.REFUTED: "false", Verdict.UNDEFINED: "undefined"}.get(
            failure.verdict, "open"
        )
        return Failure(Verdict.OPEN, f"step at line {span.line} is {state}", where=span)

    def _counterexample(self) -> Failure | None:
        """A witness against the statement itself, if one can be found in time."""
        # The memory of the proof is left behind, as it holds the steps that were only admitted.
        context, claim = self.frame.context.not_resting_on(frozenset()), self.statement.claim
        with suppress(OutOfTime), self.session.timed(claim.span):
            defined = self.ledger.defined(context, claim.obligations, claim, self.ledger.in_doubt)
            if defined.failure and defined.failure.verdict is Verdict.UNDEFINED:
                return defined.failure
            unproved = (*self.ledger.in_doubt, *defined.in_doubt)
            if (witness := judge.counterexample(context, claim, unproved)) is not None:
                return Failure(Verdict.REFUTED, "the statement is false", witness, claim.span)
        return None

    def _failed(self, failure: Failure) -> TheoremResult:
        shown = self._conditions_shown()
        is_defined = len(shown) == len(self.statement.conditions)
        remark = self.lookup.remark(is_defined) if self.lookup else ""
        if failure.verdict is Verdict.OPEN and remark:
            first, *others = failure.message.split("\n")
            message = "\n".join([f"{first}; {remark}", *others])
            failure = replace(failure, message=message)
        return replace(
            self._with_steps(),
            verdict=failure.verdict,
            message=failure.message,
            where=failure.where,
            witness=failure.witness,
            conditions_shown=shown,
        )

    def _established(self, theorem: Theorem) -> TheoremResult:
        if not self._is_of_the_statement(theorem):
            raise AssertionError("the proof is not of the statement")
        axioms = in_order(theorem.rests_on | self.ledger.rests_on)
        verdict = Verdict.CONDITIONAL if axioms else Verdict.PROVED
        return replace(self._with_steps(), verdict=verdict, axioms=axioms)

    def _is_of_the_statement(self, theorem: Theorem) -> bool:
        premises = self.statement.premises
        variables = [p.term for p in premises if isinstance(p, Variable)]
        if len(premises) > _MOST_CLOSED and len(set(variables)) == len(variables):
            # Closing rewrites the formula once for each variable. If none of them hides another,
            # the open sequent says the same.
            given = {p.guard if isinstance(p, Variable) else p.claim.formula for p in premises}
            return theorem.formula is self.statement.claim.formula and theorem.hypotheses <= given
        for premise in reversed(premises):
            if isinstance(premise, Variable):
                theorem = logic.close(premise.term, premise.guard, theorem)
            elif premise.claim.formula is not TRUE:
                theorem = kernel.discharge(premise.claim.formula, theorem)
        return not theorem.hypotheses and theorem.formula is self.statement.formula

    def _with_steps(self) -> TheoremResult:
        steps = sorted(self.ledger.steps, key=lambda step: (step.span.line, step.span.column))
        return replace(self.blank, steps=tuple(steps))
