"""The benchmark's section on real documents."""

import pytest

from checks.benchmark import documents
from checks.benchmark.planting import plant
from checks.benchmark.section import Settings, Unmeasurable

PAPER = r"""Let $a$ and $b$ be real.
\[ (a+b)^2 = a^2 + 2ab + b^2 \]
\[ f(a) \le g(b) \]
Define \[ c := a b . \]
"""


def test_a_slip_is_one_token_of_its_own_step(tmp_path):
    (file := tmp_path / "a.tex").write_text(line := r"2a + b_{t + 2} = b_{t + 2} + c \le 4d")
    step = {"file": str(file), "line": 1, "column": line.index("=") + 1}
    assert plant([step], 0) == set()
    assert plant([step], 1) == {(str(file), 1)}
    assert file.read_text() == r"2a + b_{t + 2} = b_{t + 2} - c \le 4d"


def test_a_document_is_measured_on_a_copy(tmp_path):
    (file := tmp_path / "a.tex").write_text(PAPER)
    found = documents.findings([documents.measured(file, 30)], 1)
    assert found.table[1][:8] == ("a.tex", "3", "3", "1", "2", "1", "0", "0")
    assert [(each.measured, each.met) for each in found.targets[:3]] == [
        *(("3 of 3, 100%", True), ("1 of 2, 50%", True), ("1 of 1, 100%", True)),
    ]
    assert file.read_text() == PAPER
    assert not documents.findings([], 1).targets[1].met


def test_an_empty_folder_is_no_measure(tmp_path):
    with pytest.raises(Unmeasurable):
        documents.run(Settings({}, 3, tmp_path))
