"""What is known at one point of a proof, and the memory that all its points share.

A context never changes. `context.fixing(x).assuming(le(0, x))` is a new one, and a theorem proved
there is known wherever the hypotheses that it really used are assumed.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from whp.kernel import rules as kernel
from whp.kernel.certificates import conjuncts
from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.prove import logic, scalar
from whp.prove.atoms import UNFOLDED_PROPERTIES, relations
from whp.prove.budget import ALLOWANCE, Budget, Depth
from whp.prove.certainties import fixed_parts
from whp.prove.lemmas.index import Earlier, Index, Law
from whp.prove.lemmas.rules import Rule, Source, is_rule, rules_of
from whp.prove.scalar import Effort
from whp.terms.build import TRUE, and_, forall
from whp.terms.sorts import REAL, Sort
from whp.terms.term import Term, var

T = TypeVar("T")

_MOST_NEW_VARIABLES = 40
_COST = {Effort.QUICK: 1, Effort.NORMAL: 6, Effort.FULL: 60}
_UNFOLDED_FACTS = UNFOLDED_PROPERTIES | {"finite_KL", "integrable_on"}

Define = tuple[tuple[Term, ...], Term]  # its parameters and its body


def memoised(memory: dict[Any, Any], key: Hashable, compute: Callable[[], T], meanwhile: T) -> T:
    """The value under the key. While it is being computed that is `meanwhile`."""
    if key not in memory:
        memory[key] = meanwhile
        try:
            memory[key] = compute()
        except BaseException:
            del memory[key]
            raise
    result: T = memory[key]
    return result


@dataclass
class Workspace:
    """Shared by all the contexts of one theorem."""

    index: Index
    search: Callable[[Context, Term, Depth], Theorem | None]
    sure: Callable[[Context, Term, Depth], list[Theorem]]  # events that no fact states as they are
    related: Callable[[Context, Term], list[Theorem]]  # what independence and laws say of a mean
    earlier: Earlier | None = None
    defines: Sequence[Define] = ()
    # A test that spares a dear search for what is false. It gives no verdict.
    seems_false: Callable[[Context, Term], bool] = lambda _context, _goal: False
    budget: Budget = field(default_factory=Budget)
    most_variables: int = 0  # so that no search goes under binders for ever
    premises_open: int = 0  # how many rules are waiting for a side condition, one inside another
    proved: dict[Term, list[Theorem]] = field(default_factory=dict)
    ranges: dict[tuple[Term, bool], list[Theorem]] = field(default_factory=dict)
    rewritten: dict[tuple[Term, int], Theorem] = field(default_factory=dict)  # by term and reach
    sought: set[Hashable] = field(default_factory=set)  # what is being looked for, in any context
    notes: dict[str, None] = field(default_factory=dict)  # why the current attempt may fail

    @property
    def is_deep(self) -> bool:
        """Whether side conditions must now come from the facts alone, and from no further rule."""
        return self.premises_open >= 2

    def afresh(self) -> Workspace:
        """With none of what was proved."""
        shared = (self.earlier, self.defines, self.seems_false, self.budget)
        return Workspace(self.index, self.search, self.sure, self.related, *shared)

    def unless_sought(self, key: Hashable, seek: Callable[[], T], meanwhile: T) -> T:
        """A search may meet the atom that asked for it again, under each binder that it opens."""
        if key in self.sought:
            return meanwhile
        self.sought.add(key)
        try:
            return seek()
        finally:
            self.sought.remove(key)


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
        return memoised(self._memory, key, compute, meanwhile)

    @cached_property
    def relations(self) -> frozenset[str]:
        return frozenset().union(*(relations(fact.formula) for fact in self.facts))

    def allow(self, work: int = ALLOWANCE) -> None:
        """Start a new search from here."""
        self.work.budget.left = work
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
        """A type such as `[0, 1]^d` still gives its length, which its own range asks for."""

        def stays(other: Rule) -> bool:
            is_other = other.theorem is not rule.theorem or other.source != rule.source
            return is_other or (other.gives_a_length and not rule.gives_a_length)

        def drop() -> Context:
            return replace(self, rules=tuple(filter(stays, self.rules)))

        return self.once(("without", rule), drop, self)

    def keeping(self, facts: Iterable[Theorem]) -> Context:
        """The same place, with only these of its facts and the cited ones in sight."""
        named = {fact.formula for fact in self.cited}
        kept = {*facts, *(fact for fact in self.facts if fact.formula in named)}
        if kept.issuperset(self.facts):
            return self
        rules = (r for r in self.rules if r.source is not Source.LOCAL or r.theorem in kept)
        chosen = tuple(fact for fact in self.facts if fact in kept)
        narrow = replace(self, facts=chosen, rules=tuple(rules))
        return self.once(("keeping", chosen), lambda: narrow, self)

    def with_only(self, facts: Iterable[Theorem]) -> Context:
        """The same place, with no memory and no other facts. Only the routine lemmas stay."""
        work = replace(self.work.afresh(), earlier=None, notes=self.work.notes)
        return Context(work, self.variables, self.assumptions).knowing(*facts)

    def not_resting_on(self, names: Set[str]) -> Context:
        """The same place, with no memory and without the facts that rest on these."""
        return replace(
            self,
            work=self.work.afresh(),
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

    def guard(self, goal: Term) -> Theorem | None:
        """A condition such as `i in 1..n`, by arithmetic alone. Most of its parts are known."""
        if (found := self.known(goal)) is not None:
            return found
        if goal.op != "and":
            found = self.scalar(goal, Effort.QUICK)
        else:  # the last is an end of a range, which fails soonest
            found = logic.conjoin_if_all(map(self.guard, reversed(goal.args)), goal)
        return found and self.remember(found)

    def doubts(self, goal: Term) -> bool:
        """Whether it fails in some world. After a step that was only admitted, that is no guide."""
        if any(fact.rests_on for fact in self.facts) or self.known(goal) is not None:
            return False
        return self.once(("doubts", goal), lambda: self.work.seems_false(self, goal), False)

    def scalar(self, goal: Term, effort: Effort, more: Sequence[Theorem] = ()) -> Theorem | None:
        """By arithmetic from the facts, and from `more`."""
        key = ("scalar", goal, effort, *(fact.formula for fact in more))
        return self.once(key, lambda: self.arithmetic([*self.facts, *more], goal, effort), None)

    def arithmetic(self, facts: Sequence[Theorem], goal: Term, effort: Effort) -> Theorem | None:
        self.work.budget.spend(_COST[effort])
        return scalar.prove(facts, goal, effort)

    def use(self, law: Law, *values: Term | str, depth: Depth = Depth.SIDE) -> Theorem | None:
        """A law at these values, from a routine lemma that states it and whose premises hold."""
        for use, binding in self.work.index.law(law, *values):
            rule = use.rule
            if not rule.is_complete(binding):
                continue
            found = rule.enter(rule.at_spaces(binding), binding, lambda p, _: self.prove(p, depth))
            if found is not None:
                for part in logic.split(found):
                    self.remember(part)
                return logic.restate(found, binding.fill(use.claim))
        return None


@dataclass(frozen=True)
class View:
    """A goal as the engine is to see it, and the way back from a proof of that."""

    context: Context
    goal: Term
    back: Callable[[Theorem], Theorem] = lambda proof: proof


def pieces(theorem: Theorem) -> list[Theorem]:
    """The facts in a theorem that cannot be taken apart without a choice."""
    found = []
    for part in dict.fromkeys(conjuncts(theorem.formula)):
        if part is not TRUE and len(list(conjuncts(part))) == 1:
            found.append(logic.restate(theorem, part))
            if part.op in _UNFOLDED_FACTS:
                found += pieces(logic.unfold(found[-1]))
            elif part.op == "whp":
                found += [piece for each in fixed_parts(found[-1]) for piece in pieces(each)]
    return found
