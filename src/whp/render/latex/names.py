"""The symbol for each name. Two names of one passage never share one, unless the user says so."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from whp.render.latex.escaping import GREEK, escape, pairs
from whp.syntax import tree
from whp.syntax.walk import declared_in, nodes_in

_LETTERS = {
    **{name: f"\\{name}" for name in GREEK.values()},
    **{letter: f"\\{name}" for letter, name in GREEK.items()},
    **pairs(r"eps \varepsilon lam \lambda µ \mu"),
}
_ACCENTS = {"hat": r"\hat", "bar": r"\bar", "tilde": r"\tilde"}
_WIDE_ACCENTS = {"hat": r"\widehat", "bar": r"\overline", "tilde": r"\widetilde"}
_MARKS = {"\u0302": "hat", "\u0304": "bar", "\u0303": "tilde"}
_RAISED = {"star": "^{*}", "prime": "'"}
_LOWERED_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
# Upright, these would pass for the built-in functions that they hide.
_TAKEN = re.compile(
    "ln|log|exp|sqrt|abs|min|max|sup|inf|kl|KL|Pr|(sin|cos|tan)h?|arctan|tilt|append|pow|true|false"
)


class Names:
    def __init__(self, roots: Iterable[object], defined: Iterable[str] = ()) -> None:
        nodes = [node for root in roots for node in nodes_in(root)]
        self.declared = {*defined, *(name for node in nodes for name in declared_in(node))}
        self._counters = {_symbol(n.name.text) for n in nodes if isinstance(n, tree.RangeBinder)}
        self._sequences = {
            _symbol(node.sequence.text)
            for node in nodes
            if isinstance(node, tree.Index) and isinstance(node.sequence, tree.Name)
        }
        self._symbols: dict[str, str] = {}
        self._used: set[str] = set()
        written = {node.text for node in nodes if isinstance(node, tree.Name)}
        # A constant keeps its symbol, and then a name that has no spelling in plain letters.
        for name in sorted(written, key=lambda n: (n != "pi", n.isascii(), n)):
            self.symbol(name)

    def symbol(self, name: str) -> str:
        if name not in self._symbols:
            found = _symbol(name)
            if found is None or self._reads_as_item(found):
                found = _word(name)
            if found in self._used:
                found = _word(name)
            if found in self._used:
                found = rf"\text{{{escape(ascii(name)[1:-1])}}}"
            self._used.add(found)
            self._symbols[name] = found
        return self._symbols[name]

    def _reads_as_item(self, symbol: str) -> bool:
        """Beside `S[1]`, or under a sum over `i`, `S_1` and `S_i` would not read as names."""
        stem, _, lowered = symbol.partition("_{")
        counters = self._counters.intersection(lowered.partition("}")[0].split(","))
        return bool(lowered) and (stem in self._sequences or bool(counters))


def _word(name: str) -> str:
    stem = name.rstrip("'")
    primes = name[len(stem) :]
    if not stem.isascii():
        return rf"\text{{{escape(stem)}}}{primes}"
    font = r"\mathit" if _TAKEN.fullmatch(stem) else r"\mathrm"
    return font + "{" + stem.replace("_", r"\_") + "}" + primes


def _letter(word: str) -> str | None:
    return word if len(word) == 1 and word.isascii() and word.isalpha() else _LETTERS.get(word)


def _symbol(name: str) -> str | None:
    """None unless the name is a letter with decorations, or a word with a hat or an index."""
    stem = name.rstrip("'")
    raised = name[len(stem) :]
    stem = unicodedata.normalize("NFD", stem.translate(_LOWERED_DIGITS))
    stem = "".join(f"_{_MARKS[c]}" if c in _MARKS else c for c in stem)
    parts = re.sub(r"^([^\d_]+)(\d+)(?=_|$)", r"\1_\2", stem).split("_")
    if len(parts) > 1 and parts[0] in _ACCENTS:
        parts[:2] = parts[1], parts[0]
    elif (glued := re.fullmatch("(.+)(hat|bar|tilde|star)", parts[0])) and _letter(glued[1]):
        parts[:1] = glued.groups()
    head, *rest = parts
    accent = next((part for part in rest if part in _ACCENTS), None)
    if accent:
        rest.remove(accent)
    if rest and rest[-1] in _RAISED and not raised:
        raised = _RAISED[rest.pop()]
    if not all(_letter(part) or (part.isascii() and part.isalnum()) for part in (head, *rest)):
        return None
    base = _letter(head)
    if base is None:
        if not all(part.isdigit() or _letter(part) for part in rest):
            return None
        base = f"{_WIDE_ACCENTS[accent]}{{{_word(head)}}}" if accent else _word(head)
    elif accent:
        base = f"{_ACCENTS[accent]}{{{base}}}"
    lowered = ",".join(part if part.isdigit() else _letter(part) or _word(part) for part in rest)
    return base + (f"_{{{lowered}}}" if lowered else "") + raised
