"""The pieces of text that a statement's meaning depends on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

from whp.elaborate.module import Module
from whp.results.source import Span
from whp.syntax import tree
from whp.syntax.contents import DefineEntry, TheoremEntry


@dataclass(frozen=True, slots=True)
class Piece:
    module: Module
    node: tree.Premise | tree.Expr  # an expression is the claim


def pieces(module: Module, entry: TheoremEntry) -> list[Piece]:
    """Its premises and claim, then the top-level defines that they use, directly or not.

    A define that only the proof uses is left out.
    """
    theorem = module.contents.theorem(entry, with_proof=False)
    found, wanted = [Piece(module, theorem.claim)], free_names(theorem.claim)
    for premise in reversed((*module.contents.premises(entry.lent), *theorem.premises)):
        if isinstance(premise, tree.Define):
            if premise.name.text not in wanted:
                continue
            wanted.remove(premise.name.text)
        if isinstance(premise, tree.Let):
            wanted = _outside(premise.groups, wanted)
        else:
            wanted |= free_names(premise)
        found.append(Piece(module, premise))
    return [*reversed(found), *_defines(module, entry, wanted)]


def _defines(module: Module, entry: TheoremEntry, names: set[str]) -> Iterator[Piece]:
    pending: list[tuple[Module, TheoremEntry | DefineEntry, set[str]]] = [(module, entry, names)]
    seen = set()
    for user, place, wanted in pending:
        for name in sorted(wanted):
            if (found := user.resolve_define(name, place)) is not None and found not in seen:
                seen.add(found)
                owner, define = found
                node = owner.contents.define(define)
                pending.append((owner, define, free_names(node)))
                yield Piece(owner, node)


def children(node: Any) -> Iterator[Any]:
    """The nodes directly under one, in the order of the text."""
    for field in fields(node):
        value = getattr(node, field.name)
        for each in value if isinstance(value, tuple) else (value,):
            if is_dataclass(each) and not isinstance(each, Span):
                yield each


def descendants(node: Any) -> Iterator[tuple[Any, Any]]:
    """Each node under this one, with its parent."""
    for child in children(node):
        yield child, node
        yield from descendants(child)


def bound_names(binder: tree.Binder) -> set[str]:
    names = binder.names if isinstance(binder, tree.Typed) else (binder.name,)
    return {name.text for name in names}


def free_names(node: Any) -> set[str]:
    match node:
        case tree.Name():
            return {node.text}
        case tree.Typed():
            return free_names(node.type)
        case tree.RangeBinder():
            return free_names(node.low) | free_names(node.high)
        case tree.MemberBinder():
            return free_names(node.set)
        case tree.DrawBinder():
            return free_names(node.law)
        case tree.Assume():
            return free_names(node.formula)
        case tree.Quantifier() | tree.Bound() | tree.SetOf():
            return _outside([node.binder], free_names(node.body))
        case tree.Whp():
            return free_names(node.budget) | _outside([node.binder], free_names(node.body))
        case tree.Fun():
            return _outside(node.parameters, free_names(node.body))
        case tree.Define():
            inner = free_names(node.body)
            if node.result is not None:
                inner = (inner - {node.name.text}) | free_names(node.result)
            return _outside(node.parameters, inner)
    return {name for child in children(node) for name in free_names(child)}


def _outside(binders: Iterable[tree.Binder], inside: set[str]) -> set[str]:
    for binder in reversed(list(binders)):
        inside = (inside - bound_names(binder)) | free_names(binder)
    return inside
