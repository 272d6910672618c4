"""A table of values as CSV that a spreadsheet reads safely."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Sequence

from whp.render.tables.cells import ROUNDED, Rounding, is_doubtful, padded, shown
from whp.results.workbench.evaluations import (
    Cell,
    Sheet,
    Solution,
    Sweep,
)

_NUMBER = re.compile(r"[-+]?[0-9.,][0-9.,' \xa0\u202f]*([eE][-+]?[0-9]+)? ?%?")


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
        fields = padded(record.fields, count if added else 0)
        rows.append([*fields[:count], *added, *fields[count:]])
    return _csv(rows, sheet.delimiter)
