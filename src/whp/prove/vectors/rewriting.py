"""The normal form of a term with vectors or matrices in it, by the library's routine equations.

`dot(x + 2*y, A*x)` becomes `dot(x, A*x) + 2*dot(y, A*x)`, and `len(A*x)` the number of rows. An
equation's dimensions need not occur on its left: they are the lengths of the terms that do.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial

from whp.kernel import rules as kernel
from whp.kernel.certificates import conjuncts
from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import (
    ARRAYS,
    LINEAR,
    OF_ARRAYS,
    flattened,
    is_built,
    is_dimension,
    is_length,
    is_opaque,
    is_ring,
    operators,
    parts,
    size,
    spine,
)
from whp.prove.budget import Depth
from whp.prove.context import Context, memoised
from whp.prove.lemmas.index import Law, Role, Use
from whp.prove.lemmas.matching import Binding, match, matches, unknowns
from whp.prove.lemmas.rules import Pattern, Rule, Source
from whp.prove.scalar.congruence import replace_arguments
from whp.prove.structure import by_induction
from whp.prove.vectors import words
from whp.terms.build import eq, forall, in_range, is_nat, mul, op, previous
from whp.terms.operators import BINDERS
from whp.terms.sorts import REAL
from whp.terms.term import Term, fun, scope, var

_MOST_TERMS = 20_000  # that one rewriter meets, as a user's equations may never end
_MOST_FACTORS = 8
_AS_SUMS: dict[str, Callable[..., Term]] = {  # from the index, and the items there
    "dot": lambda _, x, y: x * y,
    "sum_norm": lambda _, x: op("abs", x),
    "trace": lambda i, row: op("item", row, i),
}


class Reach(IntEnum):
    """How far a term is taken apart."""

    LINEAR = 0  # only sums and multiples of vectors
    PRODUCTS = 1  # into inner products of vectors, with matrices in front of them
    SUMS = 2  # also `dot(sum[i](x(i)), y)`, into a sum
    COORDINATES = 3  # also each inner product, into the sum over its items


def length(context: Context, items: Term) -> Term:
    """In terms of the dimensions that the types give, where that can be done."""
    count = op("len", items)
    found = rewriter(context).of(count)
    return count if found is None else found.formula.args[1]


def with_dimensions(context: Context, rule: Pattern, binding: Binding) -> Binding:
    """With a value for each variable that a premise gives as the length of a known term."""
    if rule.is_complete(binding) or not rule.lengths:
        return binding
    binding = binding.copy()
    for premise in rule.lengths:
        missing = [x for x in rule.variables if x.data in binding.lacks(premise)]
        if len(missing) == 1 and missing[0] in rule.dimensions:
            filled = binding.fill(premise)
            seek = partial(_length_in, context, filled)
            if (value := context.once((_length_in, filled), seek, None)) is not None:
                binding.bind(missing[0], value)
    return binding


def width(context: Context, rows: Term) -> Term | None:
    i, size = context.fresh(REAL), length(context, rows)
    each = eq(op("len", op("item", rows, i)), size)
    return _length_in(context, forall(i, each, in_range(i, 1, size)))


def _length_in(context: Context, premise: Term) -> Term | None:
    """The length that a premise is about, if it is the same at each point of its binders."""
    points = []
    while premise.op != "eq":
        if premise.op in ("forall", "whp"):
            points.append(x := context.fresh(premise.args[-1].sort.args[0]))
            context = context.fixing(x)
            for event in (fact.formula for fact in context.facts if premise.op == "whp"):
                if event.op == "whp" and event.args[:2] == premise.args[:2]:
                    context = context.assuming(event.args[2](x))
            premise = premise.args[-1](x)
        elif premise.op == "implies" and not unknowns(premise.args[0]):
            context, premise = within(context, premise.args[0]), premise.args[1]
        elif premise.op == "and":
            premise = next(filter(unknowns, premise.args))
        else:
            return None
    if premise.args[0].op != "len" or unknowns(premise.args[0]):
        return None
    value = length(context, premise.args[0].args[0])
    return value if value.free.isdisjoint(points) else None


def applied(
    context: Context, rule: Rule, binding: Binding, depth: Depth = Depth.SIDE
) -> Theorem | None:
    """The rule's conclusion, if its dimensions are found and its premises are easy to prove."""
    if not rule.is_complete(binding := with_dimensions(context, rule, binding)):
        return None
    found = rule.enter(
        rule.at_spaces(binding),
        binding,
        lambda p, _: _premise(context, p) or context.prove(p, depth),
    )
    if found is not None and rule.name:
        context.work.budget.trace.lemmas[rule.name] = None
    return found


