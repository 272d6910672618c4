"""Finding values for a theorem's variables that bring it close to a goal.

The two formulas may differ in their arithmetic and in the order of their parts, so they are laid
together by their means, sums and quantifiers, and the values that result are ranked by how many
subterms the two then share. So Hoeffding's bound fits `Pr[S ~ D^n](…) <= exp(-n*t^2)`, although the
exponents differ.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import product

from whp.kernel.certificates import conjuncts
from whp.kernel.ring import normal
from whp.prove.atoms import (
    CONNECTIVES,
    FUNCTIONS,
    RING,
    STRUCTURED,
    is_opaque,
    opaque_parts,
    parts,
    subterms,
)
from whp.prove.context import Context
from whp.prove.lemmas.matching import Binding, match, unknowns
from whp.prove.lemmas.rules import Pattern
from whp.terms.build import ONE, everything
from whp.terms.sorts import BOOL, REAL, Sort, TermError, fn
from whp.terms.term import Term, var

_MOST_LAYOUTS = 12
_MOST_KEPT = 3
_MOST_PAIRS = 60
UNDER_A_LAW = frozenset({"mean", "whp", "integrable"})
# These depend on how a statement is put, more than on what it is about.
_INCIDENTAL = frozenset({"forall", "apply", "fun", "scope", "bound", "whole", "finite_KL"})
_UNTELLING = _INCIDENTAL | RING | CONNECTIVES | {"var"}
_FEATURELESS = frozenset({"num", "bound", "scope", "forall", "implies", "and", "not", "whp"})


@cache
def _fingerprint(formula: Term) -> Counter[str]:
    telling = (t.op for t in subterms(formula) if is_opaque(t) or t.op in FUNCTIONS)
    counts = Counter("mean" if op in UNDER_A_LAW else op for op in telling)
    return _weighed(counts)


def _weighed(counts: Counter[str]) -> Counter[str]:
    """A bound may be rewritten with other functions, or worked out as a number."""
    weights = {op: 1 if op in FUNCTIONS else 4 for op in counts.keys() - _INCIDENTAL}
    return Counter({op: counts[op] * weight for op, weight in weights.items()})


def resemblance(claim: Term, goal: Term) -> float:
    """From 0 to 1, by their operators alone. It is 0 if the goal lacks much that the claim has."""
    return max(_resemblance(_fingerprint(part), _fingerprint(goal)) for part in _offered(claim))


def telling_operators(goal: Term) -> frozenset[str]:
    return frozenset(_fingerprint(goal))


def rough_resemblance(names: frozenset[str], telling: frozenset[str]) -> float:
    """The same from the set of a claim's operators, which needs no elaboration."""
    return _rough_resemblance(_told(names), telling)


@cache
def _told(names: frozenset[str]) -> frozenset[str]:
    return frozenset("mean" if name in UNDER_A_LAW else name for name in names - _UNTELLING)


@cache  # far fewer sets differ than there are theorems
def _rough_resemblance(mine: frozenset[str], theirs: frozenset[str]) -> float:
    return _resemblance(_weighed(Counter(mine)), _weighed(Counter(theirs)))


def may_be_instance(goal: Term, claim: Term) -> bool:
    """False only if it cannot be one of the claim's conclusion. This is cheaper than matching."""
    while claim.op in ("forall", "scope", "implies"):
        claim = claim.args[-1]
    return _fingerprint(claim).keys() - FUNCTIONS <= _fingerprint(goal).keys()


def _offered(claim: Term) -> tuple[Term, ...]:
    """A goal may ask for all of a conjunction, or for one part."""
    return (claim, *claim.args) if claim.op == "and" else (claim,)


def _resemblance(mine: Counter[str], theirs: Counter[str]) -> float:
    lacking = mine.keys() - theirs.keys()
    if len(lacking - FUNCTIONS) > 1 or (mine and len(lacking) == len(mine)):
        return 0
    shared = (mine & theirs).total() + 1
    # What only the goal has counts for less, as the values of the variables may bring it in.
    return shared / (shared + (mine - theirs).total() + (theirs - mine).total() / 3)


