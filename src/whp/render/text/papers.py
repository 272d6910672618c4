"""What is said of a paper's steps and displays, in every format."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from whp.render.text.layout import counted
from whp.results.outcomes import DISPLAY, DisplayCount, Outcome, ShownDisplay
from whp.results.source import Span
from whp.results.verdicts import StepResult, Verdict

SLIP = "likely slip"
_COVERED = ("proved", "conditional", "open")


def finding(step: StepResult) -> str:
    """Its verdict, but for an open step that one edit would mend."""
    return SLIP if step.is_alarm and step.verdict is Verdict.OPEN else step.verdict.value


def is_urgent(step: StepResult) -> bool:
    """An author sees these unasked."""
    return step.is_alarm or step.verdict is Verdict.VACUOUS


def paper_steps(outcomes: Iterable[Outcome]) -> list[StepResult]:
    return [step for each in outcomes if each.kind == DISPLAY for step in each.result.steps]


def with_chains(
    shown: Iterable[ShownDisplay], outcomes: Iterable[Outcome]
) -> list[tuple[ShownDisplay, list[Outcome]]]:
    """Displays that one macro makes share a place. The first of them gets all their chains."""
    chains: dict[Span, list[Outcome]] = {}
    for outcome in outcomes:
        if outcome.kind == DISPLAY:
            chains.setdefault(outcome.result.span, []).append(outcome)
    return [(display, chains.pop(display.span, [])) for display in shown]


def line_of(span: Span, seen_from: Span) -> str:
    return f"line {span.line}" if span.file == seen_from.file else f"{span.file}:{span.line}"


def one_line(latex: str) -> str:
    return " ".join(latex.split())


def describe_displays(count: DisplayCount, done: str) -> str:
    given = f"{count.given} given, " * bool(count.given)
    rest = f"{count.skipped} skipped, {count.not_read} not read"
    return f"{counted(count.total, 'display')}: {count.checked} {done}, {given}{rest}"


def describe_coverage(count: DisplayCount, steps: Sequence[StepResult]) -> str:
    read = f"{count.checked + count.given} of {counted(count.total, 'display')} read"
    read += f", {count.given} given" + f", {count.skipped} skipped" * bool(count.skipped)
    tally = Counter(dict.fromkeys(_COVERED, 0))
    tally.update(map(finding, steps))
    return f"{read}; {counted(len(steps), 'step')}" + f": {', '.join(_counts(tally))}" * bool(steps)


def describe_alarms(steps: Sequence[StepResult]) -> list[str]:
    return _counts(Counter(map(finding, filter(is_urgent, steps)))) or ["no alarms"]


def _counts(tally: Counter[str]) -> list[str]:
    """Such as "2 likely slips" and "1 refuted"."""
    return [counted(n, name) if name == SLIP else f"{n} {name}" for name, n in tally.items()]


def describe_grounds(step: StepResult) -> list[str]:
    """How it was read, and all that its verdict rests on."""
    return [
        *([f"read as: {one_line(step.reading)}"] if step.reading else []),
        *(f"condition: {condition}" for condition in step.conditions),
        *(
            f"uses: {one_line(fact.text)}  ({fact.kind}, {line_of(fact.span, step.span)})"
            for fact in step.facts
        ),
    ]


def remark(step: StepResult) -> str:
    """Its message, unless that only lists its conditions."""
    return "" if step.conditions and step.verdict is Verdict.CONDITIONAL else step.message
