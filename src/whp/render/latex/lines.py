"""Breaks formulas into lines, and aligns them in a display."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from whp.render.latex.boxes import Box, Level, Piece, row, tex_of
from whp.render.latex.widths import width_of

_QUAD = 10.0
_TAG = 32.0  # a tag and the gap before it
_LINE_COST = 30
_OVERRUN_COST = 1000  # for each point


class Line(NamedTuple):
    left: str  # of the point of alignment
    right: str
    remark: str = ""


@dataclass(frozen=True)
class Display:
    lines: tuple[Line, ...]
    spare: float  # the width left beside it
    ends: tuple[int, ...] = ()  # of a chain: the last line of each link
    tag: str = ""

    def tex(self, punctuation: str = "") -> str:
        *lines, last = self.lines
        lines.append(last._replace(right=last.right + punctuation))
        tag = rf" \tag{{{self.tag}}}" if self.tag else ""
        if len(lines) == 1 and not last.remark:
            return "\\[\n  " + f"{last.left} {lines[0].right}".strip() + f"{tag}\n\\]"
        rows = [
            f"  {left}{' ' * bool(left)}&{right}" + (rf" && \text{{{remark}}}" if remark else "")
            for left, right, remark in lines
        ]
        return "\\begin{align*}\n" + " \\\\\n".join(rows) + f"{tag}\n\\end{{align*}}"

    @property
    def math(self) -> str:
        """For use inside mathematics."""
        rows = [f"{line.left} &{line.right}" for line in self.lines]
        if len(rows) == 1:
            return f"{self.lines[0].left} {self.lines[0].right}".strip()
        return r"\begin{aligned} " + r" \\ ".join(rows) + r" \end{aligned}"


def display(first: Box, links: Sequence[Box], width: float, tag: str = "") -> Display:
    """A formula on one line if it fits. Each link starts with its relation."""
    whole, room = row(Level.RELATION, first, *links), _room(width, tag)
    if whole.width <= room:
        return Display((Line("", whole.tex),), room - whole.width, tag=tag)
    return chain(first, links, width, tag)


def chain(first: Box, links: Sequence[Box], width: float, tag: str = "") -> Display:
    """Each link on a line of its own, beside the first term if that leaves them room."""
    room = _room(width, tag)
    longest = max((link.width for link in links), default=room)
    beside = bool(links) and (first.width + longest <= room or first.width < room / 7)
    margin = first.width if beside else _QUAD
    rows = [] if beside else _broken(first.pieces, room)
    used = max((size for _, size in rows), default=0.0)
    lines, ends = [Line("", tex) for tex, _ in rows], []
    for link in links:
        for tex, size in _broken(link.pieces, room - margin):
            left = "" if lines else first.tex
            lines.append(Line(left, tex if beside else rf"\quad {tex}"))
            used = max(used, margin + size)
        ends.append(len(lines) - 1)
    return Display(tuple(lines), room - used, tuple(ends), tag)


def _room(width: float, tag: str) -> float:
    return width - 4 - (_TAG if tag else 0)  # 4 is for a full stop


def _broken(pieces: Sequence[Piece], room: float) -> list[tuple[str, float]]:
    """The cheapest lines, with their widths: few, even, and broken at the loosest operators."""
    offsets = [0.0]
    for piece in pieces:
        offsets.append(offsets[-1] + piece.width)
    stops = [0, *(i for i, p in enumerate(pieces) if i and p.cost is not None), len(pieces)]

    def size(start: int, end: int) -> float:
        indent = 2 * _QUAD + width_of(pieces[start].carried) if start else 0
        return indent + offsets[end] - offsets[start]

    best: dict[int, tuple[float, int]] = {0: (0.0, 0)}
    for at, end in enumerate(stops[1:], 1):
        options: list[tuple[float, int]] = []
        for before in range(at - 1, -1, -1):
            start = stops[before]
            slack = room - size(start, end)
            if slack < 0 and options:
                break
            fit = -slack * _OVERRUN_COST if slack < 0 else 4 * (slack / room) ** 2
            options.append((best[start][0] + _LINE_COST + (pieces[start].cost or 0) + fit, start))
        best[end] = min(options)
    lines, end = [], len(pieces)
    while end:
        start = best[end][1]
        lead = rf"\qquad {pieces[start].carried}" if start else ""
        lines.append((lead + tex_of(pieces[start:end]), size(start, end)))
        end = start
    return lines[::-1]
