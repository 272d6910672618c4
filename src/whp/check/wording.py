"""Putting results in the user's own words: their text for a goal, their names in a witness."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice

from whp.elaborate import outline
from whp.elaborate.outline import Claim, Proof
from whp.prove.context import Context
from whp.prove.lookup.fitting import subterms
from whp.results.source import Span
from whp.results.verdicts import TheoremResult
from whp.terms.sorts import Sort
from whp.terms.term import Term, fresh

_OPENING_OF_A_CHAIN = re.compile(r"calc\s*([\w']+\s*:)?")
_RELATION_SIGNS = "<>=!≤≥≠ "
_MOST_READINGS = 64


def with_written_goals(result: TheoremResult, proof: Proof, text: str) -> TheoremResult:
    """Where a step states its goal, that text in place of the term with its defines unfolded."""
    written = dict(_goals(proof, text.split("\n")))
    steps = (replace(step, goal=written.get(step.span, step.goal)) for step in result.steps)
    return replace(result, steps=tuple(steps))


def _goals(proof: Proof, lines: Sequence[str]) -> Iterator[tuple[Span, str]]:
    for step in proof.steps:
        if isinstance(step, outline.Have):
            yield step.span, _text(step.claim.span, lines)
        if isinstance(step, outline.Have | outline.Obtain) and isinstance(step.reason, Proof):
            yield from _goals(step.reason, lines)
        elif isinstance(step, outline.Cases):
            for case in step.cases:
                yield from _goals(case.proof, lines)
        elif isinstance(step, outline.Calc):
            first = step.links[0].span
            opening = replace(step.span, end_line=first.line, end_column=first.column)
            left = _OPENING_OF_A_CHAIN.sub("", _text(opening, lines), count=1).strip()
            for link in step.links:
                rest = _text(link.span, lines)
                yield link.span, f"{left} {rest}"
                left = rest.lstrip(_RELATION_SIGNS)


def _text(span: Span, lines: Sequence[str]) -> str:
    """On one line, and without comments."""
    taken = list(lines[span.line - 1 : span.end_line])
    taken[-1] = taken[-1][: span.end_column - 1]
    taken[0] = taken[0][span.column - 1 :]
    return " ".join(word for line in taken for word in line.partition("#")[0].split())


def opened_by_name(context: Context, formula: Term, claim: Claim) -> tuple[list[Term], Term]:
    """The formula with the claim's variables for its outer `forall`s, and those variables.

    It is the claim's formula or an obligation of it, which has only the `forall`s that it needs.
    """
    theirs: list[Term] = []
    for name, sort in zip(claim.binders, _outer_sorts(claim.formula), strict=False):
        theirs.append(fresh(name, sort, *context.variables, *theirs))
    if not theirs:
        return [], formula
    body, sorts = subterms(_opened(claim.formula, theirs)), list(_outer_sorts(formula))
    readings = [
        list(chosen)
        for count in range(min(len(sorts), len(theirs)), 0, -1)
        for chosen in islice(combinations(theirs, count), _MOST_READINGS)
        if [x.sort for x in chosen] == sorts[:count]
    ]

    def shared(variables: list[Term]) -> int:
        common = body & subterms(_opened(formula, variables))
        return sum(bool(part.args) and not part.free.isdisjoint(variables) for part in common)

    readings.sort(key=shared, reverse=True)
    # A tie means that a name might be put to the wrong variable.
    if not readings or (len(readings) > 1 and shared(readings[0]) == shared(readings[1])):
        return [], formula
    return readings[0], _opened(formula, readings[0])


def _outer_sorts(formula: Term) -> Iterator[Sort]:
    while formula.op in ("forall", "implies"):
        if formula.op == "forall":
            yield formula.args[0].sort.args[0]
        formula = formula.args[-1] if formula.op == "implies" else formula.args[0].args[0]


def _opened(formula: Term, variables: Sequence[Term]) -> Term:
    if not variables:
        return formula
    if formula.op == "implies":
        return formula.with_args((formula.args[0], _opened(formula.args[1], variables)))
    return _opened(formula.args[0](variables[0]), variables[1:])
