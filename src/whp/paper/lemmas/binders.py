"""Sums, extrema, integrals, means and quantifiers as terms.

A set that whp does not know becomes a list or a space, and each bound letter a function of the
place in it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from whp.paper.formulas.shapes import EVENT, NUMBER, VECTOR, Shape, slot
from whp.paper.formulas.tree import BINDERS, Expr, bound_by, conjuncts, written
from whp.paper.lemmas.plan import domain_key, draw_key, is_idle, law_key
from whp.paper.lemmas.variables import ATOM, SUM, Term
from whp.paper.lemmas.writer import Binding, Clash, Writer
from whp.syntax.tex.nodes import spelling

_LONGEST_REPEATED = 4000  # so that nesting cannot double a term without end


def binder(writer: Writer, expr: Expr, wanted: Shape | None) -> Term:
    body = expr.args[1]
    if expr.op == "integral":
        return _integral(writer, expr)
    with _bound(writer, expr) as clause:
        value = writer.term(body, wanted)
    if (value.shape is not NUMBER and expr.op != "sum") or value.shape is EVENT:
        raise Clash(expr)
    return Term(f"{expr.op}[{clause}]({value.text})", ATOM, value.shape, value.dimensions)


@contextmanager
def _bound(writer: Writer, expr: Expr) -> Iterator[str]:
    head, names = expr.args[0], tuple(each.name for each in bound_by(expr))
    if head.op == "range":
        low, high = (_end(writer, each) for each in head.args[1:])
        low = low if head.name or _is_whole(writer, head.args[1]) else f"ceil({low})"
        high = high if _is_whole(writer, head.args[2]) else f"floor({high})"
        name = writer.bound_name(names[0])
        size = (
            high
            if low == "1" and head.args[2].is_name and not writer.bindings_in(head.args[2])
            else ""
        )
        own, clause = Binding(Term(name), names, size=size), f"{name} in {low}..{high}"
    elif interval := _interval(writer, expr):
        name = writer.bound_name(names[0])
        own, clause = Binding(Term(name), names), f"{name} : {interval}"
    else:
        key, text = domain_key(expr), written(head.nodes) or names[0]
        outer = (each for each in writer.bindings_in(head) if not set(each.names) & set(names))
        context: tuple[Term | Binding, ...] = tuple(outer)
        writer.account.opaque[text] = None
        if expr.op in ("sum", "prod"):
            size = count_of(writer, expr, context)
            writer.guess(f"the sum over `{text}` is finite")
            is_plain = not context and _is_only_a_label(expr, writer.plan.domains)
            name = writer.bound_name(names[0] if is_plain else f"{names[0]}_place")
            own = Binding(
                Term(name),
                names if is_plain else (*names, f"{names[0]}_place"),
                "" if is_plain else "real",
                key,
                context,
                size * is_plain,
            )
            clause = f"{name} in 1..{size}"
        elif context:
            raise Clash(expr)
        else:
            space = writer.variables.declare(("space", key), f"{names[0]}_range", kind="space").name
            name = writer.bound_name(f"{names[0]}_choice")
            own, clause = (
                Binding(
                    Term(name),
                    (*names, f"{names[0]}_choice"),
                    space,
                    key,
                    draw=key if expr.args[1:] and is_idle(expr) else None,
                ),
                f"{name} : {space}",
            )
    with writer.binding(own):
        yield clause


def _interval(writer: Writer, expr: Expr) -> str:
    """That an extremum runs over, as a type."""
    conditions = expr.args[0].args
    if expr.op not in ("sup", "inf") or len(conditions) != 1 or conditions[0].name != r"\in":
        return ""
    point, members = conditions[0].args
    if not point.is_name or members.op != "list" or len(members.args) != 2 or "{" in members.name:
        return ""
    low, high = (_end(writer, each) for each in members.args)
    opener, closer = members.name.split()
    return f"{'(' if low == '-oo' else opener}{low}, {high}{')' if high == 'oo' else closer}"


def _is_only_a_label(expr: Expr, domains: set[str]) -> bool:
    """Then a lemma's one set may as well be 1 to n, and so may that of a bare index."""
    head, symbols = expr.args[0], bound_by(expr)
    if len(symbols) != 1 or not symbols[0].is_name or len(head.args) != 1:
        return False
    if head.args[0].is_name:
        return True
    uses = sum(part == symbols[0] for part in expr.args[1].parts)
    as_labels = (
        part.args[part.op == "call" :].count(symbols[0])
        for part in expr.args[1].parts
        if part.op in ("symbol", "call")
    )
    return len(domains) == 1 and head.args[0].name == r"\in" and uses == sum(as_labels)


