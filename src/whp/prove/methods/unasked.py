"""Using earlier lemmas, the library's or the user's, in a step that does not cite them.

`cosh(u) <= exp(u^2/2)` serves wherever `cosh(s*t)` is in sight, and the Cauchy-Schwarz inequality
wherever its three sums are. An instance is only assumed while the search runs. Its lemma is asked
for once a proof rests on it, so a theorem waits for no lemma that it has no use for.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice

from whp.kernel import rules as kernel
from whp.kernel.ring import Monomial, normal, polynomial
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import (
    FUNCTIONS,
    binds,
    distinct,
    flattened,
    is_opaque,
    is_quantified,
    opaque_parts,
    operators,
    parts,
    size,
)
from whp.prove.budget import Depth
from whp.prove.context import Context
from whp.prove.instances import all_in_sight, extensions
from whp.prove.lemmas.matching import Binding, match, unknowns
from whp.prove.lemmas.rules import Pattern, generic, generic_pattern
from whp.prove.methods.naming import with_names
from whp.prove.methods.store import Store
from whp.prove.methods.witnesses import bounds_asked_for
from whp.prove.operators.linear import operated
from whp.prove.operators.normal_form import expanded
from whp.prove.scalar import Effort
from whp.prove.scalar.reading import is_tractable
from whp.prove.vectors.rewriting import with_dimensions
from whp.terms.sorts import REAL, TermError
from whp.terms.term import Term

_MOST_FITTED = 24  # lemmas
_MOST_IN_SIGHT = 10  # means and sums
_MOST_TRIED = 3
_MOST_BINDINGS = 12  # for each lemma
_MOST_INSTANCES = 4
_MOST_LANDMARKS = 6
_MOST_FACTS = 4
_TELLING = 0.5  # the share that earns a lemma the hard solver
_FEWEST_PRODUCTS = 3  # that a lemma with no function in it must share with the goal


@dataclass(frozen=True)
class _Instance:
    lemma: Term
    binding: Binding
    claim: Term
    share: float  # how many of its terms are in sight already


def from_earlier_lemmas(effort: Effort, store: Store) -> Theorem | None:
    is_hard = store.depth is Depth.STEP or any(map(binds, store.close))
    return _Lemmas(store).prove(effort) if is_hard and store.context.work.earlier else None


class _Lemmas:
    """The instances that bear on one goal."""

    def __init__(self, store: Store) -> None:
        self._context, self._goal, self._more = store.context, store.goal, store.facts
        self._earlier, self._depth = store.context.work.earlier, store.depth
        self._operated = [atom for atom in store.atoms or parts(store.goal) if binds(atom)][
            :_MOST_IN_SIGHT
        ]

    def prove(self, effort: Effort) -> Theorem | None:
        while (proof := self._supposing(effort)) is not None:
            for instance in [each for group in self._groups for each in group]:
                if instance.claim not in proof.hypotheses.difference(self._context.assumptions):
                    continue
                if (fact := self._established(instance)) is None:
                    self._groups = [g for g in self._groups if g[0].lemma is not instance.lemma]
                    break
                proof = logic.cut(fact, proof)
            else:
                return proof
        return None

    def _supposing(self, effort: Effort) -> Theorem | None:
        """A proof with instances among its hypotheses: those of one lemma, or else of the best."""
        context = self._context
        applicable = ([each for each in group if self._applies(each)] for group in self._groups)
        groups = list(islice(filter(None, applicable), _MOST_TRIED))
        if effort is Effort.FULL:
            groups = [group for group in groups if group[0].share >= _TELLING]
        singly = groups if effort is Effort.NORMAL and len(groups) > 1 else []
        together = [each for group in groups for each in group]
        for chosen in filter(None, [*singly, together]):
            more = [*self._more, *(kernel.assume(each.claim) for each in chosen)]
            new = (a for each in chosen for a in operated(each.claim) if a not in self._operated)
            more += filter(None, (expanded(context, atom, Depth.PLAIN) for atom in new))
            proof = context.arithmetic([*context.facts, *more], self._goal, effort)
            if proof := proof or with_names(context, self._goal, more, effort):
                return proof
        return None

    def _applies(self, instance: _Instance) -> bool:
        premises = map(instance.binding.fill, generic_pattern(instance.lemma).premises)
        return self._context.known(instance.claim) is None and all(map(self._premise, premises))

    def _premise(self, premise: Term) -> Theorem | None:
        return self._context.prove(premise, Depth.PLAIN)

    def _established(self, instance: _Instance) -> Theorem | None:
        lemma = None if self._earlier is None else self._earlier.theorem(instance.lemma)
        if lemma is None:
            return None
        lemma = kernel.instantiate(generic(lemma), instance.binding.spaces)
        pattern = generic_pattern(instance.lemma)
        return pattern.enter(lemma, instance.binding, lambda premise, _: self._premise(premise))

    @cached_property
    def _groups(self) -> list[list[_Instance]]:
        """The best instances of each lemma that has any, the most promising lemma first."""
        if self._earlier is None or not is_tractable(self._goal):
            return []
        about = frozenset().union(*map(operators, self._operated))
        statements = self._earlier.statements(about) if self._operated else ()
        related = filter(None, map(self._relating, reversed(list(statements))))
        return [*related, *(self._about_reals() if self._depth is Depth.STEP else ())]

    def _relating(self, lemma: Term) -> list[_Instance]:
        """Those of a lemma about means or sums, if all that one of its claims has are in sight."""
        pattern, found = generic_pattern(lemma), {}
        for atoms in _related_atoms(pattern):
            for start in islice(all_in_sight(atoms, self._operated, Binding()), _MOST_INSTANCES):
                with suppress(TermError):  # a value may leave some function unmeasurable
                    if binding := _completed(self._context, pattern, start, self._goal):
                        claim = binding.fill(pattern.conclusion)
                        found[normal(claim)] = _Instance(lemma, binding, claim, 1)
        return list(found.values())

    def _about_reals(self) -> list[list[_Instance]]:
        assert self._earlier is not None
        sight = self._in_sight()
        terms = list(dict.fromkeys(part for formula in sight for part in parts(formula)))
        features = frozenset().union(*map(_features, sight))
        functions = frozenset().union(*map(_functions, sight))
        overlaps = {
            lemma: _overlap(lemma, functions) for lemma in self._earlier.about_reals(functions)
        }
        # Of two that fit alike, the later is more likely to have been written for this step.
        lemmas = sorted(filter(overlaps.get, reversed(overlaps)), key=lambda each: -overlaps[each])
        groups = (_instances(lemma, terms, features) for lemma in lemmas[:_MOST_FITTED])
        return sorted(filter(None, groups), key=lambda group: -group[0].share)

    def _in_sight(self) -> list[Term]:
        """The goal, and the latest facts that give one of its variables a value or a bound."""
        goal = self._goal
        facts = (fact.formula for fact in reversed(self._context.facts))
        near = (f for f in facts if f.op in ("le", "lt", "eq") and not goal.free.isdisjoint(f.args))
        return [goal, *islice((f for f in near if is_tractable(f) and _features(f)), _MOST_FACTS)]


@cache
def _related_atoms(pattern: Pattern) -> list[list[Term]]:
    """Of each comparison in the conclusion, its means and sums, if they tell enough."""
    claims = (c for c in flattened("and", pattern.conclusion) if c.op in ("le", "lt", "eq"))
    groups = ([atom for atom in opaque_parts(claim) if binds(atom)] for claim in claims)
    return [atoms for atoms in groups if any(atom.args[-1].op != "var" for atom in atoms)]


def _completed(context: Context, pattern: Pattern, binding: Binding, goal: Term) -> Binding | None:
    """The other variables come from the facts, from the goal, or from the ranges that are asked."""
    asked = pattern.asked
    clues = [*filter(is_quantified, asked), *filter(is_opaque, parts(pattern.conclusion))]
    around = [*(fact.formula for fact in reversed(context.facts)), *parts(goal)]
    binding = next(extensions(pattern, binding, clues, around))
    binding = with_dimensions(context, pattern, binding).copy()
    for x in pattern.variables:
        ends = (end for each in asked for end in bounds_asked_for(context, binding.fill(each), x))
        if x.data not in binding.values:
            end = next(ends, None) if x.sort is REAL else None
            if end is None or unknowns(end) or not binding.bind(x, end):
                return None
    return binding


@cache
def is_about_reals(statement: Term) -> bool:
    pattern = generic_pattern(statement)
    return (
        not statement.spaces
        and all(x.sort is REAL for x in pattern.variables)
        and not is_quantified(pattern.conclusion)
        and is_tractable(pattern.conclusion)
    )


@cache
def _functions(formula: Term) -> frozenset[str]:
    """Its operators beyond arithmetic, which an instance keeps."""
    found = (p.op for p in parts(normal(formula)) if p.op in FUNCTIONS or is_opaque(p))
    return frozenset(found)


def _overlap(lemma: Term, functions: frozenset[str]) -> float:
    """From 0 to 1, by operators alone. It is 0 if the lemma's are mostly out of sight."""
    own = _functions(generic_pattern(lemma).conclusion)
    shared = len(own & functions)
    return (shared + 1) / (len(own | functions) + 1) if 2 * shared >= len(own) else 0


