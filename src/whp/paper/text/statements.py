r"""What one inline formula states: `a, b > 0`, `x \in \mathbb{R}^d`, `x_1, \dots, x_n \ge 0`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from whp.paper.formulas.operators import whole_range
from whp.paper.formulas.shapes import is_bold
from whp.paper.formulas.tree import EXACT, ORDERS, Expr, conjuncts, number, relation
from whp.paper.text.notes import Doubt, Note
from whp.syntax.tex.nodes import spelling

EACH = Expr("symbol", (), r"\text{k}")  # the index of a family that is written with dots
_NUMBERS = re.compile(
    r"\\math(?:bb|bf|ds)\{([RNZ])\}(?:[_^]\{?(\+\+|>0|\+|\\ge0)\}?)?(?:\^(.+))?", re.DOTALL
)


@dataclass(slots=True)
class Subject:
    """A symbol that a formula is about. A family has the index `EACH`, with its guards."""

    symbol: Expr
    note: Note
    guards: tuple[Expr, ...] = ()


@dataclass(slots=True)
class Statement:
    subjects: list[Subject] = field(default_factory=list)
    formulas: list[tuple[Expr, tuple[Expr, ...]]] = field(default_factory=list)  # with its guards
    is_mention: bool = False  # it has no relation
    is_unread: bool = False  # it has one that whp cannot use


def statement(formula: Expr, blank: Note) -> Statement:
    """`blank` is copied for each subject."""
    found = Statement()
    items = list(formula.args) if formula.op == "list" and not formula.name else [formula]
    if items[2:] and items[0].name == "=" and any(each.op == "dots" for each in items):
        index, first = items[0].args  # as in `i = 1, \dots, n`
        items = [relation(r"\in", index, Expr("list", (first, *items[1:]), r"\{ \}"))]
    waiting: list[Expr] = []
    for item in items:
        links = conjuncts(item)
        if links[0].op == "signature":
            _signature(found, [*waiting, links[0].args[0]], links[0], blank)
        elif all(each.op == "relation" for each in links):
            _links(found, waiting, links, blank)
        elif item.op in ("implies", "or", "iff"):
            found.is_unread = True
        else:
            waiting.append(item)
            continue
        waiting = []
    found.is_mention = len(waiting) == len(items)
    for symbol, guards in _members(waiting):
        _subject(found, symbol, blank, guards)
    return found


def _members(items: Sequence[Expr]) -> list[tuple[Expr, tuple[Expr, ...]]]:
    r"""`x_1, \dots, x_n` is one family."""
    first, last = (items[0], items[-1]) if items else (EACH, EACH)
    if not any(each.op == "dots" for each in items):
        return [(each, ()) for each in items]
    if first.op != "symbol" or len(first.args) != 1:
        return [(each, ()) for each in items if each.op != "dots"]
    guards = [relation("<=", first.args[0], EACH), Expr("whole", [EACH])]
    if last.letter == first.letter:
        guards.append(relation("<=", EACH, last.args[0]))
    return [(first.with_args([EACH]), tuple(guards))]


def _subject(found: Statement, symbol: Expr, blank: Note, guards: tuple[Expr, ...] = ()) -> Note:
    note = Note(blank.where, blank.until, blank.introduces)
    if symbol.op in ("symbol", "call"):
        found.subjects.append(Subject(symbol, note, guards))
    return note


def _signature(found: Statement, names: Sequence[Expr], signature: Expr, blank: Note) -> None:
    argument, value = (_space(each, Note(blank.where)) for each in signature.args[1:])
    for symbol, guards in _members(names):
        note = _subject(found, symbol, blank, guards)
        note.kind, note.argument, note.value = "function", argument.kind, value.kind
        note.is_complete = spelling(signature.args[2].nodes) == r"\mathbb{R}"
        note.doubt = Doubt.NONE if note.is_complete else Doubt.LOOSE


def _links(found: Statement, others: Sequence[Expr], links: Sequence[Expr], blank: Note) -> None:
    last = links[-1]
    if last.name in (r"\in", r"\sim", r"\subseteq", r"\subset"):
        for symbol, guards in _members([*others, links[0].args[0]]):
            note = _subject(found, symbol, blank, guards)
            found.formulas += [(each, guards) for each in _membership(symbol, last, note)]
            found.is_unread |= note.doubt is Doubt.LOOSE
        links = [each for each in links[:-1] if each.args[1].op != "list"]
        found.formulas += [(each, ()) for each in links if each.name in EXACT]
        return
    for link in links:
        left, right = link.args[::-1] if link.name == "=:" else link.args
        name = "=" if link.name in (":=", "=:") else link.name
        if name in (r"\succ", r"\prec"):
            name += "eq"
            found.is_unread = True
        if name not in EXACT or any(each.op in ("order", "dots") for each in link.parts):
            found.is_unread = True
            continue
        for symbol, guards in _members([*others, left] if link is links[0] else [left]):
            is_bound = name in ORDERS and not right.letters
            is_range = is_bound or (name in ORDERS and symbol.op == "symbol")
            if not (is_range and right.op == "constant" and right.name == "oo"):
                found.formulas.append((Expr("relation", (symbol, right), name, link.nodes), guards))
            if is_range or name == "=":
                note = _subject(found, symbol, blank, guards)
                is_number = is_range and symbol.op == "symbol" and not is_bold(symbol)
                note.kind = "number" * is_number
                note.introduces &= is_bound or name == "="
                note.is_complete = is_bound or name == "="
                if symbol.op == "call" and name == "=" and all(a.is_name for a in symbol.args[1:]):
                    note.kind = "function"
        if name in ORDERS and right.op == "symbol" and not left.letters:
            note = _subject(found, right, blank)
            note.kind, note.is_complete = "number", True


def _space(members: Expr, note: Note) -> Note:
    """Fill in the kind of a set's members."""
    found = _NUMBERS.fullmatch(spelling(members.nodes))
    if found and found[3]:
        size = members.args[-1]
        is_matrix = size.op == "mul" and size.name == r"\times"
        note.kind = "matrix" if is_matrix else "vector"
        note.dimensions = size.args if is_matrix else (size,)
    elif found:
        note.kind, note.whole = "number", {"N": "nat", "Z": "int"}.get(found[1], "")
    elif members.op == "power" and members.args[0].op == "list":
        note.kind, note.dimensions = "vector", members.args[1:]
    elif members.op == "list" and members.name != r"\{ \}":
        note.kind = "number"
    return note


