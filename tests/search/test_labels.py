import pytest

from pictaxa import Collection
from pictaxa.errors import PictaxaError
from tests.painting import paint
from tests.search.album import described, scores

ILEX, ROBUR = '"Quercus ilex"', '"Quercus robur"'


def test_without_a_model_only_given_labels_are_searched(album, caplog):
    assert scores(album, '"e\u0301rable À SUCRE"') == {f"blue/{number}.png": 1 for number in range(4)}
    assert set(scores(album, f"quercus and not {ILEX}")) == {f"green/{number}.png" for number in range(4)}
    assert "only given labels" in caplog.text


def test_a_folder_that_was_never_learned_is_searched_by_the_labels_that_it_has(album, tmp_path):
    with Collection(album.folder.root, tmp_path / "fresh.sqlite") as fresh:
        assert set(fresh.search("Red")["path"]) == {f"red/{number}.png" for number in range(6)}
        assert not fresh.folder.labelling().chosen


def test_the_last_model_fills_in_what_nobody_said(album, model):
    tags = {row.path: row.probability for row in album.tag(model, all_scores=True) if row.label == "Quercus ilex"}
    assert scores(album, ILEX) == pytest.approx({path: value for path, value in tags.items() if value > 0}, abs=1e-6)
    hits = album.search(ILEX)
    assert sorted(hits["path"]) == [f"red/{number}.png" for number in range(6)]
    assert hits["score"].tolist() == sorted(hits["score"], reverse=True)
    assert hits["score"][3] == 1 > hits["score"][4]


def test_the_vocabulary_counts_as_logic(album, model):
    ilex, robur = scores(album, ILEX), scores(album, ROBUR)
    both = {path: ilex.get(path, 0) + robur.get(path, 0) for path in ilex | robur}
    assert scores(album, f"{ILEX} or {ROBUR}") == pytest.approx(both, abs=1e-6)
    assert scores(album, "Quercus") == pytest.approx(both, abs=1e-6)
    assert scores(album, f"Quercus and {ILEX}") == pytest.approx(ilex, abs=1e-6)
    assert not scores(album, f"{ILEX} and {ROBUR}")


def test_only_unlabelled_photos_that_pass_the_filters_are_opened(album, model, tmp_path):
    with Collection(album.folder.root, tmp_path / "fresh.sqlite", labels=tmp_path / "labels.csv") as fresh:
        assert len(fresh.search("Quercus and path = red", model)) == 6
        assert described(fresh, "color_histogram") == {"red/4.png", "red/5.png"}


def test_a_persons_labels_outrank_the_model_and_its_rules(model, tmp_path, caplog):
    for name in "ab":
        paint(tmp_path / "trip" / f"{name}.png", "blue")
    (tmp_path / "trip.csv").write_text("path,label\na.png,Quercus ilex;Quercus robur;picnic")
    with Collection(tmp_path / "trip", labels=tmp_path / "trip.csv") as trip:
        assert scores(trip, f"{ILEX} and {ROBUR}", model, top=None) == {"a.png": 1}
        assert scores(trip, "picnic", model) == {"a.png": 1}
    assert "does not know picnic" in caplog.text


@pytest.mark.parametrize(("query", "message"), [("Qercus", "Did you mean 'Quercus'"), ("zebra", r'text\("zebra"\)')])
def test_an_unknown_label_gets_a_suggestion(album, query, message):
    with pytest.raises(PictaxaError, match=message):
        album.search(query)


def test_explained_hits_show_values_and_effects(album, model):
    hits = album.search(f'{ILEX} and not rating = 5 and path = "*/4.png"', explain=True)
    [record] = hits.records()
    assert record["score"] == record[f"value of {ILEX}"] == -record["effect of rating = 5"] < 1
    assert (record[f"effect of {ILEX}"], record["value of rating = 5"]) == (1, 0)
    assert len(album.search("Quercus and year = 1", explain=True).columns) == 6
