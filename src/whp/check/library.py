"""Where the library is, and the stamps that say which of its theorems were proved.

A stamp is a hash of the text of a theorem's file and of all that the file imports. While it
matches, a proof that cites the theorem does not wait for it to be proved again.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

_STAMP_FORMAT = 1


@dataclass(frozen=True, slots=True)
class Library:
    folder: Path  # resolved

    @classmethod
    def shipped(cls) -> Library:
        """The one inside an installed package, or else the one at the top of the checkout."""
        package = Path(__file__).resolve().parents[1]
        inside = package / "derivations"
        return cls(inside if inside.is_dir() else package.parents[1] / "derivations")

    @property
    def files(self) -> list[Path]:
        return sorted(path for path in self.folder.glob("[!.]*.whp") if self.holds(path.resolve()))

    @property
    def stamp_file(self) -> Path:
        return self.folder / "checked.json"

    def holds(self, path: Path) -> bool:
        return path.parent == self.folder and path.suffix == ".whp"

    def read_stamps(self) -> Mapping[str, object]:
        """Each stamp under its `stamp_key`. A file that is missing or damaged has none."""
        try:
            content = json.loads(self.stamp_file.read_bytes())
        except (OSError, ValueError, RecursionError):
            return {}
        match content:
            case {"format": version, "theorems": dict(stamps)} if version == _STAMP_FORMAT:
                return stamps
        return {}

    def write_stamps(self, stamps: Mapping[str, str]) -> None:
        content = json.dumps(
            {"format": _STAMP_FORMAT, "theorems": stamps}, indent=1, sort_keys=True
        )
        self.stamp_file.write_text(content + "\n", encoding="utf-8", newline="\n")


def stamp_key(path: Path, name: str) -> str:
    return f"{path.name}::{name}"
