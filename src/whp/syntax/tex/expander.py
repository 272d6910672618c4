"""What TeX does with a token before anything is printed: macros, groups and other files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate

from whp.results.source import InputError
from whp.syntax.tex import definitions
from whp.syntax.tex.conditionals import Conditionals
from whp.syntax.tex.inputs import INPUTS, PACKAGES, Inputs
from whp.syntax.tex.macros import Macro, Macros, Runaway
from whp.syntax.tex.nodes import MAX_NESTING, too_deep
from whp.syntax.tex.stream import Stream, Unclosed
from whp.syntax.tex.symbols import ARITIES, SYNONYMS, commands
from whp.syntax.tex.tokens import Lexer, Token, is_command

# With the number of arguments that each takes.
DISPLAYS = {
    **dict.fromkeys(("equation", "align", "gather", "multline", "eqnarray", "flalign"), 0),
    **dict.fromkeys(("displaymath", "dmath", "subeqnarray", "mathpar"), 0),
    **dict.fromkeys(("alignat", "xalignat", "xxalignat", "IEEEeqnarray", "empheq", "numcases"), 1),
}
_BARE_ENVIRONMENTS = {  # as they are used in the definition of another
    f"\\{prefix}{name}": definitions.environment_key(side, name)
    for name in ("equation", "align", "gather", "multline", "eqnarray", "displaymath")
    for prefix, side in (("", r"\begin"), ("end", r"\end"))
}
_BRANCHING = commands("ifmmode else fi")
_NEW_VERBATIM = commands("excludecomment lstnewenvironment DefineVerbatimEnvironment")
_EDGE = re.compile(rf"\\[\[\]]|\$\$|\\(begin|end)\{{({'|'.join(DISPLAYS)})")


class Expander:
    """A `\\begin{name}` or an `\\end{name}` comes out of it as one token."""

    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self._macros = Macros()
        self._conditionals = Conditionals()
        self._in_preamble = r"\documentclass" in inputs.main.text
        self._braces = 0  # that are open in the preamble, where they hold arguments

    @property
    def is_spent(self) -> bool:
        return self._inputs.are_spent or self._macros.are_spent

    def end_preamble(self) -> None:
        self._in_preamble, self._braces = False, 0

    def in_comment(self, comment: Token) -> Iterator[Token]:
        """A comment may use the macros, but it defines none and reads no file."""
        stream = Stream(Lexer(comment.file, (), comment.start, comment.end))
        while token := stream.take():
            if macro := self._macros.meaning(token):
                self._macros.expand(token, macro, stream)
            elif token.text not in _BRANCHING or not self._conditionals.obey(token, stream, True):
                brace_arguments(token, stream)
                yield token

    def acted_on(self, token: Token, stream: Stream, in_maths: bool) -> Token | None:
        """The token, unless it was a macro or a command to TeX itself."""
        text = token.text
        if text in ("{", "}", r"\begingroup", r"\endgroup"):
            self._group(text in ("{", r"\begingroup"))
            return None if is_command(text) else token
        if not is_command(text):
            return token
        if text in (r"\begin", r"\end"):
            return self._edge(token, stream, in_maths)
        if macro := self._macros.meaning(token):
            return self._expanded(token, macro, stream, in_maths)
        if text in definitions.READERS:
            self._define(token, stream)
        elif text in INPUTS:
            self._inputs.enter(token, self._file_name(token, stream), stream)
        elif text in PACKAGES:
            self._read_packages(token, stream)
        elif text == r"\endinput":
            stream.lexers[-1].finish()
        elif text in _NEW_VERBATIM:
            self._inputs.verbatim.add(stream.word())
        elif text == r"\global" and stream.peek() in definitions.READERS:
            self._define(stream.solid() or token, stream, everywhere=True)
        elif not self._conditionals.obey(token, stream, in_maths):
            return token.saying(_BARE_ENVIRONMENTS[text]) if text in _BARE_ENVIRONMENTS else token
        return None

    def _group(self, opens: bool) -> None:
        if self._in_preamble:
            self._braces = max(self._braces + (1 if opens else -1), 0)
        elif opens:
            self._macros.open_group()
        else:
            self._macros.close_group()

    def _edge(self, token: Token, stream: Stream, in_maths: bool) -> Token | None:
        name = stream.word()
        edge = token.through(stream.last or token)
        edge = edge.saying(definitions.environment_key(token.text, name))
        macro = None if name.removesuffix("*") in DISPLAYS else self._macros.meaning(edge)
        if token.text == r"\begin":
            self._group(opens=True)
        else:
            stream.push([edge.saying(r"\endgroup")])
        return self._expanded(edge, macro, stream, in_maths) if macro else edge

    def _expanded(self, token: Token, macro: Macro, stream: Stream, in_maths: bool) -> Token | None:
        if in_maths:
            self._macros.expand(token, macro, stream)
        elif not (macro.doubt or macro.is_program) or _EDGE.search("".join(macro.body)):
            try:
                self._macros.expand(
                    token, replace(macro, doubt="") if macro.doubt else macro, stream
                )
            except InputError as error:
                if isinstance(error, Runaway | Unclosed):
                    raise
        return None

    def _define(self, token: Token, stream: Stream, everywhere: bool = False) -> None:
        everywhere = everywhere or token.text in definitions.GLOBAL
        for name, macro in definitions.READERS[token.text](stream, self._macros):
            unsure = self._conditionals.in_doubt or self._braces
            if unsure and self._macros.table.get(name, macro) != macro:
                macro = replace(macro, doubt="has two definitions, and whp cannot tell which holds")
            if definitions.may_be_defined(name):
                self._macros.define(name, macro, everywhere)

    def _file_name(self, token: Token, stream: Stream) -> str:
        if stream.peek() != "{":  # as in plain TeX
            letters = []
            while (each := stream.take()) and len(each.text) == 1 and each.text not in " }%":
                letters.append(each.text)
            stream.push([each] if each else [])
            return "".join(letters)
        parts = [stream.argument() for _ in range(1 + token.text.endswith("import"))]
        known = self._macros.table
        spelt = (
            "".join("".join(known[t.text].body) if t.text in known else t.text for t in part)
            for part in parts
        )
        return os.path.join(*(part.strip().strip('"') for part in spelt))

    def _read_packages(self, token: Token, stream: Stream) -> None:
        """Only for their definitions: the rest of a style is beyond anything but TeX."""
        stream.optional()
        for name in stream.word().split(","):
            if (file := self._inputs.package(token, name.strip())) is None:
                continue
            inner, outer = Stream(Lexer(file)), (self._conditionals, self._braces)
            self._conditionals = Conditionals()
            with suppress(InputError):
                while each := inner.take():
                    if each.text in definitions.READERS.keys() | PACKAGES | {"{", "}"}:
                        self.acted_on(each, inner, in_maths=False)
                    else:
                        self._conditionals.obey(each, inner, in_maths=False)
            self._conditionals, self._braces = outer


def brace_arguments(token: Token, stream: Stream) -> None:
    r"""In `\frac1\c` the whole of the macro `\c` is the divisor."""
    braced: list[Token] = []
    try:
        for _ in range(ARITIES.get(SYNONYMS.get(token.text, token.text), 0)):
            if stream.peek() in ("", "}", "*", "[", "$", r"\]", r"\end", *ARITIES):
                break
            argument = stream.argument()
            steps = ((each.text == "{") - (each.text == "}") for each in argument)
            if max(accumulate(steps), default=0) > MAX_NESTING:
                raise too_deep(token)
            last = stream.last or token
            braced += [(argument or [last])[0].saying("{"), *argument, last.saying("}")]
    finally:
        stream.push(braced)
