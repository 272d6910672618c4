"""What `whp list` and `whp axioms` show, as plain data."""

from __future__ import annotations

from dataclasses import dataclass

from whp.results.source import Span
from whp.results.verdicts import Verdict


@dataclass(frozen=True, slots=True)
class Listed:
    """A theorem or a define of the library, as written. Nothing here says that it was checked."""

    kind: str
    name: str
    title: str  # for a define, its parameters
    span: Span
    expected: Verdict | None = None


@dataclass(frozen=True, slots=True)
class Trusted:
    name: str
    meaning: str
    formula: str = ""


@dataclass(frozen=True, slots=True)
class TrustedGroup:
    key: str  # in the JSON
    title: str
    note: str
    items: tuple[Trusted, ...]
