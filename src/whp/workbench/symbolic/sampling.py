"""Tries a claim at seeded points that meet its assumptions. Exported scripts embed this."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple

import sympy

from whp.workbench.symbolic.atoms import TESTS, Atom, is_atom, tidy
from whp.workbench.symbolic.enclosures import (
    CONNECTIVES,
    ENCLOSED,
    TIE,
    UNKNOWN,
    NoValue,
    enclose,
    intervals,
    truth,
    whole_value,
)
from whp.workbench.symbolic.functions import (
    Abs,
    Eq,
    Ge,
    Gt,
    If,
    Indicator,
    InnerProbability,
    binomial,
    factorial,
    floor,
    kl_inverse,
)
from whp.workbench.symbolic.normal_form import facts_from

_MOVES_FOR_A_POINT = 30
_HEAD_START = 10  # points
_MEANINGS: dict[str, Any] = {
    "positive": lambda x: Indicator(Gt(x, 0)),
    "zero": lambda x: Indicator(Eq(x, 0)),
    "if": lambda test, yes, no: If(Eq(test, 1), yes, no),
    "abs": Abs,
    "floor": floor,
    "factorial": factorial,
    "binomial": binomial,
    "kl_inverse": kl_inverse,
}


class Trial(NamedTuple):
    points: int  # at which the claim held
    counterexample: str = ""


def compares_numbers(formula: Any) -> bool:
    if isinstance(formula, CONNECTIVES):
        return all(map(compares_numbers, formula.args))
    if formula.is_Relational:
        return not formula.has(InnerProbability)
    return formula in (sympy.true, sympy.false)


def is_scalar(e: Any) -> bool:
    """Whether `enclose` knows every operator in it."""
    ranges = (sympy.Sum, sympy.Product, sympy.Tuple)
    known = (
        type(e) in ENCLOSED
        or e in (sympy.true, sympy.false)
        or isinstance(e, (If, Indicator, *ranges, *CONNECTIVES))
    )
    return bool(e.is_Rational or e.is_Symbol) or (
        (known or e.is_Relational) and all(map(is_scalar, e.args))
    )


class Sampler:
    """Means, sums and values of functions are unknowns, once linearity has split them.

    If there is such an unknown, or an assumption that cannot be evaluated, then a point need not
    be a real one, and `is_exact` is false.
    """

    def __init__(self, claim: Any, assumptions: Sequence[Any], is_exact: bool) -> None:
        self._claim, self._facts = claim, facts_from(tuple(assumptions))
        self._meanings: dict[Any, Any] = {}
        self._written: dict[Any, Any] = {}
        self._random = Random(0)
        parts = [part for each in assumptions for part in sympy.And.make_args(each)]
        readable = list(sympy.ordered(set(filter(compares_numbers, parts))))
        wanted = self._unknowns(claim)
        conditions = {each: self._unknowns(each) for each in readable}
        unknowns = wanted.union(*conditions.values())
        if not is_exact:  # then only what bears on the claim is of use
            for _ in readable:
                uses = Counter(x for xs in (wanted, *conditions.values()) for x in xs)
                # An assumption that alone speaks of some mean says next to nothing of the rest.
                alone = {x for x, count in uses.items() if count == 1 and isinstance(x, Atom)}
                conditions = {each: xs for each, xs in conditions.items() if not xs & alone}
            for _ in conditions:
                wanted = wanted.union(*(xs for xs in conditions.values() if xs & wanted))
            unknowns = wanted
        self._order = sorted(unknowns, key=sympy.default_sort_key)
        for x in self._order:
            for e, strict in self._facts.about(x):
                condition = (Gt if strict else Ge)(e, 0)
                conditions[condition] = self._unknowns(condition)
        self._conditions = {each: xs for each, xs in conditions.items() if xs <= unknowns}
        self._solved = {each for each in self._conditions if self._is_solved(each)}
        self._eliminated = [x for x in self._meanings if x.is_Symbol]
        numbers = {n for each in (claim, *self._conditions) for n in each.atoms(sympy.Rational)}
        self._marks = sorted({Fraction(n.p, n.q) for n in numbers if abs(n) < 10**30} | {0, 1})
        self._values: dict[Any, Fraction] = {}
        self._enclosures: dict[Any, Any] = {}

    def _unknowns(self, e: Any) -> set[Any]:
        if e.is_Symbol or isinstance(e, Atom):
            meaning = self._facts.known(e)
            if meaning == e and is_atom(e, *_MEANINGS):
                meaning = _MEANINGS[e.kind](*e.parts)
            if meaning == e:
                return {e}
        elif isinstance(e, sympy.Sum | sympy.Product) and is_scalar(e):
            return set().union(*map(self._unknowns, e.free_symbols))
        elif (
            type(e) in ENCLOSED
            or e.is_Number
            or compares_numbers(e)
            or (isinstance(e, If | Indicator) and compares_numbers(e.args[0]))
        ):
            return set().union(*map(self._unknowns, e.args))
        else:
            meaning = self._facts.form(e, {})
            self._written.setdefault(meaning, e)
        self._meanings[e] = meaning
        return self._unknowns(meaning)

    def _is_solved(self, condition: Any) -> bool:
        """Whether it is an equation that holds by the choice of the unknowns."""
        if not isinstance(condition, sympy.Eq):
            return False
        left, right = (self._facts.form(side, {}) for side in condition.args)
        return bool(tidy(left - right) == 0)

    def _point(self, e: Any) -> Any:
        if e not in self._enclosures:
            if e in self._values:
                value = self._values[e]
                self._enclosures[e] = intervals.mpf(value.numerator) / value.denominator
            elif e in self._meanings:
                self._enclosures[e] = enclose(self._meanings[e], self._point)
        return self._enclosures.get(e)

    def _move(self, unknowns: Iterable[Any]) -> None:
        for x in unknowns:
            while not _allows(x, value := self._draw(x), value):
                pass
            self._values[x] = value
        self._enclosures = {}

    def _draw(self, x: Any) -> Fraction:
        """A fraction over a power of 2, which an interval holds exactly."""
        random = self._random
        if is_atom(x, *TESTS):
            return Fraction(random.randrange(2))
        step = Fraction(random.randrange(1, 64), 64)
        step *= Fraction(2) ** random.choice([0, 0, 0, 0, -3, 2, 4, random.randint(-20, 20)])
        if x.is_integer:
            step = Fraction(int(4 * step))
        if random.random() < 0.6:
            return step if random.random() < 0.75 else -step
        mark = random.choice([*self._marks, *self._values.values()])
        mark = Fraction(round(mark)) if x.is_integer else Fraction(round(mark * 2**40), 2**40)
        return mark + random.choice([-1, 0, 1]) * step

    def _holds(self, condition: Any) -> bool:
        found = truth(condition, self._point)
        return found is True or (found == TIE and condition in self._solved)

    def _in_type(self, x: Any) -> bool:
        try:
            value = self._point(x)
            if x.is_integer:
                whole_value(value)
            return _allows(x, value.a, value.b)
        except NoValue:
            return False

    def trial(self, points: int) -> Trial:
        """Walk among the points, and after each move mend an assumption that fails."""
        random, seen, held = self._random, set[Any](), 0
        moved, failing = self._order, set(self._conditions)
        for moves in range(points * _MOVES_FOR_A_POINT if moved else 1):
            if moves > _MOVES_FOR_A_POINT * (len(seen) + _HEAD_START):
                break
            self._move(moved)
            stale = {c for c, xs in self._conditions.items() if not xs or not xs.isdisjoint(moved)}
            failing = (failing - stale) | {c for c in stale if not self._holds(c)}
            if failing:
                xs = self._conditions[random.choice([c for c in self._conditions if c in failing])]
                if not xs:
                    break
                moved = [random.choice([x for x in self._order if x in xs])]
                continue
            moved = [x for x in self._order if random.random() < 0.5] or self._order[:1]
            key = tuple(self._values.values())
            if key in seen or not all(map(self._in_type, self._eliminated)):
                continue
            seen.add(key)
            if (found := truth(self._claim, self._point)) is False:
                return Trial(held, self._described())
            held += found != UNKNOWN
            if held == points or len(seen) == 3 * points:
                break
        return Trial(held)

    def _described(self) -> str:
        shown = sorted(self._unknowns(self._claim), key=sympy.default_sort_key)
        names = [x if x.is_Symbol else self._written.get(x, f"a {x.kind}") for x in shown]
        at = ", ".join(f"{name} = {self._values[x]}" for name, x in zip(names, shown, strict=True))
        text = f"at {at}" if at else "it is false"
        if self._claim.is_Relational:
            sides = (sympy.Float(enclose(side, self._point).mid.a, 20) for side in self._claim.args)
            text += ": the sides are {} and {}".format(*(side.n(15) for side in sides))
        return text


def _allows(x: Any, low: Any, high: Any) -> bool:
    """Whether the signs that the symbol assumes hold from `low` to `high`."""
    return not (
        (x.is_nonnegative and low < 0)
        or (x.is_nonpositive and high > 0)
        or (x.is_nonzero and low <= 0 <= high)
    )
