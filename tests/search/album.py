"""Photos that a colour histogram tells apart, so that no test needs a network."""

import numpy as np
from PIL import Image

from pictaxa.descriptors import descriptor

COLOURS = {"red": (200, 40, 40), "green": (40, 200, 40), "blue": (40, 40, 200)}
RECIPE = 'step = "logistic"\ndescriptors = ["color_histogram"]\n'


def paint(path, rgb, rng):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(rng.normal(rgb, 12, (32, 32, 3)).clip(0, 255).astype(np.uint8)).save(path)


def like(photo, by="color_histogram"):
    return f'like("{photo}", by={by})'


def scores(collection, query, model=None, top=1000, **options):
    return {row.path: row.score for row in collection.search(query, model, top=top, **options)}


def described(collection, name):
    """The paths whose descriptor has been computed."""
    listing = collection.folder.photos().listing
    return set(listing.paths[collection.folder.vectors.has(descriptor(name).key, listing.images)])
