"""`whp latex`."""

from __future__ import annotations

import argparse
import sys

from whp.cli.arguments import Commands, add_checking_options, add_command, checking_options
from whp.cli.common import FAILED, PASSED, finish, new_loader
from whp.render.text.console import Console

_NARROWEST, _WIDEST = 200, 600


def register(commands: Commands) -> None:
    parser = add_command(commands, "latex", _latex, "typeset bounds, theorems and proofs")
    parser.add_argument(
        "targets",
        nargs="+",
        metavar="TARGET",
        help="a theorem or a definition of the library, a file, a folder or FILE::NAME",
    )
    parser.add_argument("--proof", action="store_true", help="print the derivations too")
    parser.add_argument("--standalone", action="store_true", help="print a whole document")
    parser.add_argument(
        "--forall-delta",
        action="store_true",
        help="write whp[delta] as McAllester's quantifier, not as a sentence",
    )
    parser.add_argument(
        "--notation",
        action="append",
        default=[],
        metavar="NAME=TEX",
        help="how to print a name, with #1, #2, ... for its arguments; may be repeated",
    )
    parser.add_argument(
        "--width",
        type=_points,
        metavar="PT",
        help="of a line, in points (default: 345, or 420 with --standalone)",
    )
    add_checking_options(parser)


def _points(text: str) -> float:
    try:
        if _NARROWEST <= (width := float(text.removesuffix("pt"))) <= _WIDEST:
            return width
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a width from {_NARROWEST} to {_WIDEST}")


def _latex(given: argparse.Namespace) -> int:
    from whp.check.passages import gather, given_notations
    from whp.render.json.passages import as_json
    from whp.render.latex import Options, document
    from whp.results.source import InputError

    loader = new_loader()
    passages, outcomes = gather(loader, given.targets, given.proof, checking_options(given))
    text = None
    try:
        notations = given_notations(given.notation, passages)
        options = Options(given.proof, given.standalone, given.forall_delta, given.width, notations)
        text = document(passages, options) if passages else None
    except InputError as error:
        loader.errors.append(error)
    if given.json:
        print(as_json(text, outcomes, loader.errors))
    else:
        Console(sys.stdout).file(text or "")
        for result in (outcome.result for outcome in outcomes if not outcome.passed):
            Console(sys.stderr).line(f"whp: `{result.name}` is {result.verdict.value}")
    return finish(loader, given) or (PASSED if all(each.passed for each in outcomes) else FAILED)
