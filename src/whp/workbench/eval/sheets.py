"""`--table`: the bounds at each row of a CSV file."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

from whp.elaborate.scope import spelled_out
from whp.evaluate.values import Real
from whp.results.source import InputError, Span
from whp.results.workbench.evaluations import NOT_CERTIFIED, Cell, Record, Sheet, numeral, trimmed
from whp.workbench.eval.csv_numbers import marks_shown, may_be_a_term, readings
from whp.workbench.eval.csv_rows import read_sheet, unguarded
from whp.workbench.eval.engine import Engine
from whp.workbench.eval.problem import COMMAND_LINE, Problem, constant
from whp.workbench.eval.ranges import Point
from whp.workbench.eval.rounding import real_of
from whp.workbench.eval.sweeps import answer, labels

_LONGEST_QUOTE = 40


def fill_table(
    problem: Problem,
    file: str,
    digits: int,
    errors: list[InputError],
    headings: Mapping[str, str] | None = None,
    decimal_mark: str | None = None,
) -> Sheet:
    """Each name with no value is read from the column of that heading, or of the one in `headings`.

    A bad row adds to `errors`. A file that cannot be read at all raises `InputError`.
    """
    chosen = {spelled_out(name): heading for name, heading in (headings or {}).items()}
    problem = problem.with_columns(named := {*chosen} & {*problem.constants()})
    wanted = _headings(problem, chosen)
    try:
        sheet, places = read_sheet(file, wanted.values(), problem.constants())
    except InputError:
        if any(each.text in wanted and problem.reader.hint(each.text) for each in problem.bounds):
            problem.require_values()  # it is the name of a bound that is misspelt
        raise
    problem = problem.with_columns(named | {*places} & {*problem.constants()})
    if not (wanted := _headings(problem, chosen)):
        fix = "leave out the NAME=VALUE of each name that the file should give"
        raise InputError(COMMAND_LINE, "no name is left to read from the table", fix)
    body = [each for each in sheet.records[sheet.header + 1 :] if any(map(str.strip, each.fields))]
    if not body:
        line = sheet.records[sheet.header].line
        raise InputError(Span(file, line, 1, line, 1), "there is no row under this header")
    width = len(sheet.records[sheet.header].fields)
    sound = [each for each in body if not each.cells and not _spills(each, width)]
    read = cache(readings)
    shown = {
        name: marks_shown(read(_field(each, places[heading])) for each in sound)
        for name, heading in wanted.items()
    }
    anywhere = {decimal_mark} if decimal_mark else set[str]().union(*shown.values())
    columns = [
        _Column(name, places[heading], anywhere if decimal_mark else shown[name] or anywhere)
        for name, heading in wanted.items()
    ]
    filler = _Filler(problem, sheet, columns, decimal_mark is not None, errors)
    filled = {each.line: filler.filled(each, width, digits) for each in body}
    return replace(
        sheet,
        records=tuple(filled.get(each.line, replace(each, cells=())) for each in sheet.records),
        delimiter=sheet.delimiter if width > 1 or anywhere == {","} else ",",
        decimal_mark=min(anywhere) if len(anywhere) == 1 else _usual_mark(body, anywhere),
        labels=labels(problem),
    )


def _usual_mark(body: list[Record], marks: set[str]) -> str:
    """For writing, where the columns that were read do not tell."""
    others = marks or marks_shown(readings(field) for each in body[:100] for field in each.fields)
    return "," if others == {","} else "."


def _headings(problem: Problem, chosen: Mapping[str, str]) -> dict[str, str]:
    for name, spread in problem.spreads.items():
        if name != problem.unknown:
            raise InputError(spread.span, "a range cannot go with `--table`", "make it a column")
    wanted = {name: name for name in problem.open_names()}
    for name, heading in chosen.items():
        if name not in wanted:
            fix = f"the names without a value are: {', '.join(wanted)}"
            raise InputError(COMMAND_LINE, f"`{name}` needs no column", fix)
        wanted[name] = heading
    return wanted


def _field(record: Record, place: int) -> str:
    return unguarded(record.fields[place]) if place < len(record.fields) else ""


def _spills(record: Record, width: int) -> bool:
    return any(map(str.strip, record.fields[width:]))


@dataclass(frozen=True, slots=True, eq=False)
class _Column:
    name: str
    place: int
    marks: set[str]  # the decimal marks that it is known to use


class _BadCell(Exception):
    """A message and a fix."""


class _Filler:
    def __init__(
        self,
        problem: Problem,
        sheet: Sheet,
        columns: list[_Column],
        told_mark: bool,
        errors: list[InputError],
    ) -> None:
        self._problem, self._sheet, self._columns = problem, sheet, columns
        self._told_mark, self._errors = told_mark, errors
        self._point = cache(self._read)

    def filled(self, record: Record, width: int, digits: int) -> Record:
        span = Span(self._sheet.file, record.line, 1, record.line, 1)
        try:
            if record.cells:
                raise _BadCell(record.cells[0], 'write `""` for one inside a quoted cell')
            if _spills(record, width):
                message = f"this row has {len(record.fields)} cells, and the header {width}"
                raise _BadCell(message, f"quote each cell that holds `{self._sheet.delimiter}`")
            at = {c.name: self._point(c, _field(record, c.place)) for c in self._columns}
        except _BadCell as bad:
            self._errors.append(InputError(span, *bad.args))
            return replace(record, cells=(bad.args[0],) * len(self._problem.bounds))
        cells: list[Cell] = []
        for bound in self._problem.bounds:
            try:
                cells.append(answer(self._problem, bound, at, digits))
            except InputError as error:
                self._errors.append(type(error)(span, error.message, error.fix))
                cells.append(error.message)
        return Record(record.line, record.fields, tuple(cells))

    def _read(self, column: _Column, text: str) -> Point:
        if not text:
            raise _BadCell(f"`{column.name}` is empty", "fill it in")
        what = f"`{column.name}` is `{text[:_LONGEST_QUOTE]}{'...' * (len(text) > _LONGEST_QUOTE)}`"
        if text.endswith(NOT_CERTIFIED):
            raise _BadCell(what, f"remove `{NOT_CERTIFIED}` to use it all the same")
        found = readings(text)
        if self._told_mark or len(set(found.values())) > 1:
            found = {mark: found[mark] for mark in self._marks(column, text) if mark in found}
        if len(values := set(found.values())) > 1:
            both = " or ".join(sorted(map(_plain, values)))
            fix = "give `--decimal point` or `--decimal comma`"
            raise _BadCell(f"{what}, which may be {both}", fix)
        value = real_of(Engine(), values.pop()) if values else self._term(column, text)
        if value is None:
            raise _BadCell(f"{what}, which is not a number", "write it as in `0.05` or `1/20`")
        return Point(text, value)

    def _marks(self, column: _Column, text: str) -> set[str]:
        between_commas = self._sheet.delimiter == "," and "," not in text
        return column.marks or ({"."} if between_commas else {".", ","})

    def _term(self, column: _Column, text: str) -> Real | None:
        if may_be_a_term(text) and not ("." in text and "," in column.marks):
            with suppress(InputError):
                return constant(self._problem.reader, text, "<cell>")
        return None


def _plain(number: Decimal) -> str:
    return numeral(trimmed(number))
