"""What follows from the form of a single atom: its range, its definition, its value."""

from __future__ import annotations

from functools import partial

from whp.kernel import rules as kernel
from whp.kernel.ring import normal, polynomial
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import spine
from whp.prove.context import Context, Depth
from whp.prove.measure.averages import Average
from whp.prove.measure.bounds import Bounder
from whp.prove.measure.events import complement
from whp.prove.measure.independence import by_rounds
from whp.terms.build import add, eq, ind, mul
from whp.terms.sorts import REAL
from whp.terms.term import Term, fun, number, scope, var

UNFOLDED = (
    "integral",
    "integrable_on",
    "integral_on_line",
    "KL",
    "finite_KL",
    "factorial",
    "binomial",
)
_MOST_TERMS = 24
_MOST_DRAWS = 3


def range_of(context: Context, atom: Term, search: bool) -> list[Theorem]:
    """Bounds on a mean or a sum. Without `search`, only those that were found before."""
    ends = []
    for above in (False, True):
        earlier = context.work.ranges.setdefault((atom, above), [])
        end = next((t for t in earlier if t.hypotheses.issubset(context.assumptions)), None)
        if end is None and search:
            find = partial(Bounder(context, frozenset()).from_parts, atom, above)
            if (end := context.once(("range", atom, above), find, None)) is not None:
                earlier.append(end)
        ends.append(end)
    return list(filter(None, ends))


def _small(count: Term, most: int) -> int:
    """The count, if it is a numeral from 1 to `most`; else 0."""
    count = normal(count)
    return (
        int(count.data.p)
        if count.op == "num" and count.data.q == 1 and 0 < count.data <= most
        else 0
    )


def written_out(context: Context, atom: Term) -> list[Theorem]:
    """A sum or a product of a few terms, as one equation for each of them."""
    low, high, function = atom.args
    ends = [normal(high - index) for index in range(_small(high - low + 1, _MOST_TERMS))]
    last, none = (
        ("last_term", "empty_sum") if atom.op == "sum" else ("last_factor", "empty_product")
    )
    found = [context.use(last, low, end, function) for end in ends]
    return list(filter(None, [*found, context.use(none, low, low - 1, function)] if ends else []))


def evaluated(context: Context, atom: Term) -> list[Theorem]:
    """A mean in simpler terms: by its complement, its last draw, or an antiderivative."""
    if atom.op != "mean":
        return []
    law, function = atom.args
    x = context.fresh(Average.of(atom).points)
    body, found = function(x), []
    if body.op == "if" and body is ind(body.args[0]) and body.args[0].op == "not":
        found.append(complement(context, law, fun(x, body.args[0].args[0])))
    if law.op == "draws" and _small(law.args[1], _MOST_DRAWS):
        found.append(context.use("one_draw_fewer", *law.args, function, depth=Depth.PLAIN))
    if law.op == "draws":
        found.append(by_rounds(context, atom))
    if law.op == "uniform" and (area := _antiderivative(body, x)) is not None:
        schema = kernel.axiom("calculus", fun(x, area), *law.args)
        ordered = context.prove(schema.formula.args[0])
        found.append(ordered and kernel.apply(schema, ordered))
    return list(filter(None, found))


def _antiderivative(body: Term, x: Term) -> Term | None:
    """Of a polynomial in `x`."""
    terms = []
    for monomial, weight in polynomial(body).items():
        if any(x in atom.free and atom is not x for atom in monomial):
            return None
        terms.append(mul(number(weight / (monomial.count(x) + 1)), x, *monomial))
    return add(*terms)


def unrolled(context: Context, atom: Term) -> list[Theorem]:
    """A recursion at `n`: its base if `n` is 0, and its step if `n` is more."""
    recursion, (n, *rest) = spine(atom)

    def at_the_rest(equation: Theorem) -> Theorem:
        left = equation.formula.args[0]
        hole = var("hole'", left.sort)
        place = scope(hole, eq(left(*rest), hole(*rest)))
        return kernel.rewrite(equation, place, logic.reflexive(left(*rest)))

    first, later = logic.split(kernel.axiom("recursion", recursion))
    first, later = at_the_rest(first), kernel.specialise(later, normal(n - 1))
    if (zero := context.prove(eq(0, n))) is not None:
        hole = var("hole'", REAL)
        place = scope(hole, eq(recursion(hole, *rest), first.formula.args[1]))
        return [kernel.rewrite(zero, place, first)]
    positive = context.prove(condition := later.formula.args[0])
    step = at_the_rest(kernel.apply(later, positive or kernel.assume(condition)))
    return [step] if positive else [first, kernel.discharge(condition, step)]
