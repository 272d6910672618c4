"""Reads files and their imports. Each is read once, so the whole run sees one text of it."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from whp.check.files.conclusions import concluded_operators
from whp.check.files.library import Library
from whp.check.workers.limits import Limits, OutOfTime, alarm
from whp.elaborate.module import Module
from whp.elaborate.outline import Heading, Statement
from whp.results.source import InputError, Span, did_you_mean, start_of
from whp.syntax.contents import Contents, DefineEntry, TheoremEntry
from whp.syntax.decoding import plain
from whp.syntax.parse import parse, read_source
from whp.terms.term import Term


@dataclass(frozen=True, slots=True)
class Source:
    contents: Contents
    imports: tuple[Path, ...]
    digest: str  # of its text, whose line ends are plain, and of its imports' digests
    # Of each theorem's conclusion: from the index, or as they are worked out.
    operators: dict[str, frozenset[str]] = field(default_factory=dict, compare=False)
    holds_laws: bool = False
    in_library: bool = False


class Ref(NamedTuple):
    """A theorem, by its file's resolved path and its name."""

    path: Path
    name: str


@dataclass(frozen=True, eq=False)
class Imports:
    """The theorems that a file imports, oldest first, hidden or not.

    Files with the same imports share one, so what is worked out from it can be kept under it.
    """

    theorems: Sequence[Ref]
    library: Sequence[Ref]
    others: Sequence[Ref]
    laws: Sequence[Ref]
    routine: Sequence[Ref]


class Modules:
    """The files that were read, each after those that it imports."""

    def __init__(self) -> None:
        self.sources: dict[Path, Source] = {}
        self._modules: dict[Path, Module] = {}
        self._paths: dict[Module, Path] = {}
        self._headings: dict[Path, dict[str, Heading]] = {}
        self._imports: dict[Sequence[Module], Imports] = {}

    def __getitem__(self, path: Path) -> Module:
        return self._modules[path]

    def __reduce__(self) -> tuple[object, ...]:
        """Terms cannot leave their process, so a spawned worker gets the texts alone."""
        return _modules_of, (self.sources,)

    def with_files(self, sources: Mapping[Path, Source]) -> Modules:
        """A copy that has these too. It shares what has been elaborated of the others."""
        other = Modules()
        vars(other).update({name: dict(table) for name, table in vars(self).items()})
        for path, source in sources.items():
            other.add(path, source)
        return other

    def add(self, path: Path, source: Source) -> None:
        module = Module(source.contents, [self[other] for other in source.imports])
        self.sources[path] = source
        self._modules[path] = module
        self._paths[module] = path
        self._headings[path] = {heading.name: heading for heading in module.headings}

    def heading(self, ref: Ref) -> Heading:
        return self._headings[ref.path][ref.name]

    def statement(self, ref: Ref) -> Statement | None:
        """Without its proof. None if it has an error, or cannot be written as a term."""
        with suppress(InputError):
            found = self[ref.path].statement(ref.name, with_proof=False)
            return found if isinstance(found, Statement) else None
        return None

    def operators(self, ref: Ref) -> frozenset[str]:
        """Those of its conclusion. This elaborates the statement only if the index lacks them."""
        known = self.sources[ref.path].operators
        if ref.name not in known:
            known[ref.name] = concluded_operators(self.statement(ref))
        return known[ref.name]

    def needs(self, ref: Ref) -> frozenset[str] | None:
        """Those that a term must have for a routine lemma to bear on it, if the index tells."""
        return self.sources[ref.path].operators.get(f"{ref.name} needs")

    def theorems(self, path: Path) -> list[Ref]:
        return [Ref(path, name) for name in self._headings[path]]

    def resolve(self, name: str, seen_from: Ref) -> Ref | None:
        module = self[seen_from.path].resolve(name, seen_from.name)
        return None if module is None else Ref(self._paths[module], name)

    def namesakes(self, name: str, seen_from: Ref) -> list[Ref]:
        """The lemma that the name means there, and then those that it hides."""
        modules = self[seen_from.path].namesakes(name, seen_from.name)
        return [Ref(self._paths[module], name) for module in modules]

    def imports(self, path: Path) -> Imports:
        if (imported := self[path].imported) not in self._imports:
            paths = {self._paths[module] for module in imported}
            files = [(s, self.theorems(each)) for each, s in self.sources.items() if each in paths]
            self._imports[imported] = Imports(
                [ref for _, refs in files for ref in refs],
                [ref for source, refs in files if source.in_library for ref in refs],
                [ref for source, refs in files if not source.in_library for ref in refs],
                [ref for source, refs in files if source.holds_laws for ref in refs],
                [Ref(self._paths[module], name) for module in imported for name in module.routine],
            )
        return self._imports[imported]

    def theorems_above(self, ref: Ref) -> list[Ref]:
        """Those of its own file."""
        names = takewhile(ref.name.__ne__, self._headings[ref.path])
        return [Ref(ref.path, name) for name in names]

    def theorems_before(self, ref: Ref) -> list[Ref]:
        return [*self.imports(ref.path).theorems, *self.theorems_above(ref)]

    def is_law(self, ref: Ref) -> bool:
        """Whether it is one of the elementary laws, which the scalar prover applies by itself."""
        return self.sources[ref.path].holds_laws

    def laws_before(self, ref: Ref) -> list[Ref]:
        own = self.theorems_above(ref) if self.is_law(ref) else []
        return [*self.imports(ref.path).laws, *own]

    def has_proof(self, ref: Ref) -> bool:
        return self[ref.path].entry(ref.name).has_proof

    def routine_above(self, ref: Ref) -> list[Ref]:
        return [Ref(ref.path, name) for name in self[ref.path].routine_above(ref.name)]

    def routine_before(self, ref: Ref) -> list[Ref]:
        """Oldest first. Hiding a name does not remove one."""
        return [*self.imports(ref.path).routine, *self.routine_above(ref)]

    def cited(self, ref: Ref) -> list[Ref]:
        """This elaborates the proof, which has no bound on its time: call it in a worker."""
        lemmas = (self.resolve(name, ref) for name in self[ref.path].cited(ref.name))
        return [lemma for lemma in lemmas if lemma is not None]


