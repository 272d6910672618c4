import pytest

from whp.cli.common import new_loader


@pytest.fixture(scope="session", autouse=True)
def library_in_memory():
    """Each forked worker would otherwise spend a second on the library's statements."""
    loader = new_loader()
    for path in loader.load_library():
        for ref in loader.modules.theorems(path):
            assert loader.modules[path].statement(ref.name, with_proof=False).formula is not None


@pytest.fixture(autouse=True)
def quiet_workers(monkeypatch):
    monkeypatch.delenv("WHP_DEBUG", raising=False)


@pytest.fixture(autouse=True)
def cache_folder(monkeypatch, tmp_path_factory):
    """An empty one for each test."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("WHP_CACHE_DIR", str(folder))
    return folder
