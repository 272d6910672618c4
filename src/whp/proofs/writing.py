"""From theorems to the tables of a log, which hold only what those theorems need."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from whp.kernel.certificates import Ball, Cases, Certificate, Clash, Combine, Split, conjuncts
from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.terms.hashing import rational_text, term_hash
from whp.terms.sorts import Sort
from whp.terms.term import Term

Row = tuple[object, ...]


def _premises_first(
    roots: Iterable[Theorem], premises: Callable[[Theorem], Sequence[Theorem]], seen: set[Theorem]
) -> Iterator[Theorem]:
    """Without recursion, as a long proof is as deep as it is long."""
    pending = [(root, False) for root in reversed(list(roots))]
    while pending:
        theorem, is_due = pending.pop()
        if is_due:
            yield theorem
        elif theorem not in seen:
            seen.add(theorem)
            pending += [(theorem, True), *((each, False) for each in reversed(premises(theorem)))]


class Writer:
    """Each method gives the place of a row, and adds the rows that it needs."""

    def __init__(self) -> None:
        self._tables: dict[str, dict[Row, int]] = {
            name: {} for name in ("sorts", "terms", "certificates", "inferences")
        }
        self._terms: dict[Term, int] = {}
        self._written: dict[Theorem, int] = {}
        self._first_proofs: dict[object, Theorem] = {}
        self._surveyed: set[Theorem] = set()
        self._reached: set[Theorem] = set()

    def tables(self) -> dict[str, list[Row]]:
        return {name: list(rows) for name, rows in self._tables.items()}

    def theorem(self, theorem: Theorem) -> int:
        for each in _premises_first([theorem], lambda each: each.premises, self._surveyed):
            self._first_proofs.setdefault(_sequent(each), each)
        first = self._first_proof(theorem)
        for each in _premises_first([first], self._premises, self._reached):
            self._written[each] = self._place("inferences", self._inference(each))
        return self._written[first]

    def _first_proof(self, theorem: Theorem) -> Theorem:
        """A search proves many a thing twice."""
        return self._first_proofs[_sequent(theorem)]

    def _premises(self, theorem: Theorem) -> list[Theorem]:
        premises = list(map(self._first_proof, theorem.premises))
        if theorem.inference[0] == "certify":
            return list(dict.fromkeys(map(self._unrestated, premises)))
        return premises

    def _unrestated(self, premise: Theorem) -> Theorem:
        """A certificate knows each conjunct of a premise, so none need be taken out for it."""
        while premise.inference[0] == "certify" and len(premise.premises) == 1:
            source = self._first_proof(premise.premises[0])
            if normal(premise.formula) not in set(conjuncts(normal(source.formula))):
                break
            premise = source
        return premise

    def _inference(self, theorem: Theorem) -> Row:
        premises = tuple(self._written[each] for each in self._premises(theorem))
        match theorem.inference:
            case "recall", name:
                return "lemma", premises, name, term_hash(theorem.formula)
            case "certify", formula, certificate:
                return "certify", premises, self.term(formula), self._certificate(certificate)
            case "instantiate", spaces:
                pairs = ((self._sort(old), self._sort(new)) for old, new in spaces.items())
                return "instantiate", premises, *sorted(pairs)
        rule, *arguments = theorem.inference
        return rule, premises, *(x if isinstance(x, str) else self.term(x) for x in arguments)

    def _certificate(self, node: Certificate) -> int:
        row: Row
        term, inner = self.term, self._certificate
        match node:
            case Cases(formula, holds, fails):
                row = "cases", term(formula), inner(holds), inner(fails)
            case Split(fact, branches):
                row = "split", term(fact), *map(inner, branches)
            case Clash(formula):
                row = "clash", term(formula)
            case Combine(products, multiples):
                weighted = tuple(
                    (rational_text(w), None if square is None else term(square), *map(term, facts))
                    for w, facts, square in products
                )
                row = "combine", weighted, tuple((term(k), term(fact)) for k, fact in multiples)
            case Ball(fact, box, bits):
                sides = ((term(x), rational_text(low), rational_text(high)) for x, low, high in box)
                row = "ball", term(fact), bits, *sides
        return self._place("certificates", row)

    def term(self, term: Term) -> int:
        if term not in self._terms:
            row: list[Any] = [term.op]
            if term.op == "num":
                row.append(rational_text(term.data))
            elif term.of is not None:
                row += [self._sort(term.of), *([] if term.data is None else [term.data])]
            row += [self.term(arg) for arg in term.args]
            self._terms[term] = self._place("terms", tuple(row))
        return self._terms[term]

    def _sort(self, sort: Sort) -> int:
        return self._place(
            "sorts", (sort.kind, *([sort.name] if sort.name else map(self._sort, sort.args)))
        )

    def _place(self, table: str, row: Row) -> int:
        rows = self._tables[table]
        return rows.setdefault(row, len(rows))


def _sequent(theorem: Theorem) -> object:
    return theorem.formula, theorem.hypotheses, theorem.rests_on
