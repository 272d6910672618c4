"""Saying what a failed search left undone."""

from __future__ import annotations

from whp.prove.atoms import opaque_parts
from whp.prove.context import Context
from whp.prove.measure.averages import AVERAGES
from whp.prove.search import attempt
from whp.terms.printing import show
from whp.terms.term import Term

_MAX_NOTES = 3


def what_is_left(context: Context, goal: Term) -> str:
    """The first part of the goal that has no proof, what was tried, and any unmet premise."""
    notes = list(context.work.notes)[:_MAX_NOTES]
    left = _smallest(context, goal)
    tried = "algebra and the facts in scope"
    if any(atom.op in AVERAGES for atom in opaque_parts(left)):
        tried = "algebra, the facts in scope, and linearity and monotonicity"
    elif left.op == "whp":
        tried = "the events in scope, and the probability of its body"
    subject = "no proof" if left is goal else f"no proof of {show(left)}"
    return "; ".join([f"{subject} from {tried}, and no counterexample", *notes])


def _smallest(context: Context, goal: Term) -> Term:
    if goal.op == "implies":
        return _smallest(context.assuming(goal.args[0]), goal.args[1])
    if goal.op == "forall":
        x = context.fresh(goal.args[0].sort.args[0])
        body = goal.args[0](x)
        while body.op == "implies":
            body = body.args[1]
        if body.op == "and":
            return _smallest(context.fixing(x), goal.args[0](x))
    if goal.op == "and":
        for part in goal.args:
            if attempt(context, part) is None:  # the context remembers, so this is no new search
                return _smallest(context, part)
    return goal
