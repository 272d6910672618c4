"""Any characters as text that pdflatex prints with no package, and never obeys."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence


def pairs(table: str) -> dict[str, str]:
    """A table that is written as keys and values in turn."""
    words = table.split()
    return dict(zip(words[::2], words[1::2], strict=True))


GREEK = pairs(
    """α alpha β beta γ gamma δ delta ϵ epsilon ε varepsilon ζ zeta η eta θ theta ϑ vartheta ι iota
    κ kappa λ lambda μ mu ν nu ξ xi π pi ϖ varpi ρ rho ϱ varrho σ sigma ς varsigma τ tau υ upsilon
    ϕ phi φ varphi χ chi ψ psi ω omega Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma
    Υ Upsilon Φ Phi Ψ Psi Ω Omega ℓ ell"""
)
_SIGNS = pairs(
    r"""≤ \le ≥ \ge ≠ \ne ∀ \forall ∃ \exists ∈ \in ∧ \land ∨ \lor ¬ \lnot → \to ⇒ \Rightarrow
    ⟹ \Longrightarrow ≪ \ll ∞ \infty · \cdot × \times − - ± \pm √ \surd ∑ \Sigma ≈ \approx
    ∼ \sim ⊆ \subseteq ² {}^2 ³ {}^3 ° {}^\circ ℝ \mathbb{R} ℕ \mathbb{N} ℤ \mathbb{Z} < < > > | |
    \ \backslash { \{ } \} $ \$ § \mathsection"""
)
_SPELLED = {
    **{letter: rf"\ensuremath{{\{name}}}" for letter, name in GREEK.items()},
    **{sign: rf"\ensuremath{{{tex}}}" for sign, tex in _SIGNS.items()},
    **pairs(
        r"""% \% & \& # \# _ \_ ^ \^{} ~ \~{} ` {`} " {''} ‘ {`} ’ {'} “ {``} ” {''} – {--} — {---}
        … \dots{} ß \ss{} æ \ae{} Æ \AE{} œ \oe{} Œ \OE{} ø \o{} Ø \O{} ł \l{} Ł \L{} ı \i{}"""
    ),
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)
_LONGEST_WORD = 24  # a longer one may break anywhere


def escape(text: str) -> str:
    """A character that TeX's standard fonts lack is shown by its code point."""
    return " ".join(map(_word, unicodedata.normalize("NFC", text).split()))


def _word(word: str) -> str:
    letters = [_character(each) for each in word]
    room = sum(8 if each.startswith("[U+") else 1 for each in letters)
    joint = r"\allowbreak{}" if room > _LONGEST_WORD else ""
    return re.sub("-(?=-)(?!-+})", "-{}", joint.join(letters))


def _character(character: str) -> str:
    if character in _SPELLED:
        return _SPELLED[character]
    if character.isascii() and character.isprintable():
        return character
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"[U+{ord(character):04X}]"


def code(name: str) -> str:
    """A name of the source, which may break after an underscore."""
    return r"\textsf{" + r"\_\allowbreak{}".join(map(escape, name.split("_"))) + "}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
