"""Witnesses against `finite(C)` and `countable(C)`, which hold in every finite world."""

from __future__ import annotations

from collections.abc import Sequence

from whp import refute
from whp.check.search.claims import certified_witness
from whp.results.verdicts import Witness
from whp.terms.build import FALSE, everything, op
from whp.terms.sorts import BOOL, REAL, Sort, seq
from whp.terms.term import Term, replace_spaces

# For each formula, a sort of which it is false, and what is true of that sort.
_TOO_LARGE: dict[str, tuple[Sort, tuple[str, ...]]] = {
    "countable": (REAL, ()),
    "finite": (seq(BOOL), ("countable",)),
}


def too_large(variables: Sequence[Term], assumptions: Sequence[Term], goal: Term) -> Witness | None:
    """A world that meets the assumptions with an infinite sort for the space of the goal."""
    if goal.op not in _TOO_LARGE:
        return None
    space = goal.args[0].sort.args[0]
    if space.kind != "space" or goal.args[0] is not everything(space):
        return None
    sort, properties = _TOO_LARGE[goal.op]
    granted = {op(name, everything(space)) for name in properties}
    world = certified_witness(
        [replace_spaces(x, {space: sort}) for x in variables],
        [replace_spaces(each, {space: sort}) for each in assumptions if each not in granted],
        FALSE,
        refute.Effort.QUICK,
    )
    if world is None:
        return None
    return Witness({space.name: str(sort), **world.values}, f"{space} is not {goal.op}")
