"""`exp` lies above each of its tangents, and `ln` below."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations

from flint import fmpq

from whp.kernel.ring import Polynomial, normal, polynomial, to_term
from whp.prove.scalar import laws
from whp.prove.scalar.facts import STRICT, Fact, product
from whp.prove.scalar.normal_form import NormalForm
from whp.prove.scalar.polynomials import NIL, added, atoms_of, divided, single, without
from whp.terms.build import ONE, ZERO
from whp.terms.term import Term, number

_MAX_PAIRED = 4


def at_landmarks(atoms: Iterable[Term], form: NormalForm) -> Iterator[Fact]:
    """Each atom against the tangent at 0 or 1, and the value there against the atom's tangent."""
    for atom in atoms:
        if atom.op in ("exp", "ln") and atom.free:
            x, landmark = atom.args[0], ZERO if atom.op == "exp" else ONE
            yield from _tangent(atom.op, x, landmark, form)
            yield from _tangent(atom.op, landmark, x, form)


def between(atoms: Sequence[Term], form: NormalForm) -> Iterator[Fact]:
    """Each atom against the tangent at another."""
    for name in ("exp", "ln"):
        points = [atom.args[0] for atom in atoms if atom.op == name][:_MAX_PAIRED]
        for x, y in permutations(points, 2):
            if x.free or y.free:
                yield from _tangent(name, x, y, form)


def of_difference(gap: Polynomial, form: NormalForm) -> Iterator[Fact]:
    """If the gap's logarithms are `c * (ln(x) - ln(y))`, the one against the other's tangent."""
    logs = [atom for atom in atoms_of([gap]) if atom.op == "ln" and atom.free]
    weights = [divided(gap, atom) for atom in logs]
    if len(logs) == 2 and not added(weights[0], weights[1]):
        for x, y, weight in zip(logs, reversed(logs), weights, strict=True):
            if sign := form.positive(weight):
                for tangent in _tangent("ln", x.args[0], y.args[0], form):
                    yield product(tangent, sign)


def at_bounds(atoms: Iterable[Term], facts: Iterable[Fact], form: NormalForm) -> Iterator[Fact]:
    """Each atom against the tangents at the numbers that bound its argument."""
    bounds = [fact.gap for fact in facts if len(fact.gap) == 2 and () in fact.gap]
    for atom in atoms:
        argument = polynomial(atom.args[0]) if atom.op in ("exp", "ln") and atom.free else {}
        for monomial, c in argument.items() if len(argument) == 1 else ():
            for gap in (gap for gap in bounds if monomial in gap):
                end = number(-c * gap[()] / gap[monomial])
                yield from _tangent(atom.op, atom.args[0], end, form)


def fitted(gap: Polynomial, form: NormalForm) -> Iterator[Fact]:
    """Tangents of `ln` that trade a logarithm of the gap for all or half of another term."""
    for monomial, c in gap.items():
        for atom in (atom for atom in monomial if atom.op == "ln" and atom.free):
            beside = to_term(single(*without(monomial, (atom,)) or ()))
            for other, d in gap.items():
                if d < 0 and other and not any(x.op == "ln" and x.free for x in other):
                    ratio = normal(to_term({other: -d / abs(c)}) / beside)
                    if (times := _times_in_logarithm(atom, ratio, form)) * c > 0:
                        for share in (abs(times), abs(times) / 2):
                            yield from _tangent("ln", normal(ratio * number(share)), ONE, form)


def _times_in_logarithm(atom: Term, term: Term, form: NormalForm) -> fmpq:
    if not form.positive(polynomial(term)):
        return NIL
    logarithm = single(laws.ln(term))
    equation = form.equation(logarithm)
    return (added(logarithm, equation.gap) if equation else logarithm).get((atom,), NIL)


def _tangent(name: str, x: Term, touching: Term, form: NormalForm) -> Iterator[Fact]:
    """The function at x, against its tangent at `touching`."""
    form.budget.spend(150)
    apart = form.sign(polynomial(x - touching))
    is_strict = apart is not None and apart.relation == STRICT
    if name == "exp":
        law = laws.exp_above_tangent if is_strict else laws.exp_tangent
        if fact := form.signs.instance(law, normal(x - touching)):
            yield product(fact, laws.exp_positive.given((touching,)))
    elif form.positive(polynomial(x)) and form.positive(polynomial(touching)):
        ratio = normal(x / touching)
        if sign := form.positive(polynomial(ratio)):
            if is_strict:
                form.sign(polynomial(ratio - 1))
            strict = is_strict and form.signs.instance(laws.ln_below_tangent, ratio, met=[sign])
            yield strict or laws.ln_tangent.given((ratio,), sign)
