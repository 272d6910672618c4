"""Jensen's inequality for a convex function, a norm or its square, wherever its two sides occur.

With `f(y)` and `sum[i](p(i) * f(x(i)))` in the goal, `y` may be a multiple of
`sum[i](p(i) * x(i))`, however it is spelt. The routine lemmas ask for that as a premise.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from whp.kernel.ring import normal, polynomial
from whp.kernel.rules import Theorem
from whp.prove.atoms import (
    LINEAR,
    by_moving_part,
    closed_parts,
    opaque_parts,
    operators,
    replaced,
    subterms,
)
from whp.prove.budget import Depth
from whp.prove.context import Context
from whp.prove.methods.operators import expand
from whp.prove.methods.store import Store
from whp.prove.operators.linear import operated
from whp.prove.vectors.equations import by_items
from whp.prove.vectors.ratios import Field, linear_form
from whp.prove.vectors.rewriting import Reach, by_law, length, rewriter
from whp.terms.build import ONE, eq, le, mean, mul, op
from whp.terms.linear import named, norm, scaled
from whp.terms.sorts import REAL
from whp.terms.term import Term, Unmeasurable, fun, var

_MOST_TRIED = 3
_INDEX, _PLACE = var("i'", REAL), var("k'", REAL)


class _Pair(NamedTuple):
    """A value at one point, and a sum or a mean of weighted values at others."""

    value: Term
    atom: Term
    points: Term  # a function, like the weights
    weights: Term
    power: int


def may_apply(store: Store) -> bool:
    return store.goal.op in ("le", "lt") and any(_pairs(store))


def at_averages(store: Store) -> bool:
    pairs = islice(_pairs(store), _MOST_TRIED)
    if is_new := store.add([_bound(store.context, pair) for pair in pairs], rounds=0):
        expand(store)
    return is_new


def has_an_average(atom: Term) -> bool:
    """Whether it is the mean of a function or a norm at a sum."""
    values = (part for part in subterms(atom) if part.op in ("apply", "norm"))
    return atom.op == "mean" and any("sum" in operators(value.args[-1]) for value in values)


def _pairs(store: Store) -> Iterator[_Pair]:
    context, atoms = store.context, operated(store.goal)
    for value in opaque_parts(store.goal) if atoms else ():
        is_convex = value.op == "apply" and _domain(context, value.args[0]) is not None
        if value.op == "norm" or is_convex:
            value = _with_its_point(store, value)
            for atom in atoms:
                if atom.op in operators(value) or _is_a_path(value, atom):
                    yield from _with_values(context, value, atom)


def _with_its_point(store: Store, value: Term) -> Term:
    """A paper gives its average a name, by an equation."""
    *function, y = value.args
    for fact in (each.formula for each in (*store.context.facts, *store.facts)):
        if fact.op == "eq" and fact.args[0] is y and operators(fact.args[1]) & LINEAR:
            return value.with_args((*function, fact.args[1]))
    return value


def _is_a_path(value: Term, atom: Term) -> bool:
    """Whether the vector may be the sum of the steps whose lengths are summed."""
    ends = [part for part in closed_parts(value) if part.op == "apply"]
    is_own = len(ends) == 2 and all(end.args[0] in atom.free for end in ends)
    return value.op == "norm" and atom.op == "sum" and is_own and ends[0].args[0] is ends[1].args[0]


def _domain(context: Context, f: Term) -> Term | None:
    """A set on which a fact says that the function is convex."""
    name, facts = named("convex", f.sort.args[0]), (fact.formula for fact in context.facts)
    return next((each.args[1] for each in facts if each.op == name and each.args[0] is f), None)


def _with_values(context: Context, value: Term, atom: Term) -> Iterator[_Pair]:
    if atom.op not in ("sum", "mean"):
        return
    x = context.fresh(atom.args[-1].sort.args[0])
    for term in by_moving_part(atom.args[-1](x), {x}):
        (factors,) = polynomial(term)
        calls = [f for f in factors if f.op == value.op and f.args[:-1] == value.args[:-1]]
        is_plain = len(calls) <= (2 if value.op == "norm" else 1) and len(set(calls)) == 1
        if is_plain and (atom.op == "sum" or len(calls) == len(factors)):
            weight = mul(*(factor for factor in factors if factor not in calls))
            with suppress(Unmeasurable):
                yield _Pair(value, atom, fun(x, calls[0].args[-1]), fun(x, weight), len(calls))


def _bound(context: Context, pair: _Pair) -> Theorem | None:
    *function, y = pair.value.args
    form = "convex" if function else ("norm", "square")[pair.power - 1]
    if form == "norm" and pair.atom.op == "sum" and (weight := pair.weights(_INDEX)).op == "abs":
        form, pair = "signed", pair._replace(weights=fun(_INDEX, weight.args[0]))
    own = [each for f in function for each in (f, _domain(context, f)) if each is not None]
    count = ONE if y.sort is REAL else length(context, y)
    values: list[Term] = [y, count, pair.points, *pair.atom.args[:-1]]
    law: Callable[..., tuple[Term, ...]]
    if pair.atom.op == "sum" and (scale := _scale(context, y, pair)) is not None:
        law, values = _for_a_sum, [*values, pair.weights, scale, *own]
    elif pair.atom.op == "mean" and y.sort is not REAL:  # else the tangent serves
        law, values = _for_a_mean, [*values, *own[:1]]
    else:
        return None
    if y.sort is not REAL:
        if (same := by_items(context, law(form, *values)[1])) is None:
            return None
        context.remember(same)
    return by_law(context, law, form, *values, depth=Depth.PLAIN)


def _scale(context: Context, y: Term, pair: _Pair) -> Term | None:
    """What `y` has of each weighted point."""
    weight = pair.weights(_INDEX)
    if y.sort is REAL:
        for atom in (each for each in operated(y) if each.op == "sum"):
            outer = by_moving_part(replaced(y, {atom: _PLACE}), {_PLACE}).get(_PLACE)
            inner = _share(atom.args[2](_INDEX), weight * pair.points(_INDEX))
            return None if outer is None or inner is None else outer * inner
        return None
    field = Field()
    for part, share in linear_form(field, rewriter(context, Reach.LINEAR).value(y)).items():
        if part.op == "vec" and (total := part.args[1](_PLACE)).op == "sum":
            item = total.args[2](_INDEX)
            term = item.args[0] if item.op == "item" else item
            inner = _share(term.args[0], weight) if term.op == "scaled" else ONE
            return None if inner is None else normal(field.written(share) * inner)
    return ONE


def _share(term: Term, unit: Term) -> Term | None:
    """The constant ratio of the parts of the two that move with the index."""
    mine, theirs = (by_moving_part(each, {_INDEX}) for each in (term, unit))
    moving = next((part for part in theirs if part is not ONE), ONE)
    return normal(mine[moving] / theirs[moving]) if moving in mine and moving in theirs else None


def _at(form: str, own: tuple[Term, ...], point: Term) -> Term:
    if form == "convex":
        return own[0](point)
    return op("pow", norm(point), 2) if form == "square" else norm(point)


def _for_a_sum(
    form: str, y: Term, count: Term, x: Term, low: Term, high: Term, p: Term, c: Term, *own: Term
) -> tuple[Term, ...]:
    def total(body: Term) -> Term:
        return op("sum", low, high, fun(_INDEX, body))

    term = scaled(p(_INDEX), x(_INDEX))
    mixed = (
        total(term)
        if y.sort is REAL
        else op("vec", count, fun(_PLACE, total(op("item", term, _PLACE))))
    )
    factor = {"convex": c, "square": c * c * total(p(_INDEX))}.get(form, op("abs", c))
    weight = op("abs", p(_INDEX)) if form == "signed" else p(_INDEX)
    claim = le(_at(form, own, y), factor * total(weight * _at(form, own, x(_INDEX))))
    properties = [op(named("convex", y.sort), *own)] if own else []
    return claim, eq(y, scaled(c, mixed)), *properties


def _for_a_mean(
    form: str, y: Term, count: Term, x: Term, law: Term, *own: Term
) -> tuple[Term, ...]:
    z = var("z", law.sort.args[0])
    centre = op("vec", count, fun(_PLACE, mean(z, law, op("item", x(z), _PLACE))))
    claim = le(_at(form, own, y), mean(z, law, _at(form, own, x(z))))
    return claim, eq(y, centre)
