"""The tokens still to be read: what macros have put back, and then the open files."""

from __future__ import annotations

from collections.abc import Sequence

from whp.results.source import InputError
from whp.syntax.tex.tokens import DIRECTIVE, PARAGRAPH, Lexer, Token


class Unclosed(InputError):
    """An argument runs on to the end of its file."""


class Stream:
    def __init__(self, lexer: Lexer) -> None:
        self._levels: list[tuple[Lexer, list[Token]]] = [(lexer, [])]
        self.last: Token | None = None  # the one most recently taken

    @property
    def lexers(self) -> list[Lexer]:
        """Outermost first."""
        return [lexer for lexer, _ in self._levels]

    def enter(self, lexer: Lexer) -> None:
        self._levels.append((lexer, []))

    def push(self, tokens: Sequence[Token]) -> None:
        self._levels[-1][1].extend(reversed(tokens))

    def drop_expansions(self) -> None:
        """Forget what is left of a macro that ran away."""
        pending = self._levels[-1][1]
        pending[:] = [token for token in pending if not token.depth]

    def take_prose(self) -> str:
        """The text up to the next token that TeX might act on."""
        lexer, pending = self._levels[-1]
        return "" if pending else lexer.take_prose()

    def take(self) -> Token | None:
        """None at the end of the innermost file."""
        lexer, pending = self._levels[-1]
        token = pending.pop() if pending else lexer.next()
        self.last = token or self.last
        return token

    def leave(self) -> bool:
        """Go back to the file that named this one, if there is one."""
        if len(self._levels) == 1:
            return False
        self._levels.pop()
        return True

    def resumed(self) -> Token | None:
        """The next token, though it be in the file that named this one."""
        while (token := self.take()) is None and self.leave():
            pass
        return token

    def peek(self) -> str:
        """The next token that is not a space, or "" at the end."""
        last, passed = self.last, []
        while (token := self.take()) and token.text == " ":
            passed = [token]
        self.push([*passed, token] if token else passed)
        self.last = last
        return token.text if token else ""

    def solid(self) -> Token | None:
        while (token := self.take()) and token.text == " ":
            pass
        return token

    def accept(self, text: str) -> bool:
        return self.peek() == text and self.solid() is not None

    def argument(self) -> list[Token]:
        """One token, or a group without its braces."""
        if self.peek() in ("", "}", PARAGRAPH, DIRECTIVE) or (token := self.solid()) is None:
            return []
        return self.until(["}"], token) if token.text == "{" else [token]

    def word(self) -> str:
        return "".join(token.text for token in self.argument()).strip()

    def optional(self) -> list[Token] | None:
        opener = self.solid() if self.peek() == "[" else None
        return None if opener is None else self.until(["]"], opener)

    def until(self, ending: list[str], opener: Token) -> list[Token]:
        """All before the first `ending` that is outside braces. Without one, nothing is taken."""
        tokens: list[Token] = []
        depth = 0
        while depth >= 0 and (token := self.take()):
            tokens.append(token)
            ends = depth == 0 and token.text == ending[-1]
            if ends and [each.text for each in tokens[-len(ending) :]] == ending:
                return tokens[: -len(ending)]
            depth += (token.text == "{") - (token.text == "}")
        self.push(tokens)
        wanted = "".join(ending)
        raise Unclosed(opener.span, f"this `{opener.text}` has no `{wanted}`", f"add `{wanted}`")
