"""Defines that call themselves: their values, what they owe, and the recursions refused."""

import pytest
from claims import marked_error, module_of
from command_line import whp

from whp.elaborate.outline import Inexpressible

DEFINES = """
define power(n : nat, x : (0, oo)) : (0, oo) := if n = 0 then 1 else x * power(n - 1, x)
define shift(n : nat, x : real) : real := if n = 0 then x else shift(n - 1, x + n)
define triangle(n : nat) : nat := if n = 0 then 0 else triangle(n - 1) + n
define halves(n : nat) : (0, 1] := if n = 0 then 1 else 1 / (1 + 1 / halves(n - 1))
define iterate(n : nat, X : space, f : X -> X, x : X) : X :=
  if n = 0 then x else f(iterate(n - 1, X, f, x))
define pole(n : nat) : real := if n = 0 then 0 else pole(n - 1) + 1 / (n - 2)
define bad_start(n : nat, x : real) : real := if n = 0 then ln(x) else bad_start(n - 1, x)
define escapes(n : nat) : [0, 2] := if n = 0 then 0 else escapes(n - 1) + 1
define starts_outside(n : nat) : (0, 1] := if n = 0 then 0 else starts_outside(n - 1)
define drifts(n : nat, x : (0, oo)) : real := if n = 0 then ln(x) else drifts(n - 1, x - 1)
define unguarded(n : nat, x : real) : real := if n = 0 then ln(x) else unguarded(n - 1, x - 1)
define narrows(n : nat, x : [0, n]) : real := if n = 0 then x else narrows(n - 1, x)
define no_call(n : nat) : real := if n = 0 then 0 else 1 / (n - 1)
define from_one(n : nat) : (0, oo) := if n = 0 then 0 else if n = 1 then 1 else from_one(n - 1)
"""
BY_INDUCTION = "proof induct n : nat  case n = 0  case n >= 1 qed"
CLAIMS = [
    ("power(2, 3) = 9", "proved"),
    ("shift(2, 1) = 4", "proved"),
    ("halves(2) = 1/3", "proved"),
    (f"forall n : nat, triangle(n) = n * (n + 1) / 2 {BY_INDUCTION}", "proved"),
    (f"forall n : nat, forall x : real, shift(n, x) >= x {BY_INDUCTION}", "proved"),
    ("triangle(4) = 11", "refuted"),
    ("shift(3, 1) = 6", "refuted"),
    ("pole(1) = -1", "proved"),
    ("pole(3) = pole(3)", "undefined"),
    ("bad_start(2, -1) = bad_start(2, -1)", "undefined"),
    ("escapes(3) = 3", "undefined"),
    ("starts_outside(1) = 0", "undefined"),
    ("narrows(2, 2) = 2", "undefined"),
    ("triangle(1/2) = triangle(1/2)", "undefined"),
    ("power(1, 0) = 0", "undefined"),
    ("drifts(2, 1) = drifts(2, 1)", "undefined"),
    ("unguarded(2, 1) = unguarded(2, 1)", "undefined"),
    ("unguarded(1, 2) = 0", "open"),  # defined here, but not for every `x`
    ("no_call(3) = 1/2", "open"),  # the fault at 1 is not reached
    ("from_one(2) = 1", "open"),
]


def test_values_and_definedness(tmp_path):
    lemmas = [f"lemma l{i} show {claim}" for i, (claim, _) in enumerate(CLAIMS)]
    (tmp_path / "a.whp").write_text("\n".join([DEFINES, *lemmas]))
    run = whp("verify", str(tmp_path / "a.whp"), "--json")
    verdicts = [theorem["verdict"] for theorem in run.json["theorems"]]
    assert list(zip((claim for claim, _ in CLAIMS), verdicts, strict=True)) == CLAIMS


def test_spaces_and_functions_may_be_passed_on():
    text = f"{DEFINES} lemma t let Y : space, g : Y -> Y, y : Y show iterate(2, Y, g, y) = y"
    value = module_of(text).statement("t").claim.formula.args[0]
    assert value.args[0].op == "rec"
    assert {x.data for x in value.free} == {"g", "y"}


def test_a_step_that_may_not_be_measurable_is_a_gap():
    step = "sup[x : [0, 1]](x * f(n - 1))"
    text = f"define f(n : nat) : real := if n = 0 then 1 else {step} lemma t show f(1) = 1"
    assert isinstance(module_of(text).statement("t"), Inexpressible)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("f(n : nat) := if n = 0 then 0 else @f(n - 1)", "needs a result type"),
        ("@f(n : int) : real := if n = 0 then 0 else f(n - 1)", "first parameter is a `nat`"),
        ("@f(X : space) : real := 0", "first parameter is a `nat`"),
        ("f(n : nat) : real := @f(n - 1)", "starts with its value at 0"),
        ("f(n : nat) : real := @if n = 1 then 0 else f(n - 1)", "starts with its value at 0"),
        ("f(n : nat) : real := if n = 0 then @f(n - 1) else 1", "in its value at 0"),
        ("f(n : nat) : real := if n = 0 then 0 else @f(n)", "only at `n - 1`"),
        ("f(n : nat) : real := if n = 0 then 0 else @f(n - 2)", "only at `n - 1`"),
        ("f(n : nat) : real := if n = 0 then 0 else sum[n in 1..2](@f(n - 1))", "only at"),
        ("f(n : nat) : real := if n = 0 then 0 else sum[i in 1..2](@f)", "all its arguments"),
        ("f(n : nat) : real := if n = 0 then @true else 0", "expected a number"),
        ("f(n : nat) : @set(real) := if n = 0 then {0} else {1}", "no measurable space"),
        ("f(n : nat, @f : real) : real := if n = 0 then 0 else f", "listed twice"),
        (
            "f(n : nat, U : set(real)) : real := if n = 0 then 0 else @f(n - 1, {0})",
            "cannot change a space, set or function",
        ),
        (
            "f(n : nat, X, Y : space) : real := if n = 0 then 0 else @f(n - 1, Y, X)",
            "cannot change a space, set or function",
        ),
    ],
)
def test_any_other_recursion_is_refused(text, message):
    assert message in marked_error(f"define {text}").message
