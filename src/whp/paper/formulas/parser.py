"""The grammar of formulas and terms."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from whp.paper.formulas import letters, operators, unknowns
from whp.paper.formulas.cursor import Cursor, Setting, Unreadable
from whp.paper.formulas.groups import MID, grouped, split
from whp.paper.formulas.names import head_of
from whp.paper.formulas.tree import Expr, conjunction, number
from whp.syntax.tex.nodes import (
    CASES,
    EULER,
    GROUP,
    LINE_BREAK,
    MATRIX,
    MAX_NESTING,
    TEXT,
    Node,
    spelling,
    too_deep,
)
from whp.syntax.tex.symbols import BRACKETS, CLOSERS, PRODUCTS, RELATIONS, SIGNS, commands
from whp.syntax.tex.tokens import is_digit
from whp.syntax.tokens import MAX_DIGITS

LINKS = {
    **RELATIONS,
    **{
        name: name
        for name in commands(
            "preceq succeq prec succ approx lesssim gtrsim asymp simeq propto ll gg sim cong equiv"
            " in notin subset subseteq supset supseteq to mapsto perp lessapprox"
        )
    },
    ":=": ":=",
    "=:": "=:",
}
_RELATION_NAMES = frozenset(LINKS.values())
_CONNECTIVES = (
    ("iff", (r"\iff",)),
    ("implies", (r"\implies", "==>")),
    ("or", (r"\lor", "or")),
    ("and", (r"\land", "and")),
)
_OTHER_OPERATORS = commands("odot circ otimes oplus cap cup setminus land lor bullet backslash")
_ENDS_A_PRODUCT = frozenset(
    ("", *SIGNS, *PRODUCTS, "/", *CLOSERS, *LINKS, *_OTHER_OPERATORS, *",;:^_'!&", MID, r"\pm")
)
_ENCLOSING = {"| |": "abs", r"\lfloor \rfloor": "floor", r"\lceil \rceil": "ceil"}
_PLAIN = ("( )", "[ ]", r"\{ \}", "{ }")
_BOUNDED = re.compile(r"(\\[A-Za-z]+|(?<![A-Za-z])[A-Za-z]) ?(?=[<>=]|\\[lg]e|\\in\b)")
_TRANSPOSES = (r"\top", r"\mathrm{T}", r"\mathsf{T}", r"\mathrm{t}", r"\mathbf{T}", r"\mathtt{T}")


def read(nodes: Sequence[Node], setting: Setting) -> Expr:
    """Of a grouped row that is not empty. Raises `Unreadable`, or `InputError` if too large."""
    try:
        return _Parser(nodes, setting, 0).whole()
    except RecursionError:  # a row of operators nests with no brackets
        raise too_deep(nodes[0].token) from None


def opaque(nodes: Sequence[Node]) -> Expr:
    name = spelling(nodes)
    name = f"{{{name}}}" if name in _RELATION_NAMES else name  # so that it passes for no relation
    return Expr("opaque", list(dict.fromkeys(_symbols(nodes))), name, nodes)


def _symbols(nodes: Sequence[Node]) -> Iterator[Expr]:
    for at, node in enumerate(nodes):
        if head := head_of(node):
            yield Expr("symbol", (), head[0], (node,))
            yield from _symbols(head[1])
            if at + 1 < len(nodes) and nodes[at + 1].text == "_":
                yield Expr("symbol", (number(0),), head[0], (node,))
        else:
            for argument in node.args:
                yield from _symbols(argument)


class _Parser(Cursor):
    def opaque(self, nodes: Sequence[Node]) -> Expr:
        return opaque(nodes)

    def inner(self, nodes: Sequence[Node]) -> Expr:
        try:
            return self._part(grouped(nodes))
        except Unreadable:
            if self.setting.in_comment:
                raise
            return opaque(nodes)

    def _part(self, nodes: Sequence[Node]) -> Expr:
        if not nodes:
            raise Unreadable(self.nodes[0], "has an empty part")
        if self.depth > 2 * MAX_NESTING:
            raise too_deep(nodes[0].token)
        outer, self.setting.summed = self.setting.summed, []
        try:
            return self.bounded(_Parser(nodes, self.setting, self.depth + 1).whole())
        finally:
            self.setting.summed = outer

    def whole(self) -> Expr:
        nodes = self.nodes
        texts = {node.text for node in nodes}
        if len(nodes) == 1 and nodes[0].text in (r"\cdot", r"\dots"):
            return Expr("hole" if nodes[0].text == r"\cdot" else "dots", nodes=nodes)
        if "," in texts:
            return Expr("list", list(map(self._part, split(nodes, ",")[0])), "", nodes)
        if TEXT in texts:
            words = (n._replace(text=n.words.strip()) if _is_connective(n) else n for n in nodes)
            nodes = list(words)
            texts = {node.text for node in nodes}
        may_claim = not texts.isdisjoint(LINKS) or self.setting.in_comment
        if may_claim and (formula := self._formula(nodes, texts)) is not None:
            return formula
        found = self._sum()
        if self.peek():
            raise Unreadable(self.nodes[self.at])
        return found

    def _formula(self, nodes: Sequence[Node], texts: set[str]) -> Expr | None:
        for op, words in _CONNECTIVES:
            if not texts.isdisjoint(words):
                parts = split(nodes, *words)[0]
                if op in ("iff", "implies") or all(map(_is_claim, parts)):
                    return Expr(op, list(map(self._part, parts)), "", nodes)
        if nodes[0].text == "not":
            return Expr("not", [self._part(nodes[1:])], "", nodes)
        rows, marks = split(nodes, *texts.intersection(LINKS))
        if not marks:
            return None
        if ":" in texts and marks[0].text == r"\to" and len(rows) == 2:  # as in `f : A \to B`
            (name, *domain), _ = split(rows[0], ":")
            if not domain:
                raise Unreadable(marks[0])
            args = [self._part(name), self.inner(domain[0]), self.inner(rows[1])]
            return Expr("signature", args, "", nodes)
        sides = list(map(self._part, rows))
        pairs = zip(marks, sides, sides[1:], rows, rows[1:], strict=False)
        return conjunction(
            [Expr("relation", (a, b), LINKS[m.text], (*x, m, *y)) for m, a, b, x, y in pairs]
        )

    def _sum(self) -> Expr:
        start, terms = self.at, [self.term()]
        while self.peek() in SIGNS:
            terms.append(self.term())
        if self.peek() in (r"\pm", r"\mp") or (self.peek() == MID and self.peek(1) == "_"):
            op, self.at = "order" if self.peek() != MID else "", len(self.nodes)
            whole = opaque(self.nodes[start:])
            return self.made(start, op, [whole]) if op else whole
        if any(each.op == "dots" for each in terms):
            return operators.continued(self, start, "sum", terms)
        return self.made(start, "add", terms) if terms[1:] else terms[0]

    def term(self) -> Expr:
        start, signs = self.at, 0
        while self.peek() in SIGNS:
            signs += self.take().text == "-"
        if signs and self.peek() == r"\underbrace":
            held = grouped(self.nodes[self.at].args[0])
            if any(node.text in SIGNS for node in held[1:]):
                self.setting.guess(self.nodes[start : self.at + 1], "is subtracted as a whole")
        found = self._product()
        while self.peek() in _OTHER_OPERATORS:
            sign = self.take()
            head = Expr("symbol", (), sign.text, (sign,))
            found = self.made(start, "call", (head, found, self._product()), "infix")
        return self.made(start, "neg", (found,)) if signs % 2 else found

    def starts_factor(self) -> bool:
        text = self.peek()
        return is_digit(self.peek(1)) if text == "." else text not in _ENDS_A_PRODUCT

    def _product(self) -> Expr:
        start, factors, name = self.at, [self.factor()], ""
        while (text := self.peek()) in PRODUCTS or text == "/" or self.starts_factor():
            if operators.starts_anew(self, int(text in PRODUCTS or text == "/")):
                break
            if text == "/":
                above = factors[0] if len(factors) == 1 else self.made(start, "mul", factors, name)
                self.take()
                factors = [self.made(start, "div", (above, self._divisor(start)))]
                continue
            if text in PRODUCTS:
                name = self.take().text
            else:
                self._check_juxtaposed(factors[-1])
            factors.append(self.term() if self.peek() in SIGNS else self.factor())
        if factors[1:] and any(each.op == "dots" for each in factors):
            return operators.continued(self, start, "prod", factors)
        return self.made(start, "mul", factors, name) if factors[1:] else factors[0]

    def _divisor(self, start: int) -> Expr:
        first, factors = self.at, [self.term() if self.peek() in SIGNS else self.factor()]
        while self.starts_factor() and self.peek() not in (GROUP, r"\sum"):
            factors.append(self.factor())
        if factors[1:] or self.starts_factor():
            where = "below" if factors[1:] else "above"
            seen = self.nodes[start : self.at + self.starts_factor()]
            self.setting.guess(seen, f"has its last factor {where} the bar")
        return self.made(first, "mul", factors) if factors[1:] else factors[0]

    def _check_juxtaposed(self, before: Expr) -> None:
        node = self.nodes[self.at]
        seen = (*before.nodes, node)
        if node.gap == LINE_BREAK:
            self.setting.guess(seen, "is a product, though a line ends in it")
        elif node.text == r"\frac" and before.op == "number":
            if all(is_digit(each.text) for argument in node.args for each in argument):
                self.setting.guess(seen, "is a product, and no mixed number")
        elif is_digit(node.text) or node.text == ".":
            last = self.nodes[self.at - 1]
            if is_digit(last.text) or (last.args and not node.spaced and last.text != GROUP):
                self.setting.guess(seen, "is a product of two numbers")
        elif node.text == r"\underbrace" and node.args[0] and node.args[0][0].text in SIGNS:
            raise Unreadable(node, "may be a term or a factor")
        elif node.words == "| |" and node.args[0] and node.args[0][0].text in SIGNS:
            self.setting.guess(seen, "has its bars paired from the left")
        elif (
            node.words == "( )"
            and node.gap > 4
            and re.fullmatch(r"[\w.*]+", spelling(node.args[0]))
        ):
            self.setting.guess(seen, "ends in a factor, and no label")
        elif node.words == "| |" and self._has_other_pairs():
            self.setting.guess(seen, "has its bars paired from the left")
        elif before in self.setting.unknowns.names and node.words == "( )":
            self.setting.guess(seen, "is a product, and no call")
        elif before.op == "symbol" and letters.may_act_on(self, before, node):
            self.setting.guess(seen, "is a product")

    def _has_other_pairs(self) -> bool:
        """Of the bars that come next, as in `|a|b|c|`."""
        at = self.at - 1
        while at > 0 and self.nodes[at].words != "| |" and self.at - at < 8:
            at -= 1
        between, ends = self.nodes[at + 1 : self.at], (self.nodes[at], self.nodes[self.at])
        is_term = bool(between) and not {between[0].text, between[-1].text} & _ENDS_A_PRODUCT
        return is_term and all(x.words == "| |" and x.token.text == "|" for x in ends)

    def factor(self) -> Expr:
        start = self.at
        found = self._unknown() or operators.read(self) or letters.read(self) or self._atom()
        while (text := self.peek()) in ("^", "_", "'", "!"):
            script = self.take()
            if text == "!" and self.peek() != "!":
                found = self.made(start, "function", (found,), "factorial")
            elif text == "^" and found.op != "power":
                found = self._raised(start, found, script.args[0])
            elif text == "^" and spelling(script.args[0]) in _TRANSPOSES:
                found = self.made(start, "transpose", (found,))
            elif text == "_" and spelling(script.args[0]) == "+":
                found = self.made(start, "function", (found, number(0)), "max")
            elif text == "_":
                head = Expr("symbol", (), r"\text{item}", (script,))
                found = self.made(
                    start, "call", (head, found, *letters.indices(self, script.args[0]))
                )
            else:
                while text == "!" and self.peek() == "!":
                    self.take()
                found = opaque(self.nodes[start : self.at])
        return found

    def _unknown(self) -> Expr | None:
        start, known = self.at, self.setting.unknowns
        if not self.peek() or not (patterns := known.at(self.nodes, start)):
            return None
        self.at += len(patterns[0].nodes)
        own, rest = self.nodes[start : self.at], self.nodes[self.at : self.at + unknowns.FARTHEST]
        if unknowns.may_go_on(own, rest, self.starts_factor()):
            self.setting.guess([*own, *rest[:2]], "does not end where an unknown does")
            self.at = start
            return None
        known.families[found := opaque(own)] = patterns
        return found

    def _raised(self, start: int, base: Expr, script: Sequence[Node]) -> Expr:
        text = spelling(script)
        if text in _TRANSPOSES or (text == "T" and letters.may_be_transposed(self, base)):
            return self.made(start, "transpose", (base,))
        if (
            text in (r"-\top", "-T")
            and base.op == "symbol"
            and letters.may_be_transposed(self, base)
        ):
            return self.made(start, "transpose", (Expr("power", (base, Expr("neg", [number(1)]))),))
        if text in (r"\mathsf{c}", r"\mathrm{c}", r"\mathrm{C}", r"\complement"):
            return self.made(start, "not", (base,))
        if base.nodes and base.nodes[0].text == r"\frac" and len(base.nodes) == 1:
            self.setting.guess(self.nodes[start : self.at], "is a power of the whole fraction")
        power = self.inner(script)
        if power.op == "opaque" and not power.args:
            return opaque(self.nodes[start : self.at])
        if base.op == "constant" and base.name == "e":
            return self.made(start, "function", (power,), "exp")
        return self.made(start, "power", (base, power))

    def _atom(self) -> Expr:
        start, node = self.at, self.take()
        text = node.text
        if is_digit(text) or (text == "." and is_digit(self.peek())):
            return self._number(start)
        if text == GROUP:
            return self._group(start, node)
        if text in (EULER, r"\infty"):
            return self.made(start, "constant", (), "e" if text == EULER else "oo")
        if text == TEXT:
            return opaque([node])
        if text == r"\dots":
            return self.made(start, "dots")
        if text == CASES:
            return self._cases(start, node)
        if text == r"\frac" and letters.is_derivative(self, node):
            if len(node.args[0]) <= 2 and head_of(node.args[0][-1]) in (None, ("d", ())):
                self.term()
            return opaque(self.nodes[start : self.at])
        if text in (r"\frac", r"\binom", r"\sqrt", r"\underbrace", r"\boxed"):
            args = list(map(self.inner, node.args))
            if text == r"\frac":
                return self.made(start, "div", args)
            if text in (r"\underbrace", r"\boxed"):
                self.setting.labelled += _BOUNDED.findall(node.words)
                return Expr(args[0].op, args[0].args, args[0].name, (node,))
            name = "binomial" if text == r"\binom" else "root" if args[1:] else "sqrt"
            return self.made(start, "function", args, name)
        if text.startswith("\\") and text[1:2].isalpha() and text not in _ENDS_A_PRODUCT:
            if text in BRACKETS or self.setting.in_comment:
                raise Unreadable(node, "is never closed, or is a command that whp does not know")
            while self.starts_factor() and text not in (r"\emptyset", r"\varnothing", MATRIX):
                self.take()  # an unknown command may act on all of the product
                self.script("_"), self.script("^")
            return opaque(self.nodes[start : self.at])
        raise Unreadable(node)

    def _number(self, start: int) -> Expr:
        while is_digit(text := self.peek()) or (text == "." and is_digit(self.peek(1))):
            three = all(is_digit(self.peek(at)) for at in range(3)) and not is_digit(self.peek(3))
            if self.nodes[self.at].gap and not three:
                break
            self.take()
        text = "".join(node.text for node in self.nodes[start : self.at])
        if len(text) > MAX_DIGITS:
            raise Unreadable(self.nodes[start], f"starts a number of over {MAX_DIGITS} digits")
        if not re.fullmatch(r"\d*\.?\d+", text):
            raise Unreadable(self.nodes[start], "is not a number that whp can read")
        if re.fullmatch(r"0\d\d", text):  # as in `\max(1,000)`
            self.setting.guess(self.nodes[start : self.at], "is a number of its own")
        rest = self.nodes[self.at : self.at + 2 + (self.peek(1) in SIGNS)]
        may_be_a_power = self.peek() == "e" and re.match(r"e[-+]?\d", spelling(rest))
        is_usual = text == "1" or is_digit(self.peek(1)) or self.peek(2) == "0"
        if may_be_a_power and is_usual and not any(node.spaced for node in rest):
            self.setting.guess(self.nodes[start : self.at + 3], "is a multiple of `e`")
        return self.made(start, "number", (), "0" * (text[0] == ".") + text)

    def _group(self, start: int, node: Node) -> Expr:
        pair, held = node.words, node.args[0]
        if not held:
            raise Unreadable(node, "is empty")
        inner = self.inner(held)
        if pair == r"\| \|":
            below = self.script("_")
            name = spelling(below)
            is_named = bool(re.fullmatch(r"|\d|\\infty|F|\\.*\{(F|op)\}|op|\*", name))
            args = (inner,) if is_named else (inner, self.inner(below))
            return self.made(start, "norm", args, name if is_named else "weighted")
        if pair in _ENCLOSING:
            return self.made(start, "function", (inner,), _ENCLOSING[pair])
        if pair == r"\langle \rangle":
            if inner.op == "list" and len(inner.args) == 2 and self.peek() != "_":
                return self.made(start, "dot", inner.args)
            self.script("_")
            return opaque(self.nodes[start : self.at])
        if inner.op == "list" and not inner.name:
            return self.made(start, "list", inner.args, pair)
        if pair not in _PLAIN or (inner.op == "opaque" and inner.nodes is held):
            return opaque([node])
        if pair == "{ }":
            self.setting.guess(held, "is in brackets, though its braces do not print")
        elif pair != "( )" and (inner.op == "number" or inner.is_name):
            return self.made(start, "list", (inner,), pair)
        return Expr(inner.op, inner.args, inner.name, (node,))

    def _cases(self, start: int, node: Node) -> Expr:
        args: list[Expr] = []
        for row in filter(None, split(grouped(node.args[0]), r"\\")[0]):
            value, *rest = (_without_words(each) for each in split(row, "&")[0])
            condition = [each for part in rest for each in part]
            if not value or len(args) % 2:
                return opaque([node])
            args += [self.inner(condition), self.inner(value)] if condition else [self.inner(value)]
        if len(args) % 2 == 0 and args:  # the last condition is taken to cover the rest
            self.setting.guess([node], "covers every case")
            del args[-2]
        return self.made(start, "cases", args) if args[1:] else opaque([node])


def _without_words(nodes: Sequence[Node]) -> list[Node]:
    """Of a cell of `cases`."""
    words = r"\W*(if|for|when|otherwise|else|o\.?/?w)\W*"
    kept = [n for n in nodes if n.text != TEXT or not re.fullmatch(words, n.words)]
    return kept[:-1] if kept and kept[-1].text in ".,;" else kept


def _is_connective(node: Node) -> bool:
    return node.text == TEXT and node.words.strip() in ("and", "or")


def _is_claim(nodes: Sequence[Node]) -> bool:
    return any(
        node.text in LINKS or (node.words == "( )" and len(nodes) <= 2 and _is_claim(node.args[0]))
        for node in nodes
    )
