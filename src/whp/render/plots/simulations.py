"""A simulation as a picture: the failure rate in each world, and the slack in the worst."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from whp.render.text.simulations import label
from whp.results.workbench.simulations import Simulation, Status, WorldResult

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_HELD, _FAILED, _DOUBTED = "#1f6fb2", "#c8321e", "#8a8a8a"
_COLOURS = {Status.PASSED: _HELD, Status.FLAGGED: _FAILED}
_MOST_WORLDS = 24


def figure(*simulations: Simulation) -> Figure:
    """One row of panels for each simulation."""
    from matplotlib.figure import Figure

    heights = [2.4 + 0.22 * min(len(each.worlds), _MOST_WORLDS) for each in simulations]
    picture = Figure(figsize=(12, sum(heights)), layout="constrained")
    rows = picture.subfigures(len(simulations), squeeze=False, height_ratios=heights)[:, 0]
    for row, simulation in zip(rows, simulations, strict=True):
        title = f"{simulation.name}: {simulation.status.value}, {simulation.message}"
        row.suptitle(title, parse_math=False)
        numbered = list(enumerate(simulation.worlds, 1))
        numbered.sort(key=lambda pair: pair[1] is not simulation.worst)
        numbered = sorted(numbered[:_MOST_WORLDS], key=lambda pair: pair[0])
        rates = [pair for pair in numbered if pair[1].interval]
        means = [pair for pair in numbered if pair[1].slack and not pair[1].interval]
        drawn = [pair for pair in rates if pair[1].histogram]
        count = bool(rates) + bool(drawn) + bool(means)
        panels = iter(row.subplots(1, count, squeeze=False)[0] if count else ())
        if rates:
            _rates(next(panels), rates)
        if drawn:
            _histogram(next(panels), *max(drawn, key=lambda pair: pair[1] is simulation.worst))
        if means:
            _means(next(panels), means)
    return picture


def _name_rows(axes: Axes, worlds: Sequence[tuple[int, WorldResult]]) -> None:
    names = [f"{label(world)}  ({place})" for place, world in worlds]
    axes.set_yticks(range(len(worlds)), names, fontsize=8, parse_math=False)
    axes.set_ylim(len(worlds) - 0.5, -0.5)
    axes.grid(axis="x", alpha=0.3)


def _rates(axes: Axes, worlds: Sequence[tuple[int, WorldResult]]) -> None:
    for row, (_, world) in enumerate(worlds):
        colour, first = _COLOURS.get(world.status, _DOUBTED), row == 0
        axes.plot(world.interval or (), (row, row), color=colour, linewidth=2)
        axes.plot(world.rate or 0, row, "o", color=colour, clip_on=False, label="rate" * first)
        budget = min(max(world.budget or 0, 0), 1)
        axes.plot(budget, row, "k|", markersize=14, mew=2, clip_on=False, label="allowed" * first)
    # Linear below one failure, so that a rate of 0 has a place.
    axes.set_xscale("symlog", linthresh=10.0 ** (1 - len(str(worlds[0][1].trials))), linscale=0.4)
    axes.set_xlim(0, 1.3)
    axes.set_xlabel("failure rate, with its exact interval")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    _name_rows(axes, worlds)


def _histogram(axes: Axes, place: int, world: WorldResult) -> None:
    assert world.histogram is not None
    edges, counts = world.histogram.edges, world.histogram.counts
    step = edges[1] - edges[0]
    colours = [_FAILED if edge < -step / 2 else _HELD for edge in edges[:-1]]
    shares = [count / world.trials for count in counts]
    axes.bar(edges[:-1], shares, step, align="edge", color=colours)
    axes.axvline(0, color="black", linewidth=1)
    axes.set(xlabel="slack: the bound fails below 0", ylabel="share of trials")
    axes.set_title(f"world {place}", fontsize=10)


def _means(axes: Axes, worlds: Sequence[tuple[int, WorldResult]]) -> None:
    for row, (_, world) in enumerate(worlds):
        assert world.slack is not None
        room, colour = world.slack, _COLOURS.get(world.status, _DOUBTED)
        ends = [room.mean if end is None else end for end in (room.least, room.most)]
        axes.plot(ends, (row, row), color=colour, linewidth=2)
        axes.plot(room.mean, row, "o", color=colour)
    axes.axvline(0, color="black", linewidth=1)
    axes.set_xlabel("slack: the claim fails below 0")
    _name_rows(axes, worlds)
