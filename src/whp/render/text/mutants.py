"""The report of `whp mutate`, for a person to read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from whp.render.text.console import Console, Part
from whp.render.text.layout import counted
from whp.render.text.witnesses import describe_witness
from whp.results.source import Span
from whp.results.verdicts import TheoremResult, Verdict
from whp.results.workbench.mutants import Difference, Finding, Need, Study, Trial

_GROUPS = {
    Verdict.REFUTED: ("red", "refuted"),
    Verdict.UNDEFINED: ("red", "undefined"),
    Verdict.VACUOUS: ("red", "vacuous"),
    Verdict.PROVED: ("green", "still proved"),
    Verdict.CONDITIONAL: ("yellow", "still conditional"),
    Verdict.OPEN: ("yellow", "open"),
}
_NEEDS = {
    Need.NEEDED: "needed",
    Need.NOT_NEEDED: "not needed, each taken by itself",
    Need.UNDECIDED: "undecided",
}


def print_start(console: Console, theorem: TheoremResult) -> None:
    console.line()
    console.line(("bold", f"mutants of {theorem.name}"))


def print_trial(console: Console, trial: Trial, home: str, with_evidence: bool) -> None:
    """`home` is the theorem's file."""
    verdict = _GROUPS[trial.verdict][0], f"{trial.verdict.value:<14}"
    console.line("  ", verdict, trial.mutant.identity, _place(trial.mutant.part.span, home))
    for line in _evidence(trial) if with_evidence else ():
        console.line(f"      {line}")


def print_study(console: Console, study: Study) -> None:
    """What follows the theorem's trials."""
    home = study.original.result.span.file
    if not study.trials:
        why = "it has nothing to mutate" if study.is_sound else "it does not hold as it stands"
        console.line(f"  no mutants: {why}")
    for need, title in _NEEDS.items():
        if findings := [finding for finding in study.findings if finding.need is need]:
            console.line()
            console.line(("bold", title))
            for finding in findings:
                place = _place(finding.part.span, home)
                console.line(f"  {finding.part.description}: {_changes(finding)}", place)


def _evidence(trial: Trial) -> list[str]:
    lines = [] if trial.verdict is Verdict.REFUTED else [trial.message]
    lines += describe_witness(trial.witness).split("\n") if trial.witness else ()
    return [line for line in lines if line]


def _changes(finding: Finding) -> str:
    return ", ".join(
        f"{trial.verdict.value} {'if ' * trial.mutant.change.isalpha()}{trial.mutant.change}"
        for trial in finding.trials
    )


def _place(span: Span, home: str) -> Part:
    file = "line " if span.file == home else f"{span.file}:"
    return "dim", f"  ({file}{span.line}:{span.column})"


def print_tally(console: Console, studies: Sequence[Study], seconds: float) -> None:
    tally = Counter(trial.verdict for study in studies for trial in study.trials)
    counts = [f"{tally[each]} {name}" for each, (_, name) in _GROUPS.items() if tally[each]]
    total = f"{counted(tally.total(), 'mutant')} in {seconds:.1f} s"
    console.line()
    console.line(": ".join(filter(None, [total, ", ".join(counts)])))


def print_differences(
    console: Console, file: str, differences: Sequence[Difference], studies: Sequence[Study]
) -> None:
    trials = {
        (study.original.result.name, trial.mutant.identity): trial
        for study in studies
        for trial in study.trials
    }
    for each in differences:
        what = each.theorem if each.mutant is None else f"{each.theorem}, {each.mutant}"
        saved = "not in the baseline" if each.saved is None else f"was {each.saved.value}"
        now = "gone" if each.now is None else each.now.value
        console.line(f"{what}: ", ("bold", f"{saved}, now {now}"))
        if each.mutant is not None and (trial := trials.get((each.theorem, each.mutant))):
            for line in _evidence(trial):
                console.line(f"      {line}")
    if differences:
        count = counted(len(differences), "difference")
        console.line(("red", "failed"), f": {count} from {file}; `--save` accepts the new verdicts")
    else:
        console.line(("green", "ok"), f": no difference from {file}")
