"""Writes a user's file whole or not at all, and never over an input or a source."""

from __future__ import annotations

import errno
import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from whp.results.source import InputError, start_of

OTHER_PLACE = "name a place that you may write to"
_TEX = (".tex", ".ltx", ".sty", ".cls", ".bib")
# All of a file that `whp eval` wrote: its notes, then one `tabular` and nothing else.
_OWN_TABLE = re.compile(
    rb"% (rounded |the least |the greatest ).*\n(% .*\n)*"
    rb"\\begin\{tabular\}\{r+\}\n\\hline\n.* \\\\\n\\hline\n(.* \\\\\n)*\\hline\n"
    rb"(\\multicolumn.* \\\\\n)*\\end\{tabular\}\n"
)


def refuse_if_read(file: str | Path, inputs: Iterable[str | Path], fix: str) -> None:
    """Raises `InputError` if the file is one of the inputs, under any name."""
    existing = filter(os.path.exists, inputs)
    if os.path.exists(file) and any(os.path.samefile(file, each) for each in existing):
        raise InputError(start_of(str(file)), "this file is read, so it is not written over", fix)


def refuse_if_source(file: str | Path) -> None:
    """Raises `InputError` for a `.whp` file, or for LaTeX that whp did not write."""
    # A link counts under both its names. Windows drops the dots and spaces at the end of one.
    names = [name.lower().rstrip(". ") for name in (str(file), os.path.realpath(file))]
    if any(name.endswith(".whp") for name in names):
        message = "this is the name of a source file, so nothing is written to it"
    elif any(name.endswith(_TEX) for name in names) and not _may_be_replaced(file):
        message = "this source file is not a table as whp wrote it, so it is not written over"
    else:
        return
    raise InputError(start_of(str(file)), message, "name another file for the output")


def _may_be_replaced(file: str | Path) -> bool:
    if not os.path.isfile(file):
        return True
    try:
        data = Path(file).read_bytes().replace(b"\r\n", b"\n")
    except OSError:
        return False
    return not data or _OWN_TABLE.fullmatch(data) is not None


def write_whole(file: str | Path, content: str | bytes, what: str) -> None:
    """Raises `InputError`, which says that `what` cannot be written. Then the file is as it was."""
    refuse_if_source(file)
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        if os.path.exists(file) and not os.path.isfile(file):  # a pipe or a device
            Path(file).write_bytes(data)
        else:
            _replace(Path(os.path.realpath(file)), data)
    except BrokenPipeError:
        raise
    except OSError as error:
        message = f"{what} cannot be written ({error.strerror})"
        raise InputError(start_of(str(file)), message, OTHER_PLACE) from None


def _replace(path: Path, data: bytes) -> None:
    if path.exists() and not os.access(path, os.W_OK):  # a rename would not ask
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    part = path.with_name(f".whp.{os.getpid()}.part")
    try:
        part.unlink(missing_ok=True)  # a link of that name must not lead the write elsewhere
        with part.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, part)
        part.replace(path)
    finally:
        with suppress(OSError):
            part.unlink()
