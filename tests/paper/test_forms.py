"""How each form of LaTeX is read, or why it is not."""

import pytest
from papers import fate, lemmas_of, meaning, paper, reading, refusal

from whp.paper.lemmas import slips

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
    r"\sqrt[4]{x} + \sqrt[3]{m}": "x^(1/4) + (if m >= 0 then m^(1/3) else -(-m)^(1/3))",
    r"\sqrt[3]{x}": "(if x >= 0 then x^(1/3) else -(-x)^(1/3))",
    r"\int_1^0 z\,dz + \int_0^m z\,dz": (
        "-integral[z in 0..1](z)"
        " + (if 0 <= m then integral[z in 0..m](z) else -integral[z in m..0](z))"
    ),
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
    "x – y": "x - y",
}
# Each of the rest once had two readings, or none.
SETTLED = {
    "f(a+b)": "f(a + b)",
    "L(h)": "L(h)",
    r"E\left[X\right] + \mathbb{E} X": "E(X) + E(X)",
    "f^2(x)": "f(x)^2",
    r"\pi(h)": "pi_(h)",
    "f'(x)": "f'(x)",
    r"2\mathrm{err} + 2\mathrm{use}": "2*err_ + 2*use_",
    r"\sum_{i=1}^n x_i": "sum[i in 1..n](x(i))",
    r"\sum_{t=1}^n \hat{\bar{x_t}}": "sum[t in 1..n](x_hat_bar(t))",
    r"\sum_{i=1}^n c_{i+1}": "sum[i in 1..n](c(i + 1))",
    "x^{(t)}": "x_t",
    "w^T x": "dot(w, x)",
    "||a| - |b||": "abs(abs(a) - abs(b))",
    "|a - |b||": "abs(a - abs(b))",
    "||w||": "norm(w)",
    r"\|w\|^2": "norm(w)^2",
    r"\left\| w \right\|_2": "norm(w)",
    r"2\lVert w \rVert": "2*norm(w)",
    r"1 + \dots + n": "sum[k in 1..n](k)",
    "1 + ... + n": "sum[k in 1..n](k)",
    r"1 \cdots n": "prod[k in 1..n](k)",
    r"\exp{-x}": "exp(-x)",
    "(x)_+": "max(x, 0)",
}
GUESSED = {
    "is all of that function and its argument": [
        *(r"\ln 2m", r"\ln 2\sqrt m", r"\ln m/\delta", r"\ln{2m}", r"\ln m (a+b)"),
        r"\ln\frac1\delta\,x",
    ],
    "the bar": ["1/2m", "a/m(c+d)", r"1/2\ln m", "1/{2m}"],
    "has its last sign on the value": [r"\ln(x)^2", r"\exp\left(x\right)^2", r"\ln(n)!"],
    "a product of two numbers": ["x^23", "x_12", "x^0.5", r"2\,3", r"\sqrt23", "x^-1"],
    "mixed number": [r"2\frac12", r"2\tfrac{1}{2}"],
    "a number of its own": [r"\max(m,000)"],
    "has all of those terms in its body": [
        *(r"\sum_{i=1}^n 1 + i", r"\sum_{t=1}^n t + 1 - \hat{\eta_t}"),
    ],
    "a multiple of `e`": ["1e-3 m", "2e5 m", "2.5e-05 m"],
    "has an index": ["m^{(2)}"],
    "has its last factor in the product": [
        r"\prod_{i=1}^n i / \prod_{j=1}^n j",
        r"\prod_{i=1}^n i / n!",
        r"\prod_{i=1}^n (1+1/i) \cdot m",
    ],
    "paired from the left": ["|a|b|c|", "|2|x| - 1|"],
    "braces do not print": ["{a+b}^2", "a/{b+c}"],
    "has all of that for its argument": [r"\ln{a+b}"],
    "a power of the whole fraction": [r"\frac{a}{b}^2"],
    "is one name": ["KL(Q,P)", "err(h)", "ln(x)", "Regret", "exp(m)", r"\Delta x"],
    "is a product": [r"\underbrace{f}_{\ge 0}(a+b)", "EX^2", "E_t X"],
}
# These have a quantity that is none of the letters, so comments do not declare all.
WITH_OTHER_NAMES = {
    *("x_12", "x^-1", "m^{(2)}", r"\sum_{t=1}^n t + 1 - \hat{\eta_t}"),
    *GUESSED["is one name"],
    *GUESSED["is a product"],
}
NOT_READ = {
    "opaque": [
        *(r"\ln^{-1} x", r"\log^{(2)} x", r"\operatorname{KL}(Q \| P)", "e^-x", r"\exp^{x}(1+y)"),
        *(r"\int_0^1 dm\,m^2", r"\sum_i i", r"\sum i", r"\sum_{i=1} i", r"\int x\,dx"),
        *(r"\frac{d}{dx} x^2", r"\frac{dy}{dx}", r"\lefty", r"\nabla f", r"\norm{x}", "(a]"),
        *(r"\left(\begin{array}{c} a \\ b \end{array}\right)", "x^2^3", "n!!", "(a+b)'"),
    ],
    "guessed": ["1,000", "1{,}000"],
    "inexact": [
        *(r"a \approx b", r"a \lesssim b", r"a \ll b", "O(1/m)", r"a \pm b"),
        *("a := b", r"a \triangleq b", r"a \overset{\mathrm{def}}{=} b"),
    ],
}
REFUSED = {
    "a term or a factor": [r"a \underbrace{- b}_{\le 0}"],
    "no meaning that whp knows": [r"5\%", "a)", "(a", r"\left\{ a \right."],
    "never closed": [r"\begin{pmatrix}"],
    "lacks an argument": [r"{\frac{a}}", r"x^\bgroup 2m\egroup"],
}
LETTERS = r"let m, n : nat, a, b, c, d, x, y, z, \delta : real"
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
SETTLED_LINES = {
    "a &= b & c &= d": ["a = b", "c = d"],
    "a &= b & -c &= d": ["a = b", "-c = d"],
    "a = b, c = d": ["a = b", "c = d"],
    r"a \le b \qquad (1)": ["a <= b"],
    r"a = b \quad\text{by }\eqref{x} \le c": ["a = b <= c"],
    r"a &= b \\ \text{Regret} &\le c": ["a = b", "Regret_ <= c"],
    r"a = b \implies c = d": ["a = b", "(a = b) ==> (c = d)", "c = d"],
}
WITH_A_CONDITION = [
    *(r"a \le b \text{ for } m \ge 8", r"a \le b \quad \forall x > 0", r"a = b \text{if} x"),
    *(r"a = b \quad (\text{for } m \ge 8)", r"a = b && \text{(when $m \ge 8$)}"),
    *(r"a \le b \quad\text{w.p. } 1", r"a = b \quad \text{as $m \to \infty$}"),
    *(r"a \le b \quad x > 0", r"a \le b, \quad x > 0", r"a \le b \ \ \ x > 0"),
    *(r"a \le b \ x > 0", r"a \le b \; 0 < x < 1"),
]
GUESSED_LINES = {
    "covers every case": [r"a = \begin{cases} 1 & x > 0 \\ 0 & x \le 0 \end{cases}"],
    "is a remark": [
        *(r"a \le b \quad\text{(by X)} + c", r"a = b \quad\text{(by Lemma } 2) \le c"),
        r"a = b \quad\text{since } x > 0 \qquad \le c",
        r"a \le b, \quad\text{we get } c \le d",
    ],
    "starts a new chain": [r"a &= b, \\ &- c = d", r"a &= b \\ & (c) = d"],
    "goes on from the line above": [r"a &= b \\ -c &= d", r"a &= b - \\ & - c"],
    "though a line ends in it": [r"a &= b \\ c \\ &= d"],
    "is no part of the formula": [r"a \\ b &= c"],
}
OTHER_LINES = {
    "inexact": [r"a &\approx b"],
    "given": ["a + b"],
    "refused": [r"&\le b", "a <= b", r"a \le", r"\label{a}"],
}


