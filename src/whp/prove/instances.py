"""Choosing the instances of a rule that bear on a goal, and proving their premises."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice, product

from whp.kernel import rules as kernel
from whp.kernel.certificates import conjuncts
from whp.kernel.ring import normal
from whp.kernel.rules import Theorem
from whp.prove import logic
from whp.prove.atoms import distinct, is_quantified, opaque_parts, parts
from whp.prove.context import Context, Depth
from whp.prove.matching import Binding, match, opened, unknowns
from whp.prove.rules import Rule, Source
from whp.prove.scalar import Effort
from whp.terms.build import FALSE, ONE, TRUE, ZERO, whp
from whp.terms.printing import show
from whp.terms.sorts import BOOL, Sort
from whp.terms.term import Term, fun, var

MAX_INSTANCES = 12
_MAX_MATCHES = 200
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
        patterns = tuple(p for p in patterns if p.op in ("mean", "sum", "integrable")) or patterns
    if rule.source is Source.CITED:
        patterns += tuple(c for c in conjuncts(rule.conclusion) if c.op in ("le", "lt", "eq"))
    starts = [(pattern, term) for pattern in patterns for term in focus if pattern.op == term.op]
    if rule.source is Source.CITED:
        starts += [(p, t) for p in patterns[:1] for t in focus if p.op == "apply" != t.op]
    return _from_starts(context, rule, starts, [*patterns, *rule.clues], around, depth, guessing)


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

    def matches(loose: bool) -> Iterator[Binding]:
        for pattern, term in starts:
            if (start := _start(rule, pattern, term, loose)) is not None:
                yield from _extend(rule, start, patterns, around, loose)

    for loose in (False, True) if guessing else (False,):
        begun = list(islice(matches(loose), _MAX_MATCHES))
        found = [binding for binding in begun if _is_complete(rule, binding)]
        if not found and guessing:
            begun.sort(key=lambda binding: -len(binding.values))
            found = [full for binding in begun[:2] for full in by_name(context, rule, binding)]
        if found:
            return _instantiate_all(context, rule, found, depth)
    return []


@cache
def _start(rule: Rule, pattern: Term, term: Term, loose: bool) -> Binding | None:
    return match(pattern, term, rule.given, loose)


def _is_complete(rule: Rule, binding: Binding) -> bool:
    return len(binding.values) == len(rule.variables)


def _extend(
    rule: Rule, binding: Binding, patterns: Sequence[Term], around: Sequence[Term], loose: bool
) -> Iterator[Binding]:
    """Match the first pattern that adds a value, in each way that it can, and go on from there."""
    for index, pattern in enumerate(() if _is_complete(rule, binding) else patterns):
        if unknowns(pattern) <= binding.values.keys():
            continue
        tried = (match(pattern, term, binding, loose) for term in around if term.op == pattern.op)
        wider = [each for each in tried if each and len(each.values) > len(binding.values)]
        for each in wider:
            yield from _extend(rule, each, patterns[index + 1 :], around, loose)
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
    missing = [x for x in rule.variables if x.data not in rule.given.values]
    if not 0 < len(missing) <= 2 or any(s.name.startswith("?") for x in missing for s in x.spaces):
        return []
    bindings = []
    for values in product(*(candidates(context, x, rule.premises) for x in missing)):
        binding = replace(rule.given.copy(), is_guess=True)
        if all(map(binding.bind, missing, values)):
            bindings.append(binding)
    return _instantiate_all(context, rule, bindings, depth)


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
    return distinct([*newest[:_GUESSES_PER_VARIABLE], *ends]) or [var("any", x.sort)]


def _instantiate_all(
    context: Context, rule: Rule, bindings: Sequence[Binding], depth: Depth
) -> list[Theorem]:
    unique = {tuple(normal(b.values[x.data]) for x in rule.variables): b for b in bindings}
    found = [
        context.once(
            ("instance", rule, values, depth, context.work.is_deep),
            partial(instantiate, context, rule, binding, depth),
            None,
        )
        for values, binding in islice(unique.items(), MAX_INSTANCES)
    ]
    return [theorem for theorem in found if theorem is not None]


def instantiate(context: Context, rule: Rule, binding: Binding, depth: Depth) -> Theorem | None:
    """The rule's conclusion, under those of its premises that are left unproved."""
    theorem = _at_spaces(rule.theorem, tuple(binding.spaces.items()))
    conditions: list[Term] = []
    passed = 0
    # A rule must not be used to prove its own premises, for ever.
    inner = context.without(rule) if rule.may_loop else context
    values: list[Term] = []
    for move in rule.moves:
        if isinstance(move, Term):
            values.append(binding.values[move.data])
            continue
        theorem, values = logic.use(theorem, *values), []
        if move is not None:
            theorem = logic.restate(theorem, theorem.formula.args[move])
        else:
            premise = theorem.formula.args[0]
            proof = _prove_premise(inner, rule, premise, depth)
            if proof is None:
                if rule.source is Source.CITED:
                    _note_unmet(context, rule, binding, premise, rule.premises[passed])
                if rule.source is Source.ROUTINE or (rule.name and is_quantified(premise)):
                    return None
                conditions.append(premise)
                inner = inner.assuming(premise) if rule.source is Source.CITED else inner
            theorem = kernel.apply(theorem, proof or kernel.assume(premise))
            passed += 1
    return logic.discharge_all(conditions, logic.use(theorem, *values))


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


@cache
def _at_spaces(theorem: Theorem, spaces: tuple[tuple[Sort, Sort], ...]) -> Theorem:
    return kernel.instantiate(theorem, dict(spaces)) if spaces else theorem


def _prove_premise(context: Context, rule: Rule, premise: Term, depth: Depth) -> Theorem | None:
    if rule.source is Source.CITED:
        return context.prove(premise, depth)
    if is_quantified(premise):
        return _prove_general_premise(
            context, premise, depth if rule.source is Source.ROUTINE else depth.lower
        )
    if context.work.is_deep:
        return context.known(premise) or context.scalar(premise, Effort.QUICK)
    context.work.premises_open += 1
    try:
        return context.prove(premise)
    finally:
        context.work.premises_open -= 1


def _prove_general_premise(context: Context, premise: Term, depth: Depth) -> Theorem | None:
    """Its search may meet the atom that asked for it, under each binder that it opens."""
    sought = context.work.open_premises
    if premise in sought:
        return context.known(premise)
    sought.add(premise)
    try:
        return context.prove(premise, min(depth, Depth.PLAIN))
    finally:
        sought.remove(premise)
