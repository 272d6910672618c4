"""Calls as Python source. A user's name is only ever a string, or a name that is made here."""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction

from whp.results.workbench.relations import RANGES, Call, Define, Node, Variable

WIDTH = 100
_LONGEST_CHAIN = 40  # Python compiles a chain of `+` by recursion


class _Level(IntEnum):
    SUM, PRODUCT, SIGN, POWER, ATOM = range(5)


@dataclass(frozen=True, slots=True)
class Code:
    """`head(args)`, or text that is not broken if it has no `args`."""

    head: str
    args: tuple[Code, ...] | None = None
    level: _Level = _Level.ATOM
    pieces: tuple[str, ...] = ()  # of a sum or a string, where it may be broken

    def __str__(self) -> str:
        return self.head if self.args is None else f"{self.head}({', '.join(map(str, self.args))})"

    def lines(self, indent: str, before: str = "", after: str = "") -> list[str]:
        if len(line := f"{indent}{before}{self}{after}") <= WIDTH:
            return [line]
        if self.args:
            inner = [text for arg in self.args for text in arg.lines(indent + "    ", after=",")]
            return [f"{indent}{before}{self.head}(", *inner, f"{indent}){after}"]
        if self.pieces and not before:
            return [indent + piece for piece in (*self.pieces[:-1], self.pieces[-1] + after)]
        return [line]


def quoted(text: str) -> str:
    body = "".join(c if c.isprintable() and c not in '\\"' else _escaped(c) for c in text)
    return f'"{body}"'


def comment(text: str) -> str:
    return "".join(c if c.isprintable() else _escaped(c) for c in text)


def _escaped(c: str) -> str:
    return '\\"' if c == '"' else ascii(c)[1:-1]


def identifier(name: str, taken: Iterable[str]) -> str:
    """In ASCII, since Python takes some different letters for the same."""

    def spelled(c: str) -> str:
        words = unicodedata.name(c, "").split()
        if c.isascii() or words[:1] != ["GREEK"]:
            return "_prime" if c == "'" else c
        letter = words[-1].replace("LAMDA", "LAMBDA")
        return letter.capitalize() if c.isupper() else letter.lower()

    stem = "_".join(re.findall("[A-Za-z0-9]+", "".join(map(spelled, name))))[:60]
    stem = re.sub("^(?![A-Za-z])", "x", stem)
    used, found, count = set(taken), stem, 0
    while found in used or keyword.iskeyword(found):
        count += 1
        found = f"{stem}_{count}" if count > 1 else f"{stem}_"
    return found


def parts(node: Node, seen: set[Node | Define]) -> Iterable[Node | Define]:
    """Each variable, define and call that is not yet `seen`, after all that it uses."""
    if node in seen:
        return
    seen.add(node)
    if isinstance(node, Call):
        if isinstance(node.head, Variable):
            yield from parts(node.head, seen)
        elif isinstance(node.head, Define) and node.head not in seen:
            seen.add(node.head)
            yield from parts(node.head.body, seen)
            yield node.head
        for arg in node.args or ():
            yield from parts(arg, seen)
    yield node


class Writer:
    """Writes the expressions of one theorem."""

    def __init__(self, names: dict[Variable | Define, str]) -> None:
        self.names = names

    def code(self, node: Node, exact: bool = False) -> Code:
        """With `exact`, a whole number is SymPy's, so that Python does not divide it."""
        if isinstance(node, Fraction):
            return _number(node, exact)
        if isinstance(node, Variable):
            return Code(self.names[node])
        head, args = node.head, node.args
        if args is None:
            return Code(str(head))
        if not isinstance(head, str):
            if not args:
                return Code(self.names[head])
            return Code(
                self.names[head], tuple(self.code(x, isinstance(head, Define)) for x in args)
            )
        if head in RANGES:
            return Code(head, (self.code(args[3]), Code("", tuple(map(self.code, args[:3])))))
        if head == "Pow":
            base = _at(self.code(args[0], True), _Level.ATOM)
            return Code(f"{base}**{_at(self.code(args[1]), _Level.ATOM)}", level=_Level.POWER)
        if head == "inv" or (head == "Mul" and len(args) <= _LONGEST_CHAIN):
            return self._product([node] if head == "inv" else args)
        if head == "Add" and len(args) <= _LONGEST_CHAIN:
            return self._sum(args)
        return Code(head, tuple(map(self.code, args)))

    def _sum(self, terms: Sequence[Node]) -> Code:
        pieces = [_at(self.code(terms[0], _are_whole(terms[:2])), _Level.SUM)]
        for term in terms[1:]:
            sign = "+"
            if isinstance(term, Fraction) and term < 0:
                sign, term = "-", -term
            elif isinstance(term, Call) and term.head == "Mul":
                match term.args:
                    case (Fraction() as times, other) if times == -1:
                        sign, term = "-", other
            pieces.append(f"{sign} {_at(self.code(term), _Level.PRODUCT)}")
        return Code(" ".join(pieces), level=_Level.SUM, pieces=tuple(pieces))

    def _product(self, factors: Sequence[Node]) -> Code:
        if len(factors) == 2 and factors[0] == -1 and not _divisor(factors[1]):
            return Code(f"-{_at(self.code(factors[1], True), _Level.POWER)}", level=_Level.SIGN)
        if _divisor(factors[0]):
            factors = [Fraction(1), *factors]
        plain = [(_divisor(x) or [x])[0] for x in factors]
        if len(factors) == 2 and _are_whole(plain) and _divisor(factors[1]) and plain[1] != 0:
            return Code("Rational", tuple(map(self.code, plain)))
        text = _at(self.code(plain[0], _are_whole(plain[:2])), _Level.PRODUCT)
        for factor, x in zip(factors[1:], plain[1:], strict=True):
            text += f"{'/' if _divisor(factor) else '*'}{_at(self.code(x), _Level.POWER)}"
        return Code(text, level=_Level.PRODUCT)


def _divisor(node: Node) -> tuple[Node, ...]:
    return node.args or () if isinstance(node, Call) and node.head == "inv" else ()


def _are_whole(nodes: Sequence[Node]) -> bool:
    return all(isinstance(x, Fraction) and x.denominator == 1 for x in nodes)


def _at(code: Code, level: _Level) -> str:
    return str(code) if code.level >= level else f"({code})"


def _number(value: Fraction, exact: bool) -> Code:
    # Python refuses a long decimal numeral.
    top, bottom = (
        Code(
            str(n) if n.bit_length() < 2000 else hex(n), level=_Level.SIGN if n < 0 else _Level.ATOM
        )
        for n in value.as_integer_ratio()
    )
    if value.denominator != 1:
        return Code("Rational", (top, bottom))
    return Code("Integer", (top,)) if exact else top
