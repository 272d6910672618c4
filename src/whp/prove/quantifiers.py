"""Quantified formulas that stand inside a goal, as under `ind`, and not at its head."""

from __future__ import annotations

from whp.kernel import rules as kernel
from whp.kernel.certificates import negated, witness_property
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import opaque_parts
from whp.prove.context import Context, Depth
from whp.prove.scalar import Effort
from whp.terms.build import not_, or_
from whp.terms.term import Term

_MOST_WITNESSES = 4


def with_witnesses(context: Context, goal: Term, depth: Depth) -> Theorem | None:
    """Give each `forall` in the goal a point at which it fails, if it fails anywhere."""
    opened = {formula.args[-1] for formula in context.assumptions if formula.op == "or"}
    atoms = [atom for atom in opaque_parts(goal) if atom.op == "forall" and atom not in opened]
    if not 0 < len(atoms) <= _MOST_WITNESSES:
        return None
    inner, points = context, []
    for atom in atoms:
        points.append(inner.fresh(atom.args[0].sort.args[0]))
        inner = inner.fixing(points[-1]).assuming(_telling(atom, points[-1]))
    proof = inner.prove(goal, depth)
    for atom, x in reversed(list(zip(atoms, points, strict=True))):
        proof = proof and _forget(context, atom, x, proof)
    return proof


def _telling(atom: Term, x: Term) -> Term:
    return or_(negated(atom.args[0](x)), atom)


def _forget(context: Context, atom: Term, x: Term, proof: Theorem) -> Theorem | None:
    """Any point will do if the `forall` holds, and a counterexample if it does not."""
    cases = []
    for given in (atom, witness_property(not_(atom), x)):
        telling = context.arithmetic([kernel.assume(given)], _telling(atom, x), Effort.QUICK)
        if telling is None:
            return None
        cases.append(logic.cut(telling, proof))
    return logic.by_cases(atom, cases[0], logic.eliminate(kernel.assume(not_(atom)), x, cases[1]))
