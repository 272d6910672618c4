"""What a theorem's conclusion is about: enough to pass it over without elaborating it."""

from __future__ import annotations

from functools import cache

from whp.elaborate.outline import Statement
from whp.terms.term import Term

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
# Jensen's inequality shows these only in a premise. For a mean it does not wait for them, as it
# also serves a function whose convexity is left to prove.
CONVEXITY = frozenset({_TOPICS["convex"], _TOPICS["real_convex"]})


def concluded_operators(statement: Statement | None) -> frozenset[str]:
    """Each `Term.op` in what the claim says after its premises, and the `topics` of those."""
    if statement is None:
        return frozenset()
    formula = statement.claim.formula
    while formula.op in ("forall", "scope", "implies"):
        formula = formula.args[-1]
    concluded = _operators(formula)
    return concluded | topics(statement.formula) - (CONVEXITY if "mean" in concluded else set())


def topics(formula: Term) -> frozenset[str]:
    """A library theorem is of use only to a statement that has all of its own."""
    return frozenset(_TOPICS[name] for name in _operators(formula) & _TOPICS.keys())


@cache
def _operators(term: Term) -> frozenset[str]:
    return frozenset([term.op]).union(*map(_operators, term.args))
