"""What the other means in sight say of a probability: Markov's inequality, and disjointness."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from whp.kernel.rules import Theorem
from whp.prove.context import Context, Depth
from whp.prove.measure.averages import Average, pointwise
from whp.terms.build import ONE, ZERO, ind, le
from whp.terms.term import Term

_MOST_CLAIMS = 10


def tail_facts(context: Context, means: Sequence[Term]) -> list[Theorem]:
    """Each is only a guess, until it is proved at each point."""
    claims = islice(_claims(context, means), _MOST_CLAIMS)
    found = (pointwise(context, claim, Average.of(atom), Depth.PLAIN) for atom, claim in claims)
    return list(filter(None, found))


def _claims(context: Context, means: Sequence[Term]) -> Iterator[tuple[Term, Term]]:
    chances = [atom for atom in means if _event(context, atom) is not None]
    for chance in chances:
        level = _level(context, chance)
        for other in means if level is not None else ():
            if level is not None and other not in chances and Average.of(chance).takes(other):
                yield chance, le(level * chance, other)
    for one, other in combinations(chances, 2):
        if Average.of(one).takes(other):
            yield one, le(one + other, ONE)
            yield one, le(ONE, one + other)
    for chance in chances:
        yield chance, le(chance, ZERO)


def _event(context: Context, atom: Term) -> Term | None:
    body = atom.args[1](context.fresh(Average.of(atom).points))
    return body.args[0] if body.op == "if" and body is ind(body.args[0]) else None


def _level(context: Context, chance: Term) -> Term | None:
    """The constant that the event asks something to exceed."""
    event, x = _event(context, chance), context.fresh(Average.of(chance).points)
    if event is None:
        return None
    is_denied = event.op == "not"
    relation = event.args[0] if is_denied else event
    if relation.op not in ("le", "lt") or x in relation.args[is_denied].free:
        return None
    return relation.args[is_denied]
