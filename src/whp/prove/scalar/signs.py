"""The signs of atoms, monomials and sums, and the side conditions that follow from them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, partial
from itertools import groupby

from whp.kernel.certificates import negated
from whp.kernel.ring import Monomial, Polynomial, polynomial, value_of
from whp.kernel.rules import Theorem
from whp.prove.scalar import factorials, hyperbolic, laws, whole_laws
from whp.prove.scalar.branch import Branch, options
from whp.prove.scalar.constants import enclosure
from whp.prove.scalar.definitions import definition
from whp.prove.scalar.facts import (
    STRICT,
    WEAK,
    Fact,
    combination,
    compared,
    inferred,
    product,
    restated,
    summed,
)
from whp.prove.scalar.lemma import Lemma, a, b, linear
from whp.prove.scalar.polynomials import UNIT, added, scaled, single
from whp.prove.scalar.reading import atoms_in, factors_of
from whp.prove.scalar.simplex import ORIGIN
from whp.prove.scalar.wholes import Wholes
from whp.terms.build import ONE, TRUE, ZERO, and_, le, op
from whp.terms.sorts import REAL
from whp.terms.term import Term

_ALWAYS = {
    "abs": Lemma([and_(le(a, op("abs", a)), le(-a, op("abs", a)))], list),
    "min": Lemma([and_(le(op("min", a, b), a), le(op("min", a, b), b))], list),
    "max": Lemma([and_(le(a, op("max", a, b)), le(b, op("max", a, b)))], list),
    "floor": whole_laws.floor_is_whole,
    "ceil": whole_laws.ceil_is_whole,
    "exp": laws.exp_positive,
    "cosh": hyperbolic.cosh_at_least_one,
    "tanh": hyperbolic.tanh_range,
}

# Of each group, the first lemma whose conditions hold is used.
_SOMETIMES: dict[str, list[list[Lemma]]] = {
    "inv": [[laws.inv_positive, laws.inv_of_negative]],
    "sqrt": [[laws.sqrt_positive, laws.sqrt_nonnegative]],
    "pow": [[laws.pow_of_positive, laws.pow_nonnegative], [laws.pow_at_most_one]],
    "floor": [[whole_laws.floor_nonnegative]],
    "factorial": [[factorials.positive_and_whole]],
    **{name: [group] for name, group in hyperbolic.KEEPS_SIGN.items()},
}

MONOTONE = {**laws.MONOTONE, "factorial": (factorials.never_falls,) * 2}

# A point at which each monotone function has a simple value
_LANDMARKS = {"inv": ONE, "exp": ZERO, "ln": ONE, "sqrt": ONE}


@cache
def meaning(atom: Term) -> tuple[Fact, ...]:
    """What holds of an atom on every branch."""
    facts = list(definition(atom))
    if atom.op in _ALWAYS:
        facts.append(_ALWAYS[atom.op].given(atom.args))
    if atom.op == "if" and atom.args[1].op == atom.args[2].op == "num":
        low, high = sorted(atom.args[1:], key=lambda value: value.data)
        bounds = and_(le(low, atom), le(atom, high))
        facts.append(Fact(bounds, lambda: linear([], bounds)))
    if atom is laws.exp(ZERO):
        facts.append(laws.exp_of_zero.given(()))
    elif atom is laws.ln(ONE):
        facts.append(laws.ln_of_one.given(()))
    elif not atom.free and atom.sort is REAL:
        facts += enclosure(atom)
    return tuple(facts)


def is_positive(sign: Fact, part: Polynomial) -> bool:
    """Whether a fact about `part` or `-part` is about `part`."""
    return all(sign.gap[monomial] == c for monomial, c in part.items())


class Signs:
    """Adds to a branch the signs that its questions need. It remembers failures until `forget`."""

    def __init__(self, branch: Branch) -> None:
        self.branch, self.tableau, self.budget = branch, branch.tableau, branch.budget
        self.wholes = Wholes(branch)
        self._visited: set[Monomial] = set()

    def forget(self) -> None:
        self._visited.clear()

    def show(self, gap: Polynomial, relation: str) -> Fact | None:
        self.study(gap)
        return self.tableau.show(gap, relation)

    def sign(self, part: Polynomial) -> Fact | None:
        """The best comparison with 0 that is known: a fact whose gap is `part` or `-part`."""
        self.study(part)
        return self._linear_sign(part)

    def _linear_sign(self, part: Polynomial) -> Fact | None:
        show, value = self.tableau.show, self.tableau.value(part)
        if value == ORIGIN:
            return show(part, WEAK) or show(scaled(part, -1), WEAK)
        gap = part if value > ORIGIN else scaled(part, -1)
        return show(gap, STRICT) or show(gap, WEAK)

    def study(self, part: Polynomial) -> None:
        for monomial in part:
            self.of_monomial(monomial)

    def of_monomial(self, monomial: Monomial) -> Fact | None:
        signs = self.branch.signs
        if monomial in self._visited:
            return signs.get(monomial)
        self._visited.add(monomial)
        if len(monomial) == 1 and monomial[0].args:
            self._study_atom(monomial[0])
        old = signs.get(monomial)
        if old and old.relation == STRICT:
            return old
        new = self.by_factors(monomial) if len(monomial) > 1 else None
        if new and (not old or new.relation == STRICT):
            self.tableau.add(new)
        if not new or new.relation != STRICT:
            new = self._linear_sign(single(*monomial))
        if new and (not old or new.relation == STRICT):
            signs[monomial] = new
        return signs.get(monomial)

    def by_factors(self, monomial: Monomial) -> Fact | None:
        self.budget.spend(5 * len(monomial))
        groups = [(atom, len(list(repeats))) for atom, repeats in groupby(monomial)]
        signs = [self.of_monomial((atom,)) for atom, _ in groups]
        factors: list[Fact] = []
        squared: list[Term] = []
        for (atom, count), sign in zip(groups, signs, strict=True):
            if sign is None and count % 2:
                return None
            factors += [sign] * count if sign else []
            squared += [] if sign else [atom] * (count // 2)
        return product(*factors, square=single(*squared) if squared else None)

    def _study_atom(self, atom: Term) -> None:
        self.branch.meet(atoms_in(atom))
        if atom.op not in _SOMETIMES and atom.op not in _LANDMARKS:
            for equation in definition(atom):
                self.study(equation.gap)
            return
        self.study(polynomial(atom.args[0]))
        for group in _SOMETIMES.get(atom.op, ()):
            for law in group:
                if (law, atom) in self.branch.done:
                    break
                if fact := self.instance(law, *atom.args):
                    self.branch.done.add((law, atom))
                    (self.tableau if fact.relation else self.branch).add(fact)
                    if law is laws.pow_of_positive:
                        self.study_product([atom.args[1], laws.ln(atom.args[0])])
                    self.study(fact.gap)
                    break
        if atom.op in _LANDMARKS and atom.free:
            self.compare(atom.op, atom.args[0], _LANDMARKS[atom.op])

    def compare(self, name: str, x: Term, y: Term) -> Fact | None:
        """Add the order of a monotone function's values, if that of its arguments is known."""
        if (name, x, y, STRICT) in self.branch.done:
            return None
        gap = added(polynomial(y), polynomial(x), -1)
        order = self.sign(gap)
        if order is None or (name, x, y, order.relation) in self.branch.done:
            return None
        law = MONOTONE[name][order.relation != STRICT]
        if fact := self.instance(
            law, *((x, y) if is_positive(order, gap) else (y, x)), met=[order]
        ):
            self.branch.done.add((name, x, y, order.relation))
            self.branch.meet(atoms_in(fact.formula))
            self.tableau.add(fact)
        return fact

    def instance(self, law: Lemma, *values: Term, met: Iterable[Fact] = ()) -> Fact | None:
        """The lemma's conclusion, if its conditions hold. The first few may be `met` already."""
        premises = list(met)
        self.budget.spend(40)
        while len(premises) < len(law.parts) - 1:
            if (premise := self.establish(law.part(len(premises), values))) is None:
                return None
            premises.append(premise)
        self.budget.spend(60)
        return law.given(values, *premises)

    def study_product(self, factors: Iterable[Term]) -> Fact | None:
        """Add the sign of a product, if each factor has one or is squared."""
        signs: list[Fact] = []
        odd: dict[Term, None] = {}
        square = None
        for factor in (part for each in factors for part in factors_of(each)):
            part = polynomial(factor)
            self.budget.spend(5 * len(part))
            if value_of(part) is not None:
                continue
            if sign := self.sign(part):
                signs.append(sign)
            elif odd.pop(factor, True):
                odd[factor] = None
            else:
                square = factor if square is None else square * factor
        if odd or not (signs or square is not None):
            return None
        fact = product(*signs, square=None if square is None else polynomial(square))
        self.tableau.add(fact)
        return fact

    def study_size(self, monomial: Monomial) -> None:
        """Compare a product with what is left without its factors below 1, or those above 1."""
        for direction in (
            (1, -1) if len(monomial) > 1 and self.branch.is_new(("size", monomial)) else ()
        ):
            rest = monomial
            for atom in monomial:
                gap = added(scaled(single(), direction), single(atom), -direction)
                if len(rest) > 1 and (
                    bound := self.tableau.show(gap, STRICT) or self.tableau.show(gap, WEAK)
                ):
                    rest = rest[: rest.index(atom)] + rest[rest.index(atom) + 1 :]
                    if sign := self.of_monomial(rest):
                        self.tableau.add(product(bound, sign))

    def study_small(self, monomial: Monomial) -> None:
        """A product of unknown sign is in [-1, 1] if each of its factors is."""
        if len(monomial) < 2 or all((atom,) in self.branch.signs for atom in monomial):
            return
        ranges = []
        for atom in monomial:
            gaps = (added(single(), single(atom), way) for way in (1, -1))
            ends = [self.tableau.show(gap, STRICT) or self.tableau.show(gap, WEAK) for gap in gaps]
            if not ends[0] or not ends[1]:
                return
            ranges.append((ends[0], ends[1]))
        above, below = ranges[0]
        for up, down in ranges[1:] if self.branch.is_new(("small", monomial)) else ():
            same = summed(product(above, up), product(below, down))
            opposite = summed(product(above, down), product(below, up))
            above, below = _halved(same), _halved(opposite)
            self.tableau.add(above)
            self.tableau.add(below)

    def establish(self, formula: Term) -> Fact | None:
        """A formula in normal form, if it holds for a reason that needs no case split."""
        self.budget.spend(3)
        if (known := self.branch.known.get(formula)) is not None:
            return known
        gap, relation = compared(formula)
        if relation:
            return (fact := self.show(gap, relation)) and restated(fact, formula)
        if formula.op == "whole":
            return self.wholes.show(polynomial(formula.args[0]))
        if formula is TRUE or (formula.op == "not" and formula.args[0].op == "false"):
            return inferred(formula, [], lambda: linear([], formula))
        for option, _ in options(formula):
            if fact := self.establish(option):
                return inferred(formula, [fact], partial(_linear_from, [fact], formula))
        parts = [option for _, option in options(negated(formula))]
        facts = []
        for part in parts if formula.op in ("and", "not") else ():
            if (fact := self.establish(part)) is None:
                return None
            facts.append(fact)
        if not facts and formula.op == "not" and formula.args[0].op == "not":
            facts = [fact] if (fact := self.establish(formula.args[0].args[0])) else []
        return inferred(formula, facts, partial(_linear_from, facts, formula)) if facts else None


def _halved(fact: Fact) -> Fact:
    return combination(scaled(fact.gap, UNIT / 2), fact.relation, [(UNIT / 2, (fact,))])


def _linear_from(facts: Iterable[Fact], formula: Term) -> Theorem:
    return linear([fact.theorem for fact in facts], formula)
