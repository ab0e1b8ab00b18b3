import pytest

from pictaxa import Collection
from tests.export.library import SPECIES, Library
from tests.painting import paint, paint_folders


@pytest.fixture(scope="session")
def trees(tmp_path_factory, quick):
    """A model that takes red for an oak, green for a maple and blue for a willow."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PICTAXA_WORKERS", "0")
        with Collection(paint_folders(tmp_path_factory.mktemp("herbarium"), SPECIES, count=30)) as herbarium:
            return herbarium.learn(recipe=quick)


@pytest.fixture
def library(tmp_path, trees, monkeypatch):
    """oak.jpg and maple.jpg, of which nobody has said anything."""
    monkeypatch.setenv("PICTAXA_WORKERS", "0")
    paint(tmp_path / "a" / "photos" / "oak.jpg", "red")
    return Library(paint(tmp_path / "a" / "photos" / "maple.jpg", "green").parent, trees)
