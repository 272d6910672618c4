"""Means and divergences over the built-in laws, as plain terms and integrals."""

from __future__ import annotations

from whp.terms.build import ONE, ZERO, and_, eq, if_, ind, le, mean, op
from whp.terms.sorts import REAL
from whp.terms.term import Term, fresh

WITH_A_DENSITY = ("uniform", "normal")


def log_density(law: Term, x: Term) -> Term:
    """It has no value where the density is 0."""
    a, b = law.args
    if law.op == "uniform":
        return op("ln", ind(and_(le(a, x), le(x, b))) / (b - a))
    return -(op("pow", (x - a) / b, 2) + op("ln", op("pi") * 2)) / 2 - op("ln", b)


def rewritten(term: Term) -> Term | None:
    """A `mean` or a `KL` in simpler terms, if its laws allow that."""
    law, other = term.args
    if term.op == "KL":
        if law.op not in WITH_A_DENSITY or other.op not in WITH_A_DENSITY:
            return None
        x = fresh("#x", REAL, term)
        return mean(x, law, log_density(law, x) - log_density(other, x))
    if law.op == "uniform":
        return op("integral", *law.args, other) / (law.args[1] - law.args[0])
    if law.op == "bernoulli":
        shares = ((law.args[0], ONE), (ONE - law.args[0], ZERO))
        heads, tails = (if_(eq(p, 0), 0, p * other(at)) for p, at in shares)
        return heads + tails
    return None
