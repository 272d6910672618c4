"""What `whp derive` makes."""

from __future__ import annotations

from dataclasses import dataclass

from whp.results.verdicts import Verdict


@dataclass(frozen=True, slots=True)
class Derivation:
    name: str  # of the new theorem, which is the last of the text
    text: str  # a whole file
    verdict: Verdict  # proved, conditional or open
    message: str  # why it is not proved
    bound: str | None  # the solved value, or else the tuned bound
    notes: tuple[str, ...]  # the text has them too, as comments
