"""The index of routine lemmas, by head symbol. A lemma's form says how it is used.

    E[x ~ dirac(y)](f(x)) = f(y)                     wherever such a mean occurs
    integrable[x ~ normal(m, s)](x^k)                wherever that is the goal
    a <= b ==> softplus(a) <= softplus(b)            where two values of the function occur
    sum[i in a..b](f(i)) = sum[i in a..b - 1](…) + … only if both sums occur, or it would never end
    (forall i in a..b, f(i) > 0) ==> prod[…] > 0     late, as it fits any product and is dear to try

A method that needs a law asks for it by its form too, so no lemma is known by name.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache, cached_property
from typing import NamedTuple, Protocol

from whp.kernel import rules as kernel
from whp.kernel.rules import Theorem
from whp.prove.atoms import (
    EXISTENCE,
    FUNCTIONS,
    LINEAR,
    NORMS,
    PROPERTIES,
    binds,
    flattened,
    is_built,
    is_opaque,
    opaque_parts,
    operators,
    parts,
    relations,
    size,
    spine,
)
from whp.prove.lemmas.matching import Binding, match, matches, opened, telling, unknowns
from whp.prove.lemmas.rules import Pattern, Rule, Source, generic, patterns_of, rules_of
from whp.terms.build import ZERO
from whp.terms.sorts import REAL, Sort
from whp.terms.term import Term, substitute, var

_AXIOMS = (
    *("len_whole", "len_empty", "dirac_mean", "bernoulli_mean"),
    *("mean_constant", "mean_linear", "mean_monotone", "mean_dominated"),
)

_RELATED = "related"
_DISTANCES = ("TV", "KL")

axiom = cache(kernel.axiom)

# From terms to the claim that a method wants. Any further formulas are premises, which give values
# to the variables that the claim leaves open. `ANY` stands for any other side.
Law = Callable[..., Term | tuple[Term, ...]]
ANY = var("any'", REAL)


class Role(Enum):
    PLAIN = auto()  # tried wherever its terms occur
    DEAR = auto()  # tried later, as it asks something of all values or brings in new functions
    POSITIVE = auto()  # the same, where all that it says is that its term is positive
    RELATION = auto()  # the same, between several terms
    CIRCULAR = auto()  # it would apply to its own premise, which must therefore be a fact
    ALGEBRA = auto()  # an equation that takes a vector or a matrix apart, used left to right
    INDEPENDENT = auto()  # it assumes independence, so it waits for a fact of that kind
    LAW = auto()  # linearity or monotonicity, which only the operator's own methods apply
    CONDITIONAL = auto()  # an event about conditional means, tried only where one is in sight


@dataclass(frozen=True, eq=False)
class Use:
    rule: Rule
    claim: Term  # a conjunct of the conclusion
    trigger: Term
    partners: tuple[Term, ...]  # these must be in sight too
    role: Role


class Earlier(Protocol):
    """The lemmas that stand before a theorem, checked or not."""

    def statements(self, about: frozenset[str]) -> Collection[Term]:
        """Those whose means, sums and laws are among these operators, oldest first."""

    def about_reals(self, functions: frozenset[str]) -> Collection[Term]:
        """Those about numbers alone that have mostly these functions, oldest first."""

    def theorem(self, statement: Term) -> Theorem | None:
        """None unless it is proved. This may have to wait for the lemma's own check."""


class Entry(NamedTuple):
    """A routine lemma. It is not read until a term has all that it `needs`, and a fitting head."""

    name: str
    operators: frozenset[str]
    load: Callable[[], Theorem | None]
    needs: frozenset[str] | None = None  # None if they are not known

    @classmethod
    def of(cls, name: str, theorem: Theorem) -> Entry:
        return cls(name, operators(theorem.formula), lambda: theorem)


def needs(statement: Term) -> frozenset[str]:
    """The operators that all the triggers of a lemma have."""
    if (forward := _consequence(statement)) is not None:
        return frozenset(each.op for each in forward.properties)
    readings = (p for p in patterns_of(statement) if not any(isinstance(m, str) for m in p.moves))
    claims = (claim for each in readings for claim in _claims(each))
    triggers = [_telling(atom) for claim in claims for atom in _triggers(_needed(claim))]
    shared = frozenset.intersection(*triggers) if triggers else frozenset()
    return shared | _related(patterns_of(statement)[0])


