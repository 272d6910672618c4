"""Which file of a paper inputs the others, judged from the text with no macro expanded."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from whp.results.source import InputError, start_of
from whp.syntax.tex.projects import Project

MAX_FILES = 5_000
MAX_CHARACTERS = 100_000_000

_COMMENT = re.compile(r"(?<!\\)%.*")
_INPUT = re.compile(
    r"\\(?:@{0,2}input|include|includestandalone|subfile|subfileinclude)\*?\s*\{([^{}]*)\}"
    r"|\\(?:sub)?(?:import|inputfrom|includefrom)\*?\s*\{([^{}]*)\}\s*\{([^{}]*)\}"
    r"|\\input[ \t]+([\w./-]+)"
)
_CLASS = re.compile(r"\\document(?:class|style)\s*(?:\[[^\[\]]*\]\s*)?\{([^{}]*)\}")
_NAMES_ITS_ROOT = re.compile(r"^%+ *! *T[eE]X +root\b", re.MULTILINE)
_MOST_NEIGHBOURS = 100  # in each folder that is searched for the paper of a part
_MOST_NAMED = 10


def main_file(project: Project, top: str) -> str:
    """Raises `InputError` unless one file stands out."""
    names = list(islice(project.names(), MAX_FILES + 1))
    if not names:
        raise InputError(start_of(top), "there is no .tex file in this", "name the paper's source")
    found = names if len(names) == 1 else _declared(project, top) or _wholes(project, top, names)
    usual = [name for name in found if os.path.basename(name).lower() == "main.tex"]
    for choice in (found, usual, [name for name in usual if Path(name).parent == Path(top)]):
        if len(choice) == 1:
            return choice[0]
    listed = ", ".join(f"`{os.path.relpath(name, top)}`" for name in found[:_MOST_NAMED])
    listed += f" and {len(found) - _MOST_NAMED} more" * (len(found) > _MOST_NAMED)
    fix = f"name one, as in `{(usual or found)[0]}`"
    raise InputError(start_of(top), f"the main file could be any of {listed}", fix)


def whole_of(name: str, text: str) -> str | None:
    """A file that inputs this one, from the same folder or one of the two above."""
    part = Path(os.path.realpath(name))
    is_whole = r"\documentclass" in text and not says_it_is_a_part(text)
    for folder in [] if is_whole else part.parents[:3]:
        for other in sorted(islice(folder.glob("*.tex"), _MOST_NEIGHBOURS)):
            code = _COMMENT.sub("", _text(Project(), str(other))) if other != part else ""
            if str(part) in _inputs(code, [str(folder)]):
                return str(other)
    return None


def says_it_is_a_part(text: str) -> bool:
    return "subfiles" in _CLASS.findall(_COMMENT.sub("", text)) or bool(
        _NAMES_ITS_ROOT.search(text)
    )


def _declared(project: Project, top: str) -> list[str]:
    """The top-level files that arXiv's note names, in its newer or its older form."""
    older = _text(project, os.path.join(top, "00README.XXX"))
    named = re.findall(r"^(\S+)[ \t]+toplevelfile\b", older, re.MULTILINE)
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        sources = json.loads(_text(project, os.path.join(top, "00README.json")))["sources"]
        named += [str(each["filename"]) for each in sources if each.get("usage") == "toplevel"]
    wanted = {os.path.normpath(os.path.join(top, name)) for name in named}
    return [name for name in project.names() if name in wanted]


def _wholes(project: Project, top: str, names: Sequence[str]) -> list[str]:
    """The files that no other inputs. Documents come before figures and loose parts."""
    ranks: dict[str, int] = {}
    parts: set[str] = set()
    size = 0
    for name in names:
        text = _text(project, name) if len(names) <= MAX_FILES else ""
        if len(names) > MAX_FILES or (size := size + len(text)) > MAX_CHARACTERS:
            message = f"this has over {MAX_FILES:,} .tex files or {MAX_CHARACTERS:,} characters"
            raise InputError(start_of(top), message, "name the paper's main file")
        code = _COMMENT.sub("", text)
        parts |= _inputs(code, [os.path.dirname(name), top]) - {name}
        classes = set(_CLASS.findall(code))
        is_part = bool(classes & {"subfiles", "standalone"})
        ranks[name] = 0 if is_part else int(bool(classes) or r"\begin{document}" in code)
    roots = [name for name in names if name not in parts] or names
    best = max(ranks[name] for name in roots)
    return [name for name in roots if ranks[name] == best]


def _inputs(code: str, folders: Sequence[str]) -> set[str]:
    def spellings(parts: Sequence[str]) -> Iterator[str]:
        for folder in folders:
            name = os.path.normpath(os.path.join(folder, *(p.strip() for p in parts if p)))
            yield from (name, f"{name}.tex")

    return {name for parts in _INPUT.findall(code) for name in spellings(parts)}


def _text(project: Project, name: str) -> str:
    """A file that cannot be read gives its error only if the paper needs it."""
    with suppress(InputError):
        return project.read(name) if project.has(name) else ""
    return ""
