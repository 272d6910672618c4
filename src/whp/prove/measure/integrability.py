"""Showing that a mean exists: by a bound, from the parts, or from a mean known to exist."""

from __future__ import annotations

from functools import cache

from whp.kernel.ring import normal, polynomial, to_term
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import flattened
from whp.prove.context import Context, Depth, pieces
from whp.prove.instances import instances
from whp.prove.laws import Law, by_law
from whp.prove.measure.averages import Average, by_parts, combine
from whp.prove.measure.bounds import Bounder, between
from whp.prove.measure.events import Drawing
from whp.prove.rules import Source
from whp.prove.scalar import Effort
from whp.terms.build import ONE, ZERO, add, le, mul, op, whp
from whp.terms.sorts import REAL
from whp.terms.term import Term, fun, number


def prove_integrable(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    law, function = goal.args
    x = context.fresh(law.sort.args[0])
    if x not in normal(function(x)).free:
        context.use("mean_constant", law, normal(function(x)))
        return context.known(goal)
    is_cited = any(r.source is Source.CITED and r.gives_integrability for r in context.rules)
    middle = (_by_rule, _from_parts) if is_cited else (_from_parts, _by_rule)
    methods = (_stated, _bounded, *middle, _from_another, _mild_pole)
    return next(filter(None, (method(context, goal, depth) for method in methods)), None)


def _stated(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    """It may be known under a condition, or with equal terms in it."""
    relevant = any(
        part.op == "integrable" for f in context.facts for part in (f.formula, *f.formula.args)
    )
    return context.scalar(goal, Effort.QUICK) if relevant else None


def _by_rule(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    for instance in _instances(context, goal, depth):
        if (found := context.scalar(goal, Effort.QUICK, [instance])) is not None:
            return found
    return None


def _instances(context: Context, goal: Term, depth: Depth) -> list[Theorem]:
    focus = [goal, op("mean", *goal.args)]
    around = [*focus, *(fact.formula for fact in reversed(context.facts))]
    return [
        piece
        for rule in (*reversed(context.rules), *context.work.toolbox.rules)
        if rule.gives_integrability
        for instance in instances(context, rule, focus, around, depth)
        for piece in pieces(instance)
    ]


def _dominated(
    context: Context, goal: Term, drawing: Drawing, smaller: Theorem, depth: Depth
) -> Theorem | None:
    """The goal, from |- abs(f(x)) <= abs(g(x)) at a typical point, if `g` is integrable."""
    larger = fun(drawing.x, smaller.formula.args[1].args[0])
    if context.prove(op("integrable", drawing.law, larger), depth) is None:
        return None
    if (surely := drawing.leave(smaller)) is None:
        return None
    context.remember(surely)
    context.use("mean_dominated", *goal.args, larger)
    return context.known(goal)


def _bounded(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    return _scaled(context, goal, None, depth)


def _scaled(context: Context, goal: Term, index: int | None, depth: Depth) -> Theorem | None:
    """All factors are bounded but the one at `index`, which is integrable."""
    drawing = Drawing.typical(context, goal.args[0], goal.args[1], depth)
    body = goal.args[1](drawing.x)
    factors = list(flattened("mul", body))
    kept = ONE if index is None else factors.pop(index)
    rest = body if index is None else mul(*factors)
    size = Bounder(drawing.inside, frozenset([drawing.x])).magnitude(rest)
    if size is None:
        return None
    smaller = by_law(smaller_multiple, [rest, size.formula.args[1].args[1], kept], size)
    return _dominated(context, goal, drawing, smaller, depth)


def _from_parts(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    law, function = goal.args
    x = context.fresh(law.sort.args[0])
    body = function(x)
    if body.op in ("abs", "min", "max", "if"):
        return _from_branches(context, goal, depth)
    factors = flattened("mul", body)
    moving = [factor for factor in factors if x in factor.free]
    combinations = []
    if body.op == "add":
        combinations.append(([(ONE, fun(x, part)) for part in body.args], ZERO))
    elif len(moving) < len(factors):
        constant = mul(*(factor for factor in factors if x not in factor.free))
        combinations.append(([(constant, fun(x, mul(*moving)))], ZERO))
    if normal(body).op == "add":
        combinations.append(by_parts(body, x))
    for combination in combinations:
        combine(context, Average("mean", (law,)), combination, depth)
        if (found := context.known(goal)) is not None:
            return found
    indices = range(len(factors)) if len(moving) == len(factors) > 1 else ()
    return next(filter(None, (_scaled(context, goal, i, depth) for i in indices)), None)


def _from_branches(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    law = goal.args[0]
    drawing = Drawing(context, law, context.fresh(law.sort.args[0]), ())
    body = goal.args[1](drawing.x)
    return _dominated(context, goal, drawing, by_law(_no_larger(body.op), body.args), depth)


def _from_another(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    """From a known integrable function that dominates this one, or differs by an integrable one."""
    if depth is Depth.SIDE:
        return None
    law, function = goal.args
    x = context.fresh(law.sort.args[0])
    stated = [fact.formula for fact in (*context.cited, *reversed(context.facts))]
    stated += [instance.formula for instance in _instances(context, goal, depth)]
    stated = [f.args[1] if f.op == "implies" else f for f in stated]
    others = [
        f.args[1] for f in stated if f.op == "integrable" and normal(f.args[0]) is normal(law)
    ]
    for other in dict.fromkeys(others):
        mine, theirs = polynomial(function(x)), polynomial(other(x))
        shared = next((m for m in mine if m in theirs and any(x in a.free for a in m)), None)
        if shared is not None:
            ratio = number(mine[shared] / theirs[shared])
            rest = fun(x, to_term(polynomial(function(x) - ratio * other(x))))
            combination = ([(ratio, other), (ONE, rest)], ZERO)
            if combine(context, Average("mean", (law,)), combination, depth.lower) is not None:
                return context.known(goal)
    tops = Bounder(context.fixing(x), frozenset()).stated(function(x), above=True)
    others += [fun(x, top.formula.args[1]) for top in tops if x not in top.formula.rough]
    # A higher moment dominates a lower one only where it is above 1.
    others += [fun(x, ONE + op("abs", other(x))) for other in others if other(x).op == "pow"]
    for other in dict.fromkeys(others):
        smaller = whp(0, x, law, le(op("abs", function(x)), op("abs", other(x))))
        if context.prove(smaller, Depth.PLAIN) is not None:
            found = context.use("mean_dominated", law, function, other, depth=depth.lower)
            if found is not None:
                return logic.restate(found, goal)
    return None


def _mild_pole(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    if depth < Depth.WIDE or normal(goal.args[0]) is not op("uniform", 0, 1):
        return None
    return context.use("mild_pole_has_a_mean", goal.args[1], depth=Depth.PLAIN)


def _below(small: Term, large: Term) -> Term:
    return le(op("abs", small), op("abs", large))


def smaller_multiple(a: Term, most: Term, b: Term) -> list[Term]:
    return [between(a, most), _below(a * b, most * b)]


@cache
def _no_larger(name: str) -> Law:
    def law(*args: Term) -> list[Term]:
        sizes = [op("abs", arg) for arg in args if arg.sort is REAL]
        return [_below(op(name, *args), args[0] if name == "abs" else add(*sizes))]

    return law
