"""The library that ships, and its stamps."""

import pytest

from whp.check.library import Library, stamp_key
from whp.check.limits import allow_deep_recursion
from whp.check.loading import Loader
from whp.check.targets import library_theorems
from whp.results.verdicts import Verdict
from whp.syntax.contents import Contents, DefineEntry, TheoremEntry
from whp.syntax.parse import parse, read_source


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


def test_the_index_is_current_and_gives_the_trees_of_a_whole_parse():
    library = Library.shipped()
    for path in library.files:
        text = read_source(path)
        rows = library.index_of(path, text)
        assert rows is not None, "run `python checks/stamp_library.py --stale`"
        assert library.index_of(path, f"\n{text}") is None
        lazy, whole = Contents.from_index(rows, text, "f"), Contents.of(parse(text, "f"))
        assert (lazy.imports, lazy.entries) == (whole.imports, whole.entries)
        for entry in whole.entries:
            if isinstance(entry, DefineEntry):
                assert lazy.define(entry) == whole.define(entry)
                continue
            assert lazy.premises(entry.lent) == whole.premises(entry.lent)
            if isinstance(entry, TheoremEntry):
                assert lazy.theorem(entry) == whole.theorem(entry)
                assert lazy.theorem(entry, with_proof=False) == whole.theorem(entry, False)
