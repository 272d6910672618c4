"""Choosing the instances of a rule that bear on a goal, and proving their premises.

With `f(k + 1)` in sight, the fact `forall i in 1..n, f(i) <= b` gives `f(k + 1) <= b`, once
`1 <= k + 1 <= n` is proved as a side condition. Facts, citations and lemmas all go this way.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice, product

from whp.kernel import rules as kernel
from whp.kernel.certificates import conjuncts
from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import (
    LINEAR,
    by_moving_part,
    distinct,
    is_dimension,
    is_quantified,
    is_ring,
    opaque_parts,
    parts,
    size,
    spine,
)
from whp.prove.budget import Depth
from whp.prove.context import Context
from whp.prove.lemmas.index import Role, Use
from whp.prove.lemmas.matching import Binding, match, matches, opened, unknowns
from whp.prove.lemmas.rules import Pattern, Rule, Source, is_minimum
from whp.prove.vectors.rewriting import applied, with_dimensions
from whp.terms.build import FALSE, ONE, TRUE, ZERO, op, whp
from whp.terms.linear import VECTOR
from whp.terms.printing import show
from whp.terms.sorts import BOOL
from whp.terms.term import Term, fun, var

_MOST_INSTANCES = 12
_MOST_MATCHES = 200
_GUESSES_PER_VARIABLE = 4


def instances(
    context: Context,
    rule: Rule,
    focus: Sequence[Term],
    around: Sequence[Term],
    depth: Depth,
    guessing: bool = True,
) -> list[Theorem]:
    """Instances with a trigger in `focus`. Their other variables may come from `around`.

    With `guessing`, a cited rule that fits nowhere exactly is matched loosely.
    """
    patterns = rule.triggers
    if depth is Depth.SIDE and rule.source is Source.LOCAL:  # a side condition needs no new means
        patterns = tuple(p for p in patterns if p.op in (*LINEAR, "integrable")) or patterns
    if rule.source is Source.CITED:
        patterns += tuple(c for c in conjuncts(rule.conclusion) if c.op in ("le", "lt", "eq"))
    starts = [(pattern, term) for pattern in patterns for term in focus if pattern.op == term.op]
    if rule.is_geometric:  # the matcher keeps the order of an inner product's vectors
        starts += [(p, t.with_args(t.args[::-1])) for p, t in starts if _is_lopsided(p)]
    if rule.source is Source.CITED:
        starts += [(p, t) for p in patterns[:1] for t in focus if p.op == "apply" != t.op]
    return _from_starts(context, rule, starts, [*patterns, *rule.clues], around, depth, guessing)


def _is_lopsided(pattern: Term) -> bool:
    """Whether it is an inner product with a given vector."""
    return pattern.op == "dot" and not all(map(unknowns, pattern.args))


def routine_instances(
    context: Context,
    atom: Term,
    around: Sequence[Term],
    depth: Depth,
    *roles: Role,
    guessing: bool = False,
) -> list[Theorem]:
    """Of the routine lemmas that the atom triggers. `guessing` tries the variables in scope."""
    found = []
    for use in context.work.index.uses(atom, *roles):
        if (start := _start(use.rule, use.trigger, atom, False)) is not None:
            others = [term for term in around if term is not atom]
            begun = list(islice(_completions(use, start, others), _MOST_MATCHES))
            begun = [with_dimensions(context, use.rule, binding) for binding in begun]
            if guessing:
                begun = [
                    each for binding in begun for each in _guessed(context, use.rule, binding)
                ] + begun
            found += _instantiate_all(context, use.rule, filter(use.rule.is_complete, begun), depth)
    return found


def consequences(context: Context, fact: Theorem, known: Sequence[Theorem]) -> list[Theorem]:
    """The claims of the routine lemmas that assume this property, and others that are known."""
    found, formulas = [], [each.formula for each in known]
    for each in known:
        context.remember(each)
    for rule in context.work.index.consequences(fact.formula.op):
        own = next(part for part in rule.properties if part.op == fact.formula.op)
        if (start := match(own, fact.formula, Binding())) is not None:
            others = [each for each in rule.properties if each is not own]
            stated = [f.formula for f in context.facts if rule.minima and is_minimum(f.formula)]
            for binding in all_in_sight([*others, *rule.minima], formulas + stated, start):
                found.append(applied(context, rule, binding))
    return list(filter(None, found))


def _completions(use: Use, start: Binding, around: Sequence[Term]) -> Iterator[Binding]:
    rest = (*opaque_parts(use.claim), *use.rule.clues)
    for binding in all_in_sight(use.partners, around, start):
        yield from extensions(use.rule, binding, rest, around)


def all_in_sight(
    patterns: Sequence[Term], around: Sequence[Term], binding: Binding
) -> Iterator[Binding]:
    """The ways to meet every pattern by a term in sight, taking the least open one first."""
    if not patterns:
        yield binding
        return
    first = min(patterns, key=lambda pattern: (len(binding.lacks(pattern)), -size(pattern)))
    filled, rest = binding.fill(first), [p for p in patterns if p is not first]
    if filled.op in LINEAR and not unknowns(filled) and _is_spanned(filled, around):
        yield from all_in_sight(rest, around, binding)
        return
    for term in around:
        if term.op == filled.op:
            for wider in islice(matches(filled, term, binding), _GUESSES_PER_VARIABLE):
                yield from all_in_sight(rest, [t for t in around if t is not term], wider)


def _is_spanned(atom: Term, around: Sequence[Term]) -> bool:
    """Whether it is a combination of the values in sight, as `E(2*f + 1)` is of `E(f)`."""
    x = var("point'", atom.args[-1].sort.args[0])
    bodies = by_moving_part(atom.args[-1](x), {x}).keys() - {ONE}
    sight = {normal(term) for term in around if term.op == atom.op}
    values = (atom.with_args((*atom.args[:-1], fun(x, body))) for body in bodies)
    return bool(bodies) and sight.issuperset(map(normal, values))


def guessed_instances(context: Context, rule: Rule, focus: Sequence[Term]) -> list[Theorem]:
    """With a trigger in `focus`, and the variables in scope for what that leaves open."""
    pairs = ((p, term) for p in rule.triggers for term in focus if p.op == term.op)
    starts = filter(None, (_start(rule, pattern, term, False) for pattern, term in pairs))
    found = (
        b for s in starts for b in ([s] if rule.is_complete(s) else _guessed(context, rule, s))
    )
    return _instantiate_all(context, rule, found, Depth.SIDE)


def bounding_instances(context: Context, term: Term) -> list[Theorem]:
    """Instances of the facts in scope that have this whole term as one side."""
    found = []
    for rule in context.rules:
        if rule.source is Source.LOCAL:
            claims = (c for c in conjuncts(rule.conclusion) if c.op in ("le", "lt", "eq"))
            starts = [(s, term) for claim in claims for s in claim.args if s.op == term.op]
            found += _from_starts(context, rule, starts, (), (), Depth.SIDE)
    return found


def event_instances(context: Context, rule: Rule, goal: Term, depth: Depth) -> list[Theorem]:
    """Instances of a rule that concludes a `whp` about the law of this `whp`."""
    budget, law, body = rule.conclusion.args
    if match(law, goal.args[1], rule.given) is None:
        return []
    inside = [part for part in opaque_parts(opened(body, 0)) if unknowns(part)]
    facts = [fact.formula for fact in reversed(context.facts) if is_quantified(fact.formula)]
    around = [goal, *parts(opened(goal.args[2], 0)), *facts]
    patterns = [rule.conclusion, *inside, *rule.clues]
    if rule.source is Source.ROUTINE:
        patterns, around = list(rule.clues), facts
    starts = [(law, goal.args[1])]
    if unknowns(budget) and rule.source is not Source.ROUTINE and goal.args[0] not in (ZERO, ONE):
        starts.append((_spending(rule.conclusion), _spending(goal)))
    return _from_starts(context, rule, starts, patterns, around, depth)


def _spending(event: Term) -> Term:
    """A `whp` with its budget and law alone."""
    return whp(event.args[0], var("x", event.args[1].sort.args[0]), event.args[1], TRUE)


def whole_instances(context: Context, rule: Rule, goal: Term, depth: Depth) -> list[Theorem]:
    """Instances of a cited rule whose conclusion has the shape of the whole goal."""
    around = [part for fact in reversed(context.facts) for part in parts(fact.formula)]
    return _from_starts(context, rule, [(rule.conclusion, goal)], rule.clues, around, depth)


def _from_starts(
    context: Context,
    rule: Rule,
    starts: Sequence[tuple[Term, Term]],
    patterns: Sequence[Term],
    around: Sequence[Term],
    depth: Depth,
    guessing: bool = True,
) -> list[Theorem]:
    guessing = guessing and rule.source is Source.CITED

    def begun_by(loose: bool) -> Iterator[Binding]:
        for pattern, term in starts:
            if (start := _start(rule, pattern, term, loose)) is not None:
                for binding in extensions(rule, start, patterns, around, loose):
                    yield with_dimensions(context, rule, binding)

    for loose in (False, True) if guessing else (False,):
        begun = list(islice(begun_by(loose), _MOST_MATCHES))
        found = [b for b in begun if rule.is_complete(b) and _is_in_sight(rule, b, around, depth)]
        if not found and guessing:
            begun.sort(key=lambda binding: -len(binding.values))
            found = [full for binding in begun[:2] for full in by_name(context, rule, binding)]
        if not found and rule.source is Source.LOCAL and rule.conclusion.op == "integrable":
            # A condition from under two sums may mention one index only. Any other will do.
            idle = (binding for binding in begun if not binding.lacks(rule.conclusion))
            found = [full for binding in idle for full in _guessed(context, rule, binding)]
        if found:
            return _instantiate_all(context, rule, found, depth)
    return []


def _is_in_sight(rule: Rule, binding: Binding, around: Sequence[Term], depth: Depth) -> bool:
    """A fact about vectors brings in no new gradient, and compares no point with itself."""
    if not rule.is_geometric or rule.source is not Source.LOCAL:
        return True
    if not rule.points and rule.defines_a_function:  # nor does an update rule run ahead
        new = rule.conclusion.args[0]
        old = [t for t in rule.triggers if t.op == "apply" and spine(t)[0] is spine(new)[0]]
        needed = {normal(binding.fill(t)) for t in (old if depth <= Depth.PLAIN else [new])}
        return needed.issubset(normal(term) for term in around if term.op == "apply")
    if len(rule.points) < 2:
        return True
    points = {normal(binding.values[x.data]) for x in rule.points}
    is_joint = any(t.op == "apply" and t.free.issuperset(rule.points) for t in rule.triggers)
    gradients = {normal(binding.fill(t)) for t in rule.triggers if t.op == "grad"}
    is_apart = is_joint or len(points) == len(rule.points)
    return is_apart and gradients.issubset(normal(term) for term in around if term.op == "grad")


@cache
def _start(rule: Rule, pattern: Term, term: Term, loose: bool) -> Binding | None:
    return match(pattern, term, rule.given, loose)


def extensions(
    rule: Pattern,
    binding: Binding,
    patterns: Sequence[Term],
    around: Sequence[Term],
    loose: bool = False,
) -> Iterator[Binding]:
    """Match the first pattern that adds a value, in each way that it can, and go on from there."""
    for index, pattern in enumerate(() if rule.is_complete(binding) else patterns):
        if not binding.lacks(pattern):
            continue
        if pattern.op == "apply":  # once its function is known, it has the head of that body
            pattern = binding.fill(pattern)
            if is_ring(pattern):
                pattern = next(filter(unknowns, opaque_parts(pattern)), pattern)
        tried = (match(pattern, term, binding, loose) for term in around if term.op == pattern.op)
        wider = [each for each in tried if each and len(each.values) > len(binding.values)]
        for each in wider:
            yield from extensions(rule, each, patterns[index + 1 :], around, loose)
        if wider:
            return
    yield binding


def by_name(context: Context, rule: Rule, binding: Binding) -> list[Binding]:
    """Complete a binding with the variables in scope: of the same name, or alone in fitting."""
    binding = binding.copy()
    names = dict(zip(rule.variables, rule.names, strict=False))
    for unknown in rule.variables:
        if unknown.data not in binding.values:
            fitting = [x for x in context.variables if binding.copy().bind(unknown, x)]
            chosen = [x for x in fitting if x.data == names.get(unknown)] or fitting
            if len(chosen) != 1:
                return []
            binding.bind(unknown, chosen[0])
    return [binding]


def guesses(context: Context, rule: Rule, depth: Depth) -> list[Theorem]:
    """Instances at the newest variables, and at the ends of the ranges that the rule names."""
    return _instantiate_all(context, rule, _guessed(context, rule, rule.given), depth)


def _guessed(context: Context, rule: Rule, given: Binding) -> Iterator[Binding]:
    missing = [given.fill(x) for x in rule.variables if x.data not in given.values]
    if not 0 < len(missing) <= 2 or any(s.name.startswith("?") for x in missing for s in x.spaces):
        return
    if rule.source is Source.ROUTINE and (len(missing) > 1 or not missing[0].sort.is_data):
        return
    premises = [given.fill(premise) for premise in rule.premises]
    for values in product(*(candidates(context, x, premises) for x in missing)):
        binding = replace(given.copy(), is_guess=True)
        if all(map(binding.bind, missing, values)):
            yield binding


def candidates(context: Context, x: Term, conditions: Sequence[Term]) -> list[Term]:
    """Likely values for `x`: what the conditions compare it with, and the newest variables."""
    ends = [
        other
        for condition in conditions
        for part in parts(condition)
        if part.op in ("le", "eq") and x in part.args
        for other in part.args
        if x not in other.free and not unknowns(other)
    ]
    newest = [y for y in reversed(context.variables) if y.sort is x.sort]
    if x.sort.kind == "fn" and x.sort.args[1] is BOOL:  # the empty set, and the whole
        ends += [fun(var("x", x.sort.args[0]), member) for member in (FALSE, TRUE)]
    if x.sort is VECTOR:  # the origin
        sizes = (part for each in conditions for part in parts(each) if is_dimension(part))
        ends += [op("zeros", each.args[1]) for each in sizes if each.args[0].args[0] is x]
    return distinct([*newest[:_GUESSES_PER_VARIABLE], *ends]) or [var("any", x.sort)]


def _instantiate_all(
    context: Context, rule: Rule, bindings: Iterable[Binding], depth: Depth
) -> list[Theorem]:
    unique = {tuple(normal(b.values[x.data]) for x in rule.variables): b for b in bindings}
    found = [
        context.once(
            ("instance", rule, values, _matters(rule) and depth, context.work.is_deep),
            partial(instantiate, context, rule, binding, depth),
            None,
        )
        for values, binding in islice(unique.items(), _MOST_INSTANCES)
    ]
    return [theorem for theorem in found if theorem is not None]


@cache
def _matters(rule: Rule) -> bool:
    """Whether the depth of the search bears on the proofs of its premises."""
    is_dear = rule.source is Source.LOCAL and rule.is_geometric
    return is_dear or rule.source is Source.CITED or any(map(is_quantified, rule.premises))


def instantiate(context: Context, rule: Rule, binding: Binding, depth: Depth) -> Theorem | None:
    """The rule's conclusion, under those of its premises that are left unproved."""
    conditions: list[Term] = []
    # A rule must not be used to prove its own premises, for ever.
    inner = context.without(rule) if rule.may_loop else context

    def prove(premise: Term, place: int) -> Theorem | None:
        nonlocal inner
        if (proof := _prove_premise(inner, rule, premise, depth)) is not None:
            return proof
        if rule.source is Source.CITED:
            _note_unmet(context, rule, binding, premise, rule.premises[place])
        if rule.source is Source.ROUTINE or (rule.name and is_quantified(premise)):
            return None
        if rule.source is Source.LOCAL and rule.is_geometric and depth < Depth.STEP:
            return None
        conditions.append(premise)
        inner = inner.assuming(premise) if rule.source is Source.CITED else inner
        return kernel.assume(premise)

    found = rule.enter(rule.at_spaces(binding), binding, prove)
    if found is not None and rule.name:
        context.work.budget.trace.lemmas[rule.name] = None
    return found and logic.discharge_all(conditions, found)


