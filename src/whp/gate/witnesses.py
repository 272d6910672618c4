"""Whether a counterexample is one."""

from __future__ import annotations

from collections.abc import Sequence

from whp.evaluate.certify import certain_truth
from whp.evaluate.parts import conjuncts
from whp.evaluate.values import World
from whp.gate.evidence import Counterexample, Instance
from whp.kernel.certificates import negated
from whp.kernel.rules import Theorem
from whp.terms.build import TRUE, and_, not_
from whp.terms.sorts import REAL, TermError
from whp.terms.term import Term, replace_spaces, substitute

_WORK = 8_000_000  # more than any search gives to one world


def breaks(found: Counterexample, assumptions: Sequence[Term], claim: Term) -> bool:
    """Whether the assumptions certainly hold at the point, and the claim certainly fails."""
    try:
        premises, goal = taken_apart(claim, found.opened)
        premises = [*assumptions, *premises]
        if isinstance(found.point, World):
            parts = dict.fromkeys(part for each in premises for part in conjuncts(each))
            return _holds_in(found.point, and_(*parts, not_(goal)))
        return _is_proved_at(found.point, [*premises, negated(goal)])
    except (TermError, RecursionError):
        return False


def taken_apart(claim: Term, variables: Sequence[Term]) -> tuple[list[Term], Term]:
    """Where these premises hold and this goal fails, the claim fails, whatever the variables."""
    premises, left = [], list(reversed(variables))
    while claim.op == "implies" or (claim.op == "forall" and left):
        if claim.op == "implies":
            premise, claim = claim.args
            premises.append(premise)
        else:
            claim = claim.args[0].open(left.pop())
    return premises, claim


def _holds_in(world: World, formula: Term) -> bool:
    if not (formula.free <= world.values.keys() and formula.spaces <= world.sizes.keys()):
        return False
    return certain_truth(formula, world, _WORK)[0] is True


def _is_proved_at(instance: Instance, formulas: Sequence[Term]) -> bool:
    proofs = (each for each in instance.proofs if type(each) is Theorem)
    proved = {TRUE, *(each.formula for each in proofs if not each.hypotheses and not each.rests_on)}
    reals = {space: REAL for term in (*formulas, *instance.values) for space in term.spaces}
    values = {replace_spaces(x, reals): value for x, value in instance.values.items()}
    return all(substitute(replace_spaces(each, reals), values) in proved for each in formulas)
