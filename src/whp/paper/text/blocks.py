"""The nesting of a paper's sections, theorems and proofs."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal

from whp.syntax.tex.scanner import HEADINGS, Mark

Kind = Literal["section", "theorem", "assumption", "definition", "proof", "other"]

_KINDS: dict[Kind, re.Pattern[str]] = {
    "proof": re.compile(r"proof|^pf$|solution", re.I),
    "assumption": re.compile(r"assum|^ass?m?p?$|hypothes|condition|setting", re.I),
    "definition": re.compile(r"^defi?n?$|definition|^dfn|notation", re.I),
    "theorem": re.compile(
        r"theo|^th?m|lem|^prop|^cor|claim|^clm|^fact|conjecture|observation|^obs|problem|exercise"
        r"|question|result|restatable",
        re.I,
    ),
}
_TRANSPARENT = re.compile(
    r"itemize|enumerate|description|center|subequations|document|small|compact.*|minipage|quote"
    r"|.*size|flush.*|mdframed|tcolorbox|framed|multicols|sloppypar|appendi.*"
)


@dataclass(eq=False, slots=True)
class Block:
    kind: Kind
    parent: Block | None = None  # a proof's is its theorem
    name: str = ""  # of its environment or its sectioning command
    title: str = ""
    argues_by_contradiction: bool = False
    ancestors: frozenset[Block] = field(init=False)  # with itself

    def __post_init__(self) -> None:
        self.adopt(self.parent)

    def adopt(self, parent: Block | None) -> None:
        self.parent = parent
        self.ancestors = (parent.ancestors if parent else frozenset()) | {self}

    @property
    def states(self) -> bool:
        """Whether its displays state something, and are no steps."""
        return self.kind in ("theorem", "assumption", "definition")


class Blocks:
    """Follows the marks of a paper."""

    def __init__(self) -> None:
        self._open = [Block("section")]
        self._titles: dict[str, str] = {}  # of the environments that `\newtheorem` made
        self._last_theorem: Block | None = None
        self.labelled: dict[str, Block] = {}

    @property
    def current(self) -> Block:
        return self._open[-1]

    @property
    def section(self) -> Block:
        """The innermost that has a number."""
        return next(b for b in reversed(self._open) if b.kind == "section" and "para" not in b.name)

    def follow(self, mark: Mark) -> None:
        if mark.kind == "theorem":
            self._titles[mark.name] = mark.title
        elif mark.kind == "label":
            self.labelled.setdefault(mark.name, self.current)
        elif mark.kind == "heading" and self.current.kind == "section":
            level = HEADINGS.index(mark.name)
            while self.current.name in HEADINGS[level:]:
                self._open.pop()
            self._open.append(Block("section", self.current, mark.name, mark.title))
        elif mark.kind == "begin" and not _TRANSPARENT.fullmatch(mark.name):
            self._begin(mark.name)
        elif mark.kind == "end" and any(each.name == mark.name for each in self._open[1:][-9:]):
            while (closed := self._open.pop()).name != mark.name:
                pass
            if closed.kind == "theorem":
                self._last_theorem = closed

    def _begin(self, name: str) -> None:
        words = self._titles.get(name, ""), name
        kinds = (kind for word in words for kind, sign in _KINDS.items() if sign.search(word))
        kind: Kind = next(kinds, "other")
        parent = self.current
        if kind == "proof" and parent.kind != "theorem" and self._last_theorem:
            parent, self._last_theorem = self._last_theorem, None
        if len(self._open) < _DEEPEST:
            self._open.append(Block(kind, parent, name))


_DEEPEST = 50
