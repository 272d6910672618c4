"""`NAME=TERM` and `--let`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from whp.results.source import InputError
from whp.syntax import tree
from whp.workbench.derive import drafts, statements
from whp.workbench.derive.conditions import Impossible
from whp.workbench.derive.drafts import Draft
from whp.workbench.derive.printing import text
from whp.workbench.derive.statements import Item, declared, name_of, needs, respelled
from whp.workbench.derive.trees import NEW, names_in, substituted


def instantiated(draft: Draft, given: Mapping[str, tree.Expr], lets: Sequence[tree.Typed]) -> Draft:
    """A value that mentions another of these variables means that one's value."""
    known = [*draft.items, *lets]
    values = _resolved({x: respelled(value, known) for x, value in given.items()})
    draft = _declaring(draft, values, [respelled(each, known) for each in lets])
    places = declared(draft.items)
    # `delta=delta/2` goes first, so that it leaves the `delta` of the other values alone.
    for x in sorted(values, key=lambda x: (x not in names_in(values[x]), places[x])):
        drafts.refuse_later(draft, x, names_in(values[x]), f"the value {text(values[x])} of `{x}`")
        try:
            draft = drafts.assigned(draft, x, values[x], keep_name=False)
        except Impossible as why:
            raise drafts.impossible(draft, x, values[x], why) from None
    return draft.with_conditions_in_place().tidied() if values else draft


def _resolved(values: Mapping[str, tree.Expr]) -> dict[str, tree.Expr]:
    gone = {x for x, value in values.items() if x not in names_in(value)}
    order = TopologicalSorter({x: sorted(names_in(value) & gone) for x, value in values.items()})
    done: dict[str, tree.Expr] = {}
    try:
        for x in order.static_order():
            done[x] = substituted(values[x], {y: done[y] for y in done if y in gone})
    except CycleError as cycle:
        names = " and ".join(f"`{x}`" for x in sorted(set(cycle.args[1])))
        fix = "declare new variables with `--let`"
        raise InputError(NEW, f"the values of {names} depend on each other", fix) from None
    return done


def _declaring(draft: Draft, values: Mapping[str, tree.Expr], lets: Sequence[tree.Typed]) -> Draft:
    """Each new variable goes just before the first variable whose value needs it."""
    items: list[Item] = list(draft.items)
    for let in lets:
        new, places = name_of(let), declared(items)
        if new in places:
            fix = f"choose another name, or leave the `--let` out, as in `{new}={new}/2`"
            raise InputError(let.names[0].span, f"the theorem already has a `{new}`", fix)
        users = [places[x] for x, value in values.items() if new in needs(lets, value)]
        after = [places[y] + 1 for y in names_in(let) if y in places]
        items.insert(max([min(users, default=items.index(statements.SHOW)), *after]), let)
    return replace(draft, items=tuple(items))
