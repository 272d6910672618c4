"""Targets that may be LaTeX papers. Each chain is checked as a lemma in a file of its own.

So no chain leans on another, and each is cached by its own text, wherever in the paper it moves.
"""

from __future__ import annotations

import hashlib
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from whp.check import run
from whp.check.files.loading import Loader, Ref, Source
from whp.check.files.targets import Target, select
from whp.check.papers.targets import file_and_name, is_paper
from whp.results.outcomes import DISPLAY, DisplayCount, Outcome, Progress, ShownDisplay
from whp.results.source import InputError, Span, did_you_mean, start_of
from whp.results.verdicts import Verdict
from whp.syntax.contents import Contents
from whp.syntax.parse import parse

if TYPE_CHECKING:
    from whp.syntax.tex.chains import Chain
    from whp.syntax.tex.paper import Display, Paper

_LEMMA = "display"


def read(loader: Loader, file: str) -> Paper | None:
    """Errors go to `loader`."""
    from whp.syntax.tex.paper import read_paper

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
    """The paper's chains as a `.whp` file."""
    from whp.syntax.tex import lemmas

    if (paper := read(loader, file)) is None:
        return None
    return lemmas.imported(paper), _count(paper.displays)


def _count(displays: Sequence[Display]) -> DisplayCount:
    skipped = sum(display.is_skipped for display in displays)
    not_read = sum(display.fault is not None for display in displays)
    return DisplayCount(len(displays) - skipped - not_read, skipped, not_read)


@dataclass(slots=True)
class _Entry:
    name: str
    display: Display
    chain: Chain | None = None
    lemma: Ref | None = None  # while it is still to be checked
    found: Outcome | InputError | None = None


