"""Elaborates short texts, with a stock of variables to write claims about."""

import pytest

from whp.elaborate.module import Module
from whp.results.source import InputError
from whp.syntax.parse import parse

STOCK = """theorem t
  let C, X : space, P, Q : dist(C), D : dist(X), U : set(C), S : seq(X), c0 : C, x0 : X
  let f : X -> real, w : C -> real, g : C * X -> real, A : C * X -> bool, h : (0, 1] -> real
  let a, b : real, m : nat
"""


def module_of(text, *imports, file="a.whp"):
    return Module(parse(text, file), imports)


def statement_of(claim, before=""):
    return module_of(f"{STOCK}{before} show {claim}").statement("t")


def formula_of(claim, before=""):
    return statement_of(claim, before).claim.formula


def error_of(text):
    """The first error in a file."""
    with pytest.raises(InputError) as caught:
        for error in module_of(text).errors():
            raise error
    return caught.value


def marked_error(text):
    """The first error in a file, which must be where the text has its `@`."""
    before = text[: text.index("@")]
    error = error_of(text.replace("@", ""))
    assert error.span.line == before.count("\n") + 1
    assert error.span.column == len(before.split("\n")[-1]) + 1
    assert error.fix
    return error
