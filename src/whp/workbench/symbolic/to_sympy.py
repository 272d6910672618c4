"""Terms as SymPy expressions, which agree with them wherever they are defined."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import sympy

from whp.results.source import start_of
from whp.terms.build import ZERO, eq, not_, whole
from whp.terms.definitions import unfolded
from whp.terms.sorts import BOOL, REAL
from whp.terms.term import Term, fresh
from whp.workbench.eval import OutOfReach
from whp.workbench.symbolic.functions import kl, kl_inverse

_MOST_BITS = 1_000_000  # SymPy works out a power or a factorial of numbers at once
_LARGEST_FACTORIAL = 50_000


def _refusal(message: str, fix: str) -> OutOfReach:
    return OutOfReach(start_of("<term>"), message, fix)


def _on_arrays(name: str) -> Callable[..., Any]:
    def compute(*args: Any) -> Any:
        import numpy as np

        from whp.workbench.simulate.scalars import OPERATORS

        with np.errstate(all="ignore"):
            return OPERATORS[name](*(np.asarray(arg, float) for arg in args))[()]

    return compute


for _function in (kl, kl_inverse):  # `lambdify` looks for this
    _function._imp_ = staticmethod(_on_arrays(_function.__name__))


def _unevaluated(build: Callable[..., Any]) -> Callable[..., Any]:
    """SymPy would settle these by floating point, which can be wrong."""
    return lambda *args: build(*args, evaluate=all(x.is_Rational for x in args))


def _power(base: Any, exponent: Any) -> Any:
    if exponent.is_Rational:
        sizes = (max(abs(x.p), x.q).bit_length() for x in base.atoms(sympy.Rational))
        if abs(exponent) * max(sizes, default=0) > _MOST_BITS and not base.is_Add:
            raise _refusal("this power is too large for SymPy", "use `value`")
    return sympy.Pow(base, exponent)


def _counting(build: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args: build(
        *args, evaluate=not any(x.is_Rational and x > _LARGEST_FACTORIAL for x in args)
    )


_OPERATORS: dict[str, Callable[..., Any]] = {
    "add": sympy.Add,
    "mul": sympy.Mul,
    "inv": lambda x: 1 / x,
    "pow": _power,
    "sqrt": sympy.sqrt,
    "ln": sympy.log,
    "exp": sympy.exp,
    "sin": sympy.sin,
    "cos": sympy.cos,
    "atan": sympy.atan,
    "sinh": sympy.sinh,
    "cosh": sympy.cosh,
    "tanh": sympy.tanh,
    "pi": lambda: sympy.pi,
    "abs": _unevaluated(sympy.Abs),
    "min": _unevaluated(sympy.Min),
    "max": _unevaluated(sympy.Max),
    "floor": _unevaluated(sympy.floor),
    "ceil": _unevaluated(sympy.ceiling),
    "factorial": _counting(sympy.factorial),
    "binomial": _counting(sympy.binomial),
    "kl": kl,
    "kl_inverse": kl_inverse,
    "le": _unevaluated(sympy.Le),
    "lt": _unevaluated(sympy.Lt),
    "eq": _unevaluated(sympy.Eq),
    "true": lambda: sympy.true,
    "false": lambda: sympy.false,
    "and": sympy.And,
    "or": sympy.Or,
    "not": sympy.Not,
    "implies": sympy.Implies,
    "if": lambda test, yes, no: sympy.Piecewise((yes, test), (no, True), evaluate=False),
}


def symbol(x: Term, conditions: Iterable[Term]) -> Any:
    """With as much as SymPy can say of what the conditions demand of the variable."""
    facts = {"real"}
    for each in conditions:
        if each is whole(x):
            facts.add("integer")
        elif each is not_(eq(x, ZERO)):
            facts.add("nonzero")
        elif each.op in ("le", "lt") and x in each.args:
            end, side = (each.args[0], 1) if each.args[1] is x else (each.args[1], -1)
            if end.op == "num" and side * end.data >= 0:
                facts.add("nonnegative" if side > 0 else "nonpositive")
                facts.update(["nonzero"] if each.op == "lt" or end.data != 0 else [])
    if {"nonnegative", "nonpositive"} <= facts:  # it may have no value at all
        facts = {"real"}
    return sympy.Symbol(x.data, **dict.fromkeys(sorted(facts), True))


def is_evident(condition: Any) -> bool:
    """Whether the assumptions of its symbols already say so."""
    signs = {sympy.Le: "nonnegative", sympy.Lt: "positive", sympy.Ne: "nonzero", sympy.Eq: "zero"}
    if type(condition) not in signs:
        return condition is sympy.true
    if isinstance(condition.lhs, sympy.floor) and condition.lhs.args == (condition.rhs,):
        return type(condition) is sympy.Eq and bool(condition.rhs.is_integer)
    return bool(getattr(condition.rhs - condition.lhs, f"is_{signs[type(condition)]}"))


def expression(term: Term, symbols: Mapping[Term, Any]) -> Any:
    done: dict[Term, Any] = dict(symbols)

    def walk(part: Term) -> Any:
        if part not in done:
            done[part] = build(part)
        return done[part]

    def build(part: Term) -> Any:
        op = part.op
        if op == "num":
            return sympy.Rational(int(part.data.p), int(part.data.q))
        if op in ("log2", "whole"):
            return walk(unfolded(part))
        if op in ("sum", "prod", "sum_from", "integral"):
            return _over(op, [walk(end) for end in part.args[:-1]], part.args[-1], symbols)
        if op == "integral_on_line":
            return _over("integral", [-sympy.oo, sympy.oo], part.args[0], symbols)
        if op == "eq" and part.args[0].sort is BOOL:
            return sympy.Equivalent(*map(walk, part.args))
        if op not in _OPERATORS or (op == "if" and part.sort is not REAL):
            raise _refusal(f"`{op}` has no counterpart in SymPy", "try `to_numpy`")
        return _OPERATORS[op](*map(walk, part.args))

    return walk(term)


def _over(op: str, ends: list[Any], function: Term, symbols: Mapping[Term, Any]) -> Any:
    x = fresh("z" if op == "integral" else "i", REAL, function, *symbols)
    index = sympy.Dummy(x.data, **{"real" if op == "integral" else "integer": True})
    body = expression(function(x), {**symbols, x: index})
    if op == "integral":
        return sympy.Integral(body, (index, *ends))
    # A range that runs backwards is empty here, and would count negatively in SymPy.
    last = sympy.oo if op == "sum_from" else sympy.Max(ends[1], ends[0] - 1)
    return (sympy.Product if op == "prod" else sympy.Sum)(body, (index, ends[0], last))
