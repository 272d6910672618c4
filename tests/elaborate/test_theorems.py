import pytest
from claims import STOCK, formula_of, marked_error, module_of

from whp.elaborate import outline
from whp.terms.printing import show

LEMMA = "lemma known let p : real show forall q : real, p + q = q + p\n"


def steps_of(proof):
    return module_of(f"{LEMMA}{STOCK} show true proof\n{proof}\nqed").statement("t").proof.steps


def owed(holder):
    return [show(each.formula) for each in holder.obligations]


def test_a_link_starts_at_its_relation_and_owes_its_right_side():
    (calc,) = steps_of("calc chain: 1/a\n  <= 1/b by known\n  >= ln(m)")
    first, second = calc.links
    assert calc.label == "chain"
    assert (first.span.line, first.span.column, second.span.line) == (8, 3, 9)
    assert (owed(first.claim), owed(second.claim)) == (["a != 0", "b != 0"], ["m > 0"])
    assert (second.left, second.relation) == (first.right, ">=")
    assert second.claim.formula is formula_of("ln(m) <= 1/b")
    assert ([each.name for each in first.reason], second.reason) == (["known"], ())


@pytest.mark.parametrize("binder", ["y : (0, a]", "y in 1..m", "y in U", "y : X -> [0, 1]"])
def test_fix_has_the_guard_of_the_matching_forall(binder):
    (fix,) = steps_of(f"fix {binder}")
    body = formula_of(f"forall {binder}, false").args[0](fix.variable.term)
    assert body.args[0] is fix.variable.guard


def test_a_fixed_variable_that_hides_another_gets_a_prime():
    *fixes, have = steps_of("fix a, y : real, a : nat have a = b")
    names = [(each.variable.name, each.variable.term.data) for each in fixes]
    assert names == [("a", "a'"), ("y", "y"), ("a", "a''")]
    assert show(have.claim.formula) == "a'' = b"


def test_each_kind_of_step():
    assume, have, take, obtain, induct, draw, conclude = steps_of(
        """assume big: a > 1
        define twice := 2*a
        have more: twice > 1 proof conclude by big qed
        take 1/twice
        obtain k : nat where near: 1/k < a by more
        induct n : nat
        draw x ~ D^k by near
        conclude by previous, known(p := len(x), q := 1/0), mean_linear, induction, sorry"""
    )
    assert (assume.label, show(have.claim.formula)) == ("big", "2*a > 1")
    assert isinstance(have.reason, outline.Proof)
    assert (show(take.value), owed(take)) == ("1/(2*a)", ["2*a != 0"])
    assert (obtain.variable.name, obtain.label, owed(obtain.claim)) == ("k", "near", ["k != 0"])
    assert isinstance(induct, outline.Induct)
    assert (str(draw.variable.sort), owed(draw)) == ("seq(X)", ["whole(k) and k >= 0"])
    assert [each.local for each in conclude.reason] == [True, False, False, False, False]
    arguments = [(key, show(term)) for key, term in conclude.reason[1].arguments]
    assert arguments == [("p", "len(x)"), ("q", "1/0")]


def test_a_citations_arguments_owe_nothing_and_a_define_is_its_function():
    have, after = steps_of("define flip(y : real) := 1/y have true by known(p := flip) have true")
    assert show(have.reason[0].arguments[0][1]) == "fun x : real => 1/x"
    assert owed(after.claim) == []


def test_a_case_runs_to_the_next_case():
    have, cases = steps_of(
        "have true\ncase low: a < 0 conclude by low\ncase a >= 0 have true sorry"
    )
    low, high = cases.cases
    assert isinstance(have, outline.Have)
    assert (low.condition.label, len(low.proof.steps), len(high.proof.steps)) == ("low", 1, 2)
    assert high.proof.end == high.condition.span
    assert [each.name for each in high.proof.steps[-1].reason] == ["sorry"]


@pytest.mark.parametrize(
    ("proof", "advice"),
    [
        ("conclude by @knwon", "did you mean `known`?"),
        ("conclude by @t", "not above this proof"),
        ("conclude by @previous", "unknown fact"),
        ("have same: true by @same", "unknown fact"),
        ("have true proof have inner: true qed conclude by @inner", "unknown fact"),
        ("have true proof define z := 1 qed have @z = 1", "unknown name"),
        ("case low: a < 0 case a >= 0 conclude by @low", "unknown fact"),
        ("case a < 0 fix y : real case @y >= 0", "unknown name"),
        ("obtain y : real where y > 0 by known(p := @y)", "unknown name"),
        ("obtain y, @z : real where y > z", "one variable"),
        ("conclude by known(@r := 1)", "its variables are p, q"),
        ("conclude by known(p := 1, @p := 2)", "twice"),
        ("sorry @have true", "no step can follow"),
        ("conclude by known @case true", "no step can follow"),
        ("case true sorry @sorry", "no step can follow"),
        ("induct n : @int", "`induct n : nat`"),
        ("draw x ~ @a", "expected a distribution"),
        ("calc @S <= a", "expected a number"),
    ],
)
def test_a_fault_in_a_proof(proof, advice):
    assert advice in str(marked_error(f"{LEMMA}{STOCK} show true proof {proof} qed"))


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("theorem t let x : real, @x : nat show true", "already declared"),
        ("theorem t let x : real define @x := 1 show true", "already declared"),
        ("theorem t assume h: true assume @h: true show true", "already declared"),
        ("axiom t show true @proof qed", "no proof"),
        ("define f(n : nat) := @f(n - 1)", "needs a result type"),
        ("define f(n : nat, @n : nat) := 1", "twice"),
        ("define f(n : nat) := n theorem t show @f(1, 2) = 1", "takes 1 argument"),
    ],
)
def test_a_fault_in_a_declaration(text, advice):
    assert advice in str(marked_error(text))


def test_a_chain_of_functions_with_a_domain_is_refused():
    text = "lemma t let f, g : [0, 1] -> real show true proof calc @f = g = f qed"
    assert "cannot join functions" in marked_error(text).message
