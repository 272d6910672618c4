"""Writes a typed formula in the `.whp` language."""

from __future__ import annotations

import re
from collections.abc import Sequence

from whp.paper.formulas.shapes import EVENT, MATRIX, NUMBER, ROW, TRANSPOSED, VECTOR, Shape, is_zero
from whp.paper.formulas.tree import BINDERS, ORDERS, Expr
from whp.paper.lemmas import binders, properties
from whp.paper.lemmas.conventions import root_of
from whp.paper.lemmas.variables import ATOM, POWER, PRODUCT, SUM, Term, mark
from whp.paper.lemmas.writer import Clash, Writer
from whp.paper.text.statements import is_normal

_CONNECTIVES = {"and": "and", "or": "or", "implies": "==>", "iff": "<==>"}
_OF_EVENTS = {
    r"\cap": "and",
    r"\cup": "or",
    r"\land": "and",
    r"\lor": "or",
    r"\setminus": "and not",
}
_NORMS = {"": "", "2": "", "1": ", 1", r"\infty": ", oo"}
_CONSTANTS = {"e": "exp(1)", "pi": "pi"}
_LONGEST_REPEATED = 4000  # so that nesting cannot double a term without end


class TermWriter(Writer):
    def term(self, expr: Expr, wanted: Shape | None = None) -> Term:
        if found := self.declared(expr):
            return found
        if is_zero(expr):
            return self._zero(wanted or NUMBER)
        try:
            return self._term(expr, wanted)
        except Clash as clash:
            # A sum or a comparison that makes no sense is a misreading, and no unknown operator.
            if expr.op in ("add", "neg", "mul", "div") or (wanted is EVENT and not self.is_inner):
                raise
            if clash.expr.op in ("add", "mul") and expr.op in ("power", "transpose"):
                raise
            self.account.clashes += 1
            return self.opaque(expr, self.plan.shapes.visit(expr) or wanted)

    def _term(self, expr: Expr, wanted: Shape | None) -> Term:
        op = expr.op
        if op == "number":
            return Term(expr.name)
        if op == "constant" and expr.name in _CONSTANTS:
            return Term(_CONSTANTS[expr.name])
        if op == "symbol":
            return self.atom(expr)
        if op in BINDERS:
            return binders.binder(self, expr, wanted)
        if op in ("mean", "indicator", "cases"):
            outer, self.is_inner = self.is_inner, True
            try:
                return (
                    binders.mean(self, expr, wanted) if op == "mean" else self._choice(expr, wanted)
                )
            finally:
                self.is_inner = outer
        if op == "forall":
            return binders.forall(self, expr)
        if op == "property":
            return Term(properties.written(self, expr), SUM, EVENT)
        if op in _CONNECTIVES:
            parts = f" {_CONNECTIVES[op]} ".join(f"({self.formula(each)})" for each in expr.args)
            return Term(parts, SUM, EVENT)
        method = getattr(self, f"_write_{op}", None)
        found: Term = method(expr, wanted) if method else self.opaque(expr, wanted)
        return found

    def _zero(self, shape: Shape) -> Term:
        sizes = self.variables.dimensions(shape)
        if shape is MATRIX:
            return Term(
                f"outer(zeros({mark(sizes[0])}), zeros({mark(sizes[1])}))", ATOM, shape, sizes
            )
        return Term(f"zeros({mark(sizes[0])})", ATOM, shape, sizes) if sizes else Term("0")

    def _alike(self, expr: Expr, parts: Sequence[Expr], wanted: Shape | None) -> list[Term]:
        shape = next(filter(None, map(self.plan.shapes.visit, parts)), wanted)
        terms = [self.term(each, shape) for each in parts]
        for each in terms:
            if each.shape is not terms[0].shape or each.shape is EVENT:
                raise Clash(expr)
            self.variables.unify(terms[0].dimensions, each.dimensions)
        return terms

    def _write_relation(self, expr: Expr, _: Shape | None) -> Term:
        sign = "=" if expr.name in (":=", "=:") else expr.name
        if sign not in (*ORDERS, "=", "!=", r"\preceq", r"\succeq"):
            raise Clash(expr)
        left, right = self._alike(expr, expr.args, NUMBER)
        if sign in (r"\preceq", r"\succeq") and left.shape is MATRIX:
            (low, high), lower = (
                (left, right)[:: 1 if sign == r"\preceq" else -1],
                sign == r"\succeq",
            )
            self.variables.unify(left.dimensions, left.dimensions[::-1])
            text = (
                high.text if is_zero(expr.args[lower]) else f"{high.text} - {low.within(PRODUCT)}"
            )
            return Term(f"psd({text})", ATOM, EVENT)
        if sign in ("<=", ">=") and left.shape is VECTOR:
            item, size = self.bound_name("item"), mark(left.dimensions[0])
            sides = (f"{each.within(ATOM)}[{item}]" for each in (left, right))
            self.guess("vectors are compared item by item")
            return Term(f"forall {item} in 1..{size}, {f' {sign} '.join(sides)}", SUM, EVENT)
        if sign not in ("=", "!=") and (left.shape is not NUMBER or sign not in ORDERS):
            raise Clash(expr)
        return Term(f"{left.text} {sign} {right.text}", SUM, EVENT)

    def _write_not(self, expr: Expr, _: Shape | None) -> Term:
        return Term(f"not ({self.formula(expr.args[0])})", SUM, EVENT)

    def _write_add(self, expr: Expr, wanted: Shape | None) -> Term:
        bodies = [each.args[0] if each.op == "neg" else each for each in expr.args]
        terms = self._alike(expr, bodies, wanted)
        signs = ["-" if each.op == "neg" else "+" for each in expr.args]
        text = " ".join(f"{s} {t.within(PRODUCT)}" for s, t in zip(signs, terms, strict=True))
        return terms[0]._replace(text="-" * (signs[0] == "-") + text[2:], level=SUM)

    def _write_neg(self, expr: Expr, wanted: Shape | None) -> Term:
        (inner,) = self._alike(expr, expr.args, wanted)
        return inner._replace(text=f"-{inner.within(PRODUCT)}", level=SUM)

    def _factor(self, expr: Expr, wanted: Shape | None = None) -> Term:
        """One whose sign the paper may take for granted."""
        found = self.term(expr, wanted)
        if found.shape is NUMBER and expr.op in ("symbol", "call", "opaque"):
            name = found.text.partition("(")[0]
            variable = next((each for each in self.account.atoms if each.name == name), None)
            if variable and not variable.is_random and variable.shape is NUMBER:
                words = set(re.findall(r"[\w']+", found.text))
                is_bound = any(each.variable.text in words for each in self.bindings)
                self.account.factors[name if is_bound else found.text] = variable
        return found

    def _write_mul(self, expr: Expr, _: Shape | None) -> Term:
        numbers: list[Term] = []
        arrays: list[Term] = []
        for each in expr.args:
            is_array = is_zero(each) and each.op == "symbol"
            factor = self._factor(each, VECTOR if is_array else None)
            while factor.shape is not NUMBER and arrays:
                if (arrays[-1].shape, factor.shape) == (VECTOR, ROW):
                    break  # the row may yet meet a vector
                factor = self._times(expr, arrays.pop(), factor)
            (numbers if factor.shape is NUMBER else arrays).append(factor)
        if len(arrays) == 2:
            arrays = [self._times(expr, *arrays)]
        if len(arrays) > 1 or any(each.shape is EVENT for each in arrays):
            raise Clash(expr)
        first, *rest = *numbers, *arrays
        text = "*".join([first.within(PRODUCT), *(each.within(POWER) for each in rest)])
        return (arrays or numbers)[0]._replace(text=text, level=PRODUCT) if rest else first

    def _times(self, expr: Expr, left: Term, right: Term) -> Term:
        """A row is written as its vector."""
        shapes = left.shape, right.shape
        if shapes == (VECTOR, ROW):
            sizes = (*left.dimensions, *right.dimensions)
            return Term(f"outer({left.text}, {right.text})", ATOM, MATRIX, sizes)
        self.variables.unify(left.dimensions[-1:], right.dimensions[:1])
        if shapes == (ROW, VECTOR) or (shapes == (VECTOR, VECTOR) and expr.name == r"\cdot"):
            moved = self.rows.get(left.text)
            if moved:  # `x^T A y` is best written with `A y`
                return self._times(expr, moved[0], self._times(expr, moved[1], right))
            return Term(f"dot({left.text}, {right.text})")
        sizes = (*left.dimensions[:-1], *right.dimensions[1:])
        if shapes == (ROW, MATRIX):
            text = f"transpose({right.text})*{left.within(POWER)}"
            self.rows[text] = left, right
            return Term(text, PRODUCT, ROW, sizes)
        if left.shape is not MATRIX or right.shape not in (MATRIX, VECTOR):
            raise Clash(expr)
        return Term(f"{left.within(PRODUCT)}*{right.within(POWER)}", PRODUCT, right.shape, sizes)

    def _write_div(self, expr: Expr, wanted: Shape | None) -> Term:
        above, below = self._factor(expr.args[0], wanted), self._factor(expr.args[1], NUMBER)
        for each in expr.args[1].args if expr.args[1].op == "add" else ():
            self._factor(each.args[0] if each.op == "neg" and each.args[0].op == "mul" else each)
        if below.shape is not NUMBER or above.shape is EVENT:
            raise Clash(expr)
        return above._replace(text=f"{above.within(PRODUCT)}/{below.within(POWER)}", level=PRODUCT)

    def _write_power(self, expr: Expr, wanted: Shape | None) -> Term:
        base, exponent = expr.args
        if wanted is EVENT and exponent.name in ("c", "C"):
            return self._write_not(expr, wanted)
        is_even = (
            exponent.op == "number" and exponent.name[-1] in "02468" and "." not in exponent.name
        )
        left = self.term(base, wanted) if is_even else self._factor(base, wanted)
        right = self._factor(exponent, NUMBER)
        if right.shape is not NUMBER or left.shape not in (NUMBER, MATRIX):
            raise Clash(expr)
        if left.shape is MATRIX:
            self.variables.unify(left.dimensions, left.dimensions[::-1])
            if right.text == "-1":
                return left._replace(text=f"inverse({left.text})", level=ATOM)
            if right.text in ("1/2", "-1/2", "(-1)/2") and not self.bindings_in(base):
                root = self.term(root_of(base), MATRIX)
                self.variables.unify(root.dimensions, left.dimensions)
                return root if right.text == "1/2" else root._replace(text=f"inverse({root.text})")
            if right.level < ATOM and exponent.op != "add":
                raise Clash(expr)
        elif exponent.op == "div" and not exponent.args[1].name.endswith(tuple("02468")):
            self.account.narrowed.add("power")  # some give `(-8)^{1/3}` a value
        return left._replace(text=f"{left.within(ATOM)}^{right.within(ATOM)}", level=POWER)

    def _write_transpose(self, expr: Expr, wanted: Shape | None) -> Term:
        inner = self.term(expr.args[0], wanted and TRANSPOSED[wanted])
        if inner.shape is MATRIX:
            return Term(f"transpose({inner.text})", ATOM, MATRIX, inner.dimensions[::-1])
        if inner.shape in (NUMBER, EVENT):
            raise Clash(expr)
        return inner._replace(shape=TRANSPOSED[inner.shape])

    def _write_dot(self, expr: Expr, _: Shape | None) -> Term:
        left, right = self._alike(expr, expr.args, VECTOR)
        if left.shape is MATRIX:
            return Term(f"trace(transpose({left.text})*{right.within(POWER)})")
        if left.shape is NUMBER:
            raise Clash(expr)
        return Term(f"dot({left.text}, {right.text})")

    def _write_norm(self, expr: Expr, _: Shape | None) -> Term:
        inner = self.term(expr.args[0], VECTOR)
        if inner.shape in (VECTOR, ROW) and expr.name in _NORMS:
            if not expr.name and self.habits.has_other_norms:
                self.guess("a norm with no subscript is the Euclidean one")
            return Term(f"norm({inner.text}{_NORMS[expr.name]})")
        if (
            inner.shape is VECTOR
            and expr.args[1:]
            and self.plan.shapes.visit(expr.args[1]) is MATRIX
        ):
            product = Expr("mul", (expr.args[1], expr.args[0]))
            return Term(f"sqrt({self.term(Expr('dot', (expr.args[0], product))).text})")
        if inner.shape is MATRIX and "F" in expr.name and len(inner.text) < _LONGEST_REPEATED:
            return Term(f"sqrt(trace(transpose({inner.text})*{inner.within(POWER)}))")
        if inner.shape is EVENT:
            raise Clash(expr)
        if inner.shape is NUMBER and expr.name in _NORMS:
            return Term(f"abs({inner.text})")
        args = [inner._replace(shape=VECTOR) if inner.shape is ROW else inner]
        args += map(self.argument, expr.args[1:])
        self.account.opaque[rf"\|\cdot\|_{{{expr.name}}}"] = None
        return self.applied(("norm", expr.name), rf"\|{expr.name}", NUMBER, args, "[0, oo)")[0]

    def _write_function(self, expr: Expr, wanted: Shape | None) -> Term:
        name, first = expr.name, expr.args[0]
        if name == "abs" and self._is_a_set(first):
            return binders.size_of(self, first)
        if name == "trace":
            inner = self.term(first, MATRIX)
            self.variables.unify(inner.dimensions, inner.dimensions[::-1])
            if inner.shape in (MATRIX, NUMBER):
                return Term(f"trace({inner.text})") if inner.dimensions else inner
        terms = [self._factor(a) if name == "sqrt" else self.term(a) for a in expr.args]
        if any(each.shape is not NUMBER for each in terms):
            if any(each.shape in (ROW, EVENT) for each in terms):
                raise Clash(expr)
            self.account.opaque[name] = None
            shape = NUMBER if name == "abs" else terms[0].shape
            return self.applied(("of arrays", name), name, shape, terms)[0]
        texts = ", ".join(each.text for each in terms)
        if name == "log" and self.habits.has_other_logarithms:
            self.guess(r"`\log` is natural, as `\ln` always is")
        if name == "factorial" and not all(
            each.op in ("number", "neg", "add") for each in first.parts
        ):
            self.account.narrowed.add("factorial")
        if name == "root":
            return self._root(expr, *terms)
        if name == "pow":
            return Term("^".join(each.within(ATOM) for each in terms), POWER)
        if name == "tan" and len(texts) > _LONGEST_REPEATED:
            raise Clash(expr)
        if name == "tan":
            return Term(f"sin({texts})/cos({texts})", PRODUCT)
        return Term(f"{'ln' if name == 'log' else name}({texts})")

    def _is_a_set(self, expr: Expr) -> bool:
        if expr.op != "symbol" or self.bindings_in(expr) or self.comments.declaration(expr):
            return False
        is_summed = any(f"{expr.key})" in each and r"\in" in each for each in self.plan.domains)
        return is_summed or expr.name.startswith(r"\mathcal")

    def _root(self, expr: Expr, index: Term, radicand: Term) -> Term:
        power = f"^(1/{index.within(POWER)})"
        if not index.text.isdigit():
            self.account.narrowed.add("power")
        elif index.text[-1] in "13579" and len(radicand.text) < _LONGEST_REPEATED:
            text = radicand.within(ATOM)
            return Term(f"(if {radicand.text} >= 0 then {text}{power} else -(-{text}){power})")
        return Term(radicand.within(ATOM) + power, POWER)

    def _write_call(self, expr: Expr, wanted: Shape | None) -> Term:
        if expr.name == "infix" and wanted is EVENT and expr.letter in _OF_EVENTS:
            left, right = map(self.formula, expr.args[1:])
            return Term(f"({left}) {_OF_EVENTS[expr.letter]} ({right})", SUM, EVENT)
        if expr.name == "infix":
            self.account.opaque[expr.letter] = None
        if "KL" in expr.args[0].key.replace("(),symbol:", "") and len(expr.args) == 3:
            laws = [self.plan.known(each.letter).note.law or each for each in expr.args[1:]]
            if all(map(is_normal, laws)):
                return Term(
                    f"KL({', '.join(properties.normal(self, *each.args[1:]) for each in laws)})"
                )
            self.account.opaque[expr.letter] = None
            args = list(map(self.argument, expr.args[1:]))
            return self.applied("KL", "KL", NUMBER, args, "[0, oo)")[0]
        return self.atom(expr, list(map(self.argument, expr.args[1:])))

    def _write_gradient(self, expr: Expr, _: Shape | None) -> Term:
        symbol, point = expr.args[0], self.argument(expr.args[1])
        if symbol.letter in self.plan.analysed:
            function, domain = binders.function_of(self, symbol)
            if domain.shape is point.shape:
                self.variables.unify(domain.dimensions, point.dimensions)
                return point._replace(text=f"grad({function}, {point.text})", level=ATOM)
        head = Expr("symbol", symbol.args, rf"\nabla {symbol.name}", symbol.nodes)
        call = Expr("call", (head, expr.args[1]), "", expr.nodes)
        own = self.binding_of(symbol.name)
        self.plan.shapes.known[f"{call.letter}(1)"] = point.shape
        if f"{symbol.letter}(1)" in self.plan.random:
            self.plan.random.add(f"{call.letter}(1)")
        if symbol.letter in self.plan.varying:
            self.plan.varying.add(head.letter)
        if own:
            raise Clash(expr)
        self.account.opaque[head.name] = None
        found = self.atom(call, [point], is_computed=False)
        self.variables.unify(found.dimensions, point.dimensions)
        return found

    def _choice(self, expr: Expr, wanted: Shape | None) -> Term:
        if expr.op == "indicator":
            return Term(f"ind({self.formula(expr.args[0])})")
        *values, last = self._alike(expr, [*expr.args[1::2], expr.args[-1]], wanted)
        tests = map(self.formula, expr.args[:-1:2])
        text = "".join(f"if {a} then {b.text} else " for a, b in zip(tests, values, strict=True))
        return last._replace(text=f"({text}{last.text})", level=ATOM)
