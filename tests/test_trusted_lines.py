"""The trust page counts its lines truly, to within a twentieth."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# By a part of their row on the page: the files, and those of them that are left out.
PARTS = {
    "`kernel/`, and": ("kernel/* terms/*", ""),
    "`gate/`": ("gate/*", ""),
    "`evaluate/`": ("evaluate/*", ""),
    "`elaborate/`, and": ("elaborate/* syntax/*", ""),
    "in `check/`": (
        "check/files/loading check/files/library check/jobs check/run check/warm"
        " check/workers/pool check/cache/* check/logs/provenance check/logs/stored"
        " check/routine check/search/theorem",
        "",
    ),
    "`syntax/tex/`;": (
        "syntax/tex/* paper/* paper/*/* check/papers/* check/search/paper_steps",
        "",
    ),
}


def lines(patterns, without=""):
    files = (f for each in patterns.split() for f in (ROOT / "src" / "whp").glob(f"{each}.py"))
    return sum(f.read_bytes().count(b"\n") for f in files if not f.match(f"{without or '-'}.py"))


def stated(page, pattern):
    return int(re.search(pattern, (ROOT / page).read_text(encoding="utf-8"))[1].replace(",", ""))


@pytest.mark.parametrize("row", PARTS)
def test_a_row(row):
    found = stated("docs/trust.md", rf"\n\| {re.escape(row)}[^|]*\| ([\d,]+) \|")
    assert found == pytest.approx(lines(*PARTS[row]), rel=0.05)


def test_the_totals():
    total = sum(lines(*part) for part in list(PARTS.values())[:-1])
    for page in ("docs/trust.md", "README.md"):
        assert stated(page, r"([\d,]+) lines (?:by `wc|in all)") == pytest.approx(total, rel=0.05)
    second = stated("docs/trust.md", r"\(recheck.md\), of ([\d,]+) lines")
    assert second == pytest.approx(lines("recheck/*"), rel=0.05)
