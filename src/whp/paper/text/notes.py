"""What a paper has said: notes on its letters, and facts. Each holds in a part of the paper."""

from __future__ import annotations

import sys
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from whp.paper.formulas.tree import Expr, plain_letter
from whp.paper.text.blocks import Block
from whp.results.source import Span

FOREVER = sys.maxsize
_MOST_NOTES, _MOST_FACTS = 40, 14  # that are looked at for one letter, so that time stays linear
_STILL_IN_MIND = 80  # sentences
LOOK_AHEAD = 2  # sentences after a display, which may still explain it

FactKind = Literal["hypothesis", "definition", "stated result", "earlier step"]


class Doubt(IntEnum):
    """How much the paper may say of a letter that whp has not read."""

    NONE = 0
    NAMED = 1  # it has a type or a range, and words that seem only to name it
    LOOSE = 2
    VARYING = 3  # it is a constant that may change from line to line


@dataclass(frozen=True, slots=True)
class Where:
    sentence: int
    block: Block
    order: int = 0  # among all facts

    def sees(self, other: Where, until: int = FOREVER) -> bool:
        return other.block in self.block.ancestors and self.sentence <= until


@dataclass(eq=False, slots=True)
class Note:
    where: Where
    until: int = FOREVER  # the last sentence in which it holds
    introduces: bool = False  # so that what was said of the letter before is void
    kind: str = ""  # "number", "vector", "matrix", "function", "event" or "set"
    dimensions: tuple[Expr, ...] = ()
    value: str = ""  # the kind of a function's value
    argument: str = ""  # and of its one argument
    law: Expr | None = None  # of which it is the density
    whole: str = ""  # "nat" or "int"
    is_random: bool | None = None
    is_complete: bool = False  # its range or its value is stated, or it is said to be any real
    doubt: Doubt = Doubt.NONE


@dataclass(eq=False, slots=True)
class Fact:
    formula: Expr
    kind: FactKind
    where: Where
    span: Span
    text: str
    general: tuple[Expr, ...] = ()  # the names that it is stated for all values of
    guards: tuple[Expr, ...] = ()  # on those
    until: int = FOREVER  # past this sentence it is only a guess
    void_after: int = FOREVER
    links: tuple[object, ...] = ()  # the steps that it is the end of
    is_conclusion: bool = False  # of a theorem
    is_a_case: bool = False  # as in "if x = 0", so that it is never meant further on
    labels: list[str] = field(default_factory=list)

    @property
    def letters(self) -> frozenset[str]:
        return self.formula.letters - {each.letter for each in self.general}

    @property
    def defines(self) -> str:
        is_equation = self.formula.op == "relation" and self.formula.name == "="
        return self.formula.args[0].letter if is_equation and self.kind == "definition" else ""


@dataclass(slots=True)
class Known:
    """All that the notes say of one letter at one place."""

    note: Note
    is_firm: bool = False  # its kind is said in scope
    since: int = -1  # the sentence that introduced it


class Record:
    def __init__(self) -> None:
        self.notes: dict[str, list[Note]] = defaultdict(list)
        self.facts: dict[str, list[Fact]] = defaultdict(list)
        self.labelled: dict[str, list[Fact]] = defaultdict(list)
        self.conclusions: dict[Block, list[Fact]] = defaultdict(list)
        self.mentions: Counter[str] = Counter()  # by plain letter: the formulas that have it
        self.is_partial = False  # a part of the paper was not read, and may say anything
        self.count = 0
        self._stated: dict[int, list[Fact]] = defaultdict(list)

    def add(self, fact: Fact) -> None:
        self.count += 1
        self._stated[fact.where.sentence] += [fact] * (fact.kind == "stated result")
        for letter in fact.letters:
            self.facts[letter].append(fact)
        for label in fact.labels:
            self.labelled[label].append(fact)
        if fact.is_conclusion:
            self.conclusions[fact.where.block].append(fact)

    def facts_near(self, letter: str, sentence: int) -> Iterator[Fact]:
        """The latest first. Earlier steps do not crowd out the rest."""
        facts = self.facts.get(letter, [])
        end = bisect_right(facts, sentence + LOOK_AHEAD, key=lambda fact: fact.where.sentence)
        counts: Counter[str] = Counter()
        for fact in reversed(facts[max(end - 8 * _MOST_FACTS, 0) : end]):
            counts[fact.kind] += 1
            if counts[fact.kind] <= _MOST_FACTS:
                yield fact

    def laws_near(self, sentence: int) -> Iterator[Fact]:
        """What is stated beside a display may have letters of its own."""
        for at in (sentence, sentence - 1, sentence + 1):
            yield from self._stated.get(at, ())[:_MOST_FACTS]

    def _notes_near(self, letter: str, sentence: int) -> list[Note]:
        notes = self.notes.get(letter, [])
        end = bisect_right(notes, sentence, key=lambda note: note.where.sentence)
        return notes[max(end - _MOST_NOTES, 0) : end][::-1]

    def kind_at(self, letter: str, where: Where) -> str:
        for note in self._notes_near(letter, where.sentence):
            is_recent = where.sentence - note.where.sentence < _STILL_IN_MIND
            if note.kind and (is_recent or where.sees(note.where, note.until)):
                return note.kind
        return ""

    def known(self, letter: str, where: Where) -> Known:
        found = Known(merged := Note(where))
        for note in self._notes_near(letter, where.sentence + LOOK_AHEAD):
            if note.where.sentence > where.sentence:
                if note.where.block is where.block and not (note.introduces and note.kind):
                    merged.doubt = max(merged.doubt, note.doubt, Doubt.NAMED)
                continue
            is_seen = where.sees(note.where, note.until) and found.since < 0
            is_seen |= note.where.sentence == found.since
            if note.kind and (not merged.kind or (is_seen and not found.is_firm)):
                merged.kind, merged.dimensions, found.is_firm = note.kind, note.dimensions, is_seen
                merged.value, merged.argument, merged.law = note.value, note.argument, note.law
            if is_seen or note.doubt is Doubt.VARYING:
                merged.doubt = max(merged.doubt, note.doubt)
            if is_seen:
                merged.whole = merged.whole or note.whole
                merged.is_complete |= note.is_complete
                merged.is_random = merged.is_random or (
                    merged.is_random if note.is_random is None else note.is_random
                )
                found.since = note.where.sentence if note.introduces else found.since
        return found

    def is_mentioned(self, letter: str) -> bool:
        """Outside one display."""
        return self.is_partial or self.mentions[plain_letter(letter)] > 1
