"""The JSON of `whp latex`."""

from __future__ import annotations

from collections.abc import Sequence

from whp.render.json.document import document
from whp.results.outcomes import Outcome
from whp.results.source import InputError


def as_json(text: str | None, outcomes: Sequence[Outcome], errors: Sequence[InputError]) -> str:
    theorems = [
        {"name": result.name, "file": result.span.file, "verdict": result.verdict.value}
        for result in (outcome.result for outcome in outcomes)
    ]
    return document({"latex": text, "theorems": theorems}, errors)
