"""Bounds on the time, memory and stack of a process, as far as the platform offers them."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from traceback import walk_stack
from types import FrameType

from whp.check.session import OutOfTime

if sys.platform != "win32":
    import resource

_RECURSION_LIMIT = 20_000
# A call that passes through C can take 5 KB. Linux leaves at least 128 MB for a stack to grow into.
_STACK_BYTES = 120 << 20
_SNOOZE = 0.02  # seconds


@dataclass(frozen=True, slots=True)
class Limits:
    timeout: float = 10.0  # seconds for one piece of work
    grace: float = 1.0  # how long an interrupted worker has to stop, before it is killed
    overhead: float = 20.0  # the least time allowed for work that is in no piece, such as reading
    memory: int = 4 << 30  # bytes for one worker

    @property
    def between_pieces(self) -> float:
        return max(self.timeout, self.overhead)


def allow_deep_recursion() -> None:
    """Terms are walked recursively, and real ones nest deeper than Python expects."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    if sys.platform != "win32":
        _move_limit(resource.RLIMIT_STACK, at_least=_STACK_BYTES)


def limit_memory(size: int) -> None:
    # The solver's linear algebra would reserve memory for a thread on every core.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if sys.platform != "win32":
        _move_limit(resource.RLIMIT_AS, at_most=size)
        # FLINT aborts when it cannot allocate, which must not leave gigabytes on the disk.
        _move_limit(resource.RLIMIT_CORE, at_most=0)


def _move_limit(kind: int, at_least: int = 0, at_most: int = sys.maxsize) -> None:
    limits = resource.getrlimit(kind)
    now, ceiling = (sys.maxsize if n == resource.RLIM_INFINITY else n for n in limits)
    wanted = min(max(now, at_least), at_most, ceiling)
    if wanted != now:
        with suppress(ValueError, OSError):  # macOS refuses some of these
            resource.setrlimit(kind, (wanted, limits[1]))


def overran(seconds: float) -> str:
    return f"it ran past the limit of {seconds:g} s"


def _imports_under_way(frame: FrameType | None) -> int:
    return sum(each.f_code.co_name == "_find_and_load" for each, _ in walk_stack(frame))


@contextmanager
def alarm(seconds: float) -> Iterator[None]:
    """Raise `OutOfTime` in the block once the time is up.

    This is only the polite way to stop: it cannot interrupt a long call into C, and it does nothing
    where there are no signals to do it with.
    """
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return

    outer_imports = _imports_under_way(sys._getframe())

    def ring(_: int, frame: FrameType | None) -> None:
        if _imports_under_way(frame) <= outer_imports:
            raise OutOfTime(overran(seconds))
        signal.setitimer(signal.ITIMER_REAL, _SNOOZE)  # a half-imported NumPy stays broken

    previous = signal.signal(signal.SIGALRM, ring)
    try:
        try:
            signal.setitimer(signal.ITIMER_REAL, seconds)
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    finally:
        signal.signal(signal.SIGALRM, previous)