@cache
def _features(term: Term) -> frozenset[Monomial]:
    """Its non-linear terms at any level, however they are ordered and scaled."""
    monomials = (m for part in parts(term) if part.sort is REAL for m in polynomial(part))
    return frozenset(m for m in monomials if len(m) > 1 or (m and m[0].op != "var"))


@cache
def _landmarks(conclusion: Term) -> tuple[Term, ...]:
    """The parts to look for in a goal: function values, then the rest, the largest first."""
    found = [part for part in parts(conclusion) if unknowns(part) and _features(part)]
    found.sort(key=lambda part: (not _is_function_value(part), -size(part)))
    telling = [part for part in found if _functions(part)] or found
    return tuple(dict.fromkeys([conclusion, *telling[:_MOST_LANDMARKS]]))


def _is_function_value(term: Term) -> bool:
    return (term.op in FUNCTIONS or is_opaque(term)) and normal(term).op == term.op


def _instances(lemma: Term, terms: Sequence[Term], sight: frozenset[Monomial]) -> list[_Instance]:
    pattern, found = generic_pattern(lemma), {}
    for binding in islice(_bindings(pattern, terms), _MOST_BINDINGS):
        claim, values = binding.fill(pattern.conclusion), binding.values.values()
        if is_tractable(claim) and len(distinct(values)) == len(values):
            # What a value brings in is no merit of the lemma.
            own = _features(claim).difference(*map(_features, values))
            if share := _share(own, sight):
                found[normal(claim)] = _Instance(lemma, binding, claim, share)
    return sorted(found.values(), key=lambda each: -each.share)[:_MOST_INSTANCES]


