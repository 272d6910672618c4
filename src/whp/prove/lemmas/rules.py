"""A quantified theorem, laid out for use: its variables, premises, conclusion and triggers.

`forall i in 1..n, f(i) <= b` has the variable `?0`, the premise that `?0` is in `1..n`, and the
trigger `f(?0)`. Wherever a value of `f` is in sight, the rule has an instance.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache, cached_property

from whp.kernel import rules as kernel
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import (
    FUNCTIONS,
    GEOMETRY,
    PROPERTIES,
    STRUCTURED,
    SUMS,
    UNFOLDED_PROPERTIES,
    flattened,
    is_dimension,
    is_length,
    opaque_parts,
    operators,
    parts,
    size,
    spine,
)
from whp.prove.lemmas.matching import Binding, unknowns
from whp.terms.definitions import unfolded
from whp.terms.linear import VECTOR
from whp.terms.sorts import Sort, space
from whp.terms.term import Term, replace_spaces, var


class Source(Enum):
    ROUTINE = auto()  # a lemma marked `routine`: used where a trigger fits and its premises hold
    LOCAL = auto()  # a fact of this proof: unproved premises stay as conditions
    CITED = auto()  # named after `by`: matched loosely, and its premises get more effort


# Each move goes one level into the theorem: a `forall` by its unknown, `==>` by None, `and` by the
# index of a conjunct, and a property such as `convex` by its name.
Move = Term | int | str | None


@dataclass(frozen=True, eq=False)
class Pattern:
    """One way to read a formula, with unknowns for its outer variables."""

    moves: tuple[Move, ...]
    premises: tuple[Term, ...]
    conclusion: Term

    @cached_property
    def variables(self) -> tuple[Term, ...]:
        return tuple(move for move in self.moves if isinstance(move, Term))

    @cached_property
    def asked(self) -> tuple[Term, ...]:
        """The conjuncts of its premises."""
        return tuple(part for premise in self.premises for part in flattened("and", premise))

    @cached_property
    def properties(self) -> tuple[Term, ...]:
        """Those that it assumes, such as `convex(f)`."""
        return tuple(part for part in self.asked if part.op in PROPERTIES)

    @cached_property
    def minima(self) -> tuple[Term, ...]:
        """Its premises which say that a function is least at a vector."""
        return tuple(filter(is_minimum, self.asked))

    @cached_property
    def lengths(self) -> tuple[Term, ...]:
        """The parts of its premises that give a variable as a length, as the type `real^d` does."""
        return tuple(part for part in self.asked if _dimensions(part))

    @cached_property
    def dimensions(self) -> frozenset[Term]:
        return frozenset().union(*map(_dimensions, self.lengths))

    def is_complete(self, binding: Binding, but_for_dimensions: bool = False) -> bool:
        found = self.dimensions if but_for_dimensions else ()
        return all(x.data in binding.values or x in found for x in self.variables)

    def enter(
        self, theorem: Theorem, binding: Binding, prove: Callable[[Term, int], Theorem | None]
    ) -> Theorem | None:
        """The conclusion at the binding's values. `prove` is given each premise and its place."""
        values: list[Term] = []
        passed = 0
        for move in self.moves:
            if isinstance(move, Term):
                values.append(binding.values[move.data])
                continue
            theorem, values = logic.use(theorem, *values), []
            if isinstance(move, str):
                theorem = logic.unfold(theorem)
            elif move is not None:
                theorem = logic.restate(theorem, theorem.formula.args[move])
            elif (proof := prove(theorem.formula.args[0], passed)) is not None:
                theorem, passed = kernel.apply(theorem, proof), passed + 1
            else:
                return None
        return logic.use(theorem, *values)


