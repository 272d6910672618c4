"""Macros, other files, what TeX does not print, and the `% whp:` comments."""

import re
from pathlib import Path

import pytest
from papers import chains_of, fate, last_lemma, meaning, paper, reading, refusal

from whp.paper.lemmas.lemma import lemma_of
from whp.paper.reading import read_paper
from whp.syntax.tex import inputs, macros

MACROS = {
    r"\newcommand{\c}{a + b} \[ 2\c = \frac1\c \]": "2*a + b = 1/(a + b)",
    r"\newcommand\f[2]{#2 - #1} \[ \f{a}{b} = \f xy \]": "b - a = y - x",
    r"\newcommand*{\f}[2][2]{#2^{#1}} \[ \f{a} = \f[3]{a} \]": "a^2 = a^3",
    r"\def\f#1#2{#1#2} \def\g(#1,#2){#1/#2} \[ \f ab = \g(x,y) \]": "a*b = x/y",
    r"\def\c{1} \renewcommand{\c}{2} \providecommand{\c}{3} \[ \c = 0 \]": "2 = 0",
    r"\def\c{1} \let\d=\c \def\c{2} \[ \c = \d \]": "2 = 1",
    r"\let\old\sqrt \renewcommand{\sqrt}[1]{2\old{#1}} \[ \sqrt x = 0 \]": "2*sqrt(x) = 0",
    r"\def\c{1}\def\d{1} {\def\c{2}\gdef\d{2}} \[ \c = \d \]": "1 = 2",
    r"\def\c{1} \begin{proof}\def\c{2}\end{proof} \[ \c = 0 \]": "1 = 0",
    r"\def\make#1{\def\c##1{#1 + ##1}} \make a \[ \c b = 0 \]": "a + b = 0",
    r"\DeclareMathOperator*{\kl}{kl} \[ \kl(q \| p) = 0 \]": "kl(q, p) = 0",
    r"\DeclarePairedDelimiter\abs{|}{|} \[ \abs*{\abs a - b} = \abs[\big]{c} \]": (
        "abs(abs(a) - b) = abs(c)"
    ),
    r"\NewDocumentCommand\f{O{2} m}{#1#2} \[ \f x = \f[3]y \]": "2*x = 3*y",
    r"\def\be{\begin{equation}} \def\ee{\end{equation}} \be a = b \ee": "a = b",
    r"\newcommand{\eq}[1]{\begin{align}#1\end{align}} \eq{a &= b}": "a = b",
    r"\newenvironment{eq}{\equation}{\endequation} \begin{eq} a = b \end{eq}": "a = b",
    r"\NewEnviron{eq}{\[\BODY\]} \begin{eq} a = b \end{eq}": "a = b",
    r"\def\c{\ifmmode 1\else 2\fi} \[ \c = 0 \]": "1 = 0",
    r"\def\f#1{\ifx#1\end\else\expandafter\f\fi} \f ab\end{x} \[ a = b \]": "a = b",
}
NOT_PRINTED = [
    r"% \[ 1 = 2 \]",
    r"100\% \\% \[ 1 = 2 \]",
    r"\begin{verbatim} % whp: skip \[ 1 = 2 \] \end{verbatim}",
    r"\begin{comment} $$ \end{comment}",
    r"\excludecomment{draft} \begin{draft} \[ 1 = 2 \] \end{draft}",
    r"\verb|$$| \lstinline{\[} \url{a%b}",
    "\\iffalse \\ifx ab \\fi $a \\iff b$ \n% whp: skip\n \\[ 1 = 2 \\] \\fi",
    r"\iftrue \else \[ 1 = 2 \] \fi \if0 \[ 1 = 2 \] \fi",
    r"\newif\iflong \iflong \[ 1 = 2 \] \fi \longtrue \iflong \else \[ 1 = 2 \] \fi",
    r"\newcommand{\hide}[1]{} \hide{\[ 1 = 2 \]}",
    r"\newcommand{\unused}{\[ 1 = 2 \]}",
    r"a line \\[2pt] ends",
    "% % whp: skip",
]
ASSUMPTIONS = {
    r"m < 1 \lor m > 2 \land m < 5, m > 0": ["(m < 1 or (m > 2 and m < 5))", "m > 0"],
    "m >= 2": ["m >= 2"],
    r"0 < \delta <= 1/2*m": ["0 < delta", "delta <= 1/2*m"],
    r"m \ge \frac{1}{\delta}, m != 3 and delta < m.": ["m >= 1/delta", "m != 3", "delta < m"],
    "sqrt(m) >= ln(m)^2 + m^-1 + m^10 * 2**(m/2)": ["sqrt(m) >= ln(m)^2 + m^(-1) + m^10*2^(m/2)"],
    "m >= 1e-3 * -2": ["m >= 1*10^(-3)*(-1)*2"],
    "(m < 1 or not m < 2) and m < 5": ["(m < 1 or (not m < 2))", "m < 5"],
    r"m >= \lambda^* * L_{\mathrm{max}} * c_10": ["m >= lambda_star*L_max*c_10"],
}


