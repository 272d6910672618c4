"""Targets that may be LaTeX papers. Each chain is checked as a lemma in a file of its own.

So no chain leans on another, and each is cached by its own text, wherever in the paper it moves.
"""

from __future__ import annotations

import hashlib
import os
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from whp.check import run
from whp.check.loading import Loader, Ref, Source
from whp.check.targets import Target, select
from whp.results.outcomes import DISPLAY, DisplayCount, Outcome, Progress
from whp.results.source import InputError, Span, did_you_mean, start_of
from whp.syntax.contents import Contents
from whp.syntax.parse import parse

if TYPE_CHECKING:
    from whp.syntax.tex.paper import Chain, Display, Paper

_LEMMA = "display"


def is_paper(word: str) -> bool:
    return _file_and_name(word)[0].lower().endswith((".tex", ".ltx")) and not os.path.isdir(word)


def _file_and_name(word: str) -> tuple[str, str]:
    file, _, name = word.rpartition("::")
    return (file, name) if file and not os.path.exists(word) else (word, "")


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


@dataclass(frozen=True, slots=True)
class _Entry:
    name: str
    display: Display
    chain: Chain | None = None


class Selection:
    """What the words of `whp verify` mean. Papers are reported after all other targets."""

    def __init__(self, loader: Loader, words: Sequence[str]) -> None:
        self._loader = loader
        others = [word for word in words if not is_paper(word)]
        self.targets: list[Target] = select(loader, others) if others or not words else []
        self._entries: deque[_Entry] = deque()
        self._files: set[str] = set()  # of the lemmas
        self._chains: dict[tuple[str, Span], Chain] = {}
        self._displays: list[Display] = []
        self._has_papers = len(others) < len(words)
        self._library = tuple(loader.load_library()) if self._has_papers else ()
        for word in dict.fromkeys(filter(is_paper, words)):
            self._add_paper(*_file_and_name(word))

    @property
    def displays(self) -> DisplayCount | None:
        return _count(self._displays) if self._has_papers else None

    def source(self, name: str, span: Span) -> str:
        """The lemma that a chain was checked as, or "" if its display was not read."""
        from whp.syntax.tex.lemmas import lemma

        chain = self._chains.get((name, span))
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
            parsed = [self._parsed(chain, at) for at, chain in enumerate(display.chains)]
        except InputError as error:
            fault = InputError(display.span, error.message, error.fix)
            display, parsed = replace(display, chains=(), fault=fault), []
        self._displays.append(display)
        if display.fault:
            self._entries.append(_Entry(names[0], display))
        for name, chain, contents in zip(names, display.chains, parsed, strict=False):
            digest = hashlib.sha256(contents.text.encode()).hexdigest()
            self._loader.modules.add(Path(contents.file), Source(contents, self._library, digest))
            self._files.add(contents.file)
            self.targets.append(Ref(Path(contents.file), _LEMMA))
            self._entries.append(_Entry(name, display, chain))
            self._chains[name, display.span] = chain

    def _parsed(self, chain: Chain, offset: int) -> Contents:
        from whp.syntax.tex.lemmas import lemma

        text = "".join(f"{line}\n" for line, _ in lemma(chain, _LEMMA))
        return Contents.of(parse(text, f"<chain {len(self._loader.modules.sources) + offset}>"))

    def verify(self, options: run.Options) -> Generator[run.Event, None, None]:
        """As `run.verify` does, but with each chain in the paper's own terms."""
        with closing(run.verify(self._loader, self.targets, options)) as events:
            for event in events:
                if isinstance(event, Progress):
                    yield event
                    continue
                span = event.result.span if isinstance(event, Outcome) else event.span
                if span.file in self._files:
                    yield from self._unread()
                    yield self._restated(self._entries.popleft(), event)
                else:
                    yield event
        yield from self._unread()

    def _unread(self) -> Iterator[Outcome]:
        while self._entries and (fault := self._entries[0].display.fault):
            yield self._restated(self._entries.popleft(), fault)

    def _restated(self, entry: _Entry, event: Outcome | InputError) -> Outcome:
        from whp.check import chains

        if isinstance(event, InputError):
            return Outcome(DISPLAY, chains.not_read(entry.name, entry.display, entry.chain, event))
        assert entry.chain is not None
        result = chains.restated(entry.name, entry.display, entry.chain, event.result)
        return Outcome(DISPLAY, result, event.cached)