@dataclass(frozen=True, eq=False)
class Rule(Pattern):
    theorem: Theorem
    source: Source
    name: str = ""
    names: tuple[str, ...] = ()  # of its first variables, as a citation spells them
    given: Binding = field(default_factory=Binding)

    @cached_property
    def open_spaces(self) -> frozenset[Sort]:
        return frozenset(s for s in self.theorem.formula.spaces if s.name.startswith("?"))

    def at_spaces(self, binding: Binding) -> Theorem:
        return _at_spaces(self.theorem, tuple(binding.spaces.items()))

    @cached_property
    def triggers(self) -> tuple[Term, ...]:
        """The parts of the conclusion whose presence in a goal makes the rule worth trying."""
        found = [p for p in opaque_parts(self.conclusion) if unknowns(p) or not self.variables]
        if self.points and self.source is Source.LOCAL:
            return self._at_points(found) or tuple(found)
        found = [part for part in found if part.op not in ("plus", "scaled")]  # these fit too much
        if not found or self.source is Source.CITED:
            found += [p for p in parts(self.conclusion) if p.op in FUNCTIONS and unknowns(p)]
        found = sorted(found, key=lambda part: (part.op in FUNCTIONS, -size(part)))
        return tuple(found) or (*self.clues, *opaque_parts(self.conclusion))

    @cached_property
    def is_geometric(self) -> bool:
        """Whether it speaks of inner products or norms. Each of its instances brings many atoms."""
        return not operators(self.conclusion).isdisjoint(GEOMETRY)

    @cached_property
    def points(self) -> tuple[Term, ...]:
        """Its variables that are vectors, if it does arithmetic on them."""
        return tuple(x for x in self.variables if x.sort is VECTOR and self.is_geometric)

    def _at_points(self, atoms: Sequence[Term]) -> tuple[Term, ...]:
        """`norm(x - y)` fits too much. The points are those of the functions and sets in sight."""
        calls = [atom for atom in atoms if atom.op not in GEOMETRY | {"scaled", "len", "zeros"}]
        named = {x for call in calls for x in call.free}
        members = [c for c in self.clues if c.op == "apply" and c.args[1] in {*self.points} - named]
        if not named.union(*(member.free for member in members)).issuperset(self.points):
            return ()
        return (*sorted(calls, key=lambda call: (call.op != "grad", -size(call))), *members)

    @cached_property
    def may_loop(self) -> bool:
        """Whether proving a premise could call on this rule again."""
        if self.source is not Source.LOCAL:
            return self.source is Source.CITED
        heads = {_head(trigger) for trigger in self.triggers}
        atoms = [atom for premise in self.premises for atom in opaque_parts(premise)]
        return any(atom.op in STRUCTURED or _head(atom) in heads for atom in atoms)

    @cached_property
    def is_about_one_value(self) -> bool:
        atoms = [atom for atom in opaque_parts(self.conclusion) if unknowns(atom)]
        return len(atoms) == 1 and not any(map(opaque_parts, self.premises))

    @cached_property
    def gives_a_length(self) -> bool:
        """As the type `nat -> real^d` does. No law of vectors applies without it."""
        return any(map(is_length, flattened("and", self.conclusion)))

    @cached_property
    def defines_a_function(self) -> bool:
        return self.conclusion.op == "eq" and self.conclusion.args[0].op == "apply"

    @cached_property
    def gives_a_sum(self) -> bool:
        """As a value with no sum in it."""
        claims = (claim.args for claim in flattened("and", self.conclusion) if claim.op == "eq")
        return any(left.op in SUMS and not operators(right) & SUMS for left, right in claims)

    def concludes(self, name: str) -> bool:
        return any(part.op.startswith(name) for part in opaque_parts(self.conclusion))

    @cached_property
    def clues(self) -> tuple[Term, ...]:
        """The parts of the premises that may give values to the remaining variables."""
        found = [part for premise in self.premises for part in opaque_parts(premise)]
        if self.source is Source.CITED:
            found += [
                p for premise in self.premises for p in parts(premise) if p.op in ("le", "lt")
            ]
        return tuple(
            p for p in found if (unknowns(p) or not self.variables) and not _compares_leaves(p)
        )


