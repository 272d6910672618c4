"""`whp eval --solve`, and the interval arithmetic that certifies it."""

import math
from contextlib import suppress
from decimal import Decimal

import pytest
from command_line import whp
from flint import fmpq

from whp.cli.common import new_loader
from whp.results.source import InputError
from whp.workbench.eval import read_problem, solving, sweep
from whp.workbench.eval.engine import Engine
from whp.workbench.eval.extents import Extent
from whp.workbench.eval.formulas import variable
from whp.workbench.eval.intervals import Nowhere
from whp.workbench.eval.ranges import Point


@pytest.fixture(scope="module")
def loader():
    return new_loader()


def solved(loader, text, name, target, **values):
    problem = read_problem(loader, [text], values.items(), solve=(name, target))
    return sweep(problem, digits=6).rows[0].cells[0]


def test_the_least_sample_size_is_that_of_a_plain_search():
    def gap(m):
        return math.sqrt((math.log(1024 * 20) + 2 * math.log(m)) / (2 * m)) + 1 / m

    least = next(m for m in range(1, 10**4) if gap(m) <= 0.1)
    words = ["pac_bayes_agnostic_gap", "mass=2^-10", "delta=0.05", "--solve", "m", "--target", 0.1]
    ran = whp("eval", *words, "--json")
    found = ran.json
    assert (ran.status, found["value"], found["certified"]) == (0, str(least), True)
    assert found["missed"]["at"] == str(least - 1)
    assert Decimal(found["met"]["upper"]) <= Decimal("0.1") < Decimal(found["missed"]["lower"])


@pytest.mark.parametrize(
    ("text", "name", "target", "answer", "least"),
    [
        ("1/m", "m:nat", "1e-40", "1e40", True),
        ("ln(1/delta)", "delta", "10^6", "3.29684e-434295", True),
        ("x^2", "x", "2", "-1.41421", True),
        ("-x", "x", "0", "0", True),
        ("parameter_free_regret_bound(1, T)", "T", "100", "1856", False),
        ("sum[i in 1..n](1/i)", "n", "5", "82", False),
        ("sum[k in 0..3](binomial(m, k) * 0.1^k * 0.9^(m - k))", "m", "0.05", "76", True),
        ("occam_realizable_bound(1, m, 1)", "m", "1", "1", True),
        # Bisection alone would miss each of these dips.
        ("if m = 777 then 0 else 10^6/m", "m:nat", "1", "777", True),
        ("min(1000*abs(x - 0.1234), exp(9 - x))", "x", "0.01", "0.12339", True),
        ("abs(x - 0.1234)", "x", "0.00001", "0.12339", True),
    ],
)
def test_a_certified_solution(loader, text, name, target, answer, least):
    found = solved(loader, text, name, target)
    assert (found.met.argument, found.least, found.certified) == (Decimal(answer), least, True)


def test_a_range_narrows_the_search(loader):
    found = solved(loader, "kl(0.1, p)", "p", "0.05", p="0.1..1")
    assert (found.met.argument, found.least, found.certified) == (Decimal("0.220078"), False, True)


def test_another_name_may_follow_the_unknown(loader):
    found = solved(loader, "occam_realizable_bound", "m", "0.01", mass="1/2", delta="1/m")
    assert found.met.argument == next(m for m in range(1, 999) if math.log(2 * m) / m <= 0.01)


def test_a_dip_between_numerals_is_not_certified_away(loader):
    found = solved(loader, "min(10^20*abs(x - 1/3), exp(9 - x))", "x", "1")
    assert (found.met.argument, found.certified) == (9, False)


def test_a_solution_that_is_not_certified_says_so(monkeypatch):
    monkeypatch.setattr(solving, "_MOST_BOXES", 50)
    ran = whp("eval", "prod[i in 1..n](1/2)", "--solve", "n", "--target", "1/8")
    assert (ran.status, ran.out.split("\n")[0]) == (1, "n = 3")
    assert "not certified as the least" in ran.out


@pytest.mark.parametrize(
    ("text", "values", "message"),
    [
        ("x^2 + 1", {}, "no `x` meets the target"),
        ("exp(x)", {}, "though one may exist"),
        ("-1/(1 + x^2)", {}, "as near to `x` = -oo"),
        ("x", {"x": "1"}, "is solved for, but has a value"),
        ("sqrt(x)", {"x": "-2..-1"}, "holds no value"),
    ],
)
def test_why_there_is_no_solution(loader, text, values, message):
    assert message in solved(loader, text, "x", "0", **values)


ENDS = [None, *map(fmpq, ("-3", "-1/2", "0", "1/3", "1", "2", "7")), None]


@pytest.mark.parametrize(
    "text",
    [
        *("1/x", "x^2 - x", "x^3", "x^-2", "x^(1/3)", "2^x * x^x", "ln(x) * x", "abs(1 - x)"),
        *("min(x, 1) - max(x, 0)", "ceil(x) + floor(x)", "tanh(x) + atan(x)", "sin(x) * cos(x)"),
        *("factorial(x)", "binomial(x, 2)", "kl(x, 1/4)", "kl(1/2, x)", "kl_inverse(x, x)"),
        *("kl_inverse(1/3, x)", "if x > 0 and ln(x) < 0 then 1/x else x", "ind(x = 1 or x <= 0)"),
        *("sum[i in 1..x](1/i)", "sum[i in x..2](i*x)", "sum[i in 1..3](x^i)"),
    ],
)
def test_an_interval_holds_every_value(loader, text):
    problem, values = read_problem(loader, [text]), {}
    for x in ENDS[1:-1]:
        with suppress(InputError):
            value = problem.value(problem.bounds[0], Engine(), {"x": Point("x", x)})
            values[x] = Engine().enclose(value, 256)
    assert values
    extent = Extent(Engine(), variable("x"), 64)
    for i, low in enumerate(ENDS[:-1]):
        for j in range(max(i, 1), len(ENDS)):
            inside = [values[x] for x in ENDS[i : j + 1] if x in values]
            try:
                least, most = extent.of(problem.bounds[0].term, low, ENDS[j])
            except Nowhere:
                assert not inside
            else:
                assert not any(value < least or value > most for value in inside)
