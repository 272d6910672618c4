"""Where a paper may mean something else by a standard notation."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

_OTHER_BASE = re.compile(
    r"\b[Ll]og(?:arithm)?s?\b[^.]{0,80}?\bbase[\s~$-]*(?:is\s+\$?)?(?:2|10|two|ten)\b"
    r"|\b(?:[Bb]inary|[Dd]ecimal|[Bb]ase[\s~$-]*(?:2|10|two|ten)\$?)\s+log"
    r"|\\log\b[^.\\]{0,30}(?:=|\\equiv|for|means|denotes)[\s$]*\\log *_"
)
_OTHER_NORM = re.compile(r"\b(dual|arbitrary|any|some|general|a) norm|Banach|normed")


@dataclass(frozen=True, slots=True)
class Habits:
    has_other_logarithms: bool = False  # so `\log` may not be natural
    has_other_norms: bool = False  # so a bare one may not be Euclidean

    @classmethod
    def of(cls, texts: Collection[str]) -> Habits:
        return cls(any(map(_OTHER_BASE.search, texts)), any(map(_OTHER_NORM.search, texts)))
