import io
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from pictaxa.photos.formats.base import Source
from pictaxa.photos.read import open_picture
from tests.photos.files import (
    CORNERS,
    FORMATS,
    corners,
    dng,
    exif,
    inspected,
    jpeg,
    metadata,
    noise,
    pixels,
    quarters,
    save,
)

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
RED_AND_BLUE_SWAPPED = SRGB.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")


def turned(image, orientation):
    image.info["exif"] = exif({274: orientation})
    return ImageOps.exif_transpose(image)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("extension", FORMATS)
def test_every_format_is_turned_exactly_once(tmp_path, extension, orientation):
    path = save(tmp_path / f"a.{extension}", orientation=orientation)
    expected = turned(quarters(), orientation)
    found = inspected(path)
    assert found.orientation == orientation
    assert (found.metadata.width, found.metadata.height) == open_picture(path).size == expected.size
    assert pixels(path).shape[:2] == (expected.height, expected.width)
    assert np.abs(corners(pixels(path)) - corners(np.asarray(expected))).max() < 12


@pytest.mark.parametrize("options", [{"compression": "tiff_lzw"}, {"big_tiff": True}])
def test_other_kinds_of_tiff_are_turned_too(tmp_path, options):
    path = save(tmp_path / "a.tif", orientation=6, **options)
    assert np.array_equal(pixels(path), turned(quarters(), 6))


@pytest.mark.parametrize(("side", "width"), [(1, 101), (100, 101), (101, 201), (201, 401), (401, 801), (5000, 801)])
def test_a_jpeg_is_decoded_no_larger_than_needed(tmp_path, side, width):
    picture = open_picture(save(tmp_path / "a.jpg", quarters(1001, 801), orientation=6))
    assert picture.at_least(side, side).width == width


def test_a_heic_thumbnail_serves_where_it_is_large_enough(tmp_path):
    picture = open_picture(save(tmp_path / "a.heic", quarters(384, 256), orientation=6, thumbnails=[96]))
    assert picture.at_least(64, 64).size == (64, 96)
    assert picture.at_least(65, 65).size == (256, 384)
    assert np.abs(corners(picture.within(96)) - corners(picture.within(384))).max() < 12


def test_a_large_png_is_kept_reduced(tmp_path):
    image = quarters(2100, 2049).quantize(4)
    small = open_picture(save(tmp_path / "a.png", image)).at_least(224, 224)
    assert np.array_equal(small, image.convert("RGB").reduce(2))


