"""Where the library is, with its stored proofs and the index of its files.

The index lets a command parse and elaborate only what it uses. It counts only for the text that it
was made from.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

_LAW_FILES = ("elementary.whp", "whole_numbers.whp", "trigonometry.whp")


@dataclass(frozen=True)
class Library:
    folder: Path  # resolved

    @classmethod
    def shipped(cls) -> Library:
        """The one inside an installed package, or else the one at the top of the checkout."""
        package = Path(__file__).resolve().parents[2]
        inside = package / "derivations"
        return cls(inside if inside.is_dir() else package.parents[1] / "derivations")

    @cached_property
    def files(self) -> Sequence[Path]:
        """By name, so that moving one to another subject's folder changes no search."""
        found = (*self.folder.glob("[!.]*.whp"), *self.folder.glob("[!.]*/[!.]*.whp"))
        return sorted((p for p in found if self.holds(p.resolve())), key=lambda p: (p.name, p))

    @cached_property
    def law_files(self) -> Sequence[Path]:
        """Those of the elementary laws. Each of the other files sees them with no import."""
        return [path for name in _LAW_FILES for path in self.files if path.name == name]

    @property
    def index_file(self) -> Path:
        return self.folder / "index.json"

    @property
    def proof_folder(self) -> Path:
        return self.folder / "proofs"

    def holds(self, path: Path) -> bool:
        return self.folder in path.parents[:2] and path.suffix == ".whp"

    def index_of(self, path: Path, text: str) -> Sequence[object] | None:
        """Its rows, if this is the library's file as it was indexed."""
        with suppress(OSError, ValueError, RecursionError):
            match _decoded(self.index_file.read_bytes()) if self.holds(path) else None:
                case {path.name: [seal, *rows]} if seal == _seal(text, rows):
                    return rows
        return None

    def write_index(self, files: Mapping[Path, tuple[str, Sequence[object]]]) -> None:
        """From the text and the rows of each file. It has one line for each."""
        lines = (
            json.dumps({path.name: [_seal(text, rows), *rows]})
            for path, (text, rows) in sorted(files.items(), key=lambda pair: pair[0].name)
        )
        content = "{\n" + ",\n".join(line[1:-1] for line in lines) + "\n}\n"
        self.index_file.write_text(content, encoding="utf-8", newline="\n")


_decoded = lru_cache(maxsize=1)(json.loads)


def _seal(text: str, rows: Sequence[object]) -> str:
    """It fails to match if either the text or its index has changed."""
    return hashlib.sha256(json.dumps([text, rows]).encode()).hexdigest()
