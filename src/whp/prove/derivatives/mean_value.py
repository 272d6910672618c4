"""A function whose derivative is not negative does not fall. This comes from the axioms alone."""

from __future__ import annotations

from functools import cache

from whp.kernel import axioms
from whp.kernel import rules as kernel
from whp.kernel.calculus import derivative
from whp.kernel.rules import Theorem
from whp.prove import logic, scalar
from whp.prove.laws import by_law
from whp.terms.build import (
    ONE,
    TRUE,
    ZERO,
    and_,
    eq,
    everything,
    forall,
    if_,
    ind,
    le,
    lt,
    mean,
    op,
    variables,
    whp,
)
from whp.terms.sorts import REAL, fn
from whp.terms.term import Term, fun, scope, var

a, b, z, hole = variables("a b z hole")
f = var("f", fn(REAL, REAL))
_LAW = op("uniform", a, b)


def slope_of(term: Term, x: Term) -> tuple[Term, list[Term]]:
    """The derivative, and the conditions under which the term is smooth."""
    conditions: list[Term] = []
    return derivative(term, x, conditions), conditions


def inside(low: Term, x: Term, high: Term) -> Term:
    return and_(lt(low, x), lt(x, high))


def between(low: Term, x: Term, high: Term) -> Term:
    return and_(le(low, x), le(x, high))


def rises(curve: Term, x: Term, order: Theorem, smooth: Theorem, sign: Theorem) -> Theorem:
    """|- curve(low) <= curve(high), from |- low <= high.

    `smooth` has the conditions of `slope_of` for an x `between` the ends, and `sign` says that the
    slope is at least 0 at an x `inside` them.
    """
    low, high = order.formula.args
    schema = kernel.axiom("calculus", curve, low, high)
    premise = logic.conjoin([order, logic.close(x, between(low, x, high), smooth)])
    exists, increase = logic.split(kernel.apply(schema, premise))
    integral = increase.formula.args[0]
    everywhere = logic.close(x, inside(low, x, high), sign)
    positive = logic.use(_integral_sign(), *integral.args, order, exists, everywhere)
    return by_law(_by_increase, (integral, curve(low), curve(high)), positive, increase)


def _by_increase(integral: Term, start: Term, end: Term) -> list[Term]:
    return [le(0, integral), eq(integral, end - start), le(start, end)]


def _plainly(goal: Term, *facts: Theorem) -> Theorem:
    theorem = scalar.prove(facts, goal, scalar.Effort.NORMAL)
    assert theorem is not None, f"the facts do not give {goal}"
    return theorem


def _axiom(name: str, *arguments: Term | Theorem) -> Theorem:
    return logic.use(kernel.instantiate(kernel.axiom(name), {axioms.X: REAL}), *arguments)


def _surely(pointwise: Theorem) -> Theorem:
    """What holds of every z holds almost surely."""
    meaning = kernel.axiom("likely", whp(0, z, _LAW, pointwise.formula))
    some_event = meaning.formula.args[1]
    whole = logic.congruent(_plainly(eq(ind(TRUE), 1)), scope(hole, mean(z, _LAW, hole)))
    holds = kernel.generalise(z, kernel.discharge(TRUE, pointwise))
    wanted = logic.witness_property(some_event, everything(REAL))
    shown = _plainly(wanted, whole, _axiom("mean_constant", _LAW, ONE), holds)
    exhibited = logic.exhibit(some_event, everything(REAL), shown)
    return logic.convert(logic.symmetric(meaning), exhibited)


def _same_mean(other: Term, exists: Theorem) -> Theorem:
    """A function that is `f` inside the interval has a mean, and it is that of `f`."""
    apart = kernel.assume(lt(a, b))
    laws = [_axiom("uniform_mean", a, b, each, apart) for each in (f, other)]
    weighted = [law.formula.args[0].args[1].args[0] for law in laws]
    agree = kernel.generalise(z, _plainly(eq(weighted[0](z), weighted[1](z)), apart))
    same = kernel.apply(kernel.axiom("extensionality", *weighted), agree)
    h = var("h", f.sort)
    on_line = ("integrable_on_line", "integral_on_line")
    alike = [logic.congruent(same, scope(h, op(name, h))) for name in on_line]
    goal = and_(op("integrable", _LAW, other), eq(op("mean", _LAW, other), op("mean", _LAW, f)))
    return _plainly(goal, *laws, *alike, exists, apart)


@cache
def _integral_sign() -> Theorem:
    """An integrand that is not negative inside the interval has an integral that is not."""
    integral, zero = op("integral", a, b, f), fun(z, ZERO)
    premises = le(a, b), op("integrable_on", a, b, f), forall(z, le(0, f(z)), inside(a, z, b))
    order, exists, sign = map(kernel.assume, premises)
    patched = fun(z, if_(inside(a, z, b), f(z), 1))
    same = _same_mean(patched, logic.unfold(exists))
    above = _surely(_plainly(le(0, patched(z)), kernel.specialise(sign, z)))
    means = _axiom("mean_monotone", _LAW, zero, patched), _axiom("mean_constant", _LAW, ZERO)
    positive = kernel.discharge(lt(a, b), _plainly(le(0, op("mean", _LAW, f)), same, above, *means))
    theorem = _plainly(le(0, integral), positive, order, kernel.unfold(integral))
    for premise in reversed(premises):
        theorem = kernel.discharge(premise, theorem)
    for x in (f, b, a):
        theorem = kernel.generalise(x, theorem)
    return theorem
