"""The work of `whp.verify`."""

from __future__ import annotations

import io
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import count
from typing import Any

from whp.api.errors import raise_any
from whp.api.relations import Origin, PaperOrigin
from whp.api.results import Fact, Relations, Report, Result, Step, Verdict
from whp.api.sources import TEXT, Source
from whp.api.typesetting import statement_markdown
from whp.check import run
from whp.check.cache.folder import Folder
from whp.check.files.loading import Loader, Ref
from whp.check.papers.selection import Selection
from whp.check.warm import Warm
from whp.check.workers.limits import Limits
from whp.check.worlds.verifying import verify_in
from whp.elaborate.excerpt import theorem_text
from whp.render.text.console import Console
from whp.render.text.verdicts import TerminalReport
from whp.results import source, verdicts
from whp.results.outcomes import DISPLAY, Outcome
from whp.workbench.proof_folder import proof_folder


def verify(
    warm: Warm,
    given: Source,
    timeout: float,
    jobs: int,
    cache: bool,
    proofs: str | None,
    trace: bool,
    world: str | dict[str, verdicts.Value] | None = None,
) -> Report:
    loader = warm.loader()
    words = [given.word_for(loader)]
    selection = Selection(loader, words)
    targets = selection.targets
    refs = {(loader.modules[t.path].file, t.name): t for t in targets if isinstance(t, Ref)}
    options = run.Options(
        Limits(timeout),
        jobs,
        cache=Folder.of_user(),
        afresh=not cache,
        warm=warm,
        proofs=None if proofs is None else proof_folder(proofs),
        trace=trace,
    )
    running = (
        selection.verify(options) if world is None else verify_in(loader, words, world, options)
    )
    with closing(running):
        events = list(running)

    def result_of(outcome: Outcome) -> Result:
        name, span = outcome.result.name, outcome.result.span
        if outcome.kind == DISPLAY:
            return _result(loader, outcome, selection.source(name, span), "", PaperOrigin())
        ref = refs[span.file, name]
        module = loader.modules[ref.path]
        text = theorem_text(module.contents.lines, module.entry(name))
        file = TEXT if span.file == TEXT else ref.path
        digest = loader.modules.sources[ref.path].digest
        origin = Origin(Source(f"{file}::{name}", given.text), digest)
        return _result(loader, outcome, text, statement_markdown(loader, ref), origin)

    report = Report(tuple(result_of(each) for each in events if isinstance(each, Outcome)))
    raise_any([each for each in events if isinstance(each, source.InputError)], report)
    return report


def _result(loader: Loader, outcome: Outcome, text: str, typeset: str, origin: Relations) -> Result:
    result = outcome.result
    repeats: dict[source.Span, Iterator[int]] = defaultdict(count)
    return Result(
        name=result.name,
        title=result.title,
        file=result.span.file,
        line=result.span.line,
        verdict=Verdict(result.verdict.value),
        passed=outcome.passed,
        message=result.message,
        witness=_values(result.witness),
        suggestion=result.suggestion,
        axioms=result.axioms,
        steps=tuple(_step(step, origin, next(repeats[step.span])) for step in result.steps),
        source=text,
        trace=result.trace,
        _explanation=_explanation(loader, outcome),
        _typeset=typeset,
        _relations=origin,
    )


def _step(step: verdicts.StepResult, origin: Relations, repeat: int) -> Step:
    return Step(
        line=step.span.line,
        column=step.span.column,
        verdict=Verdict(step.verdict.value),
        goal=step.goal,
        message=step.message,
        witness=_values(step.witness),
        suggestion=step.suggestion,
        repair=step.repair,
        reading=step.reading,
        facts=tuple(map(_fact, step.facts)),
        conditions=step.conditions,
        trace=step.trace,
        _relations=origin,
        _repeat=repeat,
    )


def _fact(fact: verdicts.FactUsed) -> Fact:
    at = fact.span
    return Fact(text=fact.text, kind=fact.kind, file=at.file, line=at.line, column=at.column)


def _values(witness: verdicts.Witness | None) -> Mapping[str, Any] | None:
    return None if witness is None else dict(witness.values)


def _explanation(loader: Loader, outcome: Outcome) -> str:
    """What `whp verify --all` prints, but for the file's name and the verdict."""
    page = io.StringIO()
    report = TerminalReport(Console(page), loader.texts)
    report.outcome(outcome)
    if outcome.kind == DISPLAY:
        report.steps(outcome.result.steps)
        return page.getvalue().strip("\n")
    return "\n".join(page.getvalue().split("\n")[2:]).strip("\n")
