"""Steps that use an earlier lemma about reals without citing it."""

from pathlib import Path

import pytest
from command_line import verify

from whp.check.files.library import Library
from whp.check.files.loading import Loader, Ref
from whp.check.files.precedents import Precedents, Unchecked
from whp.check.search.lookup import EarlierLemmas
from whp.prove.budget import Depth
from whp.prove.engine import empty_context
from whp.prove.methods.store import Store
from whp.prove.methods.unasked import from_earlier_lemmas
from whp.prove.scalar import Effort

SINE = "let x : [0, oo) show sin(x) >= x - x^3/{}\n"
USE = "let a, b, c : (0, oo) show c*sin(a*b) + a >= a + a*b*c - c*a^3*b^3/{}\n"


@pytest.fixture(autouse=True)
def own_library(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lib").mkdir()
    monkeypatch.setattr(Library, "shipped", lambda: Library(Path("lib").resolve()))


def from_lemmas(text, proved):
    """The proof that lemmas alone give of `wanted`. `proved` tells how the checked ones stand."""
    Path("a.whp").write_text(text)
    loader = Loader(Library.shipped())
    path = loader.load("a.whp")
    standings = {Ref(path, name): standing for name, standing in proved.items()}
    precedents = Precedents(loader.modules, Ref(path, "wanted"), standings)
    statement = loader.modules[path].statement("wanted")
    context = empty_context((), EarlierLemmas(precedents))
    for premise in statement.premises:
        context = context.fixing(premise.term).assuming(premise.guard)
    context.allow()
    proof = from_earlier_lemmas(Effort.NORMAL, Store(context, statement.claim.formula, Depth.STEP))
    if proof is not None:
        assert proof.formula is statement.claim.formula
        assert proof.hypotheses.issubset(context.assumptions)
    return proof


@pytest.mark.parametrize(
    ("lemma", "wanted"),
    [
        (SINE.format(6), USE.format(6)),
        (
            "let p : [0, 1], h : real show ln(1 - p + p*exp(h)) - p*h <= h^2/8",
            "let q : [0, 1], s, w : real, m : nat\n"
            "show m*ln(q*exp(s*w) + 1 - q) <= m*q*s*w + m*s^2*w^2/8",
        ),
        (
            "let u : real show cosh(u) <= exp(u^2/2)",
            "let s, t : real show cosh(s*t) + cosh(2*t) <= exp(s^2*t^2/2) + exp(2*t^2)",
        ),
        (
            "let a, b, c : [0, oo) show a*(a-b)*(a-c) + b*(b-a)*(b-c) + c*(c-a)*(c-b) >= 0",
            "let x, y : [0, oo)\n"
            "show 2*x*(2*x-y)*(2*x-x*y) + y*(y-2*x)*(y-x*y) + x*y*(x*y-2*x)*(x*y-y) >= -x",
        ),
    ],
    ids=["scaled", "reordered", "twice", "polynomial"],
)
def test_an_instance_is_found_inside_a_larger_claim(lemma, wanted):
    text = f"lemma hard {lemma}\nlemma wanted {wanted}"
    assert from_lemmas(text, {"hard": True}) is not None
    assert from_lemmas(text, {"hard": False}) is None


def test_only_the_lemma_that_a_proof_rests_on_is_waited_for():
    others = "lemma above let x : [0, oo) show sin(x) <= x\n"
    text = f"lemma hard {SINE.format(6)}{others}lemma wanted {USE.format(6)}"
    with pytest.raises(Unchecked) as caught:
        from_lemmas(text, {})
    assert caught.value.ref.name == "hard"
    assert from_lemmas(text, {"hard": True}) is not None


def test_a_false_lemma_does_not_hide_a_true_one():
    text = f"lemma hard {SINE.format(6)}lemma bad {SINE.format(7)}lemma wanted {USE.format(6)}"
    assert from_lemmas(text, {"hard": True, "bad": False}) is not None


def test_the_assumptions_of_a_lemma_must_hold():
    use = USE.format(6).replace("a, b, c : (0, oo)", "a : real, b, c : (0, oo)")
    assert from_lemmas(f"lemma hard {SINE.format(6)}lemma wanted {use}", {"hard": True}) is None


@pytest.mark.parametrize(("divisor", "verdict"), [(6, "proved"), (7, "refuted")])
def test_a_step_of_a_written_proof_gets_a_lemma_only_if_it_is_true(divisor, verdict):
    text = f"lemma hard {SINE.format(divisor)}lemma wanted {USE.format(divisor)} proof qed"
    Path("lib/trigonometry.whp").write_text(
        "lemma circle let x : real show sin(x)^2 + cos(x)^2 = 1\n"
        "lemma cosine let x : real show -1 <= cos(x) <= 1\n"
    )
    Path("a.whp").write_text(text)
    (theorem,) = verify("a.whp::wanted").json["theorems"]
    assert theorem["verdict"] == verdict
