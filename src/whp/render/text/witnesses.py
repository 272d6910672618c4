"""A witness, for a person to read."""

from __future__ import annotations

from whp.render.text.layout import aligned
from whp.results.verdicts import Grid, Value, Witness


def describe_witness(witness: Witness) -> str:
    """One line, or for a finite world: its numbers, its tables, what fails, and on which draws."""
    values = ", ".join(f"{name} = {value}" for name, value in untabulated(witness))
    if not witness.tables:
        return " ".join(filter(None, [values and f"at {values}", witness.detail]))
    world = [line for table in witness.tables if table.shows for line in _lines(table)]
    draws = [line for table in witness.tables if not table.shows for line in _lines(table)]
    return "\n".join(filter(None, [values and f"at {values}", *world, witness.detail, *draws]))


def untabulated(witness: Witness) -> list[tuple[str, str]]:
    """The names and values that none of its tables shows."""
    tabulated = {name for table in witness.tables for name in table.shows}
    return [(name, _value(v)) for name, v in witness.values.items() if name not in tabulated]


def _lines(table: Grid) -> list[str]:
    return [f"  {first} | {'  '.join(rest)}".rstrip() for first, *rest in aligned(table.rows)]


def _value(value: Value) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_value(item)}" for key, item in value.items()) + "}"
    return str(value).lower() if isinstance(value, bool) else str(value)
