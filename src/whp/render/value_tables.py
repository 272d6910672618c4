"""Tables of values as text and CSV. Each is rounded up, unless it says otherwise."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

from whp.render.console import width
from whp.results.evaluations import (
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
_NUMBER = re.compile(r"[-+]?[0-9.,][0-9.,' \xa0\u202f]*([eE][-+]?[0-9]+)? ?%?")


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
        fields = _padded(each.fields, len(names))[: len(names)]
        rows.append(Row(tuple(Argument(field, float("nan")) for field in fields), each.cells))
    return Sweep(names, sheet.labels, tuple(rows))


def _padded(fields: Sequence[str], count: int) -> list[str]:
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


def as_text(sweep: Sweep, rounding: Rounding) -> list[str]:
    rows = [[*sweep.names, *sweep.labels]]
    for row in sweep.rows:
        cells = [(shown(c, rounding) or "-") + "*" * is_doubtful(c) for c in row.cells]
        rows.append([*(argument.text for argument in row.arguments), *cells])
    rows = [[" ".join(cell.split()) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(c + " " * (room - width(c)) for c, room in zip(row, widths, strict=True)).rstrip()
        for row in rows
    ]
    return [*lines, f"({'; '.join(notes(sweep, rounding))})"]


def _headings(labels: Sequence[str], cells: Iterable[Cell], rounding: Rounding) -> list[str]:
    silent = rounding == "up" or any(isinstance(cell, Solution) for cell in cells)
    return [label if silent else f"{label} ({ROUNDED[rounding]})" for label in labels]


def _inert(field: str) -> str:
    """A spreadsheet would run text that starts like a formula. A leading `'` keeps it text."""
    text = field.strip()
    runs = text.startswith(tuple("=+-@＝＋－＠")) and len(text) > 1 and not _NUMBER.fullmatch(text)
    return f"'{field}" if runs else field


def _csv(rows: Iterable[Sequence[str]], delimiter: str) -> str:
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, lineterminator="\n")
    writer.writerows([_inert(field) for field in row] for row in rows)
    # Without the mark, Excel reads UTF-8 as a Windows code page.
    return out.getvalue() if out.getvalue().isascii() else f"\ufeff{out.getvalue()}"


def _csv_cell(cell: Cell, rounding: Rounding, mark: str = ".") -> str:
    return shown(cell, rounding).replace(".", mark) + " (not certified)" * is_doubtful(cell)


def as_csv(sweep: Sweep, rounding: Rounding) -> str:
    cells = (cell for row in sweep.rows for cell in row.cells)
    rows = (
        [*(each.text for each in row.arguments), *(_csv_cell(c, rounding) for c in row.cells)]
        for row in sweep.rows
    )
    return _csv([[*sweep.names, *_headings(sweep.labels, cells, rounding)], *rows], ",")


def sheet_as_csv(sheet: Sheet, rounding: Rounding) -> str:
    """The file again, row for row, with the new columns after those of the header."""
    header = sheet.records[sheet.header]
    cells = (cell for each in sheet.records for cell in each.cells)
    headings = _headings(sheet.labels, cells, rounding)
    rows, count = [], len(header.fields)
    for record in sheet.records:
        if record is header:
            added = [f"{each} (new)" if each in header.fields else each for each in headings]
        else:
            added = [_csv_cell(cell, rounding, sheet.decimal_mark) for cell in record.cells]
        fields = _padded(record.fields, count if added else 0)
        rows.append([*fields[:count], *added, *fields[count:]])
    return _csv(rows, sheet.delimiter)
