"""Fuzzes the reader of papers with atheris, starting from pieces of LaTeX files.

    python -m checks.fuzz_papers CORPUS FILE_OR_FOLDER… [-max_total_time=600 …]

The reader may read or refuse. A traceback or a hang stops the run, and atheris saves the input.
"""

from __future__ import annotations

import importlib
import re
import sys
import tempfile
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from whp.paper.reading import Paper

_LONGEST = 400
_LATEX = r"""
    x y e d n i T E X 1 2 0 . , ; : + - / * ! ' ^ _ { } ( ) [ ] | \| \{ \} = < := \le \ge & \\ \,
    \quad \frac \sqrt \ln \max \exp \sum \prod \int \sup \lim \infty \hat \mathrm \mathbf \text
    \left \right \big \over \overset \underset \underbrace \cdot \dots \tag \label \eqref \in \sim
    \mid \to \top \nabla \partial \Pr \mathbb{E} \mathbb{R}^d \mathrm{Var} \mathbf{1} \mathrm{KL}
    \langle \rangle \lfloor \rfloor \lvert \rvert \forall \implies \preceq \cap \pm \substack
    \intertext \Pi \Delta \pi \not \prime _{i=1}^n ^{-1} ^{(t)} _{x\sim{D}} {} () dx \begin{cases}
    \end{cases} \begin{pmatrix} \end{pmatrix} \begin{align} \end{align} \[ \] $ $$ \begin{theorem}
    \end{theorem} \begin{proof} \end{proof} \section \item \def \newcommand #1 \iffalse \else \fi
    Let Suppose where for all be and is convex random independent matrix
"""
_TOKENS = _LATEX.split()
_TOKENS += [f"\n% whp: {x} " for x in ("let", "let x :", "assume", "unknown", "skip", "reset")]
_PIECE = re.compile(r"\\(?:begin|end)\{\w*\}|\\[A-Za-z]+|\\.|[A-Za-z]{3,}|.", re.DOTALL)


def exercise(paper: Paper) -> list[str]:
    """State each link with its repairs. Gives the lemmas that the language refuses, and why."""
    # Atheris instruments only what is imported after it starts.
    from whp.elaborate.module import Module
    from whp.paper.lemmas import slips
    from whp.paper.lemmas.lemma import Inexact, lemma_of
    from whp.paper.lemmas.respelling import respelt
    from whp.results.source import InputError
    from whp.syntax.parse import parse

    faults = [*paper.errors, *filter(None, (each.fault for each in paper.displays))]
    refused = []
    for link in (link for display in paper.displays for link in display.links):
        try:
            lemma = lemma_of(paper, link)
        except (InputError, Inexact) as why_not:
            faults += [why_not] if isinstance(why_not, InputError) else []
            continue
        slips.why_unrefuted(lemma)
        for edit, _ in slips.repairs(lemma) if link.is_step else ():
            for piece in link.pieces:
                respelt(piece, edit.nodes, edit.text)
        try:
            errors = Module(parse(f"lemma t\n{lemma.text}", "")).errors()
        except InputError as error:
            errors = [error]
        refused += [f"{lemma.text}{error}" for error in errors]
    for span in (fault.span for fault in faults):
        assert 1 <= span.line <= span.end_line <= len(re.split("[\r\n]", paper.texts[span.file]))
    return refused


def _sow(corpus: Path, sources: list[str]) -> None:
    """Each run of a few lines is a seed, as short inputs run many times faster."""
    corpus.mkdir(exist_ok=True)
    files = [file for each in map(Path, sources) for file in (each, *each.rglob("*"))]
    texts = (file.read_text("utf-8") for file in files if file.suffix == ".tex")
    for count, text in enumerate(texts):
        body = re.sub(r"(?m)^%(?! whp).*\n|\\(documentclass|usepackage).*\n", "", text)
        for at, seed in enumerate(re.findall(rf"(?s).{{1,{_LONGEST // 3}}}[^\n]*", body)):
            (corpus / f"seed-{count}-{at}").write_text(seed, "utf-8")


def _mutated(text: str, random: Random) -> str:
    pieces = _PIECE.findall(text)
    for _ in range(random.randint(1, 4)):
        at = random.randint(0, len(pieces))
        start = random.randint(0, len(pieces))
        own = pieces[start : start + random.randint(1, 8)]
        new = random.choice([[], own, own * 6, *([[random.choice(_TOKENS), " "]] * 4)])
        pieces[at : at + random.choice((0, 0, 1, 3))] = new
    return "".join(pieces)


def main() -> None:
    atheris: Any = importlib.import_module("atheris")
    corpus, *rest = sys.argv[1:]
    with atheris.instrument_imports(include=["whp.paper", "whp.syntax.tex"]):
        from whp.paper.lemmas import slips  # noqa: F401
        from whp.paper.reading import read_paper
        from whp.results.source import InputError
    _sow(Path(corpus), [word for word in rest if not word.startswith("-")])

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        random = Random(seed)
        if random.random() < 0.9:
            return _mutated(data.decode(errors="replace"), random).encode()[:most]
        return bytes(atheris.Mutate(data, most))

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "a", "b", "paper.tex")  # the reader looks two folders up for a whole
        file.parent.mkdir(parents=True)

        def read(data: bytes) -> None:
            file.write_bytes(data)
            try:
                paper = read_paper(str(file))
            except InputError as error:
                assert "text" in error.message, error  # only a file that is no text is refused
                return
            exercise(paper)

        flags = [word for word in rest if word.startswith("-")]
        arguments = [sys.argv[0], corpus, f"-max_len={_LONGEST}", "-timeout=5", *flags]
        atheris.Setup(arguments, read, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
