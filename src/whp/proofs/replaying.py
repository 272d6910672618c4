"""From the tables of a log back to theorems, by the kernel's own rules. Nothing here searches."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from flint import fmpq

from whp.kernel import rules
from whp.kernel.certificates import (
    Ball,
    Cases,
    Certificate,
    Clash,
    Combine,
    KernelError,
    Product,
    Split,
)
from whp.kernel.rules import Theorem
from whp.terms.operators import BINDERS
from whp.terms.sorts import Sort, TermError
from whp.terms.term import Term, number

_T = TypeVar("_T")

MOST_BYTES = 64 << 20
MOST_LEVELS = 4000  # of a sort or a term
_RATIONAL = re.compile(r"(-?[0-9a-f]+)(?:/([1-9a-f][0-9a-f]*))?")


class BadLog(Exception):
    """It is damaged, or the kernel refused one of its inferences."""


@contextmanager
def refusals_as_bad_log() -> Iterator[None]:
    """Data of the wrong shape fails in Python's own ways, at the first place that it is used."""
    try:
        yield
    except (KernelError, TermError, RecursionError) as error:
        raise BadLog(str(error)[:200]) from None
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError):
        raise BadLog("it is not in the format of a proof") from None


def at(table: Sequence[_T], place: object) -> _T:
    if type(place) is not int or not 0 <= place < len(table):
        raise BadLog("a row refers to one that is not above it")
    return table[place]


def replay(log: Any, lemma: Callable[[str, str], Theorem]) -> list[Theorem]:
    """The theorem of each inference. `lemma` takes a name and a hash. Raises `BadLog`."""
    with refusals_as_bad_log():
        reader = _Reader(lemma)
        reader.read(log)
        return reader.theorems


class _Reader:
    def __init__(self, lemma: Callable[[str, str], Theorem]) -> None:
        self._lemma = lemma
        self._sorts: list[Sort] = []
        self._terms: list[Term] = []
        self._certificates: list[Certificate] = []
        self._levels: dict[Sort | Term, int] = {}
        self.theorems: list[Theorem] = []

    def read(self, log: Any) -> None:
        for row in log["sorts"]:
            self._sorts.append(self._shallow(self._read_sort(*row)))
        for row in log["terms"]:
            self._terms.append(self._shallow(self._read_term(*row)))
        for row in log["certificates"]:
            self._certificates.append(self._read_certificate(row))
        for rule, premises, *arguments in log["inferences"]:
            theorems = [at(self.theorems, each) for each in premises]
            self.theorems.append(self._infer(rule, theorems, arguments))

    def _shallow(self, node: Any) -> Any:
        levels = self._levels[node] = 1 + max([0, *(self._levels.get(x, 0) for x in node.args)])
        if levels > MOST_LEVELS:
            raise BadLog(f"it is nested more than {MOST_LEVELS} levels deep")
        return node

    def _term(self, place: object) -> Term:
        return at(self._terms, place)

    def _read_sort(self, kind: str, *rest: Any) -> Sort:
        if kind == "space":
            (name,) = rest
            return Sort(kind, (), name)
        return Sort(kind, tuple(at(self._sorts, each) for each in rest))

    def _read_term(self, op: str, *rest: Any) -> Term:
        if op == "num":
            return number(_rational(*rest))
        if op in ("var", "bound"):
            sort, data = rest
            return Term(op, (), data, at(self._sorts, sort))
        if op in BINDERS or op == "empty":
            return Term(op, tuple(map(self._term, rest[1:])), None, at(self._sorts, rest[0]))
        return Term(op, tuple(map(self._term, rest)))

    def _read_certificate(self, row: Any) -> Certificate:
        term, known = self._term, self._certificates
        match row:
            case ["clash", formula]:
                return Clash(term(formula))
            case ["split", fact, *branches]:
                return Split(term(fact), tuple(at(known, each) for each in branches))
            case ["cases", formula, holds, fails]:
                return Cases(term(formula), at(known, holds), at(known, fails))
            case ["combine", products, multiples]:
                weighted = tuple(
                    Product(_rational(w), tuple(map(term, facts)), None if x is None else term(x))
                    for w, x, *facts in products
                )
                return Combine(weighted, tuple((term(k), term(fact)) for k, fact in multiples))
            case ["ball", fact, bits, *box]:
                sides = tuple((term(x), _rational(low), _rational(high)) for x, low, high in box)
                return Ball(term(fact), sides, bits)
        raise BadLog("a certificate is of no known kind")

    def _infer(self, rule: object, premises: list[Theorem], arguments: list[Any]) -> Theorem:
        term = self._term
        match rule, premises, arguments:
            case "certify", _, [formula, certificate]:
                return rules.certify(premises, term(formula), at(self._certificates, certificate))
            case "discharge", [theorem], [hypothesis]:
                return rules.discharge(term(hypothesis), theorem)
            case "assume", [], [formula]:
                return rules.assume(term(formula))
            case "specialise", [theorem], values:
                return rules.specialise(theorem, *map(term, values))
            case "apply", [implication, *given], []:
                return rules.apply(implication, *given)
            case "generalise", [theorem], [x]:
                return rules.generalise(term(x), theorem)
            case "rewrite", [equation, theorem], [place]:
                return rules.rewrite(equation, term(place), theorem)
            case "axiom", [], [name, *terms]:
                return rules.axiom(name, *map(term, terms))
            case "equate", [], [left, right]:
                return rules.equate(term(left), term(right))
            case "unfold", [], [folded]:
                return rules.unfold(term(folded))
            case "instantiate", [theorem], pairs:
                spaces = {at(self._sorts, old): at(self._sorts, new) for old, new in pairs}
                return rules.instantiate(theorem, spaces)
            case "trust", [], [str(name), formula]:
                return rules.trust(name, term(formula))
            case "lemma", [], [str(name), str(digest)]:
                return self._lemma(name, digest)
        raise BadLog("an inference is of no known rule")


def _rational(text: str) -> fmpq:
    if (parts := _RATIONAL.fullmatch(text)) is None:
        raise BadLog("a number is not a fraction in hexadecimal")
    return fmpq(int(parts[1], 16), int(parts[2] or "1", 16))
