"""Made-up collections: the readers need only paths and metadata, never pixels."""

import logging

import pytest

from pictaxa.labels.sources import Reading, read_labels
from pictaxa.labels.statements import KnownFile
from pictaxa.photos.metadata import Metadata


@pytest.fixture(autouse=True)
def notes(caplog):
    caplog.set_level(logging.INFO, "pictaxa")


@pytest.fixture
def known():
    def build(photo, path, missing=False, has_sidecar=False, **metadata):
        return KnownFile(photo, path, Metadata(1, 1, **metadata), missing, has_sidecar)

    return build


@pytest.fixture
def reading(tmp_path, known):
    """A Reading of tmp_path/photos. A plain path is a photo whose id is its position."""

    def build(*files, **options):
        (root := tmp_path / "photos").mkdir(exist_ok=True)
        return Reading(root, [known(n, one) if isinstance(one, str) else one for n, one in enumerate(files)], **options)

    return build


@pytest.fixture
def table(tmp_path, reading):
    """Reads a table that lies beside the folder, which holds a.jpg to d.jpg unless told otherwise."""

    def read(text, *files, **options):
        (path := tmp_path / "labels.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_labels(str(path), reading(*files or ("a.jpg", "b.jpg", "c.jpg", "d.jpg"), **options))

    return read
