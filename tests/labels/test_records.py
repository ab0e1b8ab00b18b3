"""iNaturalist's exports, Darwin Core and COCO."""

import csv
import json
import re
import zipfile

import pytest

from pictaxa import PictaxaError
from pictaxa.labels.sources import detect_source, read_facts, read_labels

INATURALIST = """id,observed_on,url,image_url,latitude,longitude,scientific_name,taxon_family_name,taxon_genus_name
2966293,2016-04-14,http://example.org/observations/2966293,http://example.org/photos/3406432/medium.JPG,34.2,-118.2,Quercus ilex,Fagaceae,Quercus
44380,2016-04-15,,http://example.org/photos/777001/medium.jpg,,,Quercus robur,,
12,2016-04-16,,,,,Fagaceae,Fagaceae,
110258,2016-04-16,,,,,Acer campestre,Sapindaceae,Acer
"""  # noqa: E501

META = """<archive xmlns="http://rs.tdwg.org/dwc/text/">
<core rowType="http://rs.tdwg.org/dwc/terms/{core}" encoding="ISO-8859-1" fieldsTerminatedBy="\\t" fieldsEnclosedBy="">
 <files><location>{location}</location></files><id index="0"/><!-- no header -->
 <field index="1" term="http://rs.tdwg.org/dwc/terms/{term}"/>
 <field index="2" term="http://rs.tdwg.org/dwc/terms/locality" default="nowhere"/>
</core>
<extension rowType="http://rs.gbif.org/terms/1.0/{extension}" ignoreHeaderLines="1">
 <files><location>./more.csv</location></files><coreid index="0"/>{fields}
</extension></archive>"""


def names(statements):
    return {photo: [name for name, holds in said.items() if holds] for photo, said in statements.said.items()}


@pytest.fixture
def archive(tmp_path):
    def pack(core_rows, more_rows, prefix="", terms=("identifier",), **parts):
        fields = "".join(f'<field index="{at}" term="urn:x/{term}"/>' for at, term in enumerate(terms, 1))
        usual = {"core": "Occurrence", "location": "core.txt", "term": "scientificName", "extension": "Multimedia"}
        with zipfile.ZipFile(tmp_path / "records.zip", "w") as packed:
            packed.writestr(f"{prefix}meta.xml", META.format(fields=fields, **usual | parts))
            packed.writestr(f"{prefix}core.txt", core_rows.encode("latin-1"))
            packed.writestr(f"{prefix}more.csv", f"header\n{more_rows}")
        return str(tmp_path / "records.zip")

    return pack


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("2966293.jpg", "Quercus ilex"),
        ("trip/obs2966293-2.jpg", "Quercus ilex"),
        ("Quercus_3406432_medium.png", "Quercus ilex"),
        ("2966293/medium.jpg", "Quercus ilex"),
        ("12_1.jpg", "Fagaceae"),
        ("medium.jpg", None),
        ("29662931.jpg", None),
        ("IMG_44380.jpg", None),
        ("leaf 12.jpg", None),
        ("20240107_110258.jpg", None),
        ("2966293_44380.jpg", None),
    ],
)
def test_a_photo_is_joined_by_an_id_in_its_name(table, name, label):
    assert names(table(INATURALIST, name, "777001.jpg", "110258.jpg", "2966293_9.jpg")).get(0) == (label and [label])


def test_records_give_a_tree_observations_and_facts(table, caplog):
    statements = table(INATURALIST, "2966293_1.jpg", "2966293_2.jpg", "44380.jpg", "12.jpg")
    assert statements.vocabulary.one_of == (("Quercus ilex", "Quercus robur"),)
    assert statements.vocabulary.ancestors("Quercus robur") == ("Quercus", "Fagaceae")
    assert statements.facts[0] == statements.facts[1]
    assert {"observation": "2966293", "taken": "2016-04-14", "longitude": "-118.2"}.items() <= statements.facts[
        0
    ].items()
    assert "1 of 4 records matched no photo" in caplog.text


def test_two_columns_are_enough(table):
    assert names(table("id,scientific_name\n55501,Acer campestre\n55502,Salix alba", "55502_1.jpg")) == {
        0: ["Salix alba"]
    }


def test_records_that_fit_no_photo_say_how_to_name_them(table):
    with pytest.raises(PictaxaError, match=r"like 2966293_1\.jpg"):
        table(INATURALIST)


def test_a_gbif_download_has_authors_stray_quotes_and_absences(table):
    statements = table(
        "gbifID\tgenus\tspecies\tscientificName\tlocality\toccurrenceStatus\n"
        '100001\tQuercus\tQuercus ilex\tQuercus ilex L.\t"Old mill\tPRESENT\n'
        "100002\tQuercus\t\tQuercus L.\t\tPRESENT\n"
        "100003\tAcer\tAcer campestre\tAcer campestre L.\t\tABSENT\n"
        "100004\t\t\tPlantae\t\tPRESENT\n",
        *(f"10000{number}.jpg" for number in (1, 2, 3, 4)),
    )
    assert names(statements) == {0: ["Quercus ilex"], 1: ["Quercus"]}


