"""A product of matrices as a word of factors, for what no rule about two of them can do.

The normal form takes `transpose(M)*M` apart, so it must be put together again to cancel with its
inverse. Of the turns and transposes of a word under `trace`, the normal form is the same one.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.scalar.congruence import replace_arguments
from whp.terms.build import eq, op
from whp.terms.linear import MATRIX
from whp.terms.term import Term

PRODUCT, ACTION = "matrix_product", "matrix_vector"
# The routine lemma that states a law, at these values.
ByLaw = Callable[..., Theorem | None]


def word(term: Term) -> list[Term]:
    """Its factors, as the normal form brackets them. The last may be a vector."""
    found = []
    while term.op in (PRODUCT, ACTION):
        found.append(term.args[-2])
        term = term.args[-1]
    return [*found, term]


def cancelled(by_law: ByLaw, term: Term) -> Theorem | None:
    """|- the word = what is left of it, if it starts with a product and its inverse, either way."""
    factors = word(term)
    if (place := _inverse_at_start(factors)) is None:
        return None
    if (product := factors[place].args[0]).op != PRODUCT:
        return None  # the rules for two factors see to it
    is_all = len(factors) == len(word(product)) + 1
    if place:
        step = _grouped(by_law, term, product)
    else:
        step = None if is_all else _grouped(by_law, term.args[-1], product)
        step = step and replace_arguments(term, {len(term.args) - 1: step})
    if step is None:
        return None
    grouped, width = step.formula.args[1], term.args[:-2]
    if is_all:
        law = by_law(_gives_identity, product, *width)
    else:
        law = by_law(_undone, product, grouped.args[-1].args[-1], *width)
    sides = (each for each in (logic.split(law) if law else ()))
    found = next((each for each in sides if normal(each.formula.args[0]) is normal(grouped)), None)
    return found and logic.transitive(step, found)


def rank(factors: Sequence[Term]) -> tuple[int, ...]:
    """Of the words with one trace, the least is the normal form. One that cancels comes first."""
    return int(_inverse_at_start(factors) is None), *(normal(each).digest for each in factors)


def least_rank(factors: Sequence[Term]) -> tuple[int, ...]:
    return min(rank([*factors[turn:], *factors[:turn]]) for turn in range(len(factors)))


def _inverse_at_start(factors: Sequence[Term]) -> int | None:
    """The place of an inverse that makes the first few factors the identity."""
    for place, factor in enumerate(factors):
        if factor.op == "matrix_inverse":
            own = list(map(normal, word(factor.args[0])))
            others = factors[:place] if place else factors[1 : len(own) + 1]
            if list(map(normal, others)) == own:
                return place
    return None


def _grouped(by_law: ByLaw, term: Term, product: Term) -> Theorem | None:
    """|- the word = the product, whose factors it starts with, times the rest."""
    if product.op != PRODUCT:
        return logic.reflexive(term)
    if (inner := _grouped(by_law, term.args[-1], product.args[2])) is None:
        return None
    law = by_law(_associative, *product.args, inner.formula.args[1].args[-1], *term.args[:-2])
    step = replace_arguments(term, {len(term.args) - 1: inner})
    return law and logic.transitive(step, logic.symmetric(law))


def _times(left: Term, right: Term, width: Sequence[Term]) -> Term:
    return op(PRODUCT if right.sort is MATRIX else ACTION, *width, left, right)


def _associative(columns: Term, first: Term, second: Term, rest: Term, *width: Term) -> Term:
    whole = _times(op(PRODUCT, columns, first, second), rest, width)
    return eq(whole, _times(first, _times(second, rest, width), width))


def _undone(matrix: Term, rest: Term, *width: Term) -> Term:
    return eq(_times(matrix, _times(op("matrix_inverse", matrix), rest, width), width), rest)


def _gives_identity(matrix: Term, width: Term) -> Term:
    return eq(op(PRODUCT, width, matrix, op("matrix_inverse", matrix)), op("identity", width))
