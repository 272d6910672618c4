"""The value of one argument from which a bound stays at most a target.

Samples and bisection propose the stretches on which the target is met. Nothing is assumed to be
monotone: interval arithmetic checks each stretch and each gap, and a value that it finds on the
wrong side becomes one more sample.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from whp.evaluate.values import Exhausted, Unknown
from whp.results.source import InputError
from whp.results.workbench.evaluations import Solution, numeral, trimmed
from whp.workbench.eval.formulas import Formula, OutOfReach, too_much_work
from whp.workbench.eval.problem import Problem
from whp.workbench.eval.ranges import Point
from whp.workbench.eval.scans import Comparison, distance, far_enough

_MOST_OTHERS = 3
_MOST_ROUNDS = 100


@dataclass(frozen=True, slots=True)
class _Stretch:
    """Its ends meet the target, or else numerals do as near to them as was tried."""

    low: Decimal
    high: Decimal
    below: Decimal | None  # the next numeral, where the target is not met
    above: Decimal | None


def solve(problem: Problem, bound: Formula, at: Mapping[str, Point], digits: int) -> Solution:
    """Raises `OutOfReach` if it finds none, and `InputError` for a fault in the other arguments."""
    try:
        return _Search(Comparison(problem, bound, at, digits), bound).solution()
    except (Exhausted, Unknown, RecursionError):
        raise too_much_work(bound.span) from None


class _Search:
    def __init__(self, comparison: Comparison, bound: Formula) -> None:
        self._comparison, self._bound, self._name = comparison, bound, comparison.name
        self._meets, self._scan = comparison.meets, comparison.scan
        self._numerals, self._low, self._high = comparison.numerals, comparison.low, comparison.high
        self._samples = set(self._numerals.samples(self._low, self._high))

    def solution(self) -> Solution:
        for _ in range(_MOST_ROUNDS):
            if not (stretches := self._stretches()):
                scan = self._scan(self._low, self._high, False)
                if scan.wrong is None:
                    raise self._none(scan.reach == self._high)
                self._samples.add(scan.wrong)
            elif isinstance(found := self._certify(stretches), Solution):
                return found
            else:
                self._samples.add(found)
        message = "the value crosses the target too often"
        raise OutOfReach(self._bound.span, message, f"give a range: {self._name}=a..b")

    def _stretches(self) -> list[_Stretch]:
        """Only a certain miss parts two stretches."""
        samples = sorted(self._samples)
        decided = [x for x in samples if self._meets(x) is not None]
        found = []
        for run in (list(run) for met, run in groupby(decided, self._meets) if met):
            before = max((x for x in samples if x < run[0]), default=self._low)
            after = min((x for x in samples if x > run[-1]), default=self._high)
            (low, below), (high, above) = self._edge(run[0], before), self._edge(run[-1], after)
            found.append(_Stretch(low, high, below, above))
        return found

    def _edge(self, met: Decimal, other: Decimal) -> tuple[Decimal, Decimal | None]:
        """Two neighbours between these, of which only the first meets the target."""
        if other == met or other.is_infinite():
            return other, None
        if not self._comparison.is_on_side(other, False):  # it is out of reach
            return (self._low if other < met else self._high), None
        while (middle := self._numerals.between(*sorted((met, other)))) is not None:
            met, other = (middle, other) if self._meets(middle) else (met, middle)
        if not (other or self._numerals.whole):
            return other, None
        self._samples |= {met, other}
        return met, other

    def _certify(self, stretches: list[_Stretch]) -> Solution | Decimal:
        """The solution, or a numeral which shows that these are not the stretches."""
        chosen, least = self._choose(stretches)
        start, stop = (chosen.low, chosen.high) if least else (chosen.high, chosen.low)
        missed, lost = (chosen.below, chosen.above) if least else (chosen.above, chosen.below)
        if not self._is_answer(start):
            wrong = (self._scan(self._met_in(chosen), end, True).wrong for end in (start, stop))
            if (found := next((x for x in wrong if x is not None), None)) is not None:
                return found
            message = f"the target is met as near to `{self._name}` = {numeral(start)} as was tried"
            raise OutOfReach(self._bound.span, message, f"give a range: {self._name}=a..b")
        if lost is not None and self._meets(lost) is not False:  # there the bound has no value
            stop, lost = (self._high if least else self._low), None
        others, complete = [], False
        rest = [each for each in stretches if each is not chosen]
        for each in sorted(rest, key=lambda each: distance(each.low, start))[:_MOST_OTHERS]:
            middle = self._met_in(each)
            scans = [self._scan(middle, end, True) for end in (each.low, each.high)]
            for scan in scans:
                if scan.wrong is not None:
                    return scan.wrong
            low, high = (middle if scan.reach is None else scan.reach for scan in scans)
            others.append((self._written(low), self._written(high)))
        if len(rest) <= _MOST_OTHERS:
            complete = True
            for low, high in self._gaps(stretches):
                if (scan := self._scan(low, high, False)).wrong is not None:
                    return scan.wrong
                complete &= scan.reach == high or (low >= start) == least
        if (onward := self._scan(start, stop, True)).wrong is not None:
            return onward.wrong
        reach = start if onward.reach is None else onward.reach
        far = reach == stop or distance(reach, start) >= far_enough(start)
        return Solution(
            self._name,
            least,
            self._comparison.trial(start),
            None if missed is None else self._comparison.trial(missed),
            None if reach == stop and lost is None else self._written(reach),
            None if lost is None else self._written(lost),
            tuple(sorted(others)),
            complete,
            far and (complete or len(rest) > _MOST_OTHERS),
        )

    def _choose(self, stretches: list[_Stretch]) -> tuple[_Stretch, bool]:
        """The stretch that never ends, or else the longest; and whether to give its low end."""
        misses = [x for x in self._samples if self._meets(x) is False]
        if all(x < stretches[-1].high for x in misses):
            return stretches[-1], True
        longest = max(stretches, key=lambda each: distance(each.low, each.high))
        return longest, any(x < longest.low for x in misses)

    def _is_answer(self, end: Decimal) -> bool:
        return end.is_finite() and bool(self._meets(end))

    def _met_in(self, stretch: _Stretch) -> Decimal:
        return min(x for x in self._samples if stretch.low <= x and self._meets(x))

    def _gaps(self, stretches: list[_Stretch]) -> list[tuple[Decimal, Decimal]]:
        def outer(end: Decimal, neighbour: Decimal | None) -> Decimal | None:
            return neighbour if neighbour is not None or end in (self._low, self._high) else end

        lows = [self._low, *(outer(each.high, each.above) for each in stretches)]
        highs = [*(outer(each.low, each.below) for each in stretches), self._high]
        return [(a, b) for a, b in zip(lows, highs, strict=True) if a is not None and b is not None]

    def _written(self, x: Decimal) -> Decimal:
        if x.is_infinite():
            return x
        return trimmed(x) if len(trimmed(x).as_tuple().digits) < 4 else self._numerals.written(x)

    def _none(self, certain: bool) -> InputError:
        tried = map(self._meets, self._samples)
        if self._comparison.fault is not None and all(truth is None for truth in tried):
            return self._comparison.fault
        if certain:
            return OutOfReach(self._bound.span, f"no `{self._name}` meets the target")
        message = f"no `{self._name}` was found that meets the target, though one may exist"
        return OutOfReach(self._bound.span, message, f"give a range: {self._name}=a..b")
