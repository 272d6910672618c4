"""Reads LaTeX that is given as text."""

import re
import tempfile
from pathlib import Path

from whp.elaborate.module import Module
from whp.kernel.ring import normal
from whp.paper.lemmas import slips
from whp.paper.lemmas.lemma import Inexact, lemma_of
from whp.paper.reading import read_paper
from whp.results.source import InputError
from whp.syntax.parse import parse


def paper(text, *comments):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "paper.tex")
        file.write_text("".join(f"% whp: {line}\n" for line in comments) + text, "utf-8")
        return read_paper(str(file))


def lemmas_of(read):
    """By chain, and of given links too. All of the paper must be read, with no guess."""
    assert [str(error) for error in read.errors] == []
    assert [str(display.fault) for display in read.displays if display.fault] == []
    chains = [chain for display in read.displays for chain in display.chains if chain]
    assert [guess for chain in chains for link in chain for guess in link.guesses] == []
    return [[lemma_of(read, link) for link in chain] for chain in chains]


def last_lemma(text, *comments):
    return lemmas_of(paper(text, *comments))[-1][-1]


def _joined(lemmas):
    if lemmas[0].goal.op != "relation":
        return lemmas[0].claim
    lefts = [each.writer.term(each.goal.args[0]).text for each in lemmas]
    rests = [each.claim.removeprefix(left) for each, left in zip(lemmas, lefts, strict=True)]
    return lefts[0] + "".join(rests)


def chains_of(read):
    return list(map(_joined, lemmas_of(read)))


def reading(text, *comments):
    return chains_of(paper(text, *comments))


def meaning(claim):
    """The same for two claims about numbers that differ only as the ring's laws allow."""
    names = set(re.findall(r"(?<![\w'])[A-Za-z][\w']*(?![\w'(\[])", claim))
    names -= {"and", "or", "not", "if", "then", "else", "in", "oo", "pi"}
    names -= set(re.findall(r"\[(\w+) in", claim))
    lets = (f"let {x} : {'nat' if x in ('m', 'n', 'k_0') else 'real'}" for x in sorted(names))
    text = "\n".join(["lemma t", *lets, f"show {claim}"])
    return normal(Module(parse(text, "")).statement("t").claim.formula)


def refusal(text, *comments):
    """Why its one display, or a link of that, is not read."""
    read = paper(text, *comments)
    (display,) = read.displays
    found = [display.fault, *(_stated(read, link) for link in display.links)]
    faults = [each for each in found if isinstance(each, InputError)]
    assert faults, found
    return faults[0]


def _stated(read, link):
    try:
        return lemma_of(read, link)
    except (InputError, Inexact) as why_not:
        return why_not


def fate(text, *comments):
    """The worst that befalls a link of its one display. Only one that is "read" may be refuted."""
    read = paper(text, *comments)
    (display,) = read.displays
    assert read.errors == []
    found = [_stated(read, link) for link in display.links]
    if display.fault or any(isinstance(each, InputError) for each in found):
        return "refused"
    if any(isinstance(each, Inexact) for each in found):
        return "inexact"
    if guessed := [each for each in found if each.link.guesses]:
        for each in guessed:
            assert set(each.link.guesses) <= set(each.guesses)
            assert slips.why_unrefuted(each)
            assert slips.repairs(each) == []
        return "guessed"
    if any(x.account.opaque and slips.why_unrefuted(x) for x in found):
        return "opaque"
    return "limited" if any(map(slips.why_unsure, found)) else "read" if found else "given"
