"""A pool of processes that can be killed, so that no job can hang or crash the run.

A worker tells the pool when it enters and leaves each timed piece. If it overruns, or dies, the
pool starts the job again in a new worker, where that piece fails at once. The pool reads each
worker's processor time and memory from outside, which works on every system.
"""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, TypeAlias, TypeVar

from whp.check.workers.garbage import collect_as_a_worker
from whp.check.workers.limits import (
    Deadline,
    Limits,
    OutOfTime,
    alarm,
    allow_deep_recursion,
    limit_memory,
    overran,
)
from whp.check.workers.processes import end_with, usage

Job = TypeVar("Job")
Answer = TypeVar("Answer")

# The place of a piece, and how many pieces of the job had that place before it.
Piece: TypeAlias = tuple[Hashable, int]

# Forking hands a worker all that was loaded, but only on Linux is it safe.
_FORKS = sys.platform == "linux" and os.environ.get("WHP_START_METHOD") != "spawn"
START_METHOD = "fork" if _FORKS else "spawn"
_OUT_OF_MEMORY = 86  # a worker's exit status
_FULL, _DIED = "it ran out of memory", "its process died"
_LOOK_EVERY = 0.1  # seconds
_MOST_ON_WINDOWS = 60  # it cannot wait for more pipes at once
_RETIRING_SHARE = 0.25  # of the memory limit: terms are never freed, and a job needs room


def debugging() -> bool:
    return os.environ.get("WHP_DEBUG", "") not in ("", "0")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _tell(pipe: Connection, message: str, content: object = None) -> None:
    pipe.send((message, content, time.process_time()))


class Clock:
    """Bounds the pieces of one job, from inside its worker."""

    def __init__(self, pipe: Connection, timeout: float, lost: Mapping[Piece, str]) -> None:
        self._pipe = pipe
        self._timeout = timeout
        self._lost = lost
        self._seen: Counter[Hashable] = Counter()

    def tick(self) -> None:
        """Between pieces, report progress: the time allowed starts again."""
        _tell(self._pipe, "leave")

    @contextmanager
    def timed(self, place: Hashable, share: float = 1.0) -> Iterator[None]:
        piece = (place, self._seen[place])
        self._seen[place] += 1
        if piece in self._lost:
            raise OutOfTime(self._lost[piece])
        _tell(self._pipe, "enter", piece)
        ending = "leave"
        try:
            with alarm(self._timeout * share):
                yield
        except OutOfTime:
            ending = "overrun"
            raise
        except MemoryError:
            os._exit(_OUT_OF_MEMORY)  # terms are never freed, so only a new process has room
        finally:
            _tell(self._pipe, ending)


@dataclass(frozen=True, slots=True)
class Failed:
    """The job overran or its worker died, outside any piece."""

    reason: str


@dataclass(slots=True)
class _Attempt(Generic[Job]):
    job: Job
    started: float
    lost: dict[Piece, str] = field(default_factory=dict)
    piece: Piece | None = None
    deadline: Deadline = field(init=False)


@dataclass(frozen=True, slots=True)
class Finished(Generic[Job, Answer]):
    job: Job
    answer: Answer | Failed
    seconds: float  # from the first attempt on
    restarted: bool


