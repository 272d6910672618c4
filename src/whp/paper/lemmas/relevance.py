"""Chooses the few facts that bear on a step, each at the values at which the step needs it.

A fact that has atoms which the step lacks seldom helps, and each one slows the search.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from whp.paper.formulas.tree import ORDERS, Expr, number, relation
from whp.paper.lemmas.binders import memberships
from whp.paper.lemmas.matching import (
    ANY,
    LANDMARKS,
    Values,
    atoms,
    changed,
    instance,
    instances,
    quantities,
)
from whp.paper.lemmas.scope import Scope
from whp.paper.text.notes import Fact
from whp.paper.text.statements import EACH

_MOST_DEFINITIONS, _MOST_RESULTS, _MOST_RANGES = 6, 4, 10
_JUST_BEFORE, _NEAR = 12, 60  # sentences
_RIVALS = {"convex": "concave", "concave": "convex"}
_LEAST_SHARE, _LEAST_IF_CITED = 0.7, 0.45  # of a fact's atoms, which the step must have


@dataclass(frozen=True, slots=True)
class Premise:
    formula: Expr
    fact: Fact
    proviso: str = ""  # what must be granted to use it here, besides the fact itself

    @property
    def is_firm(self) -> bool:
        return not self.proviso and self.fact.kind in ("hypothesis", "definition")


@dataclass(frozen=True, slots=True)
class _Use:
    fact: Fact
    proviso: str
    values: Values
    formula: Expr  # at those values


def premises(scope: Scope, goal: Expr) -> list[Premise]:
    return _Chooser(scope, goal).premises()


class _Chooser:
    def __init__(self, scope: Scope, goal: Expr) -> None:
        self._scope, self._goal = scope, goal
        self._atoms = set(atoms(goal))
        self._changed = set(changed(goal.args[0], goal.args[-1]))
        self._pool: list[tuple[Fact, str]] = []
        self._chosen: list[_Use] = []

    def premises(self) -> list[Premise]:
        self._gather(self._goal)
        for _ in range(2):  # a definition brings in letters, which may have their own
            for use in self._definitions():
                self._take(use, is_unfolded=True)
        ranked = (use for _, use in sorted(self._results(), key=lambda pair: -pair[0]))
        results = list({use.formula: use for use in reversed(list(ranked))}.values())[::-1]
        for is_supposed in (True, False):
            alike = (
                x for x in results if (x.fact.kind == "hypothesis" and not x.proviso) is is_supposed
            )
            for use in islice(alike, _MOST_RESULTS):
                self._take(use, is_unfolded=False)
        self._chosen += [*self._properties(), *self._ranges()]
        used, letters = {use.fact for use in self._chosen}, self._letters()
        for fact, proviso in self._pool:
            own = quantities(fact.formula) - {each.letter for each in fact.general}
            if fact not in used and not fact.links and not proviso and own <= letters:
                self._scope.doubted |= own if not fact.defines else set()
        found = (self._premise(use) for use in self._chosen)
        return list({each.formula: each for each in reversed(list(found))}.values())[::-1]

    def _gather(self, formula: Expr) -> None:
        """An item of a vector brings what is said of the vector, and the other way round."""
        letters = quantities(formula) | formula.letters
        for letter in sorted(letters):
            note = self._scope.known(whole := letter.rstrip("_")).note
            if note.dimensions and self._scope.known(f"{whole}_").note.kind != note.kind:
                letters |= {whole, whole + "_" * len(note.dimensions)}
            letters |= note.law.letters if note.law else set()
            self._atoms |= atoms(note.law) if note.law else set()
        self._pool += self._scope.facts(letters)
        self._pool.sort(key=lambda pair: (bool(pair[1]), self._scope.distance(pair[0])))

    def _unfolded(self) -> set[str]:
        return {use.fact.defines for use in self._chosen}

    def _letters(self) -> set[str]:
        return {each.letter for each in self._atoms}

    def _take(self, use: _Use, is_unfolded: bool) -> None:
        self._chosen.append(use)
        self._atoms |= atoms(use.formula)
        if is_unfolded:
            self._changed |= atoms(use.formula)
            self._gather(use.formula)

    def _uses(self, fact: Fact, proviso: str, part: Expr) -> Iterator[_Use]:
        names, targets = names_of(fact), self._atoms
        if self._is_a_law(fact):
            names = [
                *names,
                *(x for x in sorted(atoms(part), key=repr) if x.is_name and x not in names),
            ]
            targets = targets | {each for each in self._goal.parts if each.op in LANDMARKS}
        for values in instances(part, names, targets):
            chosen = [values.get(each, each) for each in names]
            is_degenerate = len(set(chosen)) < len(chosen) and ANY not in chosen
            if not is_degenerate and (formula := instance(fact.formula, values)) is not None:
                yield _Use(fact, proviso, values, formula)

    def _is_a_law(self, fact: Fact) -> bool:
        """As `1 + x \\le e^x` is, when it is quoted beside a step."""
        is_quoted = fact in self._scope.cited or self._scope.distance(fact) <= 1
        is_stated = fact.kind == "stated result" and not is_range(fact)
        return is_quoted and is_stated and sum(each.is_name for each in atoms(fact.formula)) <= 2

    def _definitions(self) -> list[_Use]:
        """For each atom that matters, the one that fits the step best."""
        best: dict[Expr, tuple[float, _Use]] = {}
        unfolded, letters = {use.formula.args[0] for use in self._chosen}, self._letters()
        for fact, proviso in self._pool:
            if not fact.defines or fact.defines not in letters:
                continue
            own = self._uses(fact, proviso, fact.formula.args[0])
            uses = [use for use in own if use.formula.args[0] in self._atoms - unfolded]
            for use in uses:
                left, fit = use.formula.args[0], self._fit(use, len(uses))
                if fit > best.get(left, (0, use))[0]:
                    best[left] = fit, use
        ranked = sorted(best.values(), key=lambda pair: -pair[0])
        return [use for _, use in ranked[: _MOST_DEFINITIONS - len(self._chosen)]]

    def _fit(self, use: _Use, count: int) -> float:
        """Of a definition that applies to that many atoms. It is 0 if it is of no use."""
        fact, (left, right) = use.fact, use.formula.args
        theirs, distance, letters = atoms(right), self._scope.distance(fact), self._letters()
        if left not in self._changed and theirs.isdisjoint(self._changed):
            return 0
        is_recursion = fact.defines in quantities(right)
        has_before = any(each.letter == fact.defines and each in self._atoms for each in theirs)
        if is_recursion and not has_before and (use.values or use.proviso):
            return 0
        if any(each.fact is fact for each in self._chosen):
            return 0
        others = quantities(right)
        share = len(others & letters) / len(others) if others else 0
        is_alike = share >= (0.5 if distance < _NEAR else 0.65) or distance < _JUST_BEFORE
        is_alike |= count > 1 and left.op == "call" and distance < 2 * _NEAR
        if not is_alike and (use.proviso or distance > _NEAR):
            return 0
        return (
            1
            + share
            + 2 * (fact in self._scope.cited)
            + 1 / (1 + distance / 20)
            - bool(use.proviso) / 2
        )

    def _results(self) -> Iterator[tuple[float, _Use]]:
        letters, taken = self._letters(), {use.formula for use in self._chosen}
        for fact, proviso in self._pool:
            is_cited = fact in self._scope.cited
            least = (
                _LEAST_IF_CITED if is_cited or (not proviso and not fact.links) else _LEAST_SHARE
            )
            own = quantities(fact.formula) - {each.letter for each in names_of(fact)}
            own -= {
                each.name for each in atoms(fact.formula) if each.is_name and self._is_a_law(fact)
            }
            is_other = is_range(fact) or fact.formula.op == "property"
            is_other |= (
                bool(fact.defines)
                and fact.formula.args[0].letter in self._unfolded()
                and not is_cited
            )
            if is_other or len(own & letters) < least * len(own):
                continue
            scored = []
            is_far = self._scope.distance(fact) > _JUST_BEFORE and not (
                is_cited or fact.is_conclusion
            )
            for use in self._uses(fact, proviso, fact.formula):
                if is_far and fact.links and use.values:
                    continue
                theirs = atoms(use.formula)
                share = sum(map(self._has, theirs)) / max(len(theirs), 1)
                is_telling = any(self._has(each, self._changed) for each in theirs)
                if share >= least and is_telling and use.formula not in taken:
                    nearness = 1 / (1 + self._scope.distance(fact) / 4)
                    bonus = is_cited + nearness / 2 - bool(proviso) / 4 - bool(use.values) / 8
                    scored.append((2 * share + bonus, use))
            yield from sorted(scored, key=lambda pair: -pair[0])[:2]

    def _has(self, atom: Expr, among: Set[Expr] | None = None) -> bool:
        """An item counts as its vector does."""
        among = self._atoms if among is None else among
        if atom in among:
            return True
        if atom.op != "symbol" or not self._scope.known(atom.name).note.dimensions:
            return False
        return any(
            each.op == "symbol" and each.name == atom.name and bool(each.args) != bool(atom.args)
            for each in among
        )

    def _properties(self) -> Iterator[_Use]:
        letters = self._letters()
        seen: set[tuple[str, str]] = set()
        letters |= {
            each.rstrip("_")
            for each in letters
            if self._scope.known(each.rstrip("_")).note.dimensions
        }
        for fact, proviso in self._pool:
            formula = fact.formula
            key = formula.name, formula.args[0].letter
            if formula.op != "property" or key[1] not in letters or key in seen:
                continue
            if proviso and (
                self._scope.distance(fact) > _NEAR
                or _RIVALS.get(key[0]) in {k[0] for k in seen if k[1] == key[1]}
            ):
                continue
            values = quantities(Expr("list", formula.args[1:]))
            if values <= letters or (formula.name == "independent" and values & letters):
                seen.add(key)
                is_family = formula.name == "independent" or not names_of(fact)
                uses = [] if is_family else list(self._uses(fact, proviso, formula))
                own = [use for use in uses if use.formula.args[0] in self._atoms]
                yield from own[:2] or [_Use(fact, proviso, {}, formula)]
            elif formula.name in ("strongly_convex", "normal") and not proviso:
                seen.add(key)
                yield _Use(fact, proviso, {}, formula)

    def _ranges(self) -> list[_Use]:
        """Of those out of scope, only the nearest bound on each side."""
        found, bounded = [], set()
        wanted = self._atoms | {Expr("symbol", (), each) for each in self._goal.letters}
        letters = {each.letter for each in wanted}
        for fact, proviso in self._pool:
            if not is_range(fact) or not quantities(fact.formula) <= letters:
                continue
            key = frozenset(quantities(fact.formula)), fact.formula.name[:1]
            if (
                proviso
                and self._scope.distance(fact) > _NEAR // 2
                and fact.formula.name not in (">", ">=")
            ):
                continue
            uses = [
                use
                for use in self._uses(fact, proviso, fact.formula)
                if atoms(use.formula) <= wanted
            ]
            found += uses[:3] if not proviso or key not in bounded else []
            bounded.update([key] * bool(uses))
        return found[:_MOST_RANGES]

    def _premise(self, use: _Use) -> Premise:
        fact, formula, proviso = use.fact, use.formula, use.proviso
        if formula.name == "independent" and EACH in fact.general:
            ends = [
                each.args[each.args[0] == EACH] for each in fact.guards if each.op == "relation"
            ]
            ends += [Expr("constant", (), "oo")] * (len(ends) == 1)
            return Premise(
                Expr("property", (formula.args[0], *ends), "independent family"), fact, proviso
            )
        ranging = [name for name, value in use.values.items() if ANY in value.parts]
        ranging += [
            x for x in fact.general if x not in use.values and x.letter not in self._goal.letters
        ]
        fixed = {name: value for name, value in use.values.items() if name not in ranging}
        formula = instance(fact.formula, fixed) or formula
        if implied := [
            x.name for x in use.values if x not in fact.general and not _is_parameter(x, fact)
        ]:
            proviso = proviso or f"holds for every `{', '.join(implied)}`"
        own = {each.letter for each in ranging}
        guards = [x.substituted(fixed) for x in dict.fromkeys(fact.guards) if x.letters & own]
        usable = [each for each in guards if each.name != r"\in"]
        if len(usable) < len(set(fact.guards)):
            proviso = proviso or "covers these values"
        if not ranging:
            return Premise(formula, fact, proviso)
        for name in ranging:
            usable += (
                [] if any(name in each.args for each in usable) else self._range(name, formula)
            )
        over = Expr("over", [self._head(name, guards) for name in dict.fromkeys(ranging)])
        return Premise(Expr("forall", (over, Expr("list", usable), formula), "sup"), fact, proviso)

    def _head(self, name: Expr, guards: Sequence[Expr]) -> Expr:
        """It runs over the space of an extremum in the step, if their sets are the same."""
        sets = [each.args[1] for each in guards if each.name == r"\in" and each.args[0] == name]
        for binder, condition in memberships(self._goal):
            if (
                binder.op in ("sup", "inf")
                and condition.name == r"\in"
                and condition.args[1] in sets
            ):
                return Expr("relation", (name, condition.args[1]), r"\in", condition.nodes)
        return name

    def _range(self, index: Expr, formula: Expr) -> list[Expr]:
        """That of the items which it counts, if the text gives it."""
        for part in formula.parts:
            sizes = self._scope.known(part.name).note.dimensions if part.op == "symbol" else ()
            is_item = (
                len(sizes) == len(part.args) and not self._scope.known(part.letter).note.dimensions
            )
            size = sizes[part.args.index(index)] if is_item and index in part.args else index
            if size != index and size.is_name and size in self._goal.parts:
                ends = relation("<=", number(1), index), relation("<=", index, size)
                return [Expr("whole", [index]), *ends]
        return []


def _is_parameter(name: Expr, fact: Fact) -> bool:
    return (
        bool(fact.defines)
        and name in fact.formula.args[0].args[1:]
        and fact.formula.args[0].op == "call"
    )


@lru_cache(maxsize=1 << 14)
def names_of(fact: Fact) -> list[Expr]:
    """The letters that it is stated for all values of, or likely to be meant so.

    What a definition's right side lacks may be hidden in its other letters, and is no parameter.
    """
    formula = fact.formula
    source = formula.args[0] if fact.defines else formula
    indices = [each for part in source.parts if part.op == "symbol" for each in part.args]
    found = [
        p
        for each in indices
        for p in each.parts
        if p.is_name and (fact.defines or p.name.islower())
    ]
    if source.op == "call" or fact.is_conclusion or fact.where.block.kind == "definition":
        calls = (part for part in source.parts if part.op in ("call", "gradient"))
        found += [each for call in calls for each in call.args[1:] if each.is_name]
    free = formula.args[1].letters if fact.defines else formula.letters
    called = {part.letter for part in formula.parts if part.op in ("call", "gradient")}
    implied = (each for each in found if each.letter in free and each.letter not in called)
    return list(dict.fromkeys([*fact.general, *implied]))


@lru_cache(maxsize=1 << 14)
def is_range(fact: Fact) -> bool:
    """Whether it bounds one letter by numbers."""
    formula = fact.formula
    if fact.links or fact.defines or not (formula.name in ORDERS or formula.op == "or"):
        return False
    is_plain = all(
        p.op in ("relation", "symbol", "number", "neg", "div", "or") for p in formula.parts
    )
    return is_plain and len(atoms(formula)) == 1
