r"""The files that a paper names with `\input` and its kin."""

from __future__ import annotations

import os
from pathlib import Path

from whp.syntax.parse import is_source, read_source
from whp.syntax.tex.stream import Stream
from whp.syntax.tex.symbols import commands
from whp.syntax.tex.tokens import File, Lexer, Token

MAX_INPUTS = 5_000
MAX_CHARACTERS = 20_000_000  # of all files, each as often as it is read

INPUTS = commands("input include subfile import subimport")
PACKAGES = commands("usepackage RequirePackage documentclass")
_PART_OF_TEX = frozenset(("glyphtounicode", "xy", "xypic", "epsf", "amssym", "pictex", "psfig"))


class Inputs:
    def __init__(self, name: str) -> None:
        self.verbatim = {"verbatim", "verbatim*", "Verbatim", "lstlisting", "minted", "comment"}
        self.verbatim |= {"filecontents", "filecontents*", "BVerbatim", "CCSXML"}
        self.main = File(name, read_source(Path(name)))
        self.files = {os.path.realpath(name): self.main}
        self._count = 0
        self._size = 0

    def lexer(self, file: File) -> Lexer:
        return Lexer(file, self.verbatim)

    @property
    def are_spent(self) -> bool:
        return self._count > MAX_INPUTS or self._size > MAX_CHARACTERS

    def enter(self, token: Token, written: str, stream: Stream) -> None:
        if (name := self._find(token, f"{written}.tex", written)) is None:
            if os.path.splitext(written)[0] in _PART_OF_TEX:
                return
            fix = "the path starts from the main file's folder"
            raise token.fault(f"there is no file `{written}` to read", fix)
        file = self._read(name)
        reading = [lexer.file for lexer in stream.lexers]
        if file in reading:
            ring = " -> ".join(each.name for each in [*reading[reading.index(file) :], file])
            raise token.fault(f"this file inputs itself: {ring}", f"remove this `{token.text}`")
        self._count += 1
        self._size += len(file.text)
        if self.are_spent:
            message = f"a paper may input {MAX_INPUTS:,} files and {MAX_CHARACTERS:,} characters"
            raise token.fault(message, "check its parts one by one")
        stream.enter(self.lexer(file))

    def package(self, token: Token, written: str) -> File | None:
        """The author's own, if it has not been read yet."""
        name = self._find(token, written + (".cls" if token.text == r"\documentclass" else ".sty"))
        return None if name is None or os.path.realpath(name) in self.files else self._read(name)

    def _find(self, token: Token, *spellings: str) -> str | None:
        folders = (os.path.dirname(file.name) for file in (self.main, token.file))
        names = (os.path.join(folder, each) for folder in folders for each in spellings)
        return next((os.path.normpath(name) for name in names if is_source(name)), None)

    def _read(self, name: str) -> File:
        if (path := os.path.realpath(name)) not in self.files:
            self.files[path] = File(name, read_source(Path(name)))
        return self.files[path]
