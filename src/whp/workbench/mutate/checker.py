"""Judges a mutant without the search for an assumption that would mend it, which is slow."""

from __future__ import annotations

from whp.check.jobs import Checker
from whp.check.session import Session
from whp.check.shelf import Shelf
from whp.elaborate.outline import Inexpressible, Statement
from whp.results.verdicts import TheoremResult, Verdict

# It is part of the cache's key, so `whp verify` is never given a verdict that lacks its suggestion.
TITLE = "a mutant, made by whp mutate"


def checker() -> Checker:
    return Checker(_check, _warm_up)


def _warm_up() -> object:
    return Checker.standard().warm_up()


def _check(
    statement: Statement | Inexpressible, session: Session, shelf: Shelf | None
) -> TheoremResult:
    from whp.check.theorem import _Check, check_theorem

    heading = statement.heading
    if heading.title != TITLE or isinstance(statement, Inexpressible):
        return check_theorem(statement, session, shelf)
    blank = TheoremResult(heading.name, heading.span, Verdict.OPEN, heading.title)
    return _Check(statement, session, blank, shelf).result()
