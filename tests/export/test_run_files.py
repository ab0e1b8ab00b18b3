import numpy as np
import pytest

from pictaxa import Collection, PictaxaError
from pictaxa.export.trec import write_qrels, write_run
from tests.painting import paint, paint_folders

SPECIES = {"Acer rubrum": "red", "Acer viride": "green", "Picea glauca": "blue"}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    with Collection(paint_folders(tmp_path_factory.mktemp("examples"), SPECIES, 3)) as examples:
        return examples.learn(recipe="dbis-1")


@pytest.fixture
def photos(tmp_path):
    paint(tmp_path / "new" / "a leaf.jpg", "red")
    paint(tmp_path / "new" / "b.jpg", "blue")
    (tmp_path / "new" / "broken.jpg").write_bytes(b"no photo")
    with Collection(tmp_path / "new") as photos:
        yield photos


def test_an_imageclef_run_ranks_every_species_for_every_photo(photos, model, tmp_path):
    photos.export("imageclef", tmp_path / "run", model=model)
    lines = [line.split(" ") for line in (tmp_path / "run").read_text().splitlines()]
    assert [(line[0], line[3]) for line in lines] == [
        (name, rank) for name in ("a%20leaf.jpg", "b.jpg") for rank in "123"
    ]
    assert {" ".join(line[1:3]) for line in lines[:3]} == set(SPECIES)
    assert [" ".join(line[1:3]) for line in lines[::3]] == photos.tag(model, best=True)["label"].tolist()
    scores = [float(line[4]) for line in lines[:3]]
    assert scores == sorted(scores, reverse=True)
    assert sum(scores) == pytest.approx(1, abs=1e-5)


def test_a_trec_run_ranks_the_photos_for_each_label(photos, model, tmp_path):
    photos.export("trec", tmp_path / "run", model=model, only="Acer rubrum")
    lines = [line.split(" ") for line in (tmp_path / "run").read_text().splitlines()]
    assert [line[:4] + line[5:] for line in lines] == [
        ["Acer%20rubrum", "Q0", "a%20leaf.jpg", "1", "dbis-1"],
        ["Acer%20rubrum", "Q0", "b.jpg", "2", "dbis-1"],
    ]


@pytest.mark.parametrize("format", ["imageclef", "trec"])
def test_a_run_needs_a_model_and_a_file(photos, model, tmp_path, format):
    with pytest.raises(PictaxaError, match="--model"):
        photos.export(format, tmp_path / "run")
    with pytest.raises(PictaxaError, match="-o "):
        photos.export(format, model=model)


def test_runs_and_judgements_from_arrays(tmp_path):
    write_run(tmp_path / "run", ["q"], ["a", "b", "100%"], np.array([[0.25, -np.inf, 0.5]]), "my run")
    write_qrels(tmp_path / "qrels", ["q"], ["a", "b"], np.array([[False, True]]))
    assert (tmp_path / "run").read_text() == "q Q0 100%25 1 0.5 my%20run\nq Q0 a 2 0.25 my%20run\n"
    assert (tmp_path / "qrels").read_text() == "q 0 b 1\n"
