"""Each row of the language's table of definedness, and the order in which it is read."""

import pytest
from claims import formula_of, module_of, statement_of

from whp.terms.printing import show

NAT = "whole({0}) and {0} >= 0".format
UNIT = "0 < {} <= 1".format

RULES = [
    ("a + b*a - abs(a) = min(floor(a), max(ceil(b), exp(a), cosh(pi), atan(e)))", []),
    ("a/b = 1/2", ["b != 0"]),
    ("a/0 = a/(1 - 1)", ["0 != 0", "1 - 1 != 0"]),
    ("ln(a) = log2(b) + ln(1/2)", ["a > 0", "b > 0"]),
    ("sqrt(a) = sqrt(0) + ln(0)", ["a >= 0", "0 < 0"]),
    ("ln(1/a) = 1/a + ln(1/a)", ["a != 0", "1/a > 0"]),
    ("a^2 = a^0 + 2^a", []),
    ("a^(-2) = b^(1/2) + m^(-0.5)", ["a != 0", "b >= 0", "m > 0"]),
    ("a^b = 0", ["a > 0 or a = 0 and b >= 0 or a < 0 and whole(b)"]),
    ("factorial(a) = binomial(b, m) + factorial(3)", [NAT("a"), NAT("b"), NAT("m")]),
    ("factorial(1/2) = 0", ["whole(1/2) and 0 <= 1/2"]),
    ("kl(a, b) = 0", ["0 <= a <= 1", "0 < b < 1"]),
    ("kl_inverse(a, b) = 0", ["0 <= a <= 1", "b >= 0"]),
    ("bernoulli(a) = uniform(a, b)", ["0 <= a <= 1", "a < b"]),
    ("normal(a, b) = dirac(a)", ["b > 0"]),
    ("D^a = D^2", [NAT("a")]),
    ("S[a] = x0", ["whole(a) and 1 <= a and a <= len(S)"]),
    ("prefix(S, a) = append(S, x0)", ["whole(a) and 0 <= a and a <= len(S)"]),
    ("given(P, U) = P", ["P(U) > 0"]),
    ("KL(Q, P) >= 0", ["KL(Q, P) < oo"]),
    ("KL(Q, P) < oo and oo > KL(P, Q) and Q << P", []),
    ("0 <= KL(Q, P) < oo", ["KL(Q, P) < oo"]),
    ("KL(given(P, U), P) < oo", ["P(U) > 0"]),
    ("density(Q, P)(c0) >= 0", ["Q << P"]),
    ("card(C) >= 1", ["finite(C)"]),
    ("finite(C) or countable(X) or P({c0}) = P(U)", []),
    (
        "tilt(P, w) = P",
        ["forall c : C, w(c) >= 0", "integrable[c ~ P](w(c))", "E[c ~ P](w(c)) > 0"],
    ),
    (
        "tilt(normal(0, 1), h) = dirac(0)",
        [
            "whp[0] z ~ normal(0, 1), 0 < z <= 1",
            "forall z : (0, 1], h(z) >= 0",
            "integrable[z ~ normal(0, 1)](h(z))",
            "E[z ~ normal(0, 1)](h(z)) > 0",
        ],
    ),
    # Tests guard what follows them.
    ("a > 0 and ln(b) > 0", ["a > 0 ==> b > 0"]),
    ("ln(b) > 0 and a > 0", ["b > 0"]),
    ("a > 0 or m > 0 or ln(b) > 0", ["not a > 0 and not m > 0 ==> b > 0"]),
    ("a > 0 ==> ln(b) > 0", ["a > 0 ==> b > 0"]),
    ("a > 0 <==> not ln(b) > 0", ["b > 0"]),
    ("0 < a < 1/a", ["a > 0 ==> a != 0"]),
    (
        "(if 1/m > 0 then 1/a else 1/b) = 0",
        ["m != 0", "1/m > 0 ==> a != 0", "not 1/m > 0 ==> b != 0"],
    ),
    # Binders.
    ("forall y : (0, 1/a), ln(y) > 0", ["a != 0", "forall y : (0, 1/a), y > 0"]),
    ("exists i in a..b, 1/i > 0", ["forall i in a..b, i != 0"]),
    ("forall c in U, 1/a > 0", ["forall c in U, a != 0"]),
    ("forall c : C, 1/a > 0", ["a != 0"]),
    ("whp[1/a] x ~ D, 1/f(x) > 0", ["a != 0", "whp[0] x ~ D, f(x) != 0"]),
    ("Pr[x ~ D](1/f(x) > 0) = 0", ["whp[0] x ~ D, f(x) != 0"]),
    ("E[x ~ D](1/f(x)) = 0", ["whp[0] x ~ D, f(x) != 0", "integrable[x ~ D](1/f(x))"]),
    ("integrable[x ~ D](1/f(x))", ["whp[0] x ~ D, f(x) != 0"]),
    ("a in {y : (0, 1] | ln(y) > 0}", ["forall y : (0, 1], y > 0"]),
    ("sum[i in a..b](1/i) = 0", ["whole(a)", "whole(b)", "forall i in a..b, i != 0"]),
    ("prod[i in 1..m](1/i) = 0", ["whole(m)", "forall i in 1..m, i != 0"]),
    (
        "integral[z in a..b](1/z) = 0",
        ["a <= b", "a < b ==> whp[0] z ~ uniform(a, b), z != 0", "integrable[z in a..b](1/z)"],
    ),
    ("integrable[z in 0..1](1/z)", ["whp[0] z ~ uniform(0, 1), z != 0"]),
    (
        "integral[z in a..oo](1/z) = 0",
        ["whp[0] z ~ normal(0, 1), a < z ==> z != 0", "integrable[z in a..oo](1/z)"],
    ),
    ("sup[i in 1..m](1/i) = 0", ["forall i in 1..m, i != 0", "1 <= m"]),
    ("sup[i in a..b](i) = 0", ["ceil(a) <= b"]),
    ("sup[i in 1..oo](i) = 0", ["exists top : real, forall i in 1..oo, i <= top"]),
    ("sup[y : (a, b]](y) = 0", ["a < b", "exists top : real, forall y : (a, b], y <= top"]),
    ("sup[y : [a, b]](y) = 0", ["a <= b", "exists top : real, forall y : [a, b], y <= top"]),
    (
        "inf[c in U](w(c)) = 0",
        ["exists c : C, c in U", "exists top : real, forall c in U, -w(c) <= top"],
    ),
    # Functions.
    ("h(a) = h(1) + h(0)", [UNIT("a"), UNIT(0)]),
    ("(fun y : (a, oo) => 1/y)(b) = 0", ["forall y : (a, oo), y != 0", "a < b"]),
    (
        "(fun y : nat, z : (1/y, oo) => z)(a, b) = 0",
        ["forall y : nat, y != 0", NAT("a"), "1/a < b"],
    ),
    ("(fun y : real => h)(a)(b) = 0", [UNIT("b")]),
    ("(if a > 0 then h else fun y : real => y)(b) = 0", [f"if a > 0 then {UNIT('b')} else true"]),
]

