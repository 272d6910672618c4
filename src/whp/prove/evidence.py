"""Gathering the facts that bear on a goal's atoms, for the scalar prover to work from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, partial

from flint import fmpq

from whp.kernel import rules as kernel
from whp.kernel.ring import normal, polynomial, to_term
from whp.kernel.rules import Theorem
from whp.prove.atoms import (
    FUNCTIONS,
    STRUCTURED,
    distinct,
    is_opaque,
    mentions,
    opaque_forms,
    opaque_parts,
    parts,
    spine,
)
from whp.prove.context import Context, Depth, pieces
from whp.prove.instances import guesses, instances
from whp.prove.measure.atom_facts import UNFOLDED, evaluated, range_of, unrolled, written_out
from whp.prove.measure.averages import AVERAGES, Average, expand, pointwise
from whp.prove.measure.events import events_about, probabilities
from whp.prove.measure.series import about_series
from whp.prove.measure.tails import tail_facts
from whp.prove.rules import Rule, Source, is_rule, rules_of
from whp.prove.witnesses import about_supremum
from whp.terms.build import FALSE, ZERO, eq, le, whp
from whp.terms.sorts import BOOL, REAL
from whp.terms.term import Term

_ROUNDS = 3
_MAX_NEARBY_FACTS = 12
_MAX_PAIRS = 12


class Evidence:
    def __init__(self, context: Context, goal: Term, depth: Depth) -> None:
        self.context = context
        self.goal = goal
        self.depth = depth
        self.facts: list[Theorem] = []
        self._formulas: set[Term] = set()
        self._rules = [*reversed(context.rules), *context.work.toolbox.rules]
        self._cited: set[Rule] = set()  # those that have found their place
        self._atoms: dict[Term, Term] = {}  # by normal form, the goal's first
        self._unbounded: list[Term] = []  # the averages whose ranges have not been sought
        self._follow(_topics(goal), _ROUNDS + 1)
        self._close = list(self._atoms.values())
        nearby = [topic for fact in self._nearby() for topic in _topics(fact.formula)]
        if depth is Depth.SIDE:
            # Going under a binder has side conditions, so these must not go under others.
            averages = distinct(self._averages(nearby))
            self._add(end for atom in averages for end in range_of(context, atom, search=False))
            nearby = [topic for topic in nearby if topic.op not in (*AVERAGES, *STRUCTURED)]
        if any("'" in x.data for x in goal.free) and not any(a.op == "prod" for a in self._close):
            # A product's sign is asked of its factors, whose own search must not come back to it.
            nearby = [topic for topic in nearby if topic.op != "prod"]
        self._follow(nearby, _ROUNDS - 1)

    def _nearby(self) -> list[Theorem]:
        context, goal = self.context, self.goal
        facts = [f for f in reversed(context.facts) if f.formula.op not in ("forall", "whp")]
        facts = [f for f in facts if opaque_parts(f.formula) and not is_rule(f.formula)]
        near = [f for f in facts if not opaque_forms(f.formula).isdisjoint(self._atoms)]
        if self.depth > Depth.SIDE:
            near += [f for f in facts if goal is FALSE or not goal.free.isdisjoint(f.formula.free)]
        else:  # only what is compared directly with a variable of the goal
            near += [f for f in facts if not goal.free.isdisjoint(f.formula.args)]
        cited = [f for f in context.cited if f.formula.op != "forall"] if self.depth else []
        return list(dict.fromkeys([*cited, *near]))[:_MAX_NEARBY_FACTS]

    @cached_property
    def _is_about_densities(self) -> bool:
        """Unfolding `KL` brings in a density, which leads nowhere unless more is said of one."""
        context = self.context
        said = [f.formula for f in context.facts if f.formula.op != "integrable"]
        said += [rule.theorem.formula for rule in context.rules if rule.source is Source.CITED]
        return any(mentions("density", formula) for formula in (self.goal, *said))

    def _follow(self, topics: Iterable[Term], rounds: int) -> None:
        """Add what is known of these terms, then of the terms that this brings in, and so on."""
        for round_ in range(rounds):
            new = [topic for topic in distinct(topics) if normal(topic) not in self._atoms]
            new = [t for t in new if not mentions("density", t) or self._is_about_densities]
            if not new:
                return
            self._atoms.update((normal(topic), topic) for topic in new)
            found = [fact for topic in new for fact in self._describe(topic)]
            for rule in self._rules:
                if rule.source is not Source.CITED:
                    found += instances(
                        self.context, rule, new, list(self._atoms.values()), self.depth
                    )
                elif self.depth > Depth.SIDE and (round_ == 0 or rule not in self._cited):
                    found += self._cite(rule, new)
            topics = [topic for fact in self._add(found) for topic in _topics(fact.formula)]
            topics += self._rewritten()

    def _rewritten(self) -> list[Term]:
        """Atoms with an equal sequence, law or point for an argument, so that rules see them."""
        known = (fact.formula for fact in (*self.context.facts, *self.facts))
        pairs = [f.args for f in known if f.op == "eq" and f.args[0].sort not in (REAL, BOOL)]
        found = []
        for atom in self._atoms.values() if pairs else ():
            for index, arg in enumerate(atom.args):
                equal = [arg] if arg.sort.is_data else []
                for left, right in pairs * 2:
                    if any(normal(left) is normal(each) for each in equal):
                        equal.append(right)
                found += [
                    atom.with_args((*atom.args[:index], e, *atom.args[index + 1 :]))
                    for e in equal[1:]
                ]
        return found

    def _cite(self, rule: Rule, focus: Sequence[Term]) -> list[Theorem]:
        claims = [part for part in parts(self.goal) if part.op in ("le", "lt", "eq")]
        known = [part for fact in reversed(self.context.facts) for part in parts(fact.formula)]
        around = distinct([*self._atoms.values(), *claims, *(part for part in known if part.args)])
        is_first = rule not in self._cited
        focus = [*focus, *claims] if is_first else focus
        found = instances(self.context, rule, focus, around, self.depth, guessing=is_first)
        if found:
            self._cited.add(rule)
        return found

    def _add(self, theorems: Iterable[Theorem]) -> list[Theorem]:
        added = []
        for fact in (piece for theorem in theorems for piece in pieces(theorem)):
            if fact.formula not in self._formulas:
                self._formulas.add(fact.formula)
                added.append(fact)
        self.facts += added
        return added

    def _describe(self, atom: Term) -> list[Theorem]:
        """What follows from the form of one atom."""
        context = self.context
        if atom.op in UNFOLDED:
            return [kernel.unfold(atom)]
        if atom.op in ("sum", "prod") and (terms := written_out(context, atom)):
            return terms
        if atom.op in AVERAGES:
            if self.depth > Depth.SIDE or normal(atom) in opaque_forms(self.goal):
                self._unbounded.append(atom)
            return range_of(context, atom, search=False)
        if atom.op == "sum_from" and self.depth > Depth.SIDE:
            return context.once(("series", atom), partial(about_series, context, atom), [])
        if atom.op == "apply" and spine(atom)[0].op == "rec":
            return unrolled(context, atom)
        general: Sequence[Theorem] = ()
        if atom.op == "sup" and atom not in context.work.open_suprema:
            context.work.open_suprema.add(atom)  # or each side condition of its bound would seek it
            try:
                general = context.once(("sup", atom), partial(about_supremum, context, atom), ())
            finally:
                context.work.open_suprema.remove(atom)
        elif atom.op == "forall" and self.depth > Depth.SIDE and context.known(atom) is None:
            general = [kernel.discharge(atom, kernel.assume(atom))]
        self._rules += [rule for fact in general for rule in rules_of(fact, Source.LOCAL)]
        return []

    def _averages(self, atoms: Iterable[Term]) -> list[Term]:
        return [atom for atom in atoms if atom.op in AVERAGES]

    def bound(self) -> bool:
        """Seek the ranges of the averages, which few steps need. Whether that added anything."""
        before = len(self.facts)
        for _ in range(_ROUNDS):
            atoms, self._unbounded = self._unbounded, []
            added = self._add(end for a in atoms for end in range_of(self.context, a, search=True))
            self._follow((topic for fact in added for topic in _topics(fact.formula)), 2)
        return len(self.facts) > before

    def expand(self) -> bool:
        """Push means and sums through their polynomials. Whether that added anything."""
        before, done = len(self.facts), set()
        for _ in range(_ROUNDS + 1):
            atoms = [atom for atom in self._averages(self._atoms.values()) if atom not in done]
            done.update(atoms)
            context, depth = self.context, min(self.depth, Depth.PLAIN)
            found = [
                context.once(("expand", a), partial(expand, context, a, depth), None) for a in atoms
            ]
            found += [fact for atom in atoms for fact in evaluated(context, atom)]
            added = self._add(filter(None, found))
            self._follow((topic for fact in added for topic in _topics(fact.formula)), 2)
        return len(self.facts) > before

    def guess(self) -> bool:
        """Use the quantified facts at the variables in scope. Whether that added anything."""
        mentioned = {x for atom in self._atoms for x in atom.free if not x.sort.is_data}
        found = [
            instance
            for rule in self._rules
            if rule.source is Source.CITED
            or (rule.source is Source.LOCAL and _shares(rule, mentioned, self.goal))
            for instance in guesses(self.context, rule, Depth.SIDE)
        ]
        added = self._add(found)
        self._follow((topic for fact in added for topic in _topics(fact.formula)), 2)
        return bool(added)

    def read_events(self) -> bool:
        """Turn each `whp` about a law in sight into probabilities. Whether that added anything."""
        context, before = self.context, len(self.facts)
        events = [fact for fact in (*context.cited, *self.facts) if fact.formula.op == "whp"]
        if self.goal is FALSE:
            events += [fact for fact in context.facts if fact.formula.op == "whp"]
        for atom in self._close:
            if atom.op == "mean":
                x = context.fresh(atom.args[0].sort.args[0])
                topic = whp(1, x, atom.args[0], le(0, atom.args[1](x)))
                events += events_about(context, topic, self.depth.lower)
        for event in dict.fromkeys(events):
            if normal(event.formula.args[0]) is not ZERO or self.goal is FALSE:
                found: list[Theorem] = context.once(
                    ("Pr", event), partial(probabilities, context, event), []
                )
                for fact in self._add(found):
                    self._atoms.update((normal(a), a) for a in opaque_parts(fact.formula))
        return len(self.facts) > before

    def tails(self) -> bool:
        """Bound each probability by what else is in sight. Whether that added anything."""
        means = [atom for atom in self._atoms.values() if atom.op == "mean"]
        return bool(self._add(tail_facts(self.context, means)))

    def pairs(self) -> list[tuple[Term, Term]]:
        """Averages near the goal, each with another that is taken over the same thing."""
        everyone = self._averages(self._atoms.values())
        close = everyone if self.goal is FALSE else self._averages(self._close)
        found = [
            (one, other)
            for index, one in enumerate(close)
            for other in everyone
            if other not in close[: index + 1] and self._aligned(one, other)
        ]
        return found[:_MAX_PAIRS]

    def _aligned(self, one: Term, other: Term) -> bool:
        if one.op != other.op or one.args[0].sort is not other.args[0].sort:
            return False
        ends = zip(one.args[:-1], other.args, strict=False)
        return Average.of(one).takes(other) or all(self.context.prove(eq(a, b)) for a, b in ends)

    def compare(self, one: Term, other: Term) -> bool:
        """Order two averages by their bodies. Whether that added anything."""
        average = Average.of(one)
        other = average(other.args[-1])
        found = [
            pointwise(self.context, le(low, high), average, self.depth.lower)
            for low, high in ((one, other), (other, one))
            if self._slope(low) <= 0 <= self._slope(high)
        ]
        return bool(self._add(filter(None, found)))

    def _slope(self, atom: Term) -> fmpq:
        """Positive if the goal only gets easier as the atom grows, negative if harder, else 0."""
        if self.goal.op not in ("le", "lt"):
            return fmpq(0)
        gap, alone = dict(polynomial(self.goal.args[1] - self.goal.args[0])), (normal(atom),)
        slope = gap.pop(alone, fmpq(0))
        return fmpq(0) if alone[0] in opaque_forms(to_term(gap)) else slope


def _topics(formula: Term) -> list[Term]:
    return [part for part in parts(formula) if is_opaque(part) or part.op in FUNCTIONS]


def _shares(rule: Rule, functions: set[Term], goal: Term) -> bool:
    used = {x for x in rule.theorem.formula.free if not x.sort.is_data}
    return goal is FALSE or not used or not used.isdisjoint(functions)
