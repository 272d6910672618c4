"""Proved bounds on a term that do not depend on some of its variables.

This is interval arithmetic with terms for ends. It gives the range of a mean or a sum, and it is
how a bounded term is known to be integrable.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

from whp.kernel import rules as kernel
from whp.kernel.certificates import negated, witness_property
from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import is_opaque, opaque_parts
from whp.prove.context import Context, Depth, pieces
from whp.prove.instances import bounding_instances, instances
from whp.prove.laws import Law, by_law
from whp.prove.measure.averages import Average
from whp.prove.measure.events import Drawing
from whp.prove.rules import Source
from whp.prove.scalar import Effort
from whp.terms.build import ONE, ZERO, add, and_, eq, exists, if_, in_range, le, lt, mul, op
from whp.terms.sorts import REAL
from whp.terms.term import Term, fun, number, scope, var

_BINDING = ("mean", "sum", "sup")
_SMALL = ("tanh", "sin", "cos", "var")
_INCREASING = ("exp", "ln", "sqrt", "floor", "ceil")


@dataclass(frozen=True)
class Bounder:
    context: Context
    avoid: frozenset[Term]

    def bound(self, term: Term, above: bool) -> Theorem | None:
        """|- term <= b if `above`, else |- b <= term, where b has no variable to avoid."""
        if self.avoid.isdisjoint(term.free):
            return by_law(_itself, [term])
        key = ("bound", term, above, self.avoid)
        return self.context.once(key, lambda: self._find(term, above), None)

    def magnitude(self, term: Term) -> Theorem | None:
        """|- -m <= term and term <= m."""
        high = self.bound(term, above=True)
        low = high and self.bound(term, above=False)
        if low is None or high is None:
            return None
        ends = [_end(low, False), _end(high, True)]
        if all(end.op == "num" for end in ends):
            most = number(max(-ends[0].data, ends[1].data))
            sides = [self._weaken(low, -most, False), self._weaken(high, most, True)]
            return logic.conjoin([side for side in sides if side is not None])
        return by_law(_within, [term, *ends], low, high)

    def _find(self, term: Term, above: bool) -> Theorem | None:
        methods = (self._from_facts, self.from_parts, self._from_trial)
        if not is_opaque(term):
            methods = (self.from_parts, self._from_facts, self._from_trial)
        for method in methods:
            if (found := method(term, above)) is not None:
                return logic.restate(found, _ordered(term, normal(_end(found, above)), above))
        return None

    def _weaken(self, theorem: Theorem, end: Term, above: bool) -> Theorem | None:
        step = self.context.prove(_ordered(_end(theorem, above), end, above))
        return step and _chain(theorem, step, above)

    def _from_facts(self, term: Term, above: bool) -> Theorem | None:
        """The tightest known numeral, or else the first known bound that leads to one that fits."""
        known = list(self.stated(term, above))
        numeric = [fact for fact in known if _end(fact, above).op == "num"]
        if numeric:
            return min(numeric, key=lambda fact: _end(fact, above).data * (1 if above else -1))
        known.sort(key=lambda fact: not self.avoid.isdisjoint(_end(fact, above).free))
        for fact in known:
            end = _end(fact, above)
            # Going under a binder from a fact, and not from the term, might never end.
            if any(
                a.op in _BINDING and not self.avoid.isdisjoint(a.free) for a in opaque_parts(end)
            ):
                continue
            if (further := self.bound(end, above)) is not None:
                return _chain(fact, further, above)
        return None

    def stated(self, term: Term, above: bool) -> Iterator[Theorem]:
        """The bounds that the facts give for this very term, whatever variables they have."""
        context, focus = self.context, opaque_parts(term)[:1] if is_opaque(term) else ()
        facts = list(context.facts)
        if term.args and not focus:
            facts += [part for each in bounding_instances(context, term) for part in pieces(each)]
        for rule in (*context.rules, *context.work.toolbox.rules) if focus else ():
            if rule.source is not Source.CITED and any(t.op == term.op for t in rule.triggers):
                found = instances(context, rule, focus, focus, Depth.SIDE)
                facts += [part for instance in found for part in pieces(instance)]
        for fact in facts:
            formula = fact.formula
            sides = formula.args[0].args[::-1] if formula.op == "not" else formula.args
            relation = (formula.args[0] if formula.op == "not" else formula).op
            if formula.op == "eq" or relation in ("le", "lt"):
                for mine, other in (
                    [sides, sides[::-1]] if relation == "eq" else [sides if above else sides[::-1]]
                ):
                    if mine.free >= term.free and normal(mine) is normal(term):
                        claim = _ordered(term, normal(other), above)
                        if (proof := context.arithmetic([fact], claim, Effort.QUICK)) is not None:
                            yield proof

    def _from_trial(self, term: Term, above: bool) -> Theorem | None:
        """Try 0 and then 1 or -1, which settles the functions whose range is known."""
        if is_opaque(term) or (above and term.op not in _SMALL):
            return None
        for end in (ZERO, ONE if above else -ONE) if term.op in _SMALL else (ZERO,):
            if (found := self.context.scalar(_ordered(term, end, above), Effort.QUICK)) is not None:
                return found
        return None

    def from_parts(self, term: Term, above: bool) -> Theorem | None:
        match term.op:
            case "add":
                return self._sum(term, above)
            case "mul":
                return self._product(term, above)
            case "if":
                return self._choice(term, above)
            case "abs" | "min" | "max" | "cosh" | "sinh" | "log2":
                return self._rewritten(kernel.unfold(term), above)
            case "pow":
                return self._power(term, above)
            case "mean" | "sum":
                return self._average(term, above)
            case "prod":
                return self._factors(term, above)
            case "sup":
                return self._supremum(term, above)
            case "kl":
                return self._divergence(term, above)
            case "inv":
                return self._through(term, above, rising=False)
        return self._through(term, above, rising=True) if term.op in _INCREASING else None

    def _rewritten(self, equation: Theorem, above: bool) -> Theorem | None:
        if (found := self.bound(equation.formula.args[1], above)) is None:
            return None
        hole = var("hole'", equation.formula.args[0].sort)
        place = scope(hole, _ordered(hole, _end(found, above), above))
        return kernel.rewrite(logic.symmetric(equation), place, found)

    def _sum(self, term: Term, above: bool) -> Theorem | None:
        total = by_law(_itself, [ZERO])
        for part in term.args:
            if (found := self.bound(part, above)) is None:
                return None
            total = by_law(_add, [*total.formula.args, *found.formula.args], total, found)
        return total

    def _product(self, term: Term, above: bool) -> Theorem | None:
        fixed = [factor for factor in term.args if self.avoid.isdisjoint(factor.free)]
        moving = [factor for factor in term.args if factor not in fixed]
        first, second = (mul(*fixed), mul(*moving)) if fixed else (moving[0], mul(*moving[1:]))
        for positive in (True, False) if fixed else ():
            sign = self.context.prove(_ordered(ZERO, first, positive))
            if sign and (found := self.bound(second, above == positive)):
                law = _scale if positive else _scale_down
                return by_law(law, [first, *found.formula.args], sign, found)
        sign = self.context.prove(le(0, first))
        signs = [sign, sign and self.context.prove(le(0, second))]
        if signs[0] and signs[1]:
            if not above:
                return by_law(_product_sign, [first, second], signs[0], signs[1])
            a, b = self.bound(first, True), self.bound(second, True)
            if a is None or b is None:
                return None
            return by_law(_product, [*a.formula.args, *b.formula.args], signs[0], signs[1], a, b)
        a = self.magnitude(first)
        if a is None or (b := self.magnitude(second)) is None:
            return None
        terms = [*a.formula.args[1].args, *b.formula.args[1].args]
        return logic.split(by_law(_signed_product, terms, a, b))[above]

    def _power(self, term: Term, above: bool) -> Theorem | None:
        base, exponent = term.args[0], normal(term.args[1])
        if exponent.op == "num" and exponent.data.q == 1 and 1 <= exponent.data <= 8:
            if not above and exponent.data.p % 2 == 0:
                return None
            return self._rewritten(kernel.equate(term, mul(*[base] * int(exponent.data.p))), above)
        if self.avoid.isdisjoint(exponent.free):
            for rising in (True, False):
                if self.context.prove(_ordered(ZERO, exponent, rising)) is not None:
                    return self._through(term, above, rising)
        if self.context.prove(lt(0, base)) is None:
            return None
        equation = self.context.prove(eq(term, op("exp", exponent * op("ln", base))), Depth.PLAIN)
        return equation and self._rewritten(equation, above)

    def _through(self, term: Term, above: bool, rising: bool) -> Theorem | None:
        """Bound a monotone function by its value at an end of its first argument's range."""
        if (inner := self.bound(term.args[0], above == rising)) is None:
            return by_law(_exp_sign, term.args) if term.op == "exp" and not above else None
        if term.op == "exp":
            return by_law(_exp_rises, inner.formula.args, inner)
        low = inner.formula.args[0]
        strict = term.op in ("ln", "inv") or not rising
        sign = self.context.prove(lt(0, low) if strict else le(0, low))
        if sign is None:
            return None
        end = term.with_args((_end(inner, above == rising), *term.args[1:]))
        return self.context.scalar(_ordered(term, end, above), Effort.NORMAL, [inner, sign])

    def _divergence(self, term: Term, above: bool) -> Theorem | None:
        if (inside := self.context.prove(_are_coins(*term.args), Depth.PLAIN)) is None:
            return None
        found = logic.split(by_law(_divergence_range, term.args, inside))[above]
        further = self.bound(_end(found, above), above)
        return further and _chain(found, further, above)

    def _choice(self, term: Term, above: bool) -> Theorem | None:
        test, branches = term.args[0], []
        for case, equation in zip(
            (test, op("not", test)), logic.split(kernel.axiom("branch", term)), strict=True
        ):
            if (decided := self.context.known(case)) is not None:
                return self._rewritten(kernel.apply(equation, decided), above)
        for case, value in zip((test, negated(test)), term.args[1:], strict=True):
            found = replace(self, context=self.context.assuming(case)).bound(value, above)
            if found is None:
                return None
            branches.append(kernel.discharge(case, found))
        ends = [branch.formula.args[1].args[above] for branch in branches]
        if test.op == "not":  # the law is stated for a test and its `not`
            restated = op("implies", op("not", test), branches[1].formula.args[1])
            again = self.context.arithmetic([branches[1]], restated, Effort.QUICK)
            branches[1] = again or branches[1]
        either = by_law(_either(above), [*term.args, *ends], *branches)
        for inner, outer in (ends, ends[::-1]):
            if self.context.prove(_ordered(inner, outer, above)) is not None:
                return self._weaken(either, outer, above) or either
        return either

    def _factors(self, term: Term, above: bool) -> Theorem | None:
        context, function = self.context, term.args[2]
        if not context.work.toolbox.has("product_size"):
            return None
        i = context.fresh(REAL)
        among = in_range(i, *term.args[:2])
        size = Bounder(context.fixing(i).assuming(among), self.avoid | {i}).magnitude(function(i))
        if size is None:
            return None
        context.remember(logic.close(i, among, size))
        ends = context.use("product_size", *term.args, size.formula.args[1].args[1])
        if ends is None:
            return None
        found = logic.split(ends)[above]
        further = self.bound(_end(found, above), above)
        return further and _chain(found, further, above)

    def _supremum(self, term: Term, above: bool) -> Theorem | None:
        among, value = term.args
        x = self.context.fresh(among.sort.args[0])
        inner = self.context.fixing(x).assuming(among(x))
        bounder = Bounder(inner, self.avoid | {x})
        top = bounder.bound(value(x), above=True)
        near = top and bounder.bound(value(x), above)
        some = near and self.context.prove(exists(x, among(x)))
        if top is None or near is None or some is None:
            return None
        end, member = _end(top, True), kernel.assume(witness_property(some.formula, x))
        least = logic.use(kernel.axiom("supremum", term), end, logic.close(x, among(x), top), x)
        near = logic.cut(logic.restate(member, among(x)), near)
        claim = _ordered(term, _end(near, above), above)
        proof = inner.arithmetic([least, member, near], claim, Effort.QUICK)
        return proof and logic.eliminate(some, x, proof)

    def _average(self, term: Term, above: bool) -> Theorem | None:
        context, average, function = self.context, Average.of(term), term.args[-1]
        leave: Callable[[Theorem], Theorem | None]
        if average.kind == "mean":
            drawing = Drawing.typical(context, term.args[0], function)
            x, inner, leave = drawing.x, drawing.inside, drawing.leave
        else:
            x = context.fresh(average.points)
            among = in_range(x, *average.over)
            inner, leave = context.fixing(x).assuming(among), partial(logic.close, x, among)
        found = Bounder(inner, self.avoid | {x}).bound(function(x), above)
        if found is None or (throughout := leave(found)) is None:
            return None
        context.remember(throughout)
        end = _end(found, above)
        flat = average.use(context, "constant", end, depth=Depth.SIDE)
        pair = (function, fun(x, end)) if above else (fun(x, end), function)
        if (
            flat is None
            or (ordered := average.use(context, "monotone", *pair, depth=Depth.SIDE)) is None
        ):
            return None
        hole = var("hole'", end.sort)
        result = kernel.rewrite(flat, scope(hole, _ordered(term, hole, above)), ordered)
        further = self.bound(normal(_end(result, above)), above)
        return further and _chain(result, further, above)


