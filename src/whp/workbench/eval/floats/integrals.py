"""Integrals that Arb does not take, and series.

The range is cut where the integrand may jump or peak. From each cut, it is integrated in the
logarithm of the distance, so that no scale is favoured.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from whp.workbench.eval.floats.extremes import FURTHEST, grid
from whp.workbench.eval.floats.rounded import (
    DOUBT,
    EPSILON,
    UNDEFINED,
    Array,
    Rounded,
    subdivided,
)

Function: TypeAlias = Callable[[Array], Rounded]

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)
_PANEL = 4.0  # its width, in the logarithm
_MOST_PANELS, _MOST_CUTS = 4000, 32
_NEGLIGIBLE = 1e-18
_FIRST_TERMS, _SMOOTH_FROM, _MOST_TERMS = 64, 4096, 1 << 20
_PROBES = np.rint(np.concatenate([1.5 ** np.arange(1, 30), 10.0 ** np.arange(6, 12)]))


def cuts(parts: Iterable[Function], low: float, high: float) -> list[float]:
    """The ends, 0, and where one of these parts of the integrand changes its sign."""
    found = [low, high, *[0.0] * bool(low < 0 < high)]
    points = grid(np.array([low]), np.array([high]), False, [])[0]
    for part in parts:
        x = np.union1d(points, [each for each in found if np.isfinite(each)])
        signs = np.sign(part(x).value)
        x, signs = x[np.abs(signs) == 1], signs[np.abs(signs) == 1]
        places = np.flatnonzero(np.diff(signs))[: max(_MOST_CUTS - len(found), 0)]
        left, right, rows = x[places], x[places + 1], np.arange(len(places))
        for _ in range(11 * bool(len(places))):
            inner = subdivided(left, right, 64)
            changed = np.sign(part(inner.ravel()).value).reshape(inner.shape) != signs[places, None]
            left, right = inner[rows, changed.argmax(1) - 1], inner[rows, changed.argmax(1)]
        found += right.tolist()
    return sorted({*found})


def integral(function: Function, ends: list[float], furthest: float = FURTHEST) -> Rounded:
    """From the first of the ends to the last."""
    rays = []
    for a, b in pairwise(ends):
        length = min((b - a) / 2, furthest)
        rays += [(start, side, length) for start, side in ((a, 1), (b, -1)) if np.isfinite(start)]
    parts = [_along(function, *ray, furthest) for ray in rays]
    if any(part.is_undefined() for part in parts):
        return UNDEFINED
    return Rounded(sum(part.value for part in parts), sum(part.error for part in parts))


def _along(function: Function, start: float, side: int, length: float, furthest: float) -> Rounded:
    endless = length == furthest

    def at(u: Array) -> Rounded:
        distance = np.exp(u)
        value, error = function((start + side * distance).ravel())
        return Rounded(value.reshape(u.shape) * distance, error.reshape(u.shape) * distance)

    nearest = max(1024 * EPSILON * abs(start), 1 / FURTHEST)
    if length < 4 * nearest:  # too few floats lie here to look any closer
        value, error = function(np.array([start + side * length])).at(0)
        return (
            Rounded(value * length, (abs(value) + error) * length) if error else Rounded(0.0, 0.0)
        )
    first, last = np.log(nearest), np.log(length)
    edges = np.linspace(first, last, int((last - first) / _PANEL) + 2)
    seen = at(edges)
    sizes, width = np.abs(seen.value), edges[1] - edges[0]
    if seen.is_undefined().any() or np.isinf(sizes[[0, -1]]).any():
        return UNDEFINED
    total = error = 0.0
    # What lies beyond the first float and the last is taken to follow a power law.
    for end, inner in [(0, 1), (-1, -2)][: 1 + bool(endless)]:
        if sizes[end] > _NEGLIGIBLE * np.nanmax(sizes):
            if (rate := np.log(sizes[inner] / sizes[end]) / width) < 1e-3:
                return UNDEFINED
            total, error = total + seen.value[end] / rate, error + 0.01 * sizes[end] / rate
    matters = ~(sizes <= _NEGLIGIBLE * np.nanmax(sizes)) | (edges > last - 12) & (not endless)
    matters = matters | (np.abs(edges) < 12)
    kept = matters[:-1] | matters[1:]
    inside = _adaptive(at, edges[:-1][kept], edges[1:][kept])
    return inside if inside.is_undefined() else Rounded(total + inside.value, error + inside.error)


def _adaptive(at: Function, low: Array, high: Array) -> Rounded:
    """Gauss's rule, on panels that are halved until that changes nothing."""
    undefined = False

    def rule(a: Array, b: Array) -> Rounded:
        half = (b - a) / 2
        nonlocal undefined
        value, error = found = at((a + half)[:, None] + half[:, None] * _NODES)
        undefined |= found.is_undefined().any()
        return Rounded(value @ _WEIGHTS * half, error @ _WEIGHTS * half)

    coarse, total, error, size, left = rule(low, high).value, 0.0, 0.0, 0.0, _MOST_PANELS
    while len(low):
        middle = (low + high) / 2
        low, high = np.stack([low, middle]), np.stack([middle, high])
        fine = rule(low.ravel(), high.ravel())
        if not np.isfinite(fine.value).all():
            return UNDEFINED if undefined else DOUBT
        halves, noise = (each.reshape(2, -1) for each in fine)
        change, left = np.abs(halves.sum(0) - coarse), left - len(middle)
        size = max(size, np.abs(halves).sum())
        done = (change <= 1e-13 * size + 2 * noise.sum(0)) | (left < 0)
        total, error = (
            total + halves[:, done].sum(),
            error + change[done].sum() + noise[:, done].sum(),
        )
        low, high, coarse = (each[:, ~done].ravel() for each in (low, high, halves))
    return Rounded(total, error + 8 * EPSILON * size)


def series(function: Function, first: float, smooth: bool) -> Rounded:
    """Blocks that double in length, until they add nothing or an integral gives the rest."""
    total = error = size = block = 0.0
    done, stop = 0, _FIRST_TERMS if smooth else _SMOOTH_FROM
    while True:
        terms = function(first + np.arange(done, stop))
        if terms.is_undefined().any() or np.isinf(size + np.abs(terms.value).sum()):
            return UNDEFINED
        if np.isnan(terms.value).any():
            return DOUBT
        earlier, block = block, np.abs(terms.value).sum()
        total, error, size = total + terms.value.sum(), error + terms.error.sum(), size + block
        done, stop, error = stop, 2 * stop, error + 8 * EPSILON * block
        # Terms that underflow may be the foot of a peak.
        if np.abs(terms.value[-16:]).max() * done <= _NEGLIGIBLE * size and (size or not error):
            later = np.abs(function(first + done + _PROBES).value)
            if not np.any(later * _PROBES > _NEGLIGIBLE * size):
                return Rounded(total, error)
        if done == _SMOOTH_FROM and smooth:
            rest = _rest(function, first + done)
            if np.isfinite(rest.value + rest.error):
                return Rounded(total + rest.value, error + rest.error)
        if done >= _MOST_TERMS:
            if size and block >= 0.999 * earlier:
                return UNDEFINED
            moved = (
                np.abs(np.cumsum(terms.value)).max() * earlier / (earlier - block) if size else 0
            )
            return Rounded(total, error + moved)


def _rest(function: Function, first: float) -> Rounded:
    """By the Euler-Maclaurin formula."""
    before, after = function(np.array([first - 1, first])).value
    area = integral(function, [first - 0.5, np.inf])
    return Rounded(area.value + (after - before) / 24, area.error + abs(after - before) * 1e-5)
