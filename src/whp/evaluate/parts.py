"""Taking a term apart, for all that work on terms without the kernel."""

from __future__ import annotations

from collections.abc import Iterator

from whp.terms.term import Term


def conjuncts(formula: Term) -> Iterator[Term]:
    """The operands of `and`, as written. The kernel's namesake also looks under `not`."""
    if formula.op == "and":
        for part in formula.args:
            yield from conjuncts(part)
    else:
        yield formula


def all_parts(*terms: Term) -> tuple[Term, ...]:
    """The terms and all their subterms, each once, from the outside in."""
    seen: dict[Term, None] = {}
    pending = list(reversed(terms))
    while pending:
        if (part := pending.pop()) not in seen:
            seen[part] = None
            pending += reversed(part.args)
    return tuple(seen)
