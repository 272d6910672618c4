"""Conditions of definedness: which are proved at a place, and which a witness must meet."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from whp.elaborate.outline import Obligation
from whp.gate.places import Place
from whp.kernel.rules import Theorem
from whp.terms.term import Term


class Conditions:
    def __init__(self, proofs: Iterable[Theorem] = ()) -> None:
        self.proofs: dict[Theorem, None] = {}
        self.used: dict[Theorem, None] = {}
        self._by_formula: dict[Term, list[Theorem]] = {}
        self.add(proofs)

    def add(self, proofs: Iterable[Theorem]) -> None:
        for proof in proofs:
            if proof not in self.proofs:
                self.proofs[proof] = None
                self._by_formula.setdefault(proof.formula, []).append(proof)

    def proof(self, place: Place, condition: Obligation) -> Theorem | None:
        """The one that rests on least."""
        best = None
        for proof in filter(place.allows, self._by_formula.get(condition.formula, ())):
            if best is None or len(proof.rests_on) < len(best.rests_on):
                best = proof
            if not best.rests_on:
                break
        if best is not None:
            self.used[best] = None
        return best

    def is_shown(self, place: Place, condition: Obligation) -> bool:
        """What rests on an axiom, a `sorry` or a failed step may be false."""
        proof = self.proof(place, condition)
        return proof is not None and not proof.rests_on

    def to_meet(
        self, place: Place, own: Sequence[Obligation], broken: Obligation | None = None
    ) -> list[Term]:
        """What must hold at a witness for its terms to mean what was written.

        One against the condition `broken` may break others of its claim too. But it must be
        within whp's reach, as in a space that is countable.
        """
        if broken is not None:
            own = [each for each in own[: own.index(broken)] if each.required is None]
        among = [*place.presupposed, *own]
        doubted = {each for each in among if not self.is_shown(place, each)}
        if any(each.exact is not None for each in doubted):
            # The conditions of a recursion are one induction, so none holds without the others.
            doubted.update(each for each in among if each.exact is not None)
        wanted = (each for each in among if each in doubted)
        return list(dict.fromkeys(o.formula if o.exact is None else o.exact for o in wanted))
