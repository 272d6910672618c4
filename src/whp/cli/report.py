"""`whp report`."""

from __future__ import annotations

import argparse
import os
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from whp import __version__
from whp.cli.arguments import (
    PAPER_HELP,
    TARGET_HELP,
    Commands,
    add_checking_options,
    add_command,
    add_pass_mark,
    checking_options,
    pass_mark,
)
from whp.cli.common import FAILED, PASSED, UNREADABLE, new_loader, showing_progress
from whp.render.text.console import Console

if TYPE_CHECKING:
    from whp.check.files.loading import Loader
    from whp.check.papers.selection import Selection
    from whp.results.source import InputError
    from whp.results.workbench.dossier import Dossier
    from whp.workbench.report.entries import Passages


def register(commands: Commands) -> None:
    parser = add_command(commands, "report", _report, "check theorems, and write one HTML page")
    parser.add_argument(
        "targets",
        nargs="*",
        metavar="TARGET",
        help=f"{TARGET_HELP}; or {PAPER_HELP} (default: the library)",
    )
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the page to write")
    parser.add_argument("--no-plots", action="store_true", help="leave out all plots; quicker")
    add_pass_mark(parser)
    add_checking_options(parser)


def _report(options: argparse.Namespace) -> int:
    from whp.check.papers.selection import Selection
    from whp.render.html import page
    from whp.render.json.dossier import as_json
    from whp.results.source import InputError
    from whp.workbench.output import write_whole
    from whp.workbench.report.destination import check_destination

    started, loader, dossier = time.monotonic(), new_loader(), None
    selection = Selection(loader, options.targets)
    named = [name for word in options.targets for name in (word, word.rpartition("::")[0])]
    archives = [each for name in named for each in Path(name).parents if os.path.isfile(each)]
    inputs = [*named, *archives, *loader.texts, *loader.modules.sources, loader.library.index_file]
    errors, written = loader.errors, False
    try:
        check_destination(options.output, inputs)
        dossier, passages = _dossier(loader, selection, options)
        errors = list(dossier.errors)
        # A mistyped target must not cost the page of an earlier run.
        if selection.targets or dossier.shown or any(map(os.path.isfile, named)):
            write_whole(options.output, page(dossier, passages, loader.texts), "the report")
            written = True
    except InputError as error:
        errors.append(error)
    if options.json:
        print(as_json(dossier, errors, options.output if written else None))
    else:
        _summarise(loader, dossier, errors, time.monotonic() - started)
        Console(sys.stdout).line(f"wrote {options.output}" if written else "wrote nothing")
    if errors or dossier is None:
        return UNREADABLE
    return PASSED if dossier.passed else FAILED


def _dossier(
    loader: Loader, selection: Selection, options: argparse.Namespace
) -> tuple[Dossier, Passages]:
    from whp.check.trust import trusted
    from whp.render.html.pictures import as_svg
    from whp.results.outcomes import DISPLAY, Outcome
    from whp.results.workbench.dossier import Dossier, Plot
    from whp.workbench.report.entries import gather

    settings = checking_options(options)
    outcomes, errors, drawn = [], [], []
    with closing(showing_progress(selection.verify(settings))) as events:
        for event in events:
            if isinstance(event, Outcome):
                outcomes.append(event)
            else:
                errors.append(event)
    theorems = [each for each in outcomes if each.kind != DISPLAY]
    entries, passages = gather(loader, selection.targets, theorems, settings.limits)
    if entries and not options.no_plots:
        from whp.workbench.report.plots import plots, subjects

        chosen = subjects(entries, [word.rpartition("::")[2] for word in options.targets])
        made = plots(loader, chosen, as_svg, settings.jobs, settings.limits)
        with closing(made), closing(Console(sys.stderr)) as progress:
            for each in made:
                if isinstance(each, Plot):
                    drawn.append(each)
                else:
                    progress.status(f"[{each.done}/{each.total}] plotting")
    words, plotted = tuple(options.targets), tuple(sorted(drawn, key=lambda plot: plot.subject))
    found = tuple(entries), tuple(errors), plotted, tuple(trusted())
    chains = tuple(each for each in outcomes if each.kind == DISPLAY)
    papers = selection.displays, tuple(selection.shown), chains
    return Dossier(words, __version__, *found, pass_mark(options), *papers), passages


def _summarise(
    loader: Loader, dossier: Dossier | None, errors: Sequence[InputError], seconds: float
) -> None:
    from whp.render.text.verdicts import TerminalReport

    complaints = TerminalReport(Console(sys.stderr), loader.texts)
    for error in errors:
        complaints.error(error)
    report = TerminalReport(Console(sys.stdout), loader.texts)
    if dossier is None:
        report.summary([], len(errors), seconds, False)
    else:
        report.summary(
            dossier.outcomes, len(errors), seconds, False, dossier.mark, dossier.displays
        )
