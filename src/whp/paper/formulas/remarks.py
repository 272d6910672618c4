"""What stands beside a link: whether it may limit the link, and whether it may hide a term."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from whp.paper.formulas.parser import LINKS
from whp.syntax.tex.nodes import GROUP, TEXT, Node, spelling
from whp.syntax.tex.symbols import OPERATORS, WIDE, commands

QUANTIFIERS = commands("forall exists")
_LONGEST = 300  # characters that are looked at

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
# After one of these, a remark goes on in maths.
_LEADS_ON = re.compile(
    r"(\b(by|since|because|as|using|use|used|apply|applying|from|via|with|and|to|that|for|if|when"
    r"|where|so|on|at|in|is|are|have|inequality|identity|bound|fact|assumption|hypothesis|condition"
    r"|definition|choice|setting|taking|choosing|letting)|[:(,])\s*$",
    re.IGNORECASE,
)
_NUMBERED = re.compile(
    r"\b(lemma|theorem|thm|prop(osition|erty)?|cor(ollary)?|eq(uation|n)?|def(inition)?|claim|step"
    r"|section|part|item|line|case|remark|appendix|exercise)s?\.?\s*$",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(\([\d.]+\))?[)\]]*")
_CITATION = re.compile(r"\([\w.]+\)")
_ARITHMETIC = re.compile(
    r"[\s$(\[]*(([-+*/^=<>]|\\(cdot|times|pm|[lg]eq?)(?![a-z]))(?!-|\s*[)\]]|[A-Za-z]{3})"
    r"|(plus|minus|times|over|divided by|multiplied by|squared|cubed|mod(ulo)?|per ?cent)\b)"
)
_TRAILING_TERM = re.compile(r"[A-Za-z]{3}\)?\s*\$\s*([-+/]|\\(cdot|times))[^$<>=]*\$[\s.,]*$")
_WORD = re.compile(r"(?<![A-Za-z\\])[A-Za-z]{2}|\\(eq|c|C|auto)?ref|\\cite")
_LABEL = re.compile(
    r"\s*[(\[]([^-+/^]*|[A-Z](-+[A-Z])+)[)\]][\s.,]*"
    r"|([\s$.,;()\[\]]|\\((black)?square|Box|qed(symbol)?|star|dagger|checkmark))*"
)


def limit(row: Sequence[Node], aside: Sequence[Node]) -> str:
    """Words on a line that may be a condition on its links, or ""."""
    for node in row:
        words = node.words[:_LONGEST]
        if node.text == r"\tag" and _may_restrict(words):
            return words
        is_said = node.text in LINKS and (words[:1] != "(" or _FORMULA.search(words))
        if is_said and (words in ("!", "?") or _may_restrict(words)):  # with `!` it is wanted
            return words
    nodes = list(_flat(aside))
    words = " ".join(n.words if n.text == TEXT else spelling([n]) for n in nodes)[:_LONGEST]
    return words if any(map(_is_a_condition, nodes)) or _may_restrict(words) else ""


def limit_between(words: str) -> str:
    """The same, of a sentence between two lines."""
    words = words[:_LONGEST]
    is_limit = _SUPPOSING.search(words) or _CHOOSING.search(words) or _may_restrict(words)
    return words if is_limit else ""


def may_hide_a_term(aside: Sequence[Node]) -> bool:
    """Or a claim. What follows the start of a condition is all a part of it."""
    nodes = list(_flat(aside))
    nodes = nodes[: next((at for at, x in enumerate(nodes) if _is_a_condition(x)), len(nodes))]
    words = ""
    for is_text, run in groupby(nodes, lambda node: node.text == TEXT and not _is_name(node)):
        part = list(run)
        if is_text:
            if not words and not all(_is_only_words(node.words[:_LONGEST]) for node in part):
                return True
            words = part[-1].words[-_LONGEST:]
        elif not _belongs(part, words) if words else _is_name(part[0]):
            return True
    return False


def is_whole(node: Node) -> bool:
    """Whether it is all of a reason, so that a relation after it is the chain's."""
    words = node.words[:_LONGEST]
    goes_on = _LEADS_ON.search(words) or words.rstrip().endswith(" of")
    return node.text == TEXT and bool(_REASON.match(words)) and not goes_on


def _flat(aside: Sequence[Node]) -> Iterator[Node]:
    """Without tags, and without the brackets round words."""
    for node in aside:
        if node.text == GROUP and node.args[0] and node.args[0][0].text == TEXT:
            yield from node.args[0]
        elif node.text != r"\tag":
            yield node


def _is_name(node: Node) -> bool:
    return node.is_maths and node.words.isalnum() and len(node.words) < 4


def _is_a_condition(node: Node) -> bool:
    words = node.words[:_LONGEST] * (node.text == TEXT)
    is_one = _CONDITION.match(words.lstrip(" ([,")) and not _REASON.match(words)
    return bool(is_one) or node.text in QUANTIFIERS


def _is_only_words(words: str) -> bool:
    if _ARITHMETIC.match(words):
        return False
    if _TRAILING_TERM.search(words) and not re.search(r"\bof\s*\$", words):
        return False
    return any(sign.search(words) for sign in (_WORD, _FORMULA)) or bool(_LABEL.fullmatch(words))


def _belongs(maths: Sequence[Node], words: str) -> bool:
    """Whether the maths that follows these words is what they speak of."""
    while maths and maths[-1].text in (".", ",", ";", r"\blacksquare", r"\square", r"\Box"):
        maths = maths[:-1]
    if not maths:
        return True
    texts = [node.text for node in maths]
    if any(node.gap >= WIDE and text != "," for text, node in zip(texts, maths[1:], strict=False)):
        return False
    signs = [at for at, text in enumerate(texts) if text in OPERATORS or text in LINKS]
    is_object = re.search(r"\bof\s*$", words) is not None
    if not signs or texts[signs[0]] == r"\mapsto":  # as in "by Lemma 2" and "by convexity of f"
        is_label = _NUMBERED.search(words) or _NUMBER.fullmatch(spelling(maths))
        return bool(is_object or is_label or _LEADS_ON.search(words))
    if _CITATION.fullmatch(spelling(maths[: signs[0]])):  # as in `\text{by } (3) \le 0`
        return False
    starts_term = signs[0] > 0 or texts[0] == "-"
    if any(text in LINKS for text in texts):
        return starts_term and _LEADS_ON.search(words) is not None
    return signs == [0] and starts_term and is_object


def _may_restrict(words: str) -> bool:
    for cue in (_AFTERTHOUGHT, _CHOOSING):
        if (found := cue.search(words)) and _FORMULA.search(words, found.end()):
            return True
    if _REASON.match(words):
        return False
    if (relation := _FORMULA.search(words)) is None:
        return _UNCERTAIN.search(words) is not None
    before, after = words[: relation.start()], words[relation.end() :]
    left, right = (set(_LETTER.findall(side)) for side in (before.rpartition("$")[2], after))
    # As in "AM-GM with $a = m$" and "$e^x \ge 1 + x$", which cite a law.
    return " with " not in before and not left & right
