"""A paper's part of the page: its displays in order, under their headings, each with its steps."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePath

from markupsafe import Markup

from whp.render.html.author_tex import rewritten, words_and_maths
from whp.render.html.escaping import harmless
from whp.render.html.mathml import mathml
from whp.render.html.mathml_core import NotConverted
from whp.render.text.papers import paper_steps, with_chains
from whp.results.outcomes import Outcome, ShownDisplay
from whp.results.verdicts import StepResult

_LONGEST = 20_000  # characters of a formula that is still typeset
_COMMAND = re.compile(r"\\[A-Za-z]+")
_WORDS = re.compile(r"\$|^[^\\]*\b[A-Za-z]{2,} [a-z]{3,}\b")  # as in a fact that is a sentence
_RELATIONS = frozenset((r"\le", r"\leq", r"\ge", r"\geq"))  # which a repair may bring in
# What the filter offers, by the name of its class.
_FILTERS = {
    "alarm": "alarms",
    **{name: name for name in ("vacuous", "open", "conditional", "proved", "given", "skipped")},
    "not_read": "not read",
}


@dataclass(frozen=True, slots=True)
class Block:
    anchor: str
    display: ShownDisplay
    steps: list[StepResult]

    @property
    def kinds(self) -> list[str]:
        """One for each step, and the display's own state if it was not checked."""
        state = [self.display.state] if self.display.state != "checked" else []
        return [*state, *map(kind_of, self.steps)]


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    blocks: list[Block]

    @property
    def kinds(self) -> Counter[str]:
        return Counter(kind for block in self.blocks for kind in block.kinds)


def sections(shown: Sequence[ShownDisplay], chains: Sequence[Outcome]) -> list[Section]:
    blocks = (
        Block(f"display-{number}", display, paper_steps(own))
        for number, (display, own) in enumerate(with_chains(shown, chains), 1)
    )
    runs = groupby(blocks, lambda block: block.display.section)
    return [Section(title, list(run)) for title, run in runs]


def filters(parts: Sequence[Section]) -> list[tuple[str, str, int]]:
    """The class, the words and the count of each choice that would show something."""
    tally = sum((part.kinds for part in parts), Counter())
    return [(kind, words, tally[kind]) for kind, words in _FILTERS.items() if tally[kind]]


def common_folder(blocks: Sequence[Block]) -> str:
    """With its last separator. The heading of the page has it, so no place needs to."""
    files = {block.display.span.file for block in blocks}
    folders = (f"{folder}{os.sep}" for folder in PurePath(min(files, default="")).parents)
    return next((each for each in folders if all(f.startswith(each) for f in files)), "")


def kind_of(step: StepResult) -> str:
    return "alarm" if step.is_alarm else step.verdict.value


def typeset_display(display: ShownDisplay) -> Markup:
    try:
        return mathml(_in_rows(_rewritten(display.latex), display.environment))
    except NotConverted:
        return Markup('<pre class="source">{}</pre>').format(harmless(display.latex.strip()))


def plain_commands(shown: Sequence[ShownDisplay]) -> Set[str]:
    """Those that are left once the macros are expanded, so the author has not redefined them."""
    return _RELATIONS.union(*(_COMMAND.findall(display.latex) for display in shown))


def typeset_formula(latex: str, plain: Set[str]) -> Markup:
    """A link or a fact, as it is written. An author's `\\P` must not be set as LaTeX's."""
    with suppress(NotConverted):
        if plain >= set(_COMMAND.findall(latex)):
            has_words = _WORDS.search(latex) and r"\text" not in latex
            return _mixed(latex) if has_words else mathml(_rewritten(latex))
    return Markup('<code class="written">{}</code>').format(harmless(latex))


def typeset_title(latex: str) -> Markup:
    with suppress(NotConverted):
        return _mixed(latex)
    return Markup("{}").format(harmless(latex))


def _mixed(latex: str) -> Markup:
    parts = words_and_maths(_checked(latex))
    return Markup("").join(mathml(part) if is_maths else part for part, is_maths in parts)


def _rewritten(latex: str) -> str:
    return rewritten(_checked(latex))


def _checked(latex: str) -> str:
    if len(latex) > _LONGEST:
        raise NotConverted
    return harmless(latex)


def _in_rows(latex: str, environment: str) -> str:
    if "\\\\" not in latex and "&" not in latex:
        return latex
    if "eqnarray" in environment:
        return rf"\begin{{array}}{{rcl}}{latex}\end{{array}}"
    name = "split" if "align" in environment and "&" in latex else "matrix"
    return rf"\begin{{{name}}}{latex}\end{{{name}}}"
