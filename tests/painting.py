"""Photos whose labels are their colours."""

import zlib
from itertools import takewhile

import numpy as np
from PIL import Image

COLOURS = {
    "red": (220, 30, 30),
    "green": (30, 220, 30),
    "blue": (30, 30, 220),
    "yellow": (220, 220, 30),
    "grey": (100, 100, 100),
}


def paint(path, *colours, keywords=()):
    """Noisy stripes of these colours. The noise follows from the path within the test's folder alone."""
    own = list(takewhile(lambda part: not part.startswith(("test_", "popen-", "pytest-")), path.parts[:-4:-1]))
    rng = np.random.default_rng(zlib.crc32("/".join(own).encode()))
    stripes = np.repeat([COLOURS[colour] for colour in colours], 48 // len(colours), axis=0)
    blotches = np.kron(rng.normal(0, 22, (6, 6, 3)), np.ones((8, 8, 1)))
    items = "".join(f"<rdf:li>{keyword}</rdf:li>" for keyword in keywords)
    xmp = (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<dc:subject><rdf:Bag>{items}</rdf:Bag></dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>"
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    image = Image.fromarray((stripes[:, None] + blotches).clip(0, 255).astype(np.uint8))
    image.save(path, **({"xmp": xmp.encode()} if keywords else {}))
    return path


def paint_folders(root, folders, count=6):
    """`folders` maps each folder's path to its colour; a list of colours stands for folders of those names."""
    for folder, colour in (folders if isinstance(folders, dict) else {name: name for name in folders}).items():
        for number in range(count):
            paint(root / folder / f"{number}.jpg", colour)
    return root


def paint_loose(root, colours, count=2):
    """Unlabelled photos, named after their colours."""
    for colour in colours:
        for number in range(count):
            paint(root / f"{colour}-{number}.jpg", colour)
    return root
