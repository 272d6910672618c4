"""The benchmark's section on `whp eval` compares like with like, and notices a miss."""

from command_line import whp

from checks.benchmark import bisection, evaluation
from checks.benchmark.commands import Run


def ran(seconds, output=""):
    return Run(seconds, 0, 0, output, "")


def test_the_rivals_agree_and_each_miss_is_noticed(tmp_path, capsys):
    table = tmp_path / "runs.csv"
    table.write_text(evaluation.runs(5))
    ours = whp("eval", evaluation._BOUND, "--table", table).out
    bisection.main(str(table), "15")
    races = [
        evaluation.Race(15, ran(1, ours), ran(2, capsys.readouterr().out)),
        evaluation.Race(15, ran(3, ours), ran(2, "0.5\n" * 5)),
    ]
    findings = evaluation.assess(ran(1), ran(2.5), races)
    assert [target.met for target in findings.targets] == [False, True, True, False, False]
