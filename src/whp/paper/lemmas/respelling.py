"""A link after an edit, in the paper's own notation."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from whp.paper.formulas.groups import grouped
from whp.paper.formulas.tree import without_layout, written
from whp.syntax.tex.nodes import Node, place_of, spelling

Row = tuple[Node, ...]

_NEW = r"\new"  # the node that stands for the edit


def respelt(row: Sequence[Node], part: Sequence[Node], text: str) -> str:
    """With the part replaced, if the row has it. An edit inside a macro expands the macros."""
    whole, place = place_of(row), place_of(part)
    edited = _replaced(before := _paired(row), _paired(part), Node(_NEW, place))
    if edited == before:
        return written(row)
    source = place.file.text
    old = source[place.start : place.end]
    others = (node.token for node in _all(edited) if node.text != _NEW)
    is_shared = any(place.start <= each.start and each.end <= place.end for each in others)
    if is_shared or place.file is not whole.file or old.count("{") != old.count("}"):
        return _tidy(spelling(edited).replace(_NEW, f" {text} "))
    head, tail = source[whole.start : place.start], source[place.end : whole.end]
    is_bare_argument = re.search(r"([_^]|\\[td]?frac\s*\w?|\\sqrt)\s*$", head)
    new = f"{{{text}}}" if is_bare_argument and len(text) > 1 else text
    return _tidy(f"{head}{' ' * head[-1:].isalpha()}{new} {tail}")


def _paired(row: Sequence[Node]) -> Row:
    return tuple(node._replace(args=tuple(map(_paired, node.args))) for node in grouped(row))


def _replaced(row: Row, part: Row, new: Node) -> Row:
    for at in range(len(row) - len(part) + 1):
        if row[at : at + len(part)] == part:
            return (*row[:at], new, *row[at + len(part) :])
    return tuple(n._replace(args=tuple(_replaced(a, part, new) for a in n.args)) for n in row)


def _all(row: Row) -> Iterator[Node]:
    for node in row:
        yield node
        for each in node.args:
            yield from _all(each)


def _tidy(text: str) -> str:
    return re.sub(r"(?<=[{(]) | (?=[}^_)])", "", without_layout(text))
