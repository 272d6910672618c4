"""What every section of the benchmark is given, and what it hands back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests" / "data" / "cases" / "scalar"


class Unmeasurable(Exception):
    """The input is bad, or a command that was to be measured failed."""


@dataclass(frozen=True)
class Settings:
    files: dict[Path, bool]  # each with the truth of all its cases
    timeout: float
    documents: Path | None = None  # a folder of papers

    @staticmethod
    def of(folders: Sequence[Path], timeout: float, documents: Path | None = None) -> Settings:
        files: dict[Path, bool] = {}
        for folder in folders:
            labelled = {
                file.resolve(): truth
                for label, truth in (("true", True), ("false", False))
                for file in sorted(folder.glob(f"{label}*.whp"))
            }
            if not labelled:
                raise Unmeasurable(f"{folder} has no file true*.whp or false*.whp")
            files |= labelled
        if documents is not None and not documents.is_dir():
            raise Unmeasurable(f"{documents} is not a folder")
        return Settings(files, timeout, documents)


class Target(NamedTuple):
    what: str
    measured: str
    wanted: str
    met: bool


@dataclass(frozen=True)
class Findings:
    table: Sequence[Sequence[str]]  # its first row is the heading
    targets: Sequence[Target]

    def markdown(self) -> str:
        rows = [(t.what, t.measured, t.wanted, "yes" if t.met else "NO") for t in self.targets]
        targets = [("target", "measured", "wanted", "met"), *rows]
        return "\n\n".join(_markdown(table) for table in (self.table, targets) if len(table) > 1)


def _markdown(table: Sequence[Sequence[str]]) -> str:
    heading, *rows = (f"| {' | '.join(row)} |" for row in table)
    return "\n".join([heading, "|---" * len(table[0]) + "|", *rows])


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def size(memory: int) -> str:
    return f"{memory / 1e6:,.0f} MB"
