"""Which terms are whole, and what that adds to linear arithmetic."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce

from flint import fmpq

from whp.kernel.ring import Polynomial, constant, normal, polynomial, to_term
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.scalar import whole_laws as laws
from whp.prove.scalar.branch import Branch
from whp.prove.scalar.facts import (
    EQUAL,
    STRICT,
    WEAK,
    Fact,
    combination,
    deferred,
    inferred,
    multiple,
    summed,
    weakened,
)
from whp.prove.scalar.lemma import Lemma
from whp.prove.scalar.polynomials import (
    NIL,
    Key,
    added,
    atoms_of,
    content,
    direction,
    scaled,
    single,
    without,
)
from whp.prove.scalar.reading import CHOICES
from whp.prove.scalar.simplex import Value
from whp.terms.build import whole
from whp.terms.sorts import REAL
from whp.terms.term import Term, number

_MAX_DETOURS = 3


class Wholes:
    def __init__(self, branch: Branch) -> None:
        self.branch = branch
        self._stated = [fact for fact in branch.literals if fact.formula.op == "whole"]
        self._detours = [
            *((polynomial(fact.formula.args[0]), fact) for fact in self._stated),
            *((fact.gap, fact) for fact in branch.literals if fact.relation == EQUAL),
        ]

    def show(self, part: Polynomial, avoid: tuple[Fact, ...] = ()) -> Fact | None:
        """That the polynomial is whole, perhaps by taking away one that is whole or 0."""
        self.branch.budget.spend(10 * len(part))
        atoms = self._whole_atoms(part)
        stuck = [m for m, c in part.items() if c.q != 1 or not all(x in atoms for x in m)]
        if not stuck:
            return inferred(whole(to_term(part)), atoms.values(), lambda: _built(part, atoms))
        if len(avoid) == _MAX_DETOURS:
            return None
        monomial = max(stuck, key=len)
        for other, fact in self._detours:
            for inside, times in _ways_to_cancel(monomial, part[monomial], other, fact):
                if fact not in avoid and (found := self._by(part, {inside: times}, fact, avoid)):
                    return found
        return None

    def _by(
        self, part: Polynomial, factor: Polynomial, fact: Fact, avoid: tuple[Fact, ...]
    ) -> Fact | None:
        if fact.relation == EQUAL:
            zero = multiple(scaled(factor, -1), fact)
            rest = added(part, zero.gap)
            shown = self.show(rest, (*avoid, fact))
            return shown and laws.whole_if_equal.given((to_term(part), to_term(rest)), zero, shown)
        times, term = to_term(factor), fact.formula.args[0]
        rest = added(part, polynomial(times * term), -1)
        if not (shown := self.show(rest, (*avoid, fact))) or not (count := self.show(factor)):
            return None
        taken = laws.whole_product.given((times, term), count, fact)
        return laws.whole_sum.given((to_term(rest), times * term), shown, taken)

    def _whole_atoms(self, part: Polynomial) -> dict[Term, Fact]:
        known = self.branch.known
        return {atom: known[whole(atom)] for atom in atoms_of([part]) if whole(atom) in known}

    def learn(self, atom: Term) -> None:
        """Record that a power or a choice is whole, or that a floor changes nothing, if so."""
        if atom.sort is not REAL or (atom, "whole") in self.branch.done:
            return
        fact = None
        if atom.op == "pow":
            base, exponent = map(polynomial, atom.args)
            sign = self.branch.tableau.show(exponent, WEAK)
            if sign and (first := self.show(base)) and (second := self.show(exponent)):
                fact = laws.whole_power.given(atom.args, first, second, sign)
        elif atom.op in CHOICES:
            fact = self.show(single(atom))
        elif atom.op == "floor" and (inside := self.show(polynomial(atom.args[0]))):
            fact = laws.floor_of_whole.given(atom.args, inside)
        if fact:
            self.branch.done.add((atom, "whole"))
            self.branch.add(fact)

    def tighten(self, fact: Fact) -> None:
        """Round a comparison of whole numbers, so that `a < b` gives `a + 1 <= b`."""
        moving = {monomial: c for monomial, c in fact.gap.items() if monomial}
        scale = content(moving)
        offset = fact.gap.get((), NIL) / scale
        if not moving or (offset.q == 1 and fact.relation != STRICT):
            return
        atoms = self._whole_atoms(moving)
        if len(atoms) < len(atoms_of([moving])) or not self.branch.is_new(("tighten", fact)):
            return
        sides = (weakened(fact, 1), weakened(fact, -1)) if fact.relation == EQUAL else (fact,)
        for side in sides:
            self.branch.tableau.add(_rounded(side, 1 / scale, atoms))

    def cut(self, facts: Iterable[Fact]) -> None:
        """Round each sum of two comparisons in which all that is not whole cancels."""
        sides: dict[Key, list[tuple[Fact, fmpq]]] = {}
        for fact in facts:
            self.branch.budget.spend(5 * len(fact.gap))
            atoms = self._whole_atoms(fact.gap)
            rest = {m: c for m, c in fact.gap.items() if not all(x in atoms for x in m)}
            if atoms and rest and fact.relation != EQUAL:
                size = content(rest)
                for other, its_size in sides.get(direction(scaled(rest, -1)), ()):
                    if self.branch.is_new(("cut", fact, other)):
                        self.tighten(summed(fact, other, size / its_size))
                sides.setdefault(direction(rest), []).append((fact, size))

    def splits(self) -> Iterator[Fact]:
        """For each whole term that the model puts between two whole numbers, that it is not."""
        for fact in self._stated:
            part = polynomial(fact.formula.args[0])
            below = _whole_below(self.branch.tableau.value(part))
            if below is not None:
                shifted = added(part, constant(-below))
                if shown := self.show(shifted):
                    yield laws.nothing_between.given((to_term(shifted),), shown)


def _ways_to_cancel(
    monomial: tuple[Term, ...], c: fmpq, other: Polynomial, fact: Fact
) -> Iterator[tuple[tuple[Term, ...], fmpq]]:
    """Multiples of `other` that have this term. Only an equation may be taken a part of a time."""
    for divisor, weight in other.items():
        rest = without(monomial, divisor) if divisor else None
        if rest is not None and (fact.relation == EQUAL or (c / weight).q == 1):
            yield rest, c / weight


def _whole_below(value: Value) -> fmpq | None:
    """The whole number just below the value, unless the value is whole."""
    standard, small = value
    if standard.q != 1:
        return fmpq(standard.floor())
    return None if not small else standard if small > 0 else standard - 1


def _rounded(fact: Fact, scale: fmpq, atoms: Mapping[Term, Fact]) -> Fact:
    gap = scaled(fact.gap, scale)
    offset = gap.get((), NIL)
    raised = added(gap, constant(offset.ceil() - offset))
    positive = combination(raised, STRICT, [(scale, (fact,))])

    def proof(formula: Term) -> Theorem:
        term = to_term(raised)
        above = positive.stated(laws.positive_whole.part(1, (term,)))
        result = logic.use(laws.positive_whole(term), _built(raised, atoms), above)
        return Fact(normal(result.formula), result).stated(formula)

    return deferred(added(raised, single(), -1), WEAK, [fact, *atoms.values()], proof)


def _built(part: Polynomial, atoms: Mapping[Term, Fact]) -> Theorem:
    """That a polynomial with whole coefficients, in whole atoms, is whole."""

    def joined(law: Lemma, parts: list[Theorem]) -> Theorem:
        def step(left: Theorem, right: Theorem) -> Theorem:
            return logic.use(law(left.formula.args[0], right.formula.args[0]), left, right)

        return reduce(step, parts)

    terms = []
    for monomial, c in part.items() or [((), NIL)]:
        factors = [atoms[atom].theorem for atom in monomial]
        if c != 1 or not factors:
            factors.insert(0, laws.whole_numeral(number(c)))
        terms.append(joined(laws.whole_product, factors))
    return joined(laws.whole_sum, terms)
