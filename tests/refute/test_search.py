"""The search on arbitrary well-sorted terms: it returns, and never contradicts logic."""

from contextlib import suppress
from random import Random

import pytest
from flint import fmpq

from whp.refute import Effort, counterexample, satisfiable
from whp.terms.build import FALSE, and_, empty, eq, le, lt, not_, op, or_, variables
from whp.terms.operators import SIGNATURES
from whp.terms.sorts import BOOL, REAL, TermError, dist, fn, seq, space
from whp.terms.term import Term, fun, number, scope, var

X = space("X")
DATA_SORTS = [REAL, REAL, X, X, BOOL, seq(X), seq(REAL), dist(X), dist(REAL)]
NUMBERS = [0, 1, 2, -1, fmpq(1, 2), 10**30, fmpq(1, 10**400)]


class RandomTerms:
    def __init__(self, seed):
        self.rng = Random(seed)

    def term(self, sort, depth):
        if sort.kind in ("scope", "fn") and (sort.kind == "scope" or self.rng.random() < 0.6):
            x = self.variable(sort.args[0])
            body = self.term(sort.args[1], depth)
            with suppress(TermError):
                return (scope if sort.kind == "scope" else fun)(x, body)
        for _ in range(40 if depth > 0 else 0):
            name, takes, gives = self.operator(sort)
            if gives is sort:
                with suppress(TermError):
                    return Term(name, tuple(self.term(part, depth - 1) for part in takes))
        if sort is REAL and self.rng.random() < 0.4:
            return number(self.rng.choice(NUMBERS))
        return empty(sort.args[0]) if sort.kind == "seq" and depth else self.variable(sort)

    def variable(self, sort):
        return var(f"{self.rng.choice('ab')}:{sort}", sort)

    def operator(self, sort):
        some = self.rng.choice(DATA_SORTS)
        if self.rng.random() < 0.7:
            name = self.rng.choice(sorted(SIGNATURES))
            takes, gives, _ = SIGNATURES[name]
            return name, [part.replace({X: some}) for part in takes], gives.replace({X: some})
        tests, values = (scope(self.variable(some), body).sort for body in (FALSE, number(0)))
        compared = self.rng.choice([some, fn(some, REAL)])
        return self.rng.choice(
            [
                *((name, [REAL, REAL], REAL) for name in ("add", "mul")),
                *((name, [BOOL, BOOL], BOOL) for name in ("and", "or")),
                ("eq", [compared, compared], BOOL),
                ("if", [BOOL, sort, sort], sort),
                ("apply", [fn(some, sort), some], sort),
                ("forall", [tests], BOOL),
                ("sup", [tests, values], REAL),
            ]
        )


@pytest.mark.parametrize("seed", range(0, 300, 30))
def test_random_formulas_never_break_logic(seed):
    found = 0
    for each in range(seed, seed + 30):
        terms = RandomTerms(each)
        premise, claim = terms.term(BOOL, 2), terms.term(BOOL, 3)
        found += counterexample([], [premise], claim, Effort.QUICK) is not None
        assert counterexample([], [premise], or_(claim, not_(claim)), Effort.QUICK) is None
        assert not satisfiable([], [premise, claim, not_(and_(claim, premise))])
    assert found


def test_a_term_too_deep_to_evaluate_has_no_witness():
    (x,) = variables("x")
    deep = x
    for _ in range(5000):
        deep = op("atan", deep)
    assert counterexample([x], [], lt(5, deep), Effort.QUICK) is None
    assert counterexample([x], [eq(deep, 1)], FALSE, Effort.QUICK) is None


def test_an_empty_interval_gives_no_witness():
    (x,) = variables("x")
    assert satisfiable([x], [le(1, x), le(x, 1)])
    assert not satisfiable([x], [lt(1, x), le(x, 1)])
    assert not satisfiable([x], [op("whole", x), lt(0, x), lt(x, 1)])


def test_an_undefined_assumption_is_not_met():
    (x,) = variables("x")
    assert (
        counterexample([x], [le(x, 0), eq(op("ln", x), op("ln", x))], FALSE, Effort.QUICK) is None
    )
