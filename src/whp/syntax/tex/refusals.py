"""Why a node cannot be read where it stands, and what would settle it."""

from __future__ import annotations

from collections.abc import Container, Sequence

from whp.results.source import InputError
from whp.syntax.tex import reach
from whp.syntax.tex.nodes import TEXT, Node, place_of, spelling
from whp.syntax.tex.symbols import (
    ACCENTS,
    BRACKETS,
    CLOSERS,
    FONTS,
    OPERATORS,
    RELATIONS,
    SIGNS,
    commands,
)

SKIP = "put `% whp: skip` before the display"
_LONGEST_QUOTE = 70
_LONGEST_UNKNOWN = 200

_REASONS = {
    node: (reason, fix)
    for nodes, reason, fix in [
        (
            {
                ":=",
                *commands("triangleq coloneqq coloneq eqqcolon doteq equiv defeq gets leftarrow"),
            },
            "makes a definition, not a claim",
            f"{SKIP}, and state it in a `% whp: assume` line",
        ),
        (
            commands("approx lesssim gtrsim ll gg sim simeq asymp propto cong pm mp lessapprox"),
            "makes no exact claim",
            SKIP,
        ),
        (
            {".", *commands("dots ldots cdots vdots dotsb dotsc dotsm")},
            "leaves terms out, so there is no exact claim",
            "write a `\\sum` or a `\\prod` with both its ends",
        ),
        (
            commands(
                "implies Rightarrow Longrightarrow iff Leftrightarrow Longleftrightarrow land lor"
                " wedge vee impliedby Leftarrow"
            ),
            "joins statements, and whp reads only chains",
            "state the premise in a `% whp: assume` line, and display the conclusion by itself",
        ),
        (
            {":", *commands("in notin subset subseteq supset supseteq to rightarrow mapsto colon")},
            "is not a relation between numbers",
            SKIP,
        ),
        (
            set(",;"),
            "starts a second formula or a condition",
            "put each claim on a line of its own, and a condition in a `% whp: assume` line",
        ),
        (RELATIONS, "is a relation, where a term should be", "see whether a bracket is missing"),
        (CLOSERS, "closes no bracket of its kind", "mend the brackets"),
        (OPERATORS, "stands where a term should be", "put a signed term in brackets"),
        (set("^_'!"), "has no clear meaning here", "put what it applies to in brackets"),
    ]
    for node in nodes
}


class Sequential(InputError):
    """A sum or an integral that whp cannot follow, though it may be named as a whole."""


def is_never_read(node: Node) -> bool:
    return node.text in _REASONS


def quoted(nodes: Sequence[Node]) -> str:
    text = spelling(nodes[:_LONGEST_QUOTE])
    return f"`{text[:_LONGEST_QUOTE]}{' ...' * (len(text) > _LONGEST_QUOTE)}`"


def fault(nodes: Sequence[Node], reason: str, fix: str) -> InputError:
    return place_of(nodes).fault(f"{quoted(nodes)} {reason}", fix)


def as_unknown(nodes: Sequence[Node] = ()) -> str:
    if not nodes or len(text := spelling(nodes)) > _LONGEST_UNKNOWN:
        return f"name the quantity in a `% whp: unknown` line, or {SKIP}"
    return f"to take it as an unknown number, write `% whp: unknown {text}`"


def with_brackets(nodes: Sequence[Node], start: int, end: int) -> Sequence[Node]:
    """A name or an operator with its scripts, and the brackets right after it."""
    while end < len(nodes) and nodes[end].text in ("_", "^", "'"):
        end += 1
    depth = 0
    for at in range(end, len(nodes)):
        depth += (nodes[at].text in ("(", "[", r"\{")) - (nodes[at].text in (")", "]", r"\}"))
        if depth <= 0:
            return nodes[start : at + 1 if at > end else end]
    return nodes[start:end]


def with_operand(nodes: Sequence[Node], start: int, end: int) -> Sequence[Node]:
    r"""What an operator such as `\nabla` or `\sup` may act on: a bracket, or else a product."""
    whole = with_brackets(nodes, start, end)
    if whole[-1].text in CLOSERS and not reach.reaches(nodes[start]):
        return whole
    goes_on = {*"^_'!.", *CLOSERS, *(OPERATORS - SIGNS if reach.reaches(nodes[start]) else ())}
    whole = nodes[start : term_end(nodes, start, _REASONS.keys() - goes_on)]
    bars = [at for at, node in enumerate(whole) if node.text == "|"]
    return whole[: bars[0]] if len(bars) % 2 else whole


def term_end(nodes: Sequence[Node], start: int, endings: Container[str] = SIGNS) -> int:
    """Where the product that starts there ends, or the bracket round it."""
    depth = 0
    for at in range(start, len(nodes)):
        depth += (nodes[at].text in BRACKETS) - (nodes[at].text in CLOSERS)
        if depth < 0 or (depth == 0 and nodes[at].text in endings):
            return at
    return len(nodes)


def norm(nodes: Sequence[Node]) -> InputError:
    return fault(nodes, "is a norm, which whp does not model", as_unknown(nodes))


def double_barred(nodes: Sequence[Node], start: int) -> Sequence[Node]:
    """A norm that is typed as `||w||`, with its subscript."""
    bars = [at for at in range(start, len(nodes)) if nodes[at].text == "|"][:4]
    if len(bars) < 4 or bars[1] != start + 1 or bars[3] != bars[2] + 1:
        return ()
    end = bars[3] + 1
    return nodes[start : end + (end < len(nodes) and nodes[end].text == "_")]


def unexpected(nodes: Sequence[Node], at: int) -> InputError:
    node, following = nodes[at], [each.text for each in nodes[at + 1 : at + 2]]
    if node.text == ":=" or (node.text == ":" and not following):
        reason, fix = _REASONS[":="]
        return node.fault(f"`:=`, or a label on `=`, {reason}", fix)
    if node.text in _REASONS:
        return fault([Node(node.text, node.token)], *_REASONS[node.text])
    if node.text in (r"\|", r"\lVert"):
        end = next((i for i in range(at + 1, len(nodes)) if nodes[i].key == r"\|"), at) + 1
        end += end < len(nodes) and nodes[end].text == "_"
        return norm(nodes[at:end])
    whole = with_brackets(nodes, at, at + 1)
    if node.text == TEXT:
        return fault([node], "is text, where a term should be", "move it to the end of its line")
    if node.text in ACCENTS or node.text in FONTS:
        return fault([node], "is not a name that whp can read", as_unknown(whole))
    if node.text == r"\langle":
        whole = nodes[at : term_end(nodes, at, (r"\rangle",)) + 1]
    is_operator = reach.reaches(node) or node.text == r"\nabla"
    whole = with_operand(nodes, at, at + 1) if is_operator else whole
    is_complete = whole[-1].text in CLOSERS or bool(node.args) or is_operator
    reason = "is neither a formula that whp models nor a macro that the paper defines"
    return fault([Node(node.text, node.token)], reason, as_unknown(whole if is_complete else ()))
