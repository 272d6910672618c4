"""Writes the page whole or not at all, and never over an input."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from whp.check.loading import start_of
from whp.results.source import InputError

_OTHER_PLACE = "name a place that you may write to"
_OTHER_NAME = "name another file, such as `report.html`"


def check_destination(file: str, inputs: Iterable[str | Path]) -> None:
    """Raises `InputError`."""
    path, span = Path(os.path.realpath(file)), start_of(file)
    if os.path.exists(path) and any(_is_same(path, each) for each in inputs):
        raise InputError(span, "this file is read, so it is not written over", _OTHER_NAME)
    # `-o *.whp` would otherwise lose the first file, which is then no target.
    if {path.suffix.lower(), Path(file).suffix.lower()} & {".whp", ".tex"}:
        raise InputError(span, "this is the name of a source file, not of a page", _OTHER_NAME)
    if file.endswith(("/", os.sep)) or (os.path.lexists(path) and not os.path.isfile(path)):
        raise InputError(span, "this is not an ordinary file", _OTHER_NAME)
    if not os.path.isdir(path.parent):
        raise InputError(span, "the folder of this file does not exist", "make it first")
    if not all(os.access(each, os.W_OK) for each in (path.parent, path) if os.path.exists(each)):
        raise InputError(span, "you may not write to this file", _OTHER_PLACE)


def _is_same(path: Path, other: str | Path) -> bool:
    return os.path.exists(other) and os.path.samefile(path, other)


def write(file: str, page: str) -> None:
    """Raises `InputError`, and then an earlier page is as it was."""
    path = Path(os.path.realpath(file))
    part = path.with_name(f".whp-report.{os.getpid()}.part")
    try:
        with part.open("wb") as stream:
            stream.write(page.encode(errors="backslashreplace"))
            stream.flush()
            os.fsync(stream.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, part)
        part.replace(path)
    except OSError as error:
        message = f"the report cannot be written ({error.strerror})"
        raise InputError(start_of(file), message, _OTHER_PLACE) from None
    finally:
        with suppress(OSError):
            part.unlink()
