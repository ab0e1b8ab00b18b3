import numpy as np
import pytest

from pictaxa import Collection
from pictaxa.errors import PictaxaError
from pictaxa.learning.batch import Batch
from pictaxa.learning.links import logit
from pictaxa.learning.scorers import label_names
from pictaxa.search.words import word_list, word_probabilities
from tests.search.album import described, scores

pytestmark = pytest.mark.usefixtures("tiny_siglip")
WORDS = "dog,beach,sunset,dog on a beach"


def probabilities(collection, listed, label):
    return {row.path: row.probability for row in collection.tag(words=listed, all_scores=True) if row.label == label}


def test_a_text_means_the_same_in_any_query_list_or_folder(album):
    dog = probabilities(album, WORDS, "dog")
    assert len(set(dog.values())) > 3
    assert scores(album, 'text("DOG")') == pytest.approx(dog, rel=1e-3)
    assert probabilities(album, ["dog"], "dog") == pytest.approx(dog, rel=1e-3)
    beach = probabilities(album, WORDS, "beach")
    both = {path: dog[path] * beach[path] for path in dog}
    assert scores(album, 'text("dog") and text("beach")') == pytest.approx(both, rel=1e-3)
    with Collection(album.folder.root / "red") as part:
        assert probabilities(part, "dog", "dog")["2.png"] == pytest.approx(dog["red/2.png"], rel=1e-3)


def test_only_photos_that_pass_the_filters_are_encoded(album):
    album.search('text("dog") and year = 2020')
    assert described(album, "siglip2") == {"red/0.png", "red/1.png"}


def test_every_photo_gets_a_row_and_none_is_sure(album, monkeypatch):
    middle = np.median(logit(album.tag(words=WORDS, all_scores=True)["probability"]))
    monkeypatch.setattr(label_names, "OFFSET", label_names.OFFSET - float(middle))
    every, proposed = list(album.tag(words=WORDS, all_scores=True)), list(album.tag(words=WORDS))
    assert len(every) == 18 * 4
    assert {(row.status, row.probability > 0.5) for row in every} == {("unsure", True), ("no", False)}
    assert [row for row in proposed if row.label] == [row for row in every if row.status == "unsure"]
    assert len({row.path for row in proposed}) == len(album.tag(words=WORDS, best=True)) == 18


def test_what_a_person_said_stands(album):
    rows = [row for row in album.tag(words="quercus ilex") if int(row.path[-5]) < 4]
    assert {(row.path[:-6], row.label, row.status) for row in rows} == {
        ("red", "quercus ilex", "given"),
        ("green", "", "no"),
        ("blue", "", "no"),
    }


def test_an_observation_gets_one_answer(album):
    alone = probabilities(album, "dog", "dog")
    with Collection(album.folder.root, observation="observer") as grouped:
        together = {row.path: row.probability for row in grouped.tag(words="dog", all_scores=True, by_observation=True)}
    mean = (alone["red/0.png"] + alone["green/0.png"]) / 2
    assert together == pytest.approx(alone | {"red/0.png": mean, "green/0.png": mean}, rel=1e-3)


def test_a_recipe_can_score_labels_by_their_names(album, tmp_path, monkeypatch):
    (tmp_path / "names.toml").write_text('step = "label_names"')
    model = album.learn(recipe=tmp_path / "names.toml")
    photos = album.lesson().photos
    expected = word_probabilities(photos, photos.rows, model.labels)
    monkeypatch.delattr(label_names, "embed_texts")
    np.testing.assert_allclose(model.scores(Batch(photos, photos.rows)), expected)


def test_lists_as_people_type_them():
    assert word_list(" Dog, dog;sandy  beach,,猫、犬") == ["Dog", "sandy beach", "猫", "犬"]
    with pytest.raises(PictaxaError, match="0 words"):
        word_list(" , ")
