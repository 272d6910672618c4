"""`whp verify`."""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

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
from whp.cli.common import FAILED, PASSED, UNREADABLE, new_loader
from whp.render.text.console import Console

if TYPE_CHECKING:
    from whp.check.files.loading import Loader
    from whp.check.run import Options
    from whp.results.source import InputError


def register(commands: Commands) -> None:
    parser = add_command(commands, "verify", _verify, "check theorems")
    parser.add_argument(
        "targets",
        nargs="*",
        metavar="TARGET",
        help=f"{TARGET_HELP}; or {PAPER_HELP} (default: the library)",
    )
    add_checking_options(parser)
    parser.add_argument(
        "--proofs",
        metavar="DIR",
        help="replay the proofs stored in this folder, and store new ones",
    )
    parser.add_argument(
        "--world",
        metavar="FILE",
        help="certify the counterexamples in this JSON file, or say which assumption each breaks",
    )
    parser.add_argument(
        "--search", action="store_true", help="find each proof again, even if one is stored"
    )
    parser.add_argument(
        "--spot-check",
        action="store_true",
        help="also evaluate each scalar step at sample points, for a second opinion",
    )
    parser.add_argument(
        "--trace",
        action="store_true",
        help="search afresh, and show for each step what was tried and where the work went",
    )
    parser.add_argument(
        "--watch", action="store_true", help="check again what each save changes, until Ctrl-C"
    )
    add_pass_mark(parser)
    parser.add_argument(
        "--all",
        action="store_true",
        help="show each step of a paper, with its reading, conditions and facts",
    )
    parser.add_argument(
        "--format",
        choices=("text", "github"),
        default="text",
        help="github: annotations for a pull request, in place of the report",
    )


def _verify(options: argparse.Namespace) -> int:
    if (options.json or options.trace) and options.format != "text":
        other = "--json" if options.json else "--trace"
        Console(sys.stderr).line(f"whp: give either {other} or --format {options.format}")
        return UNREADABLE
    for name in ("proofs", "search", "spot_check", "trace") if options.world is not None else ():
        if getattr(options, name):
            options.refuse(f"--world seeks no proof, so leave out --{name.replace('_', '-')}")
    settings = replace(checking_options(options), search=options.search, trace=options.trace)
    if options.proofs is not None:
        from whp.results.source import InputError
        from whp.workbench.proof_folder import proof_folder

        try:
            settings = replace(settings, proofs=proof_folder(options.proofs))
        except InputError as error:
            options.refuse(f"argument --proofs: {options.proofs!r} is not a folder; {error.fix}")
    if options.spot_check:
        from whp.workbench.spot_check import spot_check

        settings = replace(settings, spot_checker=spot_check)
    if options.watch:
        from whp.cli.watch import keep_checking

        keep_checking(options.targets, settings, partial(_check, options))
    return _check(options, new_loader(), settings)


def _check(
    options: argparse.Namespace,
    loader: Loader,
    settings: Options,
    between_events: Callable[[], None] = lambda: None,
) -> int:
    from whp.check.papers.selection import Selection
    from whp.check.papers.targets import names_a_display
    from whp.render.json.verdicts import verification
    from whp.render.text.github import AnnotatedReport
    from whp.render.text.verdicts import TerminalReport, describe_progress
    from whp.results.outcomes import Outcome, Progress

    started = time.monotonic()
    kind = AnnotatedReport if options.format == "github" else TerminalReport
    report = None if options.json else kind(Console(sys.stdout), loader.texts)
    outcomes: list[Outcome] = []
    errors: list[InputError] = []
    if options.world is None:
        selection = Selection(loader, options.targets)
        events = selection.verify(settings)
    else:
        from whp.check.worlds.verifying import verify_in

        selection, events = None, verify_in(loader, options.targets, options.world, settings)
    with closing(events), closing(Console(sys.stderr)) as progress:
        for event in events:
            between_events()
            progress.status(describe_progress(event) if isinstance(event, Progress) else "")
            if isinstance(event, Outcome):
                outcomes.append(event)
                if report:
                    report.outcome(event)
            elif not isinstance(event, Progress):
                errors.append(event)
                if report:
                    report.error(event)
    displays, mark = selection.displays if selection else None, pass_mark(options)
    if report:
        shows_all = options.all or options.trace or any(map(names_a_display, options.targets))
        if selection and displays and shows_all:
            report.displays(selection.shown, outcomes)
        seconds, hint = time.monotonic() - started, "" if shows_all else "--all"
        report.summary(outcomes, len(errors), seconds, options.spot_check, mark, displays, hint)
    else:
        print(verification(outcomes, errors, displays, mark), flush=True)
    if errors:
        return UNREADABLE
    return PASSED if mark.is_met(outcomes, 0) else FAILED
