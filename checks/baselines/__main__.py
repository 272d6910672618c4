"""Hold the papers' main theorems to their baselines: `python -m checks.baselines [--save]`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from whp.cli import main as whp

FOLDER = Path(__file__).parent
THEOREMS = (
    "occam_realizable",
    "pac_bayes_realizable",
    "occam_agnostic",
    "pac_bayes_agnostic",
    "quantifier_reversal",
    "online_to_pac",
    "parameter_free_regret",
    "parameter_free_pac_bayes",
    "coin_betting_reduction",
)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all of them")
    parser.add_argument("--save", action="store_true", help="write the baselines anew")
    parser.add_argument("--jobs", metavar="N", help="as in `whp mutate`")
    parser.add_argument("--timeout", metavar="S", help="as in `whp mutate`")
    options = parser.parse_args(arguments)
    passed_on = [
        f"--{name}={value}" for name in ("jobs", "timeout") if (value := getattr(options, name))
    ]
    worst = 0
    for name in options.names or THEOREMS:
        action = "--save" if options.save else "--check"
        status = whp(["mutate", name, action, str(FOLDER / f"{name}.json"), *passed_on])
        if status > 2:  # interrupted
            return status
        worst = max(worst, status)
    return worst


if __name__ == "__main__":
    sys.exit(main())
