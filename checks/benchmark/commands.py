"""Runs a command and measures it.

A child's peak memory starts from its parent's, so the measuring process imports no prover.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from checks.benchmark.section import ROOT, Unmeasurable

_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Run(NamedTuple):
    seconds: float
    memory: int  # the peak of its largest process, in bytes
    status: int
    output: str
    errors: str

    def theorems(self) -> list[dict[str, Any]]:
        """From output in the format of `whp verify --json`."""
        try:
            report = json.loads(self.output)
        except json.JSONDecodeError:
            raise Unmeasurable(f"a command gave no report:\n{self.errors[-1000:]}") from None
        if errors := report.get("errors"):
            raise Unmeasurable("{file}:{line}:{column}: {message}".format(**errors[0]))
        return list(report["theorems"])


def python(
    *arguments: object, variables: Mapping[str, str] | None = None, folder: Path = ROOT
) -> Run:
    # Without bytecode, every import would be timed with its compilation.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **(variables or {})}
    command = [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        child = subprocess.Popen(command, stdout=output, stderr=errors, env=environment, cwd=folder)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        memory = usage.ru_maxrss * _BYTES_PER_RSS_UNIT
        return Run(seconds, memory, child.returncode, output.read(), errors.read())


def verify(*arguments: object, variables: Mapping[str, str] | None = None) -> Run:
    return python("-m", "whp", "verify", "--json", *arguments, variables=variables)


def verify_afresh(file: Path, timeout: float) -> Run:
    return verify(file, "--no-cache", "--jobs", 1, "--timeout", timeout)
