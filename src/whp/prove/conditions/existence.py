"""That a mean, a series or an integral exists: from a bound, a lemma, its parts, or another.

`integrable[x ~ D](sin(x) * f(x) + 1)` comes down to `integrable[x ~ D](f(x))`: the sum splits, a
constant has a mean, and a bounded factor does no harm.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from whp.kernel.ring import normal, polynomial, to_term
from whp.kernel.rules import Theorem
from whp.prove import logic, order
from whp.prove.atoms import EXISTENCE, flattened
from whp.prove.budget import Depth
from whp.prove.conditions.ranges import Ranges
from whp.prove.context import Context, pieces
from whp.prove.instances import extensions, instances, routine_instances
from whp.prove.lemmas.index import Role
from whp.prove.lemmas.matching import matches
from whp.prove.lemmas.rules import Source
from whp.prove.operators.linear import Inside, Operator, by_parts
from whp.prove.operators.normal_form import normalised
from whp.prove.scalar import Effort
from whp.prove.scalar.abstraction import with_unknowns
from whp.prove.vectors.rewriting import with_dimensions
from whp.terms.build import ONE, ZERO, add, le, mul, op
from whp.terms.sorts import REAL
from whp.terms.term import Term, fun, number

_CHOICES = ("abs", "min", "max", "if")


def is_existence(formula: Term) -> bool:
    return formula.op in EXISTENCE.values()


class Existence:
    def __init__(self, context: Context, goal: Term, depth: Depth) -> None:
        self.context, self.goal, self.depth = context, goal, depth
        self.operator = Operator.of(goal)
        self.function = self.operator.function(goal)
        self.x = context.fresh(self.operator.points)
        self.body = self.function(self.x)

    def prove(self) -> Theorem | None:
        context = self.context
        if self.x not in (value := normal(self.body)).free and self.operator.kind == "mean":
            self.operator.constant(context, value)
            return context.known(self.goal)
        is_cited = any(
            r.source is Source.CITED and r.concludes(self.goal.op) for r in context.rules
        )
        middle = [self._from_parts, self._by_rule][:: -1 if is_cited else 1]
        methods = [self._stated, self.scaled, *middle]
        if self.operator.kind != "mean":  # few of these have room for a constant
            methods = [self._stated, self._by_rule, self._from_parts]
        methods += [self._from_stronger_facts, self._from_normal_form, self._from_another]
        return next(filter(None, (method() for method in methods)), None)

    def _stated(self) -> Theorem | None:
        """It may be an instance of a fact, known under a condition, or with equal terms in it."""
        rules = (r for r in self.context.rules if r.conclusion.op == self.goal.op)
        for rule in (rule for rule in rules if rule.source is Source.LOCAL):
            for fact in instances(self.context, rule, [self.goal], (), Depth.SIDE):
                if normal(fact.formula) is normal(self.goal):
                    return logic.restate(fact, self.goal)
        said = (part for f in self.context.facts for part in (f.formula, *f.formula.args))
        is_said = any(part.op == self.goal.op for part in said)
        return self.context.scalar(self.goal, Effort.QUICK) if is_said else None

    def _first(self, found: Iterator[Theorem]) -> Theorem | None:
        proofs = (self.context.scalar(self.goal, Effort.QUICK, [each]) for each in found)
        return next(filter(None, proofs), None)

    def _by_rule(self) -> Theorem | None:
        return self._first(self._of_facts()) or self._first(self._of_lemmas())

    def _around(self) -> list[Term]:
        facts = (fact.formula for fact in reversed(self.context.facts))
        value, law = self.operator(self.function), self.goal.args[0]
        if law.op == "uniform":  # as a fact about an interval would put it
            value = op("integrable_on", *law.args, self.function)
        return [self.goal, value, *facts]

    def _of_facts(self) -> Iterator[Theorem]:
        for rule in reversed(self.context.rules):
            if rule.concludes(self.goal.op):
                around = self._around()
                for each in instances(self.context, rule, around[:2], around, self.depth):
                    yield from pieces(each)

    def _of_lemmas(self) -> Iterator[Theorem]:
        for role in (Role.PLAIN, Role.DEAR):
            yield from routine_instances(self.context, self.goal, self._around(), self.depth, role)

    def _from_stronger_facts(self) -> Theorem | None:
        """By a lemma that asks for more of the same. That must be given, or this would not end."""

        def given(premise: Term, _: int = 0) -> Theorem | None:
            if premise.op == "and":
                proofs = list(filter(None, map(given, premise.args)))
                return logic.conjoin(proofs, premise) if len(proofs) == len(premise.args) else None
            if (known := self.context.known(premise)) or not is_existence(premise):
                return known or self.context.prove(premise)
            other = Existence(self.context, premise, Depth.SIDE)
            return other._first(other._of_facts())

        for use in self.context.work.index.uses(self.goal, Role.CIRCULAR):
            rule = use.rule
            starts, facts = matches(use.trigger, self.goal, rule.given), self._around()[2:]
            ways = (each for start in starts for each in extensions(rule, start, rule.clues, facts))
            ways = (with_dimensions(self.context, rule, each) for each in ways)
            for binding in filter(rule.is_complete, ways):
                if (found := rule.enter(rule.at_spaces(binding), binding, given)) is not None:
                    return logic.restate(found, self.goal)
        return None

    def dominated(self, inside: Inside, smaller: Theorem | None) -> Theorem | None:
        """From |- abs(f(x)) <= abs(g(x)) inside, if the value at `g` exists."""
        if smaller is None:
            return None
        larger = fun(inside.x, smaller.formula.args[1].args[0])
        if self.context.prove(self.operator.exists(larger), self.depth) is None:
            return None
        if (surely := inside.leave(smaller)) is None:
            return None
        self.context.remember(surely)
        return self._is_below(larger, Depth.SIDE)

    def _is_below(self, larger: Term, depth: Depth) -> Theorem | None:
        found = self.operator.dominated(self.context, self.function, larger, depth)
        return found and logic.restate(found, self.goal)

    def scaled(self, kept: Term = ONE, rest: Term | None = None) -> Theorem | None:
        """The body is `kept` times a `rest` that is bounded."""
        rest = self.body if rest is None else rest
        inside = self.operator.inside(self.context, self.function, self.depth)
        size = Ranges(inside.context, frozenset([inside.x])).magnitude(rest)
        if size is None:
            return None
        inside.context.remember(size)
        most = size.formula.args[1].args[1]
        return self.dominated(inside, inside.context.use(_smaller_multiple, rest, most, kept))

    def _from_parts(self) -> Theorem | None:
        x, body = self.x, self.body
        if body.op in _CHOICES:
            return self._from_branches()
        factors = flattened("mul", body)
        moving = [factor for factor in factors if x in factor.free]
        combinations = []
        if body.op == "add":
            combinations.append(([(ONE, fun(x, part)) for part in body.args], ZERO))
        elif len(moving) < len(factors) and body is not ONE:
            constant = mul(*(factor for factor in factors if x not in factor.free))
            combinations.append(([(constant, fun(x, mul(*moving)))], ZERO))
        is_scaled = body.op == "pow" and any(
            x not in f.free for f in flattened("mul", normal(body))
        )
        if normal(body).op == "add" or is_scaled:
            combinations.append(by_parts(body, x))
        for combination in combinations:
            self.operator.combine(self.context, combination, self.depth)
            if (found := self.context.known(self.goal)) is not None:
                return found
        for place in range(len(factors)) if len(moving) == len(factors) > 1 else ():
            if found := self.scaled(factors[place], mul(*factors[:place], *factors[place + 1 :])):
                return found
        return self._from_everywhere() if self.operator.is_restricted else None

    def _from_branches(self) -> Theorem | None:
        body, inside = self.body, self.operator.inside(self.context, self.function)
        for value in body.args if body.op == "min" else ():  # the smaller alone may do
            if found := self.dominated(
                inside, inside.context.scalar(_below(body, value), Effort.NORMAL)
            ):
                return found
        values = [arg for arg in body.args if arg.sort is REAL and arg is not ZERO]
        larger = values[0] if len(values) == 1 else add(*(op("abs", value) for value in values))
        quick = partial(self.context.arithmetic, effort=Effort.QUICK)
        named = [arg for arg in body.args if arg.args]
        return self.dominated(inside, with_unknowns(named, [], _below(body, larger), quick))

    def _from_everywhere(self) -> Theorem | None:
        """What exists over the whole space exists over a part."""
        whole = Existence(self.context, self.goal, self.depth)
        whole.operator, whole.function = self.operator.unrestricted, self.goal.args[-1]
        whole.body = whole.function(self.x)
        return whole._from_branches()

    def _from_normal_form(self) -> Theorem | None:
        if self.depth is Depth.SIDE:
            return None
        inside = self.operator.inside(self.context, self.function)
        equation = normalised(inside.context, self.body, Depth.SIDE)
        if equation is None:
            return None
        return self.dominated(
            inside, order.weakened(logic.rewritten(equation, op("abs", self.body)))
        )

    def _from_another(self) -> Theorem | None:
        """From a function that dominates this one, or differs from it by one that has a value."""
        context, operator, x, depth = self.context, self.operator, self.x, self.depth
        if depth is Depth.SIDE:
            return None
        stated = [f.formula for f in (*context.cited, *reversed(context.facts), *self._of_facts())]
        stated = [f.args[1] if f.op == "implies" else f for f in stated]
        others = [operator.function(f) for f in stated if is_existence(f) and operator.takes(f)]
        for other in dict.fromkeys(others):
            mine, theirs = polynomial(self.body), polynomial(other(x))
            shared = next((m for m in mine if m in theirs and any(x in a.free for a in m)), None)
            if shared is not None:
                ratio = number(mine[shared] / theirs[shared])
                rest = fun(x, to_term(polynomial(self.body - ratio * other(x))))
                if operator.combine(context, ([(ratio, other), (ONE, rest)], ZERO), depth.lower):
                    return context.known(self.goal)
        ranges = Ranges(operator.inside(context, self.function).context, frozenset())
        tops = (
            top for term in (op("abs", self.body), self.body) for top in ranges.stated(term, True)
        )
        others += [fun(x, top.formula.args[1]) for top in tops if x not in top.formula.rough]
        # A higher moment dominates a lower one only where it is above 1. So for a root.
        is_root = self.body.op in ("sqrt", "ln")
        higher = [other for other in others if is_root or other(x).op in ("pow", "exp")]
        others += [fun(x, ONE + op("abs", other(x))) for other in higher]
        for other in dict.fromkeys(others):
            smaller = operator.throughout(x, _below(self.body, other(x)))
            if context.prove(smaller, Depth.PLAIN) and (
                found := self._is_below(other, depth.lower)
            ):
                return found
        return None


def _below(small: Term, large: Term) -> Term:
    return le(op("abs", small), op("abs", large))


def _smaller_multiple(a: Term, most: Term, b: Term) -> Term:
    return _below(a * b, most * b)
