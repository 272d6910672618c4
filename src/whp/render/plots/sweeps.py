"""A sweep as a picture: the longest range runs along the axis, and all else makes curves."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from whp.results.workbench.evaluations import Cell, Row, Solution, Sweep

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DASHES = ("-", "--", "-.", ":")
_MOST_MARKED = 25
_MOST_NAMED = 16
_WIDE = 30  # values that span this ratio get a logarithmic axis


def _height(cell: Cell) -> float:
    """A gap where there is no value, or none that a float can hold."""
    if isinstance(cell, str):
        return math.nan
    number = cell.met.argument if isinstance(cell, Solution) else cell.upper
    return float(number) if not number or abs(number.adjusted()) < 290 else math.nan


def _place(row: Row) -> float:
    place = row.arguments[0].place
    return place if abs(place) < 1e290 else math.nan


def _longest_first(sweep: Sweep) -> Sweep:
    sizes = [len({row.arguments[i].text for row in sweep.rows}) for i in range(len(sweep.names))]
    order = sorted(range(len(sizes)), key=lambda i: -sizes[i])
    rows = (Row(tuple(row.arguments[i] for i in order), row.cells) for row in sweep.rows)
    return replace(sweep, names=tuple(sweep.names[i] for i in order), rows=tuple(rows))


def can_be_drawn(sweep: Sweep) -> bool:
    sweep = _longest_first(sweep)
    points = ((_place(row), _height(cell)) for row in sweep.rows for cell in row.cells)
    return bool(sweep.names) and any(not math.isnan(x + y) for x, y in points)


def figure(sweep: Sweep) -> Figure:
    from matplotlib.figure import Figure

    sweep = _longest_first(sweep)
    picture = Figure(figsize=(7, 4.4), dpi=150, layout="constrained")
    axes = picture.subplots()
    families: dict[str, list[Row]] = {}
    for row in sorted(sweep.rows, key=_place):
        others = zip(sweep.names[1:], row.arguments[1:], strict=True)
        families.setdefault(", ".join(f"{n} = {a.text}" for n, a in others), []).append(row)
    several, names = len(sweep.labels) > 1, []
    for column, label in enumerate(sweep.labels):
        for count, (family, rows) in enumerate(families.items()):
            axes.plot(
                [_place(row) for row in rows],
                [_height(row.cells[column]) for row in rows],
                color=f"C{column if several else count}",
                linestyle=_DASHES[(count if len(families) > 1 else column) % len(_DASHES)],
                marker="o" if len(rows) <= _MOST_MARKED else "",
                markersize=3.5,
            )
            names.append(", ".join(filter(None, [label * several, family])))
    places = sorted({x for x in map(_place, sweep.rows) if not math.isnan(x)})
    heights = [y for row in sweep.rows for y in map(_height, row.cells) if not math.isnan(y)]
    # Evenly spaced points stay so.
    if _is_wide(places) and places[(len(places) - 1) // 2] < places[-1] / 4:
        axes.set_xscale("log")
    if _is_wide(heights):
        axes.set_yscale("log")
    axes.set_xlabel(sweep.names[0], parse_math=False)
    axes.set_ylabel("" if several else sweep.labels[0], parse_math=False)
    axes.set_title(", ".join(sweep.fixed), fontsize=10, parse_math=False)
    axes.grid(alpha=0.3)
    if 1 < len(names) <= _MOST_NAMED:
        for text in axes.legend(axes.lines, names, fontsize=8).get_texts():
            text.set_parse_math(False)
    return picture


def _is_wide(values: list[float]) -> bool:
    return bool(values) and 0 < _WIDE * min(values) <= max(values)
