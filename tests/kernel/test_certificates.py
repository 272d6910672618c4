"""Each kind of certificate: what it shows, and the near misses that it must not."""

from fractions import Fraction
from itertools import product

import pytest
from finite_worlds import World
from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from whp.kernel.balls import Undecided, decide
from whp.kernel.certificates import Ball, Cases, Clash, Combine, KernelError, Product, Split, check
from whp.terms.build import (
    FALSE,
    ONE,
    TRUE,
    and_,
    eq,
    if_,
    implies,
    le,
    lt,
    not_,
    op,
    or_,
    variables,
    whole,
)
from whp.terms.sorts import BOOL, REAL, TermError, space
from whp.terms.term import Term, bound, number

x, y = variables("x y")
A, B = variables("A B", BOOL)
UNIT = [le(0, x), le(x, 1)]
BOX = ((x, fmpq(0), fmpq(1)),)


def adding(*facts):
    return Combine(tuple(Product(fmpq(1), (fact,)) for fact in facts))


def split(fact, *formulas):
    return Split(fact, tuple(map(Clash, formulas)))


def on_the_unit_box(fact):
    return [*UNIT, fact], Ball(fact, BOX)


def at_no_box(fact, bits=64):
    return [fact], Ball(fact, (), bits)


ACCEPTED = {
    "false": ([FALSE], Clash(FALSE)),
    "not true": ([not_(TRUE)], Clash(FALSE)),
    "a clash in normal form": ([le(x + y, 0), not_(le(y + x, 0))], Clash(le(x + y, 0))),
    "a conjunct": ([and_(A, and_(B, not_(A)))], Clash(A)),
    "a denied disjunction": ([not_(or_(A, B)), B], Clash(B)),
    "a denied implication": ([not_(implies(A, B)), not_(A)], Clash(A)),
    "a double negation": ([not_(not_(A)), not_(A)], Clash(A)),
    "cases": (
        [or_(B, not_(A)), or_(B, A), not_(B)],
        Cases(A, split(or_(B, not_(A)), B, A), split(or_(B, A), B, A)),
    ),
    "or": ([or_(A, B), not_(A), not_(B)], split(or_(A, B), A, B)),
    "not and": ([not_(and_(A, B)), A, B], split(not_(and_(A, B)), A, B)),
    "implies": ([implies(A, B), A, not_(B)], split(implies(A, B), A, B)),
    "iff": ([eq(A, B), A, not_(B)], split(eq(A, B), B, A)),
    "not iff": ([not_(eq(A, B)), A, B], split(not_(eq(A, B)), B, A)),
    "if": ([if_(A, B, FALSE), not_(B)], split(if_(A, B, FALSE), B, FALSE)),
    "not if": ([not_(if_(A, B, TRUE)), B], split(not_(if_(A, B, TRUE)), B, FALSE)),
    "unequal": (
        [not_(eq(x, y)), le(x, y), le(y, x)],
        Split(not_(eq(x, y)), (adding(lt(x, y), le(y, x)), adding(lt(y, x), le(x, y)))),
    ),
    "a negative sum": ([le(1, x), le(x, 0)], adding(le(1, x), le(x, 0))),
    "a strict zero": ([not_(le(x, y)), not_(lt(y, x))], adding(not_(le(x, y)), not_(lt(y, x)))),
    "a square": (
        [lt(x * x + y * y, x * y * 2)],
        Combine((Product(fmpq(1), (lt(x * x + y * y, x * y * 2),)), Product(fmpq(1), (), x - y))),
    ),
    "a product": (
        [lt(0, x), lt(0, y), le(x * y * 2, 0)],
        Combine((Product(fmpq(2), (lt(0, x), lt(0, y))), Product(fmpq(1), (le(x * y * 2, 0),)))),
    ),
    "an equation": (
        [eq(x, 0), le(1, x * y)],
        Combine((Product(fmpq(1), (le(1, x * y),)),), ((y, eq(x, 0)),)),
    ),
    "a box": on_the_unit_box(le(3, op("exp", x))),
    "a power on a box": on_the_unit_box(eq(op("pow", x, 2), 2)),
    "a denial on a box": on_the_unit_box(not_(lt(op("ln", x + 2), 2))),
    "a constant": at_no_box(lt(op("pi"), 3)),
    "an exact tie": at_no_box(lt(op("floor", op("pi")), 3)),
    "wholeness": at_no_box(whole(op("exp", 1))),
    "many bits": at_no_box(le(op("exp", op("exp", -100)), 1), 256),
}

