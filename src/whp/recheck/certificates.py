"""Certificates: trees that show some formulas to be contradictory."""

from __future__ import annotations

import decimal
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from .intervals import Arithmetic, Interval, Undecided, point
from .limits import Refused, require, spend
from .normal import Polynomial, as_constant, constant, normal, plus, polynomial, times
from .terms import BOOL, FALSE, REAL, TRUE, Term, gather, is_formula, num, op, value
from .theory import DEFINITIONS, definition


@dataclass
class Clash:
    formula: Term


@dataclass
class Cases:
    formula: Term
    holds: Certificate
    fails: Certificate


@dataclass
class Split:
    formula: Term
    branches: list[Certificate]


@dataclass
class Combine:
    products: list[tuple[Fraction, Term | None, list[Term]]]  # a weight, a square, inequalities
    multiples: list[tuple[Term, Term]]  # a factor and an equation


@dataclass
class Ball:
    formula: Term
    bits: int
    box: list[tuple[Term, Fraction, Fraction]]


Certificate = Clash | Cases | Split | Combine | Ball

_MINUS_ONE = num(-1)
_SMALL_POWERS = {f"{n:x}" for n in range(65)}


def refute(formulas: Sequence[Term], certificate: Certificate) -> None:
    _check_with([TRUE, *formulas], certificate, set())


def _negation(formula: Term) -> Term:
    return formula.args[0] if formula.op == "not" else op("not", formula)


def _conjuncts(formula: Term) -> Sequence[Term]:
    if formula.op == "and":
        return formula.args
    if formula.op == "not":
        inner = formula.args[0]
        match inner.op:
            case "or":
                return [_negation(arg) for arg in inner.args]
            case "implies":
                return [inner.args[0], _negation(inner.args[1])]
            case "not":
                return inner.args
            case "true":
                return [FALSE]
    return []


def _alternatives(formula: Term) -> Sequence[Term]:
    denied = formula.op == "not"
    inner = formula.args[0] if denied else formula
    match denied, inner.op, inner.args:
        case False, "or", parts:
            return parts
        case True, "and", parts:
            return [_negation(part) for part in parts]
        case False, "implies", (a, b):
            return [_negation(a), b]
        case True, "eq", (a, b) if a.sort is REAL:
            return [op("lt", a, b), op("lt", b, a)]
        case _, "eq", (test, a) if a.sort is BOOL:
            b = _negation(a)
        case _, "if", (test, a, b):
            pass
        case _:
            raise Refused("a formula that is split has no alternatives")
    if denied:
        a, b = _negation(a), _negation(b)
    return [gather("and", [test, a]), gather("and", [_negation(test), b])]


def _check_with(formulas: Sequence[Term], certificate: Certificate, known: set[Term]) -> None:
    """Check a branch, along which these are known too."""
    require(all(map(is_formula, formulas)), "a certificate takes a term for a formula")
    added, waiting = [], [normal(formula) for formula in formulas]
    spend(5)
    while waiting:
        spend(1)
        formula = waiting.pop()
        if formula not in known:
            known.add(formula)
            added.append(formula)
            waiting += _conjuncts(formula)
    _check(certificate, known)
    known.difference_update(added)


def _required(formula: Term, known: set[Term]) -> Term:
    require(is_formula(formula), "a certificate takes a term for a formula")
    formula = normal(formula)
    require(formula in known, "a certificate uses a formula that is not known")
    return formula


def _check(certificate: Certificate, known: set[Term]) -> None:
    match certificate:
        case Clash(formula):
            if _required(formula, known) is not FALSE:
                _required(_negation(formula), known)
        case Cases(formula, holds, fails):
            _check_with([formula], holds, known)
            _check_with([op("not", formula)], fails, known)
        case Split(formula, branches):
            alternatives = _alternatives(_required(formula, known))
            require(len(alternatives) == len(branches), "a split needs a branch for each case")
            for alternative, branch in zip(alternatives, branches, strict=True):
                _check_with([alternative], branch, known)
        case Combine():
            _combine(certificate, known)
        case Ball():
            _ball(certificate, known)


def _gap(formula: Term) -> tuple[Polynomial, str]:
    """A comparison's gap, and how that compares with 0."""
    match formula:
        case Term("le" | "lt" | "eq", (a, b)) if a.sort is REAL:
            sign = {"le": ">=", "lt": ">", "eq": "="}[formula.op]
        case Term("not", (Term("le" | "lt" as denied, (b, a)),)):
            sign = {"le": ">", "lt": ">="}[denied]
        case _:
            raise Refused("a formula that is combined is no comparison of reals")
    return polynomial(op("add", b, op("mul", _MINUS_ONE, a))), sign