def by_law(
    context: Context, law: Law, *values: Term | str, depth: Depth = Depth.SIDE
) -> Theorem | None:
    """As `Context.use`, for a lemma that has dimensions."""
    for use, binding in context.work.index.law(law, *values):
        if (found := applied(context, use.rule, binding, depth)) is not None:
            return found
    return None


def within(context: Context, guard: Term) -> Context:
    """With a guard such as `i in 1..len(A*B)`, and the value of the length in it."""

    def inside() -> Context:
        sizes = (rewriter(context).of(part) for part in parts(guard) if part.op == "len")
        return context.knowing(*filter(None, sizes)).assuming(guard)

    return context.once((within, guard), inside, context.assuming(guard))


def _premise(context: Context, premise: Term) -> Theorem | None:
    """Most say that a term has the shape that was just found for it."""
    if (found := context.known(premise)) is None:
        shaped = _shaped(context, premise)
        found = context.remember(shaped) if shaped else context.prove(premise)
    return found


def _shaped(context: Context, premise: Term) -> Theorem | None:
    if premise.op == "and":
        return logic.conjoin_if_all((_premise(context, part) for part in premise.args), premise)
    body = premise.args[0].args[0] if premise.op == "forall" else premise
    if premise.op == "forall" and body.op == "implies" and is_dimension(body.args[1]):
        x = context.fresh(premise.args[0].sort.args[0])
        guard, claim = premise.args[0](x).args
        inner = _premise(within(context.fixing(x), guard), claim)
        return inner and logic.close(x, guard, inner)
    if is_length(premise):
        found = rewriter(context).of(premise.args[0]) or logic.reflexive(premise.args[0])
        return logic.restate(found, premise) if normal(found.formula) is normal(premise) else None
    return None


def rewriter(context: Context, reach: Reach = Reach.PRODUCTS) -> Rewriter:
    """The one that uses no equation of the context but for lengths."""
    new = Rewriter(context, {}, reach)
    return context.once((Rewriter, reach), lambda: new, new)


