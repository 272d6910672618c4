"""An identity between sums of sums, from the normal form of each in each order of its indices.

`sum[a](sum[b](W(a, b) * u(b)))` is also `sum[b](u(b) * sum[a](W(a, b)))`. There a symmetry of `W`
and the sums of its rows apply, and leave `sum[b](u(b))`.
"""

from __future__ import annotations

from collections.abc import Iterator

from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import SUMS, distinct, has_nested_sums, operators, subterms
from whp.prove.budget import Depth
from whp.prove.context import Context
from whp.prove.operators.linear import Operator, operated
from whp.prove.operators.normal_form import nested, normalised, swapped, under
from whp.prove.scalar import Effort
from whp.prove.vectors.rewriting import Reach
from whp.terms.linear import MATRIX
from whp.terms.sorts import REAL
from whp.terms.term import Term

_MOST_SUMS = 30


def is_identity(goal: Term) -> bool:
    return goal.op == "eq" and goal.args[0].sort is REAL and has_nested_sums(goal)


def in_each_order(context: Context, goal: Term, _: Depth) -> Theorem | None:
    reach = Reach.COORDINATES if any(map(_is_entry, subterms(goal))) else Reach.SUMS
    equations: list[Theorem] = []
    pending, irreducible, seen = list(goal.args), list[Term](), set[Term]()
    while len(seen) < _MOST_SUMS and (pending or irreducible):
        if not pending:
            if proof := context.arithmetic(equations, goal, Effort.QUICK):
                return proof
            for equation in _reordered(context, irreducible.pop(0)):
                equations.append(equation)
                pending.append(equation.formula.args[1])
        elif normal(term := pending.pop(0)) not in seen:
            seen.add(normal(term))
            if (step := normalised(context, term, Depth.PLAIN, reach=reach)) is not None:
                equations.append(step)
                pending += operated(step.formula.args[1])
            else:
                irreducible += [a for a in distinct(operated(term)) if operators(a.args[-1]) & SUMS]
    quick = context.arithmetic(equations, goal, Effort.QUICK)
    return quick or context.scalar(goal, Effort.NORMAL, equations)


def _is_entry(term: Term) -> bool:
    return term.op == "item" and term.args[0].op == "item" and term.args[0].args[0].sort is MATRIX


def _reordered(context: Context, atom: Term) -> Iterator[Theorem]:
    """|- the sum = the same with two neighbouring indices swapped, for each such pair."""
    if (inner := nested(context, atom)) is None:
        return
    yield from filter(None, [swapped(context, atom, inner, Depth.PLAIN)])
    operator = Operator.of(atom)
    inside = operator.inside(context, function := operator.function(atom))
    for equation in _reordered(inside.context, inner):
        step = logic.rewritten(equation, function(inside.x))
        yield from filter(None, [under(context, operator, inside, step, Depth.PLAIN)])
