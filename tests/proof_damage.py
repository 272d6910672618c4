"""Damaged logs, for the tests of both checkers."""

import copy
from random import Random

from hypothesis import settings
from hypothesis import strategies as st
from proof_logs import recheck, stating, theorem
from proof_twins import ball, clash, combine, linear

from checks.damage import damage
from whp.recheck.limits import Refused, Unreadable

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=500)
SEEDS = st.integers(0, 2**32).map(Random)


def closed(proof, formula):
    return f"(forall x real {formula})", ("generalise", proof, "x")


def tangent(c):
    claim, fact = f"(le (add x {c}) (exp x))", "(le (add 1 x) (exp x))"
    certificate = combine([1, None, fact], [1, None, f"(not {claim})"])
    known = ("specialise", ("axiom", "exp_tangent"), "x")
    return closed(("certify", known, claim, certificate), claim)


def square(relation):
    claim = f"({relation} (mul 2 x) (add (pow x 2) 1))"
    certificate = combine([1, "(add x -1)"], [1, None, f"(not {claim})"])
    return closed(("certify", claim, certificate), claim)


def cases(connective):
    claim = f"({connective} (le x 0) (not (le x 0)))"
    return closed(("certify", claim, clash("(le x 0)")), claim)


def denying(formula, proof):
    return f"(implies {formula} (false))", ("discharge", proof, formula)


def rewritten(value):
    pattern, after = "(scope y real (eq (exp x) (exp y)))", f"(eq (exp x) (exp {value}))"
    step = ("rewrite", ("assume", "(eq x 0)"), ("equate", "(exp x)", "(exp x)"), pattern)
    proof = ("discharge", stating(after, step), "(eq x 0)")
    return closed(proof, f"(implies (eq x 0) {after})")


# The false twin's log ends in the false statement, so only one inference is in its way.
TRUE_AND_FALSE = [
    (theorem(*build(true)), theorem(*build(false)))
    for build, true, false in [
        (tangent, 1, 2),
        (square, "le", "lt"),
        (cases, "or", "and"),
        (rewritten, 0, 1),
        (lambda a: denying(a, ball(a)), "(le (exp 1) 2.7)", "(le (exp 1) 2.8)"),
        (lambda a: denying(a, linear(a)), "(lt 1 1)", "(le 1 1)"),
    ]
]


def falsified(random):
    """A false statement, with a damaged proof. Its own terms are spared, so that it stays false."""
    log = copy.deepcopy(random.choice(TRUE_AND_FALSE)[1])
    for _ in range(random.randint(1, 3)):
        damage(log, random, ["certificates", "inferences"])
    log["claims"][0]["proof"] = random.choice(
        [log["claims"][0]["proof"], len(log["inferences"]) - 1]
    )
    return log


def rechecked(*theorems):
    try:
        return recheck(*theorems)
    except (Refused, Unreadable):
        return None
