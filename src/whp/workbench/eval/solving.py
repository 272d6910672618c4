"""The least, or the greatest, value of one argument at which a bound is at most a target.

Bisection proposes it. Nothing is assumed to be monotone: it is certified as the least only once
interval arithmetic has ruled out all that lies below it.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from functools import cache

from whp.evaluate.ranges import range_of
from whp.evaluate.values import Exhausted, Real, Truth, Unknown
from whp.results.source import InputError
from whp.results.workbench.evaluations import Solution, Trial, numeral
from whp.terms.sorts import REAL
from whp.terms.term import scope
from whp.workbench.eval.engine import WORK, Engine
from whp.workbench.eval.extents import Extent
from whp.workbench.eval.formulas import Formula, OutOfReach, too_much_work, variable
from whp.workbench.eval.intervals import Nowhere
from whp.workbench.eval.numerals import INFINITE, WHOLE_DIGITS, Numerals
from whp.workbench.eval.problem import COMMAND_LINE, Problem
from whp.workbench.eval.ranges import Point
from whp.workbench.eval.rounding import enclosure, real_of

_MOST_BOXES = 6000
_PRECISION = 8192
_FINER = 8  # more digits for the ends of boxes than for the answer


def solve(problem: Problem, bound: Formula, at: Mapping[str, Point], digits: int) -> Solution:
    """Raises `OutOfReach` if it finds none, and `InputError` for a fault in the other arguments."""
    try:
        return _Search(problem, bound, at, digits).solution()
    except (Exhausted, Unknown, RecursionError):
        raise too_much_work(bound.span) from None


class _Search:
    """It always looks for the least. For the greatest, `_sign` mirrors the numerals."""

    def __init__(
        self, problem: Problem, bound: Formula, at: Mapping[str, Point], digits: int
    ) -> None:
        assert problem.unknown is not None and problem.target is not None
        self._problem, self._bound, self._at, self._digits = problem, bound, at, digits
        self._name, self._target = problem.unknown, problem.target
        if self._name in problem.fixed:
            fix = "leave it out, or give the range to search, as in `1..1000`"
            raise InputError(COMMAND_LINE, f"`{self._name}` is solved for, but has a value", fix)
        self._x = variable(self._name)
        self._gap = problem.unfolded(bound.term - self._target.term)
        if self._x not in self._gap.free:
            raise InputError(bound.span, f"this does not depend on `{self._name}`")
        self._engine = Engine(2 * WORK)
        self._engine.values.update({variable(name): point.value for name, point in at.items()})
        self._sign, self._boxes = 1, _MOST_BOXES
        self._fault: InputError | None = None
        self._undefined: set[Decimal] = set()
        self._meets_at = cache(self._test)
        self._numerals, self._low, self._high = self._range()

    def _range(self) -> tuple[Numerals, Decimal, Decimal]:
        """From the types of the arguments, and the range that the user gave."""
        conditions = self._problem.conditions([self._bound, self._target])
        bodies = (scope(self._x, each).args[0] for each in conditions if self._x in each.free)
        among = range_of(self._engine, REAL, tuple(bodies), ())
        lows, highs = ([end.value] if end else [] for end in (among.low, among.high))
        if (spread := self._problem.spreads.get(self._name)) is not None:
            if not spread.is_range or spread.spacing is not None:
                raise InputError(spread.span, "the range to search takes no step", "write `a..b`")
            lows.append(spread.listed[0].value)
            highs.append(spread.listed[1].value)
        self._limits = lows, highs
        if among.whole:
            lows, highs = [*map(self._engine.ceil, lows)], [*map(self._engine.floor, highs)]
        digits = WHOLE_DIGITS if among.whole else self._digits
        low = max((enclosure(self._engine, x, digits).lower for x in lows), default=-INFINITE)
        high = min((enclosure(self._engine, x, digits).upper for x in highs), default=INFINITE)
        if low > high:
            raise InputError(
                COMMAND_LINE, f"the range of `{self._name}` holds no value of its type"
            )
        return Numerals(among.whole, self._digits), low, high

    def solution(self) -> Solution:
        samples = self._numerals.samples(self._low, self._high)
        met = next((x for x in samples if self._meets(x)), None)
        # It starts out below the target, so the question is how long it stays there.
        if met is not None and self._starts_below(samples, met):
            self._sign, self._low, self._high = -1, _minus(self._high), _minus(self._low)
            samples = [_minus(x) for x in reversed(samples)]
            met = next(x for x in samples if self._meets(x))
        if met is None:
            met, certified = self._first_up_to(self._high)
            if met is None:
                raise self._none(certified)
        while True:
            missed, met = self._bisect(max((x for x in samples if x < met), default=self._low), met)
            if missed is None:
                return Solution(self._name, self._sign > 0, self._trial(met), None, True)
            earlier, certified = self._first_up_to(missed)
            if earlier is None:
                trials = self._trial(met), self._trial(missed)
                return Solution(self._name, self._sign > 0, *trials, certified)
            met = earlier

    def _starts_below(self, samples: list[Decimal], met: Decimal) -> bool:
        if any(self._meets(x) is False for x in samples if x < met):
            return False
        later = (self._meets(x) for x in reversed(samples))
        return next(truth for truth in later if truth is not None) is False

    def _bisect(self, missed: Decimal, met: Decimal) -> tuple[Decimal | None, Decimal]:
        """Two neighbours, of which only the second meets the target."""
        if met == self._low:
            return None, met
        while (middle := self._numerals.between(missed, met)) is not None:
            missed, met = (missed, middle) if self._meets(middle) else (middle, met)
        if missed.is_infinite() or not (missed or self._numerals.whole):
            end = "0" if not missed else "-oo" if self._sign > 0 else "oo"
            message = f"the target is met as near to `{self._name}` = {end} as was tried"
            raise OutOfReach(self._bound.span, message, f"give a range: {self._name}=a..b")
        return missed, met

    def _first_up_to(self, last: Decimal) -> tuple[Decimal | None, bool]:
        """A numeral that meets the target, or else whether it is certain that no number does."""
        whole = self._numerals.whole
        finer = Numerals(whole, self._digits + _FINER)
        size = min(last.adjusted(), WHOLE_DIGITS) if whole and last.is_finite() else 0
        extent = Extent(self._engine, self._x, 128 + 4 * max(self._digits, size))
        boxes, certain = [(self._low, last)], True
        with suppress(Exhausted):
            while boxes and self._boxes > 0:
                self._boxes -= 1
                low, high = boxes.pop()
                if self._is_clear(extent, low, high):
                    continue
                if (middle := finer.between(low, high)) is not None:
                    ends = [self._numerals.nearest(middle)]
                    boxes += [(middle, high), (low, middle)]
                else:
                    ends = [self._numerals.nearest(end) for end in (low, high) if end.is_finite()]
                    listed = len(ends) == 2 and (whole or low == high)
                    certain &= listed and all(map(self._certainly_misses, (low, high)))
                for end in ends:
                    if self._low <= end <= last and self._meets(end):
                        return end, False
            return None, certain and not boxes
        return None, False

    def _is_clear(self, extent: Extent, low: Decimal, high: Decimal) -> bool:
        ends = [self._real(end) if end.is_finite() else None for end in (low, high)]
        try:
            return bool(extent.of(self._gap, *ends[:: self._sign]).low > 0)
        except Nowhere:
            return True

    def _real(self, x: Decimal) -> Real:
        return real_of(self._engine, self._actual(x))

    def _meets(self, x: Decimal) -> Truth:
        """None where the bound has no value, or cannot be told from the target."""
        return self._meets_at(self._actual(x))

    def _certainly_misses(self, x: Decimal) -> bool:
        return self._meets(x) is False or self._actual(x) in self._undefined

    def _actual(self, x: Decimal) -> Decimal:
        return x if self._sign > 0 else _minus(x)

    def _test(self, x: Decimal) -> Truth:
        engine = Engine(min(WORK // 2, self._engine.work_left), _PRECISION + 16 * self._digits)
        allowed, at = engine.work_left, self._with(x)
        try:
            value = at[self._name].value
            lows, highs = self._limits
            if any(engine.less(value, a) for a in lows) or any(
                engine.less(b, value) for b in highs
            ):
                self._undefined.add(x)
                return None
            sides = (self._problem.value(each, engine, at) for each in (self._bound, self._target))
            return engine.at_most(*sides)
        except (OutOfReach, Exhausted):
            return None
        except InputError as error:
            self._fault = error
            self._undefined.add(x)
            return None
        finally:
            self._engine.work_left -= allowed - engine.work_left
            self._engine.spend(0)

    def _with(self, x: Decimal) -> dict[str, Point]:
        return {**self._at, self._name: Point(numeral(x), real_of(self._engine, x))}

    def _trial(self, x: Decimal) -> Trial:
        x = self._numerals.written(self._actual(x))
        try:
            return Trial(x, self._problem.enclose(self._bound, self._with(x), self._digits))
        except InputError:
            return Trial(x, None)

    def _none(self, certain: bool) -> InputError:
        tried = map(self._meets, self._numerals.samples(self._low, self._high))
        if self._fault is not None and all(truth is None for truth in tried):
            return self._fault
        if certain:
            return OutOfReach(self._bound.span, f"no `{self._name}` meets the target")
        message = f"no `{self._name}` was found that meets the target, though one may exist"
        return OutOfReach(self._bound.span, message, f"give a range: {self._name}=a..b")


def _minus(x: Decimal) -> Decimal:
    return x.copy_negate() if x else x
