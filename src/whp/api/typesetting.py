"""Statements and bounds as mathematics for a notebook."""

from __future__ import annotations

from pathlib import Path

from whp.api import markdown
from whp.check.loading import Loader, Ref
from whp.check.passages import Collector
from whp.render.latex import Options, formula, statement, writer_for
from whp.render.latex.sentences import Prose
from whp.results.source import InputError
from whp.syntax import tree
from whp.syntax.contents import DefineEntry
from whp.syntax.parse import parse_term
from whp.syntax.passages import Passage

_NOTEBOOK = Options(width=520)


def statement_markdown(loader: Loader, ref: Ref) -> str:
    """With the defines that it uses. It is empty if the statement cannot be typeset."""
    module = loader.modules[ref.path]
    try:
        passage = Collector().passage(module, module.entry(ref.name), with_proof=False)
        return markdown.blocks(*(_prose(statement(each, _NOTEBOOK)) for each in _used(passage)))
    except (InputError, RecursionError):
        return ""


def _used(passage: Passage, found: dict[Passage, None] | None = None) -> list[Passage]:
    found = {} if found is None else found
    for each in passage.uses:
        if each not in found:
            _used(each, found)
    found[passage] = None
    return list(found)


def _prose(prose: Prose) -> str:
    """Punctuation after a display moves into it."""
    parts: list[str] = []
    after_display = False
    for item in prose:
        if not isinstance(item, str):
            parts += ["\n\n$$", markdown.math(item.math), "$$\n\n"]
        elif after_display and item.startswith((",", ".", ";")):
            parts[-1:] = [item[0], parts[-1], markdown.math(item[1:]).lstrip()]
        else:
            parts.append(markdown.math(item).lstrip() if after_display else markdown.math(item))
        after_display = not isinstance(item, str)
    return "".join(parts).strip()


def bound_latex(loader: Loader, text: str, file: str | None) -> str:
    """A define's name gives its body."""
    named, _, term = text.rpartition("::")
    node = parse_term(term, "<term>")
    if isinstance(node, tree.Name) and (found := _define(loader, named or file, node.text)):
        assert isinstance(found.item, tree.Define)
        (shown,) = writer_for(found, _NOTEBOOK).term(found.item.body, shown=True)
        return shown if isinstance(shown, str) else shown.math
    return formula(node, _NOTEBOOK)


def _define(loader: Loader, file: str | None, name: str) -> Passage | None:
    own: Path | None = None if file is None else loader.load(file)
    # A file comes after those that it imports, and hides their names.
    for path in [*filter(None, [own]), *reversed(loader.modules.sources)]:
        for entry in loader.modules[path].contents.entries:
            if isinstance(entry, DefineEntry) and entry.name.text == name:
                return Collector().passage(loader.modules[path], entry)
    return None
