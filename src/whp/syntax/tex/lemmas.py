"""A paper's chains as text in the `.whp` language. The same text is checked and imported."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from whp.results.source import Span
from whp.syntax.tex.chains import Chain
from whp.syntax.tex.paper import Paper


def lemma(chain: Chain, heading: str) -> list[tuple[str, Span]]:
    """Its lines, each with the place in the paper that it comes from."""
    links = [(f"{step.relation} {step.right}", step.span) for step in chain.steps]
    lines = [(f"lemma {heading}", chain.span)]
    lines += [(f"  {text}", span) for text, span in chain.premises]
    if len(links) == 1:
        return [*lines, (f"  show {chain.first} {links[0][0]}", links[0][1])]
    return [
        *lines,
        (f"  show {chain.first}", links[0][1]),
        *((f"    {text}", span) for text, span in links),
        ("  proof", chain.span),
        (f"    calc {chain.first}", links[0][1]),
        *((f"      {text}", span) for text, span in links),
        ("  qed", chain.span),
    ]


def names(paper: Paper) -> Iterator[list[str]]:
    """For each display: one for each of its chains, or one if it has none."""
    counts: dict[str, int] = {}
    for display in paper.displays:
        stem = f"line_{display.span.line}"
        if display.span.file != paper.file:
            file = os.path.splitext(os.path.basename(display.span.file))[0]
            stem += "_of_" + re.sub(r"\W", "_", file, flags=re.ASCII)
        found = []
        for _ in display.chains or [display]:
            counts[stem] = counts.get(stem, 0) + 1
            found.append(stem if counts[stem] == 1 else f"{stem}__{counts[stem]}")
        yield found


def imported(paper: Paper) -> str:
    """What is not a lemma is still there, as a comment."""
    blocks = []
    for display, own in zip(paper.displays, names(paper), strict=True):
        place = f"{display.span.file}:{display.span.line}"
        if not display.chains:
            why = f"not read: {display.fault}" if display.fault else "skipped"
            blocks.append([_comment(f"{place}: {why}")])
        title = f' "{display.label}"' if display.label and '"' not in display.label else ""
        for chain, name in zip(map(Chain.whole, display.chains), own, strict=False):
            notes = map(_comment, [place, *_notes(chain)])
            blocks.append([*notes, *(text for text, _ in lemma(chain, name + title))])
    return "\n".join("".join(f"{line}\n" for line in block) for block in blocks)


def _notes(chain: Chain) -> Iterator[str]:
    for name in sorted(chain.unknowns):
        yield f"{name} is the unknown {chain.spellings[name]}, so a counterexample may not be real"
    if letters := ", ".join(sorted(chain.spellings[name] for name in chain.mentioned)):
        yield f"taken as any real, though the paper may say more elsewhere: {letters}"
    if reused := ", ".join(sorted({name for step in chain.steps for name in step.reused})):
        yield f"taken as built in, though the paper may mean something else: {reused}"
    for doubt in dict.fromkeys(step.doubt for step in chain.steps if step.doubt):
        yield f"this remark is not assumed: {doubt}"


def _comment(text: str) -> str:
    return "# " + " ".join(text.split())
