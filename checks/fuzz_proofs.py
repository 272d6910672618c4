"""Fuzzes a reader of proofs with atheris, starting from the theorems of exported files.

    python -m checks.fuzz_proofs recheck|replay CORPUS FILE… [-max_total_time=600 …]

A reader may accept or refuse. Anything else stops the run, and atheris saves the input.
"""

import importlib
import json
import sys
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any, NoReturn

from checks.damage import TABLES, damage

_LONGEST = 12_000


def _document(theorem: object) -> bytes:
    document = {"format": "whp proof", "version": 1, "theorems": [theorem]}
    return json.dumps(document, separators=(",", ":")).encode()


def _sow(corpus: Path, files: list[str]) -> None:
    """Each short theorem that cites no other is a seed."""
    corpus.mkdir(exist_ok=True)
    theorems = [each for file in files for each in json.loads(Path(file).read_bytes())["theorems"]]
    for count, theorem in enumerate(theorems):
        seed = _document(theorem | {"target": True})
        if len(seed) < _LONGEST and all(row[0] != "lemma" for row in theorem["inferences"]):
            (corpus / f"seed-{count}").write_bytes(seed)


def _recheck(data: bytes) -> None:
    from whp.recheck.command import report
    from whp.recheck.limits import Refused, Unreadable
    from whp.recheck.reading import check

    try:
        said = list(report(check(data)))
    except (Refused, Unreadable) as error:
        said = [str(error)]
    assert all(line.isascii() and line.isprintable() for line in said)


def _replay(data: bytes) -> None:
    from whp.proofs.replaying import BadLog, replay

    def no_lemma(name: str, its_hash: str) -> NoReturn:
        raise BadLog("no such lemma")

    try:
        [theorem] = json.loads(data)["theorems"]
        log = {table: theorem[table] for table in TABLES}
    except (ValueError, LookupError, TypeError, RecursionError):  # `replay` starts from tables
        log = {}
    with suppress(BadLog):
        replay(log, no_lemma)


def main() -> None:
    atheris: Any = importlib.import_module("atheris")
    reader, corpus, *rest = sys.argv[1:]
    read = {"recheck": _recheck, "replay": _replay}[reader]
    with atheris.instrument_imports(include=["whp"]):
        read(_document({}))
    _sow(Path(corpus), [word for word in rest if not word.startswith("-")])

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        random = Random(seed)
        with suppress(ValueError, LookupError, TypeError):  # its shape is already lost
            if random.random() < 0.9:
                [theorem] = json.loads(data)["theorems"]
                damage(theorem, random, [*TABLES, *TABLES, "premises", "claims"])
                return _document(theorem)[:most]
        return bytes(atheris.Mutate(data, most))

    flags = [word for word in rest if word.startswith("-")]
    arguments = [sys.argv[0], corpus, f"-max_len={2 * _LONGEST}", "-timeout=60", *flags]
    atheris.Setup(arguments, read, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
