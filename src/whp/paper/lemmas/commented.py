"""What the `% whp:` comments give to a step."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from whp.paper.formulas.tree import BINDERS, Expr, bound_by
from whp.paper.text.comments import View
from whp.paper.text.notes import Fact

_NEAREST = 24  # of the assumptions that are linked to a step, about this many are tried first


def linked_facts(view: View, goal: Expr, whole: bool) -> tuple[list[Fact], bool]:
    """The types and assumptions that shared names link to the goal, and if some were left out."""
    pending = [*view.quantities(goal), Expr("")]
    reached, is_cut = set(pending), False
    found: dict[Fact, None] = {}
    for quantity in pending:  # which grows
        assumed = view.assumptions(quantity)
        if not whole and (len(assumed) > _NEAREST // 3 or (assumed and len(found) > _NEAREST)):
            assumed, is_cut = view.nearest(quantity) if len(found) <= _NEAREST else [], True
        for fact in (*_of_its_type(view, quantity), *assumed):
            found[fact] = None
            new = [each for each in view.quantities(fact.formula) if each not in reached]
            reached.update(new)
            pending += new
    return sorted(found, key=lambda fact: fact.where.order), is_cut


def _of_its_type(view: View, quantity: Expr) -> list[Fact]:
    own = view.declaration(quantity)
    if own is None or own.quantity == quantity:
        return own.facts if own else []
    return [replace(f, formula=f.formula.substituted({own.quantity: quantity})) for f in own.facts]


def free_quantities(view: View, goal: Expr) -> list[Expr]:
    bound = {each for part in goal.parts if part.op in BINDERS for each in bound_by(part)}
    return [each for each in view.quantities(goal) if each not in bound]


def declares_all(
    view: View, goal: Expr, facts: Sequence[Fact], is_mentioned: Callable[[str], bool]
) -> bool:
    """To assume something of a letter declares it only if the text never speaks of it."""
    assumed = {each for fact in facts for each in view.quantities(fact.formula)}
    assumed = {each for each in assumed if not is_mentioned(each.letter)}
    are_known = all(view.declaration(x) or x in assumed for x in free_quantities(view, goal))
    return are_known and all(part.op not in ("opaque", "mean") for part in _undeclared(view, goal))


def _undeclared(view: View, expr: Expr) -> Iterator[Expr]:
    if not view.declaration(expr):
        yield expr
        for each in expr.args:
            yield from _undeclared(view, each)
