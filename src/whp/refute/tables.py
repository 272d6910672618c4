"""A finite world as tables, with a column for each point of a space."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from whp.evaluate.reals import ZERO
from whp.evaluate.values import Value, World
from whp.refute.spelling import number_text, plain_text, shown
from whp.results.verdicts import Grid
from whp.terms.sorts import Sort
from whp.terms.term import Term

_Row = tuple[str, ...]


def world_tables(variables: Sequence[Term], world: World) -> list[Grid]:
    """One table for each space, of the laws on it and the functions whose last argument it is."""
    tables = []
    for space in dict.fromkeys(filter(None, (_columns(x.sort) for x in variables))):
        held = [x for x in variables if _columns(x.sort) is space]
        heading = (f"point of {space}", *(str(point + 1) for point in range(world.sizes[space])))
        rows = [row for x in held for row in _rows(x.data, (), world.values[x], x.sort, world)]
        tables.append(Grid((heading, *rows), tuple(x.data for x in held)))
    return tables


def _columns(sort: Sort) -> Sort | None:
    if sort.kind == "fn" and sort.args[1].kind in ("fn", "dist"):
        return _columns(sort.args[1])
    return sort.args[0] if sort.kind in ("fn", "dist") and sort.args[0].kind == "space" else None


def _rows(name: str, keys: _Row, value: Value, sort: Sort, world: World) -> Iterator[_Row]:
    domain, result = sort.args[0], sort.args[-1]
    if sort.kind == "dist":
        weights, label = dict(value.atoms), f"{name}({', '.join(keys)})" if keys else name
        yield (label, *(number_text(weights.get(x, ZERO)) for x in range(world.sizes[domain])))
    elif result.kind not in ("fn", "dist"):
        cells = (value.entries.get(x, value.default) for x in range(world.sizes[domain]))
        label = f"{name}({', '.join(keys)}, _)" if keys else name
        yield (label, *(_text(cell, result, world) for cell in cells))
    else:
        is_finite = domain.kind == "space"
        for key in range(world.sizes[domain]) if is_finite else sorted(value.entries):
            entry = value.entries.get(key, value.default)
            yield from _rows(name, (*keys, _text(key, domain, world)), entry, result, world)
        if not is_finite:
            rest = "otherwise" if value.entries else "any"
            yield from _rows(name, (*keys, rest), value.default, result, world)


def _text(value: Value, sort: Sort, world: World) -> str:
    return plain_text(shown(value, sort, world.sizes))


def sample_text(draw: Value, sort: Sort, world: World, is_grouped: bool) -> str:
    """A draw, or with `is_grouped` all the samples that have its counts."""
    if not is_grouped or len(draw) < 2:
        return _text(draw, sort, world)
    noun = "point " * (sort.args[0].kind == "space")
    return ", ".join(
        f"{len(list(run))} of {noun}{_text(x, sort.args[0], world)}" for x, run in groupby(draw)
    )
