"""What LaTeX's commands print."""

from __future__ import annotations

import unicodedata


def commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


def _by_meaning(table: dict[str, str]) -> dict[str, str]:
    return {other: plain for plain, others in table.items() for other in others.split()}


GREEK = commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda"
    " mu nu xi pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta"
    " Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega varGamma varDelta varTheta varLambda varXi"
    " varPi varSigma varUpsilon varPhi varPsi varOmega ell hbar uppi"
)

RELATIONS = {"=": "=", "<": "<", ">": ">", r"\le": "<=", r"\ge": ">=", r"\ne": "!="}
PRODUCTS = frozenset((r"\cdot", r"\times", "*"))
SIGNS = frozenset("+-")
OPERATORS = SIGNS | PRODUCTS | {"/"}
BRACKETS = {
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    r"\lvert": r"\rvert",
    r"\lVert": r"\rVert",
    r"\lfloor": r"\rfloor",
    r"\lceil": r"\rceil",
    r"\langle": r"\rangle",
}
CLOSERS = frozenset(BRACKETS.values())
PLAIN_BRACKETS = frozenset(("(", "[", r"\{"))
BIG_OPERATORS = commands("sum prod int")

# By printed name: the fewest arguments and the most. In a node, a function has no backslash.
FUNCTIONS = {
    **dict.fromkeys(("ln", "log", "exp", "sin", "cos", "tan", "arctan", "atan"), (1, 1)),
    **dict.fromkeys(("cosh", "sinh", "tanh", "log2", "sqrt", "abs", "floor", "ceil"), (1, 1)),
    **dict.fromkeys(("min", "max"), (2, 100)),
    **dict.fromkeys(("kl", "kl_inverse", "binomial", "pow"), (2, 2)),
    "factorial": (1, 1),
}
_LATEX_FUNCTIONS = commands("ln log exp sin cos tan arctan cosh sinh tanh min max")

SYNONYMS = {
    **{command: command[1:] for command in _LATEX_FUNCTIONS},
    **_by_meaning(
        {
            r"\le": r"\leq \leqslant \leqq",
            r"\ge": r"\geq \geqslant \geqq",
            r"\ne": r"\neq",
            ":=": r"\triangleq \coloneqq \coloneq \doteq \defeq \gets \leftarrow",
            "=:": r"\eqqcolon \eqcolon",
            ":": r"\colon \vcentcolon",
            r"\preceq": r"\preccurlyeq",
            r"\succeq": r"\succcurlyeq",
            r"\to": r"\rightarrow \longrightarrow",
            r"\implies": r"\Rightarrow \Longrightarrow",
            r"\iff": r"\Leftrightarrow \Longleftrightarrow",
            r"\land": r"\wedge",
            r"\lor": r"\vee \bigvee",
            r"\dots": r"\ldots \cdots \dotsb \dotsc \dotsm \hdots \vdots",
            r"\top": r"\intercal",
            "*": r"\ast",
            r"\vec": r"\Vec",
            "<": r"\lt",
            ">": r"\gt",
            "|": r"\vert",
            r"\|": r"\Vert \parallel",
            "(": r"\lparen",
            ")": r"\rparen",
            "[": r"\lbrack",
            "]": r"\rbrack",
            r"\{": r"\lbrace",
            r"\}": r"\rbrace",
            "/": r"\slash",
            "^": r"\sp",
            "_": r"\sb",
            r"\\": r"\cr \newline",
            r"\frac": r"\tfrac \dfrac \cfrac \nicefrac \sfrac",
            r"\binom": r"\tbinom \dbinom",
            r"\hat": r"\widehat",
            r"\tilde": r"\widetilde",
            r"\bar": r"\overline \widebar",
            r"\check": r"\widecheck",
            r"\boldsymbol": r"\bm \pmb",
            r"\underbrace": r"\overbrace \underbracket \overbracket",
            r"\boxed": r"\Aboxed",
            r"\overset": r"\stackrel \underset",
        }
    ),
}

