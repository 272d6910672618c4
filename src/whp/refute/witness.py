"""A world as the user sees it, and what fails in it."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal

from flint import fmpq, fmpz

from whp.evaluate.binders import failure_probability, forall_range, sample_law, scope_body
from whp.evaluate.evaluator import Evaluator
from whp.evaluate.ranges import all_values, some_values
from whp.evaluate.reals import HALF, LEAST_PRECISION, MINUS_ONE, MOST_PRECISION, ONE, ZERO
from whp.evaluate.values import (
    Env,
    Exhausted,
    Inexact,
    Law,
    Real,
    Table,
    Unknown,
    Value,
    World,
    is_exact,
)
from whp.refute.numbers import nearby_plain, rounded, scientific
from whp.refute.problem import Problem
from whp.results import verdicts
from whp.terms.sorts import BOOL, REAL, Sort
from whp.terms.term import Term

_EXPLAINING_WORK = 1_000_000
_MOST_PARTS = 200
_MOST_BITS = 4000
_SIGNS = {("le", False): "<=", ("lt", False): "<", ("le", True): ">", ("lt", True): ">="}


def witness(problem: Problem, world: World) -> verdicts.Witness:
    values: dict[str, verdicts.Value] = {str(s): world.sizes[s] for s in problem.spaces}
    values.update({x.data: shown(world.values[x], x.sort, world.sizes) for x in problem.declared})
    detail = ""
    with suppress(Unknown, Exhausted):
        detail = _reason(Evaluator(world, _EXPLAINING_WORK), problem.goal, (), False)
    for x in reversed(problem.opened):
        detail = _at_instance(world.values[x], x.sort, world, detail)
    return verdicts.Witness(values, detail)


def can_be_shown(value: Value) -> bool:
    """Whether a computed value is plain data, and short enough to read."""
    parts = [value]
    for count, part in enumerate(parts):
        if isinstance(part, Inexact) and part.op != "between":
            parts += part.args
        elif isinstance(part, Table):
            parts += [part.default, *part.entries.values()]
        elif isinstance(part, Law | tuple):
            parts += part.atoms if isinstance(part, Law) else part
        elif not is_exact(part) or (isinstance(part, fmpq) and part.height_bits() > _MOST_BITS):
            return False
        if count > _MOST_PARTS:
            return False
    return True


def shown(value: Value, sort: Sort, sizes: Mapping[Sort, int]) -> verdicts.Value:
    if sort is REAL:
        return number_text(value)
    if not sort.args:
        return bool(value) if sort is BOOL else int(value) + 1
    inner = sort.args[0]
    if isinstance(value, tuple):
        return [shown(item, inner, sizes) for item in value]
    if isinstance(value, Law):
        if inner.kind == "space":
            weights = dict(value.atoms)
            return [number_text(weights.get(point, ZERO)) for point in range(sizes[inner])]
        return {_text(shown(x, inner, sizes)): number_text(w) for x, w in value.atoms}
    if inner.kind == "space":
        row = [value.entries.get(point, value.default) for point in range(sizes[inner])]
        if sort.args[1] is BOOL:
            return [point + 1 for point, member in enumerate(row) if member]
        return {str(point + 1): shown(x, sort.args[1], sizes) for point, x in enumerate(row)}
    table = {
        _text(shown(key, inner, sizes)): shown(value.entries[key], sort.args[1], sizes)
        for key in sorted(value.entries)
    }
    if inner is not BOOL or len(table) < 2:
        table["otherwise"] = shown(value.default, sort.args[1], sizes)
    return table


def _text(value: verdicts.Value) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key}: {_text(item)}' for key, item in value.items())}}}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def number_text(x: Real) -> str:
    """A term of the language whose value is exactly `x`."""
    if isinstance(x, fmpq):
        return _rational_text(x)
    first, last = x.args[0], x.args[-1]
    if x.op == "mul" and len(x.args) == 2 and _is_quarter_pi(last) and first == fmpq(4):
        return "pi"
    if x.op == "add":
        return " + ".join(map(number_text, x.args)).replace("+ -", "- ")
    if x.op == "mul":
        factors = [_operand(arg, " +-") for arg in x.args[1:]]
        lead = "-" if first == MINUS_ONE else f"{_operand(first, ' ')}*"
        return (lead + "*".join(factors)).replace("*1/", "/")
    if x.op == "pow" and last in (HALF, MINUS_ONE):
        return f"sqrt({number_text(first)})" if last == HALF else f"1/{_operand(first, ' -*/')}"
    if x.op == "pow":
        return f"{_operand(first, ' -*/^')}^{_operand(last, ' -*/^')}"
    return f"{x.op}({', '.join(map(number_text, x.args))})"


def _is_quarter_pi(x: Real) -> bool:
    return isinstance(x, Inexact) and x.op == "atan" and x.args[0] == ONE


def _operand(x: Real, looser: str) -> str:
    """The text of `x`, in brackets if one of these signs occurs in it outside any."""
    text, depth = number_text(x), 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if not depth and character in looser:
            return f"({text})"
    return text


def _rational_text(x: fmpq) -> str:
    if x.height_bits() <= 14:
        return str(x)
    options = [str(x)]
    if (decimal := scientific(x)) is not None:
        digits, exponent = decimal
        sign, figures = "-" * (digits < 0), str(fmpz(abs(digits)))
        power = f"10^{exponent}"
        options.append(sign + (power if figures == "1" else f"{figures}*{power}"))
        if exponent < 0:
            padded = figures.rjust(1 - exponent, "0")
            options.insert(0, f"{sign}{padded[:exponent]}.{padded[exponent:]}")
    anchor = nearby_plain(x) or rounded(x, 3)
    if 0 < abs(x - anchor) * 10**6 < abs(x) * 100:
        sign = "+" if x > anchor else "-"
        options.append(f"{_rational_text(anchor)} {sign} {_rational_text(abs(x - anchor))}")
    return min(options, key=len)


def _at_instance(value: Value, sort: Sort, world: World, reason: str) -> str:
    instance = f"where a bound variable is {_text(shown(value, sort, world.sizes))}"
    return f"{instance}, {reason}" if reason else f"it fails {instance}"


def _reason(ev: Evaluator, formula: Term, env: Env, truth: bool) -> str:
    """The part that is to blame for the formula's having this truth value, if there is one."""
    op, args = formula.op, formula.args
    if op == "not":
        return _reason(ev, args[0], env, not truth)
    if op in ("and", "or"):
        blamed = (part for part in args if ev.truth(part, env) is truth)
        return next((_reason(ev, part, env, truth) for part in blamed), "")
    if op == "implies" and not truth:
        return _reason(ev, args[1], env, truth)
    if op in ("le", "lt", "eq") and args[0].sort is REAL:
        return _comparison(ev, op, ev.value(args[0], env), ev.value(args[1], env), truth)
    if op == "whole" and not truth:
        return f"{_decimal(ev, ev.value(args[0], env), 6)} is not a whole number"
    if op == "whp" and not truth:
        least, most = failure_probability(ev, formula, env)
        allowed, law = ev.value(args[0], env), sample_law(ev, formula, env)
        if ev.sign(allowed) == 0 and isinstance(law, Law):
            # "Almost everywhere": one point of positive weight says more.
            return _failing_instance(ev, args[2], [point for point, _ in law.atoms], env)
        failure, budget, _ = _apart(ev, least, allowed)
        bound = "" if ev.compare(least, most) == 0 else "at least "
        return f"it fails with probability {bound}{failure}, and the budget is {budget}"
    if op == "forall" and not truth:
        among = forall_range(ev, formula, env)
        return _failing_instance(ev, args[0], all_values(ev, among) or some_values(ev, among), env)
    return ""


