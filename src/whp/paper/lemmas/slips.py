"""When a step that fails is a fault of the paper's, and which repairs may be offered for it.

A missing hypothesis seldom has a one-token repair, and a typo nearly always has. But the value or
the sign of one letter mends much, so an edit counts only if nothing unread could stand for it.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from whp.paper.formulas.tree import Expr
from whp.paper.lemmas.edits import Edit, edits
from whp.paper.lemmas.lemma import Assumption, Lemma
from whp.paper.lemmas.matching import quantities
from whp.paper.lemmas.relevance import is_range
from whp.paper.lemmas.writer import Account, Clash
from whp.paper.text.notes import Doubt

_MOST_EDITS = 160
_LARGEST = 220  # parts of a link


def why_unsure(lemma: Lemma) -> str:
    """Why no alarm at all is raised for it, or ""."""
    link = lemma.link
    if link.where.block.argues_by_contradiction:
        return "the text argues by contradiction"
    if link.hedge:
        return f"the words `{link.hedge.strip()}` may limit what it claims"
    if link.guesses:
        return f"it may read otherwise than that {link.guesses[0]}"
    if varying := [x for x, doubt in lemma.doubts.items() if doubt is Doubt.VARYING]:
        return f"`{varying[0]}` is a constant that may change"
    return ""


def why_unrefuted(lemma: Lemma) -> str:
    """Why the values that break it may not show it to be wrong, or ""."""
    if doubted := sorted(x.rstrip("_") for x, doubt in lemma.doubts.items() if doubt):
        return f"the paper may say more of {', '.join(f'`{x}`' for x in doubted)} than was read"
    if unknowns := [each for each in lemma.account.declarations if each.is_unknown]:
        return f"they may never occur for the unknown of line {unknowns[0].span.line}"
    if lemma.account.opaque:
        return f"whp does not know what `{next(iter(lemma.account.opaque))[:60]}` means"
    if lemma.guesses:
        return f"it is only a guess that {lemma.guesses[0]}"
    if "i" in lemma.doubts and "i" not in lemma.writer.plan.indices:
        return "`i` may be imaginary"
    if lemma.link.references and not lemma.is_declared:
        used = {label for a in lemma.assumptions if a.premise for label in a.premise.fact.labels}
        if not used.issuperset(lemma.link.references):
            return "it cites something that was not used"
    return why_unsure(lemma)


def repairs(lemma: Lemma) -> list[tuple[Edit, str]]:
    """The edits that would count, each with its formula."""
    goal = lemma.link.formula
    if (
        goal is None
        or why_unsure(lemma)
        or len(goal.parts) > _LARGEST
        or not _is_self_contained(lemma)
    ):
        return []
    found, writer = [], lemma.writer
    for edit in islice((each for each in edits(lemma.goal) if _counts(lemma, each)), _MOST_EDITS):
        writer.account = Account()
        try:
            found.append((edit, writer.formula(edit.formula)))
        except Clash:
            continue
        if not writer.account.opaque.keys() <= lemma.account.opaque.keys():
            found.pop()
    return found


def _level(lemma: Lemma, letters: frozenset[str] | None = None) -> Doubt:
    own = (doubt for x, doubt in lemma.doubts.items() if letters is None or x in letters)
    return max(own, default=Doubt.NONE)


def _is_self_contained(lemma: Lemma) -> bool:
    """No small edit gets rid of a quantity that stands on one side, and of which nothing is known."""
    left, right = (quantities(side) for side in (lemma.goal.args[0], lemma.goal.args[-1]))
    said = set().union(*(quantities(a.premise.formula) for a in lemma.assumptions if a.premise))
    return _level(lemma) < Doubt.LOOSE or (left ^ right) <= said


def _counts(lemma: Lemma, edit: Edit) -> bool:
    goal = lemma.goal
    is_plain = _level(lemma) < Doubt.LOOSE and not any(
        d.is_unknown for d in lemma.account.declarations
    )
    if is_plain:
        return True
    if any(map(_is_bare, goal.args)) and not lemma.link.is_inner:
        return False  # it may be an equation that is being solved
    if edit.kind == "reversal":
        return lemma.link.is_inner and not any(map(_is_bare, goal.args))
    if goal.name != "=" or edit.kind == "relation":
        return False
    if edit.kind == "sign" and any(
        part.op in ("mean", "sup", "inf") for part in edit.formula.parts
    ):
        return (
            _level(lemma, frozenset(lemma.writer.plan.random)) < Doubt.LOOSE
        )  # it may be symmetric
    return _level(lemma, edit.letters) < Doubt.LOOSE


def _is_bare(side: Expr) -> bool:
    return not side.letters or side.op == "symbol"


def stands(lemma: Lemma, edit: Edit, used: Sequence[Assumption]) -> bool:
    """Whether a repair that was proved from these shows a slip."""
    if _level(lemma) < Doubt.LOOSE:
        return True
    if edit.kind == "reversal":  # with a fact the other way round, the two may make an equation
        return all(
            not a.premise or a.premise.fact.defines or is_range(a.premise.fact) for a in used
        )
    return not any(each.premise and each.premise.proviso for each in used)
