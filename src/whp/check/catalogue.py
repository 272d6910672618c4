"""Looks things up in the library without checking them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from whp.check.loading import Loader, Ref, did_you_mean, start_of
from whp.elaborate.excerpt import theorem_text
from whp.elaborate.module import Module
from whp.results.reports import Listed
from whp.results.source import InputError
from whp.syntax import tree


def search(loader: Loader, word: str) -> list[Listed]:
    """The library's theorems with the word in their name, title or text, whatever its case."""
    found = []
    for path in loader.load_library():
        file = loader.modules.sources[path].tree
        for theorem, lent in _theorems(file.items, ()):
            if word.casefold() in theorem_text(file.text, theorem, lent).casefold():
                heading = loader.modules.heading(Ref(path, theorem.heading.name.text))
                found.append(Listed(heading.kind, heading.name, heading.title, heading.span))
    return found


def standalone(loader: Loader, name: str) -> str | None:
    """A theorem or a definition of the library, as a file. Errors go to `loader`."""
    owners: dict[str, Module] = {}
    for path in loader.load_library():
        module = loader.modules[path]
        names = (*module.definitions, *(heading.name for heading in module.headings))
        owners |= dict.fromkeys(names, module)
    try:
        if name not in owners:
            fix = did_you_mean(name, list(owners)) or "see `whp list`"
            raise InputError(start_of(name), "the library has nothing of this name", fix)
        return owners[name].standalone(name)
    except InputError as error:
        loader.errors.append(error)
        return None


def _theorems(
    items: Sequence[tree.Define | tree.Theorem | tree.Context], lent: tuple[tree.Premise, ...]
) -> Iterator[tuple[tree.Theorem, tuple[tree.Premise, ...]]]:
    """Each theorem, with the premises that its contexts open with."""
    for item in items:
        if isinstance(item, tree.Theorem):
            yield item, lent
        elif isinstance(item, tree.Context):
            yield from _theorems(item.items, (*lent, *item.premises))
