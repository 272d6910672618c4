"""What a notation says by itself, where the language has no term for it. Each is a condition."""

from __future__ import annotations

from collections.abc import Iterator

from whp.paper.formulas.shapes import MATRIX, NUMBER, Shapes
from whp.paper.formulas.tree import BINDERS, Expr, bound_by, plainly, relation, written
from whp.paper.lemmas.matching import atoms, instances

_MOST_POINTS = 2


def root_of(matrix: Expr) -> Expr:
    return Expr("opaque", (), f"{plainly(matrix)}^{{1/2}}")


def conventions(goal: Expr, shapes: Shapes) -> Iterator[tuple[Expr, str]]:
    """Each formula, with the clause that says when it holds."""
    for part in dict.fromkeys(_free_parts(goal)):
        if part.op == "power" and _is_half(part.args[1]) and shapes.visit(part.args[0]) is MATRIX:
            root, clause = (
                root_of(part.args[0]),
                f"`{written(part.args[0].nodes)}` has a symmetric root",
            )
            shapes.known[root.key] = MATRIX
            yield relation("=", part.args[0], Expr("mul", (root, root))), clause
            yield Expr("property", [root], "symmetric"), clause
        elif part.op == "norm" and part.args[0].op == "mul" and part.name in ("", "2"):
            yield from _of_norm(part, shapes)
        elif part.op in ("sup", "inf") and part.args[0].op == "over":
            yield from _of_extremum(part, goal)


def _free_parts(expr: Expr) -> Iterator[Expr]:
    yield expr
    for each in () if expr.op in BINDERS else expr.args:
        yield from _free_parts(each)


def _is_half(exponent: Expr) -> bool:
    digits = [each.name for each in exponent.parts if each.op == "number"]
    return (
        digits == ["1", "2"] and not exponent.letters and any(p.op == "div" for p in exponent.parts)
    )


def _of_norm(norm: Expr, shapes: Shapes) -> Iterator[tuple[Expr, str]]:
    factors = norm.args[0].args
    first, rest = factors[0], factors[1] if len(factors) == 2 else Expr("mul", factors[1:])
    if shapes.visit(first) is MATRIX:
        bound = Expr("mul", [norm.with_args([each]) for each in (first, rest)])
        yield relation("<=", norm, bound), "the norm of a matrix is its operator norm"
    elif shapes.visit(first) is NUMBER and shapes.visit(rest) is MATRIX:
        size = Expr("mul", (Expr("function", [first], "abs"), norm.with_args([rest])))
        yield relation("=", norm, size), "the norm of a matrix is its operator norm"


def _of_extremum(binder: Expr, goal: Expr) -> Iterator[tuple[Expr, str]]:
    """It bounds its body at each point where the step has that, if the point lies in its range."""
    names, body = bound_by(binder), binder.args[1]
    outside = set(atoms(goal)) | {Expr("symbol", (), x) for x in goal.letters}
    calls = {part.args[0] for part in body.parts if part.op == "call"}
    found = list(instances(body, names, outside))[::-1] if calls.isdisjoint(names) else [{}]
    for values in found[:_MOST_POINTS]:
        points = [values.get(each, each) for each in names]
        value = body.substituted(values)
        if all(each.letters <= goal.letters for each in points) and atoms(value) & outside:
            where = f"`{', '.join(written(each.nodes) or plainly(each) for each in points)}`"
            clause = f"{where} lies in the range `{written(binder.args[0].nodes)}`"
            yield relation(">=" if binder.op == "sup" else "<=", binder, value), clause
