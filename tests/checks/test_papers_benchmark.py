"""The benchmark's section on papers."""

import json

import pytest
from papers import reading

from checks.benchmark import papers as section
from checks.benchmark.commands import Run
from checks.benchmark.section import Unmeasurable


def runs(count, seconds, verdict="proved"):
    return [Run(seconds, 1, 0, json.dumps({"theorems": [{"verdict": verdict}] * count}), "")] * 2


def test_no_two_displays_are_alike():
    assert len(set(reading(section.paper(12)))) == 12


@pytest.mark.parametrize(("seconds", "met"), [(12, True), (13, False)])
def test_the_target(seconds, met):
    assert section.findings(runs(100, 1), runs(1000, seconds)).targets[0].met is met


def test_a_run_that_proves_nothing_is_no_measure():
    with pytest.raises(Unmeasurable):
        section.findings(runs(100, 1), runs(1000, 1, "open"))
