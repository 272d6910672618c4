r"""Names as a paper writes them, such as `\hat\ell`, `c_1` and `x'`, and their plain spellings."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from whp.syntax.tex.nodes import TEXT, Node, key_of, spelling
from whp.syntax.tex.symbols import ACCENTS, FACES, FONTS, FUNCTIONS, GREEK, RELATIONS
from whp.syntax.tex.tokens import is_letter

FUNCTION_WORD = re.compile(
    r"ln|log|exp|sin|cos|tan|min|max|sup|inf|lim|sqrt|kl|KL|Pr|err|[vV]ar|[cC]ov|abs"
)
_UPRIGHT = re.compile(r"\s*[A-Za-z](\w|\\_|-)*\s*|[A-Za-z][\w-]*( [\w-]+)+")
_STARS = {"*": "*", r"\ast": "*", r"\star": r"\star", r"\dagger": r"\dagger"}
_KEYWORDS = (
    "pi oo true false empty let assume define show proof qed calc by in and or not if then else fun"
    " forall exists whp real int nat bool sum prod integral sup inf lemma theorem axiom end have"
    " case fix take draw import context"
)
_TAKEN = frozenset(_KEYWORDS.split())
_LONGEST = 24


@dataclass(frozen=True, slots=True)
class Name:
    key: str  # the same for all its spellings
    nodes: tuple[Node, ...]
    is_plain: bool = True  # whether it may be taken for a real without being declared

    @property
    def spelling(self) -> str:
        return spelling(self.nodes)

    @property
    def letter(self) -> str:
        """Without its accents and scripts."""
        return _base_of(self.nodes[0])

    def mentions(self, other: Name) -> bool:
        """In a subscript or in brackets, as `x_i` does `i` and `i_0` does not."""
        letter = other.letter
        is_variant = not self.key.startswith("<") and self.letter == letter
        return _occurrences(self.nodes, letter) > is_variant


def _base_of(node: Node) -> str:
    while node.args and node.args[0]:
        node = node.args[0][0]
    return node.words or node.text


def _occurrences(nodes: Sequence[Node], letter: str) -> int:
    own = sum(letter in (node.text, *re.split(r"[\W_]", node.words)) for node in nodes)
    return own + sum(_occurrences(argument, letter) for node in nodes for argument in node.args)


def name_at(nodes: Sequence[Node], at: int) -> tuple[Name, int] | None:
    """The name that starts there, and where it ends."""
    first = nodes[at]
    if first.text in ACCENTS or first.text in FONTS:
        inner = name_at(first.args[0], 0) if first.args[0] else None
        if inner is None or inner[1] != len(first.args[0]):
            return None
        key, is_plain = f"{first.text} {inner[0].key}", inner[0].is_plain and first.text in ACCENTS
    elif first.text == TEXT and _UPRIGHT.fullmatch(first.words):
        key, is_plain = f"{TEXT}{first.font} {first.words.strip()}", False
    elif is_letter(first.text) or first.text in GREEK:
        key, is_plain = first.text, True
    else:
        return None
    end = at + 1
    while end < len(nodes) and (mark := _mark(nodes[end])):
        key += mark
        if nodes[end].text == "_":
            is_plain &= not any(node.text in RELATIONS for node in nodes[end].args[0])
        end += 1
    return Name(key, tuple(nodes[at:end]), is_plain), end


def _mark(node: Node) -> str:
    """What a subscript, a prime or a star adds to a key."""
    if node.text == "_":
        return "_{" + key_of(node.args[0]).replace(TEXT, "").replace(" ", "") + "}"
    if node.text == "^" and len(node.args[0]) == 1 and node.args[0][0].text in _STARS:
        return "^" + _STARS[node.args[0][0].text]
    return "'" if node.text == "'" else ""


class Identifiers:
    """A name of the `.whp` language for each name of a paper. No two get the same."""

    def __init__(self) -> None:
        self._given: dict[str, str] = {}
        self._counts: dict[str, int] = {}
        self._used: set[str] = set()

    def of(self, name: Name) -> str:
        if name.key not in self._given:
            stem = word = _stem(name)
            while word in self._used:
                self._counts[stem] = self._counts.get(stem, 1) + 1
                word = f"{stem}_v{self._counts[stem]}"
            self._used.add(word)
            self._given[name.key] = word
        return self._given[name.key]


def _stem(name: Name) -> str:
    text = name.spelling
    for sign, word in (("^*", " star "), ("+", " plus "), ("-", " minus "), (r"\|", " norm ")):
        text = text.replace(sign, word, 1)
    words = re.findall(r"[A-Za-z0-9]+", text.replace(r"\mathrm", " "))
    accents = [word for word in words if f"\\{word}" in ACCENTS | FONTS | FACES.keys()]
    words = [word for word in words if word not in accents]
    stem = "_".join([*words[:1], *accents, *words[1:]])[:_LONGEST]
    stem = stem if stem[:1].isalpha() else f"u{stem}"
    # Messages are put back into the paper's notation, so it must not look like one of their words.
    is_word = stem.isalpha() and stem != text.rstrip("'") and text.rstrip("'") not in GREEK
    return stem + "_" * (is_word or stem in _TAKEN or stem in FUNCTIONS) + "'" * text.count("'")
