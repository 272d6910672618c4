"""The one object that a command prints: `format`, then its own keys, then `errors`."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, TypeAlias

from whp.results.source import InputError, Span

_FORMAT = 1
Object: TypeAlias = dict[str, Any]


def document(content: Object, errors: Sequence[InputError]) -> str:
    # Escaping all but ASCII makes the output safe for any terminal and any encoding.
    return json.dumps({"format": _FORMAT, **content, "errors": list(map(_error, errors))}, indent=1)


def place(span: Span) -> Object:
    return {"file": span.file, "line": span.line, "column": span.column}


def _error(error: InputError) -> Object:
    return {**place(error.span), "message": str(error), "fix": error.fix}
