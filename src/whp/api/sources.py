"""How the caller names what to work on: by a text, a path, a name or a `Theorem`."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NoReturn, TypeAlias

from whp.api import markdown
from whp.api.errors import InputError, raise_any

if TYPE_CHECKING:
    from whp.check.files.loading import Loader, Ref
    from whp.check.files.targets import Target

Subject: TypeAlias = "str | os.PathLike[str] | Theorem"

TEXT = "<text>"
_PATH = re.compile(r"[^\n#]*\.(whp|tex|zip|tar|tgz|gz)(::\S*)?")


@dataclass(frozen=True, slots=True, kw_only=True)
class Theorem:
    """A theorem as written. Nothing here says that it holds: pass it to `verify`."""

    name: str
    title: str
    kind: str  # theorem, lemma or axiom
    file: str
    line: int
    source: str  # with its proof
    defines: tuple[str, ...]  # the top-level ones that its statement names, for `bound`
    _origin: Source = field(compare=False)
    _typeset: str = field(compare=False)

    def __bool__(self) -> NoReturn:
        raise TypeError("a theorem has not been checked; write `whp.verify(theorem).passed`")

    def __repr__(self) -> str:
        return f"<Theorem {self.name}" + f" {self.title!r}" * bool(self.title) + ">"

    def __str__(self) -> str:
        return self.source

    def _repr_markdown_(self) -> str:
        head = markdown.heading(self.kind.title(), self.name, self.title)
        return markdown.blocks(head, self._typeset or markdown.verbatim(self.source))


@dataclass(frozen=True, slots=True)
class Source:
    """A TARGET of the command line, in which the file `TEXT` may stand for a text."""

    word: str
    text: str | None = None

    @classmethod
    def of(cls, subject: object) -> Source:
        if isinstance(subject, Theorem):
            return subject._origin
        if isinstance(subject, os.PathLike):
            word = os.fsdecode(subject)
            # A path never means the library's theorem of that name.
            return cls(word if os.path.exists(word) or "." in word else os.path.join(".", word))
        if not isinstance(subject, str):
            is_sympy = type(subject).__module__.startswith("sympy.")
            fix = "use `whp.verify_sympy`" if is_sympy else "give a text, a path or a name"
            raise InputError(f"a {type(subject).__name__} is no theorem or file", fix)
        if re.fullmatch(r"\S+", subject) or _PATH.fullmatch(subject) or os.path.exists(subject):
            return cls(subject)
        return cls(TEXT, subject)

    def word_for(self, loader: Loader) -> str:
        if self.text is not None:
            loader.given[TEXT] = self.text
        return self.word

    def targets(self, loader: Loader) -> list[Target]:
        """Errors go to `loader`."""
        from whp.check.files.targets import select

        return select(loader, [self.word_for(loader)])

    def theorems(self, loader: Loader) -> list[Ref]:
        from whp.check.files.loading import Ref

        found = [each for each in self.targets(loader) if isinstance(each, Ref)]
        raise_any(loader.errors)
        if not found:
            raise InputError("there is no theorem here", "write one, as in `lemma t show 1 < 2`")
        return found

    def only_theorem(self, loader: Loader) -> Ref:
        first, *others = self.theorems(loader)
        if others:
            fix = f'choose one, as in `whp.theorem(..., "{first.name}")`'
            raise InputError(f"there are {1 + len(others)} theorems here", fix)
        return first
