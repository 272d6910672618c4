"""The parts of a formula that arithmetic alone says nothing about."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from whp.kernel.ring import normal
from whp.terms.operators import BINDERS
from whp.terms.term import Term, fresh, scope

RING = frozenset({"add", "mul", "inv", "num"})
CONNECTIVES = frozenset({"true", "false", "not", "and", "or", "implies", "eq", "le", "lt", "if"})
FUNCTIONS = frozenset(
    "pow sqrt exp ln log2 cosh sinh tanh sin cos atan pi kl abs min max floor ceil whole".split()  # noqa: SIM905
)
_SCALAR = RING | CONNECTIVES | FUNCTIONS | {"var"}


@cache
def parts(term: Term) -> tuple[Term, ...]:
    """The subterms that are data and under no binder, outer ones first."""
    found: dict[Term, None] = {}
    pending = [term]
    while pending:
        part = pending.pop()
        if part.op not in BINDERS and part not in found:
            found[part] = None
            pending += reversed(part.args)
    return tuple(part for part in found if part.sort.is_data)


def is_opaque(term: Term) -> bool:
    return term.op not in _SCALAR


@cache
def opaque_parts(term: Term) -> tuple[Term, ...]:
    """Function values, means, sums, quantified formulas and the like."""
    return tuple(filter(is_opaque, parts(term)))


@cache
def opaque_forms(term: Term) -> frozenset[Term]:
    return frozenset(map(normal, opaque_parts(term)))


def distinct(terms: Iterable[Term]) -> list[Term]:
    """The first term of each normal form."""
    first: dict[Term, Term] = {}
    for term in terms:
        first.setdefault(normal(term), term)
    return list(first.values())


@cache
def size(term: Term) -> int:
    return 1 + sum(map(size, term.args))


@cache
def mentions(name: str, term: Term) -> bool:
    """Whether the operator occurs anywhere in the term, even under a binder."""
    return term.op == name or any(mentions(name, arg) for arg in term.args)


def is_quantified(formula: Term) -> bool:
    """Whether proving it may take more than reasoning about its atoms."""
    return any(part.op in STRUCTURED for part in opaque_parts(formula))


STRUCTURED = frozenset({"forall", "whp", "integrable", "integrable_on"})


@cache
def flattened(name: str, term: Term) -> tuple[Term, ...]:
    """The summands (`add`) or the factors (`mul`) of a term, without regard to brackets."""
    if term.op != name:
        return (term,)
    return tuple(part for arg in term.args for part in flattened(name, arg))


def around(term: Term, part: Term) -> Term:
    """The term as a scope, with a hole wherever the part occurs."""
    hole = fresh("hole", part.sort, term)

    @cache
    def cut(inner: Term) -> Term:
        if inner is part or not part.free <= inner.free:
            return hole if inner is part else inner
        return inner.with_args(tuple(map(cut, inner.args)))

    return scope(hole, cut(term))


def spine(term: Term) -> tuple[Term, list[Term]]:
    """`f(a, b)` as `f` and `[a, b]`."""
    arguments: list[Term] = []
    while term.op == "apply":
        term, arguments = term.args[0], [term.args[1], *arguments]
    return term, arguments
