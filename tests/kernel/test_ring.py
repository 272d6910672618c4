"""The normal form keeps values, and identifies what the ring laws do and no more."""

from fractions import Fraction

import pytest
from finite_worlds import World
from flint import arb, fmpq
from hypothesis import assume, given, reject, settings
from hypothesis import strategies as st

from whp.kernel.balls import Undecided, enclose
from whp.kernel.ring import normal
from whp.terms.build import ONE, ZERO, forall, if_, le, op, variables, whole
from whp.terms.term import fun, number

x, y, i = variables("x y i")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def larger(terms):
    return st.one_of(
        st.builds(op, st.sampled_from(["add", "mul", "max"]), terms, terms),
        st.builds(op, st.sampled_from(["inv", "floor", "abs"]), terms),
        st.builds(lambda base, power: op("pow", base, power), terms, st.integers(-2, 3)),
        st.builds(lambda a, b: a - b, terms, terms),
        st.builds(lambda a, b: if_(le(a, b), a, ONE), terms, terms),
        st.builds(lambda body: op("sum", 1, 2, fun(i, body)), terms),
    )


TERMS = st.recursive(
    st.sampled_from([x, y, i, ZERO, ONE, number(-2), number(fmpq(2, 3))]), larger, max_leaves=8
)


@seeded
@given(TERMS, st.integers(0, 50))
def test_the_normal_form_has_the_same_value(term, seed):
    world = World(seed).fill([x, y, i])
    assert world.value(normal(term)) == world.value(term)


@seeded
@given(TERMS, TERMS)
def test_the_normal_form_is_stable_and_ignores_order(a, b):
    assert normal(normal(a)) is normal(a)
    assert normal(a * b + a) is normal(a * (b + 1)) is normal(a + b * a)


@seeded
@given(TERMS, st.integers(0, 50))
def test_a_ball_holds_the_value(term, seed):
    world = World(seed).fill([x, y, i])
    box = {v: arb(fmpq(*value.as_integer_ratio()), 0.25) for v, value in world.values.items()}
    try:
        ball = enclose(term, box)
    except Undecided:
        reject()
    value = Fraction(world.value(term))
    assume("pow" not in world.undefined)  # its definition fixes a value there
    assert ball.overlaps(arb(fmpq(*value.as_integer_ratio())))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (op("pow", x + y, 2), x * x + x * y * 2 + y * y),
        (x / 2 + x / (y - y + 2), x),
        (op("pow", 0, 0), ONE),
        (op("pow", -2, -3), number(fmpq(-1, 8))),
        (op("exp", -x) + op("exp", x * -2), op("exp", x * -2) + op("exp", -x)),
        (forall(i, le(i + x, 0), whole(i)), forall(i, le(x + i, y - y), whole(i))),
    ],
    ids=repr,
)
def test_equal_terms(left, right):
    assert normal(left) is normal(right)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (x / x, ONE),
        (op("inv", op("inv", x)), x),
        (op("inv", 0), ZERO),
        (op("pow", 0, -1), ZERO),
        (op("pow", x, -1) * x, ONE),
        (op("pow", op("pow", x, 2), number(fmpq(1, 2))), x),
        (fun(x, fun(y, x - y)), fun(y, fun(x, x - y))),
    ],
    ids=repr,
)
def test_terms_that_may_differ(left, right):
    assert normal(left) is not normal(right)


def test_a_huge_power_stays_an_atom():
    assert normal(op("pow", 10, op("pow", 10, 10))) is op("pow", 10, 10**10)
    assert normal(op("pow", x + 1, 1000)).op == "pow"
