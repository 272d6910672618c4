"""The ball around each kind of `Inexact`, given balls around its arguments.

Arb's comparisons are true only when they are certain, so none is ever negated here. A `nan` means
only that a ball was too wide, as domains were checked when the number was built.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from operator import add, mul

from flint import arb, ctx

_MOST_BISECTIONS = 256


def _power(base: arb, exponent: arb) -> arb:
    if base.contains(0) and exponent.is_exact() and exponent.is_integer() and 0 < exponent < 65:
        return reduce(mul, [base] * int(float(exponent)))
    return base**exponent


def _between(*ends: arb) -> arb:
    return ends[0].union(ends[1]) if ends else arb(0, float("inf"))


def _kl_inverse(q: arb, c: arb) -> arb:
    """Bisect: on (q, 1), kl(q, p) increases with p."""
    low, high = arb(0), arb(1)
    for _ in range(min(ctx.prec - 8, _MOST_BISECTIONS)):
        p = ((low + high) / 2).mid()
        kl = (0 if q.is_zero() else q * (q / p).log()) + (1 - q) * ((1 - q) / (1 - p)).log()
        if p <= q or kl <= c:
            low = p
        elif p > q and kl > c:
            high = p
        else:
            break
    return low.union(high)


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
COSTS = {"kl_inverse": 400, "factorial": 20}
