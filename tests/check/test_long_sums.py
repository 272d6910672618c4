import pytest
from command_line import verify

XS = [f"x{i}" for i in range(120)]
SUM, LET = " + ".join(XS), f"let {', '.join(XS)}"
VALUES = " + ".join(f"f({i})" for i in range(120))


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        (f"{LET} : real show {SUM} = {' + '.join(reversed(XS))}", "proved"),
        (f"{LET} : [0, 1) show ({SUM})/120 < 1", "proved"),
        (f"{LET} : [0, 1] show {SUM} < 120", "refuted"),
        (f"let f : nat -> [-2, 3] show -240 <= {VALUES}", "proved"),
        (f"let f : nat -> [-2, 3] show {VALUES} <= 359", "refuted"),
    ],
    ids=range(5),
)
def test_a_long_sum(tmp_path, statement, verdict):
    (tmp_path / "a.whp").write_text(f"lemma t {statement}")
    ((_, found),) = verify(tmp_path / "a.whp", "--jobs", "1").verdicts
    assert found == verdict
