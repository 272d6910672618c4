"""A step of a paper as a lemma, with the facts near it and the conditions that may be granted."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from whp.paper.displays import APPROXIMATE, Link
from whp.paper.formulas.shapes import EVENT, MATRIX, NUMBER, VECTOR, Shape, Shapes, is_zero, slot
from whp.paper.formulas.tree import EXACT, Expr, written
from whp.paper.lemmas import binders, relevance
from whp.paper.lemmas.conventions import conventions
from whp.paper.lemmas.matching import quantities
from whp.paper.lemmas.plan import Plan, mean_keys, planned
from whp.paper.lemmas.relevance import Premise
from whp.paper.lemmas.scope import Scope
from whp.paper.lemmas.terms import TermWriter
from whp.paper.lemmas.variables import Variable
from whp.paper.lemmas.writer import Account, Clash
from whp.paper.reading import Paper
from whp.paper.text.notes import Doubt, Fact
from whp.results.source import InputError

NEAREST = 24  # of the assumptions that comments link to a step, this many are tried first
_SHAPES = {"number": NUMBER, "vector": VECTOR, "matrix": MATRIX, "event": EVENT}
_LONGEST = 40_000


class Inexact(Exception):
    """The link is read, but it claims nothing that could be proved."""


@dataclass(frozen=True, slots=True)
class Assumption:
    label: str  # starts with `fact` if it is firm, and else with `range`, `grant` or `guess`
    text: str
    premise: Premise | None = None
    guesses: tuple[str, ...] = ()


@dataclass(eq=False, slots=True)
class Lemma:
    link: Link
    goal: Expr
    writer: TermWriter
    account: Account  # of the goal
    claim: str
    assumptions: list[Assumption] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)  # on its reading and its types
    doubts: dict[str, Doubt] = field(default_factory=dict)  # by letter
    is_declared: bool = False  # comments declare all its letters
    is_cut: bool = False  # it has only the nearest of their assumptions
    text: str = ""

    def lines(self, rest: Iterable[str] = ()) -> list[str]:
        own = self.assumptions
        body = [*(f"assume {each.label}: {each.text}" for each in own), f"show {self.claim}", *rest]
        return self.writer.variables.declared(body)

    @property
    def untyped(self) -> list[str]:
        """The letters that neither a comment nor the text declares."""
        known, comments = self.writer.plan.known, self.writer.comments
        atoms = (pair for pair in self.account.atoms.items() if pair[1].op == "symbol")
        return [
            v.spelling for v, x in atoms if not (comments.declaration(x) or known(x.letter).is_firm)
        ]

    @property
    def doubt(self) -> Doubt:
        return max(self.doubts.values(), default=Doubt.NONE)

    @property
    def strangers(self) -> set[str]:
        """The letters that stand on one side only, and of which no more than a range is known."""
        left, right = (quantities(side) for side in (self.goal.args[0], self.goal.args[-1]))
        facts = (each.premise for each in self.assumptions if each.premise)
        said = (quantities(each.formula) for each in facts if not relevance.is_range(each.fact))
        wholes = [{each.rstrip("_") for each in side} for side in (left, right)]
        alone = (left ^ right).difference(*said)
        return {
            x for x in alone if self.doubts.get(x) and x.rstrip("_") not in wholes[0] & wholes[1]
        }

    @property
    def lacks_a_fact(self) -> bool:
        """Most likely. Then only a letter that cancels could make it true, and that is soon seen."""
        has_conventions = any(each.guesses and not each.premise for each in self.assumptions)
        return self.doubt >= Doubt.LOOSE and bool(self.strangers) and not has_conventions

    def assumption_at(self, line: int) -> Assumption | None:
        """In the lemma's text, after a heading of one line."""
        at = line - 1 - self.text.count("\n") + len(self.assumptions)
        return self.assumptions[at] if 0 <= at < len(self.assumptions) else None

    def write(self) -> None:
        self.text = "".join(f"  {line}\n" for line in self.lines())

    def spelt(self, text: str) -> str:
        """With the paper's names for the variables."""
        spellings = self.writer.variables.spellings
        return re.sub(r"\b[A-Za-z][\w']*", lambda word: spellings.get(word[0], word[0]), text)


