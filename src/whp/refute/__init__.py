"""The search for small, certified counterexamples."""

from whp.refute.search import Effort, counterexample, satisfiable

__all__ = ["Effort", "counterexample", "satisfiable"]
