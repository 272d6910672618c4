"""Checks a paper's steps in rounds: each by itself, then the repairs, then what leant on a slip."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace

from whp.check.papers import steps
from whp.check.papers.solving import Brief, Question, Solver
from whp.paper.displays import Link
from whp.paper.lemmas import slips
from whp.paper.lemmas.lemma import Inexact, lemma_of
from whp.paper.lemmas.respelling import respelt
from whp.paper.lemmas.stated import Lemma
from whp.paper.reading import Paper
from whp.paper.text.notes import Doubt, Fact
from whp.results.outcomes import Outcome, Progress
from whp.results.source import InputError
from whp.results.verdicts import StepResult, TheoremResult, Verdict

_MOST_ROUNDS = 4


class Rounds:
    def __init__(self, paper: Paper, solver: Solver) -> None:
        self._paper, self._solver = paper, solver
        self.lemmas: dict[Link, Lemma] = {}
        self.results: dict[Link, StepResult] = {}
        self.unread: dict[Link, InputError] = {}
        self.outcomes: dict[Link, Outcome] = {}
        self._support: dict[Link, set[Fact]] = {}
        self._slips: dict[Link, StepResult] = {}

    def check(self, links: Sequence[Link]) -> Generator[Progress, None, None]:
        """Fills `results`, also for the earlier steps that their proofs use."""
        for _ in range(_MOST_ROUNDS):
            if not links:
                break
            for link in links:
                self._state(link)
            lemmas = [self.lemmas[link] for link in links if link in self.lemmas]
            yield from self._solver.solve(map(_question, lemmas))
            while mended := list(filter(self._drops_a_fact, lemmas)):
                yield from self._solver.solve(map(_question, mended))
            yield from self._widen([lemma for lemma in lemmas if lemma.is_cut])
            for lemma in lemmas:
                self._note(self.lemmas[lemma.link])
            yield from self._repair((yield from self._failing(links)))
            links = list(dict.fromkeys(self._unsettled()))
        for link in sorted(self.outcomes, key=lambda link: link.order):
            self.results[link] = self._slips.get(link) or self._result(link)

    def _state(self, link: Link, whole: bool = False) -> None:
        self.lemmas.pop(link, None)
        self.outcomes.pop(link, None)
        try:
            self.lemmas[link] = lemma_of(self._paper, link, self._slips.keys(), whole)
        except Inexact as reason:
            self.results[link] = StepResult(link.span, Verdict.OPEN, link.written, str(reason))
        except InputError as fault:
            self._give_up(link, fault)

    def _drops_a_fact(self, lemma: Lemma) -> bool:
        """One that the language cannot state, such as a sum with a random end in a property."""
        answer = self._solver.answers[_question(lemma)]
        where = answer.span if isinstance(answer, InputError) else answer.result.where
        if lemma.is_declared or not (where and (culprit := lemma.assumption_at(where.line))):
            return False
        lemma.assumptions.remove(culprit)
        lemma.doubts = dict.fromkeys(lemma.doubts, Doubt.LOOSE) | {
            x: d for x, d in lemma.doubts.items() if d > Doubt.LOOSE
        }
        lemma.write()
        return True

    def _give_up(self, link: Link, fault: InputError) -> None:
        self.unread[link] = fault
        self.results[link] = steps.not_read(link.span, fault, link.written)

    def _note(self, lemma: Lemma) -> None:
        answer = self._solver.answers[_question(lemma)]
        if isinstance(answer, InputError):
            self._give_up(lemma.link, InputError(lemma.link.span, lemma.spelt(answer.message)))
        else:
            self.outcomes[lemma.link] = answer

    def _is_proved(self, question: Question) -> bool:
        answer = self._solver.answers[question]
        return isinstance(answer, Outcome) and answer.result.verdict is Verdict.PROVED

    def _widen(self, lemmas: Sequence[Lemma]) -> Iterator[Progress]:
        """Give all of their assumptions to the steps that the nearest do not prove.

        The rest could still be undefined or contradict each other, which is checked once for all.
        """
        audits: dict[Lemma, Question] = {}
        covered: list[tuple[set[object], Question]] = []
        for lemma in reversed(lemmas):
            facts: set[object] = {each.premise.fact for each in lemma.assumptions if each.premise}
            if not any(facts <= seen for seen, _ in covered):
                whole = lemma_of(self._paper, lemma.link, whole=True)
                text = "\n".join(replace(whole, claim="0 = 0").lines())
                own = {each.premise.fact for each in whole.assumptions if each.premise}
                covered.append((facts | own, Question(text)))
            audits[lemma] = next(question for seen, question in covered if facts <= seen)
        yield from self._solver.solve(question for _, question in covered)
        again = [
            x for x in lemmas if not (self._is_proved(_question(x)) and self._is_proved(audits[x]))
        ]
        for lemma in again:
            self.lemmas[lemma.link] = lemma_of(self._paper, lemma.link, whole=True)
        yield from self._solver.solve(_question(self.lemmas[lemma.link]) for lemma in again)

    def _failing(self, links: Sequence[Link]) -> Generator[Progress, None, list[Link]]:
        """A step that could have a repair gets a longer search for a witness."""
        verdicts = {x: self.outcomes[x].result.verdict for x in links if x in self.outcomes}
        again = {
            link: Question(self.lemmas[link].text, Brief("repair"))
            for link, verdict in verdicts.items()
            if verdict is Verdict.OPEN and _is_suspect(self.lemmas[link])
        }
        yield from self._solver.solve(again.values())
        for link, question in again.items():
            if isinstance(answer := self._solver.answers[question], Outcome):
                verdicts[link] = answer.result.verdict
        return [link for link, verdict in verdicts.items() if verdict is Verdict.REFUTED]

    def _repair(self, links: Sequence[Link]) -> Iterator[Progress]:
        edits = {link: slips.repairs(self.lemmas[link]) for link in links}
        questions: dict[Link, Question] = {}
        for link, found in edits.items():
            haves = (f"have edit_{at}: {text}" for at, (_, text) in enumerate(found))
            text = "\n".join(self.lemmas[link].lines(["proof", *haves, "qed"]))
            questions |= {link: Question(text, Brief("repair"))} if found else {}
        yield from self._solver.solve(questions.values())
        for link in links:
            lemma, result = self.lemmas[link], self._result(link)
            answer = self._solver.answers[questions[link]] if link in questions else None
            if isinstance(answer, Outcome) and answer.result.witness and not lemma.is_declared:
                result = steps.failed(lemma, answer.result)
                self.outcomes[link] = replace(
                    answer, result=replace(answer.result, verdict=Verdict.REFUTED)
                )
            if isinstance(answer, Outcome) and answer.result.verdict is Verdict.PROVED:
                edit = edits[link][int(str(answer.result.suggestion).partition("_")[2])][0]
                repair = " ".join(respelt(each, edit.nodes, edit.text) for each in link.pieces)
                if lemma.is_declared:
                    result = replace(result, repair=repair if result.is_alarm else None)
                elif slips.stands(lemma, edit, steps.used(lemma, answer.result)):
                    result = steps.repaired(lemma, answer.result, repair)
            if result.is_alarm:
                self._slips[link] = result

    def _unsettled(self) -> Iterator[Link]:
        """The steps that were given a slip for a fact, and those that are used but unchecked."""
        for link, outcome in self.outcomes.items():
            lemma = self.lemmas[link]
            is_proved = outcome.result.verdict is Verdict.PROVED
            for each in steps.used(lemma, outcome.result) if is_proved else lemma.assumptions:
                for source in each.premise.fact.links if each.premise else ():
                    if source in self._slips and link not in self._slips:
                        yield link
                    elif is_proved and isinstance(source, Link) and not self._has_met(source):
                        yield source

    def _has_met(self, link: Link) -> bool:
        return link in self.outcomes or link in self.results

    def _result(self, link: Link) -> StepResult:
        lemma, found = self.lemmas[link], self.outcomes[link].result
        if lemma.is_declared:
            return steps.declared(lemma, found)
        if found.verdict is not Verdict.PROVED:
            return steps.failed(lemma, found)
        if _leans_on(lemma, found, self._slips):
            return steps.left_open(lemma, "it follows only from a step that fails")
        support = self._support[link] = set()
        for fact in (each.premise.fact for each in steps.used(lemma, found) if each.premise):
            earlier = (self._support.get(x, set()) for x in fact.links if isinstance(x, Link))
            support.update([fact] * (not fact.links), *earlier)
        return steps.checked(lemma, found, self.results, self._support)


def _leans_on(lemma: Lemma, found: TheoremResult, failed: dict[Link, StepResult]) -> bool:
    facts = (each.premise.fact for each in steps.used(lemma, found) if each.premise)
    return any(link in failed for fact in facts for link in fact.links)


def _is_suspect(lemma: Lemma) -> bool:
    is_clear = lemma.doubt < Doubt.LOOSE or lemma.goal.name == "="
    return is_clear and not lemma.is_declared and any(slips.candidates(lemma))


def _question(lemma: Lemma) -> Question:
    if lemma.is_declared:
        return Question(lemma.text)
    if lemma.lacks_a_fact:
        return Question(lemma.text, Brief("glance"))
    is_promising = lemma.link.names_a_result or lemma.doubt < Doubt.LOOSE
    return Question(lemma.text, Brief("thorough" if is_promising else "usual"))
