"""`whp diff --git` under the variables that git sets for a hook."""

import shutil
import subprocess
from pathlib import Path

import pytest
from command_line import whp

pytestmark = [
    pytest.mark.skipif(shutil.which("git") is None, reason="git is not installed"),
    pytest.mark.usefixtures("no_suggestions"),
]


def git(*arguments):
    settings = ["-c", "user.name=t", "-c", "user.email=t@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *settings, *arguments], check=True, capture_output=True)


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    (tmp_path / "main/proofs").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "main")
    Path("proofs/a.whp").write_text("lemma t show 1 < 2")
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "first", "--no-verify")


def relations(target):
    ran = whp("diff", "--git", "HEAD", target, "--json", "--jobs", 1)
    return [each["relation"] for each in ran.json["theorems"]]


def test_a_hook_of_a_linked_worktree(tmp_path, monkeypatch):
    git("worktree", "add", "-q", "../linked")
    monkeypatch.chdir("../linked")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "main/.git/worktrees/linked"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "main/.git/worktrees/linked/index"))
    assert relations("proofs") == ["same"]
    monkeypatch.chdir("proofs")
    assert relations("a.whp") == ["same"]


@pytest.mark.parametrize("work_tree", [None, "."])
@pytest.mark.parametrize("folder", [".git", "../apart.git"])
def test_relative_locations(monkeypatch, folder, work_tree):
    Path(".git").rename(folder)
    monkeypatch.setenv("GIT_DIR", folder)
    if work_tree:
        monkeypatch.setenv("GIT_WORK_TREE", work_tree)
    assert relations("proofs/a.whp") == ["same"]
