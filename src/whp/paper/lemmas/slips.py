"""When a step that fails is a fault of the paper's, and which repairs may be offered for it.

A missing hypothesis seldom has a one-token repair, and a typo nearly always has. But the value or
the sign of one letter mends much, so an edit counts only if nothing unread could stand for it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from whp.paper.formulas.tree import Expr
from whp.paper.lemmas.edits import Edit, edits
from whp.paper.lemmas.matching import shared
from whp.paper.lemmas.relevance import is_range
from whp.paper.lemmas.stated import Assumption, Lemma
from whp.paper.lemmas.writer import Account, Clash
from whp.paper.text.notes import Doubt

_MOST_EDITS = 160
_LEAST_COPIED = 3  # parts
_LEAST_LONG = 9  # parts of an equation
_LARGEST = 220  # parts of a link


def why_unsure(lemma: Lemma) -> str:
    """Why no alarm at all is raised for it, or ""."""
    link = lemma.link
    if link.where.block.argues_by_contradiction:
        return "the text argues by contradiction"
    if words := link.hedge or link.limit * lemma.is_declared:
        return f"the words `{words.strip()[:60]}` may limit what it claims"
    if link.guesses:
        return f"it may read otherwise than that {link.guesses[0]}"
    if varying := [x for x, doubt in lemma.doubts.items() if doubt is Doubt.VARYING]:
        return f"`{varying[0]}` is a constant that may change"
    if "i" in lemma.doubts and "i" not in lemma.writer.plan.indices:
        return "`i` may be imaginary"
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
    names = (x.name for x in lemma.goal.args if x.is_name and lemma.goal.name == "=")
    if new := [x for x in names if x in lemma.untyped and not _is_spoken_of(lemma, x)]:
        return f"it may be a definition of `{new[0]}`"
    if lemma.link.references and not lemma.is_declared:
        used = {label for a in lemma.assumptions if a.premise for label in a.premise.fact.labels}
        if not used.issuperset(lemma.link.references):
            return "it cites something that was not used"
    return why_unsure(lemma)


def _is_spoken_of(lemma: Lemma, name: str) -> bool:
    facts = (each.premise.formula for each in lemma.assumptions if each.premise)
    return sum(name in each.letters for each in (*lemma.goal.args, *facts)) > 1


def candidates(lemma: Lemma) -> Iterator[Edit]:
    """The edits that would count."""
    goal = lemma.link.formula
    if goal and len(goal.parts) <= _LARGEST and not (why_unsure(lemma) or lemma.lacks_a_fact):
        yield from islice((each for each in edits(lemma.goal) if _counts(lemma, each)), _MOST_EDITS)


def repairs(lemma: Lemma) -> list[tuple[Edit, str]]:
    """The candidates, each with its formula."""
    found, writer = [], lemma.writer
    for edit in candidates(lemma):
        writer.account = Account()
        try:
            text = writer.formula(edit.formula)
        except Clash:
            continue
        if writer.account.opaque.keys() <= lemma.account.opaque.keys():
            found.append((edit, text))
    return found


def _is_loose(lemma: Lemma, letters: Iterable[str]) -> bool:
    return any(lemma.doubts.get(each, Doubt.NONE) >= Doubt.LOOSE for each in letters)


def _is_plain(lemma: Lemma) -> bool:
    is_hidden = lemma.account.opaque or any(x.is_unknown for x in lemma.account.declarations)
    return lemma.doubt < Doubt.LOOSE and not is_hidden


def _mends_the_chain(lemma: Lemma, edit: Edit) -> bool:
    """Whether it turns round the one inequality that points against the others."""
    others = (x.formula for x in lemma.link.chain if x is not lemma.link and x.formula)
    ways = {each.name[:1] for each in others} & {"<", ">"}
    return edit.kind == "reversal" and ways == {edit.formula.name[0]}


def _counts(lemma: Lemma, edit: Edit) -> bool:
    goal = lemma.goal
    if _is_plain(lemma) or _mends_the_chain(lemma, edit):
        return True
    if any(map(_is_bare, goal.args)) and (not lemma.link.is_inner or goal.name != "="):
        return False  # it may be a condition that is being solved, or the end of a long argument
    if edit.kind == "relation" or any(part.op == "opaque" for part in goal.parts):
        return False
    is_negated = any(Expr("neg", [side]) in edit.formula.args for side in goal.args)
    if is_negated and goal.name != "=" and not lemma.link.is_inner:
        return False  # that mends nearly any bound, such as one that holds only in a range
    is_inside = edit.kind == "sign" and _means(edit.formula) != _means(goal)
    if is_inside and _is_loose(lemma, lemma.writer.plan.random):
        return False  # its law may be symmetric
    if edit.kind == "reversal":
        return True
    # Some edit makes nearly any inequality true. So it must undo a slip in copying a term.
    if goal.name != "=" and shared(*edit.formula.args) < shared(*goal.args) + _LEAST_COPIED:
        return False
    # Only 0 and 1 make up for a lost square, which are the values of an indicator.
    is_a_lost_power = (
        edit.kind == "exponent" and goal.name == "=" and len(goal.parts) >= _LEAST_LONG
    )
    doubted = edit.letters & lemma.writer.plan.random if is_a_lost_power else edit.letters
    return edit.letters <= goal.letters and not _is_loose(lemma, doubted)


def _means(formula: Expr) -> set[Expr]:
    return {part for part in formula.parts if part.op == "mean"}


def _is_bare(side: Expr) -> bool:
    return not side.letters or side.op == "symbol"


def stands(lemma: Lemma, edit: Edit, used: Sequence[Assumption]) -> bool:
    """Whether a repair that was proved from these shows a slip."""
    if _is_plain(lemma) or _mends_the_chain(lemma, edit):
        return True
    facts = [each.premise for each in used if each.premise]
    if any(each.is_convention for each in used):
        return False
    if edit.kind == "reversal":  # with a result the other way round, the two may make an equation
        results = (each.fact for each in facts if not is_range(each.fact))
        is_result = any(each.links or each.kind == "stated result" for each in results)
        return not is_result
    return all(each.fact.defines or not each.proviso or is_range(each.fact) for each in facts)
