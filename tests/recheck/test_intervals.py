"""Each interval holds mpmath's value, and is narrow."""

from decimal import Decimal, Overflow
from fractions import Fraction

import mpmath
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from whp.recheck import limits
from whp.recheck.intervals import Arithmetic, Interval, Undecided, point

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=40)
FUNCTIONS = {name: getattr(mpmath, name) for name in ["exp", "ln", "sin", "cos", "atan", "floor"]}
FUNCTIONS["inv"] = lambda x: 1 / x
NUMBERS = st.builds(
    lambda digits, power: Decimal(f"{digits}e{power}"),
    st.integers(-9999, 9999),
    st.sampled_from([-40, -9, -4, -3, -3, -2, 0, 3]),
)
INTERVALS = st.tuples(NUMBERS, NUMBERS).map(lambda ends: Interval(*sorted(ends)))


@pytest.fixture(autouse=True)
def room():
    with limits.run(limits.MOST_BYTES), mpmath.workdps(200):
        yield


def real(number):
    return mpmath.mpf(str(number))


def holds(interval, value):
    slack = abs(value) * real("1e-190")  # for mpmath's own rounding
    return real(interval.low) - slack <= value <= real(interval.high) + slack


def outside_domain(name, interval):
    return interval.low <= 0 and (name == "ln" or (name == "inv" and interval.high >= 0))


@pytest.mark.parametrize("name", FUNCTIONS)
@SEEDED
@given(INTERVALS, st.integers(2, 30))
@example(Interval(Decimal(1), Decimal(2)), 20)
@example(Interval(Decimal(3), Decimal(5)), 20)
@example(Interval(Decimal(-1), Decimal(1)), 20)
def test_a_function_is_enclosed_all_over_an_interval(name, interval, digits):
    function = getattr(Arithmetic(digits), name)
    if outside_domain(name, interval):
        with pytest.raises(Undecided):
            function(interval)
        return
    result, (low, high) = function(interval), map(real, interval)
    turning = [(mpmath.ceil(low * 2 / mpmath.pi) + k) * mpmath.pi / 2 for k in range(4)]
    for x in [low, high, (low + high) / 2, *(x for x in turning if x <= high)]:
        assert holds(result, FUNCTIONS[name](x))


@pytest.mark.parametrize("name", FUNCTIONS)
@SEEDED
@given(NUMBERS.filter(bool), st.integers(20, 50))
def test_a_value_is_narrow(name, x, digits):
    x = abs(x) if name == "ln" else x
    result, value = getattr(Arithmetic(digits), name)(point(x)), FUNCTIONS[name](real(x))
    scale = max(abs(value), abs(real(x)) if name in ("sin", "cos") else 0)
    assert holds(result, value)
    assert real(result.high) - real(result.low) <= scale * real(f"1e{4 - digits}")


@SEEDED
@given(INTERVALS, INTERVALS, st.fractions(), st.integers(1, 8))
def test_arithmetic_rounds_outwards(a, b, number, digits):
    numbers = Arithmetic(digits)
    cases = [(numbers.number(number), number)]
    for x, y in [(Fraction(x), Fraction(y)) for x in a for y in b]:
        cases += [(numbers.add(a, b), x + y), (numbers.mul(a, b), x * y), (a.negated(), -x)]
    assert all(Fraction(low) <= value <= Fraction(high) for (low, high), value in cases)


@pytest.mark.parametrize(
    ("name", "x", "value"),
    [("exp", 0, 1), ("ln", 1, 0), ("sin", 0, 0), ("cos", 0, 1), ("atan", 0, 0)],
)
def test_what_is_exact_stays_exact(name, x, value):
    assert getattr(Arithmetic(30), name)(point(x)) == point(value)


def test_the_ends_of_the_range_of_numbers():
    low, high = Arithmetic(30).exp(point("-1e30"))
    assert low == 0 < high
    with pytest.raises(Overflow):
        Arithmetic(30).exp(point("1e30"))
    assert Arithmetic(30).sin(point("1e999999999")) == (-1, 1)
