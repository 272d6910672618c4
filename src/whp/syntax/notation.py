"""`# notation: NAME = TEX`, a comment that says how to typeset a name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whp.results.source import InputError, Span

_COMMENT = re.compile(r'(?:[^"#]|"[^"]*")*#\s*notation:\s*(.*)')
_ENTRY = re.compile(r"\s*([^\W\d][\w']*)\s*:?=\s*(\S.*?)\s*")
_LONGEST = 300


class Notation(NamedTuple):
    name: str
    tex: str  # `#1` to `#9` stand for arguments. Nothing has checked it yet
    span: Span


def notation(text: str, span: Span) -> Notation:
    """Reads `NAME = TEX`."""
    if len(text) > _LONGEST:
        raise InputError(span, f"this notation has more than {_LONGEST} characters", "shorten it")
    found = _ENTRY.fullmatch(text)
    if found is None:
        fix = r"write it as `risk = L_D(#1)`, where `#1` is the first argument"
        raise InputError(span, "a notation is a name, `=` and some TeX", fix)
    return Notation(found[1], found[2].removeprefix("$").removesuffix("$") or found[2], span)


def notations_in(lines: Sequence[str], file: str) -> Iterator[Notation]:
    for row, line in enumerate(lines, 1):
        if "notation:" in line and (found := _COMMENT.match(line)):
            yield notation(found[1], Span(file, row, found.start(1) + 1, row, len(line) + 1))
