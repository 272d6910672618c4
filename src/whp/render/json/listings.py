"""The JSON of `whp list`, `whp show` and `whp axioms`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict

from whp.render.json.document import Object, document
from whp.results.listings import Listed, TrustedGroup
from whp.results.source import InputError


def theorems(listed: Sequence[Listed], errors: Sequence[InputError]) -> str:
    stated = [
        {**listed_keys(each), "expected": None if each.expected is None else each.expected.value}
        for each in listed
        if each.kind != "define"
    ]
    defines = [listed_keys(each) for each in listed if each.kind == "define"]
    return document({"theorems": stated, "defines": defines}, errors)


def source(name: str, text: str | None, errors: Sequence[InputError]) -> str:
    return document({"name": name, "text": text}, errors)


def trusted(groups: Sequence[TrustedGroup]) -> str:
    return document({"trusted": [asdict(group) for group in groups]}, ())


def listed_keys(theorem: Listed) -> Object:
    return {
        "name": theorem.name,
        "kind": theorem.kind,
        "title": theorem.title,
        "file": theorem.span.file,
        "line": theorem.span.line,
    }
