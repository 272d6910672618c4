"""Bytes to text, however an editor or a spreadsheet saved them."""

from __future__ import annotations

import re

from whp.results.source import InputError, Span, start_of

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SAVE = "save it as UTF-8 text"
_OTHER_FORMATS = {
    rb"%PDF-\d": ("a PDF", "name its source"),
    rb"PK\x03\x04": ("a zip archive, or a Word or Excel file", f"unpack it, or {_SAVE}"),
    rb"\xd0\xcf\x11\xe0": ("a Word or Excel file", _SAVE),
    rb"\x1f\x8b": ("a gzip archive", "unpack it"),
    rb"\{\\rtf1": ("rich text (RTF)", "save it as plain text"),
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")


def decoded(data: bytes, file: str, encoding: str | None = None) -> str:
    """The text, with no byte-order mark and with plain line ends."""
    start = start_of(file)
    for opening, (kind, fix) in _OTHER_FORMATS.items():
        if re.match(opening, data):
            raise InputError(start, f"this is not a text file but {kind}", fix)
    encoding = encoding or _detected(data)
    try:
        # Five bytes have no meaning in Windows-1252, which is no reason to refuse a file.
        text = data.decode(encoding, "replace" if encoding == "Windows-1252" else "strict")
    except UnicodeDecodeError as fault:
        place = _end_of(plain(data[: fault.start].decode(encoding, "replace")), file)
        message = f"this is not a text file, or its {encoding.upper()} is damaged or cut short here"
        raise InputError(place, message, _SAVE) from None
    text = plain(text).removesuffix("\x1a")  # DOS ended a file so
    if found := _CONTROL.search(text):
        message = f"this is not a text file: it has the control character U+{ord(found[0]):04X}"
        raise InputError(_end_of(text[: found.start()], file), message, f"remove it, or {_SAVE}")
    return text


def _detected(data: bytes) -> str:
    import chardet  # it is slow to start, and not every command reads a user's file

    guess = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)
    return guess["encoding"] or "UTF-8"


def plain(text: str) -> str:
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _end_of(text: str, file: str) -> Span:
    line, column = text.count("\n") + 1, len(text) - text.rfind("\n")
    return Span(file, line, column, line, column)
