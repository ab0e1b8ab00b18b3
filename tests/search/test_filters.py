import pytest

from pictaxa.errors import PictaxaError

R0, R1, R2, G0 = "red/0.png", "red/1.png", "red/2.png", "green/0.png"
FOUND = {
    "year >= 2020": {R0, R1, R2},
    "YEAR < 2020": {G0},
    "month = 5 or month = Dec": {R0, G0},
    "taken = 2020": {R0, R1},
    "taken = 2020/5": {R0},
    "taken = 2020-05-31T23:30": {R0},
    "taken = 2020-05-31T23:30:11": set(),
    "taken <= 2020-05-31": {R0, G0},
    "taken < 2020-05-31": {G0},
    "taken > 2020-05": {R1, R2},
    "date >= 2021-01": {R2},
    "(taken >= 2021-02-01T12:00 or taken < 2021-02-01T12:00) and year = 2021": set(),
    'taken = "*-31*"': {R0, G0},
    'camera = "nikon  d90"': {R0, R1},
    "camera = *eos": {R2},
    'camera != "" and camera != NIKON*': {R2},
    "rating >= 4": {R0, G0},
    'rating = "" and year > 0': {R2},
    "rating != 5 and year > 0": {R1, R2, G0},
    '"Leaf size" > 9': {R1, G0},
    "leaf_size = 2.50": {R2},
    'observer = "ZOE\u0301"': {R0, G0},
    'observer = "Ann [sic]"': {R1},
    "observer < b": {R1},
    'path = "RED/[0-1].*"': {R0, R1},
    "path = green and width = 48 and year > 0": {G0},
    "near(43.61, 3.88, km=11)": {R0, R1},
    "near(43.61, 3.88, km=10)": {R0},
    'near("red/0.png", km=0)': {R0},
    "near(0.5, -179.9, km=30)": {G0},
    "near(0, 0, km=30000)": {R0, R1, R2, G0},
    'gps("red/0.png", km=20)': {R0, R1},
}


def test_exact_filters(album):
    assert {query: set(album.search(query)["path"]) for query in FOUND} == FOUND


def test_a_filter_still_excludes_under_top_and_a_photo_without_a_position_is_not_near(album):
    assert len(album.search("year = 2020", top=10)) == 2
    assert len(album.search("not near(0, 0, km=30000)")) == 14


def test_gps_ranks_by_distance(album):
    hits = album.search('gps("red/0.png")', top=10)
    assert hits["path"] == [R0, R1, R2, G0]
    assert hits["score"][:3] == pytest.approx([1, 0.5, 10 / 605.5], abs=1e-3)


def test_a_value_that_no_photo_has_gets_a_hint(album, caplog):
    assert not album.search("camera = d90")
    assert "'NIKON D90'" in caplog.text


def test_mistakes_are_named(album):
    for query, message in {
        "yaer = 2020": "Did you mean 'year'",
        "zzz = 1": "The fields are path",
        "rating > high": "holds numbers",
        "taken > 31/05/2020": "Start with the year",
        "taken > 2020-13": "Start with the year",
        "camera > 3": "not numbers",
        'near("blue/0.png")': "has no position",
        "rating": "is a field",
    }.items():
        with pytest.raises(PictaxaError, match=message):
            album.search(query)
