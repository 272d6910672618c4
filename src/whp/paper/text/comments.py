"""What the `% whp:` comments say. It overrides all that the prose does."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from whp.paper.formulas.cursor import Setting, Unreadable
from whp.paper.formulas.groups import grouped, split
from whp.paper.formulas.names import head_of
from whp.paper.formulas.parser import opaque, read
from whp.paper.formulas.tree import ORDERS, Expr, conjuncts
from whp.paper.formulas.unknowns import Unknowns, reaches
from whp.paper.text.blocks import Block
from whp.paper.text.comment_spelling import nodes_of
from whp.paper.text.notes import Fact, Note, Where
from whp.paper.text.statements import bounds
from whp.results.source import InputError, Span, did_you_mean
from whp.syntax.tex.nodes import GROUP, TEXT, Node, place_of, spelling
from whp.syntax.tex.scanner import Written
from whp.syntax.tex.symbols import BRACKETS, CLOSERS, OPERATORS, RELATIONS, SIGNS, THICK
from whp.syntax.tex.tokens import Token, is_digit, is_letter

_WORDS = ("let", "assume", "unknown", "reset", "skip")
_LOOSE = ("==>", r"\implies", "or", r"\lor")
_ENDS = 3
_FORMULAS = ("and", "or", "not", "implies")


@dataclass(eq=False, slots=True)
class Declaration:
    quantity: Expr
    whole: str  # "nat", "int" or ""
    facts: list[Fact]  # the ends of its interval
    is_unknown: bool
    span: Span
    order: int


class Era:
    """The comments between two resets. Nothing is removed, so each display can see its own past."""

    def __init__(self) -> None:
        self.declarations: dict[Expr, list[Declaration]] = defaultdict(list)
        self.unknowns = Unknowns()
        self.assumptions: dict[Expr, list[Fact]] = defaultdict(list)  # by each quantity in them
        self.all: list[Fact] = []
        self.called: set[str] = set()
        self.numbers: set[str] = set()
        self.count = 0
        self.broken: Span | None = None  # a comment that could not be read

    def kind_of(self, letter: str) -> str:
        return "function" if letter in self.called else "declared" * (letter in self.numbers)


@dataclass(frozen=True, slots=True)
class View:
    """The comments that stand before one display."""

    era: Era
    count: int

    def declaration(self, quantity: Expr) -> Declaration | None:
        """Its own, or else that of its family."""
        for name in (quantity, *self.era.unknowns.families.get(quantity, ())):
            own = self.era.declarations.get(name, [])
            if at := bisect_right(own, self.count, key=lambda each: each.order):
                return own[at - 1]
        return None

    def assumptions(self, quantity: Expr) -> Sequence[Fact]:
        facts = self.era.assumptions.get(quantity, [])
        return facts[: bisect_right(facts, self.count, key=lambda fact: fact.where.order)]

    def nearest(self, quantity: Expr) -> list[Fact]:
        """A few of the first and of the last."""
        facts = self.assumptions(quantity)
        return [*facts[:_ENDS], *facts[-_ENDS:]]

    def quantities(self, formula: Expr) -> list[Expr]:
        """Its outermost parts that are declared, or that are symbols."""
        if self.declaration(formula) or formula.op == "symbol":
            return [formula]
        return [found for each in formula.args for found in self.quantities(each)]


class Comments:
    def __init__(self) -> None:
        self.era = Era()
        self.skips_next = False

    @property
    def view(self) -> View:
        return View(self.era, self.era.count)

    def obey(self, comment: Written) -> None:
        """Raises `InputError`."""
        try:
            if comment.fault:
                raise comment.fault
            self._obey(comment.opener, comment.tokens)
        except Unreadable as fault:
            self.era.broken = self.era.broken or comment.opener.span
            raise _fault([fault.node], fault.reason, "see how `docs/papers.md` spells it") from None
        except InputError:
            self.era.broken = self.era.broken or comment.opener.span
            raise

    def _obey(self, comment: Token, tokens: Sequence[Token]) -> None:
        letters = "".join(token.text if len(token.text) == 1 else "\0" for token in tokens)
        found = re.match(r" *([A-Za-z]*) *", letters)
        assert found is not None
        word, rest = found[1], tokens[found.end() :]
        if word == "skip":  # the reason may follow
            self.skips_next = True
        elif re.search(r"^[^%]*\d%", comment.file.text[comment.start : comment.end]):
            raise comment.fault("this `%` may mean per cent, or start a remark", "write a fraction")
        elif word == "reset" and not rest:
            self.era = Era()
        elif word == "assume":
            self._assume(grouped(nodes_of(rest)), comment)
        elif word in ("let", "unknown"):
            self._declare(grouped(nodes_of(rest)), comment, is_unknown=word == "unknown")
        else:
            fix = "start it with `let`, `assume`, `unknown`, `reset` or `skip`"
            fix = "put `reset` on a line of its own" if word == "reset" else fix
            near = "" if word in _WORDS else did_you_mean(word, _WORDS)
            raise comment.fault("this `% whp:` comment says nothing that whp knows", near or fix)

    def _read(self, nodes: Sequence[Node]) -> Expr:
        setting = Setting(self.era.kind_of, (), self.era.unknowns, in_comment=True)
        found = read(nodes, setting)
        if setting.guesses:
            message = f"this reads two ways, of which one is that {setting.guesses[0]}"
            raise place_of(nodes).fault(message, "add brackets, or `*` for a product")
        return found

    def _fact(self, formula: Expr, nodes: Sequence[Node]) -> Fact:
        self.era.count += 1
        where = Where(0, Block("section"), self.era.count)
        place = place_of(nodes)
        text = place.file.text[place.start : place.end]
        return Fact(formula, "hypothesis", where, place.span, text)

    def _assume(self, nodes: Sequence[Node], comment: Token) -> None:
        _check_commas(nodes)
        for part in split(nodes, ",")[0]:
            if not part:
                raise comment.fault("a formula is missing here", "write one, such as `m >= 2`")
            _check_spelling(part)
            formula = self._read(part).mapped(_without_lists)
            _check_formula(formula, part)
            self._check_exact(formula)
            for each in conjuncts(formula):
                quantities = self.view.quantities(each) or [Expr("")]
                if all(each != old.formula for old in self.era.assumptions[quantities[0]][-50:]):
                    self.era.all.append(fact := self._fact(each, part))
                    for quantity in dict.fromkeys(quantities):
                        self.era.assumptions[quantity].append(fact)

    def _check_exact(self, expr: Expr) -> None:
        """A part that whp does not know must be named as an unknown first."""
        is_prose = any(x.text == TEXT and " " in x.words for x in expr.nodes[:1])
        if self.view.declaration(expr) or (expr.op in ("symbol", "range") and not is_prose):
            return
        is_vague = expr.op in ("symbol", "opaque", "order", "dots", "hole") or expr.name == "oo"
        if is_vague and expr.nodes:
            fix = "if it is one number, declare it in a `% whp: unknown` line"
            raise _fault(expr.nodes, "is no number that whp knows", fix)
        for each in expr.args:
            self._check_exact(each)

    def _declare(self, nodes: Sequence[Node], comment: Token, is_unknown: bool) -> None:
        waiting: list[Sequence[Node]] = []
        for item in split(nodes, ",")[0]:
            (name, *types), colons = split(item, ":")
            if not name or len(colons) > 1:
                fix = "write it as in `% whp: let m : nat, a, b : (0, 1]`"
                raise (colons[-1].token if colons else comment).fault("a name is missing here", fix)
            waiting.append(name)
            if types and not types[0]:
                raise colons[0].fault("a type is missing here", _TYPES)
            for each in waiting if types else ():
                self._let(each, types[0], is_unknown)
            waiting = [] if types else waiting
        if waiting and not is_unknown:
            raise _fault(waiting[-1], "has no type", "add one, as in `: real` or `: (0, 1]`")
        for each in waiting:
            self._let(each, (), is_unknown)

    def _let(self, nodes: Sequence[Node], kind: Sequence[Node], is_unknown: bool) -> None:
        era, quantity = self.era, _quantity(nodes)
        word = spelling(kind) or "real"
        ends: list[Expr] | None = []
        if word not in ("real", "nat", "int"):
            members = self._read(kind) if kind[0].text == GROUP else opaque(kind)
            is_interval = (
                members.op == "list" and len(members.args) == 2 and "{" not in members.name
            )
            is_shut = re.fullmatch(r"\[-\\infty.*|.*\\infty\]", word)
            ends = (
                bounds(quantity, members, Note(Where(0, Block("section")))) if is_interval else None
            )
            if ends is None or is_shut:
                raise _fault(kind, "is not a type of numbers", _TYPES)
            for end in members.args:
                self._check_exact(end if "constant:oo" not in end.key else Expr(""))
            if quantity in members.parts:
                raise _fault(nodes, "is used in its own type", "state that in an `assume` line")
        facts = [self._fact(each, (*nodes, *kind)) for each in ends or ()]
        era.count += 1
        whole = word if word in ("nat", "int") else ""
        is_unknown = is_unknown or quantity.op != "symbol"
        new = Declaration(quantity, whole, facts, is_unknown, place_of(nodes).span, era.count)
        old = next(reversed(era.declarations[quantity]), None)
        if old and _type_of(old) != _type_of(new) and era.assumptions.get(quantity):
            reason = f"has another type since line {old.span.line}, and premises that use it"
            raise _fault(nodes, reason, "put `% whp: reset` before this line")
        era.declarations[quantity].append(new)
        if quantity.op == "symbol":
            era.numbers.add(quantity.letter)
            (era.unknowns.names.add if is_unknown else era.unknowns.names.discard)(quantity)
            return
        era.unknowns.add(quantity)
        if nodes[-1].text == GROUP and (called := _symbol(nodes[:-1])):
            era.called.add(called.letter)


def _symbol(nodes: Sequence[Node]) -> Expr | None:
    if not nodes or not head_of(nodes[0]):
        return None
    try:
        found = read(nodes, Setting(lambda _: "declared", in_comment=True))
    except Unreadable:
        return None
    return found if found.op == "symbol" else None


def _quantity(nodes: Sequence[Node]) -> Expr:
    """A symbol, or else an unknown that is matched as it prints."""
    if found := _symbol(nodes):
        return found
    if all(is_letter(node.text) for node in nodes) and any(node.spaced for node in nodes[1:]):
        raise _fault(nodes, "is not one name", "put commas between the names")
    barred = {*RELATIONS, *BRACKETS, *CLOSERS, *(SIGNS if any(map(reaches, nodes)) else OPERATORS)}
    if is_digit(nodes[0].text) or any(node.text in barred for node in nodes):
        fix = "declare as in `let m : nat`, and give an unknown no operator outside its brackets"
        raise _fault(nodes, "is neither a name nor one quantity", fix)
    return opaque(nodes)


_TYPES = "write `real`, `int`, `nat` or an interval, such as `(0, 1]` or `[0, oo)`"


def _type_of(declaration: Declaration) -> object:
    return declaration.whole, [each.formula for each in declaration.facts]


def _fault(nodes: Sequence[Node], reason: str, fix: str) -> InputError:
    return place_of(nodes).fault(f"`{spelling(nodes)[:70]}` {reason}", fix)


def _without_lists(expr: Expr) -> Expr | None:
    if expr.op == "list" and expr.args and all(a.op in ("relation", *_FORMULAS) for a in expr.args):
        return Expr("and", [each.mapped(_without_lists) for each in expr.args])
    return None


def _check_formula(formula: Expr, nodes: Sequence[Node]) -> None:
    if formula.op in _FORMULAS:
        for each in formula.args:
            _check_formula(each, nodes)
    elif formula.op != "relation" or formula.name not in RELATIONS.values():
        raise _fault(
            nodes, "is not a formula", "compare two terms with `=`, `!=`, `<`, `<=`, `>` or `>=`"
        )


def _check_commas(nodes: Sequence[Node]) -> None:
    """A comma is `and` only where it can be nothing else."""
    parts, commas = split(nodes, ",")
    for comma, (before, after) in zip(commas, pairwise(parts), strict=True):
        if split(before, *_LOOSE[:2])[1] or split(after, *_LOOSE)[1]:
            fix = "write `and` with brackets, or give each assumption a line"
            raise comma.fault("this comma may bind more or less tightly than `==>` or `or`", fix)
        if _may_be_a_list(split(before, *_LOOSE, "and")[0][-1], split(after, "and")[0][0]):
            message = "this comma may part two formulas, or two terms that have the same bounds"
            raise comma.fault(message, "write `and`, and each bound for each term")
    for node in nodes:
        if node.words == "( )" and split(node.args[0], *RELATIONS)[1]:
            _check_commas(node.args[0])


def _may_be_a_list(before: Sequence[Node], after: Sequence[Node]) -> bool:
    """As in `0 < a, b < 1`."""
    (lefts, first), (rights, second) = split(before, *RELATIONS), split(after, *RELATIONS)
    if not (first and second and lefts[-1] and rights[0]):
        return False
    signs = [RELATIONS[each.text] for each in (first[-1], second[0])]
    items = lefts[-1], rights[0]
    is_one_way = ORDERS.issuperset(signs) and signs[0][0] == signs[1][0]
    if not is_one_way or spelling(items[0]) == spelling(items[1]):
        return False
    has_one_bound = all(opaque(each).args for each in items) and not opaque(lefts[-2]).args
    return has_one_bound or all(map(_symbol, items))


def _check_spelling(nodes: Sequence[Node]) -> None:
    """A comma that is left out must not pass for a product, and nor must a word."""
    for formula in split(nodes, *_LOOSE, "and")[0]:
        sides = split(formula, *RELATIONS)[0]
        has_letter = [bool(re.search("[A-Za-z]", spelling(side))) for side in sides]
        for before, node in (pair for side in sides[1:-1] for pair in pairwise(side)):
            is_apart = node.spaced and is_digit(before.text) and is_letter(node.text)
            if node.gap >= THICK or (is_apart and has_letter[0] and not has_letter[-1]):
                raise _fault(formula, "may hold two formulas' ends", "write `and`, or `*`")
    run = "".join(" " * n.spaced + (n.text if is_letter(n.text) else " ") for n in nodes)
    for word in re.findall(r"\w{3,}", run):
        if word not in "abcdefghijklmnopqrstuvwxyz":
            fix = "for a product, put `*` between the letters"
            raise place_of(nodes).fault(f"`{word}` may be one name or several", fix)
