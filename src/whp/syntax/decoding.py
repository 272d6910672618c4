"""Bytes to text, however an editor or a spreadsheet saved them."""

from __future__ import annotations

import codecs
import re

from whp.results.source import InputError, Span, start_of

_MARKS = {  # a mark of UTF-32 starts with one of UTF-16
    codecs.BOM_UTF32_LE: "UTF-32-LE",
    codecs.BOM_UTF32_BE: "UTF-32-BE",
    codecs.BOM_UTF16_LE: "UTF-16-LE",
    codecs.BOM_UTF16_BE: "UTF-16-BE",
}
_SAVE = "save it as UTF-8 text"
_OTHER_FORMATS = {
    rb"%PDF-\d": ("a PDF", "name its source"),
    rb"PK\x03\x04": ("a zip archive, or a Word or Excel file", f"unpack it, or {_SAVE}"),
    rb"\xd0\xcf\x11\xe0": ("a Word or Excel file", _SAVE),
    rb"\x1f\x8b": ("a gzip archive", "unpack it"),
    rb"\{\\rtf1": ("rich text (RTF)", "save it as plain text"),
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
# Windows has signs where Latin-1 has controls, apart from five.
_WINDOWS = "".join(bytes([code]).decode("cp1252", "ignore") or chr(code) for code in range(256))


def decoded(data: bytes, file: str) -> str:
    """The text, with no byte-order mark and with plain line ends."""
    start = start_of(file)
    for opening, (kind, fix) in _OTHER_FORMATS.items():
        if re.match(opening, data):
            raise InputError(start, f"this is not a text file but {kind}", fix)
    encoding = _wide_encoding(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as fault:
        if encoding:
            place = _end_of(plain(data[: fault.start].decode(encoding)), file)
            message = f"this file is {encoding}, but is damaged or cut short here"
            raise InputError(place, message, _SAVE) from None
        # Line by line, since two editors may have had a hand in one file.
        text = "".join(map(_line, data.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)))
    text = plain(text).removesuffix("\x1a")  # DOS ended a file so
    if found := _CONTROL.search(text):
        message = f"this is not a text file: it has the control character U+{ord(found[0]):04X}"
        raise InputError(_end_of(text[: found.start()], file), message, f"remove it, or {_SAVE}")
    return text


def plain(text: str) -> str:
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _wide_encoding(data: bytes) -> str | None:
    """Without a mark, UTF-16 shows in the zero byte beside each ASCII character."""
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    sample = data[:4096]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if abs(even - odd) <= len(sample) // 8:
        return None
    return "UTF-16-LE" if odd > even else "UTF-16-BE"


def _line(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1").translate(_WINDOWS)


def _end_of(text: str, file: str) -> Span:
    line, column = text.count("\n") + 1, len(text) - text.rfind("\n")
    return Span(file, line, column, line, column)
