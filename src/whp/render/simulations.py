"""The report of `whp simulate`, as text and as JSON."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from whp.render import json_output
from whp.render.console import Console, width
from whp.render.terminal import describe_witness
from whp.results.simulations import Simulation, Status, WorldResult
from whp.results.source import InputError
from whp.results.verdicts import Witness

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
        console.line(f"  the worst is world {simulation.worlds.index(worst) + 1}, {values}")
    if any(world.trials for world in simulation.worlds) and simulation.confidence:
        level = f"{100 * simulation.confidence:.6g}%"
        console.line(("dim", f"  seed {simulation.seed}; intervals at {level} confidence"))
    for note in simulation.notes:
        console.line(f"  note: {note}")


def _table(console: Console, rows: list[list[str]]) -> None:
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (text + " " * (n - width(text)) for text, n in zip(row, widths, strict=True))
        style = "dim" if row is rows[0] else "red" if row[-1] == Status.FLAGGED.value else ""
        console.line((style, ("  " + "  ".join(cells)).rstrip()))


def as_json(simulations: Sequence[Simulation], errors: Sequence[InputError]) -> str:
    return json_output._document({"theorems": list(map(_theorem, simulations))}, errors)


def _theorem(simulation: Simulation) -> dict[str, Any]:
    return {
        "name": simulation.name,
        "title": simulation.title,
        "file": simulation.span.file,
        "line": simulation.span.line,
        "status": simulation.status.value,
        "message": simulation.message,
        "seed": simulation.seed,
        "confidence": simulation.confidence,
        "notes": simulation.notes,
        "worlds": [_world(world) for world in simulation.worlds],
    }


def _world(world: WorldResult) -> dict[str, Any]:
    fields = asdict(world) | {"origin": world.origin.value, "status": world.status.value}
    del fields["histogram"]
    return fields | {"rate": world.rate}
