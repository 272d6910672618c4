"""The library that ships, and its stamps."""

import pytest

from whp.check.library import Library, stamp_key
from whp.check.limits import allow_deep_recursion
from whp.check.loading import Loader
from whp.check.targets import library_theorems
from whp.results.verdicts import Verdict


def test_the_library_is_found_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert Library.shipped().stamp_file.is_file()


@pytest.mark.skipif(not Library.shipped().files, reason="the library has no files")
def test_the_stamps_are_current():
    allow_deep_recursion()
    loader = Loader(Library.shipped())
    wanted = {
        stamp_key(*ref): loader.modules.sources[ref.path].digest
        for ref in library_theorems(loader)
        if loader.modules.heading(ref).expected in (None, Verdict.PROVED)
    }
    assert loader.errors == []
    assert loader.library.read_stamps() == wanted, "run `python checks/stamp_library.py`"
