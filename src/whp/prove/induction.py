"""Induction that nobody asked for, on a goal with a sum, a product or a power up to a `nat`."""

from __future__ import annotations

from whp.kernel import rules as kernel
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import parts
from whp.prove.context import Context, Depth
from whp.prove.structure import by_exhaustion, by_induction, previous
from whp.terms.build import and_, eq, implies, is_nat, le, or_
from whp.terms.sorts import REAL
from whp.terms.term import Term, scope


def by_unasked_induction(context: Context, goal: Term) -> Theorem | None:
    counts = [part.args[1] for part in parts(goal) if part.op in ("sum", "prod", "pow")]
    for n in reversed(context.variables):
        is_users = "'" not in n.data  # the search's own variables have a prime
        is_count = is_users and n.sort is REAL and any(n in count.free for count in counts)
        if is_count and (typed := context.prove(is_nat(n))) is not None:
            return _induct(context, goal, n, typed)
    return None


def _induct(context: Context, goal: Term, n: Term, typed: Theorem) -> Theorem | None:
    """What is assumed about `n` goes along, as a premise of the claim."""
    given = [
        formula for formula in context.assumptions if n in formula.free and formula is not is_nat(n)
    ]
    claim, k = scope(n, implies(and_(*given), goal)), context.fresh(n.sort)
    inner = context.fixing(k).assuming(is_nat(k)).assuming(previous(claim, k))
    cases, proofs = (eq(k, 0), eq(k, 1), le(2, k)), []
    for case in cases:
        if (proof := inner.assuming(case).prove(claim(k), Depth.STEP)) is None:
            return None
        proofs.append(kernel.discharge(case, proof))
    if (cover := inner.prove(or_(*cases))) is None:
        return None
    theorem = logic.use(by_induction(claim, k, by_exhaustion(cover, proofs)), n, typed)
    premise = context.prove(and_(*given))
    return theorem if claim(n) is goal else premise and kernel.apply(theorem, premise)
