"""Goes through a paper as TeX would, and tells its prose, formulas and structure in order."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from whp.results.source import InputError
from whp.syntax.tex import definitions
from whp.syntax.tex.expander import DISPLAYS, UNREAD_DISPLAYS, Expander, brace_arguments
from whp.syntax.tex.inputs import Inputs
from whp.syntax.tex.macros import Runaway
from whp.syntax.tex.stream import Stream, Unclosed
from whp.syntax.tex.symbols import GREEK
from whp.syntax.tex.tokens import DIRECTIVE, PARAGRAPH, Token, is_command, joined

_MOST_UNCLOSED = 5  # each costs a pass to the end of the file
HEADINGS = (
    "part",
    "chapter",
    "section",
    "subsection",
    "subsubsection",
    "paragraph",
    "subparagraph",
)
_INLINE = {"$": "$", r"\(": r"\)", r"\begin{math}": r"\end{math}", r"\ensuremath": "}"}
_REFERENCE = re.compile(r"\\(eq|c|C|auto|Auto|v|pretty|name)?ref")
_NOT_PRINTED = re.compile(
    r"\\(cite[a-z]*|pageref|bibliography[a-z]*|includegraphics|[hv]space|(text)?color|index|uses"
    r"|lean|setcounter|addcontentsline|theoremstyle)"
)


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


@dataclass(frozen=True, slots=True)
class Inline:
    tokens: list[Token]


@dataclass(frozen=True, slots=True)
class Mark:
    """A piece of the paper's structure."""

    kind: Literal["begin", "end", "heading", "item", "paragraph", "label", "ref", "theorem"]
    name: str = ""  # of the environment, the sectioning command or the label
    title: str = ""


Piece: TypeAlias = str | Inline | Mark | Written | InputError


class Scanner:
    def __init__(self, inputs: Inputs) -> None:
        self._expander = Expander(inputs)
        self._stream = Stream(inputs.lexer(inputs.main))
        self._documents = 0
        self._unclosed = 0

    @property
    def passed_over(self) -> list[str]:
        return self._expander.passed_over

    def scan(self) -> Iterator[Piece]:
        while not self._is_spent:
            try:
                if prose := self._stream.take_prose():
                    yield prose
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

    def _in_text(self, token: Token) -> Iterator[Piece]:
        text = token.text
        name = text[len(r"\begin{") : -1] if text.startswith("\\begin{") else ""
        if text == DIRECTIVE:
            yield self._comment(token)
        elif text == r"\[":
            yield from self._display(Written(token), r"\]")
        elif name.removesuffix("*") in DISPLAYS:
            yield from self._environment(token, name)
        elif text == "$" and self._second_dollar():
            yield from self._display(Written(token.through(self._stream.last or token)), "$")
        elif text in _INLINE and (text != r"\ensuremath" or self._stream.peek() == "{"):
            yield from self._inline(_INLINE[text])
        elif text == r"\]" or (text.startswith("\\end{") and text[5:-1].rstrip("*") in DISPLAYS):
            yield Written(token, fault=token.fault("whp did not see the start of this display"))
        elif name:
            if name == "document":
                self._expander.end_preamble()
                self._documents += 1
            yield Mark("begin", name.removesuffix("*"))
        elif text == r"\end{document}":
            self._end_document()
        elif text.startswith("\\end{"):
            yield Mark("end", text[5:-1].removesuffix("*"))
        elif is_command(text):
            yield from self._command(token)
        elif text not in "{}":
            yield text

    def _end_document(self) -> None:
        self._documents -= 1
        if not self._expander.in_doubt:  # as in a part that can also be compiled by itself
            for lexer in self._stream.lexers[-1 if self._documents > 0 else 0 :]:
                lexer.finish()

    def _command(self, token: Token) -> Iterator[Piece]:
        text, stream = token.text, self._stream
        if text == PARAGRAPH:
            yield Mark("paragraph")
        elif text == r"\item":
            yield Mark("item")
        elif text[1:] in HEADINGS:
            title = self._argument()
            stream.push([*title, token.saying("."), token.saying(" ")])
            yield Mark("heading", text[1:], joined(each.text for each in title))
        elif text == r"\label" or _REFERENCE.fullmatch(text):
            names = joined(each.text for each in self._argument()).split(",")
            yield from (Mark("label" if text == r"\label" else "ref", n.strip()) for n in names)
        elif text == r"\newtheorem":
            name = joined(each.text for each in self._argument())
            yield Mark("theorem", name, joined(each.text for each in self._argument()))
        elif _NOT_PRINTED.fullmatch(text):
            self._argument()
        else:
            yield f" {text} " if text in GREEK else " "

    def _argument(self) -> list[Token]:
        """After any star and options."""
        self._stream.accept("*")
        while self._stream.optional() is not None:
            pass
        return self._stream.argument() if self._stream.peek() == "{" else []

    def _inline(self, closer: str) -> Iterator[Piece]:
        stream, depth = self._stream, 0
        tokens: list[Token] = []
        while not self._is_spent and (raw := stream.take()):
            try:
                if (token := self._expander.acted_on(raw, stream, in_maths=True)) is None:
                    continue
                brace_arguments(token, stream)
            except InputError as error:
                if isinstance(error, Runaway | Unclosed):
                    raise
                token = raw  # which then stands for itself
            text = token.text
            depth += (text == "{") - (text == "}")
            if text == DIRECTIVE:
                yield self._comment(token)
            elif text in (PARAGRAPH, r"\[") or text[7:-1].removesuffix("*") in DISPLAYS:
                stream.push([token])
                break
            elif text == closer and depth <= 0:
                break
            else:
                tokens.append(token)
        yield Inline(tokens[1:] if closer == "}" else tokens)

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
