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


def run_passed(outcomes: Sequence[Outcome], errors: int, may_be_empty: bool) -> bool:
    """A run that checked nothing is no pass, unless its caller says that it may be empty."""
    return not errors and (may_be_empty or bool(outcomes)) and all(o.passed for o in outcomes)


@dataclass(frozen=True, slots=True)
class DisplayCount:
    """Every display of a paper is in one of these."""

    checked: int
    skipped: int
    not_read: int
    given: int = 0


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