def test_media_names_join_only_where_they_are_unambiguous(table):
    statements = table(
        "occurrenceID,scientificName,associatedMedia\n"
        "urn:a:K0001,Quercus ilex,http://example.org/a/leaf%201.JPG?size=2 | http://example.org/a/IMG_1.jpg\n"
        "urn:a:K0002,Salix alba,http://example.org/b/IMG_1.jpg|http://example.org/b/bark99.jpg\n",
        *("x/Leaf 1.jpg", "IMG_1.jpg", "k0002_a.tif", "x/bark99.jpg", "y/bark99.jpg"),
    )
    assert names(statements) == {0: ["Quercus ilex"], 2: ["Salix alba"]}


@pytest.mark.parametrize("prefix", ["", "download/"])
def test_an_archive_is_read_as_its_meta_file_says(archive, reading, tmp_path, prefix):
    path = archive('1\tQuercus ilex\t"Sète\n2\tSalix alba\n', '1,"http://example.org/a,b.jpg"\n2,c.jpg', prefix)
    photos = reading("a,b.jpg", "c.jpg")
    statements = read_labels(path, photos)
    assert names(statements) == {0: ["Quercus ilex"], 1: ["Salix alba"]}
    assert [facts["locality"] for facts in statements.facts.values()] == ['"Sète', "nowhere"]
    with zipfile.ZipFile(path) as packed:
        packed.extractall(tmp_path / "unpacked")
    assert read_labels(str(tmp_path / "unpacked" / prefix), photos) == statements
    assert read_facts(tmp_path / "unpacked" / prefix / "meta.xml", photos)[1]["scientificname"] == "Salix alba"


def test_occurrences_take_the_facts_of_their_event(archive, reading):
    terms = ("occurrenceID", "scientificName")
    path = archive(
        "e\t2020-05-04\n", "e,70001,Salix alba", "", terms, core="Event", term="eventDate", extension="Occurrence"
    )
    statements = read_labels(path, reading("70001.jpg"))
    assert (names(statements), statements.facts[0]["taken"]) == ({0: ["Salix alba"]}, "2020-05-04")


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"core": "Taxon"}, "holds no occurrences"),
        ({"location": "../core.txt"}, "keeps its rows elsewhere"),
        ({"location": "gone.txt"}, "is damaged"),
        ({"term": "<"}, "is damaged"),
    ],
)
def test_an_unusable_archive_is_named(archive, reading, parts, message):
    with pytest.raises(PictaxaError, match=message):
        read_labels(archive("1\tSalix alba", "", **parts), reading("1.jpg"))


@pytest.mark.parametrize(
    ("file", "key", "name"),
    [
        ("inaturalist-export.csv", "id", "scientific_name"),
        ("darwin-core.csv", "occurrenceID", "scientificName"),
        ("british-trees.csv", "occurrence_key", "species_name"),
    ],
)
def test_real_tables(data, reading, file, key, name):
    with (data / "occurrences" / file).open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))[::20]
    statements = read_labels(str(data / "occurrences" / file), reading(*(f"{row[key]}_1.jpg" for row in rows)))
    species = {photo: [row[name]] for photo, row in enumerate(rows) if re.fullmatch(r"\w+ \w+", row[name])}
    assert len(species) > len(rows) * 0.8
    assert {photo: names(statements).get(photo) for photo in species} == species
    assert len(statements.vocabulary.one_of) == 1


@pytest.fixture
def coco(reading):
    def read(annotations, **image):
        photos = reading("images/a.jpg", "images/b.jpg", "images/c.jpg", "images/unlisted.jpg")
        dataset = {
            "images": [{"id": 7 * at, "file_name": f"{name}.jpg", **image} for at, name in enumerate("abc")],
            "annotations": annotations,
            "categories": [
                {"id": 1, "name": "dog; hound", "supercategory": "animal"},
                {"id": 90, "name": "car", "supercategory": "none"},
            ],
        }
        (photos.root / "instances.json").write_text(json.dumps(dataset))
        (photos.root / "a.jpg.json").write_text('{"title": "a.jpg"}')
        return read_labels(detect_source(photos), photos)

    return read


def test_coco_images_lack_what_was_not_annotated(coco):
    statements = coco(
        [{"image_id": 0, "category_id": 1, "area": float("nan")}] * 2 + [{"image_id": 7, "category_id": 90}], seq_id="s"
    )
    assert names(statements) == {0: ["dog; hound"], 1: ["car"], 2: []}
    assert (statements.complete, statements.vocabulary.one_of) == ({0, 1, 2}, ())
    assert statements.vocabulary.parents == {"animal": None, "dog; hound": "animal", "car": None}
    assert statements.facts[0] == {"observation": "s"}


def test_coco_with_one_category_each_is_a_one_of_group(coco):
    annotations = [{"image_id": 7 * at, "category_id": category} for at, category in enumerate((1, 90, 90))]
    assert len(coco(annotations).vocabulary.one_of) == 1


def test_a_detectors_annotations_and_lvis_gaps_say_nothing(coco):
    annotations = [{"image_id": 0, "category_id": 1}, {"image_id": 7, "category_id": 90, "score": 0.9}]
    assert 1 not in coco(annotations).said
    statements = coco(annotations[:1], neg_category_ids=[90])
    assert (statements.said[1], statements.complete) == ({"car": False}, set())


@pytest.mark.parametrize("text", ['[{"image_id": 1, "category_id": 1, "score": 1}]', '{"images": [', '{"a": 1}'])
def test_other_json_is_refused(reading, tmp_path, text):
    (tmp_path / "x.json").write_text(text)
    with pytest.raises(PictaxaError, match="no COCO file"):
        read_labels(str(tmp_path / "x.json"), reading("a.jpg"))
