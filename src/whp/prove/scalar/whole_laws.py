"""The laws of whole numbers and of whole powers, from the kernel's axioms."""

from __future__ import annotations

from collections.abc import Callable

from whp.kernel import rules
from whp.kernel.certificates import Ball
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.scalar.laws import (
    HALF,
    Hints,
    exp,
    exp_plus_ln,
    inv,
    ln,
    power,
    product_sign,
    scaled_by,
)
from whp.prove.scalar.lemma import a, axiom, b, c, lemma, linear, same
from whp.terms.build import (
    ONE,
    ZERO,
    eq,
    if_,
    implies,
    is_nat,
    le,
    lt,
    not_,
    op,
    or_,
    whole,
)
from whp.terms.term import Term, number, scope


def _floor(x: Term) -> Term:
    return op("floor", x)


def _meaning(*values: Term) -> Hints:
    return [rules.unfold(whole(value)) for value in values]


def whole_numeral(value: Term) -> Theorem:
    claim = whole(value)
    return rules.certify([], claim, Ball(not_(claim), (), 64 + value.data.height_bits()))


def by_induction(claim: Term, hints: Callable[[], Hints]) -> Theorem:
    """`claim` for every `nat` b. The hints give both the base and the step from b."""
    holds, given = scope(b, claim), hints()
    step = linear(given, implies(is_nat(b), implies(claim, holds(b + 1))))
    both = logic.conjoin([linear(given, holds(0)), rules.generalise(b, step)])
    return rules.apply(rules.axiom("induction", holds), both)


@lemma(whole(_floor(a)))
def floor_is_whole() -> Hints:
    return [*_meaning(_floor(a)), axiom("floor_shift", 0, a), axiom("floor_zero", 0)]


@lemma(whole(a), eq(_floor(a), a))
def floor_of_whole() -> Hints:
    return _meaning(a)


@lemma(eq(a, b), whole(b), whole(a))
def whole_if_equal() -> Hints:
    return [same("whole", a, b)]


@lemma(whole(a), whole(b), whole(a + b))
def whole_sum() -> Hints:
    shifted = [axiom("floor_shift", a, b), same("floor", a + _floor(b), a + b)]
    return [*_meaning(a, b, a + b), *shifted]


@lemma(whole(a), whole(-a))
def whole_negative() -> Hints:
    shifted = [axiom("floor_shift", -a, a), axiom("floor_zero", _floor(a) - a)]
    return [*_meaning(a, -a), *shifted]


@lemma(whole(op("ceil", a)))
def ceil_is_whole() -> Hints:
    low = _floor(-a)
    return [floor_is_whole(-a), whole_negative(low), whole_if_equal(op("ceil", a), -low)]


@lemma(whole(a), whole(b), whole(a * b))
def whole_product() -> Hints:
    claim = implies(whole(a), whole(a * b))
    multiples = by_induction(claim, lambda: [whole_numeral(ZERO), whole_sum(a * b, a)])
    negatives = [whole_negative(b), whole_negative(-a * b)]
    return [logic.use(multiples, b), logic.use(multiples, -b), *negatives]


@lemma(whole(a), lt(0, a), le(1, a))
def positive_whole() -> Hints:
    return [*_meaning(a), axiom("floor_zero", a)]


@lemma(whole(a), or_(le(a, 0), le(1, a)))
def nothing_between() -> Hints:
    return [positive_whole(a)]


@lemma(le(0, a), le(0, _floor(a)))
def floor_nonnegative() -> Hints:
    return [floor_is_whole(a), whole_negative(_floor(a)), positive_whole(-_floor(a))]


@lemma(whole(a), eq(whole((a + 1) * HALF), not_(whole(a * HALF))))
def parity_alternates() -> Hints:
    low, next_half = _floor(a * HALF), (a + 1) * HALF
    rest = a - low - low
    is_whole = [floor_is_whole(a * HALF), whole_negative(low), whole_sum(a, -low)]
    is_whole += [whole_sum(a - low, -low), whole_numeral(number(-1)), whole_sum(rest, -1)]
    cases = [positive_whole(rest), positive_whole(rest - 1), *_meaning(a * HALF)]
    odd = [whole_numeral(ONE), whole_sum(low, 1), whole_if_equal(next_half, low + 1)]
    even = [whole_sum(next_half, -low), positive_whole(next_half - low)]
    return [*is_whole, *cases, *odd, *even]


