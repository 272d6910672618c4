"""`whp import`."""

from __future__ import annotations

import argparse
import sys

from whp.cli.arguments import Commands, add_command
from whp.cli.common import FAILED, finish, new_loader
from whp.render.text.console import Console


def register(commands: Commands) -> None:
    parser = add_command(commands, "import", _import, "print a LaTeX paper's chains as a .whp file")
    parser.add_argument("file", metavar="PAPER", help="the main .tex file")


def _import(options: argparse.Namespace) -> int:
    from whp.check.papers.selection import imported
    from whp.render.json import verdicts
    from whp.render.text.papers import describe_displays

    loader = new_loader()
    text, count = imported(loader, options.file) or (None, None)
    if options.json:
        print(verdicts.imported(text, count, loader.errors))
    elif text is not None and count is not None:
        Console(sys.stdout).file(text)
        Console(sys.stderr).line(describe_displays(count, "imported"))
    return finish(loader, options) or (FAILED if count and count.not_read else 0)
