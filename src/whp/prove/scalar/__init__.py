"""The prover for goals with no quantifier. It is not trusted: the kernel checks all that it finds.

`branch` searches over cases, with `simplex` for linear arithmetic. On a branch that stays open,
`strategy` tries signs, whole numbers and congruence, and then `algebra`.
"""

from whp.prove.scalar.budget import Effort
from whp.prove.scalar.factoring import load_sympy
from whp.prove.scalar.lemma import LEMMAS
from whp.prove.scalar.strategy import prove

__all__ = ["Effort", "prove", "warm_up"]


def warm_up() -> None:
    """Do now what is otherwise done on first use, so that forked workers share it."""
    for lemma in LEMMAS:
        _ = lemma.theorem
    load_sympy()
