"""Typeset mathematics as a row of pieces, between some of which a line may break.

Brackets have fixed sizes, not `\\left` and `\\right`, so a line may break inside them.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import cached_property
from typing import NamedTuple

from whp.render.latex.widths import SCRIPT_SCALE, width_of


class Style(Enum):
    DISPLAY = auto()
    TEXT = auto()
    SCRIPT = auto()

    @property
    def smaller(self) -> Style:
        """That of a numerator."""
        return Style.TEXT if self is Style.DISPLAY else self


class Level(IntEnum):
    """How tightly a form holds together. One that is too loose for its place gets brackets."""

    BINDER = auto()
    IMPLICATION = auto()
    CONNECTIVE = auto()
    RELATION = auto()
    SUM = auto()
    NEGATIVE = auto()
    QUOTIENT = auto()  # with a slash
    PRODUCT = auto()
    OPERATOR = auto()  # a sum or an integral, which takes in the factors after it
    FUNCTION = auto()  # such as `\ln x`, after which a power would read two ways
    FRACTION = auto()
    POWER = auto()
    ATOM = auto()


class Piece(NamedTuple):
    tex: str
    width: float
    height: int = 0  # the size of bracket that it needs, as an index into `_SIZES`
    cost: int | None = None  # of a line break before it; None forbids one
    carried: str = ""  # what starts the new line after such a break


_SIZES = ("", r"\big", r"\Big", r"\bigg", r"\Bigg")
_BRACKET_WIDTHS = (4.2, 5.3, 6.4, 7.6, 8.4)
_INSIDE = 12  # what a break costs more for each bracket around it
TALL = 3


@dataclass(frozen=True)
class Box:
    pieces: tuple[Piece, ...]
    level: Level = Level.ATOM

    @cached_property
    def tex(self) -> str:
        return tex_of(self.pieces)

    @cached_property
    def width(self) -> float:
        return sum(piece.width for piece in self.pieces)

    @property
    def height(self) -> int:
        return max(piece.height for piece in self.pieces)

    @property
    def script_width(self) -> float:
        """Scripts are smaller, and have no space around their operators."""
        spaced = sum(piece.cost is not None and piece.width > 12 for piece in self.pieces)
        return (self.width - 4.4 * spaced) * SCRIPT_SCALE + 0.5


def tex_of(pieces: Iterable[Piece]) -> str:
    parts = [""]
    for piece in pieces:
        last = parts[-1]
        # A control word must not run into the next letter, and a space is otherwise harmless.
        apart = last[-1:].isalpha() and "\\" in last and piece.tex[:1].isalnum()
        parts.append(" " + piece.tex if apart else piece.tex)
    return "".join(parts).strip()


def atom(tex: str, width: float | None = None, height: int = 0, level: Level = Level.ATOM) -> Box:
    return Box((Piece(tex, width_of(tex) if width is None else width, height),), level)


def sign(tex: str, cost: int, carried: str = "") -> Box:
    """An operator, with which a new line may start."""
    return Box((Piece(tex, width_of(tex), 0, cost, carried),))


def row(level: Level, *parts: Box | str) -> Box:
    boxes = (atom(part) if isinstance(part, str) else part for part in parts)
    return Box(tuple(piece for box in boxes for piece in box.pieces), level)


def joined(level: Level, joint: Box, boxes: Sequence[Box]) -> Box:
    return row(level, *[part for box in boxes for part in (joint, box)][1:])


def commas(boxes: Sequence[Box]) -> Box:
    parts: list[Box | str] = [boxes[0]]
    for box in boxes[1:]:
        # A line that starts with a minus after a comma could be taken for a new formula.
        parts += [", ", box] if box.tex.startswith("-") else [",", sign(" ", 6), box]
    return row(Level.BINDER, *parts)


def fenced(inner: Box, left: str = "(", right: str = ")") -> Box:
    size = min(inner.height, len(_SIZES) - 1)
    if not size and inner.width > 60 and any(p.tex in ("(", "[") for p in inner.pieces):
        size = 1
    if size:
        left, right = f"{_SIZES[size]}l{left}", f"{_SIZES[size]}r{right}"
    width = _BRACKET_WIDTHS[size] + ("{" in left)
    pieces = (p if p.cost is None else p._replace(cost=p.cost + _INSIDE) for p in inner.pieces)
    return Box((Piece(left, width, size), *pieces, Piece(right, width, size)))


def at_least(level: Level, box: Box) -> Box:
    return box if box.level >= level else fenced(box)


def applied(head: Box | str, arguments: Sequence[Box], level: Level = Level.ATOM) -> Box:
    return row(level, head, fenced(commas(arguments)))


def scripted(base: Box, mark: str, script: Box, level: Level = Level.POWER) -> Box:
    *before, last = base.pieces
    width = last.width + script.script_width
    end = last._replace(tex=f"{last.tex}{mark}{{{script.tex}}}", width=width)
    return Box((*before, end), level)


def fraction(top: Box, bottom: Box, style: Style) -> Box:
    width, height = max(top.width, bottom.width) + 2.4, TALL if style is Style.DISPLAY else 1
    return atom(rf"\frac{{{top.tex}}}{{{bottom.tex}}}", width, height, Level.FRACTION)
