"""Makes a witness as simple as it can be while it is still one.

Smaller spaces are simpler; then fewer draws or dimensions; then lower `size_of` summed over the
variables. Each accepted step goes down in that order and is certified, so it can stop anywhere.
"""

from __future__ import annotations

from collections.abc import Iterator

from flint import fmpq

from whp.evaluate.values import Inexact, World
from whp.numeric.search.sampler import Sampler, changed
from whp.numeric.worlds.choices import size_of, without_point
from whp.numeric.worlds.closed_forms import closed_form
from whp.numeric.worlds.problem import Problem
from whp.numeric.worlds.rationals import Interval, magnitude, simpler_numbers
from whp.terms.sorts import Sort
from whp.terms.term import Term

_PROPOSAL_WORK = 40
_PLAIN_MAGNITUDE = 6
_MOST_CUTS = 20


def shrunk(sampler: Sampler, world: World) -> World:
    problem = sampler.problem
    parts: list[Sort | Term] = [*problem.spaces, *problem.variables]
    while sampler.work_left > 0:
        before = world
        for part in parts:
            while (simpler := _improved(sampler, world, part)) is not None:
                world = simpler
        if world is before:
            world = _jointly(sampler, world)
        if world is before:
            break
    return world


def _extent(problem: Problem, world: World) -> tuple[int, fmpq]:
    counts = (world.values.get(x) for x in (problem.sizes if problem.drawn else problem.dimensions))
    draws = sum((abs(count) for count in counts if isinstance(count, fmpq)), fmpq(0))
    return sum(world.sizes.values()), draws


def _size(problem: Problem, world: World) -> tuple[int, fmpq, float]:
    return *_extent(problem, world), sum(map(size_of, world.values.values()))


def _accepted(sampler: Sampler, old: World, new: World, fixed: tuple[Term, ...]) -> World | None:
    problem = sampler.problem
    # Sizing a world takes a look at every variable.
    sampler.work_left -= _PROPOSAL_WORK * (1 + 10 * (len(problem.variables) // 100))
    if _extent(problem, new) > _extent(problem, old):
        return None
    trial = sampler.repaired(new, fixed)
    better = trial.is_promising and _size(problem, trial.world) < _size(problem, old)
    return trial.world if better and sampler.is_witness(trial.world) else None


def _improved(sampler: Sampler, world: World, part: Sort | Term) -> World | None:
    fixed = (part,) if isinstance(part, Term) else ()
    for proposal in _proposals(sampler, world, part):
        if sampler.work_left <= 0:
            break
        if (simpler := _accepted(sampler, world, proposal, fixed)) is not None:
            return simpler
    return None


def _proposals(sampler: Sampler, world: World, part: Sort | Term) -> Iterator[World]:
    if isinstance(part, Sort):
        size = world.sizes[part]
        for point in reversed(range(size if size > 1 else 0)):
            values = {x: without_point(v, x.sort, part, point) for x, v in world.values.items()}
            yield World({**world.sizes, part: size - 1}, values)
        return
    value = world.values[part]
    if isinstance(value, Inexact):
        value = sampler.approximate(value)
        if value is not None and (form := _closed_form(value)) is not None:
            yield sampler.with_terms(world, {part: form}).world
    for simpler in sampler.chooser(part, world).simpler(value, part.sort):
        yield sampler.with_value(world, part, simpler)
    if part in sampler.problem.dimensions and isinstance(value, fmpq):
        for place in range(min(int(value.floor()), _MOST_CUTS)):
            yield sampler.with_value(world, part, value - 1, place)


def _closed_form(near: fmpq) -> Term | None:
    return (
        closed_form(float(near), ()) if near and abs(magnitude(near)) < _PLAIN_MAGNITUDE else None
    )


def _jointly(sampler: Sampler, world: World) -> World:
    """Simplify two numbers at once, as when a witness needs them to be close."""
    values = ((x, world.values[x]) for x in sampler.problem.variables)
    numbers = [(x, value) for x, value in values if isinstance(value, fmpq)]
    for x, old in numbers:
        targets = simpler_numbers(old, Interval(sampler.problem.limits[x].whole))[:6]
        for y, other in numbers:
            for new in targets if y is not x else ():
                scaled = [other * new / old] if old else []
                for follower in (other + new - old, *scaled, *targets[:3]):
                    if sampler.work_left <= 0:
                        return world
                    proposal = changed(changed(world, x, new), y, follower)
                    if (simpler := _accepted(sampler, world, proposal, (x, y))) is not None:
                        return simpler
    return world
