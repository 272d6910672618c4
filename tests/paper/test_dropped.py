"""No TeX is dropped in silence, or read as something that it is not."""

from pathlib import Path

import pytest
from papers import chains_of, fate, last_lemma, paper, reading

from whp.paper.reading import read_paper

LETTERS = "let a, b, c, k, n, x, y : real"
AFTER_A_STEP = [
    *(rf"\quad\text{{by convexity}} {rest}" for rest in ("- 2", "2", "x", "(x - 2)")),
    r"\quad\text{by convexity of } f - 2",
    r"\quad\text{by Lemma } 2 - x",
    r"\quad\text{by Lemma } 2 \le 0",
    r"\quad\text{by } (3) \le 0",
    r"\quad\text{by convexity $- 2$}",
    r"& \text{by convexity} & 1 &= 0",
    r"\quad\text{since } x > 0 \qquad 1 = 0",
    *(rf"\quad\text{{{words}}}" for words in ("$-2$", "- 2", "2", "minus two", r"$\le 0$")),
    r"\text{(1 - y)}",
    r"\quad\mathrm{R}",
    r"\text{\quad} y > 0",
    r"{\quad} y > 0",
    r"\ (3)",
    r"\; and \; y \le 1",
    r"\; if \; y \le 1",
    r"\blacksquare y",
    "...",
]
MISREAD = [
    r"0 \le 2\big< x \big> 2",
    r"0 = {\left. a \over b \right. + c}",
    r"0 = \left(\begin{gathered} n \\ k \end{gathered}\right)",
    r"0 = \mathop{T} x",
    r"0 = a \mathbin{x} b",
    r"0 = c - \underbrace{a + b}_{\ge 0}",
    r"0 = \underbrace{x}^{2}",
    r"\{x\} < 1",
    r"|[n]| = n",
    r"a \underset{\sim}{<} b",
    r"a \overset{+}{\le} b",
    r"X \overset{\mathcal{D}}{=} Y",
]
REMARKS = [
    r"\quad\text{by convexity of } -\ln",
    r"\quad\text{by convexity of $f$}",
    r"\quad\text{since } -x \le 1, y > 0.",
    r"\quad\text{by the inequality } e^x \ge 1 + x",
    r"&& \text{by Lemma } 2.1",
    r"\quad\text{by } \eqref{a} \text{ and } (3)",
    r"\quad\text{(Cauchy--Schwarz)}",
    r"\quad\text{(*)}",
    r"\quad\text{(C-S)}",
    r"\quad\text{by Jensen } (2)",
    r"\quad\text{by monotonicity of } x \mapsto x + 1",
    r"\quad\text{(2)}",
    r"\quad (\text{by Lemma } 2)",
    r"\quad\mathrm{Jensen}",
]
TWO_WAYS = [
    "0 < a, b < 1",
    r"-M \le x, y \le M",
    r"0 \le |x|, |y| \le 1",
    "1 > a, b > 0 and c > 0",
    "x > 0, y > 0 ==> z > 0",
    "x > 0 ==> y > 0, z > 0",
    "w > 0 and (x > 0, y > 0 ==> z > 0)",
    "x = 1, x = 2 or x = 3",
    "x > 1 y > 0",
    r"x > y \quad z > 0",
    "x > 0 if y > 0",
    "eps > 0",
    "p <= e^-2x",
    r"p <= e^-\lambda t",
    "p <= 5%",
]
ONE_WAY = {
    "p <= e^-x_1": ["p <= exp(-x_1)"],
    r"p <= 2^-x_{10}' * 3": ["p <= 2^(-x_10')*3"],
    r"p <= e^-\hat x + e^-sqrt(x) + e^-\frac{1}{2}": [
        "p <= exp(-x_hat) + exp(-sqrt(x)) + exp(-1/2)"
    ],
    "p <= q, 2*q <= r": ["p <= q", "2*q <= r"],
    "0 < p, p < 1, q < 1": ["0 < p", "p < 1"],
    "p > 0, 0 < 2 p < 1": ["p > 0", "0 < 2*p", "2*p < 1"],
}
INPUTS = [
    *(rf"\{name}{{parts/a}}" for name in ("subfileinclude", "includestandalone")),
    *(rf"\{name}{{parts/}}{{a}}" for name in ("inputfrom", "includefrom", "import*")),
    *(rf"\{name}{{parts/}}{{a}}" for name in ("subinputfrom", "subincludefrom")),
    r"\includestandalone[mode=tex]{parts/a}",
    r"\InputIfFileExists{parts/a}{}{\[ 3 = 4 \]}",
    r"\InputIfFileExists{absent}{\[ 3 = 4 \]}{\input{parts/a}}",
    r"\def\part#1{\ifx#1\relax\else\input{#1}\fi} \part{parts/a}",
    r"\def\inner{\input{parts/a}} \def\outer{\ifpdf\inner\fi} \outer",
    r"\ifdefined\whole\endinput\fi \input{parts/a}",
    r"\ifdefined\whole\else\end{document}\fi \input{parts/a}",
    r"\def\blind{1} \if1\blind \input{parts/a} \fi",
    r"\newif\iflong \setboolean{long}{true} \iflong \input{parts/a} \fi",
    r"\newif\iflong \def\go{\ifpdf\longtrue\fi} \go \iflong \input{parts/a} \fi",
    r"\includecomment{comment} \begin{comment} \input{parts/a} \end{comment}",
]


