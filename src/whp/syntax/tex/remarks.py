"""Words beside a step: a remark on why it holds, or a condition under which it does."""

from __future__ import annotations

import re
from collections.abc import Sequence

from whp.results.source import InputError
from whp.syntax.tex.nodes import TEXT, Node, place_of, spelling

_NOT_REASONS = "get|obtain|conclude|deduce|find|need|want|require|assume|suppose"
_REASON = re.compile(
    r"\W*(by|since|because|using|from|via|due|see|cf|use|apply(ing)?|def(inition)?"
    rf"|(where )?we(?! (\w+ )?({_NOT_REASONS})\b)"
    r"|as(?! long| soon|.*\\(to|rightarrow)))\b",
    re.IGNORECASE,
)
_CHANCE = r"almost|eventually|with \w* ?probability|w\.h?\.?p|a\.s|a\.e|on the event"
_CONDITION = re.compile(
    r"\b(for|if|iff|when|whenever|where|provided|unless|otherwise|else|assuming|suppose|given|only"
    rf"|with|subject|such that|s\.t|as long as|as soon as|as|not|false|or|{_CHANCE})\b"
    r"|\\forall|\\exists",
    re.IGNORECASE,
)
_UNCERTAIN = re.compile(
    rf"\b({_CHANCE}|not|false|wrong|large|small|enough|up to|approximately|roughly"
    r"|asymptotically|in (expectation|probability|distribution|the limit)|on average)\b",
    re.IGNORECASE,
)
_CHOOSING = re.compile(
    r"\b((assum|suppos|choos|chos)(e|ing)|(pick|sett|tak|lett|plugg|substitut)ing|set|let)\b",
    re.IGNORECASE,
)
_SUPPOSING = re.compile(
    r"\b(if|when|whenever|provided|unless|case|as long as|optimi[sz]\w+)\b", re.IGNORECASE
)
_FORMULA = re.compile(r"[<>=]|\\(le|ge|ne|in\b|to\b)")
_LETTER = re.compile(r"(?<![A-Za-z\\])[A-Za-z](?![A-Za-z])(?:_\\?\w+|'+|\^\*)?")
_AFTERTHOUGHT = re.compile(r"([,;)]|^[^<>=\\]*)\W*(\b(for|if|when|whenever|provided)\b|\\forall)")


def condition(nodes: Sequence[Node]) -> InputError:
    fix = "state it in a `% whp: assume` line, and move it out of the display"
    return place_of(nodes).fault(f"`{spelling(nodes)[:60]}` is a condition, not a remark", fix)


def states_condition(words: str) -> bool:
    return _CONDITION.match(words.lstrip(" ([,")) is not None and not gives_reason(words)


def gives_reason(words: str) -> bool:
    return _REASON.match(words) is not None


def is_plainly_remark(node: Node) -> bool:
    """So that it cannot be the name of a quantity."""
    return node.text == TEXT and (node.words.lstrip()[:1] in "([" or gives_reason(node.words))


def may_restrict(words: str) -> bool:
    """Whether a remark might also be read as a condition. Its step is then never refuted."""
    if (found := _AFTERTHOUGHT.search(words[:500])) and _FORMULA.search(words, found.end()):
        return True
    if (found := _CHOOSING.search(words)) and _FORMULA.search(words, found.end()):
        return True
    if gives_reason(words):
        return False
    if (relation := _FORMULA.search(words)) is None:
        return _UNCERTAIN.search(words) is not None
    before, after = words[: relation.start()], words[relation.end() :]
    left, right = (set(_LETTER.findall(side)) for side in (before.rpartition("$")[2], after))
    # As in "AM-GM with $a = m$" and "$e^x \ge 1 + x$", which cite a law.
    return " with " not in before and not left & right


def label_may_restrict(words: str) -> bool:
    """Of what is set over a relation. With `!` or `?` it is wanted, rather than claimed."""
    if words.startswith("(") and not _FORMULA.search(words):
        return False
    return words in ("!", "?") or may_restrict(words)


def prose_may_restrict(words: str) -> bool:
    """Of a sentence between two lines."""
    return bool(_SUPPOSING.search(words) or _CHOOSING.search(words)) or may_restrict(words)
