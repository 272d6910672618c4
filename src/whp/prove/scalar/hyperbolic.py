"""The signs and ranges of `cosh`, `sinh` and `tanh`, from their definitions."""

from __future__ import annotations

from whp.kernel import rules
from whp.prove.scalar import laws
from whp.prove.scalar.laws import Hints, inv, product_sign
from whp.prove.scalar.lemma import Lemma, a, lemma
from whp.terms.build import and_, le, lt, op

_COSH, _SINH, _TANH = (op(name, a) for name in ("cosh", "sinh", "tanh"))


def _by_exponentials() -> Hints:
    signs = [laws.exp_positive(a), laws.exp_positive(-a), laws.inv_positive(_COSH)]
    return [*map(rules.unfold, (_COSH, _SINH, _TANH)), *signs]


@lemma(le(1, _COSH))
def cosh_at_least_one() -> Hints:
    return [rules.unfold(_COSH), laws.exp_tangent(a), laws.exp_tangent(-a)]


@lemma(and_(lt(-1, _TANH), lt(_TANH, 1)))
def tanh_range() -> Hints:
    gaps = [product_sign(lt(0, _COSH + side), lt(0, inv(_COSH))) for side in (_SINH, -_SINH)]
    return [*_by_exponentials(), laws.inv_cancels(_COSH), *gaps]


def _keeps_sign(name: str, relation: str, way: int) -> Lemma:
    def hints() -> Hints:
        order = laws.MONOTONE["exp"][relation == "le"](-a * way, a * way)
        quotient = product_sign(op(relation, 0, _SINH * way), lt(0, inv(_COSH)))
        return [*_by_exponentials(), order, quotient]

    return Lemma([op(relation, 0, a * way), op(relation, 0, op(name, a) * way)], hints)


# For each function, that it has the sign of its argument; the strict signs come first.
KEEPS_SIGN = {
    name: [_keeps_sign(name, relation, way) for relation in ("lt", "le") for way in (1, -1)]
    for name in ("sinh", "tanh")
}
