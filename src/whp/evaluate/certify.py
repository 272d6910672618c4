"""The one question that a `refuted` or `undefined` verdict rests on."""

from __future__ import annotations

from contextlib import suppress

from flint import fmpq

from whp.evaluate.evaluator import Evaluator
from whp.evaluate.measures import same_data
from whp.evaluate.reals import ONE
from whp.evaluate.values import (
    Exhausted,
    Inexact,
    Law,
    Table,
    Truth,
    Unknown,
    Value,
    World,
    is_exact,
)
from whp.terms.sorts import BOOL, REAL, Sort
from whp.terms.term import Term


def certain_truth(formula: Term, world: World, work: int) -> tuple[Truth, int]:
    """Whether a formula holds in a world, and the work that it took to tell.

    The truth is None if it is not certain, or if the world is malformed.
    """
    ev, truth = Evaluator(world, work), None
    with suppress(Unknown, Exhausted, RecursionError):
        if all(size >= 1 for size in world.sizes.values()) and all(
            _has_sort(ev, value, x.sort) for x, value in world.values.items()
        ):
            truth = ev.truth(formula)
    return truth, work - ev.work_left


def _has_sort(ev: Evaluator, value: Value, sort: Sort) -> bool:
    if sort is REAL:
        return type(value) in (fmpq, Inexact)
    if sort is BOOL:
        return type(value) is bool
    if sort.kind == "space":
        return type(value) is int and 0 <= value < ev.world.sizes.get(sort, 0)
    inner = sort.args[0]
    if sort.kind == "seq":
        return type(value) is tuple and all(_has_sort(ev, item, inner) for item in value)
    if sort.kind == "dist":
        return type(value) is Law and _is_law(ev, value, inner)
    return (
        type(value) is Table
        and all(is_exact(key) and _has_sort(ev, key, inner) for key in value.entries)
        and all(_has_sort(ev, x, sort.args[1]) for x in (value.default, *value.entries.values()))
    )


def _is_law(ev: Evaluator, law: Law, sort: Sort) -> bool:
    points, weights = [x for x, _ in law.atoms], [w for _, w in law.atoms]
    return (
        all(_has_sort(ev, x, sort) for x in points)
        and all(same_data(ev, x, y) is False for i, x in enumerate(points) for y in points[:i])
        and all(_has_sort(ev, w, REAL) and ev.sign(w) == 1 for w in weights)
        and ev.compare(ev.add(weights), ONE) == 0
    )
