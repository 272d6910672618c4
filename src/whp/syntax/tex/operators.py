"""Functions, sums, products and integrals, and how far the argument of each reaches."""

from __future__ import annotations

from collections.abc import Sequence

from whp.syntax.tex import domains, reach, refusals, unknowns
from whp.syntax.tex.cursor import ATOM, POWER, PRODUCT, Cursor, Term
from whp.syntax.tex.names import Name, name_at
from whp.syntax.tex.nodes import TEXT, Node, outside, place_of, spelling
from whp.syntax.tex.refusals import Sequential
from whp.syntax.tex.symbols import (
    BIG_OPERATORS,
    BRACKETS,
    CLOSERS,
    FUNCTIONS,
    PLAIN_BRACKETS,
    PRODUCTS,
)
from whp.syntax.tex.tokens import is_digit

_PLAIN_NAMES = {"log": "ln", "arctan": "atan"}
_BARS = (r"\|", "|", r"\mid")
_INFINITIES = {r"\infty": "oo", r"+\infty": "oo", r"-\infty": "-oo"}


def starts_here(cursor: Cursor) -> bool:
    return cursor.peek() in FUNCTIONS or cursor.peek() in BIG_OPERATORS


def read(cursor: Cursor) -> Term:
    start, head = cursor.at, cursor.take()
    below = cursor.take() if cursor.peek() == "_" else None
    above = cursor.take() if cursor.peek() == "^" else None
    if head.text in FUNCTIONS and (not below or head.text == "log"):
        return _function(cursor, start, below, above)
    try:
        if head.text in FUNCTIONS:
            raise _unfollowed(cursor.since(start), "is not a function that whp models")
        return (_integral if head.text == r"\int" else _sum)(cursor, start, below, above)
    except Sequential as fault:
        whole = cursor.nodes[start : refusals.term_end(cursor.nodes, start, ("+", "-", ","))]
        raise Sequential(fault.span, fault.message, refusals.as_unknown(whole)) from None


def _unfollowed(head: Sequence[Node], reason: str) -> Sequential:
    return Sequential(place_of(head).span, f"{refusals.quoted(head)} {reason}")


def _function(cursor: Cursor, start: int, below: Node | None, above: Node | None) -> Term:
    word, head = cursor.nodes[start].text, cursor.since(start)
    if word == "kl" and above and spelling(above.args[0]) == "-1":
        word, above = "kl_inverse", None
    if above and word == "exp" and not is_digit(above.args[0][0].text):
        raise refusals.fault(head, "may be a power of `e` or of the value", "write `\\exp( )`")
    if above and (above.args[0][0].text in "-([" or FUNCTIONS[word][0] > 1):
        fix = "write `\\frac`, or put the whole call in brackets"
        raise refusals.fault(head, "may be an inverse, a repeated function or a power", fix)
    arguments = _arguments(cursor, start, word)
    term = _applied(word, arguments)
    if word == "log" and not below:
        cursor.scope.built_in.add(r"\log")
    if below:
        base = cursor.inner(below.args[0], below).text
        in_base = Term(f"{term.text}/ln({base})", PRODUCT)
        term = _applied("log2", arguments) if base == "2" else in_base
    if cursor.peek() == "^" and not above and (len(arguments) > 1 or cursor.scope.in_comment):
        above = cursor.take()
    if cursor.peek() in ("^", "!") and cursor.nodes[cursor.at - 1].text in CLOSERS:
        reason = "does not show whether the last sign applies to the argument or to the value"
        fix = "add a pair of brackets, or put the power on the function's name"
        raise refusals.fault(cursor.nodes[start : cursor.at + 1], reason, fix)
    if above is None:
        return term
    return Term(f"{term.within(ATOM)}^{cursor.inner(above.args[0], above).within(ATOM)}", POWER)


def _applied(word: str, terms: Sequence[Term]) -> Term:
    arguments = ", ".join(term.text for term in terms)
    if word == "pow":
        return Term("^".join(term.within(ATOM) for term in terms), POWER)
    if word == "tan":
        return Term(f"sin({arguments})/cos({arguments})", PRODUCT)
    return Term(f"{_PLAIN_NAMES.get(word, word)}({arguments})", ATOM)


def _arguments(cursor: Cursor, start: int, word: str) -> list[Term]:
    fewest, most = FUNCTIONS[word]
    arguments = []
    if cursor.peek() in PLAIN_BRACKETS:
        arguments = cursor.bracketed(most, (",", *(_BARS if word.startswith("kl") else ())))
    elif most == 1:
        arguments = [cursor.factor()]
        goes_on = cursor.starts_factor() and not starts_here(cursor)
        if goes_on or cursor.peek() == "/":
            seen = cursor.nodes[start : cursor.at + 1 + (not goes_on)]
            reason = "does not show where the argument ends"
            raise refusals.fault(seen, reason, "put the argument in brackets")
    if len(arguments) < fewest:
        fix = "put them in brackets, with a comma between them"
        raise refusals.fault(cursor.since(start), f"needs {fewest} arguments", fix)
    if word == "tan":
        domains.check_repeatable(cursor.since(start), arguments[0].text)
    return arguments


