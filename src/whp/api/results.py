"""What the API returns. Each is plain frozen data, and none has a truth value."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from typing import Any, NoReturn, Protocol

from whp.api import markdown
from whp.results.verdicts import Trace
from whp.results.workbench.evaluations import numeral

_MOST_LISTED = 20


class Verdict(StrEnum):
    """Equal to its name as a string, as in `result.verdict == "proved"`."""

    PROVED = "proved"
    CONDITIONAL = "conditional"
    REFUTED = "refuted"
    UNDEFINED = "undefined"
    VACUOUS = "vacuous"
    OPEN = "open"

    def __bool__(self) -> NoReturn:
        raise TypeError('a verdict is not true or false; write `verdict == "proved"`')


class Status(StrEnum):
    """How a simulation ended. None of these is a verdict."""

    PASSED = "passed"
    FLAGGED = "flagged"
    INCONCLUSIVE = "inconclusive"
    SKIPPED = "skipped"

    def __bool__(self) -> NoReturn:
        raise TypeError('a status is not true or false; write `status == "passed"`')


class Relations(Protocol):
    """Makes the steps of a checked theorem in SymPy, when they are asked for."""

    def step(self, line: int | None = None, column: int = 0, repeat: int = 0) -> Any:
        """A `SymPyStep`, or None. With no line, the claim."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Fact:
    """What a paper says, and the proof of one of its steps needed."""

    text: str  # in the paper's notation
    kind: str  # "hypothesis", "definition", "stated result" or "earlier step"
    file: str
    line: int
    column: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """One step of a proof, or of a paper. Only a paper's has a repair, reading, and so on."""

    line: int
    column: int
    verdict: Verdict
    goal: str
    message: str
    witness: Mapping[str, Any] | None = field(hash=False)
    suggestion: str | None
    repair: str | None = None  # the corrected link, in the paper's notation
    reading: str = ""  # in the `.whp` language
    facts: tuple[Fact, ...] = ()
    conditions: tuple[str, ...] = ()
    trace: Trace | None = field(default=None, repr=False)  # with `trace=True`
    _relations: Relations = field(compare=False, repr=False)
    _repeat: int = field(default=0, compare=False, repr=False)

    @property
    def is_alarm(self) -> bool:
        """Whether it is refuted, undefined or a likely slip."""
        return self.verdict in (Verdict.REFUTED, Verdict.UNDEFINED) or self.repair is not None

    @property
    def relation(self) -> Any:
        """The step as a SymPy relation. None if SymPy cannot state it."""
        found = self._relations.step(self.line, self.column, self._repeat)
        return None if found is None else found.relation

    @property
    def assumptions(self) -> tuple[Any, ...]:
        """Those in force there, as SymPy formulas."""
        found = self._relations.step(self.line, self.column, self._repeat)
        return () if found is None else found.assumptions

    def __bool__(self) -> NoReturn:
        raise TypeError('a step is not true or false; write `step.verdict == "proved"`')


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """The verdict on one theorem. The fields are those of `whp verify --json`."""

    name: str
    title: str
    file: str
    line: int
    verdict: Verdict
    passed: bool  # proved, or with the verdict that it expects
    message: str
    witness: Mapping[str, Any] | None = field(hash=False)
    suggestion: str | None
    axioms: tuple[str, ...]
    steps: tuple[Step, ...]
    source: str  # the theorem as it was checked
    trace: Trace | None = None  # with `trace=True`, of a statement that has no proof
    _explanation: str = field(default="", compare=False)
    _typeset: str = field(default="", compare=False)
    _relations: Relations = field(compare=False)

    @property
    def relation(self) -> Any:
        """The claim as a SymPy relation. None if SymPy cannot state it."""
        found = self._relations.step()
        return None if found is None else found.relation

    @property
    def assumptions(self) -> tuple[Any, ...]:
        """Those in force there, as SymPy formulas."""
        found = self._relations.step()
        return () if found is None else found.assumptions

    def __bool__(self) -> NoReturn:
        raise TypeError('a result is not true or false; write `result.verdict == "proved"`')

    def __repr__(self) -> str:
        remark = f", witness={self.witness}" if self.witness else ""
        if not remark and self.message and self.verdict != "proved":
            remark = f", {self.message!r}"
        return f"<Result {self.name}: {self.verdict}{remark}>"

    def __str__(self) -> str:
        return f"{self.verdict} {self.name}\n{self._explanation}".strip()

    def _repr_markdown_(self) -> str:
        head = markdown.heading(self.verdict.value, self.name, self.title)
        body = self._typeset or markdown.verbatim(self.source)
        return markdown.blocks(head, body, markdown.verbatim(self._explanation))


