"""The text of a `% whp:` comment, which mixes the paper's names with the `.whp` language."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from whp.syntax.tex import refusals
from whp.syntax.tex.layout import lay_out
from whp.syntax.tex.nodes import MAX_NESTING, Node, outside, too_deep
from whp.syntax.tex.scope import Scope
from whp.syntax.tex.symbols import BRACKETS, CLOSERS, FUNCTIONS, GREEK, RELATIONS, TEXTS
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
    for at, piece in enumerate(pieces):
        text, before = piece[0].text, pieces[at - 1][-1].text if at else ""
        if before == "_" and is_letter(text) and piece[1:]:
            raise piece[0].fault("only one letter of this is in the subscript", "put it in braces")
        if text == "_" and at > 1 and pieces[at - 2][0].text == "^" and not is_digit(before):
            raise piece[0].fault("this subscript reads two ways", "put the exponent in brackets")
        if (before == "^" and text in "(-") or (before in ("^", "_") and is_digit(text)):
            out.append(piece[0].saying("{"))
            closings.append(depth)
        depth += (text in "({") - (text in ")}")
        out += piece
        while closings and closings[-1] == depth and text not in "- ":
            out.append(piece[-1].saying("}"))
            closings.pop()
    nodes = lay_out(out)
    return nodes[:-1] if nodes and nodes[-1].text in ".;" else nodes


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
    return split(nodes, *comma, *(() if split(nodes, *implies, *either)[1] else both))[0]


def read_formula(nodes: Sequence[Node], scope: Scope, place: Token, depth: int = 0) -> str:
    if not nodes:
        raise place.fault("a formula is missing here", "write one, such as `m >= 2`")
    if depth > MAX_NESTING:
        raise too_deep(place)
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
