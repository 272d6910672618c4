"""What the words round a symbol say of it: "a convex function", "is positive", "of mean zero"."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from whp.paper.formulas.tree import Expr, number, relation
from whp.paper.text.notes import Doubt, Note
from whp.paper.text.sentences import DISPLAY, INLINE, REFERENCE
from whp.paper.text.statements import bounds, is_normal

_VERB = r"(?:\s*,?\s*(?:that |which |to )?(?:is|are|be|has|have|denotes?)\b|, (?=an?\b|each\b))"
_BARE = r"(?:invertible|symmetric|convex|positive|non-?negative|independent|real|fixed|psd)\b"
_PREDICATE = re.compile(
    rf"(?:(?:,? and|,) {INLINE})*(?:{_VERB}|(?= (?:with|of) (?:mean|zero|variance|values"
    rf"|(?:a )?finite)| {_BARE}))"
    rf"(?P<words>(?:(?!\b(?:let|then|so|hence|thus|such that|where|if|for|suppose|assume|we"
    rf"|satisf\w+"
    rf"|since|because|and (?:that|the)|once)\b|(?:,|\band|\bwith) {INLINE}(?!-)"
    rf"|[.;:{DISPLAY}]).)*)",
    re.IGNORECASE,
)
_APPOSITION = re.compile(
    rf"\b(?:an?|the|any|all|every|each|some|two|for|of|given)\s+"
    rf"(?P<words>(?:(?!(?:an?|the|of|for|at|in|on|to|by|with|and|that|all|any|every|each|is|are|if"
    rf"|let|then|where|from|as|after|before|over|under|between|than|into|about|be|we|has|have"
    rf"|using|when|since|so|or|satisf\w+|such)\b)(?:{INLINE}-)?[\w-]+,? ){{1,5}})(?:{INLINE}(?:,"
    rf"| and) )*$",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"\b(an?|the|and|with|of|in|each|all|both|any|some|also|given|arbitrary|valued|variables?"
    r"|numbers?|functions?|finite|second|moment|bounded|its|to|be)\b|[\W_]",
    re.IGNORECASE,
)
# Words that restrict a letter in a way that whp does not model.
_RESTRICTING = re.compile(
    r"orthogonal|orthonormal|unitary|projec|stochastic matri|normali[sz]ed|diagonal|binary|sign"
    r"|label"
    r"|rademacher|indicator|probabilit|distribution|simplex|small|large|optim|minimi|maximi|eigen"
    r"|cent(er|r)ed|sorted|creasing|weights|gaussian|bernoulli|uniform|martingale|unbiased|solution"
    r"|noise|isotropic|standard|permutation|basis|subgradient|stationary|feasible",
    re.IGNORECASE,
)
_CHANCE = re.compile(r"\b(draw|sampl|stochastic|estimat|nois|adapt|data.depend)", re.IGNORECASE)
VARYING = re.compile(
    r"\b(chang\w+|var(y|ies)|differ\w*) from (\w+ )?(line|occurrence|place|appearance)"
    r"|\b(absolute|universal|numerical|generic) constants?",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Reading:
    """One symbol, and what has been read of it."""

    symbol: Expr
    note: Note
    formulas: list[Expr] = field(default_factory=list)

    def has(self, name: str, *values: Expr) -> None:
        self.formulas.append(Expr("property", (self.symbol, *values), name))

    def is_a(self, kind: str, name: str = "", *values: Expr) -> None:
        self.note.kind = kind if self.note.kind in ("", "number") else self.note.kind
        if name:
            self.has(name, *values)

    def compares(self, sign: str, value: int) -> None:
        self.note.kind, self.note.is_complete = self.note.kind or "number", True
        if self.note.kind == "number":
            self.formulas.append(relation(sign, self.symbol, number(value)))
        else:
            self.note.doubt = Doubt.LOOSE

    def moment(self, name: str, sign: str, value: Expr) -> None:
        parts = Expr("over"), Expr("list", [self.symbol]), Expr("list")
        self.formulas.append(relation(sign, Expr("mean", parts, name), value))

    def lies_in(self, members: Expr) -> None:
        found = bounds(self.symbol, members, self.note)
        self.formulas += found or []
        self.note.doubt = Doubt.LOOSE if found is None else self.note.doubt

    def has_density(self, law: Expr) -> None:
        if not is_normal(law) or not self.symbol.is_name:
            self.note.doubt = Doubt.LOOSE
            return
        self.note.kind, self.note.value, self.note.law = "function", "number", law
        point, two = Expr("symbol", (), r"\text{z}"), number(2)
        mean, variance = law.args[1:]
        square = Expr("power", (Expr("add", (point, Expr("neg", [mean]))), two))
        height = Expr(
            "function", [Expr("neg", [Expr("div", (square, Expr("mul", (two, variance))))])], "exp"
        )
        width = Expr("function", [Expr("mul", (two, Expr("constant", (), "pi"), variance))], "sqrt")
        self.formulas.append(
            relation("=", Expr("call", (self.symbol, point)), Expr("div", (height, width)))
        )

    def sets(self, **changes: object) -> None:
        for name, value in changes.items():
            setattr(self.note, name, value)


_F = INLINE
_MEANINGS: dict[str, Callable[..., object]] = {
    rf"{_F}[- ]+strongly[- ]convex": lambda r, mu: r.is_a("function", "strongly_convex", mu),
    rf"{_F}[- ]+smooth": lambda r, bound: r.is_a("function", "smooth", bound),
    rf"{_F}[- ]+Lipschitz(?! grad)( continuous)?": lambda r, L: r.is_a("function", "lipschitz", L),
    rf"{_F}[- ]+sub-?gaussian": lambda r, sigma: r.has("subgaussian", sigma),
    r"(?<![-\w])(strictly |strongly )?convex(?! (set|comb|hull|body|subset|cone|domain|conj))": (
        lambda r: r.is_a("function", "convex")
    ),
    r"(?<![-\w])(strictly )?concave": lambda r: r.is_a("function", "concave"),
    r"(?<![-\w])(continuously |twice )*differentiable": lambda r: r.is_a(
        "function", "differentiable"
    ),
    rf"(global )?(minimi[sz]er|optimi[sz]er|minimum) of {_F}": lambda r, f: r.has("minimises", f),
    r"(symmetric,? (and )?)?(positive[- ]semi-?definite|psd)": lambda r: r.is_a("matrix", "psd"),
    r"(symmetric,? (and )?)?positive[- ]definite": lambda r: (
        r.is_a("matrix", "psd"),
        r.has("invertible"),
    ),
    r"symmetric(?! (about|around|random|dist))": lambda r: r.is_a("matrix", "symmetric"),
    r"invertible|non-?singular": lambda r: r.is_a("matrix", "invertible"),
    r"unit vectors?": lambda r: (
        r.is_a("vector"),
        r.formulas.append(relation("=", Expr("norm", [r.symbol]), number(1))),
    ),
    r"(mean[- ](zero|0)|zero[- ]mean)": lambda r: r.moment("E", "=", number(0)),
    rf"(mean|expectation) {_F}": lambda r, value: r.moment("E", "=", value),
    rf"variances? at most {_F}": lambda r, value: r.moment("Var", "<=", value),
    rf"variance {_F}": lambda r, value: r.moment("Var", "=", value),
    rf"(values|vectors?|points?) in {_F}": lambda r, members: r.lies_in(members),
    r"non-?negative": lambda r: r.compares(">=", 0),
    r"(strictly )?positive": lambda r: r.compares(">", 0),
    r"(strictly )?negative": lambda r: r.compares("<", 0),
    r"natural|integers?": lambda r: r.sets(whole="int", kind=r.note.kind or "number"),
    r"independent(?! of)|i\.?i\.?d\.?": lambda r: (r.has("independent"), r.sets(is_random=True)),
    r"random": lambda r: r.sets(is_random=True),
    r"fixed|constants?|deterministic": lambda r: r.sets(is_random=bool(r.note.is_random)),
    r"matri(x|ces)|hessians?": lambda r: r.is_a("matrix"),
    rf"densit(y|ies) of (the )?(\w+ )?{_F}": lambda r, law: r.has_density(law),
    r"(eigen)?vectors?": lambda r: r.is_a("vector"),
    r"events?": lambda r: r.sets(kind="event", is_random=True),
    r"functions?": lambda r: r.is_a(r.note.kind or "function"),
    r"reals?": lambda r: r.sets(kind=r.note.kind or "number", is_complete=True),
    r"scalars?|numbers?": lambda r: r.sets(kind=r.note.kind or "number"),
}
_PHRASES = [(re.compile(rf"(?<!\w)(?:{p})(?!\w)", re.I), m) for p, m in _MEANINGS.items()]
_ANY = re.compile("|".join(f"(?:{each})" for each in _MEANINGS), re.IGNORECASE)
# The description of the subject ends where that of something else starts.
_OBJECT = re.compile(
    rf"\b(that|whose|which|after|on|at(?! most)|from|for|by|over|between|under|as"
    rf"|of(?! (variance|mean|{INLINE}))|in(?! {INLINE})|with(?! (mean|zero|variance|values"
    rf"|(?:a )?finite)))\b"
)


def describe(reading: Reading, text: str, at: int, formulas: Sequence[Expr]) -> set[int]:
    """Read the words round the formula at that place. Gives the places of those that they use."""
    used: set[int] = set()
    before = _APPOSITION.search(text, max(at - 120, 0), at)
    after = _PREDICATE.match(text, at + 1)
    note = reading.note
    for found in filter(None, (before, after)):
        words, start = found["words"], found.start("words")
        cut = other.start() if (other := _OBJECT.search(words)) else len(words)
        for phrase, meaning in _PHRASES if _ANY.search(words) else ():
            if (match := phrase.search(words)) and match.start() < cut:
                places = [start + n for n in range(*match.span()) if words[n] == INLINE]
                meaning(reading, *(formulas[_rank(text, place)] for place in places))
                used.update(places)
                note.doubt = Doubt.LOOSE if "eigen" in match[0] else note.doubt
                words = words[: match.start()] + " " * len(match[0]) + words[match.end() :]
        if _CHANCE.search(words) and note.is_random is None:
            note.is_random = True
        if _FILLER.sub("", words) or INLINE in words or REFERENCE in words:
            is_said = found is after and not re.match(r".*\b(be|denotes?)\b", text[at:start])
            is_shaped = found is after and note.kind != "number"
            is_loose = is_said or is_shaped or _RESTRICTING.search(words)
            note.doubt = max(note.doubt, Doubt.LOOSE if is_loose else Doubt.NAMED)
    return used


def _rank(text: str, place: int) -> int:
    return text.count(INLINE, 0, place) + text.count(DISPLAY, 0, place)


def has_predicate(text: str, at: int) -> bool:
    return _PREDICATE.match(text, at + 1) is not None


def is_described(text: str, at: int) -> bool:
    return bool(_PREDICATE.match(text, at + 1) or _APPOSITION.search(text, max(at - 120, 0), at))
