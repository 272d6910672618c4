r"""How a paper uses its letters, which settles whether `f(x)` is a call and `x^k` a power."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from whp.paper.formulas.groups import MID, grouped
from whp.paper.formulas.names import head_of, is_atom
from whp.results.source import InputError
from whp.syntax.tex.nodes import GROUP, Node
from whp.syntax.tex.symbols import OPERATORS, RELATIONS

_SCRIPTS = ("_", "^", "'")
_ARITHMETIC = OPERATORS | RELATIONS.keys() | {r"\frac", r"\sqrt"}
_OF_VECTORS = (r"\| \|", r"\langle \rangle")


@dataclass(slots=True)
class Usage:
    """Counts by name. A name with a subscript ends in `_`."""

    called: Counter[str] = field(default_factory=Counter)
    bare: Counter[str] = field(default_factory=Counter)  # as a factor or a term
    counted: set[str] = field(default_factory=set)  # whose superscript is an index

    labels: set[str] = field(default_factory=set)  # `e` or `\pi`, if used as a variable is

    def update(self, other: Usage) -> None:
        self.called.update(other.called)
        self.bare.update(other.bare)
        self.counted |= other.counted
        self.labels |= other.labels

    def add(self, row: Sequence[Node], is_term: bool = False) -> None:
        """Of a grouped row: a side of a display if `is_term`, and else an inline formula."""
        texts = [node.text for node in row[:2]]
        if not is_term and texts[:1] in (["e"], [r"\pi"]) and texts[1:] in ([], [r"\in"], [":"]):
            self.labels.add(texts[0])
        with suppress(InputError):  # the parser reports what is nested too deep
            self._add(row, is_term)

    def _add(self, row: Sequence[Node], is_term: bool, is_vector: bool = False) -> None:
        is_term = is_term or any(node.text in _ARITHMETIC for node in row)
        for at, node in enumerate(row):
            is_held = node.text == "_" or (node.text == GROUP and at and head_of(row[at - 1]))
            if is_held and [each.text for each in node.args[0][:2]] in (["e"], ["e", r"\in"]):
                self.labels.add("e")
            if (head := head_of(node)) is not None:
                self._note(head[0], row, at, is_term, is_vector)
            elif node.text == GROUP:
                self._add(node.args[0], False, node.words in _OF_VECTORS)
            elif node.text != "_":
                for argument in node.args:
                    self._add(grouped(argument), True)

    def _note(
        self, name: str, row: Sequence[Node], at: int, is_term: bool, is_vector: bool
    ) -> None:
        end, key = at + 1, name
        while end < len(row) and row[end].text in _SCRIPTS:
            key = f"{name}_" if row[end].text == "_" else key
            end += 1
        following = row[end] if end < len(row) else None
        if row[end - 1].text == "^":
            power = [node.text for node in row[end - 1].args[0]]
            is_defined = at == 0 and following is not None and following.text in ("=", ":=")
            ends_term = following is None or following.text in ("+", "-", ",")
            is_index = power[0].isalpha() and power[0] != "T" and name != "e"
            if (
                power in (["0"], ["1"])
                or (is_index and is_vector and ends_term)
                or (is_index and is_defined and power[1:] == ["+", "1"])
            ):
                self.counted.add(name)
        if at and row[at - 1].text == r"\nabla":
            self.called[key] += 1
        elif following is not None and following.words == "( )":
            inner = following.args[0]
            self.called[key] += is_atom(inner) or any(n.text in (",", ";", MID) for n in inner)
        elif is_term and (following is None or following.text not in (":", r"\in")):
            self.bare[key] += 1
