"""What a check found, as plain data that can pass between processes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Literal, NoReturn, TypeAlias

from whp.results.source import Span


class Verdict(Enum):
    PROVED = "proved"
    CONDITIONAL = "conditional"
    REFUTED = "refuted"
    UNDEFINED = "undefined"
    VACUOUS = "vacuous"
    OPEN = "open"

    def __bool__(self) -> NoReturn:
        raise TypeError("a verdict is not true or false; compare it with another")


# A number is a term of the language, as a string. A space is its size, a distribution a list of
# weights, a set a list of points and a function a table.
Value: TypeAlias = "str | int | bool | list[Value] | dict[str, Value]"

# What a condition of definedness is about, where a reader of the verdict treats it apart.
ConditionKind: TypeAlias = Literal[
    "binomial", "convergence", "factorial", "kl", "power", "range", "other"
]


@dataclass(frozen=True, slots=True)
class Grid:
    """A table of text. Its first row is the heading."""

    rows: tuple[tuple[str, ...], ...]
    shows: tuple[str, ...] = ()  # the variables whose values it holds


@dataclass(frozen=True, slots=True)
class Witness:
    values: Mapping[str, Value]
    detail: str = ""  # such as "the left side is 0.693 and the right side is 0.347"
    tables: tuple[Grid, ...] = ()  # the same world and the samples that fail, for a reader


@dataclass(frozen=True, slots=True)
class SpotCheck:
    """The second opinion on one step that is scalar, or an identity."""

    points: int  # how many points met the assumptions and were evaluated
    disagreement: Witness | None = None
    sympy_confirms: bool | None = None  # None if it is no identity between numbers
    is_scalar: bool = True


@dataclass(frozen=True, slots=True)
class Attempt:
    """What one method of the prover did in one search."""

    method: str
    tries: int  # the goals that it took on
    proofs: int  # those of them that it proved
    work: int  # in the prover's counted units, which do not depend on the machine


@dataclass(frozen=True, slots=True)
class Trace:
    """What the search for one step tried, and where its work went."""

    attempts: tuple[Attempt, ...]
    lemmas: tuple[str, ...]  # those whose instances were tried
    stop: str  # why the search ended, in words

    @property
    def by_work(self) -> list[Attempt]:
        """The attempts, most work first."""
        return sorted(self.attempts, key=lambda each: -each.work)


@dataclass(frozen=True, slots=True)
class FactUsed:
    """What a paper says, and the proof of one of its steps needed."""

    text: str  # in the paper's notation
    span: Span
    kind: str  # "hypothesis", "definition", "stated result" or "earlier step"


@dataclass(frozen=True, slots=True)
class StepResult:
    span: Span
    verdict: Verdict
    goal: str = ""
    message: str = ""
    witness: Witness | None = None
    spot_check: SpotCheck | None = None  # None if not asked for, or if there is no opinion
    suggestion: str | None = None  # an assumption from which the step was proved
    trace: Trace | None = None  # None if not asked for, or if the step needed no search
    breaks: ConditionKind | None = None  # the condition that fails, if it is `undefined`
    # The rest is about a step of a paper.
    reading: str = ""  # in the `.whp` language; empty if it was not read
    facts: tuple[FactUsed, ...] = ()
    conditions: tuple[str, ...] = ()  # what it rests on if `conditional`, each a short clause
    repair: str | None = None  # the corrected link, in the paper's notation

    @property
    def is_alarm(self) -> bool:
        return self.verdict in (Verdict.REFUTED, Verdict.UNDEFINED) or self.repair is not None


@dataclass(frozen=True, slots=True)
class TheoremResult:
    name: str
    span: Span  # its first line
    verdict: Verdict
    title: str = ""
    expected: Verdict | None = None
    message: str = ""
    where: Span | None = None  # the place that the message is about
    witness: Witness | None = None
    axioms: tuple[str, ...] = ()  # the user's axioms, `sorry`s and open lemmas that it rests on
    instance_of: str | None = None  # the theorem that lookup proved it from
    steps: tuple[StepResult, ...] = ()
    spot_check: SpotCheck | None = None  # of a statement that has no proof
    seconds: float = 0.0  # until the verdict
    suggestion: str | None = None  # an assumption from which the theorem was proved
    suggestion_seconds: float = 0.0  # after the verdict
    undeclared: tuple[str, ...] = ()  # the letters of a paper's chain that were taken as reals
    # Of an axiom or an open theorem: the places of its conditions of definedness that were proved.
    conditions_shown: tuple[int, ...] | None = None
    replayed: bool = False  # from a stored proof, with no search
    trace: Trace | None = None  # of a statement that has no proof
    breaks: ConditionKind | None = None  # the condition that fails, if it is `undefined`
    hardest_step: int = 0  # the prover's counted work on it, among the steps that it proved
    # Of a step of a paper: the labels that its proof needed, and the definedness that it assumed.
    uses: tuple[str, ...] = ()
    granted: tuple[str, ...] = ()


def in_order(names: Iterable[str]) -> tuple[str, ...]:
    """Of axioms and `sorry`s. Line 9 comes before line 10, so a shift of lines keeps the order."""
    return tuple(sorted(names, key=lambda name: re.sub(r"(?<= )\d+$", _padded, name)))


def _padded(number: re.Match[str]) -> str:
    return number[0].zfill(12)
