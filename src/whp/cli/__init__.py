"""The command line: arguments and exit status. Each module here adds its own commands.

A command imports what it needs when it runs, so that the quick ones start at once.
"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence

from whp import __version__
from whp.cli import browse, diff, evaluate, importing, latex, mutate, report, simulate, verify
from whp.cli.common import FAILED, INTERRUPTED, PIPE_CLOSED, UNREADABLE
from whp.render.text.console import Console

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
    for module in (verify, browse, evaluate, latex, importing, diff, mutate, simulate, report):
        module.register(commands)
    return parser