@dataclass(frozen=True)
class Fit:
    binding: Binding
    likeness: float  # how much of the conclusion and the goal is common to both; 1 if all
    support: float  # the share of the premises that are facts already
    is_spent: bool  # whether a `whp` has the goal's very budget

    @property
    def score(self) -> float:
        return self.likeness + self.support / 2 + self.is_spent / 8


@dataclass(frozen=True)
class _Layout:
    binding: Binding
    pairs: tuple[tuple[Term, Term], ...] = ()  # arithmetic that may yet give values

    def lacks(self, pattern: Term) -> bool:
        return not unknowns(pattern) <= self.binding.values.keys()

    def noting(self, pairs: Iterable[tuple[Term, Term]]) -> _Layout:
        useful = (pair for pair in pairs if self.lacks(pair[0]))
        return _Layout(self.binding, tuple(dict.fromkeys((*self.pairs, *useful)))[:_MOST_PAIRS])


def fits(context: Context, pattern: Pattern, goal: Term) -> list[Fit]:
    """The few best ways to give a value to every variable of the pattern, best first."""
    return _Fitter(context, pattern, goal).run()


class _Fitter:
    def __init__(self, context: Context, pattern: Pattern, goal: Term) -> None:
        self.context = context
        self.pattern = pattern
        self.goal = goal
        self.facts = [fact.formula for fact in context.facts]
        self.known = set(map(normal, self.facts))
        premises = (part for premise in pattern.premises for part in conjuncts(premise))
        self.premises = [part for part in premises if len(list(conjuncts(part))) == 1]

    def run(self) -> list[Fit]:
        conclusion = self.pattern.conclusion
        layouts = _align(conclusion, self.goal, _Layout(Binding()), ())
        if any(atom.op != "apply" and unknowns(atom) for atom in opaque_parts(conclusion)):
            layouts = [layout for layout in layouts if layout.binding.values]
        for premise in filter(opaque_parts, self.premises):
            layouts = self._best(n for old in layouts for n in self._by_premise(premise, old))
        while any(map(self._missing, layouts)):
            layouts = self._best(new for old in layouts for new in self._extended(old))
        return [self._rated(layout.binding) for layout in self._best(layouts)]

    def _missing(self, layout: _Layout) -> list[Term]:
        return [x for x in self.pattern.variables if x.data not in layout.binding.values]

    def _by_premise(self, premise: Term, layout: _Layout) -> list[_Layout]:
        if not layout.lacks(premise):
            return [layout]
        stated = (match(premise, fact, layout.binding) for fact in self.facts)
        if exact := [_Layout(binding, layout.pairs) for binding in stated if binding]:
            return exact
        similar = [fact for fact in self.facts if _akin(premise, fact)]
        return [*(new for fact in similar for new in _align(premise, fact, layout, ())), layout]

    def _extended(self, layout: _Layout) -> Iterator[_Layout]:
        """With at least one more value: one that some arithmetic gives, or else a guess."""
        if not (missing := self._missing(layout)):
            yield layout
            return
        binding = layout.binding
        for mine, theirs in layout.pairs:
            wider = _solved(mine, theirs, binding) if layout.lacks(mine) else None
            if wider is not None and len(wider.values) > len(binding.values):
                yield _Layout(wider, layout.pairs)
        x = missing[0]
        fitting = [y for y in self.context.variables if binding.copy().bind(x, y)]
        guesses = [y for y in fitting if y not in binding.values.values()] or fitting
        sort = x.sort.replace(binding.spaces)
        if sort.kind == "fn" and sort.args[1] is BOOL and sort.spaces.isdisjoint(x.sort.spaces):
            guesses.append(everything(sort.args[0]))
        if sort is REAL and guesses:  # a rate or a scale of 1 leaves no trace in the goal
            guesses.append(ONE)
        for value in guesses:
            if (wider := binding.copy()).bind(x, value):
                yield _Layout(wider, layout.pairs)

    def _best(self, layouts: Iterable[_Layout]) -> list[_Layout]:
        distinct: dict[object, _Layout] = {}
        for layout in layouts:
            key = frozenset((name, normal(t)) for name, t in layout.binding.values.items())
            distinct.setdefault(key, layout)
        rated = []
        for layout in distinct.values():
            with suppress(TermError):  # a value may leave some function unmeasurable
                rated.append((self._rated(layout.binding).score, layout))
        return [layout for _, layout in sorted(rated, key=lambda pair: -pair[0])[:_MOST_KEPT]]

    def _rated(self, binding: Binding) -> Fit:
        theirs = _features(self.goal)
        offered = map(_features, _offered(binding.fill(self.pattern.conclusion)))
        mine = min(offered, key=lambda features: len(features ^ theirs))
        # What a value brings in is no merit of the theorem: `x <= b` would fit every bound.
        brought = (_features(value) for value in binding.values.values() if value.args)
        shared = (mine & theirs).difference(*brought)
        met = sum(normal(binding.fill(premise)) in self.known for premise in self.premises)
        likeness = len(shared) / max(len(mine | theirs), 1)
        if mine == theirs:
            likeness = 1 if met == len(self.premises) else (1 + 2 * likeness) / 3
        support = (met + 1) / (len(self.premises) + 1)
        claim, goal = binding.fill(self.pattern.conclusion), self.goal
        is_spent = claim.op == goal.op == "whp" and normal(claim.args[0]) is normal(goal.args[0])
        return Fit(binding, likeness, support, is_spent)


