"""Small photos of one colour each, for the benchmarks that test the machinery rather than the learning."""

from pathlib import Path

import numpy as np
from PIL import Image

COLOURS = {"red": (220, 30, 30), "green": (30, 220, 30), "blue": (30, 30, 220)}
RECIPE = 'step = "logistic"\ndescriptors = ["color_histogram"]\n'
SIDECAR = """<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
 <rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
  xmlns:lr="http://ns.adobe.com/lightroom/1.0/" xmlns:exif="http://ns.adobe.com/exif/1.0/" xmp:Rating="4"
  exif:DateTimeOriginal="2021-06-01T12:00:00+02:00" exif:GPSLatitude="43,36.6N" exif:GPSLongitude="3,52.8E">
  <dc:subject><rdf:Bag><rdf:li>holiday</rdf:li><rdf:li>Sète</rdf:li></rdf:Bag></dc:subject>
  <lr:hierarchicalSubject><rdf:Bag><rdf:li>Places|France|Sète</rdf:li></rdf:Bag></lr:hierarchicalSubject>
 </rdf:Description>
</rdf:RDF></x:xmpmeta>
<?xpacket end="w"?>""".encode()


def picture(colour: str, rng: np.random.Generator) -> Image.Image:
    blotches = (rng.normal(0, 22, (6, 8, 3)) + COLOURS[colour]).clip(0, 255).astype(np.uint8)
    return Image.fromarray(blotches).resize((64, 48), Image.Resampling.NEAREST)


def paint(root: Path, pattern: str, count: int, rng: np.random.Generator) -> list[Path]:
    """`count` photos of each colour. The pattern of their paths has `{colour}` and `{number}` in it."""
    paths = []
    for colour in COLOURS:
        for number in range(count):
            paths.append(path := root / pattern.format(colour=colour, number=number))
            path.parent.mkdir(parents=True, exist_ok=True)
            picture(colour, rng).save(path)
    return paths
