"""The state of writing one lemma, and how a symbol, a call or an opaque part becomes a variable."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from whp.paper.formulas.shapes import EVENT, MATRIX, NUMBER, VECTOR, Shape, slot
from whp.paper.formulas.tree import Expr, plainly, written
from whp.paper.lemmas.plan import Plan
from whp.paper.lemmas.variables import ATOM, Term, Variable, Variables, mark
from whp.paper.text.comments import Declaration, View
from whp.paper.text.habits import Habits
from whp.syntax.tex.nodes import spelling

_IDENTITY = re.compile(r"(\\(mathbf|boldsymbol|mathbb|text)\{)?Id?\}?")


class Clash(Exception):
    """The parts of an expression have shapes that do not fit."""

    def __init__(self, expr: Expr) -> None:
        self.expr = expr


@dataclass(frozen=True, slots=True)
class Binding:
    """A bound variable. If it has a space, each of the names is a function of it."""

    variable: Term
    names: tuple[str, ...]
    space: str = ""  # `real` for a place in a list of a set's members
    domain: str = ""
    context: tuple[Term | Binding, ...] = ()  # what its domain depends on
    size: str = ""  # the variable at which it ends, if it counts from 1
    draw: str | None = None  # the key of its mean


@dataclass(slots=True)
class Account:
    """What writing one formula took for granted, or did not model."""

    guesses: dict[str, None] = field(default_factory=dict)
    atoms: dict[Variable, Expr] = field(default_factory=dict)
    computed: set[Variable] = field(default_factory=set)  # those that are more than an argument
    factors: dict[str, Variable] = field(default_factory=dict)  # by the formula for its sign
    declarations: dict[Declaration, None] = field(default_factory=dict)
    opaque: dict[str, None] = field(default_factory=dict)
    clashes: int = 0  # parts that are opaque as their shapes did not fit
    narrowed: set[str] = field(default_factory=set)  # conditions that the author may not mean


class Writer(ABC):
    def __init__(self, plan: Plan, comments: View, habits: Habits) -> None:
        self.plan, self.comments, self.habits = plan, comments, habits
        self.identities: set[str] = set()  # the letters that were taken for the identity matrix
        self.is_inner = False  # whether a formula that is being written stands inside a term
        self.rows: dict[str, tuple[Term, Term]] = {}  # by its text, the factors of each `x^T A`
        self.variables = Variables()
        self.account = Account()
        self.bindings: list[Binding] = []
        self._bound_names: dict[tuple[str, int], str] = {}

    @abstractmethod
    def term(self, expr: Expr, wanted: Shape | None = None) -> Term:
        """Raises `Clash`."""

    def number(self, expr: Expr) -> Term:
        if (found := self.term(expr, NUMBER)).shape is not NUMBER:
            raise Clash(expr)
        return found

    def formula(self, expr: Expr) -> str:
        if (found := self.term(expr, EVENT)).shape is not EVENT:
            raise Clash(expr)
        return found.text

    def guess(self, clause: str) -> None:
        self.account.guesses[clause] = None

    def bound_name(self, name: str) -> str:
        """One that no free variable has, and no binder round it."""
        key = name, sum(name in each.names or not each.names for each in self.bindings)
        if key not in self._bound_names:
            self._bound_names[key] = self.variables.name(name)
        return self._bound_names[key]

    @contextmanager
    def binding(self, binding: Binding) -> Iterator[None]:
        self.bindings.append(binding)
        try:
            yield
        finally:
            self.bindings.pop()

    def binding_of(self, name: str) -> Binding | None:
        return next((each for each in reversed(self.bindings) if name in each.names), None)

    def bindings_in(self, expr: Expr) -> list[Binding]:
        found = (self.binding_of(letter.rstrip("_")) for letter in sorted(expr.letters))
        return list(dict.fromkeys(filter(None, found)))

    def applied(
        self,
        key: Hashable,
        written_as: str,
        shape: Shape,
        args: Sequence[Term | Binding],
        kind: str = "",
    ) -> tuple[Term, Variable]:
        types = [(a.space or a.variable) if isinstance(a, Binding) else a for a in args]
        key = key, shape, tuple(each if isinstance(each, str) else each.shape for each in types)
        variable = self.variables.declare(key, written_as, shape, types, kind)
        texts = [(each.variable if isinstance(each, Binding) else each).text for each in args]
        text = f"{variable.name}({', '.join(texts)})" if args else variable.name
        return Term(text, ATOM, shape, variable.dimensions), variable

    def _chance(self, expr: Expr) -> list[Binding]:
        """The draws round it that it may depend on."""
        around = self.plan.within.get(slot(expr))
        is_fixed = self.plan.known(expr.letter).note.is_random is False
        is_fixed |= expr.letter in self.plan.counts or (
            expr.is_name and expr.name in self.plan.indices
        )
        draws = [each for each in self.bindings if each.draw is not None and not is_fixed]
        return [each for each in draws if around is None or each.draw in around]

    def opaque(self, expr: Expr, wanted: Shape | None) -> Term:
        """Any function of the bound variables in it."""
        shape = self.plan.shapes.known.get(slot(expr)) or wanted or NUMBER
        args = list(dict.fromkeys([*self.bindings_in(expr), *self._chance(expr)]))
        text = spelling(expr.nodes) or expr.name or expr.op
        term, variable = self.applied(expr.key, text, shape, args)
        has_chance = any(slot(each) in self.plan.random for each in expr.parts)
        variable.is_random |= has_chance and expr.op != "mean"
        self.account.opaque[written(expr.nodes) or text] = None
        self.account.atoms.setdefault(variable, expr)
        return term

    def declared(self, expr: Expr) -> Term | None:
        """What a comment declares, unless a binder reaches into it."""
        if not (found := self.comments.declaration(expr)):
            return None
        if self.bindings_in(expr):
            if not expr.is_name:  # the comment may be meant for each member
                self.account.opaque[written(expr.nodes)] = None
            return None
        text = spelling(expr.nodes) or found.quantity.name
        term, variable = self.applied(("declared", expr), text, NUMBER, (), found.whole)
        variable.is_random |= found.is_unknown and slot(expr) in self.plan.random
        self.account.declarations[found] = None
        self.account.atoms.setdefault(variable, expr)
        return term

    def atom(self, expr: Expr, args: Sequence[Term] = (), is_computed: bool = True) -> Term:
        """Of a symbol or a call, whose arguments have been written."""
        symbol = expr if expr.op == "symbol" else expr.args[0]
        shape = self.plan.shapes.known.get(slot(expr), NUMBER)
        own = self.binding_of(symbol.name)
        if own and not own.space and expr.is_name:
            return own.variable
        if shape is MATRIX and _IDENTITY.fullmatch(symbol.name) and not args:
            self.identities.add(symbol.letter)
            size = self.variables.dimensions(VECTOR)[0]
            return Term(f"identity({mark(size)})", ATOM, MATRIX, (size, size))
        if shape is NUMBER and (item := self._item(expr, symbol, args)):
            return item
        separators = expr.name if args else ""
        key: Hashable = symbol.name, separators
        hidden: list[Term | Binding] = [*self._chance(expr)] if not own else []
        if own and own.space:
            key, hidden = (
                (own.domain, own.names.index(symbol.name), separators),
                [*own.context, own],
            )
        elif own and not symbol.args:
            hidden = [own]
        if any(isinstance(each, Binding) and each.draw is not None for each in hidden):
            hidden = [each for each in hidden if own or not self._is_passed(each, args)]
        indices: list[Term] = []
        text = symbol.name
        if symbol.letter in self.plan.varying or any(map(self.bindings_in, symbol.args)):
            indices = [self.argument(each) for each in symbol.args]
        elif symbol.args:
            key, text = (key, symbol.key), plainly(symbol)
        is_count = expr.is_name and not hidden and shape is NUMBER
        kind = self._whole(expr.name) if is_count else ""
        term, variable = self.applied(
            (key, len(indices)), text, shape, [*hidden, *indices, *args], kind
        )
        variable.is_random |= slot(expr) in self.plan.random and not (own and own.space)
        if not own:
            self.account.atoms.setdefault(variable, expr)
            self.account.computed.update([variable] * is_computed)
        self._size(variable, symbol)
        return term

    def _is_passed(self, draw: Term | Binding, args: Sequence[Term]) -> bool:
        """A function that is given the drawn value does not also depend on the draw."""
        name = draw.variable.text if isinstance(draw, Binding) else ""
        return any(name in re.findall(r"[\w']+", each.text) for each in args)

    def argument(self, expr: Expr) -> Term:
        if expr.op == "symbol":
            return self.declared(expr) or self.atom(expr, is_computed=False)
        try:
            found = self.term(expr, self.plan.shapes.visit(expr) or NUMBER)
        except Clash:
            return self.opaque(expr, NUMBER)
        return found if found.shape in (NUMBER, VECTOR, MATRIX) else self.opaque(expr, NUMBER)

    def _whole(self, name: str) -> str:
        said = self.plan.known(name).note.whole
        return "nat" if name in self.plan.counts else said

    def _size(self, variable: Variable, symbol: Expr) -> None:
        known = self.plan.known(symbol.letter)
        sizes = known.note.dimensions if known.is_firm and not self.binding_of(symbol.name) else ()
        for dimension, size in zip(variable.dimensions, sizes, strict=False):
            if size.is_name and not self.binding_of(size.name):
                self.plan.counts.add(size.name)
                found = self.applied(((size.name, ""), 0), size.name, NUMBER, (), "nat")[1]
                found.kind, found.is_random = "nat", False
                self.variables.have_clashed |= not self.variables.size(dimension, found.name)
            elif size.op == "number" and size.name.isdigit():
                self.variables.size(dimension, size.name)

    def _item(self, expr: Expr, symbol: Expr, args: Sequence[Term]) -> Term | None:
        """`x_i` and `x(i)` are items if the lemma also has the vector `x`."""
        places = (*symbol.args, *expr.args[1:]) if expr.op == "call" else symbol.args
        whole = Expr("symbol", (), symbol.name.removesuffix("^"))
        is_there = whole.name in self.plan.present or self.binding_of(whole.name)
        if not is_there or symbol.name.endswith("^") or (expr.op == "call" and symbol.args):
            return None
        if self.plan.shapes.known.get(whole.name) is not {1: VECTOR, 2: MATRIX}.get(
            len(places), EVENT
        ):
            return None
        if any(each.shape is not NUMBER for each in args) or not places:
            return None
        if len((array := self.atom(whole)).dimensions) != len(places):
            return None
        for place, dimension in zip(places, array.dimensions, strict=True):
            own = self.binding_of(place.name) if place.is_name else None
            if own and own.size and not self.plan.known(whole.name).note.dimensions:
                self.variables.size(dimension, own.size)
                self.guess(f"the sum runs over all the items of `{whole.name}`")
            elif own and own.size and own.domain:  # the paper does not say where this sum ends
                self.variables.size(dimension, own.size)
        items = "".join(f"[{self.number(each).text}]" for each in places)
        return Term(array.text + items)