def cases(table):
    return [(written, reason) for reason, all_of in table.items() for written in all_of]


def guesses(text, *comments):
    (display,) = paper(text, *comments).displays
    return " ".join(guess for link in display.links for guess in link.guesses)


def aligned(written):
    return rf"\begin{{align}} {written} \end{{align}}"


@pytest.mark.parametrize(("written", "term"), ONE_READING.items())
def test_a_form_with_one_reading(written, term):
    (found,) = reading(rf"\[ 0 = {written} \]", "let m : nat, x : real")
    assert meaning(found) is meaning(f"0 = {term}")


@pytest.mark.parametrize(("written", "term"), SETTLED.items())
def test_a_form_that_its_letters_settle(written, term):
    assert reading(rf"\[ 0 = {written} \]", "let m : nat") == [f"0 = {term}"]


def test_a_bold_or_a_curly_letter_is_no_plain_number():
    ((vector,), (size,)) = lemmas_of(paper(r"\[ 0 = \mathbf{w} \] \[ 0 = |\mathcal{H}| \]"))
    assert vector.guesses == [r"`\mathbf{w}` is a vector"]
    assert size.lines() == ["let H_mathcal : nat", "show 0 = H_mathcal"]


@pytest.mark.parametrize(("written", "guess"), cases(GUESSED))
def test_a_form_with_two_readings_is_a_guess_unless_comments_declare_its_letters(written, guess):
    text = rf"\[ z = {written} \]"
    assert guess in guesses(text, "let m : nat")
    assert fate(text, "let m : nat") == "guessed"
    assert fate(text, LETTERS) == ("guessed" if written in WITH_OTHER_NAMES else "refused")


