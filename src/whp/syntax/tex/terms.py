"""One side of a relation, as a term of the `.whp` language. Each node is used or refused."""

from __future__ import annotations

import re
from collections.abc import Sequence

from whp.syntax.tex import domains, letters, operators, refusals, unknowns
from whp.syntax.tex.cursor import ATOM, POWER, PRODUCT, SUM, Bars, Cursor, Term
from whp.syntax.tex.nodes import EULER, MAX_NESTING, Node, outside, too_deep
from whp.syntax.tex.scope import Scope
from whp.syntax.tex.symbols import (
    BRACKETS,
    FUNCTIONS,
    OPERATORS,
    PLAIN_BRACKETS,
    PRODUCTS,
    RELATIONS,
    SIGNS,
    THICK,
)
from whp.syntax.tex.tokens import is_digit
from whp.syntax.tokens import MAX_DIGITS

_ENCLOSING = {r"\lvert": "abs", r"\lfloor": "floor", r"\lceil": "ceil"}
_INDICATORS = {rf"\{font}{{1}}" for font in ("mathbf", "mathbb", "mathds", "mathbbm")}
_SIDED_BARS = "write `\\lvert` and `\\rvert`"


def read_term(nodes: Sequence[Node], scope: Scope) -> Term:
    """The nodes must not be empty."""
    return _Reader(nodes, scope, 0).whole()


