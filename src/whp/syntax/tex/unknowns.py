"""Named unknowns in a term, and where each may be only a part of what the author means."""

from __future__ import annotations

from collections.abc import Sequence

from whp.syntax.tex import reach, refusals
from whp.syntax.tex.cursor import ATOM, Cursor, Term
from whp.syntax.tex.names import FUNCTION_WORD, Name, name_at
from whp.syntax.tex.nodes import Node, outside, spelling
from whp.syntax.tex.symbols import CLOSERS, OPERATORS, PLAIN_BRACKETS, PRODUCTS
from whp.syntax.tex.tokens import is_digit, is_letter

_BARS = ("|", r"\|")


def phrase(cursor: Cursor) -> Term | None:
    """A named unknown that is more than a name, such as a norm."""
    start = cursor.at
    if (found := cursor.scope.declared.phrase_at(cursor.nodes, start)) is None:
        return None
    cursor.at += len(found.nodes)
    written = cursor.since(start)
    if _may_go_on(written, cursor) or _may_nest(written, cursor):
        seen = cursor.nodes[start : cursor.at + 1]
        reason = f"may not end where the unknown `{found.spelling}` does"
        raise refusals.fault(seen, reason, "put the unknown in brackets")
    if _is_open_ended(written):
        tops = list(outside(written))
        check_ends(cursor, start, [i for at in range(len(tops)) for i in reach.indices(tops, at)])
    return Term(cursor.scope.identifier(Name(found.key, tuple(written))), ATOM)


def check_ends(cursor: Cursor, start: int, bound: Sequence[Name]) -> None:
    """Of an operator and its body, which have just been read."""
    own = [index for index in bound if not cursor.scope.is_bound(index)]
    if stray := reach.stray_index(cursor.nodes, cursor.at, own):
        reason = f"may not end here, as `{stray.spelling}` is also used outside its sum or extremum"
        raise refusals.fault(cursor.since(start), reason, "put the body in brackets")


def _is_open_ended(nodes: Sequence[Node]) -> bool:
    r"""As `\sup_h L(h)` and `\mathbb{E} f(X)` are, and `\mathbb{E}[f(X)]` is not."""
    operand = next((node for node in nodes[1:] if node.text not in "^_'"), None)
    if operand and reach.is_mean(nodes[0]) and operand.text not in PLAIN_BRACKETS:
        return True
    return any(map(reach.reaches, outside(nodes)))


def _may_go_on(nodes: Sequence[Node], cursor: Cursor) -> bool:
    r"""Whether what follows may belong to an unknown, as in `\sum_i x_i y_i` or `E(X-m)^2`."""
    first, *others = [nodes[0], *(node for node in nodes[1:] if node.text not in "^_'")]
    last, following = (others or [first])[-1], cursor.peek()
    is_enclosed = last.text in (*CLOSERS, *_BARS) or bool(last.args and len(nodes) == 1)
    is_operator = bool(others) and not is_enclosed and not is_letter(first.text)
    if is_operator or _is_open_ended(nodes):
        return cursor.starts_factor() or following in ("^", "!", "/", *PRODUCTS)
    if following in ("^", "!"):
        is_mean = reach.is_mean(first) and last.text != "]"
        return is_mean or nodes[-1].text == "^" or _may_be_a_product(nodes)
    is_call = following in PLAIN_BRACKETS and not is_enclosed
    return is_call or (is_digit(last.text) and is_digit(following))


def _may_be_a_product(nodes: Sequence[Node]) -> bool:
    """As `nD(p, q)` and `s^2(b-a)` may, so that a power would apply to the last factor only."""
    if (found := name_at(nodes, 0)) is None or found[1] == len(nodes):
        return False
    head = spelling([node for node in outside(nodes) if node.text != "_"])
    return nodes[found[1]].text not in PLAIN_BRACKETS and not FUNCTION_WORD.fullmatch(head)


def _may_nest(nodes: Sequence[Node], cursor: Cursor) -> bool:
    r"""The second bar of `\|w - c\|g\| u\|` may open a norm inside the first."""
    bar = nodes[0].text
    if bar not in _BARS or nodes[-1].text != bar or cursor.peek() == bar:
        return False
    if not cursor.starts_factor():
        return False
    rest = cursor.nodes[cursor.at : cursor.at + 200]
    at = next((at for at, node in enumerate(rest) if node.text == bar), 0)
    return at > 0 and rest[at - 1].text not in OPERATORS


def check_not_operator(cursor: Cursor, start: int, name: Name) -> None:
    r"""Of a name that has just been read: as a number, `\mathbb{E}` would commute with `X`."""
    is_unknown = name.key in cursor.scope.declared.unknowns
    if is_unknown and not name.is_plain and cursor.starts_factor():
        whole = refusals.with_operand(cursor.nodes, start, cursor.at)
        fix = f"for a product, write `\\cdot`; {refusals.as_unknown(whole)}"
        raise refusals.fault(whole, "may be a call or a product", fix)
