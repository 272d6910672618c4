"""A theorem or a definition as written, with all that it takes to present it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from whp.results.source import Span
from whp.results.verdicts import TheoremResult
from whp.syntax import tree
from whp.syntax.notation import Notation


@dataclass(frozen=True, eq=False)
class Passage:
    item: tree.Theorem | tree.Define
    premises: tuple[tree.Premise, ...] = ()  # those of its contexts
    uses: tuple[Passage, ...] = ()  # the top-level defines that it names
    notations: Mapping[str, Notation] = field(default_factory=dict)
    lemmas: Mapping[str, Span] = field(default_factory=dict)  # the heading of each that it cites
    result: TheoremResult | None = None  # None for a define, and a theorem that was not checked
    is_incidental: bool = False  # a define that is wanted only where something names it

    @property
    def name(self) -> str:
        item = self.item
        return (item.name if isinstance(item, tree.Define) else item.heading.name).text


def with_uses(passages: Iterable[Passage]) -> set[Passage]:
    """These, and all the defines that they rest on."""
    pending, seen = list(passages), set()
    while pending:
        if (passage := pending.pop()) not in seen:
            seen.add(passage)
            pending += passage.uses
    return seen