def count_of(writer: Writer, expr: Expr, context: Sequence[Term | Binding] = ()) -> str:
    head = expr.args[0]
    members = head.args[0].args[1] if len(head.args) == 1 and head.args[0].name == r"\in" else None
    if members is not None and not context:
        return size_of(writer, members).text
    return writer.applied(("count", domain_key(expr)), "count", NUMBER, context, "nat")[0].text


def size_of(writer: Writer, members: Expr) -> Term:
    return writer.applied(("size", members), f"|{spelling(members.nodes)}|", NUMBER, (), "nat")[0]


def _end(writer: Writer, end: Expr) -> str:
    if "constant:oo" in end.key and end.op in ("constant", "neg"):
        return "oo" if end.op == "constant" else "-oo"
    return writer.number(end).text


def _is_whole(writer: Writer, end: Expr) -> bool:
    """Whether it is so if each undeclared letter is, as its place suggests."""
    if found := writer.comments.declaration(end):
        return bool(found.whole)
    if end.op in ("add", "neg", "mul") or (end.op == "power" and end.args[1].op == "number"):
        return all(_is_whole(writer, each) for each in end.args)
    if end.op == "function":
        is_kept = end.name in ("min", "max", "abs") and all(_is_whole(writer, a) for a in end.args)
        return is_kept or end.name in ("floor", "ceil", "factorial", "binomial", "abs")
    return end.op not in ("div", "power") and "." not in end.name and end.name not in ("pi", "e")


def _integral(writer: Writer, expr: Expr) -> Term:
    """It changes its sign when its ends change places."""
    (index, *ends), body = expr.args[0].args, expr.args[1]
    low, high = (_end(writer, each) for each in ends)
    name = writer.bound_name(index.name)
    with writer.binding(Binding(Term(name), (index.name,))):
        value = writer.number(body).text
    forward, backward = (
        f"integral[{name} in {a}..{b}]({value})" for a, b in ((low, high), (high, low))
    )
    are_numerals = all(each.op == "number" for each in ends)
    if are_numerals and float(low) > float(high):
        return Term(f"-{backward}", SUM)
    is_free = not any(map(writer.comments.declaration, (p for each in ends for p in each.parts)))
    if low == "-oo" or high == "oo" or are_numerals or is_free or len(value) > _LONGEST_REPEATED:
        writer.account.narrowed.add("range")
        return Term(forward)
    return Term(f"(if {low} <= {high} then {forward} else -{backward})")


def mean(writer: Writer, expr: Expr, wanted: Shape | None) -> Term:
    over, args, given = expr.args
    key = draw_key(expr)
    inner = {"Pr": EVENT, "E": wanted}.get(expr.name, NUMBER)
    if key in writer.plan.draws:
        if given.args or expr.name == "Cov" or writer.bindings_in(over):
            raise Clash(expr)
        space = writer.variables.declare(("draws", key), "draws", kind="space").name
        law_name = ("law", key, law_key(expr) * (f"{key}~" in writer.plan.draws))
        law = writer.variables.declare(law_name, "law", kind=f"dist({space})").name
        names = tuple(each.name for each in bound_by(expr))
        name = writer.bound_name(f"{key}_draw")
        with writer.binding(Binding(Term(name), (*names, f"{key}_draw"), space, key, draw=key)):
            values = [writer.term(args.args[0], inner)]
        text = f"{expr.name}[{name} ~ {law}]({values[0].text})"
        writer.guess(f"the draw of `{written(over.nodes)}` does not depend on the others")
    else:
        values = [writer.term(each, inner) for each in args.args]
        conditions = [_condition(writer, each) for each in given.args]
        text = (
            ", ".join(each.text for each in values)
            + " | " * bool(conditions)
            + ", ".join(conditions)
        )
        text = f"{expr.name}({text})"
    if over.args:
        writer.account.opaque[written(over.nodes)] = None
    if inner is not None and expr.name != "E" and any(each.shape is not inner for each in values):
        raise Clash(expr)
    if expr.name == "E" and values[0].shape is EVENT:
        raise Clash(expr)
    return Term(text, ATOM, *(values[0][2:] if expr.name == "E" else ()))


