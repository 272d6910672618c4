"""Checks targets in workers, each after the lemmas it needs, and reports them in order."""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from whp.check.jobs import Answer, Checker, Handler, Job, Needs, Standing, given_up, standing_of
from whp.check.library import stamp_key
from whp.check.limits import Limits
from whp.check.loading import Loader, Ref
from whp.check.session import SpotChecker
from whp.check.targets import Target
from whp.check.workers import START_METHOD, Failed, Finished, Pool, cores
from whp.results.reports import Outcome, Progress
from whp.results.source import InputError, Span
from whp.results.verdicts import TheoremResult

Event: TypeAlias = Outcome | InputError | Progress


@dataclass(frozen=True, slots=True)
class Options:
    limits: Limits = field(default_factory=Limits)
    jobs: int = field(default_factory=cores)
    spot_checker: SpotChecker | None = None


def verify(
    loader: Loader, targets: Sequence[Target], options: Options, checker: Checker | None = None
) -> Generator[Event, None, None]:
    """Every error once, and each target's outcome. Closing the generator ends the workers.

    A target is always checked afresh, so a run on the whole library uses no stamp.
    """
    yield from loader.errors
    if not targets:
        return
    run = _Run(loader, targets, options)
    yield run.progress([])
    checker = checker or Checker.standard()
    if START_METHOD == "fork":
        checker.warm_up()  # once, for every worker and for each that replaces a killed one
    handler = Handler(loader.modules, checker, run.library)
    with closing(Pool(handler, options.jobs, options.limits)) as pool:
        yield from run.events(pool)


def is_stamped(loader: Loader, ref: Ref, stamps: Mapping[str, object]) -> bool:
    stamp = stamps.get(stamp_key(ref.path, ref.name))
    return loader.library.holds(ref.path) and stamp == loader.modules.sources[ref.path].digest


@dataclass(slots=True, order=True)
class _Task:
    urgency: tuple[int, int]  # the place in the report of the target that it serves, then its age
    target: Target
    needs: list[Ref] = field(default_factory=list)
    unsettled: int = 0  # how many of those have yet to be checked
    waiting: list[_Task] = field(default_factory=list)  # for this one


class _Run:
    """Only a worker reads a proof, so what a theorem cites comes to light as the run goes."""

    def __init__(self, loader: Loader, targets: Sequence[Target], options: Options) -> None:
        self._loader = loader
        self._options = options
        self._targets = frozenset(targets)
        self._unreported = deque(targets)
        stamps, modules = loader.library.read_stamps(), loader.modules
        self.library = {  # whether each of its theorems is stamped
            ref: is_stamped(loader, ref, stamps)
            for path in filter(loader.library.holds, modules.sources)
            for ref in modules.theorems(path)
        }
        self._tasks: dict[Target, _Task] = {}
        self._ready: list[_Task] = []  # a heap
        self._standings: dict[Ref, Standing] = {}
        self._answers: dict[Target, Answer] = {}
        self._errors: set[tuple[Span, str]] = set()
        for place, target in enumerate(targets):
            self._want(target, place)

    def events(self, pool: Pool[Job, Answer | Needs]) -> Iterator[Event]:
        while self._unreported:
            while self._ready and pool.has_room:
                pool.submit(self._job(heapq.heappop(self._ready)))
            yield self.progress(pool.running)
            for finished in pool.collect():
                self._record(finished)
            while self._unreported and self._unreported[0] in self._answers:
                yield from self._report(self._unreported.popleft())

    def progress(self, running: Iterable[Job]) -> Progress:
        names = tuple(job.target.name for job in running if isinstance(job.target, Ref))
        return Progress(len(self._answers), len(self._tasks), names)

    def _want(self, target: Target, place: int) -> None:
        if target in self._tasks or target in self._standings:
            return
        needs: list[Ref] = []
        if isinstance(target, Ref):
            if target not in self._targets and self.library.get(target):
                self._standings[target] = ()
                return
            needs = self._loader.modules.routine_before(target)
        task = self._tasks[target] = _Task((place, len(self._tasks)), target)
        self._queue_after(task, needs)

    def _queue_after(self, task: _Task, lemmas: Sequence[Ref]) -> None:
        task.needs += lemmas
        for lemma in lemmas:
            self._want(lemma, task.urgency[0])
            if lemma not in self._standings:
                task.unsettled += 1
                self._tasks[lemma].waiting.append(task)
        if not task.unsettled:
            heapq.heappush(self._ready, task)

    def _job(self, task: _Task) -> Job:
        lemmas = {lemma: self._standings[lemma] for lemma in task.needs}
        spot_checker = self._options.spot_checker if task.target in self._targets else None
        return Job(task.target, lemmas, spot_checker)

    def _record(self, finished: Finished[Job, Answer | Needs]) -> None:
        target, answer = finished.job.target, finished.answer
        if isinstance(answer, Needs):
            self._queue_after(self._tasks[target], answer.lemmas)
            return
        interrupted = finished.restarted or isinstance(answer, Failed)
        if isinstance(answer, Failed):
            answer = given_up(self._loader.modules, target, answer.reason)
        if isinstance(answer, TheoremResult) and interrupted:
            answer = replace(answer, seconds=finished.seconds)
        self._answers[target] = answer
        if isinstance(target, Ref):
            self._standings[target] = standing_of(target.name, answer)
        for task in self._tasks[target].waiting:
            task.unsettled -= 1
            if not task.unsettled:
                heapq.heappush(self._ready, task)

    def _report(self, target: Target) -> Iterator[Outcome | InputError]:
        answer = self._answers[target]
        if isinstance(answer, TheoremResult):
            assert isinstance(target, Ref)
            yield Outcome(self._loader.modules.heading(target).kind, answer)
            return
        for error in answer:
            if (error.span, error.message) not in self._errors:
                self._errors.add((error.span, error.message))
                yield error