def test_a_580_megapixel_jpeg_is_only_decoded_reduced(tmp_path):
    tile = jpeg(Image.new("L", (32, 8), 128))  # four empty blocks, which take exactly three bytes
    frame, scan = tile.index(b"\xff\xc0") + 5, tile.index(b"\xff\xda") + 10
    header = tile[:frame] + struct.pack(">HH", 20_000, 29_024) + tile[frame + 4 : scan]
    (tmp_path / "a.jpg").write_bytes(header + tile[scan:-2] * (20_000 * 29_024 // 256) + b"\xff\xd9")
    picture = open_picture(tmp_path / "a.jpg")
    assert picture.size == (29_024, 20_000)
    assert picture.at_least(224, 224).size == (3628, 2500)
    assert picture.at_least(*picture.size).size == (7256, 5000)


@pytest.mark.parametrize("extension", ["png", "tif", "webp", "heic", "avif", "gif"])
def test_transparent_pixels_go_on_white(tmp_path, extension):
    image = quarters().convert("RGBA")
    image.paste((0, 0, 0, 0), (0, 0, 48, 32))
    found = corners(pixels(save(tmp_path / f"a.{extension}", image)))
    assert found[0, 0].min() > 250
    assert np.abs(found[1] - CORNERS[1]).max() < 12


@pytest.mark.parametrize(
    ("mode", "colour", "options", "expected"),
    [
        ("LA", (0, 128), {}, 127),
        ("L", 7, {"transparency": 7}, 255),
        ("RGB", (1, 2, 3), {"transparency": (1, 2, 3)}, 255),
        ("I;16", 9, {"transparency": 9}, 255),
        ("1", 1, {}, 255),
    ],
)
def test_other_kinds_of_png(tmp_path, mode, colour, options, expected):
    assert (pixels(save(tmp_path / "a.png", Image.new(mode, (8, 8), colour), **options)) == expected).all()


@pytest.mark.parametrize("top", [65535, 4095, 1023])
@pytest.mark.parametrize(("name", "order"), [("a.tif", "<u2"), ("a.tif", ">u2"), ("a.png", "<u2")])
def test_16_bit_grey_is_rescaled(tmp_path, name, order, top):
    ramp = np.tile(np.linspace(0, top, 256).round(), (4, 1)).astype(order)
    assert np.abs(pixels(save(tmp_path / name, Image.fromarray(ramp)))[0, :, 0] - np.arange(256)).max() <= 1


@pytest.mark.parametrize("top", [65535, 4095])
def test_16_bit_colour_is_rescaled(tmp_path, top):
    import cv2

    cv2.imwrite(str(tmp_path / "a.png"), (np.asarray(quarters())[..., ::-1] * (top / 255)).astype(np.uint16))
    assert np.abs(corners(pixels(tmp_path / "a.png")) - CORNERS).max() <= 16


def test_float_grey_is_rescaled(tmp_path):
    image = Image.fromarray(np.array([[0, 0.2, 1, np.nan]], np.float32))
    assert pixels(save(tmp_path / "a.tif", image))[0, :, 0].tolist() == [0, 51, 255, 0]


def test_16_bit_grey_where_zero_is_white(tmp_path):
    path = save(tmp_path / "a.tif", Image.fromarray(np.array([[0, 65535]], np.uint16)))
    black_is_zero, white_is_zero = (struct.pack("<HHIH", 262, 3, 1, value) for value in (1, 0))
    path.write_bytes(path.read_bytes().replace(black_is_zero, white_is_zero))
    assert pixels(path)[0, :, 0].tolist() == [255, 0]


@pytest.mark.parametrize("extension", ["jpg", "png", "tif", "webp", "heic", "avif"])
def test_a_colour_profile_is_applied_though_it_calls_itself_srgb(tmp_path, extension):
    path = save(tmp_path / f"a.{extension}", icc_profile=RED_AND_BLUE_SWAPPED)
    assert np.abs(corners(pixels(path)) - CORNERS[..., ::-1]).max() < 12


def test_an_srgb_profile_changes_no_pixel(tmp_path):
    assert np.array_equal(pixels(save(tmp_path / "a.png", noise(), icc_profile=SRGB)), noise())


@pytest.mark.parametrize("extension", ["jpg", "tif"])
@pytest.mark.parametrize(
    ("mode", "profile"), [("CMYK", b""), ("CMYK", SRGB), ("RGB", b"no profile"), ("RGB", SRGB[:200])]
)
def test_cmyk_and_unfit_profiles(tmp_path, caplog, extension, mode, profile):
    path = save(tmp_path / f"a.{extension}", quarters().convert(mode), icc_profile=profile)
    assert np.abs(corners(pixels(path)) - CORNERS).max() < 12
    assert (f"a.{extension}: its colour profile was ignored" in caplog.text) == bool(profile)


def test_cmyk_without_adobes_marker_is_not_inverted(tmp_path):
    data = jpeg(quarters().convert("CMYK").point(lambda ink: 255 - ink))
    (tmp_path / "a.jpg").write_bytes(data.replace(b"Adobe", b"Other"))
    assert np.abs(corners(pixels(tmp_path / "a.jpg")) - CORNERS).max() < 12


def test_lab_is_converted(tmp_path):
    assert np.abs(corners(pixels(save(tmp_path / "a.tif", quarters().convert("LAB")))) - CORNERS).max() < 12


def test_the_contents_name_the_format(tmp_path):
    for name in ("a.jpg", "a.nef"):
        assert np.array_equal(pixels(save(tmp_path / "a.png").rename(tmp_path / name)), quarters())


def test_a_raw_file_is_not_read_whole(tmp_path, monkeypatch):
    sensor = np.random.default_rng(0).bytes(2000 * 1500 * 2)
    (tmp_path / "a.dng").write_bytes(dng(quarters(2000, 1500), sensor=sensor))
    read, getitem = [], Source.__getitem__
    monkeypatch.setattr(Source, "__getitem__", lambda *arguments: read.append(getitem(*arguments)) or read[-1])
    assert metadata(tmp_path / "a.dng").camera == "Acme One"
    assert np.abs(corners(open_picture(tmp_path / "a.dng").within(100)) - CORNERS).max() < 12  # not the sensor's noise
    assert 0 < sum(map(len, read)) < 300_000


def test_a_raw_file_without_a_preview_is_developed(tmp_path):
    (tmp_path / "a.dng").write_bytes(dng(quarters(), orientation=6, preview=False))
    found = pixels(tmp_path / "a.dng")
    assert found.shape == (48, 32, 3)
    assert np.array_equal(corners(found) > 160, corners(np.asarray(turned(quarters(), 6))) > 160)


def test_a_preview_that_is_upright_already_is_not_turned_again(tmp_path):
    sideways, upright = jpeg(quarters()), jpeg(quarters(64, 96), optimize=True)
    (tmp_path / "a.dng").write_bytes(dng(quarters(), 6).replace(sideways, upright.ljust(len(sideways), b"\0")))
    assert np.array_equal(pixels(tmp_path / "a.dng"), Image.open(io.BytesIO(upright)))


def test_threads_get_what_one_thread_gets(tmp_path):
    paths = [save(tmp_path / f"a.{extension}", noise(), icc_profile=RED_AND_BLUE_SWAPPED) for extension in FORMATS]

    def read(path):
        return inspected(path), pixels(path).tobytes()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, paths * 6)) == [read(path) for path in paths] * 6
