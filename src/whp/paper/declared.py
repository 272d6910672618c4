"""In a paper whose letters are all declared by comments, the prose has no say."""

from __future__ import annotations

from collections.abc import Sequence

from whp.paper.displays import Display, Link
from whp.paper.formulas.tree import BINDERS, EXACT, Expr, bound_by


def set_prose_aside(displays: Sequence[Display]) -> None:
    """Make each exact link of such a paper a step, whatever leads to it or holds it."""
    has_letters = False
    for link in (link for display in displays for link in display.links):
        own = _quantities(link)
        if not all(map(link.display.comments.declaration, own)):
            return
        has_letters |= bool(own)
    for display in displays if has_letters else ():
        display.sentence.block.argues_by_contradiction = False
        display.why_given *= not display.fault
        has_arrow = any(x.formula and x.formula.op != "relation" for x in display.links)
        for link in display.links:
            link.hedge = ""
            formula = link.formula
            link.is_step |= formula is None or formula.op != "relation"
            link.is_step |= formula is not None and formula.name in EXACT and not has_arrow


def _quantities(link: Link) -> list[Expr]:
    if link.formula is None:
        return []
    bound = {x for part in link.formula.parts if part.op in BINDERS for x in bound_by(part)}
    return [x for x in link.display.comments.quantities(link.formula) if x not in bound]
