"""A few photos from anywhere, with a catalog that lives in memory."""

from collections.abc import Sequence
from pathlib import Path

from pictaxa.catalog.skip import Skip
from pictaxa.descriptors import Descriptor
from pictaxa.errors import PictaxaError, UnreadablePhoto
from pictaxa.indexing.folder import Folder
from pictaxa.indexing.photos import Photos
from pictaxa.photos.scan import Scan, entry
from pictaxa.progress import some


class Loose(Folder):
    """Files that were named one by one."""

    def __init__(self, paths: Sequence[Path]) -> None:
        super().__init__(Path(), Path(":memory:"))
        self._paths = paths

    def described(self, descriptors: Sequence[Descriptor]) -> Photos:
        """Those that can be read. The others are reported, unless none is left."""
        found = Scan()
        for path in dict.fromkeys(self._paths):
            if path.is_dir():
                raise PictaxaError(f"{path} is a folder. Name photos here, or label it with: pictaxa tag {path}")
            try:
                one = entry(path)
            except UnreadablePhoto as error:
                self._unreadable.append(Skip(str(path), str(error)))
                continue
            sidecars = tuple((path.parent / sidecar).as_posix() for sidecar in one.sidecars)
            found.entries.append(one._replace(path=path.as_posix(), sidecars=sidecars))
        with self.updating() as update:
            update.follow(found, descriptors)
        self._refuse_if_none_is_left()
        photos = self.photos()
        photos.ensure(descriptors, photos.rows)  # those of RAW files are still to come
        self._refuse_if_none_is_left()
        self.report_skips()
        return photos

    def _refuse_if_none_is_left(self) -> None:
        if len(skips := self.skipped()) == len(set(self._paths)):
            causes = some([f"{skip.path} ({skip.cause})" for skip in skips]) or "any photo, since none was named"
            raise PictaxaError(f"Cannot read {causes}. Give the path of a photo.")