@dataclass(frozen=True, slots=True)
class Report:
    """The results of `verify`, in order. Index it by a theorem's name or by position."""

    results: tuple[Result, ...]

    @property
    def passed(self) -> bool:
        """Whether there is a theorem, and each is proved or has the verdict that it expects."""
        return bool(self.results) and all(result.passed for result in self.results)

    def __bool__(self) -> NoReturn:
        raise TypeError("a report is not true or false; write `report.passed`")

    def __len__(self) -> int:
        return len(self.results)

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __contains__(self, item: object) -> bool:
        return any(item in (result.name, result) for result in self.results)

    def __getitem__(self, key: int | str) -> Result:
        if not isinstance(key, str):
            return self.results[key]
        found = [result for result in self.results if result.name == key]
        if len(found) != 1:
            raise KeyError(f"{len(found) or 'no'} theorems of this report are named {key}")
        return found[0]

    def _shown(self) -> tuple[list[Result], str]:
        """A long report leaves out what passed."""
        if len(self) <= _MOST_LISTED:
            return list(self), ""
        failed = [result for result in self if not result.passed]
        return failed, f"{len(self) - len(failed)} of {len(self)} passed"

    def __repr__(self) -> str:
        shown, rest = self._shown()
        parts = [*(f"{result.name}: {result.verdict}" for result in shown), rest]
        return f"<Report {', '.join(filter(None, parts)) or 'of no theorem'}>"

    def __str__(self) -> str:
        return "\n".join(map(str, self)) or "no theorems"

    def _repr_markdown_(self) -> str:
        shown, rest = self._shown()
        return markdown.blocks(*(each._repr_markdown_() for each in shown), rest) or "no theorems"


@dataclass(frozen=True, slots=True, kw_only=True)
class Enclosure:
    """A certified number: the true value lies from `lower` to `upper`."""

    value: Decimal
    lower: Decimal
    upper: Decimal
    sharp: bool  # whether `value` has all the digits that were asked for

    def __bool__(self) -> NoReturn:
        raise TypeError("an enclosure is not true or false; compare its `lower` or `upper`")

    def __float__(self) -> float:
        return float(self.value)

    def __repr__(self) -> str:
        if self.lower == self.upper:
            return f"<Enclosure {numeral(self.value)} exactly>"
        return f"<Enclosure [{numeral(self.lower)}, {numeral(self.upper)}]>"

    def _repr_latex_(self) -> str:
        low, high = (markdown.number(numeral(end)) for end in (self.lower, self.upper))
        return f"${low}$" if self.lower == self.upper else rf"$\left[{low},\ {high}\right]$"


@dataclass(frozen=True, slots=True, kw_only=True)
class World:
    """The trials in one world. A comparison of means has no `failures`, `rate` or `budget`."""

    values: Mapping[str, Any] = field(hash=False)
    status: Status
    trials: int
    failures: int | None
    undecided: int | None
    rate: float | None
    interval: tuple[float, float] | None  # for the rate
    budget: float | None  # the rate that the claim allows
    slack: float | None  # the mean of the bound less what it bounds
    tightening: float | None = None  # a pass would be a flag if the claim were tighter by more
    tightened: str | None = None  # "bound", "probability", "threshold" or "slack"
    certified: bool | None = None  # as a counterexample; None if the certifier was not asked

    def __bool__(self) -> NoReturn:
        raise TypeError('a world is not true or false; write `world.status == "passed"`')


@dataclass(frozen=True, slots=True, kw_only=True)
class Simulation:
    """How often a claim failed in concrete worlds. A pass proves nothing."""

    name: str
    title: str
    status: Status
    message: str
    seed: int
    confidence: float | None  # of each interval
    notes: tuple[str, ...]
    worlds: tuple[World, ...]
    tightening: float | None = None  # for a pass, the least of its worlds'
    tightened: str | None = None
    certified: bool = False  # whether one of its worlds is a certified counterexample
    _table: str = field(default="", compare=False)
    _typeset: str = field(default="", compare=False)

    def __bool__(self) -> NoReturn:
        raise TypeError('a simulation is not true or false; write `simulation.status == "passed"`')

    def __repr__(self) -> str:
        return f"<Simulation {self.name}: {self.status}, {self.message}>"

    def __str__(self) -> str:
        return self._table

    def _repr_markdown_(self) -> str:
        head = markdown.heading("Simulation of", self.name, self.title)
        return markdown.blocks(head, self._typeset, markdown.verbatim(self._table))
