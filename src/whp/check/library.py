"""Where the library is, and the stamps that say which of its theorems were proved.

A stamp is a hash of the text of a theorem's file and of all that the file imports. While it
matches, a proof that cites the theorem does not wait for it to be proved again. Beside the
stamps is the parser's index of each file, which counts only for the text it was made from.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from whp.syntax.contents import Contents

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
        return self._section("theorems")

    def index_of(self, path: Path, text: str) -> Sequence[object] | None:
        """The rows for `Contents.from_index`, if this is the library's file as it was indexed."""
        match self._section("files").get(path.name) if self.holds(path) else None:
            case [seal, *rows] if seal == _seal(text, rows):
                return rows
        return None

    def _section(self, name: str) -> Mapping[str, Any]:
        try:
            content = _decoded(self.stamp_file.read_bytes())
        except (OSError, ValueError, RecursionError):
            return {}
        known = isinstance(content, dict) and content.get("format") == _STAMP_FORMAT
        return content[name] if known and isinstance(content.get(name), dict) else {}

    def write_stamps(self, stamps: Mapping[str, str], files: Mapping[Path, Contents]) -> None:
        indexes = {
            path.name: [_seal(contents.text, contents.index()), *contents.index()]
            for path, contents in files.items()
        }
        sections = f'"files": {_by_lines(indexes)},\n "theorems": {_by_lines(stamps)}'
        content = f'{{\n "format": {_STAMP_FORMAT},\n {sections}\n}}\n'
        self.stamp_file.write_text(content, encoding="utf-8", newline="\n")


_decoded = lru_cache(maxsize=1)(json.loads)


def _seal(text: str, rows: Sequence[object]) -> str:
    """It fails to match if either the text or its index has changed."""
    return hashlib.sha256(json.dumps([text, rows]).encode()).hexdigest()


def _by_lines(table: Mapping[str, object]) -> str:
    """JSON with one line for each key."""
    lines = (json.dumps({key: table[key]})[1:-1] for key in sorted(table))
    return "{\n  " + ",\n  ".join(lines) + "\n }"


def stamp_key(path: Path, name: str) -> str:
    return f"{path.name}::{name}"
