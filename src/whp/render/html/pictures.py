"""The plots of `whp eval` and `whp simulate`, as SVG that follows the colours of the page."""

from __future__ import annotations

import io
import re
import textwrap
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from whp.render.plots import simulations, sweeps
from whp.results.workbench.evaluations import Sweep
from whp.results.workbench.simulations import Simulation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLOURS = {
    "#000000": "currentColor",
    "#ffffff": "var(--card)",
    "#cccccc": "var(--rule)",
    "#1f77b4": "var(--link)",
    "#1f6fb2": "var(--link)",
    "#c8321e": "var(--bad)",
}
_ID = "plot-"
_INCHES = (4.8, 2.8)
_LABEL_WIDTH = 24
_FONT = "'DejaVu Sans', Verdana, sans-serif"  # the layout was measured in the first


def as_svg(data: Sweep | Simulation) -> str:
    """One picture for each panel, so that they can stack. Empty if there is nothing to see."""
    import matplotlib.style

    settings = {"svg.fonttype": "none", "svg.hashsalt": "whp", "font.size": 9}
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser finds a font
        figures = _curves(data) if isinstance(data, Sweep) else _panels(data)
        return "".join(_inline(figure, panel) for panel, figure in enumerate(figures))


def numbered(svg: str, number: int) -> str:
    """With ids of its own, as the whole page shares them."""
    return re.sub(rf'(id="|#){_ID}', rf"\1{_ID}{number}-", svg)


def _curves(sweep: Sweep) -> Iterator[Figure]:
    """Without a title, which the caption gives in text that can wrap."""
    if sweeps.can_be_drawn(sweep):
        figure = sweeps.figure(sweep)
        figure.set_size_inches(*_INCHES)
        figure.axes[0].set(title="", ylabel="")
        yield figure


def _panels(simulation: Simulation) -> Iterator[Figure]:
    count = len(simulations.figure(simulation).axes) if simulation.worlds else 0
    for place in range(count):
        figure = simulations.figure(simulation)
        row, kept = figure.subfigs[0], figure.axes[place]
        for axes in [each for each in figure.axes if each is not kept]:
            axes.remove()
        row.suptitle("")
        kept.set_subplotspec(row.add_gridspec(1, 1)[0])
        height = _INCHES[1]
        if kept.yaxis_inverted():  # its rows are worlds
            names = [
                textwrap.fill(each.get_text(), _LABEL_WIDTH) for each in kept.get_yticklabels()
            ]
            kept.set_yticks(kept.get_yticks(), names, fontsize=8, parse_math=False)
            height = max(height, 1 + 0.36 * len(names))
        figure.set_size_inches(_INCHES[0], height)
        yield figure


def _inline(figure: Figure, panel: int) -> str:
    stream = io.StringIO()
    figure.savefig(stream, format="svg", metadata={"Date": None})
    svg = stream.getvalue()
    root = ElementTree.fromstring(svg)
    used = dict.fromkeys(re.findall(r'(?:href="|url\()#(\w+)', svg))
    ids = {name: f"{_ID}{panel}-{place}" for place, name in enumerate(used)}
    for element in root.iter():
        element.tag = _local(element.tag)
        element[:] = [each for each in element if _local(each.tag) not in ("metadata", "style")]
        attributes = {_local(name): " ".join(value.split()) for name, value in element.items()}
        if (name := attributes.pop("id", None)) in ids:
            attributes["id"] = ids[name]
        element.attrib = {name: _adapted(value, ids) for name, value in attributes.items()}
        element.tail = None
        element.text = element.text if element.tag == "tspan" else (element.text or "").strip()
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img"}
    return ElementTree.tostring(root, encoding="unicode")


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _adapted(value: str, ids: dict[str, str]) -> str:
    value = re.sub(r"'DejaVu Sans'[^;]*", _FONT, value)
    value = re.sub(r"(?<=\.\d\d)\d{3,}", "", value) if value.startswith("M ") else value
    return re.sub(r"#(\w+)", lambda m: _COLOURS.get(m[0]) or f"#{ids.get(m[1], m[1])}", value)
