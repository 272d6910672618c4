"""Random inequalities, as text, through the whole checker and against mpmath."""

from collections import Counter

import pytest
from command_line import verify
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from random_statements import Statement, disagreement, random_statement

BATCH = 12


def verdicts_of(statements, file):
    file.write_text("".join(f"lemma t{i} {each.text}\n" for i, each in enumerate(statements)))
    report = verify(file, "--no-cache", "--jobs", 1, "--timeout", 30).json
    assert report["errors"] == []
    for statement, result in zip(statements, report["theorems"], strict=True):
        assert "internal error" not in result["message"], statement.text
        assert disagreement(statement, result) is None, (statement.text, result)
    return [result["verdict"] for result in report["theorems"]]


def test_verdicts_agree_with_mpmath(tmp_path):
    seen = Counter()

    @settings(
        max_examples=3,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.randoms(use_true_random=True))
    def check(rng):
        seen.update(verdicts_of([random_statement(rng) for _ in range(BATCH)], tmp_path / "a.whp"))

    check()
    assert seen["proved"] >= 5
    assert seen["refuted"] >= 5


@pytest.mark.parametrize(
    ("claim", "result"),
    [
        ("x^2 >= x", {"verdict": "proved"}),
        ("ln(x) <= x", {"verdict": "proved"}),
        ("x^2 >= x", {"verdict": "refuted", "witness": {"x": "2"}}),
        ("x^2 >= 4", {"verdict": "refuted", "witness": {"x": "-1"}}),
        ("ln(x) <= x", {"verdict": "undefined", "witness": {"x": "1"}}),
        ("x^2 >= x", {"verdict": "refuted", "witness": {"x": "1/2"}, "suggestion": "x > 0"}),
        ("x^2 >= x", {"verdict": "vacuous"}),
    ],
)
def test_a_wrong_verdict_is_noticed(claim, result):
    assert disagreement(Statement({"x": "[0, oo)"}, (), claim), result)
