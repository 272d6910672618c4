"""Using earlier lemmas about reals in a step that does not cite them.

An instance is only assumed while the search runs. Its lemma is asked for once a proof rests on it,
so a theorem waits for no lemma that it has no use for.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice

from whp.kernel import rules as kernel
from whp.kernel.ring import Monomial, normal, polynomial
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.abstraction import with_names
from whp.prove.atoms import FUNCTIONS, distinct, is_opaque, is_quantified, parts, size
from whp.prove.context import Context, Depth
from whp.prove.lookup.fitting import Pattern, enter, pattern_of
from whp.prove.matching import Binding, match, unknowns
from whp.prove.scalar import Effort
from whp.prove.scalar.reading import is_tractable
from whp.terms.sorts import REAL
from whp.terms.term import Term

_MOST_FITTED = 24  # lemmas
_MOST_TRIED = 3
_MOST_BINDINGS = 12  # for each lemma
_MOST_INSTANCES = 4
_MOST_LANDMARKS = 6
_MOST_FACTS = 4
_FEWEST_PRODUCTS = 3  # that a lemma with no function in it must share with the goal


@dataclass(frozen=True)
class _Instance:
    lemma: Term
    binding: Binding
    claim: Term
    share: float  # how many of its terms are in sight already


class ScalarLemmas:
    """The instances that bear on one goal."""

    def __init__(self, context: Context, goal: Term, more: Sequence[Theorem]) -> None:
        self._context, self._goal, self._more = context, goal, more
        self._earlier = context.work.toolbox.earlier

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
        singly = groups if effort is Effort.NORMAL and len(groups) > 1 else []
        together = [each for group in groups for each in group]
        for chosen in filter(None, [*singly, together]):
            more = [*self._more, *(kernel.assume(each.claim) for each in chosen)]
            proof = context.arithmetic([*context.facts, *more], self._goal, effort)
            if proof := proof or with_names(context, self._goal, more, effort):
                return proof
        return None

    def _applies(self, instance: _Instance) -> bool:
        premises = map(instance.binding.fill, pattern_of(instance.lemma).premises)
        return self._context.known(instance.claim) is None and all(map(self._premise, premises))

    def _premise(self, premise: Term) -> Theorem | None:
        return self._context.prove(premise, Depth.PLAIN)

    def _established(self, instance: _Instance) -> Theorem | None:
        lemma = None if self._earlier is None else self._earlier.theorem(instance.lemma)
        return lemma and enter(lemma, instance.binding, lambda premise, _: self._premise(premise))

    @cached_property
    def _groups(self) -> list[list[_Instance]]:
        """The best instances of each lemma that has any, the most promising lemma first."""
        if self._earlier is None or not is_tractable(self._goal):
            return []
        sight = self._in_sight()
        terms = list(dict.fromkeys(part for formula in sight for part in parts(formula)))
        features = frozenset().union(*map(_features, sight))
        functions = frozenset().union(*map(_functions, sight))
        overlaps = {lemma: _overlap(lemma, functions) for lemma in self._earlier.statements()}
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
def is_about_reals(statement: Term) -> bool:
    pattern = pattern_of(statement)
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
    own = _functions(pattern_of(lemma).conclusion)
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
    pattern, found = pattern_of(lemma), {}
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
