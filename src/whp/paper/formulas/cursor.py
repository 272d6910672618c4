"""A place in a row of nodes, and what the reader of that row may ask and must report."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from whp.paper.formulas.tree import Expr
from whp.paper.formulas.unknowns import Unknowns
from whp.paper.formulas.usage import Usage
from whp.syntax.tex.nodes import MAX_NESTING, Node, spelling, too_deep

_LONGEST_KEY = 300_000  # a part that two links share is in it twice, so nesting can double it


class Unreadable(Exception):
    """The row is no term. The nearest brackets round it become opaque."""

    def __init__(self, node: Node, reason: str = "has no meaning that whp knows here") -> None:
        self.node, self.reason = node, reason


@dataclass(slots=True)
class Setting:
    """What is known of the letters at a formula."""

    kind_of: Callable[[str], str] = lambda _: ""  # "function", "number" and so on, or ""
    usages: Sequence[Usage] = ()  # the nearest first
    unknowns: Unknowns = field(default_factory=Unknowns)
    in_comment: bool = False
    is_looking_ahead: bool = False
    bound: list[str] = field(default_factory=list)
    summed: list[str] = field(default_factory=list)  # the subscripts of the sums that are open
    labelled: list[str] = field(default_factory=list)  # letters that a brace's label bounds
    guesses: list[str] = field(default_factory=list)  # each a clause on how a part was read

    def guess(self, nodes: Sequence[Node], reading: str) -> None:
        self.guesses.append(f"`{spelling(nodes)[:60]}` {reading}")


class Cursor(ABC):
    def __init__(self, nodes: Sequence[Node], setting: Setting, depth: int) -> None:
        self.nodes, self.setting, self.depth = nodes, setting, depth
        self.at = 0

    def peek(self, ahead: int = 0) -> str:
        return self.nodes[self.at + ahead].text if self.at + ahead < len(self.nodes) else ""

    def brackets(self) -> str:
        """The pair that comes next, such as `( )`."""
        return self.nodes[self.at].words if self.peek() == r"\group" else ""

    def take(self) -> Node:
        if self.at == len(self.nodes):
            raise Unreadable(self.nodes[-1], "has no term after it")
        self.at += 1
        return self.nodes[self.at - 1]

    def script(self, which: str) -> Sequence[Node]:
        return self.take().args[0] if self.peek() == which else ()

    def made(self, start: int, op: str, args: Sequence[Expr] = (), name: str = "") -> Expr:
        return self.bounded(Expr(op, args, name, self.nodes[start : self.at]))

    def bounded(self, expr: Expr) -> Expr:
        if expr.depth > 2 * MAX_NESTING:
            raise too_deep(self.nodes[0].token)
        if len(expr.key) > _LONGEST_KEY:
            raise self.nodes[0].fault("this formula is too large", "name a part of it")
        return expr

    @abstractmethod
    def inner(self, nodes: Sequence[Node]) -> Expr:
        """A term, a formula or a list of them. It is opaque if it is none of these."""

    @abstractmethod
    def opaque(self, nodes: Sequence[Node]) -> Expr: ...

    @abstractmethod
    def starts_factor(self) -> bool: ...

    @abstractmethod
    def factor(self) -> Expr: ...

    @abstractmethod
    def term(self) -> Expr:
        """A product, with any sign before it."""