REFUSED = {
    "no certificate": ([FALSE], None),
    "a bare tuple": ([FALSE], (FALSE,)),
    "half a clash": ([A], Clash(A)),
    "a clash with true": ([], Clash(TRUE)),
    "an unknown false": ([A], Clash(FALSE)),
    "a disjunct": ([or_(A, B), not_(A)], Clash(A)),
    "a denied conjunct": ([not_(and_(A, B)), A], Clash(A)),
    "one case": ([not_(A)], Cases(A, Clash(A), Clash(A))),
    "the other case": ([A], Cases(A, Clash(A), Clash(A))),
    "cases on a number": ([FALSE], Cases(x, Clash(FALSE), Clash(FALSE))),
    "cases on a loose variable": ([FALSE], Cases(bound(0, BOOL), Clash(FALSE), Clash(FALSE))),
    "an unknown split": ([not_(A), not_(B)], split(or_(A, B), A, B)),
    "a missing branch": ([or_(A, B), not_(A)], split(or_(A, B), A)),
    "no branch": ([A], split(A)),
    "a fact from another branch": ([or_(A, not_(A))], split(or_(A, not_(A)), A, A)),
    "a converse": ([implies(A, B), not_(A), B], split(implies(A, B), A, B)),
    "ordering points": (
        [FALSE, not_(eq(*variables("u v", space("X"))))],
        split(not_(eq(*variables("u v", space("X")))), FALSE, FALSE),
    ),
    "an empty sum": ([], Combine(())),
    "a positive sum": (UNIT, adding(*UNIT)),
    "a zero that is not strict": ([le(x, y), le(y, x)], adding(le(x, y), le(y, x))),
    "a denied strict inequality": ([not_(lt(x, x))], adding(not_(lt(x, x)))),
    "a sum that is not constant": ([le(1, x)], adding(le(1, x))),
    "an unknown inequality": ([le(1, x)], adding(le(1, x), le(x, 0))),
    "a negative weight": ([], Combine((Product(fmpq(-1), ()),))),
    "a zero weight": ([], Combine((Product(fmpq(0), ()),))),
    "a float weight": ([le(1, 0)], Combine((Product(1.0, (le(1, 0),)),))),
    "a strict fact times a square": ([lt(0, x)], Combine((Product(fmpq(1), (lt(0, x),), y - y),))),
    "a strict fact times a weak one": (
        [lt(0, x), le(y, y)],
        Combine((Product(fmpq(1), (lt(0, x), le(y, y))),)),
    ),
    "a multiple of an inequality": ([le(0, 1)], Combine((), ((-ONE, le(0, 1)),))),
    "a multiple of a disequation": ([not_(eq(0, 1))], Combine((), ((-ONE, not_(eq(0, 1))),))),
    "a loose multiplier": ([eq(0, 0)], Combine((), ((bound(0, REAL), eq(0, 0)),))),
    "cancelling a quotient": ([lt(x / x, 1)], adding(lt(x / x, 1))),
    "an unknown fact on a box": (UNIT, Ball(le(3, x), BOX)),
    "a box with no lower end": ([le(x, 1), le(x, -1)], Ball(le(x, -1), BOX)),
    "a box with no upper end": ([le(0, x), le(3, x)], Ball(le(3, x), BOX)),
    "a box of floats": ([*UNIT, le(3, x)], Ball(le(3, x), ((x, 0.0, 1.0),))),
    "a variable outside the box": on_the_unit_box(le(3, y)),
    "a fact that holds on the box": on_the_unit_box(le(x, 3)),
    "a fact that holds at an end": on_the_unit_box(le(1, x)),
    "a floor that jumps at an end": on_the_unit_box(eq(op("floor", x), 1)),
    "a branch taken at an end": on_the_unit_box(eq(if_(lt(0, x), 0, 5), 5)),
    "a pole in the box": on_the_unit_box(lt(op("inv", x), 0)),
    "a logarithm of zero": at_no_box(lt(1, op("ln", 0))),
    "a logarithm of a negative number": at_no_box(eq(op("ln", -1), 7)),
    "an exact tie that holds": at_no_box(le(op("floor", op("pi")), 3)),
    "an inexact tie": at_no_box(le(op("ln", 6), op("ln", 2) + op("ln", 3))),
    "a denied inexact tie": at_no_box(not_(lt(op("ln", 6), op("ln", 2) + op("ln", 3)))),
    "too few bits": at_no_box(le(op("exp", op("exp", -100)), 1)),
    "no bits": at_no_box(lt(1, 0), 0),
    "endless bits": at_no_box(lt(1, 0), 10**12),
    "a ball about a formula": at_no_box(eq(TRUE, FALSE)),
}


