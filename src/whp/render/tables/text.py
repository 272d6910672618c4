"""A table of values as columns of text."""

from __future__ import annotations

from whp.render.tables.cells import Rounding, is_doubtful, notes, shown
from whp.render.text.layout import aligned
from whp.results.workbench.evaluations import (
    Sweep,
)


def as_text(sweep: Sweep, rounding: Rounding) -> list[str]:
    rows = [[*sweep.names, *sweep.labels]]
    for row in sweep.rows:
        cells = [(shown(c, rounding) or "-") + "*" * is_doubtful(c) for c in row.cells]
        rows.append([*(argument.text for argument in row.arguments), *cells])
    rows = [[" ".join(cell.split()) for cell in row] for row in rows]
    lines = ["  ".join(row).rstrip() for row in aligned(rows)]
    return [*lines, f"({'; '.join(notes(sweep, rounding))})"]
