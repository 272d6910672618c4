"""The derived rules, on formulas of each shape that negation treats differently."""

import pytest

from whp.kernel import rules
from whp.kernel.certificates import KernelError, is_existential, negated, witness_property
from whp.kernel.rules import assume
from whp.prove import logic
from whp.terms.build import (
    FALSE,
    TRUE,
    and_,
    eq,
    exists,
    forall,
    implies,
    is_nat,
    le,
    not_,
    op,
    or_,
    variables,
    whole,
)
from whp.terms.sorts import BOOL, REAL, fn
from whp.terms.term import fun, scope, var

x, y, z, hole = variables("x y z hole")
A, B, C = variables("A B C", BOOL)
U = var("U", fn(REAL, BOOL))


def shapes(atom):
    denials = [not_(atom), not_(not_(atom)), not_(not_(not_(atom)))]
    return [atom, *denials, and_(atom, B), or_(atom, B), implies(B, atom), TRUE, FALSE]


each_shape = pytest.mark.parametrize("formula", shapes(le(y + x, 0)), ids=repr)


def sequent(theorem):
    return set(theorem.hypotheses), theorem.formula


def resting_on(hypothesis, formula):
    """A proof of the formula with that one hypothesis."""
    return rules.apply(rules.trust("given", op("implies", hypothesis, formula)), assume(hypothesis))


def test_restate():
    assert sequent(logic.restate(assume(le(x + y, 0)), le(y + x, 0))) == (
        {le(x + y, 0)},
        le(y + x, 0),
    )


@each_shape
def test_conjoin_and_split(formula):
    both = logic.conjoin([assume(formula), assume(C)])
    assert both.formula is and_(formula, C)
    assert logic.split(both)[-1].formula is C
    kept = op("and", formula, TRUE)
    assert sequent(logic.conjoin([assume(formula)], kept)) == ({formula}, kept)


def test_nothing_conjoins_to_truth():
    assert sequent(logic.conjoin([])) == (set(), TRUE)
    assert logic.split(logic.TRUTH) == []


@each_shape
def test_absurd_clash_and_refute(formula):
    assert sequent(logic.absurd(assume(FALSE), formula)) == ({FALSE}, formula)
    for opposite in (not_(formula), negated(formula)):
        assert logic.clash(assume(formula), assume(opposite)).formula is FALSE
    assert sequent(logic.refute(formula, resting_on(formula, FALSE))) == (set(), negated(formula))


def test_cut():
    assert sequent(logic.cut(resting_on(C, A), resting_on(A, B))) == ({C}, B)
    assert sequent(logic.cut(assume(C), resting_on(A, B))) == ({A}, B)


@each_shape
@pytest.mark.parametrize("goal", shapes(C), ids=repr)
def test_by_cases(formula, goal):
    proofs = resting_on(formula, goal), resting_on(negated(formula), goal)
    assert sequent(logic.by_cases(formula, *proofs)) == (set(), goal)


def test_equality_with_a_variable_named_like_the_hole():
    first, second = assume(eq(hole, y)), assume(eq(y, z))
    assert logic.symmetric(first).formula is eq(y, hole)
    assert logic.transitive(first, second).formula is eq(hole, z)
    assert logic.congruent(second, scope(x, x * hole)).formula is eq(y * hole, z * hole)


def test_congruence_at_a_function():
    same = assume(eq(U, fun(x, whole(x))))
    assert logic.congruent(same, scope(U, U(y))).formula is eq(U(y), whole(y))


def test_convert_unfold_and_fold():
    assert logic.convert(assume(eq(A, B)), assume(A)).formula is B
    unfolded = logic.unfold(assume(whole(x)))
    assert unfolded.formula is eq(op("floor", x), x)
    assert sequent(logic.fold(unfolded, whole(x))) == ({whole(x)}, whole(x))


@pytest.mark.parametrize("guard", [TRUE, is_nat(x)], ids=repr)
def test_close_and_use(guard):
    general = logic.close(x, guard, rules.trust("given", U(x)))
    assert general.formula is forall(x, U(x), guard)
    proofs = [] if guard is TRUE else [assume(is_nat(y))]
    assert logic.use(general, y, *proofs).formula is U(y)


@each_shape
@pytest.mark.parametrize("guard", [TRUE, is_nat(x), not_(U(x))], ids=repr)
def test_exhibit_and_eliminate(formula, guard):
    existential = exists(x, formula, guard)
    described = witness_property(existential, z)
    assert is_existential(existential)
    assert sequent(logic.exhibit(existential, z, assume(described))) == ({described}, existential)
    for goal in shapes(C):
        result = logic.eliminate(assume(existential), z, resting_on(described, goal))
        assert sequent(result) == ({existential}, goal)


SOME = exists(x, U(x))


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: logic.restate(assume(or_(A, B)), A),
        lambda: logic.conjoin([assume(A)], and_(A, B)),
        lambda: logic.absurd(assume(A), B),
        lambda: logic.clash(assume(A), assume(not_(B))),
        lambda: logic.refute(A, assume(B)),
        lambda: logic.by_cases(A, assume(B), assume(C)),
        lambda: logic.transitive(assume(eq(x, y)), assume(eq(z, y))),
        lambda: logic.convert(assume(eq(A, B)), assume(B)),
        lambda: logic.fold(assume(A), whole(x)),
        lambda: logic.close(x, is_nat(x), assume(U(x))),
        lambda: logic.exhibit(SOME, y, assume(U(z))),
        lambda: logic.eliminate(assume(SOME), y, assume(U(y))),
        lambda: logic.eliminate(assume(SOME), y, logic.clash(assume(U(y)), assume(not_(U(y))))),
        lambda: logic.eliminate(
            assume(exists(x, le(x + 1, y))), y, resting_on(le(y + 1, y), FALSE)
        ),
    ],
)
def test_a_wrong_step_is_refused(misuse):
    with pytest.raises(KernelError):
        misuse()
