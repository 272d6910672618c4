"""The verdicts of a run, kept in a file so that a later run can be held to them."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from whp.results.source import InputError, Span, start_of
from whp.results.verdicts import Verdict
from whp.results.workbench.mutants import Difference, Study
from whp.syntax.parse import read_source
from whp.workbench.output import write_whole

_FORMAT = 1
_MARK = "whp mutate"
_RENEW = "restore it, or write it again with `--save`"


@dataclass(frozen=True, slots=True)
class Record:
    verdict: Verdict
    mutants: Mapping[str, Verdict]


Baseline: TypeAlias = Mapping[str, Record]


def baseline_of(studies: Sequence[Study]) -> Baseline:
    return {
        key: Record(
            study.original.result.verdict,
            {trial.mutant.identity: trial.verdict for trial in study.trials},
        )
        for key, study in zip(_keys(studies), studies, strict=True)
    }


def _keys(studies: Sequence[Study]) -> list[str]:
    """Their names. Namesakes are told apart by their paths from the folder that holds them all."""
    results = [study.original.result for study in studies]
    uses = Counter(result.name for result in results)
    keys = []
    for result in results:
        if uses[result.name] == 1:
            keys.append(result.name)
            continue
        files = [os.path.abspath(each.span.file) for each in results if each.name == result.name]
        path = Path(os.path.relpath(result.span.file, os.path.commonpath(files)))
        keys.append(f"{path.as_posix()}::{result.name}")
    return keys


def differences(saved: Baseline, now: Baseline) -> list[Difference]:
    found = []
    for name in sorted({*saved, *now}):
        old, new = saved.get(name), now.get(name)
        verdicts = [None if record is None else record.verdict for record in (old, new)]
        found.append(Difference(name, None, *verdicts))
        if old is not None and new is not None:
            for mutant in sorted({*old.mutants, *new.mutants}):
                before, after = old.mutants.get(mutant), new.mutants.get(mutant)
                found.append(Difference(name, mutant, before, after))
    return [each for each in found if each.saved is not each.now]


def read(file: str) -> Baseline:
    """Raises `InputError`."""
    if not os.path.isfile(file):
        raise InputError(start_of(file), "there is no such baseline", "write one with `--save`")
    try:
        content = json.loads(read_source(Path(file)))
    except json.JSONDecodeError as error:
        span = Span(file, error.lineno, error.colno, error.lineno, error.colno)
        raise InputError(span, f"this baseline is damaged ({error.msg})", _RENEW) from None
    except (ValueError, RecursionError):
        content = None
    match content:
        case {"format": int(version)} if version > _FORMAT:
            message = f"this baseline has format {version}, and this whp reads format {_FORMAT}"
            raise InputError(start_of(file), message, "upgrade whp")
        case {"format": version, "baseline": mark, "theorems": dict(theorems)} if (
            version == _FORMAT and mark == _MARK
        ):
            return {name: _record(file, name, entry) for name, entry in theorems.items()}
    raise InputError(start_of(file), "this is not a baseline of `whp mutate`", _RENEW)


def _record(file: str, name: str, entry: object) -> Record:
    match entry:
        case {"verdict": verdict, "mutants": dict(mutants)}:
            with suppress(ValueError):
                return Record(Verdict(verdict), {key: Verdict(v) for key, v in mutants.items()})
    raise InputError(start_of(file), f"this baseline is damaged in its entry for `{name}`", _RENEW)


def refuse_to_destroy(file: str) -> None:
    """Raises `InputError` unless a baseline may be written there. Ask before the long run."""
    path = Path(os.path.realpath(file))
    if not os.path.isdir(path.parent):
        raise InputError(start_of(file), "the folder of this file does not exist", "create it")
    if os.path.exists(path) and not _is_replaceable(path):
        message = "this exists and is not a baseline, so whp will not write over it"
        raise InputError(start_of(file), message, "choose another name, or delete it first")


def _is_replaceable(path: Path) -> bool:
    with suppress(InputError):
        if path.is_file():
            text = read_source(path)
            return not text.strip() or f'"{_MARK}"' in text
    return False


def write(file: str, baseline: Baseline) -> None:
    """Raises `InputError`."""
    theorems = {
        name: {
            "verdict": record.verdict.value,
            "mutants": {key: record.mutants[key].value for key in sorted(record.mutants)},
        }
        for name, record in sorted(baseline.items())
    }
    content = {"format": _FORMAT, "baseline": _MARK, "theorems": theorems}
    text = json.dumps(content, indent=1, ensure_ascii=False) + "\n"
    write_whole(file, text, "this baseline")