def _factor(term: Term) -> Polynomial:
    require(term.sort is REAL and not term.loose, "a factor is no real term that stands alone")
    return polynomial(term)


def _combine(certificate: Combine, known: set[Term]) -> None:
    parts, strict = [], False
    for weight, squared, inequalities in certificate.products:
        spend(5)
        require(weight > 0, "a weight is not positive")
        gaps = [_gap(_required(each, known)) for each in inequalities]
        require(all(sign != "=" for _, sign in gaps), "a product has an equation in it")
        square = [] if squared is None else [_factor(squared)] * 2
        parts.append(times([constant(weight), *square, *[gap for gap, _ in gaps]]))
        strict |= squared is None and all(sign == ">" for _, sign in gaps)
    for factor, equation in certificate.multiples:
        gap, sign = _gap(_required(equation, known))
        require(sign == "=", "a multiple is not of an equation")
        parts.append(times([_factor(factor), gap]))
    total = as_constant(plus(parts))
    absurd = total is not None and (total < 0 or (total == 0 and strict))
    require(absurd, "the combination is no contradiction")


def _ball(certificate: Ball, known: set[Term]) -> None:
    _required(certificate.formula, known)
    require(2 <= certificate.bits <= 1 << 20, "the precision is not from 2 to 2^20 bits")
    for term, low, high in certificate.box:
        _required(op("le", num(low), term), known)
        _required(op("le", term, num(high)), known)
    # A number that is exact in binary can take many more digits, so there is a second try.
    for digits in (certificate.bits // 3 + 20, certificate.bits + 400):
        try:
            holds = _Box(Arithmetic(digits), certificate.box).decide(certificate.formula)
        except Undecided as error:
            reason = str(error)
        except decimal.Overflow:
            reason = "a number is too large"
        else:
            return require(not holds, "the formula of an enclosure is true on its box")
    raise Refused(f"an enclosure decides nothing: {reason}")


class _Box:
    def __init__(self, numbers: Arithmetic, box: list[tuple[Term, Fraction, Fraction]]) -> None:
        self.numbers = numbers
        self.found: dict[Term, Interval] = {}
        for term, low, high in box:
            ends = [*numbers.number(low), *numbers.number(high)]
            self.found[term] = Interval(min(ends), max(ends))

    def decide(self, formula: Term) -> bool:
        spend(2)
        if formula.op == "not":
            return not self.decide(formula.args[0])
        if formula.op == "whole":
            return self.decide(definition(formula))
        if formula.op not in ("le", "lt", "eq") or formula.args[0].sort is not REAL:
            raise Undecided(f"`{formula.op}` is no comparison of reals")
        a, b = self.enclose(formula.args[0]), self.enclose(formula.args[1])
        if formula.op == "le":
            holds, fails = a.high <= b.low, a.low > b.high
        elif formula.op == "lt":
            holds, fails = a.high < b.low, a.low >= b.high
        else:
            holds, fails = a.low == a.high == b.low == b.high, a.high < b.low or a.low > b.high
        if not (holds or fails):
            raise Undecided("the two sides of a comparison overlap")
        return holds

    def enclose(self, term: Term) -> Interval:
        spend(2)
        if term not in self.found:
            self.found[term] = self._enclose(term)
        return self.found[term]

    def _enclose(self, term: Term) -> Interval:
        name, args = term.op, term.args
        if name == "pow" and args[1].op == "num" and args[1].word in _SMALL_POWERS:
            name, args = "mul", (args[0],) * int(value(args[1]))
        if name == "num":
            return self.numbers.number(value(term))
        if name in ("add", "mul"):
            join = self.numbers.add if name == "add" else self.numbers.mul
            result = point(0 if name == "add" else 1)
            for arg in args:
                result = join(result, self.enclose(arg))
            return result
        if name in ("exp", "ln", "inv", "floor", "sin", "cos", "atan"):
            function: Callable[[Interval], Interval] = getattr(self.numbers, name)
            return function(self.enclose(args[0]))
        if name == "if":
            return self.enclose(args[1] if self.decide(args[0]) else args[2])
        if name in DEFINITIONS:
            return self.enclose(definition(term))
        raise Undecided(f"nothing bounds a `{name}`")
