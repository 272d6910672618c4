"""Where a page may be written. This is asked before the long run."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from whp.results.source import InputError, start_of
from whp.workbench.output import OTHER_PLACE, refuse_if_read

_OTHER_NAME = "name another file, such as `report.html`"


def check_destination(file: str, inputs: Iterable[str | Path]) -> None:
    """Raises `InputError`."""
    path, span = Path(os.path.realpath(file)), start_of(file)
    refuse_if_read(file, inputs, _OTHER_NAME)
    # `-o *.whp` would otherwise lose the first file, which is then no target.
    if {path.suffix.lower(), Path(file).suffix.lower()} & {".whp", ".tex"}:
        raise InputError(span, "this is the name of a source file, not of a page", _OTHER_NAME)
    if file.endswith(("/", os.sep)) or (os.path.lexists(path) and not os.path.isfile(path)):
        raise InputError(span, "this is not an ordinary file", _OTHER_NAME)
    if not os.path.isdir(path.parent):
        raise InputError(span, "the folder of this file does not exist", "make it first")
    if not all(os.access(each, os.W_OK) for each in (path.parent, path) if os.path.exists(each)):
        raise InputError(span, "you may not write to this file", OTHER_PLACE)