def _related(pattern: Pattern) -> frozenset[str]:
    """One that assumes a relation between random variables waits for a fact of that kind."""
    return frozenset({_RELATED}) if any(map(relations, pattern.asked)) else frozenset()


@cache
def _consequence(statement: Term) -> Pattern | None:
    """A lemma as far as its claim, if it assumes a property that gives all its functions."""
    pattern, formula = Pattern((), (), statement), statement
    while formula.op in ("forall", "implies"):
        if formula.op == "forall":
            unknown = var(f"?{len(pattern.variables)}", formula.args[0].sort.args[0])
            if pattern.properties:
                break
            pattern = Pattern((*pattern.moves, unknown), pattern.premises, formula.args[0](unknown))
        else:
            premises = (*pattern.premises, formula.args[0])
            pattern = Pattern((*pattern.moves, None), premises, formula.args[1])
        formula = pattern.conclusion
    assumed = pattern.properties
    given = frozenset().union(*map(unknowns, (*assumed, *pattern.minima)))
    is_told = all(x.data in given or x in pattern.dimensions for x in pattern.variables)
    claims = _claims(patterns_of(statement)[0])
    is_about_a_term = any(_is_algebra(claim) or claim.op in PROPERTIES for claim in claims)
    return pattern if assumed and is_told and (pattern.minima or not is_about_a_term) else None


class Index:
    def __init__(self, routine: Iterable[Entry]) -> None:
        self._routine = routine
        self._fitting: dict[tuple[str, frozenset[str]], list[Use]] = {}
        self._laws: dict[Hashable, list[tuple[Use, Binding]]] = {}

    @cached_property
    def _entries(self) -> list[Entry]:
        return [*(Entry.of(name, axiom(name)) for name in _AXIOMS), *self._routine]

    def uses(self, term: Term, *roles: Role) -> Iterator[Use]:
        """Those whose trigger may fit the term, oldest first."""
        head, present = key = term.op, telling(term) | {term.op}
        if Role.INDEPENDENT in roles:
            head, present = key = head, present | {_RELATED}
        if key not in self._fitting:
            entries = [
                e for e in self._entries if head in e.operators and present >= (e.needs or set())
            ]
            if head == "apply":  # only a density or a recursion is applied, and is no unknown
                entries = [each for each in entries if each.operators & {"density", "rec"}]
            loaded = ((each.name, each.load()) for each in entries)
            found = (use for name, lemma in loaded if lemma for use in _uses_of(lemma, name))
            self._fitting[key] = [
                use for use in found if use.trigger.op == head and _telling(use.trigger) <= present
            ]
        return (use for use in self._fitting[key] if use.role in roles)

    def consequences(self, name: str) -> Iterator[Rule]:
        """The lemmas that assume this property, and whose claim is then a fact."""
        for entry in self._entries:
            lemma = entry.load() if entry.needs is None or name in entry.needs else None
            pattern = lemma and _consequence(generic(lemma).formula)
            if lemma and pattern and any(p.op == name for p in pattern.properties):
                yield _as_rule(pattern, generic(lemma), entry.name)

    def law(self, law: Law, *values: Term | str) -> Iterator[tuple[Use, Binding]]:
        """The lemmas that state a law, each with all but its dimensions at these values."""
        kinds = tuple(value if isinstance(value, str) else value.sort for value in values)
        holes = _holes(kinds)
        if (law, kinds) not in self._laws:
            stated = law(*holes)
            claim, *premises = stated if isinstance(stated, tuple) else (stated,)
            is_related = any(map(relations, (claim, *premises)))
            roles = [role for role in Role if is_related or role is not Role.INDEPENDENT]
            uses = (u for atom in _atoms(claim) for u in self.uses(atom, *roles))
            unique = {(use.rule, use.claim): use for use in uses}.values()
            found = ((use, _stating(use, claim, tuple(premises))) for use in unique)
            self._laws[law, kinds] = [(use, binding) for use, binding in found if binding]
        filled = {
            hole: value
            for hole, value in zip(holes, values, strict=True)
            if isinstance(hole, Term) and isinstance(value, Term)
        }
        for use, binding in self._laws[law, kinds]:
            at = {name: substitute(value, filled) for name, value in binding.values.items()}
            yield use, Binding(at, binding.spaces)


