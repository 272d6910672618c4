"""What TeX does with a token before anything is printed: macros, groups and other files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate

from whp.results.source import InputError
from whp.syntax.tex import definitions
from whp.syntax.tex.conditionals import Conditionals
from whp.syntax.tex.inputs import IF_IT_EXISTS, IN_A_FOLDER, INPUTS, MAY_INPUT, PACKAGES, Inputs
from whp.syntax.tex.macros import Macro, Macros, Runaway
from whp.syntax.tex.nodes import MAX_NESTING, too_deep
from whp.syntax.tex.stream import Stream, Unclosed
from whp.syntax.tex.symbols import ARITIES, SYNONYMS, commands
from whp.syntax.tex.tokens import Lexer, Token, is_command

UNREAD_DISPLAYS = ("numcases", "subnumcases", "mathpar", "darray", "dseries", "equationarray")
# With the number of arguments that each takes.
DISPLAYS = {
    **dict.fromkeys(("equation", "align", "gather", "multline", "eqnarray", "flalign"), 0),
    **dict.fromkeys(("displaymath", "dmath", "subeqnarray", *UNREAD_DISPLAYS), 0),
    **dict.fromkeys(("alignat", "xalignat", "xxalignat", "IEEEeqnarray", "empheq"), 1),
}
_BARE_ENVIRONMENTS = {  # as they are used in the definition of another
    f"\\{prefix}{name}": definitions.environment_key(side, name)
    for name in ("equation", "align", "gather", "multline", "eqnarray", "displaymath")
    for prefix, side in (("", r"\begin"), ("end", r"\end"))
}
_BRANCHING = commands("ifmmode else fi")
_READS_A_FILE = INPUTS | {IF_IT_EXISTS}
_OBEYED_IN_A_STYLE = definitions.READERS.keys() | PACKAGES | {"{", "}"}
_CLOSING = {"[": "]", "{": "}"}
_MOST_ARGUMENTS = 4
_NEW_VERBATIM = commands("excludecomment lstnewenvironment DefineVerbatimEnvironment")
_EDGE = re.compile(rf"\\[\[\]]|\$\$|\\(begin|end)\{{({'|'.join(DISPLAYS)})")


class Expander:
    """A `\\begin{name}` or an `\\end{name}` comes out of it as one token."""

    def __init__(self, inputs: Inputs) -> None:
        self.passed_over: list[str] = []  # the text of each macro that whp could not follow
        self._passed: dict[str, list[str]] = {}  # the macros not followed, and the flags they set
        self._inputs = inputs
        self._macros = Macros()
        self._conditionals = Conditionals(self._macros.table)
        self._in_preamble = r"\documentclass" in inputs.main.text
        self._braces = 0  # that are open in the preamble, where they hold arguments

    @property
    def is_spent(self) -> bool:
        return self._inputs.are_spent or self._macros.are_spent

    @property
    def in_doubt(self) -> bool:
        """Whether TeX may pass over what is being read."""
        return self._conditionals.in_doubt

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
            self._input(token, stream)
        elif text == IF_IT_EXISTS:
            self._input_if_it_exists(token, stream)
        elif text in PACKAGES:
            self._read_packages(token, stream)
        elif text == r"\endinput":
            if not self.in_doubt:
                stream.lexers[-1].finish()
        elif text == r"\includecomment":
            self._inputs.verbatim.discard(stream.word())
        elif text in _NEW_VERBATIM:
            self._inputs.verbatim.add(stream.word())
        elif text == r"\global" and stream.peek() in definitions.READERS:
            self._define(stream.solid() or token, stream, everywhere=True)
        elif not self._conditionals.obey(token, stream, in_maths):
            if MAY_INPUT.fullmatch(text):
                self._check_reads_nothing(token, stream)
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
        elif not (macro.doubt or macro.is_program) or not self._passes_over(macro):
            try:
                self._macros.expand(
                    token, replace(macro, doubt="") if macro.doubt else macro, stream
                )
            except InputError as error:
                if isinstance(error, Runaway | Unclosed):
                    raise
        return None

    def _passes_over(self, macro: Macro) -> bool:
        """Of a macro that whp cannot follow, in text: it does, unless that would lose a display."""
        text = self._macros.reach(macro)
        if text not in self._passed:
            words = set(re.findall(r"\\[A-Za-z@]+", text))
            if _EDGE.search(text) or not _READS_A_FILE.isdisjoint(words):
                return False
            self.passed_over.append(text)
            self._passed[text] = [word for word in words if word.endswith(("true", "false"))]
        self._conditionals.forget(self._passed[text])
        return True

    def _input(self, token: Token, stream: Stream) -> None:
        stream.accept("*")
        if token.text == r"\includestandalone":
            stream.optional()
        folder = self._file_name(stream) if token.text in IN_A_FOLDER else ""
        self._inputs.enter(token, folder, self._file_name(stream), stream)

    def _input_if_it_exists(self, token: Token, stream: Stream) -> None:
        written, before, otherwise = self._file_name(stream), stream.argument(), stream.argument()
        if exists := self._inputs.find(token, written, stream):
            self._inputs.enter(token, "", written, stream)
        stream.push(before if exists else otherwise)

    def _check_reads_nothing(self, token: Token, stream: Stream) -> None:
        """Of an unknown command, whose arguments are left in the stream."""
        taken: list[Token] = []
        names: list[str] = []
        while len(names) < _MOST_ARGUMENTS and (opener := stream.peek()) in ("*", "[", "{"):
            taken.append(first := stream.solid() or token)
            inner = [] if opener == "*" else stream.until([_CLOSING[opener]], first)
            taken += [*inner, stream.last or token] * (opener != "*")
            names.append(self._spelt(inner))
        stream.push(taken)
        for written in filter(None, [*names, *map(os.path.join, names, names[1:])]):
            found = self._inputs.find(token, written, stream) or ""
            if found.lower().endswith((".tex", ".ltx")):
                message = f"`{found}` was not read, as whp does not know `{token.text}`"
                raise token.fault(message, "bring it in with `\\input`, or check it by itself")

    def _define(self, token: Token, stream: Stream, everywhere: bool = False) -> None:
        everywhere = everywhere or token.text in definitions.GLOBAL
        for name, macro in definitions.READERS[token.text](stream, self._macros):
            unsure = self._conditionals.in_doubt or self._braces
            if unsure and self._macros.table.get(name, macro) != macro:
                macro = replace(macro, doubt="has two definitions, and whp cannot tell which holds")
            if definitions.may_be_defined(name):
                self._macros.define(name, macro, everywhere)

    def _file_name(self, stream: Stream) -> str:
        if stream.peek() != "{":  # as in plain TeX
            letters = []
            while (each := stream.take()) and len(each.text) == 1 and each.text not in " }%":
                letters.append(each.text)
            stream.push([each] if each else [])
            return "".join(letters)
        return self._spelt(stream.argument())

    def _spelt(self, tokens: Sequence[Token]) -> str:
        known = self._macros.table
        texts = ("".join(known[t.text].body) if t.text in known else t.text for t in tokens)
        return "".join(texts).strip().strip('"')

    def _read_packages(self, token: Token, stream: Stream) -> None:
        """Only for their definitions: the rest of a style is beyond anything but TeX."""
        stream.optional()
        for name in stream.word().split(","):
            if (file := self._inputs.package(token, name.strip())) is None:
                continue
            inner, outer = Stream(Lexer(file)), (self._conditionals, self._braces)
            self._conditionals = Conditionals(self._macros.table)
            with suppress(InputError):
                while each := inner.resumed():
                    if each.text == r"\input":
                        with suppress(InputError):  # it is one of TeX's own
                            self._input(each, inner)
                    elif each.text in _OBEYED_IN_A_STYLE:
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