def _condition(writer: Writer, expr: Expr) -> str:
    if expr.op != "list":
        return writer.term(expr, writer.plan.shapes.visit(expr) or NUMBER).text
    if all(each.op == "symbol" for each in expr.args):
        return ", ".join(writer.term(each).text for each in expr.args)
    writer.plan.random.add(slot(expr))
    return writer.opaque(expr, NUMBER).text


def forall(writer: Writer, expr: Expr) -> Term:
    """Its arguments are an `over` of names, a list of guards and the body."""
    over, guards, body = expr.args
    heads = []
    with ExitStack() as stack:
        for each in over.args:
            if each.op != "symbol":
                head = each if each.op == "over" else Expr("over", [each], "", each.nodes)
                heads.append(stack.enter_context(_bound(writer, Expr("sup", [head]))))
                continue
            shape = writer.plan.shapes.known.get(each.name, NUMBER)
            own = Term(
                writer.bound_name(each.name), ATOM, shape, writer.variables.dimensions(shape)
            )
            stack.enter_context(writer.binding(Binding(own, (each.name,))))
            is_whole = Expr("whole", [each]) in guards.args
            heads.append(
                f"{own.text} : {'int' if is_whole else writer.variables.type_of(*own[2:])}"
            )
        tests = [writer.formula(each) for each in guards.args if each.op != "whole"]
        text = writer.formula(body)
    premise = f"{' and '.join(tests)} ==> " * bool(tests)
    return Term("".join(f"forall {each}, " for each in heads) + premise + text, SUM, EVENT)


def function_of(writer: Writer, symbol: Expr) -> tuple[str, Term]:
    """The function that is called by that name with one argument, and a term of its domain."""
    call = Expr("call", (symbol, Expr("symbol", (), "point")))
    if writer.binding_of(symbol.name) or slot(call) in writer.plan.random:
        raise Clash(symbol)
    shape = writer.plan.shapes.known.get(f"{slot(call)}0")
    if shape not in (NUMBER, VECTOR) or writer.plan.shapes.known.get(slot(call)) is not NUMBER:
        raise Clash(symbol)
    point = Term(writer.bound_name("point"), ATOM, shape, writer.variables.dimensions(shape))
    value = writer.atom(call, [point]).text
    name, _, rest = value.partition("(")
    if rest == f"{point.text})":
        return name, point
    return f"(fun {point.text} : {writer.variables.type_of(*point[2:])} => {value})", point


def with_ranges(formula: Expr, others: Sequence[Expr]) -> tuple[Expr, list[str]]:
    r"""A bare `\sum_i` or `\sup_f` takes the range that the same letter has nearby."""
    heads: dict[str, Expr] = {}
    for part in (part for each in (formula, *others) for part in each.parts if part.op in BINDERS):
        if not _is_bare(part) and len(names := bound_by(part)) == 1:
            heads.setdefault(names[0].name, part.args[0])
    guesses: list[str] = []

    def fill(expr: Expr) -> Expr | None:
        if expr.op not in BINDERS or not _is_bare(expr):
            return None
        body = expr.args[1].mapped(fill)
        for name in reversed(expr.args[0].args):
            head = heads.get(name.name, Expr("over", [name], "", name.nodes))
            if head.op == "range" or head.args[0] != name:
                guesses.append(f"`{name.name}` has the same range wherever it is bound")
            body = expr.with_args((head, body))
        return body

    return formula.mapped(fill), guesses


def _is_bare(binder: Expr) -> bool:
    head = binder.args[0]
    return head.op == "over" and not head.name and all(each.is_name for each in head.args)


def memberships(formula: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Each binder over a set, with a condition that it has."""
    for part in formula.parts:
        if part.op in BINDERS and part.args[0].op == "over":
            yield from ((part, link) for each in part.args[0].args for link in conjuncts(each))
