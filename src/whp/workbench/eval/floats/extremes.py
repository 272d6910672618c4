"""A supremum over the reals or the whole numbers: a grid of all sizes, then a closer look."""

from __future__ import annotations

import numpy as np

from whp.workbench.eval.floats.rounded import (
    DOUBT,
    EPSILON,
    UNDEFINED,
    Array,
    Body,
    Rounded,
    select,
    subdivided,
)

FURTHEST = 1e300
_FAR = np.arange(30.0, 301, 30)
_SIZES = 10 ** np.concatenate(
    [-_FAR, np.arange(-20.0, -4), np.arange(-4, 8, 0.125), np.arange(8.0, 21), _FAR]
)
_EVEN = np.linspace(0, 1, 129)
_FEW_WHOLES = 4096
_PEAKS, _PARTS = 3, 16
_STEPS_BACK = 2.0 ** np.array([14, 20, 26])  # in floats


def grid(low: Array, high: Array, whole: bool, landmarks: list[Array]) -> Array:
    """For each row, points of its range in order."""
    if whole:
        low, high = np.floor(low), np.ceil(high)
        if (widest := np.max(high - low)) < _FEW_WHOLES:
            return np.minimum(low[:, None] + np.arange(max(widest, 0) + 1), high[:, None])
    first, last = (np.clip(end, -FURTHEST, FURTHEST)[:, None] for end in (low, high))
    parts = [first, last, 0 * first, 0 * first + _SIZES, 0 * first - _SIZES]
    parts += [side * np.nan_to_num(x)[:, None] for x in landmarks for side in (-1, 1)]
    for end, side in ((low, 1), (high, -1)):
        if np.any(np.isfinite(end) & (end != 0)):
            parts.append((first if side > 0 else last) + side * _SIZES)
    if np.any(np.isfinite(high - low)):
        parts.append(first + (last - first) * _EVEN)
    if whole:
        parts.append(np.where(np.isfinite(low), low, -64)[:, None] + np.arange(129))
    points = np.sort(np.clip(np.concatenate(parts, axis=1), first, last), axis=1)
    points = np.rint(points) if whole else points
    return points[:, np.any(np.diff(points, prepend=-np.inf) > 0, axis=0)]


def supremum(body: Body, points: Array, whole: bool) -> Rounded:
    """The body is `-inf` outside the set."""
    count = len(points)
    undefined, unsure = np.zeros(count, bool), np.zeros(count, bool)

    def at(x: Array) -> Rounded:
        rows = np.repeat(np.arange(count), x.size // count)
        found = body(rows, x.ravel())
        undefined[rows[found.is_undefined()]] = True
        unsure[rows[np.isnan(found.value) & (np.abs(x.ravel()) < 1e20)]] = True
        value = np.where(np.isnan(found.value), -np.inf, found.value)
        return Rounded(value.reshape(x.shape), found.error.reshape(x.shape))

    def take(x: Array, places: Array) -> Array:
        return np.take_along_axis(x, places, axis=-1)

    def neighbours(x: Array, centre: Array) -> tuple[Array, Array]:
        """A point right beside the centre is none, as only rounding may have made it lower."""
        margin = np.minimum(1e-6 * np.abs(centre), (x[..., -1:] - x[..., :1]) / 1024)
        below = np.where(x < centre - margin, x, x[..., :1]).max(-1)
        return below, np.where(x > centre + margin, x, x[..., -1:]).min(-1)

    values = at(points).value
    around = np.pad(values, ((0, 0), (1, 1)), constant_values=-np.inf)
    peaks = np.where((values > around[:, :-2]) & (values >= around[:, 2:]), values, -np.inf)
    order = np.argsort(-peaks, axis=1, kind="stable")[:, :_PEAKS]
    order = order[:, : max(1, (take(peaks, order) > -np.inf).sum(1).max())]
    best = take(points, order)[..., None]
    low, high = neighbours(points[:, None, :], best)
    for _ in range(24):
        x = subdivided(low, high, _PARTS)
        x = np.sort(np.concatenate([np.rint(x) if whole else x, best], axis=-1))
        found = at(x)
        best = take(x, found.value.argmax(-1)[..., None])
        wider, (low, high) = (low, high), neighbours(x, best)
        if np.array_equal(wider, (low, high)):
            break
    best = take(best[..., 0], found.value.max(-1).argmax(-1)[:, None])
    value, error = (each[:, 0] for each in at(best))

    # Where it still climbs at the last float, it tends to a limit or has no bound.
    spacing = np.maximum(EPSILON * np.abs(best), 1 / FURTHEST)
    endless = np.abs(best) >= FURTHEST / 2
    sides = [
        np.where(endless, best / _STEPS_BACK, best + s * spacing * _STEPS_BACK) for s in (-1, 1)
    ]
    near, mid, far = np.maximum(*(at(np.rint(x) if whole else x).value for x in sides)).T
    last, earlier = near - mid, mid - far
    climbs = (last > 1e-9 * np.abs(value)) & np.isfinite(far) & (endless[:, 0] | (not whole))
    vanishes = climbs & (np.abs(value) <= last)
    unsure |= (value == -np.inf) | climbs & (last > 0.7 * earlier)
    overflows = (value == np.inf) & ((points[:, -1] - points[:, 0] >= FURTHEST) | (not whole))
    unbounded = overflows | climbs & (last >= 0.999 * earlier)
    result = Rounded(np.where(vanishes, 0.0, value), error + 4 * EPSILON * np.abs(value))
    return select(undefined | unbounded, UNDEFINED, select(unsure, DOUBT, result))
