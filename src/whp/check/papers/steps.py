"""The verdict on one step of a paper, from that on its lemma, in the author's own terms."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace

from whp.paper.displays import Link
from whp.paper.lemmas import slips
from whp.paper.lemmas.stated import Assumption, Lemma
from whp.paper.text.notes import Fact
from whp.results.source import InputError, Span
from whp.results.verdicts import FactUsed, StepResult, TheoremResult, Verdict, Witness

_CHECKED = (Verdict.PROVED, Verdict.CONDITIONAL)
# Conditions of the `.whp` language that mathematics can do without.
_NARROW = frozenset(("binomial", "convergence", "kl", "range"))


def not_read(span: Span, fault: InputError, goal: str = "") -> StepResult:
    message = "\n".join(filter(None, [f"not read: {fault.message}", fault.fix]))
    return StepResult(span, Verdict.OPEN, goal, message)


def left_open(lemma: Lemma, message: str) -> StepResult:
    link, reading = lemma.link, lemma.writer.variables.filled(lemma.claim)
    return StepResult(link.span, Verdict.OPEN, link.written, message, reading=reading)


def used(lemma: Lemma, found: TheoremResult) -> list[Assumption]:
    return [each for each in lemma.assumptions if each.label in found.uses]


def _facts(assumptions: list[Assumption]) -> tuple[FactUsed, ...]:
    facts = dict.fromkeys(each.premise.fact for each in assumptions if each.premise)
    return tuple(dict.fromkeys(FactUsed(fact.text, fact.span, fact.kind) for fact in facts))


def checked(
    lemma: Lemma,
    found: TheoremResult,
    earlier: Mapping[Link, StepResult],
    support: Mapping[Link, Set[Fact]],
) -> StepResult:
    """Of a lemma that was proved. `support` has the facts that each earlier step rests on."""
    conditions = [*lemma.guesses, *(f"`{_brief(lemma.spelt(each))}`" for each in found.granted)]
    for each in used(lemma, found):
        if each.premise is None:
            conditions += each.guesses or [f"`{lemma.spelt(_of_a_family(each.text))}`"]
            continue
        fact, proviso = each.premise.fact, each.premise.proviso
        verdicts = [earlier[x].verdict for x in fact.links if isinstance(x, Link) and x in earlier]
        is_shown = len(verdicts) == len(fact.links) and all(v in _CHECKED for v in verdicts)
        if fact.links and not is_shown and fact.formula == lemma.link.formula:
            return left_open(lemma, f"it repeats the step at line {fact.span.line}")
        place = f"the {fact.kind} at line {fact.span.line}".replace("earlier ", "")
        if proviso:
            conditions.append(f"{place} {proviso}")
        if fact.kind == "stated result" or not is_shown:
            conditions += [place] * (not proviso or bool(fact.links))
        elif Verdict.CONDITIONAL in verdicts:
            conditions.append(f"the conditions of {place}")
        supposed = (own for x in fact.links if isinstance(x, Link) for own in support.get(x, ()))
        if not all(map(lemma.scope.is_firm, supposed)):
            conditions.append(f"the hypotheses of {place} still hold")
        conditions += [x for x in each.guesses if not _is_among(x, conditions)]
    conditions = list(dict.fromkeys(conditions))
    return replace(
        left_open(lemma, f"rests on: {'; '.join(conditions)}" * bool(conditions)),
        verdict=Verdict.CONDITIONAL if conditions else Verdict.PROVED,
        facts=_facts(used(lemma, found)),
        conditions=tuple(conditions),
    )


def _is_among(clause: str, conditions: Sequence[str]) -> bool:
    """As "`x` is a vector" is, after "`x`, `y` are vectors"."""
    names, kind = set(re.findall("`.*?`", clause)), clause.split()[-1][:5]
    said = (each for each in conditions if each.split()[-1][:5] == kind)
    return bool(names) and names <= {name for each in said for name in re.findall("`.*?`", each)}


def _of_a_family(sign: str) -> str:
    return re.sub(r"forall .*? : real, (\S+)\(.*\)", r"\1", sign)


def _brief(text: str) -> str:
    return text if len(text) < 160 else f"{text[:150]}…"


def failed(lemma: Lemma, found: TheoremResult) -> StepResult:
    """Of a lemma that was not proved, and may have a witness."""
    if found.witness is None:
        return left_open(lemma, found.message)
    result = replace(left_open(lemma, "this is false"), witness=_witness(lemma, found.witness))
    if why := slips.why_unrefuted(lemma):
        return replace(result, message=f"it fails for some values, but {why}")
    return replace(result, verdict=Verdict.REFUTED)


def repaired(lemma: Lemma, found: TheoremResult, repair: str) -> StepResult:
    result = replace(failed(lemma, found), repair=repair, facts=_facts(used(lemma, found)))
    if result.verdict is Verdict.REFUTED:
        return result
    return replace(
        result, message="it fails under all that was read, and one edit makes it provable"
    )


def declared(lemma: Lemma, found: TheoremResult) -> StepResult:
    """Of a lemma all of whose letters comments declare. Nothing is granted to it."""
    message = lemma.spelt(found.message).replace("the statement is false", "this is false")
    spot = found.spot_check
    if spot and spot.disagreement:
        spot = replace(spot, disagreement=_witness(lemma, spot.disagreement))
    result = replace(
        left_open(lemma, message),
        verdict=found.verdict,
        witness=found.witness and _witness(lemma, found.witness),
        spot_check=spot,
        suggestion=found.suggestion and lemma.spelt(found.suggestion),
        trace=found.trace,
        breaks=found.breaks,
    )
    culprit = found.where and lemma.assumption_at(found.where.line)
    if culprit and culprit.premise:
        place = f"{culprit.premise.fact.span.file}:{culprit.premise.fact.span.line}"
        result = replace(result, message=f"{message}\nthis comes from the comment at {place}")
    if found.verdict is Verdict.PROVED and lemma.guesses:
        return checked(lemma, found, {}, {})
    if found.verdict is Verdict.UNDEFINED and found.breaks in _NARROW | lemma.account.narrowed:
        message = f"this may have a meaning that whp does not model: for whp, {message}"
        return replace(result, verdict=Verdict.OPEN, message=message)
    if result.is_alarm and (why := slips.why_unrefuted(lemma)):
        state = "fails" if found.verdict is Verdict.REFUTED else f"is undefined ({message})"
        return replace(
            result, verdict=Verdict.OPEN, message=f"it {state} for some values, but {why}"
        )
    return result


def _witness(lemma: Lemma, found: Witness) -> Witness:
    spellings = lemma.writer.variables.spellings
    values = {spellings.get(name, name): value for name, value in found.values.items()}
    return Witness(values, lemma.spelt(found.detail))
