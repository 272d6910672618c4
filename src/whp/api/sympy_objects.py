"""The classes that a step's relation has besides SymPy's own."""

from whp.workbench.symbolic.functions import (
    Exists,
    ForAll,
    Holds,
    If,
    Indicator,
    InnerProbability,
    Mean,
    Probability,
)

__all__ = [
    "Exists",
    "ForAll",
    "Holds",
    "If",
    "Indicator",
    "InnerProbability",
    "Mean",
    "Probability",
]
