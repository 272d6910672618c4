"""Prove the library from the axioms, and record what was proved in derivations/checked.json."""

import argparse
import sys
import time

from whp.check.library import Library, stamp_key
from whp.check.limits import allow_deep_recursion
from whp.check.loading import Loader, Ref
from whp.check.run import Options, stamped, verify
from whp.check.targets import select
from whp.render.text.console import Console
from whp.render.text.verdicts import TerminalReport
from whp.results.outcomes import Outcome
from whp.results.source import InputError
from whp.results.verdicts import Verdict
from whp.syntax.contents import Contents
from whp.syntax.parse import parse


def stamp(library: Library, only_stale: bool) -> bool:
    """Rewrite the stamps, and say whether every theorem that was checked passed."""
    started = time.monotonic()
    loader = Loader(library)
    targets = select(loader, [])
    proved = {ref for ref, holds in stamped(loader).items() if holds and only_stale}
    paths = {source.contents.file: path for path, source in loader.modules.sources.items()}

    report = TerminalReport(Console(sys.stdout), loader.texts)
    outcomes, errors = [], 0
    for event in verify(loader, [target for target in targets if target not in proved], Options()):
        if isinstance(event, InputError):
            report.error(event)
            errors += 1
        elif isinstance(event, Outcome):
            report.outcome(event)
            outcomes.append(event)
            if event.result.verdict is Verdict.PROVED:
                proved.add(Ref(paths[event.result.span.file], event.result.name))
    report.summary(outcomes, errors, time.monotonic() - started, spot_checked=False)

    sources = loader.modules.sources
    stamps = {stamp_key(*ref): sources[ref.path].digest for ref in proved}
    files = {path: Contents.of(parse(loader.texts[name], name)) for name, path in paths.items()}
    library.write_stamps(stamps, files)
    return not errors and all(outcome.passed for outcome in outcomes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stale", action="store_true", help="keep the stamps that still match")
    allow_deep_recursion()
    sys.exit(0 if stamp(Library.shipped(), parser.parse_args().stale) else 1)
