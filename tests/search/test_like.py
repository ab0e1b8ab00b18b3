import pytest
from PIL import ExifTags, Image

from pictaxa import Collection
from pictaxa.descriptors import NEURAL
from pictaxa.errors import PictaxaError
from pictaxa.search import likeness, ranking
from tests.painting import paint
from tests.search.album import described, like, scores

REDS = {f"red/{number}.png" for number in range(6)}


def test_results_stop_where_likeness_does(album):
    hits = album.search(like("red/3.png"))
    assert hits["path"][0] == "red/3.png"
    assert set(hits["path"]) == REDS
    assert len(album.search(like("red/3.png"), top=10)) == 10


def test_filters_do_not_change_the_statistics_and_spare_the_other_photos(album, monkeypatch):
    monkeypatch.setattr(likeness, "REFERENCE_PHOTOS", 4)
    filtered = scores(album, f"{like('red/3.png')} and year = 2020")
    assert set(filtered) == {"red/0.png", "red/1.png"}
    assert len(described(album, "color_histogram")) <= 2 + 1 + 4
    everything = scores(album, like("red/3.png"))
    assert filtered == pytest.approx({path: everything[path] for path in filtered})


def test_nothing_is_computed_if_nothing_can_match(album):
    assert not album.search('like("red/0.png") and year = 1900')
    assert not described(album, NEURAL)


def test_skipping_by_bounds_changes_no_result(album, model, monkeypatch):
    query = f"(Quercus^0.7 and {like('red/3.png')}^0.9) or (year > 2019 and not {like('blue/0.png')})^0.4"
    everything = list(scores(album, query).items())
    monkeypatch.setattr(ranking, "_ROWS_AT_ONCE", 4)
    for top in (1, 3, 7):
        assert scores(album, query, top=top) == pytest.approx(dict(everything[:top]))
    assert scores(album, query, top=None) == pytest.approx({path: score for path, score in everything if score >= 0.5})


def test_small_weights_do_not_make_everything_or_nothing_match(album):
    for word in ("and", "or"):
        assert set(album.search(f"{like('red/3.png')}^0.2 {word} {like('red/4.png')}^0.2")["path"]) == REDS


def test_the_example_may_be_named_in_many_ways(album, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "album/red/3.png").rename(tmp_path / "album/red/Feuille été.png")
    (tmp_path / "copy.png").write_bytes((tmp_path / "album/red/Feuille été.png").read_bytes())
    expected = scores(album, like("red/Feuille été.png"))
    names = ["album/red/Feuille été.png", "./red/Feuille été.png", "feuille e\u0301te\u0301.PNG", "copy.png"]
    for name in (*names, tmp_path / "copy.png", r"red\Feuille été.png"):
        assert scores(album, like(name)) == pytest.approx(expected)


def test_a_photo_outside_gives_its_place(album, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (48.0, 51.0, 36.0), 3: "E", 4: (2.0, 21.0, 0.0)}
    Image.new("RGB", (8, 8)).save(tmp_path / "paris.jpg", exif=exif)
    assert album.search(f'near("{tmp_path}/paris.jpg", km=1)')["path"] == ["red/2.png"]


@pytest.mark.parametrize("by", ["dominant_color", "sift", "edge_histogram"])
def test_any_descriptor_serves(album, by):
    found = scores(album, like("red/3.png", by))
    assert found["red/3.png"] == pytest.approx(max(found.values()))


def test_one_photo_is_like_itself(tmp_path):
    paint(tmp_path / "a.png", "grey")
    with Collection(tmp_path) as photos:
        assert photos.search(like("a.png"))["path"] == ["a.png"]


def test_a_photo_that_cannot_be_decoded_is_no_result(album):
    album.list()
    (album.folder.root / "blue/5.png").write_bytes(b"no picture")
    with Collection(album.folder.root, scan=False) as stale:
        assert len(stale.search(f"not {like('red/3.png')}")) == 11


def test_mistakes_are_named(album, tmp_path):
    (tmp_path / "notes.png").write_text("no picture")
    for query, message in {
        like("red/0.png", "colour_histogram"): "Did you mean 'color_histogram'",
        like("red/0.pgn"): "Did you mean 'red/0.png'",
        like("x" * 5000): "There is no photo",
        like("0.png"): "could be blue/0.png or green/0.png",
        like(tmp_path / "notes.png"): "not an image",
    }.items():
        with pytest.raises(PictaxaError, match=message):
            album.search(query)
