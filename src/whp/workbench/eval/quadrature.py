"""Integrals between finite ends, by Arb's rigorous quadrature.

Arb asks for the integrand on complex balls. Where it passes `analytic`, a function must give `nan`
unless it is holomorphic on all the ball, or the result would be wrong.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from operator import add, mul
from typing import Any

from flint import acb, arb, ctx

from whp.evaluate.evaluator import Evaluator
from whp.evaluate.values import Env, Inexact, Real, Truth, Unknown, all_of, negation
from whp.terms.definitions import unfolded
from whp.terms.sorts import REAL
from whp.terms.term import Term, fresh

_MOST_BITS = 4096
_MOST_CALLS = 30_000
_UNFOLDED = frozenset({"log2", "cosh", "sinh", "tanh", "ceil", "kl"})


def _atan(analytic: bool, z: Any) -> Any:
    on_cut = z.real.contains(0) and not abs(z.imag) < 1
    return acb("nan") if analytic and on_cut else z.atan()


def _below(_: bool, a: Any, b: Any) -> Truth:
    """Decided only if it is so for all the real points of the ball."""
    return True if a.real < b.real else False if a.real > b.real else None


def _choice(analytic: bool, test: Truth, yes: Any, no: Any) -> Any:
    if test is None:
        return acb("nan") if analytic else yes.union(no)
    return yes if test else no


_RULES: dict[str, Callable[..., Any]] = {
    "add": lambda _, *parts: reduce(add, parts),
    "mul": lambda _, *parts: reduce(mul, parts),
    "inv": lambda _, z: 1 / z,
    "exp": lambda _, z: z.exp(),
    "sin": lambda _, z: z.sin(),
    "cos": lambda _, z: z.cos(),
    "atan": _atan,
    "le": _below,
    "lt": _below,
    "not": lambda _, truth: negation(truth),
    "and": lambda _, *truths: all_of(list(truths)),
    "or": lambda _, *truths: negation(all_of(list(map(negation, truths)))),
    "if": _choice,
    "ln": lambda analytic, z: z.log(analytic=analytic),
    "sqrt": lambda analytic, z: z.sqrt(analytic=analytic),
    "pow": lambda analytic, z, w: z.pow(w, analytic=analytic),
    "abs": lambda analytic, z: z.real_abs(analytic=analytic),
    "floor": lambda analytic, z: z.real_floor(analytic=analytic),
    "min": lambda analytic, z, w: z.real_min(w, analytic=analytic),
    "max": lambda analytic, z, w: z.real_max(w, analytic=analytic),
}


class Integral(Inexact):
    """Raises `Unknown` if the integrand has an operation that is not listed above."""

    def __init__(self, ev: Evaluator, low: Real, high: Real, function: Term, env: Env) -> None:
        super().__init__("between")  # which no tie takes for equal to another number
        self._ends, self._z = (low, high), fresh("z", REAL, function)
        self._constants: dict[Term, Real] = {}
        self._steps: dict[Term, Term] = {}  # each part, after its own, with what it unfolds to
        self._body = function(self._z)
        self._plan(ev, self._body, env)

    def _plan(self, ev: Evaluator, term: Term, env: Env) -> None:
        if term is self._z or term in self._steps:
            return
        if self._z not in term.free and term.sort is REAL:
            self._constants[term] = ev.value(term, env)
            return
        if term.op not in (*_RULES, *_UNFOLDED) or (term.op == "if" and term.sort is not REAL):
            raise Unknown
        step = unfolded(term) if term.op in _UNFOLDED else term
        for arg in step.args:
            self._plan(ev, arg, env)
        self._steps[term] = step

    def enclosed(self, ev: Evaluator, bits: int) -> arb:
        """It is finite only if the integrand is bounded."""
        bits = min(bits, _MOST_BITS)
        if self.bits < bits:
            with ctx.workprec(bits):
                self.ball, calls = self._integrate(ev, bits)
            self.bits = bits
            ev.spend(calls * (8 + 4 * len(self._steps)) * (1 + (bits >> 8)))
        return self.ball

    def _integrate(self, ev: Evaluator, bits: int) -> tuple[arb, int]:
        known = {term: acb(ev.enclose(x, bits)) for term, x in self._constants.items()}
        calls = 0

        def integrand(z: acb, analytic: bool) -> acb:
            nonlocal calls
            calls += 1
            known[self._z] = z
            for term, step in self._steps.items():
                known[term] = _RULES[step.op](analytic, *[known[arg] for arg in step.args])
            return known[self._body]

        low, high = (acb(ev.enclose(end, bits)) for end in self._ends)
        return acb.integral(integrand, low, high, eval_limit=_MOST_CALLS).real, calls
