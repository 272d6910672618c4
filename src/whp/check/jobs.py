"""What a worker does: elaborate and check one theorem, given the lemmas established before it."""

from __future__ import annotations

import time
import traceback
from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TypeAlias

from whp.check.files.laws import LawSupply
from whp.check.files.loading import Modules, Ref, Source
from whp.check.files.precedents import Precedents, Unchecked
from whp.check.files.targets import Target
from whp.check.logs.exporting import Record, exported
from whp.check.logs.provenance import sources
from whp.check.logs.stored import StoredProof, file_name, replayed, stored_text
from whp.check.routine import RoutineSupply
from whp.check.session import Entry, Lemma, Session, SpotChecker
from whp.check.wording import why_too_large, with_written_goals
from whp.check.workers.limits import OutOfTime
from whp.check.workers.pool import Clock, debugging
from whp.elaborate.outline import Inexpressible, Statement, Variable
from whp.gate.lemmas import Admitted, Standing, recalled
from whp.gate.places import of_statement
from whp.gate.verdicts import Judgement, left_open
from whp.results.source import InputError, Span, start_of
from whp.results.verdicts import TheoremResult

Answer: TypeAlias = TheoremResult | tuple[InputError, ...]
Search: TypeAlias = Callable[[Statement, Session, Precedents | None], Judgement]


@dataclass(frozen=True, slots=True)
class Checker:
    """The functions that search for evidence. They are pickled by name for a spawned worker."""

    check: Search
    warm_up: Callable[[], object]

    @classmethod
    def standard(cls) -> Checker:
        return cls(_check_theorem, _warm_up)


def _check_theorem(
    statement: Statement, session: Session, precedents: Precedents | None
) -> Judgement:
    # A run that only replays never imports the prover.
    from whp.check.search.theorem import check_theorem

    return check_theorem(statement, session, precedents)


def _warm_up() -> None:
    import_module("whp.check.search.theorem")


@dataclass(frozen=True, slots=True)
class Job:
    target: Target
    lemmas: Mapping[Ref, Standing]
    spot_checker: SpotChecker | None
    # Of the theorems of its own file that are settled, whether each rests on nothing. Lookup then
    # need not start again for them.
    neighbours: Mapping[str, bool]
    proofs: Path | None = None  # the folder in which its proof may be stored
    searches: bool = False  # even if that proof replays
    stores: bool = False
    exports: bool = False
    traces: bool = False
    search: Search | None = None  # in place of the checker's


@dataclass(frozen=True, slots=True)
class Judged:
    result: TheoremResult
    taken: tuple[Ref, ...]  # the theorems that lookup or a stored proof asked for
    presumed: tuple[Ref, ...]  # the result holds only if each of these turns out to be proved
    stored: StoredProof | None = None
    exported: Record | None = None


@dataclass(frozen=True, slots=True)
class Needs:
    """The theorem may use these lemmas, and its job did not say how they stand."""

    lemmas: tuple[Ref, ...]


Reply: TypeAlias = Answer | Judged | Needs


