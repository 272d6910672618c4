"""The search: show a gap where it is least, and the sign of its slope on the way from there."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from whp.kernel import rules as kernel
from whp.kernel.ring import normal, to_term
from whp.kernel.rules import Theorem
from whp.prove import logic, scalar
from whp.prove.derivatives.boxes import by_boxes
from whp.prove.derivatives.circle import on_the_circle
from whp.prove.derivatives.forms import forms_of
from whp.prove.derivatives.mean_value import between, inside, rises, slope_of
from whp.prove.derivatives.plans import Curve, Plan, cut_for, plans_for
from whp.prove.derivatives.points import Points
from whp.prove.scalar import Effort
from whp.prove.scalar.branch import Branch, search, taken_apart
from whp.prove.scalar.budget import Budget, Exhausted
from whp.prove.scalar.facts import EQUAL, STRICT, Closed, Fact, compared, needs_of
from whp.prove.scalar.normal_form import NormalForm
from whp.prove.scalar.reading import CHOICES, atoms_in, is_tractable
from whp.prove.scalar.signs import Signs, meaning
from whp.terms.build import FALSE, ZERO, and_, le, lt, not_, op
from whp.terms.sorts import REAL
from whp.terms.term import Term, scope, var

_ROUNDS = 6
_MOST_PLANS = 3  # for one gap
_MOST_SPLITS = 8
_WORK, _WORK_ON_FORMS = 1_500_000, 120_000
_COST_OF_FAILURE = {Effort.QUICK: 4_000, Effort.NORMAL: 60_000, Effort.FULL: 600_000}
_COST_OF_POINTS, _COST_OF_PLANS = 20_000, 100_000

Facts = Sequence[Theorem]


class Descent:
    """All its proofs draw on one budget."""

    def __init__(self) -> None:
        self._budget = Budget(_WORK)
        self._moved = 0

    def prove(self, facts: Facts, goal: Term, rounds: int = _ROUNDS) -> Theorem | None:
        if self._budget.left < 0 or not is_tractable(goal):
            return None
        branch = Branch(Budget(_WORK_ON_FORMS), meaning)
        known = [part for fact in facts for part in taken_apart(fact)]
        with suppress(Exhausted):
            return search(branch, known, goal, partial(self._next_case, goal, rounds))
        return None

    def _by_algebra(self, facts: Facts, goal: Term, effort: Effort) -> Theorem | None:
        self._budget.spend(_COST_OF_FAILURE[Effort.QUICK])
        proof = scalar.prove([*facts, *on_the_circle(goal)], goal, effort)
        if proof is None:
            self._budget.spend(_COST_OF_FAILURE[effort])
        return proof

    def _next_case(self, goal: Term, rounds: int, branch: Branch) -> Term | None:
        """See `branch.Theory`. It splits until the goal is smooth, and then closes the branch."""
        denial = branch.known[normal(not_(goal))]
        given = [fact for fact in branch.literals if fact is not denial]
        formulas = [fact.formula for fact in given]
        self._budget.spend(_COST_OF_POINTS)
        points = Points(formulas, goal.free)
        if points.meet([denial.formula]):
            return None
        form = NormalForm(Signs(branch.fork()))
        form.solve(fact for fact in given if fact.relation == EQUAL)
        simple = form.simplified(denial)
        form.tableau.add(simple)
        may_split = branch.guesses < _MOST_SPLITS
        branch.guesses += 1
        boundaries = [case for case, is_boundary in form.doubts.items() if is_boundary]
        # A root can be squared as it is, but a logarithm must be taken apart first.
        urgent = _choices(branch, goal) + (boundaries if _has_logarithm(goal) else [])
        if may_split and urgent:
            return urgent[0]

        facts = [fact.theorem for fact in given]
        _close_by(self._by_algebra(facts, goal, Effort.NORMAL), denial, branch)
        if not points:
            return None
        forms = forms_of(simple, [form.simplified(f) for f in given if f.relation], form)
        for plan in islice(plans_for(forms, formulas, points, form), _MOST_PLANS if rounds else 0):
            if falsity := self._follow(facts, plan, rounds - 1):
                raise Closed(Fact(FALSE, falsity, needs_of(branch.known.values())))
        self._budget.spend(_COST_OF_PLANS)
        _close_by(by_boxes(facts, goal), denial, branch)
        if may_split and boundaries:
            return boundaries[0]
        if may_split and (cut := cut_for(to_term(simple.gap), formulas)) is not None:
            return cut
        if rounds < _ROUNDS:  # the caller has tried this on the goal itself
            _close_by(self._by_algebra(facts, goal, Effort.FULL), denial, branch)
        return None

    def _follow(self, facts: Facts, plan: Plan, rounds: int) -> Theorem | None:
        """`false`, by showing the gap that the plan's curve denies."""
        curve = plan.curve
        is_strict = curve.denial.relation != STRICT
        # A gap that must be positive either starts so, or leaves 0 with a slope that is not.
        claim = partial(lt if is_strict and not plan.is_tight else le, ZERO)
        starts = []
        for place in plan.places:
            if (start := self.prove(facts, claim(curve.at(place)), rounds)) is None:
                return None
            starts.append(start)
        if len(plan.places) == 1:
            relation = "lt" if is_strict and plan.is_tight else "le"
            above = self._above_least(facts, curve, plan.places[0], relation, rounds)
        else:
            above = self._above_an_end(facts, curve, plan.places[0], plan.places[1], rounds)
        if above is None:
            return None
        about_x = [fact for fact in facts if curve.x in fact.formula.free and plan.is_tight]
        known = [*starts, *above, *(about_x if is_strict else ()), curve.denial.theorem]
        return scalar.prove(known, FALSE, Effort.QUICK)

    def _above_least(
        self, facts: Facts, curve: Curve, place: Term, relation: str, rounds: int
    ) -> Facts | None:
        """That the gap is at least its value at the place, on each side that x may be on."""
        x, found = curve.x, []
        for low, high, way in ((place, x, curve.gap), (x, place, -curve.gap)):
            order = self._by_algebra(facts, op(relation, low, high), Effort.QUICK)
            if order is None and self._by_algebra(facts, le(high, low), Effort.QUICK):
                continue
            known = order or kernel.assume(op(relation, low, high))
            if (proof := self._rises(facts, x, way, known, rounds)) is None:
                return None
            if order:
                return [proof]
            found.append(kernel.discharge(known.formula, proof))
        return found

    def _above_an_end(
        self, facts: Facts, curve: Curve, low: Term, high: Term, rounds: int
    ) -> Facts | None:
        """A concave gap has risen all the way from one end, or falls all the way to the other."""
        x, slope, found = curve.x, scope(curve.x, curve.slope), []
        for ends, way in (((low, x), 1), ((x, high), -1)):
            order = self._by_algebra(facts, le(*ends), Effort.QUICK)
            case, z = le(0, curve.slope * way), self._new_variable()
            there = _moved_facts(facts, x, z, inside(ends[0], z, ends[1]))
            nearer = self._by_algebra(there, le(*(z, x)[::way]), Effort.QUICK)
            steeper = nearer and self._rises(there, x, -curve.slope, nearer, rounds)
            if order is None or steeper is None:
                return None
            sign = scalar.prove([steeper, kernel.assume(case)], le(0, slope(z) * way), Effort.QUICK)
            proof = sign and self._by_sign(facts, scope(x, curve.gap * way), z, order, sign)
            if proof is None:
                return None
            found.append(kernel.discharge(case, proof))
        return found

    def _rises(
        self, facts: Facts, x: Term, term: Term, order: Theorem, rounds: int
    ) -> Theorem | None:
        """That the term is no less with the right side of `order` for x than with the left."""
        z, curve = self._new_variable(), scope(x, term)
        low, high = order.formula.args
        there = _moved_facts(facts, x, z, inside(low, z, high))
        sign = self.prove(there, op(order.formula.op, 0, slope_of(curve(z), z)[0]), rounds)
        return sign and self._by_sign(facts, curve, z, order, sign)

    def _by_sign(
        self, facts: Facts, curve: Term, z: Term, order: Theorem, sign: Theorem
    ) -> Theorem | None:
        low, high = order.formula.args
        there = [*facts, kernel.assume(between(low, z, high))]
        conditions, proofs = slope_of(curve(z), z)[1], []
        for condition in dict.fromkeys(conditions):
            # A denominator in normal form is nearly always positive.
            forms = [lt(0, condition.args[0].args[0])] if condition.op == "not" else []
            shown = (self._by_algebra(there, each, Effort.NORMAL) for each in (*forms, condition))
            if (proof := next(filter(None, shown), None)) is None:
                return None
            proofs.append(proof)
        smooth = scalar.prove(proofs, and_(*conditions), Effort.QUICK)
        return smooth and rises(curve, z, order, smooth, sign)

    def _new_variable(self) -> Term:
        self._moved += 1
        return var(f"moved'{self._moved}", REAL)


