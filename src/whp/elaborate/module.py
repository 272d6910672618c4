"""One file among its imports: which names each theorem sees, and its statement on demand."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from whp.elaborate.excerpt import define_text, theorem_text
from whp.elaborate.expressions import define
from whp.elaborate.outline import Heading, Inexpressible, Statement, Variable
from whp.elaborate.scope import Definition, Scope
from whp.elaborate.theorems import TheoremReader, heading_of
from whp.kernel.axioms import AXIOMS, SCHEMAS
from whp.results.source import InputError, Span
from whp.syntax import tree
from whp.terms.definitions import DEFINITIONS

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class _Theorem:
    node: tree.Theorem
    lent: tuple[tree.Premise, ...]  # by its contexts
    position: int


@dataclass(eq=False, slots=True)
class _Define:
    """A top-level define."""

    module: Module
    node: tree.Define
    position: int
    outcome: Definition | InputError | None = None
    uses: list[_Define] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Reading:
    statement: Statement | Inexpressible
    cited: list[str]
    uses: list[_Define]


class Module:
    """Later imports hide earlier ones, and the file's own names hide them all.

    Imports are transitive. A theorem or a define sees only what is above it. A method that takes
    the name of a theorem raises `KeyError` if the file has none of that name.
    """

    def __init__(self, source: tree.File, imports: Sequence[Module] = ()) -> None:
        self.file = source.file
        self.text = source.text
        # Each module comes once, after those that it imports.
        self._imported: tuple[Module, ...] = tuple(
            dict.fromkeys(each for module in imports for each in (*module._imported, module))
        )
        self._theorems: dict[str, _Theorem] = {}
        self._defines: dict[str, _Define] = {}
        self._unused_premises: list[tuple[tuple[tree.Premise, ...], int]] = []
        self._repeats: list[InputError] = []
        self._readings: dict[tuple[str, bool], _Reading | InputError] = {}
        self._collect(source.items, None)
        self._unread_defines = list(reversed(self._defines.values()))
        self.headings: tuple[Heading, ...] = tuple(
            heading_of(theorem.node.heading) for theorem in self._theorems.values()
        )
        self.definitions: tuple[str, ...] = tuple(self._defines)

    def _collect(
        self,
        items: Iterable[tree.Define | tree.Theorem | tree.Context],
        lent: tuple[tree.Premise, ...] | None,
    ) -> None:
        """`lent` is None at the top level."""
        unused = lent is not None
        for item in items:
            position = len(self._theorems) + len(self._defines)
            unused = isinstance(item, tree.Define) and lent is not None
            if isinstance(item, tree.Context):
                self._collect(item.items, (*(lent or ()), *item.premises))
            elif isinstance(item, tree.Theorem):
                self._enter(self._theorems, item.heading.name, _Theorem(item, lent or (), position))
            elif lent is None:
                self._enter(self._defines, item.name, _Define(self, item, position))
            else:
                lent = (*lent, item)
        if unused and lent:
            self._unused_premises.append((lent, len(self._theorems) + len(self._defines)))

    def _enter(self, table: dict[str, _T], name: tree.Name, entry: _T) -> None:
        if table.setdefault(name.text, entry) is not entry:
            message = f"this file already has a `{name.text}`"
            self._repeats.append(InputError(name.span, message, "rename one of them"))

    def statement(self, name: str, with_proof: bool = True) -> Statement | Inexpressible:
        """Raises `InputError`."""
        return self._reading(name, with_proof).statement

    def cited(self, name: str) -> list[str]:
        """The lemmas that a theorem's proof cites, each once. The kernel's axioms are left out."""
        names = dict.fromkeys(self._reading(name, True).cited)
        return [each for each in names if self.resolve(each, name) is not None]

    def resolve(self, name: str, seen_from: str) -> Module | None:
        """The module that holds the lemma which the theorem `seen_from` means by `name`."""
        return _View(self, self._theorems[seen_from].position).owner(name)

    def routine_before(self, name: str) -> list[tuple[Module, str]]:
        """The `routine` lemmas above a theorem, oldest first. Hiding a name does not remove one."""
        position = self._theorems[name].position
        return [
            (module, each)
            for module in (*self._imported, self)
            for each, theorem in module._theorems.items()
            if theorem.node.heading.routine and (module is not self or theorem.position < position)
        ]

    def errors(self) -> list[InputError]:
        """The first fault of each theorem and define, in the order of the file."""
        checks: list[Callable[[], object]] = [
            *(partial(self._definition, each) for each in self._defines.values()),
            *(partial(self.statement, name) for name in self._theorems),
            *(partial(self._read_premises, *each) for each in self._unused_premises),
        ]
        found = list(self._repeats)
        for check in checks:
            try:
                check()
            except InputError as error:
                found.append(error)
        distinct = {(error.span, error.message): error for error in found}
        return sorted(distinct.values(), key=lambda e: (e.span.file, e.span.line, e.span.column))

    def standalone(self, name: str) -> str:
        """A theorem or a top-level define, as a file that holds the defines it needs."""
        if name in self._theorems:
            theorem = self._theorems[name]
            uses = self._reading(name, True).uses
            last = [theorem_text(self.text, theorem.node, theorem.lent)]
        else:
            self._definition(self._defines[name])
            uses, last = [self._defines[name]], []
        needed = _closure(uses)
        if len({each.node.name.text for each in needed}) < len(needed):
            # One file cannot hold two defines of a name, so the imported ones stay imported.
            needed = [each for each in needed if each.module is self]
        modules = (*self._imported, self)
        needed.sort(key=lambda each: (modules.index(each.module), each.position))
        texts = [define_text(each.module.text, each.node) for each in needed]
        return "\n\n".join([*texts, *last]) + "\n"

    def _reading(self, name: str, with_proof: bool) -> _Reading:
        theorem = self._theorems[name]
        key = (name, with_proof and theorem.node.proof is not None)

        def read() -> _Reading:
            view = _View(self, theorem.position)
            reader = TheoremReader(view)
            statement = reader.read(theorem.node, theorem.lent, with_proof)
            return _Reading(statement, reader.cited, view.uses)

        if key not in self._readings:
            self._readings[key] = _attempt(read, theorem.node.heading.span)
        return _unless_error(self._readings[key])

    def _read_premises(self, premises: tuple[tree.Premise, ...], position: int) -> None:
        reader = TheoremReader(_View(self, position))
        _unless_error(_attempt(partial(reader.premises, premises), premises[0].span))

    def _definition(self, wanted: _Define) -> Definition:
        # Going in the order of the file keeps a long chain of defines off the stack.
        while wanted.outcome is None:
            entry = self._unread_defines[-1]
            view = _View(self, entry.position)
            entry.outcome = _attempt(partial(define, entry.node, Scope(view)), entry.node.span)
            entry.uses = view.uses
            self._unread_defines.pop()
        return _unless_error(wanted.outcome)


class _View:
    """What can be seen from one place in a module. `uses` records the defines that were found."""

    def __init__(self, module: Module, position: int) -> None:
        self._module = module
        self._position = position
        self.uses: list[_Define] = []

    def _nearest_first(self) -> Iterator[Module]:
        yield self._module
        yield from reversed(self._module._imported)

    def _sees(self, module: Module, entry: _Theorem | _Define | None) -> bool:
        return entry is not None and (module is not self._module or entry.position < self._position)

    def definition(self, name: str) -> Definition | None:
        for module in self._nearest_first():
            if self._sees(module, module._defines.get(name)):
                self.uses.append(module._defines[name])
                return module._definition(module._defines[name])
        return None

    def definition_names(self) -> Iterable[str]:
        for module in self._nearest_first():
            yield from (name for name, each in module._defines.items() if self._sees(module, each))

    def is_defined_below(self, name: str) -> bool:
        return name in self._module._defines

    def owner(self, name: str) -> Module | None:
        return next(
            (m for m in self._nearest_first() if self._sees(m, m._theorems.get(name))), None
        )

    def is_citable(self, name: str) -> bool:
        return self.owner(name) is not None or name in (*AXIOMS, *SCHEMAS, *DEFINITIONS)

    def citable_names(self) -> Iterable[str]:
        yield from (*AXIOMS, *SCHEMAS)
        for module in self._nearest_first():
            yield from (name for name, each in module._theorems.items() if self._sees(module, each))

    def is_stated_below(self, name: str) -> bool:
        return name in self._module._theorems

    def argument_names(self, name: str) -> Collection[str] | None:
        owner = self.owner(name)
        lemma = None if owner is None else owner.statement(name, with_proof=False)
        if not isinstance(lemma, Statement):
            return None
        variables = (each.name for each in lemma.premises if isinstance(each, Variable))
        return (*variables, *lemma.claim.binders)


def _attempt(read: Callable[[], _T], span: Span) -> _T | InputError:
    try:
        return read()
    except InputError as error:
        return error
    except RecursionError:
        return InputError(span, "this is nested too deeply", "write it with less nesting")


def _unless_error(outcome: _T | InputError) -> _T:
    if isinstance(outcome, InputError):
        raise outcome.with_traceback(None)
    return outcome


def _closure(uses: list[_Define]) -> list[_Define]:
    """These defines, and all that they use in turn."""
    found: dict[_Define, None] = {}
    pending = list(uses)
    while pending:
        if (entry := pending.pop()) not in found:
            found[entry] = None
            pending.extend(entry.uses)
    return list(found)
