"""Puts the page together."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import count
from pathlib import PurePath

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup, escape

from whp.render.html import paper
from whp.render.html.escaping import harmless, prose, quote
from whp.render.html.pictures import numbered
from whp.render.html.rows import Row, Rows
from whp.render.html.typesetting import Typesetter, sentence
from whp.render.latex.glossary import glossary
from whp.render.latex.names import Defines
from whp.render.latex.unfolding import unfolded
from whp.render.text import papers
from whp.render.text.verdicts import describe_unproved, tallied
from whp.render.text.witnesses import untabulated
from whp.results.source import Span
from whp.results.workbench.dossier import Dossier, Entry, Key, Plot
from whp.syntax import tree
from whp.syntax.passages import Passage


@dataclass(slots=True)
class Card:
    entry: Entry
    anchor: str
    kind: str
    title: str
    span: Span
    statement: list[Row]
    proof: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unusual: list[str] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
    users: list[Key] = field(default_factory=list)

    @property
    def file(self) -> str:
        """Where the library is installed is nobody else's business."""
        file = self.entry.key.file
        return f"library: {PurePath(file).name}" if self.entry.in_library else file

    @property
    def cited(self) -> dict[str, Key]:
        return {key.name: key for key in self.entry.cites}

    @property
    def labels(self) -> set[str]:
        return {row.label.text for row in (*self.statement, *self.proof) if row.label}


def page(dossier: Dossier, passages: Mapping[Key, Passage], texts: Mapping[str, str]) -> str:
    """`texts` has each file that was read, by the name in its spans."""
    lines = {file: text.split("\n") for file, text in texts.items()}
    cards = _cards(dossier, passages, lines)
    targets = [c for c in cards.values() if c.entry.is_target and not c.entry.key.is_define]
    assumed: dict[tuple[str, tuple[Key, ...]], list[Key]] = {}
    for entry in dossier.entries:
        for name, keys in entry.assumed.items():
            assumed.setdefault((name, keys), []).extend([entry.key] * (entry.key not in keys))
    parts, steps = paper.sections(dossier.shown, dossier.chains), papers.paper_steps(dossier.chains)
    blocks = [block for part in parts for block in part.blocks]
    template = _environment(paper.common_folder(blocks)).get_template("page.html")
    return template.render(
        dossier=dossier,
        cards=cards,
        targets=targets,
        files=_by_file(targets),
        defines=[card for card in cards.values() if card.entry.key.is_define],
        cited=[c for c in cards.values() if not (c.entry.is_target or c.entry.key.is_define)],
        tally=tallied(dossier.outcomes, len(dossier.errors), dossier.mark),
        unproved=describe_unproved(steps, dossier.mark),
        coverage=dossier.displays and papers.describe_coverage(dossier.displays, steps),
        paper=parts,
        plain=paper.plain_commands(dossier.shown),
        choices=paper.filters(parts),
        urgent=[(each, step) for each in blocks for step in each.steps if papers.is_urgent(step)],
        assumed=assumed,
        errors=[
            (error, quote(error.span, lines.get(error.span.file, []))) for error in dossier.errors
        ],
        built_in=_citable(dossier),
        notation=sentence(_glossary(cards.values())),
        style=Markup(_resource("page.css")),
    )


def _cards(
    dossier: Dossier, passages: Mapping[Key, Passage], lines: Mapping[str, list[str]]
) -> dict[Key, Card]:
    cards, anchors, defines = {}, set[str](), Defines()
    for entry in dossier.entries:
        key = entry.key
        stem = f"{'define' if key.is_define else 'theorem'}-{key.name}"
        anchor = next(a for n in count(1) if (a := stem + f"-{n}" * (n > 1)) not in anchors)
        anchors.add(anchor)
        cards[key] = _card(entry, anchor, passages[key], lines[key.file], defines)
    for entry in dossier.entries:
        for key in (*entry.cites, *entry.defines):
            cards[key].users.append(entry.key)
    for plot in dossier.plots:
        cards[plot.subject].plots.append(plot)
    return cards


def _card(entry: Entry, anchor: str, passage: Passage, lines: list[str], defines: Defines) -> Card:
    passage = unfolded(passage)
    item, typesetter = passage.item, Typesetter(passage, lines, defines)
    rows = Rows(typesetter)
    if isinstance(item, tree.Define):
        card = Card(entry, anchor, "definition", "", item.span, [rows.premise(item, 0)])
    else:
        statement = rows.statement(passage.premises, item)
        card = Card(entry, anchor, item.heading.kind, item.heading.title, item.span, statement)
        if item.proof is not None:
            card.proof = rows.proof(item.proof, entry.outcome.result.steps if entry.outcome else ())
    card.notes = [*entry.notes, *(f"A notation is not used: {each}" for each in typesetter.faults)]
    card.unusual = typesetter.unusual
    card.unusual += ["random_steps"] * bool(card.proof and "random" in card.unusual)
    return card


def _by_file(cards: Iterable[Card]) -> dict[str, list[Card]]:
    groups: dict[str, list[Card]] = {}
    for card in cards:
        groups.setdefault(card.file, []).append(card)
    return groups


def _glossary(cards: Iterable[Card]) -> str:
    return glossary(key for card in cards for key in card.unusual).replace(
        "Below,", "On this page,"
    )


def _resource(name: str) -> str:
    return files("whp.render.html").joinpath(name).read_text(encoding="utf-8")


def _environment(folder: str) -> Environment:
    environment = Environment(
        loader=FunctionLoader(_resource),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_harmless,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"prose": prose, "untabulated": untabulated, "figure": _figure}
    typesetters = paper.typeset_display, paper.typeset_formula
    others = paper.typeset_title, paper.kind_of, papers.finding, papers.remark, papers.line_of
    environment.filters |= {each.__name__: each for each in (*typesetters, *others)}
    environment.filters["file_name"] = lambda file: file.removeprefix(folder)
    environment.tests["urgent"] = papers.is_urgent
    return environment


def _harmless(value: object) -> object:
    return harmless(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _figure(plot: Plot, number: int) -> Markup:
    label = escape(harmless(plot.caption.replace("`", "")))
    svg = numbered(plot.svg, number)
    return Markup(svg.replace("<svg ", f'<svg aria-label="{label}" '))


def _citable(dossier: Dossier) -> set[str]:
    groups = (g for g in dossier.trusted if g.key in ("axioms", "schemas", "definitions"))
    return {item.name.partition("(")[0] for group in groups for item in group.items}
