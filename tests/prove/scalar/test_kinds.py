"""Steps about counts, whole numbers and sums of logarithms, each with a false twin."""

import pytest
from scalar_goals import goal

from whp.prove.scalar import Effort, strategy

# A text with a hole, what makes it true, and what makes it false
TWINS = [
    ("x^(n + {}) = x^n * x^m", "m", "m + 1"),
    ("(x^{0})^m = x^({0} * m)", "n", "(1/2)"),
    ("(x * y)^n = x^n * {}", "y^n", "abs(y)^n"),
    ("(-1)^(2 * n + 1) = {}", "-1", "1"),
    ("factorial(n + 2) / factorial(n) = (n + 1) * (n + {})", "2", "1"),
    ("m < n |- factorial(m) {} factorial(n)", "<=", "<"),
    ("n >= 2 |- binomial(n, 2) = n * (n {} 1) / 2", "-", "+"),
    ("binomial(n + 1, m + 1) = binomial(n, m) + binomial({}, m + 1)", "n", "n + 1"),
    ("binomial(10, 3) = {}", "120", "121"),
    ("n >= 1; m >= 1 |- ceil({0} / m) <= ({0} + m - 1) / m", "n", "x"),
    ("floor(x + {}) + floor(x) = floor(2 * x)", "1/2", "1/3"),
    ("n * m = {} |- n = 1", "1", "2"),
    ("a > 0; x >= {} * e * a |- (e * a / x)^x <= 2^(-x)", "2", "1.9"),
    ("2^n <= x |- sqrt(2)^(n + 1) <= {} * sqrt(x)", "1.42", "1.41"),
    (
        "a > 0; b > 0; x > 0; y > 0 |- (a+b) * ln((a+b) / (x+y)) {} a * ln(a/x) + b * ln(b/y)",
        "<=",
        "<",
    ),
]


@pytest.mark.parametrize(("text", "true", "false"), TWINS)
def test_only_the_true_twin_is_proved(text, true, false, monkeypatch):
    assert goal(text.format(true)).attempt(Effort.FULL)
    monkeypatch.setattr(strategy, "seems_false", lambda *_: False)
    assert goal(text.format(false)).attempt(Effort.NORMAL) is None
