"""The report of `whp verify`, for a person to read."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from whp.render.text import papers
from whp.render.text.console import Console
from whp.render.text.layout import clipped, counted, width
from whp.render.text.traces import describe_trace
from whp.render.text.witnesses import describe_witness
from whp.results.outcomes import (
    DISPLAY,
    STRICT,
    DisplayCount,
    Outcome,
    PassMark,
    Progress,
    ShownDisplay,
)
from whp.results.source import InputError, Span
from whp.results.verdicts import StepResult, TheoremResult, Verdict, Witness

_STYLES = {
    Verdict.PROVED: "green",
    Verdict.CONDITIONAL: "yellow",
    Verdict.REFUTED: "red",
    Verdict.UNDEFINED: "red",
    Verdict.VACUOUS: "red",
    Verdict.OPEN: "yellow",
}
_ESTABLISHED = (Verdict.PROVED, Verdict.CONDITIONAL)
_VERDICT_WIDTH = max(len(verdict.value) for verdict in Verdict)
_INDENT = " " * (_VERDICT_WIDTH + 3)
_LONGEST_QUOTE = 160


class TerminalReport:
    def __init__(self, console: Console, texts: Mapping[str, str]) -> None:
        self._console = console
        self._texts = texts
        self._lines: dict[str, list[str]] = {}
        self._file: str | None = None
        self._after_gap = True

    def outcome(self, outcome: Outcome) -> None:
        """Of a paper's chain, only what is urgent. `displays` has the rest."""
        if outcome.kind == DISPLAY:
            for step in filter(papers.is_urgent, outcome.result.steps):
                self._alarm(step)
        else:
            self._theorem(outcome)
        for span, check in outcome.spot_checks:
            if check.disagreement is not None:
                message = "the spot check finds this false, though whp accepted it"
                self._diagnose(span, ("red", "DISAGREEMENT"), message, check.disagreement)
                self._note("one of the two has a bug, so do not rely on this result")
                self._gap()

    def _theorem(self, outcome: Outcome) -> None:
        result = outcome.result
        if result.span.file != self._file:
            self._file = result.span.file
            self._gap()
            self._console.line(("dim", self._file))
        self._headline(outcome)
        if result.message and result.verdict in _ESTABLISHED:
            self._console.line(_INDENT, result.message)
        if result.axioms and outcome.kind != "axiom":
            self._console.line(_INDENT, f"rests on {', '.join(result.axioms)}")
        self._explain(result, with_faults=not outcome.as_expected)

    def error(self, error: InputError) -> None:
        self._diagnose(error.span, ("red", "error"), error.message)
        self._note(error.fix)
        self._gap()

    def displays(self, shown: Sequence[ShownDisplay], outcomes: Sequence[Outcome]) -> None:
        """Each display of a paper, with each of its steps."""
        self._gap()
        for display, chains in papers.with_chains(shown, outcomes):
            state = "display" if display.state == "checked" else display.state.replace("_", " ")
            self._console.line(
                ("bold", f"{display.span.file}:{display.span.line}: "),
                f"{state} {display.label}".rstrip(),
                ("dim", f": {clipped(display.why)}" if display.why and not chains else ""),
            )
            self._after_gap = False
            self.steps(papers.paper_steps(chains))

    def steps(self, steps: Sequence[StepResult]) -> None:
        """Of a paper. What `outcome` said of an urgent one is not said again."""
        for step in steps:
            style, name = _finding(step)
            goal = f": {clipped(papers.one_line(step.goal))}" if step.goal else ""
            self._console.line(
                (style, f"  {name:{_VERDICT_WIDTH}}"), f" line {step.span.line}{goal}"
            )
            notes = papers.describe_grounds(step)
            if not papers.is_urgent(step):
                notes = [papers.remark(step), *_evidence(step), *notes]
            notes.append(describe_trace(step.trace) if step.trace else "")
            for line in "\n".join(filter(None, notes)).splitlines():
                self._console.line(_INDENT, clipped(line))
            self._after_gap = False

    def summary(
        self,
        outcomes: Sequence[Outcome],
        errors: int,
        seconds: float,
        spot_checked: bool,
        mark: PassMark = STRICT,
        displays: DisplayCount | None = None,
        where_to_look: str = "",
    ) -> None:
        """`where_to_look` for the steps of a paper that fail the run and were not shown."""
        self._gap()
        if spot_checked:
            self._spot_summary(outcomes)
        steps = papers.paper_steps(outcomes)
        if displays and (displays.total or not errors):
            self._console.line(papers.describe_coverage(displays, steps))
        counts = tallied(outcomes, errors, mark) + [counted(errors, "error")] * bool(errors)
        word = ("green", "ok") if mark.is_met(outcomes, errors) else ("red", "failed")
        cached = sum(outcome.cached for outcome in outcomes)
        replayed = sum(outcome.result.replayed for outcome in outcomes)
        sources = [f"{cached} from the cache"] * bool(cached) + [f"{replayed} replayed"] * bool(
            replayed
        )
        end = f" ({', '.join(sources)})" if sources else ""
        if unproved := describe_unproved(steps, mark):
            end += f", but {unproved}" + f"; see {where_to_look}" * bool(where_to_look)
        self._console.line(word, f": {', '.join(counts)} in {seconds:.1f} s{end}")

    def _alarm(self, step: StepResult) -> None:
        first, _, rest = step.message.partition("\n")
        self._diagnose(step.span, _finding(step), first)
        if step.repair is not None:
            self._console.line("  repair: ", ("green", clipped(papers.one_line(step.repair))))
        for note in (*_evidence(step), rest):
            self._note(note)
        self._gap()

    def _headline(self, outcome: Outcome) -> None:
        result = outcome.result
        verdict, expected = result.verdict, result.expected
        style = "green" if outcome.as_expected and expected is not None else _STYLES[verdict]
        remark = ""
        if expected is not None:
            remark = "  (as expected)" if outcome.as_expected else f"  (expected {expected.value})"
        stands_out = outcome.kind == "theorem"
        self._console.line(
            (style, f"  {verdict.value:{_VERDICT_WIDTH}}"),
            ("bold", f" theorem {result.name}")
            if stands_out
            else f" {outcome.kind:>7} {result.name}",
            ("" if stands_out else "dim", f'  "{result.title}"' if result.title else ""),
            ("" if outcome.as_expected else "red", remark),
            ("dim", "  cached" if outcome.cached else f"  {result.seconds:.2f} s"),
        )
        self._after_gap = False

    def _explain(self, result: TheoremResult, with_faults: bool) -> None:
        """Each place that has a trace, and each that failed if `with_faults`."""
        steps = [
            step
            for step in result.steps
            if step.trace or (with_faults and step.verdict not in _ESTABLISHED)
        ]
        for step in steps:
            goal = "" if step.verdict in _ESTABLISHED else step.goal
            self._diagnose(step.span, _label(step.verdict), step.message, step.witness, goal)
            if step.suggestion not in (None, result.suggestion):
                self._note(f"this step is proved if you add `assume {step.suggestion}`")
            self._note(describe_trace(step.trace) if step.trace else "")
        has_failed = with_faults and result.verdict not in _ESTABLISHED
        if result.trace or (has_failed and not is_told_by_steps(result)):
            message = "" if result.verdict in _ESTABLISHED else result.message
            span = result.where or result.span
            self._diagnose(span, _label(result.verdict), message, result.witness)
        if with_faults and result.suggestion is not None:
            self._note(f"`{result.name}` is proved if you add `assume {result.suggestion}`")
        self._note(describe_trace(result.trace) if result.trace else "")
        if steps or has_failed or result.trace:
            self._gap()

    def _diagnose(
        self,
        span: Span,
        label: tuple[str, str],
        message: str,
        witness: Witness | None = None,
        goal: str = "",
    ) -> None:
        first, *others = message.split("\n")
        self._gap()
        self._console.line(("bold", f"{_place(span)}: "), label, f": {first}" if first else "")
        self._after_gap = False
        self._quote(span, label[0])
        if goal:
            self._note(f"goal: {clipped(goal)}")
        self._note("\n".join(others))
        if witness is not None:
            self._note(describe_witness(witness))

    def _quote(self, span: Span, style: str) -> None:
        if span.file not in self._lines:
            self._lines[span.file] = re.split(r"\r?\n", self._texts.get(span.file, ""))
        lines = self._lines[span.file]
        line = lines[span.line - 1].rstrip() if 0 < span.line <= len(lines) else ""
        if not line or span.is_whole_file:
            return
        start = span.column - 1
        end = span.end_column - 1 if span.end_line == span.line else len(line)
        before, marked, after = line[:start], line[start:end], line[max(start, end) :]
        if len(line) > _LONGEST_QUOTE:
            third = _LONGEST_QUOTE // 3
            before = before if len(before) <= third else "..." + before[-third:]
            if len(marked) > third:
                marked, after = marked[:third], "..."
            after = after if len(after) <= third else after[:third] + "..."
        indent, length = (width(self._console.harmless(part)) for part in (before, marked))
        number = f"{span.line:>5}"
        self._console.line(("blue", f"{number} | "), before, marked, after)
        margin = ("blue", f"{' ' * len(number)} | ")
        self._console.line(margin, " " * indent, (style, "^" * max(length, 1)))

    def _spot_summary(self, outcomes: Sequence[Outcome]) -> None:
        checks = [found for outcome in outcomes for found in outcome.spot_checks]
        steps = counted(sum(check.points > 0 for _, check in checks), "scalar step")
        points = counted(sum(check.points for _, check in checks), "point")
        disputed = sum(check.disagreement is not None for _, check in checks)
        disputes = ("red" if disputed else "", counted(disputed, "disagreement"))
        self._console.line(f"spot check: {steps} at {points}, ", disputes)
        for span, check in checks:
            if check.points == 0 and check.is_scalar:
                self._note(f"{_place(span)}: found no point that meets the assumptions")
        unconfirmed = [span for span, check in checks if check.sympy_confirms is False]
        total = sum(check.sympy_confirms is not None for _, check in checks)
        identities = f"{total} {'identity' if total == 1 else 'identities'}"
        self._console.line(f"SymPy confirmed {total - len(unconfirmed)} of {identities}")
        for span in unconfirmed:
            self._note(f"{_place(span)}: SymPy did not confirm this identity")

    def _note(self, text: str) -> None:
        for line in text.split("\n") if text else ():
            self._console.line("  ", line)

    def _gap(self) -> None:
        if not self._after_gap:
            self._console.line()
        self._after_gap = True


