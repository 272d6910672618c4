"""The unknowns that comments name. Each is matched as it prints, before the grammar sees it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from whp.paper.formulas.names import head_of, word_of
from whp.paper.formulas.tree import Expr
from whp.syntax.tex.nodes import GROUP, Node, key_of
from whp.syntax.tex.symbols import BIG_OPERATORS, PRODUCTS, RELATIONS, SIGNS, commands
from whp.syntax.tex.tokens import is_digit, is_letter

_REACHING = BIG_OPERATORS | commands("sup inf lim limsup liminf arg") | {"min", "max"}
_SCRIPTS = ("^", "_", "'")
_PLAIN = ("( )", "[ ]", r"\{ \}")
_RANGES = commands("in sim subset subseteq") | RELATIONS.keys() | {":"}
FARTHEST = 200  # nodes that are looked at after one, so that time stays in step with the length


class Unknowns:
    def __init__(self) -> None:
        self.names: set[Expr] = set()  # those that are only a symbol
        self.families: dict[Expr, list[Expr]] = {}  # by member: the patterns that it fits
        self._exact: dict[str, Expr] = {}
        self._lengths: dict[str, set[int]] = defaultdict(set)  # of those, by the first node
        self._patterns: dict[str, dict[Expr, None]] = defaultdict(dict)  # by the same

    def add(self, quantity: Expr) -> None:
        nodes = quantity.nodes
        if any(map(_has_hole, nodes)):
            self._patterns[_start(nodes[0])][quantity] = None
        else:
            self._exact[key_of(nodes)] = quantity
            self._lengths[_start(nodes[0])].add(len(nodes))

    def at(self, nodes: Sequence[Node], start: int) -> list[Expr]:
        """The longest that start there."""
        if not (self._exact or self._patterns):
            return []
        first = _start(nodes[start])
        keys = (key_of(nodes[start : start + n]) for n in self._lengths.get(first, ()))
        found = [self._exact[key] for key in keys if key in self._exact]
        patterns = self._patterns.get(first, ())
        found += [x for x in patterns if _fits(x.nodes, nodes[start : start + len(x.nodes)])]
        longest = max((len(each.nodes) for each in found), default=0)
        return [each for each in found if len(each.nodes) == longest]


def _start(node: Node) -> str:
    return node.words if node.text == GROUP else node.key


def _has_hole(node: Node) -> bool:
    return node.text == GROUP and [each.text for each in node.args[0]] == [r"\cdot"]


def _fits(pattern: Sequence[Node], nodes: Sequence[Node]) -> bool:
    return len(pattern) == len(nodes) and all(
        (ours.text, ours.words) == (theirs.text, theirs.words)
        if _has_hole(ours)
        else ours.key == theirs.key
        for ours, theirs in zip(pattern, nodes, strict=True)
    )


def reaches(node: Node) -> bool:
    return node.text in _REACHING or node.words.replace(" ", "") in ("argmin", "argmax")


def _is_mean(node: Node) -> bool:
    head = head_of(node)
    return head is not None and "E" in (head[0], word_of(head[0]))


def may_go_on(own: Sequence[Node], rest: Sequence[Node], is_factor: bool) -> bool:
    r"""Whether what follows may belong to it, as in `\sum_i x_i y_i` or `E(X-m)^2`."""
    first, *others = [own[0], *(node for node in own[1:] if node.text not in _SCRIPTS)]
    last, following = (others or [first])[-1], rest[0].text if rest else ""
    is_enclosed = last.text == GROUP or bool(last.args and len(own) == 1)
    is_open = any(map(reaches, own)) or bool(
        others and _is_mean(first) and others[0].words not in _PLAIN
    )
    if following in ("_", "'") or (is_open and _has_stray_index(own, rest)):
        return True
    if is_open or (others and not is_enclosed and not is_letter(first.text)):
        return is_factor or following in ("^", "!", "/", *PRODUCTS)
    if following in ("^", "!"):
        is_product = bool(head_of(first) and others) and (
            own[-2].text == "^" or (others[0].words not in _PLAIN and not _is_a_word(own))
        )
        return (_is_mean(first) and last.words != "[ ]") or own[-1].text == "^" or is_product
    if last.words in ("| |", r"\| \|") and last.token.text in ("|", r"\|") and is_factor:
        return _may_nest(last, rest)
    is_call = bool(rest) and rest[0].words in _PLAIN and not is_enclosed
    return is_call or (is_digit(last.text) and is_digit(following))


def _is_a_word(own: Sequence[Node]) -> bool:
    word = "".join(node.text for node in own if is_letter(node.text))
    return word in ("KL", "kl", "Pr") or len(word) > 2


def _may_nest(bars: Node, rest: Sequence[Node]) -> bool:
    r"""The second bar of `\|w - c\|g\| u\|` may open a norm inside the first."""
    for at, node in enumerate(rest):
        if node.words == bars.words:
            return at > 0 and rest[at - 1].text not in (*SIGNS, *PRODUCTS, "/")
    return False


def _has_stray_index(own: Sequence[Node], rest: Sequence[Node]) -> bool:
    r"""As `t` is in `\sum_t a_t - b_t`, where the author's body goes on past the sign."""
    indices: set[str] = set()
    for operator, script in pairwise(own):
        if script.text == "_" and (reaches(operator) or _is_mean(operator)):
            held = script.args[0]
            marks = [at for at, node in enumerate(held) if node.text in _RANGES]
            names = held[marks[0] + 1 : marks[1]] if marks[1:] else held[: (*marks, None)[0]]
            indices.update(node.key for node in names if head_of(node))
    return _uses(rest, indices)


def _uses(nodes: Sequence[Node], indices: set[str]) -> bool:
    """Before any operator there binds anew. `h^*` and `h_0` are other names than `h`."""
    for at, node in enumerate(nodes):
        if reaches(node) or (_is_mean(node) and key_of(nodes[at + 1 : at + 2])[:1] == "_"):
            return False
        script = key_of(nodes[at + 1 : at + 2])
        is_other = script[:1] in ("_", "'") or script in ("^{*}", r"^{\star}")
        if node.key in indices and not is_other:
            return True
        if any(_uses(argument[bool(head_of(node)) :], indices) for argument in node.args):
            return True
    return False
