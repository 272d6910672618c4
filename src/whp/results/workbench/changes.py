"""What `whp diff` found, as plain data."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from whp.results.outcomes import Outcome
from whp.results.source import Span
from whp.results.verdicts import StepResult, Verdict, Witness


class Relation(Enum):
    """Of NEW against OLD."""

    SAME = "same"
    EQUIVALENT = "equivalent"
    STRONGER = "stronger"
    WEAKER = "weaker"
    INCOMPARABLE = "incomparable"
    UNKNOWN = "unknown"
    ADDED = "added"
    REMOVED = "removed"


@dataclass(frozen=True, slots=True)
class Difference:
    """One way in which a version says less than the other. Only a witness makes it certain."""

    message: str
    witness: Witness | None = None
    about: frozenset[str] | None = None  # the witness's variables that bear on it; None for all


@dataclass(frozen=True, slots=True)
class Comparison:
    relation: Relation
    differences: tuple[Difference, ...] = ()


@dataclass(frozen=True, slots=True)
class Version:
    name: str
    span: Span
    outcome: Outcome | None  # None if it has an error

    @property
    def verdict(self) -> Verdict | None:
        return None if self.outcome is None else self.outcome.result.verdict

    @property
    def passed(self) -> bool:
        return self.outcome is not None and self.outcome.passed

    @property
    def broken_steps(self) -> list[StepResult]:
        steps = () if self.outcome is None else self.outcome.result.steps
        return [s for s in steps if s.verdict not in (Verdict.PROVED, Verdict.CONDITIONAL)]


@dataclass(frozen=True, slots=True)
class Change:
    name: str
    old: Version | None
    new: Version | None
    comparison: Comparison
    dependents: tuple[str, ...] = ()  # the theorems that use it, directly or not

    @property
    def is_unchanged(self) -> bool:
        if self.old is None or self.new is None or self.comparison.relation is not Relation.SAME:
            return False
        return self.old.verdict is self.new.verdict
