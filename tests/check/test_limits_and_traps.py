"""Series, missing means and hidden contradictions, with no written proof."""

from fractions import Fraction

import pytest
from command_line import verify

from whp import refute
from whp.check.search import claims

pytestmark = pytest.mark.usefixtures("no_suggestions")

SPACE = "let X : space, D : dist(X)"
CASES = {
    "proved": [
        "show sum[i in 1..oo](2^(-i)) = 1",
        "show sum[i in 1..oo](1 / (i * (i + 1))) = 1",
        "let a : nat -> [0, 1] show summable[i in 0..oo](a(i) / 3^i)",
        "show not summable[i in 1..oo](1 / i)",
        f"{SPACE} show KL(D, D) = 0",
    ],
    "refuted": ["show sum[i in 0..oo](2^(-i)) = 1", "show summable[i in 1..oo](1 / i)"],
    "undefined": [
        "show sum[i in 1..oo]((-1)^i / i) <= 0",
        "show integral[z in 0..1](1 / z) >= 0",
        "show integral[z in 1..oo](1 / z) >= 0",
        "show sup[n : nat](n) >= 0",
    ],
    "vacuous": [
        f"{SPACE} assume whp[1/2] x ~ D, false show false",
        f"{SPACE} assume forall U : set(X), D(U) > 0 show false",
        f"{SPACE}, f : X -> [0, 1] assume Pr[x ~ D](f(x) >= 1/2) > 2 * E[x ~ D](f(x)) show false",
    ],
}
# These exist, but whp does not know why.
CONVERGENT = ["sum[i in 1..oo](i^(-1.01))", "integral[z in 0..1](z^(-0.99))"]


def results(tmp_path, statements):
    file = tmp_path / "a.whp"
    file.write_text("".join(f"lemma t{i} {text}\n" for i, text in enumerate(statements)))
    return verify(file, "--no-cache", "--jobs", 1, "--timeout", 60).json["theorems"]


@pytest.mark.parametrize("verdict", CASES)
def test_each_gets_its_verdict(tmp_path, verdict):
    found = [each["verdict"] for each in results(tmp_path, CASES[verdict])]
    assert found == [verdict] * len(CASES[verdict])


def test_what_converges_slowly_is_not_called_undefined(tmp_path):
    found = results(tmp_path, [f"show {term} >= 0" for term in CONVERGENT])
    assert {each["verdict"] for each in found} <= {"open", "proved"}


def test_a_missing_mean_has_a_witness_in_terms(tmp_path):
    (found,) = results(tmp_path, [f"{SPACE}, f : X -> [0, oo) show E[x ~ D](f(x)) >= 0"])
    assert found["verdict"] == "undefined"
    assert found["witness"]["X"] == "real"
    assert found["witness"]["D"] == "uniform(0, 1)"
    assert "1/x" in found["witness"]["f"]


def test_a_witness_at_which_an_assumption_is_undefined_refutes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(claims, "_undefined", lambda *_: None)  # as when that search misses
    search = refute.counterexample
    monkeypatch.setattr(refute, "counterexample", lambda *a: search(*a[:3], refute.Effort.QUICK))
    typed = "let x : real define positive(t : (0, oo)) := t assume positive(x) <= 1"
    shown = ["show x > 0", "show x > 0 proof have x > 0 qed", "show x > 1/2"]
    bare, written, false = results(tmp_path, [f"{typed} {claim}" for claim in shown])
    assert "refuted" not in [each["verdict"] for each in (bare, written, *written["steps"])]
    assert false["verdict"] == "refuted" and 0 < Fraction(false["witness"]["x"]) <= 1 / 2
