"""A pool of processes that can be killed, so that no job can hang or crash the run.

A worker tells the pool when it enters and leaves each timed piece. If it overruns, or dies, the
pool starts the job again in a new worker, where that piece fails at once.
"""

from __future__ import annotations

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, TypeAlias, TypeVar

from whp.check.limits import Limits, alarm, allow_deep_recursion, limit_memory, overran
from whp.check.session import OutOfTime

Job = TypeVar("Job")
Answer = TypeVar("Answer")

# The place of a piece, and how many pieces of the job had that place before it.
Piece: TypeAlias = tuple[Hashable, int]

# Forking hands a worker all that was loaded, but only on Linux is it safe.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
_OUT_OF_MEMORY = 86  # a worker's exit status
_PR_SET_PDEATHSIG = 1
_ALLOCATIONS_PER_COLLECTION = 10_000  # few enough to be still in the processor's cache
_COLLECTIONS_PER_SECOND_LOOK = 1000  # at what has survived one


def debugging() -> bool:
    return os.environ.get("WHP_DEBUG", "") not in ("", "0")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Clock:
    """Bounds the pieces of one job, from inside its worker."""

    def __init__(self, pipe: Connection, timeout: float, lost: Mapping[Piece, str]) -> None:
        self._pipe = pipe
        self._timeout = timeout
        self._lost = lost
        self._seen: Counter[Hashable] = Counter()

    def tick(self) -> None:
        """Between pieces, report progress: the time allowed starts again."""
        self._pipe.send(("leave", None))

    @contextmanager
    def timed(self, place: Hashable, share: float = 1.0) -> Iterator[None]:
        piece = (place, self._seen[place])
        self._seen[place] += 1
        if piece in self._lost:
            raise OutOfTime(self._lost[piece])
        self._pipe.send(("enter", piece))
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
            self._pipe.send((ending, None))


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
    deadline: float = 0.0


@dataclass(frozen=True, slots=True)
class Finished(Generic[Job, Answer]):
    job: Job
    answer: Answer | Failed
    seconds: float  # from the first attempt on
    restarted: bool


@dataclass(frozen=True, slots=True, eq=False)
class _Worker:
    process: Any
    pipe: Connection

    def kill(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class Pool(Generic[Job, Answer]):
    """Runs `handle` on jobs. Where workers are spawned, `handle` is pickled."""

    def __init__(self, handle: Callable[[Job, Clock], Answer], size: int, limits: Limits) -> None:
        self._handle = handle
        self._size = size
        self._limits = limits
        self._workers: list[_Worker] = []
        self._busy: dict[_Worker, _Attempt[Job]] = {}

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
            soonest = min(attempt.deadline for attempt in self._busy.values())
            wait([worker.pipe for worker in self._busy], max(soonest - time.monotonic(), 0))
            for worker in list(self._busy):
                if (ended := self._attend(worker)) is not None:
                    finished.append(ended)
        return finished

    def _assign(self, attempt: _Attempt[Job]) -> None:
        idle = (w for w in self._workers if w not in self._busy and w.process.is_alive())
        worker = next(idle, None) or self._start()
        self._busy[worker] = attempt
        self._enter(attempt, None)
        with suppress(OSError):  # if it has just died, `_attend` finds out
            worker.pipe.send((attempt.job, attempt.lost))

    def _start(self) -> _Worker:
        context: Any = multiprocessing.get_context(START_METHOD)
        ours, theirs = context.Pipe()
        arguments = (theirs, self._handle, self._limits)
        worker = _Worker(context.Process(target=_serve, args=arguments, daemon=True), ours)
        with _interrupts_deferred():
            worker.process.start()
            self._workers.append(worker)
        theirs.close()
        return worker

    def _enter(self, attempt: _Attempt[Job], piece: Piece | None) -> None:
        attempt.piece = piece
        attempt.deadline = time.monotonic() + self._allowance(attempt) + self._limits.grace

    def _allowance(self, attempt: _Attempt[Job]) -> float:
        return self._limits.between_pieces if attempt.piece is None else self._limits.timeout

    def _attend(self, worker: _Worker) -> Finished[Job, Answer] | None:
        attempt = self._busy[worker]
        try:
            while worker.pipe.poll():
                message, content = worker.pipe.recv()
                if message == "answer":
                    return self._finish(worker, content)
                if message == "overrun" and attempt.piece is not None:
                    attempt.lost[attempt.piece] = overran(self._limits.timeout)
                self._enter(attempt, content)
        except (EOFError, OSError):
            worker.process.join(self._limits.grace)
            full = worker.process.exitcode == _OUT_OF_MEMORY
            return self._replace(worker, "it ran out of memory" if full else "its process died")
        if time.monotonic() < attempt.deadline:
            return None
        return self._replace(worker, overran(self._allowance(attempt)))

    def _replace(self, worker: _Worker, reason: str) -> Finished[Job, Answer] | None:
        worker.kill()
        self._workers.remove(worker)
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


def _serve(pipe: Connection, handle: Callable[[Job, Clock], Answer], limits: Limits) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent takes it, and kills the workers
    _end_with_parent()
    _keep_quiet()
    allow_deep_recursion()
    limit_memory(limits.memory)
    _collect_rarely()
    try:
        while True:
            job, lost = pipe.recv()
            pipe.send(("answer", handle(job, Clock(pipe, limits.timeout, lost))))
    except MemoryError:
        os._exit(_OUT_OF_MEMORY)


def _collect_rarely() -> None:
    """Terms are never freed, so a search for garbage mostly walks over what will stay."""
    gc.freeze()  # all that was loaded and warmed up before the fork
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION, _COLLECTIONS_PER_SECOND_LOOK)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    end_with(parent.pid, parent.join)


def end_with(parent: int | None, wait_for_its_end: Callable[[], object]) -> None:
    """Have this process end when its parent does, however that comes about."""
    if sys.platform == "linux":  # this works even while a call into C holds up every thread
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:
            os._exit(1)
        return

    def watch() -> None:
        wait_for_its_end()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _keep_quiet() -> None:
    """Libraries print as they die, and only the report may reach the output."""
    if not debugging():
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    os.dup2(2, 1)
