"""The report and the exit status."""

import sys
from collections.abc import Iterator, Sequence

from .limits import MOST_BYTES, Refused, Unreadable
from .reading import Accepted, check

ACCEPTED, REFUSED, UNREADABLE = 0, 1, 2


def check_file(path: str) -> list[Accepted]:
    try:
        with open(path, "rb") as file:
            return check(file.read(MOST_BYTES + 1))
    except OSError as error:
        raise Unreadable(f"it cannot be read: {error.strerror}") from None
    except MemoryError:
        raise Unreadable("it needs more memory than there is") from None


def report(targets: Sequence[Accepted]) -> Iterator[str]:
    for target in targets:
        yield f"theorem {target.name}"
        yield from (f"  {line}" for line in target.statement)
        yield f"  checked, with {_count(target.conditions, 'condition')} of definedness"
        for name, lines in target.axioms:
            yield f"  rests on {name}, taken on trust:"
            yield from (f"    {line}" for line in lines)
        yield ""
    conditional = sum(1 for target in targets if target.axioms)
    trust = f"{conditional} of them resting on an axiom or `sorry`"
    trust = trust if conditional else "from the built-in axioms alone"
    yield f"accepted: {_count(len(targets), 'theorem')}, {trust}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def main(arguments: Sequence[str]) -> int:
    if len(arguments) != 1 or arguments[0] in ("-h", "--help"):
        print("give one file, as `whp export TARGET --proof -o FILE` writes", file=sys.stderr)
        return UNREADABLE
    try:
        status, lines = ACCEPTED, list(report(check_file(arguments[0])))
    except Refused as error:
        status, lines = REFUSED, [f"refused: {error}"]
    except Unreadable as error:
        print(f"{arguments[0]!a}: {error}", file=sys.stderr)
        return UNREADABLE
    try:
        print("\n".join(lines), flush=True)
    except OSError as error:
        sys.stdout = None  # or Python would try again as it exits
        print(f"the report cannot be written: {error.strerror}", file=sys.stderr)
        return UNREADABLE
    return status
