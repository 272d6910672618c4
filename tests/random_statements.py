"""Random inequalities as text, and a reading of it by mpmath that shares no code with whp."""

import ast
import operator
from dataclasses import dataclass, replace
from random import Random

from mpmath import mp, mpf

TYPES = {
    "real": lambda x: True,
    "(0, oo)": lambda x: x > 0,
    "[0, oo)": lambda x: x >= 0,
    "[1, oo)": lambda x: x >= 1,
    "(0, 1)": lambda x: 0 < x < 1,
    "[0, 1]": lambda x: 0 <= x <= 1,
    "nat": lambda x: x >= 0 and x == mp.floor(x),
}
FORMS = [
    *("({} + {})", "({} - {})", "({}*{})", "({}/{})", "min({}, {})", "max({}, {})", "({} + {})"),
    *("({})^2", "({})^3", "exp({})", "ln({})", "sqrt({})", "abs({})", "floor({})", "ceil({})"),
    *("(-{})", "({})^({})", "({})^(1/3)", "ln(1 + {})", "cosh({})"),
]
# Each holds under some conditions, so that what is made from it is near the edge of truth.
LAWS = [
    *("1 + {a} <= exp({a})", "ln({a}) <= {a} - 1", "2*{a}*{b} <= ({a})^2 + ({b})^2"),
    *("sqrt({a} + {b}) <= sqrt({a}) + sqrt({b})", "abs({a} + {b}) <= abs({a}) + abs({b})"),
    *("ln({a}*{b}) = ln({a}) + ln({b})", "sqrt(({a})^2) = {a}", "{a}*{b} <= {a}", "{a}/{a} = 1"),
    *("(({a})^2)^({b}) = ({a})^(2*{b})", "floor({a}) <= ceil({a})", "{a} <= {a} + {b}"),
    *("min({a}, {b}) <= ({a} + {b})/2", "exp(ln({a})) = {a}", "1/({a} + {b}) <= 1/{a}"),
    *("{a} <= {b}", "({a})^2 <= ({b})^2", "2*sqrt({a}*{b}) <= {a} + {b}", "{a} <= ({a})^2"),
]
VALUES = ["0", "1", "2", "3", "7", "-1", "-2", "0.5", "-0.5", "0.25", "0.75", "1.5", "40", "1e-9"]
DIGITS = 60
POINTS = 60


@dataclass(frozen=True)
class Statement:
    types: dict
    assumptions: tuple
    claim: str

    @property
    def text(self):
        declared = ", ".join(f"{name} : {kind}" for name, kind in self.types.items())
        return (
            f"let {declared} {''.join(f'assume {a} ' for a in self.assumptions)}show {self.claim}"
        )


def random_term(rng, depth):
    if depth <= 0:
        return rng.choice(["x", "y", "x", "y", "x", "1", "2", "(1/2)"])
    parts = (random_term(rng, depth - rng.randint(1, 2)) for _ in range(2))
    return f"({rng.choice(FORMS).format(*parts)})"


def random_statement(rng, depth=1):
    a, b = (random_term(rng, rng.randint(0, depth)) for _ in range(2))
    claim = rng.choice(LAWS).format(a=a, b=b)
    claim = claim.replace("<=", rng.choice(["<=", "<=", "<=", "<", ">="]))
    relation = rng.choice(["<=", "<", ">=", "!=", "="])
    assumptions = (f"{random_term(rng, 1)} {relation} {random_term(rng, 0)}",) * (
        rng.random() < 0.3
    )
    return Statement({name: rng.choice(list(TYPES)) for name in "xy"}, assumptions, claim)


class Undefined(Exception):
    pass


class Unsure(Exception):
    """Rounding might decide it, or a number is too large to work with."""


def sign(x, scale=1):
    if x and abs(x) < scale * mpf(10) ** (15 - mp.dps):
        raise Unsure
    return mp.sign(x)


def within(condition, value):
    if not condition:
        raise Undefined
    return value()


def modest(x):
    if abs(x) > 10**6:
        raise Unsure
    return x


