"""All that `whp report` shows, as plain data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from whp.results.listings import TrustedGroup
from whp.results.outcomes import DisplayCount, Outcome, PassMark, ShownDisplay
from whp.results.source import InputError


class Key(NamedTuple):
    """A theorem or a top-level define. The two have separate names."""

    file: str
    name: str
    is_define: bool = False


@dataclass(frozen=True, slots=True)
class Entry:
    key: Key
    is_target: bool  # or else it is here because a target rests on it
    in_library: bool
    outcome: Outcome | None = None  # None for a define, and for a theorem that got no verdict
    cites: tuple[Key, ...] = ()
    defines: tuple[Key, ...] = ()
    # Each axiom and `sorry` of its result, with the theorems that state it.
    assumed: Mapping[str, tuple[Key, ...]] = field(default_factory=dict)
    source: str = ""  # of a theorem that is a target
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Plot:
    subject: Key
    caption: str  # with no picture, the reason
    svg: str = ""
    alarming: bool = False


@dataclass(frozen=True, slots=True)
class Dossier:
    targets: tuple[str, ...]
    version: str
    entries: tuple[Entry, ...]
    errors: tuple[InputError, ...]
    plots: tuple[Plot, ...]
    trusted: tuple[TrustedGroup, ...]
    mark: PassMark
    # The rest is about the targets that are papers.
    displays: DisplayCount | None = None
    shown: tuple[ShownDisplay, ...] = ()
    chains: tuple[Outcome, ...] = ()

    @property
    def outcomes(self) -> list[Outcome]:
        return [*(entry.outcome for entry in self.entries if entry.outcome), *self.chains]

    @property
    def passed(self) -> bool:
        return self.mark.is_met(self.outcomes, len(self.errors))
