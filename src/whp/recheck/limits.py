"""The two ways to fail, and the limits that make every run end."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

MOST_BYTES = 64 << 20
MOST_NESTING = 16  # of JSON, where the format needs 7
MOST_LEVELS = 4000  # of a sort or a term
MOST_CHARACTERS = 1 << 20  # of a printed formula

# A unit of work takes about a microsecond. A longer file may take more of them.
WORK, WORK_PER_BYTE = 3_000_000, 4

# Recursion here never passes through C, as it would with a generator, `map`, `functools.cache` or
# a call with `*`. So it takes none of the system's stack, which is small on Windows.
_MOST_CALLS = 10 * MOST_LEVELS

_tables: list[dict[Any, Any]] = []
_left = WORK


class Refused(Exception):
    """A term, an inference or a claim breaks a rule of the logic."""


class Unreadable(Exception):
    """The file is not in the format, or is past a limit."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Refused(otherwise)


def spend(work: int) -> None:
    global _left
    _left -= work
    if _left < 0:
        raise Unreadable("it needs more work than the limit for a file of this size")


def bulk(number: Fraction | int) -> int:
    """Arithmetic on two rationals costs about the product of their bulks."""
    return 1 + (number.numerator.bit_length() + number.denominator.bit_length()) // 400


def table() -> dict[Any, Any]:
    """A table of results, which loses at the end of a run what the run added."""
    _tables.append({})
    return _tables[-1]


@contextmanager
def run(size: int) -> Iterator[None]:
    """The limits for a file of this many bytes. A process makes one run at a time."""
    global _left
    calls, lengths = sys.getrecursionlimit(), [len(each) for each in _tables]
    _left = WORK + WORK_PER_BYTE * size
    sys.setrecursionlimit(_MOST_CALLS)
    try:
        yield
    finally:
        _left = WORK
        sys.setrecursionlimit(calls)
        for each, length in zip(_tables, lengths, strict=True):
            while len(each) > length:
                each.popitem()
