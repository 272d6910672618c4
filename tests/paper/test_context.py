"""What the text gives to a step: types, facts and their scope. The cases are model-written."""

import re
from pathlib import Path

import pytest
from command_line import verify, whp
from papers import paper

from whp.paper.lemmas.lemma import lemma_of

CASES = Path(__file__).parents[1] / "data" / "cases"
THEOREM = r"\begin{lemma}\label{l} %s \end{lemma} \begin{proof} %s \end{proof}"
STEP = r"Hence \[ x^3 \ge 0 . \]"
VECTORS = r"Let $x, y \in \mathbb{R}^d$. "


def facts(text):
    """Those of the last step, by whether each is firm."""
    read = paper(text)
    lemma = lemma_of(read, read.displays[-1].links[-1])
    return {each.text: each.label.startswith("fact") for each in lemma.assumptions if each.premise}


@pytest.mark.parametrize(
    "text",
    [
        "Let $x > 0$. " + STEP,
        r"Fix $x \in (0, \infty)$. " + STEP,
        "Let $x$ be positive. " + STEP,
        "Suppose that $x, y > 0$. " + STEP,
        r"For $x > 0$, \[ x^3 \ge 0 \]",
        r"\[ x^3 \ge 0 \] where $x > 0$.",
        r"\[ x^3 \ge 0 \quad \forall x > 0 \]",
        THEOREM % ("If $x > 0$, then all is well.", STEP),
        r"\begin{lemma}\label{a} Let $x > 0$. \end{lemma} \begin{lemma} Let $x < 0$. \end{lemma}"
        r" \begin{proof}[Proof of Lemma \ref{a}] " + STEP + r"\end{proof}",
    ],
)
def test_a_hypothesis_in_scope(text):
    assert facts(text)["x > 0"] is True


@pytest.mark.parametrize(
    "text",
    [
        "We want $x > 0$. " + STEP,
        "We do not assume that $x > 0$. " + STEP,
        "Even if $x > 0$, it is hard. " + STEP,
        "If $x > 0$, we are done. " + STEP,
        "Since $x > 0$, all is well. " + STEP,
        "Let $y$ be real, we have $x > 0$. " + STEP,
        r"Let $x > 0$. Now let $x \in \mathbb{R}$. " + STEP,
        r"\section{A} Let $x > 0$. \section{B} " + STEP,
        r"\begin{proof} Suppose $x > 0$. That is easy. In the other case, " + STEP + r"\end{proof}",
        r"\begin{proof} Case 1. Let $x > 0$. Case 2. " + STEP + r"\end{proof}",
        r"\begin{lemma} Let $x > 0$. \end{lemma} " + STEP,
        THEOREM % ("There exists a number $x > 0$.", STEP),
        THEOREM % ("If $y > 0$, $x > 0$ and $z > 0$.", STEP),
    ],
)
def test_what_is_no_hypothesis_there(text):
    assert not facts(text).get("x > 0")


@pytest.mark.parametrize(
    "claim", [r"Then $x^3 \ge x$.", r"Then \[ x^3 \ge x . \]", r"Then $y = r$, where $x^3 \ge x$."]
)
def test_a_claim_is_no_fact_in_its_own_proof(claim):
    assert "x^3 >= x" not in facts(THEOREM % (claim, r"By Lemma \ref{l}, \[ x^3 + 1 \ge x \]"))
    later = THEOREM % (claim, "Clear.") + r"By Lemma \ref{l}, \[ x^3 + 1 \ge x \]"
    assert facts(later)["x^3 >= x"] is False