def _ordered(term: Term, end: Term, above: bool) -> Term:
    return le(term, end) if above else le(end, term)


def _end(bound: Theorem, above: bool) -> Term:
    return bound.formula.args[above]


def _chain(near: Theorem, far: Theorem, above: bool) -> Theorem:
    low, high = (near, far) if above else (far, near)
    return by_law(_transitive, [*low.formula.args, high.formula.args[1]], low, high)


def _itself(a: Term) -> list[Term]:
    return [le(a, a)]


def _transitive(a: Term, b: Term, c: Term) -> list[Term]:
    return [le(a, b), le(b, c), le(a, c)]


def _add(a: Term, b: Term, c: Term, d: Term) -> list[Term]:
    return [le(a, b), le(c, d), le(add(a, c), add(b, d))]


def _scale(c: Term, a: Term, b: Term) -> list[Term]:
    return [le(0, c), le(a, b), le(c * a, c * b)]


def _scale_down(c: Term, a: Term, b: Term) -> list[Term]:
    return [le(c, 0), le(a, b), le(c * b, c * a)]


def _product_sign(a: Term, b: Term) -> list[Term]:
    return [le(0, a), le(0, b), le(0, a * b)]


def _product(a: Term, top_a: Term, b: Term, top_b: Term) -> list[Term]:
    return [le(0, a), le(0, b), le(a, top_a), le(b, top_b), le(a * b, top_a * top_b)]


