"""The files of a zip, tar or gzip archive. They are held in memory, and never written."""

from __future__ import annotations

import io
import os
import posixpath
import re
import stat
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import IO, TYPE_CHECKING, NamedTuple

from whp.results.source import InputError, start_of

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

MAX_BYTES = 256 << 20  # packed, and unpacked
MAX_ENTRIES = 10_000

_ZIP, _GZIP = (b"PK\x03\x04", b"PK\x05\x06"), b"\x1f\x8b"
_ZIP_ENTRY = b"PK\x01\x02"
_ENDINGS = (".zip", ".tar", ".tgz", ".gz")
_PICTURES = (".pdf", ".png", ".jpg", ".jpeg", ".eps", ".ps", ".svg", ".gif", ".tif", ".tiff")
_UNPACK = "unpack it, and name its main .tex file"


@dataclass(slots=True)
class Unpacked:
    """By their paths from the top. The one file of a bare gzip has the path `.`."""

    files: dict[str, bytes] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)  # these may lead outside


class _Entry(NamedTuple):
    path: str
    size: int = 0
    open: Callable[[], IO[bytes] | None] | None = None
    link: str | None = None


def is_archive(name: str) -> bool:
    """arXiv's may have no ending, so the first bytes count too."""
    if name.lower().endswith((".whp", ".tex", ".ltx")) or not os.path.isfile(name):
        return False
    try:
        with open(name, "rb") as stream:
            start = stream.read(512)
    except OSError:
        return False
    return name.lower().endswith(_ENDINGS) or start.startswith((*_ZIP, _GZIP)) or _is_tar(start)


def leads_outside(path: str) -> bool:
    """Of a path from the top, with no `.` or `..` that could be left out."""
    return re.match(r"/|[A-Za-z]:|\.\.(/|$)", path) is not None


def unpacked(name: str) -> Unpacked:
    """Raises `InputError`."""
    from gzip import GzipFile
    from tarfile import TarError
    from zipfile import BadZipFile

    try:
        with open(name, "rb") as stream:
            is_packed = stream.peek(2).startswith(_GZIP)
            data = (GzipFile(fileobj=stream) if is_packed else stream).read(MAX_BYTES + 1)
        _check_size(name, len(data))
        if data.startswith(_ZIP):
            _check_count(name, data.count(_ZIP_ENTRY))  # before the library lists them all
            return _gathered(name, _of_zip(data))
        if _is_tar(data) or (is_packed and b"\0" in data[:512]):
            return _gathered(name, _of_tar(data))
        if is_packed:
            return Unpacked({".": data})
        why = "it is not a zip, tar or gzip file"
    except (OSError, EOFError, ValueError, RuntimeError, zlib.error, TarError, BadZipFile) as error:
        why = "it is damaged or cut short" if isinstance(error, EOFError) else str(error)
    fix = f"download it again, or {_UNPACK}"
    raise InputError(start_of(name), f"this archive cannot be read ({why})", fix)


def _gathered(name: str, entries: Iterator[_Entry]) -> Unpacked:
    found, size = Unpacked(), 0
    for count, entry in enumerate(entries, 1):
        _check_count(name, count)
        if leads_outside(path := posixpath.normpath(entry.path.replace("\\", "/"))):
            message = f"this archive has a path that leads outside it: `{entry.path}`"
            raise InputError(start_of(name), message, "pack it again from the paper's folder")
        if entry.link is not None:
            found.links[path] = posixpath.normpath(entry.link)
        elif entry.open and not path.lower().endswith(_PICTURES):
            _check_size(name, size := size + abs(entry.size))
            if stream := entry.open():
                found.files[path] = stream.read(abs(entry.size))
    return found


def _of_tar(data: bytes) -> Iterator[_Entry]:
    import tarfile

    with tarfile.open(fileobj=io.BytesIO(data), mode="r:", errors="replace") as tar:
        for each in tar:
            if each.issym() or each.islnk():
                start = posixpath.dirname(each.name) if each.issym() else ""
                yield _Entry(each.name, link=posixpath.join(start, each.linkname))
            else:
                opener = partial(tar.extractfile, each) if each.isfile() else None
                yield _Entry(each.name, each.size, opener)


def _of_zip(data: bytes) -> Iterator[_Entry]:
    from zipfile import ZipFile

    with ZipFile(io.BytesIO(data)) as archive:
        for each in archive.infolist():
            if stat.S_ISLNK(each.external_attr >> 16):
                target = _opened(archive, each).read(4096).decode(errors="replace")
                start = posixpath.dirname(each.filename)
                yield _Entry(each.filename, link=posixpath.join(start, target))
            else:
                opener = None if each.filename.endswith("/") else partial(_opened, archive, each)
                yield _Entry(each.filename, each.file_size, opener)


def _opened(archive: ZipFile, entry: ZipInfo) -> IO[bytes]:
    from zipfile import ZIP_DEFLATED, ZIP_STORED

    if entry.flag_bits & 1:
        raise ValueError("it has a password")
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the others unpack with no bound
        raise ValueError("it is packed by an unusual method")
    return archive.open(entry)


def _is_tar(data: bytes) -> bool:
    return data[257:263] in (b"ustar\0", b"ustar ") and b"\0" in data[:257]


def _check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        message = f"this archive holds more than {MAX_BYTES >> 20} MiB"
        raise InputError(start_of(name), message, _UNPACK)


def _check_count(name: str, count: int) -> None:
    if count > MAX_ENTRIES:
        message = f"this archive has more than {MAX_ENTRIES:,} entries"
        raise InputError(start_of(name), message, _UNPACK)
