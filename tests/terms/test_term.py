"""Building terms, and substitution."""

import copy
import os
import pickle
import subprocess
import sys

import pytest
from flint import fmpq

from whp.terms.build import TRUE, eq, forall, if_, le, op, variables
from whp.terms.sorts import BOOL, REAL, Sort, TermError, dist, fn, seq, space
from whp.terms.term import (
    Term,
    bound,
    fresh,
    fun,
    number,
    replace_spaces,
    scope,
    substitute,
    var,
)

X, Y = space("X"), space("Y")
x, y, z = variables("x y z")
f, h = var("f", fn(REAL, REAL)), var("h", fn(REAL, REAL, REAL))


def test_terms_are_equal_up_to_bound_names():
    assert forall(x, le(x, z)) is forall(y, le(y, z))
    assert forall(x, le(x, z)) is not forall(z, le(x, z))


def test_variables_of_one_name_differ_by_sort():
    assert forall(var("x", X), le(x, 0)).free == {x}


def test_application_reduces_at_every_depth():
    assert fun(x, fun(y, x + y * x))(y, x) is y + x * y
    assert substitute(h(x, f(z)), {h: fun(x, fun(y, y - x)), f: fun(x, x * x)}) is z * z - x


def test_reduction_under_a_binder_keeps_outer_variables_apart():
    swap = fun(x, fun(y, h(y, x)))
    assert substitute(fun(x, fun(y, h(y, x))), {h: swap}) is h
    nested = forall(x, forall(y, eq(op("sum", 1, y, h(x)), x)))
    expected = forall(x, forall(y, eq(op("sum", 1, y, fun(z, h(z, x))), x)))
    assert substitute(nested, {h: swap}) is expected


def test_substitution_does_not_capture():
    result = substitute(forall(x, le(x, y)), {y: x})
    assert result is forall(z, le(z, x))
    assert result.free == {x}


def test_filling_a_scope_does_not_capture():
    assert scope(y, forall(x, le(x, y)))(x) is forall(z, le(z, x))


def test_substitution_is_simultaneous():
    assert substitute(x - y, {x: y, y: x}) is y - x


def test_substitution_leaves_bound_variables():
    assert substitute(fun(x, x + y), {x: z}) is fun(x, x + y)


@pytest.mark.parametrize("values", [{x: TRUE}, {x + y: z}])
def test_only_a_variable_is_replaced_and_only_at_its_sort(values):
    with pytest.raises(TermError):
        substitute(x + y, values)


def test_eta():
    assert fun(x, f(x)) is f
    assert fun(x, fun(y, h(x, y))) is h
    assert fun(y, h(x, y)) is h(x)


def test_no_eta_when_the_function_mentions_the_variable():
    assert fun(x, h(x, x))(y) is h(y, y)


def test_a_scope_is_not_eta_reduced():
    assert scope(x, f(x)).op == "scope"


def test_replacing_spaces_is_simultaneous():
    assert replace_spaces(var("g", fn(X, Y)), {X: Y, Y: X}) is var("g", fn(Y, X))


def test_replacing_spaces_does_not_capture():
    inner, outer = var("x", X), var("x", Y)
    both = forall(inner, eq(var("g", fn(X, Y))(inner), outer))
    assert replace_spaces(both, {X: REAL, Y: REAL}) is forall(y, eq(var("g", f.sort)(y), x))


def test_a_fresh_variable_avoids_every_name():
    assert fresh("x", REAL, x + var("x'", REAL)).data == "x''"


@pytest.mark.parametrize(
    "build",
    [
        lambda: x + TRUE,
        lambda: eq(x, TRUE),
        lambda: f(TRUE),
        lambda: x(y),
        lambda: if_(x, 1, 0),
        lambda: if_(TRUE, x, TRUE),
        lambda: op("exp", x, y),
        lambda: op("add", x),
        lambda: op("unheard_of", x),
        lambda: op("mean", var("P", dist(X)), f),
        lambda: op("forall", fun(x, TRUE)),
        lambda: op("sup", scope(x, TRUE), scope(var("x", X), y)),
        lambda: op("rec", x, scope(y, scope(z, TRUE))),
        lambda: scope(x, x)(TRUE),
        lambda: scope(x + y, x),
        lambda: scope(x, bound(0, REAL)),
        lambda: fun(f, f(x)),
        lambda: bound(-1, REAL),
        lambda: Term("scope", (bound(0, BOOL),), None, REAL),
        lambda: Term("num", (), fmpq(1), BOOL),
        lambda: Term("empty", (), None, REAL),
        lambda: Term("true", (), None, BOOL),
        lambda: Term("exp", (1,)),
    ],
)
def test_ill_formed_terms_are_refused(build):
    with pytest.raises(TermError):
        build()


@pytest.mark.parametrize(
    "build",
    [
        lambda: seq(fn(REAL, REAL)),
        lambda: dist(fn(REAL, BOOL)),
        lambda: fn(fn(REAL, REAL), REAL),
        lambda: fn(REAL, Sort("scope", (REAL, BOOL))),
        lambda: space(""),
        lambda: Sort("real", (), "X"),
        lambda: Sort("seq", ("real",)),
        lambda: Sort("complex"),
    ],
)
def test_ill_formed_sorts_are_refused(build):
    with pytest.raises(TermError):
        build()


@pytest.mark.parametrize("value", [x, REAL])
@pytest.mark.parametrize(
    "tamper",
    [copy.copy, pickle.dumps, lambda v: setattr(v, "args", ()), lambda v: delattr(v, "args")],
)
def test_terms_and_sorts_are_sealed(value, tamper):
    with pytest.raises(TypeError):
        tamper(value)


def test_a_formula_is_no_python_boolean():
    with pytest.raises(TypeError):
        bool(le(x, y))


def test_digests_tell_apart_numbers_that_python_hashes_alike():
    numerals = [number(n) for n in (-1, -2, 0, 1, 2**61 - 1, 2**61, 10**5000)]
    assert len({n.digest for n in numerals}) == len(numerals)


def test_digests_are_the_same_in_another_process():
    code = "from whp.terms.build import *; x, = variables('x'); print(forall(x, le(x, -1)).digest)"
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    output = subprocess.check_output([sys.executable, "-c", code], env=environment)
    assert int(output) == forall(x, le(x, -1)).digest
