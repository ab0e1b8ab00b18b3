import struct

import pytest
from PIL import PngImagePlugin
from PIL.TiffImagePlugin import IFDRational

from pictaxa.photos import values
from tests.photos.files import bag, exif, exiftool, jpeg, metadata, needs_exiftool, quarters, save, segment, xmp

LEAF = """<?xml version="1.0" encoding="UTF-8"?>
<Image><FileName>a.jpg</FileName><Date>{date}</Date><Type>Scan</Type><Author>Ren\u00e9e</Author>
<IndividualPlantId>238</IndividualPlantId><Locality/><Content>Leaf</Content>{taxon}
<GPSLocality><Longitude>{longitude}</Longitude><Latitude>46.75</Latitude></GPSLocality></Image>"""


@pytest.fixture
def photo(tmp_path):
    """The metadata of a JPEG with the given segments, sidecars (by their endings) and options."""

    def make(segments=b"", sidecars=None, **options):
        data = jpeg(quarters(), **options)
        (tmp_path / "a.jpg").write_bytes(data[:2] + segments + data[2:])
        for ending, contents in (sidecars or {}).items():
            (tmp_path / f"a.{ending}").write_bytes(contents)
        return metadata(tmp_path / "a.jpg")

    return make


def iptc(*datasets):
    return b"".join(struct.pack(">BBBH", 0x1C, *key, len(value)) + value for *key, value in datasets)


def photoshop(block):
    other = b"8BIM\x03\xed\x01x" + struct.pack(">I", 3) + b"odd\0"
    return segment(0xED, b"Photoshop 3.0\0" + other + b"8BIM\x04\x04\0\0" + struct.pack(">I", len(block)) + block)


def leaf(date="", taxon="", longitude="-5.5"):
    return {"xml": LEAF.format(date=date, taxon=taxon, longitude=longitude).encode()}


@pytest.mark.parametrize(
    ("gps", "expected"),
    [
        ({1: "S", 2: (33, 30, 0), 3: "W", 4: (70, 15, 0)}, (-33.5, -70.25)),
        ({1: "N", 2: (0, 0, 0), 3: "E", 4: (0, 0, 0)}, (None, None)),
        ({1: "N", 2: (51, 30, 0), 3: "E", 4: (0, 0, 0)}, (51.5, 0)),
        ({1: "N", 2: (IFDRational(0, 0),) * 3, 3: "E", 4: (7, 0, 0)}, (None, None)),
        ({2: (33, 30, 0), 4: (70, 15, 0)}, (None, None)),
        ({1: "N", 2: (91, 0, 0), 3: "E", 4: (7, 0, 0)}, (None, None)),
        ({1: "N", 2: (33, 30, 0)}, (None, None)),
    ],
)
def test_exif_positions(photo, gps, expected):
    found = photo(exif=exif(gps=gps))
    assert (found.latitude, found.longitude) == expected


@pytest.mark.parametrize(
    ("text", "ref"),
    [
        ("68.5", "W"),
        ("-68.5", "W"),
        ("-68.5", ""),
        ("68,30W", ""),
        ("68,30.0W", "W"),
        ("68,29,60w", ""),
        ("137/2", "West"),
    ],
)
def test_xmp_positions_get_their_sign_once(photo, text, ref):
    packet = xmp(attributes=f'exif:GPSLatitude="44,15N" exif:GPSLongitude="{text}" exif:GPSLongitudeRef="{ref}"')
    found = photo(xmp=packet)
    assert (found.latitude, found.longitude) == pytest.approx((44.25, -68.5))


@pytest.mark.parametrize("text", ["NaN", "inf", "", "0/0", "181", "here"])
def test_nonsense_in_a_sidecar_does_not_hide_the_cameras_position(photo, text):
    sidecar = xmp(attributes=f'exif:GPSLatitude="44,15N" exif:GPSLongitude="{text}"')
    found = photo(exif=exif(gps={1: "N", 2: (1, 0, 0), 3: "E", 4: (2, 0, 0)}), sidecars={"xmp": sidecar})
    assert (found.latitude, found.longitude) == (1, 2)


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({36867: "2020:12:31 23:30:00"}, "2020-12-31T23:30:00"),
        ({36867: "2020:12:31 23:30:00", 36880: "+09:00"}, "2020-12-31T23:30:00"),
        ({36867: "2020:12:31 23:30:00", 36880: "+09:00", 36881: "-05:00"}, "2020-12-31T23:30:00-05:00"),
        ({36867: "2020:12:31 23:30:00", 36881: "   :  "}, "2020-12-31T23:30:00"),
        ({36867: "0000:00:00 00:00:00"}, None),
        ({36867: "    :  :     :  :  "}, None),
        ({36868: "2020:12:31 23:30:00"}, None),
    ],
)
def test_the_time_is_the_wall_clock_with_its_own_offset(photo, tags, expected):
    assert photo(exif=exif({306: "2024:01:01 00:00:00"}, tags)).taken == expected


