"""A term as a function of arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from whp.api.errors import InputError, UnsupportedError
from whp.evaluate.values import Exhausted
from whp.workbench.eval.floats.domains import breaks
from whp.workbench.eval.floats.rounded import nearest
from whp.workbench.eval.floats.walk import STEPS, Batch, Meter
from whp.workbench.eval.formulas import Formula, too_much_work, variable

_BATCH = 1 << 16
_WORST = 1e-6  # the error of a value that is still given


def compute(formula: Formula, arguments: Sequence[object]) -> Any:
    """At each point of the broadcast arguments. NaN where the formula is not defined."""
    floats = [_floats(name, each) for name, each in zip(formula.names, arguments, strict=True)]
    try:
        arrays = np.broadcast_arrays(*floats)
    except ValueError:
        shapes = ", ".join(str(each.shape) for each in floats)
        raise InputError(f"the shapes {shapes} do not broadcast") from None
    result = np.empty(arrays[0].shape if arrays else ())
    columns, flat = [each.ravel() for each in arrays], result.reshape(-1)
    # Each batch has the same allowance, and as many points as the last suggests will fit in it.
    done, size = 0, 1
    while done < len(flat):
        part, meter = slice(done, done + size), Meter()
        try:
            with np.errstate(all="ignore"):
                _fill(flat[part], formula, [column[part] for column in columns], meter)
        except Exhausted:
            if len(flat[part]) == 1:
                raise too_much_work(formula.span) from None
            size = 1
        else:
            room = STEPS / 8 / (1 + STEPS - meter.work_left)
            done, size = done + size, int(np.clip(size * room, 1, _BATCH))
    return result[()]


def _floats(name: str, given: Any) -> Any:
    try:
        array = np.asarray(given)
        if array.dtype.kind in "biufO" and given is not None:
            floats = array.astype(np.float64)
            return np.where(np.ma.getmask(given), np.nan, floats)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"`{name}` must be a real number that fits a float, or an array of them")


def _fill(result: Any, formula: Formula, columns: Sequence[Any], meter: Meter) -> None:
    named = dict(zip(formula.names, columns, strict=True))
    values = {variable(name): nearest(each) for name, each in named.items()}
    batch = Batch(values, len(result), meter)
    result[:] = np.nan
    rows = np.flatnonzero(np.isfinite([np.zeros(len(result)), *columns]).all(0))
    for owed in formula.obligations:
        rows = rows[~breaks(batch.at(rows), owed.formula)] if len(rows) else rows
    if not len(rows):
        return
    found = batch.at(rows).value(formula.term)
    is_zero = (np.abs(found.value) <= found.error) & (found.error <= _WORST)
    for row in rows[~(found.is_within(_WORST) | is_zero | np.isinf(found.value))]:
        at = ", ".join(f"{name} = {each[row]:g}" for name, each in named.items())
        raise UnsupportedError(f"no accurate value was found{f' at {at}' * bool(at)}")
    result[rows] = np.where(is_zero, 0.0, found.value)
