"""How each form of LaTeX is read, or why it is not."""

import pytest
from papers import paper, reading, refusal

from whp.syntax.parse import parse_term

ONE_READING = {
    r"\frac12": "1/2",
    r"\frac1m": "1/m",
    r"\frac\eta2": "eta/2",
    r"\frac1{2m}": "1/(2*m)",
    r"\sqrt m": "sqrt(m)",
    r"\sqrt mn": "sqrt(m)*n",
    r"\frac12x": "1/2*x",
    r"\frac54 T^2": "5/4*T^2",
    r"\tfrac{a}{b} + \dfrac{a}{b} + {a + 1 \over b}": "a/b + a/b + (a + 1)/b",
    r"\sqrt[4]{x} + \sqrt[3]{m}": "x^(1/4) + m^(1/3)",
    r"\sqrt[3]{x}": "(if x >= 0 then x^(1/3) else -(-x)^(1/3))",
    r"\int_1^0 z\,dz + \int_0^m z\,dz": "(-integral[z in 0..1](z)) + integral[z in 0..m](z)",
    r"\int_0^x z\,dz": "(if 0 <= x then integral[z in 0..x](z) else -integral[z in x..0](z))",
    r"\sum_{m/3 \le k \le m/2} k": "sum[k in ceil(m/3)..floor(m/2)](k)",
    r"\sum_{k=1}^{\lfloor m/2 \rfloor + 1} k": "sum[k in 1..floor(m/2) + 1](k)",
    r"x\footnotemark[2] + \uppi + \mathop{}\!y": "x + pi + y",
    r"\binom{n}{k} + {n \choose k}": "binomial(n, k) + binomial(n, k)",
    r"\sqrt\frac{a}{b}": "sqrt(a/b)",
    r"\ln\frac1\delta": "ln(1/delta)",
    r"\ln m + 1": "ln(m) + 1",
    r"\ln m \ln n": "ln(m)*ln(n)",
    r"\ln m \cdot x": "ln(m)*x",
    r"\ln\ln m": "ln(ln(m))",
    r"\ln m^2": "ln(m^2)",
    r"\ln^2 x": "ln(x)^2",
    r"\ln^2(2T)": "ln(2*T)^2",
    r"\ln(a)/b": "ln(a)/b",
    r"\ln{(2m)} + \ln{m}": "ln(2*m) + ln(m)",
    r"\ln n!": "ln(factorial(n))",
    r"\log x + \log_2 x + \log_{10} x": "ln(x) + log2(x) + ln(x)/ln(10)",
    r"e^{-2m\epsilon^2}": "exp(-2*m*epsilon^2)",
    r"2e^{-x}": "2*exp(-x)",
    r"me^{-x}(1+x)": "m*exp(-x)*(1 + x)",
    r"\mathrm{e}^x + {\rm e}^x + \exp\{x\}": "exp(x) + exp(x) + exp(x)",
    r"2\pi(n+1)": "2*pi*(n + 1)",
    r"2m + mn + n\lambda": "2*m + m*n + n*lambda",
    r"(a)(b) \cdot c \times d": "a*b*c*d",
    r"m(1-\beta) + m(x)^2": "m*(1 - beta) + m*x^2",
    r"\sum_{j=1}^n j(j+1)": "sum[j in 1..n](j*(j + 1))",
    r"2\left(a+1\right)\big(a+2\big)\Bigl[a+3\Bigr]\bigg\{a+4\bigg\}": (
        "2*(a + 1)*(a + 2)*(a + 3)*(a + 4)"
    ),
    r"\lvert x \rvert + |x| + \left|x\right|": "abs(x) + abs(x) + abs(x)",
    r"|a||b| - 2|c|": "abs(a)*abs(b) - 2*abs(c)",
    r"\bigl| |a| - |b| \bigr|": "abs(abs(a) - abs(b))",
    r"\lfloor x \rfloor + \left\lceil x \right\rceil": "floor(x) + ceil(x)",
    r"\min\{a, b\}^2 + \max(1,2,x)": "min(a, b)^2 + max(1, 2, x)",
    r"\hat\ell + \hat{\ell} + \widehat{\ell} + \ell + l": "ell_hat + ell_hat + ell_hat + ell + l",
    r"\bar x + \tilde x + x' + x^\prime + \lambda^*": "x_bar + x_tilde + x' + x' + lambda_star",
    r"c_1 + c_{1} + \hat v_0 + \hat{v_0}": "c_1 + c_1 + v_hat_0 + v_hat_0",
    r"L_{\mathrm{emp}} + L_\text{emp} + L_{\rm emp}": "L_emp + L_emp + L_emp",
    r"G_1^2 + G^2_1 + {G_1}^2": "G_1^2 + G_1^2 + G_1^2",
    r"x_{a,b} + x_{a-b} + x_{a;b}": "x_a_b + x_a_minus_b + x_a_b_v2",
    r"\epsilon + \varepsilon": "epsilon + varepsilon",
    r"\sum_{k=1}^{n} t + u": "sum[k in 1..n](t) + u",
    r"\sum\limits^\infty_{k=k_0} 2^{-k} k_0": "sum[k in k_0..oo](2^(-k)*k_0)",
    r"\prod_{1 \le k \le n} k": "prod[k in 1..n](k)",
    r"\int_0^1 z^2 + 1 \,\mathrm{d}z + 1": "integral[z in 0..1](z^2 + 1) + 1",
    r"2\underbrace{a + b}_{\le 1}": "2*(a + b)",
    r"\label{a}\displaystyle a\,b\;c\!d~x {} \notag\nonumber \tag*{$\ast$}": "a*b*c*d*x",
    r"0.5 + .5 + 10\,000": "0.5 + 0.5 + 10000",
    r"\operatorname{kl}(q, p) + \mathrm{kl}(q \| p)": "kl(q, p) + kl(q, p)",
    r"\mathrm{kl}\left(q \,\middle\|\, p\right) + \text{kl}(q || p)": "kl(q, p) + kl(q, p)",
    r"\operatorname{kl}^{-1}(q, c)": "kl_inverse(q, c)",
    r"\mathbf{1}[0 < x \le 1]": "ind(0 < x <= 1)",
    r"a - (b - c) - \frac{a}{b/c} + -x": "a - (b - c) - a/(b/c) + (-x)",
    r"1/2 \cdot m + ab/c": "1/2*m + a*b/c",
    r"\textcolor{red}{2}\color{blue}x": "2*x",
    r"\Big| |a| - |b| \Big| + \big|a\big|": "abs(abs(a) - abs(b)) + abs(a)",
    r"\sum_{k=1}^n -k + 1": "sum[k in 1..n](-k) + 1",
    r"\sum_{k=1}^n k - k_0 - \sum_{k=1}^m k": "sum[k in 1..n](k) - k_0 - sum[k in 1..m](k)",
    r"\prod_{k=1}^n (k+1)/k": "prod[k in 1..n]((k + 1)/k)",
    "2e-1": "2*exp(1) - 1",
    "δ − ϵ·x": "delta - epsilon*x",
}
TWO_READINGS = {
    "where the argument ends": [
        *(r"\ln 2m", r"\ln 2\sqrt m", r"\ln m/\delta", r"\ln{2m}", r"\ln m (a+b)"),
        r"\ln\frac1\delta\,x",
    ],
    "above or below the bar": ["1/2m", "a/m(c+d)", r"1/2\ln m", "1/{2m}"],
    "to the argument or to the value": [r"\ln(x)^2", r"\exp\left(x\right)^2", r"\ln(n)!"],
    "may be an inverse": [r"\ln^{-1} x", r"\log^{(2)} x"],
    "a call or a product": ["f(a+b)", "L(h)", r"E\left[X\right]", "f^2(x)", r"\pi(h)", "f'(x)"],
    "one name or several": ["KL(Q,P)", "err(h)", "ln(x)", "Regret", "exp(m)"],
    "not built in": [r"\operatorname{KL}(Q \| P)", r"2\mathrm{err}", r"2\mathrm{use}"],
    "two numbers side by side": ["x^23", "x_12", "x^0.5", r"2\,3", r"\sqrt23"],
    "only the sign": ["x^-1", "e^-x"],
    "mixed number": [r"2\frac12", r"2\tfrac{1}{2}"],
    "one number or two": ["1,000", "1{,}000", r"\max(1,000)"],
    "a sequence": [r"\sum_{i=1}^n x_i", r"\sum_{t=1}^n \hat{\bar{x_t}}", r"\sum_{i=1}^n c_{i+1}"],
    "outside its sum": [r"\sum_{i=1}^n 1 + i", r"\sum_{t=1}^n t + 1 - \hat{\eta_t}"],
    "a power of ten": ["1e-3", "2e5", "2.5e-05"],
    "a power of `e`": [r"\exp^{x}(1+y)"],
    "after its `dx`": [r"\int_0^1 dm\,m^2"],
    "may be a call": [r"\underbrace{f}_{\ge 0}(a+b)"],
    "an index or a power": ["x^{(t)}", "m^{(2)}"],
    "a transpose": ["w^T x"],
    "no range": [r"\sum_i i", r"\sum i", r"\sum_{i=1} i", r"\int x\,dx"],
    "first product ends": [
        r"\prod_{i=1}^n i / \prod_{j=1}^n j",
        r"\prod_{i=1}^n i / n!",
        r"\prod_{i=1}^n (1+1/i) \cdot m",
    ],
    "paired in several ways": ["||a| - |b||", "|a|b|c|", "|2|x| - 1|", "|a - |b||"],
    "a norm": ["||w||", r"\|w\|^2", r"\left\| w \right\|_2", r"2\lVert w \rVert"],
    "no exact claim": [r"a \approx b", r"a \lesssim b", r"a \ll b", "O(1/m)", r"a \pm b"],
    "leaves terms out": [r"1 + \dots + n", r"1 \cdots n", "1 + ... + n"],
    "a definition": ["a := b", r"a \triangleq b", r"a \overset{\mathrm{def}}{=} b"],
    "braces do not print": ["{a+b}^2", r"\ln{a+b}", "a/{b+c}", r"\exp{-x}"],
    "what the power applies to": [r"\frac{a}{b}^2"],
    "a sum or a product": [r"a \underbrace{- b}_{\le 0}"],
    "a derivative": [r"\frac{d}{dx} x^2", r"\frac{dy}{dx}"],
    "an increment": [r"\Delta x"],
    "may not be a number": [r"\mathbb{E} X", r"\mathbf{w}", r"|\mathcal{H}|"],
    "a matrix": [r"\left(\begin{array}{c} a \\ b \end{array}\right)", r"\begin{pmatrix}"],
    "nor a macro": [r"\lefty", r"\nabla f", r"5\%", r"\norm{x}"],
    "closes no bracket": ["(a]", "a)"],
    "never closed": ["(a", r"\left\{ a \right."],
    "no clear meaning": ["(x)_+", "x^2^3", "n!!", "(a+b)'"],
    "lacks an argument": [r"{\frac{a}}", r"x^\bgroup 2m\egroup"],
    "a product or a mean": ["EX^2", "E_t X"],
}
LINES = {
    r"a \le b \leq c \leqslant d < x": ["a <= b <= c <= d < x"],
    r"a \ge b \geq c \geqslant d > x = y \ne z \neq a \not= b": [
        "a >= b >= c >= d > x = y != z != a != b"
    ],
    r"a &\overset{(a)}{\le} b \stackrel{\text{(b)}}{=} c \underset{\eqref{x}}{\le} d": [
        "a <= b = c <= d"
    ],
    r"a &= b, \\[2pt] &\le c; \\* &< 2.": ["a = b <= c < 2"],
    r"a &= b \\ &\quad + c \\ & {} - d \\ &\cdot x \\ &\times y \le z": ["a = b + c - d*x*y <= z"],
    r"a &= b + \\ & c = d": ["a = b + c = d"],
    r"a &= b = \\ &= c": ["a = b = c"],
    r"a &= 2\left(b \right. \\ &\left. + c\right)": ["a = 2*(b + c)"],
    r"a &= \max\{b, c, \\ &\qquad d\}": ["a = max(b, c, d)"],
    r"& a + b \\ & - c = d": ["a + b - c = d"],
    r"a &= b \\ c &\le d": ["a = b", "c <= d"],
    r"&a = b \\ &c \le d": ["a = b", "c <= d"],
    r"a = b \quad\text{and}\quad c \le d": ["a = b", "c <= d"],
    r"a &= b \quad\text{(Pinsker)} \\ &= c && \text{since $x \ge 1$} \\ &= d": ["a = b = c = d"],
    r"a &= b, && \text{by } x \ge 1 \\ &= c \qquad (\text{Jensen}).": ["a = b = c"],
    r"a &= b \text{ (by Lemma~\ref{l})} \le c \\ & \text{(by convexity)}": ["a = b <= c"],
    r"a &= b \intertext{and so} &= c": ["a = b = c"],
    r"a &= b + \\ &+ c \times \\ &\times d": ["a = b + c*d"],
    r"a = b \addtocounter{equation}{1}\tag{\theequation}. \quad\blacksquare": ["a = b"],
    r"\boxed{a \le b + c}": ["a <= b + c"],
    r"a = b \quad\text{(by Lemma } 2) \\ \le c": ["a = b <= c"],
    r"a = b \eqno(1)": ["a = b"],
}
UNCLEAR_LINES = {
    "is a condition": [
        *(r"a \le b \text{ for } m \ge 8", r"a \le b \quad \forall x > 0", r"a = b \text{if} x"),
        *(r"a = b \quad (\text{for } m \ge 8)", r"a = b && \text{(when $m \ge 8$)}"),
        *(r"a \le b \quad\text{w.p. } 1", r"a = b \quad \text{as $m \to \infty$}"),
    ],
    "states a condition": [r"a = \begin{cases} 1 & x > 0 \\ 0 & x \le 0 \end{cases}"],
    "a second column or a condition": [
        *("a &= b & c &= d", "a &= b & -c &= d", r"a \le b \quad x > 0", r"a \le b, \quad x > 0"),
        *(r"a \le b \qquad (1)", r"a \le b \ \ \ x > 0", r"a \le b \quad\text{(by X)} + c"),
    ],
    "a new chain or the same": [
        *(r"a &= b, \\ &- c = d", r"a &= b \\ -c &= d", r"a &= b \\ & (c) = d"),
        *(r"a &= b \\ c \\ &= d", r"a \\ b &= c"),
    ],
    "is set apart": [
        *(r"a \le b \ x > 0", r"a \le b \; 0 < x < 1", r"a = b \quad\text{(by Lemma } 2) \le c"),
        *(r"a = b \quad\text{by }\eqref{x} \le c", r"a = b \quad\text{since } x > 0 \qquad \le c"),
        r"a \le b, \quad\text{we get } c \le d",
    ],
    "no exact claim": [r"a &\approx b"],
    "a second formula": ["a = b, c = d"],
    "joins statements": [r"a = b \implies c = d"],
    "not built in": [r"a &= b \\ \text{Regret} &\le c"],
    "where a term should be": [r"a &= b - \\ & - c"],
    "claims nothing": ["a + b"],
    "no term before": [r"&\le b", "a <= b"],
    "no term after": [r"a \le"],
    "is empty": [r"\label{a}"],
}


