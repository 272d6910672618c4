"""The words of a result: each step's goal as the user wrote it, and remarks on the verdict."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from whp.elaborate import outline
from whp.elaborate.outline import Claim, Proof
from whp.gate.verdicts import Judgement
from whp.kernel.ring import TooLarge
from whp.results.source import Span
from whp.results.verdicts import TheoremResult, Verdict

_OPENING_OF_A_CHAIN = re.compile(r"calc\s*([\w']+\s*:)?")
_RELATION_SIGNS = "<>=!≤≥≠ "


def as_instance_of(source: str, judgement: Judgement) -> Judgement:
    if judgement.result.verdict not in (Verdict.PROVED, Verdict.CONDITIONAL):
        return judgement
    result = replace(judgement.result, instance_of=source, message=f"follows from `{source}`")
    return replace(judgement, result=result)


def why_too_large(error: RecursionError) -> str:
    return str(error) if isinstance(error, TooLarge) else "it is nested too deeply"


def with_written_goals(
    result: TheoremResult, claim: Claim, proof: Proof, text: str
) -> TheoremResult:
    """Where a step states its goal, that text in place of the term with its defines unfolded."""
    written = dict(_goals(proof, text.split("\n"), claim.span))
    steps = (replace(step, goal=written.get(step.span, step.goal)) for step in result.steps)
    return replace(result, steps=tuple(steps))


def _goals(proof: Proof, lines: Sequence[str], goal: Span | None) -> Iterator[tuple[Span, str]]:
    """`goal` is where the proof's goal is written, until a step turns it."""
    for step in proof.steps:
        if isinstance(step, outline.Conclude) and goal is not None:
            yield step.span, _text(goal, lines)
        if not isinstance(step, outline.Have | outline.Calc | outline.Obtain | outline.Cases):
            goal = None
        if isinstance(step, outline.Have):
            yield step.span, _text(step.claim.span, lines)
        if isinstance(step, outline.Have | outline.Obtain) and isinstance(step.reason, Proof):
            inner = step.claim.span if isinstance(step, outline.Have) else None
            yield from _goals(step.reason, lines, inner)
        elif isinstance(step, outline.Cases):
            for case in step.cases:
                yield from _goals(case.proof, lines, goal)
        elif isinstance(step, outline.Calc):
            first = step.links[0].span
            opening = replace(step.span, end_line=first.line, end_column=first.column)
            left = _OPENING_OF_A_CHAIN.sub("", _text(opening, lines), count=1).strip()
            for link in step.links:
                rest = _text(link.span, lines)
                yield link.span, f"{left} {rest}"
                left = rest.lstrip(_RELATION_SIGNS)


def _text(span: Span, lines: Sequence[str]) -> str:
    """On one line, and without comments."""
    taken = list(lines[span.line - 1 : span.end_line])
    taken[-1] = taken[-1][: span.end_column - 1]
    taken[0] = taken[0][span.column - 1 :]
    return " ".join(word for line in taken for word in line.partition("#")[0].split())
