"""The output of `whp list` and `whp axioms`, for a person to read."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from itertools import groupby
from pathlib import PurePath

from whp.render.text.console import Console
from whp.results.listings import Listed, TrustedGroup

_WIDTH = 100
_MOST_MATCHES = 20


def print_contents(console: Console, items: Sequence[Listed]) -> None:
    for file, in_file in groupby(items, key=lambda item: item.span.file):
        console.line(("dim", PurePath(file).name))
        _print_rows(console, list(in_file))


def print_matches(console: Console, items: Sequence[Listed]) -> None:
    _print_rows(console, items[:_MOST_MATCHES])
    if (more := len(items) - _MOST_MATCHES) > 0:
        console.line(("dim", f"and {more} more: add a word to narrow them, or --json to see all"))


def _print_rows(console: Console, items: Sequence[Listed]) -> None:
    longest = max(len(item.name) for item in items)
    for item in items:
        style = "bold" if item.kind == "theorem" else ""
        title = item.title + (
            f" (expect {item.expected.value})" if item.expected is not None else ""
        )
        name = f"  {item.kind:>7} {item.name:{longest if title else 1}}"
        console.line((style, name), f"  {title.strip()}")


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
