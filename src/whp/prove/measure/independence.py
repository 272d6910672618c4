"""Means over a sample that the independence of its draws turns into means over single draws."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from whp.kernel import rules as kernel
from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import around, opaque_parts, parts
from whp.prove.context import Context, Depth
from whp.prove.measure.bounds import Bounder
from whp.terms.build import ONE, ZERO, eq, lt, mean, op
from whp.terms.sorts import REAL
from whp.terms.term import Term, Unmeasurable, fun, var


def by_two_draws(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    """Restate a mean that looks at just two draws as a mean of a mean."""
    for atom in opaque_parts(goal) if context.work.toolbox.has("pair_of_draws") else ():
        is_sample = atom.op == "mean" and atom.args[0].op == "draws"
        if is_sample and (equation := _over_two_draws(context, atom)) is not None:
            place = around(goal, atom)
            proof = context.prove(place(equation.formula.args[1]), depth)
            return proof and kernel.rewrite(logic.symmetric(equation), place, proof)
    return None


def _over_two_draws(context: Context, atom: Term) -> Theorem | None:
    law, function = atom.args
    sample = context.fresh(law.sort.args[0])
    items = [
        part for part in parts(function(sample)) if part.op == "item" and part.args[0] is sample
    ]
    if len(items) != 2:
        return None
    x = context.fixing(sample).fresh(sample.sort.args[0])
    y = context.fixing(sample).fixing(x).fresh(x.sort)
    for early, late in (items, items[::-1]):
        body = _replaced(function(sample), {early: x, late: y}.get)
        places = early.args[1], late.args[1]
        if any(sample in term.free for term in (body, *places)):
            return None
        if context.prove(lt(*places)) is None:
            continue
        if (
            size := Bounder(
                context.fixing(sample).fixing(x).fixing(y), frozenset([x, y])
            ).magnitude(body)
        ) is None:
            return None
        context.remember(logic.generalise_all([x, y], size))
        pair, most = fun(x, fun(y, body)), size.formula.args[1].args[1]
        found = context.use("pair_of_draws", *law.args, *places, pair, most)
        return found and logic.restate(found, eq(atom, found.formula.args[1]))
    return None


def by_rounds(context: Context, atom: Term) -> Theorem | None:
    """The mean of a sum or a product over the rounds, if each has one mean whatever the past."""
    law, function = atom.args
    sample = context.fresh(law.sort.args[0])
    body = function(sample)
    if body.op not in ("sum", "prod") or body.args[0] is not ONE:
        return None
    if normal(body.args[1]) is not normal(law.args[1]):
        return None
    t, past, x = var("round'", REAL), var("past'", sample.sort), var("draw'", sample.sort.args[0])
    names = {normal(op("prefix", sample, t - 1)): past, op("item", sample, t): x}
    try:
        step = _replaced(body.args[2](t), lambda part: names.get(_plain(part)))
        steps, each = fun(t, fun(past, fun(x, step))), mean(x, law.args[0], step)
    except Unmeasurable:
        return None
    if sample in step.free:
        return None
    lemma, fair = ("mean_of_steps", ZERO) if body.op == "sum" else ("mean_of_factors", ONE)
    value = each if each.free.isdisjoint((t, past)) else fair
    return context.use(lemma, *law.args, steps, value, depth=Depth.PLAIN)


def _plain(term: Term) -> Term:
    return normal(term) if term.op in ("prefix", "item") else term


def _replaced(term: Term, new: Callable[[Term], Term | None]) -> Term:
    @cache
    def walk(part: Term) -> Term:
        found = new(part)
        return part.with_args(tuple(map(walk, part.args))) if found is None else found

    return walk(term)
