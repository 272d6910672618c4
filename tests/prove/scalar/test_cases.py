"""The scalar prover alone, on cases whose verdicts `tests/test_cases.py` pins one by one."""

import pytest
from scalar_goals import cases
from scalar_goals import goal as stated

from whp.prove.scalar import Effort

SCALARS, CHAINS = cases("scalar/true.whp"), cases("chains/true.whp")


def missed(goals, kind, effort):
    return [goal.name for goal in goals if goal.kind == kind and goal.attempt(effort) is None]


def test_every_obligation_is_met():
    assert missed(SCALARS + CHAINS, "obligation", Effort.NORMAL) == []


def test_every_link_that_needs_no_derivative_is_proved():
    # That link is cosh(x) <= exp(x^2 / 2).
    assert missed(CHAINS, "link", Effort.NORMAL) == ["chain_rademacher_tail"]


@pytest.mark.parametrize(
    "name",
    [
        "corollary3_one_root",
        "log_below_any_slope",
        "concrete_log_threshold",
        "compound_below_e",
        "entropy_term_bounded",
        "exp_chord",
    ],
)
def test_full_effort_proves_more(name):
    assert missed([goal for goal in SCALARS if goal.name == name], "claim", Effort.FULL) == []


def test_a_logarithm_is_traded_for_half_of_a_term():
    text = "a > 0; x > 0; x >= 2*a*ln(a) |- x >= a*ln(x)"
    assert stated(text).attempt(Effort.FULL)
    assert stated(text.replace("2*a", "a")).attempt(Effort.FULL) is None


def test_no_false_claim_is_proved():
    goals = [goal for goal in cases("scalar/false.whp") if goal.kind == "claim"]
    assert missed(goals, "claim", Effort.NORMAL) == [goal.name for goal in goals]


def test_each_false_chain_has_a_link_that_is_not_proved():
    goals = cases("chains/false.whp")
    assert set(missed(goals, "link", Effort.NORMAL)) == {goal.name for goal in goals}
