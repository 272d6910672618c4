"""Cuts theorems and defines out of a file's text, with their comments."""

from __future__ import annotations

from collections.abc import Sequence

from whp.results.source import Span
from whp.syntax import tree

_INDENT = "  "


def define_text(text: str, node: tree.Define) -> str:
    return "\n".join(_excerpt(text.split("\n"), node.span))


def theorem_text(text: str, node: tree.Theorem, lent: Sequence[tree.Premise]) -> str:
    """The theorem, with the premises of its contexts put after its heading."""
    lines = text.split("\n")
    whole, heading = _excerpt(lines, node.span), _excerpt(lines, node.heading.span)
    if not lent:
        return "\n".join(whole)
    borrowed = [_INDENT + line for premise in lent for line in _excerpt(lines, premise.span)]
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
