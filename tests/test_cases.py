"""No verdict on the model-labelled cases is wrong."""

import re
from pathlib import Path

import pytest
from command_line import verify

CASES = Path(__file__).parent / "data" / "cases"
# The fresh cases would add most of a minute, so they are left to the benchmark.
FILES = [file for file in sorted(CASES.glob("*/*.whp")) if not file.parent.name.startswith("fresh")]
# For each label: the right verdict, and then those that miss it but say nothing untrue.
ALLOWED = {
    "true": ("proved", "open"),
    "false": ("refuted", "open"),
    "undefined": ("undefined", "refuted", "open"),
    "vacuous": ("vacuous", "proved", "open"),
}


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_no_verdict_is_wrong(file):
    allowed = ALLOWED[file.stem.split("_")[0]]
    lines = file.read_text().splitlines()
    marked = {number for number, line in enumerate(lines, 1) if line.endswith("# wrong")}
    report = verify(file, "--timeout", 2).json
    assert report["errors"] == []
    assert len(report["theorems"]) == sum(bool(re.match("theorem", line)) for line in lines)
    for theorem in report["theorems"]:
        assert theorem["verdict"] in allowed, theorem["name"]
        assert "internal error" not in theorem["message"], theorem["name"]
        for step in theorem["steps"]:
            untrue = "proved" if step["line"] in marked else "refuted"
            assert step["verdict"] != untrue, step
