"""The section `eval`: a long table against a plain bisection in mpmath, and the time to answer."""

import csv
import random
import statistics
import tempfile
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from checks.benchmark.commands import Run, python
from checks.benchmark.section import Findings, Settings, Target, Unmeasurable, duration, size

_ROWS = 10_000
_DIGITS = (15, 30)
_REPEATS = 5
_BOUND = "kl_inverse(risk, (divergence + ln(2*sqrt(m)/delta)) / m)"
_BY_NAME = ("pac_bayes_agnostic_gap", "mass=1/1024", "m=1000", "delta=0.05")


class Race(NamedTuple):
    digits: int
    ours: Run
    theirs: Run


def run(_: Settings) -> Findings:
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "runs.csv")
        table.write_text(runs(_ROWS))
        races = [race(table, digits) for digits in _DIGITS]
    return assess(_median("-c", "import sympy"), _median("-m", "whp", "eval", *_BY_NAME), races)


def runs(count: int) -> str:
    draw = random.Random(0)
    rows = (
        f"{draw.uniform(0.001, 0.5):.6f},{draw.uniform(1, 500):.4f},{draw.randint(999, 99999)},0.05"
        for _ in range(count)
    )
    return "\n".join(["risk,divergence,m,delta", *rows, ""])


def race(table: Path, digits: int) -> Race:
    ours = python("-m", "whp", "eval", _BOUND, "--table", table, "--digits", digits)
    theirs = python("-m", "checks.benchmark.bisection", table, digits)
    return Race(digits, _passed(ours), _passed(theirs))


def assess(unit: Run, by_name: Run, races: list[Race]) -> Findings:
    timed = {'the unit: `python -c "import sympy"`': unit, "`whp eval` on a library name": by_name}
    units = by_name.seconds / unit.seconds
    targets = [Target("a library name, in units", f"{units:.3g}", "< 2", units < 2)]
    for digits, ours, theirs in races:
        timed[f"the table to {digits} digits, `whp eval`"] = ours
        timed[f"the table to {digits} digits, mpmath"] = theirs
        ratio, apart = ours.seconds / theirs.seconds, _disagreements(ours, theirs, digits)
        targets += [
            Target(f"whp over mpmath, {digits} digits", f"{ratio:.3g}", "<= 1", ratio <= 1),
            Target(f"rows that differ, {digits} digits", str(apart), "0", not apart),
        ]
    rows = ((name, duration(ran.seconds), size(ran.memory)) for name, ran in timed.items())
    return Findings([("", "time", "peak memory"), *rows], targets)


def _disagreements(ours: Run, theirs: Run, digits: int) -> int:
    """The bisection has no spare digits, so its last few may be wrong."""
    bounds = [row[-1] for row in csv.reader(ours.output.splitlines()[1:])]
    pairs = zip(bounds, theirs.output.split(), strict=True)
    return sum(abs(Decimal(a) - Decimal(b)) > Decimal(10) ** (3 - digits) for a, b in pairs)


def _median(*arguments: str) -> Run:
    python(*arguments)  # which compiles what it imports
    timed = [_passed(python(*arguments)) for _ in range(_REPEATS)]
    return timed[0]._replace(seconds=statistics.median(each.seconds for each in timed))


def _passed(ran: Run) -> Run:
    if ran.status:
        raise Unmeasurable(f"a command failed:\n{ran.errors[-1000:]}")
    return ran
