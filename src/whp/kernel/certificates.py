"""Certificates that some formulas cannot all hold, and their checker, which never searches.

This is all that the kernel knows of propositional logic and of the ordered field. A certificate is
a tree. Along each branch some formulas are *known*, in normal form and with their conjunctions
taken apart, and the branch ends in a reason why they are absurd.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

from flint import arb, ctx, fmpq

from whp.kernel.balls import Undecided, decide
from whp.kernel.ring import (
    MAX_BITS,
    Polynomial,
    constant,
    difference,
    normal,
    plus,
    polynomial,
    times,
    value_of,
)
from whp.terms.build import FALSE, TRUE, and_, is_formula, le, lt, not_
from whp.terms.sorts import BOOL, REAL
from whp.terms.term import Term, number


class KernelError(Exception):
    """The kernel refused a step."""


class Cases(NamedTuple):
    """Any formula holds or fails."""

    formula: Term
    holds: Certificate
    fails: Certificate


class Split(NamedTuple):
    """One of a known fact's `alternatives` holds."""

    fact: Term
    branches: tuple[Certificate, ...]


class Clash(NamedTuple):
    """A formula and its negation are both known. For `false`, being known is enough."""

    formula: Term


class Product(NamedTuple):
    """A positive weight, times the gaps of known inequalities, times the square of any term."""

    weight: fmpq
    facts: tuple[Term, ...]
    squared: Term | None = None


class Combine(NamedTuple):
    """Products, plus any terms times the gaps of known equations, add up to a negative number.

    Zero will do if some product has no square and only strict inequalities.
    """

    products: tuple[Product, ...]
    multiples: tuple[tuple[Term, Term], ...] = ()  # (any term, an equation)


class Ball(NamedTuple):
    """A known comparison fails all over a box. Each `low <= term` and `term <= high` is known."""

    fact: Term
    box: tuple[tuple[Term, fmpq, fmpq], ...] = ()  # (term, low, high)
    bits: int = 64


Certificate: TypeAlias = Cases | Split | Clash | Combine | Ball


def negated(formula: Term) -> Term:
    return formula.args[0] if formula.op == "not" else not_(formula)


def is_existential(formula: Term) -> bool:
    return formula.op == "not" and formula.args[0].op == "forall"


def witness_property(existential: Term, value: Term) -> Term:
    """What `exists x, A` says of x, at `value`."""
    body = existential.args[0].args[0](value)
    return (
        Term("and", (body.args[0], negated(body.args[1])))
        if body.op == "implies"
        else negated(body)
    )


def conjuncts(formula: Term) -> Iterator[Term]:
    """The formula, and all that follows from it without a choice."""
    yield formula
    parts = formula.args if formula.op == "and" else ()
    if formula.op == "not":
        inner = formula.args[0]
        if inner.op == "or":
            parts = tuple(map(negated, inner.args))
        elif inner.op == "implies":
            parts = (inner.args[0], negated(inner.args[1]))
        elif inner.op == "not":
            parts = inner.args
        elif inner is TRUE:
            parts = (FALSE,)
    for part in parts:
        yield from conjuncts(part)


def alternatives(formula: Term) -> tuple[Term, ...] | None:
    """Formulas of which one holds if this one does; None if it offers no choice."""
    holds = formula.op != "not"
    inner = formula if holds else formula.args[0]
    op, args = inner.op, inner.args
    if op == ("or" if holds else "and"):
        return args if holds else tuple(map(negated, args))
    if op == "implies" and holds:
        return negated(args[0]), args[1]
    if op == "if" or (op == "eq" and args[0].sort is BOOL):
        yes, no = args[1:] if op == "if" else (args[1], negated(args[1]))
        if not holds:
            yes, no = negated(yes), negated(no)
        return and_(args[0], yes), and_(negated(args[0]), no)
    if op == "eq" and args[0].sort is REAL and not holds:
        return lt(args[0], args[1]), lt(args[1], args[0])
    return None


