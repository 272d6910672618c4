"""A file's table of contents: what it declares, and where.

The table can be kept as an index. With one, a file's items are parsed only when they are asked for.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from whp.results.source import Span
from whp.results.verdicts import Verdict
from whp.syntax import tree
from whp.syntax.parse import parse_item


@dataclass(frozen=True, slots=True)
class TheoremEntry:
    heading: tree.Heading
    lent: tuple[Span, ...]  # the premises of its contexts
    statement: Span  # all but its proof
    span: Span

    @property
    def name(self) -> tree.Name:
        return self.heading.name

    @property
    def has_proof(self) -> bool:
        return self.statement != self.span


@dataclass(frozen=True, slots=True)
class DefineEntry:
    """A top-level define."""

    name: tree.Name
    span: Span


@dataclass(frozen=True, slots=True)
class UnusedPremises:
    """Those of a context that ends with one, so that no theorem reads them all."""

    lent: tuple[Span, ...]


Entry = TheoremEntry | DefineEntry | UnusedPremises


@dataclass(eq=False)
class Contents:
    file: str
    text: str
    imports: tuple[tree.Import, ...]
    entries: list[Entry] = field(default_factory=list)
    _nodes: dict[Span, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, source: tree.File) -> Contents:
        contents = cls(source.file, source.text, source.imports)
        contents._collect(source.items, None)
        return contents

    def _collect(
        self,
        items: Iterable[tree.Define | tree.Theorem | tree.Context],
        lent: tuple[Span, ...] | None,
    ) -> None:
        """`lent` is None at the top level."""
        unused = lent is not None
        for item in items:
            unused = isinstance(item, tree.Define) and lent is not None
            if isinstance(item, tree.Context):
                self._collect(item.items, (*(lent or ()), *map(self._keep, item.premises)))
            elif isinstance(item, tree.Theorem):
                statement = self._keep(_without_proof(item))
                entry = TheoremEntry(item.heading, lent or (), statement, self._keep(item))
                self.entries.append(entry)
            elif lent is None:
                self.entries.append(DefineEntry(item.name, self._keep(item)))
            else:
                lent = (*lent, self._keep(item))
        if unused and lent:
            self.entries.append(UnusedPremises(lent))

    def _keep(self, node: tree.Premise | tree.Theorem) -> Span:
        self._nodes[node.span] = node
        return node.span

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def theorem(self, entry: TheoremEntry, with_proof: bool = True) -> tree.Theorem:
        node: tree.Theorem = self._node(entry.span if with_proof else entry.statement)
        return node

    def define(self, entry: DefineEntry) -> tree.Define:
        node: tree.Define = self._node(entry.span)
        return node

    def premises(self, lent: Sequence[Span]) -> tuple[tree.Premise, ...]:
        return tuple(map(self._node, lent))

    def _node(self, span: Span) -> Any:
        if span not in self._nodes:
            self._nodes[span] = parse_item(self.lines, span)
        return self._nodes[span]

    def index(self) -> list[list[object]]:
        """The table as rows of JSON."""
        rows: list[list[object]] = [["import", each.path, _row(each.span)] for each in self.imports]
        numbers: dict[Span, int] = {}
        for entry in self.entries:
            if isinstance(entry, DefineEntry):
                rows.append(["define", entry.name.text, _row(entry.name.span), _row(entry.span)])
                continue
            rows += [["premise", _row(span)] for span in entry.lent if span not in numbers]
            lent = [numbers.setdefault(span, len(numbers)) for span in entry.lent]
            if isinstance(entry, UnusedPremises):
                rows.append(["unused", lent])
                continue
            heading, expected = entry.heading, entry.heading.expected
            words = [heading.kind, entry.name.text, heading.routine, heading.title]
            spans = map(_row, (entry.name.span, heading.span, entry.statement, entry.span))
            rows.append([*words, None if expected is None else expected.value, lent, *spans])
        return rows

    @classmethod
    def from_index(cls, rows: Iterable[Any], text: str, file: str) -> Contents:
        """The rows must be what `index` gave for this same text."""
        imports, premises = [], []
        entries: list[Entry] = []
        for row in rows:
            match row:
                case ["import", path, span]:
                    imports.append(tree.Import(path, Span(file, *span)))
                case ["define", name, at, span]:
                    entries.append(DefineEntry(tree.Name(name, Span(file, *at)), Span(file, *span)))
                case ["premise", span]:
                    premises.append(Span(file, *span))
                case ["unused", lent]:
                    entries.append(UnusedPremises(tuple(premises[i] for i in lent)))
                case [kind, name, routine, title, expect, lent, *spans]:
                    at, top, statement, whole = (Span(file, *span) for span in spans)
                    expected = None if expect is None else Verdict(expect)
                    heading = tree.Heading(routine, kind, tree.Name(name, at), title, expected, top)
                    borrowed = tuple(premises[i] for i in lent)
                    entries.append(TheoremEntry(heading, borrowed, statement, whole))
        return cls(file, text, tuple(imports), entries)


def _without_proof(node: tree.Theorem) -> tree.Theorem:
    end = node.claim.span
    span = replace(node.span, end_line=end.end_line, end_column=end.end_column)
    return node if node.proof is None else replace(node, proof=None, span=span)


def _row(span: Span) -> list[int]:
    return [span.line, span.column, span.end_line, span.end_column]
