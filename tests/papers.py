"""Reads LaTeX that is given as text."""

import tempfile
from pathlib import Path

from whp.syntax.tex.paper import read_paper


def paper(text, *comments):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "paper.tex")
        file.write_text("".join(f"% whp: {line}\n" for line in comments) + text, "utf-8")
        return read_paper(str(file))


def chains_of(read):
    assert [str(error) for error in read.errors] == []
    assert [str(display.fault) for display in read.displays if display.fault] == []
    chains = (chain for display in read.displays for chain in display.chains)
    return [" ".join([c.first, *(f"{s.relation} {s.right}" for s in c.steps)]) for c in chains]


def reading(text, *comments):
    return chains_of(paper(text, *comments))


def refusal(text, *comments):
    (display,) = paper(text, *comments).displays
    assert display.fault is not None, display.chains
    return display.fault
