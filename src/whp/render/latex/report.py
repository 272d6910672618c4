"""What `whp latex --json` prints."""

from __future__ import annotations

from collections.abc import Sequence

from whp.render.json_output import _document
from whp.results.reports import Outcome
from whp.results.source import InputError


def as_json(text: str | None, outcomes: Sequence[Outcome], errors: Sequence[InputError]) -> str:
    theorems = [
        {"name": result.name, "file": result.span.file, "verdict": result.verdict.value}
        for result in (outcome.result for outcome in outcomes)
    ]
    return _document({"latex": text, "theorems": theorems}, errors)
