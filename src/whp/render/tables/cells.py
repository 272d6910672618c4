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


def _of_solutions(solved: list[Solution]) -> list[str]:
    name, said = solved[0].name, []
    for least, kind in ((True, "least {} from"), (False, "greatest {} up to")):
        if alike := [cell for cell in solved if cell.least == least]:
            said.append(f"the {kind.format(name)} which the target stays met")
            if ends := [cell.reach for cell in alike if cell.certified and cell.reach is not None]:
                nearest = numeral(min(ends) if least else max(ends))
                said.append(f"certified at least as far as {name} = {nearest}")
    if any(cell.lost is not None for cell in solved):
        said.append("in some rows it is missed again further on")
    return said + [f"in some rows it is also met at other {name}"] * any(c.others for c in solved)


def notes(sweep: Sweep, rounding: Rounding) -> list[str]:
    cells = [cell for row in sweep.rows for cell in row.cells]
    if solved := [cell for cell in cells if isinstance(cell, Solution)]:
        said, doubt = _of_solutions(solved), "* meets it, but no more is certified"
    else:
        said, doubt = [ROUNDED[rounding]], "* not certified to the digits asked for"
    return said + [doubt] * any(map(is_doubtful, cells))
