"""Small facts about reals that proof methods apply to large terms.

Each is proved once, for variables, so that using it costs no search however large the terms are.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

from whp.kernel import rules as kernel
from whp.kernel.rules import Theorem
from whp.prove import logic, scalar
from whp.terms.sorts import Sort
from whp.terms.term import Term, var

# From terms to some premises and, last, a conclusion.
Law = Callable[..., Sequence[Term]]


@cache
def _general(law: Law, sorts: tuple[Sort, ...]) -> Theorem:
    variables = [var(f"v{index}", sort) for index, sort in enumerate(sorts)]
    *premises, conclusion = law(*variables)
    theorem = scalar.prove(list(map(kernel.assume, premises)), conclusion, scalar.Effort.FULL)
    if theorem is None:
        raise AssertionError(f"the scalar prover cannot show {conclusion}")
    theorem = logic.discharge_all(premises, theorem)
    return logic.generalise_all(variables, theorem)


def by_law(law: Law, terms: Sequence[Term], *premises: Theorem) -> Theorem:
    return logic.use(_general(law, tuple(term.sort for term in terms)), *terms, *premises)
