"""Checks targets in workers, each after the lemmas it needs, and reports them in order."""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

from whp.check.cache.folder import Folder
from whp.check.cache.verdicts import Precheck, Verdicts
from whp.check.files.loading import Loader, Modules, Ref
from whp.check.files.targets import Target
from whp.check.jobs import (
    Answer,
    Checker,
    Handler,
    Job,
    Judged,
    Needs,
    Reply,
    Search,
    given_up,
)
from whp.check.logs.exporting import Record
from whp.check.logs.stored import ProofFolder
from whp.check.session import SpotChecker
from whp.check.warm import Warm
from whp.check.workers import pool as workers
from whp.check.workers.limits import Limits
from whp.check.workers.pool import Failed, Finished, Pool, cores
from whp.gate.lemmas import Standing, standing_of
from whp.results.outcomes import Outcome, Progress
from whp.results.source import InputError, Span
from whp.results.verdicts import TheoremResult, Verdict

Event: TypeAlias = Outcome | InputError | Progress


@dataclass(frozen=True, slots=True)
class Options:
    limits: Limits = field(default_factory=Limits)
    jobs: int = field(default_factory=cores)
    spot_checker: SpotChecker | None = None
    cache: Folder | None = None
    afresh: bool = False  # write to the cache, but do not read it
    warm: Warm | None = None  # lends its workers; the loader must be one of its own
    proofs: ProofFolder | None = None  # for the user's theorems; the library has its own
    search: bool = False  # replay no stored proof of a target
    trace: bool = False  # search for each target afresh, and say what was tried
    export: bool = False  # fill `Run.exported`
    # For some targets, another search than the checker's. What it finds is not stored or cached.
    searches: Mapping[Ref, Search] = field(default_factory=dict)


def verify(
    loader: Loader, targets: Sequence[Target], options: Options, checker: Checker | None = None
) -> Generator[Event, None, None]:
    """Every error once, and each target's outcome. Closing the generator ends the workers."""
    yield from loader.errors
    if targets:
        yield from Run(loader, targets, options, checker).report(targets)


def presumed(loader: Loader) -> dict[Ref, bool]:
    """Of each theorem of the library, whether it is meant to be proved."""
    return {
        Ref(path, heading.name): heading.expected is None and heading.kind != "axiom"
        for path in filter(loader.library.holds, loader.modules.sources)
        for heading in loader.modules[path].headings
    }


@dataclass(slots=True, order=True)
class _Task:
    urgency: tuple[int, int]  # the place in the report of the target that it serves, then its age
    target: Target
    needs: list[Ref] = field(default_factory=list)
    unsettled: int = 0  # how many of those have yet to be checked
    waiting: list[_Task] = field(default_factory=list)  # for this one
    precheck: Precheck | None = None
    held: Finished[Job, Reply] | None = None  # until the lemmas that it presumed are settled


