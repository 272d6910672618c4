"""What must be settled for a whole lemma before any term of it is written."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field

from whp.paper.formulas.shapes import EVENT, Shapes, slot
from whp.paper.formulas.tree import BINDERS, Expr, bound_by, conjuncts
from whp.paper.text.notes import Known


@dataclass(slots=True)
class Plan:
    known: Callable[[str], Known]
    shapes: Shapes
    present: set[str] = field(default_factory=set)  # the letters that stand free and bare
    varying: set[str] = field(default_factory=set)  # families that some bound name indexes
    counts: set[str] = field(default_factory=set)  # the letters in the ends of sums
    indices: set[str] = field(default_factory=set)
    analysed: set[str] = field(default_factory=set)  # functions of which a property is known
    domains: set[str] = field(default_factory=set)  # the sets that sums run over
    draws: set[str] = field(default_factory=set)  # the subscripts of means that bind a draw
    within: dict[str, frozenset[str]] = field(default_factory=dict)  # by slot: those round it
    outside: set[str] = field(default_factory=set)  # slots that the display has outside all means
    random: set[str] = field(default_factory=set)  # by slot


def planned(plan: Plan, goal: Expr, facts: Sequence[Expr], display: Sequence[Expr]) -> Plan:
    formulas = [goal, *facts]
    for formula in formulas:
        _survey(plan, formula, frozenset())
    keys = mean_keys(goal) or next(filter(None, map(mean_keys, facts)), set())
    if len(keys - {""}) > 1 or (len(keys) > 1 and _has_nested_means(goal)):
        plan.draws = keys - {""}
    for formula in display:
        plan.outside.update(slot(atom) for atom, around in _atoms(formula) if not around)
    for atom, around in _atoms(goal):
        plan.within[slot(atom)] = plan.within.get(slot(atom), around) & around
    if keys or any(part.op == "property" and part.name in _OF_CHANCE for part in facts):
        _find_random(plan, formulas, "" in keys or not plan.draws)
    return plan


_OF_CHANCE = ("independent", "independent family", "normal", "subgaussian")
_OF_FUNCTIONS = ("convex", "concave", "smooth", "strongly_convex", "lipschitz", "differentiable")


def _survey(plan: Plan, expr: Expr, bound: Set[str]) -> None:
    if expr.op == "symbol":
        plan.present.update(() if expr.args or expr.name in bound else (expr.name,))
        own = frozenset().union(*(each.letters for each in expr.args))
        plan.indices |= own
        if not own.isdisjoint(bound) or any(letter.endswith("_") for letter in own):
            plan.varying.add(expr.letter)
    elif expr.op == "property" and expr.name == "independent family":
        plan.counts.update(*(each.letters for each in expr.args[1:]))
        bound = {*bound, *expr.args[0].args[0].letters}
    elif expr.op == "property" and expr.name in _OF_FUNCTIONS:
        plan.analysed.add(expr.args[0].letter)
    elif expr.op in (*BINDERS, "forall") or (expr.op == "mean" and expr.args[0].args):
        head = expr.args[0]
        if head.op == "range" and expr.op != "integral":
            plan.counts |= head.args[1].letters | head.args[2].letters
        elif expr.op in ("sum", "prod"):
            plan.domains.add(domain_key(expr))
        if expr.op != "mean":
            bound = {*bound, *(each.letter for each in bound_by(expr))}
    for at, each in enumerate(expr.args):
        if at or expr.op not in ("call", "gradient") or each.args:
            _survey(plan, each, bound)


def domain_key(binder: Expr) -> str:
    """The same for two binders that differ only in the names that they bind."""
    names = {each: Expr("bound", (), str(at)) for at, each in enumerate(bound_by(binder))}
    if binder.op not in ("sum", "prod") and all(
        each.op == "symbol" for each in binder.args[0].args
    ):
        return binder.args[0].key  # a bare letter has a range of its own
    return binder.args[0].substituted(names).key


def is_idle(expr: Expr) -> bool:
    r"""As `\sup_\theta \|w\|` is. Then other letters of its body must depend on its own."""
    if expr.op not in ("sup", "inf") or expr.args[0].op != "over":
        return False
    used = {letter.rstrip("_") for letter in expr.args[1].letters}
    return used.isdisjoint(each.name for each in bound_by(expr))


def draw_key(mean: Expr) -> str:
    r"""`\mathbb{E}_x` and `\mathbb{E}_{x \sim D}` are the same draw."""
    return ",".join(dict.fromkeys(each.name for each in bound_by(mean))) or mean.args[0].key * bool(
        mean.args[0].args
    )


def mean_keys(formula: Expr) -> set[str]:
    """Of its means. Two that draw one letter from two laws differ."""
    means = [each for each in formula.parts if each.op == "mean"]
    laws = {(draw_key(each), law_key(each)) for each in means if law_key(each)}
    keys = set(map(draw_key, means))
    return keys | {f"{key}~" for key, _ in laws if sum(key == other for other, _ in laws) > 1}


def law_key(mean: Expr) -> str:
    laws = (link for each in mean.args[0].args for link in conjuncts(each) if link.op == "relation")
    return ",".join(link.args[1].key for link in laws)


def _has_nested_means(formula: Expr) -> bool:
    means = (each for each in formula.parts if each.op == "mean")
    return any(len({draw_key(p) for p in each.parts if p.op == "mean"}) > 1 for each in means)


def _atoms(
    expr: Expr, around: frozenset[str] = frozenset()
) -> Iterator[tuple[Expr, frozenset[str]]]:
    """Each with the keys of the means that it stands in."""
    if expr.op in ("symbol", "call", "gradient", "opaque"):
        yield expr, around
    if expr.op == "mean":
        around |= {draw_key(expr)}
    elif is_idle(expr):
        around |= {domain_key(expr)}
    skipped = expr.op in ("mean", "call", "gradient") or (
        expr.op in BINDERS and expr.args[0].op == "over"
    )
    for each in () if expr.op in ("symbol", "opaque") else expr.args[skipped:]:
        yield from _atoms(each, around)


def _find_random(plan: Plan, formulas: Sequence[Expr], has_outcomes: bool) -> None:
    """What is not known or seen to be fixed is random, which proves less."""
    atoms = {slot(atom): atom for each in formulas for atom, _ in _atoms(each)}
    bound = {x.letter for f in formulas for p in f.parts if p.op in BINDERS for x in bound_by(p)}
    bound |= {x.letter for f in formulas if f.op == "forall" for x in bound_by(f)}
    for name, atom in sorted(atoms.items(), key=lambda pair: len(pair[1].key)):
        said = plan.known(atom.letter).note.is_random if atom.letter else None
        is_fixed = name in plan.outside or atom.letter in plan.counts | bound | plan.analysed
        is_fixed |= atom.is_name and atom.name in plan.indices
        said = said and atom.letter not in plan.counts
        if atom.op in ("call", "gradient"):  # its value is then random through its argument
            is_fixed |= any(slot(a) in plan.random for x in atom.args[1:] for a, _ in _atoms(x))
        if atom.op == "opaque" and not plan.random.isdisjoint(atom.letters):
            said = True
        if plan.shapes.known.get(name) is EVENT or said or (said is None and not is_fixed):
            plan.random.update([name] * has_outcomes)
    for formula in formulas[1:]:
        body = formula.args[-1] if formula.op == "forall" else formula
        if body.op == "relation" and body.name == "=" and body.args[0].op in ("symbol", "call"):
            left, right = body.args
            is_random = any(slot(a) in plan.random for a, around in _atoms(right) if not around)
            if is_random and left.op == "symbol" and not _has_fixed_parts(plan, left, right):
                plan.random.add(slot(left))
            elif not is_random and any(each.op == "mean" for each in right.parts):
                plan.random.discard(slot(left))


def _has_fixed_parts(plan: Plan, left: Expr, right: Expr) -> bool:
    """A fixed quantity has fixed parts, unless the text calls one random."""
    atoms = [atom for atom, around in _atoms(right) if not around]
    if slot(left) in plan.random or any(plan.known(a.letter).note.is_random for a in atoms):
        return False
    if any(slot(atom) in plan.random and slot(atom) in plan.within for atom in atoms):
        return False
    plan.random.difference_update(map(slot, atoms))
    return True
