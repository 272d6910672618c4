"""Which facts a step may use, and what must be granted to use each there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set

from whp.paper.displays import Link
from whp.paper.reading import Paper
from whp.paper.text.notes import Fact, Known

_NEAR = 100  # sentences, within which a fact out of scope may still be meant
_JUST_BEFORE = 15
_LARGEST = 260  # parts of a fact


class Scope:
    def __init__(self, paper: Paper, link: Link, failed: Set[object]) -> None:
        """It has no fact that rests on one of the `failed` steps."""
        self._paper, self._link, self._failed = paper, link, failed
        self._known: dict[str, Known] = {}
        self._seen: set[Fact] = set()
        cited = (fact for label in link.references for fact in self._labelled(label))
        self.cited = dict.fromkeys([*link.facts, *cited])
        self.doubted: set[str] = set()  # letters of which something is said that is not used

    def known(self, letter: str) -> Known:
        if letter not in self._known:
            self._known[letter] = self._paper.record.known(letter, self._link.where)
        return self._known[letter]

    def is_mentioned(self, letter: str) -> bool:
        return self._paper.record.is_mentioned(letter)

    def is_firm(self, fact: Fact) -> bool:
        """Whether it is in scope here."""
        where = self._link.where
        is_seen = where.sees(fact.where, min(fact.until, fact.void_after))
        return is_seen and self._is_current(fact, fact.letters)

    def distance(self, fact: Fact) -> int:
        return abs(self._link.where.sentence - fact.where.sentence)

    def facts(self, letters: Iterable[str]) -> Iterator[tuple[Fact, str]]:
        """The new ones among those that are cited or speak of the letters, with their provisos."""
        record, sentence = self._paper.record, self._link.where.sentence
        near = (fact for letter in sorted(letters) for fact in record.facts_near(letter, sentence))
        for fact in (*self.cited, *near, *record.laws_near(sentence)):
            if fact not in self._seen:
                self._seen.add(fact)
                proviso = self._proviso(fact)
                if proviso is not None and len(fact.formula.parts) < _LARGEST:
                    yield fact, proviso

    def _labelled(self, label: str) -> list[Fact]:
        record, block = self._paper.record, self._paper.labelled.get(label)
        return record.labelled.get(label) or (record.conclusions.get(block, []) if block else [])

    def _proviso(self, fact: Fact) -> str | None:
        """None if the step may not use it."""
        link, where = self._link, self._link.where
        is_cited, distance = fact in self.cited, where.sentence - fact.where.sentence
        if (distance > _NEAR and fact.kind == "earlier step" and not is_cited) or (
            fact.is_conclusion and fact.where.block in where.block.ancestors
        ):
            return None
        if fact.links and not (self._failed.isdisjoint(fact.links) and self._is_before(fact)):
            return None
        if where.sentence > fact.void_after:
            self.doubted |= fact.letters if where.sees(fact.where) else set()
            return None
        is_same = fact.kind == "stated result" and fact.formula == link.formula
        if is_same and (distance <= 0 or not (is_cited or fact.is_conclusion)):
            return None
        if fact in link.facts:
            return ""
        if distance < 0:
            is_near = fact.where.block is where.block and not fact.is_conclusion
            is_near &= not (fact.formula.name == "=" and fact.formula.args[1].op == "symbol")
            return "is meant to hold before it is said" if is_near or is_cited else None
        if self.is_firm(fact):
            return ""
        if fact.is_conclusion:
            return "applies here" if is_cited or self._is_in_another_proof(fact) else None
        is_lasting = fact.kind == "definition" or distance < (_JUST_BEFORE if fact.links else _NEAR)
        if fact.is_a_case and not is_cited and (distance > 2 or where.sees(fact.where) is False):
            return None
        is_meant = is_lasting and self._is_current(
            fact, [fact.defines] * (fact.defines[-1:] not in "_")
        )
        return "still holds here" if is_cited or is_meant else None

    def _is_current(self, fact: Fact, letters: Iterable[str]) -> bool:
        return all(self.known(letter).since <= fact.where.sentence for letter in letters)

    def _is_before(self, fact: Fact) -> bool:
        """And in another chain: a link seldom needs those above it."""
        link, steps = self._link, (each for each in fact.links if isinstance(each, Link))
        return all(each.order < link.order and each.chain is not link.chain for each in steps)

    def _is_in_another_proof(self, fact: Fact) -> bool:
        """A theorem may be stated twice, and its proof need not say which it proves."""
        block, conclusions = self._link.where.block, self._paper.record.conclusions
        own = [each for theorem in block.ancestors for each in conclusions.get(theorem, ())]
        is_near = self.distance(fact) < _NEAR
        return is_near and bool(own) and all(each.formula != fact.formula for each in own)
