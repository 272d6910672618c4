"""Fitting text into columns and lines."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence

_LONGEST_LINE = 1000


def width(text: str) -> int:
    """How many columns of a terminal the text takes."""
    spaced = (character for character in text if not unicodedata.combining(character))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in spaced)


def aligned(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """Each cell padded to the width of its column."""
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    return [
        [cell + " " * (room - width(cell)) for cell, room in zip(row, widths, strict=True)]
        for row in rows
    ]


def clipped(line: str) -> str:
    """Only the start of a line that would fill the screen."""
    return line[:_LONGEST_LINE] + " ..." * (len(line) > _LONGEST_LINE)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
