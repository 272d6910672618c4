"""`whp diff` on files, folders and git revisions."""

import shutil
import subprocess
from pathlib import Path

import pytest
from command_line import whp

pytestmark = pytest.mark.usefixtures("no_suggestions")

CHAIN = """\
lemma base show 0 <= 1
  proof
    calc 0 <= 1/2
           <= 1
  qed
lemma middle show 0 <= 2 proof conclude by base qed
lemma top show 0 <= 3 proof conclude by middle qed
lemma apart show 1 < 2
"""
USER = 'import "../shared defs.whp"\nlemma user let x : real show x <= x + margin\n'
needs_git = pytest.mark.skipif(shutil.which("git") is None, reason="git is not installed")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return name


def diff(*arguments):
    return whp("diff", "--json", "--jobs", 1, *arguments)


def rows(ran):
    keys = ("name", "relation", "old_verdict", "new_verdict")
    return [tuple(theorem[key] for key in keys) for theorem in ran.json["theorems"]]


def git(*arguments):
    settings = ["-c", "user.name=t", "-c", "user.email=t@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *settings, *arguments], check=True, capture_output=True).stdout


def commit():
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "first", "--no-verify")


def test_a_broken_step_is_named_with_what_depends_on_it():
    files = write("old.whp", CHAIN), write("new.whp", CHAIN.replace("1/2", "3/2"))
    ran = diff(*files)
    base, middle, top, apart = ran.json["theorems"]
    assert (ran.status, ran.json["format"]) == (1, 1)
    assert rows(ran)[0] == ("base", "same", "proved", "open")
    assert [(step["line"], step["verdict"]) for step in base["broken_steps"]] == [(4, "refuted")]
    assert [each["dependents"] for each in (base, middle, top, apart)] == [
        ["middle", "top"],
        ["top"],
        [],
        [],
    ]
    text = whp("diff", "old.whp::base", "new.whp::base").out
    assert "the step at new.whp:4 is refuted\n  used by middle, top\n" in text


def test_folders_pair_by_file_and_then_by_name():
    write("a/one.whp", "lemma t show 1 < 2  lemma moved show 0 < 1  lemma gone show 0 < 2")
    write("a/two.whp", "lemma t show 1 < 4")
    write("b/one.whp", '# now with a title\nlemma t "Title"\n show 1 < 2')
    write("b/two.whp", "lemma t show 1 < 3  lemma moved show 0 < 1  lemma fresh show 0 < 2")
    ran = diff("a", "b")
    assert ran.status == 0
    assert rows(ran) == [
        ("t", "same", "proved", "proved"),
        ("t", "stronger", "proved", "proved"),
        ("moved", "same", "proved", "proved"),
        ("fresh", "added", None, "proved"),
        ("gone", "removed", "proved", None),
    ]


def test_a_named_theorem_is_paired_whatever_its_name():
    write("a.whp", "lemma one show 1 < 2  lemma two show 1 < 1")
    assert rows(diff("a.whp::one", "a.whp::two")) == [("two", "stronger", "proved", "refuted")]
    write("b.whp", "lemma mine let eps : (0, 1), p : [eps, 1] show 0 <= (-ln(p)) / (-ln(eps))")
    assert rows(diff("log_loss_bounded", "b.whp")) == [("mine", "weaker", "proved", "proved")]


def test_what_cannot_be_read_is_not_called_removed():
    write("old.whp", "lemma t show 1 < 2")
    for text, expected in [
        ("lemma t show 1 <", []),
        ("lemma t show 1 < z", [("t", "unknown", "proved", None)]),
        ("lemma t show 1 < 3 proof conclude by nothing qed", [("t", "weaker", "proved", None)]),
    ]:
        ran = diff("old.whp", write("new.whp", text))
        assert (ran.status, rows(ran)) == (2, expected)
        assert [place[:2] for place in ran.places] == [("new.whp", 1)]
    assert diff("old.whp", "missing.whp").places == [("missing.whp", 1, 1)]


@pytest.mark.parametrize("arguments", [(), ("a",), ("a", "b", "c"), ("--git", "HEAD", "a", "b")])
def test_the_wrong_number_of_targets_is_refused(arguments):
    ran = diff(*arguments)
    assert (ran.status, ran.out) == (2, "")
    assert "usage:" in ran.err


@needs_git
def test_a_revision_has_its_own_imports_and_files(monkeypatch):
    write("shared defs.whp", "define margin := 2")
    write("my work/user.whp", USER)
    write("my work/deleted.whp", "lemma gone show 0 < 1")
    commit()
    write("shared defs.whp", "define margin := 1")
    write("my work/new file.whp", "lemma fresh show 0 < 2")
    Path("my work/deleted.whp").unlink()
    before = git("status", "--porcelain")
    assert rows(diff("--git", "HEAD", "my work/deleted.whp")) == [
        ("gone", "removed", "proved", None)
    ]
    assert rows(diff("--git", "HEAD", "my work/new file.whp::fresh"))[0][1] == "added"
    monkeypatch.chdir("my work")
    ran = diff("--git", "HEAD")
    assert [row[:2] for row in rows(ran)] == [
        ("fresh", "added"),
        ("user", "stronger"),
        ("gone", "removed"),
    ]
    assert ran.json["theorems"][1]["old"]["file"] == "HEAD:my work/user.whp"
    assert (ran.status, git("status", "--porcelain")) == (0, before)


@needs_git
def test_links_and_imports_from_outside_the_repository_are_followed(monkeypatch):
    write("shared defs.whp", "define margin := 2")
    write("repo/real/more.whp", "define more := 2")
    write("repo/user.whp", f'import "link/more.whp"\n{USER} + more')
    monkeypatch.chdir("repo")
    Path("link").symlink_to("real")
    commit()
    write("real/more.whp", "define more := 3")
    assert rows(diff("--git", "HEAD", "user.whp")) == [("user", "weaker", "proved", "proved")]


@needs_git
def test_a_fault_of_the_revision_is_explained():
    write("a.whp", "lemma t\nshow 1 <")
    assert "not in a git repository" in diff("--git", "HEAD").json["errors"][0]["message"]
    commit()
    write("a.whp", "lemma t show 1 < 2")
    for name in ("nonesuch", "--output=x", "-", "", "HEAD; touch x", "HEAD:a.whp", "HEAD..HEAD"):
        ran = diff(f"--git={name}")
        assert ran.status == 2
        assert "knows no revision" in ran.json["errors"][0]["message"]
    assert not Path("x").exists()
    assert "no theorem here" in diff("--git", "HEAD", "b.whp").json["errors"][0]["message"]
    ran = whp("diff", "--git", "HEAD")
    assert (ran.status, ran.out.startswith("HEAD:a.whp:2:")) == (2, True)
    assert "2 | show 1 <" in ran.out
