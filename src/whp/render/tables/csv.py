"""A table of values as CSV that a spreadsheet reads safely."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence

from whp.render.tables.cells import ROUNDED, Rounding, is_doubtful, padded, shown
from whp.results.workbench.evaluations import (
    NOT_CERTIFIED,
    Cell,
    Sheet,
    Solution,
    Sweep,
)

_NUMBER = re.compile(r"[-+]?[0-9.,][0-9.,' \xa0\u202f]*([eE][-+]?[0-9]+)? ?%?")
_AMBIGUOUS = re.compile(r"^-?[1-9][0-9]{0,2}\.[0-9]{3}(?![0-9])")  # its point could mark thousands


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


def _csv_cell(cell: Cell, rounding: Rounding, mark: str, between_commas: bool) -> str:
    text = shown(cell, rounding)
    if not (between_commas and mark == "."):
        text = _AMBIGUOUS.sub(r"\g<0>0", text)
    return text.replace(".", mark) + f" {NOT_CERTIFIED}" * is_doubtful(cell)


def _new(heading: str, taken: Collection[str]) -> str:
    return _new(f"{heading} (new)", taken) if heading in taken else heading


def as_csv(sweep: Sweep, rounding: Rounding) -> str:
    cells = (cell for row in sweep.rows for cell in row.cells)
    headings = [*sweep.names, *_headings(sweep.labels, cells, rounding)]
    rows = [
        [each.cell or each.text for each in row.arguments]
        + [_csv_cell(cell, rounding, ".", len(headings) > 1) for cell in row.cells]
        for row in sweep.rows
    ]
    for i, heading in enumerate(headings):
        if (first := headings.index(heading)) < i and any(row[first] != row[i] for row in rows):
            headings[i] = _new(heading, headings)
    return _csv([headings, *rows], ",")


def sheet_as_csv(sheet: Sheet, rounding: Rounding) -> str:
    """The file again, row for row, with the new columns after those of the header."""
    header = sheet.records[sheet.header]
    cells = (cell for each in sheet.records for cell in each.cells)
    headings = _headings(sheet.labels, cells, rounding)
    rows, count = [], len(header.fields)
    for record in sheet.records:
        if record is header:
            added = [
                _new(each, [f.strip().lstrip("'") for f in header.fields]) for each in headings
            ]
        else:
            mark, commas = sheet.decimal_mark, sheet.delimiter == ","
            added = [_csv_cell(cell, rounding, mark, commas) for cell in record.cells]
        fields = padded(record.fields, count if added else 0)
        rows.append([*fields[:count], *added, *fields[count:]])
    return _csv(rows, sheet.delimiter)