@cache
def _as_rule(pattern: Pattern, lemma: Theorem, name: str) -> Rule:
    return Rule(pattern.moves, pattern.premises, pattern.conclusion, lemma, Source.ROUTINE, name)


@cache
def _holes(kinds: tuple[Sort | str, ...]) -> list[Term | str]:
    return [k if isinstance(k, str) else var(f"law'{n}", k) for n, k in enumerate(kinds)]


@cache
def _stating(use: Use, claim: Term, premises: tuple[Term, ...]) -> Binding | None:
    mine, is_open = use.claim, ANY in claim.args
    if claim.op == mine.op and is_open:
        side = claim.args[0] is ANY
        mine, claim = mine.args[side], claim.args[side]
    own = use.rule.asked
    for binding in matches(mine, claim, Binding()) if mine.op == claim.op else ():
        found: Binding | None = binding
        for premise in premises:
            found = found and next(filter(None, (match(p, premise, found) for p in own)), None)
        if found and use.rule.is_complete(found, but_for_dimensions=True):
            # With a side left open, a more general lemma would say something else.
            is_exact = all(value.op == "var" for value in found.values.values())
            return found if is_exact or not is_open else None
    return None


def _telling(trigger: Term) -> frozenset[str]:
    """An event serves any goal under its law, unless it is about a conditional mean."""
    if trigger.op != "whp":
        return telling(trigger)
    return telling(trigger.args[1]) | (operators(trigger) & {"conditional"})


def _atoms(claim: Term) -> list[Term]:
    """Its opaque parts or, if it has none but unknown functions, its function values."""
    found = [part for part in opaque_parts(claim) if not _is_unknown_call(part)]
    return found or [part for part in parts(claim) if part.op in FUNCTIONS]


def _is_unknown_call(term: Term) -> bool:
    return term.op == "apply" and spine(term)[0].op == "var"


@cache
def _uses_of(theorem: Theorem, name: str) -> list[Use]:
    found = []
    is_forward = _consequence(generic(theorem).formula) is not None
    for rule in () if is_forward else rules_of(generic(theorem), Source.ROUTINE, name):
        if any(isinstance(move, str) for move in rule.moves):
            continue
        for claim in _claims(rule):
            needed = _needed(claim)
            for atom in _triggers(needed):
                partners = tuple(other for other in needed if other is not atom)
                found.append(Use(rule, claim, atom, partners, _role(rule, claim, needed)))
    is_law = any(use.role is Role.LAW for use in found)
    return [replace(use, role=Role.LAW) for use in found] if is_law else found


def _claims(pattern: Pattern) -> list[Term]:
    """A `forall` or a `whp` among the conjuncts has a reading of its own."""
    claims = flattened("and", pattern.conclusion)
    return [claim for claim in claims if len(claims) == 1 or claim.op not in ("forall", "whp")]


def _needed(claim: Term) -> list[Term]:
    """The terms that must be in sight for the claim to be of use."""
    if _is_algebra(claim):
        return [claim.args[0]]
    atoms = [atom for atom in _atoms(claim) if unknowns(atom) or not unknowns(claim)]
    complete = [atom for atom in atoms if unknowns(atom) >= unknowns(claim)]
    if conditioned := [atom for atom in complete if "conditional" in operators(atom)]:
        return conditioned[:1]
    if (measures := _measures(claim)) and all(map(_is_bare, measures)):
        return atoms
    operated = [atom for atom in atoms if binds(atom)]
    is_endless = any(_recurs(operated[0], each) for each in operated[1:])
    if operated and (is_endless or not complete or any(map(_is_bare, operated))):
        return [*operated, *(atom for atom in atoms if atom.op in _DISTANCES)]
    return complete[:1] or [atom for atom in atoms if atom.op == atoms[0].op]


def _triggers(needed: list[Term]) -> list[Term]:
    """A lemma that bounds means by a distance waits for the distance, as it fits any mean."""
    return [atom for atom in needed if atom.op in _DISTANCES] or needed


