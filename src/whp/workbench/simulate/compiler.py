"""Terms to closures over NumPy arrays.

A formula is compiled with a `sign`: positive where its truth helps, negative where it hurts, and 0
where it may do either. That tells a `forall` which was only sampled whether it may say YES. An
assumption has the sign 1. A claim has `CLAIMED`, and gets less benefit of the doubt.
"""

from __future__ import annotations

from functools import cache, reduce

import numpy as np

from whp.terms.build import forall
from whp.terms.definitions import DEFINITIONS, unfolded
from whp.terms.sorts import BOOL, REAL
from whp.terms.term import Term, fresh
from whp.workbench.simulate import binders, measures, scalars
from whp.workbench.simulate.arrays import (
    NO,
    UNSURE,
    YES,
    Array,
    Finite,
    OutOfReach,
    Seq,
    Value,
    afford_all,
    as_index,
    choose,
    same,
    truth,
)
from whp.workbench.simulate.comparisons import comparison
from whp.workbench.simulate.frames import Code, Frame
from whp.workbench.simulate.shapes import opened


@cache
def compiled(term: Term, sign: int = 0) -> Code:
    """The code of a term. It computes the term once, in the outermost frame that allows it."""
    if sign and term.sort is not BOOL:
        return compiled(term)
    if term.op == "var":
        return lambda frame: frame.home(term).known[term]
    code = _translate(term, sign)

    def remembered(frame: Frame) -> Value:
        home = frame.home(term)
        if code not in home.known:
            home.known[code] = code(home)
        return home.known[code]

    return remembered


def _translate(term: Term, sign: int) -> Code:
    op, args = term.op, term.args
    if op in ("num", "true", "false"):
        constant = as_float(term.data) if op == "num" else YES if op == "true" else NO
        return lambda frame: constant
    if op in scalars.OPERATORS:
        return _arithmetic(op, [compiled(arg) for arg in args])
    if op in ("and", "or", "not", "implies"):
        return _connective(term, sign)
    if op in ("le", "lt", "eq"):
        real = args[0].sort is REAL
        return comparison(compiled, term, sign) if real else _equality(term, sign)
    if op in binders.RULES:
        return binders.RULES[op](compiled, term, sign)
    if op in measures.RULES:
        return measures.RULES[op](compiled, term, sign)
    if op == "fun":
        x, body = opened(term)
        inside = compiled(body)
        return lambda frame: lambda value, depth: inside(frame.bind(x, value, depth))
    if op == "if":
        return _choice(term, sign)
    if op == "apply":
        function, argument = map(compiled, args)
        return lambda frame: function(frame)(argument(frame), frame.depth)
    if op in ("empty", "len", "item", "append", "prefix"):
        return _sequence(term)
    if op in DEFINITIONS:
        return compiled(unfolded(term), sign)
    raise OutOfReach(f"`{op}` cannot be simulated")


def as_float(number: Value) -> Array:
    """A rational as a float, or NaN if no float is near it."""
    try:
        value = int(number.p) / int(number.q)
    except OverflowError:
        return np.float64("nan")
    return np.float64(value if value or not number else "nan")


def _arithmetic(op: str, args: list[Code]) -> Code:
    def run(frame: Frame) -> Array:
        function = (scalars.LITERAL if frame.reading.literal else scalars.PLAIN)[op]
        values = [arg(frame) for arg in args]
        afford_all(*values)
        if op in ("add", "mul"):
            return reduce(function, values)
        return function(*values)

    return run


def _connective(term: Term, sign: int) -> Code:
    negated = term.op in ("not", "implies")
    first = compiled(term.args[0], -sign if negated else sign)
    others = [compiled(arg, sign) for arg in term.args[1:]]
    join, settled = (np.minimum, NO) if term.op == "and" else (np.maximum, YES)

    def run(frame: Frame) -> Array:
        value = -first(frame) if negated else first(frame)
        for other in others:
            if np.all(value == settled):
                break
            afford_all(value, more := other(frame))
            value = join(value, more)
        return value

    return run


def _equality(term: Term, sign: int) -> Code:
    left, right = term.args
    if left.sort.kind == "fn":
        x = fresh("x", left.sort.args[0], term)
        return compiled(forall(x, Term("eq", (left(x), right(x)))), sign)
    if left.sort.kind == "dist":
        return measures.same_law(compiled, term)
    first, second = compiled(left), compiled(right)
    if left.sort is BOOL:
        return lambda frame: first(frame) * second(frame)
    return lambda frame: truth(same(first(frame), second(frame), frame.depth))


def _choice(term: Term, sign: int) -> Code:
    test, yes, no = compiled(term.args[0]), *(compiled(arg, sign) for arg in term.args[1:])

    def run(frame: Frame) -> Value:
        answer = test(frame)
        if np.all(answer == YES) or np.all(answer == NO):
            return yes(frame) if np.all(answer == YES) else no(frame)
        if term.sort in (REAL, BOOL):
            afford_all(answer, yes(frame), no(frame))
            doubt = np.nan if term.sort is REAL else UNSURE
            return np.where(answer == YES, yes(frame), np.where(answer == NO, no(frame), doubt))
        # Other sorts have no value for "unsure", so the readings take different branches.
        taken = answer != NO if frame.reading.literal else answer == YES
        value = choose(taken.astype(np.intp), [no(frame), yes(frame)], frame.depth)
        if isinstance(value, Finite) and np.any(answer == UNSURE):
            weights = np.where(answer == UNSURE, np.nan, measures.lifted(value, frame))
            return Finite(weights, value.at, value.dense)
        return value

    return run


def _sequence(term: Term) -> Code:
    args = [compiled(arg) for arg in term.args]

    def run(frame: Frame) -> Value:
        if term.op == "empty":
            return measures.empty(term.sort, frame.setting)
        items = args[0](frame)
        if term.op == "len":
            return items.length
        other = args[1](frame)
        if term.op == "prefix":
            return Seq(np.where((other >= 0) & (other <= items.length), other, np.nan), items.at)
        if term.op == "append":
            return Seq(
                items.length + 1,
                lambda i, d: choose(np.intp(i >= items.length), [items.at(i, d), other], d),
            )
        item, inside = items.at(as_index(other) - 1, frame.depth), other <= items.length
        if term.sort in (REAL, BOOL) and not np.all(inside := inside & (other >= 1)):
            return np.where(inside, item, np.nan if term.sort is REAL else UNSURE)
        return item

    return run