def _close_by(proof: Theorem | None, denial: Fact, branch: Branch) -> None:
    if proof:
        falsity = logic.clash(proof, denial.theorem)
        raise Closed(Fact(FALSE, falsity, needs_of(branch.known.values())))


def _choices(branch: Branch, goal: Term) -> list[Term]:
    """The splits that give a value to an `abs`, `min`, `max` or `if` of the goal."""
    choices = {atom for atom in atoms_in(normal(goal)) if atom.op in CHOICES}
    clauses = (clause for clause in branch.clauses if choices & set(atoms_in(clause.formula)))
    return [branch.open_options(clause)[0] for clause in clauses]


def _has_logarithm(goal: Term) -> bool:
    return any(atom.op in ("ln", "log2", "kl", "pow") for atom in atoms_in(normal(goal)))


def _moved_facts(facts: Facts, x: Term, z: Term, where: Term) -> Facts:
    """The facts, where z is, and those bounds on x that hold of z, strictly if they can."""
    known = [*facts, *logic.split(kernel.assume(where))]
    moved: list[Theorem] = []
    for fact in facts:
        gap, relation = compared(normal(fact.formula))
        if relation and (x,) in gap:
            there = scope(x, to_term(gap))(z)
            proofs = (scalar.prove(known, each(0, there), Effort.QUICK) for each in (lt, le))
            moved += islice(filter(None, proofs), 1)
    return [*known, *moved]
