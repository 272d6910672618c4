"""cvc5, with the same facts as z3, and also with its own `exp`, `sin` and `cos`."""

from typing import Any

from cvc5 import pythonic
from flint import fmpq

from checks.benchmark.rivals.cases import Method
from checks.benchmark.rivals.facts import Facts
from checks.benchmark.rivals.smt import Query
from whp.terms.term import Term

_NATIVE = {"exp": pythonic.Exponential, "sin": pythonic.Sine, "cos": pythonic.Cosine}


class _Cvc5(Query):
    api = pythonic

    def new_solver(self) -> Any:
        return pythonic.Solver()

    def model(self) -> Any:
        return self.solver.model()

    def rational_near(self, value: Any) -> fmpq:
        term = value.ast
        if term.isRealAlgebraicNumber():
            term = term.getRealAlgebraicNumberLowerBound()
        return fmpq(str(term.getRealValue())) if term.isRealValue() else fmpq(0)


class _Coverings(_Cvc5):
    """Cylindrical coverings, the complete method for polynomials."""

    def new_solver(self) -> Any:
        return pythonic.SolverFor("QF_NRA")


class _Transcendental(_Cvc5):
    def atom(self, term: Term) -> Any:
        x = self.translated(term.args[0])
        if term.op in _NATIVE:
            return _NATIVE[term.op](x)
        unknown = super().atom(term)
        if term.op == "ln":
            self.solver.add(pythonic.Implies(x > 0, pythonic.Exponential(unknown) == x))
        return unknown


METHODS: list[Method] = [
    lambda case: _Coverings(case, Facts.BASIC).verdict(),
    lambda case: _Cvc5(case, Facts.LAWS, integers=True).verdict(),
    lambda case: _Transcendental(case, Facts.BASIC, integers=True).verdict(),
]
