"""`whp verify` on real documents: how much it reads and checks, and the slips that it catches."""

import json
import random
import shutil
import statistics
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from checks.benchmark.commands import Run, python, verify
from checks.benchmark.planting import plant
from checks.benchmark.section import Findings, Settings, Target, Unmeasurable, duration, size

_CHECKED = ("proved", "conditional")
_MOST_PLANTED = 25  # in each document
_LONG = 300  # displays; in a shorter document, starting up is most of the time
_HEADING = "document displays read given steps proved conditional alarms cold edited memory"


@dataclass(frozen=True)
class Measured:
    name: str
    cold: Run
    edited: Run  # after one edit, with the cache
    planted: Counter[str]  # what became of the slips: "caught", "checked" or "missed"

    @property
    def displays(self) -> Counter[str]:
        return Counter(json.loads(self.cold.output)["displays"])


def run(settings: Settings) -> Findings:
    if settings.documents is None:
        return Findings([("left out",), ("name a folder of papers with `--documents`",)], [])
    papers = sorted(each for each in settings.documents.iterdir() if not each.name.startswith("."))
    if not papers:
        raise Unmeasurable(f"{settings.documents} has no paper in it")
    unit = statistics.median(python("-c", "import sympy").seconds for _ in range(5))
    return findings([measured(each, settings.timeout) for each in papers], unit)


def measured(paper: Path, timeout: float) -> Measured:
    """Of a copy. `paper` is a project's folder, or a file that needs no other."""
    with tempfile.TemporaryDirectory() as folder:
        copy, cache = Path(folder, paper.name), {"WHP_CACHE_DIR": str(Path(folder, ".cache"))}
        (shutil.copytree if paper.is_dir() else shutil.copyfile)(paper, copy)

        def checked() -> Run:
            return verify(copy, "--timeout", timeout, variables=cache)

        cold, chance = checked(), random.Random(0)
        by_display = {
            (chain["file"], chain["line"]): chance.choice(own)
            for chain in _chains(cold)
            if (own := [step for step in chain["steps"] if step["verdict"] in _CHECKED])
        }
        places = plant(by_display.values(), 1)
        edited = checked()
        others = (s for s in by_display.values() if (s["file"], s["line"]) not in places)
        places |= plant(others, _MOST_PLANTED - 1)
        after = _steps(checked())
        fates = (_fate([s for s in after if (s["file"], s["line"]) == each]) for each in places)
        return Measured(paper.name, cold, edited, Counter(fates))


def _chains(done: Run) -> list[dict[str, Any]]:
    """A real document may have an error, such as a missing part, and still be checked."""
    try:
        report = json.loads(done.output)
    except json.JSONDecodeError:
        report = {}
    return list(report["theorems"]) if report.get("theorems") else done.theorems()


def _steps(done: Run) -> list[dict[str, Any]]:
    return [step for chain in _chains(done) for step in chain["steps"]]


def _is_alarm(step: dict[str, Any]) -> bool:
    return step["verdict"] in ("refuted", "undefined") or bool(step["repair"])


def _fate(steps: Sequence[dict[str, Any]]) -> str:
    """An edit that leaves its line checked made another true step, and no slip."""
    if any(map(_is_alarm, steps)):
        return "caught"
    return "checked" if steps and all(step["verdict"] in _CHECKED for step in steps) else "missed"


def findings(documents: Sequence[Measured], unit: float) -> Findings:
    table, total = [tuple(_HEADING.split())], Counter[str]()
    alarms = []
    for each in documents:
        steps, displays = _steps(each.cold), each.displays
        counts = Counter(step["verdict"] for step in steps)
        counts.update(displays=displays.total(), read=displays.total() - displays["not_read"])
        counts.update(given=displays["given"], steps=len(steps), alarms=sum(map(_is_alarm, steps)))
        total.update(counts + each.planted)
        times = duration(each.cold.seconds), duration(each.edited.seconds), size(each.cold.memory)
        table.append((each.name, *(str(counts[name]) for name in table[0][1:8]), *times))
        alarms += [f"{Path(s['file']).name}:{s['line']}" for s in steps if _is_alarm(s)]
    table.append(("all", *(str(total[name]) for name in table[0][1:8]), "", "", ""))
    slips = total["caught"] + total["missed"]
    targets = [
        _share("displays read", total["read"], total["displays"], 75),
        _share("steps checked", sum(total[each] for each in _CHECKED), total["steps"], 40),
        _share(
            f"planted slips caught; {total['checked']} edits stay true", total["caught"], slips, 90
        ),
        Target("alarms, to be read", ", ".join(alarms) or "none", "", True),
    ]
    if long := [each for each in documents if each.displays.total() >= _LONG]:
        cold = max(each.cold.seconds * 500 / each.displays.total() for each in long) / unit
        edited = max(each.edited.seconds * 500 / each.displays.total() for each in long) / unit
        targets += [
            Target("500 displays, cold", f"{cold:.0f} imports of SymPy", "under 400", cold < 400),
            Target("after one edit", f"{edited:.1f} imports of SymPy", "under 10", edited < 10),
        ]
    return Findings(table, targets)


def _share(what: str, count: int, total: int, least: int) -> Target:
    share = 100 * count / max(total, 1)
    return Target(what, f"{count} of {total}, {share:.0f}%", f"at least {least}%", share >= least)
