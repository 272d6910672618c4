"""Theorems are listed with the operators of their conclusions, and elaborated only when loaded."""

import pytest

from whp.check.files.library import Library
from whp.check.files.loading import Loader, Ref
from whp.check.files.precedents import Precedents
from whp.check.files.targets import select
from whp.check.jobs import Checker
from whp.check.run import Options, verify
from whp.elaborate.theorems import TheoremReader
from whp.gate.verdicts import Judgement, left_open
from whp.results.outcomes import Outcome

BOUNDS = """import "base.whp"
routine lemma rising let x : real assume ln(2) < x show forall y : real, abs(y) < x ==> 0 < f(y)
lemma last show true
"""


@pytest.fixture
def library(tmp_path):
    (tmp_path / "base.whp").write_text("define f(x : real) := exp(x)")
    (tmp_path / "bounds.whp").write_text(BOUNDS)
    library = Library(tmp_path.resolve())
    Loader(library).write_index()
    return library


def rising(library):
    loader = Loader(library)
    ref = Ref(loader.load_library()[-1], "rising")
    precedents = Precedents(loader.modules, ref._replace(name="last"), {ref: True})
    return precedents, ref


def test_an_indexed_theorem_is_elaborated_only_when_it_is_loaded(library, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(TheoremReader, "read")
        precedents, ref = rising(library)
        assert precedents.own(unwritten=True)[ref] == {"lt", "num", "exp", "bound"}
    taken = precedents.take(ref, precedents.modules.statement(ref))
    assert taken.theorem.inference == ("recall", "rising")


def test_a_change_to_an_imported_define_is_noticed(library):
    (library.folder / "base.whp").write_text("define f(x : real) := cosh(x)")
    precedents, ref = rising(library)
    assert precedents.own(unwritten=True)[ref] == {"lt", "num", "cosh", "bound"}


def name_the_routine_lemmas(statement, session, _precedents):
    names = [each.load().statement.heading.name for each in session.routine_entries()]
    return Judgement(left_open(statement.heading, " ".join(names)))


def test_a_session_lists_the_routine_lemmas_before_its_theorem(library):
    loader, checker = Loader(library), Checker(name_the_routine_lemmas, int)
    events = verify(loader, select(loader, ["last"]), Options(jobs=1), checker)
    assert [each.result.message for each in events if isinstance(each, Outcome)] == ["rising"]
