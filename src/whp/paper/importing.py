"""A paper's steps as a `.whp` file, each with the context that was inferred for it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from whp.paper.displays import Display, Link
from whp.paper.lemmas.lemma import Inexact, lemma_of
from whp.paper.naming import names
from whp.paper.reading import Paper
from whp.results.source import InputError


def imported(paper: Paper) -> tuple[str, set[Display]]:
    """With the displays that were not read. What is not a lemma is still there, as a comment."""
    blocks: list[list[str]] = []
    unread = {display for display in paper.displays if display.fault}
    for display, own in zip(paper.displays, names(paper), strict=True):
        if not display.steps:
            why = f"not read: {display.fault}" if display.fault else f"given: {display.why_given}"
            blocks.append(
                [_comment(f"{_place(display)}: {'skipped' if display.is_skipped else why}")]
            )
        for chain, name in zip(display.steps, own, strict=False):
            for at, link in enumerate(chain, 1):
                try:
                    blocks.append(
                        list(_lemma(paper, link, f"{name}_step_{at}" if chain[1:] else name))
                    )
                except (InputError, Inexact) as why_not:
                    is_unread = isinstance(why_not, InputError)
                    unread.update([display] * is_unread)
                    blocks.append(
                        [_comment(f"{_place(link)}: {'not read: ' * is_unread}{why_not}")]
                    )
    return "\n".join("".join(f"{line}\n" for line in block) for block in blocks), unread


def _place(part: Display | Link) -> str:
    return f"{part.span.file}:{part.span.line}"


def _lemma(paper: Paper, link: Link, name: str) -> Iterator[str]:
    lemma = lemma_of(paper, link, whole=True)
    yield _comment(f"{_place(link)}: {link.written}")
    yield from (_comment(f"a guess: {each}") for each in lemma.guesses)
    yield from (
        _comment(f"opaque, so a counterexample may not be real: {x}") for x in lemma.account.opaque
    )
    for each in lemma.account.declarations:
        if each.is_unknown:
            yield _comment(
                f"line {each.span.line} has an unknown, so a counterexample may not be real"
            )
    if loose := ", ".join(sorted(x.rstrip("_") for x, doubt in lemma.doubts.items() if doubt)):
        yield _comment(f"the paper may say more of {loose}")
    label = next(iter(link.display.labels), "")
    yield f"lemma {name}" + f' "{label}"' * bool(label and '"' not in label)
    notes = [
        f"{a.premise.fact.kind} at line {a.premise.fact.span.line}" if a.premise else "a guess"
        for a in lemma.assumptions
    ]
    own = [
        replace(a, text=f"{a.text}  # {note}")
        for a, note in zip(lemma.assumptions, notes, strict=True)
    ]
    lets = lemma.lines()[: -len(own) - 1]
    yield from (
        f"  {line}" for line in (*lets, *replace(lemma, assumptions=own).lines()[-len(own) - 1 :])
    )


def _comment(text: str) -> str:
    return "# " + " ".join(text.split())
