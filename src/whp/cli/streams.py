"""The standard streams, set up alike on every system."""

from __future__ import annotations

import errno
import io
import os
import sys
from contextlib import suppress


def prepare() -> None:
    """Makes redirected output UTF-8, and a short write an error. Raises `OSError`."""
    if sys.stderr is None:
        sys.stderr = io.StringIO()
    if sys.stdout is None:
        raise OSError(errno.EBADF, "the standard output is closed")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Under PYTHONUNBUFFERED nothing looks at how much of a write the system took.
    out = sys.__stdout__
    if out is not None and isinstance(out.buffer, io.FileIO) and out is sys.stdout:
        whole = io.BufferedWriter(io.FileIO(out.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(whole, out.encoding, out.errors, line_buffering=True)


def drop_what_is_stuck() -> None:
    """Python flushes again as it exits, and would complain."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            with suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