@dataclass(frozen=True)
class Rewriter:
    context: Context
    equations: Mapping[Term, Theorem]  # more to use, by the normal form of their left sides
    reach: Reach = Reach.PRODUCTS
    _done: dict[Term, Theorem | None] = field(default_factory=dict)

    def of(self, term: Term) -> Theorem | None:
        """|- the term = its normal form. None if nothing changes. It enters no binder."""
        return memoised(self._done, term, partial(self._normalised, term), None)

    def value(self, term: Term) -> Term:
        return term if (found := self.of(term)) is None else found.formula.args[1]

    def uses(self, equation: Theorem) -> bool:
        """Whether the normal form has made its two sides one."""
        return len({normal(self.value(side)) for side in equation.formula.args}) == 1

    def _normalised(self, term: Term) -> Theorem | None:
        if not term.args and not self.equations:
            return None
        if term.op == "len" and (self.equations or self.reach is not Reach.PRODUCTS):
            return rewriter(self.context).of(term)
        step = self._recalled(term) or self._step(term) or self._inside(term)
        if step is None and (step := self._rearranged(term)) is None:
            return None
        further = self.of(step.formula.args[1]) if len(self._done) < _MOST_TERMS else None
        found = logic.transitive(step, further) if further else step
        if not self.equations:
            self.context.work.rewritten[term, self.reach] = found
        return found

    def _recalled(self, term: Term) -> Theorem | None:
        """What a rewriter found elsewhere in this theorem, if its hypotheses hold here."""
        found = None if self.equations else self.context.work.rewritten.get((term, self.reach))
        return found if found and found.hypotheses.issubset(self.context.assumptions) else None

    def _inside(self, term: Term) -> Theorem | None:
        """The arguments of a user's function stay as written, so that the facts about it fit."""
        if (is_opaque(term) and term.op not in ARRAYS | OF_ARRAYS) or term.op == "grad":
            return None
        if term.op == "eq" and term.args[0].sort.kind == "seq":
            return None
        steps = {
            place: step
            for place, arg in enumerate(term.args)
            if arg.op not in BINDERS and (step := self.of(arg))
        }
        return replace_arguments(term, steps) if steps else None

    def _step(self, term: Term) -> Theorem | None:
        if (given := self.equations.get(normal(term))) is not None:
            return logic.restate(given, eq(term, given.formula.args[1]))
        context = self.context
        if self.reach is Reach.COORDINATES and term.op in _AS_SUMS:
            dimension = length(context, term.args[0])
            if found := by_law(context, _as_sum, term.op, dimension, *term.args):
                return found
        if term.op == "norm":
            return kernel.unfold(term)
        if term.op in ("mul", "pow") and (squared := _squared_norm(context, term)) is not None:
            return squared
        if term.op == "len" and (stated := _stated_length(context, term)) is not None:
            return stated
        if is_built(term) or term.op == "len":
            roles = (Role.ALGEBRA, Role.PLAIN) if term.op == "len" else (Role.ALGEBRA,)
            for use in context.work.index.uses(term, *roles):
                if self._may_use(use):
                    context.work.budget.spend(len(self._done) % 4 == 0)
                    for binding in matches(use.trigger, term, Binding()):
                        if found := applied(context, use.rule, binding):
                            return _as_step(context, found, term)
        return _implied_length(context, term) if term.op == "len" else None

    def _may_use(self, use: Use) -> bool:
        if use.claim.op != "eq" or use.claim.args[0] is not use.trigger:
            return False
        if self.reach is Reach.LINEAR:
            return "matrix_vector" not in operators(use.trigger)
        return self.reach >= Reach.SUMS or use.claim.args[1].op not in LINEAR

    def _rearranged(self, term: Term) -> Theorem | None:
        """For a term whose parts are in normal form."""
        if term.op in (words.PRODUCT, words.ACTION) and "matrix_inverse" in operators(term):
            return words.cancelled(partial(by_law, self.context), term)
        if term.op == "trace" and term.args[0].op == words.PRODUCT:
            return self._cycled(term)
        return self._turned(term) if term.op == "dot" else None

    def _cycled(self, trace: Term) -> Theorem | None:
        """One turn of the product or its transpose, on the way to the least such word."""
        context, product = self.context, trace.args[0]
        factors = words.word(product)
        if (least := words.least_rank(factors)) < words.rank(factors):
            return by_law(context, _cyclic, *product.args, length(context, product.args[2]))
        widths = (length(context, each) for each in (*factors[1:], factors[0]))
        turned = [self.value(op("transpose", *each)) for each in zip(widths, factors, strict=True)]
        if words.least_rank(turned[::-1]) >= least:
            return None
        law = by_law(context, _same_trace, product.args[0], product)
        inside = law and self._inside(law.formula.args[0])
        return law and inside and logic.transitive(logic.symmetric(law), inside)

    def _turned(self, product: Term) -> Theorem | None:
        """The equations take apart the left vector, so the right one gets its turn there.

        Of `dot(x, A*y)` and `dot(y, transpose(A)*x)`, the normal form is the same one.
        """
        left, right = product.args
        if not is_built(product) and _rank(product) <= _rank(op("dot", right, left)):
            return None
        turned = by_law(self.context, _symmetric, left, right)
        while turned and (step := self._settled(turned.formula.args[1])):
            turned = logic.transitive(turned, step)
        if turned is None:
            return None
        other = turned.formula.args[1]
        return None if other.op == "dot" and _rank(product) <= _rank(other) else turned

    def _settled(self, product: Term) -> Theorem | None:
        return self._step(product) or self._inside(product) if product.op == "dot" else None


def _as_step(context: Context, found: Theorem, term: Term) -> Theorem:
    """The conjunct that has the term on its left. An inverse on its right may need another."""
    claims = flattened("and", found.formula)
    for claim in (claim for claim in claims if claim.op == "invertible"):
        context.remember(logic.restate(found, claim))
    equations = (claim.args for claim in claims if claim.op == "eq")
    value = next(right for left, right in equations if normal(left) is normal(term))
    return logic.restate(found, eq(term, value))


def _squared_norm(context: Context, product: Term) -> Theorem | None:
    """|- the product = the same with `dot(x, x)` for two of its factors `norm(x)`."""
    factors = [each for part in flattened("mul", product) for each in _repeated(part)]
    twice = next((f for f in factors if f.op == "norm" and factors.count(f) > 1), None)
    if twice is None or (square := by_law(context, _square, twice.args[0])) is None:
        return None
    factors.remove(twice)
    factors[factors.index(twice)] = hole = var("hole'", REAL)
    found = logic.congruent(square, scope(hole, mul(*factors)))
    return logic.restate(found, eq(product, found.formula.args[1]))


