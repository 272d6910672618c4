"""Guessing values for a lemma's variables by laying its terms over a goal's.

In a pattern, the names of variables and spaces to be found start with `?`. A wrong guess costs only
time, so a *loose* match passes over the parts that differ, and leaves them to later reasoning.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from itertools import repeat

from whp.kernel.ring import normal, polynomial, to_term
from whp.prove.atoms import RING, around, flattened, parts, spine
from whp.terms.operators import BINDERS
from whp.terms.sorts import BOOL, REAL, Sort
from whp.terms.term import Term, Unmeasurable, fun, replace_spaces, substitute, var


@cache
def unknowns(pattern: Term) -> frozenset[str]:
    return frozenset(x.data for x in pattern.free if x.data.startswith("?"))


@cache
def _locals(term: Term) -> frozenset[Term]:
    return frozenset(x for x in term.free if x.data.startswith("!"))


@cache
def opened(function: Term, level: int) -> Term:
    """The body at a local variable, which no value found may mention."""
    return function(var(f"!{level}", function.sort.args[0]))


@dataclass
class Binding:
    values: dict[str, Term] = field(default_factory=dict)
    spaces: dict[Sort, Sort] = field(default_factory=dict)
    is_guess: bool = False  # the goal did not give its values

    def copy(self) -> Binding:
        return Binding(dict(self.values), dict(self.spaces))

    def fit(self, pattern: Sort, sort: Sort) -> bool:
        if pattern.name.startswith("?"):
            return sort.is_plain and self.spaces.setdefault(pattern, sort) is sort
        if not pattern.args:
            return pattern is sort
        return pattern.kind == sort.kind and all(map(self.fit, pattern.args, sort.args))

    def bind(self, unknown: Term, value: Term) -> bool:
        if _locals(value) or not self.fit(unknown.sort, value.sort):
            return False
        return normal(self.values.setdefault(unknown.data, value)) is normal(value)

    def fill(self, pattern: Term) -> Term:
        pattern = replace_spaces(pattern, self.spaces)
        known = {x: self.values[x.data] for x in pattern.free if x.data in self.values}
        return substitute(pattern, known)


def match(pattern: Term, term: Term, binding: Binding, loose: bool = False) -> Binding | None:
    """The binding, extended so that the pattern becomes the term."""
    if pattern.op != term.op and not _is_unknown(spine(pattern)[0]):
        return None
    matcher = _Matcher(binding.copy(), loose)
    return matcher.binding if matcher.walk(pattern, term, 1) and matcher.finish() else None


def _is_unknown(term: Term) -> bool:
    return term.op == "var" and bool(unknowns(term))


def _sides(formula: Term) -> tuple[Term, ...]:
    """The smaller and the larger side of an inequality, however it is written."""
    if formula.op == "not":
        return _sides(formula.args[0])[::-1]
    return formula.args if formula.op in ("le", "lt") else ()


class _Matcher:
    def __init__(self, binding: Binding, loose: bool) -> None:
        self.binding = binding
        self.loose = loose
        self.postponed: list[tuple[Term, Term, int]] = []

    def walk(self, pattern: Term, term: Term, level: int) -> bool:
        if pattern is term:
            return True
        if not self.binding.fit(pattern.sort, term.sort):
            return False
        head, arguments = spine(pattern)
        if _is_unknown(head):
            if head.data not in self.binding.values and self._abstract(head, arguments, term):
                return True
        elif pattern.op in BINDERS or term.op in BINDERS:
            return self.walk(opened(pattern, level), opened(term, level), level + 1)
        elif pattern.op == term.op and pattern.op in RING:
            shapes = [(pattern.args, term.args)]
            if term.op in ("add", "mul"):
                shapes.append((flattened(term.op, pattern), flattened(term.op, term)))
            if any(self._try_in_order(*shape, level) for shape in dict.fromkeys(shapes)):
                return True
        elif pattern.op == term.op and pattern.args and len(pattern.args) == len(term.args):
            return all(self.walk(p, t, level) for p, t in zip(pattern.args, term.args, strict=True))
        elif self.loose and (mine := _sides(pattern)) and (theirs := _sides(term)):
            return all(self.walk(p, t, level) for p, t in zip(mine, theirs, strict=True))
        elif pattern.args and pattern.op not in RING:
            return self._forgive(pattern)
        self.postponed.append((pattern, term, level))
        return True

    def _try_in_order(
        self, patterns: tuple[Term, ...], terms: tuple[Term, ...], level: int
    ) -> bool:
        """Arithmetic may be equal in many ways, so a failure here changes nothing."""
        attempt = _Matcher(self.binding.copy(), loose=False)
        if not patterns or len(patterns) != len(terms):
            return False
        if all(map(attempt.walk, patterns, terms, repeat(level))) and attempt.finish():
            self.binding = attempt.binding
            return True
        return False

    def _forgive(self, pattern: Term) -> bool:
        return self.loose and (pattern.sort in (REAL, BOOL) or not pattern.sort.is_data)

    def _abstract(self, head: Term, arguments: list[Term], term: Term) -> bool:
        """`?f(x, y)` at distinct local variables has only one solution."""
        if len(set(arguments)) < len(arguments) or any(a not in _locals(a) for a in arguments):
            return False
        try:
            for argument in reversed(arguments):
                term = fun(replace_spaces(argument, self.binding.spaces), term)
        except Unmeasurable:
            return False
        return self.binding.bind(head, term)

    def finish(self) -> bool:
        """Settle the postponed pairs, those with the fewest unknowns first."""
        while self.postponed:
            found = self.binding.values.keys()
            self.postponed.sort(key=lambda pair: -len(unknowns(pair[0]) - found))
            pattern, term, level = self.postponed.pop()
            if not self._settle(pattern, term, level) and not self._forgive(pattern):
                return False
        return True

    def _settle(self, pattern: Term, term: Term, level: int) -> bool:
        filled = self.binding.fill(pattern)
        if not unknowns(filled):
            return normal(filled) is normal(term)
        if filled is not pattern:
            return self.walk(filled, term, level)
        if pattern.op == "apply":
            if term.op == "apply" and self._try_in_order(pattern.args, term.args, level):
                return True
            return _is_unknown(pattern.args[0]) and self._around_a_part(pattern, term, level)
        return pattern.sort is REAL and self._solve(pattern, term)

    def _around_a_part(self, pattern: Term, term: Term, level: int) -> bool:
        """Meet `?f(t)` by finding `t` in the term, with no local variable left outside it."""
        function, inner = pattern.args
        for part in parts(term):
            attempt = _Matcher(self.binding.copy(), loose=False)
            if _locals(part) and attempt.walk(inner, part, level) and attempt.finish():
                hole = var(f"!{level}", part.sort)
                if attempt._abstract(function, [hole], around(term, part)(hole)):
                    self.binding = attempt.binding
                    return True
        return False

    def _solve(self, pattern: Term, term: Term) -> bool:
        """Meet `c * ?x + rest = term`, for a numeral `c`."""
        gap = dict(polynomial(pattern - term))
        open_ = [monomial for monomial in gap if any(map(unknowns, monomial))]
        if len(open_) != 1 or len(open_[0]) != 1 or open_[0][0].op != "var":
            return False
        slope = gap.pop(open_[0])
        solution = to_term({monomial: -weight / slope for monomial, weight in gap.items()})
        return self.binding.bind(open_[0][0], solution)
