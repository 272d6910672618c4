"""The spot check on the model-labelled scalar steps and chains."""

from pathlib import Path

import pytest

from whp.elaborate.module import Module
from whp.elaborate.outline import Calc, Variable
from whp.syntax.parse import parse
from whp.workbench.spot_check.opinion import at_points

CASES = Path(__file__).parents[2] / "data" / "cases"


def statements(folder, label):
    path = CASES / folder / f"{label}.whp"
    module = Module(parse(path.read_text(encoding="utf-8"), path.name))
    return [module.statement(heading.name) for heading in module.headings]


def opinions(statement):
    """On the statement, and on each link of its chains."""
    assumptions = [
        premise.guard if isinstance(premise, Variable) else premise.claim.formula
        for premise in statement.premises
    ]
    steps = statement.proof.steps if statement.proof else ()
    links = [link.claim for step in steps if isinstance(step, Calc) for link in step.links]
    return [at_points(assumptions, claim.formula) for claim in (statement.claim, *links)]


def disagrees(statement):
    return any(opinion.disagreement is not None for opinion in opinions(statement))


@pytest.mark.parametrize("folder", ["scalar", "chains"])
def test_each_true_case_has_points_and_no_disagreement(folder):
    for statement in statements(folder, "true"):
        for opinion in opinions(statement):
            assert opinion.points > 0, statement.heading.name
            assert opinion.disagreement is None, statement.heading.name


@pytest.mark.parametrize("folder", ["scalar", "chains"])
def test_most_false_cases_have_a_disagreement(folder):
    """Some fail only on a sliver of their range, which twenty points can miss."""
    caught = [disagrees(statement) for statement in statements(folder, "false")]
    assert sum(caught) >= 0.6 * len(caught)
