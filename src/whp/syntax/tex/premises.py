"""The declarations and assumptions between two resets, and which of them bear on a chain."""

from __future__ import annotations

from bisect import bisect
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile

from whp.results.source import Span
from whp.syntax.tex.names import Name

_FEW = 24  # a chain that is linked to more premises is first tried with the nearest
_NEAR = 4  # premises for each name of a chain
_ENDS = 3  # of the many premises on one name, this many of the first and of the last are near


@dataclass(slots=True, eq=False)
class Premise:
    text: str  # a line of the `.whp` language
    span: Span
    uses: Mapping[str, Name]
    declares: Name | None = None
    is_unknown: bool = False
    order: int = 0


class Premises:
    """Nothing is ever removed, so the state at any earlier display can still be read."""

    def __init__(self) -> None:
        self.lets: dict[str, list[Premise]] = defaultdict(list)  # by name; the last one holds
        self.users: dict[str, list[Premise]] = defaultdict(list)  # "" for those that use no name
        self.bounds: dict[str, list[Premise]] = defaultdict(list)  # that use one name alone
        self._count = 0
        self._last_seen = 0
        self._era = object()

    def add(self, premise: Premise) -> None:
        self._count += 1
        premise.order = self._count
        if name := premise.declares:
            lets, users = self.lets[name.key], self.users[name.key]
            if (lets and lets[-1].uses) or (users and users[0].order <= self._last_seen):
                self._era = object()
            lets.append(premise)
        for key in premise.uses or ([] if name else [""]):
            self.users[key].append(premise)
            if len(premise.uses) == 1:
                self.bounds[key].append(premise)

    def constrains(self, key: str) -> bool:
        return View(self, self._count, self._era).constrains(key)

    def view(self) -> View:
        self._last_seen = self._count
        return View(self, self._count, self._era)


@dataclass(frozen=True, slots=True)
class Linked:
    names: dict[str, Name]
    premises: list[Premise]

    def names_with(self, names: Mapping[str, Name]) -> list[Name]:
        """These, and those that the premises link to them."""
        neighbours = defaultdict(list)
        for premise in self.premises:
            keys = [*premise.uses, *([premise.declares.key] if premise.declares else [])]
            for key in keys:
                neighbours[key].append(keys)
        reached, pending = dict.fromkeys(names), list(names)
        while pending:
            new = (key for keys in neighbours[pending.pop()] for key in keys if key not in reached)
            for key in new:
                reached[key] = None
                pending.append(key)
        return [self.names[key] for key in reached]


@dataclass(frozen=True, slots=True)
class View:
    """The premises at one place in the paper."""

    all: Premises
    count: int
    era: object  # a later view of the same era only adds to what this one says

    def let(self, key: str) -> Premise | None:
        lets = self.all.lets[key]
        at = self._end(lets)
        return lets[at - 1] if at else None

    def constrains(self, key: str) -> bool:
        return any(self._users(key))

    def linked(self, names: Mapping[str, Name]) -> Linked:
        """The names and the premises that a run of premises links to these names."""
        return self._gathered(names, self._users, None)

    def are_few(self, names: Mapping[str, Name]) -> bool:
        return len(self._gathered(names, self._users, _FEW + 1).premises) <= _FEW

    def nearest(self, names: Mapping[str, Name]) -> Linked:
        """A few of those, in a time that does not grow with the paper."""
        rare_first = sorted(names, key=lambda key: self._end(self.all.users[key]))
        most = _NEAR * (len(names) + 1)
        return self._gathered({key: names[key] for key in rare_first}, self._some_users, most)

    def _end(self, premises: list[Premise]) -> int:
        return bisect(premises, self.count, key=lambda premise: premise.order)

    def _holds(self, premise: Premise) -> bool:
        return premise.declares is None or self.let(premise.declares.key) is premise

    def _users(self, key: str) -> Iterator[Premise]:
        earlier = takewhile(lambda premise: premise.order <= self.count, self.all.users[key])
        return filter(self._holds, earlier)

    def _some_users(self, key: str) -> Iterator[Premise]:
        for premises in (self.all.bounds[key], self.all.users[key]):
            end = self._end(premises)
            ends = [*premises[max(end - _ENDS, 0) : end], *premises[: min(_ENDS, end)]]
            yield from filter(self._holds, ends)

    def _gathered(
        self, names: Mapping[str, Name], users: Callable[[str], Iterable[Premise]], most: int | None
    ) -> Linked:
        """Each name that is reached keeps its declaration, however many premises there are."""
        reached, pending = dict(names), deque([*names, ""])
        found: set[Premise] = set()

        def take(premise: Premise) -> None:
            found.add(premise)
            own = {premise.declares.key: premise.declares} if premise.declares else {}
            new = {key: name for key, name in {**premise.uses, **own}.items() if key not in reached}
            reached.update(new)
            pending.extend(new)

        while pending:
            if let := self.let(key := pending.popleft()):
                take(let)
            for premise in users(key):
                if most is not None and len(found) >= most:
                    break
                take(premise)
        ordered = self._in_order(sorted(found, key=lambda premise: premise.order), set())
        return Linked(reached, list(ordered))

    def _in_order(self, premises: Iterable[Premise], done: set[Premise]) -> Iterator[Premise]:
        """A name may be declared after a premise has used it."""
        for premise in premises:
            if premise not in done:
                done.add(premise)
                yield from self._in_order(filter(None, map(self.let, premise.uses)), done)
                yield premise
