"""Walking a proof: each step turns the goal or adds a fact, and `qed` closes what is left."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

from whp.check.judge import Failure, cut_short
from whp.check.limits import OutOfTime
from whp.check.steps import Frame, Ledger
from whp.elaborate import outline
from whp.elaborate.outline import Claim, Proof, Reason
from whp.elaborate.sorting import adapted
from whp.kernel import rules as kernel
from whp.kernel.certificates import Clash
from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.prove import logic, structure
from whp.prove.context import Depth, Exhausted
from whp.prove.measure.events import Drawing, cited_events, loosen
from whp.prove.rules import Source, rules_of
from whp.results.source import Span
from whp.results.verdicts import Verdict
from whp.terms.build import FALSE, TRUE, add, exists, forall, is_nat, le, or_
from whp.terms.printing import show
from whp.terms.sorts import Sort
from whp.terms.term import Term, scope


@dataclass(frozen=True)
class Turn:
    """Where a step leaves the proof, and how a proof from there gives one of the goal before it."""

    frame: Frame
    goal: Term
    close: Callable[[Theorem], Theorem] = lambda theorem: theorem


class Walker:
    def __init__(self, ledger: Ledger, start: Frame) -> None:
        self.ledger = ledger
        self.outermost = start  # the last frame that assumes no more than the statement does

    def run(self, proof: Proof, frame: Frame, goal: Term) -> Theorem:
        closings, theorem = [], None
        for step in proof.steps:
            if isinstance(step, outline.Cases):
                theorem = self._cases(step, frame, goal)
            elif isinstance(step, outline.Conclude):
                last = frame.presupposing(frame.owed_by_goal)
                theorem, _ = self.ledger.step(last, step.span, goal, (), step.reason, frame.binders)
            else:
                turn = self._turn(step, frame, goal)
                if frame is self.outermost and isinstance(step, outline.Have | outline.Calc):
                    self.outermost = turn.frame
                frame, goal = turn.frame, turn.goal
                closings.append(turn.close)
        theorem = theorem or self._finish(frame, goal, proof.end)
        for close in reversed(closings):
            theorem = close(theorem)
        return theorem

    def _finish(self, frame: Frame, goal: Term, span: Span) -> Theorem:
        frame = frame.presupposing(frame.owed_by_goal)
        outcome = self.ledger.examine(frame, Claim(goal, (), span, frame.binders))
        if not isinstance(outcome, Failure):
            return outcome[0][-1]
        message = f"the steps leave {show(goal)} to prove: {outcome.message}"
        return self.ledger.admit(
            span, goal, replace(outcome, verdict=Verdict.OPEN, message=message)
        )

    def _turn(self, step: outline.Step, frame: Frame, goal: Term) -> Turn:
        match step:
            case outline.Have(label, claim, reason, span):
                theorem, frame = self._establish(frame, claim, reason, span)
                return Turn(frame.knowing(theorem).labelled(label, theorem, claim.binders), goal)
            case outline.Calc():
                return Turn(self._calc(step, frame), goal)
            case outline.Fix():
                return self._fix(step, frame, goal)
            case outline.Induct():
                return self._induct(step, frame, goal)
            case outline.Assume():
                return self._assume(step, frame, goal)
            case outline.Take():
                return self._take(step, frame, goal)
            case outline.Obtain():
                return self._obtain(step, frame, goal)
        assert isinstance(step, outline.Draw)
        return self._draw(step, frame, goal)

    def _establish(
        self, frame: Frame, claim: Claim, reason: Reason, span: Span
    ) -> tuple[Theorem, Frame]:
        if not isinstance(reason, Proof):
            return self.ledger.step(
                frame, span, claim.formula, claim.obligations, reason, claim.binders
            )
        inner = replace(frame, binders=claim.binders, owed_by_goal=claim.obligations)
        theorem = self.run(reason, inner, claim.formula)
        return self.ledger.step(
            frame, span, claim.formula, claim.obligations, (), claim.binders, theorem
        )

    def _calc(self, step: outline.Calc, frame: Frame) -> Frame:
        links = []
        inherited: list[outline.Obligation] = []
        before = frame.presupposed
        for link in step.links:
            owed = link.claim.obligations
            theorem, frame = self.ledger.step(
                frame, link.span, link.claim.formula, (*inherited, *owed), link.reason
            )
            # The next link starts with this one's right side, which may be the undefined one.
            start = link.span.line, link.span.column
            in_doubt = owed if self.ledger.steps[-1].verdict is Verdict.UNDEFINED else ()
            inherited = [each for each in in_doubt if (each.span.line, each.span.column) >= start]
            others = (each for each in owed if each not in inherited)
            frame = replace(frame, presupposed=(*before, *others))
            links.append((link.relation, theorem))
        frame = replace(frame, presupposed=before)
        # `empty` takes its sort from its neighbour, so it may have two in one chain.
        runs = groupby(links, key=lambda link: _compared(link[1].formula))
        result = logic.conjoin([each for _, run in runs for each in structure.chain(list(run))])
        return frame.knowing(result).labelled(step.label, result)

    def _misfit(self, span: Span, frame: Frame, goal: Term, needs: str) -> Turn:
        """A step that does not fit the goal. The later steps are still checked, with no goal."""
        if goal is TRUE:
            self.ledger.succeed(span, TRUE, [])
            return Turn(frame, TRUE, lambda _: logic.TRUTH)
        hint = f"; `draw x ~ {show(goal.args[1])}` opens this one" if goal.op == "whp" else ""
        failure = Failure(Verdict.OPEN, f"this step needs a goal of the form `{needs}`{hint}")
        admitted = self.ledger.fail(span, goal, failure)
        return Turn(frame, TRUE, lambda _: admitted)

    def _fix(self, step: outline.Fix, frame: Frame, goal: Term) -> Turn:
        x, guard = step.variable.term, step.variable.guard
        if goal.op != "forall" or goal.args[0].sort.args[0] is not x.sort:
            return self._misfit(
                step.span, frame.fixing(x, guard), goal, f"forall x : {x.sort}, ..."
            )
        body, given = goal.args[0](x), TRUE
        if guard is not TRUE and body.op == "implies":
            given, body = body.args
        frame = replace(frame.fixing(x, given), binders=frame.binders[1:])
        typed, _ = self.ledger.step(frame, step.span, guard, step.variable.obligations)
        frame = frame if guard is given else frame.knowing(typed)
        frame = frame.presupposing(step.variable.obligations)
        return Turn(frame, body, partial(logic.close, x, given))

    def _induct(self, step: outline.Induct, frame: Frame, goal: Term) -> Turn:
        n = step.variable.term
        frame = replace(frame.fixing(n, is_nat(n)), binders=frame.binders[1:])
        body = goal.args[0](n) if goal.op == "forall" and goal.args[0].of is n.sort else TRUE
        if body.op != "implies" or body.args[0] is not is_nat(n):
            lost = replace(frame.labelled("previous", logic.TRUTH), lost_at=step.span)
            return self._misfit(step.span, lost, goal, "forall n : nat, ...")
        self.ledger.succeed(step.span, TRUE, [])
        claim = scope(n, body.args[1])
        previous = structure.previous(claim, n)
        frame = frame.assuming(previous).labelled(
            "previous", kernel.assume(previous), frame.binders
        )
        return Turn(frame, claim(n), partial(structure.by_induction, claim, n))

    def _assume(self, step: outline.Assume, frame: Frame, goal: Term) -> Turn:
        claim, close = step.claim, Turn(frame, goal).close
        if goal.op == "implies":
            close, frame, goal = (
                partial(kernel.discharge, goal.args[0]),
                frame.assuming(goal.args[0]),
                goal.args[1],
            )
        elif goal.op == "not" and normal(goal.args[0]) is normal(claim.formula):
            close, frame, goal = partial(_deny, goal), frame.assuming(goal.args[0]), FALSE
        elif frame.context.known(claim.formula) is None:
            lost = frame.assuming(claim.formula).presupposing(claim.obligations)
            lost = lost.labelled(step.label, kernel.assume(claim.formula), claim.binders)
            return self._misfit(step.span, lost, goal, "A ==> B")
        theorem, frame = self.ledger.step(frame, step.span, claim.formula, claim.obligations)
        if claim.formula not in frame.context.assumptions:
            frame = frame.knowing(theorem)
        frame = frame.presupposing(claim.obligations)
        return Turn(frame.labelled(step.label, theorem, claim.binders), goal, close)

    def _take(self, step: outline.Take, frame: Frame, goal: Term) -> Turn:
        sort = goal.args[0].args[0].of if logic.is_existential(goal) else None
        value = step.value if sort is None else adapted(step.value, sort)
        if value.sort is not sort:
            return self._misfit(step.span, frame, goal, f"exists x : {value.sort}, ...")
        _, frame = self.ledger.step(frame, step.span, TRUE, step.obligations)
        wanted = logic.witness_property(goal, value)
        frame = replace(frame, binders=(), owed_by_goal=(*frame.owed_by_goal, *step.obligations))
        return Turn(frame, wanted, partial(logic.exhibit, goal, value))

    def _obtain(self, step: outline.Obtain, frame: Frame, goal: Term) -> Turn:
        x, guard, claim = step.variable.term, step.variable.guard, step.claim
        wrapped = [o.mapped(lambda owed: forall(x, owed, guard)) for o in claim.obligations]
        obligations = (*step.variable.obligations, *wrapped)
        existence = Claim(exists(x, claim.formula, guard), obligations, claim.span)
        theorem, frame = self._establish(frame, existence, step.reason, step.span)
        described = logic.witness_property(theorem.formula, x)
        fact = logic.restate(kernel.assume(described), claim.formula)
        frame = frame.fixing(x, described).labelled(step.label, fact, claim.binders)
        frame = frame.presupposing((*step.variable.obligations, *claim.obligations))
        return Turn(frame, goal, partial(logic.eliminate, theorem, x))

    def _cases(self, step: outline.Cases, frame: Frame, goal: Term) -> Theorem:
        conditions = [case.condition for case in step.cases]
        cover = or_(*(condition.claim.formula for condition in conditions))
        obligations = [o for condition in conditions for o in condition.claim.obligations]
        covered, frame = self.ledger.step(frame, step.span, cover, obligations)
        proofs = []
        for case, condition in zip(step.cases, conditions, strict=True):
            claim = condition.claim
            inner = frame.assuming(claim.formula).presupposing(claim.obligations)
            inner = inner.labelled(condition.label, kernel.assume(claim.formula), claim.binders)
            theorem = self.run(case.proof, inner, goal)
            if claim.formula is not FALSE:
                proofs.append(kernel.discharge(claim.formula, theorem))
        return structure.by_exhaustion(covered, proofs) if proofs else logic.absurd(covered, goal)

    def _draw(self, step: outline.Draw, frame: Frame, goal: Term) -> Turn:
        x = step.variable
        lost = replace(frame.fixing(x), lost_at=step.span)
        if goal.op != "whp" or normal(goal.args[1]) is not normal(step.law):
            return self._misfit(step.span, lost, goal, f"whp[d] x ~ {show(step.law)}, ...")
        events = self._events(step, frame, goal)
        if isinstance(events, Failure):
            admitted = self.ledger.fail(step.span, goal, events)
            return Turn(lost, TRUE, lambda _: admitted)
        cited, sure = events
        spent = add(*(event.formula.args[0] for event in cited))
        affordable, frame = self.ledger.step(
            frame, step.span, le(spent, goal.args[0]), step.obligations
        )
        drawing = Drawing(frame.context.knowing(affordable), step.law, x, [*cited, *sure])
        inner = replace(frame, context=drawing.inside).presupposing(step.obligations)
        for citation, event in zip(step.reason, cited, strict=True):
            if citation.local:
                fact = frame.labels[citation.name]
                binders = fact.binders[len(rules_of(fact.theorem, Source.LOCAL)[0].variables) :]
                inner = inner.labelled(
                    citation.name, kernel.assume(event.formula.args[2](x)), binders
                )

        def close(theorem: Theorem) -> Theorem:
            drawing.outside.allow()
            event = drawing.leave(theorem, spending=cited)
            closed = event and loosen(drawing.outside, event, goal, Depth.SIDE)
            failure = Failure(Verdict.OPEN, "could not put these events together")
            return closed or self.ledger.admit(step.span, goal, failure)

        return Turn(inner, goal.args[2](x), close)

    def _events(
        self, step: outline.Draw, frame: Frame, goal: Term
    ) -> tuple[list[Theorem], list[Theorem]] | Failure:
        """The event of each citation, and those that hold almost surely anyway."""
        cited = []
        try:
            with self.ledger.session.timed(step.span):
                for citation in step.reason:
                    context, trouble = self.ledger.with_citations(frame, [citation])
                    if not (found := cited_events(context, goal)):
                        missing = f"`{citation.name}` gives no `whp` about {show(step.law)}"
                        reasons = dict.fromkeys([missing, *trouble, *context.work.notes])
                        return Failure(Verdict.OPEN, "; ".join(reasons))
                    cited.append(found[0])
                frame.context.allow()
                return cited, list(Drawing.typical(frame.context, step.law, goal.args[2]).events)
        except OutOfTime as reason:
            return cut_short(reason)
        except Exhausted:
            return Failure(Verdict.OPEN, "the search for these events ran out of steps")


def _deny(goal: Term, falsity: Theorem) -> Theorem:
    denial = logic.refute(goal.args[0], falsity)  # which has no double negation
    return kernel.certify([denial], goal, Clash(denial.formula))


def _compared(link: Term) -> Sort:
    return (link.args[0] if link.op == "not" else link).args[0].sort
