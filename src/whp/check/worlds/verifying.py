"""`whp verify --world`: a run in which each target is tried in its worlds, and no proof is read."""

from __future__ import annotations

from collections.abc import Generator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from whp.check import run
from whp.check.files.loading import Loader, Ref
from whp.check.files.precedents import Precedents
from whp.check.files.targets import select
from whp.check.jobs import Checker
from whp.check.papers.targets import is_paper
from whp.check.session import Session
from whp.check.workers.limits import OutOfTime
from whp.check.worlds.exact import Names
from whp.check.worlds.given import Given, from_file, shared_out
from whp.elaborate.outline import Statement
from whp.gate.verdicts import Judgement, left_open
from whp.results.source import InputError, Span, start_of
from whp.results.verdicts import Value


def verify_in(
    loader: Loader, words: Sequence[str], world: str | dict[str, Value], options: run.Options
) -> Generator[run.Event, None, None]:
    """`world` is a file, or the values. A theorem for which there is no world is passed over."""
    own: dict[Ref, list[Given]] = {}
    try:
        own = _assigned(loader, words, world)
    except InputError as error:
        loader.errors.append(error)
    yield from tried_in(loader, own, options)


def tried_in(
    loader: Loader, own: Mapping[Ref, list[Given]], options: run.Options
) -> Generator[run.Event, None, None]:
    by_place = {loader.modules.heading(ref).span: worlds for ref, worlds in own.items()}
    checker = Checker(partial(_check, by_place), Checker.standard().warm_up)
    # The cache and the warm workers know a theorem by its text, which has no world in it.
    apart = replace(options, cache=None, warm=None, proofs=None, search=True)
    yield from run.verify(loader, list(own), apart, checker)


def _assigned(
    loader: Loader, words: Sequence[str], world: str | dict[str, Value]
) -> dict[Ref, list[Given]]:
    worlds = from_file(world) if isinstance(world, str) else [Given(world, "<world>")]
    if not words:
        fix = "name the theorem or the file that it is meant to refute"
        raise InputError(start_of(worlds[0].source), "this world needs a TARGET", fix)
    if paper := next(filter(is_paper, words), None):
        fix = "turn it into a .whp file with `whp import`"
        raise InputError(start_of(paper), "a world cannot be tried on a paper", fix)
    names: dict[Ref, list[str]] = {}
    for ref in (each for each in select(loader, words) if isinstance(each, Ref)):
        try:
            statement = loader.modules[ref.path].statement(ref.name, with_proof=False)
        except InputError as error:
            loader.errors.append(error)
            continue
        if isinstance(statement, Statement):
            names[ref] = Names.of(statement).words
        else:
            loader.errors.append(InputError(statement.span, statement.message))
    shares = shared_out(worlds, [(ref.name, own) for ref, own in names.items()]) if names else []
    # A world with no theorem's name on it is not meant for one that has none of its variables.
    is_one = len(names) == 1
    meant = ([w for w in each if is_one or w.values or w.theorem] for each in shares)
    return {ref: each for ref, each in zip(names, meant, strict=True) if each}


def _check(
    worlds: Mapping[Span, list[Given]],
    statement: Statement,
    session: Session,
    precedents: Precedents | None,
) -> Judgement:
    from whp.check.search.lookup import EarlierLemmas, seems_false
    from whp.check.search.theorem import check_theorem, routine_lemmas
    from whp.check.worlds.trying import judged_in
    from whp.prove.engine import empty_context

    if (own := worlds.get(statement.heading.span)) is None:  # a lemma that a target needs
        return check_theorem(statement, session, precedents)
    earlier = None if precedents is None else EarlierLemmas(precedents)
    context = empty_context(routine_lemmas(session), earlier, (), seems_false)
    try:
        with session.timed(statement.heading.span):
            return judged_in(own, statement, context)
    except OutOfTime as reason:
        return Judgement(left_open(statement.heading, f"this world was not decided: {reason}"))
