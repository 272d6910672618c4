"""A theorem's result as JSON that holds no line number, so that the theorem is free to move."""

from __future__ import annotations

import re
import sys
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

from whp.results import verdicts
from whp.results.source import Span
from whp.results.verdicts import Verdict
from whp.syntax.contents import Contents, TheoremEntry
from whp.syntax.tokens import code_in

_CLASSES: dict[str, Any] = {n: each for n, each in vars(verdicts).items() if is_dataclass(each)}
_PLACE = re.compile(r"((?:sorry in \S+, )?line )(\d+)")
_HOLE = "\0"  # no file that holds this can be read


class ImmovableError(Exception):
    """The result speaks of a place outside its theorem."""


def without_lines(text: str) -> str:
    return _PLACE.sub(r"\1" + _HOLE, text)


class Layout:
    """Where a theorem stands now. A place is stored by its rank among the theorem's lines of code.

    `inherited` lists the axioms and `sorry`s of its lemmas, whose names hold lines of their own.
    """

    def __init__(self, contents: Contents, entry: TheoremEntry, inherited: Sequence[str]) -> None:
        self._file = contents.file
        self._inherited = inherited
        self._starts = [  # the line and column at which each line's code starts
            (row, len(line) - len(line.lstrip()) + 1)
            for span in (*entry.lent, entry.span)
            for row, line in enumerate(code_in(contents.lines, span), span.line)
            if line.strip()
        ]

    def stored(self, value: Any) -> object:
        """Each list is headed by what it stands for. Raises `ImmovableError`."""
        match value:
            case Span() if value.file == self._file:
                last = self._anchored(value.end_line, value.end_column - 1)
                return ["span", *self._anchored(value.line, value.column), *last]
            case str() if _PLACE.search(value):
                return ["text", without_lines(value), *map(self._rank, _PLACE.finditer(value))]
            case None | str() | int() | float():
                return value
            case Verdict():
                return ["verdict", value.value]
            case tuple() | list():
                return [type(value).__name__, *map(self.stored, value)]
            case Mapping():
                return {key: self.stored(item) for key, item in value.items()}
            case Span():
                raise ImmovableError
        parts = (getattr(value, each.name) for each in fields(value))
        return [type(value).__name__, *map(self.stored, parts)]

    def restored(self, value: Any) -> Any:
        match value:
            case ["span", first, column, last, end]:
                (line, start), (end_line, end_start) = self._starts[first], self._starts[last]
                return Span(self._file, line, start + column, end_line, end_start + end + 1)
            case ["text", text, *ranks]:
                lines = map(self._line, ranks)
                return re.sub(_HOLE, lambda _: str(next(lines)), text)
            case ["verdict", word]:
                return Verdict(word)
            case ["tuple", *items]:
                return tuple(map(self.restored, items))
            case ["list", *items]:
                return list(map(self.restored, items))
            case [name, *parts]:
                return _CLASSES[name](*map(self.restored, parts))
            case dict():
                return {key: self.restored(item) for key, item in value.items()}
        return value

    def _anchored(self, line: int, column: int) -> tuple[int, int]:
        rank = bisect_right(self._starts, (line, column)) - 1
        if rank < 0 or self._starts[rank][0] != line:
            raise ImmovableError
        return rank, column - self._starts[rank][1]

    def _rank(self, place: re.Match[str]) -> int:
        """A negative one counts among the inherited names."""
        if place[0] in self._inherited:
            return ~self._inherited.index(place[0])
        return self._anchored(int(place[2]), sys.maxsize)[0]

    def _line(self, rank: int) -> int:
        return self._starts[rank][0] if rank >= 0 else int(self._inherited[~rank].split()[-1])