def floor(x):
    sign(x - mp.nint(modest(x)))
    return mp.floor(x)


def power(x, y):
    is_defined = sign(x) > 0 or (sign(y) >= 0 if x == 0 else floor(y) == y)
    return within(is_defined, lambda: x ** modest(y))


def plus(x, y):
    """A sum that loses a summand, or cancels one that was rounded, may only seem to be a tie."""
    if x and y:
        sign(x, abs(y))
        sign(y, abs(x))
    return x + y


FUNCTIONS = {
    "ln": lambda x: within(sign(x) > 0, lambda: mp.log(x)),
    "sqrt": lambda x: within(sign(x) >= 0, lambda: mp.sqrt(x)),
    "exp": lambda x: mp.exp(modest(x)),
    "cosh": lambda x: mp.cosh(modest(x)),
    "floor": floor,
    "ceil": lambda x: -floor(-x),
    "abs": abs,
    "min": min,
    "max": max,
    ast.Add: plus,
    ast.Sub: lambda x, y: plus(x, -y),
    ast.Mult: operator.mul,
    ast.Div: lambda x, y: within(sign(y), lambda: x / y),
    ast.Pow: power,
}
SIGNS = {
    ast.Lt: {-1},
    ast.LtE: {-1, 0},
    ast.Eq: {0},
    ast.NotEq: {-1, 1},
    ast.GtE: {0, 1},
    ast.Gt: {1},
}


def value(text, point):
    def of(node):
        match node:
            case ast.Constant():
                return mpf(source[node.col_offset : node.end_col_offset])
            case ast.Name(name):
                return +mp.pi if name == "pi" else point[name]
            case ast.UnaryOp(_, operand):
                return -of(operand)
            case ast.BinOp(left, how, right):
                return FUNCTIONS[type(how)](of(left), of(right))
            case ast.Call(ast.Name(name), arguments):
                return FUNCTIONS[name](*map(of, arguments))
        left, right = of(node.left), of(node.comparators[0])
        return int(sign(left - right, 1 + abs(left) + abs(right))) in SIGNS[type(node.ops[0])]

    source = text.replace("^", "**").replace(" = ", " == ")
    return of(ast.parse(source, mode="eval").body)


def outcome(statement, point):
    """What the statement comes to at a point: `outside` if that breaks an assumption."""
    try:
        if not all(TYPES[kind](point[name]) for name, kind in statement.types.items()):
            return "outside"
        if not all(value(assumption, point) for assumption in statement.assumptions):
            return "outside"
        return "true" if value(statement.claim, point) else "refuted"
    except Undefined:
        return "undefined"
    except Unsure:
        return "unsure"


def points(statement):
    rng = Random(0)
    menus = {
        name: [x for x in map(mpf, VALUES) if TYPES[kind](x)]
        + [x for x in (mpf(rng.gauss(0, 2)) for _ in range(12)) if TYPES[kind](x)]
        for name, kind in statement.types.items()
    }
    return [{name: rng.choice(menu) for name, menu in menus.items()} for _ in range(POINTS)]


def disagreement(statement, result):
    """A point at which mpmath contradicts the verdict, its witness or its suggestion."""
    verdict = result["verdict"]
    if suggestion := result.get("suggestion"):
        mended = replace(statement, assumptions=(suggestion, *statement.assumptions))
        if found := disagreement(mended, {"verdict": "proved"}):
            return found
    if verdict in ("refuted", "undefined"):
        with mp.workdps(20 * DIGITS):
            point = {name: value(text, {}) for name, text in result["witness"].items()}
            point = dict.fromkeys(statement.types, mp.one) | point
            typed = replace(statement, types={x: statement.types[x] for x in result["witness"]})
            return None if outcome(typed, point) in (verdict, "unsure") else point
    allowed = {"proved": ("true", "outside", "unsure"), "vacuous": ("outside", "unsure")}
    with mp.workdps(DIGITS):
        for point in points(statement) if verdict in allowed else ():
            if outcome(statement, point) not in allowed[verdict]:
                return point
    return None
