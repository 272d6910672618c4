"""What is known at one point of a proof, and the memory that all its points share."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cache
from heapq import nsmallest
from typing import Any, TypeVar

from whp.kernel import rules as kernel
from whp.kernel.certificates import conjuncts
from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.prove import logic, scalar
from whp.prove.rules import Rule, Source, is_rule, rules_of
from whp.prove.scalar import Effort
from whp.prove.toolbox import Toolbox
from whp.terms.build import TRUE, and_, forall
from whp.terms.sorts import BOOL, REAL, Sort
from whp.terms.term import Term, var

T = TypeVar("T")


class Depth(IntEnum):
    """How hard to try. Each speculative move goes one lower."""

    SIDE = 0  # side conditions: facts, their instances, and linear arithmetic
    PLAIN = 1  # also algebra, and going under a mean or a sum
    WIDE = 2  # also comparing means in pairs, and guessing instances
    STEP = 3  # a written step

    @property
    def lower(self) -> Depth:
        return Depth(max(self - 1, 0))


class Exhausted(Exception):
    """The search used up its allowance of work."""


ALLOWANCE = 4000
_MOST_NEW_VARIABLES = 40
# As multiples of a few: how many facts make a crowd, and how far back a like one is sought.
_CROWD, _HORIZON = 5, 100
_COST = {Effort.QUICK: 1, Effort.NORMAL: 6, Effort.FULL: 60}
_UNFOLDED_FACTS = ("finite_KL", "integrable_on")


@dataclass
class Workspace:
    """Shared by all the contexts of one theorem."""

    toolbox: Toolbox
    search: Callable[[Context, Term, Depth], Theorem | None]
    allowance: int = 0  # counted, not timed, so that a verdict does not depend on the machine
    most_variables: int = 0  # so that no search goes under binders for ever
    premises_open: int = 0  # how many rules are waiting for a side condition, one inside another
    proved: dict[Term, list[Theorem]] = field(default_factory=dict)
    ranges: dict[tuple[Term, bool], list[Theorem]] = field(default_factory=dict)
    open_suprema: set[Term] = field(default_factory=set)  # those whose bound is being sought
    open_premises: set[Term] = field(default_factory=set)  # the quantified ones being sought
    notes: dict[str, None] = field(default_factory=dict)  # why the current attempt may fail

    @property
    def is_deep(self) -> bool:
        """Whether side conditions must now come from the facts alone, and from no further rule."""
        return self.premises_open >= 2


@dataclass(frozen=True, eq=False)
class Context:
    work: Workspace
    variables: tuple[Term, ...] = ()
    assumptions: tuple[Term, ...] = ()
    facts: tuple[Theorem, ...] = ()
    rules: tuple[Rule, ...] = ()
    cited: tuple[Theorem, ...] = ()  # the facts that the current step names
    _memory: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def once(self, key: Hashable, compute: Callable[[], T], meanwhile: T) -> T:
        """Compute a value at most once here. A search that asks for it again gets `meanwhile`."""
        if key not in self._memory:
            self._memory[key] = meanwhile
            try:
                self._memory[key] = compute()
            except BaseException:
                del self._memory[key]
                raise
        result: T = self._memory[key]
        return result

    def allow(self, work: int = ALLOWANCE) -> None:
        """Start a new search from here."""
        self.work.allowance = work
        self.work.most_variables = len(self.variables) + _MOST_NEW_VARIABLES

    def fixing(self, x: Term) -> Context:
        return self.once(("fix", x), lambda: replace(self, variables=(*self.variables, x)), self)

    def fresh(self, sort: Sort) -> Term:
        name = "t" if sort is REAL else {"seq": "H", "dist": "R", "fn": "h"}.get(sort.kind, "x")
        return var(f"{name}'{len(self.variables)}", sort)

    def in_general(self, formula: Term) -> Term:
        """For a message: with a `forall` for each of its variables that came from `fresh`."""
        assumptions = list(self.assumptions)
        for place, x in reversed(list(enumerate(self.variables))):
            if x in formula.free and x.data.endswith(f"'{place}"):
                formula = forall(x, formula, and_(*(a for a in assumptions if x in a.free)))
            assumptions = [each for each in assumptions if x not in each.free]
        return formula

    def assuming(self, formula: Term) -> Context:
        def extend() -> Context:
            wider = replace(self, assumptions=(*self.assumptions, formula))
            return wider.knowing(kernel.assume(formula))

        return self if formula is TRUE else self.once(("assume", formula), extend, self)

    def knowing(self, *theorems: Theorem) -> Context:
        facts = [part for theorem in theorems for part in pieces(theorem)]
        for fact in facts:
            self.remember(fact)
        general = [fact for fact in facts if is_rule(fact.formula)]
        rules = [rule for fact in general for rule in rules_of(fact, Source.LOCAL)]
        return replace(self, facts=(*self.facts, *facts), rules=(*self.rules, *rules))

    def citing(self, rules: Iterable[Rule], facts: Sequence[Theorem]) -> Context:
        named = [part for fact in facts for part in pieces(fact)]
        wider = self.knowing(*(fact for fact in named if not self._has(fact)))
        return replace(wider, rules=(*wider.rules, *rules), cited=(*self.cited, *named))

    def without(self, rule: Rule) -> Context:
        def drop() -> Context:
            others = (
                r for r in self.rules if r.theorem is not rule.theorem or r.source != rule.source
            )
            return replace(self, rules=tuple(others))

        return self.once(("without", rule), drop, self)

    def near(self, goal: Term, few: int) -> Context:
        """The same place, without the crowd of facts that a long proof leaves behind it.

        The assumed and the cited stay, with a few of the latest and a few that are like the goal.
        """

        def narrow() -> Context:
            kept = {part for formula in self.assumptions for part in conjuncts(formula)}
            kept.update(fact.formula for fact in self.cited)
            derived = [fact for fact in reversed(self.facts) if fact.formula not in kept]
            means = [fact for fact in derived if fact.formula.op == "integrable"]
            others = [fact for fact in derived if fact.formula.op != "integrable"]
            if not (far := {*_surplus(means, goal, few), *_surplus(others, goal, few)}):
                return self
            rules = (r for r in self.rules if r.source is not Source.LOCAL or r.theorem not in far)
            facts = (fact for fact in self.facts if fact not in far)
            return replace(self, facts=tuple(facts), rules=tuple(rules))

        return self.once(("near", goal, few), narrow, self)

    def most_like(self, goal: Term, count: int) -> Context:
        """The same place, with only the cited facts and the few that differ least from the goal."""

        def narrow() -> Context:
            wanted = _ingredients(goal)
            related = (f for f in self.facts if not f.formula.free.isdisjoint(goal.free))
            alike = nsmallest(count, related, lambda f: len(wanted ^ _ingredients(f.formula)))
            return replace(self, facts=tuple(dict.fromkeys((*alike, *self.cited))))

        return self.once(("most like", goal, count), narrow, self)

    def not_resting_on(self, names: Set[str]) -> Context:
        """The same place, with no memory and without the facts that rest on these."""
        return replace(
            self,
            work=Workspace(self.work.toolbox, self.work.search),
            facts=tuple(fact for fact in self.facts if not fact.rests_on & names),
            rules=tuple(rule for rule in self.rules if not rule.theorem.rests_on & names),
            cited=tuple(fact for fact in self.cited if not fact.rests_on & names),
        )

    def _has(self, theorem: Theorem) -> bool:
        return any(fact.formula is theorem.formula for fact in self.facts)

    def remember(self, theorem: Theorem) -> Theorem:
        self.work.proved.setdefault(normal(theorem.formula), []).append(theorem)
        return theorem

    def known(self, goal: Term) -> Theorem | None:
        """A proof found earlier, anywhere in this theorem, whose hypotheses hold here."""
        for theorem in self.work.proved.get(normal(goal), ()):
            if theorem.hypotheses.issubset(self.assumptions):
                return logic.restate(theorem, goal)
        return None

    def prove(self, goal: Term, depth: Depth = Depth.SIDE) -> Theorem | None:
        if (theorem := self.known(goal)) is None:
            key = ("prove", goal, depth, self.work.premises_open)
            theorem = self.once(key, lambda: self.work.search(self, goal, depth), None)
            if theorem is not None:
                self.remember(theorem)
        return theorem

    def scalar(self, goal: Term, effort: Effort, more: Sequence[Theorem] = ()) -> Theorem | None:
        """By arithmetic from the facts, and from `more`."""
        key = ("scalar", goal, effort, *(fact.formula for fact in more))
        return self.once(key, lambda: self.arithmetic([*self.facts, *more], goal, effort), None)

    def arithmetic(self, facts: Sequence[Theorem], goal: Term, effort: Effort) -> Theorem | None:
        self.work.allowance -= _COST[effort]
        if self.work.allowance < 0:
            raise Exhausted
        return scalar.prove(facts, goal, effort)

    def use(self, name: str, *values: Term, depth: Depth = Depth.SIDE) -> Theorem | None:
        """An axiom or a tool lemma at these values, with its premises proved here."""
        theorem = self.work.toolbox.at_sorts(name, [value.sort for value in values])
        remaining = list(values)
        while theorem is not None and (remaining or theorem.formula.op == "implies"):
            if theorem.formula.op == "forall":
                count = min(_leading_variables(theorem.formula), len(remaining))
                theorem = kernel.specialise(theorem, *remaining[:count])
                del remaining[:count]
            else:
                premise = self.prove(theorem.formula.args[0], depth)
                theorem = None if premise is None else kernel.apply(theorem, premise)
        for part in [] if theorem is None else logic.split(theorem):
            self.remember(part)
        return theorem


def _leading_variables(formula: Term) -> int:
    return 1 + _leading_variables(formula.args[0].args[0]) if formula.op == "forall" else 0


def _surplus(latest_first: Sequence[Theorem], goal: Term, few: int) -> list[Theorem]:
    if len(latest_first) <= _CROWD * few:
        return []
    wanted, horizon = _ingredients(goal), _HORIZON * few
    ranked = sorted(latest_first[few:horizon], key=lambda f: len(wanted ^ _ingredients(f.formula)))
    return [*ranked[few:], *latest_first[horizon:]]


@cache
def _ingredients(term: Term) -> frozenset[Term]:
    """Its subterms, at any depth, that are not formulas."""
    inner = frozenset().union(*map(_ingredients, term.args))
    return inner if term.sort is BOOL else inner | {term}


def pieces(theorem: Theorem) -> list[Theorem]:
    """The facts in a theorem that cannot be taken apart without a choice."""
    found = []
    for part in dict.fromkeys(conjuncts(theorem.formula)):
        if part is not TRUE and len(list(conjuncts(part))) == 1:
            found.append(logic.restate(theorem, part))
            if part.op in _UNFOLDED_FACTS:
                found += pieces(logic.unfold(found[-1]))
    return found
