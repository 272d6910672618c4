"""A term as a function of arrays, by way of the simulator's compiler."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from whp.api.errors import InputError, UnsupportedError
from whp.terms.term import Term
from whp.workbench.eval.formulas import Formula, variable
from whp.workbench.simulate.arrays import METER, YES, OutOfReach
from whp.workbench.simulate.compiler import compiled
from whp.workbench.simulate.frames import Frame, Reading, Setting
from whp.workbench.simulate.shapes import parts_of

_BATCH = 1 << 16
_JUMPS = {"floor", "ceil", "if"}


def compute(formula: Formula, arguments: Sequence[object]) -> Any:
    """At each point of the broadcast arguments. NaN where the formula is not defined."""
    floats = [_floats(name, each) for name, each in zip(formula.names, arguments, strict=True)]
    try:
        arrays = np.broadcast_arrays(*floats)
    except ValueError:
        shapes = ", ".join(str(each.shape) for each in floats)
        raise InputError(f"the shapes {shapes} do not broadcast") from None
    result = np.empty(arrays[0].shape if arrays else ())
    columns, flat, setting = [each.ravel() for each in arrays], result.reshape(-1), Setting({}, 0)
    start, size = 0, _BATCH
    while start < len(flat):
        try:
            with np.errstate(all="ignore"):
                batch = [column[start : start + size] for column in columns]
                flat[start : start + size] = _batch(formula, batch, setting)
            start += size
        except OutOfReach as reason:  # a long sum needs an axis of its own
            if (size := min(size, len(flat) - start)) == 1:
                raise UnsupportedError(str(reason).replace("trial", "value")) from None
            size = max(size // 8, 1)
    for note in setting.notes:
        warnings.warn(f"whp: {note}", RuntimeWarning, stacklevel=3)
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


def _batch(formula: Formula, columns: Sequence[Any], setting: Setting) -> Any:
    def at(term: Term, literal: bool, where: Setting, sign: int = 0) -> Any:
        METER.restart()
        frame = Frame(where, Reading(literal))
        for name, column in zip(formula.names, columns, strict=True):
            frame = frame.bind(variable(name), column, 1)
        return compiled(term, sign)(frame)

    inside: Any = np.True_
    for column in columns:
        inside = inside & np.isfinite(column)
    for owed in formula.obligations:
        inside = inside & (at(owed.formula, True, Setting({}, 0), 1) == YES)
    if not np.any(inside):
        return np.nan
    columns = [np.where(inside, column, np.nan) for column in columns]
    value = at(formula.term, False, setting)
    if any(part.op in _JUMPS for part in parts_of(formula.term)):
        # The plain reading takes near ties for ties. The literal one hides an overflow.
        value = np.where(np.isinf(value), value, at(formula.term, True, setting))
    return np.where(inside, value, np.nan)
