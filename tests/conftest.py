"""Fixtures that all tests share."""

import csv
import io
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real photos, which is not part of the project."""
    folder = Path(os.environ.get("PICTAXA_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the real photos are absent: set PICTAXA_DATA to their folder")
    return folder


@pytest.fixture(autouse=True)
def _environment(tmp_path_factory, monkeypatch):
    """Catalogs of read-only folders stay out of the developer's own, and no test pays for starting workers."""
    monkeypatch.setenv("PICTAXA_WORKERS", "0")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.getbasetemp() / "user-data"))


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))


@pytest.fixture
def pictaxa_cli(capsys):
    """Runs a command in this process."""
    from pictaxa.cli import main

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Ran(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def quick(tmp_path_factory):
    """A recipe that tells the colours of `tests.painting` apart in no time."""
    path = tmp_path_factory.mktemp("recipes") / "quick.toml"
    path.write_text('step = "logistic"\ndescriptors = ["color_histogram"]\n')
    return path
