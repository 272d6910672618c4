"""The names of a paper's chains, such as `line_5`."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator

from whp.paper.reading import Paper


def names(paper: Paper) -> Iterator[list[str]]:
    """For each display: one for each of its chains of steps, or one if it has none."""
    counts: Counter[str] = Counter()
    for display in paper.displays:
        stem = f"line_{display.span.line}"
        if display.span.file != paper.file:
            file = os.path.splitext(os.path.basename(display.span.file))[0]
            stem += "_of_" + re.sub(r"\W", "_", file, flags=re.ASCII)
        found = []
        for _ in range(len(display.steps) or 1):
            counts[stem] += 1
            found.append(stem if counts[stem] == 1 else f"{stem}__{counts[stem]}")
        yield found