def _end(cursor: Cursor, nodes: Sequence[Node], of: Node) -> str:
    return _INFINITIES.get(spelling(nodes[:3])) or cursor.inner(nodes, of).text


def _range(below: Node | None, above: Node | None) -> tuple[Name, list[Sequence[Node]]] | None:
    r"""Of `_{k=a}^b` or `_{a \le k \le b}`."""
    nodes = below.args[0] if below else ()
    marks = [at for at, node in enumerate(nodes) if node.text in ("=", r"\le")]
    signs = [nodes[at].text for at in marks]
    if signs == ["="] and above:
        index, ends = nodes[: marks[0]], [nodes[marks[0] + 1 :], above.args[0]]
    elif signs == [r"\le", r"\le"] and not above:
        index, ends = nodes[marks[0] + 1 : marks[1]], [nodes[: marks[0]], nodes[marks[1] + 1 :]]
    else:
        return None
    found = name_at(index, 0) if index else None
    return (found[0], list(ends)) if found and found[1] == len(index) else None


def _sum(cursor: Cursor, start: int, below: Node | None, above: Node | None) -> Term:
    head = cursor.since(start)
    if (found := _range(below, above)) is None:
        raise _unfollowed(head, "has no range with two ends, as in `\\sum_{k=1}^{n}`")
    index, ends = found
    low, high = (_end(cursor, nodes, head[0]) for nodes in ends)
    low = low if above else domains.rounded("ceil", low, cursor.scope)
    high = domains.rounded("floor", high, cursor.scope)
    with cursor.scope.binding(index) as variable:
        body = cursor.signed() if cursor.peek() == "-" else cursor.product()
    word = head[0].text[1:]
    if word == "prod" and _may_end_sooner(cursor.since(start + len(head)), index):
        reason = "does not show where the first product ends"
        raise refusals.fault(cursor.since(start), reason, "put it in brackets")
    if not cursor.scope.is_known(index):
        unknowns.check_ends(cursor, start, [index])
    return Term(f"{word}[{variable} in {low}..{high}]({body.text})", ATOM)


def _may_end_sooner(body: Sequence[Node], index: Name) -> bool:
    r"""A factor without the index is the same inside a sum or after it, but not for `\prod`."""
    if any(node.text in BIG_OPERATORS for node in list(outside(body))[1:]):
        return True
    at = 0
    while (at := refusals.term_end(body, at, (*PRODUCTS, "/")) + 1) < len(body):
        if not reach.uses(body[at:], index):
            return reach.uses(body[:at], index)
    return False


def _integral(cursor: Cursor, start: int, below: Node | None, above: Node | None) -> Term:
    head = cursor.since(start)
    if below is None or above is None:
        raise _unfollowed(head, "has no range with two ends")
    if (differential := _differential(cursor.nodes, cursor.at)) is None:
        raise refusals.fault(head, "has no `dx` after its body", "end the body with `\\,dx`")
    stop, index, end = differential
    low, high = (_end(cursor, script.args[0], script) for script in (below, above))
    nodes = cursor.nodes[cursor.at : stop]
    nodes = nodes[:-1] if nodes and nodes[-1].text in PRODUCTS else nodes
    with cursor.scope.binding(index) as variable:
        body = cursor.inner(nodes, head[0]).text if nodes else "1"
    cursor.at = end
    if not nodes and cursor.starts_factor():
        reason = "may go on after its `dx`"
        raise refusals.fault(cursor.since(start), reason, "put the `dx` last, or add brackets")
    return domains.integral(cursor.since(start), variable, (low, high), body, cursor.scope)


def _differential(nodes: Sequence[Node], start: int) -> tuple[int, Name, int] | None:
    """Where the integral's own `dx` starts, its variable, and where it ends."""
    depth, inner = 0, 0
    for at in range(start, len(nodes) - 1):
        node = nodes[at]
        if (depth := depth + (node.text in BRACKETS) - (node.text in CLOSERS)) < 0:
            break
        is_d = node.text == "d" or (node.text == TEXT and node.words.strip() == "d")
        if depth == 0 and is_d and (found := name_at(nodes, at + 1)):
            following = nodes[found[1] : found[1] + 2]
            is_another = bool(following) and following[0].text == "d"
            if inner == 0:
                is_measure = bool(following) and following[0].text in PLAIN_BRACKETS
                return None if is_measure or is_another else (at, *found)
            inner -= 1
        inner += depth == 0 and node.text == r"\int"
    return None
