"""The benchmark states each case to the other provers faithfully."""

from random import Random

import pytest
from flint import fmpq
from mishaps import spin

from checks.benchmark.rivals import computer_algebra, cvc5_solver, random_testing, z3_solver
from checks.benchmark.rivals.__main__ import attempt_all
from checks.benchmark.rivals.cases import read_cases
from checks.benchmark.rivals.facts import Facts, negation
from whp.evaluate.certify import certain_truth
from whp.evaluate.values import World
from whp.results.verdicts import Verdict

PROVERS = [*z3_solver.METHODS, *cvc5_solver.METHODS, *computer_algebra.METHODS]


def case(text):
    (only,) = read_cases(f"theorem t {text}", "t.whp")
    return only


def verdicts(methods, *texts, timeout=60):
    return [report["verdict"] for report in attempt_all(methods, [*map(case, texts)], timeout)]


@pytest.mark.parametrize("method", PROVERS)
def test_each_method_proves_a_true_claim_and_not_its_false_twins(method):
    assert method(case("let x : [1, 2] show x + 1 >= 2")) is Verdict.PROVED
    assert method(case("let x : [1, 2] show x + 1 > 2")) is not Verdict.PROVED
    assert method(case("let x : [1, 2] show x + 1 < 3")) is not Verdict.PROVED


@pytest.mark.parametrize("solver", [z3_solver, cvc5_solver])
def test_a_solver_knows_the_functions_of_the_language(solver):
    true = [
        "let x : real show 1 + x <= exp(x)",
        "let x, y : (0, oo) assume x <= y show ln(x) <= ln(y)",
        "let x : [0, oo) show sqrt(x)^2 = abs(x)",
        "let m : nat assume m > 0 show max(m, 1) = m",
        "let x : real show floor(x) <= x <= ceil(x)",
        "show 0.69 < ln(2) < 0.7",
    ]
    assert verdicts(solver.METHODS, *true) == ["proved"] * len(true)
    false = ["let m : nat assume m >= 2 show 1/m = 0", "let x : real show sqrt(x^2) = x"]
    assert verdicts(solver.METHODS, *false) == ["refuted"] * len(false)


@pytest.mark.parametrize("solver", [z3_solver, cvc5_solver])
def test_a_model_that_misreads_a_function_refutes_nothing(solver):
    assert solver.METHODS[0](case("let x : [0, 1] show exp(x) <= 1 + 2*x")) is Verdict.OPEN


@pytest.mark.parametrize(
    "claim",
    [
        "exp(x - y) <= ln(x*y) + ln(2/x)",
        "x^y < ln(x^y) + y^(2/3) + x^(-2)",
        "sin(x) + atan(y) = exp(1) + cos(2)",
    ],
)
def test_no_fact_given_to_a_solver_is_false(claim):
    stated = case(f"let x, y : real show {claim}")
    facts = negation(stated, max(Facts))[len(stated.defined) + 1 :]
    random = Random(0)
    points = [{x: fmpq(random.randint(-4, 8), 2) for x in stated.variables} for _ in range(20)]
    truths = {certain_truth(f, World(values=p), 10_000)[0] for f in facts for p in points}
    assert truths - {None} == {True}


def test_sympy_is_told_the_ranges():
    assert computer_algebra.with_ranges(case("let p : (0, 1) show p^2 < p")) is Verdict.PROVED
    assert computer_algebra.with_ranges(case("let p : (0, 1] show p^2 < p")) is Verdict.OPEN


def test_random_testing_meets_an_equation_and_never_proves():
    premises = "let a, b : (0, oo) assume b = sqrt(2*a)"
    claims = f"{premises} show b <= a", "let p : [0, 1] show p < 1", "let p : [0, 1) show p < 1"
    assert verdicts(random_testing.METHODS, *claims) == ["refuted", "refuted", "open"]


def test_what_a_rival_cannot_state_is_open():
    assert verdicts(PROVERS, "let n : nat show sum[i in 1..n](1) = n") == ["open"]


def test_a_method_that_overruns_is_killed_and_the_next_is_tried():
    methods = [lambda _: spin(), lambda _: Verdict.PROVED]
    assert verdicts(methods, "show true", timeout=1) == ["proved"]


def test_a_fault_in_an_encoding_stops_the_run():
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        verdicts([lambda _: 1 / 0], "show true")