@pytest.fixture
def main(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("parts").mkdir()
    Path("parts/a.tex").write_text(r"\[ 1 \le 0 \]")

    def read(text):
        Path("main.tex").write_text(text)
        return read_paper("main.tex")

    return read


@pytest.mark.parametrize("written", [*(rf"x \le x + 1 {r}" for r in AFTER_A_STEP), *MISREAD])
def test_what_may_be_a_term_or_another_claim_is_not_dropped(written):
    assert fate(rf"\begin{{align}} {written} \end{{align}}", LETTERS) not in ("read", "given")


def test_a_relation_after_a_remark_is_a_step():
    assert reading(r"\[ a = b \quad\text{by convexity} \le 0 \]") == ["a = b <= 0"]


def test_an_upright_index_and_an_e_without_serifs_are_other_names():
    assert reading(r"\[ x_i \le x_{\mathrm{i}} \] \[ \mathsf{e} > 2 \]") == [
        *("x_i <= x_i_v2", "e_mathsf > 2"),
    ]


@pytest.mark.parametrize("remark", REMARKS)
def test_a_remark_is_still_passed_over(remark):
    assert reading(rf"\begin{{align}} a = b {remark} \end{{align}}", LETTERS) == ["a = b"]


@pytest.mark.parametrize(
    "other", [r"\mathsf{R}", r"\textbf{R}", r"{\tt R}", r"\mathit{R}", r"\operatorname{\mathsf{R}}"]
)
def test_two_fonts_are_two_names(other):
    text = rf"\[ {other} + x_{{{other}}} \le \text{{R}} + x_{{\mathrm{{R}}}} \]"
    lemma = last_lemma(text, rf"let {other}, \mathrm{{R}} : real")
    assert len(lemma.account.atoms) == 4


@pytest.mark.parametrize("written", TWO_WAYS)
def test_an_assumption_that_reads_two_ways_is_refused(written):
    assert [error.span.line for error in paper("", f"assume {written}").errors] == [1]


@pytest.mark.parametrize(("written", "formulas"), ONE_WAY.items())
def test_an_assumption_that_reads_one_way(written, formulas):
    lemma = last_lemma(r"\[ p = p \]", f"assume {written}")
    assert [each.text for each in lemma.assumptions] == formulas


@pytest.mark.parametrize("text", INPUTS)
def test_a_part_is_read(text, main):
    assert chains_of(main(text)) == ["1 <= 0"]


@pytest.mark.parametrize(
    "text", [r"\myinclude[x]{parts/a}", r"\loadpart{parts}{a}", r"\ExecuteMetaData[parts/a.tex]{t}"]
)
def test_a_part_that_an_unknown_command_names_is_reported(text, main):
    assert ["a.tex` was not read" in error.message for error in main(text).errors] == [True]


def test_a_command_that_only_names_a_part_is_no_fault(main):
    text = r"\includeonly{parts/a} \includegraphics{parts/a} \loadfont{x} \[ 1 = 1 \]"
    assert chains_of(main(text)) == ["1 = 1"]


def test_an_imported_part_finds_its_own_files_first(main):
    Path("a.tex").write_text(r"\[ 1 = 1 \]")
    Path("parts/b.tex").write_text(r"\input{a}")
    assert chains_of(main(r"\import{parts/}{b} \input{parts/b}")) == ["1 <= 0", "1 = 1"]


def test_a_redefinition_is_not_missed(main):
    Path("mine.sty").write_text(r"\input{defs} \input{absent} \RenewCommandCopy{\beta}{\gamma}")
    Path("defs.tex").write_text(r"\renewcommand{\alpha}{2}")
    assert chains_of(main(r"\usepackage{mine} \[ \alpha = \beta \]")) == ["2 = gamma"]


@pytest.mark.parametrize("name", ["subnumcases", "darray", "dseries", "equationarray"])
def test_a_display_of_another_package_is_counted(name):
    (display,) = paper(rf"\begin{{{name}}} 1 = 0 \end{{{name}}}").displays
    assert name in display.fault.message
