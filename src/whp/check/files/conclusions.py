"""A theorem as a list shows it: enough to pass it over without elaborating it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Generic, TypeVar

from whp.elaborate.outline import Statement
from whp.terms.term import Term

_T = TypeVar("_T")
_TOPICS = {
    **dict.fromkeys(("independent", "mutually_independent"), "on_independence"),
    **dict.fromkeys(("image", "product", "bind"), "on_made_laws"),
    "conditional": "on_conditioning",
    "subgaussian": "on_moments",
    "smooth": "on_smoothness",
    **dict.fromkeys(("convex", "convex_set", "strongly_convex"), "on_convexity"),
    **dict.fromkeys(("real_convex", "real_strongly_convex"), "on_convexity_of_reals"),
}
TOPICS = frozenset(_TOPICS.values())
_CONVEXITY = {_TOPICS["convex"], _TOPICS["real_convex"]}


@dataclass(frozen=True, slots=True)
class Entry(Generic[_T]):
    name: str
    operators: frozenset[str]  # of its conclusion. They may come from the index, so are only a hint
    load: Callable[[], _T | None]  # elaborates and recalls it; None if it cannot be used
    needs: frozenset[str] | None = None  # of an indexed routine lemma: those of all its triggers


def concluded_operators(statement: Statement | None) -> frozenset[str]:
    """Each `Term.op` in what the claim says after its premises, and the `topics` of those."""
    if statement is None:
        return frozenset()
    formula = statement.claim.formula
    while formula.op in ("forall", "scope", "implies"):
        formula = formula.args[-1]
    concluded = _operators(formula)
    # Jensen's inequality for a mean also serves a function whose convexity is left to prove.
    return concluded | topics(statement.formula) - (_CONVEXITY if "mean" in concluded else set())


def topics(formula: Term) -> frozenset[str]:
    """A library theorem is of use only to a statement that has all of its own."""
    return frozenset(_TOPICS[name] for name in _operators(formula) & _TOPICS.keys())


@cache
def _operators(term: Term) -> frozenset[str]:
    return frozenset([term.op]).union(*map(_operators, term.args))
