"""The reader on random input, and on all that the LaTeX printer makes of a scalar term."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from papers import meaning, paper, reading

from checks.fuzz_papers import exercise
from whp.render.latex import formula
from whp.syntax.parse import parse_term

MATHS = r"""x y e d 1 2 0 . , + - / * ! ' ^ _ { } ( ) [ ] | \| \{ \} = < \le & \\ \, \quad
    \frac \sqrt \ln \max \exp \sum \int \infty \hat \mathrm \text \left \right \big \over
    \overset \underbrace \cdot \rm \tag \label {a} {kl} _{k=1} ^{2} \text{(by~X)}
    \lfloor \rfloor \pi \not \prime : oo"""
PROGRAM = r"""\def \let \newcommand \newenvironment \a \b #1 # [1] \begin \end {align} {split}
    \[ \] $ $$ \iffalse \ifx \else \fi \newif \input \verb \usepackage \global
    \DeclareMathOperator % é"""
COMMENTS = [f"\n% whp: {word} " for word in ("let", "let x :", "assume", "unknown", "skip")]
maths = st.lists(st.sampled_from([*MATHS.split(), " "]), max_size=12).map(" ".join)
pieces = st.sampled_from([*MATHS.split(), *PROGRAM.split() * 2, *COMMENTS, " ", "\n"])

NAMES = ("x", "m", "delta", "c_1", "x'")
leaves = st.sampled_from([*NAMES, "1", "2", "10", "100", "0.5", "pi", "(2*e)"])
FORMS = [
    *(f"({{}}) {sign} ({{}})" for sign in "+-*/^"),
    *(f"{{}} {sign} {{}}" for sign in "+-*/*"),
    *(f"{name}({{}})" for name in ("-", "ln", "log2", "exp", "sqrt", "abs", "floor", "ceil")),
    *(f"{name}({{}})" for name in ("factorial", "sin", "atan", "cosh")),
    *(f"{name}({{}}, {{}})" for name in ("min", "max", "kl", "kl_inverse", "binomial")),
    "ind({} <= {})",
    "sum[k in 1..floor({})](k * ({}))",
    "prod[k in 1..ceil({})]({})",
    "integral[z in 0..2](z + {})",
    "integral[z in ({})..oo](z)",
]
terms = st.recursive(
    leaves,
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner),
    max_leaves=10,
)


SHAPES = r"""#+# #-# ## #/# #\cdot# (#) \frac{#}{#} (#)^{#} (#)^\top (#)^{-1} \sqrt{#} \ln(#) f(#)
    g_i(#,#) x_{#} \|#\| \|#\|_{#} \|#\|_F \lvert#\rvert \langle#,#\rangle \sum_{i=1}^n#
    \sum_{i\in~S}# \sum_{#}# \prod_{j=#}^{#}# \sup_{x}# \max_{#\le#}# \min(#,#) \int_0^{#}#dx
    \mathbb{E}[#] \mathbb{E}_{x\sim~P}[#] \mathbb{E}[#\mid#] \Pr(#>#) \mathrm{Var}(#) \nabla~f(#)
    \mathbf{1}[#<#] \mathrm{tr}(#) \mathrm{KL}(#\|#) #\cap# #+\dots+# \unknown{#}"""


def filled(shape, *parts):
    for part in parts:
        shape = shape.replace("#", f" {part} ", 1)
    return shape.replace("~", " ")


formulas = st.recursive(
    st.sampled_from(["x", "A", "X", "n", "i", "x_i", "0", "2", "I", r"\mathbf{w}", r"\infty"]),
    lambda inner: st.builds(filled, st.sampled_from(SHAPES.split()), inner, inner, inner),
    max_leaves=12,
)
PROSE = [
    *("", r"Let $x \in \mathbb{R}^d$ and let $f$ be convex.", r"Let $X$ be a random variable."),
    *(r"Let $A \in \mathbb{R}^{n \times n}$ be symmetric.", "\n% whp: let x, A, n : (0, 1)\n"),
]
EDGE = 1500
LARGE = {
    "sums in a row": r"\sum_i " * EDGE + "x_i",
    "a look ahead": "".join(rf"2\sum_{{{c}=1}}^n x + " for c in "abcdfghijklmopqrstuvw") + "1",
    "functions in a row": r"\ln" * EDGE + " x",
    "quotients": "a/" * EDGE + "a",
    "signs": r"a \cdot -" * EDGE + "a",
    "norms": r"\lVert " * 50 + "x" + r"\rVert_A " * 50,
    "listed values": "".join(rf"\max_{{{c} \in \{{1,2,3\}}}} " for c in "abcdfghjklmpqrs") + "x",
    "shared sides": r"\Pr[a<" * 25 + "x" + "<b]" * 25,
    "shared sets": r"\sum_{a,b,c \in " * 20 + "S" + "} x" * 20,
}
ONCE_FATAL = [
    *(r"\end{}", r"$\sum_{_}$", r"$x^{) }}$", r"$} \begin{cases}$", f"${'(' * 100}x$"),
    *(r"\[ 1 = \max_< x \]", r"\[ 1 = \group \]", r"\[ 1 = (x \lvert \rvert) \]", r"$a \to b : c$"),
]


def is_sound(text):
    """Each link is a lemma with no fault, and each refusal has a place in the paper."""
    read = paper(text)
    assert exercise(read) == []
    return read


@settings(max_examples=100, derandomize=True, deadline=None)
@given(maths)
def test_no_display_is_dropped(written):
    assert len(is_sound(rf"\[ x = {written} \]").displays) == 1


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(pieces, max_size=25).map("".join))
def test_any_text_is_read_or_refused(text):
    is_sound(text + "\n\\[ x = y \\]")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(PROSE), formulas, formulas)
def test_any_formula_makes_a_lemma_or_is_refused(prose, left, right):
    is_sound(rf"{prose} Then \[ {left} \le {right} \]")


@pytest.mark.parametrize("name", LARGE)
def test_a_large_formula_comes_to_an_end(name):
    is_sound(rf"\[ 0 \le {LARGE[name]} \]")


@pytest.mark.parametrize("text", ONCE_FATAL)
def test_an_odd_text_is_read_or_refused(text):
    is_sound(text + r" \[ x \le y \]")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(terms)
def test_a_printed_term_reads_back(term):
    printed = formula(parse_term(f"0 = {term}", ""))
    (read,) = reading(rf"\[ {printed} \]", r"let x, m, \delta, c_1, x' : real")
    assert meaning(read) is meaning("0 = " + term.replace("2*e", "2*exp(1)")), printed
