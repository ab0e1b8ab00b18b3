"""The table that `list` gives."""

from pictaxa.catalog.statements import ANSWERS, load
from pictaxa.indexing.photos import Photos
from pictaxa.labels.given import Given
from pictaxa.results import Table


def overview(photos: Photos, given: Given) -> Table:
    """Until a source is chosen, each file shows its keywords as it has them, those of every level."""
    listing = photos.listing
    columns: dict[str, object] = {"path": listing.paths}
    columns |= {name: listing.fact(name).astype(int) for name in ("width", "height")}
    columns["taken"] = [taken or None for taken in listing.fact("taken")]
    columns |= {name: listing.fact(name) for name in ("latitude", "longitude")}
    labels = [";".join(names) for names in given.names(listing.photos)]
    if not photos.folder.labelling().chosen:
        answered = load(photos.folder.catalog, ANSWERS).said
        rows = zip(listing.photos.tolist(), listing.fact("keywords").tolist(), labels, strict=True)
        labels = [own if own and photo not in answered else said for photo, own, said in rows]
    return Table(columns | {"labels": labels})
