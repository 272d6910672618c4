"""Each step as a SymPy relation."""

import pickle

import pytest
import sympy

import whp

TEXT = """
lemma t
  let X : space, D : dist(X), f : X -> [0, 1]
  show forall a, b : (0, 1], a >= b ==> E[x ~ D](f(x))/b >= E[x ~ D](f(x))/a
  proof
    fix a, b : (0, 1]
    assume ordered: a >= b
    calc E[x ~ D](f(x))/b >= E[x ~ D](f(x))/a by ordered
  qed
"""


def test_a_step_has_its_relation_and_the_assumptions_in_force():
    *_, link, claim = steps = whp.sympy_steps(TEXT)
    assert [step.kind for step in steps] == ["fix", "fix", "assume", "calc", "show"]
    assert str(link.relation) == "Mean(x, D, f(x))/b >= Mean(x, D, f(x))/a"
    assert [str(each) for each in link.assumptions[1:]] == ["a <= 1", "b <= 1", "a >= b"]
    assert (link.line, link.cites, len(claim.assumptions)) == (8, ("ordered",), 1)
    assert isinstance(claim.relation, whp.ForAll)
    assert pickle.loads(pickle.dumps(link)).relation == link.relation
    with pytest.raises(TypeError):
        bool(claim.relation)


def test_the_steps_of_a_result_have_them_too(tmp_path):
    file = tmp_path / "a.whp"
    file.write_text(TEXT)
    written = whp.sympy_steps(TEXT)
    for target in (TEXT, file):
        (result,) = pickle.loads(pickle.dumps(whp.verify(target, jobs=1)))
        found = [(each.relation, each.assumptions) for each in (*result.steps, result)]
        assert found == [(each.relation, each.assumptions) for each in written]
    file.write_text(TEXT + "\n# checked")
    (result,) = whp.verify(file, jobs=1)
    file.write_text(TEXT.replace(">=", "<="))
    with pytest.raises(whp.Error, match="has changed"):
        _ = result.relation


def test_whp_is_a_bound_on_a_probability():
    measurable = whp.sympy_steps("one_concept")[-1].relation
    assert (type(measurable.lhs), str(measurable.rhs)) == (whp.Probability, "1 - d")
    for_all_sets = whp.sympy_steps("pac_bayes_realizable")[-1].relation
    assert type(for_all_sets.lhs) is whp.InnerProbability
    assert r"\mathbb{E}_{c \sim" in sympy.latex(for_all_sets)


def test_what_a_proof_knows_follows_its_goal():
    text = """
    lemma t show forall n : nat, forall x : (1, 2), x > 1/2 and n > 3 ==> x^n > 1
    proof induct n : nat  fix x : (0, 5)  assume n > 2  have x > 1  conclude by previous qed
    """
    *_, last, _ = whp.sympy_steps(text)
    previous, *others = map(str, last.assumptions)
    assert previous.startswith("Implies(n >= 1, ForAll(x, Reals,")
    assert others == ["(x > 1) & (x < 2)", "(n > 3) & (x > 1/2)", "n > 2"]
    assert (str(last.relation), str(*last.facts)) == ("x**n > 1", "x > 1")


def test_a_mean_binds_its_variable():
    mean = whp.bound("E[z ~ uniform(0, 1)](if z < p then z else 0)").to_sympy()
    assert (type(mean), [str(x) for x in mean.free_symbols]) == (whp.Mean, ["p"])
    x, y, law = sympy.symbols("x y D")
    assert whp.Mean(x, law, x * y).subs(x, 1) == whp.Mean(x, law, x * y)
    assert whp.Mean(x, law, x * y).subs(y, x).free_symbols == {x, law}


def test_a_step_that_sympy_cannot_state_has_no_relation():
    assert whp.sympy_steps("lemma t show 10^10^10 > 1")[0].relation is None
