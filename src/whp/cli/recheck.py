"""`whp recheck`."""

from __future__ import annotations

import argparse
import sys

from whp.cli.arguments import Commands, add_command
from whp.cli.common import FAILED, PASSED, UNREADABLE
from whp.render.text.console import Console


def register(commands: Commands) -> None:
    parser = add_command(commands, "recheck", _recheck, "check an exported proof a second time")
    parser.add_argument("file", metavar="FILE", help="as `whp export TARGET --proof` writes")


def _recheck(given: argparse.Namespace) -> int:
    from whp.recheck.command import check_file, report
    from whp.recheck.limits import Refused, Unreadable
    from whp.render.json.document import document
    from whp.results.source import InputError, start_of

    targets, refusal, errors = [], None, []
    try:
        targets = check_file(given.file)
    except Refused as error:
        refusal = str(error)
    except Unreadable as error:
        errors.append(InputError(start_of(given.file), str(error)))
    if given.json:
        theorems = [
            {
                "name": target.name,
                "statement": "\n".join(target.statement),
                "conditions": target.conditions,
                "axioms": [
                    {"name": name, "statement": "\n".join(lines)} for name, lines in target.axioms
                ],
            }
            for target in targets
        ]
        content = {"accepted": bool(targets), "refused": refusal, "theorems": theorems}
        print(document(content, errors))
    elif errors:
        Console(sys.stderr).line(f"{given.file}: {errors[0]}")
    else:
        console = Console(sys.stdout)
        for line in report(targets) if targets else [f"refused: {refusal}"]:
            console.line(line)
    return PASSED if targets else UNREADABLE if errors else FAILED
