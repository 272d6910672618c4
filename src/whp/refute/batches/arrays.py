"""What terms denote in a batch of worlds.

The last axis of an array runs over the worlds. A bound variable runs along an axis of its own, one
further to the left for each `level` of binders, so that broadcasting does the loops. A formula is
its margin, which is positive where it holds, and a point of a space is its number. A function takes
a value and the first free level.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any  # a NumPy array, or a number that is the same everywhere
Function: TypeAlias = Callable[[Any, int], Any]

FAR = 2.0  # the margin of a formula that gives no hint of how to break it; others are within 1
TIE = 1e-30  # that of a comparison whose sides differ by no more than rounding
_NOISE = 1e-7


class Unsupported(Exception):
    """The statement has a part that cannot be evaluated in batches."""


class TooLarge(Exception):
    """Worlds of this shape take too much memory."""


@dataclass(frozen=True, slots=True)
class Weights:
    """A law on the numbers below `size`, which are points of a space or else the reals 0 and 1."""

    size: int
    of: Function


@dataclass(frozen=True, slots=True)
class Ordered:
    """A sequence whose items are the digits of `code`, the lowest first."""

    base: int
    length: Array
    code: Array


@dataclass(frozen=True, slots=True)
class Counted:
    """A sample of which only the counts are known."""

    base: int
    length: int
    counts: Array  # a row for each sample, and a column for each point
    row: Array


def along(values: Array, level: int) -> Array:
    return np.reshape(values, (-1,) + (1,) * (level + 1))


def folded(operation: np.ufunc, values: Array, level: int) -> Array:
    """Reduce along the axis of a level. Values that do not vary along it are left as they are."""
    return operation.reduce(values, axis=0) if np.ndim(values) == level + 2 else values


def picked(rows: Array, index: Array) -> Array:
    """The entries of an array with one column for each world."""
    if np.ndim(index) == 0:
        return rows[index]
    if index.shape[-1] == 1:
        return rows[index[..., 0]]
    return rows[index, np.arange(rows.shape[1])]


def whole(x: Array) -> Array:
    return np.rint(np.clip(np.nan_to_num(x), -1e15, 1e15)).astype(np.int64)


def sharp(truth: Array) -> Array:
    return np.where(truth, FAR, -FAR)


def at_most(a: Array, b: Array) -> Array:
    gap = (b - a) / (np.abs(a) + (np.abs(b) + _NOISE))
    return np.where(np.abs(gap) < _NOISE, TIE, gap)


def kl(q: Array, p: Array) -> Array:
    sides = ((q, p), (1 - q, 1 - p))
    return sum(np.where(a > 1e-15, a * np.log(a / b), 0.0) for a, b in sides)


def _kl_inverse(q: Array, c: Array) -> Array:
    """Newton's method, from above."""
    p = np.minimum(q + np.sqrt(c / 2), 1 - (1 - q) * np.exp(-(c + 1) / (1 - q)))
    for _ in range(6):
        step = (kl(q, p) - c) * p * (1 - p) / (p - q)
        p = p - np.where(np.isfinite(step), step, 0.0)
    return np.where(q < 1 - 1e-12, p, 1.0)


def log_factorial(n: Array) -> Array:
    n = whole(n)
    if np.max(n) > 10**4:
        raise TooLarge
    table = np.concatenate([[0.0], np.cumsum(np.log(np.arange(1, np.max(n) + 1)))])
    return table[np.maximum(n, 0)]


def _binomial(n: Array, k: Array) -> Array:
    return np.where(k > n, 0.0, np.exp(log_factorial(n) - log_factorial(k) - log_factorial(n - k)))


def _item(sample: Ordered | Counted, place: Array) -> Array:
    if isinstance(sample, Counted):  # a loop over such a sample runs over the points
        return place
    return sample.code // sample.base ** np.maximum(whole(place) - 1, 0) % sample.base


def _prefix(sample: Ordered, length: Array) -> Ordered:
    length = np.clip(whole(length), 0, sample.length)
    return Ordered(sample.base, length, sample.code % sample.base**length)


POINTWISE: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("exp", "sin", "cos", "cosh", "sinh", "tanh", "abs")},
    **{name: getattr(np, name) for name in ("floor", "ceil", "log2")},
    "sqrt": lambda x: np.sqrt(np.where(np.abs(x) < 1e-14, 0.0, x)),
    "ln": np.log,
    "atan": np.arctan,
    "pi": lambda: np.pi,
    "inv": lambda x: np.divide(1.0, x),
    "pow": np.float_power,
    "min": np.minimum,
    "max": np.maximum,
    "kl": kl,
    "kl_inverse": _kl_inverse,
    "factorial": lambda n: np.exp(log_factorial(n)),
    "binomial": _binomial,
    "true": lambda: FAR,
    "false": lambda: -FAR,
    "not": np.negative,
    "implies": lambda premise, conclusion: np.where(premise > 0, conclusion, FAR),
    "whole": lambda x: sharp(np.abs(x - np.rint(x)) < 1e-9),
    "len": lambda sample: sample.length,
    "item": _item,
    "prefix": _prefix,
    "append": lambda s, x: Ordered(s.base, s.length + 1, s.code + whole(x) * s.base**s.length),
    "bernoulli": lambda p: Weights(2, lambda x, _: np.where(x == 1, p, 1 - p)),
}
# These pass over a `nan`, as a part that settles a formula may leave the later ones undefined.
VARIADIC = {"add": np.add, "mul": np.multiply, "and": np.fmin, "or": np.fmax}
COSTS = {"kl": 8, "kl_inverse": 80, "le": 4, "lt": 4, "pow": 4, "ln": 2, "exp": 2, "binomial": 12}
