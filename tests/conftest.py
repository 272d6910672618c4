import pytest


@pytest.fixture(autouse=True)
def quiet_workers(monkeypatch):
    monkeypatch.delenv("WHP_DEBUG", raising=False)


@pytest.fixture(autouse=True)
def cache_folder(monkeypatch, tmp_path_factory):
    """An empty one for each test."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("WHP_CACHE_DIR", str(folder))
    return folder
