import pytest


@pytest.fixture(autouse=True)
def quiet_workers(monkeypatch):
    monkeypatch.delenv("WHP_DEBUG", raising=False)
