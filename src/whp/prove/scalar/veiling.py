"""Reading each divergence as a plain unknown.

A step about `kl` often needs only the facts that mention it. Its logarithms would bury them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from whp.kernel import rules
from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.scalar.branch import taken_apart
from whp.prove.scalar.facts import Fact
from whp.prove.scalar.reading import atoms_in
from whp.terms.operators import BINDERS
from whp.terms.sorts import REAL
from whp.terms.term import Term, var

Prover = Callable[[Sequence[Fact], Term], Theorem | None]


def veiled(facts: Sequence[Fact], goal: Term, prover: Prover) -> Theorem | None:
    """The goal, if it follows whatever values the divergences have. None if there are none."""
    veil = _Veil()
    plain_goal, plain_facts = veil.over(goal), []
    originals: dict[Term, Fact] = {}
    for fact in facts:
        if (formula := veil.over(fact.formula)) is fact.formula:
            plain_facts.append(fact)
        else:
            originals[formula] = fact
            plain_facts += taken_apart(rules.assume(formula))
    if not veil.unknowns or (proof := prover(plain_facts, plain_goal)) is None:
        return None
    used = [formula for formula in originals if formula in proof.hypotheses]
    for formula in reversed(used):
        proof = rules.discharge(formula, proof)
    for divergence, unknown in veil.unknowns.items():
        proof = rules.specialise(rules.generalise(unknown, proof), divergence)
    for formula in used:
        proof = rules.apply(proof, originals[formula].theorem)
    return logic.restate(proof, goal)


class _Veil:
    def __init__(self) -> None:
        self.unknowns: dict[Term, Term] = {}
        self._seen: dict[Term, Term] = {}

    def over(self, term: Term) -> Term:
        if term.op == "kl":
            # No file can spell this name, so no hypothesis mentions it.
            return self.unknowns.setdefault(normal(term), var(f"#{len(self.unknowns)}", REAL))
        if term.op in BINDERS or all(atom.op != "kl" for atom in atoms_in(term)):
            return term
        if term not in self._seen:
            self._seen[term] = term.with_args(tuple(map(self.over, term.args)))
        return self._seen[term]
