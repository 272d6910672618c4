"""A user's TeX for a name. Only commands that print mathematics pass, whoever wrote the file."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from whp.render.latex.boxes import Box, Level, Style, at_least, atom, row
from whp.render.latex.escaping import GREEK
from whp.render.latex.widths import TOKEN, width_of
from whp.results.source import InputError, did_you_mean
from whp.syntax.notation import Notation


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


_WITH_ARGUMENTS = {
    **dict.fromkeys(_commands("frac tfrac binom overset underset"), 2),
    **dict.fromkeys(
        _commands(
            """hat widehat bar overline underline tilde widetilde check breve dot ddot vec sqrt
            mathrm mathit mathbf mathsf mathtt mathcal mathbb mathfrak boldsymbol operatorname"""
        ),
        1,
    ),
    **dict.fromkeys(("^", "_", r"\text"), 1),
}
_OPENING = {"(", "[", "{", *_commands("{ langle lvert lVert lfloor lceil")}
_CLOSING = {")", "]", "}", *_commands("} rangle rvert rVert rfloor rceil")}
_SEPARATORS = {",", ";", *_commands("mid |")}
_OPERATORS = {
    *"+-/*=<>:",
    *_commands(
        """cdot times circ otimes oplus odot cup cap setminus wedge vee land lor pm le leq ge geq ne
        neq in notin subset subseteq sim approx ll gg prec preceq succ succeq to mapsto models
        vdash perp parallel sum prod int ln log exp min max sup inf"""
    ),
}
_WITHOUT_END = _commands("sum prod int sup inf")  # they would take in what follows
_SYMBOLS = _commands(
    """, ; : ! _ # % & quad infty partial nabla star ast dagger prime top bot emptyset varnothing
    dots ldots cdots bullet sharp flat hbar aleph imath jmath neg lnot Pr uparrow downarrow vert
    Vert varkappa """
    + " ".join(GREEK.values())
)
_KNOWN = {*_WITH_ARGUMENTS, *_OPENING, *_CLOSING, *_SEPARATORS, *_OPERATORS, *_SYMBOLS, *".'!|?"}


@dataclass(frozen=True)
class Template:
    notation: Notation
    tokens: tuple[str, ...]

    @classmethod
    def of(cls, notation: Notation) -> Template:
        """Raises `InputError` unless TeX would print it, and do nothing else."""
        spelled = "".join(f"\\{GREEK[c]} " if c in GREEK else c for c in notation.tex)
        try:
            tokens = _Checker(TOKEN.findall(spelled)).group(closed=False)
        except _Fault as fault:
            message = f"the notation for `{notation.name}` {fault.args[0]}"
            raise InputError(notation.span, message, fault.args[1]) from None
        return cls(notation, tuple(tokens))

    @property
    def arity(self) -> int:
        return max((int(token[1]) for token in self.tokens if token[0] == "#"), default=0)

    def filled(self, argument: Callable[[int, Style | None], Box]) -> Box:
        """`argument` typesets the one with an index, in a style or else in that of the call."""
        parts: list[Box | str] = []
        level, brackets, braces, pending, extra, height = Level.ATOM, 0, 0, "", 0.0, 0
        solid = [token for token in self.tokens if token != " "]
        seen = 0
        for token in self.tokens:
            seen += token != " "
            if token[0] != "#":
                pending += token
                if not brackets and token in _WITHOUT_END:
                    level = Level.RELATION
                elif not brackets and token in (*_OPERATORS, *_SEPARATORS):
                    level = min(level, Level.SUM)
                elif not brackets and token in ("^", "'", r"\frac", r"\tfrac"):
                    level = min(level, Level.POWER)
                brackets += (token in _OPENING) - (token in _CLOSING)
                braces += (token == "{") - (token == "}")
                height = max(height, 3 * (token in (r"\frac", r"\binom", r"\sum", r"\prod")))
                continue
            box = argument(int(token[1]) - 1, Style.SCRIPT if braces else None)
            before, after = solid[max(seen - 2, 0)], "".join(solid[seen : seen + 1])
            if before not in _OPENING | _SEPARATORS or after not in _CLOSING | _SEPARATORS:
                box = at_least(Level.ATOM, box)
            if not brackets:
                level = min(level, Level.PRODUCT)
            if braces or after in ("_", "^", "'"):  # no line may break inside a group
                pending, extra = pending + _grouped(box.tex, before, after), extra + box.width
                extra -= width_of(box.tex)
            else:
                parts += [atom(pending, width_of(pending) + extra, height), box]
                pending, extra = "", 0.0
        if pending:
            parts.append(atom(pending, width_of(pending) + extra, height))
        return row(level, *parts)


def _grouped(tex: str, before: str, after: str) -> str:
    return tex if (before, after) == ("{", "}") else f"{{{tex}}}"


class _Fault(Exception):
    """What is wrong, and the fix."""


class _Checker:
    """Reads TeX by its grammar, and puts braces around each argument."""

    def __init__(self, tokens: list[str]) -> None:
        self._rest = tokens[::-1]

    def group(self, closed: bool) -> list[str]:
        found: list[str] = []
        scripts = ""
        while self._rest and self._rest[-1] != "}":
            token = self._rest[-1]
            if token in scripts.replace("'", "") or (token == "'" and "^" in scripts):
                raise _Fault("has two scripts in one place", "put braces around the first")
            if token == "^" and "'" in scripts and found[-1] != "'":
                raise _Fault("has two scripts in one place", "put braces around the first")
            scripts = scripts + token if token in ("^", "_", "'", " ") else ""
            scripts = scripts.replace(" ", "")
            found += self._item()
        if closed != bool(self._rest):
            raise _Fault("has braces that do not match", r"write `\{` to print one")
        return [*found, self._rest.pop()] if closed else found

    def _item(self) -> list[str]:
        token = self._rest.pop()
        if token == "{":
            return [token, *self.group(closed=True)]
        if token not in _KNOWN and not re.fullmatch("[A-Za-z0-9 ]|#[1-9]", token):
            fix = did_you_mean(token, _KNOWN) or "use letters, accents, fonts, scripts and brackets"
            raise _Fault(f"may not hold `{token}`", fix)
        found = [token]
        for _ in range(_WITH_ARGUMENTS.get(token, 0)):
            found += self._argument(token)
        if token == r"\text" and not re.fullmatch(r"\{[A-Za-z0-9 .,-]*\}", "".join(found[1:])):
            raise _Fault(r"has more than words in `\text`", r"use `\mathrm`")
        return found

    def _argument(self, command: str) -> list[str]:
        while self._rest[-1:] == [" "]:
            self._rest.pop()
        if not self._rest or self._rest[-1] in ("}", "^", "_", "["):
            raise _Fault(f"has nothing after `{command}`", f"write `{command}{{x}}`")
        item = self._item()
        return item if item[0] == "{" else ["{", *item, "}"]
