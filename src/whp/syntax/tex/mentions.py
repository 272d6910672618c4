"""Where a paper speaks of its letters. whp does not read what it says of them there."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from whp.syntax.tex.nodes import TEXT, Node
from whp.syntax.tex.symbols import GREEK, UNICODE, commands
from whp.syntax.tex.tokens import is_letter

_ALPHABETS = commands("mathbb mathcal mathscr mathfrak mathds mathbbm")  # `\mathbb{R}` is not `R`
_NOT_PRINTED = re.compile(
    r"\\(?:label|(?:eq|c|C|auto|page)?ref|cite[a-z]*|bibliography[a-z]*|includegraphics|newtheorem"
    r"|[hv]space|(?:text)?color|begin\{(?:tabular|array)\})"
    r"[ *]*(?:\[[^\[\]]*\] *)*\{[^{}]*\}"
    r"|\\begin\{(?:figure|table|algorithm)\*?\} *\[[!a-zH]*\]"
    rf"|(?:{'|'.join(map(re.escape, sorted(_ALPHABETS)))}) *(?:\{{ *[A-Za-z] *\}}|[A-Z])"
)
_PIECE = re.compile(
    r"(?P<edge>\\(?:begin|end)\{[^{}]*\})"
    r"|\\(?:text[a-z]*|mbox|mathrm|mathsf|operatorname)[ *]*\{(?P<words>[^{}$\\]*)\}"
    r"|\\ensuremath *\{(?P<maths>[^{}$]*)\}"
    r"|\\[A-Za-z@]+|\\.|\$|(?P<run>[A-Za-z]+)|[^\x00-\x7f]",
    re.DOTALL,
)
_OPENS = {r"\(": True, r"\begin{math}": True, r"\)": False, r"\end{math}": False, r"\par": False}
_ABBREVIATION = re.compile(r"\b(?:[A-Za-z]\.){2,}|(?<=[A-Za-z]{2})['’][a-z]\b|(?<!\w)\([a-z]\)")
_AS_A_SUBJECT = re.compile(r"\}?\s*(?:[<>=≤≥∈_^,]|(?:be|is|are|and|denotes?)\b)")


def _as_a_variable(letter: str) -> str:
    r"""As in `$e$`, `e \in E` and `w_e`, but not `$e = 2.718$`."""
    return (
        rf"(?:\$|\\\() *{letter} *(?:\$|\\\)|[,:(]|=(?! *(?:2\.7|3\.14))|\\(?:colon|[lg]eq?)\b)"
        rf"|(?<![A-Za-z\\]){letter} *\\(?:in|sim)\b|_ *(?:{letter}|\{{ *{letter} *\}})"
    )


# What whp takes as built in, and how a paper shows that it may mean something else by it.
_OTHER_MEANINGS = {
    "e": re.compile(_as_a_variable("e")),
    r"\pi": re.compile(_as_a_variable(r"\\pi\b")),
    r"\log": re.compile(
        r"\b[Ll]og(?:arithm)?s?\b[^.]{0,80}?\bbase[\s~$-]*(?:is\s+\$?)?(?:2|10|two|ten)\b"
        r"|\b(?:[Bb]inary|[Dd]ecimal|[Bb]ase[\s~$-]*(?:2|10|two|ten)\$?)\s+log"
        r"|\\log\b[^.\\]{0,30}(?:=|\\equiv|for|means|denotes)[\s$]*\\log *_"
    ),
}


def letter_of(text: str) -> str:
    r"""Authors pass between `\epsilon` and `\varepsilon` without meaning to."""
    return text.replace(r"\var", "\\")


def in_nodes(nodes: Sequence[Node], with_labels: bool = True) -> Iterator[str]:
    for node in nodes:
        if is_letter(node.text) or node.text in GREEK:
            yield letter_of(node.text)
        if node.words and (with_labels or node.text == TEXT):
            yield from _in_text(node.words)
        for argument in () if node.text in _ALPHABETS else node.args:
            yield from in_nodes(argument, with_labels)


def _in_text(text: str, in_maths: bool = False) -> Iterator[str]:
    """In maths each letter counts, and in prose one that stands alone."""
    idle = {at for found in _ABBREVIATION.finditer(text) for at in range(*found.span())}
    for found in _PIECE.finditer(text):
        piece = UNICODE.get(found[0], found[0])
        in_maths = not in_maths if piece == "$" else _OPENS.get(piece, in_maths)
        if piece in GREEK:
            yield letter_of(piece)
        elif found["words"] or found["maths"]:
            yield from _in_text(found["words"] or found["maths"], bool(found["maths"]))
        elif found["run"] and (in_maths or text.startswith(("_", "^"), found.end())):
            yield from piece
        elif is_letter(piece) and found.start() not in idle:
            is_word = piece in "aAI" and not _AS_A_SUBJECT.match(text, found.end())
            yield from () if is_word else piece


class Mentions:
    """Ask it only when the whole paper has been told to it."""

    def __init__(self) -> None:
        self.is_partial = False  # a part of the paper was not read, and may mention anything
        self.whole: Mentions | None = None  # of the paper that this one is a part of
        self._prose: list[str] = []
        self._maths: list[str] = []
        self._counts: Counter[str] = Counter()

    def add_prose(self, text: str) -> None:
        self._prose.append(text)

    def add_unread_maths(self, text: str) -> None:
        self._maths.append(text)

    def add_nodes(self, nodes: Sequence[Node]) -> None:
        self._counts.update(in_nodes(nodes))

    def has_more(self, letter: str, own: int) -> bool:
        """Whether the paper has the letter more often than this."""
        if self.is_partial or (self.whole and self.whole.has_more(letter, own)):
            return True
        return self._counts[letter] + self._in_texts[letter] > own

    @cached_property
    def reused(self) -> frozenset[str]:
        """The built-in names to which the paper may give a meaning of its own."""
        text = "\n".join(self._texts)
        own = frozenset(name for name, sign in _OTHER_MEANINGS.items() if sign.search(text))
        return own | self.whole.reused if self.whole else own

    @cached_property
    def _texts(self) -> list[str]:
        return [_NOT_PRINTED.sub(" ", text) for text in ("".join(self._prose), *self._maths)]

    @cached_property
    def _in_texts(self) -> Counter[str]:
        prose, *maths = self._texts
        # In a display, a `$` is inside some text, where it starts maths again.
        letters = (each for text in maths for each in _in_text(text.replace("$", " "), True))
        return Counter([*_in_text(prose), *letters])
