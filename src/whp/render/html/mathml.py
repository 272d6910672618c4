"""The boxes of `render.latex` as MathML that wraps, which one `math` element does not."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from whp.render.html.mathml_core import NotConverted, mend
from whp.render.latex.boxes import Piece, tex_of

_UNBROKEN = 150  # points; so much fits on a phone


def wrapping(pieces: Sequence[Piece]) -> Markup:
    """Nested blocks, so that a line breaks at the cheapest places first. Raises `NotConverted`."""
    costs = [piece.cost for piece in pieces[1:] if piece.cost is not None]
    if not costs or sum(piece.width for piece in pieces) <= _UNBROKEN:
        return mathml(tex_of(pieces), continues=pieces[0].tex in (" + ", " - "))
    cheapest = min(costs)
    cuts = [at for at, piece in enumerate(pieces) if at and piece.cost == cheapest]
    parts = (wrapping(pieces[start:end]) for start, end in pairwise([0, *cuts, len(pieces)]))
    return Markup("").join(Markup('<span class="clause">{}</span>').format(p) for p in parts)


@lru_cache(maxsize=4096)
def mathml(latex: str, continues: bool = False) -> Markup:
    """If it `continues` a formula, its first sign is binary. Raises `NotConverted`."""
    if not latex.strip():
        return Markup()
    # The library misreads the star, and slants a lone upright letter.
    latex = latex.replace(r"\operatorname*{\mathbb{E}}", r"\mathbb{E}")
    latex = latex.replace(r"\operatorname*", r"\operatorname")
    latex = re.sub(r"\\mathrm(?=\{[A-Za-z]\})", r"\\operatorname", latex)
    try:
        root = convert_to_element(latex)
        mend(root)
    except Exception as error:  # the library's errors have no common class
        raise NotConverted(latex) from error
    if continues:
        next(root.iter("mo")).set("form", "infix")
    root.attrib = {"displaystyle": "true"}
    return Markup(tostring(root, encoding="unicode", short_empty_elements=False))
