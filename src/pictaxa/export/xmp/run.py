"""One export or undo, from the catalog's photos to the files and back."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

import xxhash
from filelock import FileLock

from pictaxa.catalog import written
from pictaxa.catalog.files import known_files
from pictaxa.catalog.written import Record
from pictaxa.errors import PictaxaError
from pictaxa.export.selection import Selection
from pictaxa.export.xmp.editing import digest
from pictaxa.export.xmp.exiftool import ExifTool
from pictaxa.export.xmp.places import Place, Places, is_sidecar
from pictaxa.export.xmp.plan import Plan
from pictaxa.export.xmp.stores import EMBEDDABLE, Changed, Embedded, Sidecar
from pictaxa.export.xmp.wishes import Wish, Wishes, within
from pictaxa.labels.statements import KnownFile
from pictaxa.photos.merge import cause
from pictaxa.photos.metadata import LabelPath
from pictaxa.photos.note import leaf
from pictaxa.photos.scan import display, is_raw
from pictaxa.progress import count, log, task
from pictaxa.storage import cache_folder

_PHOTOS_PER_COMMIT = 32
_MOST_SKIPS_NAMED = 20


class Run:
    """A file that cannot be changed is a named skip. The run fails if nothing is done, or if a drive fails."""

    def __init__(self, selection: Selection, exiftool: ExifTool, *, dry: bool) -> None:
        self._selection, self._exiftool, self._dry = selection, exiftool, dry
        self._root, self._catalog = selection.folder.root, selection.folder.catalog
        self.changes: list[tuple[str, str, str, str, str]] = []
        self._tally: Counter[str] = Counter()
        self._skipped: set[str] = set()

    def export(self, naming: str, *, embed: bool, restore: bool) -> None:
        wishes, photos = Wishes(self._selection), self._selection.photos
        rows = photos.distinct(self._selection.rows[photos.usable[self._selection.rows]])
        row_of = dict(zip(photos.listing.photos[rows].tolist(), rows.tolist(), strict=True))

        def plans(photo: int) -> list[Plan]:
            opened = self._open(photo, lambda file: self._places.chosen(file, naming, embed))
            self._grant(photo, opened, wishes.of(photo, row_of[photo]), restore)
            return opened

        self._run(list(row_of), plans)
        unseen = sum(path.lower().endswith(EMBEDDABLE) for path in {change[0] for change in self.changes})
        if naming == "stem" and unseen and not embed:
            log.warning(
                f"Lightroom ignores sidecars beside JPEG, TIFF, PNG and DNG files, so it will not see the keywords of "
                f"{count(unseen, 'photo')}. Add --embed to write into those files."
            )

    def undo(self) -> None:
        selection = self._selection
        only, skip = tuple(selection.asked.only), tuple(selection.asked.skip)

        def plans(photo: int) -> list[Plan]:
            records = self._records[photo]
            left_behind = [
                Place(path, ())
                for path, record in records.items()
                if is_sidecar(path) and (record.pending or (self._root / path).exists())
            ]
            inside = not all(map(is_sidecar, records))
            opened = self._open(photo, lambda file: self._places.existing(file, inside), left_behind)
            for plan in opened:
                plan.withdraw(lambda path, guess: within(path, only, skip) and not (guess and selection.given_only))
                plan.finish((), (), undoing=True)
            return opened

        photos = dict.fromkeys(selection.photos.listing.photos[selection.rows].tolist())
        if selection.where is None:  # also the photos that have gone, and left their sidecars
            photos |= dict.fromkeys(photo for _, photo, _ in written.records(self._catalog))
        self._run(list(photos), plans)

    def _run(self, photos: list[int], plans: Callable[[int], list[Plan]]) -> None:
        name = xxhash.xxh64_hexdigest(os.fsencode(self._root.resolve()))
        with FileLock(cache_folder() / f"export-{name}.lock"), task("Writing", len(photos)) as advance:
            self._load()
            pending = iter(photos)
            while chunk := list(islice(pending, _PHOTOS_PER_COMMIT)):
                by_place = {plan.place.path: plan for photo in chunk for plan in plans(photo)}
                self._carry_out(list(by_place.values()))
                advance(len(chunk))
        self._report()

    def _load(self) -> None:
        self._files = {file.path: file for file in known_files(self._catalog) if not file.missing}
        self._places = Places(self._root, self._files.values())
        self._files_of: dict[int, list[KnownFile]] = defaultdict(list)
        for file in self._files.values():
            self._files_of[file.photo].append(file)
        self._records: dict[int, dict[str, Record]] = defaultdict(dict)
        self._photos_at: dict[str, list[int]] = defaultdict(list)
        for place, photo, record in written.records(self._catalog):
            self._records[photo][place] = record
            self._photos_at[place].append(photo)

    def _open(self, photo: int, places: Callable[[KnownFile], list[Place]], more: Iterable[Place] = ()) -> list[Plan]:
        chosen: dict[str, Place] = {}
        for file in self._files_of[photo]:
            with self._skipping(file.path):
                found = places(file)
                # A new sidecar would hide from other programs the one that is only damaged.
                if file.metadata.partial and any(not (self._root / one.path).exists() for one in found):
                    raise OSError("a sidecar of it cannot be read")
                chosen |= {place.path: place for place in found}
        plans = []
        for place in ({place.path: place for place in more} | chosen).values():
            writers = self._photos_at.get(place.path, ())
            if photo not in writers and any(file.photo in writers for file in self._readers(place)):
                continue  # a shared sidecar is left to the photo for which we wrote it
            with self._skipping(place.path):
                path = self._root / place.path
                store = Sidecar(path) if place.is_sidecar else Embedded(path, self._exiftool)
                where, whose = origin = self._origin(photo, place)
                plans.append(Plan(self._root, photo, place, store, self._records[whose].get(where, Record()), origin))
        return plans

    def _readers(self, place: Place) -> list[KnownFile]:
        return [self._files[path] for path in place.readers if path in self._files]

    def _origin(self, photo: int, place: Place) -> tuple[str, int]:
        """The place and photo under which a packet is on record, since photos are edited in place, and moved."""
        own = self._records[photo]
        if place.path not in own:
            for former in self._photos_at.get(place.path, ()):
                if not self._files_of[former]:
                    return place.path, former
            for path in own:
                if is_sidecar(path) == place.is_sidecar and not (self._root / path).exists():
                    return path, photo
        return place.path, photo

    def _grant(self, photo: int, plans: list[Plan], wish: Wish, restore: bool) -> None:
        """A keyword that was deleted from one file of a photo is deleted from all."""
        deleted = {one for record in self._records[photo].values() for one in record.note.deleted}
        deleted.update(*(plan.editor.deleted for plan in plans))
        if restore:
            deleted.difference_update(map(digest, wish.keywords))
        self._tally["deleted"] += sum(digest(path) in deleted for path in wish.keywords)
        ours = {leaf(path) for plan in plans for path in plan.editor.keywords}
        for plan in plans:
            readers = self._readers(plan.place)
            nearby = _keywords(readers, ours)
            theirs = _keywords([file for file in readers if file.photo == plan.photo], ours)
            plan.follow_deletions(deleted)
            plan.grant(wish, theirs, nearby)
            plan.finish(theirs, nearby, undoing=False)

    def _carry_out(self, plans: list[Plan]) -> None:
        """The catalog learns of a guess before any file holds it, so a kill at any moment lets none pass as a label."""
        ready, done = [], [plan for plan in plans if plan.packet == plan.store.packet]
        self._tally["unchanged"] += sum(bool(plan.after.note.keywords) for plan in done)
        for plan in (plan for plan in plans if plan.packet != plan.store.packet):
            if not plan.place.is_sidecar:
                self._exiftool.check()
            with self._skipping(plan.place.path):
                plan.store.prepare(plan.packet)
                ready.append(plan)
        self._remember((plan, plan.meanwhile) for plan in ready)
        for plan in ready:
            with self._skipping(plan.place.path):
                if not self._dry:
                    plan.store.write(plan.packet)
                done.append(plan)
                self._note(plan)
        self._remember((plan, plan.after) for plan in done if plan.is_news or plan in ready)

    def _remember(self, records: Iterable[tuple[Plan, Record]]) -> None:
        rows = []
        for plan, record in records:
            rows += [(*plan.origin, Record()), (plan.place.path, plan.photo, record)]
        if rows and not self._dry:
            written.store(self._catalog, rows)

    def _note(self, plan: Plan) -> None:
        readers = [file.path for file in self._readers(plan.place) if file.photo == plan.photo]
        photo = display(min(readers, key=is_raw, default=""))
        self._tally["files"] += 1
        for change, path, status in plan.changes:
            self.changes.append((photo, display(plan.place.path), change, "|".join(path), status))
            self._tally[change] += 1

    @contextmanager
    def _skipping(self, path: str) -> Iterator[None]:
        try:
            yield
        except (OSError, SyntaxError, Changed, PictaxaError) as error:
            self._tally["failed"] += isinstance(error, PictaxaError)
            if path not in self._skipped and len(self._skipped) < _MOST_SKIPS_NAMED:
                reason = cause(error) if isinstance(error, OSError | SyntaxError) else str(error)
                log.warning(f"Left {display(path)} as it is: {reason.removesuffix('.')}.")
            self._skipped.add(path)

    def _report(self) -> None:
        tally, skipped = self._tally, count(len(self._skipped), "file")
        if self._skipped and not (tally["files"] or tally["unchanged"]):
            raise PictaxaError(
                f"Nothing was written, since {skipped} could not be changed. Mend that, and run this again."
            )
        verbs = {"add": "added", "confirm": "confirmed", "remove": "removed"}
        parts = [f"{count(tally[change], 'keyword')} {verb}" for change, verb in verbs.items() if tally[change]]
        text = f"{'Would change' if self._dry else 'Changed'} {count(tally['files'], 'file')}"
        text = text + f": {', '.join(parts)}" * bool(parts) + "." if tally["files"] else "No file needs a change."
        if self._skipped:
            text += f" {skipped} could not be changed."
        if tally["deleted"]:
            text += f" Left out {count(tally['deleted'], 'keyword')} deleted since an export; --restore writes them."
        if tally["failed"]:
            raise PictaxaError(f"{text} Check that the drive is there and has room, and run this again.")
        log.info(text)


def _keywords(files: list[KnownFile], ours: set[str]) -> list[LabelPath]:
    """What people wrote into these files and their sidecars."""
    return list(dict.fromkeys(path for file in files for path in file.metadata.keywords if leaf(path) not in ours))
