"""Makes each theorem of a project's `.whp` files a pytest test.

pytest loads this in every project, so the rest of whp is imported only once a `.whp` file is found.
The checking is done in the API's warm interpreter, and pytest's own process is never forked.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("whp", "checking .whp files")
    group.addoption(
        "--whp-timeout",
        type=_seconds,
        metavar="S",
        help="seconds for one step, or one theorem that has no proof, as in `whp verify`",
    )
    group.addoption(
        "--whp-no-cache", action="store_true", help="believe no verdict of an earlier run"
    )
    group.addoption(
        "--whp-proofs", metavar="DIR", help="replay the proofs stored there, and store new ones"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "whp: a theorem of a .whp file")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> WhpFile | None:
    if file_path.suffix != ".whp" or file_path.name.startswith("."):
        return None
    return WhpFile.from_parent(parent, path=file_path)


def _seconds(text: str) -> float:
    from whp.cli.arguments import seconds

    return seconds(text)


class WhpFile(pytest.File):
    def collect(self) -> Iterator[WhpTheorem]:
        from whp.api.errors import Error

        self._reading = os.urandom(16).hex()
        try:
            theorems = self.ask("theorems")
        except Error as error:
            raise self.CollectError(str(error)) from None
        for name, kind, line in theorems:
            yield WhpTheorem.from_parent(self, name=name, file=self, kind=kind, line=line)

    def ask(self, function: str, *arguments: object) -> Any:
        from whp.api.other_process import run_apart

        here = self.config.invocation_params.dir
        is_near = self.path.is_relative_to(here) and os.getcwd() == str(here)
        name = str(self.path.relative_to(here) if is_near else self.path)
        timeout, afresh = map(self.config.getoption, ("whp_timeout", "whp_no_cache"))
        proofs = self.config.getoption("whp_proofs")
        opening = name, timeout, afresh, proofs and str(here / proofs), self._reading
        return run_apart(f"whp.api.served.collecting:{function}", opening, *arguments)


class WhpTheorem(pytest.Item):
    def __init__(self, *, file: WhpFile, kind: str, line: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._file, self._kind, self._line = file, kind, line
        self.add_marker("whp")

    def runtest(self) -> None:
        from whp.api.errors import Error

        try:
            failure = self._file.ask("failure", self.name)
        except Error as error:
            failure = str(error)
        if failure is not None:
            pytest.fail(failure, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._line - 1, f"{self._kind} {self.name}"
