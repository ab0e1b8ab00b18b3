"""What people said of the photos. Predictions never come here."""

import json
from collections.abc import Iterator, Mapping

import msgspec

from pictaxa.catalog.database import Catalog
from pictaxa.labels.statements import Statements
from pictaxa.labels.vocabulary import Vocabulary

ANSWERS = "answers"
"""The source of what a person told pictaxa directly. No import touches it, and it outranks them all."""
VOCABULARY = "vocabulary"
"""The source of a vocabulary file, which says nothing of any photo."""
FACTS = "facts"
"""The source of a table that gives facts alone."""


def stamp_of(catalog: Catalog, source: str) -> str | None:
    """The state that the source was in when it was last read."""
    return catalog.value("SELECT stamp FROM sources WHERE name = ?", source)


def replace(catalog: Catalog, source: str, stamp: str, statements: Statements) -> None:
    """Put a new reading of a source in the place of the last one."""
    said, complete, facts = statements.said, statements.complete, statements.facts
    rows = (
        (source, photo, _text(said.get(photo, {})), photo in complete, _text(facts[photo]) if photo in facts else None)
        for photo in sorted(said.keys() | complete | facts.keys())
    )
    with catalog.transaction():
        catalog.run("DELETE FROM statements WHERE source = ?", source)
        catalog.run_many("INSERT INTO statements VALUES (?, ?, ?, ?, ?)", rows)
        catalog.run("INSERT OR REPLACE INTO sources VALUES (?, ?, ?)", source, stamp, _text(statements.vocabulary))
        catalog.revise("statements")


def load(catalog: Catalog, source: str) -> Statements:
    """A source's labels, without its facts. Photos of which the same was said share one dict."""
    statements, shared = Statements(), {}
    with catalog.transaction(writes=False):
        if text := catalog.value("SELECT vocabulary FROM sources WHERE name = ?", source):
            statements.vocabulary = msgspec.json.decode(text, type=Vocabulary)
        query = "SELECT photo, said, complete FROM statements WHERE source = ? AND (complete OR said != '{}')"
        for photo, said, complete in catalog.stream(query, source):
            if said not in shared:
                shared[said] = msgspec.json.decode(said)
            statements.said[photo] = shared[said]
            if complete:
                statements.complete.add(photo)
    return statements


def facts_of(catalog: Catalog, source: str) -> Iterator[tuple[int, dict[str, str]]]:
    for photo, facts in catalog.stream(
        "SELECT photo, facts FROM statements WHERE source = ? AND facts NOT NULL", source
    ):
        yield photo, msgspec.json.decode(facts)


def answer(catalog: Catalog, answers: Mapping[int, Mapping[str, bool | None]]) -> None:
    """Record by photo that labels are present or absent. None takes an earlier answer back."""
    with catalog.transaction():
        catalog.run_many(
            "INSERT INTO statements VALUES (?1, ?2, json_patch('{}', ?3), 0, NULL) "
            "ON CONFLICT DO UPDATE SET said = json_patch(said, ?3)",
            [(ANSWERS, int(photo), _text(dict(said))) for photo, said in answers.items()],
        )
        catalog.revise("statements")


def carry_answers(catalog: Catalog, source_photo: int, target_photo: int) -> None:
    """Give a photo the answers of another that turned out to be the same. Its own answers stand."""
    theirs, own = (
        json.loads(catalog.value("SELECT said FROM statements WHERE source = ? AND photo = ?", ANSWERS, photo) or "{}")
        for photo in (source_photo, target_photo)
    )
    if theirs:
        answer(catalog, {target_photo: theirs | own})


def _text(value: object) -> str:
    return msgspec.json.encode(value).decode()
