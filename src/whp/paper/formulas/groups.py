"""Pairs the brackets and the bars of a row, so that each pair is one node."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from whp.syntax.tex.nodes import CASES, GROUP, MATRIX, MAX_NESTING, Node, too_deep
from whp.syntax.tex.symbols import BRACKETS, CLOSERS, FUNCTIONS, OPERATORS, RELATIONS

MID = r"\mid"
_BARS = {"|": "|", r"\lvert": "|", r"\rvert": "|", r"\|": r"\|", r"\lVert": r"\|", r"\rVert": r"\|"}
_BEFORE_A_TERM = frozenset((*OPERATORS, *RELATIONS, *FUNCTIONS, ",", MID, r"\sum", r"\nabla"))


@dataclass(slots=True)
class _Open:
    opener: Node
    nodes: list[Node] = field(default_factory=list)


def grouped(nodes: Sequence[Node]) -> list[Node]:
    """A bar with no partner becomes `\\mid`, and any other lone bracket stays as it is."""
    if not any(node.text in _BARS or node.text in BRACKETS for node in nodes):
        return list(nodes)
    stack = [_Open(nodes[0])]
    for at, node in enumerate(nodes):
        if node.text in _BARS:
            if not (_may_close(stack, node, nodes[at + 1 : at + 2]) and _close(stack, node)):
                stack.append(_Open(node))
        elif node.text in BRACKETS:
            stack.append(_Open(node))
        elif node.text in CLOSERS:
            while len(stack) > 1 and stack[-1].opener.text in _BARS:
                _give_up(stack)
            if not _close(stack, node):
                stack[-1].nodes.append(node)
        else:
            stack[-1].nodes.append(node)
        if len(stack) > MAX_NESTING:
            raise too_deep(node.token)
    while len(stack) > 1:
        _give_up(stack)
    return stack[0].nodes


def _may_close(stack: Sequence[_Open], bar: Node, following: Sequence[Node]) -> bool:
    if bar.text in BRACKETS or len(stack) == 1:
        return False
    if bar.text in CLOSERS:
        return True
    held = stack[-1].nodes
    if len(held) == 1 and held[0].text == r"\cdot":
        return True
    is_in_sided = (
        stack[-1].opener.text in BRACKETS and stack[-1].opener.token.text != bar.token.text
    )
    return bool(held) and held[-1].text not in _BEFORE_A_TERM and not (is_in_sided and following)


def _close(stack: list[_Open], closer: Node) -> bool:
    if len(stack) == 1:
        return False
    opener = stack[-1].opener
    if opener.text in _BARS or closer.text in _BARS:
        fits = _BARS.get(opener.text) == _BARS.get(closer.text)
        pair = f"{_BARS.get(opener.text)} {_BARS.get(opener.text)}"
    else:
        fits = BRACKETS[opener.text] == closer.text or (opener.text in "([" and closer.text in ")]")
        pair = f"{opener.text} {closer.text}"
    if fits:
        held = tuple(stack.pop().nodes)
        if pair == "| |" and len(held) == 1 and held[0].words == "| |":
            pair, held = r"\| \|", held[0].args[0]
        token = opener.token.through(closer.token)
        stack[-1].nodes.append(Node(GROUP, token, (held,), pair, opener.gap, opener.spaced))
    return fits


def _give_up(stack: list[_Open]) -> None:
    last = stack.pop()
    opener = last.opener
    if opener.text == r"\{" and [node.text for node in last.nodes] == [MATRIX]:
        stack[-1].nodes.append(last.nodes[0]._replace(text=CASES))
    else:
        stack[-1].nodes.append(opener._replace(text=MID) if opener.text in _BARS else opener)
        stack[-1].nodes += last.nodes


def split(nodes: Sequence[Node], *marks: str) -> tuple[list[Sequence[Node]], list[Node]]:
    """Of a grouped row: the parts between the marks, and the marks."""
    places = [at for at, node in enumerate(nodes) if node.text in marks]
    ends = zip([-1, *places], [*places, len(nodes)], strict=True)
    return [nodes[start + 1 : end] for start, end in ends], [nodes[at] for at in places]