class Selection:
    """What the words of `whp verify` mean. Papers are reported after all other targets."""

    def __init__(self, loader: Loader, words: Sequence[str]) -> None:
        self._loader = loader
        others = [word for word in words if not is_paper(word)]
        self.targets: list[Target] = select(loader, others) if others or not words else []
        self._entries: list[_Entry] = []
        self._named: dict[tuple[str, Span], _Entry] = {}
        self._displays: list[Display] = []
        self._has_papers = len(others) < len(words)
        self._library = tuple(loader.load_library()) if self._has_papers else ()
        for word in dict.fromkeys(filter(is_paper, words)):
            self._add_paper(*file_and_name(word))

    @property
    def displays(self) -> DisplayCount | None:
        return _count(self._displays) if self._has_papers else None

    @property
    def shown(self) -> list[ShownDisplay]:
        return [
            ShownDisplay(
                each.span,
                "skipped" if each.is_skipped else "not_read" if each.fault else "checked",
                each.latex,
                each.environment,
                each.label,
            )
            for each in self._displays
        ]

    def source(self, name: str, span: Span) -> str:
        """The lemma that a chain was checked as, or "" if its display was not read."""
        from whp.syntax.tex.lemmas import lemma

        chain = self._named[name, span].chain if (name, span) in self._named else None
        return "\n".join(line for line, _ in lemma(chain, name)) if chain else ""

    def _add_paper(self, file: str, wanted: str) -> None:
        from whp.syntax.tex import lemmas

        if (paper := read(self._loader, file)) is None:
            return
        named = list(zip(paper.displays, lemmas.names(paper), strict=True))
        chosen = [pair for pair in named if not wanted or wanted in (*pair[1], pair[0].label)]
        if wanted and not chosen:
            known = [name for display, names in named for name in (*names, display.label)]
            fix = did_you_mean(wanted, known) or "give its `\\label`, or `line_` and its first line"
            message = f"this file has no display `{wanted}`"
            self._loader.errors.append(InputError(start_of(file), message, fix))
        for display, names in chosen:
            self._add_display(display, names)

    def _add_display(self, display: Display, names: Sequence[str]) -> None:
        try:
            refs = [self._lemma(_text(chain)) for chain in display.chains]
        except InputError as error:
            fault = InputError(display.span, error.message, error.fix)
            display, refs = replace(display, chains=(), fault=fault), []
        self._displays.append(display)
        if display.fault:
            self._entries.append(_Entry(names[0], display, found=display.fault))
        for name, chain, ref in zip(names, display.chains, refs, strict=False):
            self._entries.append(entry := _Entry(name, display, chain, ref))
            self._named[name, display.span] = entry

    def _lemma(self, text: str) -> Ref:
        """Raises `InputError`."""
        modules = self._loader.modules
        contents = Contents.of(parse(text, f"<chain {len(modules.sources)}>"))
        digest = hashlib.sha256(text.encode()).hexdigest()
        modules.add(Path(contents.file), Source(contents, self._library, digest))
        return Ref(Path(contents.file), _LEMMA)

    def verify(self, options: run.Options) -> Generator[run.Event, None, None]:
        """As `run.verify` does, but with each chain in the paper's own terms."""
        yield from self._try_nearest_premises(options)
        waiting = deque(self._entries)
        lemmas = {str(entry.lemma.path): entry for entry in waiting if entry.lemma}
        targets = [*self.targets, *(entry.lemma for entry in waiting if entry.lemma)]
        with closing(run.verify(self._loader, targets, options)) as events:
            for event in events:
                if isinstance(event, Progress) or _file_of(event) not in lemmas:
                    yield event
                    continue
                entry = lemmas[_file_of(event)]
                entry.found = entry.found or event
                while waiting and waiting[0].found:
                    yield self._restated(waiting.popleft())
        yield from map(self._restated, waiting)

    def _try_nearest_premises(self, options: run.Options) -> Iterator[Progress]:
        """Settle what a few of a chain's many premises prove, and give the other chains all.

        The rest could still be undefined or contradict each other, which is checked once for all.
        """
        from whp.syntax.tex.chains import Reading

        cut = [(e, e.chain.reading) for e in self._entries if e.chain and e.chain.reading]
        eras: dict[object, list[Reading]] = {}
        for _, reading in cut:
            eras.setdefault(reading.era, []).append(reading)
        audits: dict[object, Ref] = {}
        for era, readings in eras.items():
            with suppress(InputError):
                premises = "\n".join(Reading.premises_of(readings))
                audits[era] = self._lemma(f"lemma {_LEMMA}\n{premises}\nshow 0 = 0\n")
        proved: dict[str, Outcome] = {}
        targets = [*audits.values(), *(entry.lemma for entry, _ in cut if entry.lemma)]
        with closing(run.verify(self._loader, targets, options)) as events:
            for event in events:
                if isinstance(event, Progress):
                    yield event
                elif isinstance(event, Outcome) and event.result.verdict is Verdict.PROVED:
                    proved[_file_of(event)] = event
        for entry, reading in cut:
            needed = entry.lemma, audits.get(reading.era)
            own, audit = (proved.get(str(ref.path)) if ref else None for ref in needed)
            if own and audit:
                entry.lemma, entry.found = None, own
                continue
            entry.chain = reading.whole()
            try:
                entry.lemma = self._lemma(_text(entry.chain))
            except InputError as error:
                entry.lemma, entry.found = None, error

    def _restated(self, entry: _Entry) -> Outcome:
        from whp.check.papers import chains, doubts

        event = entry.found
        if isinstance(event, InputError):
            return Outcome(DISPLAY, chains.not_read(entry.name, entry.display, entry.chain, event))
        assert entry.chain is not None and event is not None
        result = doubts.judged(entry.name, entry.display, entry.chain, event.result)
        return Outcome(DISPLAY, result, event.cached)


def _text(chain: Chain) -> str:
    from whp.syntax.tex.lemmas import lemma

    return "".join(f"{line}\n" for line, _ in lemma(chain, _LEMMA))


def _file_of(event: Outcome | InputError) -> str:
    return (event.result.span if isinstance(event, Outcome) else event.span).file
