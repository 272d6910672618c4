"""Properties that a paper states in words, as formulas."""

from __future__ import annotations

from whp.paper.formulas.shapes import MATRIX, NUMBER
from whp.paper.formulas.tree import Expr
from whp.paper.lemmas.binders import function_of
from whp.paper.lemmas.variables import ATOM, Term
from whp.paper.lemmas.writer import Binding, Clash, Writer


def written(writer: Writer, expr: Expr) -> str:
    """Raises `Clash`."""
    name, (subject, *values) = expr.name, expr.args
    if name == "independent":
        return f"independent({', '.join(writer.term(each).text for each in expr.args)})"
    if name == "independent family":
        index = writer.bound_name(subject.args[0].name)
        ends = "..".join("oo" if each.name == "oo" else writer.number(each).text for each in values)
        with writer.binding(Binding(Term(index), (subject.args[0].name,))):
            return f"independent[{index} in {ends}]({writer.term(subject).text})"
    if name in ("psd", "invertible", "symmetric"):
        if (matrix := writer.term(subject, MATRIX)).shape is not MATRIX:
            raise Clash(expr)
        writer.variables.unify(matrix.dimensions, matrix.dimensions[::-1])
        is_symmetric = name == "symmetric"
        return (
            f"transpose({matrix.text}) = {matrix.text}"
            if is_symmetric
            else f"{name}({matrix.text})"
        )
    if name == "minimises":
        function, point = function_of(writer, values[0])
        if (least := writer.term(subject)).shape is not point.shape or function.startswith("("):
            raise Clash(expr)
        writer.variables.unify(least.dimensions, point.dimensions)
        kind = writer.variables.type_of(point.shape, point.dimensions)
        return f"forall {point.text} : {kind}, {function}({least.text}) <= {function}({point.text})"
    numbers = [writer.number(each) for each in values]
    if name == "normal" and len(numbers) == 2:
        return f"law({writer.number(subject).text}) = {normal(writer, *values)}"
    if name == "subgaussian":
        value = writer.number(subject).within(ATOM)
        return f"subgaussian({value} - E({value}), {numbers[0].text})"
    if name == "normal" or subject.op != "symbol":
        raise Clash(expr)
    function, point = function_of(writer, subject)
    if name == "concave":
        kind = writer.variables.type_of(point.shape, point.dimensions)
        height = writer.atom(Expr("call", (subject, subject)), [point])
        if height.shape is not NUMBER:
            raise Clash(expr)
        return f"convex(fun {point.text} : {kind} => -{height.text})"
    return f"{name}({', '.join([function, *(each.text for each in numbers)])})"


def normal(writer: Writer, mean: Expr, variance: Expr) -> str:
    if variance.op == "power" and variance.args[1].name == "2":
        deviation = writer.number(variance.args[0]).text
    else:
        deviation = "1" if variance.name == "1" else f"sqrt({writer.number(variance).text})"
    return f"normal({writer.number(mean).text}, {deviation})"