def cases(table):
    return [(written, reason) for reason, all_of in table.items() for written in all_of]


@pytest.mark.parametrize(("written", "term"), ONE_READING.items())
def test_a_form_with_one_reading(written, term):
    assert reading(rf"\[ 0 = {written} \]", "let m : nat") == [f"0 = {term}"]
    parse_term(term, "")


@pytest.mark.parametrize(("written", "reason"), cases(TWO_READINGS))
def test_a_form_with_two_readings_or_none(written, reason):
    assert reason in refusal(rf"\[ 0 = {written} \]", "let m : nat").message


@pytest.mark.parametrize(("written", "chains"), LINES.items())
def test_lines_make_chains(written, chains):
    assert reading(rf"\begin{{align}} {written} \end{{align}}") == chains


@pytest.mark.parametrize(("written", "reason"), cases(UNCLEAR_LINES))
def test_unclear_lines(written, reason):
    assert reason in refusal(rf"\begin{{align}} {written} \end{{align}}").message


@pytest.mark.parametrize(
    "written",
    [
        r"\begin{eqnarray*} a &\le& b \\ && {} + c \end{eqnarray*}",
        r"\begin{multline*} a \le b \\ + c \end{multline*}",
        r"\begin{equation}\begin{split} a &\le b \\ &+ c \end{split}\end{equation}",
        r"\[ \begin{aligned}[t] a &\le b \\ &+ c \end{aligned}. \]",
        r"\[ \begin{array}{rcl} a &\le& b + c \end{array} \]",
        r"\begin{alignat}{2} a &\le b + c &&\quad \text{Jensen} \end{alignat}",
        r"\begin{IEEEeqnarray}{rCl} a &\le& b + c \end{IEEEeqnarray}",
        r"\begin{subequations}\begin{gather} a \le b + c \end{gather}\end{subequations}",
        r"$x$$y$ costs \$5 and $$ a \le b + c $$",
    ],
)
def test_an_environment(written):
    assert reading(written) == ["a <= b + c"]


