from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pictaxa import Collection
from pictaxa.catalog.database import Catalog
from pictaxa.catalog.vectors import Vectors
from pictaxa.model.predictions import last_model, predictions
from tests.painting import paint_folders

IMAGES = st.lists(st.integers(1, 40), max_size=12)


def ids(images):
    return np.array(images, np.int64)


@given(st.lists(st.tuples(st.sampled_from(["a", "b", "drop"]), IMAGES), max_size=8), IMAGES)
def test_a_reader_sees_what_a_dict_would_hold(steps, asked):
    catalog = Catalog(Path(":memory:"))
    writer, reader, held = Vectors(catalog), Vectors(catalog), set()
    for key, images in steps:
        if key == "drop":
            writer.drop("", keep="b")
            held.clear()
        elif images:
            writer.put(key, images, np.array([[image, -image] for image in images], np.int8))
            held |= set(images) if key == "a" else set()
        assert reader.has("a", ids(asked)).tolist() == [image in held for image in asked]
        values = reader.get("a", ids(asked), np.int8, 2)
        assert values.tolist() == [[image, -image] if image in held else [0, 0] for image in asked]
    catalog.close()


def test_ragged_values_may_be_empty():
    vectors = Vectors(Catalog(Path(":memory:")))
    vectors.put("a", [3, 1, 2], [np.arange(size, dtype=np.float32) for size in (2, 0, 3)])
    assert [value.tolist() for value in vectors.get_ragged("a", ids([1, 2, 3, 4]), np.float32)] == [
        [],
        [0, 1, 2],
        [0, 1],
        [],
    ]
    assert vectors.has("a", ids([1, 4])).tolist() == [True, False]


def test_the_order_visits_each_block_once():
    vectors = Vectors(Catalog(Path(":memory:")))
    for images in ([5, 1, 3], [4, 2]):
        vectors.put("a", images, np.zeros((len(images), 1)))
    images = ids([1, 2, 3, 4, 5])
    assert images[vectors.order("a", images)].tolist() == [1, 3, 5, 2, 4]


def test_predictions_are_kept_for_the_last_model_and_survive_a_rival(tmp_path, quick, monkeypatch):
    collection = Collection(paint_folders(tmp_path, ["red", "blue", "green"]))
    model, rival = collection.learn(recipe=quick), collection.learn(recipe=quick, skip="green")
    photos, tags = collection.lesson().photos, list(collection.tag(model, all_scores=True))
    with monkeypatch.context() as patch:
        patch.delattr(type(model), "predict")
        assert list(collection.tag(model, all_scores=True)) == tags

    monkeypatch.setattr("pictaxa.model.predictions._CELLS_AT_ONCE", 1)
    calm = [prediction.probabilities for _, prediction in predictions(model, photos, photos.rows)]
    disturbed = predictions(model, photos, photos.rows)
    next(disturbed)
    Collection(tmp_path).tag(rival)
    np.testing.assert_allclose([prediction.probabilities for _, prediction in disturbed], calm[1:], atol=1e-5)
    assert photos.folder.catalog.value("SELECT count(DISTINCT key) FROM blocks WHERE key LIKE 'prediction%'") == 1


def test_a_stored_model_that_cannot_be_read_blocks_nothing(tmp_path, quick, caplog):
    Collection(paint_folders(tmp_path, ["red", "blue"])).learn(recipe=quick)
    collection = Collection(tmp_path)
    collection.folder.catalog.keep_derived("model", "outdated", b"of an earlier version")
    assert last_model(collection.folder) is None
    assert "left aside" in caplog.text
    assert collection.learn(recipe=quick).identity == last_model(collection.folder).identity
