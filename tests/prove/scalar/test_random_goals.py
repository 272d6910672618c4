"""On any well-sorted formulas the prover answers, and the kernel accepts what it builds."""

from itertools import product

from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from scalar_goals import Goal

from whp.prove.scalar import Effort
from whp.terms.build import FALSE, TRUE, eq, forall, if_, le, lt, mean, not_, op, variables, whole
from whp.terms.sorts import BOOL, REAL, dist, fn, seq, space
from whp.terms.term import fun, number, var

X = space("X")
x, y, z = variables("x y z")
u, v = variables("u v", X)
A, B, C = LETTERS = variables("A B C", BOOL)
f, g = variables("f g", fn(REAL, REAL))
h, S, D = var("h", fn(X, REAL)), var("S", seq(X)), var("D", dist(X))
NUMBERS = [
    number(fmpq(p, q)) for p, q in [(0, 1), (1, 1), (-1, 1), (2, 1), (1, 2), (-7, 3), (12, 1)]
]
UNARY = ["inv", "exp", "ln", "sqrt", "abs", "floor", "ceil", "cosh", "tanh", "log2", "sin"]
BINARY = ["add", "add", "add", "mul", "mul", "mul", "pow", "min", "max", "kl"]
SIGNS = [TRUE, lt(0, x), le(0, x), lt(0, y), le(0, y), le(x, 1), le(1, z), lt(z, 0), whole(y)]


def real(rng, depth):
    if depth <= 0:
        return rng.choice([x, y, z, x, y, z, *NUMBERS, op("len", S), op("pi"), mean(u, D, h(u))])
    kind, one = rng.randrange(10), real(rng, depth - rng.randint(1, 2))
    if kind < 5:
        return op(rng.choice(BINARY), one, real(rng, depth - 1))
    if kind < 8:
        return op(rng.choice(UNARY), one)
    if kind == 8:
        return if_(formula(rng, depth - 2), one, real(rng, depth - 2))
    return rng.choice([f(one), g(one), h(op("item", S, one)), if_(A, f, fun(x, x + 1))(one)])


def formula(rng, depth):
    kind = rng.randrange(12)
    if depth <= 0 or kind == 0:
        others = [eq(u, v), eq(f, g), eq(f, fun(x, x * x)), eq(op("item", S, x), u)]
        return rng.choice([*LETTERS, *SIGNS, *others, FALSE, forall(u, le(h(u), x))])
    if kind < 8:
        return op(rng.choice(["le", "lt", "eq"]), real(rng, depth), real(rng, depth - 1))
    if kind == 8:
        return whole(real(rng, depth - 1))
    one, other = formula(rng, depth - 1), formula(rng, depth - 1)
    connected = [op(name, one, other) for name in ("and", "or", "implies", "eq")]
    return rng.choice([*connected, not_(one), if_(A, one, other)])


def random_goal(rng):
    facts = [*rng.sample(SIGNS, 4), *(formula(rng, 2) for _ in range(rng.randrange(3)))]
    return Goal("random", "claim", facts, formula(rng, 3))


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.randoms(use_true_random=True))
def test_a_goal_that_is_proved_cannot_be_denied_by_itself(rng):
    goal = random_goal(rng)
    if (theorem := goal.attempt(Effort.NORMAL)) is not None and not theorem.hypotheses:
        assert Goal("denial", "claim", [], not_(goal.formula)).attempt(Effort.NORMAL) is None


CONNECTIVES = {
    "not": lambda a: not a,
    "and": lambda a, b: a and b,
    "or": lambda a, b: a or b,
    "implies": lambda a, b: b or not a,
    "eq": lambda a, b: a == b,
    "if": lambda a, b, c: b if a else c,
}
PROPOSITIONS = st.recursive(
    st.sampled_from([*LETTERS, TRUE, FALSE]),
    lambda parts: st.one_of(
        st.tuples(*[parts] * meaning.__code__.co_argcount).map(lambda args, n=name: op(n, *args))
        for name, meaning in CONNECTIVES.items()
    ),
    max_leaves=12,
)


def truth(term, values):
    if term.op in CONNECTIVES:
        return CONNECTIVES[term.op](*(truth(arg, values) for arg in term.args))
    return values.get(term, term is TRUE)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(PROPOSITIONS, PROPOSITIONS)
def test_propositional_logic_is_decided(fact, claim):
    rows = (dict(zip(LETTERS, row, strict=True)) for row in product([True, False], repeat=3))
    follows = all(truth(claim, row) for row in rows if truth(fact, row))
    assert (Goal("table", "claim", [fact], claim).attempt(Effort.NORMAL) is not None) == follows
