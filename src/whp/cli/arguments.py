"""The arguments that several commands take."""

from __future__ import annotations

import argparse
import glob
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from whp.check.run import Options
    from whp.results.outcomes import PassMark

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

PICTURES = (".png", ".svg", ".pdf")
TARGET_HELP = "a library theorem's name, a file, a folder or FILE::NAME"
PAPER_HELP = "a paper's .tex file, folder or archive"
_LONGEST_TIMEOUT = 1e6  # the system's timers overflow not far beyond
_MOST = 999_999_999


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], int], job: str
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=job, description=f"{job[0].upper()}{job[1:]}.")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(command=run, command_name=name, refuse=parser.error)
    return parser


def take_words_anywhere(parser: argparse.ArgumentParser) -> None:
    """By itself argparse refuses any of the `words` that comes after an option."""
    strict = parser.parse_known_args

    def lenient(arguments: Sequence[str], namespace: Any = None) -> tuple[Any, list[str]]:
        options, rest = strict(arguments, namespace)
        options.words += [word for word in rest if not word.startswith("-")]
        return options, [word for word in rest if word.startswith("-") and word != "--"]

    parser.parse_known_args = lenient  # type: ignore[assignment, method-assign]


def expand_wildcards(options: argparse.Namespace) -> None:
    """On Windows the shell leaves `*.whp` to the program. Only targets are expanded."""
    if "targets" in options:
        options.targets = [file for word in options.targets for file in _matches(word)]
    elif options.command_name == "simulate":
        words = (_matches(word) if "=" not in word else [word] for word in options.words)
        options.words = [word for each in words for word in each]
    elif options.command_name == "import":
        options.file, *others = _matches(options.file)
        if others:
            options.refuse(f"name one paper: this matches {options.file} and {others[0]}")


def _matches(word: str) -> list[str]:
    """As in Windows, `*` and `?` are wild, and a bracket is part of a name."""
    if os.path.lexists(word) or not {"*", "?"} & set(word):
        return [word]
    return sorted(glob.glob(word.replace("[", "[[]"), recursive=True)) or [word]


def add_checking_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--timeout",
        type=seconds,
        default=10.0,
        metavar="S",
        help="seconds for one step, or one theorem that has no proof (default: %(default)g)",
    )
    parser.add_argument(
        "--jobs", type=count, metavar="N", help="how many processes (default: one for each core)"
    )
    parser.add_argument(
        "--no-cache",
        action="store_true",
        help="believe no verdict of an earlier run; with no target, check all from the axioms up",
    )


def add_pass_mark(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--allow-empty",
        action="store_true",
        help="pass even if there is nothing to check, as a file of defines or of prose has",
    )
    parser.add_argument(
        "--fail-on",
        choices=("unproved", "slip"),
        default="unproved",
        help="slip: only what is refuted, undefined or a likely slip (default: %(default)s)",
    )


def pass_mark(given: argparse.Namespace) -> PassMark:
    """What was given for the options that `add_pass_mark` added."""
    from whp.results.outcomes import PassMark

    return PassMark(given.allow_empty, given.fail_on == "slip")


def checking_options(given: argparse.Namespace) -> Options:
    """What was given for the options that `add_checking_options` added."""
    from whp.check.cache.folder import Folder
    from whp.check.run import Options
    from whp.check.workers.limits import Limits
    from whp.check.workers.pool import cores

    jobs = given.jobs or cores()
    return Options(Limits(given.timeout), jobs, cache=Folder.of_user(), afresh=given.no_cache)


def seconds(text: str) -> float:
    try:
        if float(text) > 0:
            return min(float(text), _LONGEST_TIMEOUT)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a positive number of seconds")


def count(text: str, most: int = _MOST) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number in digits")
    if float(text) > most:
        raise argparse.ArgumentTypeError(f"{text!r} is over the limit of {most}")
    if not float(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(float(text))


def picture(text: str) -> Path:
    if Path(text).suffix.lower() not in PICTURES:
        raise argparse.ArgumentTypeError(f"{text!r} must end in {' or '.join(PICTURES)}")
    if not os.path.isdir(Path(text).parent) or os.path.isdir(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a file in a folder that exists")
    return Path(text)
