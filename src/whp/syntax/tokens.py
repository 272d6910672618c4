"""Text to tokens, with people's spellings turned into the grammar's."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from whp.results.source import InputError, Span

MAX_DIGITS = 4_000
MAX_EXPONENT = 100_000

RELATIONS = frozenset(("=", "!=", "<", "<=", ">", ">="))
OPERATORS = frozenset(
    ("E", "Pr", "sum", "prod", "integral", "sup", "inf", "integrable", "summable")
)

_SPELLINGS = {
    other: plain
    for plain, others in {
        "^": "**",
        "=": "==",
        "<=": "≤ ⩽",
        ">=": "≥ ⩾",
        "!=": "≠",
        "forall": "∀",
        "exists": "∃",
        "in": "∈",
        "and": "∧",
        "or": "∨",
        "not": "¬",
        "==>": "⟹ ⇒",
        "<==>": "⟺ ⇔ ↔",
        "->": "→ ⟶",
        "=>": "↦",
        "<<": "≪",
        "*": "· × ⋅ ∗",
        "-": "−",
        "~": "∼",
    }.items()
    for other in others.split()
}

_FIXES = {
    "!": "write `factorial(n)`, `not A` or `a != b`",
    "&": "write `and`",
    ";": "remove it: nothing ends a line",
    ".": "write a number as `0.5` and a range as `1..n`",
    "\\": "this is not LaTeX: write `delta`, `<=` and `a/b`",
    "%": "a comment starts with `#`",
    '"': 'close it with `"` on the same line',
    "√": "write `sqrt(x)`",
    "÷": "write `/`",
    "∑": "write `sum[i in 1..n](t)`",
    **dict.fromkeys("–—‐", "write `-`"),
    **dict.fromkeys("“”'", 'put a title between plain `"` marks'),
    **dict.fromkeys("′’", "write a prime as `'`"),
}

_TOKEN = re.compile(
    r"""[\s\ufeff]*(?:
      (?P<word>[^\W\d][\w']*|∞)
    | (?P<NUMBER>[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?)
    | (?P<sign><==>|==>|=>|->|:=|\.\.|\*\*|<<|[<>=!]=|[-+*/^()\[\]{},:|~<>="""
    + "".join(other for other in _SPELLINGS if len(other) == 1)
    + r"""])
    | (?P<STRING>"[^"]*")
    | (?P<end>\#.*|$)
    | (?P<stray>.))""",
    re.VERBOSE,
)
_COMMENT = re.compile(r'("[^"]*")|#.*')


class Token(NamedTuple):
    type: str  # word, sign, NUMBER or STRING; the parser narrows it to a terminal of the grammar
    text: str
    span: Span


def tokens(lines: Iterable[str], file: str, first_line: int = 1) -> Iterator[Token]:
    for row, line in enumerate(lines, first_line):
        for found in _TOKEN.finditer(line):
            kind = found.lastgroup or "end"
            if kind == "end":
                break
            written = found[kind]
            span = Span(file, row, found.start(kind) + 1, row, found.end() + 1)
            if kind == "sign":
                written = _SPELLINGS.get(written, written)
            elif kind == "NUMBER":
                _check_numeral(written, span)
            elif kind == "stray" or (kind == "word" and not written.isascii()):
                _refuse_superscripts(line, span)
                if kind == "stray":
                    raise _stray(written, span)
                written = "oo" if written == "∞" else written
            yield Token(kind, written, span)


def code_in(lines: Sequence[str], span: Span) -> list[str]:
    """The lines of a span without their comments. Blanks stand for what comes before it."""
    own = list(lines[span.line - 1 : span.end_line])
    own[-1] = own[-1][: span.end_column - 1]
    own[0] = " " * (span.column - 1) + own[0][span.column - 1 :]
    return [_COMMENT.sub(r"\1", line) if "#" in line else line for line in own]


def words_in(code: str) -> list[str]:
    """All that the parser could take for a name, each once."""
    found = dict.fromkeys(token["word"] for token in _TOKEN.finditer(code))
    return ["oo" if word == "∞" else word for word in found if word]


def _check_numeral(written: str, span: Span) -> None:
    digits, _, exponent = written.lower().partition("e")
    if len(written) > MAX_DIGITS:
        message = f"this number has more than {MAX_DIGITS} digits"
        raise InputError(span, message, "write it as a term, such as `10^5000`")
    if exponent and abs(int(exponent)) > MAX_EXPONENT:
        message = f"the exponent of this number is beyond {MAX_EXPONENT}"
        raise InputError(span, message, f"write `{digits} * 10^({exponent})`")


def _is_superscript(letter: str) -> bool:
    return unicodedata.decomposition(letter).startswith("<super>")


def _refuse_superscripts(line: str, span: Span) -> None:
    first = span.column - 1
    start = next((i for i in range(first, span.end_column - 1) if _is_superscript(line[i])), None)
    if start is None:
        return
    end = next((i for i in range(start, len(line)) if not _is_superscript(line[i])), len(line))
    power = unicodedata.normalize("NFKC", line[start:end]).replace("−", "-")
    base = re.split(r"[^\w']", line[:start])[-1] or "(...)"
    fix = f"write `{base}^{power}`" if power.isalnum() else f"write `{base}^({power})`"
    place = Span(span.file, span.line, start + 1, span.line, end + 1)
    raise InputError(place, "a superscript is not read as a power", fix)


def _stray(letter: str, span: Span) -> InputError:
    name = f"`{letter}`" if letter.isprintable() else f"U+{ord(letter):04X}"
    if letter == '"':
        return InputError(span, "this string is not closed", _FIXES[letter])
    fix = f"write `{int(letter)}`" if letter.isdecimal() else _FIXES.get(letter, "remove it")
    return InputError(span, f"the character {name} has no meaning here", fix)
