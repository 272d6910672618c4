"""A place in a row of nodes, and the terms that are read from it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from whp.syntax.tex.nodes import Node
from whp.syntax.tex.scope import Scope
from whp.syntax.tex.symbols import CLOSERS, OPERATORS, RELATIONS
from whp.syntax.tex.tokens import is_digit

SUM, PRODUCT, POWER, ATOM = range(4)
_ENDS_A_PRODUCT = frozenset(("", *OPERATORS, *CLOSERS, *RELATIONS, *",;:^_'!", ":=", r"\mid"))


class Term(NamedTuple):
    text: str  # in the `.whp` language
    level: int  # how tightly it holds together

    def within(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"


@dataclass(slots=True)
class Bars:
    """The bare bars seen so far inside one pair of brackets."""

    divide: bool = False  # whether a double bar parts two arguments here
    is_open: bool = False
    closed_at: int | None = None
    alternate: bool = False  # a factor followed a closing bar, which could have opened instead


class Cursor(ABC):
    def __init__(self, nodes: Sequence[Node], scope: Scope, depth: int) -> None:
        self.nodes = nodes
        self.scope = scope
        self.depth = depth
        self.at = 0
        self.bars = Bars()

    def peek(self, ahead: int = 0) -> str:
        return self.nodes[self.at + ahead].text if self.at + ahead < len(self.nodes) else ""

    def take(self) -> Node:
        self.at += 1
        return self.nodes[self.at - 1]

    def since(self, start: int) -> Sequence[Node]:
        return self.nodes[start : self.at]

    def on_one_line(self) -> bool:
        """Whether nothing but spaces part the next node from the last."""
        before, after = self.nodes[self.at - 1].token, self.nodes[self.at].token
        return r"\\" not in before.file.text[before.end : after.start] and not before.depth

    def starts_factor(self) -> bool:
        text = self.peek()
        if text == "|":
            return not self.bars.is_open and not (self.bars.divide and self.peek(1) == "|")
        if text == ".":
            return is_digit(self.peek(1))
        return text not in _ENDS_A_PRODUCT and not (text == r"\|" and self.bars.divide)

    @abstractmethod
    def inner(self, nodes: Sequence[Node], of: Node) -> Term:
        """An argument of a node."""

    @abstractmethod
    def factor(self) -> Term: ...

    @abstractmethod
    def product(self) -> Term: ...

    @abstractmethod
    def signed(self) -> Term:
        """A product, with the minus sign before it."""

    @abstractmethod
    def bracketed(self, most: int = 1, between: Sequence[str] = ()) -> list[Term]: ...
