"""The plots of `whp eval` and `whp simulate`, as SVG that follows the colours of the page."""

from __future__ import annotations

import hashlib
import io
import re
import warnings
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from whp.render import simulation_plot, value_plot
from whp.results.evaluations import Sweep
from whp.results.simulations import Simulation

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
_FONT = "'DejaVu Sans', Verdana, sans-serif"  # the layout was measured in the first


def as_svg(data: Sweep | Simulation) -> str:
    """Empty if there is nothing to see."""
    import matplotlib.style

    settings = {"svg.fonttype": "none", "svg.hashsalt": "whp", "font.size": 9}
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser finds a font
        if (figure := _figure(data)) is None:
            return ""
        stream = io.StringIO()
        figure.savefig(stream, format="svg", metadata={"Date": None})
    return _inline(stream.getvalue(), "wide" if isinstance(data, Simulation) else "narrow")


def _figure(data: Sweep | Simulation) -> Figure | None:
    """Without its title, which the caption gives in text that can wrap."""
    if isinstance(data, Sweep):
        if not value_plot.can_be_drawn(data):
            return None
        figure = value_plot.figure(data)
        figure.set_size_inches(4.8, 2.8)
        figure.axes[0].set(title="", ylabel="")
        return figure
    if not any(world.interval or world.slack for world in data.worlds):
        return None
    figure = simulation_plot.figure(data)
    figure.set_size_inches(9, figure.get_figheight() - 0.9)
    figure.subfigs[0].suptitle("")
    return figure


def _inline(svg: str, shape: str) -> str:
    root = ElementTree.fromstring(svg)
    # Ids are shared by the whole page.
    prefix = "p" + hashlib.sha256(svg.encode()).hexdigest()[:8]
    used = dict.fromkeys(re.findall(r'(?:href="|url\()#(\w+)', svg))
    ids = {name: f"{prefix}-{place}" for place, name in enumerate(used)}
    for element in root.iter():
        element.tag = _local(element.tag)
        element[:] = [each for each in element if _local(each.tag) not in ("metadata", "style")]
        attributes = {_local(name): " ".join(value.split()) for name, value in element.items()}
        if (name := attributes.pop("id", None)) in ids:
            attributes["id"] = ids[name]
        element.attrib = {name: _adapted(value, ids) for name, value in attributes.items()}
        element.tail = None
        element.text = element.text if element.tag == "tspan" else (element.text or "").strip()
    root.attrib = {"viewBox": root.attrib["viewBox"], "class": shape, "role": "img"}
    return ElementTree.tostring(root, encoding="unicode")


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _adapted(value: str, ids: dict[str, str]) -> str:
    value = re.sub(r"'DejaVu Sans'[^;]*", _FONT, value)
    value = re.sub(r"(?<=\.\d\d)\d{3,}", "", value) if value.startswith("M ") else value
    return re.sub(r"#(\w+)", lambda m: _COLOURS.get(m[0]) or f"#{ids.get(m[1], m[1])}", value)
