"""A paper raises no false alarm and gets no false pass, whatever whp has not read of it."""

import re
from pathlib import Path

import pytest
from command_line import verify, whp
from papers import paper

import whp as library
from whp.syntax.tex.paper import read_paper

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
    expected = {"x"} if text in MENTIONS else set()
    assert paper(f"{text}\n{display}").displays[-1].chains[0].mentioned == expected
    assert paper(f"{display}\n{text}").displays[0].chains[0].mentioned == expected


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
    (display,) = paper(rf"\begin{{align}} {written} \end{{align}}").displays
    assert display.chains[0].mentioned == {"x"}


def test_a_part_that_is_checked_by_itself_has_its_letters_from_the_whole():
    Path("parts").mkdir()
    Path("parts/one.tex").write_text(r"\[ x \le y \]")
    for name, mentioned in (("two", set()), ("one", {"x"})):
        Path("main.tex").write_text(rf"Let $x < 0$. \input{{parts/{name}}}")
        assert read_paper("parts/one.tex").displays[0].chains[0].mentioned == mentioned


def test_a_letter_that_the_prose_speaks_of():
    ran = checked(
        r"Let $A, B \in \mathbb{R}^{d \times d}$. \[ (A+B)^2 = A^2 + 2AB + B^2 \]",
        r"For $|z| \le 1$, \[ \exp(z) \le 1+z+z^2 \]",
        r"Let $n \ge 1$. \[ \frac{n}{n+1} \cdot (n+1) = n \]",
        r"\[ \eta = 2n \] We call $\eta$ the rate.",
        r"\[ A^2 \ge 0 > 1 \] \[ R \le R^2 \]",
    )
    matrices, false, undefined, defined, mixed, alone = ran.json["theorems"]
    assert (ran.status, matrices["verdict"], matrices["passed"]) == (1, "conditional", False)
    assert "`A`, `B` being numbers" in matrices["message"]
    for each, letter in ((false, "z"), (undefined, "n"), (defined, r"\eta")):
        assert (each["verdict"], each["steps"][0]["verdict"]) == ("open", "open")
        assert letter in each["witness"]
    assert [step["verdict"] for step in mixed["steps"]] == ["conditional", "refuted"]
    assert (mixed["verdict"], alone["verdict"]) == ("refuted", "refuted")
    assert "rests on `A`, `B` being numbers" in whp("verify", "a.tex::line_1").out
    assert "may say more elsewhere: A, B" in whp("import", "a.tex").out
    assert library.verify("a.tex::line_1", jobs=1)[0].verdict == "conditional"


def test_a_comment_declares_a_letter_until_a_reset():
    displays = r"Let $x$ be given. \[ x^2 \ge 0 \] \[ x \le 0 \] \[ \ln x \le x \]"
    assert verdicts("% whp: let x : real", displays, "% whp: reset", displays) == [
        *("proved", "refuted", "undefined", "conditional", "open", "open"),
    ]


def test_a_built_in_name_that_the_paper_may_mean_otherwise():
    displays = r"\[ \pi \le 1 \] \[ e > 2 \] \[ \log 8 = 3 \] \[ e^{-1} < \uppi \] \[ i^2 = -1 \]"
    assert verdicts(displays) == ["refuted", "proved", "refuted", "proved", "open"]
    prose = r"Fix a prior $\pi$ and an edge $e \in E$. All logarithms are to base 2."
    assert verdicts(prose, displays) == ["open", "conditional", "open", "proved", "open"]


def test_what_mathematics_defines_is_not_undefined():
    found = verdicts(
        "% whp: let x : (0, oo), y : real, p : [0, 1], r : nat",
        r"\[ \sum_{1 \le k \le x} 1 \le x \] \[ \sqrt[3]{-8} = -2 \] \[ (\sqrt[3]{y})^3 = y \]",
        r"\[ \int_x^0 e^{-t^2}\,dt \le 0 \] \[ \int_1^0 t\,dt > 0 \] \[ \sqrt[4]{-1} < 1 \]",
        r"\[ \binom{x}{2} \le x^2 \] \[ x! > 0 \] \[ (-8)^{1/3} = -2 \] \[ \sqrt[2r+1]{-1} = -1 \]",
        r"\[ \sum_{k=1}^\infty \frac{(-1)^k}{k} < 0 \] \[ \int_0^1 \frac1t\,dt > 1 \]",
        r"\[ \mathrm{kl}(p, p) = 0 \] \[ \sum_{k=1}^n 1 = n \] \[ (-1)! = 1 \]",
    )
    assert found == [*["proved"] * 4, "refuted", "undefined", *["open"] * 8, "undefined"]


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
    chains = [display.chains[0] for display in paper(shared(200)).displays]
    assert max(len(chain.premises) for chain in chains) < 40
    assert [len(chains[at].whole().premises) for at in (99, 199)] == [201, 401]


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
