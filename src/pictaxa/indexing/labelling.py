"""Keeps the labels in a catalog in step with their source."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from pictaxa.catalog import statements as store
from pictaxa.catalog.database import Catalog
from pictaxa.catalog.files import known_files
from pictaxa.errors import PictaxaError
from pictaxa.labels.given import Given
from pictaxa.labels.sources import NAMED_SOURCES, Reading, detect_source, read_facts, read_labels
from pictaxa.labels.statements import Statements
from pictaxa.labels.vocabulary import Vocabulary
from pictaxa.progress import log

_FILE_FIELDS = ("labels", "vocabulary", "facts")


@dataclass(frozen=True)
class LabelChoice:
    """Where a folder's labels come from and how they are read. None leaves a thing as the catalog remembers it."""

    labels: str | Path | None = None
    """`folders`, `keywords`, `imageclef` or a file."""
    vocabulary: str | Path | None = None
    facts: str | Path | None = None
    unlabelled: tuple[str, ...] | None = None
    one_of: bool | None = None
    observation: str | None = None
    encoding: str | None = None
    faces: tuple[str, ...] | None = None
    """Names on face regions that are wanted as labels all the same."""


class Labelling:
    """One choice at work on one catalog. Nothing is stored before it has been read without fault."""

    def __init__(self, catalog: Catalog, root: Path, choice: LabelChoice) -> None:
        self._catalog, self._root = catalog, root
        remembered = catalog.setting("label choice", {})
        asked = {name: self._portable(name, value) for name, value in asdict(choice).items() if value is not None}
        if remembered.get("labels") and asked.get("labels", remembered["labels"]) != remembered["labels"]:
            remembered = {name: value for name, value in remembered.items() if name not in ("one_of", "encoding")}
        self._asked = set(asked)
        self._choice = LabelChoice(**remembered | asked)

    @property
    def source(self) -> str:
        """The chosen source; while there is none, the keywords stand in."""
        return str(self._choice.labels or "keywords")

    @property
    def chosen(self) -> bool:
        return bool(self._choice.labels)

    def detect(self) -> None:
        """Choose the one source that the folder has, unless one is chosen. Answers are enough by themselves."""
        if self.chosen:
            return
        try:
            found = detect_source(self._reading())
        except PictaxaError:
            if store.load(self._catalog, store.ANSWERS).said:
                return
            raise
        self._choice = replace(self._choice, labels=self._portable("labels", found))
        log.info(f"Taking the labels of {self._root} from {self.source}.")

    def read(self) -> Statements:
        """What the source says now. Stores nothing."""
        source = self.source if self.source in NAMED_SOURCES else self._path(self.source)
        return read_labels(source, self._reading(), required=self.chosen)

    def follow(self) -> None:
        """Store whatever changed in the source, the facts and the vocabulary file, and remember the choice."""
        readings: dict[str, tuple[str, Statements]] = {}

        def vocabulary() -> Statements:
            fresh = readings.get(self.source)
            return self._vocabulary(fresh[1] if fresh else store.load(self._catalog, self.source))

        for field, source, read in (
            ("labels", self.source, self.read),
            ("facts", store.FACTS, self.read_facts),
            ("vocabulary", store.VOCABULARY, vocabulary),
        ):
            stamp = self._stamp(field, source)
            if stamp and stamp != store.stamp_of(self._catalog, source):
                readings[source] = (stamp, read())
        if "observation" in self._asked and self._choice.observation:
            self._check_observations([statements for _, statements in readings.values()])
        chosen = {name: value for name, value in asdict(self._choice).items() if value is not None}
        if readings or chosen != self._catalog.setting("label choice", {}):
            with self._catalog.transaction():
                for source, reading in readings.items():
                    store.replace(self._catalog, source, *reading)
                self._catalog.remember("label choice", chosen)

    def given(self, statements: Statements | None = None) -> Given:
        """The stored labels, or else these, under the vocabulary file and the person's own answers."""
        with self._catalog.transaction(writes=False):
            given = Given.of(statements or store.load(self._catalog, self.source))
            answers = store.load(self._catalog, store.ANSWERS)
            typed = store.load(self._catalog, store.VOCABULARY).vocabulary
        if statements and "vocabulary" in self._asked:
            typed = self._vocabulary(statements).vocabulary
        named = Vocabulary(dict.fromkeys(label for said in answers.said.values() for label in said))
        if named or typed:
            given = given.under(named.merged(given.vocabulary).merged(answers.vocabulary).merged(typed))
        return given.overruled(answers.said)

    def read_facts(self) -> Statements:
        facts = self._choice.facts
        return Statements(facts=read_facts(Path(self._path(facts)), self._reading()) if facts else {})

    def _check_observations(self, fresh: list[Statements]) -> None:
        if fresh and not any("observation" in facts for statements in fresh for facts in statements.facts.values()):
            raise PictaxaError(
                f"--observation {self._choice.observation} groups no photos of {self._root}. Name a column of the "
                "table of labels or facts, or give `folder` if each observation has a folder of its own."
            )

    def _vocabulary(self, labels: Statements) -> Statements:
        if not self._choice.vocabulary:
            return Statements()
        from pictaxa.labels.vocabulary_file import read_vocabulary

        path = Path(self._path(self._choice.vocabulary))
        return Statements(read_vocabulary(path, encoding=self._encoding, known=labels.vocabulary))

    @property
    def _encoding(self) -> str:
        return self._choice.encoding or "utf-8-sig"

    def _reading(self) -> Reading:
        choice = self._choice
        return Reading(
            self._root,
            list(known_files(self._catalog)),
            unlabelled=tuple(choice.unlabelled or ()),
            one_of=choice.one_of,
            observation=choice.observation or None,
            encoding=self._encoding,
            faces=tuple(choice.faces or ()),
            exclude=tuple(self._catalog.setting("exclude", ())),
        )

    def _stamp(self, field: str, source: str) -> str | None:
        """All that a reading depends on. None where there is nothing to read, and what is stored stands."""
        name, choice = getattr(self._choice, field), self._choice
        if field != "labels" and not name:
            return "none" if store.stamp_of(self._catalog, source) else None
        parts: list[Any] = [name, choice.encoding]
        if field != "vocabulary":
            parts += [self._catalog.revision("files"), list(choice.unlabelled or ()), choice.one_of]
            parts += [choice.observation, list(choice.faces or ())]
        if name and not (field == "labels" and name in NAMED_SOURCES):
            if (path := Path(self._path(name))).exists():
                parts += [path.stat().st_size, path.stat().st_mtime_ns]
            elif field in self._asked:
                return "absent"  # its reader says so
            else:
                log.warning(
                    f"{path} is no longer there, so what it last said is used. Name its new place with --{field}."
                )
                return None
        return repr(parts)

    def _path(self, name: str | Path) -> str:
        return str(self._root / name)

    def _portable(self, field: str, value: Any) -> Any:
        """A value as it is remembered. A file inside the folder is named from there, so the two can move together."""
        if field not in _FILE_FIELDS or value == "":
            return list(value) if isinstance(value, tuple) else value
        if field == "labels" and isinstance(value, str) and value.casefold() in NAMED_SOURCES:
            return value.casefold()
        path, root = Path(value), self._root.resolve()
        path = (root / path if not path.exists() and (root / path).exists() else path).resolve()
        return f"./{path.relative_to(root).as_posix()}" if path.is_relative_to(root) else str(path)
