"""Stationary points and thresholds, in SymPy. Floats sort the candidates, and prove nothing."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import sympy

from whp.workbench.derive.limited import Formula

_POINTS = 24
_STEP = 1e-4
_KINKS = (sympy.Min, sympy.Max)


@dataclass(frozen=True, slots=True)
class Threshold:
    """An inequality holds where `x >= value`, or else where `x <= value`."""

    value: Formula
    is_least: bool
    is_exact: bool = True  # and fails beyond it
    is_tight: bool = True  # its sides are equal at the value
    positive: tuple[Formula, ...] = ()  # what it takes to be positive
    # Each `(a, b, y)` for which it rests on `a*ln(y) + b <= y`.
    logarithms: tuple[tuple[Formula, Formula, Formula], ...] = ()
    steps: tuple[tuple[Formula, str, Formula], ...] = ()  # comparisons that lead to it
    stronger: tuple[Formula, str, Formula] | None = None  # what was solved in its place


def minimisers(f: Formula, x: Formula) -> list[Formula]:
    """The points that are a local minimum for some values of the rest, the likeliest first."""
    equations = [sympy.diff(each, x) for each in _branches(f, x)]
    for kink in sorted(f.atoms(*_KINKS), key=str):
        equations += [a - b for a, b in combinations(kink.args, 2) if kink.has(x)]
    equations += [each.args[0] for each in sorted(f.atoms(sympy.Abs), key=str) if each.has(x)]

    def is_minimum(below: float, at: float, above: float) -> bool:
        return bool(at <= below and at <= above and (at < below or at < above))

    return _likeliest([root for each in equations for root in _roots(each, x)], f, x, is_minimum)


def _branches(f: Formula, x: Formula) -> Iterator[Formula]:
    kinks = sorted((each for each in f.atoms(*_KINKS, sympy.Abs) if each.has(x)), key=str)
    if not kinks:
        yield f
        return
    kink = kinks[0]
    for each in (kink.args[0], -kink.args[0]) if isinstance(kink, sympy.Abs) else kink.args:
        yield from _branches(f.xreplace({kink: each}), x)


def _roots(e: Formula, x: Formula) -> list[Formula]:
    """With false ones among them."""
    top = sympy.factor_terms(sympy.numer(sympy.together(e)))
    top = sympy.Mul(*(each for each in sympy.Mul.make_args(top) if not each.is_positive))
    if not top.has(x):
        return []
    try:
        found = sympy.solve(top, x, check=False, simplify=False, cubics=False, quartics=False)
    except NotImplementedError:
        return []
    return [each for each in found if not each.has(sympy.LambertW, sympy.I, sympy.RootOf, x)]


def _likeliest(
    candidates: Sequence[Formula],
    f: Formula,
    x: Formula,
    accepts: Callable[[float, float, float], bool],
) -> list[Formula]:
    """Those at which the values of `f` just below, at and just above are ever accepted."""
    counts = dict.fromkeys(candidates, 0)
    for point in _points(f, x):
        for each in counts:
            at = _number(each, point)
            if at is not None and not (x.is_positive and at <= 0):
                near = (at + k * _STEP * (abs(at) or 1) for k in (-1, 0, 1))
                values = [_number(f, {**point, x: sympy.Float(y, 40)}) for y in near]
                counts[each] += None not in values and accepts(*values)
    return sorted(filter(counts.get, counts), key=lambda each: -counts[each])


def _points(f: Formula, x: Formula) -> Iterator[dict[Formula, Formula]]:
    chance = random.Random(0)
    for _ in range(_POINTS):
        yield {
            each: sympy.Float(2 ** chance.uniform(-3, 2), 40) * (-1 if each.is_negative else 1)
            for each in sorted(f.free_symbols - {x}, key=str)
        }


def _number(e: Formula, point: Mapping[Formula, Formula]) -> Formula:
    """None where it is not real."""
    try:
        value = e.xreplace(point).evalf(40)
    except (ValueError, TypeError, OverflowError):  # such as the maximum of two complex numbers
        return None
    return value if value.is_Float or value == 0 else None


def threshold(
    e: Formula, limit: Formula, x: Formula, logarithm: Callable[[Formula], Formula]
) -> Threshold | None:
    """For `e <= limit`. `logarithm` gives a positive symbol that stands for one."""
    if limit.has(x):
        return _crossing(limit - e, x)
    constant, e = e.as_independent(x, as_Add=True)
    weight, rest = sympy.factor_terms(e).as_independent(x, as_Add=False)
    limit -= constant
    if not weight.is_positive:
        return _crossing(limit - e, x)
    found = _bare(rest, limit / weight, x, logarithm)
    return found and replace(found, positive=(limit,) * (constant != 0) + found.positive)


def _bare(
    e: Formula, limit: Formula, x: Formula, logarithm: Callable[[Formula], Formula]
) -> Threshold | None:
    powers = [each.as_base_exp() for each in sympy.Mul.make_args(e)]
    if _is_exponential(e, x):
        exponent, level = _logarithm(e, x), logarithm(1 / limit)
        found = _crossing(-exponent - level, x)
        if found is not None and any(k != 1 and _is_exponential(b, x) for b, k in powers):
            plain = sympy.exp(exponent, evaluate=False)
            found = replace(found, steps=(*found.steps, (plain, "<=", limit), (e, "=", plain)))
        return found
    if isinstance(e, _KINKS):
        each_one = [threshold(each, limit, x, logarithm) for each in e.args if each.has(x)]
        return _together(each_one, isinstance(e, sympy.Max))
    if all(exponent.is_Rational for _, exponent in powers):
        index = sympy.ilcm(1, 1, *(exponent.q for _, exponent in powers))
        e, limit = sympy.Mul(*(base ** (k * index) for base, k in powers)), limit**index
    is_sum_of_tails = e.is_Add and any(_is_exponential(each, x) for each in e.args)
    found = None if is_sum_of_tails else _crossing(limit - e, x)
    if found is None and e.is_Add:  # an equal share for each term
        shares = [threshold(each, limit / len(e.args), x, logarithm) for each in e.args]
        if (found := _together(shares, True)) is not None:
            steps = tuple((each, "<=", limit / len(e.args)) for each in e.args)
            return replace(found, is_exact=False, steps=found.steps + steps)
    return found


def _logarithm(e: Formula, x: Formula) -> Formula:
    """Split just so far that `x` is in no exponent."""
    powers = [each.as_base_exp() for each in sympy.Mul.make_args(e)]
    return sympy.Add(
        *(k * (_logarithm(b, x) if _is_exponential(b, x) else sympy.log(b)) for b, k in powers)
    )


def _is_exponential(e: Formula, x: Formula) -> bool:
    """Whether it is a product of powers, with `x` in some exponent."""
    powers = (each.as_base_exp() for each in sympy.Mul.make_args(e))
    return any(k.has(x) or (k != 1 and _is_exponential(b, x)) for b, k in powers)


def _together(parts: Sequence[Threshold | None], needs_all: bool) -> Threshold | None:
    found = list(filter(None, parts))
    if len(found) < len(parts) or len({each.is_least for each in found}) != 1:
        return None
    extreme = sympy.Max if found[0].is_least == needs_all else sympy.Min
    return Threshold(
        extreme(*(each.value for each in found), evaluate=len(found) == 1),
        found[0].is_least,
        all(each.is_exact for each in found),
        False,
        tuple(y for each in found for y in each.positive),
        tuple(y for each in found for y in each.logarithms),
        tuple(y for each in found for y in (*each.steps, *filter(None, [each.stronger]))),
    )


def _crossing(gap: Formula, x: Formula) -> Threshold | None:
    """For `gap >= 0`."""
    hole = sympy.Dummy(positive=True)
    for kink in sorted((each for each in gap.atoms(*_KINKS) if each.has(x)), key=str):
        rises = sympy.diff(gap.xreplace({kink: hole}), hole).is_positive
        parts = [_crossing(gap.xreplace({kink: each}), x) for each in kink.args]
        return _together(parts, bool(rises) == isinstance(kink, sympy.Min))
    logs = sorted((each for each in gap.atoms(sympy.log) if each.has(x)), key=str)
    if len(logs) == 1 and (rest := gap.xreplace({logs[0]: hole})).has(x):
        return _past_logarithm(rest, hole, logs[0].args[0], x)
    roots = _roots(gap, x)
    for is_least in (True, False):
        side = 1 if is_least else -1

        def crosses(below: float, at: float, above: float, side: int = side) -> bool:
            return bool(side * below < 0 < side * above)

        for root in _likeliest(roots, gap, x, crosses):
            slope = sympy.diff(gap, x)
            signed = () if slope.has(x) or slope.is_positive else (side * slope,)
            return Threshold(root, is_least, positive=signed)
    return None


def _past_logarithm(gap: Formula, log: Formula, inside: Formula, x: Formula) -> Threshold | None:
    """A sufficient value, where `x` stands both in a logarithm and outside. `log` stands for it."""
    top, bottom = sympy.fraction(sympy.together(gap))
    if not bottom.is_positive or not (top := sympy.expand(top)).is_polynomial(log):
        return None
    weight, rest = top.coeff(log, 1), top.coeff(log, 0)
    if sympy.degree(top, log) > 1:
        return None
    if weight.has(x):
        if not weight.is_positive or not (inside - 1).is_positive:
            return None
        # This turns the rate of Bennett, or of Chernoff's multiplicative bound, into a ratio.
        exact, below = sympy.log(inside), 2 * (inside - 1) / (inside + 1)
        constant, rate = gap.as_independent(x, log, as_Add=True)
        relaxed = sympy.factor(rate.xreplace({log: below}))
        found, rate = _crossing(relaxed + constant, x), rate.xreplace({log: exact})
        steps = (exact, ">=", below), (rate, ">=", relaxed)
        stronger = relaxed, ">=", -constant
        return found and replace(
            found, is_exact=False, is_tight=False, steps=steps, stronger=stronger
        )
    constant, growth = rest.as_independent(x, as_Add=True)
    slope, power = sympy.factor_terms(growth).as_coeff_exponent(x)
    shift, scaled = sympy.expand(inside).as_independent(x, as_Add=True)
    scale, inner = sympy.factor_terms(scaled).as_coeff_exponent(x)
    if slope.has(x) or scale.has(x) or not power.is_positive or not inner.is_positive:
        return None
    if shift != 0 and power != inner:
        return None
    # With y = scale*x^power + shift, the gap is a multiple of y - a*ln(y) - b.
    scale, weight = scale ** (power / inner), weight * inner / power
    a, b = -weight * scale / slope, shift - constant * scale / slope
    if weight.is_positive:  # the logarithm helps once y >= 1
        least, logarithms = sympy.Max(1 / scale, b / scale, evaluate=False), []
    else:
        least = 2 * (a / scale) * sympy.log(a) + 2 * b / scale
        logarithms = [(a, b, scale * x**power + shift)]
    value = (least - shift / scale) ** (1 / power)
    return Threshold(
        value, True, False, False, (slope, *(a for a, _, _ in logarithms)), (*logarithms,)
    )
