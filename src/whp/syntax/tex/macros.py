"""The author's macros: which are in force, and what each expands to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from whp.results.source import InputError
from whp.syntax.tex.stream import Stream
from whp.syntax.tex.tokens import Token, is_digit, joined

MAX_DEPTH = 200  # of macros inside macros
MAX_EXPANSION = 200_000  # tokens, for one use of a macro
MAX_TOTAL = 5_000_000  # tokens, for a paper

_PROGRAMMING = (r"\if", r"\expandafter", r"\csname", r"\futurelet", r"\loop")


class Runaway(InputError):
    """A macro expands for ever, or to too much."""


@dataclass(frozen=True)
class Macro:
    body: tuple[str, ...]
    endings: tuple[tuple[str, ...], ...] = ()  # of each parameter; empty for an ordinary one
    prefix: tuple[str, ...] = ()  # what has to stand before the first
    default: tuple[str, ...] | None = None  # of the first, if that is optional
    is_alias: bool = False  # of a built-in command, by `\let`
    is_paired: bool = False  # it may be given a star or a size
    doubt: str = ""  # why its meaning is not known

    @cached_property
    def is_program(self) -> bool:
        """Only TeX could tell what it does, and taken as text it might never end."""
        words = (text for text in self.body if len(text) > 2 and text != r"\iff")
        return any("@" in word or word.startswith(_PROGRAMMING) for word in words)


class Macros:
    """A definition ends with its group or environment."""

    def __init__(self) -> None:
        self.table: dict[str, Macro] = {}
        self._hidden: list[dict[str, Macro | None]] = []
        self._use: Token | None = None  # in the source, whose expansion is under way
        self._spent = 0
        self._total = 0
        self._reaches: dict[Macro, str] = {}

    @property
    def are_spent(self) -> bool:
        return self._total > MAX_TOTAL

    def open_group(self) -> None:
        self._hidden.append({})

    def close_group(self) -> None:
        for name, macro in self._hidden.pop().items() if self._hidden else ():
            self.table.pop(name, None)
            if macro is not None:
                self.table[name] = macro

    def define(self, name: str, macro: Macro, everywhere: bool = False) -> None:
        if everywhere:
            for hidden in self._hidden:
                hidden.pop(name, None)
        elif self._hidden:
            self._hidden[-1].setdefault(name, self.table.get(name))
        self.table[name] = macro
        self._reaches.clear()

    def meaning(self, token: Token) -> Macro | None:
        return None if token.frozen else self.table.get(token.text)

    def reach(self, macro: Macro) -> str:
        """Its text, and once each that of the macros which it may use."""
        if macro not in self._reaches:
            texts, seen = list(macro.body), set()
            for text in texts:  # which grows
                if text in self.table and text not in seen:
                    seen.add(text)
                    texts += self.table[text].body
            self._total += len(texts)
            self._reaches[macro] = joined(texts)
        return self._reaches[macro]

    def expand(self, token: Token, macro: Macro, stream: Stream) -> None:
        """Take the macro's arguments from the stream, and put its text there."""
        if macro.doubt:
            fix = "define it once, with `\\newcommand`"
            raise token.fault(f"`{token.text}` {macro.doubt}", fix)
        if not token.depth and self._is_new(token):
            self._use, self._spent = token, 0
        arguments = _arguments(token, macro, stream)
        place = token.through(stream.last or token) if arguments else token
        place = place._replace(depth=token.depth + 1, frozen=macro.is_alias)
        size = len(macro.body) + sum(map(len, arguments)) * max(macro.body.count("#"), 1)
        self._spent += size + 1
        self._total += size + 1
        if token.depth > MAX_DEPTH or self._spent > MAX_EXPANSION or self.are_spent:
            stream.drop_expansions()
            raise self._runaway(token)
        stream.push(_substituted(macro.body, arguments, place))

    def _is_new(self, token: Token) -> bool:
        """A macro that is handed itself as an argument comes back with its place in the source."""
        last = self._use
        return last is None or last.file is not token.file or token.start > last.start

    def _runaway(self, token: Token) -> Runaway:
        if self.are_spent:
            message = f"the macros of this paper expand to more than {MAX_TOTAL:,} tokens"
            return Runaway(token.span, message, "check its parts one by one")
        doubt = f"expands for ever, or to more than {MAX_EXPANSION:,} tokens"
        for name in {token.text, (self._use or token).text}:
            self.table[name] = Macro((), doubt=doubt)  # so that the next use fails at once
        return Runaway(token.span, f"`{token.text}` {doubt}", "see whether it uses itself")


def _arguments(token: Token, macro: Macro, stream: Stream) -> list[list[Token]]:
    if macro.is_paired and not stream.accept("*"):
        stream.optional()
    if not all(text == " " or stream.accept(text) for text in macro.prefix):
        raise token.fault(f"this use of `{token.text}` does not match its definition")
    arguments: list[list[Token]] = []
    if macro.default is not None:
        given = stream.optional()
        inner = token._replace(depth=token.depth + 1)
        arguments.append(list(map(inner.saying, macro.default)) if given is None else given)
    for ending in macro.endings[len(arguments) :]:
        arguments.append(stream.until(list(ending), token) if ending else stream.argument())
    return arguments


def _substituted(body: Sequence[str], arguments: list[list[Token]], place: Token) -> list[Token]:
    tokens: list[Token] = []
    texts = iter(body)
    for text in texts:
        number = next(texts, "#") if text == "#" else ""
        if is_digit(number) and 0 < int(number) <= len(arguments):
            tokens += arguments[int(number) - 1]
        else:
            tokens.append(place.saying(text))
    return tokens
