r"""Names as a paper writes them, such as `\hat\ell`, `\mathbf{x}` and `\mathrm{Reg}`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from whp.syntax.tex.nodes import GROUP, TEXT, Node, spelling
from whp.syntax.tex.symbols import ACCENTS, FONTS, FUNCTIONS, GREEK, OPERATORS, SIGNS, commands
from whp.syntax.tex.tokens import is_letter

BOLD = commands("mathbf boldsymbol vec")
_WRAPPERS = ACCENTS | FONTS | commands("mathop overrightarrow")
_MARKS = frozenset(("*", "+", "-", r"\star", r"\dagger", r"\circ", r"\perp", r"\sharp", r"\prime"))
_LABELS = frozenset((*_MARKS, *FUNCTIONS, *commands("sup inf infty")))
_WORD = re.compile(r"[A-Za-z][\w\\ .-]*|[\w-]*[A-Za-z]")


def head_of(node: Node) -> tuple[str, Sequence[Node]] | None:
    r"""The name that a node prints, and the scripts under its accent, as in `\bar{x_t}`."""
    if is_letter(node.text) or node.text in GREEK:
        return node.text, ()
    if node.text == TEXT:
        word = node.words.strip()
        if not _WORD.fullmatch(word):
            return None
        return rf"{node.font or TEXT}{{{word}}}", ()
    if node.text not in _WRAPPERS or not node.args or not node.args[0]:
        return None
    first, *rest = node.args[0]
    if all(is_letter(each.text) for each in node.args[0]) and rest:
        return f"{node.text}{{{spelling(node.args[0])}}}", ()
    inner = (first.text, ()) if first.text in "01" else head_of(first)
    if inner is None or any(each.text not in ("_", "^", "'") for each in rest):
        return None
    name = inner[0] if node.text == r"\mathop" else f"{node.text}{{{inner[0]}}}"
    return name, (*inner[1], *rest)


def word_of(name: str) -> str:
    r"""`Var` for `\mathrm{Var}`, `\mathbf{Var}` and their kin; and `E` for `\mathbb{E}`."""
    found = re.fullmatch(r"(?:\\(?:text|math|bold)[a-z]*\{)+([^{}]*)\}+", name)
    return found[1] if found else ""


def is_mark(script: Sequence[Node]) -> bool:
    """Whether a script only tells one name from another, and holds no index."""
    if len(script) == 1 and script[0].text == GROUP and script[0].words == "( )":
        return bool(script[0].args[0]) and script[0].args[0][0].text == TEXT
    if all(node.text in _LABELS or node.text == TEXT for node in script):
        return True
    return len(script) > 2 and all(is_letter(node.text) for node in script) and _is_word(script)


def _is_word(script: Sequence[Node]) -> bool:
    letters = spelling(script)
    return letters not in "abcdefghijklmnopqrstuvwxyz" and bool(re.search("[aeou]", letters))


def is_atom(nodes: Sequence[Node]) -> bool:
    """Whether it has no operator, so that brackets round it can only mean a call."""
    heads = [node for node in nodes if node.text not in ("_", "^", "'")]
    if any(node.text in OPERATORS for node in heads[1:]) or not heads or heads[0].text in SIGNS:
        return False
    is_call = len(heads) == 2 and heads[1].text == GROUP and heads[0].text != GROUP
    return is_call or (len(heads) == 1 and heads[0].text not in (r"\frac", GROUP))
