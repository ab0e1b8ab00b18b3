"""A Darwin Core archive with the Simple Multimedia extension, as GBIF takes it."""

from dataclasses import dataclass
from pathlib import Path

from pictaxa.errors import PictaxaError, did_you_mean
from pictaxa.export import needed
from pictaxa.export.darwin_core.archive import write_archive
from pictaxa.export.darwin_core.occurrences import occurrences
from pictaxa.export.darwin_core.records import BASES, Records
from pictaxa.export.selection import Selection
from pictaxa.labels.tables.layout import heading_key
from pictaxa.progress import count, log
from pictaxa.storage import check_writable

_LEAST_BLUR_KM, _MOST_BLUR_KM = 0.1, 1000


@dataclass(frozen=True)
class DarwinCore:
    """The photos themselves stay out of the archive."""

    basis: str | None = None
    blur_km: float | None = None
    media_url: str | None = None
    """The address under which the folder is published."""

    def write(self, selection: Selection, output: Path | None) -> None:
        basis = self._basis()
        if self.blur_km is not None and not _LEAST_BLUR_KM <= self.blur_km <= _MOST_BLUR_KM:
            raise PictaxaError(f"--blur-km must lie between {_LEAST_BLUR_KM} and {_MOST_BLUR_KM}, such as 10.")
        if self.blur_km and self.media_url:
            raise PictaxaError(
                "The photos at --media-url may hold the places that --blur-km hides. Give one of the two."
            )
        check_writable(output := needed(output, "records.zip"))
        if not (found := occurrences(selection)):
            raise PictaxaError("No photo has a given or a sure label, so there is no record. Label or tag some first.")
        records = Records(selection, basis, self.blur_km, self.media_url)
        core = list(map(records.occurrence, found))
        media = (row for one in found for row in records.media(one))
        title = "Occurrences" if self.blur_km else f"Occurrences in {selection.folder.root.resolve().name}"
        write_archive(output, title, core, media)
        guessed = sum(not one.given for one in found)
        log.info(f"Wrote {count(len(found), 'occurrence')} to {output}; {guessed:,} marked as identified by machine.")
        if undated := sum(not row["eventDate"] for row in core):
            why = (
                "a specimen's photo does not tell when or where it was collected"
                if records.specimens
                else "GBIF asks for one"
            )
            log.warning(f"No date for {count(undated, 'occurrence')}: {why}. Give dates and places with --facts TABLE.")

    def _basis(self) -> str:
        if basis := {heading_key(basis): basis for basis in BASES}.get(heading_key(self.basis or "")):
            return basis
        raise PictaxaError(
            f"Darwin Core needs --basis, as one of {', '.join(BASES)}.{did_you_mean(self.basis or '', BASES)} "
            "A photo of a specimen has the scanner's date and place, which must not be published as the specimen's."
        )
