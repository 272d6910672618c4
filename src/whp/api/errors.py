"""The exceptions of the API."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from whp.results import source

if TYPE_CHECKING:
    from whp.api.results import Report


class Error(Exception):
    """All that whp raises. `file`, `line` and `column` are None for a fault that is in no text."""

    def __init__(
        self,
        message: str,
        fix: str = "",
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix
        self.file = file
        self.line = line
        self.column = column

    def __str__(self) -> str:
        place = "" if self.file is None else f"{self.file}:{self.line}:{self.column}: "
        return f"{place}{self.message}; {self.fix}" if self.fix else f"{place}{self.message}"


class InputError(Error, ValueError):
    """Input that cannot be read, or a value outside its type."""

    others: tuple[InputError, ...] = ()  # the further faults of the same input
    report: Report | None = None  # from `verify`: the theorems that could be read


class UnsupportedError(Error):
    """The input may well have a meaning, but whp cannot compute or translate it."""


def published(error: source.InputError, kind: type[Error] = InputError) -> Error:
    return kind(error.message, error.fix, error.span.file, error.span.line, error.span.column)


def raise_any(errors: Sequence[source.InputError], report: Report | None = None) -> None:
    if not errors:
        return
    first, *others = (
        InputError(each.message, each.fix, each.span.file, each.span.line, each.span.column)
        for each in errors
    )
    first.others, first.report = tuple(others), report
    for other in others:
        first.add_note(str(other))
    raise first from None
