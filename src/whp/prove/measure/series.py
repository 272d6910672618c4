"""Infinite sums that converge: geometric and telescoping ones, and those that they dominate."""

from __future__ import annotations

from collections.abc import Iterator

from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import flattened, is_opaque, parts
from whp.prove.context import Context, Depth
from whp.prove.laws import by_law
from whp.prove.measure.bounds import Bounder
from whp.prove.measure.integrability import smaller_multiple
from whp.terms.build import ONE, and_, le, mul, op, whole
from whp.terms.sorts import REAL
from whp.terms.term import Term, fun, substitute

_SHIFTS = (1, 0, 2)


def prove_summable(context: Context, goal: Term) -> Theorem | None:
    """The factors that make the terms fall must have a tail, and the others a bound."""
    first, function = goal.args
    i = context.fresh(REAL)
    factors = flattened("mul", function(i))
    falling = mul(*(factor for factor in factors if _may_fall(factor, i)))
    rest = mul(*(factor for factor in factors if not _may_fall(factor, i)))
    for tail in _tails(falling, i, first) if falling is not ONE else ():
        if context.use("dominated_series", first, fun(i, falling), tail, depth=Depth.PLAIN):
            break
    else:
        return None
    if (found := context.known(goal)) is not None:
        return found
    among = and_(whole(i), le(first, i))
    size = Bounder(context.fixing(i).assuming(among), frozenset([i])).magnitude(rest)
    if size is None:
        return None
    most = size.formula.args[1].args[1]
    context.remember(logic.close(i, among, by_law(smaller_multiple, [rest, most, falling], size)))
    return context.use("comparison_test", first, function, fun(i, falling), most)


def about_series(context: Context, atom: Term) -> list[Theorem]:
    """The value of a series of non-negative terms, or else what bounds it."""
    first, function = atom.args
    i = context.fresh(REAL)
    term = function(i)

    def by(lemma: str, *values: Term) -> Theorem | None:
        return context.use(lemma, first, function, *values, depth=Depth.PLAIN)

    if (ratio := _ratio(term, i)) is not None:
        value = by("geometric_series", ratio)
        return [] if value is None else [value]
    found = [by("series_above_first_term")]
    if not any(is_opaque(part) and i in part.free for part in parts(term)):
        for shift in _SHIFTS:
            tail = fun(i, term * (i + shift))
            if (value := by("telescoping_series", tail, tail(first) * (first + 2))) is not None:
                return [value]
        found.append(by("series_below_tail", _power_tail(term, i, first)))
    return list(filter(None, found))


def _may_fall(factor: Term, i: Term) -> bool:
    wavy = (p for p in parts(factor) if is_opaque(p) or p.op in ("sin", "cos", "if"))
    is_sign = factor.op == "pow" and normal(factor.args[0]) is normal(-ONE)
    return i in factor.free and not is_sign and not any(i in part.free for part in wavy)


def _tails(term: Term, i: Term, first: Term) -> Iterator[Term]:
    """Functions whose value at `i` may bound the sum of the sizes from there on."""
    factors = (_ratio(factor, i) for factor in flattened("mul", term))
    if ratios := [ratio for ratio in factors if ratio is not None]:
        yield fun(i, term / (ONE - mul(*ratios)))
        yield fun(i, op("abs", term) / (ONE - op("abs", mul(*ratios))))
    else:
        yield _power_tail(term, i, first)
        yield fun(i, term * (i + 1) * 4)


def _power_tail(term: Term, i: Term, first: Term) -> Term:
    return fun(i, term * (i - first + 1) * 2)


def _ratio(term: Term, i: Term) -> Term | None:
    """Of the next term to this one, if by its form that does not depend on `i`."""
    if i not in term.free:
        return ONE
    if term.op in ("mul", "inv"):
        ratios = [ratio for arg in term.args if (ratio := _ratio(arg, i)) is not None]
        return normal(term.with_args(tuple(ratios))) if len(ratios) == len(term.args) else None
    if term.op not in ("pow", "exp"):
        return None
    slope = normal(substitute(term.args[-1], {i: i + 1}) - term.args[-1])
    ratio = normal(term.with_args((*term.args[:-1], slope)))
    return None if i in ratio.free else ratio