@pytest.mark.parametrize(
    ("text", "is_given"),
    [
        (r"Define \[ a = b + c . \]", True),
        (r"So \[ a := b + c . \]", True),
        (r"Assume that \[ a + b \le c . \]", True),
        (r"We want to show that \[ a + b \le c . \]", True),
        (r"\begin{theorem} \[ a + b \le c \] \end{theorem}", True),
        (r"\[ \min_x f(x) \quad \text{s.t.} \quad g(x) \le 0 \]", True),
        (r"So, for all $a$ with norm \[ a + b \le c \] we have that $f(a) = 0$.", True),
        (r"It must satisfy \[ a + b \le c . \]", True),
        (r"So, for all $a$ \[ a + b \le c . \]", False),
        (r"Hence \[ a = b + c . \]", False),
        (r"Taking logarithms, \[ a + b \le c . \]", False),
        (r"Let $a > 0$. Then \[ a + b \le c . \]", False),
    ],
)
def test_what_is_given(text, is_given):
    assert (paper(text).displays[-1].steps == []) is is_given


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        (VECTORS + r"So \[ x^\top y \le \|x\| \|y\|_1 \]", "dot(x, y) <= norm(x)*norm(y, 1)"),
        (r"So \[ u^T A v = \langle u, A v \rangle \]", "dot(u, A*v) = dot(u, A*v)"),
        (r"So \[ u u^\top \preceq I \]", "psd(identity(dim) - outer(u, u))"),
        (VECTORS + r"So \[ \sum_{i=1}^d x_i^2 = \|x\|^2 \]", "sum[i in 1..d](x[i]^2) = norm(x)^2"),
        (r"So \[ \Pr(A^c \mid B) \le 1 \]", "Pr(not (A) | B) <= 1"),
        (r"So \[ a_1 + \dots + a_n \ge 0 \]", "sum[k in 1..n](a(k)) >= 0"),
        (
            r"So \[ \sum_i a_i \sum_i b_i \ge 0 \]",
            "sum[i in 1..count](a(i))*sum[i in 1..count](b(i)) >= 0",
        ),
    ],
)
def test_a_typed_reading(text, reading):
    read = paper(text)
    lemma = lemma_of(read, read.displays[-1].links[-1])
    assert lemma.writer.variables.filled(lemma.claim) == reading


# Each is a paper of its own. The last word is the verdict on its last step.
VERDICTS = {
    r"Let $a, b > 0$ and $c := a/b$. Then \[ bc = a \]": "proved",
    r"Let $a > 0$. For the rate $\eta$, \[ \eta a \le \eta (a + 1) \]": "conditional",
    r"Let $a$ be real. Then \[ \frac{a^2}{a} = a \]": "conditional",
    r"Let $a$ be real. Then \[ 3a \ge 2a \]": "refuted",
    r"Let $a$ be the loss. Then \[ a^3 \le a \]": "open",
    r"Let $a$ be real. Then \[ a + 1 \approx a \]": "open",
    r"Let $a > 1$. Suppose that $a < 0$. Then \[ a^5 = 7 \]": "open",
    r"Let $A, B \in \mathbb{R}^{d \times d}$. Then \[ AB - BA = 0 \]": "refuted",
    r"The loss $X$ varies. So \[ \mathbb{E}[X^2] = \mathbb{E}[X]^2 \]": "open",
    r"So \[ E_S[E_\sigma[\sigma z]^2] = E_S[E_\sigma[\sigma z]]^2 \]": "open",
    r"So \[ \mathbb{E}_{x \sim P}[f(x)] = \mathbb{E}_{x \sim Q}[f(x)] \]": "open",
    r"So \[ \sup_\theta \|w\| \le \inf_\theta \|w\| \]": "open",
    r"So \[ \sup_x f(x) \le \sup_y f(y) - \inf_x g(x) \]": "open",
    r"So \[ \sum_{i \in S} a_i = \sum_{i \in T} a_i \]": "open",
    r"So \[ \sum_{i=1}^n \lim_k a_{ik} = n \lim_k a_{ik} \]": "open",
    r"So \[ O(n) - O(n) = 0 \]": "open",
    r"So \[ f(\hat x) \le \sup_{x \in X} f(x) \]": "conditional",
    r"So \[ \|A x\| \le \|A\| \|x\| \]": "conditional",
    r"Let $x$ be real. \begin{proof} Suppose $x > 0$. So \[ |x| - x = 0 \] In the other case,"
    r" \[ 2|x| = 2x \] \end{proof}": "conditional",
    r"Let $x$ be real. So \[ x^3 + x \le 5 \] and thus \[ x^3 + x \le 6 \]": "refuted",
    r"The point $x$ is special. So \[ x^3 + x \le 5 \] and thus \[ x^3 + x \le 6 \]": "conditional",
    r"The point $x$ is special. So \[ x^3 + x \le 5 \] Again, \[ x^3 + x \le 5 \]": "open",
}


