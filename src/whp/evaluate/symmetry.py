"""When the order of a sample provably does not matter, as read off the form of a term."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from whp.terms.build import ONE, empty, in_range
from whp.terms.operators import BINDERS
from whp.terms.sorts import REAL
from whp.terms.term import Term, bound, fun, substitute, var

_ITEM = "S[i]"  # no variable of a statement has this name


@dataclass(frozen=True, slots=True)
class Loop:
    """A sum, product or `forall` over `i in 1..last`, whose body uses `i` only as `S[i]`.

    If `last` is the length of `S`, then the loop sees only how often each item occurs.
    """

    last: Term
    inside: int  # 1 if `last` stands under the loop's own binder, and otherwise 0
    sequence: int  # the de Bruijn index of `S`, outside that binder
    body: Term


@cache
def loop_of(term: Term) -> Loop | None:
    if term.op in ("sum", "prod") and term.args[0] is ONE and term.args[2].op == "fun":
        last, inside, body = term.args[1], 0, term.args[2].args[0]
    elif (parts := _over_whole_numbers(term)) is not None:
        (last, body), inside = parts, 1
    else:
        return None
    match list(_sequences_read(body, 0)):
        case [int(sequence)]:
            return Loop(last, inside, sequence, body)
    return None


def _over_whole_numbers(term: Term) -> tuple[Term, Term] | None:
    """The `last` and the body of `forall i in 1..last, body`. Both stand under the binder."""
    if term.op != "forall" or term.args[0].op != "scope" or term.args[0].of is not REAL:
        return None
    if (guarded := term.args[0].args[0]).op != "implies":
        return None
    guard, body = guarded.args
    if guard.op != "and" or guard.args[-1].op != "le":
        return None
    last = guard.args[-1].args[1]
    is_plain = guard is in_range(bound(0, REAL), 1, last) and not _mentions(last, 0)
    return (last, body) if is_plain else None


def _mentions(term: Term, index: int) -> bool:
    return any(_is_bound(x, index) for x in term.free)


def _is_bound(term: Term, index: int) -> bool:
    return term.op == "bound" and term.data == index


@cache
def _sequences_read(term: Term, index: int) -> frozenset[int | None]:
    """The outer sequences in which the variable picks an item, and None if it has another use."""
    if not _mentions(term, index):
        return frozenset()
    if term.op == "bound":
        return frozenset([None])
    if term.op == "item" and _is_bound(term.args[1], index):
        sequence = term.args[0]
        is_outer = sequence.op == "bound" and sequence.data > index
        return frozenset([sequence.data - index - 1 if is_outer else None])
    inner = index + (term.op in BINDERS)
    return frozenset().union(*(_sequences_read(arg, inner) for arg in term.args))


@cache
def lengths_for_symmetry(binder: Term) -> tuple[tuple[Term, int], ...] | None:
    """If these all equal the length of the bound sample, the body ignores its order.

    Each comes with the number of binders that it stands under, this one included, and it mentions
    none of them. None means that the order may matter.
    """
    ends = _ends_of_loops(binder.args[0], 0) if binder.op in BINDERS else None
    if ends is None:
        return None
    lengths = tuple((last, index + 1) for last, index in ends if not _is_length(last, index))
    is_fixed = not any(_mentions(last, i) for last, under in lengths for i in range(under))
    return lengths if is_fixed else None


@cache
def at_every_time(binder: Term) -> tuple[Term, Term] | None:
    """For `S => forall n in 1..last, A`, where `A` sees only the counts of the first `n` items.

    It gives `last` and `A`. Both stand under the two binders, and `last` mentions neither.
    """
    parts = _over_whole_numbers(binder.args[0]) if binder.op in BINDERS else None
    if parts is None or _mentions(parts[0], 1) or (ends := _ends_of_loops(parts[1], 1)) is None:
        return None
    return parts if all(_is_bound(last, index - 1) for last, index in ends) else None


def _ends_of_loops(body: Term, sample: int) -> list[tuple[Term, int]] | None:
    """The `last` of each loop over a bound sample, with the index that the sample has there.

    None if the sample has a use other than in a loop, or in `len`.
    """
    ends, seen, stack = [], set(), [(body, sample)]
    while stack:
        term, index = place = stack.pop()
        if place in seen or not _mentions(term, index) or _is_length(term, index):
            continue
        seen.add(place)
        if term.op == "bound":
            return None
        if (loop := loop_of(term)) is not None and loop.sequence == index:
            if any(x.data == _ITEM for x in loop.last.free):
                return None
            ends.append((loop.last, index + loop.inside))
            stack.append((_without_items(loop.body, 0), index + 1))
        else:
            stack += [(arg, index + (term.op in BINDERS)) for arg in term.args]
    return ends


def reads_history(x: Term) -> bool:
    return x.op == "var" and x.sort.kind == "fn" and x.sort.args[0].kind == "seq"


@cache
def forgetful(term: Term, functions: frozenset[Term]) -> Term:
    """The same term, if these functions of a sequence are constant."""
    constants = {
        f: fun(var(f"{f.data}'", f.sort.args[0]), f(empty(f.sort.args[0].args[0])))
        for f in functions
    }
    return substitute(term, constants)


def _is_length(term: Term, index: int) -> bool:
    return term.op == "len" and _is_bound(term.args[0], index)


@cache
def _without_items(term: Term, index: int) -> Term:
    """The body of a loop, with an unknown in place of each `S[i]`."""
    if not _mentions(term, index):
        return term
    if term.op == "item" and _is_bound(term.args[1], index):
        return var(_ITEM, term.sort)
    inner = index + (term.op in BINDERS)
    return term.with_args(tuple(_without_items(arg, inner) for arg in term.args))
