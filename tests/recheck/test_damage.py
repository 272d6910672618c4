"""No damage to a log makes the second checker accept a statement that was changed to be false."""

import re
from pathlib import Path

from hypothesis import given
from proof_damage import SEEDED, SEEDS, TRUE_AND_FALSE, falsified, rechecked
from proof_twins import ATTACKS

# A log holds only data, so it cannot define an operator or hand over an object.
# That a `sorry` is kept is tested with the claims.
NOT_AN_INFERENCE = {"hiding_a_space_in_a_definition", "forgery", "dropping_a_sorry"}


def test_every_attack_on_the_kernel_has_its_log():
    attacks = (Path(__file__).parents[1] / "kernel" / "test_attacks.py").read_text("utf-8")
    assert set(re.findall(r"^def test_(\w+)", attacks, re.MULTILINE)) == {
        *ATTACKS,
        *NOT_AN_INFERENCE,
    }


def test_the_statements_are_accepted_before_they_are_changed():
    assert all(rechecked(true) and not rechecked(false) for true, false in TRUE_AND_FALSE)


@SEEDED
@given(SEEDS)
def test_a_changed_statement_is_never_accepted(random):
    assert rechecked(falsified(random)) is None
