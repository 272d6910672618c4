"""Inputs that are short to write and large to check. Work is counted here, never timed."""

import pytest
from command_line import verify

from whp.prove import scalar
from whp.terms.build import op
from whp.terms.printing import show
from whp.terms.sorts import REAL
from whp.terms.term import var


def checked(tmp_path, text):
    file = tmp_path / "a.whp"
    file.write_text(text)
    return verify(file, "--timeout", 60).json["theorems"][0]


def test_a_crowd_of_assumptions_is_not_read_for_each_condition(tmp_path, monkeypatch):
    prove = scalar.prove

    def with_few_facts(facts, goal, effort):
        assert len(facts) <= 60 or goal.op == "false"
        return prove(facts, goal, effort)

    monkeypatch.setattr(scalar, "prove", with_few_facts)
    assumptions = " ".join(f"assume ln(x + {i}) <= {i + 1}" for i in range(200))
    text = f"lemma t let x : (0, oo) {assumptions} show ln(x + 7) <= 9"
    assert checked(tmp_path, text)["verdict"] == "proved"


SQUARINGS = " ".join(f"define a{i + 1} := a{i} * a{i}" for i in range(17))


@pytest.mark.parametrize(
    "text",
    [
        f"lemma t let x : (0, 1) define a0 := x + 1 {SQUARINGS} show a17 >= x",
        f"lemma t show {' * '.join(['1e99999'] * 3000)} > 0",
    ],
    ids=["defines", "numerals"],
)
def test_a_product_that_is_too_large_is_given_up_at_once(tmp_path, text):
    assert "too large to multiply out" in checked(tmp_path, text)["message"]


def test_a_term_that_doubles_is_printed_in_part():
    term = var("x", REAL)
    for _ in range(19):
        term = op("max", term, term)
    assert len(show(term)) < 25_000
