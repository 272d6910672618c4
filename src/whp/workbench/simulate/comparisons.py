"""Comparing floats, without blaming a claim for rounding or for the error of an approximation."""

from __future__ import annotations

import math

import numpy as np

from whp.prove.atoms import flattened
from whp.terms.term import Term
from whp.workbench.simulate.arrays import UNSURE, Array, afford_all, truth
from whp.workbench.simulate.frames import UNBOUNDED, Code, Frame, Reading
from whp.workbench.simulate.scalars import ABSOLUTE_TIE, RELATIVE_TIE
from whp.workbench.simulate.shapes import Compile, parts_of

_CANCELLING = {"add", "sum", "total", "ln", "log2", "sin", "cos", "kl", "KL", "integral"}


def doubt_in(value: Code, frame: Frame) -> tuple[Array, Array, Array]:
    """How far the approximated terms can move a value, and whether down or up without limit."""
    centre = value(frame)
    error: Array = 0.0
    may_fall = may_rise = np.False_
    for term in list(frame.setting.approximated) if frame.reading.moved is None else ():
        largest: Array = 0.0
        for end in (-1, 1):
            change = value(frame.read_as(Reading(frame.reading.literal, (term, end)))) - centre
            far = ~(np.abs(change) < math.sqrt(math.sqrt(UNBOUNDED)))
            may_fall, may_rise = may_fall | far & ~(change > 0), may_rise | far & ~(change < 0)
            largest = np.maximum(largest, np.where(far, 0.0, np.abs(change)))
        error = error + largest
    return error, may_fall, may_rise


def decide(op: str, gap_in: Code, tie: Array, frame: Frame, sign: int) -> Array:
    """Whether `0 <= gap`, `0 < gap` or `0 = gap`."""
    gap = gap_in(frame)
    error, may_fall, may_rise = doubt_in(gap_in, frame)
    tie = 0.0 if frame.reading.literal else tie + error
    holds = gap >= -tie if op == "le" else gap > tie if op == "lt" else np.abs(gap) <= tie
    answer, unsure = truth(holds), ~np.isfinite(gap)
    if frame.setting.approximated:
        may_cross = may_fall & (gap >= 0) | may_rise & (gap <= 0)
        unsure = unsure | may_cross & (answer * sign <= 0)
        if frame.reading.literal:
            unsure = unsure | (error > 0) & (np.abs(gap) <= error)
    return np.where(unsure, UNSURE, answer)


def _gap_of(compiled: Compile, term: Term) -> Code:
    left, right = map(compiled, term.args)

    def run(frame: Frame) -> Array:
        afford_all(left(frame), right(frame))
        return right(frame) - left(frame)

    return run


def comparison(compiled: Compile, term: Term, sign: int) -> Code:
    gap = _gap_of(compiled, term)
    parts = [compiled(x) for side in term.args for x in flattened("add", side)]
    floor = ABSOLUTE_TIE * any(part.op in _CANCELLING for part in parts_of(term))

    def run(frame: Frame) -> Array:
        values = [each(frame) for each in parts]
        afford_all(*values)
        tie = sum(np.abs(value) for value in values) * RELATIVE_TIE + floor
        return decide(term.op, gap, tie, frame, sign)

    return run
