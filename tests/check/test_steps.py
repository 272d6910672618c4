"""The proof language, on a file whose comments give the verdict of each step."""

import re
from functools import cache
from pathlib import Path

import pytest
from command_line import verify

FILE = Path(__file__).parents[1] / "data" / "proofs" / "steps.whp"
TEXT = FILE.read_text()
NAMES = re.findall(r"^ *(?:lemma|axiom) (\w+)", TEXT, re.MULTILINE)
MARKS = {
    number: found[1]
    for number, line in enumerate(TEXT.splitlines(), 1)
    if (found := re.search(r"\S +# (\w+)$", line))
}

pytestmark = [pytest.mark.xdist_group("steps"), pytest.mark.usefixtures("no_suggestions")]


@cache
def theorems():
    return {theorem["name"]: theorem for theorem in verify(FILE).json["theorems"]}


@pytest.mark.parametrize("name", NAMES)
def test_a_theorem_and_its_steps_get_their_verdicts(name):
    theorem = theorems()[name]
    assert theorem["verdict"] == (theorem["expected"] or "proved"), theorem["message"]
    for step in theorem["steps"]:
        assert step["verdict"] == MARKS.get(step["line"], "proved"), step


def test_every_marked_line_is_a_step():
    assert MARKS.keys() <= {step["line"] for each in theorems().values() for step in each["steps"]}


def test_a_false_step_under_a_true_statement_is_named_with_a_witness():
    theorem = theorems()["step_after_a_false_one"]
    wrong = theorem["steps"][0]
    assert theorem["message"] == f"step at line {wrong['line']} is false"
    assert (theorem["witness"], wrong["witness"]) == (None, {"x": "0"})


def test_what_a_theorem_rests_on_passes_through_lemmas():
    assert theorems()["rests_on_an_axiom"]["axioms"] == ["cited_result"]
    (sorry,) = theorems()["rests_on_a_sorry"]["axioms"]
    assert sorry.startswith("sorry in unfinished")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("fix_with_nothing_to_fix", "needs a goal of the form `forall"),
        ("draw_by_no_event", "`plain` gives no `whp` about D"),
        ("argument_of_the_wrong_sort", "`x` of `cited_result` takes a real, not a bool"),
        ("fundamental_theorem_across_a_pole", "`calculus` needs"),
    ],
)
def test_an_open_step_says_what_is_missing(name, words):
    assert words in theorems()[name]["steps"][0]["message"]


def test_a_proof_that_stops_short_says_what_is_left():
    assert "the steps leave" in theorems()["take_a_wrong_witness"]["message"]
