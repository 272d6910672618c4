"""Adding and unfolding definitions. Their values are tested in `kernel/test_definitions.py`."""

import pytest

from whp.kernel.certificates import conjuncts
from whp.terms.build import eq, everything, forall, op, variables
from whp.terms.definitions import DEFINITIONS, define, unfolded
from whp.terms.sorts import REAL, TermError, fn, seq, space
from whp.terms.term import bound, fun, scope, var

x, y = variables("x y")
u, v = variables("u v", space("X"))


@pytest.mark.parametrize(
    ("name", "parameters", "body"),
    [
        ("exp", [x], x),
        ("abs", [x], x),
        ("forall", [x], x),
        ("new", [x, x], x),
        ("new", [x + y], x),
        ("new", [x], x + y),
        ("new", [x], bound(0, REAL)),
        ("new", [x], scope(y, x)),
        ("new", [], forall(u, forall(v, eq(u, v)))),
    ],
)
def test_a_bad_definition_is_refused(name, parameters, body):
    before = dict(DEFINITIONS)
    with pytest.raises(TermError):
        define(name, parameters, body)
    assert before == DEFINITIONS


def test_a_primitive_does_not_unfold():
    with pytest.raises(TermError):
        unfolded(op("exp", x))


def test_unfolding_does_not_confuse_arguments_with_the_variables_of_the_body():
    a, b, k = variables("a b k")
    body = unfolded(op("sum", b, k, fun(x, x * a)))
    assert body.free == {a, b, k}
    assert body.args[0] is op("lt", k, b)


def test_unfolding_at_a_sort_that_mentions_the_space_of_the_definition():
    items = var("S", seq(seq(space("X"))))
    assert unfolded(op("prefix", items, x)).sort is items.sort


def test_nothing_is_summable_over_an_uncountable_sort():
    summable = op("summable", var("f", fn(REAL, REAL)))
    assert op("countable", everything(REAL)) in set(conjuncts(unfolded(summable)))
