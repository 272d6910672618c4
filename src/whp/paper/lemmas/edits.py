"""The small edits that may repair a link: a constant, sign, exponent, relation or factor."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from whp.paper.formulas.tree import BINDERS, Expr, bound_by, number, written
from whp.syntax.tex.nodes import GROUP, Node

Kind = Literal["constant", "sign", "exponent", "factor", "relation", "reversal"]

_SIGNS = {"=": "=", "<=": r"\le", ">=": r"\ge", "<": "<", ">": ">"}
_REVERSED = {"<=": ">=", ">=": "<=", "<": ">", ">": "<"}
_ATOMS = ("symbol", "call", "norm", "mean", "dot", "gradient")
_SCALES = (Fraction(2), Fraction(1, 2), Fraction(4), Fraction(1, 4))
_OPPOSITES = {"min": "max", "max": "min", "floor": "ceil", "ceil": "floor"}


@dataclass(frozen=True, slots=True)
class Edit:
    kind: Kind
    formula: Expr  # the whole link after it
    nodes: Sequence[Node]  # what it replaces
    text: str  # by this LaTeX
    letters: frozenset[str] = frozenset()  # whose value could explain the link as it stands


def edits(link: Expr) -> Iterator[Edit]:
    """The likeliest first."""
    if link.op != "relation" or link.name not in _SIGNS:
        return
    found = [*_of_relation(link)]
    for at in (1, 0):
        side, other = link.args[at], link.args[1 - at]
        for kind, new, nodes, text, letters in (*_of_side(side, other), *_within(side, link, True)):
            sides = (link.args[0], new) if at else (new, link.args[1])
            if nodes and sides[0] != sides[1]:
                found.append(Edit(kind, link.with_args(sides), nodes, text, letters))
    order = ("sign", "constant", "exponent", "factor", "relation", "reversal")
    order = (
        order
        if link.name == "="
        else ("sign", "reversal", "exponent", "constant", "factor", "relation")
    )
    yield from _in_order(found, order)


def _in_order(found: Sequence[Edit], order: Sequence[str]) -> Iterator[Edit]:
    seen: set[Expr] = set()
    for each in sorted(found, key=lambda edit: order.index(edit.kind)):
        if each.formula not in seen:
            seen.add(each.formula)
            yield each


def _of_relation(link: Expr) -> Iterator[Edit]:
    count = len(link.args[0].nodes)
    sign = [node for node in link.nodes[count:] if node.text in _SIGNS.values()][:1]
    names = (
        ("<=", ">=")
        if link.name == "="
        else (_REVERSED[link.name], *[link.name + "="][: link.name in "<>"])
    )
    for name in names if sign else ():
        kind: Kind = "reversal" if name == _REVERSED.get(link.name) else "relation"
        yield Edit(kind, Expr("relation", link.args, name), sign, _SIGNS[name], link.letters)


_Change = tuple[Kind, Expr, Sequence[Node], str, frozenset[str]]
_NONE: frozenset[str] = frozenset()


def _latex(value: Fraction) -> str:
    whole = value.denominator == 1
    return str(value) if whole else rf"\frac{{{value.numerator}}}{{{value.denominator}}}"


def _numeral(value: Fraction) -> Expr:
    parts = number(value.numerator), number(value.denominator)
    return parts[0] if value.denominator == 1 else Expr("div", parts)


def _closed(expr: Expr) -> str:
    is_open = expr.op in ("add", "neg") and not (
        len(expr.nodes) == 1 and expr.nodes[0].text == GROUP
    )
    return f"({written(expr.nodes)})" if is_open else written(expr.nodes)


def _times(factor: str, term: Expr) -> str:
    text = _closed(term)
    return factor + (r" \cdot " if text[:1].isdigit() else " ") + text


def _of_side(side: Expr, other: Expr) -> Iterator[_Change]:
    text = _closed(side)
    if side.op == "add":
        yield from _of_term(side, other)
    if side.op == "mean" and side.name == "Pr":
        yield (
            "sign",
            Expr("add", (number(1), Expr("neg", [side]))),
            side.nodes,
            f"1 - {text}",
            _NONE,
        )
    if (
        other.op == "function"
        and other.name in ("exp", "sqrt", "ln", "log")
        and side.op != "function"
    ):
        for inner, sign in ((side, ""), (Expr("neg", [side]), "-")):
            name, argument = other.name, f"{sign}{text if sign else written(side.nodes)}"
            latex = (
                rf"\sqrt{{{argument}}}" if name == "sqrt" else rf"\{name}\left({argument}\right)"
            )
            yield "factor", Expr("function", [inner], name), side.nodes, latex, side.letters


def _of_term(term: Expr, link: Expr) -> Iterator[_Change]:
    """A lost factor, before one term of a sum."""
    if term.op != "number" and not (term.op == "mul" and term.args[0].op == "number"):
        for scale in _SCALES:
            yield (
                "constant",
                Expr("mul", (_numeral(scale), term)),
                term.nodes,
                _times(_latex(scale), term),
                _NONE,
            )
    bound = {x for p in link.parts if p.op in BINDERS for x in bound_by(p)}
    factors = (each for p in link.parts if p.op in ("mul", "div", "range") for each in p.args)
    for factor in list(
        dict.fromkeys(x for x in factors if x.op == "symbol" and x not in bound and x.nodes)
    )[:5]:
        name = written(factor.nodes)
        yield "factor", Expr("mul", (factor, term)), term.nodes, _times(name, term), factor.letters
        yield (
            "factor",
            Expr("div", (term, factor)),
            term.nodes,
            rf"\frac{{{written(term.nodes)}}}{{{name}}}",
            factor.letters,
        )


def _within(expr: Expr, link: Expr, is_term: bool = False) -> Iterator[_Change]:
    """`is_term` if it is a side, or a term of a sum."""
    if is_term and expr.op != "add" and expr.name != "0":
        is_bracketed = len(expr.nodes) == 1
        if expr.op == "neg" and not is_bracketed:
            yield "sign", expr.args[0], expr.nodes[:1], "+" * (expr not in link.args), _NONE
        elif expr.op != "neg":
            yield "sign", Expr("neg", [expr]), expr.nodes, f"- {written(expr.nodes)}", _NONE
            yield from _of_term(expr, link)
    yield from _of_part(expr, link)
    if expr.op in ("symbol", "opaque", "order"):
        return
    for at, inner in enumerate(expr.args):
        is_head = at == 0 and expr.op in (*BINDERS, "mean", "call", "gradient")
        is_inner_term = expr.op in ("add", "function") or (
            expr.op == "power" and at and inner.op != "number"
        )
        for kind, new, nodes, text, letters in (
            () if is_head else _within(inner, link, bool(is_inner_term))
        ):
            if expr.op == "power" and at and not inner.letters:
                kind, letters = "exponent", expr.letters
                if new == number(1):
                    continue
            if (
                expr.op == "add"
                and at
                and nodes is inner.nodes
                and inner.op != "neg"
                and text.startswith("- ")
            ):
                nodes = [*_before(expr, inner), *nodes]
            is_on_top = expr.op == "div" and not at and len(expr.nodes) == 1
            if is_on_top and inner.op == "number" and new.op == "div":  # 1/(2L), not (1/2)/L
                nodes, text = expr.args[1].nodes, _times(new.args[1].name, expr.args[1])
            yield (
                kind,
                expr.with_args((*expr.args[:at], new, *expr.args[at + 1 :])),
                nodes,
                text,
                letters,
            )
        if expr.op == "neg" and is_term and inner.op != "add":
            for kind, new, nodes, text, letters in _of_term(inner, link):
                yield kind, expr.with_args([new]), nodes, text, letters


def _before(total: Expr, term: Expr) -> list[Node]:
    """The plus sign before a term."""
    row = total.nodes[0].args[0] if len(total.nodes) == 1 and total.nodes[0].args else total.nodes
    places = [at for at, node in enumerate(row) if term.nodes and node.token is term.nodes[0].token]
    return [row[at - 1] for at in places[:1] if at and row[at - 1].text == "+"]


def _of_part(expr: Expr, link: Expr) -> Iterator[_Change]:
    op, args, nodes = expr.op, expr.args, expr.nodes
    if op == "number" and len(expr.name) < 12:
        value = Fraction(expr.name)
        for other in dict.fromkeys(
            (2 * value, value / 2, value + 1, value - 1, value**2, 4 * value, value / 4)
        ):
            if other > 0 and other != value and (other.denominator == 1 or value == 1):
                yield "constant", _numeral(other), nodes, _latex(other), _NONE
    elif op == "power" and args[1].op == "number":
        yield "exponent", args[0], nodes, _closed(args[0]), args[0].letters
    elif op == "function" and expr.name == "sqrt":
        bare = written(args[0].nodes) if args[0].op in _ATOMS else f"({written(args[0].nodes)})"
        yield "exponent", args[0], nodes, bare, args[0].letters
        yield "exponent", Expr("power", (args[0], number(2))), nodes, f"{bare}^2", args[0].letters
    elif op == "function" and expr.name in ("min", "max"):
        yield (
            "sign",
            Expr(op, args, _OPPOSITES[expr.name]),
            nodes[:1],
            "\\" + _OPPOSITES[expr.name],
            _NONE,
        )
    elif op == "sum" and not any(x.letter in args[1].letters for x in bound_by(expr)):
        yield "sign", args[1], nodes, written(args[1].nodes), _NONE  # as likely as a wrong sign
    elif op == "div" and args[0].letters and args[1].letters and len(nodes) == 1:
        text = rf"\frac{{{written(args[1].nodes)}}}{{{written(args[0].nodes)}}}"
        yield "factor", expr.with_args(args[::-1]), nodes, text, expr.letters
    for at, inner in enumerate(args if op in ("mul", "div", "add", "neg") else ()):
        if inner.op in _ATOMS:
            text = written(inner.nodes)
            for new, latex in (
                (
                    Expr("power", (inner, number(2))),
                    f"{text}^2" if "^" not in text[-4:] else f"({text})^2",
                ),
                (Expr("function", [inner], "sqrt"), rf"\sqrt{{{text}}}"),
            ):
                yield (
                    "exponent",
                    expr.with_args((*args[:at], new, *args[at + 1 :])),
                    inner.nodes,
                    latex,
                    inner.letters,
                )
        if op == "mul" and (
            inner.op in ("symbol", "number") or (inner.op == "div" and not inner.letters)
        ):
            rest = (*args[:at], *args[at + 1 :])
            kind: Kind = "factor" if inner.letters else "constant"
            yield (
                kind,
                rest[0] if len(rest) == 1 else expr.with_args(rest),
                inner.nodes,
                "",
                inner.letters,
            )
