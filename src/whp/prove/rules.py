"""A quantified theorem, laid out for use: its variables, premises, conclusion and triggers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache, cached_property

from whp.kernel import rules as kernel
from whp.kernel.rules import Theorem
from whp.prove.atoms import FUNCTIONS, STRUCTURED, opaque_parts, parts, size, spine
from whp.prove.matching import Binding, unknowns
from whp.terms.sorts import Sort, space
from whp.terms.term import Term, var


class Source(Enum):
    ROUTINE = auto()  # a lemma marked `routine`: used where a trigger fits and its premises hold
    LOCAL = auto()  # a fact of this proof: unproved premises stay as conditions
    CITED = auto()  # named after `by`: matched loosely, and its premises get more effort


# Each move goes one level into the theorem: a `forall` by its unknown, `==>` by None, and `and` by
# the index of a conjunct.
Move = Term | int | None


@dataclass(frozen=True, eq=False)
class Rule:
    theorem: Theorem
    moves: tuple[Move, ...]
    premises: tuple[Term, ...]
    conclusion: Term
    source: Source
    name: str = ""
    names: tuple[str, ...] = ()  # of its first variables, as a citation spells them
    given: Binding = field(default_factory=Binding)

    @cached_property
    def variables(self) -> tuple[Term, ...]:
        return tuple(move for move in self.moves if isinstance(move, Term))

    @cached_property
    def open_spaces(self) -> frozenset[Sort]:
        return frozenset(s for s in self.theorem.formula.spaces if s.name.startswith("?"))

    @cached_property
    def triggers(self) -> tuple[Term, ...]:
        """The parts of the conclusion whose presence in a goal makes the rule worth trying."""
        found = [p for p in opaque_parts(self.conclusion) if unknowns(p) or not self.variables]
        if not found or self.source is Source.CITED:
            found += [p for p in parts(self.conclusion) if p.op in FUNCTIONS and unknowns(p)]
        found = sorted(found, key=lambda part: (part.op in FUNCTIONS, -size(part)))
        if self.source is Source.ROUTINE:
            return _routine_triggers(self, found)
        return tuple(found) or (*self.clues, *opaque_parts(self.conclusion))

    @cached_property
    def may_loop(self) -> bool:
        """Whether proving a premise could call on this rule again."""
        if self.source is not Source.LOCAL:
            return self.source is Source.CITED
        heads = {_head(trigger) for trigger in self.triggers}
        atoms = [atom for premise in self.premises for atom in opaque_parts(premise)]
        return any(atom.op in STRUCTURED or _head(atom) in heads for atom in atoms)

    @cached_property
    def gives_integrability(self) -> bool:
        return any(part.op.startswith("integrable") for part in parts(self.conclusion))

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


def _head(term: Term) -> object:
    return spine(term)[0] if term.op == "apply" else term.op


def _compares_leaves(formula: Term) -> bool:
    return formula.op in ("le", "lt") and not any(side.args for side in formula.args)


def _routine_triggers(rule: Rule, found: list[Term]) -> tuple[Term, ...]:
    """Of each conjunct, the first part that has all the variables; else all like its first part."""
    triggers: list[Term] = []
    for claim in rule.conclusion.args if rule.conclusion.op == "and" else (rule.conclusion,):
        in_order = [part for part in parts(claim) if part in found]
        complete = [part for part in in_order if len(unknowns(part)) == len(rule.variables)]
        triggers += complete[:1] or [part for part in in_order if part.op == in_order[0].op]
    return tuple(dict.fromkeys(triggers))


def _is_general(formula: Term) -> bool:
    if formula.op == "implies":
        return _is_general(formula.args[1])
    return any(map(_is_general, formula.args)) if formula.op == "and" else formula.op in STRUCTURED


def _readings(
    formula: Term, moves: tuple[Move, ...], premises: tuple[Term, ...]
) -> Iterator[tuple[tuple[Move, ...], tuple[Term, ...], Term]]:
    if formula.op == "forall":
        if premises and not formula.rough:  # it may occur as it stands, say under `ind`
            yield moves, premises, formula
        unknown = var(f"?{len(moves)}", formula.args[0].sort.args[0])
        yield from _readings(formula.args[0](unknown), (*moves, unknown), premises)
    elif formula.op == "implies":
        yield from _readings(formula.args[1], (*moves, None), (*premises, formula.args[0]))
    else:
        yield moves, premises, formula
        for index, part in enumerate(formula.args if formula.op == "and" else ()):
            if _is_general(part) and part.op not in ("integrable", "integrable_on"):
                yield from _readings(part, (*moves, index), premises)


@cache
def rules_of(
    theorem: Theorem, source: Source, name: str = "", names: Sequence[str] = ()
) -> tuple[Rule, ...]:
    """The theorem as a rule, first; and one more for each other way to read its conclusion."""
    readings = sorted(_readings(theorem.formula, (), ()), key=lambda each: each[2].op == "forall")
    return tuple(
        Rule(theorem, moves, premises, conclusion, source, name, tuple(names))
        for moves, premises, conclusion in readings
        if conclusion.op != "forall" or source is Source.LOCAL
    )


def is_rule(formula: Term) -> bool:
    return formula.op == "forall" or (formula.op == "implies" and _is_general(formula))


@cache
def generic(lemma: Theorem) -> Theorem:
    """The lemma with unknowns for its spaces."""
    return kernel.instantiate(lemma, {old: space(f"?{old.name}") for old in lemma.formula.spaces})