def lemma_of(
    paper: Paper, link: Link, failed: Set[object] = frozenset(), whole: bool = False
) -> Lemma:
    """It rests on none of the `failed` steps. Raises `InputError` or `Inexact`."""
    if link.formula is None:
        assert link.fault is not None
        raise link.fault
    _check_exact(link.formula)
    others = [each.formula for each in link.display.links if each.formula]
    goal, guesses = binders.with_ranges(link.formula, others)
    view = link.display.comments
    commented, is_cut = _from_comments(link, goal, whole)
    scope = Scope(paper, link, failed)
    declared = {each for fact in commented for each in view.quantities(fact.formula)}
    declared = {each for each in declared if not paper.record.is_mentioned(each.letter)}
    bound = {x for p in goal.parts if p.op in binders.BINDERS for x in binders.bound_by(p)}
    own = [each for each in view.quantities(goal) if each not in bound]
    is_declared = all(view.declaration(each) or each in declared for each in own)
    is_declared &= all(part.op not in ("opaque", "mean") for part in _undeclared(goal, link))
    premises = [Premise(fact.formula, fact) for fact in commented]
    premises += [] if is_declared else relevance.premises(scope, goal)
    if is_declared and link.guesses and own:
        fix = "add brackets, so that it reads one way"
        raise InputError(link.span, f"this reads two ways, and in one {link.guesses[0]}", fix)
    lemma = _best(link, partial(_written, paper, link, goal, premises, scope, others))
    lemma.is_declared, lemma.is_cut = is_declared and not link.guesses, is_cut
    lemma.guesses[:0] = [*link.guesses, *guesses]
    if not lemma.is_declared:
        _add_doubts(paper, lemma, scope)
        _add_signs(lemma, scope)
    lemma.write()
    if len(lemma.text) > _LONGEST and not lemma.is_declared:
        raise InputError(link.span, "this step is too long to check", "name a part of it")
    return lemma


def _best(link: Link, write: Callable[[bool], Lemma]) -> Lemma:
    """What the text says of a letter may be about another use of it, and then does not fit."""
    found: list[Lemma] = []
    for trusts_text in (True, False):
        try:
            found.append(write(trusts_text))
            if not found[-1].account.clashes:
                break
        except Clash as clash:
            culprit = written(clash.expr.nodes)[:60]
    if not found:
        message = f"the shapes in `{culprit}` do not fit"
        raise InputError(link.span, message, "say in the text what its letters are")
    return min(found, key=lambda lemma: lemma.account.clashes)


def _undeclared(expr: Expr, link: Link) -> Iterator[Expr]:
    if not link.display.comments.declaration(expr):
        yield expr
        for each in expr.args:
            yield from _undeclared(each, link)


def _check_exact(formula: Expr) -> None:
    for part in formula.args if formula.op != "relation" else (formula,):
        if part.op == "relation" and part.name not in EXACT:
            is_rough = APPROXIMATE.fullmatch(part.name)
            raise Inexact(
                f"`{part.name}` {'makes no exact claim' if is_rough else 'compares no numbers'}"
            )
    orders = [Counter(part for part in side.parts if part.op == "order") for side in formula.args]
    if orders[0] != orders[-1] or max(orders[0].values(), default=0) > 1:
        raise Inexact("an order of growth makes no exact claim")
    if any(side.op == "dots" for side in formula.args):
        raise Inexact("the dots leave steps out")