def _modules_of(sources: Mapping[Path, Source]) -> Modules:
    return Modules().with_files(sources)


class Loader:
    """Fills `modules`. What cannot be read goes to `errors`, and the loading goes on."""

    def __init__(self, library: Library, seconds: float | None = Limits().overhead) -> None:
        """`seconds` bounds the reading of one file. With None, no signal or timer is touched."""
        self.library = library
        self.modules = Modules()
        self.errors: list[InputError] = []
        self.texts: dict[str, str] = {}  # by the name in a span, for quoting
        self.given: dict[str, str] = {}  # texts that stand for files, which need not exist
        self.fetch: Callable[[Path], None] = lambda _: None  # may make a file that is imported
        self._seconds = seconds
        self._has_library = False
        self._unreadable: set[Path] = set()
        self._importers: dict[Path, str] = {}  # the files being loaded, outermost first
        self._library_names: dict[tuple[type, str], Path] = {}

    def copy(self) -> Loader:
        """One that goes on from what this has read."""
        other = Loader(self.library, self._seconds)
        other.modules = self.modules.with_files({})
        other.errors, other.texts = list(self.errors), dict(self.texts)
        other._unreadable, other._has_library = set(self._unreadable), self._has_library
        return other

    def load(self, name: str) -> Path | None:
        """The key of the file in `modules`, or None if it cannot be read."""
        path = Path(os.path.realpath(name))
        if path not in self.modules.sources and path not in self._unreadable:
            self._importers[path] = name
            try:
                self._read(path, name)
            except InputError as error:
                self.errors.append(error)
                self._unreadable.add(path)
            finally:
                del self._importers[path]
        return None if path in self._unreadable else path

    def load_library(self) -> list[Path]:
        """Its readable files, each after those that it imports."""
        for file in () if self._has_library else self.library.files:
            self.load(_nearby(file))
        self._has_library = True
        return [path for path, source in self.modules.sources.items() if source.in_library]

    def write_index(self, needs: Callable[[Term], Set[str]] = lambda _: set()) -> None:
        """Of the library. `needs` tells which operators a routine lemma is of no use without."""
        files = {}
        for path in self.load_library():
            source, refs = self.modules.sources[path], self.modules.theorems(path)
            text, statement = source.contents.text, self.modules.statement
            found = {
                ref.name: " ".join(sorted(concluded_operators(statement(ref)))) for ref in refs
            }
            rows = Contents.of(parse(text, source.contents.file)).index()
            routine = (statement(ref) for ref in refs if self.modules.heading(ref).routine)
            found |= {
                f"{s.heading.name} needs": " ".join(sorted(needs(s.formula))) for s in routine if s
            }
            files[path] = text, [*rows, ["operators", source.digest, found]]
        self.library.write_index(files)

    def _read(self, path: Path, name: str) -> None:
        if _is_whp(name) and not _is_whp(path.name) and name not in self.given:
            # An error would quote a line of whatever the link leads to.
            message = "this is a link to a file that is not a .whp file"
            raise InputError(start_of(name), message, "link to a .whp file, or copy the text")
        try:
            wall = None if os.path.isfile(name) else self._seconds  # a pipe may stay silent
            with nullcontext() if self._seconds is None else alarm(self._seconds, wall):
                if name in self.given:
                    text = plain(self.given[name])
                else:
                    text = read_source(Path(name), "UTF-8" if self.library.holds(path) else None)
                self.texts[name] = text
                rows = self.library.index_of(path, text)
                if rows is None:
                    contents = Contents.of(parse(text, name))
                else:
                    contents = Contents.from_index(rows, text, name)
        except OutOfTime as late:
            message = f"this file could not be read: {late}"
            raise InputError(start_of(name), message, "split it into smaller files") from None
        holds_laws, in_library = path in self.library.law_files, self.library.holds(path)
        imports = self._laws(holds_laws) if in_library else self.load_library()
        imports += [self._import(item.path, item.span, path) for item in contents.imports]
        digests = [self.modules.sources[other].digest for other in imports]
        digest = hashlib.sha256(f"{' '.join(digests)}\n{contents.text}".encode()).hexdigest()
        operators = _operators(rows, digest)
        source = Source(contents, tuple(imports), digest, operators, holds_laws, in_library)
        self.modules.add(path, source)
        if in_library:
            self._claim_names(path, contents)

    def _laws(self, are_its_own: bool) -> list[Path]:
        files = () if are_its_own else self.library.law_files
        loaded = (
            path if path in self.modules.sources else self.load(_nearby(path)) for path in files
        )
        return list(filter(None, loaded))

    def _claim_names(self, path: Path, contents: Contents) -> None:
        """All of the library is in scope at once, so one of two namesakes could never be used."""
        for entry in contents.entries:
            if isinstance(entry, TheoremEntry | DefineEntry):
                name = entry.name
                owner = self._library_names.setdefault((type(entry), name.text), path)
                if owner != path:
                    message = f"the library already has a `{name.text}`, in {owner.name}"
                    self.errors.append(InputError(name.span, message, "rename one of them"))

    def _import(self, written: str, span: Span, importer: Path) -> Path:
        beside = os.path.join(importer.parent, written)
        self.fetch(Path(beside))
        if not os.path.isfile(beside):
            message = f'there is no file "{written}" to import'
            raise InputError(span, message, self._fix_import(written, importer))
        path = Path(os.path.realpath(beside))
        if not (_is_whp(written) and _is_whp(path.name)):
            what = "leads to a file that is" if _is_whp(written) else "is"
            message = f'"{written}" {what} not a .whp file'
            raise InputError(span, message, "only .whp files can be imported")
        if path in self._importers:
            ring = list(self._importers.values())[list(self._importers).index(path) :]
            message = f"these files import each other: {' -> '.join([*ring, ring[0]])}"
            raise InputError(span, message, "move what they share into a file of its own")
        if self.library.holds(importer) and not self.library.holds(path):
            raise InputError(span, "the library cannot import a file from outside it")
        name = os.path.normpath(os.path.join(os.path.dirname(span.file), written))
        if self.load(name if os.path.realpath(name) == str(path) else str(path)) is None:
            raise InputError(span, f'"{written}" cannot be imported', "mend the error in it first")
        return path

    def _fix_import(self, written: str, importer: Path) -> str:
        folder, wanted = os.path.split(written)
        names = [os.path.join(folder, name) for name in _whp_files(importer.parent / folder)]
        in_library = {name for file in self.library.files for name in (file.name, file.stem)}
        if wanted in in_library and not self.library.holds(importer):
            return "the library is in scope without an import"
        others = [name for name in names if name != importer.name]
        return did_you_mean(written, others) or "the path starts from the importing file's folder"


def _operators(rows: Sequence[object] | None, digest: str) -> dict[str, frozenset[str]]:
    """They depend on imported defines, so their row has the digest that covers the imports."""
    match rows:
        case [*_, ["operators", made_from, dict(found)]] if made_from == digest:
            return {name: frozenset(words.split()) for name, words in found.items()}
    return {}


def neighbours(name: str) -> list[str]:
    """The `.whp` files in the same folder, spelt the same way."""
    folder = os.path.dirname(name)
    return [os.path.join(folder, file) for file in _whp_files(Path(folder))]


def _is_whp(name: str) -> bool:
    return name.lower().endswith(".whp")


def _whp_files(folder: Path) -> Iterator[str]:
    try:
        names = sorted(os.listdir(folder))
    except (OSError, ValueError):
        return
    yield from (name for name in names if name.endswith(".whp"))


def _nearby(path: Path) -> str:
    """The path from the working folder, if it is inside."""
    try:
        return str(path.relative_to(Path.cwd()))
    except (ValueError, OSError):
        return str(path)
