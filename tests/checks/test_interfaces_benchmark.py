"""Nothing here is timed."""

import re

from command_line import whp

from checks.benchmark.interfaces import CALLS, LARGE, SMALL, findings
from checks.uses import prepare


def test_every_command_has_a_use(tmp_path):
    commands = set(re.findall(r"^    (\w+) ", whp("--help").out, re.MULTILINE))
    used = {name.split()[1] for name in prepare(tmp_path, 1) if name.startswith("whp ")}
    assert used == commands


def test_an_interface_is_held_to_twice_the_command():
    times = {"whp verify": 1.0, "whp.verify": 1.9, "pytest": 2.1}
    found = findings(dict.fromkeys((SMALL, CALLS, LARGE), times))
    assert [target.met for target in found.targets] == [True, False]
