"""Proofs as Python scripts for SymPy."""

from whp.render.python.script import script

__all__ = ["script"]
