"""Runs a function in a new interpreter, which ends with the call.

Checking needs signals, a deep stack, a memory limit and workers. None of that may touch the
caller's process, which may also have threads that make forking unsafe. The new interpreter's main
module is no file, so a worker that it spawns has no script of the user's to run again.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from whp.api.errors import Error, published
from whp.check import workers
from whp.check.limits import allow_deep_recursion
from whp.results.source import InputError

_T = TypeVar("_T")

_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from whp.api.new_process import serve; serve()"
_LAST_WORDS = 2000  # characters


def run_apart(work: Callable[[], _T]) -> _T:
    """`work` and what it returns are pickled. Raises `Error`."""
    request = pickle.dumps((workers.START_METHOD, work))
    command = [sys.executable, "-P", "-c", _PROGRAM, *_search_path()]
    # Small products of matrices gain nothing from threads, which would compete with the workers.
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
    except OSError as error:
        raise Error(f"Python could not be started: {error}", "check `sys.executable`") from None
    with process:
        try:
            reply, noise = process.communicate(request)
        finally:
            process.kill()  # its workers end with it
            process.wait()
    said = noise.decode(errors="replace")
    if workers.debugging():
        sys.stderr.write(said)
    if process.returncode or not reply:
        ending = f"whp's process ended with status {process.returncode}"
        raise Error(f"{ending}\n{said[-_LAST_WORDS:]}".strip())
    answer: _T | Error = pickle.loads(reply)
    if isinstance(answer, Error):
        raise answer
    return answer


def _search_path() -> list[str]:
    """The caller's, but with its own folder last: a script there may be named like a module."""
    home = str(Path(__file__).parents[2])
    script = getattr(sys.modules.get("__main__"), "__file__", None) or ""
    own = {os.path.realpath(os.path.dirname(script)), os.getcwd()} - {os.path.realpath(home)}
    folders = [*(each for each in sys.path if isinstance(each, str)), home]
    return sorted(folders, key=lambda folder: os.path.realpath(folder) in own)


def serve() -> None:
    with os.fdopen(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # what a library prints must not get into the reply
        allow_deep_recursion()
        workers.START_METHOD, work = pickle.load(sys.stdin.buffer)
        workers.watch(os.getppid())
        pickle.dump(_answer(work), replies)


def _answer(work: Callable[[], object]) -> object:
    try:
        return work()
    except Error as error:
        return error
    except InputError as error:
        return published(error)
    except Exception as error:
        from whp.check.jobs import internal_error

        return Error(str(error) if isinstance(error, OSError) else internal_error(error))
