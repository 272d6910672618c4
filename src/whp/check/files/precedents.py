"""The theorems that a statement with no proof may be an instance of."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache

from whp.check.files.loading import Imports, Modules, Ref
from whp.elaborate.outline import Statement
from whp.gate.lemmas import recalled, recalled_conditions
from whp.kernel.rules import Theorem


class Unchecked(BaseException):
    """The job has to start again, once this theorem has been checked. No search may catch this."""

    def __init__(self, ref: Ref) -> None:
        self.ref = ref


@dataclass(frozen=True, slots=True)
class Precedent:
    theorem: Theorem
    definedness: tuple[Theorem, ...]  # what its own check showed of that


@dataclass(frozen=True, slots=True, eq=False)
class Shelf:
    """The library's precedents. Readers share one, so a choice from it can be kept under it."""

    operators: Mapping[Ref, frozenset[str]]  # of their conclusions
    routine: frozenset[Ref]


@dataclass(frozen=True, slots=True)
class Precedents:
    modules: Modules
    reader: Ref
    proved: Mapping[Ref, bool]  # of those presumed or checked: whether it rests on nothing
    taken: set[Ref] = field(default_factory=set)  # those whose standing was asked for

    @property
    def library(self) -> Shelf:
        return _shelf(self.modules, self.modules.imports(self.reader.path))

    def own(self, unwritten: bool = False) -> dict[Ref, frozenset[str]]:
        """The operators of the conclusions of the user's earlier theorems with a written proof.

        The `unwritten` ones suit only a caller that takes none before it knows of a use for it.
        Otherwise each would wait for the one above it.
        """
        modules, reader = self.modules, self.reader
        refs = (*modules.imports(reader.path).others, *modules.theorems_above(reader))
        return _operators(modules, (ref for ref in refs if unwritten or modules.has_proof(ref)))

    def take(self, ref: Ref, statement: Statement) -> Precedent | None:
        """None unless it was proved. A conditional theorem could hide a proof or a witness."""
        if ref not in self.proved:
            raise Unchecked(ref)
        self.taken.add(ref)
        return _recalled(statement) if self.proved[ref] else None


@lru_cache(maxsize=4)
def _shelf(modules: Modules, imports: Imports) -> Shelf:
    return Shelf(_operators(modules, imports.library), frozenset(imports.routine))


def _operators(modules: Modules, refs: Iterable[Ref]) -> dict[Ref, frozenset[str]]:
    """The elementary laws are left to the scalar prover."""
    headings = ((ref, modules.heading(ref)) for ref in refs if not modules.is_law(ref))
    meant = (ref for ref, each in headings if each.expected is None and each.kind != "axiom")
    return {ref: modules.operators(ref) for ref in meant}


@cache
def _recalled(statement: Statement) -> Precedent:
    return Precedent(recalled(statement, ()), tuple(recalled_conditions(statement)))
