"""A paper's displays, each as chains of the `.whp` language or with why it is not read."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from whp.results.source import InputError, Span
from whp.syntax.tex import lines, refusals
from whp.syntax.tex.context import Context
from whp.syntax.tex.inputs import Inputs
from whp.syntax.tex.layout import lay_out
from whp.syntax.tex.names import Name
from whp.syntax.tex.nodes import Node, place_of
from whp.syntax.tex.scanner import Scanner, Written
from whp.syntax.tex.symbols import RELATIONS
from whp.syntax.tex.terms import read_term

_INNER = {r"\begin{gathered}": "gather", r"\begin{multlined}": "multline"}
_LAYOUT = re.compile(r"(?<!\\)%.*|\\\\(\[[^\]]*\])?|&|\\(notag|nonumber|q?quad)\b|\\label\{[^}]*\}")


@dataclass(frozen=True, slots=True)
class Step:
    span: Span  # from its relation to the end of its right side
    relation: str
    right: str
    written: str  # both sides, as the author has them
    names: tuple[str, ...]  # its own, and those that premises link to them
    doubt: str = ""  # a remark that may be a condition
    may_define: str = ""  # the name that is alone at an end of the chain, beside its `=`


@dataclass(frozen=True, slots=True)
class Chain:
    """Its terms and names are in the `.whp` language."""

    span: Span
    premises: tuple[tuple[str, Span], ...]
    first: str
    steps: tuple[Step, ...]
    spellings: Mapping[str, str]  # of each name, in the paper
    undeclared: frozenset[str]
    unknowns: frozenset[str]


@dataclass(frozen=True, slots=True)
class Display:
    span: Span  # of what opens it
    label: str = ""
    chains: tuple[Chain, ...] = ()
    fault: InputError | None = None

    @property
    def is_skipped(self) -> bool:
        return not self.chains and self.fault is None


@dataclass(slots=True)
class Paper:
    file: str
    displays: list[Display] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)  # by the name in a span


def read_paper(name: str) -> Paper:
    """Raises `InputError` only if the file itself cannot be read."""
    inputs, context, paper = Inputs(name), Context(), Paper(name)
    for item in Scanner(inputs).scan():
        if isinstance(item, InputError):
            paper.errors.append(item)
        elif item.is_comment:
            _obey(item, context, paper)
        elif context.skips_next:
            context.skips_next = None
            paper.displays.append(Display(item.opener.span))
        else:
            paper.displays.append(_display(item, context))
    paper.texts = {file.name: file.text for file in inputs.files.values()}
    return paper


def _obey(comment: Written, context: Context, paper: Paper) -> None:
    try:
        if comment.fault:
            raise comment.fault
        context.obey(comment.opener, comment.tokens)
    except InputError as error:
        paper.errors.append(error)
        context.broken = context.broken or comment.opener.span


def _display(written: Written, context: Context) -> Display:
    span = written.opener.span
    found = re.search(r"\\label\{([^{}]*)\}", "".join(token.text for token in written.tokens))
    label = found[1] if found else ""
    try:
        if written.fault:
            raise written.fault
        if context.broken:
            message = f"the comment at {context.broken.file}:{context.broken.line} was not read"
            raise InputError(span, f"{message}, and may bear on this display", "mend it first")
        runs = lines.runs(lay_out(written.tokens), _arrangement(written))
        if not runs:
            raise InputError(span, "this display is empty", refusals.SKIP)
        return Display(span, label, tuple(_chain(run, context) for run in runs))
    except InputError as error:
        return Display(span, label, fault=error.with_traceback(None))


def _arrangement(written: Written) -> str:
    """The environment that sets the lines."""
    inner = (_INNER[token.text] for token in written.tokens if token.text in _INNER)
    return next(inner, written.environment)


def _chain(run: lines.Run, context: Context) -> Chain:
    _check_sides(run)
    scope, identifier = context.scope(), context.identifiers.of
    sides = [(read_term(side, scope).text, scope.take_used()) for side in run.sides]
    if not run.relations:
        raise refusals.fault(run.sides[0], "is in no relation, so it claims nothing", refusals.SKIP)
    steps = []
    names: dict[str, Name] = {}
    for at, ((left, in_left), (right, in_right)) in enumerate(pairwise(sides)):
        relation, used = run.relations[at], in_left | in_right
        names |= used
        defined = ""
        if relation.text == "=" and at == 0:
            defined = _lone_name(left, in_left, in_right, context)
        if relation.text == "=" and at == len(run.relations) - 1 and not defined:
            defined = _lone_name(right, in_right, in_left, context)
        steps.append(
            Step(
                relation.token.through(place_of(run.sides[at + 1])).span,
                RELATIONS[relation.text],
                right,
                " ".join(map(_source, (run.sides[at], [relation], run.sides[at + 1]))),
                tuple(map(identifier, context.bearing_on(used)[0].values())),
                run.doubts.get(at, ""),
                defined,
            )
        )
    names, premises = context.bearing_on(names)
    declared, span = context.declared, place_of(run.sides[0]).span
    undeclared = [identifier(name) for key, name in names.items() if key not in declared.names]
    return Chain(
        span,
        (
            *((f"let {name} : real", span) for name in undeclared),
            *((premise.text, premise.span) for premise in premises),
        ),
        sides[0][0],
        tuple(steps),
        {identifier(name): declared.names.get(key, name).spelling for key, name in names.items()},
        frozenset(undeclared),
        frozenset(identifier(name) for key, name in names.items() if key in declared.unknowns),
    )


def _lone_name(side: str, own: Mapping[str, Name], other: Container[str], context: Context) -> str:
    """The side, if it is a name of which nothing else is said."""
    alone = (key for key, name in own.items() if context.identifiers.of(name) == side)
    return side if any(key not in other and not context.constrains(key) for key in alone) else ""


def _check_sides(run: lines.Run) -> None:
    for at, side in enumerate(run.sides):
        if side and side[-1].text == ":" and at < len(run.relations):
            raise refusals.unexpected(side, len(side) - 1)
        if not side:
            relation = run.relations[min(at, len(run.relations) - 1)]
            where = "after" if at == len(run.relations) else "before"
            fix = "write both sides in this display"
            raise refusals.fault([relation], f"has no term {where} it", fix)


def _source(nodes: Sequence[Node]) -> str:
    place = place_of(nodes)
    return " ".join(_LAYOUT.sub(" ", place.file.text[place.start : place.end]).split())
