"""What every command shares: the files that it may write, its streams and its arguments."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from command_line import whp

from whp.results.source import InputError
from whp.workbench.output import write_whole

LEMMA = "lemma {}\n  show 1 < 2\n"
TABLE = ["eval", "m", "m=1,2"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, stdout=subprocess.PIPE, first="", **environment):
    code = f"import sys; from whp.cli import main; {first}sys.exit(main())"
    command, env = [sys.executable, "-B", "-c", code, *arguments], os.environ | environment
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=env, timeout=120)


@pytest.mark.parametrize("name", ["a.whp", "A.WHP", "paper.tex", "paper.TeX", "refs.bib"])
def test_no_writer_replaces_a_source(name):
    Path(name).write_text("mine")
    os.symlink(name, "link.png")
    os.symlink(name, "link.csv")
    for words in (["-o", name], ["-o", "link.csv"], ["--plot", "link.png"]):
        ran = whp(*TABLE, *words)
        assert (ran.status, "source file" in ran.err) == (2, True)
    with pytest.raises(InputError):
        write_whole("link.png", b"", "the plot")
    assert Path(name).read_text() == "mine"


@pytest.mark.parametrize(
    "words", [[], ["--round", "down"], ["-m+x", "x=1..3", "--solve", "x", "--target", "0"]]
)
def test_a_table_of_whp_is_written_again_until_the_user_adds_to_it(words):
    file, command = Path("table.tex"), TABLE if "--solve" not in words else ["eval", "m=1,2"]
    assert whp(*command, *words, "-o", file).status == 0
    table = file.read_bytes()
    file.write_bytes(table.replace(b"\n", b"\r\n"))
    assert whp("eval", "m", "m=7,8", "-o", file).status == 0
    assert "$8$" in file.read_text()
    for mine in (table + b"As we see.\n", b"Intro\n" + table, table + table):
        file.write_bytes(mine)
        assert (whp(*TABLE, "-o", file).status, file.read_bytes()) == (2, mine)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on the size of a file")
@pytest.mark.parametrize("unbuffered", ["1", ""])
@pytest.mark.parametrize("words", [TABLE, [*TABLE, "--json"], ["--help"]])
def test_a_short_write_is_an_error(words, unbuffered):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9)); "
    with open("out", "wb") as out:
        ran = run(*words, stdout=out, first=limit, PYTHONUNBUFFERED=unbuffered)
    assert (ran.returncode, ran.stderr.count(b"\n"), b"too large" in ran.stderr) == (1, 1, True)


def test_redirected_tables_and_errors_are_utf8():
    ran = run("eval", "1/δ", "δ=0..1", PYTHONIOENCODING="cp1252")
    assert "1/δ" in ran.stdout.decode() and "1/δ" in ran.stderr.decode()


def test_wildcards_are_expanded_in_targets_only():
    Path("[old]").mkdir()
    for name in ("b", "a", "[old]/c"):
        Path(f"{name}.whp").write_text(LEMMA.format(name[-1]))
    ran = whp("verify", "--json", "--jobs", 1, "*.whp", "[old]/?.whp")
    assert ran.verdicts == [(name, "proved") for name in "abc"]
    assert "no file" not in whp("simulate", "a*.whp", "--trials", 5).err
    assert whp("latex", "*.whp").status == 0
    assert whp("verify", "z*.whp").status == 2
    for name in ("2x3", "x=2x3"):
        Path(name).touch()
    assert whp("eval", "2*3", "x", "x=2*3", "--format", "csv").out == "2*3,x\n6,6\n"


@pytest.mark.parametrize(
    ("words", "limit"),
    [
        (["simulate", "markov", "--trials", "2000000000"], "999999999"),
        (["verify", "--jobs", "9" * 5000], "999999999"),
        (["eval", "1", "--digits", "2000000000"], "10000"),
    ],
)
def test_a_count_that_is_too_large_names_the_limit(words, limit):
    assert whp(*words).err.endswith(f"is over the limit of {limit}\n")