def _measures(claim: Term) -> list[Term]:
    """A lemma that fits any one of these would fill each step about vectors with all the others.

    In the value of a mean under a named law they do no harm, as that mean must be in sight.
    """
    atoms = opaque_parts(claim)
    if any(atom.op == "mean" and atom.args[0].op != "var" for atom in atoms):
        return []
    return [atom for atom in atoms if atom.op in ("dot", "trace", *NORMS)]


def _is_algebra(claim: Term) -> bool:
    """One that only swaps the parts of its left side would never end."""
    if claim.op != "eq" or not is_built(claim.args[0]):
        return False
    return size(claim.args[0]) != size(claim.args[1]) or not _recurs(*claim.args)


def _is_bare(atom: Term) -> bool:
    """Whether it fits every term with its operator."""
    return all(arg.op == "var" for arg in atom.args)


def _recurs(trigger: Term, atom: Term) -> bool:
    """Whether the lemma would apply again to an atom that it brings in."""
    if atom.op != trigger.op:
        return False
    plain = substitute(atom, {x: var(x.data[1:], x.sort) for x in atom.free})
    return match(trigger, plain, Binding()) is not None


def _is_harder(premise: Term, trigger: Term) -> bool:
    """Whether it asks for the same again, or for an exponential moment under the same law."""
    is_alike = premise.op == trigger.op and premise.args[:-1] == trigger.args[:-1]
    is_moment = is_alike and "exp" in operators(premise) - operators(trigger)
    return is_moment or _recurs(trigger, premise)


def _role(rule: Rule, claim: Term, needed: list[Term]) -> Role:
    if _related(rule):
        return Role.INDEPENDENT if len(_telling(needed[0])) > 1 else Role.LAW
    if any(
        p.op == "eq" and p.args[0] in rule.variables and operators(p) & LINEAR for p in rule.asked
    ):
        return Role.LAW  # nothing in sight tells whether a term is that sum or mean
    if (first := needed[0]).op == "whp":
        return Role.CONDITIONAL if "conditional" in operators(first) else Role.PLAIN
    if first.op.endswith(("grad", "differentiable_at")) and first.args[0].op == "fun":
        is_general = (
            any(not x.sort.is_data for x in rule.variables) or not first.args[0].args[0].args
        )
        if is_general:
            return Role.LAW  # a rule of calculus
    if _is_algebra(claim):
        return Role.ALGEBRA
    if claim.op == "eq" and any(s.op == "eq" and s.args[0].sort.kind == "seq" for s in claim.args):
        return Role.LAW  # a way to prove that two vectors or matrices are equal
    if _measures(claim) and {*_atoms(claim)} - {*_atoms(first)}:
        return Role.DEAR
    is_alike = all(atom.op == first.op and atom.args[:-1] == first.args[:-1] for atom in needed)
    if first.op in LINEAR and is_alike and claim.op in ("le", "eq") and _is_linear(claim, needed):
        return Role.LAW
    if first.op in EXISTENCE.values() and any(_is_harder(part, first) for part in rule.asked):
        return Role.CIRCULAR
    if first.op in FUNCTIONS and _is_bare(first) and len(_atoms(claim)) > len(needed):
        return Role.DEAR  # it would bring more functions into every step that has this one
    is_dear = any(p.op in ("forall", "whp") for each in rule.premises for p in opaque_parts(each))
    if len(needed) > 1 and all(atom.op in ("abs", "min", "max") for atom in needed):
        return Role.LAW  # the solvers compare these by cases
    if not is_dear:
        return Role.PLAIN
    is_single = len(needed) == 1 and all(
        x.data in unknowns(first) or x in rule.dimensions for x in rule.variables
    )
    if is_single and claim.op == "lt" and claim.args == (ZERO, first):
        return Role.POSITIVE
    return Role.DEAR if is_single else Role.RELATION


def _is_linear(claim: Term, atoms: list[Term]) -> bool:
    """Whether it only compares an operator's values at combinations of unknown functions."""
    bodies = [opened(atom.args[-1], 0) for atom in atoms]
    is_plain = all(
        part.op in ("add", "mul", "var") or _is_unknown_call(part)
        for body in bodies
        for part in parts(body)
    )
    is_alone = all(not is_opaque(p) or p in atoms or p.sort is not REAL for p in parts(claim))
    return is_plain and is_alone and claim.args[0] in atoms and len(atoms) > 1