ACCENTS = commands("hat bar tilde check breve acute grave underline mathring")
# A letter in one of these is more often a vector, a set or a derivative than a number.
FONTS = commands("mathcal mathbb mathbf mathscr mathfrak boldsymbol mathds mathbbm vec dot ddot")
TEXTS = commands(
    "text textrm textnormal textup textit textbf textsf texttt textsc emph mbox hbox mathrm mathsf"
    " mathtt mathit operatorname"
)
# Text in one of these is another name than the same text upright.
FACES = _by_meaning(
    {
        r"\mathsf": r"\mathsf \textsf \sf",
        r"\mathtt": r"\mathtt \texttt \tt",
        r"\mathit": r"\mathit \textit \emph \it",
        r"\textbf": r"\textbf \bf",
        r"\textsc": r"\textsc",
    }
)
FONT_SWITCHES = _by_meaning(
    {r"\mathrm": r"\rm \sf \tt \it", r"\mathcal": r"\cal", r"\mathbf": r"\bf"}
)
SIZES = commands("left right middle") | {
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
}

# In eighteenths of a quad. From `WIDE` on, a space sets two things apart.
THICK, WIDE = 5, 10
SPACES = {
    **dict.fromkeys((r"\,", r"\thinspace"), 3),
    **dict.fromkeys((r"\:", r"\>", r"\medspace"), 4),
    **dict.fromkeys((r"\;", r"\thickspace"), 5),
    **dict.fromkeys(("\\ ", "~", r"\space"), 6),
    **dict.fromkeys(commands("enspace enskip"), 9),
    **dict.fromkeys(commands("quad qquad hfill hfil"), 18),
}
SPACES_WITH_ARGUMENT = commands("hspace mspace phantom hphantom")
INVISIBLE = commands(
    "! / notag nonumber displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits relax"
    " allowbreak nobreak displaybreak qedhere qed xspace protect mathstrut strut par negthinspace"
    " negmedspace negthickspace small footnotesize scriptsize normalsize large Large tiny nonscript"
    " MoveEqLeft IEEEnonumber IEEEyesnumber ignorespaces unskip aftergroup bgroup egroup"
    " ensuremath mathop mathrel mathbin mathord mathopen mathclose mathinner mathpunct smash"
    " lefteqn shoveleft shoveright mathclap mathllap mathrlap footnotemark allowdisplaybreaks"
)
INVISIBLE_WITH_ARGUMENT = {  # and how many
    **dict.fromkeys(commands("label vphantom vspace color textcolor index raisetag"), 1),
    **dict.fromkeys(commands("stepcounter refstepcounter"), 1),
    **dict.fromkeys(commands("addtocounter setcounter"), 2),
}

# These take their arguments before the macros in them are expanded.
ARITIES = {
    **dict.fromkeys(commands("frac binom overset"), 2),
    **dict.fromkeys(ACCENTS | FONTS | TEXTS | commands("underbrace boxed"), 1),
}


def _greek_letters() -> dict[str, str]:
    letters = {}
    for code in range(ord("Α"), ord("ω") + 1):
        *_, case, _, name = ["", "", "", *unicodedata.name(chr(code), "").split()]
        name = name.lower().replace("lamda", "lambda")
        if (command := "\\" + (name.title() if case == "CAPITAL" else name)) in GREEK:
            letters[chr(code)] = command
    return letters


UNICODE = _greek_letters() | _by_meaning(
    {
        r"\varepsilon": "ε",
        r"\epsilon": "ϵ",
        r"\varphi": "φ",
        r"\phi": "ϕ",
        r"\mu": "µ",
        r"\ell": "ℓ",
        r"\le": "≤ ⩽",
        r"\ge": "≥ ⩾",
        r"\ne": "≠",
        r"\cdot": "· ⋅",
        r"\times": "×",
        r"\infty": "∞",
        r"\in": "∈",
        r"\nabla": "∇",
        r"\sum": "∑",
        r"\prod": "∏",
        r"\|": "‖",
        "-": "− –",
        "'": "′",
    }
)
