r"""Operators such as `\sum` and `\sup`, whose bodies have no closing bracket."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from whp.syntax.tex.names import Name, name_at
from whp.syntax.tex.nodes import TEXT, Node
from whp.syntax.tex.symbols import BIG_OPERATORS, BRACKETS, CLOSERS, RELATIONS, SIGNS, commands

_REACHING = BIG_OPERATORS | commands("sup inf lim limsup liminf arg") | {"min", "max"}
_REACHING_WORD = re.compile(r"arg\s*m(in|ax)|(ess\s*)?(sup|inf)")
_MEANS = frozenset(("E", r"\mathbb{E}", r"\mathbf{E}", r"\mathds{E}", f"{TEXT}E"))
_RANGES = commands("in sim subset subseteq") | RELATIONS.keys() | {":"}
_MOST_TERMS = 50  # that are looked at after a body, so that time stays in step with the length


def reaches(node: Node) -> bool:
    return node.text in _REACHING or bool(_REACHING_WORD.fullmatch(node.words.strip()))


def is_mean(node: Node) -> bool:
    return node.key in _MEANS


def indices(nodes: Sequence[Node], at: int) -> list[Name]:
    r"""What the operator there binds: `i` and `j` in `\sum_{i, j = 1}^n`."""
    is_binder = reaches(nodes[at]) or (is_mean(nodes[at]) and nodes[at].text != "E")
    if not is_binder or at + 1 == len(nodes) or nodes[at + 1].text != "_":
        return []
    script = nodes[at + 1].args[0]
    marks = [place for place, node in enumerate(script) if node.text in _RANGES]
    if len(marks) == 2 and all(script[mark].text in ("<", r"\le") for mark in marks):
        return list(_names(script[marks[0] + 1 : marks[1]]))
    return list(_names(script[: marks[0]] if marks else script))


def _names(nodes: Sequence[Node]) -> Iterator[Name]:
    at = 0
    while at < len(nodes):
        name, at = name_at(nodes, at) or (None, at + 1)
        if name:
            yield name


def uses(nodes: Sequence[Node], index: Name) -> bool:
    """Whether it occurs by itself or in a subscript, before any operator there binds it anew."""
    for at, node in enumerate(nodes):
        if any(each.key == index.key for each in indices(nodes, at)):
            return False
        found = name_at(nodes, at)
        if found and found[0].key == index.key:
            return True
        # Under an accent, the letter itself is another name.
        if any(uses(argument[bool(found) :], index) for argument in node.args):
            return True
    return False


def _next_term(nodes: Sequence[Node], at: int) -> Sequence[Node]:
    """The term that is added or taken away there, if there is one."""
    if at == len(nodes) or nodes[at].text not in SIGNS:
        return ()
    depth = 0
    for end in range(at + 1, len(nodes)):
        depth += (nodes[end].text in BRACKETS) - (nodes[end].text in CLOSERS)
        if depth < 0 or (depth == 0 and nodes[end].text in (*SIGNS, ",")):
            return nodes[at + 1 : end]
    return nodes[at + 1 :]


def stray_index(nodes: Sequence[Node], at: int, bound: Sequence[Name]) -> Name | None:
    r"""As `t` is in `\sum_t a_t - b_t`, where the author's body goes on past the sign at `at`."""
    for _ in range(_MOST_TERMS if bound else 0):
        if not (term := _next_term(nodes, at)):
            break
        if stray := next((index for index in bound if uses(term, index)), None):
            return stray
        if reaches(term[0]):  # what follows it is looked at from there
            break
        at += len(term) + 1
    return None
