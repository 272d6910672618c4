"""Sorts, terms, substitution and measurability. Trusted, apart from `printing`."""

from whp.terms import definitions

__all__ = ["definitions"]  # importing it gives the defined operators their meaning
