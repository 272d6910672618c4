"""A formula of a paper, as a tree that has no types yet.

| op | name | args |
|---|---|---|
| `number`, `constant` | its digits; `e`, `pi` or `oo` | |
| `symbol` | the letter, with its accents and labels | its indices |
| `call`, `gradient` | the separators between the arguments | a symbol, then the arguments |
| `add`, `neg`, `mul`, `div`, `power`, `dot`, `transpose` | | the operands |
| `function` | as in the `.whp` language | the arguments |
| `norm` | its subscript | the argument, then the subscript if it has letters |
| `sum`, `prod`, `sup`, `inf`, `integral` | | a `range` or an `over`, and the body |
| `range` | | the index, and the two ends |
| `over` | | the conditions, or just the letters |
| `mean` | `E`, `Pr`, `Var` or `Cov` | an `over`, a `list` of arguments, a `list` of conditions |
| `relation` | as in the `.whp` language, or else its command | the two sides |
| `and`, `or`, `not`, `implies`, `iff`, `indicator` | | formulas |
| `cases` | | a condition and a value in turn, and last the value otherwise |
| `list` | its brackets | the items |
| `opaque` | its LaTeX | the symbols in it |
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

from whp.syntax.tex.nodes import Node, place_of, spelling

BINDERS = frozenset(("sum", "prod", "sup", "inf", "integral"))
ORDERS = frozenset(("<", "<=", ">", ">="))
EXACT = ORDERS | {"=", "!=", r"\preceq", r"\succeq"}
_LAYOUT = re.compile(r"(?<!\\)%.*|\\\\(\[[^\]]*\])?|&|\\(notag|nonumber|q?quad)\b|\\label\{[^}]*\}")
_DECORATION = re.compile(
    r"\\(?:hat|bar|tilde|check|breve|underline|dot|ddot|mathbf|boldsymbol|vec)\b|[{} ']|[_^].*"
)


class Expr:
    """Two are equal if they read alike, wherever they stand."""

    def __init__(
        self, op: str, args: Sequence[Expr] = (), name: str = "", nodes: Sequence[Node] = ()
    ) -> None:
        self.op, self.args, self.name, self.nodes = op, tuple(args), name, nodes
        self.key: str = f"{op}:{name}({','.join([each.key for each in args])})"
        self.depth: int = 1 + max([each.depth for each in args]) if args else 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expr) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return self.key

    @property
    def letter(self) -> str:
        """Of a symbol, or of what is called. A family is another letter than its bare name."""
        if self.op in ("call", "gradient"):
            return self.args[0].letter
        return self.name + "_" * len(self.args) if self.op == "symbol" else ""

    @property
    def is_name(self) -> bool:
        return self.op == "symbol" and not self.args

    @cached_property
    def parts(self) -> tuple[Expr, ...]:
        """Itself and all that is in it."""
        return tuple(_walk(self))

    @cached_property
    def letters(self) -> frozenset[str]:
        """The free ones, indices too."""
        inner = frozenset().union(*(each.letters for each in self.args))
        if self.op == "symbol":
            return inner | {self.letter}
        return inner - {each.letter for each in bound_by(self)} if self.op in BINDERS else inner

    def with_args(self, args: Sequence[Expr]) -> Expr:
        return Expr(self.op, args, self.name, self.nodes)

    def mapped(self, change: Callable[[Expr], Expr | None]) -> Expr:
        """With each outermost part replaced for which `change` gives a value."""
        if (found := change(self)) is not None:
            return found
        args = [each.mapped(change) for each in self.args]
        return (
            self
            if all(a is b for a, b in zip(args, self.args, strict=True))
            else self.with_args(args)
        )

    def substituted(self, values: Mapping[Expr, Expr]) -> Expr:
        return self.mapped(values.get)


def _walk(expr: Expr) -> Iterator[Expr]:
    pending = [expr]
    while pending:
        yield (each := pending.pop())
        pending += reversed(each.args)


def number(value: int | str) -> Expr:
    return Expr("number", (), str(value))


def relation(name: str, left: Expr, right: Expr) -> Expr:
    return Expr("relation", (left, right), name)


def conjunction(parts: Sequence[Expr]) -> Expr:
    return parts[0] if len(parts) == 1 else Expr("and", parts)


def conjuncts(formula: Expr) -> Sequence[Expr]:
    return formula.args if formula.op == "and" else (formula,)


def bound_by(binder: Expr) -> list[Expr]:
    r"""The symbols that it binds: `i` in `\sum_{i \in S}`, and `x` and `y` in `\sup_{x, y}`."""
    head = binder.args[0]
    if head.op == "range":
        return [head.args[0]]
    found: list[Expr] = []
    for condition in (each for item in head.args for each in conjuncts(item)):
        if found and condition.op == "relation" and condition.name not in (r"\in", r"\sim"):
            continue
        sides = condition.args if condition.op == "relation" else (condition,)
        side = next((each for each in sides if each.letters), sides[0])
        found += [each for each in _outermost_symbols(side) if each not in found]
    return found


def _outermost_symbols(expr: Expr) -> Iterator[Expr]:
    if expr.op == "symbol":
        yield expr
    for each in () if expr.op == "symbol" else expr.args[expr.op == "call" :]:
        yield from _outermost_symbols(each)


def plain_letter(letter: str) -> str:
    r"""`x` for `\hat x_t`, and `\epsilon` for `\varepsilon`: what a reader takes for the same."""
    return _DECORATION.sub("", letter).replace(r"\var", "\\")


def plainly(expr: Expr) -> str:
    """LaTeX for a symbol and the like, which may never have been written."""
    parts = list(map(plainly, expr.args))
    if expr.op == "symbol" and parts:
        name, script = expr.name.removesuffix("^"), "^" if expr.name.endswith("^") else "_"
        held = ",".join(parts)
        return name + script + (held if len(held) == 1 else f"{{{held}}}")
    if expr.op in ("add", "neg"):
        return "+".join(parts).replace("+-", "-") if expr.op == "add" else f"-{parts[0]}"
    return expr.name if expr.op in ("symbol", "number") else spelling(expr.nodes) or expr.name


def without_layout(source: str) -> str:
    return " ".join(_LAYOUT.sub(" ", source).split())


def written(nodes: Sequence[Node]) -> str:
    """As the author has it, unless it is only a part of a macro's text."""
    if not nodes:
        return ""
    place = place_of(nodes)
    text = without_layout(place.file.text[place.start : place.end])
    opened, closed = len(re.findall(r"(?<!\\)\{", text)), len(re.findall(r"(?<!\\)\}", text))
    is_whole = opened == closed and text.count(r"\left") == text.count(r"\right")
    return text if is_whole else spelling(nodes)
