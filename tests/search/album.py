"""Short ways to ask the album."""

from pictaxa.descriptors import descriptor


def like(photo, by="color_histogram"):
    return f'like("{photo}", by={by})'


def scores(collection, query, model=None, top=1000, **options):
    return {row.path: row.score for row in collection.search(query, model, top=top, **options)}


def described(collection, name):
    """The paths whose descriptor has been computed."""
    listing = collection.folder.photos().listing
    return set(listing.paths[collection.folder.vectors.has(descriptor(name).key, listing.images)])