@pytest.fixture
def checked(tmp_path):
    def run(texts):
        files = [tmp_path / f"{at}.tex" for at in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_text(text)
        found = verify(*files, "--jobs", 1, "--timeout", 100).json["theorems"]
        return [
            [s for each in found if each["file"] == str(file) for s in each["steps"]]
            for file in files
        ]

    return run


def test_verdicts(checked):
    found = [steps[-1]["verdict"] for steps in checked(list(VERDICTS))]
    assert dict(zip(VERDICTS, found, strict=True)) == VERDICTS


def test_a_step_tells_its_facts_and_its_conditions(checked):
    text = "Let $a \\ge 1$.\nLet $b := 2a$.\nFor the rate $\\eta$, \\[ \\eta b \\ge 2\\eta \\]"
    ((step,),) = checked([text])
    assert {(each["line"], each["kind"]) for each in step["facts"]} == {
        (1, "hypothesis"),
        (2, "definition"),
    }
    assert step["conditions"] == [r"`\eta` is a number", r"`\eta > 0`"]


REPAIRS = {
    r"The step $\eta$ is small. So \[ (\eta + 1)^2 = \eta^2 + \eta + 1 \]": (
        r"(\eta + 1)^2 = \eta^2 + 2 \eta + 1"
    ),
    r"\def\norm#1{\|#1\|} The iterates $u$ and $v$ move."
    r" So \[ \norm{u - v}^2 = \norm{u}^2 + 2 u^\top v + \norm{v}^2 \]": (
        r"\norm{u - v}^2 = \norm{u}^2 - 2 u^\top v + \norm{v}^2"
    ),
    r"Let $m \ge 1$ and $m r^2 \le 1$ for some positive $r$. So \[ m r^2 \le 1 \]": None,
    r"The loss $L$ is normalised. So \[ L (a + b) = a + b + 0 \cdot a \]": None,
    r"The point $x$ is special. So \[ x^2 + 1 \le 2 - x^4 \]": None,
    r"So \[ \sum_j \frac{A_j}{\sqrt{d_j}} \sqrt{d}_j = \sum_j A_j \]": None,
    r"The rate $g$ is fixed. So \[ \frac{g^2}{a} - \frac{g^2}{2a} = \frac{g}{2a} \]": (
        r"\frac{g^2}{a} - \frac{g^2}{2a} = \frac{g^2}{2a}"
    ),
    r"The point $x$ is special. So \[ x^2 + 2 \ge x^2 + 1 \le x \]": r"x^2 + 1 \ge x",
    r"Up to constants, \[ (a + b)^2 = a^2 + ab + b^2 \]": None,
}


def test_repairs(checked):
    found = [steps[-1]["repair"] for steps in checked(list(REPAIRS))]
    assert dict(zip(REPAIRS, found, strict=True)) == REPAIRS


MISSED = {
    "false_22": "its repair takes two edits",
    "true_10": "Hoeffding's inequality is not fitted to terms with weights",
}


@pytest.mark.parametrize(
    "case",
    sorted([*CASES.glob("slips/*.tex"), *CASES.glob("traps/*.tex")]),
    ids=lambda case: f"{case.parent.name}-{case.stem}",
)
def test_a_labelled_paper(case, checked):
    text = case.read_text()
    marked = {n for n, line in enumerate(text.splitlines(), 1) if line.endswith("% wrong")}
    (steps,) = checked([re.sub(r"(?<!\\)%.*", "", text)])
    alarms = {s["line"] for s in steps if s["verdict"] in ("refuted", "undefined") or s["repair"]}
    passed = {s["line"] for s in steps if s["verdict"] in ("proved", "conditional")}
    assert alarms <= marked and passed.isdisjoint(marked)
    if case.parent.name == "slips":
        is_settled = alarms == marked and (marked or len(passed) == len({s["line"] for s in steps}))
        if not is_settled and case.stem in MISSED:
            pytest.xfail(MISSED[case.stem])
        assert is_settled


def test_an_imported_step_has_its_context(tmp_path):
    (source := tmp_path / "a.tex").write_text(VECTORS + r"Let $z = x - y$. So \[ z + y = x \]")
    ran = whp("import", source)
    assert "z = x - y  # definition at line 1" in ran.out
    (tmp_path / "a.whp").write_text(ran.out)
    assert verify(tmp_path / "a.whp").verdicts == [("line_1", "proved")]


def test_a_chain_does_not_go_on_from_a_formula_after_words():
    text = r"So \[ a \ge 0 \quad \text{if and only if} \quad \langle u, v \rangle \ge 0 \]"
    assert [link.written for link in paper(text).displays[0].links] == [r"a \ge 0"]


def test_a_bound_on_a_term_that_stands_on_both_sides(checked):
    text = r"""Let $a > 0$, $x \ge 0$ and $W(x) > 0$. Suppose that
    $W(x) \le (1/(a e))^{1/(1 + a)} x^{a/(1 + a)}$. So \[ W(x) \le \frac{1}{a e} (x/W(x))^a \]"""
    ((step,),) = checked([text])
    assert "internal error" not in step["message"] and step["verdict"] != "refuted"
