"""Equal arguments give equal values. Each such step is a clause, so arithmetic may settle it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import combinations
from typing import NamedTuple

from whp.kernel import rules
from whp.kernel.ring import Polynomial, normal, polynomial, value_of
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.scalar.branch import Branch
from whp.prove.scalar.facts import EQUAL, Fact, inferred
from whp.prove.scalar.polynomials import added
from whp.prove.scalar.reading import is_opaque
from whp.terms.build import eq, op
from whp.terms.operators import BINDERS
from whp.terms.sorts import BOOL, REAL
from whp.terms.term import Term, fresh, scope

_MAX_DEPTH = 6


def replace_arguments(term: Term, equations: Mapping[int, Theorem]) -> Theorem:
    """`f(s, ...) = f(t, ...)`, from `s = t` for some of the arguments, given by position."""
    theorem, args = logic.reflexive(term), list(term.args)
    # From the last, as a new function in first place may absorb its argument.
    for index in sorted(equations, reverse=True):
        new = equations[index].formula.args[1]
        args[index] = hole = fresh("hole", new.sort, term, *args)
        place = scope(hole, eq(term, term.with_args(tuple(args))))
        theorem, args[index] = rules.rewrite(equations[index], place, theorem), new
    return theorem


class _Reason(NamedTuple):
    """Why two terms are equal, if the `conditions` hold: equations of reals or of formulas."""

    conditions: tuple[Term, ...]
    facts: tuple[Fact, ...]
    proof: Callable[[], Theorem]  # which assumes the conditions


class Congruence:
    def __init__(self, branch: Branch) -> None:
        self.branch = branch
        self._links: dict[Term, list[tuple[Term, Fact]]] = {}
        for fact in branch.literals:
            if fact.formula.op == "eq" and not fact.relation:
                left, right = fact.formula.args
                self._links.setdefault(left, []).append((right, fact))
                self._links.setdefault(right, []).append((left, fact))

    def clauses(self, atoms: Iterable[Term], near: set[Term]) -> Iterator[Fact]:
        """New clauses that would give one value to two atoms, of which one is `near` the goal."""
        groups: dict[object, list[Term]] = {}
        for atom in atoms:
            if atom.op == "eq" and atom not in self.branch.known:
                if reason := self._equal(atom.args[0], atom.args[1], 0):
                    yield from self._clause(atom, reason)
            elif atom.args and atom.sort in (REAL, BOOL) and atom.op not in ("whole", "if", "eq"):
                groups.setdefault(self._head(atom), []).append(atom)
        for group in groups.values():
            for left, right in combinations(group, 2):
                self.branch.budget.spend(1)
                if self._is_worth_trying(left, right, left in near or right in near) and (
                    reason := self._by_arguments(left, right, 0)
                ):
                    yield from self._clause(eq(left, right), reason)
        yield from self._applications()

    def _head(self, atom: Term) -> object:
        while atom.op == "apply":
            atom = atom.args[0]
        return atom if atom.op == "var" and atom not in self._links else atom.sort.kind

    def _is_worth_trying(self, left: Term, right: Term, is_near: bool) -> bool:
        branch = self.branch
        if left.op != right.op or left.sort is not right.sort:
            return False
        if left.sort is BOOL:
            return branch.holds(left) != branch.holds(right)
        if is_near and is_opaque(left):
            return True
        # The model makes many arguments equal by chance, so for the rest that is not enough.
        pairs = [(x, y) for x, y in zip(left.args, right.args, strict=True) if x.sort is REAL]
        return all(branch.tableau.show(_gap(x, y), EQUAL) for x, y in pairs if x is not y)

    def _applications(self) -> Iterator[Fact]:
        """What a function gives, when it is known to equal a `fun`."""
        for atom in list(self.branch.atoms) if self._links else ():
            for other, reason in self._class(atom.args[0]) if atom.op == "apply" else ():
                if other.op == "fun":
                    proof = partial(_by_arguments, atom, {0: reason})
                    formula = eq(atom, other(atom.args[1]))
                    yield from self._clause(formula, _Reason((), reason.facts, proof))

    def _clause(self, conclusion: Term, reason: _Reason) -> Iterator[Fact]:
        conditions = list(dict.fromkeys(reason.conditions))
        formula = conclusion
        for condition in conditions:
            formula = op("implies", condition, formula)

        def proof() -> Theorem:
            theorem = reason.proof()
            for condition in conditions:
                theorem = rules.discharge(condition, theorem)
            return theorem

        if normal(formula) not in self.branch.known:
            self.branch.budget.spend(60)
            yield inferred(formula, reason.facts, proof)

    def _class(self, term: Term) -> list[tuple[Term, _Reason]]:
        """The terms that known equations link to this one."""
        found = {term: _Reason((), (), partial(logic.reflexive, term))}
        queue = [term]
        for member in queue:
            for other, fact in self._links.get(member, ()):
                if other not in found:
                    self.branch.budget.spend(3)
                    link = _Reason((), (fact,), partial(_from, member, fact))
                    found[other] = _chained(found[member], link)
                    queue.append(other)
        return list(found.items())

    def _equal(self, left: Term, right: Term, depth: int) -> _Reason | None:
        self.branch.budget.spend(3)
        if left.sort is not right.sort or left.sort.kind == "scope" or depth > _MAX_DEPTH:
            return None
        if left.sort in (REAL, BOOL):
            if left.sort is REAL and value_of(_gap(left, right)):
                return None
            condition = eq(left, right)
            return _Reason((condition,), (), partial(rules.assume, condition))
        lefts, rights = dict(self._class(left)), self._class(right)
        if right in lefts:
            return lefts[right]
        for one, to_one in lefts.items():
            for other, to_other in rights:
                if between := self._by_arguments(one, other, depth + 1):
                    back = to_other._replace(proof=partial(_reversed, to_other))
                    return _chained(_chained(to_one, between), back)
        return None

    def _by_arguments(self, left: Term, right: Term, depth: int) -> _Reason | None:
        if left.op != right.op or not left.args or left.op in BINDERS:
            return None
        reasons = {}
        for index, (x, y) in enumerate(zip(left.args, right.args, strict=True)):
            if x is not y:
                if (reason := self._equal(x, y, depth)) is None:
                    return None
                reasons[index] = reason
        conditions = tuple(each for reason in reasons.values() for each in reason.conditions)
        facts = tuple(each for reason in reasons.values() for each in reason.facts)
        return _Reason(conditions, facts, partial(_by_arguments, left, reasons))


def _gap(left: Term, right: Term) -> Polynomial:
    return added(polynomial(right), polynomial(left), -1)


def _by_arguments(term: Term, reasons: Mapping[int, _Reason]) -> Theorem:
    return replace_arguments(term, {index: reason.proof() for index, reason in reasons.items()})


def _from(start: Term, equation: Fact) -> Theorem:
    theorem = equation.theorem
    return theorem if equation.formula.args[0] is start else logic.symmetric(theorem)


def _reversed(reason: _Reason) -> Theorem:
    return logic.symmetric(reason.proof())


def _chained(first: _Reason, second: _Reason) -> _Reason:
    def proof() -> Theorem:
        return logic.transitive(first.proof(), second.proof())

    return _Reason(first.conditions + second.conditions, first.facts + second.facts, proof)
