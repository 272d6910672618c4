"""The commands that define macros. Each reader takes one from the stream, and says what it made."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeAlias

from whp.syntax.tex.macros import Macro, Macros
from whp.syntax.tex.stream import Stream
from whp.syntax.tex.symbols import GREEK, SYNONYMS, commands
from whp.syntax.tex.tokens import DIRECTIVE, Token, is_command, is_digit

Made: TypeAlias = Iterator[tuple[str, Macro]]

GLOBAL = commands("gdef xdef")
_UNMODELLED = Macro((), doubt="takes its arguments in a way that whp does not follow")
_MOST_PARAMETER_TOKENS = 100


def environment_key(side: str, name: str) -> str:
    return f"{side}{{{name}}}"


def _texts(tokens: Iterable[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens if token.text != DIRECTIVE)


def _with_parameters(stream: Stream) -> Macro:
    count = "".join(_texts(stream.optional() or ())).strip()
    default = stream.optional()
    endings = ((),) * (int(count) if is_digit(count) else 0)
    body = _texts(stream.argument())
    return Macro(body, endings, default=None if default is None else _texts(default))


def _command(stream: Stream, _: Macros) -> Made:
    stream.accept("*")
    yield stream.word(), _with_parameters(stream)


def _provided(stream: Stream, macros: Macros) -> Made:
    for name, macro in _command(stream, macros):
        if name not in macros.table and name not in SYNONYMS and name not in GREEK:
            yield name, macro


def _environment(stream: Stream, _: Macros) -> Made:
    stream.accept("*")
    name = stream.word()
    yield environment_key(r"\begin", name), _with_parameters(stream)
    yield environment_key(r"\end", name), Macro(_texts(stream.argument()))


def _collected_environment(stream: Stream, _: Macros) -> Made:
    name, macro = stream.word(), _with_parameters(stream)
    if r"\BODY" in macro.body:
        at = macro.body.index(r"\BODY")
        yield environment_key(r"\begin", name), replace(macro, body=macro.body[:at])
        yield environment_key(r"\end", name), Macro(macro.body[at + 1 :])


def _document_environment(stream: Stream, macros: Macros) -> Made:
    for name, macro in _document_command(stream, macros):
        yield environment_key(r"\begin", name), macro
        yield environment_key(r"\end", name), Macro(_texts(stream.argument()))


def _def(stream: Stream, _: Macros) -> Made:
    name = stream.word()
    parts: list[list[str]] = [[]]
    for _count in range(_MOST_PARAMETER_TOKENS):
        if stream.peek() in ("{", "}", "") or (token := stream.take()) is None:
            break
        if token.text != "#":
            parts[-1].append(token.text)
        elif is_digit(stream.peek()):
            stream.take()
            parts.append([])
    prefix, *endings = map(tuple, parts)
    yield name, Macro(_texts(stream.argument()), tuple(endings), prefix)


def _expanded_def(stream: Stream, macros: Macros) -> Made:
    for name, macro in _def(stream, macros):
        if macros.table.keys() & macro.body:
            yield name, Macro((), doubt="is defined by `\\edef` from other macros")
        else:
            yield name, macro


def _let(stream: Stream, macros: Macros) -> Made:
    name = stream.solid()
    stream.accept("=")
    if name and (meaning := stream.solid()):
        yield name.text, macros.meaning(meaning) or Macro((meaning.text,), is_alias=True)


def _copy(stream: Stream, macros: Macros) -> Made:
    name, meaning = stream.word(), stream.word()
    yield name, macros.table.get(meaning) or Macro((meaning,), is_alias=True)


def _by_name(stream: Stream, _: Macros) -> Made:
    yield f"\\{stream.word()}", _UNMODELLED


def _operator(stream: Stream, _: Macros) -> Made:
    stream.accept("*")
    yield stream.word(), Macro((r"\operatorname", "{", *_texts(stream.argument()), "}"))


def _paired(stream: Stream, _: Macros) -> Made:
    name, left, right = stream.word(), _texts(stream.argument()), _texts(stream.argument())
    yield name, Macro((r"\left", *left, "#", "1", r"\right", *right), ((),), is_paired=True)


def _document_command(stream: Stream, _: Macros) -> Made:
    name = stream.word()
    signature = [text for text in _texts(stream.argument()) if text != " "]
    body = _texts(stream.argument())
    if not (found := re.fullmatch(r"(O\{[^{}]*\})?(m*)", "".join(signature))):
        yield name, replace(_UNMODELLED, body=body)
        return
    default = tuple(signature[2 : signature.index("}")]) if found[1] else None
    yield name, Macro(body, ((),) * (len(found[2]) + bool(found[1])), default=default)


def _unmodelled(stream: Stream, _: Macros) -> Made:
    yield stream.word(), _UNMODELLED


def _each(names: str, reader: Callable[[Stream, Macros], Made]) -> dict[str, Reader]:
    return dict.fromkeys(commands(names), reader)


Reader: TypeAlias = Callable[[Stream, Macros], Made]
READERS = {
    **_each("newcommand renewcommand DeclareRobustCommand newrobustcmd renewrobustcmd", _command),
    **_each("providecommand", _provided),
    **_each("newenvironment renewenvironment", _environment),
    **_each("NewEnviron RenewEnviron", _collected_environment),
    **_each("NewDocumentEnvironment RenewDocumentEnvironment", _document_environment),
    **_each("def gdef", _def),
    **_each("edef xdef", _expanded_def),
    **_each("let", _let),
    **_each("NewCommandCopy RenewCommandCopy DeclareCommandCopy LetLtxMacro", _copy),
    **_each("RenewExpandableDocumentCommand DeclareExpandableDocumentCommand", _document_command),
    **_each("renewcommandx", _unmodelled),
    **_each("csdef csgdef", _by_name),
    **_each("DeclareMathOperator", _operator),
    **_each("DeclarePairedDelimiter", _paired),
    **_each("NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand", _document_command),
    **_each("DeclarePairedDelimiterX DeclarePairedDelimiterXPP newcommandx", _unmodelled),
}

# A style that redefines one of these changes how it looks, not what it means.
_FIXED = READERS.keys() | commands(
    r"begin end [ ] \ label tag input include par left right item chapter section subsection"
    " subsubsection paragraph ref eqref"
)


def may_be_defined(name: str) -> bool:
    return is_command(name) and name not in _FIXED