def between(value: Term, most: Term) -> Term:
    return and_(le(-most, value), le(value, most))


def _signed_product(a: Term, top_a: Term, b: Term, top_b: Term) -> list[Term]:
    return [between(a, top_a), between(b, top_b), between(a * b, top_a * top_b)]


def _within(a: Term, low: Term, high: Term) -> list[Term]:
    return [le(low, a), le(a, high), between(a, op("max", -low, high))]


def _exp_sign(a: Term) -> list[Term]:
    return [le(0, op("exp", a))]


def _exp_rises(a: Term, b: Term) -> list[Term]:
    return [le(a, b), le(op("exp", a), op("exp", b))]


def _are_coins(q: Term, p: Term) -> Term:
    return and_(le(0, q), le(q, 1), lt(0, p), lt(p, 1))


def _divergence_range(q: Term, p: Term) -> list[Term]:
    divergence, top = op("kl", q, p), -op("ln", p) - op("ln", ONE - p)
    return [_are_coins(q, p), and_(le(0, divergence), le(divergence, top))]


@cache
def _either(above: bool) -> Law:
    def law(test: Term, yes: Term, no: Term, if_yes: Term, if_no: Term) -> list[Term]:
        outer = op("max" if above else "min", if_yes, if_no)
        return [
            op("implies", test, _ordered(yes, if_yes, above)),
            op("implies", op("not", test), _ordered(no, if_no, above)),
            _ordered(if_(test, yes, no), outer, above),
        ]

    return law
