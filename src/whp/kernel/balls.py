"""Enclosures of real terms in Arb's ball arithmetic. Each answer is certain, or `Undecided`."""

from __future__ import annotations

from flint import arb

from whp.terms.definitions import DEFINITIONS, unfolded
from whp.terms.term import Term

_TOTAL = {"exp": arb.exp, "sin": arb.sin, "cos": arb.cos, "atan": arb.atan, "floor": arb.floor}


class Undecided(Exception):
    """The balls are too wide, or the term is not one that they can evaluate."""


def enclose(term: Term, known: dict[Term, arb]) -> arb:
    """A ball around the term's value, given balls around some subterms. Extends `known`."""
    if term not in known:
        ball = _evaluate(term, known)
        if not ball.is_finite():  # Arb reports a domain error as nan
            raise Undecided
        known[term] = ball
    return known[term]


def _evaluate(term: Term, known: dict[Term, arb]) -> arb:
    op, args = term.op, term.args
    if op == "num":
        return arb(term.data)
    if op == "if":
        return enclose(args[1] if decide(args[0], known) else args[2], known)
    if op == "pow" and args[1].op == "num" and args[1].data.q == 1 and 0 <= args[1].data <= 64:
        op, args = "mul", (args[0],) * int(args[1].data.p)
    if op in ("add", "mul"):
        result = arb(0 if op == "add" else 1)
        for arg in args:
            result = result + enclose(arg, known) if op == "add" else result * enclose(arg, known)
        return result
    if op in _TOTAL:
        return _TOTAL[op](enclose(args[0], known))
    if op in ("inv", "ln"):
        ball = enclose(args[0], known)
        if ball > 0 or (op == "inv" and ball < 0):
            return 1 / ball if op == "inv" else ball.log()
    elif op in DEFINITIONS:
        return enclose(unfolded(term), known)
    raise Undecided


def decide(formula: Term, known: dict[Term, arb]) -> bool:
    """Whether a comparison holds. Arb's own comparisons are true only when they are certain."""
    if formula.op == "not":
        return not decide(formula.args[0], known)
    if formula.op == "whole":
        return decide(unfolded(formula), known)
    if formula.op in ("le", "lt", "eq") and formula.args[0].sort.kind == "real":
        gap = enclose(formula.args[1], known) - enclose(formula.args[0], known)
        if gap > 0:
            return formula.op != "eq"
        if gap < 0 or (formula.op == "lt" and gap <= 0):
            return False
        if gap.is_zero() or (formula.op == "le" and gap >= 0):
            return True
    raise Undecided
