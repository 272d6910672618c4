"""Runs the steps of an exported script, and reports on them. Scripts embed this."""

from __future__ import annotations

import io
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import sympy

from whp.workbench.symbolic.judging import (
    CONFIRMED,
    FAILED,
    NOT_JUDGED,
    TRIED,
    Opinion,
    opinion,
    parts_of,
)

_WORST_FIRST = (FAILED, NOT_JUDGED, TRIED, CONFIRMED)
_WIDTH = 100


def _say(text: str) -> None:
    print("".join(c if c.isprintable() else ascii(c)[1:-1] for c in text), flush=True)


class Proof:
    """Keeps the assumptions in force, and judges each step under them."""

    def __init__(self) -> None:
        self.steps: Counter[str] = Counter()
        self.identities: Counter[bool] = Counter()
        self.unproved: list[str] = []
        self._assumptions: list[Any] = []
        self._earlier: list[Any] = []
        self._marks: list[tuple[int, int]] = []

    def theorem(self, name: str, title: str = "", whp: str = "proved") -> None:
        """`whp` is the verdict that whp gave when it wrote this script."""
        self._assumptions, self._earlier = [], []
        _say(f"{name}: {title}" if title else name)
        if whp == "axiom":
            _say("  an AXIOM, which whp takes on trust")
        elif whp != "proved":
            self.unproved.append(name)
            _say(f"  NOT PROVED by whp: it is {whp}")

    def assume(self, formula: Any) -> None:
        self._assumptions.append(formula)

    def begin(self) -> None:
        self._marks.append((len(self._assumptions), len(self._earlier)))

    def end(self) -> None:
        assumed, shown = self._marks.pop()
        del self._assumptions[assumed:], self._earlier[shown:]

    @contextmanager
    def block(self) -> Iterator[None]:
        """What is assumed or shown inside it holds only there."""
        self.begin()
        yield
        self.end()

    def step(
        self,
        written: str,
        claim: Any,
        by: Sequence[str] = (),
        whp: str = "proved",
        needs_more: bool = False,
    ) -> None:
        """`needs_more` says that the step rests on more than algebra and the facts about numbers,
        such as a lemma. Then a point at which its means are mere unknowns cannot make it fail.
        """
        opinions = []
        for conditions, part in parts_of(claim):
            found = opinion(part, [*self._assumptions, *conditions], self._earlier, needs_more)
            if whp in ("undefined", "refuted") and found.word != FAILED:
                found = Opinion(NOT_JUDGED)  # SymPy cancels what has no value, as in x/x
            opinions.append(found)
            if isinstance(part, sympy.Eq):
                self.identities[found.word == CONFIRMED] += 1
        word, remark = min(opinions, key=lambda each: _WORST_FIRST.index(each.word))
        if word != FAILED and whp == "proved":
            self._earlier.append(claim)
        self._report(written, word, remark, by, whp)

    def skip(self, written: str, by: Sequence[str] = (), whp: str = "proved") -> None:
        self._report(written, NOT_JUDGED, "it cannot be stated in SymPy", by, whp)

    def _report(self, written: str, word: str, remark: str, by: Sequence[str], whp: str) -> None:
        self.steps[word] += 1
        head = f"  {word:<12}"
        room = _WIDTH - len(head)
        _say(head + (written if len(written) <= room else written[: room - 3] + "..."))
        cites = f"it cites {', '.join(by)}" * bool(by and word != CONFIRMED)
        if notes := "; ".join(filter(None, [remark, cites, f"whp: {whp}" * (whp != "proved")])):
            _say(" " * len(head) + notes)


def main(theorems: Sequence[Callable[[Proof], None]]) -> int:
    """1 if a step fails, or if whp did not prove a theorem."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 3000))
    proof = Proof()
    for theorem in theorems:
        theorem(proof)
        _say("")
    steps, identities = proof.steps, proof.identities
    _say(f"identities: SymPy confirmed {identities[True]} of {identities.total()}")
    _say(
        f"steps: {steps[CONFIRMED]} confirmed, {steps[TRIED]} tried numerically,"
        f" {steps[NOT_JUDGED]} not judged, {steps[FAILED]} failed"
    )
    if proof.unproved:
        _say(f"not proved by whp: {', '.join(proof.unproved)}")
    return 1 if steps[FAILED] or proof.unproved else 0
