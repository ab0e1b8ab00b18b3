import pytest

from pictaxa.indexing.work import dismiss_workers
from tests.faults.rig import SABOTAGE


@pytest.fixture
def sabotaged(monkeypatch):
    """Real worker processes, in which files named like `crash-1.jpg` do what they say."""
    monkeypatch.setenv("PICTAXA_WORKERS", "2")
    monkeypatch.setenv("PYTHONPATH", str(SABOTAGE), prepend=":")
    monkeypatch.syspath_prepend(SABOTAGE)
    yield
    dismiss_workers()
