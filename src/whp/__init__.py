"""whp: a proof checker for the bounds of learning theory.

>>> import whp
>>> whp.verify("lemma t let x : real show 1 + x <= exp(x)").passed
True

The names in `__all__` are the whole Python API. The submodules may change in any release.
"""

__version__ = "0.1.0"

# Every command and the pytest plugin import this module, so it imports nothing, not even `typing`.
TYPE_CHECKING = False

# A name here must not be that of a submodule, which would replace it on being imported.
_HOMES = {
    "bounds": ("Bound", "bound", "value"),
    "checking": ("verify", "verify_sympy"),
    "deriving": ("Derivation", "derive"),
    "errors": ("Error", "InputError", "UnsupportedError"),
    "relations": ("SymPyStep", "sympy_steps"),
    "results": (
        "Enclosure",
        "Fact",
        "Report",
        "Result",
        "Simulation",
        "Status",
        "Step",
        "Verdict",
        "World",
    ),
    "simulating": ("simulate",),
    "sources": ("Theorem",),
    "sympy_objects": (
        "AlmostSurely",
        "Chance",
        "Expectation",
        "RandomFamily",
        "RandomVariable",
        "Exists",
        "ForAll",
        "Holds",
        "If",
        "Indicator",
        "InnerProbability",
        "Mean",
        "Probability",
    ),
    "theorems": ("latex", "theorem"),
}

__all__ = [
    "AlmostSurely",
    "Bound",
    "Chance",
    "Derivation",
    "Enclosure",
    "Error",
    "Exists",
    "Expectation",
    "Fact",
    "ForAll",
    "Holds",
    "If",
    "Indicator",
    "InnerProbability",
    "InputError",
    "Mean",
    "Probability",
    "RandomFamily",
    "RandomVariable",
    "Report",
    "Result",
    "Simulation",
    "Status",
    "Step",
    "SymPyStep",
    "Theorem",
    "UnsupportedError",
    "Verdict",
    "World",
    "__version__",
    "bound",
    "derive",
    "latex",
    "simulate",
    "sympy_steps",
    "theorem",
    "value",
    "verify",
    "verify_sympy",
]

if TYPE_CHECKING:
    from whp.api.bounds import Bound, bound, value
    from whp.api.checking import verify, verify_sympy
    from whp.api.deriving import Derivation, derive
    from whp.api.errors import Error, InputError, UnsupportedError
    from whp.api.relations import SymPyStep, sympy_steps
    from whp.api.results import (
        Enclosure,
        Fact,
        Report,
        Result,
        Simulation,
        Status,
        Step,
        Verdict,
        World,
    )
    from whp.api.simulating import simulate
    from whp.api.sources import Theorem
    from whp.api.sympy_objects import (
        AlmostSurely,
        Chance,
        Exists,
        Expectation,
        ForAll,
        Holds,
        If,
        Indicator,
        InnerProbability,
        Mean,
        Probability,
        RandomFamily,
        RandomVariable,
    )
    from whp.api.theorems import latex, theorem
else:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"whp.api.{home}"), name)
        raise AttributeError(f"module 'whp' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return list(__all__)