def _share(own: frozenset[Monomial], sight: frozenset[Monomial]) -> float:
    """From 0 to 1. It is 0 if too few of an instance's terms are in sight for it to be of use."""
    values = {m for m in own if len(m) == 1 and _is_function_value(m[0])}
    if 2 * len(values & sight) < len(values):
        return 0
    if not values and len(own & sight) < max(_FEWEST_PRODUCTS, len(own) / 2):
        return 0
    return (len(own & sight) + len(values & sight)) / (len(own) + len(values) + 1)


def _bindings(pattern: Pattern, terms: Sequence[Term]) -> Iterator[Binding]:
    """Values for all the variables, each set begun by laying one landmark over one term."""
    landmarks = _landmarks(pattern.conclusion)
    leaves = [t for t in terms if t.sort is REAL and (t.op == "var" or is_opaque(t))]
    seen: set[frozenset[tuple[str, Term]]] = set()

    def complete(binding: Binding) -> Iterator[Binding]:
        if (key := frozenset(binding.values.items())) in seen or len(seen) > 4 * _MOST_BINDINGS:
            return
        seen.add(key)
        missing = [x for x in pattern.variables if x.data not in binding.values]
        if not missing:
            yield binding
            return
        wider = [
            found
            for landmark in landmarks
            if not unknowns(landmark) <= binding.values.keys()
            for term in terms
            if term.op == landmark.op
            and (found := match(landmark, term, binding))
            and len(found.values) > len(binding.values)
        ]
        if binding.values:  # the rest may be written in another order
            guesses = (leaf for leaf in leaves if leaf not in binding.values.values())
            wider += [Binding({**binding.values, missing[0].data: leaf}) for leaf in guesses]
        for each in wider:
            yield from complete(each)

    return complete(Binding())