class Handler:
    """Answers jobs. It lasts as long as its worker, and so do the lemmas that it has recalled."""

    def __init__(self, modules: Modules, checker: Checker, library: Mapping[Ref, bool]) -> None:
        """`library` tells of each of its theorems whether it is `presumed`."""
        self._library = library
        self._modules = modules
        self._checker = checker
        self._presumed = {ref: True for ref, presumed in library.items() if presumed}
        self._laws = LawSupply(modules)
        self._routine = RoutineSupply(modules, self._presumed)
        self._recalled: dict[tuple[Ref, Standing], Lemma | str] = {}
        self._recalled_from_library: dict[tuple[Ref, Standing], Lemma | str] = {}

    def with_files(self, sources: Mapping[Path, Source]) -> Handler:
        """For a run on these files. It keeps what was recalled from the library."""
        other = Handler(self._modules.with_files(sources), self._checker, self._library)
        other._recalled_from_library = self._recalled_from_library
        other._laws = self._laws
        return other

    def __call__(self, job: Job, clock: Clock) -> Reply:
        try:
            if isinstance(job.target, Path):
                # Each theorem has a job of its own, which finds its errors.
                return tuple(self._modules[job.target].errors(with_theorems=False))
            return self._check(job.target, job, clock)
        except InputError as error:
            return (error,)
        except Unchecked as wanted:
            return Needs((wanted.ref,))
        except MemoryError:
            raise
        except OutOfTime as late:
            reason = str(late)
        except RecursionError as error:
            reason = why_too_large(error)
        except Exception as error:
            reason = internal_error(error)
        return given_up(self._modules, job.target, reason)

    def _check(self, ref: Ref, job: Job, clock: Clock) -> Judged | Needs:
        modules = self._modules
        cited = modules.cited(ref)
        unknown = (each for each in cited if each not in job.lemmas)
        if missing := [each for each in unknown if not self._library.get(each)]:
            return Needs(tuple(missing))
        statement = modules[ref.path].statement(ref.name)
        if isinstance(statement, Inexpressible):
            return Judged(left_open(statement.heading, statement.message, statement.span), (), ())
        lemma = partial(self._lemma, job)
        routine = partial(self._routine.entries, ref, job.lemmas, lemma)
        session = _Session(modules, ref, lemma, routine, cited, clock, job.spot_checker, job.traces)
        precedents = self._precedents(ref, job)
        judgement, seconds, stored = self._judge(statement, job, session, precedents)
        result = replace(judgement.result, seconds=seconds - judgement.result.suggestion_seconds)
        if statement.proof is not None:
            text = modules[ref.path].text
            result = with_written_goals(result, statement.claim, statement.proof, text)
        used = {*cited, *sources(modules, ref, judgement, partial(self._standing, job))}
        return Judged(
            result,
            tuple(sorted(each for each in precedents.taken if not self._library.get(each))),
            tuple(sorted(each for each in used - job.lemmas.keys() if self._library.get(each))),
            stored,
            exported(statement, judgement) if job.exports else None,
        )

    def _standing(self, job: Job, ref: Ref) -> Standing:
        is_neighbour = isinstance(job.target, Ref) and ref.path == job.target.path
        is_proved = self._library.get(ref) or (is_neighbour and job.neighbours.get(ref.name))
        return job.lemmas.get(ref, () if is_proved else f"`{ref.name}` has not been checked")

    def _judge(
        self, statement: Statement, job: Job, session: _Session, precedents: Precedents
    ) -> tuple[Judgement, float, StoredProof | None]:
        """By the stored proof if that will do, and otherwise by search. With the time it took."""
        # The library cites what it uses, and none of it is vacuous.
        is_users = job.target not in self._library
        laws = partial(self._with_laws, job, session.theorem)
        session.clock.tick()
        started, stored = time.perf_counter(), None
        if job.proofs is not None and (job.stores or not job.searches):
            stored = StoredProof(job.proofs / file_name(statement))
            with suppress(OutOfTime), session.clock.timed("replay"):
                judgement = replayed(stored.path, statement, precedents)
                is_vacuous = (
                    judgement and is_users and _is_vacuous(statement, session, precedents, laws)
                )
                if judgement and not job.searches and not is_vacuous:
                    return judgement, time.perf_counter() - started, stored
                job = replace(job, stores=job.stores and judgement is None)
        if is_users:  # so that a worker's first theorem gets as long as the others
            self._checker.warm_up()
        with laws():
            session.clock.tick()
            started = time.perf_counter()
            judgement = (job.search or self._checker.check)(
                statement, session, precedents if is_users else None
            )
        seconds = time.perf_counter() - started
        if stored and job.stores:
            text = None
            with suppress(OutOfTime, RecursionError), session.clock.timed("store"):
                text = stored_text(judgement)
            stored = None if text is None else replace(stored, text=text)
        return judgement, seconds, stored

    def _with_laws(self, job: Job, ref: Ref) -> AbstractContextManager[None]:
        laws = self._modules.laws_before(ref)
        return self._laws.presuming([law for law in laws if self._standing(job, law) == ()])

    def _precedents(self, ref: Ref, job: Job) -> Precedents:
        above = {} if ref in self._library else job.neighbours
        proved = {Ref(ref.path, name): holds for name, holds in above.items()}
        proved |= {lemma: standing == () for lemma, standing in job.lemmas.items()}
        return Precedents(self._modules, ref, ChainMap(proved, self._presumed))

    def _lemma(self, job: Job, ref: Ref) -> Lemma | str:
        standing = self._standing(job, ref)
        if isinstance(standing, str):
            return standing
        known = self._recalled_from_library if ref in self._library else self._recalled
        if (ref, standing) not in known:
            statement = self._modules[ref.path].statement(ref.name, with_proof=False)
            is_open = isinstance(standing, Admitted) and standing.is_open
            known[ref, standing] = (
                f"`{ref.name}` cannot be used: {statement.message}"
                if isinstance(statement, Inexpressible)
                else Lemma(statement, recalled(statement, standing), is_open)
            )
        return known[ref, standing]


def _is_vacuous(
    statement: Statement,
    session: Session,
    precedents: Precedents,
    laws: Callable[[], AbstractContextManager[None]],
) -> bool:
    """A proof from premises that contradict each other is valid, but the verdict is another."""
    from whp import refute

    variables = [each.term for each in statement.premises if isinstance(each, Variable)]
    if refute.satisfiable(variables, of_statement(statement)[-1].place.hypotheses):
        return False
    from whp.check.search.theorem import contradiction_among_premises

    with laws():
        return contradiction_among_premises(statement, session, precedents) is not None


@dataclass(slots=True)
class _Session:
    modules: Modules
    theorem: Ref
    standing: Callable[[Ref], Lemma | str]
    routine: Callable[[], Sequence[Entry]]
    cited: Sequence[Ref]
    clock: Clock
    spot_checker: SpotChecker | None
    traces: bool

    def lemma(self, name: str) -> Lemma | str:
        ref = self.modules.resolve(name, self.theorem)
        if ref is None or ref not in self.cited:
            return f"`{name}` is not a lemma that this proof cites"
        return self.standing(ref)

    def routine_entries(self) -> Sequence[Entry]:
        return self.routine()

    def timed(self, span: Span, share: float = 1.0) -> AbstractContextManager[None]:
        return self.clock.timed(span, share)


def given_up(modules: Modules, target: Target, reason: str) -> Answer:
    if isinstance(target, Path):
        span = start_of(modules[target].file)
        return (InputError(span, f"not all of this file could be read: {reason}"),)
    return left_open(modules.heading(target), f"the check was given up: {reason}")


def internal_error(error: Exception) -> str:
    if debugging():
        traceback.print_exception(error)
    what = f"{type(error).__name__}: {str(error)[:200]}"
    return f"internal error ({what}); this is a bug in whp, and WHP_DEBUG=1 shows where"
