"""A paper raises no false alarm and gets no false pass, whatever whp has not read of it."""

import re
from pathlib import Path

import pytest
from command_line import verify, whp
from papers import lemmas_of, paper

import whp as library
from whp.paper.lemmas import slips
from whp.paper.lemmas.lemma import lemma_of
from whp.paper.reading import read_paper

pytestmark = pytest.mark.usefixtures("no_suggestions")

MENTIONS = [
    "Let $x > 0$.",
    r"\(2xy \le 1\)",
    "Let x be positive.",
    r"\emph{x} is small",
    r"Let $x_1, \dots, x_n$ be given.",
    r"$\mathbf{x}$",
    r"\newcommand{\point}{x} Fix $\point$.",
    r"\def\point{\ifmmode x\else$x$\fi} Fix \point.",
    r"\[ x = 1 \]",
    r"\[ \Pr(2xy) \]",
    "% whp: skip\n\\[ x > 0 \\]",
    r"\input{absent}",
    r"\documentclass[main.tex]{subfiles}",
]
NO_MENTIONS = [
    "The next example is convex.",
    "% Let $x > 0$.",
    r"\iffalse $x$ \fi",
    r"\newcommand{\point}{x}",
    r"\label{x} \ref{eq:x} \cite[2]{x}",
    r"$\exp(y) + \mathcal{x} + \mathrm{max}$ (x)",
    "% whp: assume x < 5",
]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WHP_CACHE_DIR", str(tmp_path / "cache"))


def checked(*lines):
    Path("a.tex").write_text("\n".join(lines))
    return verify("a.tex", "--jobs", 1, "--timeout", 100)


def verdicts(*lines):
    return [verdict for _, verdict in checked(*lines).verdicts]


@pytest.mark.parametrize("text", [*MENTIONS, *NO_MENTIONS])
def test_what_counts_as_a_mention(text):
    display = r"\begin{align} x &\le x^2 \label{x} \\[1ex] &\le x^4 \end{align}"
    for whole in (f"{text}\n{display}", f"{display}\n{text}"):
        assert paper(whole).record.is_mentioned("x") is (text in MENTIONS)


def takes_x_for_any_real(read, at):
    lemma = lemma_of(read, read.displays[at].links[-1])
    has_facts = any(each.premise for each in lemma.assumptions)
    return not has_facts and not slips.why_unrefuted(lemma)


@pytest.mark.parametrize("text", MENTIONS)
def test_a_mention_is_a_fact_or_stops_a_refutation(text):
    display = r"\[ x \le x^2 \]"
    assert not takes_x_for_any_real(paper(f"{text}\n{display}"), -1)
    assert not takes_x_for_any_real(paper(f"{display}\n{text}"), 0)


@pytest.mark.parametrize(
    "written",
    [
        r"x \le x^2 \quad\text{since $x \ge 1$}",
        r"x &\le x^2 \\ x &= 2",
        r"x \le \underbrace{x^2}_{x \ge 1}",
        r"x = 2 \le x^2",
    ],
)
def test_a_mention_in_the_same_display(written):
    read = paper(rf"\begin{{align}} {written} \end{{align}}")
    assert not takes_x_for_any_real(read, 0)


def test_a_part_that_is_checked_by_itself_has_its_letters_from_the_whole():
    Path("parts").mkdir()
    Path("parts/one.tex").write_text(r"\[ x \le y \]")
    for name, is_free in (("two", True), ("one", False)):
        Path("main.tex").write_text(rf"Let $x < 0$. \input{{parts/{name}}}")
        assert takes_x_for_any_real(read_paper("parts/one.tex"), 0) is is_free


def test_a_letter_that_the_prose_speaks_of():
    ran = checked(
        r"Let $A, B \in \mathbb{R}^{d \times d}$. \[ (A+B)^2 = A^2 + 2AB + B^2 \]",
        r"For $|z| \le 1$, \[ \exp(z) \le 1+z+z^2 \]",
        r"Let $n \ge 1$. \[ \frac{n}{n+1} \cdot (n+1) = n \]",
        r"\[ \eta = 2n \] We call $\eta$ the rate.",
        r"\[ A^2 \ge 0 > 1 \] \[ R \le R^2 \]",
    )
    matrices, bounded, defined, mixed, alone = ran.json["theorems"]
    assert (ran.status, ran.json["displays"]["given"], matrices["verdict"]) == (1, 1, "refuted")
    assert {bounded["verdict"], defined["verdict"]} <= {"proved", "conditional"}
    assert [step["verdict"] for step in mixed["steps"]] == ["conditional", "refuted"]
    assert (mixed["verdict"], alone["verdict"]) == ("refuted", "refuted")


def test_a_letter_of_which_the_prose_says_what_whp_cannot_read():
    ran = checked(
        r"The operators $A$ and $B$ are as above. \[ (A+B)^2 = A^2 + 2AB + B^2 \]",
        r"Here $z$ is tame. \[ \exp(z) \le 1+z+z^2 \]",
    )
    sums, false = ran.json["theorems"]
    assert (ran.status, sums["verdict"], sums["passed"]) == (1, "conditional", False)
    assert "`A`, `B` are numbers" in sums["message"]
    assert (false["verdict"], "z" in false["witness"]) == ("open", True)
    assert false["steps"][0].get("repair") is None
    assert "`A`, `B` are numbers" in whp("verify", "a.tex::line_1").out
    assert "the paper may say more of A, B" in whp("import", "a.tex").out
    assert library.verify("a.tex::line_1", jobs=1)[0].verdict == "conditional"


