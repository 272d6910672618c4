"""The laws of `factorial`, from its definition as a product."""

from __future__ import annotations

from whp.kernel import rules
from whp.prove import logic
from whp.prove.scalar.laws import Hints, product_sign, scaled_by
from whp.prove.scalar.lemma import HOLE, a, b, lemma, same_in
from whp.prove.scalar.whole_laws import (
    by_induction,
    positive_whole,
    whole_if_equal,
    whole_negative,
    whole_numeral,
    whole_product,
    whole_sum,
)
from whp.terms.build import ONE, ZERO, and_, eq, implies, is_nat, le, op, whole
from whp.terms.definitions import unfolded
from whp.terms.term import Term


def factorial(x: Term) -> Term:
    return op("factorial", x)


_RECURSION = unfolded(unfolded(factorial(a))).args[2].args[0]


def _unfolded(x: Term) -> Hints:
    return [rules.unfold(factorial(x)), rules.unfold(unfolded(factorial(x)))]


@lemma(eq(factorial(ZERO), 1))
def of_zero() -> Hints:
    return _unfolded(ZERO)


@lemma(is_nat(a), eq(factorial(a + 1), (a + 1) * factorial(a)))
def step() -> Hints:
    first, later = logic.split(rules.axiom("recursion", _RECURSION))
    at_zero = [positive_whole(a), same_in(_RECURSION(HOLE), a, 0), first]
    values = [*_unfolded(a), *_unfolded(a + 1), rules.specialise(later, a)]
    return [*at_zero, *values, scaled_by(factorial(a), _RECURSION(a), a + 1)]


@lemma(is_nat(a), and_(le(1, factorial(a)), whole(factorial(a))))
def positive_and_whole() -> Hints:
    now, later = factorial(b), factorial(b + 1)

    def hints() -> Hints:
        wholes = [whole_numeral(ONE), whole_sum(b, 1), whole_product(b + 1, now)]
        wholes += [whole_if_equal(later, (b + 1) * now), whole_if_equal(factorial(ZERO), 1)]
        return [of_zero(), step(b), product_sign(le(0, b), le(0, now)), *wholes]

    return [logic.use(by_induction(and_(le(1, now), whole(now)), hints), a)]


@lemma(le(a, b), is_nat(a), whole(b), le(factorial(a), factorial(b)))
def never_falls() -> Hints:
    def hints() -> Hints:
        grows = product_sign(le(0, a + b), le(0, factorial(a + b)))
        return [whole_sum(a, b), step(a + b), positive_and_whole(a + b), grows]

    further = by_induction(implies(is_nat(a), le(factorial(a), factorial(a + b))), hints)
    return [logic.use(further, b - a), whole_negative(a), whole_sum(b, -a)]
