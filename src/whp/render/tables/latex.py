"""A table of values as a `tabular`. Names and terms are set as `whp latex` sets them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from whp.render.latex import formula
from whp.render.latex.escaping import escape
from whp.render.tables.cells import ROUNDED, Rounding, is_doubtful, notes, shown
from whp.results.source import InputError
from whp.results.workbench.evaluations import Sweep
from whp.syntax.parse import parse_term


def as_latex(sweep: Sweep, rounding: Rounding) -> str:
    """Its last rows say how to read it, unless it is simply rounded up."""
    columns, said = len(sweep.names) + len(sweep.labels), notes(sweep, rounding)
    names = (_term(name) if name.isidentifier() else _text(name) for name in sweep.names)
    labels = (" for ".join(map(_term, label.split(" for "))) for label in sweep.labels)
    lines = [f"% {note}" for note in said]
    lines += [
        rf"\begin{{tabular}}{{{'r' * columns}}}",
        r"\hline",
        _row([*names, *labels]),
        r"\hline",
    ]
    for row in sweep.rows:
        cells = ((_value(shown(c, rounding)) or "--") + "*" * is_doubtful(c) for c in row.cells)
        lines.append(_row([*(_value(each.text) for each in row.arguments), *cells]))
    lines.append(r"\hline")
    for note in (note for note in said if note != ROUNDED["up"]):
        lines.append(_row([rf"\multicolumn{{{columns}}}{{l}}{{\footnotesize {escape(note)}}}"]))
    return "\n".join([*lines, r"\end{tabular}", ""])


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _text(text: str) -> str:
    """The braces keep `\\\\` from taking a leading `[` or `*` for its own."""
    return f"{{{escape(text)}}}" if text.strip() else ""


def _term(text: str) -> str:
    try:
        return f"${formula(parse_term(text.rpartition('::')[2], ''))}$"
    except InputError:
        return _text(text)


def _value(text: str) -> str:
    if number := re.fullmatch(r"(-?[0-9]+(?:[.,/][0-9]+)?)(?:[eE]\+?(-?[0-9]{1,30}))?", text):
        digits = number[1].replace(",", "{,}")
        return rf"${digits} \times 10^{{{int(number[2])}}}$" if number[2] else f"${digits}$"
    if power := re.fullmatch(r"([0-9]+)\^(-?[0-9]+)", text):
        return f"${power[1]}^{{{power[2]}}}$"
    return _text(text)
