"""Where a paper's files are read from: anywhere, or only from a folder or an archive.

A file of an archive is named as if the archive were a folder, as in `paper.zip/intro.tex`.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from whp.results.source import InputError, did_you_mean, start_of
from whp.syntax.decoding import decoded
from whp.syntax.parse import is_source, read_source
from whp.syntax.tex.archives import is_archive, leads_outside, unpacked

TEX = (".tex", ".ltx")
_MOST_LINKS = 8


class Project:
    """A file that is named by itself may input any other, as it may in TeX."""

    top: str | None = None

    def names(self) -> Iterator[str]:
        """Of the files that may be the main one."""
        return iter(())

    def is_outside(self, name: str) -> bool:
        return False

    def has(self, name: str) -> bool:
        return not self.is_outside(name) and is_source(name)

    def identity(self, name: str) -> str:
        """The same for all the names of one file."""
        return os.path.realpath(name)

    def read(self, name: str) -> str:
        """Raises `InputError`."""
        return read_source(Path(name))


class _Folder(Project):
    top: str

    def __init__(self, top: str) -> None:
        self.top = top

    def names(self) -> Iterator[str]:
        return filter(self.has, tex_under(self.top))

    def is_outside(self, name: str) -> bool:
        return not Path(self.identity(name)).is_relative_to(self.identity(self.top))


class _Archive(Project):
    top: str

    def __init__(self, top: str) -> None:
        is_source(top)  # for `--watch`
        self.top = top
        self._held = unpacked(top)

    def names(self) -> Iterator[str]:
        for path in sorted(self._held.files):
            is_hidden = any(part.startswith(".") for part in path.split("/"))
            if path == "." or (path.lower().endswith(TEX) and not is_hidden):
                yield os.path.normpath(os.path.join(self.top, path))

    def is_outside(self, name: str) -> bool:
        return leads_outside(self.identity(name))

    def has(self, name: str) -> bool:
        return self.identity(name) in self._held.files

    def identity(self, name: str) -> str:
        try:
            path = Path(os.path.relpath(name, self.top)).as_posix()
        except ValueError:  # it is on another drive
            return os.pardir
        for _ in range(_MOST_LINKS):
            path = self._held.links.get(path, path)
        return path

    def read(self, name: str) -> str:
        if not self.has(name):
            fix = did_you_mean(name, self.names()) or "name the archive alone"
            raise InputError(start_of(name), "the archive has no such file", fix)
        return decoded(self._held.files[self.identity(name)], name)


def project_of(name: str) -> Project:
    """Of a folder, an archive, or a file in or outside an archive. Raises `InputError`."""
    if os.path.isdir(name):
        return _Folder(name)
    if is_archive(name):
        return _Archive(name)
    archive = next(filter(is_archive, map(str, Path(name).parents)), None)
    return Project() if archive is None else _Archive(archive)


def tex_under(top: str) -> Iterator[str]:
    """Outside hidden folders."""
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(name for name in inner if not name.startswith("."))
        wanted = (name for name in names if name.lower().endswith(TEX) and name[0] != ".")
        yield from (os.path.normpath(os.path.join(folder, name)) for name in sorted(wanted))
