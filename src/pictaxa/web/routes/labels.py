"""The vocabulary, and changes to it."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel

from pictaxa.errors import PictaxaError
from pictaxa.indexing.labelling import NO_SOURCE, LabelChoice
from pictaxa.labels.sources import NAMED_SOURCES
from pictaxa.labels.vocabulary import Vocabulary
from pictaxa.model.tags import Status, Tags
from pictaxa.query import spell
from pictaxa.web.routes.cards import Json
from pictaxa.web.session import Current

router = APIRouter(prefix="/labels")


class Edit(BaseModel):
    label: str
    to: str
    """A new name, a label to merge into, or a parent, which is empty for none."""


class Kind(BaseModel):
    one_of: bool


class Source(BaseModel):
    source: str


@router.get("")
def vocabulary(session: Current) -> Json:
    """Each label after its parent, with how a query spells it."""
    with session.desk.folder() as folder:
        answers, labelling = session.desk.answers(folder), folder.labelling()
        tree, chosen = answers.vocabulary(), labelling.edits.one_of
        leaves = set(tree.most_specific(tree))
        will_be_list = len(leaves) < 2 and bool(answers.vocabulary({"a new one": True}, {"another": True}).one_of)
    group = {label: number for number, members in enumerate(tree.one_of) for label in members}
    return {
        "labels": [
            {"name": label, "parent": tree.parents[label], "query": spell(label), "group": group.get(label)}
            for label in _in_order(tree)
        ],
        "synonyms": tree.synonyms,
        "oneOf": bool(tree.one_of or will_be_list) if chosen is None else chosen,
        "isList": len(tree.one_of) == 1 and leaves == group.keys(),
        "changeable": len(tree.one_of) < 2,
    }


@router.get("/counts")
def counts(session: Current) -> Json:
    """Photos by label, with those of the labels below it; and how each label did when it was held out."""
    knowledge = session.knowledge
    with session.lesson(knowledge) as (_, given):
        tree, stated = given.vocabulary, Counter[str]()
        for names, photos in Counter(given.names(knowledge.listing.photos)).items():
            stated.update(dict.fromkeys(tree.implied(names), photos))
    found: Json = {"given": stated}
    for status in (Status.SURE, Status.UNSURE):
        found[status.name.lower()] = {} if knowledge.tags is None else _proposed(knowledge.tags, status, tree)
    found["tested"] = {one.label: one.held_out for one in knowledge.model.summary.labels} if knowledge.model else {}
    return found


@router.post("/rename")
def rename(edit: Edit, session: Current) -> Json:
    with session.desk.folder() as folder:
        return session.saved(session.desk.answers(folder).rename(edit.label, edit.to))


@router.post("/merge")
def merge(edit: Edit, session: Current) -> Json:
    with session.desk.folder() as folder:
        return session.saved(session.desk.answers(folder).merge(edit.label, edit.to))


@router.post("/move")
def move(edit: Edit, session: Current) -> Json:
    with session.desk.folder() as folder:
        return session.saved(session.desk.answers(folder).move(edit.label, edit.to or None))


@router.post("/kind")
def kind(asked: Kind, session: Current) -> Json:
    with session.desk.folder() as folder:
        return session.saved(session.desk.answers(folder).set_one_of(asked.one_of))


@router.post("/source")
def source(asked: Source, session: Current) -> Json:
    """The page can choose no file but one that was found in the folder."""
    if asked.source not in (*NAMED_SOURCES, NO_SOURCE, *session.indexer.sources):
        raise PictaxaError("The page cannot open a table. Start pictaxa review again, with --labels FILE.")
    with session.desk.folder() as folder:
        folder.follow_labels(LabelChoice(asked.source))
    session.indexer.source_chosen()
    session.learner.wake()
    return {}


def _in_order(tree: Vocabulary) -> Iterable[str]:
    return sorted(tree, key=lambda label: [one.casefold() for one in (*tree.ancestors(label)[::-1], label)])


def _proposed(tags: Tags, status: Status, tree: Vocabulary) -> dict[str, int]:
    rows = tags.rows.take((tags.rows.status == status) & (tags.rows.label >= 0))
    below: dict[str, list[np.ndarray]] = {}
    for number in np.unique(rows.label):
        if (label := tags.labels[number]) in tree:
            photos = rows.photo[rows.label == number]
            for one in tree.implied([label]):
                below.setdefault(one, []).append(photos)
    return {label: len(np.unique(np.concatenate(parts))) for label, parts in below.items()}