@pytest.mark.parametrize("name", ACCEPTED)
def test_it_accepts_and_needs_every_formula(name):
    formulas, certificate = ACCEPTED[name]
    check(formulas, certificate)
    for k in range(len(formulas)):
        with pytest.raises(KernelError):
            check(formulas[:k] + formulas[k + 1 :], certificate)


@pytest.mark.parametrize("name", REFUSED)
def test_it_refuses(name):
    with pytest.raises((KernelError, TermError)):
        check(*REFUSED[name])


@pytest.mark.parametrize("formula", [eq(0, x), lt(0, x), le(x, 0)], ids=repr)
def test_a_ball_that_ends_at_zero_decides_only_the_weak_side(formula):
    ball = arb(0, 1).nonnegative_part()
    assert decide(le(0, x), {x: ball})
    assert not decide(lt(x, 0), {x: ball})
    with pytest.raises(Undecided):
        decide(formula, {x: ball})


def pieces(thing):
    """Every term, number and node inside a problem."""
    yield thing
    for part in (
        thing.args if isinstance(thing, Term) else thing if isinstance(thing, tuple) else ()
    ):
        yield from pieces(part)


def replaced(thing, old, new):
    if thing is old:
        return new
    if isinstance(thing, Term):
        return thing.with_args(tuple(replaced(part, old, new) for part in thing.args))
    if isinstance(thing, tuple):
        parts = [replaced(part, old, new) for part in thing]
        return tuple(parts) if type(thing) is tuple else type(thing)(*parts)
    return thing


def corruptions(piece):
    if isinstance(piece, Term) and piece.sort is BOOL:
        others = [not_(piece), TRUE, A, B, *(arg for arg in piece.args if arg.sort is BOOL)]
        if piece.op in ("le", "lt", "eq") and piece.args[0].sort is REAL:
            sides = (piece.args, piece.args[::-1])
            others += [op(name, *args) for name in ("le", "lt", "eq") for args in sides]
        return others
    if isinstance(piece, Term):
        return [-piece, piece + 1, piece - 3, number(0), x, y]
    if isinstance(piece, fmpq):
        return [-piece, piece * 2, piece - 1, fmpq(0)]
    if type(piece) is tuple and len(set(map(type, piece))) == 1:
        return [piece[1:], piece[:-1], piece[::-1], piece * 2]
    return [Clash(FALSE), Combine(())] if isinstance(piece, Cases | Split | Clash | Ball) else []


def has_a_model(formulas):
    world = World(0)
    numbers = [Fraction(k, 2) for k in range(-4, 5)]
    free = sorted({v for formula in formulas for v in formula.free}, key=repr)
    for values in product(*(numbers if v.sort is REAL else [False, True] for v in free)):
        world.values = dict(zip(free, values, strict=True))
        # Outside its domain a defined operator has the value of its body, not a random one.
        if all(map(world.value, formulas)) and "pow" not in world.undefined:
            return True
    return False


@settings(derandomize=True, database=None, deadline=None, max_examples=600)
@given(st.sampled_from(sorted(ACCEPTED.keys() - {"many bits"})), st.data())
def test_a_corrupted_certificate_never_refutes_formulas_that_can_hold(name, data):
    """A term is changed throughout, so that the certificate still cites what is known."""
    formulas, certificate = ACCEPTED[name]
    problem = (tuple(formulas), certificate)
    for _ in range(data.draw(st.integers(1, 2))):
        targets = [
            piece for piece in pieces(problem) if piece is not problem and corruptions(piece)
        ]
        old = data.draw(st.sampled_from(targets))
        problem = replaced(problem, old, data.draw(st.sampled_from(corruptions(old))))
    if has_a_model(problem[0]):
        with pytest.raises((KernelError, TermError, ValueError)):
            check(*problem)
