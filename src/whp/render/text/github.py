"""The report of `whp verify` as GitHub's workflow commands, which mark lines of a pull request."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from whp.render.text import papers
from whp.render.text.layout import clipped
from whp.render.text.verdicts import TerminalReport, failed_steps, is_told_by_steps
from whp.render.text.witnesses import describe_witness
from whp.results.outcomes import DISPLAY, Outcome, ShownDisplay
from whp.results.source import InputError, Span
from whp.results.verdicts import StepResult, TheoremResult, Verdict

_IN_MESSAGE = {ord(each): f"%{ord(each):02X}" for each in "%\r\n"}
_IN_PROPERTY = {ord(each): f"%{ord(each):02X}" for each in "%\r\n:,"}
_UNSETTLED = (Verdict.OPEN, Verdict.CONDITIONAL)
_MOST_SHOWN = 10  # GitHub drops a step's further errors, and likewise its further warnings


class _Annotation(NamedTuple):
    level: str
    span: Span
    title: str
    lines: list[str]


class AnnotatedReport(TerminalReport):
    """Only the summary is plain, so no text of the user's can pass for a command."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._counts: Counter[str] = Counter()
        self._held: dict[str, list[_Annotation]] = defaultdict(list)

    def outcome(self, outcome: Outcome) -> None:
        if outcome.kind == DISPLAY:
            for step in filter(papers.is_urgent, outcome.result.steps):
                self._annotate(_of_paper("error", step))
        elif not outcome.as_expected:
            for annotation in _faults(outcome.result):
                self._annotate(annotation)
        for span, check in outcome.spot_checks:
            if check.disagreement is not None:
                lines = ["the spot check finds this false", describe_witness(check.disagreement)]
                self._annotate(_Annotation("error", span, "disagreement", lines))

    def displays(self, shown: Sequence[ShownDisplay], outcomes: Sequence[Outcome]) -> None:
        for step in papers.paper_steps(outcomes):
            if step.verdict in _UNSETTLED and not step.is_alarm:
                self._annotate(_of_paper("warning", step))

    def error(self, error: InputError) -> None:
        lines = [error.message, error.fix]
        self._annotate(_Annotation("error", error.span, "error", lines))

    def summary(self, *arguments: Any, **named: Any) -> None:
        for rest in self._held.values():
            self._console.line(_command(rest))
        super().summary(*arguments, **named)

    def _annotate(self, annotation: _Annotation) -> None:
        """The last one that GitHub will show waits, to hold all that come after it."""
        self._counts[annotation.level] += 1
        if self._counts[annotation.level] < _MOST_SHOWN:
            self._console.line(_command([annotation]))
        else:
            self._held[annotation.level].append(annotation)

    def _note(self, text: str) -> None:
        """The summary's notes start with a file's name."""


def _faults(result: TheoremResult) -> Iterator[_Annotation]:
    for step in failed_steps(result):
        title = f"{step.verdict.value} step of {result.name}"
        lines = _explained(step, step.goal and f"goal: {step.goal}")
        yield _Annotation(_level(step.verdict), step.span, title, lines)
    if is_told_by_steps(result) and result.expected is None:
        return
    title = f"{result.name} is {result.verdict.value}"
    lines = _explained(result, f"rests on {', '.join(result.axioms)}" if result.axioms else "")
    if result.expected is None:
        yield _Annotation(_level(result.verdict), result.where or result.span, title, lines)
    else:
        yield _Annotation("error", result.span, f"{title}, not {result.expected.value}", lines)


def _of_paper(level: str, step: StepResult) -> _Annotation:
    repair = "" if step.repair is None else f"repair: {papers.one_line(step.repair)}"
    witness = describe_witness(step.witness) if step.witness else ""
    conditions = [f"condition: {condition}" for condition in step.conditions]
    lines = [papers.remark(step), repair, witness, *conditions]
    return _Annotation(level, step.span, papers.finding(step), lines)


def _level(verdict: Verdict) -> str:
    return "warning" if verdict in _UNSETTLED else "error"


def _explained(result: StepResult | TheoremResult, detail: str) -> list[str]:
    witness = describe_witness(result.witness) if result.witness else ""
    repair = f"it is proved if you add `assume {result.suggestion}`" if result.suggestion else ""
    return [result.message, detail, witness, repair]


def _command(marks: list[_Annotation]) -> str:
    """It marks the line of the first."""
    (level, span, title, _), *others = marks
    file = _file_of(span)
    properties: dict[str, object] = {"file": file, "line": span.line, "endLine": span.end_line}
    if span.line == span.end_line:  # GitHub takes columns only then
        properties |= {"col": span.column, "endColumn": max(span.column, span.end_column - 1)}
    properties["title"] = f"whp: {title}" + f", and {len(others)} more" * bool(others)
    listed = ",".join(f"{k}={str(v).translate(_IN_PROPERTY)}" for k, v in properties.items())
    return f"::{level} {listed}::" + "\n\n".join(map(_message, marks)).translate(_IN_MESSAGE)


def _message(annotation: _Annotation) -> str:
    """It repeats the place, since the job's log shows the message alone."""
    _, span, title, parts = annotation
    details = "\n".join(filter(None, parts)).splitlines()
    return "\n".join(map(clipped, [f"{_file_of(span)}:{span.line}: {title}", *details]))


def _file_of(span: Span) -> str:
    return os.fsencode(_in_workspace(span.file)).decode(errors="replace")  # in any locale


def _in_workspace(file: str) -> str:
    """GitHub counts a path from the top of the repository, wherever the step runs."""
    try:
        top = os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or os.curdir)
        return Path(os.path.realpath(file)).relative_to(top).as_posix()
    except (ValueError, OSError):
        return file