def failed_steps(result: TheoremResult) -> list[StepResult]:
    return [step for step in result.steps if step.verdict not in _ESTABLISHED]


def is_told_by_steps(result: TheoremResult) -> bool:
    """With a witness of its own, or a place of its own, it says more than its failed steps."""
    steps = failed_steps(result)
    at_a_step = result.where is None or any(step.span == result.where for step in steps)
    shown = result.witness is None or any(step.witness == result.witness for step in steps)
    return bool(steps) and at_a_step and shown


def describe_progress(progress: Progress) -> str:
    return f"[{progress.done}/{progress.total}] checking {', '.join(progress.running)}"


def tallied(outcomes: Sequence[Outcome], errors: int, mark: PassMark) -> list[str]:
    """The verdicts of the theorems, then the alarms of the papers."""
    tally = Counter(tally_name(each) for each in outcomes if each.kind != DISPLAY)
    counts = [f"{count} {name}" for name, count in tally.most_common()]
    if steps := papers.paper_steps(outcomes):
        counts += papers.describe_alarms(steps)
    return counts or ["no theorems" if errors or mark.may_be_empty else "nothing was checked"]


def describe_unproved(steps: Sequence[StepResult], mark: PassMark) -> str:
    """Why a paper fails with nothing urgent in it, or else ""."""
    unproved = sum(step.verdict is not Verdict.PROVED for step in steps)
    if mark.only_alarms_fail or not unproved or any(map(papers.is_urgent, steps)):
        return ""
    return f"{counted(unproved, 'step')} {'is' if unproved == 1 else 'are'} not proved"


def tally_name(outcome: Outcome) -> str:
    verdict, expected = outcome.result.verdict, outcome.result.expected
    if expected is None:
        return "assumed" if outcome.kind == "axiom" and outcome.as_expected else verdict.value
    return f"{verdict.value} {'as expected' if outcome.as_expected else 'unexpectedly'}"


def _label(verdict: Verdict) -> tuple[str, str]:
    return _STYLES[verdict], verdict.value


def _finding(step: StepResult) -> tuple[str, str]:
    return "red" if step.is_alarm else _STYLES[step.verdict], papers.finding(step)


def _evidence(step: StepResult) -> list[str]:
    witness = describe_witness(step.witness) if step.witness else ""
    return [witness, f"it is proved if you assume `{step.suggestion}`" if step.suggestion else ""]


def _place(span: Span) -> str:
    return f"{span.file}:{span.line}:{span.column}"