@pytest.mark.parametrize(
    ("sidecar", "expected"),
    [
        ("2020-05-01T13:00:00.25Z", "2020-05-01T13:00:00+00:00"),
        ("1975", "1975"),
        ("2020-05-01T12:00", "2020-05-01T12:00:00+02:00"),
        ("2020-05-01", "2020-05-01T12:00:00+02:00"),
    ],
)
def test_a_sidecar_corrects_the_time_but_does_not_blur_it(photo, sidecar, expected):
    block = exif(photo={36867: "2020:05:01 12:00:00", 36881: "+02:00"})
    assert photo(exif=block, sidecars={"xmp": xmp(attributes=f'exif:DateTimeOriginal="{sidecar}"')}).taken == expected


@pytest.mark.parametrize(
    ("make", "model", "expected"),
    [
        ("NIKON CORPORATION", "NIKON D90", "NIKON D90"),
        ("Apple", "iPhone 6", "Apple iPhone 6"),
        ("OLYMPUS IMAGING CORP.  ", "E-M5   ", "OLYMPUS E-M5"),
        ("EASTMAN KODAK COMPANY", "KODAK DX4900", "KODAK DX4900"),
        ("", "X100", "X100"),
        ("", "", None),
    ],
)
def test_cameras_read_as_a_person_would_write_them(make, model, expected):
    assert values.camera(make, model) == expected


def test_the_sidecar_with_the_full_name_has_the_last_word_and_keywords_add_up(photo):
    def packet(stars):
        return xmp(bag("dc:subject", f"k{stars}"), f"<xmp:Rating>{stars}</xmp:Rating>")

    found = photo(xmp=packet(5), sidecars={"xmp": packet(3), "jpg.xmp": packet(0)})
    assert (found.rating, found.keywords) == (0, (("k5",), ("k3",), ("k0",)))


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        (
            [bag("dc:subject", "Oak", "Trees", "wet"), bag("lr:hierarchicalSubject", "Trees|Oak")],
            [("Trees", "Oak"), ("wet",)],
        ),
        ([bag("dc:subject", "2008", "Smith, John", "a|b", "c/d")], [("2008",), ("Smith, John",), ("a|b",), ("c/d",)]),
        ([bag("digiKam:TagsList", "Trees/Oak", "a|b")], [("Trees", "Oak"), ("a|b",)]),
        (
            [bag("mediapro:CatalogSets", "Trees|Oak"), bag("lr:HierarchicalSubject", "A|B")],
            [("A", "B"), ("Trees", "Oak")],
        ),
        ([bag("lr:hierarchicalSubject", "Music|AC/DC"), bag("digiKam:TagsList", "Music/AC/DC")], [("Music", "AC/DC")]),
        ([bag("dc:subject", "Mu\u0308nchen", " M\u00fcnchen ", "")], [("M\u00fcnchen",)]),
        (
            [
                bag("dc:subject", "darktable", "format", "jpg", "oak"),
                bag("lr:hierarchicalSubject", "darktable|format|jpg"),
            ],
            [("oak",)],
        ),
        ([bag("dc:subject", "darktable|exported"), bag("digiKam:TagsList", "darktable/changed")], []),
        ([f"<xmp:Other><rdf:Description>{bag('dc:subject', 'nested')}</rdf:Description></xmp:Other>"], []),
    ],
)
def test_keywords(photo, blocks, expected):
    assert list(photo(xmp=xmp(*blocks)).keywords) == expected


def test_iptc_counts_only_where_xmp_has_no_keywords(photo):
    old = photoshop(iptc((2, 25, b"V\xfdlet"), (2, 25, b"2008"), (2, 55, b"19991231"), (2, 60, b"233000+0100")))
    found = photo(old, xmp=xmp(bag("dc:subject")))
    assert (found.keywords, found.taken) == ((("V\u00fdlet",), ("2008",)), "1999-12-31T23:30:00+01:00")
    assert photo(old, sidecars={"xmp": xmp(bag("dc:subject", "Trip"))}).keywords == (("Trip",),)


