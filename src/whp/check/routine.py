"""Lists the routine lemmas before a theorem. Theorems that have the same ones share the list."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial

from whp.check.files.loading import Modules, Ref
from whp.check.session import Entry, Lemma
from whp.gate.lemmas import Standing


class RoutineSupply:
    def __init__(self, modules: Modules, presumed: Container[Ref]) -> None:
        self._modules = modules
        self._presumed = presumed
        self._last: tuple[object, Sequence[Entry]] = None, ()

    def entries(
        self, ref: Ref, standings: Mapping[Ref, Standing], lemma: Callable[[Ref], Lemma | str]
    ) -> Sequence[Entry]:
        """`lemma` must go by `standings`, and else take the presumed lemmas as proved."""
        modules = self._modules
        news = {
            each: standing
            for each, standing in standings.items()
            if modules.heading(each).routine and (standing != () or each not in self._presumed)
        }
        key = modules.imports(ref.path), modules.routine_above(ref), news
        if key != self._last[0]:
            self._last = key, [self._entry(each, lemma) for each in modules.routine_before(ref)]
        return self._last[1]

    def _entry(self, ref: Ref, lemma: Callable[[Ref], Lemma | str]) -> Entry:
        load = partial(_established, lemma, ref)
        return Entry(ref.name, self._modules.operators(ref), load, self._modules.needs(ref))


def _established(lemma: Callable[[Ref], Lemma | str], ref: Ref) -> Lemma | None:
    found = lemma(ref)
    return found if isinstance(found, Lemma) and not found.is_open else None