def _of_negative(y: Term) -> Hints:
    sign, size = if_(whole(y / 2), 1, -1), exp(y * ln(-a))
    return [rules.unfold(power(a, y)), scaled_by(sign, 1, size), scaled_by(sign, -1, size)]


@lemma(lt(a, 0), whole(b * HALF), eq(power(a, b), exp(b * ln(-a))))
def even_power() -> Hints:
    return _of_negative(b)


@lemma(lt(a, 0), not_(whole(b * HALF)), eq(power(a, b), -exp(b * ln(-a))))
def odd_power() -> Hints:
    return _of_negative(b)


@lemma(whole(b), or_(le(0, b), not_(eq(a, 0))), eq(power(a, b + 1), a * power(a, b)))
def pow_step() -> Hints:
    now, size = power(a, b), exp(b * ln(-a))
    values = [scaled_by(now, value, a) for value in (exp(b * ln(a)), size, -size)]
    steps = [exp_plus_ln(a, b * ln(a)), exp_plus_ln(-a, b * ln(-a)), scaled_by(a, 0, now)]
    return [*values, *steps, parity_alternates(b), *_of_negative(b), *_of_negative(b + 1)]


@lemma(whole(b), not_(eq(a, 0)), eq(power(a, b), power(a, b + 1) * inv(a)))
def pow_step_back() -> Hints:
    now = power(a, b)
    divided = [scaled_by(power(a, b + 1), a * now, inv(a)), scaled_by(a * inv(a), 1, now)]
    return [pow_step(a, b), axiom("inverse", a), *divided]


@lemma(whole(a), whole(b), le(0, b), whole(power(a, b)))
def whole_power() -> Hints:
    def hints() -> Hints:
        step = whole_if_equal(power(a, b + 1), a * power(a, b))
        return [whole_numeral(ONE), pow_step(a, b), whole_product(a, power(a, b)), step]

    return [logic.use(by_induction(implies(whole(a), whole(power(a, b))), hints), b)]


@lemma(is_nat(b), is_nat(c), eq(power(a, b + c), power(a, b) * power(a, c)))
def pow_of_sum() -> Hints:
    both, apart = power(a, b + c), power(a, b) * power(a, c)

    def hints() -> Hints:
        scaled = [
            scaled_by(both, apart, a),
            scaled_by(power(a, b + 1), a * power(a, b), power(a, c)),
        ]
        return [pow_step(a, b), pow_step(a, b + c), whole_sum(b, c), *scaled]

    return [logic.use(by_induction(implies(is_nat(c), eq(both, apart)), hints), b)]


@lemma(is_nat(b), is_nat(c), eq(power(power(a, c), b), power(a, b * c)))
def pow_of_pow() -> Hints:
    inner = power(a, c)
    nested, flat = power(inner, b), power(a, b * c)

    def hints() -> Hints:
        count = [whole_product(b, c), product_sign(le(0, b), le(0, c))]
        return [pow_step(inner, b), pow_of_sum(a, b * c, c), scaled_by(nested, flat, inner), *count]

    return [logic.use(by_induction(implies(is_nat(c), eq(nested, flat)), hints), b)]


@lemma(is_nat(b), eq(power(a * c, b), power(a, b) * power(c, b)))
def pow_of_product() -> Hints:
    first, second, both = power(a, b), power(c, b), power(a * c, b)

    def hints() -> Hints:
        scaled = [
            scaled_by(both, first * second, a * c),
            scaled_by(power(a, b + 1), a * first, power(c, b + 1)),
            scaled_by(power(c, b + 1), c * second, a * first),
        ]
        return [pow_step(a, b), pow_step(c, b), pow_step(a * c, b), *scaled]

    return [logic.use(by_induction(eq(both, first * second), hints), b)]