@cache
def _features(term: Term) -> frozenset[object]:
    """Its subterms, and the top of each, which a change further down leaves as it is."""
    found = [part for part in subterms(normal(term)) if part.op not in _FEATURELESS]
    return frozenset([*found, *(_top(part, 2) for part in found)])


@cache
def _top(term: Term, levels: int) -> object:
    if term.op in ("fun", "scope") or (term.op == "mul" and term.args[0].op == "num"):
        return frozenset(_top(arg, levels) for arg in term.args if arg.op != "num")
    below = term.args if levels else ()
    name = term.data if term.op == "var" else term.op
    return name, frozenset(_top(arg, levels - 1) for arg in below)


def _align(pattern: Term, term: Term, layout: _Layout, bound: tuple[Term, ...]) -> list[_Layout]:
    """Ways to lay the pattern over the term. `bound` has a variable for each binder passed."""
    if not layout.lacks(pattern):
        return [layout]
    if (exact := match(pattern, term, layout.binding)) is not None:
        return [_Layout(exact, layout.pairs)]
    if _akin(pattern, term) and (found := _align_parts(pattern, term, layout, bound)):
        return found
    if pattern.op == "forall":  # the goal may speak of just one value, which is then to be found
        points = [x for x in bound if x.sort.is_data]
        sort = fn(*(x.sort for x in points), pattern.args[0].sort.args[0])
        value = var(f"?{pattern.digest} {sort}", sort)(*points)
        return _align(pattern.args[0](value), term, layout, bound)
    if term.op == "forall":
        x = _local(term.args[0].sort.args[0], bound)
        return _align(pattern, term.args[0](x), layout, (*bound, x))
    if pattern.sort not in (REAL, BOOL):
        return []
    # The first atom settles the variables that two share, and either may be the truer guide.
    atoms = tuple(filter(layout.lacks, _outer_atoms(pattern)))
    start = layout.noting(_arithmetic(pattern, term))
    backwards = atoms[::-1]
    orders = dict.fromkeys([atoms, tuple(sorted(backwards, key=_order))])
    found = []
    for order in orders:
        layouts = [start]
        for atom in order:
            others = [other for other in _outer_atoms(term) if _akin(atom, other)]
            if atom is not pattern or term not in others:
                layouts = [new for old in layouts for new in _align_any(atom, others, old, bound)]
            layouts = sorted(layouts, key=lambda each: -len(each.binding.values))[:_MOST_LAYOUTS]
        found += [new for new in layouts if all(new.binding != old.binding for old in found)]
    return found