@pytest.mark.parametrize(("written", "expected"), cases(NOT_READ))
def test_a_form_that_whp_does_not_model(written, expected):
    assert fate(rf"\[ 0 = {written} \]", "let m : nat") == expected


@pytest.mark.parametrize(("written", "reason"), cases(REFUSED))
def test_a_form_with_no_reading(written, reason):
    assert reason in refusal(rf"\[ 0 = {written} \]", "let m : nat").message


@pytest.mark.parametrize(("written", "chains"), [*LINES.items(), *SETTLED_LINES.items()])
def test_lines_make_chains(written, chains):
    assert reading(aligned(written), LETTERS) == reading(aligned(written)) == chains


@pytest.mark.parametrize("written", WITH_A_CONDITION)
def test_a_condition_beside_declared_letters_stops_an_alarm(written):
    assert fate(aligned(written), LETTERS) == "limited"


@pytest.mark.parametrize(("written", "guess"), cases(GUESSED_LINES))
def test_unclear_lines(written, guess):
    assert guess in guesses(aligned(written))
    assert (fate(aligned(written)), fate(aligned(written), LETTERS)) == ("guessed", "refused")


@pytest.mark.parametrize(("written", "expected"), cases(OTHER_LINES))
def test_lines_that_claim_nothing(written, expected):
    assert fate(aligned(written), LETTERS) == expected


def are_limited(text):
    (chain,) = lemmas_of(paper(text, LETTERS))
    return [bool(slips.why_unrefuted(lemma)) for lemma in chain]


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
    text = rf"\[ a = b \\ = c \quad\text{{{words}}} \\ = d \]"
    assert are_limited(text) == [False, may_restrict, False]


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
    assert are_limited(aligned(f"a = b {rest}")) == doubts


def test_a_lone_name_at_either_end_may_be_defined_there():
    read = paper(r"\[ a = 2x = b = x + x = c \]")
    (chain,) = lemmas_of(read)
    assert [lemma.link.is_step for lemma in chain] == [False, True, True, True]
    assert slips.why_unrefuted(chain[-1])


@pytest.mark.parametrize(
    "text",
    [
        r"\[\begin{gathered} a = b \\ -c = d \end{gathered}\]",
        r"\begin{gather} a = b \\ -c = d \end{gather}",
    ],
)
def test_in_gather_a_minus_sign_may_start_a_claim(text):
    assert "goes on" in refusal(text, LETTERS).message


def test_in_multline_a_line_may_be_a_factor():
    text = r"\begin{multline} a = b \\ (c) = d \end{multline}"
    assert "a new chain" in refusal(text, LETTERS).message
    assert reading(text.replace("(c)", "- c"), LETTERS) == ["a = b - c = d"]


def test_a_declared_letter_hides_a_constant():
    assert reading(r"\[ e^x = \pi \]", r"let e, \pi : real") == ["e_^x = pi_"]


def test_a_refusal_has_its_place_and_what_would_settle_it():
    fault = refusal("\\[ 1 =\n  2 + h) \\]")
    assert (fault.span.line, fault.span.column, fault.span.end_column) == (2, 8, 9)
    assert "`% whp: skip`" in fault.fix


def test_a_comment_settles_a_call_or_a_product():
    assert reading(r"\[ 1 = 2 + L(h) \]", "let L : real") == ["1 = 2 + L*h"]
    assert reading(r"\[ 1 = 2 + L(h) \]", "unknown L(h)") == ["1 = 2 + L_h"]