def test_iptc_in_declared_utf8_and_the_tags_of_windows(photo):
    old = photoshop(iptc((1, 90, b"\x1b%G"), (2, 25, "\u6a39".encode())))
    found = photo(old, exif=exif({40094: "oak; elm\0".encode("utf-16-le")}))
    assert found.keywords == (("\u6a39",), ("oak",), ("elm",))


@needs_exiftool
def test_more_keywords_than_one_jpeg_segment_holds(tmp_path):
    names = [f"keyword number {number}" for number in range(2000)]
    exiftool("-sep", ",", f"-XMP:Subject={','.join(names)}", save(tmp_path / "a.jpg"))
    assert b"xmp/extension" in (tmp_path / "a.jpg").read_bytes()
    assert metadata(tmp_path / "a.jpg").keywords == tuple((name,) for name in names)


def test_png_metadata_as_imagemagick_writes_it(tmp_path):
    chunks = PngImagePlugin.PngInfo()
    for name, block in (("exif", exif({272: "X100", 274: 6})), ("iptc", iptc((2, 25, b"oak")))):
        chunks.add_text(f"Raw profile type {name}", f"\n{name}\n{len(block):8}\n{block.hex()}\n", zip=True)
    found = metadata(save(tmp_path / "a.png", pnginfo=chunks))
    assert (found.camera, found.keywords, found.width) == ("X100", (("oak",),), 64)


def test_only_face_regions_give_names(photo):
    regions = bag(
        "rs:RegionList",
        '<rdf:Description rs:Name="Ada" rs:Type="Face"/>',
        "<rs:Name>Bo</rs:Name><rs:Type>Face</rs:Type>",
        '<rdf:Description rs:Name="Rex" rs:Type="Pet"/>',
        '<rdf:Description rs:Type="Face"/>',
    )
    assert photo(xmp=xmp(f"<rs:Regions>{regions}</rs:Regions>")).faces == ("Ada", "Bo")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_sidecars_with_a_byte_order_mark(photo, encoding):
    sidecar = xmp(bag("dc:subject", "\u00e9rable")).decode().encode(encoding)
    assert photo(sidecars={"xmp": sidecar}).keywords == (("\u00e9rable",),)


def test_entities_are_not_expanded(photo, tmp_path):
    (tmp_path / "note.txt").write_text("private")
    doctype = f'<!DOCTYPE x [<!ENTITY a SYSTEM "{(tmp_path / "note.txt").as_uri()}"><!ENTITY b "inner">]>'
    sidecar = doctype.encode() + xmp(bag("dc:subject", "&a;", "&b;", "salt &amp; pepper"))
    assert photo(sidecars={"xmp": sidecar}).keywords == (("salt & pepper",),)


@pytest.mark.parametrize("species", ["caprea", "Salix caprea"])
def test_imageclef_xml(photo, species):
    taxon = f"<Taxon><Family>Salicaceae</Family><Species>{species}</Species><Genus>Salix</Genus></Taxon>"
    found = photo(sidecars=leaf("03/08/10", taxon))
    assert found.taxon == ("Salicaceae", "Salix", "Salix caprea")
    assert (found.taken, found.latitude, found.longitude) == ("2010-08-03", 46.75, -5.5)
    assert found.facts == {"type": "Scan", "author": "Ren\u00e9e", "plant": "238", "content": "Leaf"}


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        ("27/10/10 19:48", "2010-10-27T19:48:00"),
        ("1.2.1995", "1995-02-01"),
        ("01/02/95", "1995-02-01"),
        ("2013-6-3", "2013-06-03"),
        ("1989/05", "1989-05"),
        ("31/02/10", None),
        ("", None),
    ],
)
def test_imageclef_test_files_and_their_dates(photo, date, expected):
    found = photo(sidecars=leaf(date, longitude=""))
    assert (found.taken, found.taxon, found.latitude) == (expected, (), None)


@pytest.mark.parametrize(
    "other", [b"<annotation><Date>01/02/03</Date><Content/></annotation>", b"<Image><Type>x</Type></Image>", b"no XML"]
)
def test_other_xml_is_ignored_in_silence(photo, caplog, other):
    assert photo() == photo(sidecars={"xml": other})
    assert not caplog.text
