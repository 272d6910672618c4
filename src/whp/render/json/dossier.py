"""The JSON of `whp report`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict

from whp.render.json.document import document
from whp.render.json.verdicts import outcome_keys
from whp.results.source import InputError
from whp.results.workbench.dossier import Dossier


def as_json(dossier: Dossier | None, errors: Sequence[InputError], output: str | None) -> str:
    plots = [
        {
            "name": plot.subject.name,
            "file": plot.subject.file,
            "drawn": bool(plot.svg),
            "message": plot.caption,
        }
        for plot in (dossier.plots if dossier else ())
    ]
    theorems = [outcome_keys(each, dossier.mark) for each in dossier.outcomes] if dossier else []
    passed = dossier is not None and dossier.passed and not errors
    keys = {"passed": passed, "theorems": theorems, "output": output, "plots": plots}
    if dossier and dossier.displays:
        keys["displays"] = asdict(dossier.displays)
    return document(keys, errors)
