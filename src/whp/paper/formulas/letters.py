"""A name with its scripts and arguments: a symbol, a member of a family, or a call."""

from __future__ import annotations

import re
from collections.abc import Sequence

from whp.paper.formulas.cursor import Cursor, Unreadable
from whp.paper.formulas.groups import MID, grouped, split
from whp.paper.formulas.names import BOLD, head_of, is_atom, is_mark, word_of
from whp.paper.formulas.tree import Expr
from whp.syntax.tex.nodes import GROUP, TEXT, Node, spelling
from whp.syntax.tex.symbols import RELATIONS, SIGNS
from whp.syntax.tex.tokens import is_digit, is_letter

_SEPARATORS = (",", ";", MID)
_CONSTANTS = {"e": "e", r"\pi": "pi", r"\uppi": "pi"}
_USUAL_FUNCTIONS = re.compile(r"[fghF]|\\(ell|phi|varphi|psi|Phi|Psi|Gamma|Pi|math(cal|rm)|text).*")
_NOT_AN_INDEX = re.compile(r".*(\\top|\\[a-z]+\{[Ttc]\})|T|-.*|.*(/|\\frac).*")
_LONGEST_WORD = 30
_ENGLISH = ("and", "or", "if", "for", "as", "by")
_WORD = re.compile(r"ln|log|exp|KL|kl|Pr|err|[vV]ar|Cov|tr|Tr|diag|[a-zA-Z][a-z]*[aeiou][a-z]{2,}")


def read(cursor: Cursor) -> Expr | None:
    start = cursor.at
    if (symbol := symbol_at(cursor)) is None:
        return None
    mark = cursor.at
    power = cursor.script("^") if cursor.peek(1) == GROUP else ()
    is_plain_power = bool(power) and spelling(power) in ("2", "3", "-1")
    if (power and not is_plain_power) or not _is_called(cursor, symbol):
        cursor.at = mark
        return _constant(cursor, symbol) or symbol
    if spelling(power) == "-1":
        symbol = Expr("symbol", symbol.args, symbol.name + "^{-1}", symbol.nodes)
    args, name = arguments(cursor, cursor.take())
    call = cursor.made(start, "call", (symbol, *args), name)
    if power and spelling(power) != "-1":
        return cursor.made(start, "power", (call, cursor.inner(power)))
    return call


def arguments(cursor: Cursor, group: Node) -> tuple[list[Expr], str]:
    """With the separators between them."""
    parts, marks = split(group.args[0], *_SEPARATORS)
    if not any(parts):
        raise Unreadable(group, "is empty")
    args = [cursor.inner(part) for part in parts if part]
    return args, "".join("|" if mark.text == MID else "," for mark in marks).replace("||", "|")


def symbol_at(cursor: Cursor) -> Expr | None:
    start = cursor.at
    if not cursor.peek() or (head := head_of(cursor.nodes[start])) is None:
        return None
    name, own = _word(cursor) or _increment(cursor) or head[0], list(head[1])
    cursor.take()
    found: list[Expr] = []
    base = name
    while own or cursor.peek() in ("_", "^", "'"):
        node = own.pop(0) if own else cursor.nodes[cursor.at]
        script = grouped(node.args[0]) if node.args else []
        if node.text == "'":
            name += "'"
        elif is_mark(script) and not (
            node.text == "^" and _NOT_AN_INDEX.fullmatch(spelling(script))
        ):
            text = spelling(script).replace(r"\star", "*")
            name += f"{node.text}{{{re.sub(r'.mathrm[{](.*)[}]', lambda m: m[1], text)}}}"
        elif node.text == "_":
            found += indices(cursor, script)
        elif _is_index(cursor, base, script):
            held = script[0].args[0] if len(script) == 1 and script[0].text == GROUP else script
            name, found = name + "^", found + indices(cursor, held)
        elif cursor.at < len(cursor.nodes) and node is cursor.nodes[cursor.at]:
            break
        else:
            name += f"^{{{spelling(script)}}}"
        cursor.at += cursor.at < len(cursor.nodes) and node is cursor.nodes[cursor.at]
    return cursor.made(start, "symbol", found, name)


def _word(cursor: Cursor) -> str:
    """Letters that spell a name, as in `err(h)` and `Regret`. It takes all but the last."""
    nodes, end = cursor.nodes, cursor.at + 1
    last = min(len(nodes), cursor.at + _LONGEST_WORD)
    while end < last and is_letter(nodes[end].text) and not nodes[end].spaced:
        end += 1
    if end == cursor.at + 1 or not is_letter(nodes[cursor.at].text):
        return ""
    word = spelling(nodes[cursor.at : end])
    if word in _ENGLISH and nodes[cursor.at].gap:
        cursor.setting.guess(nodes[cursor.at : end], "is a product, and no word")
    is_in_order = list(word) == sorted(set(word)) and word not in ("KL", "kl", "ln")
    if not _WORD.fullmatch(word) or is_in_order:
        return ""
    is_called = end < len(nodes) and nodes[end].text == GROUP
    if (len(word) < 4 and not is_called) or all(map(cursor.setting.kind_of, word)):
        return ""
    cursor.setting.guess(nodes[cursor.at : end], "is one name")
    cursor.at = end - 1
    return rf"{TEXT}{{{word}}}"


def _increment(cursor: Cursor) -> str:
    r"""`\Delta x` is one name, unless `\Delta` is said to be something. It takes the first node."""
    following = cursor.nodes[cursor.at + 1 : cursor.at + 2]
    head = head_of(following[0]) if following and cursor.peek() == r"\Delta" else None
    if head is None or cursor.setting.kind_of(r"\Delta"):
        return ""
    cursor.setting.guess(cursor.nodes[cursor.at : cursor.at + 2], "is one name")
    cursor.take()
    return rf"\Delta {head[0]}"


