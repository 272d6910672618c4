"""A display as chains of links, each of which is given or is a step."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, pairwise

from whp.paper.formulas import parser
from whp.paper.formulas.chains import Run
from whp.paper.formulas.cursor import Setting, Unreadable
from whp.paper.formulas.tree import EXACT, Expr, conjunction, relation, written
from whp.paper.text import cues
from whp.paper.text.comments import View
from whp.paper.text.cues import Mood, Place
from whp.paper.text.notes import Fact, Where
from whp.paper.text.sentences import DISPLAY, Sentence
from whp.results.source import InputError, Span
from whp.syntax.tex.nodes import Node, place_of, spelling

_NEAR = 24  # links, so that a long chain takes time in step with its length
DEFINITION = "it is a definition"
APPROXIMATE = re.compile(r"\\(approx|lesssim|gtrsim|asymp|simeq|propto|ll|gg|cong|lessapprox)")


@dataclass(eq=False, slots=True)
class Link:
    formula: Expr | None  # None if it was not read
    span: Span  # from its relation to the end of its right side
    nodes: Sequence[Node]
    display: Display
    where: Where
    fault: InputError | None = None
    guesses: tuple[str, ...] = ()  # on how it reads
    tail: int = 0  # how many of its nodes are its relation and its right side
    is_step: bool = True
    names_a_result: bool = False
    is_beside_words: bool = False  # which whp did not read
    chain: Sequence[Link] = ()
    facts: list[Fact] = field(default_factory=list)  # that stand beside it
    references: list[str] = field(default_factory=list)
    order: int = field(default_factory=count().__next__)
    hedge: str = ""  # words near it that may limit what it claims
    limit: str = ""  # words beside it that may be a condition, which a comment does not state

    @property
    def is_inner(self) -> bool:
        return len(self.chain) > 1

    @property
    def pieces(self) -> list[Sequence[Node]]:
        """Its left side and the rest, between which the source may have a remark."""
        at = len(self.nodes) - self.tail
        return [each for each in (self.nodes[:at], self.nodes[at:]) if each]

    @property
    def neighbours(self) -> list[Expr]:
        """The formulas near it in its display, with its own."""
        near = (x for x in self.display.links if abs(x.order - self.order) < _NEAR)
        return [link.formula for link in near if link.formula]

    @property
    def written(self) -> str:
        return " ".join(map(written, self.pieces))


@dataclass(eq=False, slots=True)
class Display:
    span: Span  # of what opens it
    latex: str
    environment: str
    sentence: Sentence
    comments: View
    labels: list[str] = field(default_factory=list)
    chains: list[list[Link]] = field(default_factory=list)
    fault: InputError | None = None
    is_skipped: bool = False
    why_given: str = ""

    @property
    def links(self) -> list[Link]:
        return [link for chain in self.chains for link in chain]

    @property
    def formulas(self) -> list[Expr]:
        return [link.formula for link in self.links if link.formula]

    @property
    def steps(self) -> list[list[Link]]:
        """By chain."""
        return list(filter(None, ([x for x in chain if x.is_step] for chain in self.chains)))


def chain_of(run: Run, setting: Setting, display: Display, where: Where) -> list[Link]:
    """Raises `InputError` only for a run that has no relation and is no term."""
    sides = [_side(nodes, setting, run) for nodes in run.sides]
    if not run.relations and isinstance(sides[0], InputError):
        raise sides[0]
    links: list[Link] = []
    for at, (sign, (left, right)) in enumerate(zip(run.relations, pairwise(sides), strict=True)):
        nodes = (*run.sides[at], sign, *run.sides[at + 1])
        span = sign.token.through(place_of(nodes[len(run.sides[at]) :])).span
        link = Link(None, span, nodes, display, where, chain=links)
        link.tail = 1 + len(run.sides[at + 1])
        if isinstance(left, InputError):
            link.fault = left
        elif isinstance(right, InputError):
            link.fault = right
        else:
            link.formula = Expr("relation", (left[0], right[0]), parser.LINKS[sign.text], nodes)
            link.guesses = (*left[1], *right[1], *filter(None, [run.guesses.get(at)]))
        link.limit = run.limits.get(at, "")
        links.append(link)
    return links


def _side(nodes: Sequence[Node], setting: Setting, run: Run) -> tuple[Expr, list[str]] | InputError:
    if not nodes:
        fix = "write both sides in this display"
        return run.relations[0].fault("a side of this relation is missing", fix)
    setting.guesses, setting.bound = [], []
    try:
        return parser.read(nodes, setting), setting.guesses
    except Unreadable as fault:
        message = f"`{spelling([fault.node])[:60]}` {fault.reason}"
        return fault.node.fault(message, "put it in brackets, or `% whp: skip` before the display")
    except InputError as error:
        return error


def implied(before: Sequence[Link], arrow: Node, after: Sequence[Link]) -> Link | None:
    """The step that an arrow between two chains claims."""
    parts = [[link.formula for link in chain if link.formula] for chain in (before, after)]
    if not before or not after or sum(map(len, parts)) < len(before) + len(after):
        return None
    nodes = (*before[0].nodes, arrow, *after[-1].nodes)
    formula = Expr(arrow.text[1:], list(map(conjunction, parts)), "", nodes)
    guesses = tuple(each for link in (*before, *after) for each in link.guesses)
    span = arrow.token.through(place_of(after[-1].nodes)).span
    limit = max(link.limit for link in (*before, *after))
    display, where = after[0].display, after[0].where
    return Link(formula, span, nodes, display, where, guesses=guesses, limit=limit)


def why_given(sentence: Sentence, place: Place, chain: Sequence[Link]) -> str:
    """Why none of its links is a step, or ""."""
    if sentence.block.states:
        return f"it is part of a {sentence.block.kind}".replace("a assum", "an assum")
    if len(chain) > 2 or (len(chain) == 2 and chain[0].span.line != chain[1].span.line):
        return ""  # whatever leads to it, this is a calculation
    mood = place.mood
    if len(chain) == 1 and cues.REQUIRING.search(_lead(sentence, place)):
        return "it states a condition or a known result"
    if mood is Mood.WISH:
        return "it states what is wanted, or will be shown"
    if mood in (Mood.RECALL, Mood.EXISTS) and len(chain) == 1:
        return "it states a result"
    is_supposed = mood in (Mood.LET, Mood.SUPPOSE, Mood.IF, Mood.WHERE)
    return (
        "it defines or assumes something"
        if is_supposed and (len(chain) == 1 or mood is not Mood.WHERE)
        else ""
    )


def is_definition(link: Link, place: Place, is_new: bool) -> bool:
    """Of a first link that has the form of one. `is_new` if nothing yet defines its left side."""
    sentence, mood = link.display.sentence, place.mood
    assert link.formula is not None
    left, right = link.formula.args
    if mood.supposes or sentence.block.kind == "definition" or _is_a_choice(right):
        return True
    if sentence.block.kind == "theorem":
        return False
    if cues.DEFINING.search(_lead(sentence, place)) and not link.is_inner:
        return True
    if link.display.why_given == DEFINITION and not link.is_inner:
        return True  # as the second line of an update is
    is_recursion = left.op == "symbol" and left.letter in right.letters and not link.is_inner
    return mood is not Mood.CLAIM and (is_new or (is_recursion and sentence.block.kind != "proof"))


def _is_a_choice(value: Expr) -> bool:
    return value.op == "opaque" and re.match(r"\W*(\w+\{)?arg", value.name) is not None


def _lead(sentence: Sentence, place: Place) -> str:
    """The clause that leads into a display."""
    return re.split(
        rf"{DISPLAY}|\b(?:we (?:get|have|obtain)|yields|gives|implies)\b", sentence.text[: place.at]
    )[-1][-90:]


def ends_of(chain: Sequence[Link]) -> Iterator[tuple[Expr, Sequence[Link]]]:
    """What a chain shows: its first side against its last, with the links that this rests on."""
    formulas = [link.formula for link in chain if link.formula and link.formula.op == "relation"]
    signs = {"=" if each.name in (":=", "=:") else each.name for each in formulas} - {"="}
    if len(formulas) < max(len(chain), 2) or not signs <= EXACT - {"!="}:
        return
    if len({sign.rstrip("=") for sign in signs}) <= 1:
        sign = min(signs, key=len, default="=")
        yield relation(sign, formulas[0].args[0], formulas[-1].args[1]), chain
