"""The brief search on a step of a paper, which may take for granted what papers do.

A label tells what an assumption is: a `fact` is firm, a `range` or a `grant` makes a proof
conditional, and a `guess` is only a sign. A condition of definedness that has no quick proof is
assumed, and reported. The gate then judges the lemma that has just what the proof needed.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cmp_to_key

from whp import refute
from whp.check.files.precedents import Precedents
from whp.check.search import claims
from whp.check.search.lookup import EarlierLemmas, Lookup, seems_false
from whp.check.search.theorem import routine_lemmas
from whp.check.session import Session
from whp.check.workers.limits import OutOfTime
from whp.elaborate.outline import Assume, Claim, Have, Statement, Variable
from whp.evaluate.certify import certain_truth
from whp.evaluate.values import World
from whp.gate import verdicts as gate
from whp.gate.evidence import Counterexample, Evidence, Finding
from whp.gate.verdicts import Judgement
from whp.kernel import rules as kernel
from whp.kernel.ring import TooLarge, normal
from whp.kernel.rules import Theorem
from whp.prove.budget import Depth
from whp.prove.context import Context
from whp.prove.engine import empty_context
from whp.results.verdicts import Verdict
from whp.terms.build import FALSE, ZERO, le
from whp.terms.printing import show
from whp.terms.term import Term

_SIDE_WORK, _FIRST_WORK, _PLAIN_WORK, _REPAIR_WORK = 40, 60, 150, 600
_WORK = {"usual": 400, "thorough": 1200}
_QUICK = refute.Effort.QUICK
_UNPROVED = "no proof was found from what was read"
_EVALUATION = 20_000
_MOST_REPAIRS_TRIED = 6


def check_step(
    statement: Statement, session: Session, precedents: Precedents | None, effort: str
) -> Judgement:
    search = _Search(statement, session, precedents)
    try:
        with session.timed(statement.heading.span):
            return search.step(effort)
    except OutOfTime as late:
        return search.left_open(str(late))


def check_repairs(
    statement: Statement, session: Session, precedents: Precedents | None
) -> Judgement:
    """A witness against the claim, and a `have` of the proof that is proved in its place."""
    search = _Search(statement, session, precedents)
    with suppress(OutOfTime), session.timed(statement.heading.span):
        return search.repair()
    return search.left_open("no repair was found in time")


def _fails(formula: Term, world: World) -> bool:
    return certain_truth(formula, world, _EVALUATION)[0] is False


def _is_a_range(condition: Term) -> bool:
    is_general = condition.op in ("forall", "scope", "implies")
    return _is_a_range(condition.args[-1]) if is_general else condition.op in ("le", "lt")


def _tightest_first(edits: Sequence[Have], world: World) -> list[Have]:
    """Of those that mend that world. Many make an inequality true, but with room to spare."""

    def slack(edit: Have) -> Term:
        formula = edit.claim.formula
        return formula.args[1] - formula.args[0] if formula.op in ("le", "lt") else ZERO

    def compared(one: Have, other: Have) -> int:
        return _fails(le(slack(one), slack(other)), world) - _fails(
            le(slack(other), slack(one)), world
        )

    return sorted(
        (x for x in edits if not _fails(x.claim.formula, world)), key=cmp_to_key(compared)
    )


class _Search:
    def __init__(
        self, statement: Statement, session: Session, precedents: Precedents | None
    ) -> None:
        self._statement, self._precedents = statement, precedents
        earlier = None if precedents is None else EarlierLemmas(precedents)
        context = empty_context(routine_lemmas(session), earlier, [], seems_false)
        self._variables = [each for each in statement.premises if isinstance(each, Variable)]
        for each in self._variables:
            context = context.fixing(each.term).assuming(each.guard)
        self._bare = context
        self._assumed = [each for each in statement.premises if isinstance(each, Assume)]
        self._sources: dict[Term, Assume] = {}
        self._conditions: dict[Term, None] = {}
        self._shown: list[Theorem] = []
        self._clashing: frozenset[Term] = frozenset()

    def left_open(self, message: str) -> Judgement:
        return Judgement(gate.left_open(self._statement.heading, message))

    def _with(self, context: Context, *kinds: str) -> Context:
        """A paper's fact says that its own terms exist."""
        for each in self._assumed:
            if (each.label or "").startswith(kinds):
                owed = (
                    o
                    for o in each.claim.obligations
                    if o.formula.op != "forall" or o.kind == "convergence"
                )
                needed = [o.formula for o in owed if not self._is_trivial(o.formula)]
                for formula in (*needed, each.claim.formula):
                    if formula not in context.assumptions:
                        self._sources.setdefault(formula, each)
                        context = context.assuming(formula)
        return context

    def _is_trivial(self, formula: Term) -> bool:
        return (
            formula.op == "eq"
            and claims.proof_of(self._bare, formula, Depth.SIDE, _SIDE_WORK) is not None
        )

    def _defined(self, context: Context, claim: Claim) -> Context:
        for each in claim.obligations:
            if proof := claims.proof_of(context, each.formula, Depth.PLAIN, _SIDE_WORK):
                context = claims.with_means(context, [proof])
            else:
                self._conditions[each.formula] = None
                proof, context = kernel.assume(each.formula), context.assuming(each.formula)
            self._shown.append(proof)
        return context

    def step(self, effort: str) -> Judgement:
        claim = self._statement.claim
        firm = self._defined(self._with(self._bare, "fact"), claim)
        with suppress(TooLarge):
            if any(normal(each) is normal(claim.formula) for each in self._conditions):
                return self.left_open("this is itself a condition for its terms to be defined")
        if found := self._proved(firm, claim, Depth.PLAIN, _FIRST_WORK):
            return found
        full = self._with(firm, "range", "grant", "guess")
        for depth, work in ((Depth.PLAIN, _PLAIN_WORK), (Depth.STEP, _WORK.get(effort, 0))):
            if found := self._proved(full, claim, depth, work):
                is_firm = all(label.startswith("fact") for label in found.result.uses)
                return found if is_firm else self._proved(firm, claim, depth, work // 3) or found
            if effort == "glance":
                return self.left_open(_UNPROVED)
            if depth is Depth.PLAIN and (witness := self._witness(full, claim.formula, _QUICK)):
                return self._refuted(full, witness)
        if self._precedents and not claims.is_scalar(claim.formula):
            lookup = Lookup(self._precedents, full, claim)
            proof = lookup.quick_proof or (lookup.exact_proof() if effort == "thorough" else None)
            if proof and (found := self._judged(full, claim, proof)):
                return found
        return self.left_open(_UNPROVED)

    def repair(self) -> Judgement:
        claim, proof = self._statement.claim, self._statement.proof
        near = self._defined(self._with(self._bare, "fact", "range", "guess"), claim)
        full = self._with(near, "grant")
        witness = self._witness(full, claim.formula, _QUICK)
        if not (witness := witness or self._witness(full, claim.formula, refute.Effort.MODERATE)):
            return self.left_open("no witness was found")
        failed = self._refuted(full, witness)
        tried, worlds = 0, [witness.point]
        edits = proof.steps if proof and failed.result.verdict is Verdict.REFUTED else ()
        for step in _tightest_first([each for each in edits if isinstance(each, Have)], worlds[0]):
            formula = step.claim.formula
            if any(_fails(formula, world) for world in worlds[1:]):
                continue
            if other := self._witness(full, formula, _QUICK):
                worlds.append(other.point)
                continue
            if (tried := tried + 1) > _MOST_REPAIRS_TRIED:
                break
            known = len(self._conditions)
            context = self._defined(near, step.claim)
            # A new range, as for a negated term under a root, could leave no values at all.
            found = not any(map(_is_a_range, list(self._conditions)[known:]))
            contexts = dict.fromkeys((context, self._with(context, "grant")) if found else ())
            proofs = (self._proved(each, step.claim, Depth.STEP, _REPAIR_WORK) for each in contexts)
            if mended := next(filter(None, proofs), None):
                result = replace(
                    mended.result, witness=failed.result.witness, suggestion=step.label
                )
                return replace(mended, result=result)
        return failed

    def _witness(
        self, context: Context, formula: Term, effort: refute.Effort
    ) -> Counterexample | None:
        return claims.Refuter(context, formula, (), None).world(effort)

    def _proved(
        self, context: Context, claim: Claim, depth: Depth, work: int, retries: int = 2
    ) -> Judgement | None:
        budget = context.work.budget
        budget.cap = work
        proof = budget.on_one_goal(lambda: claims.proof_of(context, claim.formula, depth, work))
        budget.cap = float("inf")
        if proof is None or (found := self._judged(context, claim, proof)):
            return found if proof else None
        # What is only granted may contradict the rest. The last is the least likely to be meant.
        suspects = [f for f in context.assumptions if f in self._clashing and self._is_granted(f)]
        if not suspects or (retries := retries - 1) < 0:
            return None
        narrow = self._bare.not_resting_on(frozenset())
        for each in context.assumptions[len(narrow.assumptions) :]:
            narrow = narrow if each is suspects[-1] else narrow.assuming(each)
        return self._proved(narrow, claim, depth, work, retries)

    def _is_granted(self, formula: Term) -> bool:
        return formula in self._sources and not (self._sources[formula].label or "").startswith(
            "fact"
        )

    def _judged(self, context: Context, claim: Claim, proof: Theorem) -> Judgement | None:
        owed = {each.formula for each in claim.obligations}
        shown = [each for each in self._shown if each.formula in owed]
        needed = proof.hypotheses.union(*(each.hypotheses for each in shown))
        used = [
            each
            for each in context.assumptions
            if each in needed and each not in self._bare.assumptions
        ]
        if self._contradict(context, used):
            return None
        judgement = self._gate(used, claim, Finding(proof), shown)
        labels = (self._sources[each].label or "" for each in used if each in self._sources)
        granted = tuple(
            show(each) for each in used if each in self._conditions and each not in self._sources
        )
        result = replace(judgement.result, uses=tuple(dict.fromkeys(labels)), granted=granted)
        return replace(judgement, result=result)

    def _contradict(self, context: Context, used: Sequence[Term]) -> bool:
        """Whether they do each other, or a condition among them does what the paper says."""
        if not used:
            return False
        is_granted = any(
            each not in self._sources or (self._sources[each].label or "").startswith("guess")
            for each in used
        )
        firm = [f for f, source in self._sources.items() if (source.label or "").startswith("fact")]
        together = self._bare
        for each in dict.fromkeys([*used, *firm * is_granted]):
            together = together.assuming(each)
        falsity = claims.proof_of(together, FALSE, Depth.WIDE, _PLAIN_WORK)
        self._clashing = falsity.hypotheses if falsity else frozenset()
        return falsity is not None

    def _refuted(self, context: Context, witness: Counterexample) -> Judgement:
        assumed = [each for each in context.assumptions if each not in self._bare.assumptions]
        found = Finding(counterexample=witness, message="this is false")
        return self._gate(assumed, self._statement.claim, found, self._shown)

    def _gate(
        self, assumed: Sequence[Term], claim: Claim, found: Finding, shown: Sequence[Theorem]
    ) -> Judgement:
        premises: list[Variable | Assume] = [*self._typed()]
        premises += [Assume(None, Claim(each, (), claim.span), claim.span) for each in assumed]
        statement = replace(self._statement, premises=tuple(premises), claim=claim, proof=None)
        return gate.judge(statement, Evidence(found, tuple(shown)))

    def _typed(self) -> Iterator[Variable]:
        """Each dimension is a `nat`, which is all that a type here owes."""
        return (replace(each, obligations=()) for each in self._variables)
