"""What to say of a claim that has neither a proof nor a counterexample."""

from __future__ import annotations

from functools import cache

from whp.prove.context import Context
from whp.prove.explain import methods_tried, smallest_goal
from whp.refute import Effort, Problem, Survey, survey
from whp.terms.printing import show
from whp.terms.term import Term

_MOST_NOTES = 3


def what_is_left(context: Context, goal: Term) -> str:
    """What was tried and any unmet premise; then, a line each, the smallest goal and its tests."""

    @cache
    def tested(formula: Term) -> Survey:
        return survey(Problem(context.variables, context.assumptions, formula), Effort.MODERATE)

    notes = list(context.work.notes)[:_MOST_NOTES]
    left = smallest_goal(context, goal, lambda formula: tested(formula).failure is not None)
    lines = ["; ".join([f"no proof from {methods_tried(goal)}, and no counterexample", *notes])]
    if left is not goal:
        lines.append(f"left to show: {show(left)}")
    return "\n".join([*lines, _testimony(tested(left))])


def _testimony(found: Survey) -> str:
    held, tried = len(found.held), len(found.held) + found.undecided
    if found.failure is not None:
        return "it failed at a point, but one that is not known to be within all domains"
    if not tried:
        return "no point was found that meets the assumptions, so it was not tested"
    if not held:
        return "it could not be evaluated at any point tried"
    if held < tried:
        return f"it held at {held} of the {tried} points tried, and was undecided at the others"
    return f"it held at all {held} points tried" if held > 1 else "it held at the one point tried"