class Run:
    """Only a worker reads a proof, so what a theorem cites comes to light as the run goes.

    A search may try any of the library, and waits for none of it. Its result is held back until the
    lemmas that it did use are proved, and if one is not, the theorem is checked again.
    """

    def __init__(
        self,
        loader: Loader,
        targets: Sequence[Target],
        options: Options,
        checker: Checker | None = None,
    ) -> None:
        self._checker = checker
        self._loader = loader
        self._options = options
        self._targets = frozenset(targets)
        self._unreported: deque[Target] = deque()
        self._library, modules = presumed(loader), loader.modules
        folder = options.cache
        self._cache = None if folder is None else Verdicts(folder, modules, self._library)
        self._cached: set[Target] = set()
        self._tasks: dict[Target, _Task] = {}
        self._new: deque[_Task] = deque()  # what they need has yet to be worked out
        self._unblocked: list[_Task] = []  # the cache has yet to be asked about these
        self._ready: list[_Task] = []  # a heap of those that need a worker
        self._neighbours: dict[Path, dict[str, bool]] = {}
        self._proved = _proved_before(loader, options)
        self._standings: dict[Ref, Standing] = dict.fromkeys(self._proved - self._targets, ())
        self._answers: dict[Target, Answer] = {}
        self._errors: set[tuple[Span, str]] = set()
        self._unwritten: list[InputError] = []
        self.exported: dict[Ref, Record] = {}  # each after those that it cites

    def report(self, targets: Sequence[Target]) -> Generator[Event, None, None]:
        """Check some of its targets, or some lemmas. Once that has ended, it can go on."""
        self._unreported += targets
        self._errors.clear()
        for place, target in enumerate(targets):
            self._want(target, place)
        yield from self._catch_up()
        if not self._unreported:
            return  # with neither the prover nor a worker
        yield self._progress([])
        with self._pool() as pool:
            yield from self._events(pool)

    def is_proved(self, ref: Ref) -> bool:
        return self._standings.get(ref) == ()

    def _pool(self) -> AbstractContextManager[Pool[Job, Reply]]:
        modules, options = self._loader.modules, self._options
        if options.warm is not None:
            return options.warm.pool(modules, self._handler, options.jobs, options.limits)
        return closing(Pool(self._handler(modules), options.jobs, options.limits))

    def _handler(self, modules: Modules) -> Handler:
        checker = self._checker or Checker.standard()
        if workers.START_METHOD == "fork" and any(map(self._needs_the_prover, self._ready)):
            checker.warm_up()  # once, for every worker and for each that replaces a killed one
        return Handler(modules, checker, self._library)

    def _needs_the_prover(self, task: _Task) -> bool:
        if not isinstance(task.target, Ref):
            return False
        return self._searches(task.target) or not (
            task.target in self._library or self._options.proofs
        )

    def _catch_up(self) -> Iterator[Event]:
        """Settle all that the cache can, and report what is then due."""
        while self._new:
            self._plan(self._new.popleft())
        while self._unblocked:
            task = self._unblocked.pop()
            if task.held is not None:
                self._release(task, task.held)
            elif (answer := self._from_cache(task)) is None:
                heapq.heappush(self._ready, task)
            else:
                self._cached.add(task.target)
                self._settle(task.target, answer)
        yield from self._distinct(self._unwritten)
        while self._unreported and self._unreported[0] in self._answers:
            yield from self._report(self._unreported.popleft())

    def _events(self, pool: Pool[Job, Reply]) -> Iterator[Event]:
        while self._unreported:
            while self._ready and pool.has_room:
                pool.submit(self._job(heapq.heappop(self._ready)))
            yield self._progress(pool.running)
            for finished in pool.collect():
                self._record(finished)
            yield from self._catch_up()

    def _progress(self, running: Iterable[Job]) -> Progress:
        names = tuple(job.target.name for job in running if isinstance(job.target, Ref))
        return Progress(len(self._answers), len(self._tasks), names)

    def _want(self, target: Target, place: int) -> None:
        if target in self._tasks or target in self._standings:
            return
        self._tasks[target] = _Task((place, len(self._tasks)), target)
        self._new.append(self._tasks[target])

    def _plan(self, task: _Task) -> None:
        target = task.target
        needs: list[Ref] = []
        if isinstance(target, Ref):
            routine = self._loader.modules.routine_before(target)
            needs = [each for each in routine if not self._library.get(each)]
            if self._cache and not self._options.afresh and not self._is_searched_anew(target):
                spot_checked = self._spot_checker(target) is not None
                task.precheck = self._cache.find(target, spot_checked, self._options.limits.timeout)
                needs += task.precheck.lemmas if task.precheck else ()
        self._queue_after(task, needs)

    def _queue_after(self, task: _Task, lemmas: Sequence[Ref]) -> None:
        task.needs += lemmas
        for lemma in lemmas:
            self._want(lemma, task.urgency[0])
            if lemma not in self._standings:
                task.unsettled += 1
                self._tasks[lemma].waiting.append(task)
        if not task.unsettled:
            self._unblocked.append(task)

    def _from_cache(self, task: _Task) -> Answer | None:
        if self._cache is None or self._options.afresh:
            return None
        if isinstance(task.target, Path):
            return () if self._cache.has_no_errors(task.target) else None
        found, task.precheck = task.precheck, None
        if found is None:
            return None
        result = self._cache.confirm(task.target, found, self._standings)
        is_to_be_stored = result and result.verdict is Verdict.PROVED and self._stores(task.target)
        return None if is_to_be_stored else result

    def _is_searched_anew(self, ref: Ref) -> bool:
        is_asked = (self._options.search or self._options.trace) and ref in self._targets
        return is_asked or ref in self._options.searches

    def _searches(self, ref: Ref) -> bool:
        """The spot check looks at what the prover knew at each step."""
        return self._is_searched_anew(ref) or self._spot_checker(ref) is not None

    def _proof_folder(self, ref: Ref) -> Path | None:
        if ref in self._library:
            return self._loader.library.proof_folder
        is_stored = self._options.proofs and ref not in self._options.searches
        return self._options.proofs.path if self._options.proofs and is_stored else None

    def _stores(self, ref: Ref) -> bool:
        return bool(self._options.proofs and self._options.proofs.path == self._proof_folder(ref))

    def _spot_checker(self, target: Target) -> SpotChecker | None:
        return self._options.spot_checker if target in self._targets else None

    def _job(self, task: _Task) -> Job:
        target = task.target
        lemmas = {lemma: self._standings[lemma] for lemma in task.needs}
        if isinstance(target, Path):
            return Job(target, lemmas, None, {})
        return Job(
            target,
            lemmas,
            self._spot_checker(target),
            dict(self._neighbours.get(target.path, {})),
            self._proof_folder(target),
            self._searches(target),
            self._stores(target),
            self._options.export,
            self._options.trace and target in self._targets,
            self._options.searches.get(target),
        )

    def _record(self, finished: Finished[Job, Reply]) -> None:
        task, answer = self._tasks[finished.job.target], finished.answer
        if isinstance(answer, Needs):
            self._queue_after(task, answer.lemmas)
        else:
            task.held = finished
            self._queue_after(task, answer.presumed if isinstance(answer, Judged) else ())

    def _release(self, task: _Task, finished: Finished[Job, Reply]) -> None:
        target, answer, task.held = task.target, finished.answer, None
        assert not isinstance(answer, Needs)
        if isinstance(answer, Judged):
            if any(self._standings[lemma] != () for lemma in answer.presumed):
                heapq.heappush(self._ready, task)
                return
            self._store(target, answer)
        interrupted = finished.restarted or isinstance(answer, Failed)
        is_open = isinstance(answer, Judged) and answer.result.verdict is Verdict.OPEN
        # With more time or memory, the result might have been another. `open` never goes to disk.
        if is_open or not interrupted:
            self._keep(finished.job, answer)
        if isinstance(answer, Failed):
            answer = given_up(self._loader.modules, target, answer.reason)
        elif isinstance(answer, Judged):
            answer = answer.result
        if isinstance(answer, TheoremResult) and interrupted:
            answer = replace(answer, seconds=finished.seconds - answer.suggestion_seconds)
        self._settle(target, answer)

    def _store(self, target: Target, answer: Judged) -> None:
        if answer.exported is not None and isinstance(target, Ref):
            self.exported[target] = answer.exported
        if answer.stored is not None and self._options.proofs is not None and not self._unwritten:
            try:
                self._options.proofs.keep(answer.stored)
            except InputError as error:
                self._unwritten.append(error)

    def _keep(self, job: Job, answer: Reply | Failed) -> None:
        if self._cache is None or job.traces or job.search:
            return
        if isinstance(job.target, Path):
            if answer == ():
                self._cache.keep_no_errors(job.target)
        elif isinstance(answer, Judged):
            spot_checked, timeout = job.spot_checker is not None, self._options.limits.timeout
            result, used = answer.result, (*job.lemmas, *answer.taken)
            # The key of a user's theorem has all the library's text, so these stay proved.
            used += answer.presumed if job.target in self._library else ()
            self._cache.keep(job.target, spot_checked, timeout, result, used, self._standings)

    def _settle(self, target: Target, answer: Answer) -> None:
        self._answers[target] = answer
        if isinstance(target, Ref):
            standing = self._standings[target] = _standing(target, answer)
            self._neighbours.setdefault(target.path, {})[target.name] = standing == ()
            if standing == () and target in self._library:
                self._proved.add(target)
        for task in self._tasks[target].waiting:
            task.unsettled -= 1
            if not task.unsettled:
                self._unblocked.append(task)

    def _report(self, target: Target) -> Iterator[Outcome | InputError]:
        answer = self._answers[target]
        if isinstance(answer, TheoremResult):
            assert isinstance(target, Ref)
            yield Outcome(self._loader.modules.heading(target).kind, answer, target in self._cached)
        else:
            yield from self._distinct(answer)

    def _distinct(self, errors: Iterable[InputError]) -> Iterator[InputError]:
        for error in errors:
            if (error.span, error.message) not in self._errors:
                self._errors.add((error.span, error.message))
                yield error


def _proved_before(loader: Loader, options: Options) -> set[Ref]:
    return options.warm.proved(loader.modules) if options.warm else set()


def _standing(ref: Ref, answer: Answer) -> Standing:
    if isinstance(answer, TheoremResult):
        return standing_of(answer)
    span = answer[0].span
    return f"`{ref.name}` cannot be used: {span.file}:{span.line}: {answer[0].message}"