def premises(text, *comments):
    return [re.sub(r"^assume \w+:", "assume", x) for x in last_lemma(text, *comments).lines()[:-1]]


@pytest.mark.parametrize(("text", "chain"), MACROS.items())
def test_a_macro_is_expanded_as_text(text, chain):
    assert reading(text) == [chain]


@pytest.mark.parametrize("text", NOT_PRINTED)
def test_what_does_not_print_is_not_read(text):
    assert reading(f"{text}\n\\[ a = b \\]") == ["a = b"]


def test_nothing_is_read_after_the_document():
    assert reading(r"\begin{document} \[ a = b \] \end{document} \[ 1 = 2 \]") == ["a = b"]


def test_both_branches_of_an_unknown_conditional_are_read():
    assert reading(r"\ifpdf \[ a = b \] \else \[ b = c \] \fi") == ["a = b", "b = c"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (r"\ifpdf \def\c{1} \else \def\c{2} \fi \[ \c = 1 \]", "two definitions"),
        (r"\documentclass{a} \ifthenelse{a}{\def\c{1}}{\def\c{2}} \[ \c = 1 \]", "two definitions"),
        (r"\def\a{\a} \[ \a = 1 \]", "expands for ever"),
        (r"\def\a{\b\b}\def\b{x\a} \[ \a = 1 \]", "expands for ever"),
        (r"\def\a#1{\a{#1#1}} \[ \a x = 1 \]", "expands for ever"),
        (r"\def\a#1{#1#1} \[ \a\a = 1 \]", "expands for ever"),
        (r"\begin{align} a = b", "never closed"),
        (r"\begin{proof} \[ a = b \end{proof}", "never closed"),
        (r"a = b \end{align}", "did not see the start"),
        (r"\[ " + "(" * 5000 + "1" + ")" * 5000 + r" = 1 \]", "nested more than"),
        (r"\[ " + r"\frac{" * 2000 + "1" + "}2" * 2000 + r" = 1 \]", "nested more than"),
        (r"\[ " + "1" * 5000 + r" = 1 \]", "digits"),
    ],
    ids=lambda value: value[:30],
)
def test_a_display_that_cannot_be_followed(text, reason, monkeypatch):
    monkeypatch.setattr(macros, "MAX_EXPANSION", 2000)
    assert reason in refusal(text).message


def test_an_unknown_conditional_in_a_display_is_opaque():
    assert fate(r"\[ \ifpdf 1 \else 2 \fi = 1 \]") == "opaque"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (r"\def\a{x\a} \a", "expands for ever"),
        (r"\input{absent}", "there is no file `absent`"),
        (r"\input{paper}", "inputs itself"),
        (r"\def\a{", "has no `}`"),
    ],
)
def test_a_fault_in_the_text_is_an_error_and_the_rest_is_read(text, reason):
    read = paper(text + r" \[ a = b \]")
    assert [reason in error.message for error in read.errors] == [True]
    assert len(read.displays[0].chains) == 1


