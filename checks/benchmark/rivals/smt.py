"""Hands a case to z3 or cvc5, whose Python interfaces agree on all that is used here."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import fmpq

from checks.benchmark.rivals.cases import Case
from checks.benchmark.rivals.facts import ATOMS, Facts, negation
from whp.results.verdicts import Verdict
from whp.terms.term import Term

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "mul": operator.mul,
    "le": operator.le,
    "lt": operator.lt,
    "eq": operator.eq,
}
_CONNECTIVES = {"not": "Not", "and": "And", "or": "Or", "implies": "Implies", "if": "If"}


class Query(ABC):
    """One call of a solver. An atom is an unknown, tied down only by the facts about it.

    Without `integers`, whole numbers are relaxed to reals, where solvers have a complete method.
    """

    api: Any

    def __init__(self, case: Case, level: Facts, *, integers: bool = False) -> None:
        self._case, self._level, self._integers = case, level, integers
        self._known: dict[Term, Any] = {}
        self.solver = self.new_solver()

    @abstractmethod
    def new_solver(self) -> Any: ...

    @abstractmethod
    def rational_near(self, value: Any) -> fmpq: ...

    def atom(self, term: Term) -> Any:
        return self.api.FreshReal()

    def verdict(self) -> Verdict:
        for formula in negation(self._case, self._level):
            self.solver.add(self.translated(formula))
        unknowns = {x: self.translated(x) for x in self._case.variables}
        if self.solver.check() == self.api.unsat:
            return Verdict.PROVED
        # A model may give an atom a value that it cannot have, so it is only a candidate.
        model = self.model()
        if model is None:
            return Verdict.OPEN
        point = {x: self.rational_near(model.eval(u, True)) for x, u in unknowns.items()}
        point |= {x: fmpq(value.ceil()) for x, value in point.items() if self._case.is_whole(x)}
        return Verdict.REFUTED if self._case.fails_at(point) else Verdict.OPEN

    @abstractmethod
    def model(self) -> Any:
        """The solver's last candidate, even if it answered `unknown`; None if it has none."""

    def translated(self, term: Term) -> Any:
        if term not in self._known:
            self._known[term] = self._translate(term)
        return self._known[term]

    def _translate(self, term: Term) -> Any:
        api, name = self.api, term.op
        if name in ATOMS:
            return self.atom(term)
        if name == "num":
            return api.RealVal(str(term.data))
        if name in ("true", "false"):
            return api.BoolVal(name == "true")
        if name == "var":
            return self._whole() if self._case.is_whole(term) else api.FreshReal()
        args = [self.translated(arg) for arg in term.args]
        if name in _OPERATORS:
            return reduce(_OPERATORS[name], args)
        if name in _CONNECTIVES:
            return getattr(api, _CONNECTIVES[name])(*args)
        if name == "inv":
            return 1 / args[0]
        if name == "whole":
            return self._is_whole(term.args[0])
        floor = self._whole()
        self.solver.add(floor <= args[0], args[0] < floor + 1)
        return floor

    def _is_whole(self, term: Term) -> Any:
        if term.op == "var" and self._case.is_whole(term):
            return self.api.BoolVal(True)
        return self.translated(Term("floor", (term,))) == self.translated(term)

    def _whole(self) -> Any:
        if self._integers:
            return self.api.ToReal(self.api.FreshInt())
        x = self.api.FreshReal()
        self.solver.add(self.api.Or(x <= -1, x == 0, x >= 1))
        return x
