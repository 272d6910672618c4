"""Infers whether each quantity is a number, a vector or a matrix, from its use and the text."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Sequence
from enum import Enum

from whp.paper.formulas.tree import BINDERS, ORDERS, Expr


class Shape(Enum):
    NUMBER = "number"
    VECTOR = "vector"
    ROW = "transposed vector"
    MATRIX = "matrix"
    EVENT = "event"


NUMBER, VECTOR, ROW, MATRIX, EVENT = Shape
TRANSPOSED = {VECTOR: ROW, ROW: VECTOR, MATRIX: MATRIX, NUMBER: NUMBER, EVENT: EVENT}
_PRODUCTS = {
    (ROW, MATRIX): ROW,
    (ROW, VECTOR): NUMBER,
    (VECTOR, ROW): MATRIX,
    (VECTOR, VECTOR): NUMBER,
    (MATRIX, MATRIX): MATRIX,
    (MATRIX, VECTOR): VECTOR,
}
_FORMULAS = frozenset(("relation", "and", "or", "not", "implies", "iff", "property", "whole"))
_ATOMS = frozenset(("symbol", "call", "opaque", "order"))
_OF_MATRICES = ("psd", "symmetric", "invertible")
_CAPITAL = re.compile(r"(\\(?!text|mathcal)[a-z]+\{)*\\?[A-Z]")
_BOLD = re.compile(r"\\(mathbf|boldsymbol|vec)\{")
_SHALLOW = 7
_ROUNDS = 6


def slot(expr: Expr) -> str:
    """What has one shape wherever it stands: a symbol or a family, or the value of a call."""
    if expr.op in ("call", "gradient"):
        return f"{expr.letter}({len(expr.args) - 1})"
    return expr.letter or expr.key


def argument_slot(expr: Expr, at: int = 0) -> str:
    return f"{slot(expr)}{at}"


def is_capital(expr: Expr) -> bool:
    return expr.op in ("symbol", "call") and _CAPITAL.match(expr.letter) is not None


def is_bold(expr: Expr) -> bool:
    return expr.op == "symbol" and _BOLD.match(expr.name) is not None


def is_zero(expr: Expr) -> bool:
    return expr.name == "0" or (expr.is_name and expr.name.endswith("{0}") and "_" not in expr.name)


def product_shape(shapes: Iterable[Shape]) -> Shape | None:
    """None if there is no such product."""
    stack: list[Shape] = []
    for shape in shapes:
        while shape is not NUMBER and stack and (stack[-1], shape) != (VECTOR, ROW):
            if (joined := _PRODUCTS.get((stack.pop(), shape))) is None:
                return None
            shape = joined
        stack += [shape] * (shape is not NUMBER)
    if len(stack) > 1:
        return MATRIX if stack == [VECTOR, ROW] else None
    return stack[0] if stack else NUMBER


class Shapes:
    def __init__(self, said: Callable[[str], tuple[Shape | None, bool]]) -> None:
        """`said` gives what the text says of a slot, and whether it says so in scope."""
        self.known: dict[str, Shape] = {}
        self._said = said
        self._has_changed = False
        self._visited: dict[object, Shape | None] = {}
        self._is_patient = False  # so that a capital under a norm may yet prove to be a matrix

    def infer(self, formulas: Sequence[Expr], defaults: bool = True) -> None:
        """The first formula has the last word, then what the text says, then what is usual."""
        atoms = {slot(p): p for each in formulas for p in each.parts if p.op in _ATOMS}
        atoms = {name: each for name, each in atoms.items() if not is_zero(each)}
        said = {name: self._said(name) for name in atoms}
        self.known = {
            name: shape for name, (shape, firm) in said.items() if shape and firm
        } | self.known
        for is_patient in (True, False):
            self._is_patient = is_patient
            self._settle(formulas[:1])
        guesses: Sequence[Callable[[str, Expr], Shape | None]] = (
            lambda name, _: None,
            lambda name, each: None if each.args else _by_font(each, atoms),
            lambda name, _: said[name][0],
            lambda name, each: _by_font(each, atoms),
        )
        for guess in guesses if defaults else guesses[:1]:
            for name, each in atoms.items():
                if name not in self.known and (shape := guess(name, each)):
                    self.known[name] = shape
                    self._settle(formulas)
            self._settle(formulas)
        for name in atoms if defaults else ():
            self.known.setdefault(name, NUMBER)
        self._settle(formulas if defaults else ())

    def _settle(self, formulas: Sequence[Expr]) -> None:
        for _ in range(_ROUNDS):
            self._has_changed = False
            for each in formulas:
                self.visit(each, EVENT)
            if not self._has_changed:
                return

    def _meet(self, name: str, wanted: Shape | None) -> Shape | None:
        if wanted and name not in self.known:
            self.known[name], self._has_changed = wanted, True
        return self.known.get(name)

    def _alike(self, parts: Sequence[Expr], wanted: Shape | None) -> Shape | None:
        shapes = [self.visit(each, wanted) for each in parts]
        shape = next(filter(None, shapes), wanted)
        if shape is not wanted:
            for each, own in zip(parts, shapes, strict=True):
                if own is None:
                    self.visit(each, shape)
        return shape

    def visit(
        self, expr: Expr, wanted: Shape | None = None, is_factor: bool = False
    ) -> Shape | None:
        """Its shape if that is known. What is not known in it is told what is wanted."""
        if expr.depth < _SHALLOW:
            return self._visit(expr, wanted, is_factor)
        # A part may be visited twice at each level, which nesting would make exponential.
        key = expr, wanted, is_factor, len(self.known), self._is_patient
        if key not in self._visited:
            self._visited[key] = self._visit(expr, wanted, is_factor)
        return self._visited[key]

    def _visit(self, expr: Expr, wanted: Shape | None, is_factor: bool) -> Shape | None:
        op, args = expr.op, expr.args
        if is_zero(expr):
            return wanted or (VECTOR if op == "symbol" and is_factor else None)
        if op == "call" and expr.name == "infix" and expr.letter in (r"\cap", r"\cup", r"\odot"):
            return self._meet(slot(expr), self._alike(args[1:], wanted))
        if op in ("call", "gradient"):
            for at, each in enumerate(args[1:]):
                own = self.known.get(name := argument_slot(expr, at))
                if op == "gradient":
                    own = self._meet(name, VECTOR if wanted is not NUMBER else None)
                self._meet(name, self.visit(each, own))
            if op == "gradient":
                self._meet(slot(expr), NUMBER)
                return self.known.get(argument_slot(expr))
            if expr.letter.startswith(r"\nabla"):
                wanted = MATRIX if "^2" in expr.letter else wanted or VECTOR
        if op in _ATOMS:
            return self._meet(slot(expr), wanted)
        if op in _FORMULAS:
            self._formula(expr)
            return EVENT
        if op in ("add", "neg"):
            return self._alike(args, wanted)
        if op == "mul":
            return self._product(expr, wanted)
        if op == "div":
            self.visit(args[1], NUMBER)
            return self.visit(args[0], wanted)
        if op == "power":
            if wanted is not EVENT:
                self.visit(args[1], NUMBER)
            is_inverse = args[1].op == "neg" and is_capital(args[0]) and wanted is not NUMBER
            return self.visit(args[0], MATRIX if is_inverse and wanted else wanted)
        if op == "transpose":
            shape = (
                self.visit(args[0], wanted and TRANSPOSED[wanted]) if wanted is not NUMBER else None
            )
            shape = shape or self.visit(args[0]) or self.visit(args[0], _usual(args[0]))
            return shape and TRANSPOSED[shape]
        if op in BINDERS:
            self._formula(args[0])
            return self.visit(args[1], wanted if op in ("sum", "integral", "prod") else NUMBER)
        if op == "mean":
            body = {"Pr": EVENT, "E": wanted}.get(expr.name, NUMBER)
            shapes = [self.visit(each, body) for each in args[1].args]
            for each in args[2].args:
                self.visit(each, EVENT if expr.name == "Pr" and is_capital(each) else None)
            return shapes[0] if expr.name == "E" else NUMBER
        if op == "cases":
            self._alike(args[:-1:2], EVENT)
            return self._alike([*args[1::2], args[-1]], wanted)
        return self._numeric(expr, wanted)

    def _numeric(self, expr: Expr, wanted: Shape | None) -> Shape | None:
        op, args = expr.op, expr.args
        if op in ("dot", "norm"):
            parts = args if op == "dot" else args[:1]
            if op == "norm" and args[1:] and is_capital(args[1]):
                self.visit(args[1], MATRIX)
            is_of_matrices = op == "norm" and re.search("F|op", expr.name)
            may_wait = self._is_patient and any(map(is_capital, parts))
            usual = MATRIX if is_of_matrices else None if may_wait else VECTOR
            self._alike(parts, self._alike(parts, None) or usual)
        elif op == "function" and expr.name in ("exp", "log", "ln", "sqrt") and wanted is MATRIX:
            return self.visit(args[0], MATRIX)
        elif op == "function":
            shape = self._alike(args, MATRIX if expr.name == "trace" else NUMBER)
            return shape if expr.name in ("exp", "log") and shape is MATRIX else NUMBER
        elif op == "indicator":
            self.visit(args[0], EVENT)
        elif op not in ("number", "constant"):
            return self._meet(expr.key, wanted)
        return NUMBER

    def _formula(self, expr: Expr) -> None:
        if expr.op == "relation" and expr.name in ("=", "!=", ":=", "=:"):
            self._alike(expr.args, None)
        elif expr.op == "relation" and expr.name in (r"\preceq", r"\succeq"):
            self._alike(expr.args, MATRIX)
        elif (expr.op == "relation" and expr.name in ORDERS) or expr.op in ("range", "whole"):
            is_of_vectors = any(is_bold(each) and each.is_name for each in expr.args)
            self._alike(expr.args, VECTOR if is_of_vectors else NUMBER)
        elif expr.op == "property" and expr.name in _OF_MATRICES:
            self.visit(expr.args[0], MATRIX)
        elif expr.op not in ("relation", "property"):
            for each in expr.args:
                if expr.op != "over" or each.op in _FORMULAS:
                    self.visit(each, EVENT)

    def _product(self, expr: Expr, wanted: Shape | None) -> Shape | None:
        factors = expr.args
        shapes = [self.visit(each, is_factor=True) for each in factors]
        unknown = [at for at, shape in enumerate(shapes) if shape is None]
        if not unknown:
            return product_shape(filter(None, shapes))
        rows = [at for at, shape in enumerate(shapes) if shape is ROW]
        vectors = [at for at, shape in enumerate(shapes) if shape is VECTOR]
        last = unknown[-1]
        if rows and rows[-1] and factors[rows[-1]].args[:1] == (factors[rows[-1] - 1],):
            self.visit(factors[rows[-1] - 1], VECTOR)
        if rows and last > rows[-1] > max(vectors, default=-1) and wanted is not ROW:
            self.visit(factors[last], VECTOR)
        elif rows and wanted is MATRIX and unknown[0] < rows[0] < min(vectors, default=len(shapes)):
            self.visit(factors[max(at for at in unknown if at < rows[0])], VECTOR)
        elif (wanted is VECTOR and not vectors) or (
            wanted is NUMBER and len(vectors) == 1 and not rows and expr.name == r"\cdot"
        ):
            self.visit(factors[last], VECTOR)
        elif not wanted and last and shapes[last - 1] is MATRIX and not is_capital(factors[last]):
            self.visit(factors[last], VECTOR if factors[last].op == "symbol" else None)
        elif wanted is NUMBER and MATRIX not in shapes and not rows and not vectors:
            if expr.name != r"\cdot" or len(unknown) == 1:
                for at in unknown:
                    self.visit(factors[at], NUMBER)
        else:
            for at in reversed(unknown):
                is_applied = at + 1 < len(shapes) and shapes[at + 1] in (VECTOR, MATRIX)
                has_capital = any(map(is_capital, _leading(factors[at])))
                if (has_capital and (is_applied or wanted is MATRIX)) or (
                    wanted is MATRIX and MATRIX not in shapes and not rows and at == last
                ):
                    shapes[at] = self.visit(factors[at], MATRIX)
        return None


def _leading(expr: Expr) -> Iterable[Expr]:
    """The atoms that decide its shape."""
    if expr.op in ("add", "neg", "mul"):
        return [found for each in expr.args for found in _leading(each)]
    return _leading(expr.args[0]) if expr.op in ("power", "transpose") else [expr]


def _usual(transposed: Expr) -> Shape:
    last = transposed.args[-1] if transposed.op == "mul" else transposed
    return MATRIX if all(map(is_capital, _leading(last))) else VECTOR


def _by_font(expr: Expr, present: Container[str]) -> Shape | None:
    if not is_bold(expr) or (expr.args and expr.name in present):
        return None
    return MATRIX if is_capital(expr) else VECTOR
