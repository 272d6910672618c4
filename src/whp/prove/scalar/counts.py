"""Steps of the normal form for terms that count: factorials, and whole powers of any base."""

from __future__ import annotations

from whp.kernel.ring import normal, polynomial, to_term
from whp.prove.scalar import factorials, whole_laws
from whp.prove.scalar.facts import Fact
from whp.prove.scalar.polynomials import UNIT, single
from whp.prove.scalar.signs import Signs
from whp.terms.build import ZERO, mul
from whp.terms.term import Term

_MAX_STEPS = 4  # the largest k for which a term at n + k is written by its value at n
_MAX_NUMERAL = 40  # of which the factorial is worked out


def has_predecessor(atom: Term, signs: Signs) -> bool:
    """Whether the same term, with its last argument a little lower, is in sight."""
    *others, count = atom.args
    lower = (atom.with_args((*others, count - k)) for k in range(1, _MAX_STEPS + 1))
    return any(normal(each) in signs.branch.atoms for each in lower)


def factorial_step(atom: Term, signs: Signs) -> Fact | None:
    (count,) = atom.args
    if count is ZERO:
        return factorials.of_zero.given(())
    if (count.op == "num" and count.data <= _MAX_NUMERAL) or has_predecessor(atom, signs):
        return signs.instance(factorials.step, normal(count - 1))
    return None


def whole_power_step(atom: Term, signs: Signs) -> Fact | None:
    """Take apart an exponent that is a sum of `nat`s, or a base that is a power or a product."""
    base, exponent = atom.args
    terms = polynomial(exponent)
    for monomial, c in terms.items():
        if c <= _MAX_STEPS and (c > 1 or (c == UNIT and len(terms) > 1)):
            part = to_term(single(*monomial))
            if step := signs.instance(whole_laws.pow_of_sum, base, part, normal(exponent - part)):
                return step
    if base.op == "pow":
        return signs.instance(whole_laws.pow_of_pow, base.args[0], exponent, base.args[1])
    if base.op == "mul":
        first, *rest = base.args
        return signs.instance(whole_laws.pow_of_product, first, exponent, normal(mul(*rest)))
    return None
