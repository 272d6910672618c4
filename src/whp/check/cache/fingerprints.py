"""Hashes that change whenever the meaning of a text may have changed.

They are taken from the text, without its comments, blank lines and indentation. Every word counts
as a use of the define and of the lemma that it could name, so nothing has to be elaborated.
"""

from __future__ import annotations

import hashlib
import os
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import ClassVar
from weakref import WeakKeyDictionary

import flint

from whp.check.cache.folder import digest
from whp.check.files.loading import Imports, Modules, Ref
from whp.elaborate.module import Module
from whp.results.source import Span
from whp.syntax.contents import DefineEntry, TheoremEntry
from whp.syntax.tokens import code_in, words_in


@cache
def of_whp() -> str:
    """Its own source, and the versions of what it trusts."""
    package = Path(__file__).parents[2]
    files = {}
    for folder, inner, names in os.walk(package):
        inner[:] = set(inner) - {"__pycache__", "derivations"}
        for path in (Path(folder, name) for name in names if not name.startswith(".")):
            files[str(path.relative_to(package))] = hashlib.sha256(path.read_bytes()).hexdigest()
    return digest(sorted(files.items()), flint.__version__, sys.version)


class Fingerprints:
    # They last as long as their module, and the library's may serve many runs.
    _files: ClassVar[WeakKeyDictionary[Module, str]] = WeakKeyDictionary()
    _statements: ClassVar[WeakKeyDictionary[Module, dict[str, str]]] = WeakKeyDictionary()
    _defines: ClassVar[WeakKeyDictionary[Module, dict[DefineEntry, str]]] = WeakKeyDictionary()
    _routine: ClassVar[WeakKeyDictionary[Imports, str]] = WeakKeyDictionary()

    def __init__(self, modules: Modules) -> None:
        self._modules = modules

    def file(self, path: Path) -> str:
        """With all that it imports."""
        if (module := self._modules[path]) not in self._files:
            source = self._modules.sources[path]
            lines = source.contents.lines
            code = _code(module, [Span("", 1, 1, len(lines), len(lines[-1]) + 1)])
            self._files[module] = digest(code, list(map(self.file, source.imports)))
        return self._files[module]

    def statement(self, ref: Ref) -> str:
        """With its context and its defines: all that a user of the theorem sees of it."""
        module = self._modules[ref.path]
        if ref.name not in (known := self._statements.setdefault(module, {})):
            entry = module.entry(ref.name)
            code = _code(module, (*entry.lent, entry.statement))
            defines = self._defines_in(words_in(code), module, entry)
            known[ref.name] = digest(code, defines, entry.has_proof)
        return known[ref.name]

    def theorem(self, ref: Ref) -> str:
        """With its proof, and the statements of the lemmas that it names or gets unasked."""
        module = self._modules[ref.path]
        entry = module.entry(ref.name)
        code = _code(module, (*entry.lent, entry.span))
        words = words_in(code)
        named = filter(None, (self._modules.resolve(word, ref) for word in words))
        return digest(
            code,
            self._defines_in(words, module, entry),
            list(map(self.statement, named)),
            self._routine_in(self._modules.imports(ref.path)),
            list(map(self.statement, self._modules.routine_above(ref))),
        )

    def _routine_in(self, imports: Imports) -> str:
        if imports not in self._routine:
            self._routine[imports] = digest(list(map(self.statement, imports.routine)))
        return self._routine[imports]

    def _defines_in(
        self, words: Iterable[str], module: Module, entry: TheoremEntry | DefineEntry
    ) -> list[str]:
        found = filter(None, (module.resolve_define(word, entry) for word in words))
        return [self._defines_of(owner)[define] for owner, define in found]

    def _defines_of(self, module: Module) -> dict[DefineEntry, str]:
        if module not in self._defines:
            # Going in the order of the file keeps a long chain of defines off the stack.
            table = self._defines[module] = {}
            for entry in module.contents.entries:
                if isinstance(entry, DefineEntry):
                    code = _code(module, [entry.span])
                    table[entry] = digest(code, self._defines_in(words_in(code), module, entry))
        return self._defines[module]


def _code(module: Module, spans: Iterable[Span]) -> str:
    lines = (line.strip() for span in spans for line in code_in(module.contents.lines, span))
    return "\n".join(filter(None, lines))
