"""Theorems and definitions as a fragment for a paper, or as a whole document."""

from __future__ import annotations

import re
from collections.abc import Sequence

from whp.render.latex.escaping import code, escape, listed
from whp.render.latex.glossary import glossary
from whp.render.latex.names import Defines
from whp.render.latex.proofs import Facts, ProofWriter
from whp.render.latex.prose import written
from whp.render.latex.sentences import Writer
from whp.render.latex.statements import Options, stated, writer_for
from whp.render.latex.unfolding import unfolded
from whp.results.source import Span
from whp.results.verdicts import TheoremResult, Verdict
from whp.syntax import tree
from whp.syntax.passages import Passage, with_uses

_STANDINGS = {
    Verdict.CONDITIONAL: "It rests on results that are assumed without proof",
    Verdict.REFUTED: "It is false: there is a counterexample",
    Verdict.UNDEFINED: "One of its terms can be undefined where its assumptions hold",
    Verdict.VACUOUS: "Its assumptions contradict each other",
    Verdict.OPEN: "Neither a complete proof nor a counterexample was found",
}
_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb,amsthm}
\newtheorem{theorem}{Theorem}
\newtheorem{lemma}[theorem]{Lemma}
\addtolength{\oddsidemargin}{\dimexpr(\textwidth-%(width)gpt)/2\relax}
\setlength{\textwidth}{%(width)gpt}
\setlength{\emergencystretch}{0.3\textwidth}
\allowdisplaybreaks
\begin{document}"""


def document(passages: Sequence[Passage], options: Options) -> str:
    """Each definition is printed once, before its first use. Raises `InputError`."""
    return _Document(options).of(passages)


class _Document:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._blocks: list[str] = []
        self._unusual: dict[str, None] = {}
        self._defines = Defines(options.notations)
        self._defined: set[Span] = set()
        self._references: dict[Span, str] = {}
        self._labels: set[str] = set()
        self._kinds: dict[str, None] = {}

    def of(self, passages: Sequence[Passage]) -> str:
        passages = [unfolded(each, self._options.notations) for each in passages]
        named = {used.item.span for used in with_uses(p for p in passages if not p.is_incidental)}
        for passage in passages:
            if passage.item.span in named:
                self._add(passage)
        blocks = [glossary(self._unusual), *self._blocks]
        if self._options.standalone:
            preamble = _PREAMBLE % {"width": self._options.line_width}
            blocks = [preamble, *(blocks if self._blocks else [r"\mbox{}"]), r"\end{document}"]
        else:
            line = r"\ifdefined\{0}\else\newtheorem{{{0}}}{{{1}}}\fi"
            blocks.insert(0, "\n".join(line.format(kind, kind.title()) for kind in self._kinds))
        return "\n\n".join(filter(None, blocks)) + "\n"

    def _add(self, passage: Passage) -> None:
        item = passage.item
        if isinstance(item, tree.Define) and item.span in self._defined:
            return
        for used in passage.uses:
            self._add(used)
        writer = writer_for(passage, self._options, self._defines)
        if isinstance(item, tree.Define):
            self._defined.add(item.span)
            self._blocks.append(written(writer.define(item, shown=True)))
        else:
            self._theorem(passage, item, writer)
        self._unusual |= writer.setter.unusual

    def _theorem(self, passage: Passage, node: tree.Theorem, writer: Writer) -> None:
        heading, result = node.heading, passage.result
        proof = node.proof if self._options.proof else None

        def lemma(name: str) -> str:
            place = passage.lemmas.get(name)
            return (place and self._references.get(place)) or code(name)

        prover = ProofWriter(writer, proof, lemma, result)
        facts: Facts = {}
        statement = stated(passage.premises, node, writer, prover, facts)
        kind = "lemma" if heading.kind == "lemma" else "theorem"
        self._kinds[kind] = None
        label = self._label(passage.name)
        title = escape(heading.title) or code(passage.name)
        is_proved = result is not None and result.verdict is Verdict.PROVED
        if not is_proved:
            mark, standing = _standing(heading, result)
            title += rf"; \textbf{{{mark}}}"
            statement += ["\n\n", rf"\noindent\textup{{\textbf{{Not proved.}} {standing}.}}"]
        opening = rf"\begin{{{kind}}}[{{{title}}}]\label{{{label}}}"
        self._blocks.append(f"{opening}\n{written(statement)}\n\\end{{{kind}}}")
        if proof is not None:
            ending = f"This proves the {kind}." if is_proved else "This ends the argument."
            body = written(prover.proof(proof, facts, ending))
            name = "" if is_proved else "[Attempted proof]"
            self._blocks.append(f"\\begin{{proof}}{name}\n{body}\n\\end{{proof}}")
        elif self._options.proof and result is not None and is_proved:
            how = "Routine; the checker found and verified the steps."
            if result.instance_of:
                how = f"This follows from {lemma(result.instance_of)}."
            self._blocks.append(f"\\begin{{proof}}\n{how}\n\\end{{proof}}")
        self._references[heading.span] = rf"{kind.title()}~\ref{{{label}}}"

    def _label(self, name: str) -> str:
        label = "whp:" + re.sub("[^A-Za-z0-9_]", lambda found: f"-{ord(found[0]):x}-", name)
        while label in self._labels:
            label += "+"
        self._labels.add(label)
        return label


def _standing(heading: tree.Heading, result: TheoremResult | None) -> tuple[str, str]:
    """For a theorem that is not proved: the mark in its heading, and a sentence."""
    if result is None:
        return "not checked", "It has not been checked"
    if heading.kind == "axiom" and result.verdict is Verdict.CONDITIONAL:
        return "axiom, not proved", "It is cited as an axiom"
    standing = _STANDINGS[result.verdict]
    if result.verdict is Verdict.CONDITIONAL and result.axioms:
        standing += f": {listed([code(name) for name in result.axioms])}"
    elif result.witness and result.verdict in (Verdict.REFUTED, Verdict.UNDEFINED):
        values = result.witness.values
        if values and all(isinstance(value, str) for value in values.values()):
            standing += ", at " + listed([code(f"{name} = {values[name]}") for name in values])
    return f"not proved: {result.verdict.value}", standing
