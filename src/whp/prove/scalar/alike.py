"""Comparing two sides that are written alike, by comparing only the places where they differ.

A step in a paper usually changes one subterm. Multiplying the sides out would hide which.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from whp.kernel import rules
from whp.kernel.certificates import Combine, Product
from whp.kernel.ring import polynomial
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import around, flattened
from whp.prove.scalar import laws
from whp.prove.scalar.congruence import replace_arguments
from whp.prove.scalar.lemma import linear
from whp.prove.scalar.polynomials import UNIT
from whp.prove.scalar.reading import CHOICES, FUNCTIONS, atoms_in
from whp.terms.build import add, eq, le, lt, mul, not_, op
from whp.terms.definitions import unfolded
from whp.terms.sorts import REAL
from whp.terms.term import Term

Prover = Callable[[Term], Theorem | None]


class Alike:
    """`side` proves signs, and `main` the comparison that is left."""

    def __init__(self, side: Prover, main: Prover) -> None:
        self._side, self._main = side, main

    def peeled(self, goal: Term) -> Theorem | None:
        """None if the sides share nothing, or if the comparison that is left is not proved."""
        if goal.op not in ("le", "lt", "eq") or goal.args[0].sort is not REAL:
            return None
        if polynomial(goal.args[0]) == polynomial(goal.args[1]):
            return self._side(goal)
        for method in (
            self._chosen,
            self._summands,
            self._factors,
            self._exponents,
            self._function,
            self._termwise,
        ):
            if (found := method(goal)) is not None:
                return found[0]
        return None

    def _prove(self, goal: Term) -> Theorem | None:
        return self._side(goal) or self.peeled(goal) or self._main(goal)

    # Each method gives None if it does not apply, and otherwise its one attempt.

    def _chosen(self, goal: Term) -> list[Theorem | None] | None:
        """Put its value for a choice under a function, where the facts decide it."""
        functions = (atom for atom in atoms_in(goal) if atom.op in FUNCTIONS)
        for atom in dict.fromkeys(x for f in functions for x in atoms_in(f) if x.op in CHOICES):
            for value in (atom if atom.op == "if" else unfolded(atom)).args[1:]:
                if atom.sort is REAL and (equation := self._side(eq(value, atom))):
                    place = around(goal, atom)
                    proof = self._prove(place(value))
                    return [proof and rules.rewrite(equation, place, proof)]
        return None

    def _summands(self, goal: Term) -> list[Theorem | None] | None:
        shared, left, right = _shared("add", *goal.args)
        if not shared:
            return None
        proof = self.peeled(op(goal.op, add(*left), add(*right)))
        return [proof and linear([proof], goal)]

    def _termwise(self, goal: Term) -> list[Theorem | None] | None:
        """Weighted sums, such as `w*f(a) + v*f(b)` against `w*f(c) + v*f(d)`."""
        left, right = (flattened("add", side) for side in goal.args)
        if goal.op != "le" or len(left) != len(right) or len(left) < 2:
            return None
        pairs = list(zip(left, right, strict=True))
        if not all(any(x.free for x in _shared("mul", *pair)[0]) for pair in pairs):
            return None
        proofs = []
        for pair in pairs:
            if (proof := self.peeled(le(*pair))) is None:
                return [None]
            proofs.append(proof)
        return [linear(proofs, goal)]

    def _factors(self, goal: Term) -> list[Theorem | None] | None:
        shared, left, right = _shared("mul", *goal.args)
        if not shared or not left or not right:
            return None
        factor, sides = mul(*shared), (mul(*left), mul(*right))
        if goal.op == "eq":
            proof = self._prove(eq(*sides))
            return [proof and linear([proof, laws.scaled_by(*sides, factor)], goal)]
        for way in (1, -1):
            if sign := self._side(op(goal.op, 0, factor * way)):
                proof = self._prove(op(goal.op, *sides[::way]))
                return [proof and _multiplied(sign, proof, goal)]
        return None

    def _exponents(self, goal: Term) -> list[Theorem | None] | None:
        left, right = (list(flattened("mul", side)) for side in goal.args)
        if len(left + right) == 2 or any(factor.op != "exp" for factor in left + right):
            return None
        merged = [_merged(left), _merged(right)]
        proof = self.peeled(op(goal.op, *(each.formula.args[1] for each in merged)))
        return [proof and linear([proof, *merged], goal)]

    def _function(self, goal: Term) -> list[Theorem | None] | None:
        left, right = goal.args
        if left.op != right.op or left.op not in FUNCTIONS or not left.args:
            return None
        if goal.op == "eq":
            proofs = [self._prove(eq(*pair)) for pair in zip(left.args, right.args, strict=True)]
            equations = dict(enumerate(filter(None, proofs)))
            return [replace_arguments(left, equations) if all(proofs) else None]
        if left.op not in laws.MONOTONE:
            return None
        law = laws.MONOTONE[left.op][goal.op == "le"]
        values = (left.args[0], right.args[0])[:: -1 if left.op == "inv" else 1]
        domain = {"exp": [], "sqrt": [le(0, values[0])]}.get(left.op, [lt(0, values[0])])
        signs = list(filter(None, map(self._side, domain)))
        proof = self._prove(op(goal.op, *values)) if len(signs) == len(domain) else None
        return [proof and logic.use(law(*values), proof, *signs)]


def _shared(name: str, left: Term, right: Term) -> tuple[Sequence[Term], ...]:
    """The summands or factors of both sides, and the others of each."""
    shared, only_left, only_right = [], [], list(flattened(name, right))
    for part in flattened(name, left):
        twin = next((x for x in only_right if polynomial(x) == polynomial(part)), None)
        if twin is None:
            only_left.append(part)
        else:
            shared.append(part)
            only_right.remove(twin)
    return shared, only_left, only_right


def _merged(exponentials: Sequence[Term]) -> Theorem:
    """That their product is one exponential."""
    equation = logic.reflexive(exponentials[0])
    for factor in exponentials[1:]:
        so_far, merged = equation.formula.args
        step = laws.exp_merges(merged.args[0], factor.args[0])
        hints = [equation, laws.scaled_by(so_far, merged, factor), step]
        equation = linear(hints, eq(so_far * factor, step.formula.args[1]))
    return equation


def _multiplied(sign: Theorem, order: Theorem, goal: Term) -> Theorem:
    both = Product(UNIT, (sign.formula, order.formula)), Product(UNIT, (not_(goal),))
    return rules.certify([sign, order], goal, Combine(both))