@cache
def comparison(formula: Term) -> tuple[Polynomial, str] | None:
    """A comparison of reals as a gap that is `>` 0, `>=` 0 or `=` 0; None for other formulas."""
    if formula.op == "not" and formula.args[0].op in ("le", "lt"):
        left, right = formula.args[0].args
        return difference(left, right), ">" if formula.args[0].op == "le" else ">="
    if formula.op in ("le", "lt", "eq") and formula.args[0].sort is REAL:
        left, right = formula.args
        return difference(right, left), {"le": ">=", "lt": ">", "eq": "="}[formula.op]
    return None


def check(formulas: Iterable[Term], certificate: Certificate) -> None:
    """Raise `KernelError` unless the certificate shows that the formulas cannot all hold."""
    pending: list[tuple[frozenset[Term], Iterable[Term], Certificate]] = [
        (frozenset([TRUE]), formulas, certificate)
    ]
    while pending:
        known, added, node = pending.pop()
        known = known.union(*[_all_conjuncts(_read(formula)) for formula in added])
        match node:
            case Cases(formula, holds, fails):
                pending += [(known, [formula], holds), (known, [not_(formula)], fails)]
            case Split(fact, branches):
                options = alternatives(_require(known, fact))
                if options is None or len(options) != len(branches):
                    raise KernelError(f"the branches do not cover {fact}")
                pending += [(known, [o], b) for o, b in zip(options, branches, strict=True)]
            case Clash(formula):
                if _require(known, formula) is not FALSE:
                    _require(known, negated(formula))
            case Combine():
                _check_combination(known, node)
            case Ball():
                _check_ball(known, node)
            case _:
                raise KernelError(f"{node!r} is not a certificate")


@cache
def _all_conjuncts(formula: Term) -> frozenset[Term]:
    return frozenset(conjuncts(formula))


def _read(formula: Term) -> Term:
    if not is_formula(formula):
        raise KernelError(f"{formula!r} is not a formula")
    return normal(formula)


def _require(known: frozenset[Term], formula: Term) -> Term:
    if (fact := _read(formula)) not in known:
        raise KernelError(f"{formula} is not known on this branch")
    return fact


def _gap(known: frozenset[Term], fact: Term, *relations: str) -> tuple[Polynomial, str]:
    found = comparison(_require(known, fact))
    if found is None or found[1] not in relations:
        raise KernelError(f"{fact} is not a comparison of the kind {relations}")
    return found


def _real(term: Term) -> Polynomial:
    if type(term) is not Term or term.sort is not REAL or term.depth:
        raise KernelError(f"{term!r} is not a real term")
    return polynomial(term)


def _check_combination(known: frozenset[Term], node: Combine) -> None:
    parts = [times([_real(term), _gap(known, fact, "=")[0]]) for term, fact in node.multiples]
    positive = False
    for weight, facts, squared in node.products:
        if type(weight) is not fmpq or not weight > 0:
            raise KernelError(f"the weight {weight!r} is not a positive rational")
        gaps = [_gap(known, fact, ">", ">=") for fact in facts]
        square = [] if squared is None else [_real(squared)] * 2
        parts.append(times([constant(weight), *(gap for gap, _ in gaps), *square]))
        positive |= not square and all(relation == ">" for _, relation in gaps)
    total = value_of(plus(parts))
    if total is None or total > 0 or (total == 0 and not positive):
        raise KernelError("the combination does not add up to a contradiction")


def _check_ball(known: frozenset[Term], node: Ball) -> None:
    _require(known, node.fact)
    if type(node.bits) is not int or not 2 <= node.bits <= MAX_BITS:
        raise KernelError(f"{node.bits!r} bits is not a usable precision")
    with ctx.workprec(node.bits):
        box = {}
        for term, low, high in node.box:
            _require(known, le(number(low), term))
            _require(known, le(term, number(high)))
            box[term] = arb(low).union(arb(high))
        try:
            holds = decide(node.fact, box)
        except Undecided:
            raise KernelError(f"the balls do not decide {node.fact}") from None
    if holds:
        raise KernelError(f"{node.fact} does not fail on the box")
