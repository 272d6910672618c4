"""Print the benchmark's tables in Markdown. Exit status 1 means that a target was missed."""

import argparse
import math
import sys
from collections.abc import Callable
from pathlib import Path

from checks.benchmark import documents, evaluation, interfaces, papers, peers, simulation, speed
from checks.benchmark.section import CASES, Findings, Settings, Unmeasurable

SECTIONS: dict[str, Callable[[Settings], Findings]] = {
    "documents": documents.run,
    "eval": evaluation.run,
    "interfaces": interfaces.run,
    "papers": papers.run,
    "peers": peers.run,
    "speed": speed.run,
    "simulation": simulation.run,
}


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m checks.benchmark", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; by default all")
    parser.add_argument(
        "--cases",
        nargs="+",
        type=Path,
        default=[CASES],
        metavar="FOLDER",
        help="folders with files true*.whp and false*.whp",
    )
    parser.add_argument(
        "--documents", type=Path, metavar="FOLDER", help="of papers, each a folder or a .tex file"
    )
    parser.add_argument("--timeout", type=float, default=3, metavar="S", help="for one case")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.sections if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]}; choose from {', '.join(SECTIONS)}")
    if not 0 < options.timeout < math.inf:
        parser.error("--timeout must be a positive number of seconds")

    missed = False
    try:
        settings = Settings.of(options.cases, options.timeout, options.documents)
        for name in options.sections or SECTIONS:
            findings = SECTIONS[name](settings)
            print(f"## {name}\n\n{findings.markdown()}\n", flush=True)
            missed |= not all(target.met for target in findings.targets)
    except Unmeasurable as error:
        parser.exit(2, f"error: {error}\n")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
