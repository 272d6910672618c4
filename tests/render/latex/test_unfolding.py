"""Which defines a theorem writes out, and that they mean the same afterwards."""

from fractions import Fraction
from operator import add, mul, sub, truediv

import pytest
from command_line import whp as command
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import whp
from whp.check.passages import Collector
from whp.cli.common import new_loader
from whp.render.latex import Options, document, formula
from whp.render.latex.substitution import substituted
from whp.syntax import tree
from whp.syntax.parse import parse_term


def term(text):
    return parse_term(text, "t")


@pytest.mark.parametrize(
    ("body", "value", "expected"),
    [
        ("ln(1/x)", "d/2", "ln(2/d)"),
        ("ln(2/x)", "d/(3*k)", "ln(6*k/d)"),
        ("a/(2*x)", "n/2", "a/n"),
        ("a/(2*x)", "n + 1", "a/(2*(n + 1))"),
        ("2*x", "50", "100"),
        ("x - 1", "n + 1", "n"),
        ("x + 1", "n - 3", "n - 2"),
        ("1 - x", "1 - p", "p"),
        ("1 - x", "p + q", "1 - (p + q)"),
        ("a + x", "b - c", "a + b - c"),
        ("a - x", "-b", "a + b"),
        ("x^2", "-a", "(-a)^2"),
        ("x^2", "a*b", "(a*b)^2"),
        ("-x", "a + b", "-(a + b)"),
        ("x/2", "a/b + c", "1/2*(a/b + c)"),
        ("1/0*x", "2", "2/0"),
        ("a + (b + c) + x", "y", "a + (b + c) + y"),
        ("sum[i in 1..x](i*x)", "i", "sum[i' in 1..i](i'*i)"),
        ("sum[i in 1..3](sum[i' in 1..i](x))", "i", "sum[i'' in 1..3](sum[i' in 1..i''](i))"),
        ("sum[x in 1..x](x)", "n", "sum[x in 1..n](x)"),
    ],
)
def test_an_argument_reads_as_an_author_would_write_it(body, value, expected):
    assert formula(substituted(term(body), {"x": term(value)})) == formula(term(expected))


def value_of(node, names):
    match node:
        case tree.Name(text):
            return names[text]
        case tree.Number(text):
            return Fraction(text)
        case tree.Group(inner):
            return value_of(inner, names)
        case tree.Unary(_, operand):
            return -value_of(operand, names)
    total, *rest = (value_of(each, names) for each in node.operands)
    for sign, each in zip(node.operators, rest, strict=True):
        total = {"+": add, "-": sub, "*": mul, "/": truediv}[sign](total, each)
    return total


TERMS = st.recursive(
    st.sampled_from(["x", "x", "y", "0", "1", "2", "6", "0.5"]),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*/"), inner),
        st.builds("{} {} {}".format, inner, st.sampled_from("+-*/"), inner),
        st.builds("(-{})".format, inner),
    ),
    max_leaves=6,
)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(TERMS, TERMS, TERMS)
def test_tidying_keeps_the_value(body, x, y):
    names, values = {"x": Fraction(17, 7), "y": Fraction(-5, 11)}, {"x": term(x), "y": term(y)}
    try:
        expected = value_of(term(body), {n: value_of(each, names) for n, each in values.items()})
    except ZeroDivisionError:
        assume(False)
    assert value_of(substituted(term(body), values), names) == expected


@pytest.fixture
def typeset(tmp_path):
    def typeset(text, **options):
        (file := tmp_path / "a.whp").write_text(text, encoding="utf-8")
        loader = new_loader()
        module = loader.modules[loader.load(str(file))]
        return document([Collector().passage(module, module.entry("t"))], Options(**options))

    return typeset


def test_nested_defines_are_written_out_in_the_statement_and_the_proof(typeset):
    text = typeset(
        """
        define cost(d : (0, 1]) := ln(1/d)
        define width(m : nat, d : (0, 1]) := cost(d/2) / m + 1
        theorem t let n : nat, delta : (0, 1] show 1 <= n + width(2*n, delta)
        proof have width(n, delta) >= 0 qed
        """,
        proof=True,
    )
    assert r"1 \le n + \frac{\ln(2/\delta)}{2 n} + 1" in text
    assert r"\ln(2/\delta)/n + 1 \ge 0" in text
    assert "width" not in text
    assert "cost" not in text


