"""A problem about random variables on one choice of outcomes, and the way back to its worlds."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, reduce
from itertools import product
from math import prod

from flint import fmpq

from whp.evaluate.certify import data_of, instance
from whp.evaluate.evaluator import Evaluator
from whp.evaluate.measures import atoms, merged
from whp.evaluate.reals import ZERO
from whp.evaluate.symmetry import reads_history
from whp.evaluate.values import Exhausted, Law, Table, Unknown, Value, World, decided, require
from whp.numeric.algebra import folded, function_of
from whp.numeric.outcomes.lowering import Lowering, Source, joined
from whp.numeric.outcomes.members import Members, is_a_type, is_family
from whp.numeric.worlds.choices import can_be_shown
from whp.numeric.worlds.problem import Problem
from whp.numeric.worlds.restriction import spelled, table
from whp.terms.build import TRUE, add, eq, if_, op
from whp.terms.outcomes import CHANCE, OUTCOME, OUTCOMES
from whp.terms.sorts import REAL, Sort, TermError
from whp.terms.term import Term, replace_spaces, substitute, var

_WORK = 1_000_000
_MOST_DRAWS, _MOST_OUTCOMES, _MOST_HISTORIES = 1024, 256, 1100


class Model:
    """An outcome is a draw from each source, and each random variable a term in those draws."""

    def __init__(
        self,
        original: Problem,
        sources: Sequence[Source],
        values: Mapping[Term, Term],
        needs: Sequence[Term] = (),
        is_searched: bool = True,
    ) -> None:
        """`needs` are the conditions on its new variables."""
        self.original, self.sources, self.values = original, sources, values
        self._needs, self.members = needs, Members.of(original)
        self.lowering = Lowering(sources, values, self.members.last, is_searched)
        self._drawn = self.lowering.drawn if OUTCOME in original.declared else []

    @cached_property
    def variables(self) -> list[Term]:
        terms = (*self.values.values(), *(law for _, law in self.sources), self.members.last)
        used = {x for term in terms for x in term.free} - {x for x, _ in self.sources}
        new = sorted(used.difference(self.original.variables), key=lambda x: (x.sort.kind, x.data))
        old = [x for x in self.original.variables if OUTCOMES not in x.spaces]
        # A premise is mended by its last variable, so a function that bounds the others is tight.
        last = [x for x in old if x.sort.kind == "fn" and self.lowering.is_searched]
        return [*(x for x in old if x not in last), *new, *last, *(x for x, _ in self._drawn)]

    def law_of(self, x: Term) -> Term:
        """Of a random variable that is one draw, or of each member of a family of draws."""
        law = next(law for point, law in self.sources if point in self.values[x].free)
        return law.args[0] if is_family(x.sort) else law

    @cached_property
    def problem(self) -> Problem:
        """Raises `TermError` if something has no translation."""
        said = (*self.members.needs, *self.original.premises)
        premises = [eq(op("len", x), law.args[1]) for x, law in self._drawn if law.op == "draws"]
        premises += [*self._needs, *map(self.lowering.assumed, said)]
        premises = [each for each in premises if each is not TRUE]
        return Problem(self.variables, premises, self.lowering.of(self.original.goal))

    def worlds(self, found: World) -> Iterator[World]:
        """Of the original problem: tables if the outcomes are few, and else terms."""
        try:
            tables = _Tables(self, found, self._drawn)
        except (Unknown, Exhausted, TermError):
            with suppress(Unknown, TermError):
                yield self._in_terms(found)
            return
        for rest in ("steady", "repeated", "nothing")[: 3 if self.members.are_endless else 1]:
            with suppress(Unknown, Exhausted, TermError):
                yield tables.world(rest)

    def _in_its_type(self, x: Term, value: Term) -> Term:
        """A type holds at every outcome, and a draw may leave it on a null set."""
        typed = (p for p in self.original.premises if is_a_type(p) and p.args[0].of is OUTCOMES)
        guard = next((p.args[0] for p in typed if x in p.free), None)
        limits = self.original.limits[x]
        ends = [
            end + step
            for side, step in ((limits.lows, 1), (limits.highs, -1))
            for end, _ in side[:1]
        ]
        if guard is None or value.sort is not REAL or not ends:
            return value
        fits = substitute(guard(OUTCOME), {x: function_of([OUTCOME], value)})
        return if_(fits, value, folded(add(*ends) / len(ends)))

    def _in_terms(self, found: World) -> World:
        (x, law), parts = joined(self.sources, lambda sort: var("#outcome", sort))
        require(
            x.sort.spaces <= set(self.original.spaces) and OUTCOME not in self.original.declared
        )
        within = {y: self._in_its_type(y, value) for y, value in self.values.items()}
        terms = {y: function_of([x], substitute(value, parts)) for y, value in within.items()}
        terms[CHANCE], sorts, put = law, {OUTCOMES: x.sort}, dict[Term, Term]()
        values = {y: found.values[y] for y in self.original.variables if y not in terms}
        for y in {y for term in terms.values() for y in term.free}:
            value, named = found.values[y], dict[Term, Value]()
            if isinstance(value, Term) or y not in values:
                put[y] = value if isinstance(value, Term) else spelled(value, y, [], named)
                require(not named and put[y].free <= values.keys())
        for y, term in terms.items():
            is_plain = term.free.isdisjoint(put)  # then it stays as an assumption wrote it
            values[replace_spaces(y, sorts)] = term if is_plain else folded(substitute(term, put))
        sizes = {space: found.sizes[space] for space in self.original.spaces if space not in sorts}
        return World(sizes, values, {**found.sorts, **sorts})


class _Tables:
    """Raises `Unknown` unless the outcomes can be listed."""

    def __init__(self, model: Model, found: World, drawn: list[Source]) -> None:
        self._model, self._members, self._found = model, model.members, found
        self._ev = ev = Evaluator(data_of(found), _WORK)
        self._last = int(ev.as_whole(self._value(model.members.last)))
        laws = [atoms(self._value(law)) for _, law in model.sources]
        require(prod(map(len, laws)) <= _MOST_DRAWS)
        points = [point for point, _ in model.sources]
        self._functions = [self._value(function_of(points, x)) for x in model.values.values()]
        outcomes = (zip(*draws, strict=True) for draws in product(*laws))
        # Outcomes that no random variable tells apart are one.
        self._rows = merged(ev, ((self._row(at), ev.multiply(ws)) for at, ws in outcomes)).atoms
        require(len(self._rows) <= _MOST_OUTCOMES)
        self._drawn = None
        if OUTCOME in model.original.declared:
            self._drawn = self._row([found.values[point] for point, _ in drawn])

    def _value(self, term: Term) -> Value:
        return self._ev.value(instance(term, self._found))

    def _keys(self, sort: Sort) -> list[Value]:
        if sort is REAL:
            return list(map(fmpq, range(self._members.first, max(self._last, 1) + 1)))
        return list(decided(self._ev.inhabitants(sort)))

    def _row(self, draws: Sequence[Value]) -> tuple[Value, ...]:
        values = (reduce(self._ev.apply, draws, f) for f in self._functions)
        return tuple(map(self._cells, values, (x.sort for x in self._model.values.values())))

    def _cells(self, value: Value, sort: Sort) -> Value:
        """A family is the tuple of its members."""
        if sort.kind != "fn":
            require(can_be_shown(value))
            return value
        keys = self._keys(sort.args[0])
        return tuple(self._cells(self._ev.apply(value, key), sort.args[1]) for key in keys)

    def world(self, rest: str) -> World:
        """Past the last member, a family is `steady` at its mean, `repeated`, or 0."""
        rows, weights = zip(*self._rows, strict=True)
        original, found = self._model.original, self._found
        known = {*self._model.variables, *original.variables}
        values = {x: v for x, v in found.values.items() if x not in known}
        values |= {x: found.values[x] for x in original.variables if OUTCOMES not in x.spaces}
        if self._members.are_endless and rest != "repeated":
            values |= {f: self._stopped(f) for f in original.variables if reads_history(f)}
        for (x, value), column in zip(
            self._model.values.items(), zip(*rows, strict=True), strict=True
        ):
            cells = self._tabulated(column, value.sort, weights, rest)
            values[x] = Table(dict(enumerate(cells)), cells[0])
        values[CHANCE] = Law(tuple(enumerate(weights)))
        # An outcome that the prover has fixed is no part of the model, so any will do.
        values |= {x: 0 for x in original.variables if x.sort is OUTCOMES}
        if self._drawn is not None:
            require(self._drawn in rows)
            values[OUTCOME] = rows.index(self._drawn)
        require(all(x in values for x in original.variables))
        sizes = {space: found.sizes.get(space, 1) for space in original.spaces}
        return World({**sizes, OUTCOMES: len(rows)}, values, found.sorts)

    def _tabulated(
        self, column: Sequence[Value], sort: Sort, weights: Sequence[Value], rest: str
    ) -> list[Value]:
        if sort.kind != "fn":
            return list(column)
        keys, result = self._keys(sort.args[0]), sort.args[1]
        members = [
            self._tabulated(each, result, weights, rest) for each in zip(*column, strict=True)
        ]
        others = members[-1] if rest == "repeated" else [members[-1][0]] * len(column)
        if result is REAL and rest != "repeated" and self._members.are_endless:
            mean = self._ev.add(map(self._ev.multiply, zip(members[-1], weights, strict=True)))
            others = [mean if rest == "steady" else ZERO] * len(column)
        rows = zip(zip(*members, strict=True), others, strict=True)
        return [Table(dict(zip(keys, row, strict=True)), other) for row, other in rows]

    def _stopped(self, f: Term) -> Value:
        """A function of the history that is 0 once the rounds that were searched are over."""
        items = self._ev.inhabitants(f.sort.args[0].args[0])
        if not items or f.sort.args[1] is not REAL or len(items) ** self._last > _MOST_HISTORIES:
            return self._found.values[f]
        keys = (key for size in range(self._last + 1) for key in product(items, repeat=size))
        function = self._value(f)
        return table({key: self._ev.apply(function, key) for key in keys}, ZERO)
