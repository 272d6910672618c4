"""The numerals among which `--solve` looks: whole numbers, or decimals of so many digits."""

from __future__ import annotations

from dataclasses import dataclass
from decimal import Decimal

from whp.results.workbench.evaluations import trimmed
from whp.workbench.eval.rounding import context

INFINITE = Decimal("Infinity")
WHOLE_DIGITS = 1000
_FURTHEST = 10**12  # of the exponent of a real
_EXPONENTS = (1, 2, 3, 4, 6, 9, 12, 20, 50, 300, 10**4, 10**6, 10**9)
_EVEN_SAMPLES = 16


@dataclass(frozen=True, slots=True)
class Numerals:
    whole: bool
    digits: int

    def between(self, a: Decimal, b: Decimal) -> Decimal | None:
        """One about halfway, in size if they are far apart. None if there is none in reach."""
        if a < 0 < b:
            return Decimal(0)
        if a < 0:
            mirrored = self.between(b.copy_negate(), a.copy_negate())
            return None if mirrored is None else mirrored.copy_negate()
        if a < 1 < b and (not a or b > 10):
            return Decimal(1)
        if b.is_infinite():
            exponent = 2 * a.adjusted() + 1
            return (
                _power(exponent)
                if exponent < (WHOLE_DIGITS - 1 if self.whole else _FURTHEST)
                else None
            )
        if not a:
            exponent = 2 * b.adjusted() - 1
            return None if self.whole or exponent < -_FURTHEST else _power(exponent)
        if b.adjusted() - a.adjusted() > 1:
            return _power((a.adjusted() + b.adjusted()) // 2)
        fine = context(WHOLE_DIGITS + self.digits)
        middle = self.nearest(fine.divide(fine.add(a, b), 2))
        return middle if a < middle < b else None

    def nearest(self, x: Decimal) -> Decimal:
        return (
            context(WHOLE_DIGITS).to_integral_value(x)
            if self.whole
            else context(self.digits).plus(x)
        )

    def samples(self, low: Decimal, high: Decimal) -> list[Decimal]:
        """Some of all sizes from one end to the other, in order."""
        sizes = [Decimal(0), Decimal(1), Decimal(2), Decimal(5), Decimal(30), Decimal(300)]
        sizes += [_power(e) for e in _EXPONENTS if e < WHOLE_DIGITS or not self.whole]
        sizes += [] if self.whole else [_power(-e) for e in _EXPONENTS[:-3]]
        found = {*sizes, *(x.copy_negate() for x in sizes if x), low, high}
        if low.is_finite() and high.is_finite():
            fine = context(WHOLE_DIGITS + self.digits)
            step = fine.divide(fine.subtract(high, low), _EVEN_SAMPLES)
            found |= {self.nearest(fine.fma(step, i, low)) for i in range(1, _EVEN_SAMPLES)}
        return sorted(x for x in found if x.is_finite() and low <= x <= high)

    def written(self, x: Decimal) -> Decimal:
        return Decimal(int(x)) if self.whole and x.adjusted() < WHOLE_DIGITS else trimmed(x)


def _power(exponent: int) -> Decimal:
    return Decimal((0, (1,), exponent))
