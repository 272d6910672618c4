"""Checks lemmas that are given as text. Each is a file of its own, and is cached by that text."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from whp.check import run
from whp.check.cache import fingerprints
from whp.check.cache.folder import digest
from whp.check.files.loading import Loader, Ref, Source
from whp.check.files.precedents import Precedents
from whp.check.session import Session
from whp.elaborate.outline import Statement
from whp.gate.verdicts import Judgement
from whp.results.outcomes import Outcome, Progress
from whp.results.source import InputError, start_of
from whp.results.verdicts import TheoremResult, Verdict, Witness
from whp.syntax.contents import Contents
from whp.syntax.parse import parse

_NAME = "display"
_KEPT = ("message", "suggestion", "uses", "granted")


@dataclass(frozen=True, slots=True)
class Brief:
    """One of the searches in `paper_steps`, which a run from the cache never imports."""

    effort: Literal["glance", "usual", "thorough", "repair"]

    def __call__(
        self, statement: Statement, session: Session, precedents: Precedents | None
    ) -> Judgement:
        from whp.check.search.paper_steps import check_repairs, check_step

        if self.effort == "repair":
            return check_repairs(statement, session, precedents)
        return check_step(statement, session, precedents, self.effort)


@dataclass(frozen=True, slots=True)
class Question:
    text: str  # a lemma without its heading
    search: Brief | None = None  # None for the one that any theorem gets


Answers = dict[Question, Outcome | InputError]


class Solver:
    def __init__(self, loader: Loader, options: run.Options) -> None:
        self._loader, self._options = loader, options
        self._library = tuple(loader.load_library())
        sources = loader.modules.sources
        self._setting = digest(fingerprints.of_whp(), [sources[p].digest for p in self._library])
        self.answers: Answers = {}

    def solve(self, questions: Iterable[Question]) -> Generator[Progress, None, None]:
        """Fills `answers`."""
        loader, waiting = self._loader.copy(), {}
        loader.errors.clear()
        for question in questions:
            if question in self.answers or self._recall(question):
                continue
            text, file = f"lemma {_NAME}\n{question.text}", f"<step {len(self.answers)}>"
            self.answers[question] = InputError(start_of(file), "this step was not checked")
            try:
                contents = Contents.of(parse(text, file))
            except InputError as error:
                self.answers[question] = error
                continue
            loader.modules.add(Path(file), Source(contents, self._library, digest(text)))
            waiting[file] = question
        refs = {Ref(Path(file), _NAME): question for file, question in waiting.items()}
        searches = {ref: question.search for ref, question in refs.items() if question.search}
        with closing(
            run.verify(loader, list(refs), replace(self._options, searches=searches))
        ) as events:
            for event in events:
                if isinstance(event, Progress):
                    yield event
                elif (file := _file_of(event)) in waiting:
                    self.answers[waiting[file]] = event
                    self._keep(waiting[file], event)

    def _key(self, question: Question) -> str:
        return digest(self._setting, repr(question.search), question.text)

    def _recall(self, question: Question) -> bool:
        folder = None if self._options.afresh or question.search is None else self._options.cache
        record: Any = folder and folder.read(self._key(question))
        timeout = self._options.limits.timeout
        if record is None or not record["seconds"] <= timeout <= (record["late"] or timeout):
            return False
        witness = record["witness"] and Witness(**record["witness"])
        kept = {name: _frozen(record[name]) for name in _KEPT}
        result = TheoremResult(
            _NAME, start_of(""), Verdict(record["verdict"]), witness=witness, **kept
        )
        self.answers[question] = Outcome("lemma", result, cached=True)
        return True

    def _keep(self, question: Question, event: Outcome | InputError) -> None:
        """Work is counted, so `open` is kept too. If time ran out, more time may change it."""
        if isinstance(event, InputError) or question.search is None or not self._options.cache:
            return
        result = event.result
        timeout, is_open = self._options.limits.timeout, result.verdict is Verdict.OPEN
        is_late = is_open and result.seconds >= timeout
        if is_late or not (is_open and (result.where or "given up" in result.message)):
            record = {name: getattr(result, name) for name in _KEPT}
            record |= {"verdict": result.verdict.value, "seconds": min(result.seconds, timeout)}
            record["late"] = timeout if is_late else None
            record["witness"] = result.witness and asdict(replace(result.witness, tables=()))
            self._options.cache.write(self._key(question), record)


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, Sequence) and not isinstance(value, str) else value


def _file_of(event: Outcome | InputError) -> str:
    return (event.result.span if isinstance(event, Outcome) else event.span).file
