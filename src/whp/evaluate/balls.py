"""The ball around each kind of `Inexact`, given balls around its arguments.

Arb's comparisons are true only when they are certain, so none is ever negated here. A `nan` means
only that a ball was too wide, as domains were checked when the number was built.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from operator import add, mul

from flint import arb, ctx

_GUARD_BITS = 32
_MOST_NEWTON_STEPS = 64


def _power(base: arb, exponent: arb) -> arb:
    if base.contains(0) and exponent.is_exact() and exponent.is_integer() and 0 < exponent < 65:
        return reduce(mul, [base] * int(float(exponent)))
    return base**exponent


def _between(*ends: arb) -> arb:
    return ends[0].union(ends[1]) if ends else arb(0, float("inf"))


def _kl_inverse(q: arb, c: arb) -> arb:
    """It increases with both arguments, so their ends give its ends."""
    if not q.is_finite():
        return arb(0).union(arb(1))
    if not c.is_finite():
        return q.union(arb(1))
    return _kl_inverse_end(q.lower(), c.lower(), -1).union(_kl_inverse_end(q.upper(), c.upper(), 1))


def _kl_inverse_end(q: arb, c: arb, side: int) -> arb:
    """A ball that reaches below (-1) or above (1) `kl_inverse` at exact arguments.

    These are ends of balls, and may have spilled out of the domain.
    """
    if q >= 1:
        return arb(1)
    if c <= 0:
        return q
    if q <= 0:
        return -(-c).expm1()
    # kl(q, q + d) is at least d^2/(2*(q + d)), and at least d^2/(2*(1 - q)).
    reach = ((2 * q * c).sqrt() + 2 * c).upper().min((2 * (1 - q) * c).sqrt().upper()).upper()
    bits, trivial = ctx.prec, q if side < 0 else (q + reach).min(arb(1))
    mantissa, exponent = (q / reach).mid().man_exp()
    lost = max(int(exponent) + mantissa.bit_length(), 0)  # the bits that cancel in `_excess`
    if lost > bits:
        return trivial
    with ctx.workprec(bits + lost + _GUARD_BITS):
        t = (c - q * q.log()) / (1 - q)
        if reach < (1 - q) * 0.99:
            t = t.min(-(-reach / (1 - q)).log1p())
        t = (_newton(q, c, t.mid(), bits, lost) * (1 + side * arb((1, -bits)))).mid()
        excess, gain = _excess(q, c, t)
        return q + gain if t > 0 and side * excess > 0 else trivial


def _excess(q: arb, c: arb, t: arb) -> tuple[arb, arb]:
    """`kl(q, p) - c` and `p - q`, where `1 - p` is `(1 - q)*exp(-t)`.

    In `t > 0` the first is increasing and convex, with slope `(p - q)/p`, and has no pole.
    """
    rest = 1 - q
    gain = -rest * (-t).expm1()
    return rest * t - q * (gain / q).log1p() - c, gain


def _newton(q: arb, c: arb, t: arb, bits: int, lost: int) -> arb:
    """A guess at the root of `_excess`, from a start above it. Nothing rests on how good it is."""
    if bits > 512:
        t = _newton(q, c, t, bits // 2 + _GUARD_BITS, lost)
    with ctx.workprec(bits + lost + _GUARD_BITS):
        enough = arb((1, -bits // 2 - 4))
        for _ in range(_MOST_NEWTON_STEPS):
            excess, gain = _excess(q, c, t)
            step = (excess * (q + gain) / gain).mid()
            t = (t - step).mid()
            if abs(step) < t * enough:
                break
    return t


ENCLOSURES: dict[str, Callable[..., arb]] = {
    "add": lambda *parts: reduce(add, parts),
    "mul": lambda *parts: reduce(mul, parts),
    "pow": _power,
    "exp": arb.exp,
    "ln": arb.log,
    "sin": arb.sin,
    "cos": arb.cos,
    "atan": arb.atan,
    "floor": arb.floor,
    "factorial": lambda n: (n + 1).gamma(),
    "abs": abs,
    "min": arb.min,
    "max": arb.max,
    "kl_inverse": _kl_inverse,
    "between": _between,  # some number between the two ends; with no ends, some real
}

# The work of one enclosure at the lowest precision, where it is more than 1.
COSTS = {"kl_inverse": 60, "factorial": 20}