def _align_any(
    atom: Term, others: Sequence[Term], layout: _Layout, bound: tuple[Term, ...]
) -> list[_Layout]:
    if not layout.lacks(atom):
        return [layout]
    found = [new for other in others for new in _align(atom, other, layout, bound)]
    found = [new for new in found if new != layout]
    is_guess = atom.op == "apply"  # the function may stand for more than this one atom
    return [*found, layout] if is_guess or not found else found


def _akin(pattern: Term, term: Term) -> bool:
    if pattern.op == term.op:
        return is_opaque(pattern)
    return {pattern.op, term.op} <= UNDER_A_LAW or (pattern.op, term.op) == ("whp", "forall")


def _align_parts(
    pattern: Term, term: Term, layout: _Layout, bound: tuple[Term, ...]
) -> list[_Layout]:
    if pattern.op == "apply":
        return [layout.noting([(pattern, term)])]
    pairs = list(zip(reversed(pattern.args), reversed(term.args), strict=False))
    layouts = [layout]
    for mine, theirs in reversed(pairs):
        layouts = [new for old in layouts for new in _align_argument(mine, theirs, old, bound)]
    return layouts


def _align_argument(
    pattern: Term, term: Term, layout: _Layout, bound: tuple[Term, ...]
) -> list[_Layout]:
    if pattern.sort is REAL and term.sort is REAL:
        return [layout.noting([(pattern, term)])]
    if pattern.sort.is_data or term.sort.is_data:
        return _align(pattern, term, layout, bound)
    binding = layout.binding.copy()
    if not binding.fit(pattern.sort.args[0], term.sort.args[0]):
        return []
    mine, theirs = (_local(function.sort.args[0], bound) for function in (pattern, term))
    bodies, inner = (pattern(mine), term(theirs)), (*bound, theirs)
    align = _align if bodies[0].sort.is_data else _align_argument
    return align(*bodies, _Layout(binding, layout.pairs), inner)


def _local(sort: Sort, bound: tuple[Term, ...]) -> Term:
    """A variable that no value may mention, apart from those that `match` makes."""
    return var(f"!'{len(bound)}", sort)


@cache
def _outer_atoms(term: Term) -> tuple[Term, ...]:
    inner = {part for atom in opaque_parts(term) for arg in atom.args for part in parts(arg)}
    atoms = (a for a in opaque_parts(term) if a not in inner or a.op in UNDER_A_LAW)
    return tuple(sorted(atoms, key=_order))


def _order(atom: Term) -> tuple[bool, bool]:
    """Quantifiers tell most, and function values least."""
    return atom.op == "apply", atom.op not in STRUCTURED


def _arithmetic(pattern: Term, term: Term) -> Iterator[tuple[Term, Term]]:
    """Pairs of parts that are meant to be equal, if the one term is a form of the other."""
    if pattern.sort is term.sort:
        yield pattern, term
    for mine, theirs in product(_landmarks(pattern), _landmarks(term)):
        if mine.op in FUNCTIONS or theirs.op in FUNCTIONS:
            if mine.op == theirs.op:
                yield from zip(mine.args, theirs.args, strict=False)
            continue
        (low, high), (small, large) = mine.args, theirs.args
        yield from ((low, small), (high, large), (high - low, large - small))
        yield high - low, small - large  # one may say when a bound holds, and one when it fails


@cache
def _landmarks(term: Term) -> tuple[Term, ...]:
    found = (p for p in parts(term) if p.op in ("le", "lt", "eq", *FUNCTIONS) and p.args)
    return tuple(p for p in found if p.args[0].sort is REAL and p.op != "whole")[:_MOST_LAYOUTS]


def _solved(pattern: Term, term: Term, binding: Binding) -> Binding | None:
    with suppress(TermError):  # a value may leave some function unmeasurable
        return match(pattern, term, binding)
    return None
