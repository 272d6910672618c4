"""Passes over a finished row, after which rows that print alike have the same nodes."""

from __future__ import annotations

from collections.abc import Sequence

from whp.syntax.tex.nodes import SIDED, Node, place_of
from whp.syntax.tex.symbols import BRACKETS, FUNCTIONS, OPERATORS, RELATIONS, SIZES

_BEFORE_A_TERM = frozenset((*OPERATORS, *RELATIONS, *BRACKETS, *FUNCTIONS, "&", r"\\", ","))
_JOINED = {
    (r"\not", "="): r"\ne",
    (r"\not", r"\in"): r"\notin",
    (":", "="): ":=",
    ("=", ":"): "=:",
    (".", "."): r"\dots",
    (r"\dots", "."): r"\dots",
}


def tidied(nodes: Sequence[Node]) -> list[Node]:
    r"""With `\not=` or `:=` as one node, and each run of scripts in one order."""
    tidy: list[Node] = []
    for node in nodes:
        if node.text == "^" and node.args[0] and all(n.text == r"\prime" for n in node.args[0]):
            tidy += [Node("'", node.token)] * len(node.args[0])
        elif tidy and (both := _JOINED.get((tidy[-1].text, node.text))):
            tidy[-1] = tidy[-1]._replace(text=both, token=tidy[-1].token.through(node.token))
        elif node.text not in ("^", "_") or node.args[0]:
            at = len(tidy)
            while node.text == "_" and at > max(len(tidy) - 4, 0) and tidy[at - 1].text in "'^":
                at -= 1
            tidy.insert(at, node)
    return tidy


def infix_fractions(nodes: list[Node]) -> list[Node]:
    for at, node in enumerate(nodes):
        if node.text in (r"\over", r"\choose"):
            text = r"\frac" if node.text == r"\over" else r"\binom"
            return [Node(text, place_of(nodes), (tuple(nodes[:at]), tuple(nodes[at + 1 :])))]
    return nodes


def paired(nodes: list[Node]) -> list[Node]:
    r"""In `\Big| |a| - |b| \Big|` the size shows which bars are partners."""
    opened: dict[tuple[str, str], int] = {}
    for at, node in enumerate(nodes):
        if node.text not in ("|", r"\|") or node.token.text not in SIZES:
            continue
        kind = node.text, node.token.text
        start = opened.pop(kind, None)
        if at == 0 or nodes[at - 1].text in _BEFORE_A_TERM:
            opened[kind] = at
        elif start is not None and any(each.text == node.text for each in nodes[start + 1 : at]):
            left, right = SIDED[node.text]
            nodes[start], nodes[at] = nodes[start]._replace(text=left), node._replace(text=right)
    return nodes
