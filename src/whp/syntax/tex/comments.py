"""The text of a `% whp:` comment, which mixes the paper's names with the `.whp` language."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from whp.syntax.tex import refusals
from whp.syntax.tex.layout import lay_out
from whp.syntax.tex.mentions import in_nodes
from whp.syntax.tex.names import name_at
from whp.syntax.tex.nodes import MAX_NESTING, Node, key_of, outside, too_deep
from whp.syntax.tex.scope import Scope
from whp.syntax.tex.symbols import (
    ARITIES,
    BRACKETS,
    CLOSERS,
    FUNCTIONS,
    GREEK,
    OPERATORS,
    RELATIONS,
    TEXTS,
    THICK,
)
from whp.syntax.tex.terms import read_term
from whp.syntax.tex.tokens import Token, is_digit, is_letter

_WORDS = {
    **{word: word for word in (*FUNCTIONS, "and", "or", "not", "==>", "real", "nat", "int")},
    **{letter[1:]: letter for letter in GREEK},
    **{"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "==": "=", "**": "^", "oo": r"\infty"},
}
_CONNECTIVES = (  # the loosest first
    (",",),
    ("==>", r"\implies"),
    ("or", r"\lor", r"\vee"),
    ("and", r"\land", r"\wedge"),
)
_PIECE = re.compile(
    r"==>|[<>=!]=|(?<!\^)\*\*|log2|kl_inverse|[A-Za-z]+|(?P<digits>\d+(\.\d+)?)([eE](?P<power>[-+]?\d+))?|.",
    re.DOTALL,
)
_INFINITIES = {r"\infty": "oo", r"+ \infty": "oo", r"- \infty": "-oo"}


def nodes_of(tokens: Sequence[Token]) -> list[Node]:
    """With `<=`, `sqrt(x)`, `x^10` and `1e-3` as LaTeX would have them."""
    pieces = list(_pieces(tokens))
    out: list[Token] = []
    closings: list[int] = []  # the depths at which the braces round an exponent close
    depth = 0
    signed = 0  # how many of them there were when an exponent began with a minus sign
    for at, piece in enumerate(pieces):
        text, before = piece[0].text, pieces[at - 1][-1].text if at else ""
        if before == "_" and is_letter(text) and piece[1:]:
            raise piece[0].fault("only one letter of this is in the subscript", "put it in braces")
        if text == "_" and at > 1 and pieces[at - 2][0].text == "^" and not is_digit(before):
            raise piece[0].fault("this subscript reads two ways", "put the exponent in brackets")
        if (before == "^" and text in "(-") or (before in ("^", "_") and is_digit(text)):
            out.append(piece[0].saying("{"))
            closings.append(depth)
            signed = signed or len(closings) * (text == "-")
        depth += (text in "({") - (text in ")}")
        out += piece
        while closings and closings[-1] == depth and text not in "- ":
            if signed == len(closings):
                if _goes_on(pieces, at):
                    break
                signed = 0
            out.append(piece[-1].saying("}"))
            closings.pop()
    nodes = lay_out(out)
    return nodes[:-1] if nodes and nodes[-1].text in ".;" else nodes


def _goes_on(pieces: Sequence[Sequence[Token]], at: int) -> bool:
    """Whether an exponent that began with a minus sign goes on after this piece."""
    text = pieces[at][-1].text
    rest = [piece[0] for piece in pieces[at + 1 : at + 3] if piece[0].text != " "]
    following = rest[0].text if rest else ""
    if text in ("_", *ARITIES) or following in ("_", "'", "{"):
        return True
    if text in FUNCTIONS and following == "(":
        return True
    is_word = is_letter(text) and len(pieces[at]) > 1
    if is_word or is_letter(following) or following in (*GREEK, *FUNCTIONS, "("):
        message = "this exponent may end after its first factor, or go on"
        raise pieces[at][0].fault(message, "put it in brackets")
    return False


def _pieces(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    letters = "".join(token.text if len(token.text) == 1 else "\0" for token in tokens)
    literal = 0  # how deep in the braces of a subscript or an upright name
    for found in _PIECE.finditer(letters):
        own = list(tokens[found.start() : found.end()])
        before = tokens[found.start() - 1].text if found.start() else ""
        if literal or (found[0] == "{" and (before == "_" or before in TEXTS)):
            literal += (found[0] == "{") - (found[0] == "}")
            yield own
        elif found[0] in _WORDS:
            yield [own[0].through(own[-1]).saying(_WORDS[found[0]])]
        elif found["power"]:
            place = own[0].through(own[-1])
            yield from ([place.saying(c)] for c in ("(", *found["digits"], "*"))
            yield [*map(place.saying, f"10^{{{found['power']}}}")]
            yield [place.saying(")")]
        else:
            yield own


def split(nodes: Sequence[Node], *marks: str) -> tuple[list[Sequence[Node]], list[Node]]:
    """At the marks that are in no bracket: the parts, and the marks between them."""
    parts, found, start, depth = [], [], 0, 0
    for at, node in enumerate(nodes):
        depth += (node.text in BRACKETS) - (node.text in CLOSERS)
        if depth == 0 and node.text in marks:
            parts.append(nodes[start:at])
            found.append(node)
            start = at + 1
    return [*parts, nodes[start:]], found


def conjuncts(nodes: Sequence[Node]) -> list[Sequence[Node]]:
    comma, implies, either, both = _CONNECTIVES
    _check_commas(nodes)
    return split(nodes, *comma, *(() if split(nodes, *implies, *either)[1] else both))[0]


def _check_commas(nodes: Sequence[Node]) -> None:
    """A comma is `and` only where it can be nothing else."""
    _, implies, either, both = _CONNECTIVES
    parts, commas = split(nodes, ",")
    for comma, (before, after) in zip(commas, pairwise(parts), strict=True):
        if split(before, *implies)[1] or split(after, *implies, *either)[1]:
            fix = "write `and` with brackets, or give each assumption a line"
            raise comma.fault("this comma may bind more or less tightly than `==>` or `or`", fix)
        if _may_be_a_list(split(before, *either, *both)[0][-1], split(after, *both)[0][0]):
            message = "this comma may part two formulas, or two terms that have the same bounds"
            raise comma.fault(message, "write `and`, and each bound for each term")


def _may_be_a_list(before: Sequence[Node], after: Sequence[Node]) -> bool:
    """As in `0 < a, b < 1`."""
    (lefts, first), (rights, second) = split(before, *RELATIONS), split(after, *RELATIONS)
    if not (first and second and lefts[-1] and rights[0]):
        return False
    ways = {RELATIONS[relation.text][0] for relation in (first[-1], second[0])}
    items = lefts[-1], rights[0]
    if ways not in ({"<"}, {">"}) or key_of(items[0]) == key_of(items[1]):
        return False
    are_names = all((found := name_at(item, 0)) and found[1] == len(item) for item in items)
    return are_names or (all(map(_has_letter, items)) and not _has_letter(lefts[-2]))


def _has_letter(nodes: Sequence[Node]) -> bool:
    return any(in_nodes(nodes))


def _check_one_formula(sides: Sequence[Sequence[Node]]) -> None:
    """A comma that is left out must not pass for a product, as in `x > 1 y > 0`."""
    for side in sides[1:-1]:
        for before, node in pairwise(side):
            is_factor = before.text not in OPERATORS and name_at([node], 0)
            is_apart = node.spaced and is_digit(before.text) and not _has_letter(sides[-1])
            if node.gap >= THICK or (is_factor and is_apart and _has_letter(sides[0])):
                raise refusals.fault(side, "may hold two formulas' ends", "write `and`, or `*`")


def read_formula(nodes: Sequence[Node], scope: Scope, place: Token, depth: int = 0) -> str:
    if not nodes:
        raise place.fault("a formula is missing here", "write one, such as `m >= 2`")
    if depth > MAX_NESTING:
        raise too_deep(place)
    _check_commas(nodes)
    for word, *others in _CONNECTIVES:
        parts, marks = split(nodes, word, *others)
        if marks:
            inner = [read_formula(part, scope, marks[0].token, depth + 1) for part in parts]
            return "(" + f" {'and' if word == ',' else word} ".join(inner) + ")"
    if nodes[0].text == "not":
        return f"(not {read_formula(nodes[1:], scope, nodes[0].token, depth + 1)})"
    sides, relations = split(nodes, *RELATIONS)
    if not relations and (nodes[0].text, nodes[-1].text) == ("(", ")") and not any(outside(nodes)):
        return read_formula(nodes[1:-1], scope, nodes[0].token, depth + 1)
    if not relations or not all(sides):
        fix = "compare two terms with `=`, `!=`, `<`, `<=`, `>` or `>=`"
        raise refusals.fault(nodes, "is not a formula", fix)
    _check_one_formula(sides)
    signs = ["", *(f" {RELATIONS[relation.text]} " for relation in relations)]
    return "".join(s + read_term(side, scope).text for s, side in zip(signs, sides, strict=True))


def read_type(nodes: Sequence[Node], scope: Scope, place: Token) -> str:
    if len(nodes) == 1 and nodes[0].text in ("real", "nat", "int"):
        return nodes[0].text
    ends, _ = split(nodes[1:-1], ",")
    if len(ends) == 2 and all(ends) and nodes[0].text in "([" and nodes[-1].text in ")]":
        low, high = (
            _INFINITIES.get(" ".join(node.text for node in end)) or read_term(end, scope).text
            for end in ends
        )
        if (nodes[0].text, low) != ("[", "-oo") and (high, nodes[-1].text) != ("oo", "]"):
            return f"{nodes[0].text}{low}, {high}{nodes[-1].text}"
    fix = "write `real`, `int`, `nat` or an interval, such as `(0, 1]` or `[0, oo)`"
    if not nodes:
        raise place.fault("a type is missing here", fix)
    raise refusals.fault(nodes, "is not a type of numbers", fix)