@dataclass(slots=True, eq=False)
class _Worker:
    process: Any
    pipe: Connection
    used: float = 0.0  # processor seconds, when it last spoke
    memory: int = 0  # bytes, at the last look
    change: object = None  # the one that it was last sent

    def kill(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class Pool(Generic[Job, Answer]):
    """Runs `handle` on jobs. Where workers are spawned, `handle` is pickled."""

    def __init__(self, handle: Callable[[Job, Clock], Answer], size: int, limits: Limits) -> None:
        self._handle = handle
        self._workers: list[_Worker] = []
        self._busy: dict[_Worker, _Attempt[Job]] = {}
        self._next_look = time.monotonic() + _LOOK_EVERY
        self.adapt(None, size, limits)

    def adapt(self, change: Callable[[Any], Any] | None, size: int, limits: Limits) -> None:
        """Keep the workers for other work: later jobs go to `change(handle)`.

        `change` is pickled, once for each worker. The limit on memory cannot be raised.
        """
        self._change = change
        self._size = min(size, _MOST_ON_WINDOWS) if sys.platform == "win32" else size
        self._limits = limits

    def cancel(self) -> None:
        """End the running jobs, and keep the idle workers."""
        with _interrupts_deferred():
            while self._busy:
                self._dismiss(self._busy.popitem()[0])

    def close(self) -> None:
        with _interrupts_deferred():
            while self._workers:
                self._workers.pop().kill()

    @property
    def has_room(self) -> bool:
        return len(self._busy) < self._size

    @property
    def running(self) -> list[Job]:
        return [attempt.job for attempt in self._busy.values()]

    def submit(self, job: Job) -> None:
        self._assign(_Attempt(job, time.monotonic()))

    def collect(self) -> list[Finished[Job, Answer]]:
        """Wait until at least one running job ends."""
        finished: list[Finished[Job, Answer]] = []
        while not finished:
            pause = max(self._next_look - time.monotonic(), 0)
            speaking = wait([worker.pipe for worker in self._busy], pause)
            if looks := time.monotonic() >= self._next_look:
                self._next_look = time.monotonic() + _LOOK_EVERY
            for worker in list(self._busy):
                if looks or worker.pipe in speaking:
                    finished += filter(None, [self._attend(worker, looks)])
        return finished

    def _assign(self, attempt: _Attempt[Job]) -> None:
        worker = self._idle_worker() or self._start()
        self._busy[worker] = attempt
        self._enter(worker, None)
        change = None if worker.change is self._change else self._change
        worker.change = self._change
        with suppress(OSError):  # if it has just died, `_attend` finds out
            worker.pipe.send((change, attempt.job, attempt.lost, self._limits.timeout))

    def _idle_worker(self) -> _Worker | None:
        for worker in [each for each in self._workers if each not in self._busy]:
            if worker.process.is_alive() and worker.memory < _RETIRING_SHARE * self._limits.memory:
                return worker
            self._dismiss(worker)
        return None

    def _start(self) -> _Worker:
        context: Any = multiprocessing.get_context(START_METHOD)
        ours, theirs = context.Pipe()
        arguments = (theirs, self._handle, self._limits.memory, os.getpid())
        worker = _Worker(context.Process(target=_serve, args=arguments, daemon=True), ours)
        with _interrupts_deferred():
            worker.process.start()
            self._workers.append(worker)
        theirs.close()
        return worker

    def _dismiss(self, worker: _Worker) -> None:
        worker.kill()
        self._workers.remove(worker)

    def _enter(self, worker: _Worker, piece: Piece | None) -> None:
        attempt = self._busy[worker]
        attempt.piece = piece
        attempt.deadline = Deadline(self._allowance(attempt) + self._limits.grace, worker.used)

    def _allowance(self, attempt: _Attempt[Job]) -> float:
        return self._limits.between_pieces if attempt.piece is None else self._limits.timeout

    def _attend(self, worker: _Worker, looks: bool) -> Finished[Job, Answer] | None:
        attempt, used = self._busy[worker], 0.0
        if looks:  # before its messages are read, so that no piece pays for the next one
            used, worker.memory = usage(worker.process.pid)
        try:
            while worker.pipe.poll():
                message, content, worker.used = worker.pipe.recv()
                if message == "answer":
                    return self._finish(worker, content)
                if message == "overrun" and attempt.piece is not None:
                    attempt.lost[attempt.piece] = overran(self._limits.timeout)
                self._enter(worker, content)
        except (EOFError, OSError):
            worker.process.join(self._limits.grace)
            is_full = worker.process.exitcode == _OUT_OF_MEMORY
            return self._replace(worker, _FULL if is_full else _DIED)
        if worker.memory > self._limits.memory:
            return self._replace(worker, _FULL)
        if looks and attempt.deadline.left(used) <= 0:
            return self._replace(worker, overran(self._allowance(attempt)))
        return None

    def _replace(self, worker: _Worker, reason: str) -> Finished[Job, Answer] | None:
        self._dismiss(worker)
        attempt = self._busy[worker]
        if attempt.piece is None:
            return self._finish(worker, Failed(reason))
        attempt.lost[attempt.piece] = reason
        self._assign(self._busy.pop(worker))
        return None

    def _finish(self, worker: _Worker, answer: Answer | Failed) -> Finished[Job, Answer]:
        attempt = self._busy.pop(worker)
        seconds = time.monotonic() - attempt.started
        return Finished(attempt.job, answer, seconds, restarted=bool(attempt.lost))


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Hold back Ctrl-C, which must not fall between starting a worker and noting it down."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(
    pipe: Connection, first: Callable[[Job, Clock], Answer], memory: int, parent: int
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent takes it, and kills the workers
    end_with(parent)
    _keep_quiet()
    allow_deep_recursion()
    limit_memory(memory)
    collect_as_a_worker()
    handle = first
    try:
        while True:
            change, job, lost, timeout = pipe.recv()
            handle = handle if change is None else change(first)
            _tell(pipe, "leave")  # starting up is no part of the job
            _tell(pipe, "answer", handle(job, Clock(pipe, timeout, lost)))
    except MemoryError:
        os._exit(_OUT_OF_MEMORY)


def _keep_quiet() -> None:
    """Libraries print as they die, and only the report may reach the output."""
    if not debugging():
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    os.dup2(2, 1)
