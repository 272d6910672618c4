"""An author's LaTeX, rewritten into the part of it that latex2mathml reads well."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from typing import TypeAlias

from whp.render.html.mathml_core import NotConverted
from whp.render.latex.escaping import pairs

Item: TypeAlias = "str | list[Item]"  # a token, or what a pair of braces holds

_TOKEN = re.compile(r"\\(?:begin|end)\s*\{[^{}]*\}|\\[A-Za-z@]+\*?|\\.|\s+|.", re.DOTALL)
_DEEPEST = 40


def _commands(names: str, arguments: int = 0) -> dict[str, int]:
    return {f"\\{name}": arguments for name in names.split()}


# These are left out, each with so many arguments. An argument that is to be shown stays behind.
_DROPPED = {
    **_commands("nonumber notag qedhere qed allowdisplaybreaks displaybreak allowbreak nobreak"),
    **_commands("tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge"),
    **_commands("mathclap mathllap mathrlap smash ensuremath lefteqn shoveleft shoveright"),
    **_commands("MoveEqLeft footnotemark protect relax nolimits hyperref xspace hfill vrule /"),
    **_commands("theequation noindent - @"),
    **_commands("label footnote vspace vspace* color textcolor stepcounter refstepcounter", 1),
    **_commands("href hyperlink index raisebox scalebox noalign cline", 1),
    **_commands("addtocounter setcounter resizebox", 2),
}
_WITH_OPTION = _commands("displaybreak smash hyperref MoveEqLeft makebox color textcolor cite")
_TEXT = _commands("text textrm textup textnormal textit textbf textsf texttt textsc textsl emph")
_TEXT |= _commands("mbox hbox makebox intertext shortintertext")
_TEXT_SWITCHES = _commands("rm it bf sf tt sc em bfseries itshape upshape normalfont")
_REFERENCES = _commands("ref eqref cref Cref autoref cite citep citet")
_BOLD = _commands("boldsymbol bm pmb")
_OPERATORS = _commands("operatorname operatorname* mathop")
# The library would obey these, with no limit on the work or on what they put in the page.
_REFUSED = _commands("def newcommand renewcommand newenvironment DeclareMathOperator let verb")
_REFUSED |= _commands("style class cssId unicode")
_SYNONYMS = pairs(
    r"""\mathds \mathbb \mathbbm \mathbb \Vec \vec \coloneqq ≔ \coloneq ≔ \eqqcolon ≕
    \lvert | \rvert | \vert | \lVert \| \rVert \| \Vert \| \dotsc \ldots \dotsb \cdots
    \mleft \left \mright \right \nicefrac \tfrac \sfrac \tfrac \uppi π \hspace* \hspace
    \arg \operatorname{arg}"""
)
_ENVIRONMENTS = pairs(
    """aligned split alignedat split gathered matrix multlined matrix subarray smallmatrix
    dcases cases dcases* cases cases* cases"""
)
_ACCENTS = pairs("\\' \u0301 \\` \u0300 \\\" \u0308 \\^ \u0302 \\~ \u0303 \\H \u030b \\v \u030c")
_IN_TEXT = {"~": " ", r"\ldots": "…", r"\dots": "…", r"\S": "§", r"\textendash": "–"}
_IN_TEXT |= dict.fromkeys(("\\ ", r"\,", r"\;", r"\:", r"\quad", r"\qquad", "\\\\"), " ")
_IN_TEXT |= {f"\\{each}": each for each in "&%$#_{}"}


def rewritten(latex: str) -> str:
    """Raises `NotConverted`."""
    return _maths(_parsed(latex))


def words_and_maths(latex: str) -> list[tuple[str, bool]]:
    """The parts of a title, each with whether it is a formula. Raises `NotConverted`."""
    return list(_parts(_parsed(latex)))


def _parsed(latex: str) -> list[Item]:
    groups: list[list[Item]] = [[]]
    for token in _TOKEN.findall(latex):
        if token == "{" and len(groups) < _DEEPEST:
            groups.append([])
        elif token == "}" and len(groups) > 1:
            inner = groups.pop()
            groups[-1].append(inner)
        elif token in ("{", "}") or token in _REFUSED:
            raise NotConverted(token)
        else:
            groups[-1].append(" " if token.isspace() else token)
    if len(groups) > 1:
        raise NotConverted(latex)
    return groups[0]


def _maths(items: list[Item]) -> str:
    rest, made, tags = deque(items), [], ""
    while rest:
        item = rest.popleft()
        if isinstance(item, list):
            made.append(f"{{{_maths(item)}}}")
        elif item in (r"\tag", r"\tag*"):
            tag = _argument(rest)
            tags += r"\qquad " + _text(tag if item.endswith("*") else ["(", *tag, ")"])
        elif item == "\\\\":
            if rest and rest[0] in ("[", "*"):
                _skip_option(rest, star=True)
            made.append(f"{tags}\\\\")
            tags = ""
        elif not _is_dropped(item, rest):
            made.append(_command(item, rest))
    return "".join(made) + tags


def _command(token: str, rest: deque[Item]) -> str:
    if token in _TEXT:
        return _text(_argument(rest)) + "\\\\" * token.endswith("intertext")
    if token in _REFERENCES:
        return _text([token, _argument(rest)])
    if token in _BOLD:  # the library lets an inner font replace an outer one
        inner = _maths([each for each in _argument(rest) if each != r"\mathit"])
        return rf"{{\boldsymbol{{{inner}}}}}"
    if token in _OPERATORS:
        return _operator(_maths(_argument(rest)))
    if found := re.fullmatch(r"(\\begin|\\end)\s*\{(.*)\}", token, re.DOTALL):
        if found[1] == r"\begin" and found[2] in ("aligned", "alignedat", "array", "gathered"):
            _skip_option(rest)
        if found[1] == r"\begin" and found[2] in ("alignedat", "subarray"):
            _argument(rest)
        return f"{found[1]}{{{_ENVIRONMENTS.get(found[2], found[2])}}}"
    if token == "%":
        raise NotConverted(token)
    token = _SYNONYMS.get(token, token)
    return f"{token} " if token[1:].isalpha() else token


def _operator(latex: str) -> str:
    name = re.sub(r"\\(mathrm|rm|text|operatorname)\b|\\[,;!]|[{}\s]", "", latex)
    return rf"\operatorname{{{name}}}" if name.isascii() and name.isalpha() else f"{{{latex}}}"


def _text(items: list[Item]) -> str:
    def words(text: str) -> str:
        return r"\text{" + re.sub(r"[&{}%$]", lambda each: f"&#{ord(each[0])};", text) + "}"

    parts = (f"{{{part}}}" if is_maths else words(part) for part, is_maths in _parts(items))
    return f"{{{''.join(parts)}}}"


def _parts(items: list[Item]) -> Iterator[tuple[str, bool]]:
    rest, words = deque(items), ""
    while rest:
        item = rest.popleft()
        if isinstance(item, list):
            rest.extendleft(reversed(item))
        elif item in ("$", r"\(", r"\ensuremath"):
            formula = _argument(rest) if item == r"\ensuremath" else _until(rest, "$", r"\)")
            yield from [(words, False)] * bool(words)
            yield _maths(formula), True
            words = ""
        elif item == r"\texorpdfstring":
            shown, _ = _argument(rest), _argument(rest)
            rest.appendleft(shown)
        elif not (_is_dropped(item, rest) or item in _TEXT or item in _TEXT_SWITCHES):
            words += _word(item, rest)
    yield from [(words, False)] * bool(words)


def _word(token: str, rest: deque[Item]) -> str:
    if token in _REFERENCES or token in _ACCENTS:
        name = "".join(each for each in _argument(rest) if isinstance(each, str))
        return f"({name})" if token == r"\eqref" else name + _ACCENTS.get(token, "")
    if token.startswith("\\") and token not in _IN_TEXT:
        raise NotConverted(token)
    return _IN_TEXT.get(token, token)


def _is_dropped(token: str, rest: deque[Item]) -> bool:
    if token in _WITH_OPTION:
        _skip_option(rest)
    for _ in range(_DROPPED.get(token, 0)):
        _argument(rest)
    return token in _DROPPED


def _argument(rest: deque[Item]) -> list[Item]:
    while rest:
        if (item := rest.popleft()) != " ":
            return item if isinstance(item, list) else [item]
    raise NotConverted


def _skip_option(rest: deque[Item], star: bool = False) -> None:
    if star and rest[0] == "*":
        rest.popleft()
    if rest and rest[0] == "[":
        _until(rest, "]")


def _until(rest: deque[Item], *closers: str) -> list[Item]:
    taken: list[Item] = []
    while rest:
        if (item := rest.popleft()) in closers:
            return taken
        taken.append(item)
    raise NotConverted
