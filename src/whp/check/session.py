"""What checking one theorem needs from the run around it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from whp.elaborate.outline import Statement
from whp.kernel.rules import Theorem
from whp.results.source import Span
from whp.results.verdicts import SpotCheck
from whp.terms.term import Term


@dataclass(frozen=True, slots=True)
class Lemma:
    statement: Statement
    theorem: Theorem  # of `statement.formula`; for one taken on trust, of `where_defined`
    is_open: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """A routine lemma as a list shows it: enough to pass it over without elaborating it."""

    name: str
    operators: frozenset[str]  # of its conclusion. They may come from the index, so are only a hint
    load: Callable[[], Lemma | None]  # elaborates and recalls it; None if it cannot be used
    needs: frozenset[str] | None = None  # if it is indexed: those of all its triggers


# From scalar assumptions and a scalar claim to a second opinion; None if they are not scalar.
SpotChecker = Callable[[Sequence[Term], Term], SpotCheck | None]


class Session(Protocol):
    spot_checker: SpotChecker | None
    traces: bool  # whether each finding should say what its search tried

    def lemma(self, name: str) -> Lemma | str:
        """The lemma that a citation means or, if it cannot be used, a sentence on why."""

    def routine_entries(self) -> Sequence[Entry]:
        """The `routine` lemmas in scope, oldest first, with none of the library's elaborated."""

    def timed(self, span: Span, share: float = 1.0) -> AbstractContextManager[None]:
        """Bound one piece of work by a share of `--timeout`. This may raise `OutOfTime`.

        Pieces do not nest, and a theorem asks for the same pieces in the same order each time.
        """
