"""What `whp mutate` found, as plain data."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import Literal, TypeAlias

from whp.results.outcomes import Outcome
from whp.results.source import Span
from whp.results.verdicts import Verdict, Witness

Kind: TypeAlias = Literal["assumption", "interval", "constant", "quantifiers"]


@dataclass(frozen=True, slots=True)
class Edit:
    span: Span
    text: str  # what takes its place


@dataclass(frozen=True, slots=True)
class Part:
    """Something that a statement may or may not need."""

    kind: Kind
    description: str
    span: Span


@dataclass(frozen=True, slots=True)
class Mutant:
    identity: str  # says what changes, and does not depend on the layout of the text
    part: Part
    change: str  # in short, for a reader who has been told the part
    edits: tuple[Edit, ...]  # all in one file


@dataclass(frozen=True, slots=True)
class Trial:
    mutant: Mutant
    verdict: Verdict
    message: str = ""
    witness: Witness | None = None


class Need(Enum):
    NEEDED = "needed"
    NOT_NEEDED = "not needed"
    UNDECIDED = "undecided"


@dataclass(frozen=True, slots=True)
class Finding:
    part: Part
    trials: tuple[Trial, ...]

    @property
    def need(self) -> Need:
        verdicts = {trial.verdict for trial in self.trials}
        if verdicts & {Verdict.REFUTED, Verdict.UNDEFINED}:
            return Need.NEEDED
        # A vacuous mutant holds for no reason that bears on the theorem.
        if verdicts <= {Verdict.PROVED, Verdict.CONDITIONAL}:
            return Need.NOT_NEEDED
        return Need.UNDECIDED


@dataclass(frozen=True, slots=True)
class Started:
    """The trials that follow are of this theorem's mutants."""

    original: Outcome


@dataclass(frozen=True, slots=True)
class Study:
    """One theorem and its mutants."""

    original: Outcome
    trials: tuple[Trial, ...] = ()

    @property
    def is_sound(self) -> bool:
        """A statement that is known to be wrong has no mutants worth checking."""
        wrong = (Verdict.REFUTED, Verdict.UNDEFINED, Verdict.VACUOUS)
        return self.original.result.verdict not in wrong

    @property
    def findings(self) -> list[Finding]:
        by_part: dict[Part, list[Trial]] = {}
        for trial in self.trials:
            by_part.setdefault(trial.mutant.part, []).append(trial)
        return [Finding(part, tuple(trials)) for part, trials in by_part.items()]


@dataclass(frozen=True, slots=True)
class Difference:
    """Between a baseline and this run. A verdict is None on the side that lacks the entry."""

    theorem: str
    mutant: str | None  # None for the theorem itself
    saved: Verdict | None
    now: Verdict | None
