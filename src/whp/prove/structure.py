"""The reasoning behind `calc`, `case` and `induct`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from whp.kernel import rules as kernel
from whp.kernel.certificates import Clash, Split, negated
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.laws import Law, by_law
from whp.terms.build import ZERO, is_nat, le, op, previous
from whp.terms.sorts import REAL
from whp.terms.term import Term, fresh, scope

_RELATIONS = {"=": "eq", "<=": "le", ">=": "le", "<": "lt", ">": "lt"}
_SIGNS = {"eq": "=", "le": "<=", "lt": "<"}


def chain(links: Sequence[tuple[str, Theorem]]) -> list[Theorem]:
    """First against last. Where the relations do not compose, a new chain starts."""
    done: list[Theorem] = []
    so_far, theorem = links[0]
    for relation, link in links[1:]:
        both = so_far + relation
        if "!" in both or ("<" in both and ">" in both):
            done.append(theorem)
            so_far, theorem = relation, link
        elif both == "==":
            theorem = logic.transitive(theorem, link)
        else:
            overall = min((r for r in (so_far, relation) if r != "="), key=len)
            first, middle = theorem.formula.args[:: -1 if ">" in so_far else 1]
            last = link.formula.args[">" not in relation]
            theorem = by_law(
                _composes(so_far, relation, overall), [first, middle, last], theorem, link
            )
            so_far = overall
    return [*done, theorem]


def joined(facts: Sequence[Theorem], goal: Term) -> Theorem | None:
    """The comparison of the two ends of a run of facts, if one leads from side to side."""
    if goal.op not in _SIGNS or goal.args[0].sort is not REAL:
        return None
    onward: dict[Term, list[tuple[Term, Theorem]]] = {}
    for fact in facts:
        if fact.formula.op == "eq" or (fact.formula.op in _SIGNS and goal.op != "eq"):
            sides = fact.formula.args
            for low, high in (sides, sides[::-1]) if fact.formula.op == "eq" else (sides,):
                onward.setdefault(low, []).append((high, fact))
    start, end = goal.args
    reached: dict[Term, tuple[Term, Theorem]] = {}
    pending = [start]
    for low in pending:
        for high, fact in onward.get(low, ()):
            if high is not start and high not in reached:
                reached[high] = low, fact
                pending.append(high)
    links = []
    while end in reached:
        end, fact = reached[end]
        link = fact if fact.formula.args[0] is end else logic.symmetric(fact)
        links.append((_SIGNS[link.formula.op], link))
    return chain(links[::-1])[0] if links else None


@cache
def _composes(*relations: str) -> Law:
    def law(a: Term, b: Term, c: Term) -> list[Term]:
        return [
            op(_RELATIONS[relation], *(sides[::-1] if ">" in relation else sides))
            for relation, sides in zip(relations, [(a, b), (b, c), (a, c)], strict=True)
        ]

    return law


def by_exhaustion(cover: Theorem, cases: Sequence[Theorem]) -> Theorem:
    """From |- A or B or ..., and |- A ==> C, |- B ==> C, ..., |- C."""
    if len(cases) == 1:
        return kernel.apply(cases[0], cover)
    goal = cases[0].formula.args[1]
    branches = tuple(
        Split(case.formula, (Clash(negated(case.formula.args[0])), Clash(goal))) for case in cases
    )
    return kernel.certify([cover, *cases], goal, Split(cover.formula, branches))


def by_induction(claim: Term, n: Term, theorem: Theorem) -> Theorem:
    """|- forall n : nat, claim(n), from a proof at `n` that assumes `previous`."""
    general = logic.close(n, is_nat(n), kernel.discharge(previous(claim, n), theorem))
    vacuous = by_law(_not_yet, [claim(ZERO - 1)])
    base = logic.use(general, ZERO, by_law(_zero_is_nat, []), vacuous)
    k = fresh("k", REAL, claim, *general.hypotheses)
    earlier = kernel.discharge(le(1, k + 1), kernel.assume(claim(k)))
    later = logic.use(general, k + 1, by_law(_next_is_nat, [k], kernel.assume(is_nat(k))), earlier)
    step = logic.close(k, is_nat(k), kernel.discharge(claim(k), later))
    return kernel.apply(kernel.axiom("induction", scope(k, claim(k))), logic.conjoin([base, step]))


def _not_yet(anything: Term) -> list[Term]:
    return [op("implies", le(1, 0), anything)]


def _zero_is_nat() -> list[Term]:
    return [is_nat(ZERO)]


def _next_is_nat(k: Term) -> list[Term]:
    return [is_nat(k), is_nat(k + 1)]
