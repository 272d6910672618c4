"""Whether one claim covers another: it assumes no more, leaves no more slack, fails no more often.

Asking the prover for the implication would not do, as any theorem implies a true one. So the two
are taken apart side by side, and only their corresponding parts are compared.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

from whp.kernel.ring import normal
from whp.prove import logic
from whp.prove.context import Context
from whp.results.changes import Difference
from whp.terms.build import ZERO, and_, eq, exists, implies, le, lt, not_, op, or_
from whp.terms.printing import show
from whp.terms.term import Term, fresh
from whp.workbench.diff import sides
from whp.workbench.diff.alignment import Opened, Part, instance, operands
from whp.workbench.diff.questions import Oracle, Shortfall, is_certain


@dataclass(frozen=True, slots=True)
class Covering:
    """Each method says why `strong` falls short of `weak`, if it does."""

    oracle: Oracle
    strong_name: str
    spare: tuple[Term, ...] = ()  # variables of `weak` for which `strong` has had no use so far

    def shortfall(self, context: Context, strong: Part, weak: Part) -> Shortfall:
        ours, theirs = _plain(strong.formula), _plain(weak.formula)
        strong, weak = replace(strong, formula=ours), replace(weak, formula=theirs)
        ops = {ours.op, theirs.op}
        if ours is theirs:
            return []
        if theirs.op == "and" or (ours.op == "and" and theirs.op not in ("forall", "implies")):
            return self._conjunctions(context, ours, theirs)
        if ops & {"forall", "implies"}:
            return self._universals(context, strong, weak)
        if "whp" in ops:
            return self._likely(context, strong, weak)
        if sides.is_inequality(ours) and sides.is_inequality(theirs):
            return self._inequalities(context, ours, theirs)
        if sides.is_equation(ours) and (sides.is_inequality(theirs) or sides.is_equation(theirs)):
            return self._equation(context, ours, theirs)
        if logic.is_existential(ours) and logic.is_existential(theirs):
            return self._existentials(context, ours, theirs)
        if "or" in ops:
            return [
                reason
                for option in operands("or", ours)
                for reason in self._best(context, [(option, t) for t in operands("or", theirs)])
            ]
        return self._unlike(context, ours, theirs)

    def _universals(self, context: Context, strong: Part, weak: Part) -> Shortfall:
        theirs = Opened.of(weak, context.variables)
        context = _under(context, theirs.variables, theirs.premises)
        pool = (*theirs.variables, *self.spare)
        ours = instance(Opened.of(strong, context.variables), theirs, pool)
        # A variable with no counterpart must have a value, and is then left arbitrary.
        own = [x for x in ours.variables if x in ours.whole.free]
        about_own = [each for each in ours.premises if not each.free.isdisjoint(own)]
        needs = [each for each in ours.premises if each not in about_own]
        if about_own:
            needs.append(reduce(lambda body, x: exists(x, body), reversed(own), and_(*about_own)))
        found: Shortfall = []
        for need in needs:
            if need not in context.assumptions:
                message = f"{self.strong_name} assumes more: {show(need)}"
                found += self.oracle.require(context, need, message)
                context = context.assuming(need)
        inner = replace(self, spare=tuple(x for x in pool if x not in ours.whole.free))
        inside = inner.shortfall(_under(context, own, about_own), ours.body, theirs.body)
        if any(x.sort.kind == "fn" and x in ours.body.formula.free for x in own):
            inside = [replace(each, witness=None) for each in inside]  # another function might do
        return found + inside

    def _likely(self, context: Context, strong: Part, weak: Part) -> Shortfall:
        """A claim that is no `whp` counts as one that never fails."""
        ours, theirs = strong.formula, weak.formula
        laws = [each.args[1] for each in (ours, theirs) if each.op == "whp"]
        spent, allowed = (each.args[0] if each.op == "whp" else ZERO for each in (ours, theirs))
        message = f"{self.strong_name} allows more failure: {show(spent)} against {show(allowed)}"
        found = self.oracle.require(context, le(spent, allowed), message)
        law = laws[-1]
        if law.sort is not laws[0].sort or not self.oracle.proves(context, eq(laws[0], law)):
            message = f"{self.strong_name} says less by drawing from {show(laws[0])}, not {show(law)}"
            return [*found, Difference(message, self.oracle.witness(context, implies(ours, theirs)))]
        if theirs.op != "whp" and not found:  # almost surely is not surely
            return self._unlike(context, ours, theirs)
        point = law.sort.args[0]
        x = fresh("S" if point.kind == "seq" else "x", point, *context.variables)
        size = [eq(op("len", x), law.args[1])] if law.op == "draws" else []
        bodies = (
            replace(each, formula=each.formula.args[2](x)) if each.formula.op == "whp" else each
            for each in (strong, weak)
        )
        return found + self.shortfall(_under(context, [x], size), *bodies)

    def _inequalities(self, context: Context, ours: Term, theirs: Term) -> Shortfall:
        at_most = lt if (ours.op, theirs.op) == ("le", "lt") else le
        shared = sides.shared_side(ours, theirs)
        if shared is None and (scaled := self._rescaled(context, ours, theirs)) is not None:
            ours, shared = scaled, sides.shared_side(scaled, theirs)
        if shared is None:
            pair = sides.slack(ours), sides.slack(theirs)
            goal = at_most(*pair)
        else:
            pair = ours.args[1 - shared], theirs.args[1 - shared]
            goal = at_most(*pair[:: -1 if shared else 1])
        if normal(pair[0]) is normal(pair[1]) and at_most is lt:
            message = f"{self.strong_name} allows equality in {show(theirs)}"
        else:
            message = f"{self.strong_name} leaves more slack: {show(pair[0])} against {show(pair[1])}"
        return self.oracle.require(context, goal, message)

    def _rescaled(self, context: Context, ours: Term, theirs: Term) -> Term | None:
        """Ours in the units of theirs, if both of its sides were multiplied by something."""
        for factor in sides.factors(ours, theirs):
            scaled = [factor * side for side in ours.args]
            equal = [self.oracle.proves(context, eq(*p)) for p in zip(scaled, theirs.args, strict=True)]
            # A new number on one side is an edit of that side, and no change of units.
            if (any if factor.free else all)(equal) and self.oracle.proves(context, lt(0, factor)):
                return ours.with_args(tuple(theirs.args[i] if equal[i] else scaled[i] for i in (0, 1)))
        return None

    def _equation(self, context: Context, ours: Term, theirs: Term) -> Shortfall:
        left, right = ours.args
        if sides.is_inequality(theirs):
            return self._best(context, [(le(left, right), theirs), (le(right, left), theirs)])
        gap, other = sides.slack(ours), sides.slack(theirs)
        # Any two true equations have the same gap, so that counts only if it does not cancel.
        if normal(gap) is not ZERO and normal(gap) in (normal(other), normal(-other)):
            return []
        message = f"{self.strong_name} does not claim {show(theirs)}"
        if (scaled := self._rescaled(context, ours, theirs)) is not None:
            left, right = scaled.args
        same = [and_(*map(eq, pair, theirs.args)) for pair in ((left, right), (right, left))]
        if any(self.oracle.proves(context, each) for each in same):
            return []
        return self.oracle.require(context, or_(*same), message)

    def _existentials(self, context: Context, ours: Term, theirs: Term) -> Shortfall:
        sort = ours.args[0].args[0].sort.args[0]
        if sort is not theirs.args[0].args[0].sort.args[0]:
            return self._unlike(context, ours, theirs)
        x = fresh("x", sort, *context.variables)
        (our_range, our_body), (their_range, their_body) = (_sought(f, x) for f in (ours, theirs))
        context = _under(context, [x], [our_range])
        message = f"{self.strong_name} does not claim a value with {show(their_range)}"
        found = self.oracle.require(context, their_range, message)
        return found + self.shortfall(context.assuming(their_range), Part(our_body), Part(their_body))

    def _conjunctions(self, context: Context, ours: Term, theirs: Term) -> Shortfall:
        given, wanted = ([*map(_plain, operands("and", each))] for each in (ours, theirs))
        kept = {*map(normal, given)} & {*map(normal, wanted)}
        found: Shortfall = []
        for goal in wanted:
            *premises, outline = sides.outlines([*given, goal])
            bare = _under(Context(context.work), (), premises)
            if normal(goal) in kept or self.oracle.proves(bare, outline):
                continue
            # One that both versions have is no stand-in for a claim about something else.
            rivals = [g for g in given if normal(g) not in kept or _are_related(g, goal)]
            reasons = self._best(context, [(rival, goal) for rival in rivals])
            if not rivals or (is_certain(reasons) and all(normal(g) in kept for g in rivals)):
                witness = reasons[0].witness if reasons else self.oracle.witness(bare, outline)
                reasons = [Difference(f"{self.strong_name} does not claim {show(goal)}", witness)]
            found += reasons
        return found

    def _best(self, context: Context, pairs: Sequence[tuple[Term, Term]]) -> Shortfall:
        """It is enough that one pair is covered, so a failure is certain only if all are."""
        failures = []
        for ours, theirs in sorted(pairs, key=lambda pair: not _are_related(*pair)):
            failures.append(self.shortfall(context, Part(ours), Part(theirs)))
            if not failures[-1]:
                return []
        return min(failures, key=is_certain, default=[])

    def _unlike(self, context: Context, ours: Term, theirs: Term) -> Shortfall:
        """With no parts to compare, only their outlines can show that one gives the other."""
        given, goal = sides.outlines([ours, theirs])
        bare = Context(context.work).assuming(given)
        if self.oracle.proves(bare, goal):
            return []
        witness = self.oracle.witness(context, implies(ours, theirs))
        is_loosened = sides.is_inequality(ours) and sides.is_equation(theirs)
        if witness is None and (is_loosened or (given.free and given.free == goal.free)):
            witness = self.oracle.witness(bare, goal)
        return [Difference(f"{self.strong_name} does not claim {show(theirs)}", witness)]


def _under(context: Context, variables: Sequence[Term], premises: Sequence[Term]) -> Context:
    return reduce(Context.assuming, premises, reduce(Context.fixing, variables, context))


def _plain(formula: Term) -> Term:
    """With no `not` in front of an inequality or of another `not`."""
    if formula.op == "not" and (inner := formula.args[0]).op in ("le", "lt", "not"):
        if inner.op == "not":
            return _plain(inner.args[0])
        return (lt if inner.op == "le" else le)(*inner.args[::-1])
    return formula


def _sought(existential: Term, x: Term) -> tuple[Term, Term]:
    """The range of an `exists`, and what it says of `x`."""
    body = existential.args[0].args[0](x)
    guard, denial = body.args if body.op == "implies" else (and_(), body)
    return guard, _plain(not_(denial))


def _are_related(one: Term, other: Term) -> bool:
    if not all(sides.is_inequality(each) or sides.is_equation(each) for each in (one, other)):
        return False
    if "eq" in (one.op, other.op):
        return any(normal(a) is normal(b) and a.free for a in one.args for b in other.args)
    shared = sides.shared_side(one, other)
    same_slack = normal(sides.slack(one)) is normal(sides.slack(other))
    return (shared is not None and bool(one.args[shared].free)) or (
        same_slack and bool(normal(sides.slack(one)).free)
    )
