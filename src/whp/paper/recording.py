"""Records the links of a chain as facts for what follows."""

from __future__ import annotations

from collections.abc import Sequence

from whp.paper import displays
from whp.paper.displays import Link
from whp.paper.formulas.tree import Expr, written
from whp.paper.text.cues import Mood, Place
from whp.paper.text.notes import Doubt, FactKind, Note, Record
from whp.paper.text.prose import Said, SentenceReader, is_defining
from whp.paper.text.statements import statement


def record_chain(
    record: Record,
    chain: Sequence[Link],
    reader: SentenceReader,
    place: Place,
    asides: Sequence[Said],
) -> None:
    found = [(link.formula, [link]) for link in chain if link.formula]
    found += [(ends, list(links)) for ends, links in displays.ends_of(chain)]
    is_void = place.mood is Mood.WISH or reader.said.is_negated
    for formula, links in found:
        where, kind = links[0].where, _kind(formula, links, place.mood)
        read = statement(formula, Note(where))
        is_unused = is_void and kind in ("hypothesis", "stated result")
        is_conclusion = where.block.kind == "theorem" and kind == "stated result"
        if (read.is_unread or is_unused) and not is_conclusion:
            for letter in formula.letters:
                record.notes[letter].append(Note(where, doubt=Doubt.LOOSE))
        if is_unused:
            continue
        for subject in read.subjects if kind in ("definition", "hypothesis") else ():
            subject.note.introduces = kind == "definition" and _is_whole(subject.symbol)
            record.notes[subject.symbol.letter].append(subject.note)
        for each, _ in read.formulas:
            fact = reader.fact(each, kind, place, links[-1].span, _text(formula, links))
            fact.links = tuple(link for link in links if link.is_step)
            fact.labels = links[0].display.labels
            for own in asides:
                fact.general += tuple(x for x in own.general if x.letter in each.letters)
                fact.guards += tuple(own.guards)
            is_limited = any(
                p.mood.supposes and not p.is_general for own in asides for p in own.places
            )
            is_limited |= not fact.links and any(
                link.guesses or link.is_beside_words for link in links
            )
            fact.until = where.sentence - 1 if is_limited else fact.until
            record.add(fact)


def _kind(formula: Expr, links: Sequence[Link], mood: Mood) -> FactKind:
    block, display = links[0].where.block, links[0].display
    if any(link.is_step for link in links):
        return "earlier step"
    is_supposed = (mood.supposes and mood is not Mood.WHERE) or block.kind == "assumption"
    may_define = mood.supposes or block.kind in ("definition", "assumption")
    may_define |= display.why_given == displays.DEFINITION
    if formula.name in (":=", "=:") or (may_define and is_defining(formula) and not links[1:]):
        return "definition"
    is_first = links == [links[0].chain[0]] or mood is not Mood.LET
    return "hypothesis" if is_supposed and is_first else "stated result"


def _is_whole(name: Expr) -> bool:
    """Whether to define it is to define its letter anew, and not one value of that."""
    parameters = name.args[1:] if name.op == "call" else ()
    return name.is_name or (bool(parameters) and all(each.is_name for each in parameters))


def _text(formula: Expr, links: Sequence[Link]) -> str:
    if not links[1:]:
        return links[0].written
    return rf"{written(formula.args[0].nodes)} \dots {written(links[-1].pieces[-1])}"
