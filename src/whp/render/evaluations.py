"""What `whp eval` prints for one value or one solution, and its JSON."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from whp.render.json_output import _error
from whp.results.evaluations import Cell, Enclosure, Sheet, Solution, Sweep, Trial, numeral
from whp.results.source import InputError

_FORMAT = 1


def describe(cell: Enclosure | Solution) -> list[str]:
    """The answer alone on the first line, and then what is certain about it."""
    if isinstance(cell, Solution):
        return _solution(cell)
    if cell.exact:
        return [numeral(cell.value), "  exactly"]
    lines = [numeral(cell.value), f"  between {numeral(cell.lower)} and {numeral(cell.upper)}"]
    return lines + ["  only these ends are certified, not the digits asked for"] * (not cell.sharp)


def _solution(found: Solution) -> list[str]:
    name, beyond = found.name, "smaller" if found.least else "greater"

    def at(trial: Trial, meets: bool) -> str:
        start, bound = f"  at {name} = {numeral(trial.argument)}", trial.bound
        if bound is None:
            return f"{start} the target is met" if meets else f"{start} there is no value"
        relation = "" if bound.exact else "at most " if meets else "at least "
        return f"{start} the value is {relation}{numeral(bound.upper if meets else bound.lower)}"

    lines = [f"{name} = {numeral(found.met.argument)}", at(found.met, True)]
    if found.missed is None:
        return [*lines, f"  certified: there is no {beyond} {name} in its range"]
    lines.append(at(found.missed, False))
    if found.missed.bound is None and found.missed.argument != found.missed.argument.to_integral():
        lines.append(
            f"  {name} runs over the reals here; for whole numbers, solve for `{name}:nat`"
        )
    if found.certified:
        return [*lines, f"  certified: the target is missed there and at every {beyond} {name}"]
    which = "least" if found.least else "greatest"
    return [*lines, f"  not certified as the {which}: a {beyond} {name} may also meet the target"]


def as_json(result: Cell | Sweep | Sheet | None, errors: Sequence[InputError]) -> str:
    if isinstance(result, Sweep):
        rows = [
            {
                "at": {n: a.text for n, a in zip(result.names, row.arguments, strict=True)},
                "values": list(map(_cell, row.cells)),
            }
            for row in result.rows
        ]
        content: dict[str, Any] = {"columns": result.labels, "rows": rows}
    elif isinstance(result, Sheet):
        filled = (each for each in result.records if each.cells)
        lines = [{"line": each.line, "values": list(map(_cell, each.cells))} for each in filled]
        content = {"columns": result.labels, "rows": lines}
    else:
        content = _enclosure(None) if result is None else _cell(result)
    return json.dumps({"format": _FORMAT, **content, "errors": list(map(_error, errors))}, indent=1)


def _cell(cell: Cell) -> dict[str, Any]:
    if isinstance(cell, str):
        return {**_enclosure(None), "message": cell}
    if isinstance(cell, Enclosure):
        return {**_enclosure(cell), "certified": cell.sharp}
    return {
        "name": cell.name,
        "value": numeral(cell.met.argument),
        "extreme": "least" if cell.least else "greatest",
        "certified": cell.certified,
        "met": _trial(cell.met),
        "missed": None if cell.missed is None else _trial(cell.missed),
    }


def _trial(trial: Trial) -> dict[str, Any]:
    return {"at": numeral(trial.argument), **_enclosure(trial.bound)}


def _enclosure(found: Enclosure | None) -> dict[str, Any]:
    return {key: found and numeral(getattr(found, key)) for key in ("value", "lower", "upper")}
