"""How the lines of a display make chains: where a side ends, and what is only a remark."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from whp.syntax.tex import refusals, remarks
from whp.syntax.tex.nodes import TEXT, Node, outside, place_of, spelling
from whp.syntax.tex.symbols import (
    BRACKETS,
    CLOSERS,
    FUNCTIONS,
    OPERATORS,
    PRODUCTS,
    RELATIONS,
    THICK,
    WIDE,
)
from whp.syntax.tex.tokens import is_digit

_PUNCTUATION = frozenset((*".,;", r"\blacksquare"))
_UNFINISHED = frozenset((*OPERATORS, *RELATIONS, *BRACKETS, *FUNCTIONS))
_GOES_ON = frozenset((*OPERATORS, *RELATIONS, *CLOSERS))
_REPEATABLE = PRODUCTS | {"+"}  # on both sides of a line break; two minus signs may cancel
_ONE_TO_A_LINE = "put each claim on a line of its own, and a condition in a `% whp: assume` line"


@dataclass(slots=True)
class Run:
    """A chain, whose sides have yet to be read."""

    sides: list[list[Node]] = field(default_factory=lambda: [[]])
    relations: list[Node] = field(default_factory=list)
    doubts: dict[int, str] = field(default_factory=dict)  # by step: words that may restrict it


@dataclass(slots=True)
class _Line:
    nodes: list[Node] = field(default_factory=list)  # with its `&`s
    is_closed: bool = False  # by punctuation
    doubt: str = ""


def runs(nodes: Sequence[Node], environment: str) -> list[Run]:
    builder = _Builder(environment)
    doubt = ""  # prose between the lines may restrict all that follows it
    for prose, row in _rows(nodes):
        doubt = doubt or prose * remarks.prose_may_restrict(prose)
        line = _without_remarks(row, builder.is_finished, builder.depth)
        line.doubt = line.doubt or doubt
        builder.add(line)
    return [run for run in builder.runs if run.relations or run.sides[0]]


def _rows(nodes: Sequence[Node]) -> Iterator[tuple[str, list[Node]]]:
    r"""Each with the `\intertext` before it. `\text{and}` between two claims ends a line too."""
    row: list[Node] = []
    prose = ""
    for node in nodes:
        if node.text == r"\\":
            yield prose, row
            prose, row = node.words, []
        elif node.text == TEXT and node.words.strip(" ,") == "and" and _is_bare_claim(row):
            yield prose, [*row, Node(",", node.token)]
            row = []
        else:
            row.append(node)
    yield prose, row


def _is_bare_claim(row: Sequence[Node]) -> bool:
    if row and row[-1].text == TEXT:
        return False
    texts = {node.text for node in outside(row)}
    return TEXT not in texts and not texts.isdisjoint(RELATIONS)


def _without_remarks(row: Sequence[Node], after_a_step: bool, depth: int) -> _Line:
    """`depth` counts the brackets that earlier lines left open."""
    line = _Line()
    tags = [node.words for node in row if node.text == r"\tag"]
    labels = (node.words for node in row if node.text in RELATIONS)
    doubts = [*filter(remarks.may_restrict, tags), *filter(remarks.label_may_restrict, labels)]
    line.doubt = doubts[0] if doubts else ""
    row = [node for node in row if node.text != r"\tag"]
    last: Node | None = None  # that is neither `&` nor punctuation
    for at, node in enumerate(row):
        if node.text in (r"\forall", r"\exists") or (
            node.text == TEXT and remarks.states_condition(node.words)
        ):
            raise remarks.condition(row[at:])
        opens = node.text in "([" and at + 1 < len(row) and row[at + 1].text == TEXT
        finished = after_a_step if last is None else last.text not in _UNFINISHED
        apart = at > 0 and (node.gap >= WIDE or row[at - 1].text in ("&", *_PUNCTUATION))
        is_aside = remarks.is_plainly_remark(node) and not node.words.isalnum()
        if finished and (depth <= 0 or is_aside) and (node.text == TEXT or (opens and apart)):
            rest = [each for each in row[at:] if each.text != "&" and each.text not in _PUNCTUATION]
            if (
                is_aside
                and remarks.is_closed(node.words)
                and rest[1:]
                and rest[1].text in RELATIONS
                and last
            ):
                line.doubt = line.doubt or node.words * remarks.may_restrict(node.words)
                continue
            if _is_remark(rest, apart and last is not None) and remarks.drops_nothing(row[at:]):
                words = " ".join(each.words or spelling([each]) for each in rest)
                line.doubt = line.doubt or words * remarks.may_restrict(words)
                break
        line.nodes.append(node)
        depth += (node.text in BRACKETS) - (node.text in CLOSERS)
        last = last if node.text == "&" or node.text in _PUNCTUATION else node
    idle = {"&"} if depth > 0 else {"&", *_PUNCTUATION}  # in brackets, a comma parts arguments
    if [node.text for node in line.nodes[-2:]] == [".", "."]:
        raise refusals.unexpected(line.nodes, len(line.nodes) - 1)
    while line.nodes and line.nodes[-1].text in idle:
        line.is_closed |= line.nodes.pop().text != "&"
    return line


def _is_remark(rest: Sequence[Node], apart: bool) -> bool:
    """Of all that is left of a line, which starts with text or with a bracket and text."""
    bracketed = rest[0].text != TEXT
    first = rest[bracketed]
    if remarks.states_condition(first.words):
        raise remarks.condition(rest)
    if bracketed:
        is_one = rest[-1].text in CLOSERS and not any(outside(rest[:-1]))
        has_only_words = all(node.text == TEXT for node in rest[1:-1])
        return is_one and (
            has_only_words or remarks.gives_reason(first.words) or " " in first.words
        )
    if not apart and first.words.isalnum():
        return False
    if all(node.text == TEXT for node in rest):
        return apart or remarks.is_plainly_remark(first)
    if _ends_early(rest):
        return False
    is_open_bracket = first.words.count("(") > first.words.count(")")
    return remarks.gives_reason(first.words) or (apart and is_open_bracket)


def _ends_early(rest: Sequence[Node]) -> bool:
    r"""Whether the chain may go on after the remark, as in `\text{(by Lemma } 2) \le c`."""
    is_bracketed, depth = rest[0].words.lstrip().startswith("("), 0
    for node, following in pairwise(rest):
        printed = node.words if node.text == TEXT else node.text
        depth += printed.count("(") - printed.count(")")
        is_shut = is_bracketed or (node.text == TEXT and printed.rstrip().endswith(")"))
        if depth <= 0 and is_shut and following.text != TEXT:
            return True
        if depth <= 0 and following.text in RELATIONS and following.gap >= WIDE:
            return True
    return False


class _Builder:
    def __init__(self, environment: str) -> None:
        self.runs = [Run()]
        self._environment = environment
        self.depth = 0  # of the brackets that are open
        self._is_closed = False
        self._is_flush = False  # whether the chain began to the right of an `&`

    @property
    def is_finished(self) -> bool:
        run = self.runs[-1]
        return bool(run.relations and run.sides[-1]) and run.sides[-1][-1].text not in _UNFINISHED

    def add(self, line: _Line) -> None:
        solid = [node for node in line.nodes if node.text != "&"]
        if solid:
            self._check_columns(line.nodes)
            self._join(line.nodes, solid)
        run = self.runs[-1]
        first_step = len(run.relations) - (not solid or solid[0].text not in RELATIONS)
        if solid and solid[0].text in _REPEATABLE and run.sides[-1][-1:]:
            solid = solid[run.sides[-1][-1].text == solid[0].text :]
        for node in solid:
            self.depth += (node.text in BRACKETS) - (node.text in CLOSERS)
            if node.text not in RELATIONS or self.depth > 0:
                run.sides[-1].append(node)
            elif not (node is solid[0] and self._repeats(node)):
                run.relations.append(node)
                run.sides.append([])
        if line.doubt:
            run.doubts |= dict.fromkeys(range(first_step, len(run.relations) + 1), line.doubt)
            if solid and solid[-1].text not in RELATIONS:
                del run.doubts[len(run.relations)]
        self._is_closed = line.is_closed or (self._is_closed and not solid)

    def _repeats(self, relation: Node) -> bool:
        """Some end a line with the relation that starts the next."""
        run = self.runs[-1]
        return bool(run.relations) and not run.sides[-1] and run.relations[-1].text == relation.text

    def _join(self, nodes: Sequence[Node], solid: Sequence[Node]) -> None:
        """Start a new chain, unless the line goes on with the last."""
        run, first = self.runs[-1], solid[0]
        is_flush = nodes[0].text == "&"
        if not run.relations and not run.sides[0]:
            self._is_flush = is_flush
            return
        if first.text in RELATIONS or not run.sides[-1] or self.depth > 0:
            if run.sides[-1] and is_digit(first.text) and is_digit(run.sides[-1][-1].text):
                raise first.fault("a line break parts these digits", "write `\\cdot` between them")
            is_loose = first.text not in _GOES_ON and first.text != ","
            if is_loose and run.sides[-1] and run.sides[-1][-1].text not in (*_UNFINISHED, ","):
                message = "this line in brackets may be a factor, or the next entry of a column"
                raise first.fault(message, "for a factor, write `\\cdot` before it")
            return
        if run.sides[-1][-1].text in OPERATORS:
            return
        has_relation = any(node.text in RELATIONS for node in outside(solid))
        is_in_place = self._environment != "multline" and (self._is_flush or not is_flush)
        if first.text in OPERATORS:
            has_own_side = self._environment == "gather" or (
                not is_flush and any(node.text == "&" for node in nodes)
            )
            stands_alone = run.relations and has_relation and has_own_side
            if not self._is_closed and not (first.text == "-" and stands_alone):
                return
        elif run.relations and (self._is_closed or (has_relation and is_in_place)):
            self._start(is_flush)
            return
        message = f"the line that starts with `{spelling([first])}` may be a new chain or the same"
        fix = "to go on, end the line above with the operator; else give it a display of its own"
        raise first.fault(message, fix)

    def _start(self, is_flush: bool) -> None:
        self.runs.append(Run())
        self._is_flush = is_flush

    def _check_columns(self, nodes: Sequence[Node]) -> None:
        """A wide space or an `&` must not pass for a product, nor for a difference."""
        relations = [at for at, node in enumerate(nodes) if node.text in RELATIONS]
        last, is_parted = None, False
        for at, node in enumerate(nodes):
            if node.text == "&":
                is_parted = True
                continue
            is_parted |= node.gap >= WIDE or (node.gap >= THICK and _turns(nodes, relations, at))
            if last and last.text not in _UNFINISHED and is_parted:
                between_claims = relations and relations[0] < at < relations[-1]
                is_loose = node.text not in _GOES_ON and node.text not in _PUNCTUATION
                if is_loose and refusals.is_never_read(node):
                    raise refusals.unexpected(nodes, at)
                if is_loose or (node.text == "-" and between_claims):
                    message = f"`{spelling(nodes[at : at + 12])}` is set apart from what is before"
                    raise place_of(nodes[at:]).fault(
                        f"{message} it, as a second column or a condition", _ONE_TO_A_LINE
                    )
            last, is_parted = node, False


def _turns(nodes: Sequence[Node], relations: Sequence[int], at: int) -> bool:
    r"""Whether a condition may start there, as in `a \le b \ x > 0` and `a = b \ 0 < x < 1`."""
    place = bisect(relations, at)
    if not 0 < place < len(relations) or nodes[at].text in _GOES_ON:
        return False
    signs = {RELATIONS[nodes[each].text][0] for each in relations[place - 1 : place + 1]}
    return signs == {"<", ">"} or (is_digit(nodes[at].text) and relations[place] == at + 1)
