"""`verify` and `verify_sympy`."""

from __future__ import annotations

import io
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

from whp.api.errors import InputError, UnsupportedError, raise_any
from whp.api.inputs import TEXT, Source, Subject, seconds, whole_option
from whp.api.new_process import run_apart
from whp.api.results import Report, Result, Step, Verdict
from whp.api.typesetting import statement_markdown
from whp.check.library import Library
from whp.check.limits import Limits
from whp.check.loading import Loader, Ref
from whp.check.workers import cores
from whp.elaborate.excerpt import theorem_text
from whp.render.text.console import Console
from whp.results import source, verdicts
from whp.results.outcomes import DISPLAY, Outcome


def verify(
    target: Subject, *, timeout: float = 10.0, jobs: int | None = None, cache: bool = True
) -> Report:
    """Check a text, a file, a folder, `FILE::NAME` or a theorem of the library.

    `timeout` bounds one step, in seconds. With `cache=False`, no earlier verdict is believed.
    If any of the input cannot be read, this raises `InputError`, whose `report` has the rest.
    """
    count = cores() if jobs is None else whole_option("jobs", jobs, most=4096)
    return run_apart(partial(_verify, Source.of(target), seconds(timeout), count, bool(cache)))


def verify_sympy(
    claim: object, assuming: object = (), *, timeout: float = 10.0, cache: bool = True
) -> Result:
    """Check a SymPy relation for all real values that its symbols and `assuming` allow.

    `assuming` is a relation or a list of them. The result's `source` is the statement that was
    checked. Raises `UnsupportedError` for anything that has no exact translation.
    """
    from whp.api.from_sympy import translate

    premises = list(assuming) if isinstance(assuming, Iterable) else [assuming]
    text, names = translate(claim, premises)
    work = partial(_verify, Source(TEXT, text), seconds(timeout), 1, bool(cache))
    try:
        (result,) = run_apart(work)
    except InputError as error:  # it is about a text that the caller never saw
        raise UnsupportedError(error.message, error.fix) from None
    if result.witness is None:
        return result
    return replace(result, witness={names.get(x, x): at for x, at in result.witness.items()})


def _verify(given: Source, timeout: float, jobs: int, cache: bool) -> Report:
    from whp.check import run
    from whp.check.cache.folder import Folder
    from whp.check.papers import Selection

    loader = Loader(Library.shipped())
    selection = Selection(loader, [given.word_for(loader)])
    targets = selection.targets
    refs = {(loader.modules[t.path].file, t.name): t for t in targets if isinstance(t, Ref)}
    options = run.Options(Limits(timeout), jobs, cache=Folder.of_user(), afresh=not cache)
    with closing(selection.verify(options)) as running:
        events = list(running)

    def result_of(outcome: Outcome) -> Result:
        name, span = outcome.result.name, outcome.result.span
        if outcome.kind == DISPLAY:
            return _result(loader, outcome, selection.source(name, span), "")
        ref = refs[span.file, name]
        module = loader.modules[ref.path]
        text = theorem_text(module.contents.lines, module.entry(name))
        return _result(loader, outcome, text, statement_markdown(loader, ref))

    report = Report(tuple(result_of(each) for each in events if isinstance(each, Outcome)))
    raise_any([each for each in events if isinstance(each, source.InputError)], report)
    return report


def _result(loader: Loader, outcome: Outcome, text: str, typeset: str) -> Result:
    result = outcome.result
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
        steps=tuple(map(_step, result.steps)),
        source=text,
        _explanation=_explanation(loader, outcome),
        _typeset=typeset,
    )


def _step(step: verdicts.StepResult) -> Step:
    return Step(
        line=step.span.line,
        column=step.span.column,
        verdict=Verdict(step.verdict.value),
        goal=step.goal,
        message=step.message,
        witness=_values(step.witness),
        suggestion=step.suggestion,
    )


def _values(witness: verdicts.Witness | None) -> Mapping[str, Any] | None:
    return None if witness is None else dict(witness.values)


def _explanation(loader: Loader, outcome: Outcome) -> str:
    """What `whp verify` prints under the file's name and the verdict."""
    from whp.render.text.verdicts import TerminalReport

    page = io.StringIO()
    TerminalReport(Console(page), loader.texts).outcome(outcome)
    return "\n".join(page.getvalue().split("\n")[2:]).strip("\n")
