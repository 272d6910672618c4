"""Terms with no variable, which ball arithmetic can enclose."""

from __future__ import annotations

from functools import cache, partial

from flint import arb, ctx, fmpq

from whp.kernel import rules
from whp.kernel.balls import Undecided, decide, enclose
from whp.kernel.certificates import Ball, negated
from whp.kernel.ring import normal
from whp.prove.scalar.facts import Fact
from whp.terms.build import le, not_
from whp.terms.term import Term, number

_PRECISIONS = 64, 512, 4096
_BITS_KEPT = 40  # more would slow the simplex down
_LARGEST_EXPONENT = 2000


@cache
def evaluated(formula: Term) -> Fact | None:
    """The comparison or its negation, whichever the balls show."""
    for bits in _PRECISIONS:
        try:
            with ctx.workprec(bits):
                truth = formula if decide(formula, {}) else negated(formula)
        except Undecided:
            continue
        return Fact(truth, partial(rules.certify, [], truth, Ball(not_(truth), (), bits)))
    return None


@cache
def enclosure(atom: Term) -> tuple[Fact, ...]:
    """Close rational bounds, or as many of the two as can be had."""
    try:
        with ctx.workprec(4 * _BITS_KEPT):
            ball = enclose(atom, {})
    except Undecided:
        return ()
    with ctx.workprec(_BITS_KEPT):
        mantissa, exponent = (+ball.mid()).mid().man_exp()
    if abs(exponent) > _LARGEST_EXPONENT:
        return ()
    centre = fmpq(mantissa) * fmpq(2) ** int(exponent)
    margin = (
        fmpq(0) if ball.is_exact() and ball == arb(centre) else abs(centre) / 2 ** (_BITS_KEPT - 2)
    )
    claims = le(number(centre - margin), atom), le(atom, number(centre + margin))
    return tuple(fact for claim in map(normal, claims) if (fact := evaluated(claim)))
