"""Splits a CSV file into rows, and finds its header by the names that are needed."""

from __future__ import annotations

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from whp.elaborate.scope import spelled_out
from whp.results.source import InputError, Span, did_you_mean, start_of
from whp.results.workbench.evaluations import Record, Sheet
from whp.syntax.parse import read_source

_DELIMITERS = ";,\t|"  # a file of one column has the first, which leaves a decimal comma alone
_MOST_TITLE_ROWS = 200
_UNCLOSED = "a quotation mark in this row is not closed, or has text after it"


def read_sheet(
    file: str, headings: Collection[str], constants: Collection[str] = ()
) -> tuple[Sheet, dict[str, int]]:
    """The file, and the column under each heading, and under those `constants` that have one.

    A row that cannot be split has a cell.
    """
    text = read_source(Path(file))
    lines = [f"{line}\n" for line in text.removesuffix("\n").split("\n")]
    stated = re.fullmatch(r'"?sep=(.)"?[;,\t]*\n', lines[0], re.IGNORECASE)
    if stated and stated[1] in '" ':
        raise InputError(start_of(file), "this separator is not supported", "use `,` or `;`")
    top = [
        (record, delimiter)
        for delimiter in (stated[1] if stated else _DELIMITERS)
        for record in _records(lines[:_MOST_TITLE_ROWS], delimiter)
        if any(map(str.strip, record.fields)) and not (stated and record.line == 1)
    ]
    if not top:
        raise InputError(start_of(file), "this file is empty", "write a header and some rows")
    likeliest, delimiter = max(top, key=lambda pair: _likeness(pair[0], headings, constants))
    records = tuple(_records(lines, delimiter))
    header = next((i for i, record in enumerate(records) if record.line == likeliest.line), 0)
    present = _among(file, records[header], headings, constants)
    columns = _require_columns(file, records[header:], [*headings, *present])
    return Sheet(file, records, header, delimiter), columns


def _among(
    file: str, header: Record, headings: Collection[str], constants: Collection[str]
) -> list[str]:
    """The constants that head a column. A column `E` may or may not be meant by `e`."""
    columns = _columns(header.fields, [*headings, *constants])
    for name in (name for name in constants if name in columns):
        if _plain(heading := header.fields[columns[name][0]].strip()) != name:
            span = Span(file, header.line, 1, header.line, 1)
            message = f"`{name}` may be the constant, or the column `{heading}`"
            fix = f"give `--column {name}={heading}` for the column, or `{name}={name}`"
            raise InputError(span, message, f"{fix} for the constant")
    return [name for name in constants if name in columns]


def _likeness(
    record: Record, headings: Collection[str], constants: Collection[str]
) -> tuple[int, ...]:
    """How much a row is like the header: by the headings that it has, and then by its words."""
    words = sum(field.strip()[:1].isalpha() for field in record.fields)
    needed, others = (len(_columns(record.fields, each)) for each in (headings, constants))
    return needed, others, words, -record.line, len(record.fields)


def _records(lines: Sequence[str], delimiter: str) -> Iterator[Record]:
    start = 0
    while start < len(lines):
        rest = (lines[i] for i in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=True)
        first = start
        try:
            for fields in reader:
                yield Record(start + 1, tuple(fields))
                start = first + reader.line_num
        except csv.Error:
            # An open quote would swallow the rows below, so go on from the next line.
            yield Record(start + 1, tuple(lines[start].rstrip("\n").split(delimiter)), (_UNCLOSED,))
            start += 1


def unguarded(field: str) -> str:
    """Without the `'` that keeps a spreadsheet from running it, as whp writes `'-1/2`."""
    return field.strip().removeprefix("'").lstrip()


def _plain(heading: str) -> str:
    return spelled_out("_".join(unguarded(heading).replace("\ufeff", "").split()))


def _columns(fields: Sequence[str], headings: Collection[str]) -> dict[str, list[int]]:
    """Capitals count only where they have to, as they do between `t` and `T`."""
    plain, wanted, found = [*map(_plain, fields)], {*map(_plain, headings)}, {}
    for heading in headings:
        name = _plain(heading)
        same = [i for i, field in enumerate(plain) if field == name]
        alike = [i for i, f in enumerate(plain) if f.lower() == name.lower() and f not in wanted]
        if same or alike:
            found[heading] = same or alike
    return found


def _require_columns(
    file: str, records: Sequence[Record], headings: Collection[str]
) -> dict[str, int]:
    header, *rows = records
    span, columns = Span(file, header.line, 1, header.line, 1), _columns(header.fields, headings)
    for heading in headings:
        if heading not in columns:
            names = [field.strip() for field in header.fields if field.strip()]
            guess = did_you_mean(heading, names) or f"this row has: {', '.join(names[:12])}"
            fix = f"{guess}\nadd a header, or give `--column NAME=HEADING` or `NAME=VALUE`"
            raise InputError(span, f"no column has the heading `{heading}`", fix)
        places = columns[heading]
        if any(len({row.fields[i : i + 1] for i in places}) > 1 for row in rows):
            both = f"columns {places[0] + 1} and {places[1] + 1}"
            raise InputError(span, f"{both} both have the heading `{heading}`", "rename one")
    return {heading: places[0] for heading, places in columns.items()}
