"""What algebra cannot look into, and the algebra around it. Exported scripts embed this."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import sympy

from whp.workbench.symbolic.functions import Pow, TooLarge, exp

ZERO, ONE = sympy.S.Zero, sympy.S.One
# A formula is a polynomial in these, which are 0 or 1.
TESTS = ("positive", "zero", "holds")
_HIGHEST_DEGREE = 64


class Atom(sympy.Expr):  # type: ignore[misc]
    """An unknown real, such as a mean or a function's value. Equal atoms have equal values."""

    is_commutative = is_real = True
    is_number = False

    @property
    def kind(self) -> str:
        return str(self.args[0].name)

    @property
    def parts(self) -> tuple[Any, ...]:
        return tuple(self.args[1:])

    def _eval_is_integer(self) -> bool | None:
        return self.kind in (*TESTS, "length", "floor", "card") or None

    def _eval_power(self, exponent: Any) -> Any:
        return self if self.kind in TESTS and exponent.is_Rational and exponent > 0 else None


def atom(kind: str, *parts: Any) -> Any:
    return Atom(sympy.core.symbol.Str(kind), *parts)


def is_atom(e: Any, *kinds: str) -> bool:
    return isinstance(e, Atom) and e.kind in kinds


def is_unknown(e: Any) -> bool:
    return bool(e.is_Symbol or isinstance(e, Atom))


def atoms_in(e: Any) -> Iterator[Any]:
    """The outermost ones."""
    if isinstance(e, Atom):
        yield e
    else:
        for arg in e.args:
            yield from atoms_in(arg)


def binding(kind: str, x: Any, *parts: Any) -> Any:
    """An atom that binds `x`, under a name that depends on nothing but how deep binders nest."""
    name = sympy.Symbol(f"#{max(map(_height, parts)) + 1}", **x.assumptions0)
    return atom(kind, name, *(part.xreplace({x: name}) for part in parts))


@cache
def _height(e: Any) -> int:
    if e.is_Symbol:
        return int(e.name[1:]) if e.name[0] == "#" else 0
    return max(map(_height, e.args), default=0)


def new_like(x: Any) -> Any:
    return sympy.Dummy("x", **x.assumptions0)


@cache
def opened(bound: Any) -> tuple[Any, ...]:
    """The parts of an atom from `binding`, with a variable that no other atom has."""
    x = new_like(bound.parts[0])
    return tuple(part.xreplace({bound.parts[0]: x}) for part in bound.parts)


def by_algebra(change: Callable[[Any], Any], e: Any) -> Any:
    """Let SymPy work on `e`, with a symbol for each atom."""
    found = sorted(set(atoms_in(e)), key=sympy.default_sort_key)
    veils = {each: sympy.Symbol(f"@{i:03}", real=True) for i, each in enumerate(found)}
    veiled = e.xreplace(veils)
    for power in veiled.atoms(sympy.Pow):
        if power.exp.is_Rational and abs(power.exp) > _HIGHEST_DEGREE:
            raise TooLarge
    return change(veiled).xreplace({veil: each for each, veil in veils.items()})


@cache
def expanded(e: Any) -> Any:
    if e.is_Atom or isinstance(e, Atom):
        return e
    return by_algebra(lambda v: sympy.expand(v, log=False, power_base=False), e)


@cache
def tidy(e: Any) -> Any:
    """One form for equal quotients of polynomials."""
    if e.is_Atom or isinstance(e, Atom):
        return e

    def reduced(v: Any) -> Any:
        below = (p.base for p in v.atoms(sympy.Pow) if p.exp.is_negative)
        return sympy.cancel(v) if any(base.is_Add for base in below) else v

    return expanded(by_algebra(reduced, e))


@cache
def factors(e: Any) -> list[tuple[Any, Any]]:
    """Bases and exponents whose powers multiply to `e`."""
    product = e if e.is_Atom or isinstance(e, Atom) else by_algebra(sympy.factor, e)
    return [(f, ONE) if f.is_Rational else f.as_base_exp() for f in sympy.Mul.make_args(product)]


def vanishes(e: Any) -> bool:
    above = by_algebra(lambda v: sympy.together(v).as_numer_denom()[0], e)
    if (rest := expanded(expanded(above))) == 0:
        return True

    def simplified(v: Any) -> Any:
        if v.has(sympy.sin, sympy.cos):
            return sympy.expand(v.rewrite([sympy.sin, sympy.cos], sympy.exp))
        return sympy.powsimp(v)

    return bool(by_algebra(simplified, rest) == 0)


def terms_in(e: Any, x: Any) -> dict[Any, Any]:
    """`e` as a sum: from each product that depends on `x` to its coefficient, which does not."""
    if not e.has(x):
        return {ONE: e}
    found: dict[Any, Any] = {}
    if e.is_Add:
        for arg in e.args:
            for term, times in terms_in(arg, x).items():
                found[term] = found.get(term, ZERO) + times
        return found
    if e.is_Mul or (e.is_Pow and e.exp.is_Integer and 1 < e.exp <= _HIGHEST_DEGREE):
        found = {ONE: ONE}
        for arg in e.args if e.is_Mul else [e.base] * int(e.exp):
            so_far, found = found, {}
            for term, times in terms_in(arg, x).items():
                for other, weight in so_far.items():
                    constant, both = (term * other).as_independent(x, as_Add=False)
                    found[both] = found.get(both, ZERO) + constant * times * weight
        return found
    if e.is_Pow and e.exp.is_Integer:
        powers = sympy.Mul(*(Pow(base, k * e.exp) for base, k in factors(e.base)))
        constant, rest = powers.as_independent(x, as_Add=False)
        return {rest: constant}
    return {e: ONE}


def exponential(power: Any) -> Any:
    """A product with one factor for each term of the exponent."""
    above, below = by_algebra(lambda v: sympy.Tuple(*sympy.fraction(sympy.cancel(v))), power)
    if below.is_Add:  # so that m/(m - 1) and 1 + 1/(m - 1) agree
        pair = sympy.Tuple(above, below)
        quotient, above = by_algebra(lambda v: sympy.Tuple(*sympy.div(*v)), pair)
        terms = [*sympy.Add.make_args(expanded(quotient))]
        terms += [term / below for term in sympy.Add.make_args(expanded(above))]
    else:
        terms = [*sympy.Add.make_args(expanded(above / below))]
    return sympy.Mul(*map(exp, terms))
