"""Derived rules and proof search. Nothing here is trusted."""
