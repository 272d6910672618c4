"""Brings what latex2mathml makes into the part of MathML that browsers have, with TeX's spacing."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from html import unescape
from itertools import pairwise
from xml.etree.ElementTree import Element

from whp.render.latex.escaping import pairs

# After `\big` the library leaves these as they are.
_SIZED = pairs(
    r"""\lvert | \rvert | \{ { \} } \lfloor ⌊ \rfloor ⌋ \lceil ⌈ \rceil ⌉
    \langle ⟨ \rangle ⟩ \| ‖ \lVert ‖ \rVert ‖"""
)
_SIGNS = pairs("~ ∼ ⟹ ⟹ ⟺ ⟺ : : ⟨ ⟨ ⟩ ⟩ ⪰ ⪰")
_OPENING, _CLOSING = frozenset("([{⌊⌈⟨"), frozenset(")]}⌋⌉⟩|‖")
_TIGHT = _OPENING | _CLOSING | frozenset("/!∀∃¬′")
_OPERATOR = re.compile("[;≔≕\u27f0-\u27ff\u2a00-\u2aff]")  # the library takes these for letters
_LETTERS = frozenset("∞…∇")
_FUNCTIONS = {"Pr", "sup", "inf", "𝔼", "ln", "log", "exp", "min", "max", "arctan"}
_FUNCTIONS |= {"sin", "cos", "sinh", "cosh", "tanh", "tr", "Var", "Cov"}
_SCRIPTED = {"msub": "munder", "msubsup": "munderover", "msup": "mover"}
_LIMITS = {"∑", "∏", "⋃", "⋂", "⋁", "⋀", "⨂", "⨁"}
_FONTS = pairs(
    """bold BOLD sans-serif SANS-SERIF monospace MONOSPACE script SCRIPT fraktur FRAKTUR
    double-struck DOUBLE-STRUCK"""
) | {"bold-italic": "BOLD ITALIC"}
# An author's text can reach an attribute, so only those of layout stay, and with plain values.
_ATTRIBUTES = frozenset(
    """accent accentunder columnalign depth displaystyle fence form height largeop linethickness
    lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel separator
    stretchy symmetric voffset width""".split()  # noqa: SIM905
)
_PLAIN = re.compile(r"[a-z-]+|[-+]?\d{0,2}(\.\d+)?[a-z]{0,2}")


class NotConverted(Exception):
    pass


def mend(element: Element, in_script: bool = False) -> None:
    """Raises `NotConverted` if the library has left a command in the text."""
    kept = element.attrib.items()
    element.attrib = {k: v for k, v in kept if k in _ATTRIBUTES and _PLAIN.fullmatch(v)}
    for at, child in enumerate(element):
        mend(child, in_script or (element.tag in _SCRIPTED and at > 0))
    if element.text:
        _mend_token(element, in_script)
    elif element.tag == "mrow":
        _mend_row(element)
    elif element.tag in _SCRIPTED:
        _mend_scripts(element)


def _mend_token(token: Element, in_script: bool) -> None:
    text = unescape(token.text or "")
    text = _SIZED.get(text, text)
    if "\\" in text or not "".join(text.split()).isprintable():
        raise NotConverted(text)
    if token.tag == "mi" and text in _SIGNS:
        token.tag, text = "mo", _SIGNS[text]
    elif token.tag == "mi" and _OPERATOR.fullmatch(text):
        token.tag = "mo"
    elif token.tag == "mo" and (text in _LETTERS or (text.isascii() and text.isalpha())):
        token.tag, token.attrib = "mi", {"mathvariant": "normal"}
    elif token.tag == "mi" and "Α" <= text <= "Ω":  # TeX sets these upright
        token.attrib.setdefault("mathvariant", "normal")
    if token.get("mathvariant") in _FONTS:
        font = _FONTS[token.attrib.pop("mathvariant")]
        text = "".join(_in_font(character, font) for character in text)
    if token.tag == "mo" and (in_script or text in _TIGHT):
        token.attrib |= {"lspace": "0", "rspace": "0"}
    if token.get("minsize") == "1.2em":  # the fonts' next size is too wide
        token.attrib = {"lspace": "0", "rspace": "0"}
    if token.tag == "mo" and text in _OPENING | _CLOSING and "fence" not in token.attrib:
        token.set("stretchy", "true" if "minsize" in token.attrib else "false")
    token.text = text


def _in_font(character: str, font: str) -> str:
    name = unicodedata.name(character, "").removeprefix("LATIN ").removeprefix("GREEK ")
    name = name.replace("LETTER ", "").replace("LUNATE ", "")
    # A few letters are in an older block, and digits have no slant.
    for each in (f"MATHEMATICAL {font}", font, f"MATHEMATICAL {font.removesuffix(' ITALIC')}"):
        with suppress(KeyError):
            return unicodedata.lookup(f"{each} {name}")
    return character


def _mend_scripts(element: Element) -> None:
    base = element[0]
    if base.text in _LIMITS:
        element.tag = _SCRIPTED[element.tag]
    elif "minsize" in base.attrib:
        # Or else the bracket is stretched around the centre of itself and its script.
        element[0] = Element("mrow")
        element[0].extend([Element("mi"), base])


def _mend_row(row: Element) -> None:
    items = list(row)
    if items and all(e.tag == "mi" and e.get("mathvariant") == "normal" for e in items):
        row.tag, row.text = "mi", "".join(each.text or "" for each in items)
        row.set("mathvariant", "normal")
        row[:] = []
        return
    spaced = items[:1]
    for left, right in pairwise(items):
        ends_term = left.tag != "mo" or left.text in _CLOSING | {"!"}
        if (_is_function(left) and right.tag != "mo") or (_is_function(right) and ends_term):
            spaced.append(Element("mspace", width="0.17em"))
        if right.tag == "mo" and right.text == "−" and not ends_term:
            right.set("form", "prefix")
        spaced.append(right)
    row[:] = spaced


def _is_function(element: Element) -> bool:
    name = element[0] if element.tag == "msub" else element
    return "".join(name.itertext()) in _FUNCTIONS
