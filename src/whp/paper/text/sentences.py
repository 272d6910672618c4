"""A paper as a list of sentences, in which each formula is one character."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby

from whp.paper.formulas.groups import grouped
from whp.paper.text.blocks import Block, Blocks
from whp.results.source import InputError
from whp.syntax.tex.layout import lay_out
from whp.syntax.tex.nodes import GROUP, TEXT, Node
from whp.syntax.tex.scanner import Inline, Mark, Piece, Written
from whp.syntax.tex.symbols import GREEK
from whp.syntax.tex.tokens import Token, is_command, is_letter, joined

INLINE, DISPLAY, REFERENCE = "§", "¶", "®"
_OWN_SIGNS = str.maketrans({INLINE: " ", DISPLAY: " ", REFERENCE: " ", "~": " ", "\n": " "})
_STOP = re.compile(r"(?<=[.?!])(?=\s|$)")
_ABBREVIATED = re.compile(
    r"(\b(\w\.\w|eqs?|eqn|cf|resp|fig|thm|def|prop|sec|vs|etc|al|w\.p|viz|no)|\.\.)\.$", re.I
)
_PROOF_OF = re.compile(rf"\W*(\w+ ){{0,2}}?(of|for)\s+\w*\.?\s*{REFERENCE}|\W*\[\w*\s*{REFERENCE}")
_LAST_SIGN = re.compile(r"([.,])(\s|\\[ ,;:!\\]|\\(label\{[^{}]*\}|end\{\w*\}|[a-z]+)|[{}&~])*$")
_LONGEST = 2000  # characters, so that no pattern is tried on a whole book that has no full stop
_PICTURES = ("tikzpicture", "tabular", "picture", "thebibliography")


@dataclass(eq=False, slots=True)
class Sentence:
    block: Block
    section: Block
    paragraph: int
    text: str = ""
    formulas: list[Sequence[Node] | Written] = field(default_factory=list)  # inline ones grouped
    references: list[str] = field(default_factory=list)
    starts_case: bool = False  # as an item or a heading does
    goes_on: bool = False  # it is an item of a list that the sentence before leads into
    comments: list[Written] = field(default_factory=list)  # those inside it, or just before it


class Splitter:
    def __init__(self) -> None:
        self.blocks = Blocks()
        self.sentences: list[Sentence] = []
        self.errors: list[InputError] = []
        self._paragraph = 0
        self._open = self._blank()
        self._hidden = 0

    def split(self, pieces: Iterable[Piece]) -> list[Sentence]:
        for is_prose, run in groupby(pieces, lambda piece: isinstance(piece, str)):
            if is_prose:
                self._prose("".join(map(str, run)).translate(_OWN_SIGNS))
            else:
                for piece in run:
                    self._piece(piece)
        self._close()
        self.sentences += [self._open] * bool(self._open.comments)
        return self.sentences

    def _blank(self) -> Sentence:
        return Sentence(self.blocks.current, self.blocks.section, self._paragraph)

    def _close(self) -> None:
        last, self._open = self._open, self._blank()
        if last.text.strip():
            last.text = " ".join(last.text.split())
            self.sentences.append(last)
            self._find_theorem(last)
        else:
            self._open.comments, self._open.starts_case = last.comments, last.starts_case

    def _find_theorem(self, sentence: Sentence) -> None:
        """Of a proof that starts as in "Proof of Theorem 3"."""
        block = sentence.block
        is_first = len(self.sentences) == 1 or self.sentences[-2].block is not block
        is_titled = block.kind == "section" and re.search(r"\b[Pp]roofs? of", block.title)
        if is_first and (is_titled or (block.kind == "proof" and _PROOF_OF.match(sentence.text))):
            theorems = map(self.blocks.labelled.get, sentence.references)
            theorem = next((each for each in theorems if each and each.kind == "theorem"), None)
            if theorem and is_titled:
                block.ancestors |= {theorem}
            elif block.kind == "proof":
                block.adopt(theorem or sentence.section)

    def _prose(self, text: str) -> None:
        if self._hidden:
            return
        if self._open.text.endswith(DISPLAY) and re.match(r"\s*[A-Z][a-z ]", text):
            self._close()
        for part in _STOP.split(text):
            self._open.text += part
            is_stop = part.endswith((".", "?", "!")) and not _ABBREVIATED.search(part[-9:])
            if is_stop or len(self._open.text) > _LONGEST:
                self._open.text = self._open.text[: 2 * _LONGEST]
                self._close()

    def _piece(self, piece: Piece) -> None:
        if isinstance(piece, InputError):
            self.errors.append(piece)
        elif isinstance(piece, Mark):
            self._mark(piece)
        elif isinstance(piece, Inline):
            if not self._hidden:
                self._inline(piece.tokens)
        elif isinstance(piece, Written) and piece.is_comment:
            if DISPLAY in self._open.text:
                self._close()
            self._open.comments.append(piece)
        elif isinstance(piece, Written):
            self._open.text += f" {DISPLAY}"
            self._open.formulas.append(piece)
            sign = _LAST_SIGN.search(joined(token.text for token in piece.tokens[-80:]))
            self._prose(sign[1] if sign else "")
        if len(self._open.text) > _LONGEST:
            self._close()

    def _inline(self, tokens: Sequence[Token]) -> None:
        nodes = formula_of(tokens)
        sign = nodes.pop().text if nodes and nodes[-1].text in ".,;" else ""
        if nodes:
            self._open.text += INLINE
            self._open.formulas.append(nodes)
        self._prose(sign)

    def _mark(self, mark: Mark) -> None:
        if mark.name in _PICTURES and mark.kind in ("begin", "end"):
            self._hidden = max(self._hidden + (1 if mark.kind == "begin" else -1), 0)
        if mark.kind == "ref":
            self._open.text += REFERENCE
            self._open.references.append(mark.name)
            return
        before, is_unfinished = self.blocks.current, bool(self._open.text.strip())
        self.blocks.follow(mark)
        if (mark.kind, mark.name) == ("begin", "document"):  # the preamble prints nothing
            kept = [c for each in (*self.sentences, self._open) for c in each.comments]
            if not any(DISPLAY in each.text for each in (*self.sentences, self._open)):
                self.sentences.clear()
                self._open = self._blank()
                self._open.comments = kept
        elif mark.kind == "paragraph" and self._open.text.rstrip().endswith((":", ",")):
            return  # some leave a blank line before a display
        elif mark.kind in ("paragraph", "heading", "item") or self.blocks.current is not before:
            self._paragraph += mark.kind != "item"
            self._close()
            self._open.starts_case |= mark.kind in ("item", "heading")
            self._open.goes_on = mark.kind == "item" and is_unfinished


def formula_of(tokens: Sequence[Token]) -> list[Node]:
    """Grouped. One that cannot be laid out stands as a single node that has its letters."""
    with suppress(InputError):
        return grouped(lay_out(tokens))
    letters = (Node(x.text, x) for x in tokens if is_letter(x.text) or x.text in GREEK)
    return [Node(r"\unread", tokens[0], (tuple(letters),))]


def aside(nodes: Sequence[Node], host: Sentence) -> Sentence:
    """What stands beside a link, as a sentence of its own."""
    found = Sentence(host.block, host.section, host.paragraph)
    for kind, run in groupby(_opened(nodes), _is_wordy):
        if not kind:
            row = [node for node in run if node.text != "&"]
            sign = row.pop().text if row and row[-1].text in ".,;" else ""
            found.text += f" {INLINE * bool(row)}{sign} "
            found.formulas += [row] * bool(row)
            continue
        for node in run:
            found.text += _WORDS.get(node.text, "")
            _add_words(found, node.source)
    found.text = " ".join(found.text.split())
    return found


_WORDS = {r"\forall": " for all ", r"\exists": " there exists ", r"\because": " because "}


def _is_wordy(node: Node) -> bool:
    is_name = node.is_maths and node.words.isalnum() and node.words not in ("for", "and", "if")
    return node.text in (r"\tag", *_WORDS) or (node.text == TEXT and not is_name)


def _opened(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.text == GROUP and any(map(_is_wordy, node.args[0])):
            yield from _opened(node.args[0])
        else:
            yield node


def _add_words(sentence: Sentence, tokens: Sequence[Token]) -> None:
    at = 0
    sentence.text += " "
    while at < len(tokens):
        text = tokens[at].text
        closer = "}" if text.endswith("ref") and is_command(text) else _CLOSERS.get(text)
        if closer is None:
            sentence.text += " " if is_command(text) else text.strip("{}").translate(_OWN_SIGNS)
            at += 1
            continue
        ends = (end for end in range(at + 1, len(tokens)) if tokens[end].text == closer)
        held = tokens[at + 1 : (end := next(ends, len(tokens)))]
        if closer == "}":
            sentence.text += REFERENCE
            sentence.references.append(joined(each.text for each in held).strip("{ "))
        elif nodes := formula_of(held) if held else []:
            sentence.text += INLINE
            sentence.formulas.append(nodes)
        at = end + 1


_CLOSERS = {"$": "$", r"\(": r"\)"}
