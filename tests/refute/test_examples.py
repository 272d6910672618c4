"""Worlds that meet the assumptions of a statement."""

from refutation import question

from whp.evaluate.certify import certain_truth
from whp.refute import example_worlds
from whp.terms.build import and_

COIN = "let X : space, D : dist(X), U : set(X), delta : (0, 1) "


def test_examples_meet_the_assumptions_and_the_worst_is_first():
    asked = question(COIN + "assume D(U) >= 1/2 show whp[delta] x ~ D, ind(x in U) >= delta/2")
    worlds = example_worlds(asked.variables, asked.assumptions, asked.claim, 5)
    assert len(worlds) == 5
    assert all(certain_truth(and_(*asked.assumptions), world, 10**5)[0] for world in worlds)
    assert certain_truth(asked.claim, worlds[0], 10**5)[0] is False


def test_contradictory_assumptions_have_no_example():
    asked = question(COIN + "assume D(U) > 1 show true")
    assert example_worlds(asked.variables, asked.assumptions, asked.claim, 5) == []
