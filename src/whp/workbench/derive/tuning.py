"""`--tune`: the value of a variable at which the bound is best."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import sympy

from whp.results.source import InputError
from whp.results.verdicts import Verdict
from whp.syntax import tree
from whp.syntax.walk import ungrouped
from whp.workbench.derive import drafts, statements, trees
from whp.workbench.derive.algebra import Algebra, tidied
from whp.workbench.derive.conditions import Impossible
from whp.workbench.derive.drafts import Draft, Slot
from whp.workbench.derive.equations import minimisers
from whp.workbench.derive.limited import Formula, attempt
from whp.workbench.derive.places import atoms_in
from whp.workbench.derive.printing import text
from whp.workbench.derive.statements import SHOW, Variable, declared
from whp.workbench.derive.trees import NEW, combined, names_in


def tuned(draft: Draft, x: str) -> Draft:
    if not draft.place((0, 0)).is_variable_number(x):
        fix = "name a real variable"
        raise InputError(NEW, f"`{x}` is not a number, so it cannot be tuned", fix)
    draft = _divided(draft, x)
    slot = _slot(draft, x)
    bound, algebra = draft.opened(slot, x), Algebra(draft.place(slot))
    f = algebra.read_around(bound, x)
    unknown = algebra.symbol_of(x)
    if f is None or not f.has(unknown):
        raise _refusal(x, bound, "does not change with it")
    loss = f if draft.is_upper(slot) else -f
    inside = attempt(minimisers, loss, unknown, seconds=algebra.seconds)
    obstacle = None
    for root, value, also in _candidates(draft, algebra, loss, inside or [], x):
        _refuse_lookahead(draft, slot, x, names_in(value), f"the best `{x}`, {text(value)},")
        _refuse_fraction(draft, slot, x, value)
        best = algebra.written(attempt(f.xreplace, {unknown: root}) if root is not None else None)
        best = best or tidied(algebra.place, trees.substituted(bound, {x: value}))
        try:
            result = drafts.assigned(draft, x, value, keep_name=True, also=also)
        except Impossible as why:
            obstacle = obstacle or drafts.impossible(draft, x, value, why)
            continue
        best = tidied(result.place(slot), best)  # with the signs that it now assumes
        verdict = _is_best(draft, result, slot, best)
        if verdict is Verdict.PROVED or (verdict is Verdict.OPEN and root is not None):
            result = replace(result.rewritten(slot, "=", best), bound=best)
            return result.noting(_note(x, value, draft.is_upper(slot), verdict))
    slope = attempt(lambda: sympy.factor_terms(sympy.together(sympy.diff(f, unknown))))
    for factor in sympy.Mul.make_args(slope) if slope is not None else ():
        if factor.has(unknown) and not factor.is_positive:
            names = names_in(tuple(algebra.atoms[each] for each in factor.free_symbols))
            _refuse_lookahead(draft, slot, x, names - {x}, f"the best `{x}`")
    if slope is not None and (slope.is_positive or slope.is_negative):
        way = "falls" if slope.is_positive == draft.is_upper(slot) else "grows"
        raise _refusal(x, bound, f"keeps improving as `{x}` {way}, so no value is best")
    raise obstacle or _refusal(x, bound, "has no best value that whp can find in closed form")


def _divided(draft: Draft, x: str) -> Draft:
    """`eta*R <= B` as `R <= B/eta`."""
    if draft.forms or draft.sides() != [(0, 1), (0, 0)] or len(trees.conjuncts(draft.core)) > 1:
        return draft
    left, right = (ungrouped(draft.opened((0, side), x)) for side in (0, 1))
    if not isinstance(left, tree.Arithmetic) or left.operators[0] in "+-" or draft.hiding(right, x):
        return draft
    factors = list(zip(("*", *left.operators), left.operands, strict=True))
    scale = [each for each in factors if draft.has(each[1], x) and not draft.hiding(each[1], x)]
    rest = [each for each in factors if each not in scale]
    place, one = draft.place((0, 0)), trees.number(1)
    if not scale or not rest or not draft.has(right, x):
        return draft
    if place.signs([trees.product(one, scale)]) != [">"]:
        return draft
    bound = tidied(place, combined(right, "/", trees.product(one, scale)))
    core = combined(trees.product(one, rest), draft.comparison((0, 0)).relations[0], bound)
    return replace(draft, core=core, restated=core)


def _slot(draft: Draft, x: str) -> Slot:
    """The side of the claim, or else the budget, that is a formula in `x`."""
    slots: list[Slot] = [*draft.sides(), *draft.budgets()]
    opened = {slot: draft.opened(slot, x) for slot in slots if draft.has(draft.at(slot), x)}
    if not opened:
        fix = "`--tune` needs a claim that is an inequality, with the variable on one side"
        raise InputError(NEW, f"no bound of this theorem depends on `{x}`", fix)
    slot = next((each for each in opened if not draft.hiding(opened[each], x)), None)
    if slot is None:
        node = next(iter(opened.values()))
        hidden = text(draft.hiding(node, x)[0])
        raise _refusal(x, node, f"depends on it through {hidden}, which has no formula")
    for other, node in opened.items():
        if other != slot and any(trees.is_named(each, x) for each in atoms_in(node)):
            first, second = text(draft.at(other)), text(draft.at(slot))
            message = f"`{x}` changes both {first} and {second}, so there is no one bound to tune"
            raise InputError(NEW, message, f"restate the claim with `{x}` in its bound alone")
    return slot


def _candidates(
    draft: Draft, algebra: Algebra, loss: Formula, roots: Sequence[Formula], x: str
) -> Iterator[tuple[Formula | None, tree.Expr, list[tree.Expr]]]:
    """Each value, with what more it assumes: the stationary points, and then the closed ends."""
    unknown = algebra.symbol_of(x)
    for root in roots:
        if (value := algebra.written(root)) is not None:
            yield root, value, []
            bend = attempt(lambda at: sympy.diff(loss, unknown, 2).xreplace({unknown: at}), root)
            if bend is not None and not bend.is_positive and (node := algebra.written(bend)):
                weights = [
                    combined(atom, ">", trees.number(0))
                    for each, atom in algebra.atoms.items()
                    if each in bend.free_symbols and each.is_positive is each.is_negative is None
                ]
                yield root, value, [combined(node, ">", trees.number(0))]
                yield root, value, weights
    variable = draft.items[declared(draft.items)[x]]
    assert isinstance(variable, Variable)
    limits = [each.formula for each in drafts.constraints(draft.items, x)]
    for limit in [*statements.guard(variable, trees.name(x)), *limits]:
        for each in trees.conjuncts(limit):
            if isinstance(each, tree.Comparison) and each.relations[0] in ("<=", ">="):
                for one, other in (each.operands, each.operands[::-1]):
                    if trees.is_named(one, x) and x not in names_in(other):
                        yield None, other, []


def _refuse_lookahead(draft: Draft, slot: Slot, x: str, names: set[str], what: str) -> None:
    """Within a claim, `forall`s may change places if only the bound depends on `x`."""
    at = declared(draft.items)[x]
    rest = draft.rewritten(slot, "=", trees.number(0))
    demands = drafts.constraints(draft.items, x)
    others = tuple(each for each in rest.items if each not in demands)
    is_bound_to_order = at > draft.items.index(SHOW) and x in names_in((others, rest.core))
    drafts.refuse_later(draft, x, names, what, at + 1 if is_bound_to_order else -1)


def _refuse_fraction(draft: Draft, slot: Slot, x: str, value: tree.Expr) -> None:
    place = draft.place(slot)
    if place.is_whole(x) and not place.referee.proves(place.items, trees.call("whole", value)):
        message = f"`{x}` is whole, and the bound is best at {text(value)}, which need not be"
        raise InputError(NEW, message, f"round it yourself, as in '{x}=ceil({text(value)})'")


def _is_best(draft: Draft, result: Draft, slot: Slot, best: tree.Expr) -> Verdict:
    """Whether, under the new assumptions, no other value that the theorem allows does better."""
    place = draft.place(slot)
    added = result.added[len(draft.added) :]
    items = list(place.items)
    end = max(
        [
            items.index(SHOW),
            *(i + 1 for y, i in declared(items).items() if y in names_in(tuple(added))),
        ]
    )
    end = statements.block_end(items, end)
    items[end:end] = added
    claim = combined(best, "<=" if draft.is_upper(slot) else ">=", draft.at(slot))
    return place.referee.verdicts(items, [claim])[0]


def _note(x: str, value: tree.Expr, is_upper: bool, verdict: Verdict) -> str:
    if verdict is Verdict.PROVED:
        return f"The bound is {'least' if is_upper else 'greatest'} at {x} = {text(value)}."
    return (
        f"The bound is stationary at {x} = {text(value)}. "
        "No better value was found, but whp did not prove that there is none."
    )


def _refusal(x: str, bound: tree.Expr, why: str) -> InputError:
    message = f"`{x}` cannot be tuned: the bound {text(bound)} {why}"
    return InputError(NEW, message, f"choose a value yourself, with `{x}=TERM`")