def test_an_assumption_alone_does_not_declare_a_letter():
    assert verdicts("% whp: assume x < 5", r"Here $x$ is tame. \[ x \ge 0 \]") == ["open"]


def test_prose_has_no_say_where_comments_declare_every_letter():
    found = verdicts(
        "% whp: let x : real",
        r"\begin{theorem} \[ x^2 \ge 0 \] \[ x \ge 0 \] \end{theorem}",
        r"\begin{proof} Suppose not. For large $x > 1$, or else, \[ x \ge 1 \] \end{proof}",
        r"We want \[ x = 2 \] and \[ x^2 \ge x \quad\text{for } x \ge 1 \]",
    )
    assert found == ["proved", "refuted", "refuted", "refuted", "open"]


def test_a_comment_declares_a_letter_until_a_reset():
    displays = r"Let $x$ be given. \[ x^2 \ge 0 \] \[ x \le 0 \] \[ \ln x \le x \]"
    assert verdicts("% whp: let x : real", displays, "% whp: reset", displays) == [
        *("proved", "refuted", "undefined", "conditional", "open", "conditional"),
    ]


def test_a_built_in_name_that_the_paper_may_mean_otherwise():
    displays = r"\[ \pi \le 1 \] \[ e > 2 \] \[ \log 8 = 3 \] \[ e^{-1} < \uppi \] \[ i^2 = -1 \]"
    assert verdicts(displays) == ["refuted", "proved", "refuted", "proved", "open"]
    prose = r"Fix a prior $\pi$ and an edge $e \in E$. All logarithms are to base 2."
    assert verdicts(prose, displays) == ["open", "open", "open", "proved", "open"]
    assert not any(
        step.get("repair") for x in checked(prose, displays).json["theorems"] for step in x["steps"]
    )


def test_what_mathematics_defines_is_not_undefined():
    found = verdicts(
        "% whp: let x : (0, oo), y : real, p : [0, 1], r : nat",
        r"\[ \sum_{1 \le k \le x} 1 \le x \] \[ \sqrt[3]{-8} = -2 \] \[ (\sqrt[3]{y})^3 = y \]",
        r"\[ \int_x^0 e^{-t^2}\,dt \le 0 \] \[ \int_1^0 t\,dt > 0 \] \[ \sqrt[4]{-1} < 1 \]",
        r"\[ \binom{x}{2} \le x^2 \] \[ x! > 0 \] \[ (-8)^{1/3} = -2 \] \[ \sqrt[2r+1]{-1} = -1 \]",
        r"\[ \sum_{k=1}^\infty \frac{(-1)^k}{k} < 0 \] \[ \int_0^1 \frac1t\,dt > 1 \]",
        r"\[ \mathrm{kl}(p, p) = 0 \] \[ \sum_{k=1}^n 1 = n \] \[ (-1)! = 1 \]",
    )
    assert found == [*["proved"] * 4, "refuted", "undefined", *["open"] * 7, "proved", "undefined"]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.tex", "Only $1 < 0$ and prose."),
        ("a.tex", "% whp: skip\n\\[ 1 < 0 \\]"),
        ("a.whp", "define twice(x : real) := 2*x"),
    ],
)
def test_a_run_that_checks_nothing_passes_only_in_the_hook(file, text):
    Path(file).write_text(text)
    for form in ("text", "github"):
        ran = whp("verify", file, "--format", form)
        assert (ran.status, "failed: nothing was checked" in ran.out) == (1, True)
    ran = verify(file)
    assert (ran.status, ran.json["passed"]) == (1, False)
    hooks = (Path(__file__).parents[1] / ".pre-commit-hooks.yaml").read_text()
    (entry,) = set(re.findall(r"entry: whp (.*)", hooks))
    assert whp(*entry.split(), file).status == 0


def shared(count):
    lines = (
        f"% whp: let x_{{{n}}} : (0, oo)\n% whp: assume x_{{{n}}} <= m\n\\[ x_{{{n}}} < 2m \\]"
        for n in range(count)
    )
    return "\n".join(["% whp: let m : real", *lines])


def test_a_chain_does_not_grow_with_the_assumptions_that_share_a_letter():
    read = paper(shared(200))
    assert max(len(lemma.lines()) for (lemma,) in lemmas_of(read)) < 40
    wholes = [lemma_of(read, read.displays[at].links[0], whole=True) for at in (99, 199)]
    assert [len(each.assumptions) for each in wholes] == [200, 400]


def test_a_far_assumption_still_counts():
    found = verdicts(
        shared(8),
        "% whp: let y : (5, oo)\n% whp: assume y + x_{7} <= m",
        shared(16).replace("x_", "z_"),
        r"\[ m > 5 \] \[ m > 6 \]",
    )
    assert found == [*["proved"] * 25, "refuted"]
    far = "% whp: let y : (0, 1)\n% whp: assume y + z_{8} <= 0\n"
    assert verdicts(shared(16).replace("x_", "z_"), far, r"\[ m^2 \ge 0 \]")[-2:] == [
        *("proved", "vacuous"),
    ]


def test_an_oriented_integral_is_proved(tmp_path):
    paper = tmp_path / "paper.tex"
    paper.write_text("% whp: let x : (0, oo)\n\\[ \\int_1^x \\frac{1}{t}\\,dt = \\ln x \\]\n")
    assert verify(paper).verdicts == [("line_2", "proved")]
