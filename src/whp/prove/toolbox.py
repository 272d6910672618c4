"""The lemmas that the prover may use without being asked."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Protocol

from whp.kernel import rules as kernel
from whp.kernel.axioms import AXIOMS
from whp.kernel.rules import Theorem
from whp.prove.matching import Binding
from whp.prove.rules import Rule, Source, generic, rules_of
from whp.terms.sorts import Sort
from whp.terms.term import Term

# The routine lemmas that have no trigger: only a proof method applies them, by name. A method whose
# tool is not proved yet does nothing, which is how the library gets started.
TOOLS = frozenset(
    {
        "last_term",
        "last_factor",
        "sum_constant",
        "sum_linear",
        "sum_monotone",
        "term_below_sum",
        "mass_of_both",
        "one_draw_fewer",
        "dominated_series",
        "comparison_test",
        "series_above_first_term",
        "unbounded_is_infinite",
        "series_below_tail",
        "telescoping_series",
        "geometric_series",
        "divergent_series",
        "pole_has_no_mean",
        "mild_pole_has_a_mean",
        "slow_decay_has_no_integral",
        "product_size",
        "pair_of_draws",
        "mean_of_factors",
        "mean_of_steps",
    }
)

_ROUTINE_AXIOMS = ("len_whole", "len_empty", "dirac_mean", "bernoulli_mean")

axiom = cache(kernel.axiom)


class Earlier(Protocol):
    """The lemmas about reals that stand before a theorem, checked or not."""

    def statements(self) -> Collection[Term]:
        """Oldest first."""

    def theorem(self, statement: Term) -> Theorem | None:
        """None unless it is proved. This may have to wait for the lemma's own check."""


class Toolbox:
    def __init__(self, routine: Mapping[str, Theorem], earlier: Earlier | None = None) -> None:
        self.earlier = earlier
        self._routine = dict(routine)
        triggered = {name: axiom(name) for name in _ROUTINE_AXIOMS}
        triggered |= {name: theorem for name, theorem in routine.items() if name not in TOOLS}
        self.rules: list[Rule] = [
            rule
            for name, theorem in triggered.items()
            for rule in rules_of(generic(theorem), Source.ROUTINE, name)
        ]

    def has(self, name: str) -> bool:
        return name in self._routine

    def at_sorts(self, name: str, sorts: Sequence[Sort]) -> Theorem | None:
        """An axiom or a tool, made ready for values of these sorts."""
        theorem = axiom(name) if name in AXIOMS else self._routine.get(name)
        return None if theorem is None else at_sorts(theorem, tuple(sorts))


@cache
def at_sorts(lemma: Theorem, sorts: tuple[Sort, ...]) -> Theorem | None:
    """The lemma with its spaces chosen to fit its first variables; None if a sort is not plain."""
    rule, binding = rules_of(generic(lemma), Source.ROUTINE)[0], Binding()
    if not all(map(binding.fit, (x.sort for x in rule.variables), sorts)):
        return None
    return kernel.instantiate(rule.theorem, binding.spaces)
