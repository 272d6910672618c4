"""What `whp eval` prints for one value or one solution."""

from __future__ import annotations

from whp.results.workbench.evaluations import (
    Enclosure,
    Solution,
    Trial,
    numeral,
)


def describe(cell: Enclosure | Solution) -> list[str]:
    """The answer alone on the first line, and then what is certain about it."""
    if isinstance(cell, Solution):
        return _solution(cell)
    if cell.exact:
        return [numeral(cell.value), "  exactly"]
    lines = [numeral(cell.value), f"  between {numeral(cell.lower)} and {numeral(cell.upper)}"]
    return lines + ["  only these ends are certified, not the digits asked for"] * (not cell.sharp)


def _solution(found: Solution) -> list[str]:
    name, beyond = found.name, "smaller" if found.least else "greater"

    def at(trial: Trial, meets: bool) -> str:
        start, bound = f"  at {name} = {numeral(trial.argument)}", trial.bound
        if bound is None:
            return f"{start} the target is met" if meets else f"{start} there is no value"
        relation = "" if bound.exact else "at most " if meets else "at least "
        return f"{start} the value is {relation}{numeral(bound.upper if meets else bound.lower)}"

    lines = [f"{name} = {numeral(found.met.argument)}", at(found.met, True)]
    if found.missed is None:
        return [*lines, f"  certified: there is no {beyond} {name} in its range"]
    lines.append(at(found.missed, False))
    if found.missed.bound is None and found.missed.argument != found.missed.argument.to_integral():
        lines.append(
            f"  {name} runs over the reals here; for whole numbers, solve for `{name}:nat`"
        )
    if found.certified:
        return [*lines, f"  certified: the target is missed there and at every {beyond} {name}"]
    which = "least" if found.least else "greatest"
    return [*lines, f"  not certified as the {which}: a {beyond} {name} may also meet the target"]
