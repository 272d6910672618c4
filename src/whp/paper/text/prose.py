"""Reads the inline formulas of a sentence, and records what they say."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from whp.paper.formulas.tree import Expr, plain_letter, written
from whp.paper.text import cues, descriptions
from whp.paper.text.cues import Mood, Place
from whp.paper.text.notes import FOREVER, Doubt, Fact, FactKind, Note, Record, Where
from whp.paper.text.sentences import DISPLAY, INLINE, REFERENCE, Sentence
from whp.paper.text.statements import EACH, Statement, statement
from whp.results.source import Span
from whp.syntax.tex.nodes import Node, place_of
from whp.syntax.tex.scanner import Written

_BARE_LETTER = re.compile(r"(?<![\w.'’(\\-])([B-HJ-Zb-z]|\\[A-Za-z]+)(?![\w.'’)-])")
_END_OF_CLAUSE = re.compile(rf"[.;:{DISPLAY}]|, (?:and )?(?:then|let)|$")
_INTRODUCING = (Mood.LET, Mood.CHOOSE, Mood.FOR)
# An object, as in "the graph of f", is only named.
_AS_AN_OBJECT = re.compile(r"\b(of|at|in|on|for|from|by|about|through|like|length|and)\s*$")
_OF_MATRICES = re.compile(r"\b(matri(x|ces)|hessians?)\b", re.IGNORECASE)


@dataclass(slots=True)
class Said:
    """What a sentence gives to the displays in it."""

    places: list[Place]
    mood: Mood  # at its end
    facts: list[Fact] = field(default_factory=list)
    general: list[Expr] = field(default_factory=list)  # the names after "for all"
    guards: list[Expr] = field(default_factory=list)
    is_negated: bool = False


class SentenceReader:
    def __init__(self, record: Record, sentence: Sentence, where: Where, mood: Mood) -> None:
        self._record, self._sentence, self._where = record, sentence, where
        self.said = Said(*cues.places(sentence.text, mood))
        self.said.is_negated = cues.NEGATION.search(sentence.text) is not None
        self._in_statement = sentence.block.kind == "theorem"

    def read(self, formulas: Sequence[Expr]) -> Said:
        """`formulas` has one for each place. That of a display is not looked at."""
        text, said = self._sentence.text, self.said
        inline = [
            (p, f) for p, f in zip(said.places, formulas, strict=False) if text[p.at] != DISPLAY
        ]
        found = [
            (place, formula, statement(formula, self._blank(place))) for place, formula in inline
        ]
        used: set[int] = set()
        for place, _, each in found:
            if place.at not in used and not text.startswith("-", place.at + 1):
                used |= self._describe(place, each, formulas)
        for place, _, each in found:
            if place.is_general and place.at not in used:
                self._generalise(each)
        for place, formula, each in found:
            if place.at not in used:
                self._keep(place, formula, each)
        for letter in _BARE_LETTER.findall(text):
            self._record.mentions[plain_letter(letter)] += 1
            self._doubt([letter], Doubt.LOOSE)
        self._join_independent()
        return said

    def _blank(self, place: Place) -> Note:
        is_local = place.mood in (Mood.IF, Mood.FOR) and not self._sentence.block.states
        until = self._where.sentence if is_local else FOREVER
        return Note(self._where, until, place.mood in _INTRODUCING and not self.said.is_negated)

    def _describe(self, place: Place, found: Statement, formulas: Sequence[Expr]) -> set[int]:
        text, used = self._sentence.text, set()
        for subject in found.subjects:
            note = subject.note
            if descriptions.is_described(text, place.at):
                reading = descriptions.Reading(subject.symbol, note)
                used |= descriptions.describe(reading, text, place.at, formulas)
                found.formulas += [(each, subject.guards) for each in reading.formulas]
            elif found.is_mention and not place.is_general:
                note.introduces = False
                is_object = _AS_AN_OBJECT.search(text, max(place.at - 12, 0), place.at)
                note.doubt = Doubt.NAMED if is_object else Doubt.LOOSE
            if found.is_mention and not note.kind and subject.symbol.name[:1].isupper():
                note.kind = "matrix" if _OF_MATRICES.search(text) else ""
            if note.is_random is None and note.kind == "number" and place.mood.supposes:
                note.is_random = False if note.introduces and not subject.guards else None
            if descriptions.VARYING.search(text) and plain_letter(subject.symbol.letter) in "CcK":
                note.doubt = Doubt.VARYING
        return used

    def _generalise(self, found: Statement) -> None:
        names = [each for each in found.subjects if each.symbol.is_name]
        self.said.general += [each.symbol for each in names]
        self.said.guards += [formula for formula, guards in found.formulas if not guards]
        self.said.guards += [Expr("whole", [each.symbol]) for each in names if each.note.whole]

    def _keep(self, place: Place, formula: Expr, found: Statement) -> None:
        mood, is_negated = place.mood, self.said.is_negated
        is_conclusion = self._in_statement and not mood.supposes
        if mood is Mood.NONE and self._sentence.block.kind == "assumption":
            mood = Mood.SUPPOSE
        is_void = is_negated or mood in (Mood.WISH, Mood.EXISTS)
        for subject in found.subjects:
            note = subject.note
            if is_conclusion:  # what a theorem claims of a letter is not known in its proof
                note.doubt, note.is_complete, note.whole = Doubt.NONE, False, ""
            elif is_void:
                note.doubt, note.is_complete, note.whole = max(note.doubt, Doubt.LOOSE), False, ""
            self._record.notes[subject.symbol.letter].append(note)
        others = formula.letters - {each.symbol.letter for each in found.subjects}
        if not is_conclusion and (found.is_mention or found.is_unread or is_void):
            is_listed = formula.op == "list" and bool(found.subjects)  # the rest are its indices
            is_named = found.is_mention and (
                is_listed or not descriptions.has_predicate(self._sentence.text, place.at)
            )
            self._doubt(others, Doubt.NAMED if is_named else Doubt.LOOSE)
        if is_void:
            return
        for each, guards in found.formulas:
            is_definition = formula.name in (":=", "=:") or (
                mood in (Mood.LET, Mood.CHOOSE, Mood.WHERE) and is_defining(each)
            )
            # What follows a claim after "where" is a part of it, unless it only gives a range.
            is_supposed = mood.supposes and (mood is not Mood.WHERE or _is_a_range(each))
            kind: FactKind = "hypothesis" if is_supposed else "stated result"
            nodes = each.nodes or formula.nodes
            text = written(formula.nodes) if each.nodes else self._clause(place)
            fact = self.fact(
                each, "definition" if is_definition else kind, place, place_of(nodes).span, text
            )
            fact.general += (EACH,) * bool(guards)
            fact.guards += guards
            self._record.add(fact)

    def _clause(self, place: Place) -> str:
        """The words that a fact was read from."""
        text, formulas = self._sentence.text, self._sentence.formulas
        start = max(text.rfind(each, 0, place.at) for each in (",", ":", DISPLAY)) + 1
        start = text.find(" ", place.at - 40) if place.at - start > 40 else start
        end = _END_OF_CLAUSE.search(text[: place.at + 90], place.at)
        own = iter(formulas[text.count(INLINE, 0, start) + text.count(DISPLAY, 0, start) :])
        words = text[start : end.start() if end else len(text)].replace(REFERENCE, "…")
        return re.sub(INLINE, lambda _: f"${_source(next(own))}$", words).strip()

    def fact(self, formula: Expr, kind: FactKind, place: Place, span: Span, text: str) -> Fact:
        """One that this sentence states at that place. The caller records it."""
        said, where = self.said, self._where
        fact = Fact(
            formula, kind, Where(where.sentence, where.block, self._record.count), span, text
        )
        if not place.is_general:
            fact.general = tuple(each for each in said.general if each.letter in formula.letters)
            own = {each.letter for each in fact.general}
            fact.guards = tuple(each for each in said.guards if each.letters & own)
        is_local = place.mood in (Mood.IF, Mood.FOR) and not where.block.states
        is_under_if = (
            any(each.mood is Mood.IF for each in said.places) and place.mood is not Mood.IF
        )
        if is_local or (is_under_if and not where.block.states):
            fact.until = where.sentence
        is_pinned = formula.name == "!=" or (formula.name == "=" and _is_simple(formula.args[1]))
        fact.is_a_case = (is_pinned and formula.args[0].is_name) or place.mood is Mood.IF
        fact.is_a_case &= not where.block.states
        fact.is_conclusion = self._in_statement and kind == "stated result"
        said.facts.append(fact)
        return fact

    def _doubt(self, letters: Iterable[str], doubt: Doubt) -> None:
        for letter in letters:
            self._record.notes[letter].append(Note(self._where, doubt=doubt))

    def _join_independent(self) -> None:
        """ "Let U and V be independent" is one fact."""
        own = [f for f in self.said.facts if f.formula.name == "independent" and not f.general]
        for fact in own[len(own) > 1 :]:
            fact.void_after = -1
        if own[1:]:
            own[0].formula = Expr("property", [f.formula.args[0] for f in own], "independent")


def _source(formula: Sequence[Node] | Written) -> str:
    return "" if isinstance(formula, Written) else written(formula)


def _is_a_range(formula: Expr) -> bool:
    is_bare = all(
        part.op in ("relation", "symbol", "number", "neg", "or") for part in formula.parts
    )
    return formula.op == "property" or (
        is_bare and len({x.name for x in formula.args if x.letters}) == 1
    )


def _is_simple(value: Expr) -> bool:
    return not value.letters or value.op == "symbol"


def is_defining(link: Expr) -> bool:
    """Whether its left side is a name, perhaps with parameters, that its right side lacks."""
    if link.op != "relation" or link.name != "=":
        return False
    left, right = link.args
    if left.op == "call" and left.name != "infix":
        is_plain = all(each.op in ("symbol", "number", "list") for each in left.args[1:])
        return is_plain and not re.match(r"\\nabla|.*KL", left.letter) and left not in right.parts
    return left.op == "symbol" and left not in right.parts
