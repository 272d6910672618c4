"""Names in a term, and the ways in which a letter may be more than a number."""

from __future__ import annotations

import re
from collections.abc import Sequence
from string import ascii_lowercase

from whp.syntax.tex import refusals, unknowns
from whp.syntax.tex.cursor import ATOM, Cursor, Term
from whp.syntax.tex.names import FUNCTION_WORD, Name, name_at
from whp.syntax.tex.nodes import EULER, TEXT, Node, outside, spelling
from whp.syntax.tex.symbols import CLOSERS, OPERATORS, PLAIN_BRACKETS, RELATIONS, SIGNS
from whp.syntax.tex.tokens import is_digit, is_letter

EULER_TERM = Term("exp(1)", ATOM)
_CONSTANTS = {"e": EULER_TERM, r"\pi": Term("pi", ATOM), r"\uppi": Term("pi", ATOM)}
_ENGLISH = re.compile("and|or|not|but|if|iff|for|all|any|as|so|by|in|is|on|of|mod")
_ORDERS = frozenset(("O", "o", r"\Omega", r"\Theta", r"\mathcal O", r"\tilde O"))


def _declare(name: Name) -> str:
    return f"`% whp: let {name.spelling} : real`"


def name(cursor: Cursor) -> Term:
    start, scope = cursor.at, cursor.scope
    if (found := name_at(cursor.nodes, start)) is None:
        raise refusals.unexpected(cursor.nodes, start)
    _check_not_word(cursor)
    read, cursor.at = found
    if scope.is_known(read):
        unknowns.check_not_operator(cursor, start, read)
        return Term(scope.identifier(read), ATOM)
    if not read.is_plain:
        whole = refusals.with_operand(cursor.nodes, start, cursor.at)
        if read.key in _ORDERS:
            raise refusals.fault(whole, "makes no exact claim", refusals.SKIP)
        reason = "is not built in" if read.nodes[0].text == TEXT else "may not be a number"
        raise refusals.fault(read.nodes, reason, refusals.as_unknown(whole))
    if read.key == r"\Delta" and cursor.peek() and name_at(cursor.nodes, cursor.at):
        seen = cursor.nodes[start : cursor.at + 1]
        fix = f"write {_declare(read)}, or `% whp: unknown {spelling(seen)}`"
        raise refusals.fault(seen, "may be a product or an increment", fix)
    if read.nodes[0].text == "E" and is_letter(cursor.peek()) and cursor.peek().isupper():
        whole = refusals.with_operand(cursor.nodes, start, cursor.at)
        fix = f"for a product, write {_declare(read)}; {refusals.as_unknown(whole)}"
        raise refusals.fault(whole, "may be a product or a mean", fix)
    if read.key not in _CONSTANTS:
        return Term(scope.identifier(read), ATOM)
    power = cursor.nodes[cursor.at].args[0] if cursor.peek() == "^" else ()
    if read.key != "e" or all(is_digit(node.text) for node in power):  # `e^x` is beyond doubt
        scope.built_in.add(read.key)
    return _CONSTANTS[read.key]


def _touches(nodes: Sequence[Node], at: int) -> bool:
    """Whether a letter there runs on from one before it."""
    if not 0 < at < len(nodes) or nodes[at].spaced or nodes[at].gap:
        return False
    return is_letter(nodes[at].text) and is_letter(nodes[at - 1].text)


def _is_apart(node: Node) -> bool:
    """As the next word is, and not an operator."""
    return (node.spaced or node.gap > 0) and node.text not in (*OPERATORS, *RELATIONS, *CLOSERS)


