"""States a step as a lemma, with the facts near it and the conditions that may be granted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence, Set
from contextlib import suppress
from functools import partial

from whp.paper.displays import APPROXIMATE, Link
from whp.paper.formulas.shapes import NUMBER, Shape, Shapes
from whp.paper.formulas.tree import EXACT, Expr, written
from whp.paper.lemmas import binders, commented, guesses, relevance
from whp.paper.lemmas.conventions import conventions
from whp.paper.lemmas.matching import quantities
from whp.paper.lemmas.plan import Plan, mean_keys, planned
from whp.paper.lemmas.relevance import Premise
from whp.paper.lemmas.scope import Scope
from whp.paper.lemmas.stated import Kind, Lemma
from whp.paper.lemmas.terms import TermWriter
from whp.paper.lemmas.writer import Account, Clash
from whp.paper.reading import Paper
from whp.paper.text.notes import Fact
from whp.results.source import InputError

_SHAPES = {each.value: each for each in Shape}
_LONGEST = 40_000


class Inexact(Exception):
    """The link is read, but it claims nothing that could be proved."""


def lemma_of(
    paper: Paper, link: Link, failed: Set[object] = frozenset(), whole: bool = False
) -> Lemma:
    """It rests on none of the `failed` steps. Raises `InputError` or `Inexact`."""
    if link.formula is None:
        assert link.fault is not None
        raise link.fault
    _check_exact(link.formula)
    goal, on_ranges = binders.with_ranges(link.formula, link.neighbours)
    view, scope = link.display.comments, Scope(paper, link, failed)
    facts, is_cut = commented.linked_facts(view, goal, whole)
    is_declared = commented.declares_all(view, goal, facts, scope.is_mentioned)
    if is_declared and link.guesses and commented.free_quantities(view, goal):
        fix = "add brackets, so that it reads one way"
        raise InputError(link.span, f"this reads two ways, and in one {link.guesses[0]}", fix)
    premises = [Premise(fact.formula, fact) for fact in facts]
    premises += [] if is_declared else _about_its_means(goal, relevance.premises(scope, goal))
    lemma = _best(paper, link, goal, premises, scope)
    lemma.is_declared, lemma.is_cut = is_declared and not link.guesses, is_cut
    lemma.guesses[:0] = [*link.guesses, *on_ranges]
    if not lemma.is_declared:
        lemma.doubts = dict(guesses.doubts(lemma))
        for sign in guesses.signs(lemma):
            lemma.assume("guess", sign)
    lemma.write()
    if len(lemma.text) > _LONGEST and not lemma.is_declared:
        raise InputError(link.span, "this step is too long to check", "name a part of it")
    return lemma


def _check_exact(formula: Expr) -> None:
    for part in formula.args if formula.op != "relation" else (formula,):
        if part.op == "relation" and part.name not in EXACT:
            is_rough = APPROXIMATE.fullmatch(part.name)
            what = "makes no exact claim" if is_rough else "compares no numbers"
            raise Inexact(f"`{part.name}` {what}")
    orders = [Counter(part for part in side.parts if part.op == "order") for side in formula.args]
    if orders[0] != orders[-1] or max(orders[0].values(), default=0) > 1:
        raise Inexact("an order of growth makes no exact claim")
    if any(side.op == "dots" for side in formula.args):
        raise Inexact("the dots leave steps out")


def _about_its_means(goal: Expr, premises: Sequence[Premise]) -> list[Premise]:
    """A fact about another draw would be taken for one about the step's."""
    ours = mean_keys(goal)

    def fits(theirs: set[str]) -> bool:
        return not ours or theirs <= ours | {""} or (ours == {""} and len(theirs) == 1)

    return [each for each in premises if fits(mean_keys(each.formula))]


