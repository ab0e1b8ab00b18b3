"""Sound files of every kind that pictaxa reads, by name. Real ones join them where the data is present."""

import io
import json
from pathlib import Path

import numpy as np
import openpyxl
import pillow_heif
from PIL import Image, ImageCms

from benchmarks.datasets import DATA
from benchmarks.painted import COLOURS, RECIPE, SIDECAR, picture

_LARGEST_REAL = 1_000_000
_ROWS = [(f"{colour}/{number}.jpg", colour) for colour in COLOURS for number in range(4)]
_PARTS = 'parts = [{ step = "prototypes", descriptors = ["lbp"] }, { step = "svm", descriptors = ["bic"], c = 1.5 }]'


def photos() -> dict[str, bytes]:
    image, exif = picture("red", np.random.default_rng(0)), Image.Exif()
    exif.update({271: "Acme", 274: 6, 40094: "oak;elm".encode("utf-16-le"), 34665: {36867: "2021:06:01 12:00:00"}})
    exif[34853] = {1: "N", 2: (43, 36, 30), 3: "E", 4: (3, 52, 30)}
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    described = {"exif": exif.tobytes(), "xmp": SIDECAR, "icc_profile": profile}
    made = {}
    for name, options in {
        **{f"a.{extension}": described for extension in ("jpg", "png", "webp", "avif")},
        "progressive.jpg": {"progressive": True},
        "lossless.webp": {"lossless": True},
        **{f"{method}.tif": {"compression": method} for method in ("raw", "tiff_lzw", "jpeg", "tiff_adobe_deflate")},
        "a.gif": {},
        "a.bmp": {},
    }.items():
        image.save(buffer := io.BytesIO(), Image.registered_extensions()[Path(name).suffix], **options)
        made[name] = buffer.getvalue()
    pillow_heif.from_pillow(image).save(buffer := io.BytesIO(), **described)
    return made | {"a.heic": buffer.getvalue()} | _real("cameras/formats/*.*")


def sidecars() -> dict[str, bytes]:
    imageclef = (
        "<Image><FileName>a.jpg</FileName><IndividualPlantId>7</IndividualPlantId><Date>01/06/10</Date>"
        "<Locality>Sète</Locality><GPSLocality><Longitude>3.7</Longitude><Latitude>43.4</Latitude></GPSLocality>"
        "<Author>A</Author><Type>Scan</Type><Content>Leaf</Content><ClassId>Quercus ilex</ClassId>"
        "<Taxon><Family>Fagaceae</Family><Genus>Quercus</Genus><Species>ilex</Species></Taxon></Image>"
    )
    return {"a.xmp": SIDECAR, "a.xml": imageclef.encode()} | _real("cameras/sidecars/*.xmp")


def tables() -> dict[str, bytes]:
    long = [("path", "label", "plant", "date", "latitude", "longitude", "rating")]
    long += [(*row, at // 2, f"2021-06-{at + 1:02}", 43.6, 3.9, at % 5) for at, row in enumerate(_ROWS)]
    wide = [("file", *COLOURS), *((path, *(int(label == one) for one in COLOURS)) for path, label in _ROWS)]
    core = [("occurrenceID", "scientificName", "family", "taxonRank", "eventDate", "associatedMedia")]
    core += [
        (at, f"Rosa {label}a L.", "Rosaceae", "species", "2021-06", path) for at, (path, label) in enumerate(_ROWS)
    ]
    coco = {
        "images": [{"id": at, "file_name": path} for at, (path, _) in enumerate(_ROWS)],
        "categories": [{"id": at, "name": name, "supercategory": "colour"} for at, name in enumerate(COLOURS)],
        "annotations": [{"image_id": at, "category_id": at // 4} for at in range(len(_ROWS))],
    }
    book = openpyxl.Workbook()
    for row in long:
        book.active.append(row)
    book.save(sheet := io.BytesIO())
    texts = {"long.csv": (",", long), "wide.csv": (";", wide), "long.tsv": ("\t", long), "core.csv": (",", core)}
    made = {name: "".join(f"{by.join(map(str, row))}\n" for row in rows).encode() for name, (by, rows) in texts.items()}
    return made | {"long.xlsx": sheet.getvalue(), "coco.json": json.dumps(coco).encode()}


def vocabularies() -> dict[str, bytes]:
    return {
        "rules.toml": b'labels = ["rose"]\none_of = [["red", "green", "blue"]]\n[tree]\ncold = ["green", "blue"]\n'
        b'colour = ["cold", "red"]\n[requires]\nrose = ["red", "green"]\n',
        "keywords.txt": b"[colour]\n\tcold\n\t\tgreen\n\t\t\t{verdant}\n\t\tblue\n\tred\n",
    }


def recipes() -> dict[str, bytes]:
    texts = {
        "plain": f"{RECIPE}penalty = 0.1\n",
        "blend": f'description = "Two steps"\nstep = "place_prior"\n[of]\nstep = "blend"\n{_PARTS}\n',
        "kinds": f'step = "by_kind"\nmany = {{ recipe = "aveir-1" }}\n[one_of]\n{RECIPE}',
        "ridge": 'step = "kernel_ridge"\ndescriptors = [{ name = "hsv_stripes" }, "lbp"]\ngamma = 0.5\nwords = 8\n',
    }
    return {f"{name}.toml": text.encode() for name, text in texts.items()}


def _real(pattern: str) -> dict[str, bytes]:
    """Large ones would only take longer, but RAW files come in no other size."""
    paths = sorted(DATA.glob(pattern))
    return {one.name: one.read_bytes() for one in paths if one.stat().st_size < _LARGEST_REAL or one.suffix == ".dng"}
