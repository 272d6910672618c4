"""Writes exported proofs from the notation of the format's page, with the help of neither checker.

A term is text, such as `(le x 1)`. An inference is a tuple of its rule, premises and arguments,
and a certificate is a list.
"""

import json
import re
from fractions import Fraction

from whp.recheck.reading import check

VARIABLES = {
    **dict.fromkeys(["a", "b", "k", "n", "u", "v", "x", "y", "z"], "real"),
    **dict.fromkeys(["p", "q", "r"], "bool"),
    **dict.fromkeys(["f", "g"], "(fn real real)"),
    **dict.fromkeys(["P", "Q"], "(dist X)"),
    "R": "(fn real (fn real bool))",
    "S": "(seq X)",
    "U": "(fn X bool)",
    "M": "(dist (dist X))",
}
TRUTH = ("certify", "(true)", ["clash", "(false)"])


def parse(text):
    stack = [[]]
    for word in re.findall(r"[()]|[^\s()]+", text):
        if word == "(":
            stack.append([])
        else:
            item = stack.pop() if word == ")" else word
            stack[-1].append(item)
    [[tree]] = stack
    return tree


def rational(number):
    number = Fraction(number)
    return f"{number.numerator:x}/{number.denominator:x}".removesuffix("/1")


class Log:
    def __init__(self):
        self.tables = {"sorts": [], "terms": [], "certificates": [], "inferences": []}
        self.places = {}

    def row(self, table, *row):
        key = table, json.dumps(row)
        if key not in self.places:
            self.places[key] = len(self.tables[table])
            self.tables[table].append(list(row))
        return self.places[key]

    def sort(self, tree):
        if isinstance(tree, list):
            return self.row("sorts", tree[0], *map(self.sort, tree[1:]))
        return self.row("sorts", *([tree] if tree in ("real", "bool") else ["space", tree]))

    def term(self, text):
        return self._term(parse(text), [])

    def _term(self, tree, around):
        match tree:
            case str() if tree in (names := [name for name, _ in around]):
                return self.row("terms", "bound", around[names.index(tree)][1], names.index(tree))
            case str() if tree in VARIABLES:
                return self.row("terms", "var", self.sort(parse(VARIABLES[tree])), tree)
            case str():
                return self.row("terms", "num", rational(tree))
            case ["var", sort, name]:
                return self.row("terms", "var", self.sort(sort), name)
            case ["bound", sort, index]:
                return self.row("terms", "bound", self.sort(sort), int(index))
            case ["empty", sort]:
                return self.row("terms", "empty", self.sort(sort))
            case ["fun" | "scope" as binder, name, sort, body]:
                body = self._term(body, [(name, self.sort(sort)), *around])
                return self.row("terms", binder, self.sort(sort), body)
            case ["forall", str(name), sort, body]:
                return self._term(["forall", ["scope", name, sort, body]], around)
            case ["exists", name, sort, body]:
                return self._term(["not", ["forall", name, sort, ["not", body]]], around)
            case ["nat", x]:
                return self._term(["and", ["whole", x], ["le", "0", x]], around)
            case [head, *args] if head in VARIABLES or head in dict(around):
                for arg in args:
                    head = ["apply", head, arg]
                return self._term(head, around)
        return self.row("terms", tree[0], *[self._term(arg, around) for arg in tree[1:]])

    def certificate(self, certificate):
        match certificate:
            case ["combine", products, multiples]:
                products = [
                    [rational(weight), square and self.term(square), *map(self.term, gaps)]
                    for weight, square, *gaps in products
                ]
                row = [products, [list(map(self.term, pair)) for pair in multiples]]
            case ["ball", formula, bits, *box]:
                box = [[self.term(t), rational(low), rational(high)] for t, low, high in box]
                row = [self.term(formula), bits, *box]
            case [_, formula, *branches]:
                row = [self.term(formula), *map(self.certificate, branches)]
        return self.row("certificates", certificate[0], *row)

    def inference(self, inference):
        rule, *items = inference
        premises = [self.inference(item) for item in items if isinstance(item, tuple)]
        items = [item for item in items if not isinstance(item, tuple)]
        names = {"axiom": 1, "trust": 1, "lemma": 2}.get(rule, 0)
        if rule == "instantiate":
            arguments = [[self.sort(parse(sort)) for sort in pair] for pair in items]
        else:
            arguments = items[:names] + [
                self.certificate(item) if isinstance(item, list) else self.term(item)
                for item in items[names:]
            ]
        return self.row("inferences", rule, premises, *arguments)

    def theorem(self, claim="(true)", proof=TRUTH, premises=(), conditions=(), **keys):
        rows = [[kind, *map(self.term, terms)] for kind, *terms in premises]
        claims = [
            {"formula": self.term(formula), "premises": len(rows), "proof": self.inference(its)}
            for formula, its in [(claim, proof), *conditions]
        ]
        return {
            "name": "t",
            "target": True,
            **self.tables,
            "premises": rows,
            "claims": claims,
        } | keys


def theorem(*arguments, **keys):
    return Log().theorem(*arguments, **keys)


def deriving(inference):
    """A theorem that claims only `true`, but whose log has this inference too."""
    log = Log()
    log.inference(inference)
    return log.theorem()


def let(name, guard="(true)"):
    return ("let", name, guard)


def stating(formula, proof):
    """The proof again. It is refused unless it is of this formula, or of one alike."""
    return ("apply", ("discharge", ("assume", formula), formula), proof)


def exported(*theorems):
    return json.dumps({"format": "whp proof", "version": 1, "theorems": theorems}).encode()


def recheck(*theorems):
    return check(exported(*theorems))
