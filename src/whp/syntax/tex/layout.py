"""From tokens to what they print: a row of nodes, without sizes, labels or idle braces."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from whp.syntax.tex import symbols
from whp.syntax.tex.nodes import (
    CASES,
    EULER,
    GROUP,
    MATRIX,
    MAX_NESTING,
    SIDED,
    TEXT,
    Node,
    outside,
    too_deep,
)
from whp.syntax.tex.symbols import RELATIONS, SIGNS, SYNONYMS, WIDE
from whp.syntax.tex.tidying import infix_fractions, paired, tidied
from whp.syntax.tex.tokens import Token, is_command, is_letter, joined

_INNER = re.compile(r"\\(begin|end)\{(split|aligned|alignedat|gathered|multlined|array)\}")
_LENGTH = re.compile(r"[-+]?[\d.]*(pt|em|ex|mm|cm|in|mu|bp|pc|\\[a-z]+(skip|amount)|\\jot)")
# Over a relation, these make another relation of it.
_DEFINING = re.compile(r"\(?(def|df|\\triangle|\\Delta).*", re.IGNORECASE)
_OTHER_EQUALITY = re.compile(
    r"(\\(math)?cal ?)?[dpl]|law|dist(r|ribution)?\.?"
    r"|[?!.]|\\cdot|a\.s\.?",
    re.IGNORECASE,
)
_OTHER_RELATION = re.compile(
    r"[-+.<>=~/]|\\(c?dot|sim|simeq|approx|times|asymp|circ|bullet|wedge|frown|[lg]eq?)"
)
_CLASSES = symbols.commands("mathop mathbin mathrel")
_WITHOUT_ARGUMENTS = frozenset().union(
    symbols.GREEK,
    symbols.OPERATORS,
    symbols.CLOSERS,
    symbols.BRACKETS,
    symbols.BIG_OPERATORS,
    RELATIONS,
    symbols.commands(
        r"\ | not over choose nabla partial in notin sim to mid forall exists infty top dots"
        " lim Pr arg det preceq succeq prec succ approx lesssim gtrsim implies iff land lor cap cup"
        " odot circ otimes subset subseteq setminus star dagger pm sup inf"
    ),
)
_IN_MATHS_ONLY = symbols.GREEK | symbols.ACCENTS | symbols.FONTS | {r"\top"}


def lay_out(tokens: Sequence[Token]) -> list[Node]:
    reader = _Layout(tokens)
    return reader.row(None)


class _Layout:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens = tokens
        self._at = 0
        self._depth = 0
        self._is_blank = True  # so far
        self._trailing = 0  # the space at the end of the group that was just read

    def _peek(self) -> str:
        while self._at < len(self._tokens) and self._tokens[self._at].text == " ":
            self._at += 1
        return self._tokens[self._at].text if self._at < len(self._tokens) else ""

    def _take(self) -> Token:
        self._at += 1
        return self._tokens[self._at - 1]

    def _since(self, start: int) -> tuple[Token, ...]:
        return tuple(self._tokens[start : self._at])

    def _so_far(self, first: Token) -> Token:
        at = self._at - 1
        while at > 0 and self._tokens[at].text == " ":
            at -= 1
        return first.through(self._tokens[at])

    def row(self, opener: Token | None) -> list[Node]:
        """Up to the end, or through the brace that closes `opener`."""
        nodes: list[Node] = []
        gap, start = 0, self._at
        while (text := self._peek()) not in ("", "}"):
            spaced = self._at > 0 and self._tokens[self._at - 1].text in (" ", "}")
            token = self._take()
            if (width := self._space(token)) is not None:
                gap += width
                continue
            if made := self._item(token):
                if text == "{" and self._is_unclear(made, nodes):
                    made = [Node(GROUP, self._so_far(token), (tuple(made),), "{ }")]
                made[0] = made[0]._replace(gap=made[0].gap + gap, spaced=spaced or text == "{")
                gap = 0
                nodes += made
            gap, self._trailing = gap + self._trailing, 0
        if opener is None and text:
            raise self._take().fault("this `}` closes nothing", "remove it")
        if opener is not None:
            if not text:
                raise opener.fault("this `{` is never closed", "add `}`")
            self._take()
        self._trailing = gap
        if any(node.text in (r"\over", r"\choose") for node in nodes):
            self._check_infix(self._tokens[start : self._at])
        return infix_fractions(paired(tidied(nodes)))

    def _check_infix(self, tokens: Sequence[Token]) -> None:
        r"""`\over` ends with its group, and these groups leave no node."""
        solid = [token for token in tokens if token.text != " "]
        for token, following in pairwise(solid):
            if token.text == r"\bgroup" or (token.text, following.text) == (r"\left", "."):
                raise token.fault("whp does not follow `\\over` in this group", "write `\\frac`")

    def _space(self, token: Token) -> int | None:
        """The width of a command that prints nothing."""
        text = token.text
        if text in _CLASSES and self._is_before_a_letter():
            return None
        if text in symbols.SPACES or text in symbols.INVISIBLE:
            if text in (r"\displaybreak", r"\MoveEqLeft", r"\smash", r"\footnotemark"):
                self._option(r"[\d.]+|[tb]")
            return symbols.SPACES.get(text, 0)
        if text in symbols.SPACES_WITH_ARGUMENT or text in symbols.INVISIBLE_WITH_ARGUMENT:
            self._star()
            self._option(r"\w+")
            for _ in range(symbols.INVISIBLE_WITH_ARGUMENT.get(text, 1)):
                self._words(token)
            return WIDE * (text in symbols.SPACES_WITH_ARGUMENT)
        if inner := _INNER.fullmatch(text):
            if text == r"\begin{array}" and not self._is_blank:
                return None
            if inner[1] == "begin":
                self._option("[tbc]")
                if inner[2] in ("alignedat", "array"):
                    self._words(token)
            self._is_blank &= text != r"\begin{array}"
            return WIDE
        return None

    def _is_before_a_letter(self) -> bool:
        r"""`\mathop{E}` and `\mathrel{R}` are no numbers."""
        texts = [token.text for token in self._tokens[self._at : self._at + 6]]
        solid = [text for text in texts if text not in ("{", " ")]
        is_letter_first = bool(solid) and (is_letter(solid[0]) or solid[0] in symbols.GREEK)
        return is_letter_first and texts[0] == "{" and solid[1:2] == ["}"]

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
        text += "ed" * (text == GROUP)  # an author's command of that name is no pair of brackets
        if text in symbols.SIZES:
            return self._delimiter(token)
        if text.startswith("\\begin{"):
            return self._table(token)
        if text in symbols.FONT_SWITCHES:
            return self._switched(token)
        if text in symbols.TEXTS and self._holds_maths(token):
            return list(self._argument(token))
        start = self._at - 1
        if text in symbols.TEXTS or text in (r"\tag", r"\eqref", r"\ref"):
            self._star()
            words = self._words(token)
            if text == r"\tag":
                return [Node(text, self._so_far(token), words=words, source=self._since(start))]
            return self._upright(start, token, words if text in symbols.TEXTS else "(ref)")
        if text in (r"\eqno", r"\leqno"):
            return [Node(r"\tag", token, words=self._rest_of_group())]
        if text in (r"\intertext", r"\shortintertext", r"\noalign"):
            return [Node(r"\\", token, words=self._words(token), source=self._since(start))]
        if text == r"\overset":
            return self._labelled(token, start)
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
        if text == r"\underbrace":
            label = self._brace_label(token)
            return [Node(text, self._so_far(token), tuple(args), label and f"${label}$")]
        if text == r"\boxed" and any(node.text in RELATIONS for node in outside(args[0])):
            return list(args[0])
        return [Node(text, self._so_far(token) if args else token, tuple(args))]

    def _brace_label(self, brace: Token) -> str:
        side = "_" if brace.text.startswith(r"\under") else "^"
        label = self._words(self._take()) if self._peek() == side else ""
        if self._peek() in ("_", "^"):
            message = f"this script of `{brace.text}` may be a label, a power or an index"
            raise self._take().fault(message, "put it inside the braces, or add brackets")
        return label

    def _upright(self, start: int, token: Token, words: str) -> list[Node]:
        """The text that the tokens from `start` on have set."""
        texts = [each.text for each in self._tokens[start : self._at]]
        font = "".join(dict.fromkeys(filter(None, map(symbols.FACES.get, texts))))
        place, word = self._so_far(token), words.strip()
        if not word:
            self._trailing = sum(symbols.SPACES.get(text, 6 * (text == " ")) for text in texts)
            return []
        if word in symbols.FUNCTIONS or word in (".", ",", ";"):
            return [Node(word, place)]
        if words == "e" and not font:
            return [Node(EULER, place)]
        is_maths = token.text.startswith((r"\math", r"\operatorname"))
        return [
            Node(TEXT, place, words=words, font=font, is_maths=is_maths, source=self._since(start))
        ]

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
        if text in ("<", ">") or (
            text in SIDED and size.text.endswith(("left", "right", "l", "r"))
        ):
            text = SIDED[text][size.text.endswith(("right", "r"))]
        return [nodes[0]._replace(text=text, token=self._so_far(size))]

    def _switched(self, token: Token) -> list[Node]:
        font = symbols.FONT_SWITCHES[token.text]
        if font in symbols.TEXTS:
            return self._upright(self._at - 1, token, self._rest_of_group())
        nodes: list[Node] = []
        while self._peek() not in ("", "}"):
            nodes += self._item(self._take())
        return [Node(font, self._so_far(token), (tuple(nodes),))]

    def _labelled(self, token: Token, start: int) -> list[Node]:
        label, source = self._words(token).strip(" $"), self._since(start)
        under = self._argument(token)
        place = self._so_far(token)
        signs = [node for node in under if node.text != "&"]
        if len(signs) == 1 and signs[0].text in (r"\sim", r"\to", r"\approx", r"\preceq"):
            return signs
        if len(signs) != 1 or signs[0].text not in RELATIONS:
            if token.text == r"\underset" and source[1:]:
                below = Node("_", place, (tuple(_Layout(source[1:]).row(None)),))
                return [*under, below]
            return [Node(token.text, place, (under,), label)]
        if signs[0].text == "=" and _DEFINING.fullmatch(label):
            return [Node(":=", place)]
        is_other = signs[0].text == "=" and _OTHER_EQUALITY.fullmatch(label)
        if is_other or _OTHER_RELATION.fullmatch(label):
            return [Node(r"\asymp", place)]
        return [node._replace(token=place, words=label, source=source) for node in under]

    def _is_unclear(self, group: Sequence[Node], before: Sequence[Node]) -> bool:
        """Braces do not print, so the source and the page may say different things."""
        binds = bool(before) and (before[-1].text == "/" or before[-1].text in symbols.FUNCTIONS)
        return (binds or self._peek() in ("^", "!")) and any(
            node.text in SIGNS for node in outside(group)
        )

    def _table(self, token: Token) -> list[Node]:
        """Cases or a matrix, as one node that holds its `&`s and line ends."""
        closer, start, depth = token.text.replace("begin", "end", 1), self._at, 1
        while depth and self._peek():
            text = self._take().text
            depth += (text == token.text) - (text == closer)
        if depth:
            raise token.fault("this environment is never closed", f"add `{closer}`")
        inner = _Layout(self._tokens[start : self._at - 1])
        inner._depth, inner._is_blank = self._depth, False
        if "array" in token.text:
            inner._words(token)
        kind = CASES if "cases" in token.text else MATRIX
        return [Node(kind, self._so_far(token), (tuple(inner.row(None)),))]

    def _holds_maths(self, token: Token) -> bool:
        r"""As `\mathit{x}` and `\operatorname{\mathbb{E}}` do."""
        texts = [each.text for each in self._tokens[self._at : self._at + 4] if each.text != "{"]
        if not token.text.startswith((r"\math", r"\operatorname")) or not texts:
            return False
        is_italic = token.text == r"\mathit" and is_letter(texts[0]) and texts[1:2] == ["}"]
        return is_italic or texts[0] in _IN_MATHS_ONLY
