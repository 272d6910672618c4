"""The API from a real script, which it must leave as it was."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

import whp
from whp.api.new_process import run_apart

SCRIPT = """
import gc, os, resource, signal, sys, threading
here = sys.path.pop(0)
import flint, lark, mpmath, whp
sys.path.insert(0, here)
from whp.check import workers

print("started")
workers.START_METHOD = "spawn"
signal.setitimer(signal.ITIMER_REAL, 1000)

def state():
    limits = [resource.getrlimit(r) for r in (resource.RLIMIT_AS, resource.RLIMIT_STACK)]
    handlers = [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGALRM)]
    return (sys.getrecursionlimit(), limits, handlers, gc.get_threshold(), gc.get_freeze_count(),
            flint.ctx.prec, mpmath.mp.prec, dict(os.environ), threading.active_count(),
            signal.getitimer(signal.ITIMER_REAL)[0] > 0)

before = state()
thread = threading.Thread(target=lambda: print(repr(whp.verify("lemma t show 1 < 2", cache=False))))
thread.start()
thread.join()
print(whp.value("ln(2)", digits=50).sharp, whp.theorem("markov").name)
print(state() == before, "sympy" in sys.modules)
try:
    os.waitpid(-1, os.WNOHANG)
except ChildProcessError:
    print("no child")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it looks at limits and signals")
def test_a_script_with_no_guard_runs_once_and_is_left_unchanged(tmp_path):
    script = tmp_path / "analysis.py"
    (tmp_path / "lark.py").write_text("print('a script of the same name as a module of ours')")
    script.write_text(SCRIPT)
    environment = {**os.environ, "PYTHONPATH": str(Path(whp.__file__).parents[1])}
    ran = subprocess.run(
        [sys.executable, script], capture_output=True, text=True, env=environment, cwd=tmp_path
    )
    expected = ["started", "<Report t: proved>", "True markov", "True False", "no child"]
    assert (ran.stdout.splitlines(), ran.stderr) == (expected, "")


def test_a_fault_in_the_other_process_comes_back_as_an_error(monkeypatch):
    with pytest.raises(whp.InputError, match="<text>:1:"):
        whp.verify("lemma t show")
    with pytest.raises(whp.Error, match="ended with status 3"):
        run_apart(partial(os._exit, 3))
    monkeypatch.setattr(sys, "executable", os.devnull)
    with pytest.raises(whp.Error, match="could not be started"):
        whp.verify("markov")
