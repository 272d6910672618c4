"""Each shortcut for long samples gives what a walk through every sample gives."""

from itertools import product
from math import comb, prod

import pytest
from flint import fmpq
from refutation import question

from whp.evaluate import samples
from whp.evaluate.binders import failure_probability
from whp.evaluate.certify import certain_truth
from whp.evaluate.evaluator import Evaluator
from whp.evaluate.values import Law, Table, World

CONTEXT = """let X : space, D : dist(X), f : X -> real, g : seq(X) -> real, h : seq(X) -> real
  let m, k, item : nat """
WEIGHTS = (fmpq(1, 2), fmpq(1, 3), fmpq(1, 6))
VALUES = {
    "D": Law(tuple(enumerate(WEIGHTS))),
    "f": Table({0: fmpq(0), 1: fmpq(1)}, fmpq(3)),
    "g": Table({(0,): fmpq(2), (1, 0): fmpq(5)}, fmpq(0)),
    "h": Table({}, fmpq(2)),
    "m": fmpq(4),
    "k": fmpq(2),
    "item": fmpq(4),
}


def stated(claim, **changes):
    asked = question(f"{CONTEXT} show {claim}")
    values = {x: {**VALUES, **changes}[x.data] for x in asked.variables}
    (space,) = asked.variables[0].spaces
    return asked.claim, World({space: 3}, values)


def by_every_sample(formula, world, monkeypatch):
    monkeypatch.setattr(samples, "loop_of", lambda _: None)
    ev, body = Evaluator(world, 10**7), formula.args[2].args[0]
    failing = [s for s in product(range(3), repeat=4) if ev.truth(body, (s,)) is False]
    return sum((prod(WEIGHTS[x] for x in sample) for sample in failing), fmpq(0))


GROUPED = [
    "sum[i in 1..m](f(S[i])) <= 3",
    "sum[i in 1..len(S)](f(S[i])^2) <= len(S)",
    "prod[i in 1..m](f(S[i]) - 2) <= 1",
    "forall i in 1..m, f(S[i]) <= 1",
    "forall x : X, exists i in 1..m, S[i] = x",
    "sum[i in 1..m](sum[j in 1..m](abs(f(S[i]) - f(S[j])))) <= 9",
    "sum[t in 1..m](h(prefix(S, t - 1)) * f(S[t])) <= 5",
    "Pr[H ~ D^k](sum[i in 1..m](f(S[i])) <= sum[i in 1..k](f(H[i]))) >= 1/4",
]
ORDERED = [
    "f(S[1]) <= 0",
    "sum[i in 1..m](i * f(S[i])) <= 5",
    "sum[i in 1..k](f(S[i])) <= 1",
    "sum[i in 2..m](f(S[i])) <= 1",
    "sum[i in 1..m - 1](f(S[i]) * f(S[i + 1])) <= 1",
    "sum[i in 1..m](f(S[i]) * f(S[1])) <= 1",
    "sum[i in 1..m](sum[j in 1..i](f(S[i]) - f(S[j]))) <= 0",
    "sum[i in 1..m](sum[j in 1..f(S[i])](f(S[j]))) <= 2",
    "sum[t in 1..m](g(prefix(S, t - 1)) * f(S[t])) <= 1",
    "forall i in 1..k, f(S[i]) <= 1",
    "E[H ~ D^m](sum[i in 1..m](f(S[i]) * f(H[i]) * ind(H[1] = H[i]))) <= 1",
    "forall n in 1..k, sum[i in 1..n](f(S[i])) <= n",
    "forall n in 1..m, f(S[n]) <= n",
    "forall n in 1..m, sum[i in 1..n](f(S[i])) <= n * sum[i in 1..m](f(S[i])) / m",
    "forall n in 1..m, sum[i in 1..n - 1](f(S[i])) <= n - 1",
]
STEPWISE = [
    "forall n in 1..m, sum[i in 1..n](f(S[i])) <= n",
    "forall n in 1..m, sum[i in 1..n](f(S[i])) != len(S) - n",
    "forall n in 1..m, forall x : X, (n >= 3 ==> exists i in 1..n, S[i] != x)",
]


@pytest.mark.parametrize("body", [*GROUPED, *ORDERED, *STEPWISE])
def test_a_failure_probability_is_that_of_every_sample(body, monkeypatch):
    formula, world = stated(f"whp[1/2] S ~ D^m, {body}")
    ev = Evaluator(world, 10**7)
    least, most = failure_probability(ev, formula, ())
    assert ((VALUES["D"], 4) in ev.sorted_samples) == (body in GROUPED)
    assert (samples.first_failures(ev, *formula.args[1:], ()) is not None) == (body in STEPWISE)
    assert 0 < least == most == by_every_sample(formula, world, monkeypatch) < 1


def test_a_long_sample_has_its_binomial_tail():
    coin = Law(((0, fmpq(9, 10)), (1, fmpq(1, 10))))
    claim, world = stated("Pr[S ~ D^m](sum[i in 1..m](f(S[i])) >= 40) = 0", D=coin, m=fmpq(200))
    tail = sum(fmpq(comb(200, n) * 9 ** (200 - n), 10**200) for n in range(40, 201))
    assert Evaluator(world, 10**6).value(claim.args[0]) == tail


@pytest.mark.parametrize(
    ("claim", "truth"),
    [
        ("forall H : seq(X), forall x : X, g(append(H, x)) <= 5", True),
        ("forall H : seq(X), forall x : X, g(append(H, x)) <= 4", False),
        ("forall Q : dist(X), KL(Q, D) < oo ==> E[x ~ Q](f(x)) <= KL(Q, D) + 5/4", False),
        # True, but trying point masses and tilts cannot show that.
        ("forall Q : dist(X), KL(Q, D) < oo ==> E[x ~ Q](f(x)) <= KL(Q, D) + 2", None),
    ],
)
def test_an_infinite_range_is_true_only_if_all_of_it_is_covered(claim, truth):
    assert certain_truth(*stated(claim), 10**6)[0] is truth


@pytest.mark.parametrize(
    ("values", "holds"),
    [
        (("1/2", "5/6", "1"), True),
        (("1/2", "833/1000", "1"), False),
        (("499/1000", "1", "1"), False),
    ],
)
def test_a_p_value_is_checked_at_every_level(values, holds):
    f = Table(dict(enumerate(map(fmpq, values))), fmpq(1))
    claim, world = stated("forall d : (0, 1], whp[d] x ~ D, f(x) >= d", f=f)
    assert (certain_truth(claim, world, 10**6)[0] is True) == holds