def _check_not_word(cursor: Cursor) -> None:
    nodes, start = cursor.nodes, cursor.at
    if _touches(nodes, start) or not _touches(nodes, start + 1):
        return
    end = start + 1
    while _touches(nodes, end):
        end += 1
    word = spelling(nodes[start:end])
    last = name_at(nodes, end - 1)
    names = [*(Name(node.text, (node,)) for node in nodes[start : end - 1]), *(last or ())[:1]]
    are_known = all(each.key == "e" or cursor.scope.is_known(each) for each in names)
    whole = refusals.with_brackets(nodes, start, end)
    is_applied = whole[-1].text in CLOSERS
    stands_apart = nodes[start].spaced or nodes[start].gap > 0
    if _ENGLISH.fullmatch(word) and stands_apart and end < len(nodes) and _is_apart(nodes[end]):
        is_doubtful = not are_known or len(word) > 2 or word == "if"
    elif FUNCTION_WORD.fullmatch(word):
        is_doubtful = is_applied or not are_known or word in ("ln", "log", "exp")
    else:
        is_long = len(word) > 3 and list(word) != sorted(set(word))
        is_long |= cursor.scope.in_comment and len(word) > 2 and word not in ascii_lowercase
        is_doubtful = not are_known and (
            is_applied or is_long or bool(FUNCTION_WORD.match(word) and word[2:])
        )
    if is_doubtful:
        fix = "for a product, declare the letters and put `\\,` between them"
        raise refusals.fault(
            nodes[start:end], "may be one name or several", f"{fix}; {refusals.as_unknown(whole)}"
        )


def check_not_applied(cursor: Cursor, start: int) -> None:
    """Of a factor that has just been read: `f(a+b)` is a product only if `f` is a number."""
    if cursor.peek() not in PLAIN_BRACKETS or (found := _head(cursor.nodes, start)) is None:
        return
    read, end = found
    scope, scripts = cursor.scope, cursor.nodes[end : cursor.at]
    if any(node.text != "^" for node in scripts) or (read.key in _CONSTANTS and scripts):
        return
    if scope.is_number(read):
        return
    whole = refusals.with_brackets(cursor.nodes, start, cursor.at)
    inside = [node.text for node in outside(whole[2:-1])]
    if read.key in _CONSTANTS and not scope.is_known(read) and SIGNS.intersection(inside[1:]):
        return  # as in `2\pi(n+1)`, while `\pi(h)` may be a prior
    if read.key in _ORDERS:
        raise refusals.fault(whole, "makes no exact claim", refusals.SKIP)
    as_product = "`\\cdot`" if scope.is_known(read) or read.key in _CONSTANTS else _declare(read)
    fix = f"for a product, write {as_product}; {refusals.as_unknown(whole)}"
    raise refusals.fault(whole, "may be a call or a product", fix)


def _head(nodes: Sequence[Node], at: int) -> tuple[Name, int] | None:
    """A name, which may be all that a brace or a box holds."""
    if nodes[at].text not in (r"\underbrace", r"\boxed"):
        return name_at(nodes, at)
    found = name_at(held := nodes[at].args[0], 0)
    return (found[0], at + 1) if found and found[1] == len(held) else None


def check_power(cursor: Cursor, base: Sequence[Node], script: Node) -> None:
    (power,), seen = script.args, [*base, script]
    if len(power) == 1 and power[0].text in SIGNS and not cursor.peek() == "":
        raise refusals.fault(
            seen, "has only the sign in its exponent", "put the exponent in braces"
        )
    if cursor.scope.in_comment or base[0].text == EULER or is_digit(base[0].text):
        return
    found = name_at(base, 0)
    read = found[0] if found else None
    is_known = read is not None and cursor.scope.is_known(read)
    if read and read.key == "e" and not is_known:
        return
    is_bracketed = power[0].text in "([" and not any(outside(power))
    if is_bracketed and (read or len(power) == 3):
        fix = f"for a power, leave out the brackets; {refusals.as_unknown(seen)}"
        raise refusals.fault(seen, "may be an index or a power", fix)
    marker = Name("T", tuple(power))
    if spelling(power) == "T" and not is_known and not cursor.scope.is_known(marker):
        raise refusals.fault(seen, "may be a transpose or a power", f"write {_declare(marker)}")


def check_not_derivative(cursor: Cursor, fraction: Node) -> None:
    if fraction.text != r"\frac" or not all(fraction.args) or len(fraction.args[1]) < 2:
        return
    top, bottom = fraction.args
    letter = Name("d", top[:1])
    is_ratio = top[0].text == bottom[0].text == "d" and name_at(bottom, 1)
    if is_ratio and (len(top) == 1 or not cursor.scope.is_known(letter)):
        fix = f"for a quotient, write `d \\cdot`; {refusals.as_unknown([fraction])}"
        raise refusals.fault([fraction], "may be a derivative", fix)
