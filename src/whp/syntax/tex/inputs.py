r"""The files that a paper names with `\input` and its kin."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from whp.syntax.tex.main_file import main_file, says_it_is_a_part, whole_of
from whp.syntax.tex.projects import project_of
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
_PART_OF_TEX = frozenset(("glyphtounicode", "xy", "xypic", "epsf", "amssym", "pictex", "psfig"))


class Inputs:
    def __init__(self, name: str) -> None:
        """`name` is the main file, or the folder or archive that has it. Raises `InputError`."""
        self._project = project = project_of(name)
        name = main_file(project, name) if name == project.top else name
        self.verbatim = {"verbatim", "verbatim*", "Verbatim", "lstlisting", "minted", "comment"}
        self.verbatim |= {"filecontents", "filecontents*", "BVerbatim", "CCSXML"}
        self.main = File(name, project.read(name))
        self.files = {project.identity(name): self.main}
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
        return self._project.top is None and says_it_is_a_part(self.main.text)

    def whole(self) -> str | None:
        """A file that inputs the main one, from the same folder or one of the two above."""
        return whole_of(self.main.name, self.main.text) if self._project.top is None else None

    def find(self, token: Token, written: str, stream: Stream) -> str | None:
        return next(filter(self._project.has, self._places(token, written, stream)), None)

    def enter(self, token: Token, folder: str, written: str, stream: Stream) -> None:
        """`folder` is the first argument of `\\import` and its kin."""
        if (name := self.find(token, written := os.path.join(folder, written), stream)) is None:
            if os.path.splitext(written)[0] in _PART_OF_TEX:
                return
            self._refuse_outside(token, written, self._places(token, written, stream))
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
        places = self._under(folders, written + ending)
        if (name := next(filter(self._project.has, places), None)) is None:
            self._refuse_outside(token, written, places)
            return None
        return None if self._project.identity(name) in self.files else self._read(name)

    def _places(self, token: Token, written: str, stream: Stream) -> list[str]:
        folders = self._folders.get(stream.lexers[-1].file, self._folders[self.main])
        if token.text in IN_A_FOLDER and not token.text.startswith(r"\sub"):
            folders = folders[::-1]  # its folder is given from the main file's
        return self._under([*folders, os.path.dirname(token.file.name)], f"{written}.tex", written)

    def _under(self, folders: Sequence[str], *spellings: str) -> list[str]:
        """Overleaf also looks at the top of the project, wherever the main file is."""
        folders = [*folders, *filter(None, [self._project.top])]
        return [os.path.normpath(os.path.join(at, each)) for at in folders for each in spellings]

    def _refuse_outside(self, token: Token, written: str, places: Sequence[str]) -> None:
        """By the first place, where TeX would look. The others may be outside for any `..`."""
        if any(map(self._project.is_outside, places[:2])):
            message = f"`{written}` leads outside `{self._project.top}`, so it is not read"
            raise token.fault(message, "copy the file in, or check the main .tex file by its name")

    def _read(self, name: str) -> File:
        if (path := self._project.identity(name)) not in self.files:
            self.files[path] = File(name, self._project.read(name))
        return self.files[path]