def _best(paper: Paper, link: Link, goal: Expr, premises: Sequence[Premise], scope: Scope) -> Lemma:
    """What the text says of a letter may be about another use of it, and then does not fit."""
    formulas = [binders.with_ranges(each.formula, [goal])[0] for each in premises]
    found: list[Lemma] = []
    for trusts_text in (True, False):
        shapes = _shapes(paper, link, goal, formulas, scope, trusts_text)
        implied = list(conventions(goal, shapes))
        facts = [*formulas, *(formula for formula, _ in implied)]
        plan = planned(Plan(scope.known, shapes), goal, facts, link.neighbours)
        writer = TermWriter(plan, link.display.comments, paper.habits)
        try:
            lemma = Lemma(link, goal, scope, writer, writer.account, writer.formula(goal))
        except Clash as clash:
            culprit = written(clash.expr.nodes)[:60]
            continue
        _add_context(lemma, list(zip(premises, formulas, strict=True)), implied)
        found.append(lemma)
        if not lemma.account.clashes:
            break
    if not found:
        message = f"the shapes in `{culprit}` do not fit"
        raise InputError(link.span, message, "say in the text what its letters are")
    return min(found, key=lambda lemma: lemma.account.clashes)


def _shapes(
    paper: Paper, link: Link, goal: Expr, facts: Sequence[Expr], scope: Scope, trusts_text: bool
) -> Shapes:
    shapes = Shapes(partial(_said, paper, link, scope, trusts_text))
    if not trusts_text:
        shapes.infer([goal])
        shapes.infer(facts)
        return shapes
    for letter in quantities(goal):
        known = scope.known(letter)
        if known.is_firm and (shape := _SHAPES.get(known.note.argument)):
            shapes.known[f"{letter}(1)0"] = shape
    shapes.infer([goal, *link.neighbours, *facts])
    return shapes


def _said(
    paper: Paper, link: Link, scope: Scope, trusts_text: bool, slot: str
) -> tuple[Shape | None, bool]:
    letter, _, arity = slot.partition("(")
    if not arity and letter in link.display.comments.era.numbers:
        return NUMBER, True
    if not trusts_text:
        return None, False
    known, usual = scope.known(letter), paper.shapes.get((link.display.sentence.section, slot))
    shape = _SHAPES.get(known.note.value if arity else known.note.kind)
    return (shape, known.is_firm) if shape and (known.is_firm or not usual) else (usual, False)


def _add_context(
    lemma: Lemma, premises: Sequence[tuple[Premise, Expr]], implied: Sequence[tuple[Expr, str]]
) -> None:
    writer, scope = lemma.writer, lemma.scope
    defined: set[str] = set()  # from letters that have types
    for premise, formula in (*premises, *((each, each.formula) for each in _of_ranges(lemma))):
        writer.account = own = Account()
        try:
            text = writer.formula(formula)
        except Clash:
            scope.doubted |= quantities(formula)
            continue
        kind: Kind = "range" if relevance.is_range(premise.fact) else "grant"
        guessed = guesses.guessed_types(writer, own, scope, {*defined, premise.fact.defines})
        defined.update([premise.fact.defines] * (premise.is_firm and not guessed))
        lemma.assume("fact" if premise.is_firm else kind, text, premise, guessed)
        lemma.account.declarations |= own.declarations
        lemma.account.opaque |= own.opaque if premise.fact.defines else {}
    for formula, clause in implied:
        writer.account = Account()
        with suppress(Clash):
            lemma.assume("grant", writer.formula(formula), guesses=[clause])
    lemma.guesses = guesses.guessed_types(writer, lemma.account, scope, defined)
    lemma.guesses += ["two of its dimensions are the same"] * writer.variables.have_clashed


def _of_ranges(lemma: Lemma) -> list[Premise]:
    """Each point that an extremum runs over meets the condition under it."""
    link, found = lemma.link, []
    for binder, condition in binders.memberships(lemma.goal):
        head = binder.args[0]
        if binder.op in ("sup", "inf") and condition.name in EXACT:
            fact = Fact(condition, "hypothesis", link.where, link.span, written(condition.nodes))
            found.append(
                Premise(Expr("forall", (Expr("over", [head]), Expr("list"), condition)), fact)
            )
    return found
