"""Showing that a sum, a mean, an integral, a bound or a size does not exist."""

from __future__ import annotations

from whp.kernel import rules as kernel
from whp.kernel.certificates import is_existential, negated, witness_property
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.context import Context, Depth
from whp.prove.scalar import Effort
from whp.terms.build import ONE, everything, not_, op
from whp.terms.sorts import REAL
from whp.terms.term import Term, fun, number

_LIMITS = ("summable_from", "integrable", "integrable_on", "integrable_on_line", "finite")
_FAR, _SMALL = number(4), ONE / 8


def is_about_a_limit(formula: Term) -> bool:
    """Whether it is the kind of condition that only something infinite can break."""
    return formula.op in _LIMITS or _is_boundedness(formula)


def _is_boundedness(formula: Term) -> bool:
    """`exists b : real, forall x, ...`"""
    if not is_existential(formula):
        return False
    inner = formula.args[0].args[0]
    return inner.of is REAL and inner.args[0].op == "not" and inner.args[0].args[0].op == "forall"


def prove_divergent(context: Context, claim: Term) -> Theorem | None:
    """|- the negation of a claim that `is_about_a_limit`."""
    if _is_boundedness(claim):
        return _unbounded(context, claim)
    facts = _facts(context, claim)
    return context.scalar(not_(claim), Effort.QUICK, facts) if facts else None


def _facts(context: Context, claim: Term) -> list[Theorem]:
    """Each comparison is with `c / z`, where a small `c` allows for a shift or a factor."""

    def by(lemma: str, *values: Term) -> list[Theorem]:
        return list(filter(None, [context.use(lemma, *values, depth=Depth.PLAIN)]))

    def by_size(lemma: str, *values: Term, at: Term) -> list[Theorem]:
        scaled = op("abs", claim.args[-1](at)) * _SMALL
        return by(lemma, *values, _SMALL) or by(lemma, *values, scaled)

    z = context.fresh(REAL)
    match claim.op, claim.args:
        case "summable_from", (first, _):
            return by_size("divergent_series", *claim.args, at=first + 1)
        case "integrable_on_line", (function,):
            return by_size("slow_decay_has_no_integral", function, _FAR, at=_FAR + 1)
        case "integrable_on", (low, high, function):
            mean = op("integrable", op("uniform", low, high), function)
            return [kernel.unfold(claim), *_facts(context, mean)]
        case "integrable", (law, function) if law.op == "uniform":
            middle = (law.args[0] + law.args[1]) / 2
            return by_size("pole_has_no_mean", *law.args, function, at=middle)
        case "integrable", (law, function) if law.op == "normal":
            same = [logic.split(each)[0] for each in by("normal_mean", *law.args, function)]
            return [*same, *(fact for s in same for fact in _facts(context, s.formula.args[1]))]
        case "finite", (points,) if points is everything(REAL):
            return by("unbounded_is_infinite", fun(z, z))
    return []


def _unbounded(context: Context, claim: Term) -> Theorem | None:
    """Whatever the bound, a point that is far enough out, or near enough to 0, exceeds it."""
    top = context.fresh(REAL)
    inner, exceeded = context.fixing(top), negated(witness_property(claim, top))
    if exceeded.args[0].args[0].of is not REAL:
        return None
    large = op("floor", op("abs", top)) + 2
    for point in (large, ONE / large, -large, op("ceil", op("exp", large)), large * large):
        if proof := inner.prove(witness_property(exceeded, point), Depth.PLAIN):
            return kernel.generalise(top, logic.exhibit(exceeded, point, proof))
    return None
