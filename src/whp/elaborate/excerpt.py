"""Cuts theorems and defines out of a file's text, with their comments."""

from __future__ import annotations

from whp.results.source import Span
from whp.syntax.contents import DefineEntry, TheoremEntry

_INDENT = "  "


def define_text(lines: list[str], entry: DefineEntry) -> str:
    return "\n".join(_excerpt(lines, entry.span))


def theorem_text(lines: list[str], entry: TheoremEntry) -> str:
    """The theorem, with the premises of its contexts put after its heading."""
    whole, heading = _excerpt(lines, entry.span), _excerpt(lines, entry.heading.span)
    if not entry.lent:
        return "\n".join(whole)
    borrowed = [_INDENT + line for premise in entry.lent for line in _excerpt(lines, premise)]
    beside_heading = whole[len(heading) - 1][len(heading[-1]) :].strip()
    rest = [_INDENT + beside_heading] if beside_heading else []
    return "\n".join([*heading, *borrowed, *rest, *whole[len(heading) :]])


def _excerpt(lines: list[str], span: Span) -> list[str]:
    """The span, unindented, with the comment lines just above it and a comment just after it."""
    own = lines[span.line - 1 : span.end_line]
    if not own[-1][span.end_column - 1 :].lstrip().startswith("#"):
        own[-1] = own[-1][: span.end_column - 1]
    indent = _indent(own[0])
    top = span.line - 1
    while indent == span.column - 1 and top > 0 and lines[top - 1].lstrip().startswith("#"):
        top -= 1
    comments = [line.strip() for line in lines[top : span.line - 1]]
    later = [line[min(indent, _indent(line)) :].rstrip() for line in own[1:]]
    return [*comments, own[0][span.column - 1 :].rstrip(), *later]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
