"""From the tables of a log back to theorems, by the kernel's own rules. Nothing here searches."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn, TypeVar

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
from whp.terms.operators import BINDERS, LEAVES
from whp.terms.sorts import Sort, TermError
from whp.terms.term import Term, number

_T = TypeVar("_T")

MOST_BYTES = 64 << 20
MOST_LEVELS = 4000  # of a sort or a term
_WITH_MORE_THAN_TERMS = frozenset([*LEAVES, *BINDERS])
_BRANCHING: dict[str, Callable[..., Certificate]] = {
    "clash": Clash,
    "cases": Cases,
    "split": lambda fact, *branches: Split(fact, branches),
}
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
        return list(reader.theorems.values())


# Logs have much in common, such as the proofs of the laws of arithmetic. A row that this process
# has met, with the same things at its places, gives what it gave then.
_CERTIFICATES: dict[tuple[object, ...], Certificate] = {}
_THEOREMS: dict[tuple[object, ...], Theorem] = {}


class _Table(dict[int, _T]):
    def __missing__(self, place: object) -> NoReturn:
        raise BadLog("a row refers to one that is not above it")


class _Reader:
    def __init__(self, lemma: Callable[[str, str], Theorem]) -> None:
        self._lemma = lemma
        self._sorts: _Table[Sort] = _Table()
        self._terms: _Table[Term] = _Table()
        self._certificates: _Table[Certificate] = _Table()
        self.theorems: _Table[Theorem] = _Table()
        self._term = self._terms.__getitem__

    def read(self, log: Any) -> None:
        for place, row in enumerate(log["sorts"]):
            self._sorts[place] = self._read_sort(*row)
        _refuse_if_deep(self._sorts.values())
        for place, row in enumerate(log["terms"]):
            self._terms[place] = self._read_term(*row)
        _refuse_if_deep(self._terms.values())
        for place, row in enumerate(log["certificates"]):
            self._certificates[place] = self._read_certificate(*row)
        for place, (rule, premises, *arguments) in enumerate(log["inferences"]):
            theorems = tuple(map(self.theorems.__getitem__, premises))
            self.theorems[place] = self._infer(rule, theorems, arguments)

    def _read_sort(self, kind: str, *rest: Any) -> Sort:
        if kind == "space":
            (name,) = rest
            return Sort(kind, (), name)
        return Sort(kind, tuple(self._sorts[each] for each in rest))

    def _read_term(self, op: str, *rest: Any) -> Term:
        if op not in _WITH_MORE_THAN_TERMS:
            return Term(op, tuple(map(self._term, rest)))
        if op == "num":
            return number(_rational(*rest))
        if op in ("var", "bound"):
            sort, data = rest
            return Term(op, (), data, self._sorts[sort])
        return Term(op, tuple(map(self._term, rest[1:])), None, self._sorts[rest[0]])

    def _read_certificate(self, kind: str, *rest: Any) -> Certificate:
        term = self._term
        if kind == "combine":
            products, multiples = rest
            weighted: tuple[Any, ...] = tuple(
                (w, None if x is None else term(x), *map(term, facts)) for w, x, *facts in products
            )
            pairs = tuple((term(k), term(fact)) for k, fact in multiples)
            if (key := (kind, weighted, pairs)) not in _CERTIFICATES:
                parts = (Product(_rational(w), tuple(facts), x) for w, x, *facts in weighted)
                _CERTIFICATES[key] = Combine(tuple(parts), pairs)
            return _CERTIFICATES[key]
        formula = term(rest[0])
        if kind == "ball":
            box = tuple((term(x), _rational(low), _rational(high)) for x, low, high in rest[2:])
            return _CERTIFICATES.setdefault(
                (kind, formula, rest[1], box), Ball(formula, box, rest[1])
            )
        branches = [self._certificates[each] for each in rest[1:]]
        if (node := _CERTIFICATES.get(known := (kind, formula, *map(id, branches)))) is None:
            node = _CERTIFICATES[known] = _BRANCHING[kind](formula, *branches)
        return node

    def _infer(self, rule: str, premises: tuple[Theorem, ...], arguments: list[Any]) -> Theorem:
        given: tuple[Any, ...]
        if rule == "certify":
            formula, place = arguments
            given = self._term(formula), self._certificates[place]
            key: tuple[object, ...] = rule, premises, given[0], id(given[1])
        elif rule in ("axiom", "trust"):
            given = arguments[0], *map(self._term, arguments[1:])
            key = rule, premises, given
        elif rule == "instantiate":
            given = tuple((self._sorts[old], self._sorts[new]) for old, new in arguments)
            key = rule, premises, given
        elif rule == "lemma" and not premises:
            return self._lemma(*arguments)
        else:
            given = tuple(map(self._term, arguments))
            key = rule, premises, given
        if (theorem := _THEOREMS.get(key)) is None:
            theorem = _THEOREMS[key] = _conclusion(rule, premises, given)
        return theorem


def _refuse_if_deep(nodes: Collection[Sort] | Collection[Term]) -> None:
    levels: dict[object, int] = {}
    for node in nodes if len(nodes) > MOST_LEVELS else ():
        levels[node] = 1 + max((levels.get(arg, 0) for arg in node.args), default=0)
        if levels[node] > MOST_LEVELS:
            raise BadLog(f"it is nested more than {MOST_LEVELS} levels deep")


def _conclusion(rule: str, premises: tuple[Theorem, ...], given: tuple[Any, ...]) -> Theorem:
    match rule, premises, given:
        case "certify", _, [formula, certificate]:
            return rules.certify(premises, formula, certificate)
        case "discharge", [theorem], [hypothesis]:
            return rules.discharge(hypothesis, theorem)
        case "assume", [], [formula]:
            return rules.assume(formula)
        case "specialise", [theorem], [_, *_]:
            return rules.specialise(theorem, *given)
        case "apply", [_, _, *_], []:
            return rules.apply(*premises)
        case "generalise", [theorem], [x]:
            return rules.generalise(x, theorem)
        case "rewrite", [equation, theorem], [place]:
            return rules.rewrite(equation, place, theorem)
        case "axiom", [], _:
            return rules.axiom(*given)
        case "equate", [], [left, right]:
            return rules.equate(left, right)
        case "unfold", [], [folded]:
            return rules.unfold(folded)
        case "instantiate", [theorem], _:
            return rules.instantiate(theorem, dict(given))
        case "trust", [], [str(name), formula]:
            return rules.trust(name, formula)
    raise BadLog("an inference is of no known rule")


def _rational(text: str) -> fmpq:
    if (parts := _RATIONAL.fullmatch(text)) is None:
        raise BadLog("a number is not a fraction in hexadecimal")
    return fmpq(int(parts[1], 16), int(parts[2] or "1", 16))
