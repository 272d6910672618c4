"""Compares a fact with a step by their atoms, and finds the values at which the step needs it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import lru_cache

from whp.paper.formulas.tree import BINDERS, Expr, bound_by, number

ANY = Expr("symbol", (), "any")  # stands in an atom for a letter that is bound round it
_ATOMS = ("symbol", "call", "gradient", "opaque")
LANDMARKS = ("function", "norm", "dot")  # by which a law of plain letters is matched
_MOST_INSTANCES = 6

Values = dict[Expr, Expr]


@lru_cache(maxsize=1 << 16)
def atoms(expr: Expr) -> frozenset[Expr]:
    """Its symbols, calls and opaque parts, also those in the arguments of a call."""
    if expr.op in ("symbol", "opaque"):
        return frozenset([expr])
    is_headed = expr.op in ("mean", "call", "gradient") or (
        expr.op in BINDERS and expr.args[0].op == "over"
    )
    found = frozenset().union(*map(atoms, expr.args[is_headed:]))
    if expr.op in BINDERS:
        values = dict.fromkeys(bound_by(expr), ANY)
        names = {each.name for each in values}
        free = (each for each in found if each.op != "symbol" or each.name not in names)
        return frozenset(
            each if names.isdisjoint(each.letters) else each.substituted(values) for each in free
        )
    return found | {expr} if expr.op in _ATOMS and expr.name != "infix" else found


def quantities(formula: Expr) -> set[str]:
    """The free letters, without those that only index."""
    return {each.letter for each in atoms(formula) if each.letter} - {ANY.letter}


def changed(left: Expr, right: Expr) -> frozenset[Expr]:
    """The atoms of the parts in which two sides differ."""
    if left == right:
        return frozenset()
    for op in ("add", "mul"):
        ours, theirs = (Counter(each.args if each.op == op else [each]) for each in (left, right))
        if ours & theirs:
            ours, theirs = ours - theirs, theirs - ours
            if len(ours) == len(theirs) == 1:
                return changed(*ours, *theirs)
            return frozenset().union(*map(atoms, ours + theirs)) or atoms(left)
    is_alike = (left.op, left.name, len(left.args)) == (right.op, right.name, len(right.args))
    if is_alike and left.op not in (*_ATOMS, *BINDERS, "add", "mul"):
        return frozenset().union(*map(changed, left.args, right.args))
    return atoms(left) | atoms(right)


def shared(left: Expr, right: Expr) -> int:
    """How much of one side is carried over to the other, as whole terms and factors."""
    if left == right:
        return len(left.parts)
    for op in ("add", "mul"):
        ours, theirs = (Counter(each.args if each.op == op else [each]) for each in (left, right))
        if both := ours & theirs:
            ours, theirs = ours - both, theirs - both
            rest = shared(*ours, *theirs) if len(ours) == len(theirs) == 1 else 0
            return rest + sum(len(each.parts) for each in both.elements())
    is_alike = (left.op, left.name, len(left.args)) == (right.op, right.name, len(right.args))
    return sum(map(shared, left.args, right.args)) if is_alike and left.op not in _ATOMS else 0


def instances(formula: Expr, names: Sequence[Expr], targets: Set[Expr]) -> Iterator[Values]:
    """Values for some of the names that turn an atom of the formula into one of the targets."""
    found: list[Values] = [{}]
    patterns = [each for each in atoms(formula) if each.args and each.op != "opaque"]
    patterns = patterns or [each for each in formula.parts if each.op in LANDMARKS]
    for pattern in sorted(patterns, key=lambda each: (-len(each.key), each.key)) if names else ():
        for target in sorted((x for x in targets if _head(x) == _head(pattern)), key=repr):
            values: Values = {}
            is_called = {pattern.op, target.op} == {"call", "gradient"}
            if match(
                pattern, pattern.with_args(target.args) if is_called else target, names, values
            ):
                joined = ({**old, **values} for old in found if _agree(old, values))
                found += [each for each in list(joined) if each not in found]
                del found[4 * _MOST_INSTANCES :]
    kept = [{name: value for name, value in each.items() if name != value} for each in found]
    yield from (each for at, each in enumerate(kept) if each not in kept[:at])


def _head(expr: Expr) -> str:
    return expr.letter or f"{expr.op} {expr.name}"


def _agree(old: Values, new: Values) -> bool:
    return all(old.get(name, value) == value for name, value in new.items())


def match(pattern: Expr, target: Expr, names: Sequence[Expr], values: Values) -> bool:
    name, shift = _shifted(pattern)
    if name in names:
        value = _plus(target, -shift)
        return values.setdefault(name, value) == value
    if (pattern.op, pattern.name, len(pattern.args)) != (target.op, target.name, len(target.args)):
        return False
    return all(match(a, b, names, values) for a, b in zip(pattern.args, target.args, strict=True))


def instance(formula: Expr, values: Mapping[Expr, Expr]) -> Expr | None:
    """None if a binder or an opaque part is in the way."""
    if not values:
        return formula
    brought = frozenset().union(*(each.letters for each in values.values()))
    names = {each.letter for each in values}
    for part in formula.parts:
        is_bound = part.op in BINDERS and any(x.letter in brought | names for x in bound_by(part))
        if is_bound or (part.op == "opaque" and not names.isdisjoint(part.letters)):
            return None

    def change(expr: Expr) -> Expr | None:
        if expr.op in ("call", "gradient") and expr.args[0] in values:
            return expr.with_args((expr.args[0], *(each.mapped(change) for each in expr.args[1:])))
        name, shift = _shifted(expr)
        return _plus(values[name], shift) if name in values else None

    return formula.mapped(change)


def _shifted(expr: Expr) -> tuple[Expr, int]:
    """`t` and 1 for `t + 1`."""
    for at in (len(expr.args) - 1, 0) if expr.op == "add" else ():
        term, rest = expr.args[at], (*expr.args[:at], *expr.args[at + 1 :])
        size = term.args[0] if term.op == "neg" else term
        if size.op == "number" and size.name.isdigit() and len(size.name) < 9:
            base = rest[0] if len(rest) == 1 else Expr("add", rest)
            return base, int(size.name) * (-1 if term.op == "neg" else 1)
    return expr, 0


def _plus(expr: Expr, shift: int) -> Expr:
    if not shift:
        return expr
    base, own = _shifted(expr)
    if base.op == "number" and base.name.isdigit() and len(base.name) < 9:
        total = int(base.name) + own + shift
        return number(total) if total >= 0 else Expr("neg", [number(-total)])
    if not (shift := shift + own):
        return base
    return Expr("add", (base, number(shift) if shift > 0 else Expr("neg", [number(-shift)])))
