"""Each rule of the second checker, and each condition on a claim, with a case that breaks it."""

import re
from hashlib import sha256
from pathlib import Path

import pytest
from proof_logs import TRUTH, deriving, let, recheck, stating, theorem
from proof_twins import ALL_TWINS

import whp.recheck
from whp.recheck.limits import Refused

SAME = ("equate", "x", "x")
ADMITTED = ("trust", "sorry", "(false)")


def digest(*words):
    return sha256(" ".join(words).encode()).hexdigest()


FALSE_HASH = digest("false", "-", "")


@pytest.mark.parametrize("name", ALL_TWINS)
def test_a_forged_inference_is_refused_and_its_twin_accepted(name):
    honest, forged, reason = ALL_TWINS[name]
    assert recheck(deriving(honest))
    with pytest.raises(Refused, match=re.escape(reason)):
        recheck(deriving(forged))


@pytest.mark.parametrize(
    ("claim", "proof", "premises", "reason"),
    [
        ("(eq x 0)", SAME, [let("x")], "another formula"),
        ("(eq x (add x 0))", SAME, [let("x")], "another formula"),
        ("(eq x x)", SAME, [], "free variable"),
        ("(false)", ("assume", "(false)"), [], "no premise"),
        ("p", ("assume", "p"), [("assume", "p"), let("p")], "free variable"),
        ("(le x y)", ("assume", "(le x y)"), [let("x", "(le x y)"), let("y")], "free variable"),
        ("p", ("assume", "p"), [let("p", "p"), let("p")], "same variable"),
        ("(true)", TRUTH, [let("1")], "no variable"),
        ("(true)", TRUTH, [("assume", "1")], "no formula"),
        ("(true)", TRUTH, [let("p", "(bound bool 0)")], "no formula"),
    ],
)
def test_a_claim_that_does_not_follow(claim, proof, premises, reason):
    with pytest.raises(Refused, match=reason):
        recheck(theorem(claim, proof, premises))


def test_a_claim_may_use_only_the_premises_that_it_counts():
    both = theorem("p", ("assume", "p"), [let("p"), ("assume", "p")])
    assert recheck(both)[0].statement == ["let p : bool", "assume p", "show p"]
    both["claims"][0]["premises"] = 1
    with pytest.raises(Refused, match="claims row 0: its proof has a hypothesis"):
        recheck(both)


def test_only_the_premises_of_the_first_claim_are_shown():
    early = theorem(premises=[("assume", "(false)")])
    early["claims"][0]["premises"] = 0
    assert recheck(early)[0].statement == ["show true"]


def test_conditions_are_checked_and_counted():
    assert recheck(theorem(conditions=[("(true)", TRUTH)] * 2))[0].conditions == 2
    with pytest.raises(Refused, match="claims row 1"):
        recheck(theorem(conditions=[("(false)", TRUTH)]))


def test_a_space_is_not_replaced_twice():
    with pytest.raises(Refused, match="replaced twice"):
        recheck(deriving(("instantiate", TRUTH, ["X", "real"], ["X", "bool"])))


def test_a_lemma_is_cited_by_the_hash_of_its_closed_statement():
    real = digest("real", "")
    x = digest("bound", real, "0")
    same = digest("forall", "-", digest("scope", real, digest("eq", "-", x, x, ""), ""), "")
    lemma = theorem("(eq x x)", SAME, [let("x")], target=False)
    use = theorem("(eq 1 1)", ("specialise", ("lemma", "any name", same), "1"))
    assert [target.statement for target in recheck(lemma, use)] == [["show 1 = 1"]]
    with pytest.raises(Refused, match="no statement above"):
        recheck(use, lemma)


def test_a_theorem_cannot_cite_itself():
    with pytest.raises(Refused, match="no statement above"):
        recheck(theorem("(false)", ("lemma", "t", FALSE_HASH)))


def test_a_sorry_is_never_dropped():
    passed_on = stating("(false)", ("instantiate", ADMITTED, ["X", "real"]))
    lemma = theorem("(false)", passed_on, target=False)
    [target] = recheck(lemma, theorem("(false)", ("lemma", "t", FALSE_HASH)))
    assert target.axioms == [("sorry", ["show false"])]


def test_a_claim_rests_on_what_its_conditions_do():
    lemma = theorem(conditions=[("(false)", ADMITTED)])
    use = theorem("(true)", ("lemma", "t", digest("true", "-", "")))
    assert [target.axioms for target in recheck(lemma, use)] == [[("sorry", ["show false"])]] * 2


def test_an_axiom_is_shown_for_all_values_of_its_variables():
    [target] = recheck(theorem("(le 0 x)", ("trust", "mine", "(le 0 x)"), [let("x", "(eq x 1)")]))
    assert target.axioms == [("mine", ["let x : real", "show 0 <= x"])]


def test_two_axioms_of_one_name_are_both_shown():
    proof = ("apply", ("trust", "mine", "(implies (true) (false))"), ("trust", "mine", "(true)"))
    [target] = recheck(theorem("(false)", proof))
    assert target.axioms == [("mine", ["show true"]), ("mine", ["show true ==> false"])]


def test_the_theory_is_that_of_the_manual():
    page = (Path(__file__).parents[2] / "docs" / "proof-format.md").read_text(encoding="utf-8")
    folder = Path(whp.recheck.__file__).parent
    own = [(folder / name).read_text() for name in ("definitions.txt", "axioms.txt")]
    assert own == re.findall(r"```lisp\n(.*?)```", page, re.DOTALL)