DEFINES = """
  define unused := 1/0
  define share(p : (0, 1], k : [p, oo)) := ln(p) / k
  define at_one(k : nat -> [0, 1]) := k(1)
  define gap := KL(Q, P)
  define mean(Y : space, R : dist(Y), k : Y -> real) := E[y ~ R](k(y))
"""
USES = [
    ("true", []),
    ("share(a, b) = 0", [UNIT("a"), "a <= b", "a > 0", "b != 0"]),
    ("share(1, 2) = 0", []),
    ("m > 0 ==> share(1, a) = 0", ["m > 0 ==> a >= 1", "m > 0 ==> a != 0"]),
    ("at_one(h) = 0", [f"forall i : nat, {UNIT('i')}", "forall i : nat, 0 <= h(i) <= 1"]),
    (
        "share = share",
        [
            "forall p : (0, 1], forall k : [p, oo), p > 0",
            "forall p : (0, 1], forall k : [p, oo), k != 0",
        ],
    ),
    ("gap < oo", []),
    ("gap < 1", ["KL(Q, P) < oo"]),
    ("mean(X, D, f) = 0", ["integrable[x ~ D](f(x))"]),
]


@pytest.mark.parametrize(("claim", "owed"), [*RULES, *USES], ids=lambda value: str(value)[:40])
def test_what_a_claim_owes(claim, owed):
    obligations = statement_of(claim, DEFINES).claim.obligations
    found, expected = [each.formula for each in obligations], [formula_of(each) for each in owed]
    assert found == expected, [show(each) for each in found]
    assert all(each.necessary for each in obligations)


@pytest.mark.parametrize(
    ("claim", "owed"),
    [
        ("sum[i in a..oo](i) = 0", ["whole(a)", "summable[i in a..oo](i)"]),
        ("sum[i : nat](i) = 0", ["summable[i in 0..oo](i)"]),
        ("sum[i : int](i) = 0", ["summable[i in 0..oo](i)", "summable[i in 1..oo](-i)"]),
        ("sum[c : C](w(c)) = 0", ["countable(C)", "summable[c : C](w(c))"]),
    ],
)
def test_an_infinite_sum_must_converge(claim, owed):
    obligations = statement_of(claim).claim.obligations
    assert [show(each.formula) for each in obligations] == owed
    assert [each.necessary for each in obligations] == ["countable" not in each for each in owed]


def test_an_obligation_points_at_its_term_or_at_the_use_of_its_define():
    text = "define flip(x : real) := 1/x\ntheorem t let a : real\nshow ln(a) = flip(a)"
    first, second = module_of(text).statement("t").claim.obligations
    assert (first.span.line, first.span.column, first.span.end_column) == (3, 6, 11)
    assert (second.span.line, second.span.column) == (3, 14)
    assert second.reason == "in `flip`, the divisor must not be 0"


def test_types_and_assumptions_owe_too():
    text = "theorem t let a : real, b : (0, 1/a) assume ln(b) > 0 show true"
    a, b, assumption = module_of(text).statement("t").premises
    assert a.obligations == ()
    assert [show(each.formula) for each in b.obligations] == ["a != 0"]
    assert [show(each.formula) for each in assumption.claim.obligations] == ["b > 0"]
