"""Steps that papers make, within a small budget and with their conditions of definedness given."""

import re
from functools import cache
from pathlib import Path

import pytest

from whp.check.files.library import Library
from whp.check.files.loading import Loader
from whp.check.files.targets import select
from whp.check.jobs import Checker
from whp.check.run import Options, verify
from whp.check.search.lookup import EarlierLemmas
from whp.check.search.theorem import routine_lemmas
from whp.elaborate.outline import Variable
from whp.gate.verdicts import Judgement, left_open
from whp.prove.budget import Depth
from whp.prove.engine import empty_context
from whp.prove.rounds import attempt
from whp.results.outcomes import Outcome

FILE = Path(__file__).parents[1] / "data" / "proofs" / "paper_steps.whp"
NAMES = re.findall(r"^ *lemma (\w+)", FILE.read_text(), re.MULTILINE)
WORK, WORK_ON_A_TWIN = 600, 100

pytestmark = pytest.mark.xdist_group("paper_steps")


def search(statement, session, precedents):
    context = empty_context(routine_lemmas(session), EarlierLemmas(precedents))
    for premise in statement.premises:
        if isinstance(premise, Variable):
            context = context.fixing(premise.term).assuming(premise.guard)
        else:
            context = context.assuming(premise.claim.formula)
    for condition in statement.conditions:
        context = context.assuming(condition.formula)
    is_twin = statement.heading.name.startswith("not_")
    budget = context.work.budget
    budget.cap = WORK_ON_A_TWIN if is_twin else WORK
    proof = budget.on_one_goal(lambda: attempt(context, statement.claim.formula, Depth.STEP))
    return Judgement(left_open(statement.heading, "found" if proof else "not found"))


@cache
def messages():
    loader = Loader(Library.shipped())
    events = verify(loader, select(loader, [str(FILE)]), Options(jobs=1), Checker(search, int))
    return {each.result.name: each.result.message for each in events if isinstance(each, Outcome)}


@pytest.mark.parametrize("name", NAMES)
def test_a_step_is_proved_and_its_twin_is_not(name):
    assert messages()[name] == ("not found" if name.startswith("not_") else "found")
