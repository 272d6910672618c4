"""`whp simulate` against a direct NumPy program, and its memory as the trials grow."""

import json
import tempfile
from pathlib import Path
from statistics import median

from checks.benchmark.commands import Run, python
from checks.benchmark.section import Findings, Settings, Target, Unmeasurable, duration, size

_TRIALS, _RUNS = 4_000_000, 3
_DIRECT = "checks.benchmark.theorem_2"
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


def run(settings: Settings) -> Findings:
    world = python("-c", f"import json, {_DIRECT} as t; print(json.dumps(t.world()))").output
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "world.json")).write_text(world)

        def simulate(trials: int) -> Run:
            options = "--world", file, "--trials", trials, "--jobs", 1, "--json"
            command = "-m", "whp", "simulate", "pac_bayes_agnostic", *options
            return python(*command, variables=_ONE_THREAD)

        simulate(1)  # compiles the bytecode
        few = simulate(_TRIALS // 10)
        pairs = [
            (simulate(_TRIALS), python("-m", _DIRECT, _TRIALS, variables=_ONE_THREAD))
            for _ in range(_RUNS)
        ]
    return findings(few, [ours for ours, _ in pairs], [theirs for _, theirs in pairs])


def findings(few: Run, ours: list[Run], theirs: list[Run]) -> Findings:
    if failed := [each for each in (few, *ours, *theirs) if each.status]:
        raise Unmeasurable(f"a simulation failed:\n{failed[0].output}{failed[0].errors}"[-1000:])
    slack = ours[0].theorems()[0]["worlds"][0]["slack"]["mean"]
    if abs(slack - json.loads(theirs[0].output)["slack"]) > 1e-3:
        raise Unmeasurable("whp and the direct program find different slacks")
    times = [median(each.seconds for each in runs) for runs in (ours, theirs)]
    ratio, growth = times[0] / times[1], ours[0].memory / few.memory
    table = [
        ("program", "trials", "time", "peak memory"),
        ("`whp simulate`", f"{_TRIALS // 10:,}", duration(few.seconds), size(few.memory)),
        ("`whp simulate`", f"{_TRIALS:,}", duration(times[0]), size(ours[0].memory)),
        ("direct NumPy", f"{_TRIALS:,}", duration(times[1]), size(theirs[0].memory)),
    ]
    targets = [
        Target("Theorem 2, against NumPy", f"{ratio:.2f} times", "at most 2", ratio <= 2),
        Target("memory, at ten times the trials", f"{growth:.2f} times", "1.02", growth <= 1.02),
    ]
    return Findings(table, targets)
