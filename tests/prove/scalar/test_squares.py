"""Goals that need a sum of squares. Each has a twin that is false, most of them only just."""

import pytest
from scalar_goals import goal

from whp.prove.scalar import Effort, squares, strategy

POSITIVE, NONNEGATIVE = "a > 0; b > 0; c > 0", "a >= 0; b >= 0; c >= 0"
# A text with a hole, what makes it true, and what makes it false
TWINS = {
    "no constraint": ("a^4 + b^4 + c^4 + d^4 >= {} * a*b*c*d", "4", "4.001"),
    "not strictly": ("a^4 + b^4 + c^4 {} a*b*c * (a + b + c)", ">=", ">"),
    "a multiplier": ("x^4 * y^2 + x^2 * y^4 + 1 >= {} * x^2 * y^2", "3", "3.0001"),
    "a multiplier that may be 0": (
        "a >= 0; b >= 0; {} |- a*(a-b)*(a-c) + b*(b-a)*(b-c) + c*(c-a)*(c-b) >= 0",
        "c >= 0",
        "c >= -1",
    ),
    "quotients": (POSITIVE + " |- a/(b+c) + b/(a+c) + c/(a+b) >= {}", "3/2", "1.5001"),
    "a linear equation": (
        NONNEGATIVE + "; a+b+c = 1 |- a*b + b*c + c*a - 2*a*b*c <= {}",
        "7/27",
        "0.259",
    ),
    "a curved equation": (POSITIVE + "; a*b*c = 1 |- a + b + c >= {}", "3", "3.001"),
    "a curved inequality": ("x^2 + y^2 <= 1 |- 3*x + 4*y <= {}", "5", "4.9999"),
    "cube roots": (POSITIVE + " |- (a*b*c)^(1/3) <= (a + b + c) / {}", "3", "3.001"),
    "roots of sums": (
        "0 <= x <= 1; 0 <= y <= 1 |- {} * (x - y)^2 <= 1 - (sqrt(x*y) + sqrt((1-x) * (1-y)))^2",
        "1",
        "1.01",
    ),
}


@pytest.mark.parametrize("kind", TWINS)
def test_proved(kind):
    text, true, _ = TWINS[kind]
    assert goal(text.format(true)).attempt(Effort.FULL)


@pytest.mark.parametrize("kind", TWINS)
def test_the_twin_is_not_proved_even_if_sampling_finds_no_fault(kind, monkeypatch):
    monkeypatch.setattr(strategy, "seems_false", lambda *_: False)
    monkeypatch.setattr(squares, "has_solution", lambda *_: False)
    text, _, false = TWINS[kind]
    assert goal(text.format(false)).attempt(Effort.FULL) is None


def test_numbers_beyond_floats_are_no_error():
    assert goal("a^4 + b^4 + c^4 + d^4 >= 10^400 * a*b*c*d").attempt(Effort.FULL) is None
