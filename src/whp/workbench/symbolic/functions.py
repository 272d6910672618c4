"""What the language has and SymPy lacks. Exported scripts embed this, so it imports no whp."""

from __future__ import annotations

from typing import Any

import mpmath
import sympy


class _OfTwoNumbers(sympy.Function):  # type: ignore[misc]
    nargs = 2

    def _eval_is_real(self) -> bool:
        return True

    def _eval_evalf(self, prec: int) -> Any:
        bits = 3 * prec + 100  # near q = p, the two halves of `kl` cancel
        args = [arg.evalf(bits // 3) for arg in self.args]
        if not all(arg.is_Float or arg.is_zero for arg in args):
            return None
        with mpmath.workprec(bits):
            value = self.at(*map(mpmath.mpf, args))
        return None if value is None else sympy.Float(value, precision=prec)


class kl(_OfTwoNumbers):
    """The divergence of two coins."""

    @staticmethod
    def at(q: Any, p: Any) -> Any:
        if not (0 <= q <= 1 and 0 < p < 1):
            return None
        heads = q * mpmath.log(q / p) if q > 0 else 0
        return heads + ((1 - q) * (mpmath.log1p(-q) - mpmath.log1p(-p)) if q < 1 else 0)


class kl_inverse(_OfTwoNumbers):
    """The largest `p` with `kl(q, p) <= c`."""

    @staticmethod
    def at(q: Any, c: Any) -> Any:
        if not (0 <= q <= 1 and c >= 0):
            return None
        if c == 0:
            return q
        low, high = q, min(mpmath.mpf(1), q + 2 * c + mpmath.sqrt(2 * q * c))
        for _ in range(mpmath.mp.prec):
            middle = (low + high) / 2
            if middle < 1 and kl.at(q, middle) <= c:
                low = middle
            else:
                high = middle
        return high
