"""A long run shows its results as they come."""

import sys

import pytest
from command_line import whp

from whp.workbench.mutate import trials


@pytest.mark.parametrize("options", [(), ("--check", "b.json")])
def test_each_result_is_written_before_the_next_is_judged(tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.whp").write_text("lemma t let x : real assume h: x > 2 show x > e - pi")
    (tmp_path / "b.json").write_text('{"format": 1, "baseline": "whp mutate", "theorems": {}}')
    judge, written = trials._trial, []

    def watched(*arguments):
        written.append(sys.stdout.buffer.getvalue().decode())
        return judge(*arguments)

    monkeypatch.setattr(trials, "_trial", watched)
    whp("mutate", "t.whp", "--jobs", 1, *options)
    assert "lemma t" in written[0]
    assert [text.count("assume h:") for text in written] == [0, 1, 2]
