"""`whp verify` on a LaTeX paper of 1,000 displays, against one of 100."""

import tempfile
from pathlib import Path

from checks.benchmark.commands import Run, verify
from checks.benchmark.section import Findings, Settings, Target, Unmeasurable, duration, size

_SHORT, _LONG = 100, 1000
_PREAMBLE = r"""\newcommand{\conf}[1]{\ln\frac{#1}{\delta}}
% whp: let m : nat, \delta : (0, 1)
% whp: assume m >= 1
"""
_COMMENTS = "% whp: let x_{N} : [0, oo)\n% whp: assume x_{N} <= N*m\n"
_DISPLAYS = (
    r"\begin{align} \frac{\conf{Nm}}{m} &= \frac{\ln m + \conf{N}}{m} \\"
    r" &\le 1 + \frac1m\conf{N} \end{align}",
    r"\[ \sqrt{x_{N} + Nm} \le \sqrt{x_{N}} + \sqrt{Nm} \]",
    r"\[ (x_{N} + N)^2 = x_{N}^2 + 2 \cdot Nx_{N} + N^2 \ge N^2 \quad\text{(by expanding)} \]",
    r"\begin{equation} e^{-Nm\delta} \le \frac{1}{1 + Nm\delta} \end{equation}",
)


def paper(displays: int) -> str:
    """No two of its displays are alike, and all its assumptions share a letter."""
    cycle = [f"{_COMMENTS}Some words.\n{each}\n" for each in _DISPLAYS]
    numbered = (cycle[n % len(cycle)].replace("N", str(n + 2)) for n in range(displays))
    return _PREAMBLE + "".join(numbered)


def run(settings: Settings) -> Findings:
    runs = {}
    with tempfile.TemporaryDirectory() as folder:
        for count in (1, _SHORT, _LONG):  # the first compiles the bytecode
            (file := Path(folder, "paper.tex")).write_text(paper(count))
            cache = {"WHP_CACHE_DIR": str(Path(folder, str(count)))}
            runs[count] = [verify(file, "--jobs", 1, variables=cache) for _ in range(2)]
    return findings(runs[_SHORT], runs[_LONG])


def findings(short: list[Run], long: list[Run]) -> Findings:
    """Each list has a first run and a second, which has the cache."""
    table = [("displays", "first run", "from the cache", "peak memory")]
    for count, (first, second) in ((_SHORT, short), (_LONG, long)):
        if [each["verdict"] for each in first.theorems()] != ["proved"] * count:
            raise Unmeasurable(f"not all of the {count} displays were proved")
        times = duration(first.seconds), duration(second.seconds)
        table.append((f"{count:,}", *times, size(first.memory)))
    ratio = long[0].seconds / short[0].seconds
    what = "1,000 displays, against 100"
    return Findings(table, [Target(what, f"{ratio:.1f} times", "at most 12", ratio <= 12)])
