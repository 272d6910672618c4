"""The command line: arguments and exit status.

Each command imports what it needs when it runs, so that the quick ones start at once.
"""

from __future__ import annotations

import argparse
import os
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from whp import __version__
from whp.render.console import Console

if TYPE_CHECKING:
    from whp.check.loading import Loader
    from whp.results.source import InputError

PASSED, FAILED, UNREADABLE, INTERRUPTED, PIPE_CLOSED = 0, 1, 2, 130, 141
_LONGEST_TIMEOUT = 1e6  # the system's timers overflow not far beyond

_EXAMPLES = """\
examples:
  whp verify markov               check a theorem of the library
  whp show markov > mine.whp      copy it, to edit
  whp verify mine.whp             check a file

exit status: 0 if all is proved or as expected, 1 if not, 2 for input that cannot be read"""


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        parser = _parser()
        options = parser.parse_args(arguments)
        if "command" not in options:
            parser.print_help(sys.stderr)
            return UNREADABLE
        status: int = options.command(options)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes again as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except Exception as error:
        from whp.check.jobs import internal_error

        # The system can refuse a write or a process. Anything else is whp's own fault.
        reason = str(error) if isinstance(error, OSError) else internal_error(error)
        Console(sys.stderr).line(f"whp: {reason}")
        return FAILED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="whp",
        description="A proof checker for the bounds of learning theory.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"whp {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(name: str, run: object, job: str) -> argparse.ArgumentParser:
        inner = commands.add_parser(name, help=job, description=f"{job[0].upper()}{job[1:]}.")
        inner.add_argument("--json", action="store_true", help="print one JSON object")
        inner.set_defaults(command=run)
        return inner

    verify = command("verify", _verify, "check theorems")
    verify.add_argument(
        "targets",
        nargs="*",
        metavar="TARGET",
        help="a library theorem's name, a file, a folder or FILE::NAME (default: the library)",
    )
    verify.add_argument(
        "--timeout",
        type=_seconds,
        default=10.0,
        metavar="S",
        help="seconds for one step, or one theorem that has no proof (default: %(default)g)",
    )
    verify.add_argument(
        "--jobs", type=_count, metavar="N", help="how many processes (default: one for each core)"
    )
    verify.add_argument(
        "--no-cache",
        action="store_true",
        help="check the targets afresh, as is the default; with none, all from the axioms up",
    )
    verify.add_argument(
        "--spot-check",
        action="store_true",
        help="also evaluate each scalar step at sample points, for a second opinion",
    )
    show = command("show", _show, "print a theorem and its proof, as a file that is ready to edit")
    show.add_argument("name", metavar="NAME", help="a theorem or a definition of the library")
    listing = command("list", _list, "list the library's theorems")
    listing.add_argument(
        "word", nargs="?", default="", metavar="WORD", help="a part of a name, title or text"
    )
    command("axioms", _axioms, "print all that is trusted")
    return parser


def _seconds(text: str) -> float:
    try:
        if float(text) > 0:
            return min(float(text), _LONGEST_TIMEOUT)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a positive number of seconds")


def _count(text: str) -> int:
    if text.isdecimal() and len(text) < 10 and int(text) > 0:
        return int(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")


def _verify(options: argparse.Namespace) -> int:
    from whp.check import run
    from whp.check.limits import Limits
    from whp.check.targets import select
    from whp.check.workers import cores
    from whp.render import json_output
    from whp.render.terminal import TerminalReport, describe_progress
    from whp.results.reports import Outcome, Progress

    started = time.monotonic()
    spot_checker = None
    if options.spot_check:
        from whp.workbench.spot_check import spot_check

        spot_checker = spot_check
    settings = run.Options(Limits(options.timeout), options.jobs or cores(), spot_checker)
    loader = _loader()
    report = None if options.json else TerminalReport(Console(sys.stdout), loader.texts)
    outcomes: list[Outcome] = []
    errors: list[InputError] = []
    events = run.verify(loader, select(loader, options.targets), settings)
    with closing(events), closing(Console(sys.stderr)) as progress:
        for event in events:
            progress.status(describe_progress(event) if isinstance(event, Progress) else "")
            if isinstance(event, Outcome):
                outcomes.append(event)
                if report:
                    report.outcome(event)
            elif not isinstance(event, Progress):
                errors.append(event)
                if report:
                    report.error(event)
    if report:
        report.summary(outcomes, len(errors), time.monotonic() - started, options.spot_check)
    else:
        print(json_output.verification(outcomes, errors))
    if errors:
        return UNREADABLE
    return PASSED if all(outcome.passed for outcome in outcomes) else FAILED


def _show(options: argparse.Namespace) -> int:
    from whp.check.catalogue import standalone
    from whp.render import json_output

    loader = _loader()
    text = standalone(loader, options.name)
    if options.json:
        print(json_output.source(options.name, text, loader.errors))
    elif text is not None:
        Console(sys.stdout).file(text)
    return _finish(loader, options)


def _list(options: argparse.Namespace) -> int:
    from whp.check.catalogue import search
    from whp.render import json_output
    from whp.render.listings import print_theorems

    loader = _loader()
    found = search(loader, options.word)
    if options.json:
        print(json_output.theorems(found, loader.errors))
    elif found:
        print_theorems(Console(sys.stdout), found)
    else:
        Console(sys.stderr).line(f"no theorem of the library mentions `{options.word}`")
    return _finish(loader, options)


def _axioms(options: argparse.Namespace) -> int:
    from whp.check.trust import trusted
    from whp.render import json_output
    from whp.render.listings import print_trusted

    if options.json:
        print(json_output.trusted(trusted()))
    else:
        print_trusted(Console(sys.stdout), trusted())
    return PASSED


def _loader() -> Loader:
    from whp.check.library import Library
    from whp.check.limits import allow_deep_recursion
    from whp.check.loading import Loader

    allow_deep_recursion()
    return Loader(Library.shipped())


def _finish(loader: Loader, options: argparse.Namespace) -> int:
    """The status of a command that checks nothing. Its errors stay out of redirected output."""
    from whp.render.terminal import TerminalReport

    if not options.json:
        report = TerminalReport(Console(sys.stderr), loader.texts)
        for error in loader.errors:
            report.error(error)
    return UNREADABLE if loader.errors else PASSED
