"""The text of a `% whp:` comment, which mixes the paper's names with the `.whp` language."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from whp.syntax.tex.layout import lay_out
from whp.syntax.tex.nodes import Node
from whp.syntax.tex.symbols import (
    ARITIES,
    FUNCTIONS,
    GREEK,
    TEXTS,
)
from whp.syntax.tex.tokens import Token, is_digit, is_letter

_WORDS = {
    **{word: word for word in (*FUNCTIONS, "and", "or", "not", "==>", "real", "nat", "int")},
    **{letter[1:]: letter for letter in GREEK},
    **{"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "==": "=", "**": "^", "oo": r"\infty"},
}
_PIECE = re.compile(
    r"==>|[<>=!]=|(?<!\^)\*\*|log2|kl_inverse|[A-Za-z]+|(?P<digits>\d+(\.\d+)?)([eE](?P<power>[-+]?\d+))?|.",
    re.DOTALL,
)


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
