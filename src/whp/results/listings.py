"""What `whp list` and `whp axioms` show, as plain data."""

from __future__ import annotations

from dataclasses import dataclass

from whp.results.source import Span


@dataclass(frozen=True, slots=True)
class Listed:
    """A theorem of the library, as written. Nothing here says that it was checked."""

    kind: str
    name: str
    title: str
    span: Span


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
