"""The scalar operators: on fractions while they are exact, and on mpmath's intervals after that."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any, TypeAlias

from mpmath import mpf, nstr
from mpmath.ctx_iv import MPIntervalContext

Number: TypeAlias = Any  # a Fraction, or an interval of mpmath, which has no type hints

ZERO, ONE, HALF = Fraction(0), Fraction(1), Fraction(1, 2)
_GUARD_DIGITS = 20
_MAX_BITS = 10_000  # of an exact value
_MAX_ARGUMENT = 10**30  # of exp, sin, cos and floor
_MAX_FACTORIAL = 2_000
_NEWTON_STEPS = 100


class NoValue(Exception):
    """A term is outside its domain, or too large to evaluate."""


class Imprecise(NoValue):
    """More digits may give the term a value."""


def is_exact(x: Number) -> bool:
    return type(x) is Fraction


def _bits(x: Fraction) -> int:
    return max(x.numerator.bit_length(), x.denominator.bit_length())


def rounded(x: Number, digits: int) -> str:
    value = mpf(x.numerator) / x.denominator if is_exact(x) else mpf(x.mid)
    return str(nstr(value, digits)).removesuffix(".0")


def written(x: Number) -> str:
    """The number as a numeral of the language: exact if that is short."""
    return str(x) if is_exact(x) and _bits(x) < 200 else rounded(x, 15)


def sign(x: Number) -> int | None:
    """-1, 0 or 1; None for an interval that is not many times its own width away from 0."""
    if is_exact(x):
        return int(x > 0) - int(x < 0)
    if abs(x).a > (x.delta * 1000).b:
        return 1 if x.a > 0 else -1
    return None


def _sure_sign(x: Number) -> int:
    if (found := sign(x)) is None:
        raise Imprecise
    return found


def _require(condition: bool) -> None:
    if not condition:
        raise NoValue


def _require_moderate(x: Number) -> None:
    _require((abs(x) if is_exact(x) else abs(x).a) < _MAX_ARGUMENT)


def as_whole(x: Number) -> int:
    _require(is_exact(x) and x.denominator == 1)
    return int(x)


class Arithmetic:
    """The operators of the language at one precision. Each checks its domain."""

    def __init__(self, digits: int) -> None:
        self._iv = iv = MPIntervalContext()
        self._digits = digits
        iv.dps = digits + _GUARD_DIGITS
        # mpmath's functions can miss the true value by a last digit, so each result is widened.
        self._slack = 1 + iv.mpf([-256, 256]) * iv.eps

    def _interval(self, x: Number) -> Number:
        return self._iv.mpf(x.numerator) / x.denominator if is_exact(x) else x

    def _through(self, function: Callable[[Number], Number], x: Number) -> Number:
        return function(self._interval(x)) * self._slack

    def _kept_small(self, x: Fraction) -> Number:
        return x if _bits(x) <= _MAX_BITS else self._interval(x)

    def add(self, x: Number, y: Number) -> Number:
        if is_exact(x) and is_exact(y):
            return self._kept_small(x + y)
        return self._interval(x) + self._interval(y)

    def subtract(self, x: Number, y: Number) -> Number:
        return self.add(x, -y)

    def mul(self, x: Number, y: Number) -> Number:
        if is_exact(x) and is_exact(y):
            return self._kept_small(x * y)
        if any(is_exact(factor) and factor == 0 for factor in (x, y)):
            return ZERO
        return self._interval(x) * self._interval(y)

    def inv(self, x: Number) -> Number:
        _require(_sure_sign(x) != 0)
        return 1 / x

    def divide(self, x: Number, y: Number) -> Number:
        return self.mul(x, self.inv(y))

    def abs(self, x: Number) -> Number:
        return abs(x)

    def max(self, x: Number, y: Number) -> Number:
        if (order := sign(self.subtract(x, y))) is not None:
            return x if order > 0 else y
        x, y = self._interval(x), self._interval(y)
        return self._iv.mpf([max(x.a, y.a), max(x.b, y.b)])

    def min(self, x: Number, y: Number) -> Number:
        return -self.max(-x, -y)

    def floor(self, x: Number) -> Number:
        if is_exact(x):
            return Fraction(math.floor(x))
        _require_moderate(x)
        below = Fraction(int(x.a) - int(x.a < 0))
        if sign(self.subtract(x, below)) != 1 or sign(self.subtract(x, below + 1)) != -1:
            raise Imprecise
        return below

    def ceil(self, x: Number) -> Number:
        return -self.floor(-x)

    def pi(self) -> Number:
        return self._iv.pi * self._slack

    def exp(self, x: Number) -> Number:
        if is_exact(x) and x == 0:
            return ONE
        _require_moderate(x)
        if not is_exact(x) and x.delta.b > 1:
            raise Imprecise
        return self._through(self._iv.exp, x)

    def ln(self, x: Number) -> Number:
        _require(_sure_sign(x) > 0)
        return ZERO if is_exact(x) and x == 1 else self._through(self._iv.ln, x)

    def log2(self, x: Number) -> Number:
        if is_exact(x) and x > 0:
            power = x.numerator.bit_length() - x.denominator.bit_length()
            if x == Fraction(2) ** power:
                return Fraction(power)
        return self.divide(self.ln(x), self.ln(Fraction(2)))

    def sqrt(self, x: Number) -> Number:
        _require(_sure_sign(x) >= 0)
        if is_exact(x):
            root = Fraction(math.isqrt(x.numerator), math.isqrt(x.denominator))
            if root * root == x:
                return root
        return self._through(self._iv.sqrt, x)

    def pow(self, x: Number, y: Number) -> Number:
        if is_exact(y) and y.denominator == 1:
            _require_moderate(y)
            base, count = self.inv(x) if y < 0 else x, abs(int(y))
            if count == 0 or (is_exact(base) and (_bits(base) - 1) * count <= _MAX_BITS):
                return base**count if count else ONE
            return self._through(lambda interval: interval**count, base)
        if _sure_sign(x) == 0:
            _require(_sure_sign(y) > 0)
            return ZERO
        if is_exact(y) and y.denominator == 2:
            return self.pow(self.sqrt(x), 2 * y)
        return self.exp(self.mul(y, self.ln(x)))

    def cosh(self, x: Number) -> Number:
        return self.mul(HALF, self.add(self.exp(x), self.exp(-x)))

    def sinh(self, x: Number) -> Number:
        return self.mul(HALF, self.subtract(self.exp(x), self.exp(-x)))

    def tanh(self, x: Number) -> Number:
        return self.divide(self.sinh(x), self.cosh(x))

    def sin(self, x: Number) -> Number:
        _require_moderate(x)
        return ZERO if sign(x) == 0 else self._through(self._iv.sin, x)

    def cos(self, x: Number) -> Number:
        _require_moderate(x)
        return ONE if sign(x) == 0 else self._through(self._iv.cos, x)

    def atan(self, x: Number) -> Number:
        return ZERO if sign(x) == 0 else self._through(lambda y: self._iv.atan2(y, 1), x)

    def factorial(self, n: Number) -> Number:
        _require(0 <= as_whole(n) <= _MAX_FACTORIAL)
        return self._kept_small(Fraction(math.factorial(int(n))))

    def binomial(self, n: Number, k: Number) -> Number:
        _require(0 <= min(as_whole(n), as_whole(k)) <= _MAX_FACTORIAL)
        _require_moderate(n)
        return self._kept_small(Fraction(math.comb(int(n), int(k))))

    def kl(self, q: Number, p: Number) -> Number:
        total: Number = ZERO
        for mine, theirs in ((q, p), (self.subtract(ONE, q), self.subtract(ONE, p))):
            _require(_sure_sign(mine) >= 0 and _sure_sign(theirs) > 0)
            if sign(mine) == 1:
                total = self.add(total, self.mul(mine, self.ln(self.divide(mine, theirs))))
        return total

    def kl_inverse(self, q: Number, c: Number) -> Number:
        signs = [_sure_sign(x) for x in (q, self.subtract(ONE, q), c)]
        _require(min(signs) >= 0)
        if 0 in signs[1:]:
            return q
        iv, error = self._iv, self._iv.mpf(10) ** -self._digits
        guess = self._kl_root(self._interval(q), self._interval(c), error)
        low, high = (guess - error).a, (guess + error).b
        # Newton's method only suggests: the root is where kl passes c.
        if sign(self.subtract(low, q)) != 1 or sign(self.subtract(self.kl(q, low), c)) != -1:
            raise Imprecise
        if sign(1 - high) != 1:
            return iv.mpf([low, 1])
        if sign(self.subtract(self.kl(q, high), c)) != 1:
            raise Imprecise
        return iv.mpf([low, high])

    def _kl_root(self, q: Number, c: Number, error: Number) -> Number:
        """In t = -ln(1 - p) the divergence is convex, so Newton's steps fall to its root."""
        iv = self._iv
        target = c - sum(x * iv.ln(x) for x in (q, 1 - q) if sign(x) == 1)
        t = (target / (1 - q)).mid
        for _ in range(_NEWTON_STEPS):
            p = 1 - self.exp(-t)
            step = self.divide((1 - q) * t - q * self.ln(p) - target, 1 - q / p)
            t = (t - step).mid
            if abs(step).a < error.a:
                break
        return 1 - self.exp(-t)


arithmetic = cache(Arithmetic)
