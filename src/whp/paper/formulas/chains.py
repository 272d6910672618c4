"""How the lines of a display make chains of links, and which of its parts are only asides."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from whp.paper.formulas.groups import grouped, split
from whp.paper.formulas.parser import LINKS
from whp.syntax.tex.nodes import GROUP, TEXT, Node
from whp.syntax.tex.symbols import (
    BRACKETS,
    CLOSERS,
    FUNCTIONS,
    OPERATORS,
    RELATIONS,
    THICK,
    WIDE,
    commands,
)

IMPLICATIONS = (r"\implies", r"\iff")
_PUNCTUATION = frozenset((*".,;", r"\blacksquare", r"\square", r"\Box"))
_QUANTIFIERS = commands("forall exists")
_UNFINISHED = frozenset(
    (*OPERATORS, *LINKS, *FUNCTIONS, *IMPLICATIONS, ":", *commands("sum prod sup inf pm"))
)
_GOES_ON = frozenset((*OPERATORS, *LINKS, *IMPLICATIONS, "^", "_", "'", "!", r"\pm"))
_ENGLISH = re.compile(
    r"\W*(and|or|for|if|iff|when(ever)?|where|with|by|since|because|as|so|then|thus|hence|while|but"
    r"|s\.?\s*t|subject|such|w\.?h?\.?p|a\.s|i\.e|otherwise|using|from|provided|vs|we|is|are|on|in"
    r"|that|which|via|minimi[sz]e|maximi[sz]e|find|there|let|implies|therefore)\b",
    re.IGNORECASE,
)
_NEXT_CLAIM = re.compile(r"\W*(and|while|but|whereas|(and )?(so|then|thus|hence|therefore))\W*")


@dataclass(slots=True)
class Run:
    """A chain, whose sides have yet to be read."""

    sides: list[list[Node]] = field(default_factory=lambda: [[]])
    relations: list[Node] = field(default_factory=list)
    asides: dict[int, list[Node]] = field(default_factory=dict)  # by link: what stands beside it
    joined_by: Node | None = None  # the arrow that leads to it from the chain before


@dataclass(slots=True)
class _Line:
    formulas: list[list[Node]] = field(default_factory=lambda: [[]])
    aside: list[Node] = field(default_factory=list)
    is_closed: bool = False  # by punctuation


def runs(nodes: Sequence[Node]) -> list[Run]:
    found = [Run()]
    is_closed = False
    lead: list[Node] = []  # words on a line of their own
    for row in _rows(nodes):
        line = _line(row, _is_finished(found[-1]))
        first = len(found)
        for at, formula in enumerate(filter(None, line.formulas)):
            if at or _starts_anew(found[-1], formula, is_closed):
                found.append(Run())
            elif at == 0:
                first -= 1
            _extend(found, formula)
        if not any(line.formulas) and row and row[0].text == r"\\":
            lead += line.aside
            continue
        for run in found[min(first, len(found) - 1) :]:
            link = len(run.relations) - 1
            run.asides.setdefault(link, []).extend([*lead, *line.aside])
        is_closed = line.is_closed or (is_closed and not any(line.formulas))
    return [run for run in found if run.relations or run.sides[0]]


def _rows(nodes: Sequence[Node]) -> list[list[Node]]:
    r"""Grouped. A row with an open bracket takes in the next, and `\intertext` has its own."""
    rows: list[list[Node]] = [[]]
    depth = 0
    for at, node in enumerate(nodes):
        if node.text == r"\\":
            following = [each.text for each in nodes[at + 1 : at + 4] if each.text != "&"]
            if depth <= 0 or (following and following[0] in LINKS):
                rows += [[node], []] if node.words else [[]]
                depth = 0
        elif node.text != "&" or depth <= 0:
            if node.text not in (r"\lvert", r"\rvert"):
                depth += (node.text in BRACKETS) - (node.text in CLOSERS)
            rows[-1].append(node)
    return [grouped(row) for row in rows if any(n.text not in ("&", r"\dots") for n in row)]


def _is_finished(run: Run) -> bool:
    return bool(run.relations and run.sides[-1]) and run.sides[-1][-1].text not in _UNFINISHED


def _line(row: Sequence[Node], after_a_link: bool) -> _Line:
    line = _Line()
    in_aside = is_lead = is_apart = False
    solid = [at for at, node in enumerate(row) if node.text not in ("&", *_PUNCTUATION)]
    for at, node in enumerate(row):
        formula, text = line.formulas[-1], node.text
        if text in (r"\tag", r"\\") or (text in LINKS and node.source):
            line.aside.append(node._replace(text=r"\tag"))
            if text not in LINKS:
                continue
        if text == "&" or (text in _PUNCTUATION and not _is_decimal(row, at)):
            if in_aside and text != "&":
                line.aside.append(node)
            is_apart = True
            if text != "&" and (not solid or at > solid[-1] or row[solid[-1]].text == r"\tag"):
                line.is_closed = True
            if text in ",;" and formula and not in_aside and solid and at < solid[-1]:
                if (
                    not any(each.text in LINKS for each in formula)
                    and len(formula) < 8
                    and text == ","
                ):
                    formula.append(node)  # as in `x, y \ge 0`
                    is_apart = False
            continue
        is_apart |= node.gap >= WIDE or (node.gap >= THICK and _is_condition(row[at:]))
        is_done = bool(formula) and not _is_unfinished(formula)
        words = _prose(row, at, is_done or (not formula and after_a_link and at > 0), is_apart)
        if words is not None and _NEXT_CLAIM.fullmatch(words) and not in_aside:
            line.formulas.append([])
        elif words is not None or text in _QUANTIFIERS:
            is_lead = is_lead or not (any(line.formulas) or (after_a_link and at and text == TEXT))
            in_aside = True
            line.aside.append(node)
        elif in_aside and _ends_aside(line, row[at:], is_lead, is_apart):
            in_aside = is_lead = False
            formula += [node] * (text != ":")
        elif in_aside:
            line.aside.append(node)
        elif text == ":" and is_done and not any(each.text == r"\to" for each in row[at:]):
            line.formulas.append([])
        elif is_done and is_apart and _is_next(formula, row[at:]):
            if in_aside := _is_condition(row[at:]) and any(n.text in LINKS for n in formula):
                line.aside += [Node(r"\forall", node.token), node]
            else:
                line.formulas.append([node])
        else:
            formula.append(node)
        is_apart = False
    return line


def _is_unfinished(row: Sequence[Node]) -> bool:
    last = next((node for node in reversed(row) if node.text not in ("_", "^")), row[-1])
    return last.text in _UNFINISHED


def _is_decimal(row: Sequence[Node], at: int) -> bool:
    following = row[at + 1] if at + 1 < len(row) else None
    return row[at].text == "." and bool(following and following.text.isdigit())


def _prose(row: Sequence[Node], at: int, is_done: bool, is_apart: bool) -> str | None:
    """The node's words, unless it is the name of a quantity."""
    node = row[at]
    following = row[at + 1] if at + 1 < len(row) else None
    if node.text == "w" and following and following.text == "." and (is_apart or not at):  # w.p.
        return "with probability"
    if node.text == GROUP and node.words in ("( )", "[ ]") and is_apart and is_done:
        held = node.args[0]
        has_words = any(each.text == TEXT and not each.is_maths for each in held[:1])
        is_reason = any(each.text in (r"\because", ":=", r"\asymp", *RELATIONS) for each in held)
        is_last = all(each.text in (*_PUNCTUATION, r"\tag") for each in row[at + 1 :])
        return "(" if has_words or is_reason or (is_last and node.gap >= WIDE) else None
    if node.text != TEXT:
        return "" if node.text == r"\because" else None
    words = node.words
    after = following.text if following else ""
    is_term = at > 0 and row[at - 1].text in OPERATORS
    if not is_term and (
        (_ENGLISH.match(words) and (after != "_" or " " in words)) or words.lstrip()[:1] in "([$"
    ):
        return words
    is_one_word = len(words.split()) == 1 and not words.startswith(" ")
    is_named = after in ("_", "^") or (is_one_word and after in (GROUP, *LINKS))
    if is_done and not is_named and (is_apart or not is_one_word):
        return words
    return words if words.rstrip().endswith(":") else None


