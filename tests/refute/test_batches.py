"""The search in batches: its estimates, its limits, and how its witnesses are printed."""

import pytest
from refutation import question

from whp.refute import Problem
from whp.refute.search import bred_failure
from whp.render.text.witnesses import describe_witness

SAMPLE = "let X : space, D : dist(X), U : set(X), m : nat, delta : (0, 1] "


def bred(text):
    asked = question(text)
    return bred_failure(Problem(asked.variables, asked.assumptions, asked.claim), 20_000_000)


def test_a_witness_is_a_table_with_the_draws_that_fail():
    claim = "whp[1/4] S ~ D^m, sum[i in 1..m](ind(S[i] in U)) >= 2"
    text = (
        f"let X : space, D : dist(X), U : set(X), m : nat assume m = 3 and D(U) = 1/2 show {claim}"
    )
    lines = describe_witness(question(text).witness()).splitlines()
    assert lines[:3] == ["at X = 2, m = 3", "  point of X | 1      2", "  D          | 1/2    1/2"]
    assert lines[4] == "it fails with probability 1/2, and the budget is 1/4"
    assert [line.split("| ")[1] for line in lines[5:]] == [
        "probability  what fails",
        "3/8          it would need 2 <= 1",
        "1/8          it would need 2 <= 0",
    ]


def test_a_failure_that_needs_a_long_sample_is_found():
    world, _ = bred(SAMPLE + "assume m >= 200 show whp[delta] S ~ D^m, exists i in 1..m, S[i] in U")
    assert world is not None


@pytest.mark.parametrize(
    "text",
    [
        SAMPLE + "assume m >= 10^12 let g : nat -> real show whp[delta] S ~ D^m, g(len(S)) = g(m)",
        SAMPLE + "assume m >= 1000000000000 let g : nat -> real show Pr[S ~ D^m](g(1) > 0) <= 1",
        SAMPLE + "show Pr[S ~ D^m](Pr[z ~ uniform(0, 1)](z <= len(S)) >= 0) = 1",
        "let X : space show card(X) >= 1",
    ],
)
def test_what_is_true_or_out_of_reach_ends_with_no_witness(text):
    assert bred(text)[0] is None