def _from_comments(link: Link, goal: Expr, whole: bool) -> tuple[list[Fact], bool]:
    """The types and the assumptions that shared names link to the goal, and if some were left out."""
    view = link.display.comments
    pending = [*view.quantities(goal), Expr("")]
    reached, found, is_cut = set(pending), {}, False
    for quantity in pending:  # which grows
        own = view.declaration(quantity)
        facts = [f for f in own.facts if own.quantity == quantity] if own else []
        facts += (
            [_of_member(f, own.quantity, quantity) for f in own.facts]
            if own and own.quantity != quantity
            else []
        )
        assumed = view.assumptions(quantity)
        if not whole and (len(assumed) > NEAREST // 3 or (assumed and len(found) > NEAREST)):
            assumed, is_cut = view.nearest(quantity) if len(found) <= NEAREST else [], True
        for fact in (*facts, *assumed):
            found[fact] = None
            new = [each for each in view.quantities(fact.formula) if each not in reached]
            reached.update(new)
            pending += new
    return sorted(found, key=lambda fact: fact.where.order), is_cut


def _of_member(fact: Fact, pattern: Expr, member: Expr) -> Fact:
    return Fact(
        fact.formula.substituted({pattern: member}), fact.kind, fact.where, fact.span, fact.text
    )


def _written(
    paper: Paper,
    link: Link,
    goal: Expr,
    premises: Sequence[Premise],
    scope: Scope,
    others: Sequence[Expr],
    trusts_text: bool,
) -> Lemma:
    view = link.display.comments

    def said(name: str) -> tuple[Shape | None, bool]:
        letter, _, arity = name.partition("(")
        if not arity and letter in view.era.numbers:
            return NUMBER, True
        known = scope.known(letter)
        kind = known.note.value if arity else known.note.kind
        shape = _SHAPES.get(kind) if trusts_text else None
        usual = paper.shapes.get((link.display.sentence.section, name)) if trusts_text else None
        if shape and (known.is_firm or not usual):
            return shape, known.is_firm
        return usual, False

    keys = mean_keys(goal)
    premises = [
        p
        for p in premises
        if not keys
        or mean_keys(p.formula) <= keys | {""}
        or (len(keys) == len(mean_keys(p.formula)) == 1 and keys == {""})
    ]
    formulas = [binders.with_ranges(each.formula, [goal])[0] for each in premises]
    shapes = Shapes(said)
    for letter in quantities(goal) if trusts_text else ():
        known = scope.known(letter)
        if known.is_firm and (shape := _SHAPES.get(known.note.argument)):
            shapes.known[f"{letter}(1)0"] = shape
    shapes.infer([goal, *others, *formulas] if trusts_text else [goal])
    shapes.infer(() if trusts_text else formulas)
    implied = list(conventions(goal, shapes))
    facts = [*formulas, *(formula for formula, _ in implied)]
    writer = TermWriter(planned(Plan(scope.known, shapes), goal, facts, others), view)
    writer.has_other_norms = paper.has_other_norms
    writer.has_other_logarithms = paper.has_other_logarithms
    lemma = Lemma(link, goal, writer, writer.account, writer.formula(goal))
    lemma.guesses = _guesses(paper, writer, lemma.account, scope)
    for premise, formula in zip(premises, formulas, strict=True):
        writer.account = Account()
        try:
            text = writer.formula(formula)
        except Clash:
            scope.doubted |= quantities(formula)
            continue
        kind = (
            "fact" if premise.is_firm else "range" if relevance.is_range(premise.fact) else "grant"
        )
        label = f"{kind}_{len(lemma.assumptions) + 1}"
        guesses = _guesses(paper, writer, writer.account, scope)
        lemma.assumptions.append(Assumption(label, text, premise, tuple(guesses)))
        lemma.account.declarations |= writer.account.declarations
        lemma.account.opaque |= writer.account.opaque if premise.fact.defines else {}
    for formula, clause in implied:
        writer.account = Account()
        with suppress(Clash):
            label = f"grant_{len(lemma.assumptions) + 1}"
            lemma.assumptions.append(Assumption(label, writer.formula(formula), guesses=(clause,)))
    for binder, condition in binders.memberships(goal):
        if (
            binder.op in ("sup", "inf")
            and condition.name in EXACT
            and len(binder.args[0].args) == 1
        ):
            writer.account = Account()
            whole = Expr("forall", (binder.args[0], Expr("list"), condition), "sup")
            fact = Fact(condition, "hypothesis", link.where, link.span, written(condition.nodes))
            try:
                text = writer.formula(whole)
            except Clash:
                continue
            lemma.assumptions.append(
                Assumption(f"fact_{len(lemma.assumptions) + 1}", text, Premise(whole, fact))
            )
    lemma.guesses += ["two of its dimensions are the same"] * writer.variables.have_clashed
    return lemma


def _guesses(paper: Paper, writer: TermWriter, account: Account, scope: Scope) -> list[str]:
    """The types that neither the text nor a comment gives."""
    guessed: dict[str, list[str]] = {}
    plan = writer.plan
    has_means = bool(plan.random or plan.draws)
    for variable, atom in account.atoms.items():
        if not atom.letter or writer.comments.declaration(atom) or variable not in account.computed:
            continue
        known = scope.known(atom.letter)
        kind = known.note.value if atom.op == "call" else known.note.kind
        if (
            atom.op == "symbol"
            and atom.args
            and scope.known(atom.args[0].name and atom.name).is_firm
        ):
            kind = kind or {"vector": "number", "matrix": "number"}.get(
                scope.known(atom.name).note.kind, ""
            )
            known.is_firm |= kind == "number" and not known.note.kind
        is_said = known.is_firm and _SHAPES.get(kind) is variable.shape
        is_said |= variable.kind == "nat" or (known.is_firm and not kind and known.note.is_complete)
        name = f"`{variable.spelling}`"
        if not is_said and (
            variable.shape is not NUMBER
            or atom.op == "call"
            or paper.record.is_mentioned(atom.letter)
        ):
            what = variable.shape.value
            guessed.setdefault(f"{what} valued" if atom.op == "call" else what, []).append(name)
        is_inside = bool(plan.within.get(slot(atom))) or slot(atom) in plan.outside
        is_fixed = known.note.is_random is False or variable.kind == "nat" or known.note.is_complete
        if (
            has_means
            and is_inside
            and not variable.is_random
            and not is_fixed
            and atom.op == "symbol"
        ):
            guessed.setdefault("fixed", []).append(name)
    return [
        *account.guesses,
        *(_clause(kind, sorted(set(names))) for kind, names in guessed.items()),
    ]


def _clause(kind: str, names: Sequence[str]) -> str:
    if kind == "fixed" or kind.endswith("valued"):
        word = "not random" if kind == "fixed" else kind.replace(" ", "-")
        return f"{', '.join(names)} {'are' if names[1:] else 'is'} {word}"
    plural = "matrices" if kind == "matrix" else f"{kind}s"
    return f"{', '.join(names)} {f'are {plural}' if names[1:] else f'is a {kind}'}".replace(
        " a e", " an e"
    )


def _add_doubts(paper: Paper, lemma: Lemma, scope: Scope) -> None:
    """Of the step's letters, and those of the definitions that it has."""
    definitions = [
        each.premise for each in lemma.assumptions if each.premise and each.premise.fact.defines
    ]
    letters = quantities(lemma.goal).union(*(quantities(each.formula) for each in definitions))
    defined = {each.fact.defines for each in definitions if each.is_firm}
    ranged = {
        x
        for a in lemma.assumptions
        if a.premise and a.premise.is_firm
        for x in quantities(a.premise.formula)
    }
    for letter in letters:
        is_identity = letter == "I" and "identity(" in lemma.text + lemma.claim + "".join(
            a.text for a in lemma.assumptions
        )
        if letter in lemma.writer.comments.era.numbers or is_identity:
            continue
        known, whole = scope.known(letter), scope.known(letter.rstrip("_"))
        doubt = max(
            known.note.doubt, whole.note.doubt if whole.note.kind != "number" else Doubt.NONE
        )
        is_introduced = (
            known.is_firm or whole.is_firm or letter in defined or bool(known.note.is_random)
        )
        is_introduced |= letter in lemma.writer.plan.counts or (
            letter in ranged and known.since >= 0
        )
        if letter in scope.doubted or (not is_introduced and paper.record.is_mentioned(letter)):
            doubt = max(doubt, Doubt.LOOSE)
        lemma.doubts[letter] = doubt


def _add_signs(lemma: Lemma, scope: Scope) -> None:
    """Each factor of which the paper gives no range may be meant to be positive."""
    sides = lemma.goal.args
    if any(map(is_zero, sides)) and all(
        p.op not in ("add", "function", "mean") for p in lemma.goal.parts
    ):
        return  # the condition would be the step itself
    for text, variable in lemma.account.factors.items():
        atom = lemma.account.atoms[variable]
        known = scope.known(atom.letter)
        is_stated = (
            known.note.is_complete and lemma.doubts.get(atom.letter, Doubt.LOOSE) < Doubt.LOOSE
        )
        if (
            not is_stated
            and not lemma.writer.comments.declaration(atom)
            and (sign := _sign(text, variable))
        ):
            lemma.assumptions.append(Assumption(f"guess_{len(lemma.assumptions) + 1}", sign))


def _sign(text: str, variable: Variable) -> str:
    if variable.shape is not NUMBER:
        return ""
    if text != variable.name or not variable.parameters:
        return f"{text} > 0"
    if any(
        (isinstance(each, str) and each != "real")
        or (not isinstance(each, str) and each.dimensions)
        for each in variable.parameters
    ):
        return ""
    names = ", ".join(f"any{at or ''}" for at in range(len(variable.parameters)))
    return f"forall {names} : real, {text}({names}) >= 0"