@pytest.mark.parametrize(
    ("words", "may_restrict"),
    [
        (r"(AM-GM with $a = m$)", False),
        (r"($e^x \ge 1 + x$)", False),
        (r"since $m \ge 2$", False),
        (r"by $\ln x \le x$ for $x > 0$", False),
        (r"($m \ge 2$)", True),
        (r"(by Lemma 2, if $m \ge 2$)", True),
        (r"(true for large $m$)", True),
        (r"($m \ge m_0$)", True),
        (r"(up to constants)", True),
        (r"(by choosing $\eta = 1/T$)", True),
        (r"(by taking logarithms)", False),
        (r"in expectation", True),
    ],
)
def test_a_remark_that_may_be_a_condition_marks_its_own_step(words, may_restrict):
    (display,) = paper(rf"\[ a = b \\ = c \quad\text{{{words}}} \\ = d \]").displays
    assert [bool(step.doubt) for step in display.chains[0].steps] == [False, may_restrict, False]


@pytest.mark.parametrize(
    ("rest", "doubts"),
    [
        (r"\\ \overset{(m \ge 2)}{=} c \\ = d", [False, True, False]),
        (r"\\ \overset{!}{\le} c", [False, True]),
        (r"\\ \overset{(a)}{=} c", [False, False]),
        (r"\intertext{if $x \le 1$, then} = c \\ = d", [False, True, True]),
        (r"\intertext{and with the best $\eta$, choosing it as above,} = c", [False, True]),
        (r"\intertext{and by Jensen's inequality} = c", [False, False]),
    ],
)
def test_a_label_or_a_sentence_between_lines_may_be_a_condition(rest, doubts):
    (display,) = paper(rf"\begin{{align}} a = b {rest} \end{{align}}").displays
    assert [bool(step.doubt) for step in display.chains[0].steps] == doubts


def test_a_lone_name_at_either_end_may_be_defined_there():
    (display,) = paper(r"\[ a = 2x = b = x + x = c \]").displays
    assert [step.may_define for step in display.chains[0].steps] == ["a", "", "", "c"]


def test_in_gather_a_minus_sign_may_start_a_claim():
    assert "a new chain" in refusal(r"\[\begin{gathered} a = b \\ -c = d \end{gathered}\]").message
    assert "a new chain" in refusal(r"\begin{gather} a = b \\ -c = d \end{gather}").message


def test_in_multline_a_line_may_be_a_factor():
    assert "a new chain" in refusal(r"\begin{multline} a = b \\ (c) = d \end{multline}").message


def test_a_declared_letter_hides_a_constant():
    assert reading(r"\[ e^x = \pi \]", r"let e, \pi : real") == ["e^x = pi_"]


def test_a_refusal_has_the_place_and_the_comment_that_settles_it():
    fault = refusal("\\[ 1 =\n  2 + L(h) \\]")
    assert (fault.span.line, fault.span.column, fault.span.end_column) == (2, 7, 11)
    assert "`% whp: let L : real`" in fault.fix
    assert "`% whp: unknown L(h)`" in fault.fix
