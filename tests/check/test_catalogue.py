"""`whp list` on the real library."""

import pytest
from command_line import whp


def found(*words):
    return [theorem["name"] for theorem in whp("list", "--json", *words).json["theorems"]]


@pytest.mark.parametrize(
    ("words", "best"),
    [
        ("markov", "markov"),
        ("Hoeffding's", "hoeffding"),
        ("union bounds", "union_bound"),
        ("Cauchy-Schwarz", "cauchy_schwarz"),
        ("ERM", "erm_excess_risk"),
        ("sample complexity", "erm_sample_complexity"),
        ("generalization regret", "regret_decomposition"),
        ("jensen log", "jensen_log"),
    ],
)
def test_the_best_match_comes_first(words, best):
    assert found(*words.split())[0] == best


def test_a_symbol_is_found_as_it_is_written_in_a_statement():
    divergence, coins = found("KL"), found("kl")
    assert "donsker_varadhan" in set(divergence) - set(coins)
    assert "kl_above_square" in set(coins) - set(divergence)
    assert "markov" in set(found("E")) - set(found("exp"))
    assert found("≪") == found("<<")
    assert "change_of_measure" in found("<<")
    assert found("≤", "δ", "√") == found("<= delta sqrt") != []


def test_a_fragment_counts_only_if_nothing_better_fits():
    assert "last_term" not in found("erm")
    assert "donsker_varadhan" in found("radhan")


def test_a_bound_is_listed_with_its_parameters():
    first = whp("list", "occam_agnostic_gap").out.split("\n")[0]
    assert " ".join(first.split()).startswith("define occam_agnostic_gap (mass : (0, 1], m : nat,")
    defines = whp("list", "--json", "PAC-Bayes").json["defines"]
    assert "pac_bayes_agnostic_gap" in [define["name"] for define in defines]


def test_what_is_stated_to_fail_is_marked_and_comes_last():
    assert whp("list", "beta_substitution").out.endswith(("refuted)\n", "undefined)\n"))
    assert whp("list", "--json", "beta_substitution").json["theorems"][-1]["expected"]


def test_a_long_answer_is_cut_and_says_so():
    lines = whp("list", "≤").out.splitlines()
    assert len(lines) == 21
    assert "more: add a word" in lines[-1]


@pytest.mark.parametrize(
    ("word", "advice"), [("hoefding", "`hoeffding`?"), ("\\zzz{", "other words"), ("§", "other")]
)
def test_no_match_gets_advice(word, advice):
    ran = whp("list", word)
    assert (ran.status, ran.out) == (0, "")
    assert advice in ran.err
