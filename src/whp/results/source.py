"""Places in a user's text, and what can be wrong with it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


@dataclass(frozen=True, slots=True)
class Span:
    """Lines and columns count from 1, and `end_column` is one past the last character."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int

    @property
    def is_whole_file(self) -> bool:
        """Then there is no line to quote."""
        return (self.line, self.column) == (self.end_line, self.end_column) == (1, 1)


def start_of(file: str) -> Span:
    """The place of what is about a whole file."""
    return Span(file, 1, 1, 1, 1)


class InputError(Exception):
    """Input that cannot be read. The message states the fault, and `fix` the likely repair."""

    def __init__(self, span: Span, message: str, fix: str = "") -> None:
        super().__init__(span, message, fix)
        self.span = span
        self.message = message
        self.fix = fix

    def __str__(self) -> str:
        return f"{self.message}; {self.fix}" if self.fix else self.message


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A question that names the nearest known word, or "" if none is near."""
    by_lower = {other.lower(): other for other in sorted(known)}
    near = get_close_matches(word.lower(), by_lower, 1, 0.7)
    near = near or [other for other in by_lower if len(word) > 3 and word.lower() in other]
    return f"did you mean `{by_lower[near[0]]}`?" if near else ""
