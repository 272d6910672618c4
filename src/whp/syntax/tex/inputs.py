r"""The files that a paper names with `\input` and its kin."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from whp.results.source import InputError
from whp.syntax.parse import is_source, read_source
from whp.syntax.tex.stream import Stream
from whp.syntax.tex.symbols import commands
from whp.syntax.tex.tokens import File, Lexer, Token

MAX_INPUTS = 5_000
MAX_CHARACTERS = 20_000_000  # of all files, each as often as it is read

IN_A_FOLDER = commands("import subimport inputfrom subinputfrom includefrom subincludefrom")
_SUBFILES = commands("subfile subfileinclude")
IF_IT_EXISTS = r"\InputIfFileExists"
INPUTS = IN_A_FOLDER | _SUBFILES | commands("input include includestandalone @input @@input")
PACKAGES = commands("usepackage RequirePackage documentclass LoadClass")
# A command that whp does not know may bring in a part of the paper, if it is named like this.
MAY_INPUT = re.compile(
    r"\\(?!.*(only|graphics|svg|verb|listing|minted|exists))"
    r".*(input|include|import|load|file|ExecuteMetaData).*",
    re.IGNORECASE,
)
_NAMES_ITS_WHOLE = re.compile(
    r"^[^%\n]*\\documentclass\s*\[[^\]\n]*\]\s*\{subfiles\}|^%+ *! *T[eE]X +root\b", re.MULTILINE
)
_INPUT = re.compile(
    rf"(?:{'|'.join(map(re.escape, sorted(INPUTS)))})\*?\s*\{{([^{{}}]*)\}}(?:\{{([^{{}}]*)\}})?"
)
_MOST_NEIGHBOURS = 100  # in each folder that is searched for the paper of a part
_PART_OF_TEX = frozenset(("glyphtounicode", "xy", "xypic", "epsf", "amssym", "pictex", "psfig"))


class Inputs:
    def __init__(self, name: str) -> None:
        self.verbatim = {"verbatim", "verbatim*", "Verbatim", "lstlisting", "minted", "comment"}
        self.verbatim |= {"filecontents", "filecontents*", "BVerbatim", "CCSXML"}
        self.main = File(name, read_source(Path(name)))
        self.files = {os.path.realpath(name): self.main}
        self._folders = {self.main: [os.path.dirname(name)]}  # where each file's inputs are sought
        self._count = 0
        self._size = 0

    def lexer(self, file: File) -> Lexer:
        return Lexer(file, self.verbatim)

    @property
    def are_spent(self) -> bool:
        return self._count > MAX_INPUTS or self._size > MAX_CHARACTERS

    @property
    def says_it_is_a_part(self) -> bool:
        return _NAMES_ITS_WHOLE.search(self.main.text) is not None

    def whole(self) -> str | None:
        """A file that inputs the main one, from the same folder or one of the two above."""
        path = Path(os.path.realpath(self.main.name))
        is_whole = r"\documentclass" in self.main.text and not self.says_it_is_a_part
        folders = [] if is_whole else path.parents[:3]
        near = (sorted(islice(folder.glob("*.tex"), _MOST_NEIGHBOURS)) for folder in folders)
        return next((str(each) for files in near for each in files if _inputs(each, path)), None)

    def find(self, token: Token, written: str, stream: Stream) -> str | None:
        reading = stream.lexers[-1].file
        folders = self._folders.get(reading, self._folders[self.main])
        if token.text in IN_A_FOLDER and not token.text.startswith(r"\sub"):
            folders = folders[::-1]  # its folder is given from the main file's
        return _first([*folders, os.path.dirname(token.file.name)], f"{written}.tex", written)

    def enter(self, token: Token, folder: str, written: str, stream: Stream) -> None:
        """`folder` is the first argument of `\\import` and its kin."""
        if (name := self.find(token, written := os.path.join(folder, written), stream)) is None:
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
        outer = self._folders.get(reading[-1], self._folders[self.main])
        own = [os.path.dirname(name)] * (token.text in IN_A_FOLDER | _SUBFILES)
        self._folders[file] = list(dict.fromkeys([*own, *outer]))
        stream.enter(self.lexer(file))

    def package(self, token: Token, written: str) -> File | None:
        """The author's own, if it has not been read yet."""
        ending = ".cls" if token.text.lower().endswith("class") else ".sty"
        folders = [os.path.dirname(file.name) for file in (self.main, token.file)]
        name = _first(folders, written + ending)
        return None if name is None or os.path.realpath(name) in self.files else self._read(name)

    def _read(self, name: str) -> File:
        if (path := os.path.realpath(name)) not in self.files:
            self.files[path] = File(name, read_source(Path(name)))
        return self.files[path]


def _inputs(paper: Path, part: Path) -> bool:
    try:
        text = read_source(paper) if paper != part and os.path.isfile(paper) else ""
    except InputError:
        return False
    named = (os.path.join(paper.parent, *filter(None, each)) for each in _INPUT.findall(text))
    return any(Path(os.path.normpath(name)) in (part, part.with_suffix("")) for name in named)


def _first(folders: Sequence[str], *spellings: str) -> str | None:
    names = (os.path.join(folder, each) for folder in folders for each in spellings)
    return next((os.path.normpath(name) for name in names if is_source(name)), None)
