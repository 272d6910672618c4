"""Text from a user's file, on its way into the page."""

from __future__ import annotations

import re
from collections.abc import Sequence

from markupsafe import Markup

from whp.render.text.console import visible
from whp.results.source import Span

_LONGEST_QUOTE = 120  # on each side of an error


def harmless(text: str) -> str:
    """Control characters are spelt out, so that a title cannot reorder the text around it."""
    if text.isprintable():
        return text
    return "".join(each if each in "\t\n" else visible(each) for each in text)


def prose(message: str) -> Markup:
    """A message, whose backticks mark code."""
    parts = enumerate(re.split(r"`([^`\n]+)`", harmless(message)))
    return Markup("").join(Markup("<code>{}</code>").format(p) if i % 2 else p for i, p in parts)


def quote(span: Span, lines: Sequence[str]) -> Sequence[str]:
    """The line of an error: before the fault, the fault, and after it."""
    if (
        span.is_whole_file
        or not 0 < span.line <= len(lines)
        or not (line := lines[span.line - 1].rstrip())
    ):
        return ()
    start = span.column - 1
    end = max(start, span.end_column - 1) if span.end_line == span.line else len(line)
    end = min(end, start + _LONGEST_QUOTE)
    return line[:start][-_LONGEST_QUOTE:], line[start:end], line[end:][:_LONGEST_QUOTE]
