"""The run file of the ImageCLEF 2012 plant task."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pictaxa.export import needed
from pictaxa.export.run_files import run_probabilities, token, write_lines
from pictaxa.export.selection import Selection
from pictaxa.metrics.retrieval import ranking
from pictaxa.progress import count, log


@dataclass(frozen=True)
class ImageClef:
    """A line of `photo species rank score` for every photo and species. Only the species may hold a space."""

    def write(self, selection: Selection, output: Path | None) -> None:
        output = needed(output, "team_run1.run")
        paths, labels, probabilities = run_probabilities(selection)
        species = [" ".join(label.split()) for label in labels]

        def lines() -> Iterator[str]:
            for photo, row in zip(map(token, paths), probabilities, strict=True):
                for rank, at in enumerate(ranking(row[None])[0].tolist(), 1):
                    yield f"{photo} {species[at]} {rank} {row[at]:.9g}"

        write_lines(output, lines())
        log.info(f"Ranked {count(len(labels), 'label')} for each of {count(len(paths), 'photo')} in {output}.")
