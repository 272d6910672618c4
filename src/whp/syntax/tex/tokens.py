"""A `.tex` file as TeX's tokens, each with its place."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Container, Iterable
from functools import cached_property
from typing import NamedTuple

from whp.results.source import InputError, Span
from whp.syntax.tex.symbols import UNICODE

DIRECTIVE = "%"  # the text of the token for a `% whp:` comment
PARAGRAPH = r"\par"

_TOKEN = re.compile(
    r"(?P<word>\\[A-Za-z@]+)|(?P<sign>\\.)|(?P<comment>%[^\n]*)|(?P<space>\s+)|.", re.DOTALL
)
_DIRECTIVE = re.compile(r"%+\s*whp(\s*:|(?=\s+(let|assume|unknown)\s|\s+(reset|skip)\s*$))", re.I)
_PROSE = re.compile(r"(?:[^\\$%{}\n]+|\n(?![^\S\n]*\n))*+")
_BLANKS = re.compile(r"[^\S\n]*(?:\n(?![^\S\n]*\n)[^\S\n]*)?")
_ENVIRONMENT = re.compile(r"\s*\{([^{}\n]*)\}")
_VERB = r"\{[^{}\n]*\}|(?P<fence>[^\sA-Za-z{])(?:(?!(?P=fence))[^\n])*(?P=fence)"
_LITERAL_ARGUMENTS = {
    r"\verb": re.compile(r"\*?(?P<fence>[^\n])[^\n]*?(?P=fence)"),
    r"\lstinline": re.compile(rf"(?:\[[^\]\n]*\])?(?:{_VERB})"),
    r"\mintinline": re.compile(rf"(?:\[[^\]\n]*\])?\{{\w*\}}(?:{_VERB})"),
    **dict.fromkeys((r"\url", r"\href"), re.compile(r"\{[^{}\n#]*\}")),
}


class File:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def span(self, start: int, end: int) -> Span:
        starts = self._line_starts
        line, last = bisect_right(starts, start), bisect_right(starts, end)
        return Span(self.name, line, start - starts[line - 1] + 1, last, end - starts[last - 1] + 1)


class Token(NamedTuple):
    """One that comes from a macro's body has the place where the macro was used."""

    text: str
    file: File
    start: int
    end: int
    depth: int = 0  # how many expansions lie behind it
    frozen: bool = False  # `\let` took its built-in meaning, so a later macro does not apply

    @property
    def span(self) -> Span:
        return self.file.span(self.start, self.end)

    def saying(self, text: str) -> Token:
        return self._replace(text=text)

    def through(self, last: Token) -> Token:
        """The same token, with a place that reaches to the end of a later one."""
        return self._replace(end=max(self.end, last.end)) if last.file is self.file else self

    def fault(self, message: str, fix: str = "") -> InputError:
        return InputError(self.span, message, fix)


def is_command(text: str) -> bool:
    return len(text) > 1 and text[0] == "\\"


def is_letter(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text.isalpha()


def is_digit(text: str) -> bool:
    return len(text) == 1 and "0" <= text <= "9"


def joined(texts: Iterable[str]) -> str:
    """As source text, with a space only where a command would run into a letter."""
    parts = [""]
    for text in texts:
        if is_letter(text[:1]) and re.search(r"\\[A-Za-z]+$", parts[-1]):
            parts.append(" ")
        parts.append(text)
    return "".join(parts)


class Lexer:
    """Leaves out comments and verbatim text."""

    def __init__(
        self, file: File, verbatim: Container[str] = (), start: int = 0, end: int | None = None
    ) -> None:
        self.file = file
        self._verbatim = verbatim
        self._at = start
        self._end = len(file.text) if end is None else end

    def take_prose(self) -> str:
        start = self._at
        self._skip(_PROSE)
        return self.file.text[start : self._at]

    def finish(self) -> None:
        self._at = self._end

    def next(self) -> Token | None:
        while found := _TOKEN.match(self.file.text, self._at, self._end):
            text, kind = found[0], found.lastgroup
            start, end = found.span()
            self._at = end
            if kind == "comment":
                self._skip(_BLANKS)
                if mark := _DIRECTIVE.match(text):
                    return Token(DIRECTIVE, self.file, start + mark.end(), end)
                continue
            if kind == "word":
                if self._skips_literal(text, start):
                    return Token(r"\verb", self.file, start, end)
                self._skip(_BLANKS)
            elif kind == "space":
                text = PARAGRAPH if text.count("\n") > 1 else " "
            elif kind == "sign" and text[1].isspace():
                text = "\\ "
            return Token(UNICODE.get(text, text), self.file, start, end)
        return None

    def _skip(self, pattern: re.Pattern[str]) -> bool:
        if found := pattern.match(self.file.text, self._at, self._end):
            self._at = found.end()
        return found is not None

    def _skips_literal(self, word: str, start: int) -> bool:
        if word in _LITERAL_ARGUMENTS:
            return self._skip(_LITERAL_ARGUMENTS[word])
        opened = word == r"\begin" and _ENVIRONMENT.match(self.file.text, self._at, self._end)
        if not opened or opened[1] not in self._verbatim:
            return False
        closing = f"\\end{{{opened[1]}}}"
        if not self._skip(re.compile(f".*?{re.escape(closing)}", re.DOTALL)):
            self.finish()
            span = self.file.span(start, opened.end())
            raise InputError(span, "this environment is never closed", f"add `{closing}`")
        return True