@cache
def is_minimum(formula: Term) -> bool:
    """Whether it is `forall z in V, f(x) <= f(z)`, for vectors."""
    if formula.op != "forall" or formula.args[0].sort.args[0] is not VECTOR:
        return False
    claim = formula.args[0].args[0]
    while claim.op == "implies":
        claim = claim.args[1]
    if claim.op != "le" or any(side.op != "apply" for side in claim.args):
        return False
    least, other = claim.args
    return least.args[0] is other.args[0] and not least.depth and other.args[1].op == "bound"


def _dimensions(formula: Term) -> frozenset[Term]:
    if is_dimension(formula):
        return frozenset(formula.args[1:])
    if formula.op in ("forall", "whp", "scope", "implies"):
        return _dimensions(formula.args[-1])
    return frozenset().union(*map(_dimensions, formula.args if formula.op == "and" else ()))


@cache
def _at_spaces(theorem: Theorem, spaces: tuple[tuple[Sort, Sort], ...]) -> Theorem:
    return kernel.instantiate(theorem, dict(spaces)) if spaces else theorem


def _head(term: Term) -> object:
    return spine(term)[0] if term.op == "apply" else term.op


def _compares_leaves(formula: Term) -> bool:
    return formula.op in ("le", "lt") and not any(side.args for side in formula.args)


def _is_general(formula: Term) -> bool:
    if formula.op == "implies":
        return _is_general(formula.args[1])
    return any(map(_is_general, formula.args)) if formula.op == "and" else formula.op in STRUCTURED


def _readings(
    formula: Term, moves: tuple[Move, ...], premises: tuple[Term, ...]
) -> Iterator[Pattern]:
    if formula.op == "forall":
        if premises and not formula.rough:  # it may occur as it stands, say under `ind`
            yield Pattern(moves, premises, formula)
        count = sum(isinstance(move, Term) for move in moves)
        unknown = var(f"?{count}", formula.args[0].sort.args[0])
        yield from _readings(formula.args[0](unknown), (*moves, unknown), premises)
    elif formula.op == "implies":
        yield from _readings(formula.args[1], (*moves, None), (*premises, formula.args[0]))
    else:
        yield Pattern(moves, premises, formula)
        if formula.op in UNFOLDED_PROPERTIES:
            yield from _readings(unfolded(formula), (*moves, formula.op), premises)
        for index, part in enumerate(formula.args if formula.op == "and" else ()):
            is_compound = part.op in ("forall", "whp", "implies", "and")
            if (is_compound and _is_general(part)) or part.op in UNFOLDED_PROPERTIES:
                yield from _readings(part, (*moves, index), premises)


@cache
def patterns_of(formula: Term) -> tuple[Pattern, ...]:
    """The whole formula, first; and one more for each other way to read its conclusion."""
    return tuple(sorted(_readings(formula, (), ()), key=lambda p: p.conclusion.op == "forall"))


@cache
def rules_of(
    theorem: Theorem, source: Source, name: str = "", names: Sequence[str] = ()
) -> tuple[Rule, ...]:
    return tuple(
        Rule(each.moves, each.premises, each.conclusion, theorem, source, name, tuple(names))
        for each in patterns_of(theorem.formula)
        if each.conclusion.op != "forall" or source is Source.LOCAL
    )


def is_rule(formula: Term) -> bool:
    return formula.op == "forall" or (formula.op == "implies" and _is_general(formula))


def unknown_spaces(statement: Term) -> dict[Sort, Sort]:
    return {old: space(f"?{old.name}") for old in statement.spaces}


@cache
def generic(lemma: Theorem) -> Theorem:
    """The lemma with unknowns for its spaces."""
    spaces = unknown_spaces(lemma.formula)
    return kernel.instantiate(lemma, spaces) if spaces else lemma


@cache
def generic_pattern(statement: Term) -> Pattern:
    """Of a closed statement that need not be a theorem yet."""
    return patterns_of(replace_spaces(statement, unknown_spaces(statement)))[0]
