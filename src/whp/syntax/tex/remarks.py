"""Words beside a step: a remark on why it holds, or a condition under which it does."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

from whp.results.source import InputError
from whp.syntax.tex.nodes import TEXT, Node, place_of, spelling
from whp.syntax.tex.symbols import OPERATORS, RELATIONS, WIDE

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
_CITATION = re.compile(r"\(?[\w.]+\)?")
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


def is_closed(words: str) -> bool:
    """Whether it is a whole remark, so that a relation after it is the chain's."""
    return _is_only_words(words) and not _LEADS_ON.search(words) and not words.endswith("of ")


def drops_nothing(nodes: Sequence[Node]) -> bool:
    """Of what looks like a remark, to the end of its line: whether none of it may be a term."""
    parts = [list(part) for _, part in groupby(nodes, lambda node: node.text == TEXT)]
    words = ""
    for part in parts:
        if part[0].text == TEXT:
            is_name = part[0].is_maths and part[0].words.isalnum() and len(part[0].words) < 4
            if not words and (is_name or not all(_is_only_words(node.words) for node in part)):
                return False
            words = part[-1].words
        elif words and not _belongs(part, words):
            return False
    return True


def _is_only_words(words: str) -> bool:
    if _ARITHMETIC.match(words):
        return False
    if (found := _TRAILING_TERM.search(words)) and not re.search(r"\bof\s*\$", found.string):
        return False
    return any(sign.search(words) for sign in (_WORD, _FORMULA)) or bool(_LABEL.fullmatch(words))


def _belongs(maths: Sequence[Node], words: str) -> bool:
    """Whether the maths that follows these words is what they speak of."""
    marks = [node.text in ("&", ".", ",", ";", r"\blacksquare") for node in maths]
    if all(marks):
        return True
    maths = maths[: len(maths) - marks[::-1].index(False)]
    texts = [node.text for node in maths]
    if "&" in texts or any(node.gap >= WIDE for node in maths[1:]):
        return False
    signs = [at for at, text in enumerate(texts) if text in OPERATORS or text in RELATIONS]
    if not signs or (r"\mapsto" in texts[: signs[0]]):  # as in "by Lemma 2" and "by convexity of f"
        is_object = _LEADS_ON.search(words) or re.search(r"\bof\s*$", words)
        return bool(is_object or _NUMBERED.search(words)) or bool(_NUMBER.fullmatch("".join(texts)))
    if _CITATION.fullmatch(spelling(maths[: signs[0]])) and texts[0] == "(":
        return False
    starts_term = signs[0] > 0 or texts[0] == "-"
    if any(text in RELATIONS for text in texts):
        return starts_term and _LEADS_ON.search(words) is not None
    return signs == [0] and starts_term and re.search(r"\bof\s*$", words) is not None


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
