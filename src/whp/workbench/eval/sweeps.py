"""Bounds at every combination of the ranges that were given."""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import product

from whp.evaluate.values import Exhausted, Unknown
from whp.results.source import InputError
from whp.results.workbench.evaluations import Cell, Row, Sweep
from whp.workbench.eval.formulas import Formula
from whp.workbench.eval.problem import COMMAND_LINE, DIGITS, Problem
from whp.workbench.eval.ranges import MOST_ROWS, Point
from whp.workbench.eval.solving import solve


def sweep(problem: Problem, digits: int = DIGITS, errors: list[InputError] | None = None) -> Sweep:
    """With no range it has one row. A cell with no value says why, and adds to `errors`."""
    problem.require_values()
    try:
        axes = {
            name: [(point, point.argument()) for point in spread.points(problem.is_whole(name))]
            for name, spread in problem.spreads.items()
            if name != problem.unknown
        }
    except (Unknown, Exhausted):
        raise InputError(COMMAND_LINE, "a value in a range is too large or too small") from None
    if math.prod(map(len, axes.values())) > MOST_ROWS:
        raise InputError(COMMAND_LINE, f"these ranges give over {MOST_ROWS} rows", "shorten one")
    rows = []
    for chosen in product(*axes.values()):
        at = {name: point for name, (point, _) in zip(axes, chosen, strict=True)}
        cells: list[Cell] = []
        for bound in problem.bounds:
            try:
                cells.append(answer(problem, bound, at, digits))
            except InputError as error:
                cells.append(error.message)
                if errors is not None:
                    errors.append(error)
        rows.append(Row(tuple(argument for _, argument in chosen), tuple(cells)))
    fixed = tuple(f"{name} = {formula.text}" for name, formula in problem.fixed.items())
    return Sweep(tuple(axes), labels(problem), tuple(rows), fixed)


def answer(problem: Problem, bound: Formula, at: Mapping[str, Point], digits: int) -> Cell:
    if problem.unknown is None:
        return problem.enclose(bound, at, digits)
    return solve(problem, bound, at, digits)


def labels(problem: Problem) -> tuple[str, ...]:
    if problem.target is None:
        return tuple(bound.text for bound in problem.bounds)
    return tuple(
        f"{problem.unknown} for {bound.text} <= {problem.target.text}" for bound in problem.bounds
    )
