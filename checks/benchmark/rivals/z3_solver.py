"""z3, which has no `exp` of its own."""

from typing import Any

import z3
from flint import fmpq

from checks.benchmark.rivals.cases import Method
from checks.benchmark.rivals.facts import Facts
from checks.benchmark.rivals.smt import Query


class _Z3(Query):
    api = z3

    def new_solver(self) -> Any:
        return z3.Solver()

    def model(self) -> Any:
        try:
            return self.solver.model()
        except z3.Z3Exception:
            return None

    def rational_near(self, value: Any) -> fmpq:
        near = value.approx(40) if z3.is_algebraic_value(value) else value
        return fmpq(near.as_string())


class _Incremental(_Z3):
    """The SMT core, which linearises products where the default would decompose cells."""

    def new_solver(self) -> Any:
        return z3.SimpleSolver()


METHODS: list[Method] = [
    lambda case: _Z3(case, Facts.LAWS).verdict(),
    lambda case: _Z3(case, Facts.LOGARITHMS).verdict(),
    lambda case: _Incremental(case, Facts.LOGARITHMS, integers=True).verdict(),
]
