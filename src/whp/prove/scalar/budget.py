"""How hard to try. Work is counted, never timed, so a verdict does not depend on the machine."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple


class Effort(Enum):
    QUICK = 1  # for side conditions: connectives, linear arithmetic, signs and whole numbers
    NORMAL = 2  # also the normal form, lemma instances and products of facts
    FULL = 3  # the same, deeper and wider


class Limits(NamedTuple):
    work: int  # a unit takes about a microsecond
    symbols: int  # how many variables and opaque atoms the facts read may have in all
    focus: int  # the same, for the facts that get more than linear reasoning
    guesses: int  # case splits, along one branch, that no model calls for
    steps: int = 0  # of the screen; the quickest search costs little more, and does without
    peels: int = 0  # steps from a fact to a simpler consequence; with 0 there is no algebra at all
    breadth: int = 0  # how many consequences are kept at each of those steps
    rounds: int = 0  # of multiplying facts together
    products: int = 0  # in a round
    thorough: bool = False  # try the lemma instances and splits that seldom help
    squares: bool = False  # look for sums of squares, and not for products


LIMITS = {
    Effort.QUICK: Limits(work=8_000, symbols=40, focus=10, guesses=4),
    Effort.NORMAL: Limits(80_000, 80, 14, 8, 16, peels=2, breadth=6, rounds=2, products=80),
    Effort.FULL: Limits(
        900_000, 400, 30, 14, 100, peels=4, breadth=16, rounds=4, products=400, thorough=True
    ),
}
SQUARES = Limits(800_000, 80, 14, 8, 100, peels=2, breadth=6, squares=True)


class Exhausted(Exception):
    """The search has done all the work that it may."""


class Budget:
    __slots__ = ("left",)

    def __init__(self, work: int) -> None:
        self.left = work

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise Exhausted