class _Reader(Cursor):
    def whole(self) -> Term:
        term = self.sum()
        if self.peek():
            raise refusals.unexpected(self.nodes, self.at)
        return term

    def inner(self, nodes: Sequence[Node], of: Node) -> Term:
        if not nodes:
            raise refusals.fault([of], "has an empty argument", "fill it in")
        return _Reader(nodes, self.scope, self.depth).whole()

    def sum(self) -> Term:
        sign = self.take().text if self.peek() in SIGNS else "+"
        if sign == "-":
            self._check_not_braced_sum()
        first = self.product()
        if sign == "-":
            first = Term("-" + first.within(PRODUCT), SUM)
        parts = [first.text]
        while self.peek() in SIGNS:
            sign = self.take().text
            if sign == "-":
                self._check_not_braced_sum()
            is_signed = self.peek() == "-" and self.on_one_line()
            parts += [sign, (self.signed() if is_signed else self.product()).within(PRODUCT)]
        return Term(" ".join(parts), SUM) if parts[1:] else first

    def _check_not_braced_sum(self) -> None:
        r"""After a minus sign: `c - \underbrace{a + b}` prints as `c - a + b`."""
        if self.peek() == r"\underbrace":
            node = self.nodes[self.at]
            inner = [each.text for each in outside(node.args[0])]
            if SIGNS.intersection(inner[1:]) and "|" not in inner:
                reason = "does not show whether the minus sign applies to all of it"
                raise refusals.fault([node], reason, "add brackets")

    def signed(self) -> Term:
        self.take()
        return Term("-" + self.product().within(PRODUCT), SUM)

    def product(self) -> Term:
        start = self.at
        first = self.factor()
        parts, divides = [first.within(PRODUCT)], False
        while (text := self.peek()) in PRODUCTS or text == "/" or self.starts_factor():
            if text in PRODUCTS or text == "/":
                self.take()
                if self.peek() == "-" and self.scope.in_comment:
                    self.take()
                    parts.append("*(-1)")
            else:
                self._check_juxtaposed(start, divides)
            start, divides = (start if text == "/" else self.at), text == "/"
            parts += ["/" if divides else "*", self.factor().within(POWER)]
        return Term("".join(parts), PRODUCT) if parts[1:] else first

    def _check_juxtaposed(self, start: int, divides: bool) -> None:
        before, node = self.nodes[self.at - 1], self.nodes[self.at]
        seen = self.nodes[start : self.at + 1]
        if divides:
            self.factor()
            reason = "reads two ways: the last factor may be above or below the bar"
            raise refusals.fault(self.since(start), reason, "write `\\frac`, or add brackets")
        if node.text == r"\underbrace" and node.args[0] and node.args[0][0].text in SIGNS:
            raise refusals.fault(seen, "may be a sum or a product", "put the sign before the brace")
        if node.text == r"\frac" and all(map(_is_whole, [seen[:-1], *node.args])):
            reason = "may be a mixed number or a product"
            raise refusals.fault(seen, reason, "write `+` or `\\cdot` between them")
        if is_digit(node.text) or node.text == ".":
            touches = not node.spaced and not node.gap
            if is_digit(before.text) or node.text == "." or (touches and before.args):
                reason = "prints as two numbers side by side"
                raise refusals.fault(
                    seen, reason, "put braces round all the digits, or add `\\cdot`"
                )
        if self.bars.closed_at == self.at and node.text != "|":
            self.bars.alternate = True

    def factor(self) -> Term:
        if not self.peek():
            raise refusals.fault(self.nodes[-1:], "has no term after it", "add one, or remove it")
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise too_deep(self.nodes[self.at].token)
        start = self.at
        if (term := unknowns.phrase(self)) is None and operators.starts_here(self):
            term = operators.read(self)
        else:
            term = self._with_scripts(term or self._atom(), start)
        letters.check_not_applied(self, start)
        self.depth -= 1
        return term

    def _with_scripts(self, term: Term, start: int) -> Term:
        if self.peek() == "!":
            self.take()
            term = domains.factorial(term, self.scope)
        if self.peek() != "^":
            return term
        base, node = self.since(start), self.take()
        if base[-1].text in (r"\frac", r"\underbrace") and term.level != ATOM:
            reason = "does not show what the power applies to"
            raise refusals.fault(self.since(start), reason, "put the base in brackets")
        letters.check_power(self, base, node)
        power = self.inner(node.args[0], node)
        if term is letters.EULER_TERM:
            return Term(f"exp({power.text})", ATOM)
        return domains.power(term, power, self.scope)

    def _atom(self) -> Term:
        node = self.nodes[self.at]
        if is_digit(node.text) or (node.text == "." and is_digit(self.peek(1))):
            return self._number()
        if node.text in PLAIN_BRACKETS:
            return self._grouped()
        if node.text in _ENCLOSING:
            return Term(f"{_ENCLOSING[node.text]}({self.bracketed()[0].text})", ATOM)
        if node.text == "|":
            return self._between_bars()
        if node.key in _INDICATORS and self.peek(1) in PLAIN_BRACKETS:
            return self._indicator()
        if node.text not in (r"\frac", r"\binom", r"\sqrt", r"\underbrace", r"\boxed", EULER):
            return letters.name(self)
        self.take()
        letters.check_not_derivative(self, node)
        args = [self.inner(argument, node) for argument in node.args]
        if node.text == r"\frac":
            return Term(f"{args[0].within(PRODUCT)}/{args[1].within(POWER)}", PRODUCT)
        if node.text == r"\binom":
            return Term(f"binomial({args[0].text}, {args[1].text})", ATOM)
        if node.text == r"\sqrt" and len(args) == 2:
            return domains.root(node, args[0], args[1], self.scope)
        if node.text == r"\sqrt":
            return Term(f"sqrt({args[0].text})", ATOM)
        return args[0] if args else letters.EULER_TERM

    def _grouped(self) -> Term:
        start = self.at
        (term,), written = self.bracketed(), self.since(start)
        opener = written[0]
        if opener.text != "(" and re.fullmatch(r"[\w.']+", term.text):
            reason = "may be a set, a whole part or a fractional part"
            raise refusals.fault(written, reason, "leave out the brackets, or write `\\lfloor`")
        is_last = start > 0 and not self.peek() and self.nodes[start - 1].text not in OPERATORS
        if is_last and opener.gap >= THICK and re.fullmatch(r"[\w.*]+", term.text):
            raise refusals.fault(
                written, "may be a factor or a label", "write `\\cdot`, or `\\tag`"
            )
        return term

    def _indicator(self) -> Term:
        start, outer = self.at, self.bars
        self.take()
        opener, self.bars = self.take(), Bars()
        parts = [self.sum().text]
        while self.peek() in RELATIONS:
            parts += [RELATIONS[self.take().text], self.sum().text]
        if len(parts) == 1 or self.peek() != BRACKETS[opener.text]:
            whole = refusals.with_brackets(self.nodes, start, start + 1)
            reason = "is not the indicator of a relation between numbers"
            raise refusals.fault(whole, reason, refusals.as_unknown(whole))
        self.take()
        self.bars = outer
        return Term(f"ind({' '.join(parts)})", ATOM)

    def _number(self) -> Term:
        start = self.at
        digits = [self.take().text]
        while is_digit(text := self.peek()) or (text == "." and is_digit(self.peek(1))):
            is_thousands = all(map(is_digit, map(self.peek, range(3)))) and not is_digit(
                self.peek(3)
            )
            if self.nodes[self.at].gap and (not is_thousands or self.peek(3) == "^"):
                break
            digits.append(self.take().text)
        text = "".join(digits)
        if len(text) > MAX_DIGITS:
            reason = f"has more than {MAX_DIGITS} digits"
            raise refusals.fault(
                self.since(start), reason, "write it as a term, such as `10^{5000}`"
            )
        if not re.fullmatch(r"\d*\.?\d+", text):
            raise refusals.fault(
                self.since(start), "is not a number", "write `\\cdot` for a product"
            )
        if self._has_exponent(text):
            reason = "may be a power of ten, or a multiple of `e`"
            raise refusals.fault(self.nodes[start : self.at + 3], reason, "write `\\cdot 10^{-3}`")
        if self.peek() == "," and self._splits_number():
            seen = self.nodes[start : self.at + 4]
            raise refusals.fault(
                seen, "may be one number or two", "leave out the comma, or add a space"
            )
        return Term("0" * (text[0] == ".") + text, ATOM)

    def _has_exponent(self, digits: str) -> bool:
        """As `1e-3` and `2e5` have, while `2e-1` is as likely a difference."""
        if self.peek() != "e" or any(node.spaced for node in self.nodes[self.at : self.at + 3]):
            return False
        is_signed = self.peek(1) in SIGNS and is_digit(self.peek(2))
        return is_digit(self.peek(1)) or (is_signed and (float(digits) == 1 or self.peek(2) == "0"))

    def _splits_number(self) -> bool:
        following = self.nodes[self.at + 1 : self.at + 4]
        if not following or self.scope.in_comment or following[0].gap:
            return False
        is_braced = self.nodes[self.at].spaced and following[0].spaced  # as in `1{,}5`
        is_close = len(following) == 3 and not following[0].spaced
        return (is_braced and is_digit(self.peek(1))) or (is_close and _is_whole(following))

    def bracketed(self, most: int = 1, between: Sequence[str] = ()) -> list[Term]:
        start, opener = self.at, self.take()
        outer, self.bars = self.bars, Bars(divide="|" in between)
        terms = [self.sum()]
        while len(terms) < most and self._takes_separator(between):
            terms.append(self.sum())
        self.bars = outer
        if not self.peek():
            closer = BRACKETS[opener.text]
            raise refusals.fault(self.since(start), "is never closed", f"add `{closer}`")
        if self.peek() != BRACKETS[opener.text]:
            raise refusals.unexpected(self.nodes, self.at)
        self.take()
        return terms

    def _takes_separator(self, between: Sequence[str]) -> bool:
        if (text := self.peek()) not in between or (
            text in ("|", r"\mid") and self.peek(1) != text
        ):
            return False
        self.at += 2 if text in ("|", r"\mid") else 1
        return True

    def _between_bars(self) -> Term:
        start, bars = self.at, self.bars
        before = (
            self.nodes[start - 1].text if start and bars.closed_at not in (None, start) else "+"
        )
        follows_term = before not in (*SIGNS, *PRODUCTS, "/", ",", *FUNCTIONS)
        self.take()
        if self.peek() == "|" and (norm := refusals.double_barred(self.nodes, start)):
            raise refusals.norm(norm)
        if bars.is_open or (follows_term and (bars.alternate or self.peek() in SIGNS)):
            raise refusals.fault(self.since(start), "can be paired in several ways", _SIDED_BARS)
        bars.is_open = True
        term = self.sum()
        if self.peek() != "|":
            raise refusals.fault(self.nodes[start : start + 1], "has no partner", _SIDED_BARS)
        self.take()
        bars.is_open, bars.closed_at = False, self.at
        return Term(f"abs({term.text})", ATOM)


def _is_whole(nodes: Sequence[Node]) -> bool:
    return all(is_digit(node.text) for node in nodes)
