from collections import Counter
from random import Random

import pytest

from tests.faults.rig import posix_only

fuzz = pytest.importorskip("benchmarks.fuzz", reason="it needs the module `resource`")
pytestmark = posix_only


@pytest.fixture(scope="module")
def fuzzer(tmp_path_factory):
    return fuzz.Fuzzer(tmp_path_factory.mktemp("fuzz"))


@pytest.mark.parametrize("kind", fuzz.SHARES)
def test_damaged_files_are_used_or_refused(fuzzer, kind, monkeypatch):
    monkeypatch.setenv("PICTAXA_WORKERS", "1")
    monkeypatch.setattr(fuzz.originals, "_real", lambda _: {})
    outcomes = Counter(outcome for outcome, _ in fuzzer.run(kind, 15, Random(0)))
    assert not [outcome for outcome in outcomes if outcome.startswith("FAULT")]
    assert outcomes["refused"]
