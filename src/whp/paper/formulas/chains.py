"""How the lines of a display make chains of links, and which of its parts are only asides."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from whp.paper.formulas import remarks
from whp.paper.formulas.groups import grouped, split
from whp.paper.formulas.parser import LINKS
from whp.syntax.tex.nodes import GROUP, LINE_BREAK, TEXT, Node, spelling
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
_QUANTIFIERS = remarks.QUANTIFIERS
_PROBLEMS = ("min", "max", r"\sup", r"\inf", r"\arg", TEXT)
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
_MOST_LEADS = 8
_FARTHEST = 120  # nodes that are looked at, so that time stays in step with the length
_NEXT_CLAIM = re.compile(r"\W*(and|while|but|whereas|(and )?(so|then|thus|hence|therefore))\W*")


@dataclass(slots=True)
class Run:
    """A chain, whose sides have yet to be read."""

    sides: list[list[Node]] = field(default_factory=lambda: [[]])
    relations: list[Node] = field(default_factory=list)
    asides: dict[int, list[Node]] = field(default_factory=dict)  # by link: what stands beside it
    joined_by: Node | None = None  # the arrow that leads to it from the chain before
    guesses: dict[int, str] = field(default_factory=dict)  # by link: on how the lines were read
    limits: dict[int, str] = field(default_factory=dict)  # by link: words that may be a condition

    def guess(self, link: int, nodes: Sequence[Node], reading: str) -> None:
        self.guesses.setdefault(max(link, 0), f"`{spelling(nodes[:30])[:60]}` {reading}")


@dataclass(slots=True)
class _Line:
    formulas: list[list[Node]] = field(default_factory=lambda: [[]])
    aside: list[Node] = field(default_factory=list)
    is_closed: bool = False  # by punctuation
    has_lead: bool = False  # words that lead to its formula


def runs(nodes: Sequence[Node], environment: str = "") -> list[Run]:
    found = [Run()]
    is_closed = False
    lead: list[Node] = []  # words on a line of their own
    limit, is_flush = "", False  # the chain began to the right of an `&`
    for row in _rows(nodes):
        last = found[-1]
        line = _line(row, _is_finished(last))
        first, start = len(found), len(last.relations) - 1
        for at, formula in enumerate(filter(None, line.formulas)):
            if at or _starts_anew(last, formula, is_closed):
                found.append(Run())
                is_unclear = environment == "multline" and not is_closed
                is_unclear |= _may_go_on(row, formula, is_closed, is_flush)
                if is_unclear and not at and last.relations:
                    last.guess(start, formula, "starts a new chain")
                    found[-1].guess(0, formula, "starts a new chain")
            else:
                first, start = first - 1, start + (formula[0].text in LINKS)
                if _may_start_anew(last, row, formula, environment):
                    for link in (start, start + 1):
                        last.guess(link, formula, "goes on from the line above")
            if not found[-1].sides[0]:
                is_flush = row[0].text == "&" or line.has_lead
            _extend(found, formula)
        if not any(line.formulas) and row and row[0].text == r"\\":
            lead = [*lead[-_MOST_LEADS:], *line.aside]
            limit = limit or remarks.limit_between(row[0].words)
            continue
        words = limit or remarks.limit(row, line.aside)
        hides = not line.has_lead and remarks.may_hide_a_term(line.aside)
        for run in found[min(first, len(found) - 1) :]:
            link = len(run.relations) - 1
            run.asides.setdefault(link, []).extend([*lead, *line.aside])
            own = range(max(start, 0) if run is last else 0, max(link, 0) + 1)
            run.limits |= dict.fromkeys(own if words else (), words)
        if hides:
            seen = [node for node in line.aside if node.text != r"\tag"]
            found[-1].guess(link, seen, "is a remark, and no part of the formula")
        is_closed = line.is_closed or (is_closed and not any(line.formulas))
    found = [run for run in found if run.relations or run.sides[0]]
    _note_strays(found)
    return found


def _may_go_on(row: Sequence[Node], formula: Sequence[Node], closed: bool, flush: bool) -> bool:
    """Of a line that is taken for a new chain, though it stands where the last would go on."""
    is_open = formula[0].text == "-" or not (closed or flush or formula[0].text == TEXT)
    return is_open and row[0].text == "&" and sum(node.text == "&" for node in row) == 1


def _may_start_anew(
    run: Run, row: Sequence[Node], formula: Sequence[Node], environment: str
) -> bool:
    """Of a line that is taken to go on: a minus sign may also start a left side."""
    if formula[0].text != "-" or not run.sides[-1]:
        return False
    if run.sides[-1][-1].text == "-":  # the two may cancel, or be one that is repeated
        return True
    has_own_side = environment == "gather" or (row[0].text != "&" and "&" in _texts(row))
    return _is_finished(run) and has_own_side and not _texts(formula).isdisjoint(LINKS)


def _texts(row: Sequence[Node]) -> set[str]:
    return {node.text for node in row}


def _note_strays(found: Sequence[Run]) -> None:
    """A term with no relation may be a part of the chain beside it."""
    for before, after in pairwise(found):
        if after.joined_by or bool(before.relations) == bool(after.relations):
            continue
        run, stray = (before, after) if before.relations else (after, before)
        if stray.sides[0][0].text not in _PROBLEMS:
            link = len(run.relations) - 1 if run is before else 0
            run.guess(link, stray.sides[0], "is no part of the formula")


def _rows(nodes: Sequence[Node]) -> list[list[Node]]:
    r"""Grouped. A row with an open bracket takes in the next, and `\intertext` has its own."""
    rows: list[list[Node]] = [[]]
    depth, is_broken = 0, False
    for at, node in enumerate(nodes):
        if node.text == r"\\":
            following = [each.text for each in nodes[at + 1 : at + 4] if each.text != "&"]
            if depth <= 0 or (following and following[0] in LINKS):
                rows += [[node], []] if node.words else [[]]
                depth = 0
            is_broken = depth > 0
        elif node.text != "&" or depth <= 0:
            if is_broken:
                node, is_broken = node._replace(gap=LINE_BREAK), False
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
        if text == "&" or (text in _PUNCTUATION and not _is_in_a_number(row, at)):
            if in_aside and text != "&":
                line.aside.append(node)
            is_apart = True
            if text != "&" and (not solid or at > solid[-1] or row[solid[-1]].text == r"\tag"):
                line.is_closed = True
            is_inside = text == "," and not in_aside and bool(solid) and at < solid[-1]
            if is_inside and 0 < len(formula) < 8 and _texts(formula).isdisjoint(LINKS):
                formula.append(node)  # as in `x, y \ge 0`
                is_apart = False
            continue
        rest = row[at : at + _FARTHEST]
        is_apart |= node.gap >= WIDE or (node.gap >= THICK and _is_condition(rest))
        is_done = bool(formula) and not _is_unfinished(formula)
        words = _prose(row, at, is_done or (not formula and after_a_link and at > 0), is_apart)
        if words is not None and _NEXT_CLAIM.fullmatch(words) and not in_aside:
            line.formulas.append([])
        elif words is not None or text in _QUANTIFIERS:
            is_lead = is_lead or not (any(line.formulas) or (after_a_link and at and text == TEXT))
            in_aside, line.has_lead = True, line.has_lead or is_lead
            line.aside.append(node)
        elif in_aside and _ends_aside(line, rest, is_lead, is_apart):
            in_aside = is_lead = False
            formula += [node] * (text != ":")
        elif in_aside:
            line.aside.append(node)
        elif text == ":" and is_done and not any(each.text == r"\to" for each in rest):
            line.formulas.append([])
        elif is_done and is_apart and _is_next(formula, rest):
            if in_aside := _is_condition(rest) and any(n.text in LINKS for n in formula):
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


def _is_in_a_number(row: Sequence[Node], at: int) -> bool:
    """As in `0.5` and `1,000`."""
    following = "".join(node.text[0] for node in row[at + 1 : at + 5])
    if row[at].text == "," and at and row[at - 1].text.isdigit():
        return bool(re.match(r"\d{3}(?!\d)", following)) and not row[at + 1].gap
    return row[at].text == "." and following[:1].isdigit()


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
    is_named |= not is_apart and words == words.strip() and after in (*OPERATORS, *LINKS)
    if is_done and not is_named and (is_apart or not is_one_word):
        return words
    return words if words.rstrip().endswith(":") else None


def _ends_aside(line: _Line, rest: Sequence[Node], is_lead: bool, is_apart: bool) -> bool:
    node, last = rest[0], line.aside[-1]
    if not is_lead:  # the chain may go on after a remark in brackets
        if last.text == GROUP:  # but not after an argument, as in `s.t. g(x) \le 0`
            is_alone = _texts(line.aside[:-1]) <= {r"\tag"}
            return node.text in LINKS and (is_alone or TEXT in _texts(last.args[0]))
        is_shut = last.words.rstrip().endswith(")") or remarks.is_whole(last)
        return node.text in LINKS and last.text == TEXT and is_shut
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
                side.append(node if at or not side else node._replace(gap=LINE_BREAK))
        elif at or side or not run.relations or run.relations[-1].text != node.text:
            run.relations.append(node)
            run.sides.append([])
