"""Goes through a paper as TeX would, and picks out its displays and its `% whp:` comments."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from whp.results.source import InputError
from whp.syntax.tex import definitions
from whp.syntax.tex.expander import DISPLAYS, UNREAD_DISPLAYS, Expander, brace_arguments
from whp.syntax.tex.inputs import Inputs
from whp.syntax.tex.mentions import Mentions
from whp.syntax.tex.stream import Stream, Unclosed
from whp.syntax.tex.tokens import DIRECTIVE, PARAGRAPH, Token, is_command

_MOST_UNCLOSED = 5  # each costs a pass to the end of the file


@dataclass(slots=True)
class Written:
    """A display, or a `% whp:` comment, with its macros expanded."""

    opener: Token
    environment: str = ""
    tokens: list[Token] = field(default_factory=list)
    fault: InputError | None = None

    @property
    def is_comment(self) -> bool:
        return self.opener.text == DIRECTIVE


class Scanner:
    def __init__(self, inputs: Inputs, mentions: Mentions) -> None:
        self._expander = Expander(inputs, mentions)
        self._mentions = mentions
        self._stream = Stream(inputs.lexer(inputs.main))
        self._documents = 0
        self._inline = False
        self._unclosed = 0

    def scan(self) -> Iterator[Written | InputError]:
        while not self._is_spent:
            try:
                self._mentions.add_prose(self._stream.take_prose())
                if (token := self._stream.take()) is None:
                    if not self._stream.leave():
                        return
                elif token := self._expander.acted_on(token, self._stream, in_maths=False):
                    yield from self._in_text(token)
            except InputError as error:
                self._unclosed += isinstance(error, Unclosed)
                yield error
        assert self._stream.last is not None
        yield self._stream.last.fault("the paper was not read past here", "mend the faults above")

    @property
    def _is_spent(self) -> bool:
        return self._unclosed >= _MOST_UNCLOSED or self._expander.is_spent

    def _in_text(self, token: Token) -> Iterator[Written]:
        text = token.text
        name = text[len(r"\begin{") : -1] if text.startswith("\\begin{") else ""
        if text != "$":
            self._mentions.add_prose(f"{text} " if is_command(text) else text)
        if text == DIRECTIVE:
            yield self._comment(token)
        elif text == r"\[":
            yield from self._display(Written(token), r"\]")
        elif name.removesuffix("*") in DISPLAYS:
            yield from self._environment(token, name)
        elif text == "$" and not self._inline and self._second_dollar():
            yield from self._display(Written(token.through(self._stream.last or token)), "$")
        elif text == r"\]" or (text.startswith("\\end{") and text[5:-1].rstrip("*") in DISPLAYS):
            yield Written(token, fault=token.fault("whp did not see the start of this display"))
        elif text in ("$", PARAGRAPH):
            self._inline = text == "$" and not self._inline
            self._mentions.add_prose("$" * (text == "$"))
        elif name == "document":
            self._expander.end_preamble()
            self._documents += 1
        elif text == r"\end{document}":
            self._documents -= 1
            if self._expander.in_doubt:  # as in a part that can also be compiled by itself
                return
            for lexer in self._stream.lexers[-1 if self._documents > 0 else 0 :]:
                lexer.finish()

    def _second_dollar(self) -> bool:
        token = self._stream.take()
        if token and token.text != "$":
            self._stream.push([token])
        return token is not None and token.text == "$"

    def _environment(self, token: Token, name: str) -> Iterator[Written]:
        kind = name.removesuffix("*")
        if kind in ("dmath", "empheq", "IEEEeqnarray"):
            self._stream.optional()
        display = Written(token, kind)
        for _ in range(DISPLAYS[kind]):
            self._stream.argument()
        if kind in UNREAD_DISPLAYS:
            display.fault = token.fault(f"whp does not read `{kind}`")
        yield from self._display(display, definitions.environment_key(r"\end", name))

    def _display(self, display: Written, closer: str) -> Iterator[Written]:
        self._inline = False
        stream, depth, inner = self._stream, 0, 0
        while not self._is_spent and (raw := stream.resumed()):
            try:
                token = self._expander.acted_on(raw, stream, in_maths=True)
                if token and not display.fault:
                    brace_arguments(token, stream)
            except InputError as error:
                self._unclosed += isinstance(error, Unclosed)
                display.fault = display.fault or error
                continue
            if token is None:
                continue
            text = token.text
            if text == closer and (closer != "$" or (depth <= 0 and self._second_dollar())):
                yield display
                return
            depth += (text == "{") - (text == "}")
            inner += text.startswith("\\begin{") - text.startswith("\\end{")
            starts = text == r"\[" or text[len(r"\begin{") : -1].removesuffix("*") in DISPLAYS
            if inner < 0 or starts or (text == PARAGRAPH and closer == "$"):
                stream.push([token])
                break
            if text != DIRECTIVE:
                display.tokens.append(token)
                continue
            comment = self._comment(token)
            if any(each.text != " " for each in display.tokens):
                message = "this `% whp:` comment is inside a display"
                comment.fault = token.fault(message, "put it before the display, or after it")
            yield comment
        wanted = "$$" if closer == "$" else closer
        unclosed = display.opener.fault("this display is never closed", f"add `{wanted}`")
        display.fault = display.fault or unclosed
        yield display

    def _comment(self, token: Token) -> Written:
        try:
            return Written(token, tokens=list(self._expander.in_comment(token)))
        except InputError as error:
            return Written(token, fault=error)
