"""Polynomials over atoms, and the normal form of a term."""

from collections.abc import Sequence
from fractions import Fraction

from .limits import bulk, spend, table
from .terms import REAL, Term, gather, make, num, value

Monomial = tuple[Term, ...]  # atoms in order, each repeated for its power
Polynomial = dict[Monomial, Fraction]  # with no coefficient 0

_MOST_BITS, _HIGHEST_POWER = 1 << 20, 64

_polynomials: dict[Term, Polynomial] = table()
_normal_forms: dict[Term, Term] = table()


def constant(number: Fraction | int) -> Polynomial:
    return {(): Fraction(number)} if number else {}


def as_constant(p: Polynomial) -> Fraction | None:
    return p.get((), Fraction(0)) if p.keys() <= {()} else None


def _add_to(total: Polynomial, monomial: Monomial, coefficient: Fraction) -> None:
    spend(1 + len(monomial))
    if monomial in total:
        spend(2 * bulk(coefficient) * bulk(total[monomial]))
        coefficient += total.pop(monomial)
    if coefficient:
        total[monomial] = coefficient


def plus(parts: Sequence[Polynomial]) -> Polynomial:
    total: Polynomial = {}
    for part in parts:
        for monomial, coefficient in part.items():
            _add_to(total, monomial, coefficient)
    return total


def times(factors: Sequence[Polynomial]) -> Polynomial:
    product = factors[0] if factors else constant(1)
    for factor in factors[1:]:
        so_far, product = product, {}
        spend(1 + len(so_far))
        for left, a in so_far.items():
            for right, b in factor.items():
                spend(3 + bulk(a) * bulk(b))
                _add_to(product, tuple(sorted(left + right, key=lambda atom: atom.serial)), a * b)
    return product


def _power(base: Polynomial, exponent: Fraction | None) -> Polynomial | None:
    """None if the power is an atom."""
    if exponent is None or exponent.denominator != 1:
        return None
    n = exponent.numerator
    if number := as_constant(base):
        bits = abs(n) * max(abs(number.numerator), number.denominator).bit_length()
        if bits > _MOST_BITS:
            return None
        spend(bits // 8)
        return constant(number**n)
    return times([base] * n) if 0 <= n <= _HIGHEST_POWER else None


def polynomial(term: Term) -> Polynomial:
    spend(1)
    if term not in _polynomials:
        found = None
        if term.op == "num":
            found = constant(value(term))
        elif term.op == "add":
            found = plus([polynomial(arg) for arg in term.args])
        elif term.op == "mul":
            found = times([polynomial(arg) for arg in term.args])
        elif term.op == "pow":
            found = _power(polynomial(term.args[0]), as_constant(polynomial(term.args[1])))
        elif term.op == "inv":
            found = _power(polynomial(term.args[0]), Fraction(-1))
        if found is None:
            found = {(_with_normal_arguments(term),): Fraction(1)}
        _polynomials[term] = found
    return _polynomials[term]


def _with_normal_arguments(term: Term) -> Term:
    new = make(term.op, [normal(arg) for arg in term.args], term.given, term.word)
    # A `fun` that reduces has its bound variables renumbered, which can put atoms out of order.
    return normal(new) if term.op == "fun" and new.op != "fun" else new


def normal(term: Term) -> Term:
    spend(1)
    if term not in _normal_forms:
        if term.sort is REAL:
            parts = [gather("mul", [num(c), *atoms]) for atoms, c in polynomial(term).items()]
            _normal_forms[term] = gather("add", sorted(parts, key=lambda part: part.serial))
        else:
            _normal_forms[term] = _with_normal_arguments(term)
    return _normal_forms[term]


def alike(a: Term, b: Term) -> bool:
    return a is b or normal(a) is normal(b)
