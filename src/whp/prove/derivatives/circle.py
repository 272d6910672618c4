"""Sine and cosine lie on the unit circle: the sum of their squares has slope 0."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from whp.kernel import rules as kernel
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import parts
from whp.prove.derivatives.mean_value import plainly, rises, slope_of
from whp.prove.laws import by_law
from whp.terms.build import ZERO, and_, eq, le, op, variables
from whp.terms.term import Term, scope


def on_the_circle(formula: Term) -> Iterator[Theorem]:
    """For each angle in the formula, the ranges of its sine and cosine, and their squares' sum."""
    for angle in dict.fromkeys(p.args[0] for p in parts(formula) if p.op in ("sin", "cos")):
        yield kernel.specialise(_circle(), angle)


def _within_one(sine: Term, cosine: Term) -> list[Term]:
    ranges = (and_(le(-1, each), le(each, 1)) for each in (sine, cosine))
    return [eq(sine * sine + cosine * cosine, 1), and_(*ranges)]


@cache
def _circle() -> Theorem:
    angle, z = variables("angle z")
    radius = scope(z, op("sin", z) * op("sin", z) + op("cos", z) * op("cos", z))
    found = [plainly(eq(radius(ZERO), 1), kernel.axiom("angles_at_zero"))]
    for order in (le(0, angle), le(angle, 0)):
        for way in (1, -1):
            flat = plainly(le(0, slope_of(radius(z) * way, z)[0]))
            proof = rises(scope(z, radius(z) * way), z, kernel.assume(order), logic.TRUTH, flat)
            found.append(kernel.discharge(order, proof))
    unit = plainly(eq(radius(angle), 1), *found)
    ranges = by_law(_within_one, (op("sin", angle), op("cos", angle)), unit)
    return kernel.generalise(angle, logic.conjoin([unit, ranges]))
