import csv
import io
import shutil
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from pictaxa import Collection, PictaxaError
from pictaxa.export.darwin_core.records import blurred
from pictaxa.query import great_circle
from tests.export.library import MAPLE, OAK, WILLOW
from tests.painting import paint
from tests.photos import files

PLACE = 'exif:GPSLatitude="43,36.7407N" exif:GPSLongitude="3,52.5926W" exif:DateTimeOriginal="2020-05-04T10:00:00"'


def read(path):
    """The occurrences by name and the media, by the terms that meta.xml gives the columns."""
    tables = []
    with zipfile.ZipFile(path) as archive:
        etree.fromstring(archive.read("eml.xml"))
        for part in etree.fromstring(archive.read("meta.xml")):
            terms = {
                int(one.get("index")): one.get("term", "id").rpartition("/")[2] for one in part if one.get("index")
            }
            text = io.StringIO(archive.read(part.findtext("{*}files/{*}location")).decode())
            tables.append(
                [{terms[at]: cell for at, cell in enumerate(row)} for row in csv.reader(text, delimiter="\t")][1:]
            )
    return {row["scientificName"]: row for row in tables[0]}, tables[1]


@pytest.fixture
def export(library, tmp_path):
    """A person has named one of the two photos of a willow. The oak has a time and a place."""
    paint(library.root / "willow.jpg", "blue")
    paint(library.root / "bark.jpg", "green")
    (library.root / "oak.xmp").write_bytes(files.xmp(attributes=PLACE))
    (tmp_path / "labels.csv").write_text(
        f"path,label,observation,locality,collector\nwillow.jpg,{WILLOW},7,,=cmd()\nbark.jpg,?,7,,\noak.jpg,?,,Old mill"
    )

    def run(basis="HumanObservation", **options):
        library.export("darwin-core", tmp_path / "out.zip", labels=tmp_path / "labels.csv", basis=basis, **options)
        return read(tmp_path / "out.zip")

    return run


def test_one_occurrence_for_each_observation(export):
    records, media = export(media_url="https://example.org/photos/")
    assert records.keys() == {OAK, MAPLE, WILLOW}
    oak, willow = records[OAK], records[WILLOW]
    assert (oak["eventDate"], oak["decimalLatitude"], oak["decimalLongitude"]) == (
        "2020-05-04T10:00:00",
        "43.612345",
        "-3.8765433",
    )
    assert (oak["taxonRank"], oak["genus"], oak["locality"]) == ("species", "Quercus", "Old mill")
    assert (oak["identifiedBy"].split()[0], oak["identificationVerificationStatus"]) == ("pictaxa", "unverified")
    assert (willow["identifiedBy"], willow["identificationRemarks"], willow["recordedBy"]) == ("", "", "'=cmd()")
    addresses = [row["identifier"] for row in media if row["id"] == willow["occurrenceID"]]
    assert addresses == ["https://example.org/photos/bark.jpg", "https://example.org/photos/willow.jpg"]


def test_ids_outlast_the_catalog_a_new_name_and_a_new_identification(export, library, tmp_path):
    first = export()[0]
    library.lose_catalog()
    (library.root / "maple.jpg").rename(library.root / "renamed.jpg")
    (tmp_path / "labels.csv").write_text(
        (tmp_path / "labels.csv").read_text().replace(WILLOW, "Salix fragilis") + f"\nrenamed.jpg,{MAPLE}"
    )
    second = export()[0]
    assert second["Salix fragilis"]["occurrenceID"] == first[WILLOW]["occurrenceID"]
    assert [second[name]["occurrenceID"] for name in (OAK, MAPLE)] == [
        first[name]["occurrenceID"] for name in (OAK, MAPLE)
    ]


def test_guesses_in_our_archive_are_not_read_as_labels(export, library, tmp_path):
    export()
    library.lose_catalog()
    assert library.labels(labels=tmp_path / "out.zip") == {"willow.jpg": {WILLOW}, "bark.jpg": {WILLOW}}
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        table = archive.extract("occurrence.txt", tmp_path)
    for record in read(tmp_path / "out.zip")[0].values():
        paint(library.root / f"{record['occurrenceID'].rpartition(':')[2]}.jpg", "grey")
    assert list(library.labels(labels=table).values()) == [{WILLOW}]


def test_a_specimen_has_only_the_date_and_place_of_a_table(export, tmp_path, caplog):
    oak = export("preserved specimen")[0][OAK]
    assert (oak["basisOfRecord"], oak["eventDate"], oak["decimalLatitude"]) == ("PreservedSpecimen", "", "")
    assert "--facts" in caplog.text
    (tmp_path / "labels.csv").write_text(f"path,label,date,lat,lon\noak.jpg,{OAK},1887-06-01,1.5,2.5")
    oak = export("PreservedSpecimen")[0][OAK]
    assert (oak["eventDate"], oak["decimalLatitude"]) == ("1887-06-01", "1.5")


def test_blurring_leaves_no_exact_place_anywhere(export, library, tmp_path):
    for name in ("43.6123,-3.8765/a", "N43.6123 W3.8765", "436123_38765"):
        paint(library.root / f"{name}.jpg", "red")
        shutil.copy(library.root / "oak.xmp", library.root / f"{name}.xmp")
    oak = export(blur_km=10)[0][OAK]
    assert great_circle(float(oak["decimalLatitude"]), float(oak["decimalLongitude"]), 43.612345, -3.876543) < 10
    assert oak["coordinateUncertaintyInMeters"] == "10000"
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        text = b"".join(map(archive.read, archive.namelist())).decode()
    assert not any(secret in text for secret in ("43.612", "3.876", "436123", "Old mill"))


@given(st.floats(-90, 90), st.floats(-180, 180), st.floats(0.1, 1000))
def test_a_blurred_place_lies_within_its_uncertainty_and_stays_put(latitude, longitude, km):
    centre = blurred(latitude, longitude, km)
    assert great_circle(*centre, latitude, longitude) < km * 1.001
    assert blurred(*centre, km) == centre


def test_an_observation_whose_photos_disagree_is_left_out(export, tmp_path, caplog):
    (tmp_path / "labels.csv").write_text(f"path,label,observation\nwillow.jpg,?,7\nbark.jpg,?,7\noak.jpg,{OAK},")
    assert export()[0].keys() == {OAK, MAPLE}
    assert "different labels" in caplog.text


def test_tags_that_are_no_taxa_are_left_out(library, tmp_path):
    paint(library.root / "oak.jpg", "red", keywords=["Holiday", OAK, WILLOW])
    with Collection(library.root) as photos:
        photos.export("darwin-core", tmp_path / "out.zip", basis="HumanObservation")
    records = read(tmp_path / "out.zip")[0]
    assert records.keys() == {OAK, WILLOW}
    assert records[OAK]["occurrenceID"] != records[WILLOW]["occurrenceID"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"basis": None}, "needs --basis"),
        ({"blur_km": 0}, "between"),
        ({"blur_km": 1, "media_url": "x"}, "one of the two"),
    ],
)
def test_refusals(export, options, message):
    with pytest.raises(PictaxaError, match=message):
        export(**options)
