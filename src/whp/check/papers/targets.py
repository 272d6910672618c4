"""Which targets are papers: a LaTeX file, an archive, or a folder of LaTeX with no `.whp` file."""

from __future__ import annotations

import os

from whp.check.files.targets import files_under
from whp.syntax.tex.archives import is_archive
from whp.syntax.tex.projects import TEX, tex_under


def is_paper(word: str) -> bool:
    file = file_and_name(word)[0]
    if os.path.isdir(file):
        return any(tex_under(file)) and not files_under(file)
    return file.lower().endswith(TEX) or is_archive(file)


def names_a_display(word: str) -> bool:
    return bool(file_and_name(word)[1]) and is_paper(word)


def file_and_name(word: str) -> tuple[str, str]:
    file, _, name = word.rpartition("::")
    return (file, name) if file and not os.path.exists(word) else (word, "")
