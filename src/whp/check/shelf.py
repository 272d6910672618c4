"""The theorems that a statement with no proof may be an instance of."""

from __future__ import annotations

import re
from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from functools import cache

from whp.check.loading import Modules, Ref
from whp.elaborate.outline import Claim, Obligation, Statement, Variable
from whp.kernel.rules import Theorem, recall
from whp.results.source import InputError
from whp.syntax.tokens import code_in
from whp.terms.build import TRUE, op
from whp.terms.term import Term

_DECLARES_A_SPACE = re.compile(r":\s*(space\b|dist\()")


class Unchecked(BaseException):
    """The job has to start again, once this theorem has been checked. No search may catch this."""

    def __init__(self, ref: Ref) -> None:
        self.ref = ref


@dataclass(frozen=True, slots=True)
class Precedent:
    theorem: Theorem
    # What its own check showed of its definedness, each under the premises that it then had. Each
    # concludes a conjunction, which keeps its own `forall`s apart from the statement's.
    definedness: tuple[Theorem, ...]


@dataclass(frozen=True, slots=True)
class Shelf:
    modules: Modules
    reader: Ref
    library: Set[Ref]
    proved: Mapping[Ref, bool]  # of those stamped or checked: whether it rests on nothing
    taken: set[Ref] = field(default_factory=set)  # those whose standing was asked for

    def statements(self, unwritten: bool = False, scalar: bool = False) -> dict[Ref, Statement]:
        """The library's, and those with a written proof that the reader's file has before it.

        The user's `unwritten` ones suit only a caller that takes none before it knows of a use for
        it. Otherwise each would wait for the one above it. `scalar` saves reading those that
        declare a space or a law.
        """
        found = {}
        for ref in self.modules.theorems_before(self.reader):
            heading = self.modules.heading(ref)
            if heading.expected is not None or heading.kind == "axiom":
                continue
            if scalar and self._is_about_spaces(ref):
                continue
            if unwritten or ref in self.library or self.modules.has_proof(ref):
                try:
                    statement = self.modules[ref.path].statement(ref.name, with_proof=False)
                except InputError:
                    continue
                if isinstance(statement, Statement):
                    found[ref] = statement
        return found

    def _is_about_spaces(self, ref: Ref) -> bool:
        module = self.modules[ref.path]
        entry, lines = module.entry(ref.name), module.contents.lines
        code = (line for span in (*entry.lent, entry.statement) for line in code_in(lines, span))
        return any(map(_DECLARES_A_SPACE.search, code))

    def take(self, ref: Ref, statement: Statement) -> Precedent | None:
        """None unless it was proved. A conditional theorem could hide a proof or a witness."""
        if ref not in self.proved:
            raise Unchecked(ref)
        self.taken.add(ref)
        return _recalled(statement) if self.proved[ref] else None


@cache
def _recalled(statement: Statement) -> Precedent:
    owed = [
        premise.obligations if isinstance(premise, Variable) else premise.claim.obligations
        for premise in statement.premises
    ]
    shown = (
        recall(_under(statement, count, obligations), ())
        for count, obligations in enumerate([*owed, statement.claim.obligations])
        if obligations
    )
    return Precedent(recall(statement.formula, ()), tuple(shown))


def _under(statement: Statement, count: int, obligations: tuple[Obligation, ...]) -> Term:
    """The obligations as one closed formula, under the first `count` premises."""
    claim = Claim(
        op("and", TRUE, *(each.formula for each in obligations)), (), statement.claim.span
    )
    return replace(statement, premises=statement.premises[:count], claim=claim).formula
