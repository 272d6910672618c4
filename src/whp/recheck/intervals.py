"""Interval arithmetic on decimal floating point, rounded outwards.

`decimal` rounds arithmetic in the direction asked for, and `exp` and `ln` to the nearest number.
Python's operators would round in the thread's own context, so only comparisons use them.
"""

import decimal
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from .limits import bulk, spend


class Interval(NamedTuple):
    low: Decimal
    high: Decimal

    def negated(self) -> "Interval":
        return Interval(self.high.copy_negate(), self.low.copy_negate())

    def size(self) -> Decimal:
        return max(self.low.copy_abs(), self.high.copy_abs())


class Undecided(Exception):
    """The intervals give no answer, at this precision at least."""


def point(number: Decimal | int | str) -> Interval:
    return Interval(Decimal(number), Decimal(number))


def _around_zero(size: Decimal) -> Interval:
    return Interval(size.copy_negate(), size)


class Arithmetic:
    """Each result holds every value on its arguments. A huge one raises `decimal.Overflow`."""

    def __init__(self, digits: int) -> None:
        self.digits = digits
        self.cost = 4 + digits // 50 + digits**2 // 20_000
        spend(10 + self.cost)
        traps = [decimal.Overflow, decimal.InvalidOperation, decimal.DivisionByZero]
        self.down, self.up = (
            decimal.Context(digits, rounding, decimal.MIN_EMIN, decimal.MAX_EMAX, 1, 0, [], traps)
            for rounding in (ROUND_FLOOR, ROUND_CEILING)
        )

    def number(self, number: Fraction) -> Interval:
        spend(self.cost + 4 * bulk(number) ** 2)
        top, bottom = Decimal(number.numerator), Decimal(number.denominator)
        return Interval(self.down.divide(top, bottom), self.up.divide(top, bottom))

    def add(self, a: Interval, b: Interval) -> Interval:
        spend(self.cost)
        return Interval(self.down.add(a.low, b.low), self.up.add(a.high, b.high))

    def mul(self, a: Interval, b: Interval) -> Interval:
        spend(2 * self.cost)
        low = min(self.down.multiply(x, y) for x in a for y in b)
        return Interval(low, max(self.up.multiply(x, y) for x in a for y in b))

    def inv(self, a: Interval) -> Interval:
        spend(self.cost)
        if a.low <= 0 <= a.high:
            raise Undecided("a divisor may be 0")
        return Interval(self.down.divide(1, a.high), self.up.divide(1, a.low))

    def floor(self, a: Interval) -> Interval:
        spend(self.cost)
        return Interval(self.down.to_integral_value(a.low), self.down.to_integral_value(a.high))

    def exp(self, a: Interval) -> Interval:
        low, high = self._increasing(self.down.exp, a, exact_at=0)
        return Interval(max(low, Decimal(0)), high)

    def ln(self, a: Interval) -> Interval:
        if a.low <= 0:
            raise Undecided("the argument of `ln` may not be positive")
        return self._increasing(self.down.ln, a, exact_at=1)

    def _increasing(self, f: Callable[[Decimal], Decimal], a: Interval, exact_at: int) -> Interval:
        spend(2 * self.digits * self.cost)
        low = f(a.low) if a.low == exact_at else self.down.next_minus(f(a.low))
        return Interval(low, f(a.high) if a.high == exact_at else self.up.next_plus(f(a.high)))

    def atan(self, a: Interval) -> Interval:
        return Interval(self._atan(a.low).low, self._atan(a.high).high)

    def _atan(self, x: Decimal) -> Interval:
        if x < 0:
            return self._atan(x.copy_negate()).negated()
        if x > 1:
            return self.add(self._right_angle, self._euler(self.inv(point(x))).negated())
        return self._euler(point(x))

    def _euler(self, x: Interval) -> Interval:
        """Euler's series for `atan` on [0, 1], where a term is at most half of the one before."""
        square = self.mul(x, x)
        scale = self.inv(self.add(point(1), square))
        ratio, term, total = self.mul(square, scale), self.mul(x, scale), point(0)
        for n in range(1, 4 * self.digits):
            total = self.add(total, term)
            term = self.mul(self.mul(term, ratio), self.number(Fraction(2 * n, 2 * n + 1)))
        return self.add(total, self.mul(term, Interval(Decimal(0), Decimal(2))))

    @cached_property
    def _right_angle(self) -> Interval:
        return self.mul(point(2), self._euler(point(1)))

    def sin(self, a: Interval) -> Interval:
        return self._wave(a, 1)

    def cos(self, a: Interval) -> Interval:
        return self._wave(a, 0)

    def _wave(self, a: Interval, peak: int) -> Interval:
        """The wave that is 1 at `peak` right angles. It is monotone between a peak and a trough."""
        turn = self.mul(point(4), self._right_angle)
        turns = self.mul(a, self.inv(turn))

        def may_reach(quarters: int) -> bool:
            past = self.add(turns, self.number(Fraction(-quarters, 4)))
            return self.floor(past).high >= past.low

        top, bottom = may_reach(peak), may_reach(peak + 2)
        if top and bottom:
            return _around_zero(Decimal(1))
        nearest = point(self.floor(self.add(turns, point("0.5"))).low)
        back = self.mul(nearest, turn).negated()
        ends = [end for x in a for end in self._taylor(self.add(point(x), back), peak)]
        low = Decimal(-1) if bottom else max(min(ends), Decimal(-1))
        return Interval(low, Decimal(1) if top else min(max(ends), Decimal(1)))

    def _taylor(self, x: Interval, first_power: int) -> Interval:
        """`cos` from the power 0, and `sin` from 1. The next term bounds the remainder."""
        step = self.mul(x, x).negated()
        term, total = x if first_power else point(1), point(0)
        for n in range(first_power, self.digits + 80, 2):
            total = self.add(total, term)
            term = self.mul(self.mul(term, step), self.number(Fraction(1, (n + 1) * (n + 2))))
        return self.add(total, _around_zero(term.size()))
