"""Formal derivatives, for the fundamental theorem of calculus."""

from __future__ import annotations

from whp.kernel.certificates import KernelError
from whp.terms.build import ONE, ZERO, add, eq, lt, mul, not_, op
from whp.terms.definitions import unfolded
from whp.terms.term import Term

_SMOOTH_DEFINITIONS = ("sqrt", "log2", "cosh", "sinh", "tanh")


def derivative(term: Term, z: Term, conditions: list[Term]) -> Term:
    """The derivative in `z`. The term is smooth wherever the added `conditions` hold."""
    if z not in term.free or term is z:
        return ONE if term is z else ZERO
    if term.op in _SMOOTH_DEFINITIONS:
        return derivative(unfolded(term), z, conditions)
    if term.op == "add":
        return add(*(derivative(arg, z, conditions) for arg in term.args))
    if term.op == "mul":
        factors = term.args
        return add(
            *(
                mul(*factors[:i], derivative(factor, z, conditions), *factors[i + 1 :])
                for i, factor in enumerate(factors)
                if z in factor.free
            )
        )
    return mul(_outer_slope(term, z, conditions), derivative(term.args[0], z, conditions))


def _outer_slope(term: Term, z: Term, conditions: list[Term]) -> Term:
    match term.op, term.args:
        case "exp", _:
            return term
        case "sin", (u,):
            return op("cos", u)
        case "cos", (u,):
            return -op("sin", u)
        case "atan", (u,):
            return op("inv", u * u + 1)
        case "inv", (u,):
            conditions.append(not_(eq(u, 0)))
            return -(term * term)
        case "ln", (u,):
            conditions.append(lt(0, u))
            return op("inv", u)
        case "pow", (u, power) if z not in power.free:
            if not (power.op == "num" and power.data.q == 1 and power.data >= 1):
                conditions.append(lt(0, u))
            return power * op("pow", u, power - 1)
    raise KernelError(f"the kernel does not differentiate `{term.op}`")
