"""Targets that may be LaTeX papers, and the outcome of each chain of steps in one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from whp.check import run
from whp.check.files.loading import Loader
from whp.check.files.targets import Target, select
from whp.check.papers.targets import file_and_name, is_paper
from whp.results.outcomes import DISPLAY, DisplayCount, Outcome, ShownDisplay
from whp.results.source import InputError, Span, did_you_mean, start_of
from whp.results.verdicts import StepResult, TheoremResult, Verdict

if TYPE_CHECKING:
    from whp.check.papers.rounds import Rounds
    from whp.paper.displays import Display, Link
    from whp.paper.reading import Paper

_WORST_FIRST = (
    Verdict.VACUOUS,
    Verdict.UNDEFINED,
    Verdict.REFUTED,
    Verdict.OPEN,
    Verdict.CONDITIONAL,
    Verdict.PROVED,
)
_STATES = {Verdict.REFUTED: "false", Verdict.UNDEFINED: "undefined", Verdict.OPEN: "open"}


def read(loader: Loader, file: str) -> Paper | None:
    """Errors go to `loader`."""
    from whp.paper.reading import read_paper

    try:
        if Path(file).is_char_device() or Path(file).is_block_device():
            raise InputError(start_of(file), "this is a device, not a file", "name a .tex file")
        paper = read_paper(file)
    except InputError as error:
        loader.errors.append(error)
        return None
    loader.texts.update(paper.texts)
    loader.errors += paper.errors
    return paper


def imported(loader: Loader, file: str) -> tuple[str, DisplayCount] | None:
    """The paper's steps as a `.whp` file."""
    from whp.paper import importing

    if (paper := read(loader, file)) is None:
        return None
    text, unread = importing.imported(paper)
    return text, _count(
        _shown(each, {each: ""} if each in unread else {}) for each in paper.displays
    )


def _shown(display: Display, faults: dict[Display, str]) -> ShownDisplay:
    label, section = next(iter(display.labels), ""), display.sentence.section.title
    shown = ShownDisplay(
        display.span, "checked", display.latex, display.environment, label, section
    )
    if display.is_skipped:
        return replace(shown, state="skipped")
    if display.fault or display in faults:
        return replace(shown, state="not_read", why=str(display.fault or faults[display]))
    return shown if display.steps else replace(shown, state="given", why=display.why_given)


def _count(displays: Iterable[ShownDisplay]) -> DisplayCount:
    states = Counter(each.state for each in displays)
    return DisplayCount(states["checked"], states["skipped"], states["not_read"], states["given"])


@dataclass(slots=True)
class _Part:
    """The displays that are wanted of one paper, with their names."""

    paper: Paper
    displays: list[tuple[Display, list[str]]]
    sources: dict[tuple[str, Span], Sequence[Link]] = field(default_factory=dict)
    rounds: Rounds | None = None


class Selection:
    """What the words of `whp verify` mean. Papers are reported after all other targets."""

    def __init__(self, loader: Loader, words: Sequence[str]) -> None:
        self._loader = loader
        others = [word for word in words if not is_paper(word)]
        self.targets: list[Target] = select(loader, others) if others or not words else []
        self._parts: list[_Part] = []
        self._has_papers = len(others) < len(words)
        for word in dict.fromkeys(filter(is_paper, words)):
            self._add_paper(*file_and_name(word))

    @property
    def displays(self) -> DisplayCount | None:
        """Once they have been checked."""
        return _count(self.shown) if self._has_papers else None

    @property
    def shown(self) -> list[ShownDisplay]:
        found = []
        for part in self._parts:
            unread = part.rounds.unread if part.rounds else {}
            faults = {link.display: str(fault) for link, fault in unread.items()}
            found += [_shown(display, faults) for display, _ in part.displays]
        return found

    def source(self, name: str, span: Span) -> str:
        """The lemmas that a chain was checked as."""
        return "\n".join(
            f"lemma {name}{f'_step_{at}' * bool(chain[1:])}\n{part.rounds.lemmas[link].text}"
            for part in self._parts
            if part.rounds and (chain := part.sources.get((name, span)))
            for at, link in enumerate(chain, 1)
            if link in part.rounds.lemmas
        )

    def _add_paper(self, file: str, wanted: str) -> None:
        from whp.paper.naming import names

        if (paper := read(self._loader, file)) is None:
            return
        named = list(zip(paper.displays, names(paper), strict=True))
        chosen = [pair for pair in named if not wanted or wanted in (*pair[1], *pair[0].labels)]
        if wanted and not chosen:
            known = [name for display, own in named for name in (*own, *display.labels)]
            fix = did_you_mean(wanted, known) or "give its `\\label`, or `line_` and its first line"
            message = f"this file has no display `{wanted}`"
            self._loader.errors.append(InputError(start_of(file), message, fix))
        self._parts.append(_Part(paper, chosen))

    def verify(self, options: run.Options) -> Generator[run.Event, None, None]:
        """As `run.verify` does, but with each chain in the paper's own terms."""
        yield from run.verify(self._loader, self.targets, options)
        if not self._parts:
            return
        from whp.check.papers.rounds import Rounds
        from whp.check.papers.solving import Solver

        solver = Solver(self._loader, options)
        for part in self._parts:
            part.rounds = Rounds(part.paper, solver)
            chains = (chain for display, _ in part.displays for chain in display.steps)
            yield from part.rounds.check([link for chain in chains for link in chain])
            yield from _outcomes(part, part.rounds)


def _outcomes(part: _Part, rounds: Rounds) -> Iterator[Outcome]:
    from whp.check.papers.steps import not_read

    for display, names in part.displays:
        blank = TheoremResult(names[0], display.span, Verdict.OPEN, next(iter(display.labels), ""))
        if display.fault and not display.links and not display.why_given:
            yield Outcome(DISPLAY, _of_chain(blank, [not_read(display.fault.span, display.fault)]))
        for name, chain in zip(names, display.steps, strict=False):
            part.sources[name, display.span] = chain
            found = [rounds.outcomes[link] for link in chain if link in rounds.outcomes]
            result = replace(
                _of_chain(blank, [rounds.results[link] for link in chain]),
                name=name,
                seconds=sum(each.result.seconds for each in found),
                replayed=bool(found) and all(each.result.replayed for each in found),
                undeclared=_undeclared(rounds, set(chain)),
            )
            yield Outcome(DISPLAY, result, bool(found) and all(each.cached for each in found))


def _undeclared(rounds: Rounds, chain: Set[Link]) -> tuple[str, ...]:
    lemmas = (rounds.lemmas[link] for link in chain if link in rounds.lemmas)
    return tuple(sorted({name for lemma in lemmas for name in lemma.untyped}))


def _of_chain(blank: TheoremResult, steps: Sequence[StepResult]) -> TheoremResult:
    """A chain's verdict is its worst step's."""
    worst = min(steps, key=lambda step: (_WORST_FIRST.index(step.verdict), not step.is_alarm))
    message = worst.message
    if worst.verdict in _STATES and not message.startswith("not read"):
        message = f"step at line {worst.span.line} is {_STATES[worst.verdict]}"
    where = None if worst.verdict is Verdict.PROVED else worst.span
    return replace(
        blank,
        verdict=worst.verdict,
        message=message,
        where=where,
        witness=worst.witness,
        steps=tuple(steps),
    )
