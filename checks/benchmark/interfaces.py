"""The section `interfaces`: each command, the API and the plugin, on a small and a large input."""

import statistics
import tempfile
from collections.abc import Mapping
from pathlib import Path

from checks.benchmark.commands import python
from checks.benchmark.section import Findings, Settings, Target, Unmeasurable, duration
from checks.uses import prepare

SMALL, CALLS, LARGE = 1, 60, 300
_COMMAND = "whp verify"
_RACES = {"whp.verify": CALLS, "pytest": LARGE}  # each against the command, at this size
_REPEATS = 3

Times = Mapping[int, Mapping[str, float]]


def run(_: Settings) -> Findings:
    times: dict[int, dict[str, float]] = {}
    for size in (SMALL, CALLS, LARGE):
        with tempfile.TemporaryDirectory() as folder:
            uses = prepare(Path(folder), size)
            racing = {_COMMAND, *_RACES}
            times[size] = {
                name: statistics.median(
                    _time(name, arguments, Path(folder))
                    for _ in range(_REPEATS if name in racing or size == SMALL else 1)
                )
                for name, arguments in uses.items()
                if size != CALLS or name in racing
            }
    return findings(times)


def _time(name: str, arguments: list[str], folder: Path) -> float:
    with tempfile.TemporaryDirectory() as cache:
        ran = python(*arguments, variables={"WHP_CACHE_DIR": cache}, folder=folder)
    if ran.status != 0:
        raise Unmeasurable(f"{name} failed:\n{(ran.output + ran.errors)[-1000:]}")
    return ran.seconds


def findings(times: Times) -> Findings:
    rows = [
        (f"`{name}`", duration(small), duration(times[LARGE][name]))
        for name, small in times[SMALL].items()
    ]
    targets = []
    for name, size in _RACES.items():
        ratio = times[size][name] / times[size][_COMMAND]
        what = f"`{name}` on {size} lemmas, against `{_COMMAND}`"
        targets.append(Target(what, f"{ratio:.2f} times", "at most 2", ratio <= 2))
    return Findings([("", "small", "large"), *rows], targets)
