"""Numbers as spreadsheets write them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation

_WIDE = dict(zip("０１２３４５６７８９．，－", "0123456789.,-", strict=True))
_SIGNS = str.maketrans({**_WIDE, "−": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "’": "'"})
# Each would read as a term, with a value that nobody meant: dates, spans, accountants' negatives.
_NOT_A_TERM = re.compile(r"^\d+(\s*[-/]\s*\d+){2,}$|^[\d.]+\s*-\s*[\d.]+$|^\([\d.]+\)$|#|^\D*$")


def _pattern(mark: str, other: str) -> re.Pattern[str]:
    whole = rf"[0-9]*|[1-9][0-9]{{0,2}}([{other} '])[0-9]{{3}}(?:\3[0-9]{{3}})*"
    return re.compile(rf"([-+]?)({whole})(?:[{mark}]([0-9]*))?(?:[eE]([-+]?[0-9]{{1,18}}))? ?(%?)")


_NUMBERS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def readings(text: str) -> dict[str, Decimal]:
    """Its value under each decimal mark that makes it a number."""
    found, text = {}, text.translate(_SIGNS).strip()
    for mark, pattern in _NUMBERS.items():
        if match := pattern.fullmatch(text):
            sign, whole, grouping, fraction, exponent, percent = match.groups("")
            scale = int(exponent or 0) - 2 * bool(percent)
            try:
                found[mark] = Decimal(f"{sign}{whole.replace(grouping, '')}.{fraction}e{scale}")
            except InvalidOperation:
                continue
    return found


def marks_shown(columns: Iterable[dict[str, Decimal]]) -> set[str]:
    """The decimal marks of those numbers that can be read in only one way."""
    return {mark for found in columns if len(found) == 1 for mark in found}


def may_be_a_term(text: str) -> bool:
    return not _NOT_A_TERM.search(text.strip())
