"""The store of facts for one goal: all that bears on its atoms, for the solvers to work from.

For `f(k) <= sum[i in 1..2](g(i))` it holds the instances of what is known of `f` at `k`, the sum
written out, and then the instances at `g(1)` and `g(2)`, which that brings into sight.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, partial

from whp.kernel import rules as kernel
from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.prove.atoms import (
    FUNCTIONS,
    LINEAR,
    PROPERTIES,
    RATIONAL_SUPS,
    STRUCTURED,
    distinct,
    is_built,
    is_dimension,
    is_opaque,
    opaque_forms,
    opaque_parts,
    operators,
    parts,
    spine,
)
from whp.prove.budget import Depth
from whp.prove.conditions.ranges import range_of
from whp.prove.context import Context, pieces
from whp.prove.instances import consequences, guesses, instances, routine_instances
from whp.prove.lemmas.index import Role
from whp.prove.lemmas.rules import Rule, Source, is_rule, rules_of
from whp.prove.methods.continuity import as_plain_sup
from whp.prove.methods.counting import counted_in_range
from whp.prove.methods.suprema import above_its_values, without_guard
from whp.prove.operators.normal_form import unrolled, written_out
from whp.prove.scalar import Effort
from whp.prove.vectors.equations import mirrored
from whp.prove.vectors.gradients import DERIVATIVES, gradient
from whp.prove.vectors.rewriting import rewriter
from whp.terms.build import FALSE, ZERO
from whp.terms.outcomes import CHANCE
from whp.terms.sorts import BOOL, REAL
from whp.terms.term import Term

_ROUNDS = 3  # of following the atoms that new facts bring in
_MOST_NEARBY_FACTS = 12
_OF_A_POINT = ("apply", "differentiable_at")
# Nothing is gained by keeping these folded.
_UNFOLDED = (
    *("integral", "integrable_on", "KL", "finite_KL", "factorial", "binomial"),
    "coordinate",
    "counted",
    "row",
)


class Store:
    def __init__(self, context: Context, goal: Term, depth: Depth) -> None:
        self.context, self.goal, self.depth = context, goal, depth
        self.facts: list[Theorem] = []
        self.close: list[Term] = []  # the atoms that the goal itself leads to
        self._formulas: set[Term] = set()
        self.rules = list(reversed(context.rules))
        if depth is Depth.SIDE and (goal.op in _OF_A_POINT or is_dimension(goal)):
            self.rules = [rule for rule in self.rules if not rule.points and _may_place(rule, goal)]
        self._given = len(self.rules)
        self._is_behind = False  # some rules came after the atoms that they may fit
        self._properties: set[Term] = set()  # those whose consequences are here
        self._cited: set[Rule] = set()  # those that have found their place
        self._brought: dict[Rule, set[Term]] = {}  # the atoms of each rule's instances
        self._atoms: dict[Term, Term] = {}  # by normal form, the goal's first
        self._unbounded: list[Term] = []  # the operators' values whose ranges have not been sought

    @property
    def atoms(self) -> list[Term]:
        return list(self._atoms.values())

    @property
    def operated(self) -> list[Term]:
        return [atom for atom in self._atoms.values() if atom.op in LINEAR]

    @property
    def variables(self) -> frozenset[Term]:
        return self.goal.free.union(*(atom.free for atom in self._atoms))

    def irreducible(self, *kinds: str) -> list[Term]:
        """The operators' values that no equation here takes apart."""
        equations = (fact.formula for fact in self.facts if fact.formula.op == "eq")
        done: set[Term] = set()
        for left, right in (each.args for each in equations if each.args[0].op in LINEAR):
            if normal(right) not in done:  # an equation and its reverse leave one side standing
                done.add(normal(left))
        return [atom for atom in self.operated if atom.op in kinds and normal(atom) not in done]

    def arithmetic(self, effort: Effort) -> Theorem | None:
        return self.context.scalar(self.goal, effort, self.facts)

    def types(self) -> bool:
        """What is said of each function value alone, such as its range. It is often enough."""
        atoms = [atom for atom in opaque_parts(self.goal) if atom.op == "apply"]
        rules = (r for r in self.rules if r.source is Source.LOCAL and r.is_about_one_value)
        found = (instances(self.context, rule, atoms, atoms, self.depth) for rule in rules)
        return bool(atoms and self._keep(fact for facts in found for fact in facts))

    def gather(self) -> bool:
        """Start from the goal, and go on to the facts that share something with it."""
        before = len(self.facts)
        self._draw_consequences(self.context.facts)
        self._follow(_topics(self.goal), _ROUNDS + 1)
        self.close = self.atoms
        nearby = [topic for fact in self._nearby() for topic in _topics(fact.formula)]
        if self.depth is Depth.SIDE:
            # Going under a binder has side conditions, so these must not go under others.
            values = distinct(topic for topic in nearby if topic.op in LINEAR)
            self._keep(end for atom in values for end in range_of(self.context, atom, search=False))
            nearby = [topic for topic in nearby if topic.op not in LINEAR | STRUCTURED]
        self._follow(nearby, _ROUNDS - 1)
        if self._is_behind and (late := self.rules[self._given :]):
            atoms = self.atoms
            self.add(f for r in late for f in instances(self.context, r, atoms, atoms, self.depth))
        return len(self.facts) > before

    def add(self, theorems: Iterable[Theorem | None], rounds: int = 2) -> bool:
        """Whether any of them is new. What is known of their atoms comes along."""
        added = self._keep(filter(None, theorems))
        topics = [topic for fact in added for topic in _topics(fact.formula)]
        self._follow(topics, rounds)
        self._atoms.update(
            (normal(t), t) for t in topics if not rounds and normal(t) not in self._atoms
        )
        return bool(added)

    def follow(self, topics: Iterable[Term]) -> bool:
        """Bring these terms into sight. Whether that gives new facts."""
        before = len(self.facts)
        self._follow(topics, 2)
        return len(self.facts) > before

    def bound(self) -> bool:
        """Seek the ranges of the means and sums, which few steps need."""
        before = len(self.facts)
        for _ in range(_ROUNDS):
            atoms, self._unbounded = self._unbounded, []
            self.add(end for atom in atoms for end in range_of(self.context, atom, search=True))
        return len(self.facts) > before

    def signs(self) -> bool:
        """Whether each sum in the goal is positive, which is cheaper to ask than its range."""
        found = (
            routine_instances(self.context, a, (), self.depth, Role.POSITIVE)
            for a in _topics(self.goal)
        )
        return bool(self._keep(fact for facts in found for fact in facts))

    def dear_lemmas(self) -> bool:
        """Try the routine lemmas that are too dear to try on every atom at once."""
        context, depth = self.context, self.depth
        atoms = self.atoms if depth > Depth.SIDE else _topics(self.goal)
        lows = {fact.formula.args[1] for fact in self.facts if _is_sign(fact.formula)}
        found = []
        for atom in atoms:
            # A sum is seldom positive unless its range starts at 0.
            may_be_positive = atom.op not in LINEAR or (atom in lows and atom in parts(self.goal))
            if CHANCE in atom.free and self.goal.op == "le" and self.goal.args[0] is atom:
                may_be_positive = False  # nor would that bound it from above
            roles = (Role.DEAR, Role.POSITIVE) if may_be_positive else (Role.DEAR,)
            found += routine_instances(context, atom, self.atoms, depth, *roles)
        return self.add(found)

    def relations(self) -> bool:
        """Try those between several atoms. For the goal's own, a variable in scope may be one."""
        found = (
            routine_instances(
                self.context,
                atom,
                self.atoms,
                self.depth,
                Role.RELATION,
                guessing=atom in parts(self.goal),
            )
            for atom in self.atoms
        )
        return self.add([instance for each in found for instance in each])

    def guess(self) -> bool:
        """Use the quantified facts at the variables in scope, then those that this brings in."""
        before, done = len(self.facts), set[Rule]()
        for _ in range(2):
            mentioned = {x for atom in self._atoms for x in atom.free if not x.sort.is_data}
            rules = [r for r in self.rules if r not in done and _bears(r, mentioned, self.goal)]
            done.update(rules)
            self.add(each for rule in rules for each in guesses(self.context, rule, Depth.SIDE))
        self.bound()
        return len(self.facts) > before

    def _nearby(self) -> list[Theorem]:
        context, goal = self.context, self.goal
        facts = [f for f in reversed(context.facts) if f.formula.op not in ("forall", "whp")]
        facts = [f for f in facts if opaque_parts(f.formula) and not is_rule(f.formula)]
        near = [f for f in facts if not opaque_forms(f.formula).isdisjoint(self._atoms)]
        facts = [f for f in facts if not is_dimension(f.formula)]  # all vectors share theirs
        if self.depth > Depth.SIDE:
            near += [f for f in facts if goal is FALSE or not goal.free.isdisjoint(f.formula.free)]
        else:  # only what is compared directly with a variable of the goal
            near += [f for f in facts if not goal.free.isdisjoint(f.formula.args)]
        cited = [f for f in context.cited if f.formula.op != "forall"] if self.depth else []
        return list(dict.fromkeys([*cited, *near]))[:_MOST_NEARBY_FACTS]

    @cached_property
    def _is_about_densities(self) -> bool:
        """Unfolding `KL` brings in a density, which leads nowhere unless more is said of one."""
        context = self.context
        said = [f.formula for f in context.facts if f.formula.op != "integrable"]
        said += [rule.theorem.formula for rule in context.rules if rule.source is Source.CITED]
        return any("density" in operators(formula) for formula in (self.goal, *said))

    def _follow(self, topics: Iterable[Term], rounds: int) -> None:
        """Add what is known of these terms, then of the terms that this brings in, and so on."""
        context, depth = self.context, self.depth
        for round_ in range(rounds):
            new = [topic for topic in distinct(topics) if normal(topic) not in self._atoms]
            new = [t for t in new if "density" not in operators(t) or self._is_about_densities]
            if not new:
                return
            self._atoms.update((normal(topic), topic) for topic in new)
            found, around = [fact for topic in new for fact in self._describe(topic)], self.atoms
            for rule in self.rules:
                if rule.source is not Source.CITED:
                    found += self._chained(rule, new, around)
                elif depth > Depth.SIDE and (round_ == 0 or rule not in self._cited):
                    found += self._cite(rule, new)
            for topic in new:
                found += routine_instances(context, topic, around, depth, Role.PLAIN)
            topics = [topic for fact in self._keep(found) for topic in _topics(fact.formula)]
            topics += self._rewritten()

    def _chained(self, rule: Rule, new: Sequence[Term], around: Sequence[Term]) -> list[Theorem]:
        """`f(i + 1) <= f(i)` applies to its own instances for ever. A wide search allows that."""
        own = self._brought.setdefault(rule, set())
        focus = (
            new
            if self.depth > Depth.PLAIN and not rule.is_geometric
            else [t for t in new if normal(t) not in own]
        )
        found = instances(self.context, rule, focus, around, self.depth)
        own.update(normal(topic) for fact in found for topic in _topics(fact.formula))
        return found

    def _rewritten(self) -> list[Term]:
        """Atoms with an equal sequence, law or point for an argument, so that rules see them."""
        known = (fact.formula for fact in (*self.context.facts, *self.facts))
        pairs = [f.args for f in known if f.op == "eq" and f.args[0].sort not in (REAL, BOOL)]
        pairs = [
            pair for pair in pairs if pair[1].op not in ("plus", "scaled")
        ]  # these multiply out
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

    def _keep(self, theorems: Iterable[Theorem]) -> list[Theorem]:
        added = []
        for fact in (piece for theorem in theorems for piece in pieces(theorem)):
            if fact.formula not in self._formulas:
                self._formulas.add(fact.formula)
                added.append(fact)
        self.facts += added
        self._draw_consequences(added)
        return added

    def _draw_consequences(self, facts: Sequence[Theorem]) -> None:
        """A side condition goes by the definitions alone."""
        for fact in facts if self.depth > Depth.SIDE else ():
            if fact.formula.op in PROPERTIES and fact.formula not in self._properties:
                self._properties.add(fact.formula)
                known = tuple(
                    f for f in (*self.context.facts, *self.facts) if f.formula.op in PROPERTIES
                )
                seek = partial(consequences, self.context, fact, known)
                for each in self._keep(self.context.once((consequences, fact, known), seek, [])):
                    if is_rule(each.formula):
                        self.rules += rules_of(each, Source.LOCAL)
                        self._is_behind = True

    def _describe(self, atom: Term) -> list[Theorem]:
        """What follows from the form of one atom."""
        context, general, facts = self.context, None, []
        if atom.op in _UNFOLDED:
            return [kernel.unfold(atom)]
        if atom.op in RATIONAL_SUPS:
            return list(filter(None, [as_plain_sup(context, atom)]))
        if atom.op in ("finite", "set_card"):
            return counted_in_range(context, *atom.args)
        if atom.op in DERIVATIVES:
            return list(filter(None, [gradient(context, *atom.args)]))
        if atom.op in ("len", "item") and is_built(atom):
            return list(filter(None, [rewriter(context).of(atom)]))
        if atom.op == "item":
            return list(filter(None, [mirrored(context, atom)]))
        if (terms := written_out(context, atom)) is not None:
            return [terms]
        if atom.op in LINEAR:
            if self.depth > Depth.SIDE or normal(atom) in opaque_forms(self.goal):
                self._unbounded.append(atom)
            return range_of(context, atom, search=False)
        if atom.op == "apply" and spine(atom)[0].op == "rec":
            return unrolled(context, atom)
        if atom.op == "sup":
            general = above_its_values(context, atom)
            self._unbounded += [atom] if self.depth > Depth.PLAIN else []
            facts = list(filter(None, [without_guard(context, atom)]))
        elif atom.op == "forall" and self.depth > Depth.SIDE and context.known(atom) is None:
            general = kernel.discharge(atom, kernel.assume(atom))
        self.rules += rules_of(general, Source.LOCAL) if general else ()
        return facts


def _may_place(rule: Rule, goal: Term) -> bool:
    """Whether it may tell of the length of a vector, or of the sets that it is in."""
    is_value = goal.op == "apply" and rule.conclusion.op == "eq"
    return not rule.is_geometric or is_value or rule.conclusion.op not in ("le", "lt", "eq")


def _is_sign(formula: Term) -> bool:
    return formula.op == "le" and normal(formula.args[0]) is ZERO


def _topics(formula: Term) -> list[Term]:
    """With a gradient, its function's value there."""
    found = [part for part in parts(formula) if is_opaque(part) or part.op in FUNCTIONS]
    slopes = [part.args for part in found if part.op in ("grad", "real_grad")]
    return found + [f(x) for f, x in slopes if f.op != "fun"]


def _bears(rule: Rule, functions: set[Term], goal: Term) -> bool:
    used = {x for x in rule.theorem.formula.free if not x.sort.is_data}
    return (
        rule.source is Source.CITED or goal is FALSE or not used or not used.isdisjoint(functions)
    )
