"""What the simulator cannot test is no pass, and what is true is not flagged."""

import pytest

from whp.elaborate.module import Module
from whp.results.workbench.simulations import Status
from whp.syntax.parse import parse
from whp.workbench.simulate import Given, Options, simulate

COIN, FLAT = "bernoulli(1/2)", "uniform(0, 1)"
ANY = f"whp[0.1] x ~ {FLAT},"
MEAN = "whp[0.05] x ~ normal(0, 1/20000),"  # of 10^8 draws
CHERNOFF = "l/(8*10^8) + 3/l"


def status(claim):
    statement = Module(parse(f"theorem t show {claim}", "t.whp")).statement("t")
    return simulate(statement, [Given({})], Options(1000)).status


@pytest.mark.parametrize(
    "claim",
    [
        f"({ANY} x >= 0) and 1 < 0",
        f"({ANY} x >= 0) and forall k : nat, k^2 >= 2*k",
        f"({ANY} x >= 0) and (E[x ~ {COIN}](x) > 0 ==> 1 < 0)",
        f"({ANY} x >= 2) or 1 < 0",
        f"Pr[x ~ {COIN}](x = 1) < 1/2",
        f"Pr[x ~ {COIN}](x = 2) > 0",
        f"whp[0.499] x ~ {COIN}, x = 0",
        "whp[0] x ~ bernoulli(10^(-9)), x = 0",
        f"E[x ~ {COIN}](x) <= 1/2 - 10^(-20)",
        f"{MEAN} x <= inf[l : (0, oo)]({CHERNOFF}) / 10",
        f"{MEAN} forall l : (0, oo), x <= ({CHERNOFF}) / 10",
        f"{MEAN} not exists l : (0, oo), 10 * x > {CHERNOFF}",
        f"{MEAN} sup[l : (0, oo)](l * x - l^2 / (8*10^10)) <= 3",
        f"Pr[x ~ {FLAT}](x < 0.01) <= inf[l : (0, oo)](l / 10^12 + 1000 / l)",
        f"E[x ~ {FLAT}](x) <= inf[l : (0, oo)](l / 10^12 + 1000 / l)",
        f"{ANY} forall z : real, exp(-10^6 * (z - 7.3)^2) <= x",
        f"{ANY} forall z : real, z <= 10^9 + x",
        f"{ANY} forall n : nat, n <= 10^6 + x",
        f"{ANY} tanh(sup[n : nat](n / 10^9)) <= x",
        f"{ANY} 10^12 + x <= 10^12",
        "whp[0.1] x ~ uniform(0, 10^(-15)), x + x <= 0",
        "whp[0.1] S ~ uniform(0, 10^(-15))^3, sum[i in 1..3](S[i]) <= 0",
        "whp[0.1] x ~ normal(0, inf[l : (0, oo)](l / 10^12 + 1 / l)), abs(x) >= 10^(-5)",
    ],
)
def test_a_false_claim_is_flagged(claim):
    assert status(claim) is Status.FLAGGED


@pytest.mark.parametrize(
    "claim",
    [
        f"Pr[x ~ {FLAT}](x > 2) > 0",
        f"Pr[x ~ {FLAT}](x < 2) < 1",
        f"Pr[x ~ {FLAT}](x > 2) < 0",
        f"Pr[x ~ {FLAT}](x < 1/2) < 1/2",
        f"Pr[x ~ {FLAT}](x < 1/2) != 1/2",
        f"not Pr[x ~ {FLAT}](x < 1/2) <= 1/2",
        f"{ANY} forall z : real, z^2 != 2 + x",
        f"{ANY} forall z : real, (z - 7.3 - x)^2 > 0",
        f"{ANY} (exists z : real, z^2 = 2 + x) ==> x > 2",
        f"{ANY} forall a, b : real, a + b <= 10^6 + x",
        f"{ANY} forall n : nat, sum[i in 1..n](x) <= 1000",
        f"{ANY} forall H : seq(real), len(H) <= 1000 + x",
        f"{ANY} forall H : seq(real), len(H) = 500 ==> H[1] <= x",
        f"{ANY} forall Q : dist(real), E[y ~ Q](min(abs(y), 10^6)) <= 1000 + x",
        f"{ANY} forall U : set(real), 17 + x in U ==> 19 + x in U",
        f"{ANY} forall a, b : [0, 1], exp(-10^6 * (a - 0.333)^2) * b <= 1/2",
        f"{ANY} forall g : real -> real, g(x) <= 1000",
        f"{ANY} sup[H : seq(real)](min(len(H), 2000)) <= 1000 + x",
        f"{ANY} x <= ln(exp(1000)) - 2000",
        f"{ANY} exp(-1000 - x) <= 0",
        f"{ANY} 10^20 + x <= 10^20",
        f"{ANY} sum[k in 1..oo](ind(k = 5000)) <= x",
        f"{ANY} sum[k in 1..oo](1 / k^1.1) <= 7 + x",
        f"{ANY} Pr[z ~ {FLAT}](0.3 < z < 0.3001) <= x / 10^6",
        f"E[x ~ {FLAT}](sin(10^6 * x)^2) <= 0.4",
        f"E[S ~ {COIN}^40](prod[i in 1..40](2 * S[i])) <= 1/2",
        f"E[S ~ {FLAT}^2](sup[H : seq(real)](S[1] * min(len(H), 2000))) <= 500",
        "whp[0.1] S ~ given(normal(0, 1), {y : real | y > 0})^300, S[1] > 0.2",
        f"({ANY} x >= 0) and integrable[x ~ {FLAT}](1 / abs(x - 0.3))",
    ],
)
def test_a_false_claim_that_is_hard_to_test_does_not_pass(claim):
    assert status(claim) is not Status.PASSED


@pytest.mark.parametrize(
    "claim",
    [
        f"({ANY} x >= 0) and 0 < 1",
        f"Pr[x ~ {FLAT}](x > 1/2) > 0",
        f"Pr[x ~ {COIN}](x = 1) < 0.5001",
        f"{MEAN} x <= inf[l : (0, oo)]({CHERNOFF})",
        f"{MEAN} forall l : (0, oo), x <= {CHERNOFF}",
        f"{ANY} sup[l : [0, 10]](l * x - l^2) <= 1/4",
        f"{ANY} forall z : (0, oo), (exp(z) - 1) / z >= x",
        f"{ANY} forall z : [1, oo), z * (sqrt(z^2 + 1) - z) >= x / 4",
        f"{ANY} forall z : (0, 1), ln(1 + z) / z <= 1",
        f"{ANY} forall z : real, z^2 + 1 > x - 1/2",
        f"{ANY} forall l : real, ln(E[y ~ {COIN}](exp(l * (y - 1/2)))) <= l^2 / 8",
        f"{ANY} sum[k in 0..oo](x^k / factorial(k)) <= 3",
    ],
)
def test_its_true_neighbour_passes(claim):
    assert status(claim) is Status.PASSED
