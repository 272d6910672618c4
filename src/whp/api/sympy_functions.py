"""The two functions of the language that SymPy lacks. whp's own evaluators give their values."""

from __future__ import annotations

from typing import Any

import sympy
from mpmath.libmp import prec_to_dps

from whp.api.errors import Error

_GUARD_DIGITS = 10


class _OfTwoNumbers(sympy.Function):  # type: ignore[misc]
    nargs = 2

    def _eval_is_real(self) -> bool:
        return True

    def _eval_evalf(self, prec: int) -> Any:
        from whp.api.bounds import value

        digits = prec_to_dps(prec) + _GUARD_DIGITS
        args = [arg if arg.is_Rational else arg.evalf(digits) for arg in self.args]
        if not all(arg.is_Rational or arg.is_Float for arg in args):
            return None
        try:
            found = value(f"{type(self).__name__}(a, b)", a=args[0], b=args[1], digits=digits)
        except Error:
            return None
        return sympy.Float(found.value, precision=prec)

    @classmethod
    def _imp_(cls, first: Any, second: Any) -> Any:
        """For `lambdify`."""
        from whp.api.bounds import bound

        return bound(f"{cls.__name__}(a, b)").to_numpy()(first, second)


class kl(_OfTwoNumbers):
    """The divergence of two coins."""


class kl_inverse(_OfTwoNumbers):
    """The largest `p` with `kl(q, p) <= c`."""
