"""The JSON of `whp diff`."""

from __future__ import annotations

from collections.abc import Sequence

from whp.render.json.document import Object, document, place
from whp.render.json.verdicts import step_keys, witness_keys
from whp.results.source import InputError
from whp.results.workbench.changes import Change, Version


def as_json(changes: Sequence[Change], errors: Sequence[InputError]) -> str:
    return document({"theorems": list(map(_change, changes))}, errors)


def _change(change: Change) -> Object:
    return {
        "name": change.name,
        "relation": change.comparison.relation.value,
        "old_verdict": _verdict(change.old),
        "new_verdict": _verdict(change.new),
        "old": _version(change.old),
        "new": _version(change.new),
        "differences": [
            {"message": each.message, **witness_keys(each.witness)}
            for each in change.comparison.differences
        ],
        "broken_steps": list(map(step_keys, change.new.broken_steps if change.new else ())),
        "dependents": list(change.dependents),
    }


def _verdict(version: Version | None) -> str | None:
    return None if version is None or version.verdict is None else version.verdict.value


def _version(version: Version | None) -> Object | None:
    return None if version is None else {"name": version.name, **place(version.span)}
