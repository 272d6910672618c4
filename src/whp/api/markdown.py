"""Pieces of Markdown for a notebook, in which a user's text stays text."""

from __future__ import annotations

import re

_MARKUP = re.compile(r"[!-+\-/:-@\[-`{-~]")


def text(words: str) -> str:
    """MathJax reads the page after Markdown has, so a delimiter also needs a node of its own."""

    def escaped(found: re.Match[str]) -> str:
        entity = f"&#{ord(found[0])};"
        return f"<span>{entity}</span>" if found[0] in "$\\" else entity

    return _MARKUP.sub(escaped, " ".join(words.split()))


def verbatim(lines: str) -> str:
    longest = max(map(len, re.findall("`+", lines)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}text\n{lines.rstrip()}\n{fence}" if lines.strip() else ""


def heading(word: str, name: str, title: str) -> str:
    return f"**{word}** {text(name)}" + f" ({text(title)})" * bool(title)


def blocks(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def number(numeral: str) -> str:
    digits, _, exponent = numeral.partition("e")
    return rf"{digits} \cdot 10^{{{exponent}}}" if exponent else digits


def math(tex: str) -> str:
    """On one line, and with no `<` that a reader without MathJax could take for a tag."""
    return re.sub("<(?! )", "< ", tex.replace("\n", " "))
