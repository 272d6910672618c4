"""SymPy's expressions as an author writes them: `sqrt(2*a*b)` for `sqrt(2)*sqrt(a)*sqrt(b)`.

Unlike the translation behind `verify_sympy`, this may move a factor under a root, which is right
only where the signs allow. It is a proposal, and the checker has the last word.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import sympy

from whp.elaborate.builtins import FUNCTION_NAMES
from whp.syntax import tree
from whp.workbench.derive import trees
from whp.workbench.derive.limited import Formula
from whp.workbench.derive.trees import NEW, call, combined, size

_RENAMED = {"log": "ln", "Abs": "abs", "Min": "min", "Max": "max", "ceiling": "ceil"}
_LARGEST_INDEX = 6  # of a root that takes a coefficient in
_MOST_BITS = 400


class Writer:
    """Raises `NotImplementedError` for what the language lacks."""

    def __init__(self, atoms: Mapping[Formula, tree.Expr], has_e: bool) -> None:
        """The atoms come in the order in which the author mentions them."""
        self._atoms = atoms
        self._has_e = has_e
        self.shares: set[Formula] = set()  # at most 1, so that `1 - p` reads better than `p - 1`
        self.sums: dict[Formula, tree.Expr] = {}  # in the author's order, as in `1 + t`

    def __call__(self, e: Formula) -> tree.Expr:
        if e in self._atoms:
            return self._atoms[e]
        if e.is_Integer and e >= 0 and int(e).bit_length() < _MOST_BITS:
            return trees.number(int(e))
        if e is sympy.pi or e is sympy.E:
            is_plain = e is sympy.pi or self._has_e
            return trees.name(str(e).lower()) if is_plain else call("exp", trees.number(1))
        if e.is_Add:
            return min(filter(None, (self.sums.get(e), self._sum(e))), key=size)
        if e.is_Mul or e.is_Pow or (e.is_Rational and not (e.is_Integer and e >= 0)):
            return self._signed(e)
        function = _RENAMED.get(type(e).__name__, type(e).__name__)
        if function not in FUNCTION_NAMES:
            raise NotImplementedError(function)
        return call(
            function,
            *map(
                self, sorted(e.args, key=self._rank) if e.func in (sympy.Min, sympy.Max) else e.args
            ),
        )

    def _rank(self, e: Formula) -> int:
        return min((i for i, x in enumerate(self._atoms) if x in e.free_symbols), default=10**6)

    def _sum(self, e: Formula) -> tree.Expr:
        terms = [self._unsigned(each) for each in sorted(e.args, key=self._rank)]
        terms.sort(key=lambda term: term[0])
        (is_negative, first), *rest = terms
        operands = (_minus(first) if is_negative else first, *(each for _, each in rest))
        return tree.Arithmetic(operands, tuple("+-"[minus] for minus, _ in rest), NEW)

    def _signed(self, e: Formula) -> tree.Expr:
        is_negative, node = self._unsigned(e)
        if is_negative:  # a difference can take the sign in
            for factor in sympy.Mul.make_args(e):
                base, exponent = factor.as_base_exp()
                if (
                    base.is_Add
                    and abs(exponent) == 1
                    and base.as_coefficients_dict()
                    and _has_minus(base)
                ):
                    weight, rest = (-e / factor).as_coeff_Mul()
                    return self._product(weight, [*_powers(rest), (-base, exponent)])
        return _minus(node) if is_negative else node

    def _unsigned(self, e: Formula) -> tuple[bool, tree.Expr]:
        """Whether it has a minus sign, and the rest."""
        weight, rest = e.as_coeff_Mul()
        if not weight.is_Rational:
            raise NotImplementedError(weight)
        powers = _powers(rest)
        for place, (base, exponent) in enumerate(powers):
            if base.is_Add and base + 1 in self.shares and exponent.is_Integer:
                powers[place], weight = (-base, exponent), weight * (-1) ** exponent
        if weight < 0:
            for place, (base, exponent) in enumerate(powers):
                if (
                    isinstance(base, sympy.log)
                    and abs(exponent) == 1
                    and self._is_small(base.args[0])
                ):
                    powers[place] = (sympy.log(1 / base.args[0], evaluate=False), exponent)
                    return False, self._product(-weight, powers)
        return bool(weight < 0), self._product(abs(weight), powers)

    def _is_small(self, e: Formula) -> bool:
        """Whether it looks like a probability, whose logarithm is better turned upside down."""
        node = self._atoms.get(e)
        if isinstance(node, tree.Arithmetic):
            return node.operators == ("-",) and size(node.operands[0]) == 1
        return bool(e.is_Add and _has_minus(e) and e.as_coeff_Add()[0] == 1)

    def _product(self, weight: Formula, powers: Sequence[tuple[Formula, Formula]]) -> tree.Expr:
        """The roots of one index become one root, and the last may take the coefficient in."""
        plain = [(b, k) for b, k in powers if not k.is_Rational or k.is_Integer]
        indices = sorted({k.q for _, k in powers if k.is_Rational} - {1})
        roots = [
            (q, [(b, k * q) for b, k in powers if k.is_Rational and k.q == q]) for q in indices
        ]
        factors = self._factors(plain)
        if not roots:
            return _fraction(weight, factors)
        *others, (index, inside) = roots
        factors += [self._root(q, sympy.S.One, each) for q, each in others]
        options = [_fraction(weight, [*factors, self._root(index, sympy.S.One, inside)])]
        if index <= _LARGEST_INDEX:
            numbers = sympy.Mul(*(b**k for b, k in inside if b.is_Rational))
            rest, total = [(b, k) for b, k in inside if not b.is_Rational], numbers * weight**index
            outside = _whole_root(total.p, index) / _whole_root(total.q, index)
            options[:0] = [
                _fraction(out, [*factors, self._root(index, total / out**index, rest)])
                for out in (outside, sympy.S.One)
            ]
        return min(options, key=size)

    def _root(
        self, index: int, weight: Formula, powers: Sequence[tuple[Formula, Formula]]
    ) -> tuple[tree.Expr, bool]:
        is_below = weight.p == 1 and bool(powers) and all(k < 0 for _, k in powers)
        if is_below:
            weight, powers = 1 / weight, [(b, -k) for b, k in powers]
        if weight == 1 and len(powers) == 1 and powers[0][1] != 1:
            ((base, top),) = powers
            return combined(self(base), "^", self(top / index)), is_below
        inside = _fraction(weight, self._factors(powers))
        root = (
            call("sqrt", inside) if index == 2 else combined(inside, "^", self(1 / sympy.S(index)))
        )
        return root, is_below

    def _factors(self, powers: Sequence[tuple[Formula, Formula]]) -> list[tuple[tree.Expr, bool]]:
        """Each, and whether it is below the line. Named functions go last, as in `2*m*ln(m)`."""
        found = []
        for base, exponent in sorted(powers, key=lambda each: self._rank(each[0])):
            is_below = bool(exponent.is_Rational and exponent < 0)
            node, exponent = self(base), -exponent if is_below else exponent
            place = 2 * _is_heavy(node) + isinstance(node, tree.Arithmetic) - base.is_number
            found.append(
                (place, node if exponent == 1 else combined(node, "^", self(exponent)), is_below)
            )
        return [(node, is_below) for _, node, is_below in sorted(found, key=lambda each: each[0])]


def _powers(product: Formula) -> list[tuple[Formula, Formula]]:
    factors = [each for each in sympy.Mul.make_args(product) if each != 1]
    return [each.args if each.is_Pow else (each, sympy.S.One) for each in factors]


def _has_minus(total: Formula) -> bool:
    return any(each.could_extract_minus_sign() for each in total.args)


def _is_heavy(node: tree.Expr) -> bool:
    if isinstance(node, tree.Call) and isinstance(node.function, tree.Name):
        return node.function.text in FUNCTION_NAMES - {"card", "len"}
    return isinstance(node, tree.Bound)


def _whole_root(n: int, index: int) -> Formula:
    """The largest whole number whose power divides `n`, as far as small primes show."""
    return sympy.Mul(
        *(sympy.S(p) ** (k // index) for p, k in sympy.factorint(n, limit=1000).items())
    )


def _fraction(weight: Formula, factors: Sequence[tuple[tree.Expr, bool]]) -> tree.Expr:
    if max(weight.p, weight.q).bit_length() > _MOST_BITS:
        raise NotImplementedError("a long numeral")
    above = [node for node, is_below in factors if not is_below]
    below = [node for node, is_below in factors if is_below]
    above[:0] = [trees.number(weight.p)] * (weight.p != 1 or not above)
    below[:0] = [trees.number(weight.q)] * (weight.q != 1)
    return _run([*above, _run(below, "*")], "/") if below else _run(above, "*")


def _run(factors: Sequence[tree.Expr], last: str) -> tree.Expr:
    if len(factors) == 1:
        return factors[0]
    return tree.Arithmetic(tuple(factors), (*"*" * (len(factors) - 2), last), NEW)


def _minus(node: tree.Expr) -> tree.Expr:
    if isinstance(node, tree.Arithmetic) and node.operators[0] in "*/":
        return replace(node, operands=(_minus(node.operands[0]), *node.operands[1:]), span=NEW)
    return tree.Unary("-", node, NEW)
