"""The variables of one lemma, with their names, types and dimensions."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from whp.paper.formulas.shapes import EVENT, MATRIX, NUMBER, Shape
from whp.syntax.tex.symbols import ACCENTS, FACES, FONTS, FUNCTIONS, GREEK

SUM, PRODUCT, POWER, ATOM = range(4)
_RESERVED = frozenset(FUNCTIONS).union(
    [
        "pi",
        "oo",
        "true",
        "false",
        "empty",
        "let",
        "assume",
        "define",
        "show",
        "proof",
        "qed",
        "calc",
        "by",
        "in",
        "and",
        "or",
        "not",
        "if",
        "then",
        "else",
        "fun",
        "forall",
        "exists",
        "whp",
        "real",
        "int",
        "nat",
        "bool",
        "sum",
        "prod",
        "integral",
        "sup",
        "inf",
        "lemma",
        "theorem",
        "axiom",
        "end",
        "have",
        "case",
        "fix",
        "take",
        "draw",
        "import",
        "context",
        "space",
        "dist",
        "set",
        "seq",
        "matrix",
        "random",
        "pair",
        "vec",
        "E",
        "Pr",
        "e",
        "only",
        "obtain",
        "induct",
        "conclude",
        "sorry",
        "where",
        "expect",
        "routine",
        "integrable",
        "summable",
        "dot",
        "norm",
        "grad",
        "trace",
        "inverse",
        "transpose",
        "identity",
        "zeros",
        "outer",
        "psd",
        "ind",
        "whole",
        "convex",
        "smooth",
        "law",
        "normal",
    ]
)
_DECORATIONS = {each[1:] for each in ACCENTS | FONTS | FACES.keys()}
_SIGNS = (("*", " star "), ("+", " plus "), ("-", " minus "), (r"\|", " norm "))
_LONGEST = 24


class Term(NamedTuple):
    text: str  # in the `.whp` language, with a mark for each dimension
    level: int = ATOM  # how tightly it holds together
    shape: Shape = NUMBER
    dimensions: tuple[int, ...] = ()

    def within(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"


@dataclass(eq=False, slots=True)
class Variable:
    name: str
    spelling: str  # in the paper
    shape: Shape
    dimensions: tuple[int, ...]
    parameters: Sequence[Term | str] = ()  # a term of each one's type, or the name of its space
    kind: str = ""  # its type, if that is not the one that its shape has
    is_random: bool = False


class Variables:
    def __init__(self) -> None:
        self.all: dict[Hashable, Variable] = {}
        self.spellings: dict[str, str] = {}
        self._parents: list[int] = []
        self._sizes: dict[int, str] = {}
        self.have_clashed = False  # two dimensions that the paper names apart had to be one

    def name(self, spelling: str) -> str:
        word = stem = _stem(spelling)
        count = 1
        while word in self.spellings:
            count += 1
            word = f"{stem}_v{count}"
        self.spellings[word] = spelling
        return word

    def declare(
        self,
        key: Hashable,
        spelling: str,
        shape: Shape = NUMBER,
        parameters: Sequence[Term | str] = (),
        kind: str = "",
    ) -> Variable:
        if (found := self.all.get(key)) is None:
            dimensions = self.dimensions(shape)
            found = Variable(self.name(spelling), spelling, shape, dimensions, parameters, kind)
            self.all[key] = found
        for declared, given in zip(found.parameters, parameters, strict=True):
            if isinstance(declared, Term) and isinstance(given, Term):
                self.unify(declared.dimensions, given.dimensions)
        return found

    def dimensions(self, shape: Shape) -> tuple[int, ...]:
        count, first = {NUMBER: 0, EVENT: 0, MATRIX: 2}.get(shape, 1), len(self._parents)
        self._parents += range(first, first + count)
        return tuple(range(first, first + count))

    def _root(self, dimension: int) -> int:
        while (parent := self._parents[dimension]) != dimension:
            dimension = parent
        return dimension

    def unify(self, ours: Sequence[int], theirs: Sequence[int]) -> None:
        for one, other in zip(map(self._root, ours), map(self._root, theirs), strict=False):
            if (one := self._root(one)) != (other := self._root(other)):
                self._parents[other] = one
                if other in self._sizes:
                    self.have_clashed |= not self.size(one, self._sizes[other])

    def size(self, dimension: int, name: str) -> bool:
        """Say which variable it is. False if it is already another."""
        return self._sizes.setdefault(self._root(dimension), name) == name

    def type_of(self, shape: Shape, dimensions: Sequence[int]) -> str:
        marks = list(map(mark, dimensions))
        if shape is MATRIX:
            return f"matrix({marks[0]}, {marks[1]})"
        return f"real^{marks[0]}" if marks else "bool" if shape is EVENT else "real"

    def _line(self, variable: Variable) -> str:
        value = variable.kind or self.type_of(variable.shape, variable.dimensions)
        value = f"random({value})" if variable.is_random else value
        types = [
            each if isinstance(each, str) else self.type_of(each.shape, each.dimensions)
            for each in variable.parameters
        ]
        return f"let {variable.name} : {' * '.join(types)}{' -> ' * bool(types)}{value}"

    def declared(self, lines: Sequence[str]) -> list[str]:
        """The lines, after a `let` for each variable that they need."""
        words = set(re.findall(r"[\w']+", " ".join(lines)))
        own = [each for each in self.all.values() if each.name in words]
        lets = {each: self.filled(self._line(each)) for each in own}
        lines = list(map(self.filled, lines))
        words = set(re.findall(r"[\w']+", " ".join([*lines, *lets.values()])))
        needed = [each for each in self.all.values() if each.name in words]
        needed.sort(key=lambda each: each.kind not in ("space", "nat") or bool(each.parameters))
        return [*(lets.get(each) or self._line(each) for each in needed), *lines]

    def filled(self, text: str) -> str:
        """With a variable for each dimension."""

        def size(found: re.Match[str]) -> str:
            if (root := self._root(int(found[1]))) not in self._sizes:
                self._sizes[root] = self.declare(("size", root), "dim", kind="nat").name
            return self._sizes[root]

        return re.sub(r"‹(\d+)›", size, text)


def mark(dimension: int) -> str:
    return f"‹{dimension}›"


@lru_cache(maxsize=4096)
def _stem(spelling: str) -> str:
    text = spelling
    for sign, word in _SIGNS:
        text = text.replace(sign, word, 1)
    words = re.findall(r"[A-Za-z0-9]+", re.sub(r"\\(mathrm|text|boldsymbol)\b", " ", text))
    accents = [word for word in words if word in _DECORATIONS]
    words = [word for word in words if word not in accents]
    stem = "_".join([*words[:1], *accents, *words[1:]])[:_LONGEST]
    stem = stem if stem[:1].isalpha() else f"u{stem}"
    # Messages are put back into the paper's notation, so it must not look like one of their words.
    is_word = (
        stem.isalpha()
        and len(stem) > 1
        and stem != text.rstrip("'")
        and text.rstrip("'") not in GREEK
    )
    return stem + "_" * (is_word or stem in _RESERVED) + "'" * min(text.count("'"), 3)
