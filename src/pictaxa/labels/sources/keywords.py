"""Keywords in the photos and their sidecars: independent tags, of which a missing one is not said."""

from functools import cache

from pictaxa.labels.claims import Claims, Saying
from pictaxa.labels.reading import Reading
from pictaxa.labels.vocabulary import label_key
from pictaxa.photos.metadata import LabelPath
from pictaxa.progress import count


def read(reading: Reading) -> Claims:
    """A name that is on a face region anywhere in the collection is left out everywhere."""
    files = reading.with_left_sidecars
    faces = set(map(label_key, {name for file in files for name in file.metadata.faces})) - set(
        map(label_key, reading.faces)
    )

    @cache
    def saying(keywords: tuple[LabelPath, ...]) -> Saying:
        paths = (tuple(name for name in path if name.strip()) for path in keywords)
        return Saying(tuple(path for path in paths if path and label_key(path[-1]) not in faces))

    claims = Claims("Keywords", tags=True)
    claims.sayings = [(file.photo, file.path, one) for file in files if (one := saying(file.metadata.keywords)).present]
    if faces:
        claims.notes.append(f"Keywords: {count(len(faces), 'name')} on face regions left out.")
    if not claims.sayings:
        claims.refusal = (
            f"No photo has keywords{', other than the names of faces' if faces else ''}. Lightroom and digiKam users "
            "must first save metadata to their files."
        )
    return claims