def is_normal(law: Expr) -> bool:
    """With its mean and its variance."""
    is_named = re.fullmatch(r"(\\\w+\{)?N(ormal)?\}?", law.letter)
    return law.op == "call" and len(law.args) == 3 and is_named is not None


def _membership(symbol: Expr, link: Expr, note: Note) -> list[Expr]:
    members = link.args[1]
    note.doubt = Doubt.LOOSE
    if link.name == r"\sim":
        note.is_random = True
        if is_normal(members):
            return [Expr("property", (symbol, *members.args[1:]), "normal", link.nodes)]
        return []
    if link.name != r"\in":
        note.kind = "set"
        return []
    found = bounds(symbol, members, _space(members, note))
    if found is None:
        return [link.with_args((symbol, members))]
    note.doubt, note.is_complete = Doubt.NONE, True
    return [Expr(each.op, each.args, each.name, link.nodes) for each in found]


def bounds(symbol: Expr, members: Expr, note: Note) -> list[Expr] | None:
    """That it lies in the set, as relations. None if whp does not know the set."""
    if found := _NUMBERS.fullmatch(spelling(members.nodes)):
        if not found[2]:
            return []
        sign = ">" if found[2] in ("++", ">0") else ">="
        return None if found[3] else [relation(sign, symbol, number(0))]
    if members.op != "list":
        return None
    items = members.args
    if ends := whole_range(members) or (items[-1].op == "dots" and (items[0], None)):
        note.kind, note.whole = "number", "nat" if ends[0].op == "number" else "int"
        upper = [relation("<=", symbol, ends[1])] if ends[1] else []
        return [relation(">=", symbol, ends[0]), *upper]
    if members.name == r"\{ \}":
        if any(each.letters or each.op == "opaque" for each in items):
            return None
        note.kind = "number"
        return [Expr("or", [relation("=", symbol, each) for each in items])]
    if len(items) != 2:
        return None
    signs = ">" + "=" * (members.name[0] == "["), "<" + "=" * (members.name[-1] == "]")
    pairs = zip(signs, items, strict=True)
    return [relation(sign, symbol, end) for sign, end in pairs if "constant:oo" not in end.key]
