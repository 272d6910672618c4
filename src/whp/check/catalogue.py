"""Looks things up in the library without checking them."""

from __future__ import annotations

from whp.check.loading import Loader, start_of
from whp.elaborate.excerpt import theorem_text
from whp.elaborate.module import Module
from whp.results.listings import Listed
from whp.results.source import InputError, did_you_mean


def search(loader: Loader, word: str) -> list[Listed]:
    """The library's theorems with the word in their name, title or text, whatever its case."""
    found = []
    for path in loader.load_library():
        module = loader.modules[path]
        for heading in module.headings:
            text = theorem_text(module.contents.lines, module.entry(heading.name))
            if word.casefold() in text.casefold():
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
