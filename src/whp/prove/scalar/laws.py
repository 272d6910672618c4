"""The laws of quotients, `exp`, `ln`, roots and powers, from the kernel's axioms."""

from __future__ import annotations

from flint import fmpq

from whp.kernel import rules
from whp.kernel.certificates import Combine, Product
from whp.kernel.rules import Theorem
from whp.prove.scalar.lemma import HOLE, a, axiom, b, c, lemma, same, same_in
from whp.terms.build import ONE, ZERO, eq, implies, le, lt, not_, op
from whp.terms.term import Term, number

Hints = list[Theorem]
HALF = number(fmpq(1, 2))


def inv(x: Term) -> Term:
    return op("inv", x)


def exp(x: Term) -> Term:
    return op("exp", x)


def ln(x: Term) -> Term:
    return op("ln", x)


def sqrt(x: Term) -> Term:
    return op("sqrt", x)


def power(x: Term, y: Term) -> Term:
    return op("pow", x, y)


def product_sign(first: Term, second: Term) -> Theorem:
    """That two comparisons with 0 on the left give the comparison of their product."""
    name = "lt" if first.op == second.op == "lt" else "le"
    goal = implies(first, implies(second, op(name, 0, first.args[1] * second.args[1])))
    denial = not_(goal.args[1].args[1])
    products = Product(fmpq(1), (first, second)), Product(fmpq(1), (denial,))
    return rules.certify([], goal, Combine(products))


def _positive(x: Term, y: Term) -> Theorem:
    return product_sign(lt(0, x), lt(0, y))


def _nonnegative(x: Term, y: Term) -> Theorem:
    return product_sign(le(0, x), le(0, y))


def scaled_by(left: Term, right: Term | int, factor: Term) -> Theorem:
    return same_in(HOLE * factor, left, right)


# Quotients


@lemma(lt(0, a), eq(a * inv(a), 1))
def inv_cancels() -> Hints:
    return [axiom("inverse", a)]


@lemma(lt(0, a), lt(0, inv(a)))
def inv_positive() -> Hints:
    return [axiom("inverse", a), _nonnegative(a, -inv(a))]


@lemma(eq(a * b, 1), eq(inv(a), b))
def inv_unique() -> Hints:
    cancels = [axiom("inverse", a), scaled_by(a * inv(a), 1, b)]
    return [*cancels, scaled_by(a, 0, b), scaled_by(a * b, 1, inv(a))]


@lemma(lt(a, 0), eq(inv(a), -inv(-a)))
def inv_of_negative() -> Hints:
    return [inv_cancels(-a), inv_unique(a, -inv(-a))]


@lemma(lt(0, a), lt(0, b), eq(inv(a * b), inv(a) * inv(b)))
def inv_of_product() -> Hints:
    cancels = [inv_cancels(a), inv_cancels(b), scaled_by(a * inv(a), 1, b * inv(b))]
    return [*cancels, inv_unique(a * b, inv(a) * inv(b))]


@lemma(lt(0, c), eq(a * b, c), eq(inv(a), b * inv(c)))
def inv_of_quotient() -> Hints:
    return [inv_cancels(c), scaled_by(a * b, c, inv(c)), inv_unique(a, b * inv(c))]


def _inverses_apart() -> Hints:
    """With these, `inv(a) - inv(b)` is `(b - a) * inv(a) * inv(b)`, whose last part is positive."""
    cancels = [scaled_by(a * inv(a), 1, inv(b)), scaled_by(b * inv(b), 1, inv(a))]
    signs = [inv_positive(a), inv_positive(b), _positive(inv(a), inv(b))]
    return [inv_cancels(a), inv_cancels(b), *cancels, *signs]


@lemma(lt(a, b), lt(0, a), lt(inv(b), inv(a)))
def inv_falls() -> Hints:
    return [*_inverses_apart(), _positive(b - a, inv(a) * inv(b))]


@lemma(le(a, b), lt(0, a), le(inv(b), inv(a)))
def inv_never_rises() -> Hints:
    return [inv_falls(a, b), same("inv", a, b)]


# The exponential and the logarithm


@lemma(eq(exp(a) * exp(b), exp(a + b)))
def exp_merges() -> Hints:
    return [axiom("exp_add", a, b)]


@lemma(le(a + 1, exp(a)))
def exp_tangent() -> Hints:
    return [axiom("exp_tangent", a)]


@lemma(eq(exp(ZERO), 1))
def exp_of_zero() -> Hints:
    return [exp_merges(0, 0), exp_tangent(0), _positive(exp(ZERO), exp(ZERO) - 1)]


@lemma(lt(0, exp(a)))
def exp_positive() -> Hints:
    opposite = [exp_merges(a, -a), exp_of_zero(), _nonnegative(-exp(a), exp(-a))]
    return [exp_tangent(a), exp_tangent(-a), *opposite]


