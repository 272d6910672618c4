"""What a formula prints, as a row of nodes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whp.results.source import InputError
from whp.syntax.tex import symbols
from whp.syntax.tex.tokens import Token, joined

MAX_NESTING = 60
LINE_BREAK = 1 << 20  # as the gap before the first node of a line

TEXT = r"\text"
GROUP = r"\group"  # a pair of brackets, whose `words` are the two of them with a space between
CASES, MATRIX = r"\begin{cases}", r"\begin{pmatrix}"
EULER = r"\mathrm{e}"
_SCRIPTS = ("_", "^")
SIDED = {"|": (r"\lvert", r"\rvert"), r"\|": (r"\lVert", r"\rVert")}
SIDED |= {"<": (r"\langle", r"\langle"), ">": (r"\rangle", r"\rangle")}
_UNSIDED = {sided: bar for bar in ("|", r"\|") for sided in SIDED[bar]}


class Node(NamedTuple):
    text: str
    token: Token  # its place, with its arguments
    args: tuple[tuple[Node, ...], ...] = ()
    words: str = ""  # of text, or of an upright name
    gap: int = 0  # the space printed before it
    spaced: bool = False  # whether the source has a space or a brace before it
    font: str = ""  # of text that is not plain upright, such as `\mathsf`
    is_maths: bool = False  # whether its text was set with a command for maths, such as `\mathrm`
    source: tuple[Token, ...] = ()  # of its words, which may hold formulas and references

    @property
    def key(self) -> str:
        """The same for two nodes that print alike."""
        inner = "".join(f"{{{key_of(argument)}}}" for argument in self.args)
        return f"{_UNSIDED.get(self.text, self.text)}{self.font}{self.words.strip()}{inner}"

    def fault(self, message: str, fix: str = "") -> InputError:
        return self.token.fault(message, fix)


def key_of(nodes: Sequence[Node]) -> str:
    return " ".join(node.key for node in nodes)


def place_of(nodes: Sequence[Node]) -> Token:
    first = nodes[0].token
    own = [node.token for node in nodes if node.token.file is first.file]
    return first._replace(start=min(t.start for t in own), end=max(t.end for t in own))


def spelling(nodes: Sequence[Node]) -> str:
    """As LaTeX that needs none of the author's macros."""
    parts: list[str] = []
    for at, node in enumerate(nodes):
        after_script = at > 0 and nodes[at - 1].text in "^_" and parts[-1].isalnum()
        parts += [" "] * (after_script and len(node.text) == 1 and node.text.isalnum())
        parts += _parts(node)
    return joined(parts)


def _parts(node: Node) -> Iterator[str]:
    if node.text in (GROUP, CASES, MATRIX):
        edges = node.text, node.text.replace("begin", "end")
        opener, closer = node.words.split() if node.text == GROUP else edges
        if opener in ("|", r"\|") and any(each.words == node.words for each in node.args[0]):
            yield from (SIDED[opener][0], spelling(node.args[0]), SIDED[opener][1])
            return
        yield from (_UNSIDED.get(opener, opener), spelling(node.args[0]))
        yield _UNSIDED.get(closer, closer)
        return
    if node.text == TEXT:
        font = node.font or (r"\mathrm" if node.words.isalnum() else TEXT)
        yield f"{font}{{{node.words}}}"
        return
    yield rf"\{node.text}" if node.text in symbols.FUNCTIONS else _UNSIDED.get(node.text, node.text)
    for argument in node.args:
        inner = spelling(argument)
        is_short = len(inner) == 1 or inner in symbols.GREEK
        bare = is_short and (node.text in _SCRIPTS or node.text in symbols.ACCENTS)
        yield inner if bare else f"{{{inner}}}"


def too_deep(token: Token) -> InputError:
    return token.fault(f"this is nested more than {MAX_NESTING} deep", "name a part of it")


def outside(nodes: Sequence[Node]) -> Iterator[Node]:
    """Those that are in no bracket."""
    depth = 0
    for node in nodes:
        depth += node.text in symbols.BRACKETS
        if depth == 0:
            yield node
        depth -= node.text in symbols.CLOSERS
