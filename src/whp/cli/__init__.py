"""The command line: arguments and exit status. Each module here adds its own commands.

A command imports what it needs when it runs, so that the quick ones start at once.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from contextlib import suppress

from whp import __version__
from whp.check.workers.garbage import collect_as_a_command
from whp.cli import (
    browse,
    derive,
    diff,
    evaluate,
    export,
    importing,
    latex,
    mutate,
    recheck,
    report,
    simulate,
    streams,
    verify,
)
from whp.cli.arguments import expand_wildcards
from whp.cli.common import FAILED, INTERRUPTED, PIPE_CLOSED, UNREADABLE
from whp.render.text.console import Console

_EXAMPLES = """\
examples:
  whp verify markov               check a theorem of the library
  whp show markov > mine.whp      copy it, to edit
  whp verify mine.whp             check a file

exit status: 0 if all is proved or as expected, 1 if not, 2 for input that cannot be read"""


def main(arguments: Sequence[str] | None = None) -> int:
    collect_as_a_command()
    try:
        streams.prepare()
        try:
            return _run(arguments)
        finally:
            sys.stdout.flush()  # also after `--help`, whose failed write argparse ignores
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except Exception as error:
        from whp.check.jobs import internal_error

        # The system can refuse a write or a process. Anything else is whp's own fault.
        reason = str(error) if isinstance(error, OSError) else internal_error(error)
        with suppress(OSError):
            Console(sys.stderr).line(f"whp: {reason}")
        return FAILED
    finally:
        streams.drop_what_is_stuck()


def _run(arguments: Sequence[str] | None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if "command" not in options:
        parser.print_help(sys.stderr)
        return UNREADABLE
    expand_wildcards(options)
    status: int = options.command(options)
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="whp",
        description="A proof checker for the bounds of learning theory.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"whp {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in (
        verify,
        recheck,
        browse,
        derive,
        evaluate,
        latex,
        export,
        importing,
        diff,
        mutate,
        simulate,
        report,
    ):
        module.register(commands)
    return parser
