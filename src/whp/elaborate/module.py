"""One file among its imports: which names each theorem sees, and its statement on demand."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import TypeVar

from whp.elaborate.excerpt import define_text, theorem_text
from whp.elaborate.expressions import define
from whp.elaborate.outline import Heading, Inexpressible, Statement, Variable
from whp.elaborate.scope import Definition, Scope
from whp.elaborate.theorems import TheoremReader, heading_of
from whp.kernel.axioms import AXIOMS, SCHEMAS
from whp.results.source import InputError, Span
from whp.syntax import tree
from whp.syntax.contents import Contents, DefineEntry, TheoremEntry
from whp.terms.definitions import DEFINITIONS
from whp.terms.outcomes import CHANCE

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class _Theorem:
    entry: TheoremEntry
    position: int


@dataclass(eq=False, slots=True)
class _Define:
    """A top-level define."""

    module: Module
    entry: DefineEntry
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

    def __init__(self, source: tree.File | Contents, imports: Sequence[Module] = ()) -> None:
        self.contents = source if isinstance(source, Contents) else Contents.of(source)
        self.file = source.file
        self.text = source.text
        self._imported = _imported(tuple(imports))
        self._theorems: dict[str, _Theorem] = {}
        self._defines: dict[str, _Define] = {}
        self._unused_premises: list[tuple[tuple[Span, ...], int]] = []
        self._positions: dict[Span, int] = {}
        self._repeats: list[InputError] = []
        self._readings: dict[tuple[str, bool], _Reading | InputError] = {}
        self._collect()
        self._unread_defines = list(reversed(self._defines.values()))
        self.headings: tuple[Heading, ...] = tuple(
            heading_of(theorem.entry.heading) for theorem in self._theorems.values()
        )
        self.routine = [heading.name for heading in self.headings if heading.routine]
        self.definitions: tuple[str, ...] = tuple(self._defines)

    def _collect(self) -> None:
        for position, entry in enumerate(self.contents.entries):
            if isinstance(entry, TheoremEntry):
                self._positions[entry.span] = position
                self._enter(self._theorems, entry.name, _Theorem(entry, position))
            elif isinstance(entry, DefineEntry):
                self._positions[entry.span] = position
                self._enter(self._defines, entry.name, _Define(self, entry, position))
            else:
                self._unused_premises.append((entry.lent, position))

    def _enter(self, table: dict[str, _T], name: tree.Name, entry: _T) -> None:
        if table.setdefault(name.text, entry) is not entry:
            message = f"this file already has a `{name.text}`"
            self._repeats.append(InputError(name.span, message, "rename one of them"))

    def entry(self, name: str) -> TheoremEntry:
        return self._theorems[name].entry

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

    def namesakes(self, name: str, seen_from: str) -> list[Module]:
        """That module, and then those that hold the lemmas which it hides."""
        return list(_View(self, self._theorems[seen_from].position).owners(name))

    def resolve_define(
        self, name: str, seen_from: TheoremEntry | DefineEntry
    ) -> tuple[Module, DefineEntry] | None:
        """The top-level define that a name means there, unless something local hides it."""
        found = _View(self, self._positions[seen_from.span]).define_named(name)
        return None if found is None else (found.module, found.entry)

    def scope_at_end(self) -> Scope:
        """The defines that a term sees if it comes after all of the file."""
        return Scope(_View(self, len(self.contents.entries)))

    def routine_above(self, name: str) -> list[str]:
        """The file's own `routine` lemmas above a theorem."""
        position = self._theorems[name].position
        return [each for each in self.routine if self._theorems[each].position < position]

    @property
    def imported(self) -> Sequence[Module]:
        """Each comes once, after those that it imports."""
        return self._imported.modules

    def errors(self, with_theorems: bool = True) -> list[InputError]:
        """The first fault of each theorem and define, in the order of the file."""
        checks: list[Callable[[], object]] = [
            *(partial(self._definition, each) for each in self._defines.values()),
            *(partial(self.statement, name) for name in self._theorems if with_theorems),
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
            uses = self._reading(name, True).uses
            last = [theorem_text(self.contents.lines, self.entry(name))]
        else:
            self._definition(self._defines[name])
            uses, last = [self._defines[name]], []
        needed = _closure(uses)
        if len({each.entry.name.text for each in needed}) < len(needed):
            # One file cannot hold two defines of a name, so the imported ones stay imported.
            needed = [each for each in needed if each.module is self]
        modules = (*self.imported, self)
        needed.sort(key=lambda each: (modules.index(each.module), each.position))
        texts = [define_text(each.module.contents.lines, each.entry) for each in needed]
        return "\n\n".join([*texts, *last]) + "\n"

    def _reading(self, name: str, with_proof: bool) -> _Reading:
        theorem = self._theorems[name]
        key = (name, with_proof and theorem.entry.has_proof)

        def read() -> _Reading:
            view = _View(self, theorem.position)
            reader = TheoremReader(view)
            node = self.contents.theorem(theorem.entry, with_proof)
            statement = reader.read(node, self.contents.premises(theorem.entry.lent))
            return _Reading(statement, reader.cited, view.uses)

        if key not in self._readings:
            self._readings[key] = _attempt(read, theorem.entry.heading.span)
        return _unless_error(self._readings[key])

    def _read_premises(self, lent: tuple[Span, ...], position: int) -> None:
        reader = TheoremReader(_View(self, position))
        _unless_error(_attempt(partial(reader.premises, self.contents.premises(lent)), lent[0]))

    def _definition(self, wanted: _Define) -> Definition:
        # Going in the order of the file keeps a long chain of defines off the stack.
        while wanted.outcome is None:
            first = self._unread_defines[-1]
            view, node = _View(self, first.position), self.contents.define(first.entry)
            first.outcome = _attempt(partial(define, node, Scope(view)), node.span)
            first.uses = view.uses
            self._unread_defines.pop()
        return _unless_error(wanted.outcome)


class _Imported:
    """The names that a list of imports brings."""

    def __init__(self, imports: Sequence[Module]) -> None:
        self.modules = tuple(
            dict.fromkeys(each for module in imports for each in (*module.imported, module))
        )

    @cached_property
    def defines(self) -> dict[str, _Define]:
        return {name: each for module in self.modules for name, each in module._defines.items()}

    @cached_property
    def owners(self) -> dict[str, list[Module]]:
        """Of each theorem's name, the nearest first."""
        owners: dict[str, list[Module]] = {}
        for module in reversed(self.modules):
            for name in module._theorems:
                owners.setdefault(name, []).append(module)
        return owners


_imported = lru_cache(maxsize=4)(_Imported)  # most files import the library and nothing else


class _View:
    """What can be seen from one place in a module. `uses` records the defines that were found."""

    def __init__(self, module: Module, position: int) -> None:
        self._module = module
        self._position = position
        self.uses: list[_Define] = []

    def _nearest_first(self) -> Iterator[Module]:
        yield self._module
        yield from reversed(self._module.imported)

    def _sees(self, module: Module, entry: _Theorem | _Define | None) -> bool:
        return entry is not None and (module is not self._module or entry.position < self._position)

    def define_named(self, name: str) -> _Define | None:
        own = self._module._defines.get(name)
        return own if self._sees(self._module, own) else self._module._imported.defines.get(name)

    def definition(self, name: str) -> Definition | None:
        if (found := self.define_named(name)) is None:
            return None
        self.uses.append(found)
        return found.module._definition(found)

    def definition_names(self) -> Iterable[str]:
        for module in self._nearest_first():
            yield from (name for name, each in module._defines.items() if self._sees(module, each))

    def is_defined_below(self, name: str) -> bool:
        return name in self._module._defines

    def owners(self, name: str) -> Iterator[Module]:
        if self._sees(self._module, self._module._theorems.get(name)):
            yield self._module
        yield from self._module._imported.owners.get(name, ())

    def owner(self, name: str) -> Module | None:
        return next(self.owners(name), None)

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
        return (*(name for name in variables if name != CHANCE.data), *lemma.claim.binders)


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
