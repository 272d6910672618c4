"""Writes to a terminal, a pipe or a file. All text is made harmless on its way out."""

from __future__ import annotations

import os
import shutil
import unicodedata
from typing import TextIO, TypeAlias

from whp.render.text.layout import width

_CODES = {"bold": "1", "dim": "2", "red": "1;31", "green": "32", "yellow": "33", "blue": "34"}

Part: TypeAlias = str | tuple[str, str]  # text, or a style and text


class Console:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._is_terminal = stream.isatty() and os.environ.get("TERM") != "dumb"
        self._colour = self._is_terminal and not os.environ.get("NO_COLOR")
        self._status_width = 0

    def harmless(self, text: str) -> str:
        """The text with an escape for each character that could not, or must not, be shown."""
        if not text.isprintable():
            text = "".join(map(visible, text))
        encoding = self._stream.encoding or "utf-8"
        return text.encode(encoding, "backslashreplace").decode(encoding)

    def line(self, *parts: Part) -> None:
        self._stream.write("".join(map(self._paint, parts)).rstrip(" ") + "\n")
        self._stream.flush()

    def status(self, text: str) -> None:
        """On a terminal, show the text in place of the last status. The empty one clears it."""
        if self._is_terminal and (text or self._status_width):
            text = self.harmless(text)[: shutil.get_terminal_size().columns - 1]
            self._stream.write(f"\r{' ' * self._status_width}\r{text}")
            self._stream.flush()
            self._status_width = width(text)

    def close(self) -> None:
        self.status("")

    def file(self, text: str) -> None:
        """Write the text of a file. If it is redirected it is UTF-8, so that it reads back."""
        if self._stream.isatty():
            for line in text.rstrip("\n").split("\n"):
                self.line(line)
        else:
            self._stream.flush()
            self._stream.buffer.write(text.encode())

    def _paint(self, part: Part) -> str:
        style, text = ("", part) if isinstance(part, str) else part
        text = self.harmless(text)
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if style and text and self._colour else text


def visible(character: str) -> str:
    if character.isprintable():
        return character
    if character in "\t\n" or unicodedata.category(character) == "Zs":
        return " "
    return ascii(character)[1:-1]