def _note_unmet(
    context: Context, rule: Rule, binding: Binding, premise: Term, pattern: Term
) -> None:
    """A premise is a requirement only at values that the user or the goal gave."""
    names = dict(zip((x.data for x in rule.variables), rule.names, strict=False))
    given = rule.given.values.keys() | (() if binding.is_guess else unknowns(rule.conclusion))
    guessed = [
        name
        for x, name in names.items()
        if x in unknowns(pattern) - given and binding.values[x].data != name
    ]
    if guessed:
        listed = ", ".join(f"{name} := ..." for name in guessed)
        context.work.notes[f"name the values in `{rule.name}({listed})`, as no guess fitted"] = None
    elif not binding.is_guess and premise.free.issubset(context.variables):
        context.work.notes[f"`{rule.name}` needs {show(context.in_general(premise))}"] = None


def _prove_premise(context: Context, rule: Rule, premise: Term, depth: Depth) -> Theorem | None:
    work = context.work
    if rule.source is Source.CITED:
        proof = context.prove(premise, min(depth, Depth.PLAIN))
        # A range that an index is not plainly in tells of a wrong guess, and not of a hard proof.
        is_range = premise.op == "and" and premise.args[0].op == "whole"
        return proof if proof or is_range else context.prove(premise, depth)
    if (known := context.known(premise)) is not None:
        return known
    if is_quantified(premise):
        depth = min(depth.lower, Depth.PLAIN)
        return work.unless_sought(premise, partial(context.prove, premise, depth), None)
    if work.is_deep or not opaque_parts(premise):
        return context.guard(premise)
    work.premises_open += 1
    try:
        return context.prove(premise)
    finally:
        work.premises_open -= 1
