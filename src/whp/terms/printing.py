"""Terms in the language's own syntax, for messages. Nothing here is trusted.

Reading the text back gives an equal term. The exceptions are what the language cannot write: a
recursion with no name, `summable`, a bare scope, and `countable` or `finite` of anything but a
space. A part that runs to pages is cut short.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from enum import IntEnum
from itertools import count, groupby
from typing import NamedTuple

from flint import fmpq

from whp.terms.build import ONE, TRUE, ZERO, and_, everything, implies, is_nat, not_, whole
from whp.terms.sorts import BOOL, REAL, Sort
from whp.terms.term import Term, number, var


class _Level(IntEnum):
    """How tightly a piece of text binds. `OPEN` is `==>`, and all that reaches far to the right."""

    IFF, OPEN, OR, AND, NOT, RELATION, SUM, PRODUCT, SIGN, POWER, ATOM = range(11)


class _Text(NamedTuple):
    text: str
    level: _Level = _Level.ATOM


_RELATIONS = {"le": "<=", "lt": "<", "eq": "="}
_LETTERS = {"real": "xyzuvw", "bool": "AB", "seq": "SH", "dist": "PQR", "fn": "fgh"}


_LONGEST = 20_000  # characters in one part; a few defines can unfold to millions


def show(term: Term) -> str:
    return _Printer({x.data for x in term.free if x.op == "var"}).at(term)


def _type(sort: Sort) -> str:
    if sort.is_data:
        return str(sort)
    first, rest = sort.args
    if rest is BOOL:
        return f"set({first})"
    domains = [first]
    while not rest.is_data:
        domains, rest = [*domains, rest.args[0]], rest.args[1]
    return f"{' * '.join(map(str, domains))} -> {rest}"


def _decimal(value: fmpq) -> str | None:
    """A value >= 0 as one numeral, unless a fraction is clearer."""
    places = 0 if value.q == 1 else value.q.bit_length()
    scaled = value * fmpq(10) ** places
    if scaled.q != 1 or 1 < value.q < 10:
        return None
    digits = str(scaled.p).rstrip("0")
    exponent = len(str(scaled.p)) - len(digits) - places
    if value.q == 1:
        return f"{digits}e{exponent}" if exponent > 9 else str(value.p)
    if len(digits) > len(str(value.p)) + 1:
        return None
    if -exponent > len(digits) + 5:
        return f"{digits}e{exponent}"
    digits = digits.zfill(1 - exponent)
    return f"{digits[:exponent]}.{digits[exponent:]}"


def _negated(term: Term) -> Term | None:
    """`t`, if the term is `-t`."""
    if term.op == "num":
        return number(-term.data) if term.data < 0 else None
    if term.op != "mul" or term.args[0].op != "num" or term.args[0].data >= 0:
        return None
    factors = term.args[1:] if term.args[0].data == -1 else (-term.args[0], *term.args[1:])
    return Term("mul", factors) if len(factors) > 1 else factors[0]


def _end(x: Term, formula: Term, side: int) -> Term | None:
    """The bound that an inequality puts on `x` from below (side 0) or above (side 1)."""
    if formula.op not in ("le", "lt") or formula.args[1 - side] is not x:
        return None
    return None if x in formula.args[side].free else formula.args[side]


def _bounds(x: Term, parts: tuple[Term, ...]) -> tuple[Term | None, Term | None] | None:
    """The lower and the upper inequality on `x`, if the parts are no more than that."""
    low = parts[0] if parts and _end(x, parts[0], 0) is not None else None
    rest = parts if low is None else parts[1:]
    if len(rest) > 1 or (rest and _end(x, rest[0], 1) is None):
        return None
    return low, rest[0] if rest else None


def _as_written(guard: Term, sort: Sort) -> Term:
    """Without the `countable(C)` that is put first to make a quantifier over `C` measurable."""
    first, *rest = guard.args if guard.op == "and" else (guard,)
    counted = sort.args[0] if sort.kind == "seq" else sort
    is_added = first.op == "countable" and first.args[0] is everything(counted)
    return and_(*rest) if is_added else guard


class _Printer:
    def __init__(self, taken: set[str]) -> None:
        self._taken = taken
        self._printed: dict[Term, _Text] = {}

    def at(self, term: Term, level: _Level = _Level.IFF) -> str:
        """The term, in brackets if it binds less tightly than `level`."""
        if term not in self._printed:
            form = _FORMS.get(term.op, _Printer._call)(self, term)
            is_long = len(form.text) > _LONGEST and len(term.args) > 0
            self._printed[term] = _Text(f"({form.text[:200]} ...)") if is_long else form
        text, own = self._printed[term]
        return text if own >= level else f"({text})"

    def _inside(self, sort: Sort, letters: str = "") -> tuple[_Printer, Term]:
        """A new variable, and the printer for the body that binds it."""
        if sort.kind == "fn" and sort.args[1] is BOOL and not letters:
            letters = "UVW"
        letters = letters or _LETTERS.get(sort.kind) or sort.name[0].lower().replace("e", "x")

        def names() -> Iterator[str]:
            yield from letters
            yield from (f"{letters[0]}{i}" for i in count(1))

        name = next(each for each in names() if each not in self._taken and each != sort.name)
        return _Printer(self._taken | {name}), var(name, sort)

    def _call(self, term: Term) -> _Text:
        if term.op == "exp" and term.args[0] is ONE and "e" not in self._taken:
            return _Text("e")
        return _Text(f"{term.op}({', '.join(map(self.at, term.args))})" if term.args else term.op)

    def _leaf(self, term: Term) -> _Text:
        return _Text(repr(term))

    def _sum(self, term: Term) -> _Text:
        text = [self.at(term.args[0], _Level.SUM)]
        for part in term.args[1:]:
            positive = _negated(part)
            sign, part = ("+", part) if positive is None else ("-", positive)
            text.append(f"{sign} {self.at(part, _Level.PRODUCT)}")
        return _Text(" ".join(text), _Level.SUM)

    def _product(self, term: Term) -> _Text:
        if (positive := _negated(term)) is not None:
            return _Text("0") if positive is ZERO else self._minus(positive)
        factors = term.args if term.op == "mul" else (term,)
        above: list[str] = []
        below: list[str] = []
        if factors[0].op == "num":
            weight, factors = factors[0].data, factors[1:]
            if (numeral := _decimal(weight)) is not None:
                above.append(numeral)
            else:
                above += [] if weight.p == 1 else [self.at(number(fmpq(weight.p)))]
                below.append(self.at(number(fmpq(weight.q))))
        for factor, repeats in groupby(factors):
            side, base = (below, factor.args[0]) if factor.op == "inv" else (above, factor)
            times = len(list(repeats))
            if times > 1 and side is above:
                side.append(f"{self.at(base, _Level.ATOM)}^{times}")
            else:
                loosest = _Level.SIGN if side is above and not above else _Level.POWER
                side += [self.at(base, loosest)] * times
        text = "/".join(["*".join(above) or "1", *below])
        return _Text(text, _Level.ATOM if term.op == "num" and not below else _Level.PRODUCT)

    def _minus(self, term: Term) -> _Text:
        if term.op == "sup" and (value := _negated(term.args[1].args[0])) is not None:
            return self._extremum("inf", term.args[0], term.args[1].with_args((value,)))
        text, level = _FORMS.get(term.op, _Printer._call)(self, term)
        if level < _Level.PRODUCT or text.startswith("-"):
            return _Text(f"-({text})", _Level.SIGN)
        return _Text(f"-{text}", min(level, _Level.SIGN))

    def _power(self, term: Term) -> _Text:
        base, exponent = (self.at(arg, _Level.ATOM) for arg in term.args)
        return _Text(f"{base}^{exponent}", _Level.POWER)

    def _infix(self, left: Term, sign: str, right: Term) -> _Text:
        text = f"{self.at(left, _Level.SUM)} {sign} {self.at(right, _Level.SUM)}"
        return _Text(text, _Level.RELATION)

    def _relation(self, term: Term) -> _Text:
        left, right = term.args
        if left.sort is BOOL:
            return _Text(" <==> ".join(self.at(arg, _Level.OR) for arg in term.args), _Level.IFF)
        if term.op != "eq" and left.op == "num" and right.op != "num":
            return self._infix(right, _RELATIONS[term.op].replace("<", ">"), left)
        return self._infix(left, _RELATIONS[term.op], right)

    def _and(self, term: Term) -> _Text:
        chains: list[list[Term]] = []
        for part in term.args:
            last = chains[-1][-1] if chains else TRUE
            if {last.op, part.op} <= {"le", "lt"} and last.args[1] is part.args[0]:
                chains[-1].append(part)
            else:
                chains.append([part])
        level = _Level.AND if len(chains) > 1 else _Level.RELATION
        return _Text(" and ".join(map(self._chain, chains)), level)

    def _chain(self, links: list[Term]) -> str:
        if len(links) == 1:
            return self.at(links[0], _Level.NOT)
        rest = (f"{_RELATIONS[link.op]} {self.at(link.args[1], _Level.SUM)}" for link in links)
        return " ".join([self.at(links[0].args[0], _Level.SUM), *rest])

    def _or(self, term: Term) -> _Text:
        return _Text(" or ".join(self.at(arg, _Level.AND) for arg in term.args), _Level.OR)

    def _implies(self, term: Term) -> _Text:
        premise, conclusion = self.at(term.args[0], _Level.OR), self.at(term.args[1], _Level.OPEN)
        return _Text(f"{premise} ==> {conclusion}", _Level.OPEN)

    def _not(self, term: Term) -> _Text:
        (inner,) = term.args
        if inner.op == "eq" and inner.args[0].sort is not BOOL:
            return self._infix(inner.args[0], "!=", inner.args[1])
        if inner.op == "forall":
            printer, binder, body = self._quantified(inner)
            if body.op == "implies" and body.args[1].op == "not":
                body = not_(and_(body.args[0], body.args[1].args[0]))
            if body.op == "not":
                return _Text(f"exists {binder}, {printer.at(body.args[0])}", _Level.OPEN)
        return _Text(f"not {self.at(inner, _Level.NOT)}", _Level.NOT)

    def _binder(self, x: Term, guard: Term) -> str | None:
        """`x : T`, `i in a..b` or `c in U`, if one of them has this guard."""
        if guard is TRUE:
            return f"{x.data} : {_type(x.sort)}"
        if guard.op == "apply" and guard.args[0].op == "var" and guard.args[1] is x:
            return f"{x.data} in {guard.args[0].data}"
        if x.sort is not REAL:
            return None
        if guard in (whole(x), is_nat(x)):
            return f"{x.data} : {'int' if guard is whole(x) else 'nat'}"
        parts = guard.args if guard.op == "and" else (guard,)
        is_range = parts[0] is whole(x)
        if (found := _bounds(x, parts[1:] if is_range else parts)) is None:
            return None
        low, high = found
        a = "-oo" if low is None else self.at(low.args[0], _Level.SUM)
        b = "oo" if high is None else self.at(high.args[1], _Level.SUM)
        if is_range:
            return None if any(part.op == "lt" for part in parts) else f"{x.data} in {a}..{b}"
        opening = "[" if low is not None and low.op == "le" else "("
        closing = "]" if high is not None and high.op == "le" else ")"
        return f"{x.data} : {opening}{a}, {b}{closing}"

    def _ranging(self, sort: Sort, guard: Term) -> tuple[_Printer, Term]:
        """As `_inside`, but a variable that the guard says is whole gets a fitting name."""
        first = guard.args[0] if guard.op == "and" else guard
        return self._inside(sort, "ijkn" if sort is REAL and first.op == "whole" else "")

    def _quantified(self, term: Term) -> tuple[_Printer, str, Term]:
        """The binder of a `forall`, and the body that is left."""
        (scope,) = term.args
        if (first := scope.args[0]).op == "implies":
            guard = _as_written(first.args[0], scope.sort.args[0])
            if guard is not first.args[0]:
                scope = scope.with_args((implies(guard, first.args[1]),))
        guarded = scope.args[0].op == "implies"
        printer, x = self._ranging(scope.sort.args[0], scope.args[0].args[0] if guarded else TRUE)
        body = scope(x)
        if guarded and body.args[0] is not TRUE and (binder := self._binder(x, body.args[0])):
            return printer, binder, body.args[1]
        return printer, f"{x.data} : {_type(x.sort)}", body

    def _forall(self, term: Term) -> _Text:
        printer, binder, body = self._quantified(term)
        return _Text(f"forall {binder}, {printer.at(body)}", _Level.OPEN)

    def _extremum(self, name: str, among: Term, value: Term) -> _Text:
        printer, x = self._ranging(among.sort.args[0], among.args[0])
        guard = _as_written(among(x), x.sort)
        binder = self._binder(x, guard) or f"{x.data} in {printer._set(x, guard)}"
        return _Text(f"{name}[{binder}]({printer.at(value(x))})")

    def _set(self, x: Term, body: Term) -> str:
        if body.op == "apply" and body.args[1] is x and x not in body.args[0].free:
            return self.at(body.args[0], _Level.ATOM)
        if body.op == "eq" and body.args[0] is x and x not in body.args[1].free:
            return f"{{{self.at(body.args[1])}}}"
        return f"{{{x.data} : {_type(x.sort)} | {self.at(body)}}}"

    def _function(self, term: Term) -> _Text:
        printer, x = self._inside(term.sort.args[0])
        if term.op == "fun" and term.sort.args[1] is BOOL:
            return _Text(printer._set(x, term(x)))
        return _Text(f"fun {x.data} : {_type(x.sort)} => {printer.at(term(x))}", _Level.OPEN)

    def _recursion(self, term: Term) -> _Text:
        """A term does not keep the name of the define that it came from."""
        named, f = self._inside(term.sort, "fgh")
        printer, n = named._inside(REAL, "nkij")
        step = printer.at(term.args[1](n)(f(n)), _Level.OPEN)
        cases = f"{f.data}(0) := {named.at(term.args[0])}; {f.data}({n.data} + 1) := {step}"
        return _Text(f"({f.data} where {cases})")

    def _apply(self, term: Term) -> _Text:
        arguments: list[str] = []
        while term.op == "apply":
            term, arguments = term.args[0], [self.at(term.args[1]), *arguments]
        return _Text(f"{self.at(term, _Level.ATOM)}({', '.join(arguments)})")

    def _if(self, term: Term) -> _Text:
        test, yes, no = term.args
        if yes is ONE and no is ZERO:
            return _Text(f"ind({self.at(test)})")
        return _Text(f"if {self.at(test)} then {self.at(yes)} else {self.at(no)}", _Level.OPEN)

    def _item(self, term: Term) -> _Text:
        return _Text(f"{self.at(term.args[0], _Level.ATOM)}[{self.at(term.args[1], _Level.SUM)}]")

    def _mean(self, term: Term) -> _Text:
        law, f = term.args
        printer, x = self._inside(law.sort.args[0])
        name, body = "E" if term.op == "mean" else term.op, f(x)
        if name == "E" and body.op == "if" and body.args[1:] == (ONE, ZERO):
            name, body = "Pr", body.args[0]
            is_member = body.op == "apply" and body.args[0].op == "var" and body.args[1] is x
            is_point = body.op == "eq" and body.args[0] is x and x not in body.args[1].free
            if is_member or is_point:
                return _Text(f"{self.at(law, _Level.ATOM)}({printer._set(x, body)})")
        return _Text(f"{name}[{x.data} ~ {self.at(law, _Level.SUM)}]({printer.at(body)})")

    def _whp(self, term: Term) -> _Text:
        budget, law = (self.at(arg, _Level.SUM) for arg in term.args[:2])
        printer, x = self._inside(term.args[1].sort.args[0])
        return _Text(f"whp[{budget}] {x.data} ~ {law}, {printer.at(term.args[2](x))}", _Level.OPEN)

    def _over_range(self, term: Term) -> _Text:
        *given, f = term.args
        ends = [self.at(end, _Level.SUM) for end in given] or ["-oo"]
        low, high = [*ends, "oo"][:2]
        name = term.op.split("_")[0]
        printer, x = self._inside(REAL, "zuvw" if name.startswith("integra") else "ijkn")
        return _Text(f"{name}[{x.data} in {low}..{high}]({printer.at(f(x))})")

    def _over_sort(self, term: Term) -> _Text:
        printer, x = self._inside(term.args[0].sort.args[0])
        name = "sum" if term.op == "total" else term.op
        return _Text(f"{name}[{x.data} : {x.sort}]({printer.at(term.args[0](x))})")

    def _of_points(self, term: Term) -> _Text:
        (points,) = term.args
        if points.op == "fun" and points.args[0] is TRUE:
            return _Text(f"{term.op}({points.of})")
        return self._call(term)

    def _finite_divergence(self, term: Term) -> _Text:
        return _Text(f"KL({', '.join(map(self.at, term.args))}) < oo", _Level.RELATION)


_OVER_RANGE = ("sum", "prod", "sum_from", "summable_from", "integral", "integrable_on")
_FORMS: dict[str, Callable[[_Printer, Term], _Text]] = {
    **dict.fromkeys(("var", "bound"), _Printer._leaf),
    **dict.fromkeys(("num", "mul", "inv"), _Printer._product),
    **dict.fromkeys(("pow", "draws"), _Printer._power),
    **dict.fromkeys(_RELATIONS, _Printer._relation),
    **dict.fromkeys(("fun", "scope"), _Printer._function),
    **dict.fromkeys(("mean", "integrable"), _Printer._mean),
    **dict.fromkeys((*_OVER_RANGE, "integral_on_line", "integrable_on_line"), _Printer._over_range),
    **dict.fromkeys(("total", "summable"), _Printer._over_sort),
    **dict.fromkeys(("countable", "finite", "card"), _Printer._of_points),
    "add": _Printer._sum,
    "and": _Printer._and,
    "or": _Printer._or,
    "not": _Printer._not,
    "implies": _Printer._implies,
    "forall": _Printer._forall,
    "apply": _Printer._apply,
    "rec": _Printer._recursion,
    "if": _Printer._if,
    "item": _Printer._item,
    "whp": _Printer._whp,
    "finite_KL": _Printer._finite_divergence,
    "continuous": lambda printer, term: printer._infix(term.args[0], "<<", term.args[1]),
    "sup": lambda printer, term: printer._extremum("sup", *term.args),
}
