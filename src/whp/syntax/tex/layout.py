"""From tokens to what they print: a row of nodes, without sizes, labels or idle braces."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from whp.results.source import InputError
from whp.syntax.tex import symbols
from whp.syntax.tex.nodes import EULER, MAX_NESTING, SIDED, TEXT, Node, outside, place_of, too_deep
from whp.syntax.tex.symbols import RELATIONS, SIGNS, SYNONYMS, WIDE
from whp.syntax.tex.tidying import infix_fractions, paired, tidied
from whp.syntax.tex.tokens import Token, is_command, joined

_INNER = re.compile(r"\\(begin|end)\{(split|aligned|alignedat|gathered|multlined|array)\}")
_LENGTH = re.compile(r"[-+]?[\d.]*(pt|em|ex|mm|cm|in|mu|bp|pc|\\[a-z]+(skip|amount)|\\jot)")
_NOT_A_LABEL = re.compile(r"\(?(def|df|\\triangle|\\Delta).*|[d?!.]|\\cdot|a\.s\.?", re.IGNORECASE)
_WITHOUT_ARGUMENTS = frozenset().union(
    symbols.GREEK,
    symbols.OPERATORS,
    symbols.CLOSERS,
    symbols.BRACKETS,
    symbols.BIG_OPERATORS,
    RELATIONS,
    (r"\\", r"\|", r"\not", r"\over", r"\choose"),
)


def lay_out(tokens: Sequence[Token]) -> list[Node]:
    reader = _Layout(tokens)
    return reader.row(None)


class _Layout:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = tokens
        self._at = 0
        self._depth = 0
        self._is_blank = True  # so far

    def _peek(self) -> str:
        while self._at < len(self._tokens) and self._tokens[self._at].text == " ":
            self._at += 1
        return self._tokens[self._at].text if self._at < len(self._tokens) else ""

    def _take(self) -> Token:
        self._at += 1
        return self._tokens[self._at - 1]

    def _so_far(self, first: Token) -> Token:
        at = self._at - 1
        while at > 0 and self._tokens[at].text == " ":
            at -= 1
        return first.through(self._tokens[at])

    def row(self, opener: Token | None) -> list[Node]:
        """Up to the end, or through the brace that closes `opener`."""
        nodes: list[Node] = []
        gap = 0
        while (text := self._peek()) not in ("", "}"):
            spaced = self._at > 0 and self._tokens[self._at - 1].text in (" ", "}")
            token = self._take()
            if (width := self._space(token)) is not None:
                gap += width
                continue
            if made := self._item(token):
                if text == "{":
                    self._check_group(made, nodes)
                made[0] = replace(made[0], gap=made[0].gap + gap, spaced=spaced or text == "{")
                gap = 0
                nodes += made
        if opener is None and text:
            raise self._take().fault("this `}` closes nothing", "remove it")
        if opener is not None:
            if not text:
                raise opener.fault("this `{` is never closed", "add `}`")
            self._take()
        return infix_fractions(paired(tidied(nodes)))

    def _space(self, token: Token) -> int | None:
        """The width of a command that prints nothing."""
        text = token.text
        if text in symbols.SPACES or text in symbols.INVISIBLE:
            if text in (r"\displaybreak", r"\MoveEqLeft", r"\smash"):
                self._option(r"[\d.]+|[tb]")
            return symbols.SPACES.get(text, 0)
        if text in symbols.SPACES_WITH_ARGUMENT or text in symbols.INVISIBLE_WITH_ARGUMENT:
            self._star()
            self._option(r"\w+")
            for _ in range(symbols.INVISIBLE_WITH_ARGUMENT.get(text, 1)):
                self._words(token)
            return WIDE * (text in symbols.SPACES_WITH_ARGUMENT)
        if inner := _INNER.fullmatch(text):
            if inner[1] == "begin":
                self._option("[tbc]")
                if inner[2] in ("alignedat", "array"):
                    self._words(token)
            if text != r"\begin{array}" or self._is_blank:
                self._is_blank &= text != r"\begin{array}"
                return WIDE
        if text.startswith("\\begin{"):
            raise _unread_environment(token)
        return None

    def _item(self, token: Token) -> list[Node]:
        self._depth += 1
        self._is_blank = False
        if self._depth > MAX_NESTING:
            raise too_deep(token)
        nodes = self.row(token) if token.text == "{" else self._command(token)
        self._depth -= 1
        return nodes

    def _command(self, token: Token) -> list[Node]:
        text = SYNONYMS.get(token.text, token.text)
        if text in symbols.SIZES:
            return self._delimiter(token)
        if text in symbols.FONT_SWITCHES:
            return self._switched(token)
        if text in symbols.TEXTS or text in (r"\tag", r"\eqref", r"\ref"):
            self._star()
            words = self._words(token)
            if text == r"\tag":
                return [Node(text, self._so_far(token), words=words)]
            return [_upright(self._so_far(token), words if text in symbols.TEXTS else "(ref)")]
        if text in (r"\eqno", r"\leqno"):
            return [Node(r"\tag", token, words=self._rest_of_group())]
        if text in (r"\intertext", r"\shortintertext"):
            return [Node(r"\\", token, words=self._words(token))]
        if text == r"\overset":
            return self._labelled(token)
        if text == r"\\":
            self._star()
            self._option(_LENGTH.pattern)
        args = []
        if text == r"\sqrt" and self._peek() == "[":
            args.append(self._index())
        count = 1 if text in ("^", "_", r"\sqrt") else symbols.ARITIES.get(text, 0)
        args += [self._argument(token) for _ in range(count)]
        if not count and is_command(text) and text not in _WITHOUT_ARGUMENTS:
            while self._peek() == "{":
                args.append(self._argument(token))
        if text == r"\underbrace" and self._peek() in ("_", "^"):
            self._words(self._take())
        if text == r"\boxed" and any(node.text in RELATIONS for node in outside(args[0])):
            return list(args[0])
        return [Node(text, self._so_far(token) if args else token, tuple(args))]

    def _argument(self, of: Token) -> tuple[Node, ...]:
        while self._peek() not in ("", "}", "&", r"\\", "^", "_", r"\bgroup"):
            if (token := self._take()).text not in symbols.INVISIBLE:
                return tuple(self._item(token))
        raise of.fault(f"`{of.text}` lacks an argument", "put it in braces")

    def _index(self) -> tuple[Node, ...]:
        opener = self._take()
        nodes: list[Node] = []
        while self._peek() not in ("]", "}", ""):
            nodes += self._item(self._take())
        if self._peek() != "]":
            raise opener.fault("this `[` is never closed", "add `]`")
        self._take()
        return tuple(nodes)

    def _words(self, of: Token) -> str:
        """An argument that is not read as a formula."""
        if self._peek() in ("", "}"):
            raise of.fault(f"`{of.text}` lacks an argument", "put it in braces")
        if (first := self._take()).text == "{":
            words = self._rest_of_group()
            if self._peek() != "}":
                raise first.fault("this `{` is never closed", "add `}`")
            self._take()
            return words
        return self._words(first) if first.text in symbols.TEXTS else first.text

    def _rest_of_group(self) -> str:
        texts, depth = [], 0
        while self._at < len(self._tokens) and (depth or self._tokens[self._at].text != "}"):
            text = self._take().text
            depth += (text == "{") - (text == "}")
            if text in symbols.SPACES:
                texts.append(" ")
            elif not any(text in kind for kind in ("{}", symbols.TEXTS, symbols.FONT_SWITCHES)):
                texts.append("" if text in symbols.INVISIBLE else text)
        return joined(texts)

    def _star(self) -> None:
        if self._at < len(self._tokens) and self._tokens[self._at].text == "*":
            self._take()

    def _option(self, pattern: str) -> None:
        if self._peek() == "[":
            texts = [token.text for token in self._tokens[self._at + 1 : self._at + 20]]
            end = texts.index("]") if "]" in texts else 0
            if re.fullmatch(pattern, "".join(texts[:end]).replace(" ", "")):
                self._at += end + 2

    def _delimiter(self, size: Token) -> list[Node]:
        nodes = self._argument(size)
        if len(nodes) != 1:
            raise size.fault(f"`{size.text}` needs a bracket after it")
        text = nodes[0].text
        if text == ".":
            return []
        if text in SIDED and size.text.endswith(("left", "right", "l", "r")):
            text = SIDED[text][size.text.endswith(("right", "r"))]
        return [replace(nodes[0], text=text, token=self._so_far(size))]

    def _switched(self, token: Token) -> list[Node]:
        font = symbols.FONT_SWITCHES[token.text]
        if font in symbols.TEXTS:
            words = self._rest_of_group()
            return [_upright(self._so_far(token), words)]
        nodes: list[Node] = []
        while self._peek() not in ("", "}"):
            nodes += self._item(self._take())
        return [Node(font, self._so_far(token), (tuple(nodes),))]

    def _labelled(self, token: Token) -> list[Node]:
        label, under = self._words(token).strip(), self._argument(token)
        place = self._so_far(token)
        signs = [node for node in under if node.text != "&"]
        if len(signs) != 1 or signs[0].text not in RELATIONS:
            return [Node(token.text, place, (under,), label)]
        if signs[0].text == "=" and _NOT_A_LABEL.fullmatch(label):
            return [Node(":=", place, words=label)]
        return [replace(node, token=place, words=label) for node in under]

    def _check_group(self, group: Sequence[Node], before: Sequence[Node]) -> None:
        """Braces do not print, so the source and the page may say different things."""
        binds = bool(before) and (before[-1].text == "/" or before[-1].text in symbols.FUNCTIONS)
        if (binds or self._peek() in ("^", "!")) and any(n.text in SIGNS for n in outside(group)):
            message = "these braces do not print, so the page shows no bracket"
            raise place_of(group).fault(message, "write `( )` in their place")


def _unread_environment(token: Token) -> InputError:
    if "cases" in token.text:
        fix = "give each case a display, after a `% whp: assume` line"
        return token.fault(f"`{token.text}` states a condition", fix)
    fix = "put `% whp: skip` before the display"
    return token.fault(f"`{token.text}` may be a matrix or a table, not a number", fix)


def _upright(token: Token, words: str) -> Node:
    if (word := words.strip()) in symbols.FUNCTIONS:
        return Node(word, token)
    if word in ("", ".", ",", ";"):
        return Node(word or r"\tag", token)
    return Node(EULER, token) if words == "e" else Node(TEXT, token, words=words)