def indices(cursor: Cursor, script: Sequence[Node]) -> list[Expr]:
    """`W_{ab}` has two, and `x_{2k}` has one."""
    script = grouped(script)
    if len(script) == 2 and all(is_letter(node.text) for node in script):
        return [cursor.inner([node]) for node in script]
    return [cursor.inner(part) for part in split(script, ",")[0] if part]


def may_act_on(cursor: Cursor, symbol: Expr, following: Node) -> bool:
    r"""Whether a factor may be a function or an operator, as in `EX` and `\mathop{T} x`."""
    first, kind = symbol.nodes[0].text, cursor.setting.kind_of(symbol.letter)
    if first == r"\underbrace":
        return following.words == "( )" and kind not in ("number", "declared", "matrix")
    return first == r"\mathop" or (first == "E" and not kind and following.text.isupper())


def _is_index(cursor: Cursor, name: str, script: Sequence[Node]) -> bool:
    setting = cursor.setting
    if setting.in_comment or name == "e" or _NOT_AN_INDEX.fullmatch(spelling(script)):
        return False
    kind = setting.kind_of(name)
    if len(script) == 1 and script[0].words == "( )":
        if kind == "declared":
            setting.guess([*cursor.nodes[cursor.at - 1 : cursor.at + 1]], "has an index")
        return True
    if kind in ("number", "declared", "matrix"):
        return False
    is_applied = cursor.peek(1) == GROUP and cursor.nodes[cursor.at + 1].words == "( )"
    if is_applied and _USUAL_FUNCTIONS.fullmatch(name) and head_of(script[0]):
        return True
    is_vector = kind == "vector" or re.fullmatch(
        rf"({'|'.join(map(re.escape, BOLD))}).[a-z].", name
    )
    is_counted = any(name in usage.counted for usage in setting.usages[:2])
    if spelling(script) == "2":
        return is_counted and cursor.peek(-1) != "_" and not is_vector
    return is_counted or bool(is_vector and not is_digit(script[0].text))


def _is_called(cursor: Cursor, symbol: Expr) -> bool:
    pair, setting = cursor.brackets(), cursor.setting
    if pair not in ("( )", "[ ]", r"\{ \}") or not (inner := cursor.nodes[cursor.at].args[0]):
        return False
    kind = setting.kind_of(symbol.letter)
    if kind == "declared" or symbol.letter in setting.bound:
        return False
    if any(node.text in _SEPARATORS or node.text in RELATIONS for node in inner):
        return True
    if pair != "( )":
        return (
            kind == "function" or (is_atom(inner) and pair == "[ ]") or bool(word_of(symbol.name))
        )
    if kind in ("function", "number", "matrix"):
        return kind == "function" or (is_atom(inner) and not _is_bare(cursor, symbol))
    if symbol.name in _CONSTANTS and not symbol.args and not is_atom(inner):
        return False
    if is_atom(inner):
        return cursor.peek(1) != "^" or not _is_bare(cursor, symbol)
    if setting.in_comment:  # which has no text round it to go by
        setting.guess((*symbol.nodes, cursor.nodes[cursor.at]), "is a product")
    if (is_bare := _is_bare(cursor, symbol)) is not None:
        return not is_bare
    return bool(_USUAL_FUNCTIONS.fullmatch(re.sub(r"\\(hat|tilde|bar)\{|[}']", "", symbol.name)))


def _is_bare(cursor: Cursor, symbol: Expr) -> bool | None:
    """By the nearest text that shows how it is used."""
    head = head_of(symbol.nodes[0])
    key = (head[0] if head else symbol.name) + "_" * any(n.text == "_" for n in symbol.nodes)
    for usage in cursor.setting.usages:
        if usage.bare[key] != usage.called[key]:
            return usage.bare[key] > usage.called[key]
    return None


def _constant(cursor: Cursor, symbol: Expr) -> Expr | None:
    name, setting = symbol.name, cursor.setting
    if name not in _CONSTANTS or symbol.args or name in setting.bound:
        return None
    kind = setting.kind_of(name)
    is_raised = name == "e" and cursor.peek() == "^" and kind != "declared"
    if is_raised and spelling(cursor.nodes[cursor.at].args[0]) in (r"\top", "T"):
        return None
    is_a_label = any(name in usage.labels for usage in setting.usages[:2])
    if (kind or is_a_label) and not is_raised and name != r"\uppi":
        return None
    return Expr("constant", (), _CONSTANTS[name], symbol.nodes)


def may_be_transposed(cursor: Cursor, base: Expr) -> bool:
    """Of what has `T` for a superscript."""
    setting = cursor.setting
    if base.op in ("number", "constant") or (
        any(each.op == "number" for each in base.args[:1]) and base.op == "add"
    ):
        return False
    kind = setting.kind_of(base.letter) if base.op == "symbol" else ""
    if kind in ("vector", "matrix", "declared") or (
        kind == "number" and not cursor.starts_factor()
    ):
        return kind in ("vector", "matrix")
    is_a_count = setting.kind_of("T") in ("number", "declared") and not cursor.starts_factor()
    return not is_a_count and setting.kind_of("T") != "declared"


def is_derivative(cursor: Cursor, fraction: Node) -> bool:
    top, bottom = fraction.args
    if not top or not bottom[1:] or bottom[1].text in SIGNS:
        return False
    marks = {node.words.strip() or node.text for node in (top[0], bottom[0])}
    if marks == {"d"} and head_of(bottom[1]):
        return len(top) == 1 or cursor.setting.kind_of("d") != "declared"
    return marks == {r"\partial"}
