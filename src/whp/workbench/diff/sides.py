"""Comparisons of reals, seen as their two sides."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from whp.kernel.ring import normal, polynomial
from whp.terms.build import ONE, ZERO, mul, op
from whp.terms.printing import show
from whp.terms.sorts import REAL
from whp.terms.term import Term, number, var

_MOST_FACTORS = 8
_CONNECTIVES = ("and", "or", "not", "implies", "true", "false")


def is_inequality(formula: Term) -> bool:
    return formula.op in ("le", "lt")


def is_equation(formula: Term) -> bool:
    return formula.op == "eq" and formula.args[0].sort is REAL


def slack(comparison: Term) -> Term:
    low, high = comparison.args
    return high if low is ZERO else high - low


def shared_side(one: Term, other: Term) -> int | None:
    """0 if two inequalities have the same smaller side, and 1 if the same larger one."""
    return next((i for i in (0, 1) if normal(one.args[i]) is normal(other.args[i])), None)


def factors(one: Term, other: Term) -> Iterator[Term]:
    """Guesses at a factor that takes a side of `one` to that side of `other`."""
    found: dict[Term, None] = {}
    for ours, theirs in zip(map(polynomial, one.args), map(polynomial, other.args), strict=True):
        if ours and len(ours) == len(theirs):
            atoms, weight = next(iter(ours.items()))
            for their_atoms, their_weight in theirs.items():
                gained = Counter(their_atoms) - Counter(atoms)
                lost = Counter(atoms) - Counter(their_atoms)
                inverses = (a.args[0] if a.op == "inv" else op("inv", a) for a in lost.elements())
                found[mul(number(their_weight / weight), *gained.elements(), *inverses)] = None
    yield from [each for each in found if each is not ONE][:_MOST_FACTORS]


def outlines(formulas: Sequence[Term]) -> list[Term]:
    """The formulas with an unknown for each side of a comparison, and for each other atom.

    What follows from these follows whatever the sides are, and so not because a claim is true.
    """
    unknowns: dict[Term, Term] = {}

    def unknown(term: Term) -> Term:
        if term.op == "num":
            return term
        return unknowns.setdefault(normal(term), var(f"({show(term)})", term.sort))

    def outline(formula: Term) -> Term:
        if is_inequality(formula) or is_equation(formula):
            return formula.with_args(tuple(map(unknown, formula.args)))
        if formula.op in _CONNECTIVES or (formula.op == "eq" and formula.sort is formula.args[0].sort):
            return formula.with_args(tuple(map(outline, formula.args)))
        return unknown(formula)

    return list(map(outline, formulas))
