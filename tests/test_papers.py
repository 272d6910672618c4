"""`whp verify paper.tex` and `whp import`."""

import re
from pathlib import Path

import pytest
from command_line import verify, whp

import whp as library

CASES = sorted((Path(__file__).parent / "data" / "cases" / "latex").glob("*.tex"))
PAPER = r"""\newcommand{\eps}{\epsilon}
% whp: let \eps : (0, 1), \hat L : [0, 1]
\begin{align}\label{eq:main}
  \hat L\eps &\le \eps \\
     &\le \eps^2 \le 1
\end{align}
\input{part}
% whp: skip
\[ \Pr \]
\[ \ln 2\eps = 0 \]
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WHP_CACHE_DIR", str(tmp_path / "cache"))
    Path("paper.tex").write_text(PAPER)
    Path("part.tex").write_text("\n\\[ x^2 \\ge 0 \\]\n")


def steps_of(*lines):
    Path("a.tex").write_text("\n".join(lines))
    return [
        step for each in verify("a.tex", "--jobs", 1).json["theorems"] for step in each["steps"]
    ]


def test_the_labelled_papers():
    found = verify(*CASES, "--jobs", 1).json
    faults = [
        (theorem["file"], step["line"], step["verdict"], theorem["verdict"])
        for theorem in found["theorems"]
        for step in theorem["steps"]
        if step["verdict"] != "proved"
    ]
    assert faults == [
        (str(case), number, "refuted", "refuted")
        for case in CASES
        for number, line in enumerate(case.read_text().splitlines(), 1)
        if line.endswith("% wrong")
    ]
    assert found["displays"] == {"checked": 11, "skipped": 1, "not_read": 0, "given": 0}


def test_a_report_is_in_the_authors_places_and_notation():
    ran = verify("paper.tex", "--jobs", 1, "--timeout", 100)
    main, part, unread = ran.json["theorems"]
    assert ran.status == 1
    assert ran.verdicts == [
        ("line_3", "refuted"),
        ("line_2_of_part", "proved"),
        ("line_10", "open"),
    ]
    places = [(step["line"], step["column"], step["verdict"]) for step in main["steps"]]
    assert places == [(4, 15, "proved"), (5, 7, "refuted"), (5, 18, "proved")]
    assert main["steps"][1]["goal"] == r"\eps \le \eps^2"
    assert (main["title"], list(main["witness"])) == ("eq:main", [r"\epsilon"])
    assert (part["file"], part["steps"][0]["line"], part["undeclared"]) == ("part.tex", 2, ["x"])
    assert r"`\ln2\epsilon`" in unread["message"]
    assert ran.json["displays"] == {"checked": 2, "skipped": 1, "not_read": 1, "given": 0}
    assert Path("paper.tex").read_text() == PAPER

    Path("paper.tex").write_text("\\[ 1 < 2 \\]\n" + PAPER)
    again = verify("paper.tex", "--jobs", 1).json["theorems"]
    assert [each["cached"] for each in again] == [False, True, True, False]
    assert [step["line"] for step in again[1]["steps"]] == [5, 6, 6]
    text = whp("verify", "paper.tex").out
    assert "3 of 5 displays read, 0 given, 1 skipped; 6 steps: 4 proved" in text
    assert "::error file=paper.tex,line=6," in whp("verify", "paper.tex", "--format", "github").out
    assert verify("paper.tex::eq:main").verdicts == [("line_4", "refuted")]
    assert [each.verdict.value for each in library.verify("part.tex", jobs=1)] == ["proved"]


def test_the_imported_file_has_the_same_verdicts():
    ran = whp("import", "paper.tex")
    assert (ran.status, ran.err) == (1, "4 displays: 2 imported, 1 skipped, 1 not read\n")
    assert re.search(r"^# paper.tex:10: not read: .*reads two ways", ran.out, re.MULTILINE)
    assert whp("import", "paper.tex", "--json").json["text"] == ran.out
    Path("paper.whp").write_text(ran.out)
    checked = verify("paper.whp", "--jobs", 1)
    assert checked.verdicts == [
        *(("line_3_step_1", "proved"), ("line_3_step_2", "refuted"), ("line_3_step_3", "proved")),
        ("line_2_of_part", "proved"),
    ]


def test_what_whp_does_not_model_is_never_refuted():
    proved, false, undefined, linked, remarked, defined, other = steps_of(
        r"% whp: let \|w\| : [0, oo), x, y : real",
        r"% whp: assume x <= \|w\|",
        r"\[ 2\|w\| \le 1 + \|w\|^2 \] \[ \|w\| \le 1 \] \[ \ln\|w\| \le \|w\| \] \[ x \le 1 \]",
        r"\[ y \ge 1 \quad \text{($y \ge 2$)} \] \[ \eta = 2y \] \[ 2y = \zeta \]",
        r"\[ y \ge 1 \quad\text{(Jensen)} \]",
    )
    assert (proved["verdict"], other["verdict"]) == ("proved", "refuted")
    for step in (false, undefined, linked):
        assert (step["verdict"], r"\|w\|" in step["witness"]) == ("open", True)
    assert (remarked["verdict"], "may limit" in remarked["message"]) == ("open", True)
    assert (defined["verdict"], "a definition" in defined["message"]) == ("open", True)


@pytest.mark.also_spawned
def test_the_other_verdicts():
    undeclared, undefined, *vacuous, premise = steps_of(
        r"\[ |\alpha| \le \alpha \] \[ \ln x \le x \]",
        r"% whp: assume 2 < m < 1",
        r"\[ m < 0 < m \]",
        r"% whp: assume ln(n) > 0",
        r"\[ n > 0 \]",
    )
    assert undeclared["verdict"] == "refuted"
    assert (undefined["verdict"], undefined["conditions"]) == ("conditional", ["`x > 0`"])
    assert premise["verdict"] == "undefined"
    assert [step["verdict"] for step in vacuous] == ["vacuous", "vacuous"]
    assert "the comment at a.tex:4" in premise["message"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("verify", "absent.tex"), "there is no such file"),
        (("import", "absent.tex"), "there is no such file"),
        (("verify", "paper.tex::eq:man"), "did you mean `eq:main`?"),
        (("mutate", "paper.tex"), "whp import"),
    ],
)
def test_a_target_that_cannot_be_read(arguments, message):
    ran = whp(*arguments)
    assert (ran.status, message in ran.out + ran.err) == (2, True)
