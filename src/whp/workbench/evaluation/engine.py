"""The certified evaluator, set up for one number wanted to many digits rather than for a search."""

from __future__ import annotations

from flint import fmpq

from whp.evaluate.evaluator import Evaluator
from whp.evaluate.reals import ONE, ZERO
from whp.evaluate.values import Env, Inexact, Real, Value, World, require
from whp.terms.term import Term

WORK = 4_000_000  # some seconds
PRECISION = 1 << 19  # bits; enough to tell 1 - 1e-100000 from 1
_LONGEST_RANGE = 250_000
_EXACT_RUN = 256
_DEAR = 1000


class Engine(Evaluator):
    def __init__(self, work: int = WORK, precision: int = PRECISION) -> None:
        self.values: dict[Term, Value] = {}
        self._below_one: set[Inexact] = set()
        super().__init__(World({}, self.values), work, precision)

    def spend(self, work: int) -> None:
        # A search is charged heavily for high precision, to keep it away. Here it is the job.
        self.work_left -= work if work < _DEAR else _DEAR + (work >> 5)
        if self.work_left < 0:
            super().spend(0)

    def compare(self, a: Real, b: Real) -> int | None:
        """`kl_inverse(q, c)` can be nearer to `q` or to 1 than any ball will tell."""
        if self._is_below_one(a) and isinstance(b, fmpq) and b >= 1:
            return -1
        if self._is_below_one(b) and isinstance(a, fmpq) and a >= 1:
            return 1
        if isinstance(a, Inexact) and a.op == "kl_inverse" and isinstance(b, fmpq):
            q, c = a.args
            if isinstance(q, fmpq) and b <= q < 1 and self.sign(c) == 1:
                return 1
        return super().compare(a, b)

    def _is_below_one(self, x: Real) -> bool:
        return isinstance(x, Inexact) and x in self._below_one

    def _compute(self, term: Term, env: Env) -> Value:
        if term.op == "kl_inverse":
            q, c = (self.value(arg, env) for arg in term.args)
            # Also at q = 0, where the closed form 1 - exp(-c) would cancel.
            if self.at_most(ZERO, q) and self.less(q, ONE) and self.less(ZERO, c):
                self._below_one.add(inverse := Inexact("kl_inverse", q, c))
                return inverse
        elif term.op in ("sum", "prod"):
            return self._over_range(term, env)
        return super()._compute(term, env)

    def _over_range(self, term: Term, env: Env) -> Value:
        """A long range goes in runs, as one exact sum of it all would have a huge denominator."""
        first, last = (int(self.as_whole(self.value(end, env))) for end in term.args[:2])
        if last - first < _EXACT_RUN:
            return super()._compute(term, env)
        require(last - first < _LONGEST_RANGE)
        function = self.value(term.args[2], env)
        join = self.add if term.op == "sum" else self.multiply
        runs = (range(i, min(i + _EXACT_RUN, last + 1)) for i in range(first, last + 1, _EXACT_RUN))
        return join([join([self.apply(function, fmpq(i)) for i in run]) for run in runs])
