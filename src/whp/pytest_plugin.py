"""Makes each theorem of a project's `.whp` files a pytest test.

pytest loads this in every project, so the rest of whp is imported only once a `.whp` file is found.
"""

from __future__ import annotations

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from whp.check.loading import Loader, Ref
    from whp.check.targets import Target
    from whp.results.outcomes import Outcome
    from whp.results.source import InputError, Span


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
    loader: Loader

    def collect(self) -> Iterator[WhpTheorem]:
        from whp.check.library import Library
        from whp.check.loading import Loader

        self.loader = Loader(Library.shipped())
        here = self.config.invocation_params.dir
        is_near = self.path.is_relative_to(here) and os.getcwd() == str(here)
        path = self.loader.load(str(self.path.relative_to(here) if is_near else self.path))
        if path is None:
            raise self.CollectError(self.describe(self.loader.errors))
        refs, module = self.loader.modules.theorems(path), self.loader.modules[path]
        # A fault inside a theorem is left to that theorem's test, so that the others still run.
        spans = [module.entry(ref.name).span for ref in refs]
        if strays := [
            error
            for error in self.check(path)[1]
            if not any(_holds(span, error.span) for span in spans)
        ]:
            raise self.CollectError(self.describe(strays))
        for ref in refs:
            yield WhpTheorem.from_parent(self, name=ref.name, file=self, ref=ref)

    def check(self, target: Target) -> tuple[list[Outcome], list[InputError]]:
        from whp.check.cache.folder import Folder
        from whp.check.limits import Limits
        from whp.check.run import Options, verify
        from whp.results.outcomes import Outcome
        from whp.results.source import InputError

        timeout = self.config.getoption("whp_timeout")
        limits = Limits() if timeout is None else Limits(timeout)
        afresh = self.config.getoption("whp_no_cache")
        # One worker: to run tests side by side is the job of xdist.
        options = Options(limits, jobs=1, cache=Folder.of_user(), afresh=afresh)
        with closing(verify(self.loader, [target], options)) as stream:
            events = list(stream)
        outcomes = [event for event in events if isinstance(event, Outcome)]
        return outcomes, [event for event in events if isinstance(event, InputError)]

    def describe(self, errors: Sequence[InputError], outcomes: Sequence[Outcome] = ()) -> str:
        """In the words of `whp verify`."""
        from whp.render.text.console import Console
        from whp.render.text.verdicts import TerminalReport

        text = io.StringIO()
        report = TerminalReport(Console(text), self.loader.texts)
        for error in errors:
            report.error(error)
        for outcome in outcomes:
            report.outcome(outcome)
        return text.getvalue().rstrip()


class WhpTheorem(pytest.Item):
    def __init__(self, *, file: WhpFile, ref: Ref, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._file = file
        self._ref = ref
        self.add_marker("whp")

    def runtest(self) -> None:
        outcomes, errors = self._file.check(self._ref)
        if errors:
            pytest.fail(self._file.describe(errors), pytrace=False)
        (outcome,) = outcomes
        if not outcome.passed:
            # pytest's summary shows the first line.
            result = outcome.result
            wanted = "proved" if result.expected is None else result.expected.value
            headline = f"{result.verdict.value}, not {wanted}"
            pytest.fail(f"{headline}\n{self._file.describe((), outcomes)}", pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        heading = self._file.loader.modules.heading(self._ref)
        return self.path, heading.span.line - 1, f"{heading.kind} {heading.name}"


def _holds(outer: Span, inner: Span) -> bool:
    start, end = (outer.line, outer.column), (outer.end_line, outer.end_column)
    return outer.file == inner.file and start <= (inner.line, inner.column) <= end
