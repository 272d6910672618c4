"""Plants one-token slips in a paper's source. It shares nothing with whp's own repairs."""

import random
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

Place = tuple[str, int]

_END_OF_STEP = re.compile(r"\\\\|%|\\\]|\$\$|\\(end|label|tag|text|q?quad)\b|=|\\[lg]eq?(slant)?\b")
_SLIPS = {  # a constant, a sign, an exponent and a relation
    r"(?<![\w^_.])(?<![_^]\{)2(?![\d.])": "3",
    r"(?<![\w^_.])(?<![_^]\{)4(?![\d.])": "2",
    r"(?<=\s)\+(?=\s)": "-",
    r"(?<=\s)-(?=\s)": "+",
    r"\^2(?!\d)|\^\{2\}": "",
    r"^\\leq?(slant)?\b": r"\geq",
    r"^\\geq?(slant)?\b": r"\leq",
}


def plant(steps: Iterable[Mapping[str, Any]], most: int) -> set[Place]:
    """Edit the files of some steps, which are as in the JSON and from different displays."""
    chance, planted = random.Random(0), set[Place]()
    steps = list(steps)
    for step in chance.sample(steps, len(steps)):
        file = Path(step["file"])
        lines = file.read_text("utf-8", "surrogateescape").split("\n")
        slips = list(_slips(lines[step["line"] - 1], step["column"] - 1))
        if slips and len(planted) < most and (place := (step["file"], step["line"])) not in planted:
            lines[step["line"] - 1] = chance.choice(slips)
            file.write_text("\n".join(lines), "utf-8", "surrogateescape")
            planted.add(place)
    return planted


def _slips(line: str, start: int) -> Iterator[str]:
    """Each is the line with one token changed, in the step whose relation starts there."""
    end = found.start() if (found := _END_OF_STEP.search(line, start + 1)) else len(line)
    own = line[start:end]
    for pattern, new in _SLIPS.items():
        for each in re.finditer(pattern, own):
            is_in_a_script = re.search(r"_\{[^{}]*$|(sum|prod)\S*\^\{[^{}]*$", own[: each.start()])
            if not is_in_a_script:
                yield line[: start + each.start()] + new + line[start + each.end() :]
