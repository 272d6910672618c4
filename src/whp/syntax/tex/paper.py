"""A paper's displays, each as chains of the `.whp` language or with why it is not read."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from whp.results.source import InputError, Span
from whp.syntax.tex import lines, refusals
from whp.syntax.tex.chains import Chain, Reading, Step
from whp.syntax.tex.context import Context
from whp.syntax.tex.inputs import Inputs
from whp.syntax.tex.layout import lay_out
from whp.syntax.tex.mentions import Mentions
from whp.syntax.tex.scanner import Scanner, Written
from whp.syntax.tex.tokens import joined

__all__ = ["Chain", "Display", "Paper", "Step", "read_paper"]

_MOST_NESTED_PARTS = 3
_INNER = {r"\begin{gathered}": "gather", r"\begin{multlined}": "multline"}


@dataclass(frozen=True, slots=True)
class Display:
    span: Span  # of what opens it
    label: str = ""
    chains: tuple[Chain, ...] = ()
    fault: InputError | None = None
    latex: str = ""
    environment: str = ""

    @property
    def is_skipped(self) -> bool:
        return not self.chains and self.fault is None


@dataclass(slots=True)
class Paper:
    file: str
    displays: list[Display] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)  # by the name in a span


def read_paper(name: str) -> Paper:
    """Raises `InputError` only if the file itself cannot be read."""
    paper, mentions = Paper(name), Mentions()
    for display, readings in _read(paper, mentions, _MOST_NESTED_PARTS):
        paper.displays.append(replace(display, chains=tuple(each.chain() for each in readings)))
    return paper


def _read(paper: Paper, mentions: Mentions, levels: int) -> list[tuple[Display, list[Reading]]]:
    inputs, context = Inputs(paper.file), Context()
    found: list[tuple[Display, list[Reading]]] = []
    for item in Scanner(inputs, mentions).scan():
        if isinstance(item, InputError):
            paper.errors.append(item)
            mentions.is_partial = True
        elif item.is_comment:
            _obey(item, context, paper)
        else:
            found.append(_display(item, context, mentions))
    paper.texts = {file.name: file.text for file in inputs.files.values()}
    if (whole := inputs.whole()) and levels:
        mentions.whole = Mentions()
        _read(Paper(whole), mentions.whole, levels - 1)
    elif whole or inputs.says_it_is_a_part:
        mentions.is_partial = True
    return found


def _obey(comment: Written, context: Context, paper: Paper) -> None:
    try:
        if comment.fault:
            raise comment.fault
        context.obey(comment.opener, comment.tokens)
    except InputError as error:
        paper.errors.append(error)
        context.broken = context.broken or comment.opener.span


def _display(
    written: Written, context: Context, mentions: Mentions
) -> tuple[Display, list[Reading]]:
    span, text = written.opener.span, joined(token.text for token in written.tokens)
    found = re.search(r"\\label\{([^{}]*)\}", text)
    display = Display(span, found[1] if found else "", latex=text, environment=written.environment)
    if context.skips_next:
        context.skips_next = None
    else:
        try:
            return display, _readings(written, context, mentions)
        except InputError as error:
            display = replace(display, fault=error.with_traceback(None))
    mentions.add_unread_maths(text)
    return display, []


def _readings(written: Written, context: Context, mentions: Mentions) -> list[Reading]:
    span = written.opener.span
    if written.fault:
        raise written.fault
    if context.broken:
        message = f"the comment at {context.broken.file}:{context.broken.line} was not read"
        raise InputError(span, f"{message}, and may bear on this display", "mend it first")
    nodes = lay_out(written.tokens)
    if not (runs := lines.runs(nodes, _arrangement(written))):
        raise InputError(span, "this display is empty", refusals.SKIP)
    readings = [Reading(run, context, mentions) for run in runs]
    mentions.add_nodes(nodes)
    return readings


def _arrangement(written: Written) -> str:
    """The environment that sets the lines."""
    inner = (_INNER[token.text] for token in written.tokens if token.text in _INNER)
    return next(inner, written.environment)
