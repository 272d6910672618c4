"""Nonlinear goals at the usual effort, and near misses that no effort may prove."""

import pytest
from scalar_goals import goal

from whp.prove.scalar import Effort

QUOTIENTS = [
    "x >= 0; a > 0 |- ind(x >= a) <= x / a",
    "x <= b; b > 0; 0 < d <= 1 |- x / (b / d) <= d",
    "0 <= x <= y; y >= 1 |- 0 <= x / y <= 1",
    "x != 0; y != 0 |- 1/x + 1/y = (x + y) / (x * y)",
    "x = 0 or x / x = 1",
    "x > 1 |- 1/(x^2 - 1) = (1/(x - 1) - 1/(x + 1)) / 2",
    "x < 0; y < z |- z / x < y / x",
    "n >= 1; a * n = b |- exp(a) = exp(b / n)",
    "x != 0 |- x^(-2) = 1 / (x * x)",
    "x * y = 0 |- x = 0 or y = 0",
]
PRODUCTS = [
    "0 <= c <= 1/m; m >= 2 |- min(b, 1) + (1 - min(b, 1)) * c <= (1 - 1/m) * b + 1/m",
    "abs(x) <= a; abs(y) <= b |- abs(x * y) <= a * b",
    "abs(x * y) = abs(x) * abs(y)",
    "ind(A and B) = ind(A) * ind(B)",
    "x <= floor(x * (n + 1)) / (n + 1) + 1 / (n + 1)",
    "0 <= x <= 1 |- 0 <= floor(x * (n + 1)) <= n + 1",
    "0 <= a <= b; 0 <= x <= y |- a * x <= b * y",
    "x^2 <= y^2; y >= 0 |- x <= y",
    "0 <= x <= 1; 0 <= y <= 1; 0 <= z <= 1 |- (1 - x) * (1 - y) * (1 - z) >= 1 - x - y - z",
    "0 <= d <= 1; a <= x <= b; a <= y <= b |- a <= d * x + (1 - d) * y <= b",
    "n^2 >= n",
    "floor(min(n, m) + ind(A) * abs(i)) = min(n, m) + ind(A) * abs(i)",
]
SQUARES = [
    "2 * x * y <= x^2 + y^2",
    "x^2 - x + 1 > 0",
    "x * y + y * z + z * x <= x^2 + y^2 + z^2",
    "(a * x + b * y)^2 <= (a^2 + b^2) * (x^2 + y^2)",
    "x^2 + y^2 <= 1 |- x * y <= 1/2",
    "x > 0 |- x + 1/x >= 2",
    "x >= 0; y >= 0 |- sqrt(x * y) <= (x + y) / 2",
    "sqrt(x^2) = abs(x)",
    "x >= 0; x <= y^2; y >= 0 |- sqrt(x) <= y",
    "x >= 1e20 |- sqrt(x + 1) - sqrt(x) = 1 / (sqrt(x + 1) + sqrt(x))",
    "sqrt(8) = 2 * sqrt(2)",
    "n >= 1; c > 0; 0 < d < 1; x = sqrt(2 * ln(1/d) / n) / c"
    " |- n * x * c^2 / 2 + ln(1/d) / x = c * sqrt(2 * n * ln(1/d))",
]
POWERS = [
    "0 <= x <= 1 |- (1 - x)^m <= exp(-x)^m",
    "x^(n + 1) = x^n * x",
    "n >= 1 |- x^n = x^(n - 1) * x",
    "n = 0 |- x^n = 1",
    "n >= 1 |- 0^n = 0",
    "0 <= x <= y |- x^n <= y^n",
    "x >= 0; y >= 0 |- (x * y)^n = x^n * y^n",
    "2^n >= 1 and floor(2^n) = 2^n",
    "0 < x <= y; 0 < b < 1 |- y^(b - 1) <= x^(b - 1)",
    "x > 0; a > 0; 0 < b < 1; d > 0; y = x^(b - 1); y <= 1/(a*b*d) |- x >= (a*b*d)^(1/(1 - b))",
    "x > 0; 0 < b < 1 |- (x^(b - 1))^(-1 / (1 - b)) = x",
    "x > 0; m >= 2; Phi(u, (x * (1/m))^(1/(1 - 1/m))) |- Phi(u, (x/m)^(m/(m - 1)))",
    "x >= 0 |- x^(1/2) = sqrt(x)",
    "8^(2/3) = 4",
    "x^(2 * n) >= 0 and (-1)^(2 * n) = 1",
    "abs(x) <= 1 |- abs(x^n) <= 1",
    "x != 1 |- (x^n - 1)/(x - 1) + x^n = (x^(n + 1) - 1)/(x - 1)",
]
LOGARITHMS = [
    "0 < d <= 1; m >= 1 |- (C ==> x <= ln(1/d)/m) <==> d <= (if C then exp(-m*x) else 1)",
    "0 < a <= 1; 0 < d <= 1; m >= 2"
    " |- ln(1/(a/m*d/m)^(1/(1 - 1/m)))/m = (ln(1/a) + ln(1/d) + 2*ln(m))/(m - 1)",
    "ln(6) <= ln(2) + ln(3) and log2(8) = 3",
    "x > 0; y > 0; x * y <= z |- ln(x) + ln(y) <= ln(z)",
    "x > 0; y > 0; ln(x) <= ln(y) |- x <= y",
    "exp(x) < 1 + x |- false",
    "0 < d < 1; ln(1/d) <= 0 |- false",
    "z > 0; y > 0 |- x - ln(y) - ln(z) <= exp(x) / (z * y) - 1",
    "z > 0; y >= 0 |- 0 <= y * (if y > 0 then exp(x) / (z * y) else 0) <= exp(x) / z",
    "a > 0; 0 < d < 1; exp(a * x) <= exp(n * a^2 / 2) / d |- x <= n * a / 2 + ln(1/d) / a",
    "cosh(x)^2 - sinh(x)^2 = 1 and cosh(x) >= 1 and abs(tanh(x)) < 1",
    "0 < x < 1 |- kl(x, x) = 0",
    "x != 0 |- exp(x) > 1 + x",
]
FALSE = [
    "x / x = 1",
    "x <= y |- x * z <= y * z",
    "0 <= x <= y |- 1 / y <= 1 / x",
    "sqrt(x^2) = x",
    "sqrt(x)^2 = x",
    "x * y > 0 |- ln(x * y) = ln(x) + ln(y)",
    "x >= 0 |- exp(ln(x)) = x",
    "x >= 0 |- x^(y + 1) = x^y * x",
    "0^n = 0",
    "x^n >= 0",
    "x <= 1 |- (1 - x)^m >= 1 - m * x + 1",
    "exp(x) > 1 + x",
    "x^2 - 2 * x + 1 > 0",
    "x^2 <= y^2 |- x <= y",
    "x^2 >= x",
]


@pytest.mark.parametrize("text", [*QUOTIENTS, *PRODUCTS, *SQUARES, *POWERS, *LOGARITHMS])
def test_proved(text):
    assert goal(text).attempt(Effort.NORMAL) is not None


@pytest.mark.parametrize("text", FALSE)
def test_not_proved(text):
    assert goal(text).attempt(Effort.FULL) is None
