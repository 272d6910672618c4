"""Factors of polynomials over atoms. SymPy finds them, and the kernel multiplies them out again."""

from __future__ import annotations

from collections import Counter
from functools import reduce
from math import isqrt
from operator import and_

from flint import fmpq

from whp.kernel.ring import Polynomial, by_digest
from whp.prove.scalar.budget import Budget
from whp.prove.scalar.polynomials import (
    Key,
    atoms_of,
    content,
    in_powers_of,
    key,
    multiplied,
    rank,
    scaled,
    single,
    without,
)

# SymPy's time is hard to foresee, so it is given only small problems.
_MAX_TERMS, _MAX_ATOMS, _MAX_DEGREE, _MAX_BITS = 40, 7, 10, 64
_SMALL_PRIMES = [n for n in range(2, 1000) if all(n % d for d in range(2, isqrt(n) + 1))]
_FACTORED: dict[Key, list[Polynomial]] = {}


def factors(part: Polynomial, budget: Budget) -> list[Polynomial]:
    """Polynomials, none constant, whose product is `part` divided by its `content`."""
    if part.keys() <= {()}:
        return []
    budget.spend(5 * len(part))
    common = tuple(reduce(and_, map(Counter, part)).elements())
    rest = scaled({without(m, common) or (): c for m, c in part.items()}, 1 / content(part))
    found = [single(atom) for atom in common]
    if len(rest) == 1:
        return [multiplied(found[0], rest), *found[1:]]
    if _is_plainly_prime(rest) or not _is_small(rest):
        return [*found, rest]
    budget.spend(100 * len(rest) * len(atoms_of([rest])))
    if (name := key(rest)) not in _FACTORED:
        _FACTORED[name] = _by_sympy(rest)
    return found + _FACTORED[name]


def _is_plainly_prime(part: Polynomial) -> bool:
    """Whether it is `m * x + p` or `p * x + m`, for a monomial m. No atom divides it."""
    for atom in atoms_of([part]):
        powers = in_powers_of(atom, part)
        if max(powers) == 1 and min(map(len, powers.values())) == 1:
            return True
    return False


def _is_small(part: Polynomial) -> bool:
    return (
        len(part) <= _MAX_TERMS
        and len(atoms_of([part])) <= _MAX_ATOMS
        and max(map(len, part)) <= _MAX_DEGREE
        and max(c.height_bits() for c in part.values()) <= _MAX_BITS
    )


def load_sympy() -> None:
    import sympy.polys.rings  # noqa: F401


def _by_sympy(part: Polynomial) -> list[Polynomial]:
    from sympy.polys.domains import ZZ
    from sympy.polys.rings import ring

    atoms = sorted(atoms_of([part]), key=by_digest)
    polynomials, *_ = ring([f"x{i}" for i in range(len(atoms))], ZZ)
    element = polynomials({tuple(map(m.count, atoms)): int(c.p) for m, c in part.items()})
    unit, powers = element.factor_list()
    found: list[Polynomial] = []
    for factor, count in powers:
        terms = {
            tuple(x for x, n in zip(atoms, degrees, strict=True) for _ in range(n)): fmpq(int(c))
            for degrees, c in sorted(factor.items())
        }
        found += [terms] * count
    found.sort(key=lambda each: [(rank(m), c) for m, c in each.items()])
    return [scaled(found[0], int(unit)), *found[1:]]


def divisor(whole: int) -> int | None:
    """A proper divisor that is cheap to find. Powers are halved, so that few steps are needed."""
    for prime in _SMALL_PRIMES:
        if whole % prime == 0 and whole != prime:
            power = prime
            while whole % (power * power) == 0 and power * power < whole:
                power *= power
            return power
    root = isqrt(whole)
    return root if root > 1 and root * root == whole else None