@lemma(not_(eq(a, 0)), lt(a + 1, exp(a)))
def exp_above_tangent() -> Hints:
    half = a * HALF
    squared = _nonnegative(exp(half) - half - 1, exp(half) + half + 1)
    signs = [exp_positive(a), _positive(a, a), _positive(-a, -a)]
    return [exp_merges(half, half), exp_tangent(half), squared, *signs]


@lemma(lt(a, b), lt(exp(a), exp(b)))
def exp_rises() -> Hints:
    grown = _positive(exp(a), exp(b - a) - 1)
    return [exp_merges(a, b - a), exp_tangent(b - a), exp_positive(a), grown]


@lemma(le(a, b), le(exp(a), exp(b)))
def exp_never_falls() -> Hints:
    return [exp_rises(a, b), same("exp", a, b)]


@lemma(eq(inv(exp(a)), exp(-a)))
def inv_of_exp() -> Hints:
    return [exp_merges(a, -a), exp_of_zero(), inv_unique(exp(a), exp(-a))]


@lemma(lt(0, a), eq(exp(b + ln(a)), a * exp(b)))
def exp_plus_ln() -> Hints:
    return [axiom("exp_ln", a), exp_merges(b, ln(a)), scaled_by(exp(ln(a)), a, exp(b))]


@lemma(lt(0, a), eq(exp(b - ln(a)), inv(a) * exp(b)))
def exp_minus_ln() -> Hints:
    less = exp(b - ln(a))
    divided = [scaled_by(exp(b), a * less, inv(a)), scaled_by(a * inv(a), 1, less)]
    return [exp_plus_ln(a, b - ln(a)), inv_cancels(a), *divided]


@lemma(eq(exp(b), a), eq(ln(a), b))
def ln_unique() -> Hints:
    return [exp_positive(b), axiom("exp_ln", a), exp_rises(b, ln(a)), exp_rises(ln(a), b)]


@lemma(eq(ln(exp(a)), a))
def ln_of_exp() -> Hints:
    return [ln_unique(exp(a), a)]


@lemma(eq(ln(ONE), 0))
def ln_of_one() -> Hints:
    return [ln_unique(1, 0), exp_of_zero()]


@lemma(lt(0, a), lt(0, b), eq(ln(a * b), ln(a) + ln(b)))
def ln_of_product() -> Hints:
    merged = [exp_plus_ln(a, ln(b)), axiom("exp_ln", b), scaled_by(exp(ln(b)), b, a)]
    return [*merged, ln_unique(a * b, ln(a) + ln(b))]


@lemma(lt(0, c), eq(a * b, c), lt(0, b), eq(ln(a), ln(c) - ln(b)))
def ln_of_quotient() -> Hints:
    return [_nonnegative(-a, b), ln_of_product(a, b), same("ln", a * b, c)]


@lemma(lt(a, b), lt(0, a), lt(ln(a), ln(b)))
def ln_rises() -> Hints:
    return [axiom("exp_ln", a), axiom("exp_ln", b), exp_never_falls(ln(b), ln(a))]


@lemma(le(a, b), lt(0, a), le(ln(a), ln(b)))
def ln_never_falls() -> Hints:
    return [axiom("exp_ln", a), axiom("exp_ln", b), exp_rises(ln(b), ln(a))]


@lemma(lt(0, a), le(ln(a), a - 1))
def ln_tangent() -> Hints:
    return [axiom("exp_ln", a), exp_tangent(ln(a))]


@lemma(lt(0, a), not_(eq(a, 1)), lt(ln(a), a - 1))
def ln_below_tangent() -> Hints:
    at_one = [same("exp", ln(a), 0), exp_of_zero()]
    return [axiom("exp_ln", a), exp_above_tangent(ln(a)), *at_one]


# Powers and roots


@lemma(lt(0, a), eq(power(a, b), exp(b * ln(a))))
def pow_of_positive() -> Hints:
    return [rules.unfold(power(a, b))]


@lemma(eq(a, 0), not_(eq(b, 0)), eq(power(a, b), 0))
def pow_of_zero() -> Hints:
    return [rules.unfold(power(a, b))]


@lemma(le(0, a), le(0, power(a, b)))
def pow_nonnegative() -> Hints:
    return [rules.unfold(power(a, b)), exp_positive(b * ln(a))]


@lemma(le(0, a), le(a, 1), le(0, b), le(power(a, b), 1))
def pow_at_most_one() -> Hints:
    exponent = [ln_tangent(a), _nonnegative(b, -ln(a)), exp_never_falls(b * ln(a), 0)]
    return [rules.unfold(power(a, b)), exp_of_zero(), *exponent]


@lemma(eq(power(a, HALF), sqrt(a)))
def pow_of_half() -> Hints:
    return [rules.unfold(sqrt(a))]


