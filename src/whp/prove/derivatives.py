"""Inequalities that are tight at a point, from the sign of a derivative."""

from __future__ import annotations

from collections.abc import Sequence

from whp.kernel.rules import Theorem
from whp.prove.context import Context
from whp.terms.term import Term


def by_derivative(context: Context, goal: Term, more: Sequence[Theorem]) -> Theorem | None:
    return None
