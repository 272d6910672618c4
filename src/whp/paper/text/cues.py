"""The words that tell whether a formula is supposed, claimed or only wished for."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum, auto

from whp.paper.text.sentences import DISPLAY, INLINE


class Mood(Enum):
    NONE = auto()  # no cue has come yet
    LET = auto()  # introduces its letters
    CHOOSE = auto()  # the same, but such a verb may also lead to a calculation
    SUPPOSE = auto()
    WHERE = auto()
    IF = auto()  # holds for this sentence
    FOR = auto()  # the same, and it introduces its letters
    CLAIM = auto()
    RECALL = auto()
    EXISTS = auto()
    WISH = auto()

    @property
    def supposes(self) -> bool:
        return self in _SUPPOSING


_SUPPOSING = frozenset((Mood.LET, Mood.CHOOSE, Mood.SUPPOSE, Mood.WHERE, Mood.IF, Mood.FOR))
_CUES = {
    "skip": r"let us|let's|(given|defined|denoted?) by|for (example|instance)|by definition",
    "RECALL": r"recall\w*|so that|remember|it is (well.)?known|states?|says?",
    "SUPPOSE": r"suppos\w+|assum(e|ed|ing)|takes? as given|subject to",
    "EXISTS": r"exists?|for some|there is (a|an|some)",
    "LET": r"let|fix|defined?|defining|denot(e|ed|es|ing)|introduc\w+|throughout",
    "CHOOSE": r"consider\w*|(?<!the )(?<!a )sets?|setting|put(ting)?|tak(e|ing)|took|cho(o?se"
    r"|osing)"
    r"|chosen|pick(ing)?|writ(e|ing)|draw|letting|plugging|substituting|starting from|fixing",
    "IF": r"if|when(ever)?|provided|as long as|in (the )?case|case|once",
    "FOR": rf"for(?= (all|any|every|each|an?|fixed|{INLINE}))|given",
    "WHERE": rf"where(?! (we|the \w+ (\w+ )?(in)?equalit|the (last|first|second)))|here"
    rf"|with(?= {INLINE})",
    "WISH": r"wants?|wish|goal|aim|would like|suffices|sufficient to|enough to|remains to|needs?"
    r"|requires?|(will|shall|to|can|now) (now |first )?(show|prove)|we (now )?(claim|prove|show)"
    r"|hope",
    "strong": r"then|hence|thus|therefore|so|gives?|yields?|impl(y|ies)|gets?|obtains?|follows"
    r"|since"
    r"|because|conclude|becomes|leads|whence|where|consequently|arrive",
    "weak": r"have|has|by|using|use[sd]?|note|notice|observe|see|find|know|shows|holds?|compute",
}
_PIECE = re.compile(
    "|".join(rf"\b(?P<{name}>{words})(?!\w)" for name, words in _CUES.items())
    + rf"|(?P<formula>[{INLINE}{DISPLAY}])|(?P<comma>[,:;])",
    re.IGNORECASE,
)
_GOES_ON = re.compile(
    rf"\s*((and|or|with|such|but|each|all)\b|{INLINE}\s*(,|and\b|be\b|is\b|such\b))"
    rf"(?=.*(,|{DISPLAY}|\b(then|we|let|suppose)\b))"
)
_NEW_CLAUSE = re.compile(r"\s*(we|one|it) (have|has|get|see|know|can|find|follows|holds)\b")
NEGATION = re.compile(
    r"\b(not|never|unless|even (if|when|though)|cannot|neither|nor|iff|only if|fails?|were|would"
    r"|instead|rather|either|or|no longer|whether|wrong|false|incorrect)\b|n['’]t\b",
    re.IGNORECASE,
)
# A display in such a sentence may be true in a sense that its formula does not show.
HEDGE = re.compile(
    r"\b(with (\w+ )?probability|w\.h?\.?p|a\.s|almost|eventually|on the event|in (expectation"
    r"|probability|distribution|the limit)|on average|large|small|enough|up to|approximat\w+"
    r"|rough\w+"
    r"|asymptotic\w*|heuristic\w*|informal\w*|ignor\w+|omit\w*|neglect\w*|absorb\w*|wlog"
    r"|without loss"
    r"|might|suppose not|optimi[sz]\w+|solv(e|ing) (for|the equation)|to zero|rescal\w+"
    r"|normali[sz]\w+"
    r"|abus\w+|modulo|symmetry|tempt\w+|naive\w*|choice|choosing)\b",
    re.IGNORECASE,
)
CONTRADICTION = re.compile(
    r"contradict|absurd|contrary|\b(suppose|assume) (not|otherwise)|impossible", re.IGNORECASE
)
NEW_CASE = re.compile(
    r"\b(cases?|otherwise|conversely|converse|in general|other (hand|direction)|alternatively"
    r"|(now|next|finally),? (we )?(suppose|assume)|(suppose|assume) (now|instead|next)|drop\w*)\b",
    re.IGNORECASE,
)
# The author takes such a step to need a known result, so it gets a longer search.
NAMES_A_RESULT = re.compile(
    r"\b[A-Z][\w\"ö-]+('s)? (inequality|lemma|bound)|\b(Jensen|Cauchy|union bound)"
)
OTHER_CASE = re.compile(r"\b((remaining|other|second|last|latter) case|otherwise)\b", re.IGNORECASE)
DEFINING = re.compile(
    r"\b(defin\w+|denot\w+|called|updates?|rule|iterat\w+|algorithm|method|model|form|notation"
    r"|known as|objective|consider|given (\w+ )?by|recurrence|lagrangian|potential)\b",
    re.IGNORECASE,
)
REQUIRING = re.compile(
    r"\b(such that|s\.t\.|(conditions?|constraints?|propert(y|ies)|requirement|problem|program"
    r"|equations?"
    r"|system|assumption|criterion|guarantee|claim|statement|fact|result|theorem|identity)( that"
    r"| holds?| is)?"
    r"|(must|to) satisfy|satisfying( the \w+)?"
    r"|means( that)?|in the sense that|i\.e\.|that is)[\s,:]*$",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Place:
    """Of a formula in its sentence."""

    at: int
    mood: Mood
    is_general: bool  # it follows "for all" or the like


def places(text: str, mood: Mood = Mood.NONE) -> tuple[list[Place], Mood]:
    """One for each formula, and the mood at the end."""
    found: list[Place] = []
    outer, is_general, was_led = mood, False, False
    for piece in _PIECE.finditer(text):
        kind = piece.lastgroup or ""
        if kind == "formula":
            if piece[0] == DISPLAY and mood is Mood.FOR:  # unless as in "for x with A we have B"
                is_a_condition = _NEW_CLAUSE.match(text[piece.end() :].lstrip(","))
                mood = Mood.IF if is_a_condition else _after(outer)
            found.append(Place(piece.start(), mood, is_general and mood is Mood.FOR))
        elif kind == "comma":
            is_gerund = was_led and mood in (Mood.CHOOSE, Mood.WISH, Mood.SUPPOSE)
            if _NEW_CLAUSE.match(text, piece.end()):
                mood = outer = Mood.CLAIM
            elif (mood in (Mood.IF, Mood.FOR) or is_gerund) and not _GOES_ON.match(
                text, piece.end()
            ):
                mood = Mood.CLAIM if is_gerund else _after(outer)
        elif kind == "strong" or (kind == "weak" and mood not in _KEPT_BY_A_WEAK_CUE):
            mood = _after(outer) if kind == "weak" and mood is Mood.FOR else Mood.CLAIM
            outer = mood
        elif kind not in ("skip", "weak") and not _is_overruled(Mood[kind], mood):
            outer = mood if mood not in (Mood.IF, Mood.FOR) else outer
            mood, word = Mood[kind], piece[0].lower()
            is_general = word == "for"
            was_led = word.endswith("ing") or word.startswith("to ")
            outer = outer if mood in (Mood.IF, Mood.FOR) else mood
    return found, outer if mood is Mood.FOR else mood


_KEPT_BY_A_WEAK_CUE = (Mood.LET, Mood.SUPPOSE, Mood.EXISTS, Mood.WISH, Mood.RECALL)


def _after(outer: Mood) -> Mood:
    """When a clause such as "for all x" has ended."""
    return Mood.CLAIM if outer is Mood.NONE else outer


def _is_overruled(new: Mood, mood: Mood) -> bool:
    """ "Let x be a point with A" goes on introducing, and what exists is not supposed."""
    if mood is Mood.EXISTS:
        return new in (Mood.WHERE, Mood.RECALL, Mood.CHOOSE)
    return new in (Mood.WHERE, Mood.CHOOSE) and mood in (Mood.LET, Mood.SUPPOSE, Mood.IF, Mood.FOR)
