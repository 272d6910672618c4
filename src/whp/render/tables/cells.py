"""What a cell shows and what the notes say, in every format."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypeAlias

from whp.results.workbench.evaluations import (
    Argument,
    Cell,
    Row,
    Sheet,
    Solution,
    Sweep,
    is_settled,
    numeral,
)

Rounding: TypeAlias = Literal["up", "down", "nearest"]
ROUNDED = {"up": "rounded up", "down": "rounded down", "nearest": "rounded to nearest"}


def shown(cell: Cell, rounding: Rounding) -> str:
    """A solution is always on the side where the target is met."""
    if isinstance(cell, str):
        return ""
    if isinstance(cell, Solution):
        return numeral(cell.met.argument)
    return numeral({"up": cell.upper, "down": cell.lower, "nearest": cell.value}[rounding])


def as_sweep(sheet: Sheet) -> Sweep:
    """Its header and the rows under it, without titles and blank rows."""
    names = sheet.records[sheet.header].fields
    rows = []
    for each in (each for each in sheet.records if each.cells):
        fields = padded(each.fields, len(names))[: len(names)]
        rows.append(Row(tuple(Argument(field, float("nan")) for field in fields), each.cells))
    return Sweep(names, sheet.labels, tuple(rows))


def padded(fields: Sequence[str], count: int) -> list[str]:
    return [*fields, *[""] * (count - len(fields))]


def is_doubtful(cell: Cell) -> bool:
    return not isinstance(cell, str) and not is_settled(cell)


def notes(sweep: Sweep, rounding: Rounding) -> list[str]:
    cells = [cell for row in sweep.rows for cell in row.cells]
    if solved := [cell for cell in cells if isinstance(cell, Solution)]:
        kinds = sorted({"least" if cell.least else "greatest" for cell in solved})
        said = [f"the {' or '.join(kinds)} {solved[0].name} that meets the target"]
        doubt = f"* meets it, but is not certified as the {' or '.join(kinds)}"
    else:
        said, doubt = [ROUNDED[rounding]], "* not certified to the digits asked for"
    return said + [doubt] * any(map(is_doubtful, cells))