@lemma(le(0, a), le(0, sqrt(a)))
def sqrt_nonnegative() -> Hints:
    return [pow_of_half(a), pow_nonnegative(a, HALF)]


@lemma(lt(0, a), eq(sqrt(a), exp(ln(a) * HALF)))
def sqrt_as_exp() -> Hints:
    return [pow_of_half(a), pow_of_positive(a, HALF)]


@lemma(lt(0, a), lt(0, sqrt(a)))
def sqrt_positive() -> Hints:
    return [sqrt_as_exp(a), exp_positive(ln(a) * HALF)]


@lemma(le(0, a), eq(sqrt(a) * sqrt(a), a))
def sqrt_squared() -> Hints:
    half, square = ln(a) * HALF, HOLE * HOLE
    zero = [pow_of_half(a), pow_of_zero(a, HALF), same_in(square, sqrt(a), 0)]
    positive = [sqrt_as_exp(a), same_in(square, sqrt(a), exp(half)), exp_merges(half, half)]
    return [*zero, *positive, axiom("exp_ln", a)]


@lemma(le(0, b), eq(b * b, a), eq(sqrt(a), b))
def sqrt_unique() -> Hints:
    apart = [_positive(sqrt(a) - b, sqrt(a) + b), _positive(b - sqrt(a), sqrt(a) + b)]
    return [_nonnegative(b, b), sqrt_squared(a), sqrt_nonnegative(a), *apart]


@lemma(le(0, a), le(0, b), eq(sqrt(a * b), sqrt(a) * sqrt(b)))
def sqrt_of_product() -> Hints:
    x, y = sqrt(a), sqrt(b)
    squares = [sqrt_squared(a), sqrt_squared(b), scaled_by(x * x, a, y * y), scaled_by(y * y, b, a)]
    signs = [sqrt_nonnegative(a), sqrt_nonnegative(b), _nonnegative(x, y)]
    return [*squares, *signs, sqrt_unique(a * b, x * y)]


@lemma(le(0, c), eq(a * b, c), lt(0, b), eq(sqrt(a), sqrt(c) * inv(sqrt(b))))
def sqrt_of_quotient() -> Hints:
    x, y = sqrt(a), sqrt(b)
    merged = [_positive(-a, b), sqrt_of_product(a, b), same("sqrt", a * b, c)]
    divided = [scaled_by(x * y, sqrt(c), inv(y)), scaled_by(y * inv(y), 1, x)]
    return [*merged, sqrt_positive(b), inv_cancels(y), *divided]


@lemma(lt(0, a), eq(inv(sqrt(a)), sqrt(a) * inv(a)))
def inv_of_sqrt() -> Hints:
    return [sqrt_squared(a), inv_of_quotient(sqrt(a), sqrt(a), a)]


@lemma(lt(0, a), eq(ln(sqrt(a)), ln(a) * HALF))
def ln_of_sqrt() -> Hints:
    return [sqrt_as_exp(a), ln_unique(sqrt(a), ln(a) * HALF)]


@lemma(eq(sqrt(exp(a)), exp(a * HALF)))
def sqrt_of_exp() -> Hints:
    half = a * HALF
    return [exp_positive(half), exp_merges(half, half), sqrt_unique(exp(a), exp(half))]


@lemma(lt(0, a), eq(sqrt(sqrt(a)), exp(ln(a) * HALF * HALF)))
def sqrt_of_sqrt() -> Hints:
    half = ln(a) * HALF
    return [sqrt_as_exp(a), same("sqrt", sqrt(a), exp(half)), sqrt_of_exp(half)]


@lemma(lt(0, a), eq(exp(b + ln(a) * HALF), sqrt(a) * exp(b)))
def exp_plus_half_ln() -> Hints:
    half = ln(a) * HALF
    return [sqrt_as_exp(a), exp_merges(b, half), scaled_by(sqrt(a), exp(half), exp(b))]


def _roots_of_both() -> Hints:
    return [sqrt_squared(a), sqrt_squared(b), sqrt_nonnegative(a), sqrt_nonnegative(b)]


@lemma(lt(a, b), le(0, a), lt(sqrt(a), sqrt(b)))
def sqrt_rises() -> Hints:
    return [*_roots_of_both(), _nonnegative(sqrt(a) - sqrt(b), sqrt(a) + sqrt(b))]


@lemma(le(a, b), le(0, a), le(sqrt(a), sqrt(b)))
def sqrt_never_falls() -> Hints:
    return [*_roots_of_both(), _positive(sqrt(a) - sqrt(b), sqrt(a) + sqrt(b))]


# For each function, that it is strictly monotone and that it is weakly so
MONOTONE = {
    "inv": (inv_falls, inv_never_rises),
    "exp": (exp_rises, exp_never_falls),
    "ln": (ln_rises, ln_never_falls),
    "sqrt": (sqrt_rises, sqrt_never_falls),
}
