"""The output of `whp list` and `whp axioms`, for a person to read."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from itertools import groupby
from pathlib import PurePath

from whp.render.text.console import Console
from whp.results.listings import Listed, TrustedGroup

_WIDTH = 100


def print_theorems(console: Console, theorems: Sequence[Listed]) -> None:
    for file, in_file in groupby(theorems, key=lambda theorem: theorem.span.file):
        group = list(in_file)
        longest = max(len(theorem.name) for theorem in group)
        console.line(("dim", PurePath(file).name))
        for theorem in group:
            style = "bold" if theorem.kind == "theorem" else ""
            name = f"  {theorem.kind:>7} {theorem.name:{longest if theorem.title else 1}}"
            console.line((style, name), f"  {theorem.title}")


def print_trusted(console: Console, groups: Sequence[TrustedGroup]) -> None:
    def paragraph(text: str, indent: int) -> None:
        for line in textwrap.wrap(text, _WIDTH - indent, break_on_hyphens=False):
            console.line(" " * indent, line)

    for group in groups:
        if group is not groups[0]:
            console.line()
        console.line(("bold", group.title), f" ({len(group.items)})" if group.items else "")
        paragraph(group.note, 2)
        if group.note and group.items:
            console.line()
        for item in group.items:
            console.line("  ", ("green", item.name))
            paragraph(item.meaning, 6)
            paragraph(item.formula, 8 if item.meaning else 6)
