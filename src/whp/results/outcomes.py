"""What a run over many theorems has to tell: how each fared, and how far the run has come."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from whp.results.source import Span
from whp.results.verdicts import SpotCheck, TheoremResult, Verdict

DISPLAY = "display"  # the kind of outcome that a chain of a paper has


@dataclass(frozen=True, slots=True)
class Outcome:
    """The result of checking one `theorem`, `lemma` or `axiom`."""

    kind: str
    result: TheoremResult
    cached: bool = False  # an earlier run found it

    @property
    def as_expected(self) -> bool:
        verdict, expected = self.result.verdict, self.result.expected
        if expected is not None:
            return verdict is expected
        declared = self.kind == "axiom" and verdict is Verdict.CONDITIONAL
        return declared or verdict is Verdict.PROVED

    @property
    def spot_checks(self) -> list[tuple[Span, SpotCheck]]:
        result = self.result
        found = [(result.span, result.spot_check)]
        found += [(step.span, step.spot_check) for step in result.steps]
        return [(span, check) for span, check in found if check is not None]

    @property
    def passed(self) -> bool:
        return self.as_expected and all(c.disagreement is None for _, c in self.spot_checks)

    @property
    def has_alarm(self) -> bool:
        """Something in it is false, undefined or a likely slip, and was not expected to be."""
        if any(check.disagreement is not None for _, check in self.spot_checks):
            return True
        is_wrong = self.result.verdict in (Verdict.REFUTED, Verdict.UNDEFINED)
        return not self.as_expected and (is_wrong or any(s.is_alarm for s in self.result.steps))


@dataclass(frozen=True, slots=True)
class PassMark:
    """What a run has to do to pass. An input error fails it in any case."""

    may_be_empty: bool = False
    only_alarms_fail: bool = False

    def passes(self, outcome: Outcome) -> bool:
        return not outcome.has_alarm if self.only_alarms_fail else outcome.passed

    def is_met(self, outcomes: Sequence[Outcome], errors: int) -> bool:
        is_enough = bool(outcomes) or self.may_be_empty or self.only_alarms_fail
        return not errors and is_enough and all(map(self.passes, outcomes))


STRICT = PassMark()


@dataclass(frozen=True, slots=True)
class DisplayCount:
    """Every display of a paper is in one of these."""

    checked: int
    skipped: int
    not_read: int
    given: int = 0

    @property
    def total(self) -> int:
        return self.checked + self.given + self.skipped + self.not_read


@dataclass(frozen=True, slots=True)
class ShownDisplay:
    """One display of a paper. The outcomes of its chains have its span."""

    span: Span
    state: Literal["checked", "given", "skipped", "not_read"]
    latex: str  # what stands between its opener and its closer, with the macros expanded
    environment: str = ""  # such as "align"; empty for `\\[`
    label: str = ""
    section: str = ""  # the title of the heading above it
    why: str = ""  # it is given, or was not read


@dataclass(frozen=True, slots=True)
class Progress:
    done: int
    total: int
    running: tuple[str, ...]