@pytest.mark.parametrize("text", [r"\iffalse", r"\begin{verbatim}"])
def test_what_hides_the_rest_of_the_file_is_an_error(text):
    assert "never closed" in paper(text + r" \[ a = b \]").errors[0].message


def test_a_long_sum_is_ordinary():
    assert reading(rf"\[ {'+'.join(['x'] * 3000)} = 0 \]")[0].count("x") == 3000


def test_other_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my parts").mkdir()
    Path("mine.sty").write_text(r"\newcommand{\half}{\frac12} \def\@x{$$} $$ junk")
    Path("my parts/a.tex").write_bytes("% é\r\n\\[ \\half = b \\]\r\n\\input b".encode("utf-16"))
    Path("my parts/b.tex").write_bytes(b"\xe9 \\[ b = c \\] \\endinput \\[ 1 = 2 \\]")
    Path("main.tex").write_text(r"\usepackage[x]{amsmath, mine} \include{my parts/a} \[ c = d \]")
    read = read_paper("main.tex")
    assert chains_of(read) == ["1/2 = b", "b = c", "c = d"]
    places = [(Path(each.span.file).name, each.span.line) for each in read.displays]
    assert places == [("a.tex", 2), ("b.tex", 1), ("main.tex", 1)]


def test_files_that_multiply_come_to_an_end(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_INPUTS", 50)
    for n in range(30):
        (tmp_path / f"{n}.tex").write_text(rf"\input{{{n + 1}}}" * 2 * (n < 29))
    limit, stop = read_paper(str(tmp_path / "0.tex")).errors
    assert "may input 50 files" in limit.message
    assert "not read past here" in stop.message


@pytest.mark.parametrize(("written", "formulas"), ASSUMPTIONS.items())
def test_an_assumption(written, formulas):
    found = premises(r"\[ m = m \]", "let m : nat", f"assume {written}")
    assumed = [line[7:] for line in found if line.startswith("assume")]
    assert list(map(meaning, assumed)) == list(map(meaning, formulas))


def test_a_chain_gets_the_premises_that_are_linked_to_it():
    comments = "assume a <= b", r"let z : nat, b : (0, c], \hat a, a : (-oo, 1)", "assume z > 1"
    assert set(premises(r"\[ a = 0 \]", *comments)) == {
        *("let a : real", "let b : real", "let c : real"),
        *("assume a < 1", "assume b > 0", "assume b <= c", "assume a <= b"),
    }


def test_a_comment_uses_the_macros_and_holds_until_a_reset():
    text = "\\def\\eps{\\epsilon}\n%whp: let \\eps : (0, 1) % small\n\\[ \\epsilon \\le 2 \\]\n"
    assert premises(text) == ["let epsilon : real", "assume epsilon > 0", "assume epsilon < 1"]
    assert "assume epsilon > 0" not in premises(text + "% whp: reset\n\\[ \\eps \\ge 0 \\]")


def test_skip_passes_over_one_display():
    read = paper("\\[ \\Pr \\] \\[ a = b \\] \\[ % whp: skip\n \\Pr \\]", "skip: not scalar")
    assert [each.is_skipped for each in read.displays] == [True, False, True]


@pytest.mark.parametrize(
    ("comment", "reason"),
    [
        ("asume m > 0", "did you mean `assume`"),
        ("let x", "has no type"),
        ("let x y : real", "commas"),
        ("let x : float", "not a type"),
        ("let x : [0, x]", "its own type"),
        ("let m : real", "reset"),
        ("let L_emp : real", "put it in braces"),
        ("unknown a + b", "one quantity"),
        ("unknown f(x", "one quantity"),
        ("assume a(m + 1) > 0", "two ways"),
        ("assume m > O(1)", "no number"),
        (r"assume m > 1 \pm 2", "no number"),
        (r"assume m \text{ is big} > 0", "no number"),
        ("assume m < oo", "no number"),
        ("assume m", "not a formula"),
        ("assume 1/2m > 0", "two ways"),
        ("assume x^c_1 > 0", "two ways"),
    ],
)
def test_a_bad_comment_is_an_error_and_holds_up_the_displays_until_a_reset(comment, reason):
    text = "\\[ m = 1 \\]\n% whp: reset\n\\[ m = 1 \\]"
    read = paper(text, "let m : nat", "assume m > 0", comment)
    assert [(error.span.line, reason in str(error)) for error in read.errors] == [(3, True)]
    assert [each.fault is None for each in read.displays] == [False, True]


def test_a_comment_inside_a_display_is_an_error():
    assert "inside a display" in paper("\\[ a =\n% whp: assume a > 0\n b \\]").errors[0].message


def test_an_unknown_is_matched_as_it_prints():
    text = r"\[ \left\lVert w \right\rVert^2 + \|{w}\|_2 \le \hat{L}\big(h\big)(1 + x) \]"
    comments = r"let \|w\| : [0, oo)", r"unknown \hat L(h), \|w\|_2"
    assert reading(text, *comments) == ["norm_w^2 + norm_w_2 <= L_hat_h*(1 + x)"]


@pytest.mark.parametrize(
    "quantity",
    [
        r"\sum_{t=1}^n \alpha_t k(x_t) / n",
        r"\max_i |x_i|",
        r"\langle g, w - u \rangle",
        r"\Pr_{S}\left[X > t\right]",
        r"\mathbb{E}_{h \sim Q}[L(h)]",
        r"\left\| w \right\|_2",
        "w^{(t)}",
        r"\inf_{s>0} e^{-st} M(s)",
        r"\operatorname{argmin}_w \sum_{t=1}^T f_t(w)",
        r"\mathbb{E}_{x \sim P} f(x)",
        r"\mathbb{E}|X|",
        r"\nabla f(w)",
        "||w - u||_2",
        r"\text{FTL regret}",
    ],
)
def test_any_quantity_may_be_an_unknown(quantity):
    lemma = last_lemma(rf"\[ 0 \le 2 {quantity} + 1 \]", f"unknown {quantity}")
    assert re.fullmatch(r"0 <= 2\*\w+ \+ 1", lemma.claim)
    assert (lemma.is_declared, lemma.guesses) == (True, [])


@pytest.mark.parametrize(
    ("unknown", "written", "count"),
    [
        (r"\|\cdot\|", r"\left\| w - c\|g\| u \right\|", 1),
        (r"\|\cdot\|", r"\|u\| c + \|w\| \|u\|", 2),
        (r"f(\cdot)", r"f(\lvert a\lvert b\rvert c\rvert) - f(\lvert a\rvert b\lvert c\rvert)", 2),
        (r"\max_h L(h), \min_h L(h), L(h^*)", r"\max_h L(h) - \min_h L(h) - L(h^*)", 3),
        (r"KL(\cdot)", r"KL(Q \| P)^2", 1),
    ],
)
def test_unknowns_are_told_apart(unknown, written, count):
    lemma = last_lemma(rf"\[ 0 = {written} \]", f"unknown {unknown}", "let c : real")
    assert (sum(x.op == "opaque" for x in lemma.account.atoms.values()), lemma.guesses) == (
        count,
        [],
    )


def test_a_letter_that_an_unknown_calls_is_no_factor_though_it_is_declared():
    assert reading(r"\[ L(g) = 1 \]", "unknown L(h)", "let L : (0, oo)") == ["L(g) = 1"]


def test_a_new_type_for_a_family_reaches_the_members_already_met():
    text = "\\[ f(x) \\le 1 \\]\n% whp: unknown f(\\cdot) : real\n\\[ f(x) \\le 1 \\]"
    read = paper(text, r"unknown f(\cdot) : [0, 1]")
    lemmas = [lemma_of(read, display.links[0]) for display in read.displays]
    assert [[each.text for each in lemma.assumptions] for lemma in lemmas] == [
        *(["f_x >= 0", "f_x <= 1"], []),
    ]


def test_a_comment_without_its_colon_is_still_obeyed():
    text = "% whp let x : nat\n% whp the bound holds\n\\[ x \\ge 0 \\]"
    assert premises(text) == ["let x : nat"]


def test_a_family_of_unknowns():
    text = r"\[ \|a + b\| + \Pr(X \ge (t)) \le \|a+b\|\|c\| + \Pr(X > t) \]"
    comment = r"unknown \|\cdot\| : [0, oo), \Pr(\cdot) : [0, 1]"
    assert set(premises(text, comment)) == {
        *(f"let {x} : real" for x in ("norm_a_plus_b", "Pr_X_ge_t", "norm_c", "Pr_X_t")),
        *(f"assume {x} >= 0" for x in ("norm_a_plus_b", "Pr_X_ge_t", "norm_c", "Pr_X_t")),
        *("assume Pr_X_ge_t <= 1", "assume Pr_X_t <= 1"),
    }


@pytest.mark.parametrize(
    ("unknown", "written"),
    [
        (r"\sum_i x_i", r"\sum_i x_i y_i"),
        (r"\mathbb{E} X", r"\mathbb{E} X Y"),
        (r"\mathbb{E} X", r"\mathbb{E} X^2"),
        (r"\mathbb{E}(\cdot)", r"\mathbb{E}(X - m)^2"),
        (r"\nabla f", r"\nabla f(x)"),
        (r"\|w\|", r"\|w\|_1"),
        ("R", "R(h)"),
        (r"\sum_t f_t(w), f_t(u)", r"\sum_t f_t(w) - f_t(u)"),
        (r"\sup_{h \in H} L(h), R(h)", r"\sup_{h \in H} L(h) + 1 - R(h)"),
        (r"\mathbb{E}_x f(x), g(x)", r"\mathbb{E}_x f(x) - g(x)"),
        (r"\|\cdot\|", r"\|w - c\|g\| u\|"),
        (r"\mathbb{E} f(X)", r"\mathbb{E} f(X) Y"),
        ("nD(p, q)", "nD(p, q)^2"),
        ("s^2(b-a)", "s^2(b-a)^2"),
    ],
)
def test_an_unknown_is_not_taken_for_less_than_is_meant(unknown, written):
    assert fate(rf"\[ 0 = {written} \]", f"unknown {unknown}") in ("guessed", "refused")


@pytest.mark.parametrize(
    ("unknown", "written", "claim"),
    [
        (r"\ell(x_i)", r"\sum_{i=1}^n \ell(x_i)", "sum[i in 1..n](ell_x_i(i))"),
        (r"f(\cdot)", r"\sum_{i=1}^n f(i)", "sum[i in 1..n](f_i(i))"),
        (r"\norm{i}", r"\sum_{i=1}^n \norm{i}", "sum[i in 1..n](norm_i(i))"),
        (r"\norm{a}", r"\norm{a + b}", "norm_a_plus_b"),
        (r"\|\cdot\|", r"\|a + \|b\| c\|", "lVert_a_plus_norm_b_c_rV"),
        (r"\mathbb{E}", r"\mathbb{E} X", "E(X)"),
        ("L(h), L", "L(g)", "L(g)"),
    ],
)
def test_an_unknown_is_not_taken_for_another_quantity(unknown, written, claim):
    assert reading(rf"\[ 0 = {written} \]", f"unknown {unknown}") == [f"0 = {claim}"]


@pytest.mark.parametrize("member", [r"\ell(x_i)", "x_i"])
def test_what_is_declared_and_then_summed_is_never_refuted(member):
    text = rf"\[ 0 \le \sum_{{i=1}}^n {member} \]"
    assert fate(text, f"let n : nat, {member} : [0, 1]") == "opaque"
