"""A step of a paper, as it has been stated in the `.whp` language."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from whp.paper.displays import Link
from whp.paper.formulas.tree import Expr
from whp.paper.lemmas.matching import quantities
from whp.paper.lemmas.relevance import Premise, is_range
from whp.paper.lemmas.scope import Scope
from whp.paper.lemmas.terms import TermWriter
from whp.paper.lemmas.writer import Account
from whp.paper.text.notes import Doubt

# A `fact` is firm. Any other makes a proof conditional, and a `guess` is only a sign.
Kind = Literal["fact", "range", "grant", "guess"]


@dataclass(frozen=True, slots=True)
class Assumption:
    label: str  # its kind and a number
    text: str
    premise: Premise | None = None
    guesses: tuple[str, ...] = ()

    @property
    def is_convention(self) -> bool:
        return self.premise is None and bool(self.guesses)


@dataclass(eq=False, slots=True)
class Lemma:
    link: Link
    goal: Expr
    scope: Scope
    writer: TermWriter
    account: Account  # of the goal
    claim: str
    assumptions: list[Assumption] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)  # on its reading and its types
    doubts: dict[str, Doubt] = field(default_factory=dict)  # by letter
    is_declared: bool = False  # comments declare all its letters
    is_cut: bool = False  # it has only the nearest of their assumptions
    text: str = ""

    def assume(
        self, kind: Kind, text: str, premise: Premise | None = None, guesses: Iterable[str] = ()
    ) -> None:
        label = f"{kind}_{len(self.assumptions) + 1}"
        self.assumptions.append(Assumption(label, text, premise, tuple(guesses)))

    def lines(self, rest: Iterable[str] = ()) -> list[str]:
        assumed = (f"assume {each.label}: {each.text}" for each in self.assumptions)
        return self.writer.variables.declared([*assumed, f"show {self.claim}", *rest])

    def write(self) -> None:
        self.text = "".join(f"  {line}\n" for line in self.lines())

    def assumption_at(self, line: int) -> Assumption | None:
        """In the lemma's text, after a heading of one line."""
        at = line - 1 - self.text.count("\n") + len(self.assumptions)
        return self.assumptions[at] if 0 <= at < len(self.assumptions) else None

    def spelt(self, text: str) -> str:
        """With the paper's names for the variables."""
        spellings = self.writer.variables.spellings
        return re.sub(r"\b[A-Za-z][\w']*", lambda word: spellings.get(word[0], word[0]), text)

    @property
    def premises(self) -> list[Premise]:
        return [each.premise for each in self.assumptions if each.premise]

    @property
    def untyped(self) -> list[str]:
        """The letters that neither a comment nor the text declares."""
        return [
            variable.spelling
            for variable, atom in self.account.atoms.items()
            if atom.op == "symbol" and not self.writer.comments.declaration(atom)
            if not self.scope.known(atom.letter).is_firm
        ]

    @property
    def doubt(self) -> Doubt:
        return max(self.doubts.values(), default=Doubt.NONE)

    @property
    def lacks_a_fact(self) -> bool:
        """Whether a letter stands on one side only, and no more than its range is known.

        It could then be true only if that letter cancels, which a brief search soon sees.
        """
        if self.doubt < Doubt.LOOSE or any(each.is_convention for each in self.assumptions):
            return False
        left, right = (quantities(side) for side in (self.goal.args[0], self.goal.args[-1]))
        said = (quantities(each.formula) for each in self.premises if not is_range(each.fact))
        shared = {each.rstrip("_") for each in left} & {each.rstrip("_") for each in right}
        alone = (left ^ right).difference(*said)
        return any(self.doubts.get(each) and each.rstrip("_") not in shared for each in alone)
