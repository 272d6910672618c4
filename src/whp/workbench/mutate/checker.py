"""Judges a mutant as `whp verify` would, in an order that suits statements likely to be false.

A short search for a witness comes before the proof, whose broken steps are slow to give up on.
Nothing looks for an assumption that would mend the mutant.
"""

from __future__ import annotations

from contextlib import suppress
from importlib import import_module

from whp.check.jobs import Checker
from whp.check.session import OutOfTime, Session
from whp.check.shelf import Shelf
from whp.elaborate.outline import Inexpressible, Statement
from whp.results.verdicts import TheoremResult, Verdict

# It is part of the cache's key, so `whp verify` is never given a verdict that lacks its suggestion.
TITLE = "a mutant, made by whp mutate"
_SHARE_BEFORE_THE_PROOF = 0.3  # of `--timeout`


def checker() -> Checker:
    return Checker(_check, _warm_up)


def _warm_up() -> object:
    return Checker.standard().warm_up()


def _check(
    statement: Statement | Inexpressible, session: Session, shelf: Shelf | None
) -> TheoremResult:
    from whp.check.suggestions import Untimed
    from whp.check.theorem import _Check, check_theorem

    heading = statement.heading
    if heading.title != TITLE or isinstance(statement, Inexpressible):
        return check_theorem(statement, session, shelf)
    blank = TheoremResult(heading.name, heading.span, Verdict.OPEN, heading.title)
    if statement.proof is not None:
        # A time limit that fell inside this import would leave half a module for later mutants.
        import_module("numpy.random")
        with suppress(OutOfTime), session.timed(statement.claim.span, _SHARE_BEFORE_THE_PROOF):
            screen = _Check(statement, Untimed(session), blank, shelf)
            if screen._premises_defined() is None and (failure := screen._counterexample()):
                return screen._failed(failure)
    return _Check(statement, session, blank, shelf).result()
