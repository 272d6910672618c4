"""The report of `whp simulate`, for a person to read."""

from __future__ import annotations

from whp.render.text.console import Console
from whp.render.text.layout import aligned
from whp.render.text.witnesses import describe_witness
from whp.results.verdicts import Witness
from whp.results.workbench.simulations import Simulation, Status, WorldResult

_STYLES = {Status.PASSED: "green", Status.FLAGGED: "red"}
_LONGEST_LABEL = 44
_LONGEST_WORLD = 600


def label(world: WorldResult) -> str:
    """Its sizes, numbers and formulas, as far as they fit in a column. Tables are left out."""
    plain = {k: v for k, v in world.values.items() if not isinstance(v, list | dict)}
    text = " ".join(f"{name}={value}" for name, value in plain.items())
    return _cut(text, _LONGEST_LABEL)


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 3] + "..."


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3g}"


def _row(place: int, world: WorldResult, of_rates: bool) -> list[str]:
    room = world.slack
    mean, least, most = (room.mean, room.least, room.most) if room else (None, None, None)
    if of_rates:
        failures = f"{world.failures}/{world.trials}" if world.failures is not None else "-"
        failures += f" (+{world.undecided}?)" if world.undecided else ""
        interval = f"[{', '.join(map(_number, world.interval))}]" if world.interval else "-"
        cells = [
            failures,
            _number(world.rate),
            interval,
            *map(_number, (world.budget, mean, least)),
        ]
    else:
        low = "-oo" if least is None else _number(least)
        high = "oo" if most is None else _number(most)
        cells = [str(world.trials or "-"), _number(mean), f"[{low}, {high}]" if room else "-"]
    mark = "" if world.status is Status.PASSED else world.status.value
    return [str(place), world.origin.value, label(world), *cells, mark]


def print_simulation(console: Console, simulation: Simulation) -> None:
    status = simulation.status
    title = f' "{simulation.title}"' * bool(simulation.title)
    head = (_STYLES.get(status, "yellow"), status.value), " ", ("bold", simulation.name)
    console.line(*head, f"{title}: {simulation.message}")
    numbered = list(enumerate(simulation.worlds, 1))
    parts = sorted({world.part for world in simulation.worlds})
    for part in parts:
        own = [(place, world) for place, world in numbered if world.part == part]
        of_rates = any(world.failures is not None for _, world in own)
        columns = ["failures", "rate", "interval", "allowed", "mean slack", "least"]
        columns = columns if of_rates else ["trials", "slack", "interval"]
        heading = ["", f"part {part}" if len(parts) > 1 else "from", "world", *columns, ""]
        _table(console, [heading, *(_row(place, world, of_rates) for place, world in own)])
    if status is Status.FLAGGED and len(numbered) > 1 and (worst := simulation.worst):
        values = _cut(describe_witness(Witness(worst.values)), _LONGEST_WORLD)
        place = simulation.worlds.index(worst) + 1
        console.line(f"  the worst is world {place}", f", {values}" * bool(values))
    if any(world.trials for world in simulation.worlds) and simulation.confidence:
        level = f"{100 * simulation.confidence:.6g}%"
        console.line(("dim", f"  seed {simulation.seed}; intervals at {level} confidence"))
    for note in simulation.notes:
        console.line(f"  note: {note}")


def _table(console: Console, rows: list[list[str]]) -> None:
    for row, cells in zip(rows, aligned(rows), strict=True):
        style = "dim" if row is rows[0] else "red" if row[-1] == Status.FLAGGED.value else ""
        console.line((style, ("  " + "  ".join(cells)).rstrip()))
