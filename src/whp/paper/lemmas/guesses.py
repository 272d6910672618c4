"""What the text leaves unsaid of a step's letters: their types, their signs, and all the rest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set

from whp.paper.formulas.shapes import NUMBER, is_zero, slot
from whp.paper.formulas.tree import Expr
from whp.paper.lemmas.matching import quantities
from whp.paper.lemmas.scope import Scope
from whp.paper.lemmas.stated import Lemma
from whp.paper.lemmas.variables import Term, Variable
from whp.paper.lemmas.writer import Account, Writer
from whp.paper.text.notes import Doubt

_FIXED = "not random"


def guessed_types(writer: Writer, account: Account, scope: Scope, defined: Set[str]) -> list[str]:
    """Clauses, for the types that neither the text, a comment nor a definition gives."""
    guessed: dict[str, set[str]] = defaultdict(set)
    for variable, atom in account.atoms.items():
        if atom.letter and variable in account.computed and not writer.comments.declaration(atom):
            if atom.letter not in defined and not _is_typed(variable, atom, scope):
                kind = variable.shape.value + "-valued" * (atom.op == "call")
                guessed[kind].add(f"`{variable.spelling}`")
            if _is_taken_as_fixed(writer, variable, atom):
                guessed[_FIXED].add(f"`{variable.spelling}`")
    return [*account.guesses, *(_clause(kind, sorted(names)) for kind, names in guessed.items())]


def _is_typed(variable: Variable, atom: Expr, scope: Scope) -> bool:
    known = scope.known(atom.letter)
    kind = known.note.value if atom.op == "call" else known.note.kind
    if variable.kind == "nat" or (known.is_firm and kind == variable.shape.value):
        return True
    if atom.op != "symbol" or variable.shape is not NUMBER:
        return False
    whole = scope.known(atom.name)
    is_an_item = bool(atom.args) and whole.is_firm and whole.note.kind in ("vector", "matrix")
    return (is_an_item and not kind) or not scope.is_mentioned(atom.letter)


def _is_taken_as_fixed(writer: Writer, variable: Variable, atom: Expr) -> bool:
    plan, note = writer.plan, writer.plan.known(atom.letter).note
    if variable.is_random or atom.op != "symbol" or not (plan.random or plan.draws):
        return False
    is_said = note.is_random is False or note.is_complete or variable.kind == "nat"
    return not is_said and (bool(plan.within.get(slot(atom))) or slot(atom) in plan.outside)


def _clause(kind: str, names: Sequence[str]) -> str:
    if kind == _FIXED or kind.endswith("valued"):
        return f"{', '.join(names)} {'are' if names[1:] else 'is'} {kind}"
    if names[1:]:
        return f"{', '.join(names)} are {'matrices' if kind == 'matrix' else f'{kind}s'}"
    return f"{names[0]} is {'an' if kind == 'event' else 'a'} {kind}"


def doubts(lemma: Lemma) -> Iterator[tuple[str, Doubt]]:
    """Of the step's letters, and those of the definitions that it has."""
    scope, premises = lemma.scope, lemma.premises
    definitions = [each for each in premises if each.fact.defines]
    letters = quantities(lemma.goal).union(*(quantities(each.formula) for each in definitions))
    defined = {each.fact.defines for each in definitions if each.is_firm}
    supposed = set().union(*(quantities(each.formula) for each in premises if each.is_firm))
    for letter in letters - lemma.writer.comments.era.numbers - lemma.writer.identities:
        known, whole = scope.known(letter), scope.known(letter.rstrip("_"))
        is_introduced = known.is_firm or whole.is_firm or bool(known.note.is_random)
        is_introduced |= letter in defined | lemma.writer.plan.counts
        is_introduced |= letter in supposed and known.since >= 0
        is_loose = letter in scope.doubted or (not is_introduced and scope.is_mentioned(letter))
        shared = whole.note.doubt if whole.note.kind != "number" else Doubt.NONE
        yield letter, max(known.note.doubt, shared, Doubt.LOOSE if is_loose else Doubt.NONE)


def signs(lemma: Lemma) -> Iterator[str]:
    """Each factor of which the paper gives no range may be meant to be positive."""
    is_a_product = all(part.op not in ("add", "function", "mean") for part in lemma.goal.parts)
    if is_a_product and any(map(is_zero, lemma.goal.args)):
        return  # the condition would be the step itself
    for text, variable in lemma.account.factors.items():
        atom = lemma.account.atoms[variable]
        is_complete = lemma.scope.known(atom.letter).note.is_complete
        is_stated = is_complete and lemma.doubts.get(atom.letter, Doubt.LOOSE) < Doubt.LOOSE
        if is_stated or variable.shape is not NUMBER or lemma.writer.comments.declaration(atom):
            continue
        if text != variable.name or not variable.parameters:
            yield f"{text} > 0"
        elif all(map(_is_real, variable.parameters)):
            names = ", ".join(f"any{at or ''}" for at in range(len(variable.parameters)))
            yield f"forall {names} : real, {text}({names}) >= 0"


def _is_real(parameter: Term | str) -> bool:
    return parameter == "real" if isinstance(parameter, str) else not parameter.dimensions