def _repeated(factor: Term) -> list[Term]:
    is_power = factor.op == "pow" and is_ring(factor) and 0 < factor.args[1].data <= _MOST_FACTORS
    if not is_power or "norm" not in operators(factor) or factor.args[0].op == "add":
        return [factor]
    return [*flattened("mul", factor.args[0])] * int(factor.args[1].data.p)


def _as_sum(name: str, dimension: Term, *arrays: Term) -> Term:
    i = var("i", REAL)
    summand = _AS_SUMS[name](i, *(op("item", each, i) for each in arrays))
    return eq(op(name, *arrays), op("sum", 1, dimension, fun(i, summand)))


def _square(x: Term) -> Term:
    return eq(op("pow", op("norm", x), 2), op("dot", x, x))


def _rank(product: Term) -> tuple[int, ...]:
    return size(normal(product)), *(normal(vector).digest for vector in product.args)


def _symmetric(x: Term, y: Term) -> Term:
    return eq(op("dot", x, y), op("dot", y, x))


def _cyclic(rows: Term, first: Term, rest: Term, columns: Term) -> Term:
    one, other = op(words.PRODUCT, rows, first, rest), op(words.PRODUCT, columns, rest, first)
    return eq(op("trace", one), op("trace", other))


def _same_trace(rows: Term, matrix: Term) -> Term:
    return eq(op("trace", op("transpose", rows, matrix)), op("trace", matrix))


def _stated_length(context: Context, count: Term) -> Theorem | None:
    for fact in (each for each in context.facts if is_length(each.formula)):
        left, right = fact.formula.args
        if normal(left) is normal(count) is not normal(right):
            return logic.restate(fact, eq(count, right))
    return None


def _implied_length(context: Context, count: Term) -> Theorem | None:
    """By the type of a function or a set, or by induction for a recursion."""
    for rule, claim in sorted(_length_rules(context), key=lambda p: not p[1].args[0].args[0].args):
        binding = match(claim.args[0], count, Binding())
        if binding and (found := applied(context.without(rule), rule, binding)):
            return logic.restate(found, eq(count, binding.fill(claim.args[1])))
    head, arguments = spine(count.args[0])
    if head.op != "rec" or len(arguments) != 1:
        return None
    general = context.once(("length", head), partial(_length_throughout, context, head), None)
    counted = general and context.prove(is_nat(arguments[0]))
    return general and counted and logic.use(general, arguments[0], counted)


def _length_rules(context: Context) -> Iterator[tuple[Rule, Term]]:
    for rule in context.rules:
        for claim in conjuncts(rule.conclusion) if rule.source is Source.LOCAL else ():
            if is_length(claim):
                yield rule, claim


def _length_throughout(context: Context, recursion: Term) -> Theorem | None:
    """|- that each value of the recursion is as long as the first."""
    n = context.fresh(REAL)
    claim = scope(n, eq(op("len", recursion(n)), length(context, recursion.args[0])))
    inner = context.fixing(n).assuming(is_nat(n)).assuming(previous(claim, n))
    first, later = logic.split(kernel.axiom("recursion", recursion))
    hole, cases = var("hole'", first.formula.args[0].sort), []
    place = scope(hole, eq(op("len", hole), claim(n).args[1]))
    for case, equation in (
        (eq(n, 0), first),
        (op("not", eq(n, 0)), kernel.specialise(later, n - 1)),
    ):
        here = inner.assuming(case)
        if equation is not first:
            started, counted = here.prove(previous(claim, n).args[0]), here.prove(is_nat(n - 1))
            if started is None or counted is None:
                return None
            here = here.knowing(kernel.apply(kernel.assume(previous(claim, n)), started))
            equation = kernel.apply(equation, counted)
        if (fits := _premise(here, place(equation.formula.args[1]))) is None:
            return None
        fits = kernel.rewrite(logic.symmetric(equation), place, fits)
        if equation is first:
            fits = kernel.rewrite(logic.symmetric(kernel.assume(case)), claim, fits)
        cases.append(logic.restate(fits, claim(n)))
    return by_induction(claim, n, logic.by_cases(eq(n, 0), *cases))
