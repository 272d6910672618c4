"""Checks targets in workers, each after the lemmas it needs, and reports them in order."""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

from whp.check import workers
from whp.check.cache.folder import Folder
from whp.check.cache.verdicts import Precheck, Verdicts
from whp.check.jobs import (
    Answer,
    Checker,
    Handler,
    Job,
    Judged,
    Needs,
    Reply,
    Standing,
    given_up,
    standing_of,
)
from whp.check.library import stamp_key
from whp.check.limits import Limits
from whp.check.loading import Loader, Modules, Ref
from whp.check.session import SpotChecker
from whp.check.targets import Target
from whp.check.warm import Warm
from whp.check.workers import Failed, Finished, Pool, cores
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


def verify(
    loader: Loader, targets: Sequence[Target], options: Options, checker: Checker | None = None
) -> Generator[Event, None, None]:
    """Every error once, and each target's outcome. Closing the generator ends the workers.

    No stamp stands in for a target, so a run on the whole library uses none.
    """
    yield from loader.errors
    if targets:
        yield from Run(loader, targets, options, checker).report(targets)


def stamped(loader: Loader) -> dict[Ref, bool]:
    """Of each theorem of the library that has been loaded, whether it is stamped."""
    stamps, found = loader.library.read_stamps(), {}
    for path, source in loader.modules.sources.items():
        if loader.library.holds(path):
            for ref in loader.modules.theorems(path):
                found[ref] = stamps.get(stamp_key(path, ref.name)) == source.digest
    return found


@dataclass(slots=True, order=True)
class _Task:
    urgency: tuple[int, int]  # the place in the report of the target that it serves, then its age
    target: Target
    needs: list[Ref] = field(default_factory=list)
    unsettled: int = 0  # how many of those have yet to be checked
    waiting: list[_Task] = field(default_factory=list)  # for this one
    precheck: Precheck | None = None


class Run:
    """Only a worker reads a proof, so what a theorem cites comes to light as the run goes."""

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
        self._library, modules = stamped(loader), loader.modules
        folder = options.cache
        self._cache = None if folder is None else Verdicts(folder, modules, self._library)
        self._cached: set[Target] = set()
        self._tasks: dict[Target, _Task] = {}
        self._new: deque[_Task] = deque()  # what they need has yet to be worked out
        self._unblocked: list[_Task] = []  # the cache has yet to be asked about these
        self._ready: list[_Task] = []  # a heap of those that need a worker
        self._neighbours: dict[Path, dict[str, bool]] = {}
        self._standings: dict[Ref, Standing] = {}
        self._answers: dict[Target, Answer] = {}
        self._errors: set[tuple[Span, str]] = set()

    def report(self, targets: Sequence[Target]) -> Generator[Event, None, None]:
        """Check some of its targets. Once that has ended, it can go on to others."""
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

    def _pool(self) -> AbstractContextManager[Pool[Job, Reply]]:
        modules, options = self._loader.modules, self._options
        if options.warm is not None:
            return options.warm.pool(modules, self._handler, options.jobs, options.limits)
        return closing(Pool(self._handler(modules), options.jobs, options.limits))

    def _handler(self, modules: Modules) -> Handler:
        checker = self._checker or Checker.standard()
        if workers.START_METHOD == "fork":
            checker.warm_up()  # once, for every worker and for each that replaces a killed one
        return Handler(modules, checker, self._library)

    def _catch_up(self) -> Iterator[Event]:
        """Settle all that the cache can, and report what is then due."""
        while self._new:
            self._plan(self._new.popleft())
        while self._unblocked:
            task = self._unblocked.pop()
            if (answer := self._from_cache(task)) is None:
                heapq.heappush(self._ready, task)
            else:
                self._cached.add(task.target)
                self._settle(task.target, answer)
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
        if isinstance(target, Ref) and target not in self._targets and self._library.get(target):
            self._standings[target] = ()
            return
        self._tasks[target] = _Task((place, len(self._tasks)), target)
        self._new.append(self._tasks[target])

    def _plan(self, task: _Task) -> None:
        target = task.target
        needs: list[Ref] = []
        if isinstance(target, Ref):
            needs = self._loader.modules.routine_before(target)
            if self._cache and not self._options.afresh:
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
        return None if found is None else self._cache.confirm(task.target, found, self._standings)

    def _spot_checker(self, target: Target) -> SpotChecker | None:
        return self._options.spot_checker if target in self._targets else None

    def _job(self, task: _Task) -> Job:
        target = task.target
        lemmas = {lemma: self._standings[lemma] for lemma in task.needs}
        neighbours = self._neighbours.get(target.path, {}) if isinstance(target, Ref) else {}
        return Job(target, lemmas, self._spot_checker(target), dict(neighbours))

    def _record(self, finished: Finished[Job, Reply]) -> None:
        target, answer = finished.job.target, finished.answer
        if isinstance(answer, Needs):
            self._queue_after(self._tasks[target], answer.lemmas)
            return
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

    def _keep(self, job: Job, answer: Reply | Failed) -> None:
        if self._cache is None:
            return
        if isinstance(job.target, Path):
            if answer == ():
                self._cache.keep_no_errors(job.target)
        elif isinstance(answer, Judged):
            spot_checked, timeout = job.spot_checker is not None, self._options.limits.timeout
            result, used = answer.result, (*job.lemmas, *answer.taken)
            self._cache.keep(job.target, spot_checked, timeout, result, used, self._standings)

    def _settle(self, target: Target, answer: Answer) -> None:
        self._answers[target] = answer
        if isinstance(target, Ref):
            standing = self._standings[target] = standing_of(target.name, answer)
            self._neighbours.setdefault(target.path, {})[target.name] = standing == ()
        for task in self._tasks[target].waiting:
            task.unsettled -= 1
            if not task.unsettled:
                self._unblocked.append(task)

    def _report(self, target: Target) -> Iterator[Outcome | InputError]:
        answer = self._answers[target]
        if isinstance(answer, TheoremResult):
            assert isinstance(target, Ref)
            yield Outcome(self._loader.modules.heading(target).kind, answer, target in self._cached)
            return
        for error in answer:
            if (error.span, error.message) not in self._errors:
                self._errors.add((error.span, error.message))
                yield error