@pytest.mark.parametrize(
    ("define", "claim"),
    [
        ("# notation: own = \\mathrm{own}\ndefine own(x : real) := x + 1", "own(1) > 0"),
        ("define own(n : nat) : real := if n = 0 then 1 else 2*own(n - 1)", "own(1) > 0"),
        ("define own(x : real) := x > 0", "own(1)"),
        ("define own(x : real) := x^2", "forall y : real, own(y) = y^2"),
        ("define own := 1/3", "own > 0"),
        ("define own(D : dist(real)) := Pr[x ~ D](x > 0)", "own(dirac(1)) > 0"),
        ("define own(S : seq(real)) := S[1] + 1", "own(append(empty, 1)) > 0"),
        ("define own(f : real -> real) := f(1)", "own(fun x : real => x) > 0"),
        ("define own(x : real) := e*x", "forall e : real, own(e) > 0"),
        ("define own(x : real) := x*x + x", f"{'own(' * 30}1{')' * 30} > 0"),
        ("define own(x : real) := x*x + x", " + ".join(f"own({i}.5)" for i in range(50)) + " > 0"),
    ],
)
def test_a_define_that_keeps_its_symbol_is_printed(typeset, define, claim):
    before, _, statement = typeset(f"{define}\ntheorem t show {claim}").partition(r"\label")
    assert r"\mathrm{own}" in before
    assert r"\mathrm{own}" in statement


def test_a_tower_of_defines_does_not_blow_up(typeset):
    tower = [f"define f{i + 1}(x : real) := f{i}(x) * sin(f{i}(x + 1))" for i in range(40)]
    text = "\n".join(["define f0(x : real) := x", *tower, "theorem t show f40(1) > 0"])
    assert len(typeset(text)) < 10_000


def test_a_variable_that_hides_a_define_is_not_written_out(typeset):
    text = typeset("define f(x : real) := x + 7\ntheorem t let f : real -> real show f(1) > 0")
    assert "f(1) > 0" in text


def test_each_copy_of_a_variable_is_named_for_its_own_place(typeset):
    text = typeset(
        "define f(n : nat) := sum[i in 1..n](i)\n"
        "theorem t show f(2) <= sum[i in 1..3](f(i)) + sum[i in 1..3](f(4))"
    )
    for part in (r"\sum_{i=1}^{2} i", r"\sum_{i'=1}^{i} i'", r"\sum_{i''=1}^{4} i''"):
        assert part in text


def test_a_context_shows_only_the_defines_that_the_theorem_uses(typeset):
    text = typeset(
        "context let x : real define idle := x define half := x/2 define used := half\n"
        "theorem t show used = used\nend"
    )
    assert "half} :=" in text
    assert "idle" not in text


def test_a_subscripted_function_is_declared_by_its_letter_if_that_is_free(typeset):
    text = "# notation: cost = g_{#1}\ntheorem t let cost : nat -> real, %s : nat show cost(1) > 0"
    assert "Let $g$ be" in typeset(text % "n")
    assert r"Let $g_{\cdot}$ be" in typeset(text % "g")


def test_every_form_of_output_shows_the_bound(tmp_path):
    bound = r"\frac{\ln(1/P(U)) + \ln(1/\delta) + 2 \ln m + 1}{m}"
    assert rf"[\epsilon(c)] \le {bound}" in command("latex", "pac_bayes_realizable").out
    assert bound in whp.theorem("pac_bayes_realizable")._repr_markdown_()
    assert whp.bound("occam_realizable_bound(p, m, d/2)").latex() == (
        r"\frac{\ln(1/p) + \ln(2/d)}{m}"
    )
    (file := tmp_path / "a.whp").write_text(
        "define spare(x : real) := x\ndefine square(x : real) := x^2\n"
        "theorem t let y : real show square(y) >= 0",
        encoding="utf-8",
    )
    text = command("latex", file, "--jobs", 1).out
    assert ("spare" in text, "square" in text) == (True, False)
    assert "square" in command("latex", file, f"{file}::square", "--jobs", 1).out
    assert "B(y)" in command("latex", file, "--notation", "square=B", "--jobs", 1).out
    command("report", file, "-o", tmp_path / "a.html", "--jobs", 1)
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "<msup><mi>y</mi>" in page