def _ends_aside(line: _Line, rest: Sequence[Node], is_lead: bool, is_apart: bool) -> bool:
    node, last = rest[0], line.aside[-1]
    if not is_lead:  # the chain may go on after a remark in brackets
        is_shut = last.text == GROUP or last.words.rstrip().endswith(")")
        return node.text in LINKS and last.text in (TEXT, GROUP) and is_shut
    if node.text == ":":
        return True
    if last.text == TEXT:
        return not re.search(r"\b(for|all|every|each|any|some|if|when)\W*$", last.words)
    is_last = not any(each.text in _QUANTIFIERS for each in rest)
    is_split = (is_apart or node.gap >= THICK) and node.text not in _GOES_ON
    return (
        is_split
        and is_last
        and last.text not in (*_UNFINISHED, *_QUANTIFIERS)
        and not (
            last.text == "," and _is_condition(rest) and any(n.text in ",:" for n in rest[:-1])
        )
    )


def _is_next(formula: Sequence[Node], rest: Sequence[Node]) -> bool:
    """Whether what stands apart from a finished term starts another formula."""
    if rest[0].text in IMPLICATIONS:
        return False
    has_own = any(node.text in LINKS for node in rest) and any(n.text in LINKS for n in formula)
    return rest[0].text not in _GOES_ON or (rest[0].text == "-" and has_own)