def _failing_instance(ev: Evaluator, scope: Term, values: list[Value], env: Env) -> str:
    body = scope_body(scope)
    for value in values:
        with suppress(Unknown):
            if can_be_shown(value) and ev.truth(body, (value, *env)) is False:
                reason = _reason(ev, body, (value, *env), False)
                return _at_instance(value, scope.sort.args[0], ev.world, reason)
    return ""


def _comparison(ev: Evaluator, op: str, left: Real, right: Real, truth: bool) -> str:
    first, second, note = _apart(ev, left, right)
    if op != "eq":
        # `a >= b` is stored as `b <= a`, so "left" and "right" might mislead.
        return f"it would need {first} {_SIGNS[op, truth]} {second}{note}"
    if truth:
        return f"both sides are {first}"
    return f"the left side is {first} and the right side is {second}{note}"


def _apart(ev: Evaluator, a: Real, b: Real) -> tuple[str, str, str]:
    """Two numbers to enough digits to tell them apart, or else a note of their difference."""
    if ev.compare(a, b) == 0:
        both = _decimal(ev, a if isinstance(a, fmpq) else b, 3)
        return both, both, "" if _is_short(a) or _is_short(b) else " (they are exactly equal)"
    if _is_short(a) and _is_short(b):
        return number_text(a), number_text(b), ""
    for digits in (3, 6, 10):
        first, second = _digits(ev, a, digits), _digits(ev, b, digits)
        if first != second:
            return first, second, ""
    return first, second, f" (they differ by {_decimal(ev, ev.absolute(ev.subtract(a, b)), 3)})"


def _is_short(x: Real) -> bool:
    return isinstance(x, fmpq) and len(_rational_text(x)) <= 9


def _decimal(ev: Evaluator, x: Real, digits: int) -> str:
    return number_text(x) if _is_short(x) else _digits(ev, x, digits)


def _digits(ev: Evaluator, x: Real, digits: int) -> str:
    if ev.sign(x) == 0:
        return "0"
    bits = LEAST_PRECISION
    while (ball := ev.enclose(x, bits)).rel_accuracy_bits() < 4 * digits and bits < MOST_PRECISION:
        bits *= 4
    if ball.rel_accuracy_bits() < 4 * digits:
        return f"about {ball.mid().str(2, radius=False)}"
    figures, mark, exponent = ball.str(digits, radius=False).partition("e")
    if len(exponent) == 2 and exponent[0] == "+" and int(exponent) < 6:
        figures, mark, exponent = f"{Decimal(figures + mark + exponent):f}", "", ""
    if "." in figures:
        figures = figures.rstrip("0").rstrip(".")
    return figures + mark + exponent.lstrip("+")
