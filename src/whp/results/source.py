"""Places in a user's text, and what can be wrong with it."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Span:
    """Lines and columns count from 1, and `end_column` is one past the last character."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int


class InputError(Exception):
    """Input that cannot be read. The message states the fault, and `fix` the likely repair."""

    def __init__(self, span: Span, message: str, fix: str = "") -> None:
        super().__init__(span, message, fix)
        self.span = span
        self.message = message
        self.fix = fix

    def __str__(self) -> str:
        return f"{self.message}; {self.fix}" if self.fix else self.message