def _is_condition(rest: Sequence[Node]) -> bool:
    r"""As `x > 0`, `t \in [T]` and `i = 1, \dots, n` are, beside a claim."""
    end = next((at for at, node in enumerate(rest) if node.text in (TEXT, "&")), len(rest))
    sides, marks = split([node for node in rest[:end] if node.text not in ".;"], *LINKS)
    if not marks or not all(sides) or len(sides[0]) > 3 or sides[0][-1].text in ("_", "^", GROUP):
        return False
    if marks[0].text == "=":
        return any(node.text == r"\dots" for node in sides[1])
    return marks[0].text == r"\in" or (
        marks[0].text != ":=" and len(split(sides[1], ",")[0][0]) < 3
    )


def _starts_anew(run: Run, formula: Sequence[Node], is_closed: bool) -> bool:
    first = formula[0].text
    if (
        not run.sides[-1]
        or run.sides[-1][-1].text in _UNFINISHED
        or first in (*LINKS, *IMPLICATIONS)
    ):
        return False
    has_relation = any(node.text in LINKS for node in formula)
    if first in OPERATORS:
        return first == "-" and has_relation and bool(run.relations) and is_closed
    return is_closed or has_relation or not run.relations


def _extend(found: list[Run], formula: Sequence[Node]) -> None:
    for at, node in enumerate(formula):
        run = found[-1]
        side = run.sides[-1]
        if node.text in ("_", "^") and not side and run.relations:  # as in `\approx_\epsilon`
            run.relations[-1] = run.relations[-1]._replace(text=r"\asymp")
        elif node.text in IMPLICATIONS:
            found.append(Run(joined_by=node))
        elif node.text not in LINKS or (node.text == r"\to" and any(n.text == ":" for n in side)):
            # Some end a line with the operator that starts the next.
            if at or not side or side[-1].text != node.text or node.text not in OPERATORS - {"-"}:
                side.append(node)
        elif at or side or not run.relations or run.relations[-1].text != node.text:
            run.relations.append(node)
            run.sides.append([])
