"""The JSON of `whp derive`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, fields

from whp.render.json.document import document
from whp.results.source import InputError
from whp.results.workbench.derivations import Derivation


def as_json(derivation: Derivation | None, errors: Sequence[InputError]) -> str:
    if derivation is None:
        return document({each.name: None for each in fields(Derivation)}, errors)
    return document({**asdict(derivation), "verdict": derivation.verdict.value}, errors)
