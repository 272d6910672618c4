"""Goes through a paper once, and finds its displays, its facts and what its letters are."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from whp.paper import displays
from whp.paper.declared import set_prose_aside
from whp.paper.displays import Display, Link
from whp.paper.formulas import chains, parser
from whp.paper.formulas.cursor import Setting, Unreadable
from whp.paper.formulas.shapes import Shape, Shapes
from whp.paper.formulas.tree import EXACT, Expr, plain_letter, written
from whp.paper.formulas.usage import Usage
from whp.paper.recording import record_chain
from whp.paper.text import cues
from whp.paper.text.blocks import Block
from whp.paper.text.comments import Comments
from whp.paper.text.cues import Mood, Place
from whp.paper.text.habits import Habits
from whp.paper.text.notes import Doubt, Fact, Note, Record, Where
from whp.paper.text.prose import Said, SentenceReader, is_defining
from whp.paper.text.sentences import Sentence, Splitter, aside
from whp.results.source import InputError
from whp.syntax.tex.inputs import Inputs
from whp.syntax.tex.layout import lay_out
from whp.syntax.tex.nodes import TEXT, Node
from whp.syntax.tex.scanner import Scanner, Written
from whp.syntax.tex.tokens import joined

_MOST_NESTED_PARTS = 3
_EXTREMA = ("min", "max", r"\sup", r"\inf", r"\arg", TEXT)
_PROVES = re.compile(r"\bprov(e|es|ing)\b|\bproof\b|\bestablish", re.IGNORECASE)


@dataclass(slots=True)
class Paper:
    file: str
    displays: list[Display] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)  # by the name in a span
    record: Record = field(default_factory=Record)
    labelled: dict[str, Block] = field(default_factory=dict)
    shapes: dict[tuple[Block, str], Shape] = field(default_factory=dict)  # as a section uses a slot
    habits: Habits = field(default_factory=Habits)


def read_paper(name: str, levels: int = _MOST_NESTED_PARTS) -> Paper:
    """A part is read within the paper that inputs it. Raises `InputError` if it does not open."""
    inputs = Inputs(name)
    if (whole := inputs.whole()) and levels:
        paper, own = read_paper(os.path.relpath(whole), levels - 1), os.path.realpath(name)
        files = {each for each in paper.texts if os.path.realpath(each) == own}
        paper.displays = [each for each in paper.displays if each.span.file in files]
        if paper.displays:
            paper.errors = [each for each in paper.errors if each.span.file in files]
            paper.file = paper.displays[0].span.file
            return paper
    splitter, scanner = Splitter(), Scanner(inputs)
    sentences = splitter.split(scanner.scan())
    texts = {file.name: file.text for file in inputs.files.values()}
    paper = Paper(name, [], splitter.errors, texts, labelled=splitter.blocks.labelled)
    paper.record.is_partial = bool(splitter.errors or whole or inputs.says_it_is_a_part)
    for text in scanner.passed_over:
        paper.record.mentions.update(re.findall(r"\\[A-Za-z]+|[A-Za-z]", text))
    paper.habits = Habits.of(texts.values())
    _Reader(paper, sentences).read()
    set_prose_aside(paper.displays)
    return paper


class _Reader:
    def __init__(self, paper: Paper, sentences: Sequence[Sentence]) -> None:
        self._paper, self._record, self._sentences = paper, paper.record, sentences
        self._comments = Comments()
        self._runs: dict[int, list[chains.Run] | InputError] = {}
        self._usages: dict[object, Usage] = defaultdict(Usage)
        self._supposed: list[Fact] = []  # in running text, and still firm
        self._has_cases: Block | None = None
        self._references: list[str] = []  # of the sentence before

    def read(self) -> None:
        for sentence in self._sentences:
            self._survey(sentence)
        mood = Mood.NONE
        for at, sentence in enumerate(self._sentences):
            for comment in sentence.comments:
                try:
                    self._comments.obey(comment)
                except InputError as error:
                    self._paper.errors.append(error)
            where = Where(at, sentence.block)
            self._end_suppositions(sentence, at)
            sentence.block.argues_by_contradiction |= sentence.block.kind != "section" and bool(
                cues.CONTRADICTION.search(sentence.text)
            )
            mood = self._sentence(sentence, where, mood if sentence.goes_on else Mood.NONE)
            self._references = sentence.references

    def _survey(self, sentence: Sentence) -> None:
        for formula in sentence.formulas:
            usage = self._usages[sentence]
            if not isinstance(formula, Written):
                usage.add(formula)
                continue
            try:
                if formula.fault:
                    raise formula.fault
                is_gathered = any(x.text == r"\begin{gathered}" for x in formula.tokens[:9])
                layout = "gather" if is_gathered else formula.environment
                runs = self._runs[id(formula)] = chains.runs(lay_out(formula.tokens), layout)
                for side in (side for run in runs for side in run.sides):
                    usage.add(side, is_term=True)
                for run in filter(lambda run: run.relations, runs):
                    usage.counted |= _counted([*run.sides[0], run.relations[0]])
            except InputError as error:
                self._runs[id(formula)] = error.with_traceback(None)
        if sentence.formulas:
            self._usages[sentence.section].update(self._usages[sentence])
            self._usages[None].update(self._usages[sentence])

    def _setting(self, sentence: Sentence, where: Where) -> Setting:
        def kind_of(letter: str) -> str:
            return self._comments.era.kind_of(letter) or self._record.kind_at(letter, where)

        usages = [self._usages[each] for each in (sentence, sentence.section, None)]
        return Setting(kind_of, usages, self._comments.era.unknowns)

    def _end_suppositions(self, sentence: Sentence, at: int) -> None:
        """One in running text is firm to the end of its paragraph, and void in the next case."""
        is_new_case = sentence.starts_case or cues.NEW_CASE.search(sentence.text)
        if is_new_case and (sentence.block.kind != "section" or "ase" in sentence.text):
            self._has_cases = sentence.block
        if is_new_case or (at and self._sentences[at - 1].paragraph != sentence.paragraph):
            for fact in self._supposed:
                fact.until = min(fact.until, at - 1)
                if is_new_case and fact.where.block is sentence.block:
                    fact.void_after = at - 1
            self._supposed = [] if is_new_case else self._supposed[-50:]

    def _inline(self, nodes: Sequence[Node], setting: Setting) -> Expr:
        try:
            setting.guesses, setting.bound = [], []
            found = parser.read(nodes, setting)
        except (Unreadable, InputError):
            found = Expr("relation", [parser.opaque(nodes)] * 2, "unread", nodes)
        if found.op == "constant":  # a sentence about `e` or `\pi` makes it a variable
            found = parser.opaque(nodes).args[0] if parser.opaque(nodes).args else found
        self._record.mentions.update(set(map(plain_letter, found.letters)))
        return found

    def _prose(
        self, sentence: Sentence, where: Where, mood: Mood, host: Sentence
    ) -> SentenceReader:
        setting, reader = (
            self._setting(host, where),
            SentenceReader(self._record, sentence, where, mood),
        )
        formulas = [
            Expr("display") if isinstance(each, Written) else self._inline(each, setting)
            for each in sentence.formulas
        ]
        reader.read(formulas)
        return reader

    def _sentence(self, sentence: Sentence, where: Where, mood: Mood) -> Mood:
        if not sentence.formulas and len(sentence.text) > 60:
            return Mood.NONE
        reader = self._prose(sentence, where, mood, sentence)
        said = reader.said
        for place, formula in zip(said.places, sentence.formulas, strict=False):
            if isinstance(formula, Written):
                self._display(formula, sentence, where, reader, place)
        is_a_case = any(each.mood in (Mood.IF, Mood.SUPPOSE) for each in said.places)
        is_a_case |= sentence.block is self._has_cases
        if is_a_case and not sentence.block.states:
            self._supposed += [f for f in said.facts if f.kind == "hypothesis" or f.is_a_case]
        return said.mood

    def _display(
        self,
        source: Written,
        sentence: Sentence,
        where: Where,
        reader: SentenceReader,
        place: Place,
    ) -> None:
        latex, era = joined(token.text for token in source.tokens), self._comments.era
        display = Display(
            source.opener.span, latex, source.environment, sentence, self._comments.view
        )
        display.labels = re.findall(r"\\label\{([^{}]*)\}", latex)
        self._paper.displays.append(display)
        display.is_skipped, self._comments.skips_next = self._comments.skips_next, False
        runs = self._runs[id(source)]
        if era.broken:
            message = f"the comment at {era.broken.file}:{era.broken.line} was not read"
            runs = InputError(
                display.span, f"{message}, and may bear on this display", "mend it first"
            )
        if isinstance(runs, InputError) or display.is_skipped or not runs:
            if not display.is_skipped:
                display.fault = runs if isinstance(runs, InputError) else _empty(display)
            display.why_given = "" if era.broken else displays.why_given(sentence, place, ())
            for letter in set(re.findall(r"\\[A-Za-z]+|[A-Za-z]", latex)):
                self._record.mentions[plain_letter(letter)] += 1
                self._record.notes[letter].append(Note(where, doubt=Doubt.LOOSE))
            return
        self._chains(display, runs, where, reader, place)
        self._finish(display, where)

    def _chains(
        self,
        display: Display,
        runs: Sequence[chains.Run],
        where: Where,
        reader: SentenceReader,
        place: Place,
    ) -> None:
        sentence, is_a_problem = display.sentence, False
        before: list[Link] = []
        letters: set[str] = set()
        for run in runs:
            try:
                setting = self._setting(sentence, where)
                chain = displays.chain_of(run, setting, display, where)
            except InputError as error:
                display.fault = display.fault or error
                continue
            letters.update(() if chain else parser.opaque(run.sides[0]).letters)
            self._record.mentions.update(map(plain_letter, setting.labelled))
            asides = [
                self._aside(nodes, chain[max(at, 0) :][:1] or chain, sentence, where)
                for at, nodes in run.asides.items()
                if nodes
            ]
            is_a_problem |= not chain and any(node.text in _EXTREMA for node in run.sides[0][:2])
            for link in chain:
                why = "it states a problem" if is_a_problem else self._why_given(link, place)
                link.is_step, display.why_given = not why, display.why_given or why
            if run.joined_by and (step := displays.implied(before, run.joined_by, chain)):
                step.is_step, step.chain = any(link.is_step for link in chain), [step]
                for link in (*before, *chain):
                    link.is_step = False
                display.chains.append([step])
            display.chains.append(before := chain)
            if not any(each.joined_by for each in runs):  # either end of an arrow may be false
                record_chain(self._record, chain, reader, place, asides)
        letters.update(*(formula.letters for formula in display.formulas))
        self._record.mentions.update(set(map(plain_letter, letters)))

    def _aside(
        self, nodes: Sequence[Node], links: Sequence[Link], host: Sentence, where: Where
    ) -> Said:
        sentence = aside(nodes, host)
        said = self._prose(sentence, where, Mood.NONE, host).said
        for fact in said.facts:
            fact.until = min(fact.until, where.sentence)
        for link in links:
            link.facts += said.facts
            link.references += sentence.references
            found = cues.HEDGE.search(sentence.text) or cues.NEGATION.search(sentence.text)
            is_condition = any(each.mood.supposes for each in said.places) and not said.facts
            if found or is_condition or sentence.text in ("!", "?"):
                link.hedge = found[0] if found else written(nodes)
            link.names_a_result |= bool(cues.NAMES_A_RESULT.search(sentence.text))
            link.is_beside_words |= (
                bool(re.search(r"[A-Za-z]{2}", sentence.text)) and not said.places
            )
        return said

    def _why_given(self, link: Link, place: Place) -> str:
        formula, sentence, is_first = link.formula, link.display.sentence, link is link.chain[0]
        name = formula.name if formula else "="
        if why := displays.why_given(sentence, place, link.chain):
            return why
        if name in (":=", "=:") or (name == r"\equiv" and is_first):
            return displays.DEFINITION
        if name not in EXACT and not displays.APPROXIMATE.fullmatch(name):
            return "it compares no numbers"
        if formula and is_first and is_defining(formula):
            is_new = self._is_new(formula.args[0], link)
            return displays.DEFINITION * displays.is_definition(link, place, is_new)
        is_chosen = place.mood is Mood.CHOOSE and not link.is_inner
        return "it states a problem" if is_chosen and cues.DEFINING.search(sentence.text) else ""

    def _is_new(self, name: Expr, link: Link) -> bool:
        if link.display.comments.declaration(name):
            return False
        facts = self._record.facts_near(name.letter, link.where.sentence)
        return not any(
            f.defines == name.letter and link.where.sees(f.where, f.until) for f in facts
        )

    def _finish(self, display: Display, where: Where) -> None:
        sentence, at = display.sentence, where.sentence
        after = self._sentences[at + 1].references if at + 1 < len(self._sentences) else []
        cited = (
            []
            if _PROVES.search(sentence.text)
            else [*sentence.references, *self._references, *after]
        )
        hedge = self._hedge(sentence, at)
        for link in display.links:
            link.hedge = link.hedge or hedge
            link.references += cited
            link.names_a_result |= not link.facts and bool(
                cues.NAMES_A_RESULT.search(sentence.text)
            )
            display.fault = display.fault or link.fault
        shapes = Shapes(lambda _: (None, False))
        shapes.infer(display.formulas, defaults=False)
        for name, shape in shapes.known.items():
            self._paper.shapes.setdefault((sentence.section, name), shape)
        if not display.links:
            display.why_given = "it has no relation"

    def _hedge(self, sentence: Sentence, at: int) -> str:
        """Words that may limit what its displays claim."""
        found = cues.HEDGE.search(sentence.text) or cues.NEGATION.search(sentence.text)
        for place, each in enumerate(self._sentences[max(at - 4, 0) : at + 3], max(at - 4, 0)):
            if each.paragraph == sentence.paragraph or each.block is sentence.block:
                found = found or cues.CONTRADICTION.search(each.text)
                found = found or (cues.OTHER_CASE.search(each.text) if place <= at else None)
        return found[0] if found else ""


def _counted(row: Sequence[Node]) -> set[str]:
    (usage := Usage()).add(row)
    return usage.counted


def _empty(display: Display) -> InputError:
    return InputError(display.span, "this display is empty", "put `% whp: skip` before it")
