"""Reading a term by its atoms, the parts that arithmetic alone says nothing about.

In `2*E[x ~ D](f(x)) + sqrt(g(y))` the ring's atoms are the mean and the root. The mean and `g(y)`
are *opaque*: the solvers know only the facts that mention them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from functools import cache

from flint import fmpq

from whp.kernel.ring import Monomial, normal, polynomial, to_term
from whp.terms.build import ZERO, mul
from whp.terms.definitions import DEFINITIONS
from whp.terms.linear import MATRIX, VECTOR
from whp.terms.operators import BINDERS
from whp.terms.sorts import BOOL, REAL, fn
from whp.terms.term import Term, fresh, number, scope

RING = frozenset({"add", "mul", "inv", "num"})
CONNECTIVES = frozenset({"true", "false", "not", "and", "or", "implies", "eq", "le", "lt", "if"})
# Those that the solvers know. A function that is not here is opaque, and lemmas describe it.
FUNCTIONS = frozenset(
    "pow sqrt exp ln log2 cosh sinh tanh sin cos atan pi kl abs min max floor ceil whole".split()  # noqa: SIM905
)
_SCALAR = RING | CONNECTIVES | FUNCTIONS | {"var"}
# For each linear operator, the formula that says that it has a value. A finite sum always has.
EXISTENCE = {
    "mean": "integrable",
    "total": "summable",
    "sum_from": "summable_from",
    "integral_on_line": "integrable_on_line",
}
LINEAR = frozenset({"sum", *EXISTENCE})
SUMS = frozenset({"sum", "total"})
STRUCTURED = frozenset({"forall", "whp", "integrable_on", *EXISTENCE.values()})
_OF_VECTORS = (MATRIX, fn(VECTOR, REAL), fn(VECTOR, BOOL))
# The operators that make a vector or a matrix, and those that take one apart.
ARRAYS = frozenset(
    name for name, (_, body) in DEFINITIONS.items() if body.sort.kind == "seq" and name != "prefix"
)
OF_ARRAYS = frozenset({"len", "item", "dot", "trace", "real_grad"})
# A fact that one of these holds is used through its definition and the lemmas that assume it.
PROPERTIES = frozenset(
    name
    for name, (parameters, body) in DEFINITIONS.items()
    if body.sort is BOOL
    and (name.startswith("real_") or any(x.sort in _OF_VECTORS for x in parameters))
) | {"subgaussian"}
INDEPENDENCE = frozenset({"independent", "mutually_independent"})
UNFOLDED_PROPERTIES = PROPERTIES - {"differentiable_at", "real_differentiable_at", "invertible"}
RATIONAL_SUPS = ("rational_sup", "real_rational_sup")
NORMS = frozenset({"norm", "sum_norm", "max_norm"})
GEOMETRY = NORMS | {"plus", "dot", "nearest", "real_nearest"}


def _walk(term: Term, passes_binders: bool) -> Iterable[Term]:
    found: dict[Term, None] = {}
    pending = [term]
    while pending:
        part = pending.pop()
        if part not in found and (passes_binders or part.op not in BINDERS):
            found[part] = None
            pending += reversed(part.args)
    return found


@cache
def parts(term: Term) -> tuple[Term, ...]:
    """The subterms that are data and under no binder, outer ones first."""
    return tuple(part for part in _walk(term, False) if part.sort.is_data)


@cache
def closed_parts(term: Term) -> tuple[Term, ...]:
    """The same, with those under a binder that do not mention its variable."""
    return tuple(part for part in _walk(term, True) if part.sort.is_data and not part.depth)


@cache
def subterms(term: Term) -> frozenset[Term]:
    """At any depth, also under binders."""
    return frozenset(_walk(term, True))


@cache
def operators(term: Term) -> frozenset[str]:
    """All that occur in it, also under binders."""
    return frozenset({term.op}).union(*map(operators, term.args))


def is_opaque(term: Term) -> bool:
    return term.op not in _SCALAR


def is_built(term: Term) -> bool:
    """Whether it makes a vector or a matrix, or takes apart one that is made so."""
    if term.op in ARRAYS or term.op == "real_grad":
        return True
    return term.op in OF_ARRAYS and any(
        arg.sort.kind == "seq" and (arg.op == "if" or is_built(arg)) for arg in term.args
    )


@cache
def relations(formula: Term) -> frozenset[str]:
    """How it relates random variables: by independence, or by giving the law (`image`) of one."""
    if formula.op in ("forall", "scope", "implies", "and"):
        parts = formula.args if formula.op == "and" else formula.args[-1:]
        return frozenset().union(*map(relations, parts))
    if formula.op == "eq" and any(side.op == "image" for side in formula.args):
        return frozenset({"image"})
    return INDEPENDENCE & {formula.op}


def is_length(formula: Term) -> bool:
    """Whether it is an equation that gives the length of a sequence."""
    return formula.op == "eq" and formula.args[0].op == "len"


def is_dimension(formula: Term) -> bool:
    """Whether it gives a length a name, as the type `real^d` does."""
    return is_length(formula) and formula.args[1].op == "var"


def binds(term: Term) -> bool:
    """Whether it is a number taken over a function, such as a mean, a product or a `sup`."""
    is_over = bool(term.args) and not term.args[-1].sort.is_data
    return is_over and term.sort is REAL


@cache
def opaque_parts(term: Term) -> tuple[Term, ...]:
    """Function values, means, sums, quantified formulas and the like."""
    return tuple(filter(is_opaque, parts(term)))


@cache
def opaque_forms(term: Term) -> frozenset[Term]:
    return frozenset(map(normal, opaque_parts(term)))


def distinct(terms: Iterable[Term]) -> list[Term]:
    """The first term of each normal form."""
    first: dict[Term, Term] = {}
    for term in terms:
        first.setdefault(normal(term), term)
    return list(first.values())


@cache
def size(term: Term) -> int:
    return 1 + sum(map(size, term.args))


def is_quantified(formula: Term) -> bool:
    """Whether proving it may take more than reasoning about its atoms."""
    return any(part.op in STRUCTURED for part in opaque_parts(formula))


@cache
def flattened(name: str, term: Term) -> tuple[Term, ...]:
    """The summands (`add`) or the factors (`mul`) of a term, without regard to brackets."""
    if term.op != name:
        return (term,)
    return tuple(part for arg in term.args for part in flattened(name, arg))


def is_ring(term: Term) -> bool:
    """Whether the normal form sees through its outermost operator."""
    if term.op == "pow":
        power = term.args[1]
        return power.op == "num" and power.data.q == 1 and power.data >= 0
    return term.op in RING and (term.op != "inv" or normal(term).op == "num")


@cache
def ring_atoms(term: Term) -> tuple[Term, ...]:
    """The atoms of its polynomial, as they are written."""
    if not is_ring(term):
        return (term,)
    return tuple(dict.fromkeys(atom for arg in term.args for atom in ring_atoms(arg)))


def by_moving_part(term: Term, points: Set[Term]) -> dict[Term, Term]:
    """The coefficient of each product of atoms that depend on the points, and that of 1."""
    grouped: dict[Monomial, dict[Monomial, fmpq]] = {}
    for monomial, weight in polynomial(term).items():
        moving = tuple(atom for atom in monomial if not points.isdisjoint(atom.free))
        grouped.setdefault(moving, {})[tuple(a for a in monomial if a not in moving)] = weight
    return {mul(*moving): to_term(rest) for moving, rest in grouped.items()}


def quotient(term: Term, divisor: Term) -> Term | None:
    """The polynomial that gives the term when multiplied by the divisor, if there is one."""
    if not polynomial(divisor):
        return None
    found, (lead, scale) = ZERO, _leading(divisor)
    while polynomial(rest := term - found * divisor):
        monomial, weight = _leading(rest)
        if not lead <= monomial:
            return None
        found = normal(found + mul(number(weight / scale), *(monomial - lead).elements()))
    return found


def _leading(term: Term) -> tuple[Counter[Term], fmpq]:
    terms = polynomial(term)
    highest = max(terms, key=lambda m: (len(m), [atom.digest for atom in m]))
    return Counter(highest), terms[highest]


def square_root(term: Term) -> Term | None:
    """Of a monomial that is a square."""
    if len(polynomial(term)) != 1:
        return None
    ((monomial, weight),) = polynomial(term).items()
    root = mul(number(fmpq(abs(weight.p).isqrt(), weight.q.isqrt())), *monomial[::2])
    return root if normal(root * root) is normal(term) else None


def replaced(term: Term, new: Mapping[Term, Term]) -> Term:
    """With new terms for some of its parts, however these are spelt. Outer parts go first."""
    heads, spelt = {old.op for old in new}, {normal(old): value for old, value in new.items()}

    @cache
    def walk(part: Term) -> Term:
        if part.op in heads and not part.depth and normal(part) in spelt:
            return spelt[normal(part)]
        if heads.isdisjoint(operators(part)):
            return part
        return part.with_args(tuple(map(walk, part.args)))

    return walk(term)


def halves(term: Term) -> tuple[Term, Term]:
    return Term("fst", (term,)), Term("snd", (term,))


def components(term: Term, whole: Term) -> list[tuple[Term, Term]]:
    """The parts of a pair that is written out, each with the same part of `whole`."""
    if term.op != "pair":
        return [(term, whole)]
    both = zip(term.args, halves(whole), strict=True)
    return [each for mine, theirs in both for each in components(mine, theirs)]


def around(term: Term, part: Term) -> Term:
    """The term as a scope, with a hole wherever the part occurs."""
    hole = fresh("hole", part.sort, term)
    return scope(hole, replaced(term, {part: hole}))


def spine(term: Term) -> tuple[Term, list[Term]]:
    """`f(a, b)` as `f` and `[a, b]`."""
    arguments: list[Term] = []
    while term.op == "apply":
        term, arguments = term.args[0], [term.args[1], *arguments]
    return term, arguments


def indexed(term: Term) -> tuple[Term, list[Term]]:
    """`f(a, b)` or `f[a][b]`, as `f` and `[a, b]`."""
    indices: list[Term] = []
    while term.op in ("apply", "item"):
        term, indices = term.args[0], [term.args[1], *indices]
    return term, indices


def is_mirror(one: Term, other: Term) -> bool:
    """Whether they differ only in the order of their indices."""
    (f, mine), (g, theirs) = indexed(one), indexed(other)
    return f is g and mine != theirs and Counter(mine) == Counter(theirs)


def has_nested_sums(term: Term) -> bool:
    sums = (atom for atom in opaque_parts(term) if atom.op in SUMS)
    return any(operators(atom.args[-1]) & SUMS for atom in sums)
