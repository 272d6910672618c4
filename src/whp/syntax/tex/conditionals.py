r"""`\iffalse` and its kin. Where whp cannot tell which branch is taken, it reads both."""

from __future__ import annotations

from collections.abc import Container, Iterable

from whp.syntax.tex.stream import Stream
from whp.syntax.tex.symbols import commands
from whp.syntax.tex.tokens import Token, is_digit

_PRIMITIVE = commands("if ifx ifnum ifdim ifodd ifcase ifcat ifdefined ifcsname")
_SETTERS = commands("setboolean setbool booltrue boolfalse")


class Conditionals:
    def __init__(self, macros: Container[str]) -> None:
        self._macros = macros
        self._flags: dict[str, bool | None] = {r"\iftrue": True, r"\iffalse": False}
        self._open: list[bool] = []  # whether each was decided
        self._undecided = 0

    @property
    def in_doubt(self) -> bool:
        return self._undecided > 0

    def obey(self, token: Token, stream: Stream, in_maths: bool) -> bool:
        """Whether the token was a conditional's, and has been dealt with."""
        text = token.text
        if text == r"\newif":
            self._flags[stream.word()] = False
        elif text in _SETTERS:
            self.forget([f"\\{stream.word()}true"])
        elif text == r"\fi" and self._open:
            self._undecided -= not self._open.pop()
        elif text == r"\else" and self._open:
            if self._open[-1]:
                self._skip(token, stream, (r"\fi",))
                self._open.pop()
        elif self._opens(text, stream):
            holds = in_maths if text == r"\ifmmode" else self._truth(text, stream)
            if holds is not False or self._skip(token, stream, (r"\else", r"\fi")) == r"\else":
                self._open.append(holds is not None)
                self._undecided += holds is None
            return holds is not None or not in_maths
        else:
            return self._sets_flag(text)
        return True

    def forget(self, texts: Iterable[str]) -> None:
        """The flags that these tokens would set, since they may or may not be obeyed."""
        for flag, _ in filter(None, map(self._setting, texts)):
            self._flags[flag] = None

    def _opens(self, text: str, stream: Stream) -> bool:
        if not text.startswith(r"\if") or text == r"\iff":
            return False
        # Those of packages that take arguments, such as `\ifthenelse`, have no `\fi`.
        return text in self._flags or text in _PRIMITIVE or stream.peek() != "{"

    def _truth(self, text: str, stream: Stream) -> bool | None:
        if text == r"\if" and is_digit(first := stream.peek()):  # `\if0` comments text out
            stream.solid()
            return None if stream.peek() in self._macros else stream.accept(first)
        for _ in range({r"\ifx": 2, r"\ifdefined": 1}.get(text, 0)):
            stream.solid()
        return self._flags.get(text)

    def _setting(self, text: str) -> tuple[str, bool] | None:
        for ending, value in (("true", True), ("false", False)):
            if text.endswith(ending) and (flag := rf"\if{text[1 : -len(ending)]}") in self._flags:
                return flag, value
        return None

    def _sets_flag(self, text: str) -> bool:
        if setting := self._setting(text):
            self._flags[setting[0]] = None if self.in_doubt else setting[1]
        return setting is not None

    def _skip(self, opener: Token, stream: Stream, endings: tuple[str, ...]) -> str:
        depth = 0
        while token := stream.take():
            if depth == 0 and token.text in endings:
                return token.text
            if token.text == r"\newif":
                stream.solid()
            depth += self._opens(token.text, stream) - (token.text == r"\fi")
        raise opener.fault(f"this `{opener.text}` is never closed", "add `\\fi`")
