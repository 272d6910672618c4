"""The value of an expression, as an interval of 50 digits. Exported scripts embed this."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import cache, reduce
from typing import Any

import mpmath
import sympy
from mpmath.ctx_iv import MPIntervalContext
from mpmath.libmp import mpf_sign

from whp.workbench.symbolic.functions import If, Indicator, kl, kl_inverse

Point = Callable[[Any], Any]  # gives an interval for each unknown, and None for anything else
DIGITS = 50
TIE, UNKNOWN = "tie", "unknown"  # besides True and False; in a tie, two sides agree to DIGITS
CONNECTIVES = (sympy.And, sympy.Or, sympy.Not, sympy.Implies, sympy.Equivalent)

intervals = MPIntervalContext()
intervals.dps = DIGITS + 25
_BLUR = 1 + intervals.mpf([-1, 1]) / 10 ** (DIGITS + 20)  # mpmath's last digit can be wrong
_MOST_TERMS = 100
_LARGEST_ARGUMENT = 10**15


class NoValue(Exception):
    """The expression is undefined at this point, or its value cannot be told."""


def _require(condition: object) -> None:
    if not condition:
        raise NoValue


def whole_value(x: Any) -> int:
    _require(x.a == x.b and abs(x).b < 10**DIGITS and int(x.a) == x.a)
    return int(x.a)


def _bounded(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def at(x: Any) -> Any:
        _require(abs(x).b < _LARGEST_ARGUMENT)
        return function(x) if x == 0 else function(x) * _BLUR

    return at


_exp_of = _bounded(intervals.exp)


def _log_of(x: Any) -> Any:
    _require(_sign_of(x) == 1)
    return intervals.log(x) * _BLUR


def _power_of(x: Any, y: Any) -> Any:
    if y.a == y.b and abs(y).b < 10**6 and int(y.a) == y.a:
        _require(y.a >= 0 or 0 not in x)
        return x ** int(y.a)
    return x if x == 0 and y.a > 0 else _exp_of(y * _log_of(x))


def _floor_of(x: Any) -> Any:
    _require(abs(x).b < 10**DIGITS)
    low, high = (int(end) - bool(end < int(end)) for end in (x.a, x.b))
    _require(low == high)
    return intervals.mpf(low)


def _counted(count: Callable[..., int]) -> Callable[..., Any]:
    def at(*args: Any) -> Any:
        _require(all(0 <= whole_value(x) <= 5000 for x in args))
        return intervals.mpf(count(*map(whole_value, args)))

    return at


def _kl_of(q: Any, p: Any) -> Any:
    _require(p.a > 0 and p.b < 1)
    halves = (a if a == 0 else a * _log_of(a / b) for a, b in ((q, p), (1 - q, 1 - p)))
    return reduce(operator.add, halves)


def _kl_inverse_of(q: Any, c: Any) -> Any:
    """It grows with both arguments."""
    return intervals.mpf(sorted([_kl_inverse_at(q.a, c.a), _kl_inverse_at(q.b, c.b)])) * _BLUR


@cache
def _kl_inverse_at(q: Any, c: Any) -> Any:
    _require(c == 0 or c > 10**-30)  # below this, `kl` would need more digits
    with mpmath.workdps(DIGITS + 40):
        value = kl_inverse.at(mpmath.mpf(q), mpmath.mpf(c))
    _require(value is not None)
    return value


ENCLOSED: dict[Any, Callable[..., Any]] = {
    sympy.Add: lambda *xs: reduce(operator.add, xs),
    sympy.Mul: lambda *xs: reduce(operator.mul, xs),
    sympy.Pow: _power_of,
    sympy.exp: _exp_of,
    sympy.log: _log_of,
    sympy.sin: _bounded(intervals.sin),
    sympy.cos: _bounded(intervals.cos),
    sympy.atan: _bounded(lambda x: intervals.atan2(x, 1)),
    sympy.sinh: lambda x: (_exp_of(x) - _exp_of(-x)) / 2,
    sympy.cosh: lambda x: (_exp_of(x) + _exp_of(-x)) / 2,
    sympy.tanh: lambda x: 1 - 2 / (_exp_of(2 * x) + 1),
    sympy.Abs: abs,
    sympy.Min: lambda *xs: intervals.mpf([min(x.a for x in xs), min(x.b for x in xs)]),
    sympy.Max: lambda *xs: intervals.mpf([max(x.a for x in xs), max(x.b for x in xs)]),
    sympy.floor: _floor_of,
    sympy.ceiling: lambda x: -_floor_of(-x),
    sympy.factorial: _counted(math.factorial),
    sympy.binomial: _counted(math.comb),
    type(sympy.pi): lambda: +intervals.pi,
    type(sympy.E): lambda: +intervals.e,
    kl: _kl_of,
    kl_inverse: _kl_inverse_of,
}


@cache
def _of_ratio(above: int, below: int) -> Any:
    return intervals.mpf(above) / below


def _sign_of(x: Any) -> int | None:
    low, high = map(mpf_sign, x._mpi_)
    return low if low == high else None


def enclose(e: Any, point: Point = lambda _: None) -> Any:
    """Raises `NoValue`."""
    if e.is_Rational:
        return _of_ratio(e.p, e.q)
    if (value := point(e)) is not None:
        return value
    if isinstance(e, If | Indicator):
        _require((test := truth(e.args[0], point)) in (True, False))
        return enclose((e.args[1:] or (sympy.S.One, sympy.S.Zero))[not test], point)
    if isinstance(e, sympy.Sum | sympy.Product):
        return _over_terms(type(e), e.function, e.limits, point)
    if e.is_Pow and e.exp is sympy.S.NegativeOne:
        _require(_sign_of(below := enclose(e.base, point)))
        return _of_ratio(1, 1) / below
    _require(type(e) in ENCLOSED)
    return ENCLOSED[type(e)](*(enclose(arg, point) for arg in e.args))


def _over_terms(kind: type, body: Any, limits: Any, point: Point) -> Any:
    if not limits:
        return enclose(body, point)
    i, *ends = limits[-1]
    low, high = (whole_value(enclose(end, point)) for end in ends)
    _require(-1 <= high - low <= _MOST_TERMS ** (1 / len(limits)))

    def term(k: Any) -> Any:
        return _over_terms(kind, body, limits[:-1], lambda e: k if e == i else point(e))

    terms = [term(intervals.mpf(k)) for k in range(low, high + 1)]
    if kind is sympy.Sum:
        return sum(terms, intervals.mpf(0))
    return math.prod(terms, start=intervals.mpf(1))


def truth(formula: Any, point: Point) -> bool | str:
    """True and False are certain."""
    if formula is sympy.true or formula is sympy.false:
        return formula is sympy.true
    if formula.is_Relational:
        try:
            left, right = (enclose(side, point) for side in formula.args)
        except NoValue:
            return UNKNOWN
        gap = left - right
        if (sign := _sign_of(gap)) is not None:
            return formula.rel_op in ("== <= >=", "!= > >=", "!= < <=")[sign].split()
        return TIE if gap.delta.b * 10**DIGITS < 1 + abs(left).a else UNKNOWN
    if not isinstance(formula, CONNECTIVES):
        return UNKNOWN
    parts = [truth(arg, point) for arg in formula.args]
    if isinstance(formula, sympy.Not | sympy.Implies) and isinstance(parts[0], bool):
        parts[0] = not parts[0]
    settles = not isinstance(formula, sympy.And)
    if not isinstance(formula, sympy.Equivalent) and settles in parts:
        return settles
    if doubt := next((each for each in (UNKNOWN, TIE) if each in parts), None):
        return doubt
    return len(set(parts)) == 1 if isinstance(formula, sympy.Equivalent) else not settles
