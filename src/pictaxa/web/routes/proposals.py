"""What to show next: groups of look-alikes, and screenfuls of proposed labels."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel, Field

from pictaxa.labels.targets import UNSAID
from pictaxa.model.examples import Lesson
from pictaxa.model.tags import Status, Tags
from pictaxa.trust import look_alikes
from pictaxa.web.knowledge import Knowledge, settled
from pictaxa.web.routes.cards import Json, PhotoId, cards
from pictaxa.web.session import Current

MOST_SHOWN = 200
MOST_GROUPS = 40
PHOTOS_PER_GROUP = 8
"""On average, at least. Small groups are purer, but each takes a name."""

router = APIRouter()


class Screen(BaseModel):
    size: Annotated[int, Field(ge=1, le=MOST_SHOWN)]
    label: str | None = None
    """Only the photos for which this label is proposed, likeliest first."""
    passed: list[PhotoId] = []
    """Those that this tab has shown already."""


@router.get("/groups")
def groups(session: Current) -> Json:
    """Once there is a model, of the photos that it is not sure of."""
    knowledge = session.knowledge
    with session.lesson(knowledge) as lesson:
        photos, given = lesson.photos, settled(lesson.given)
        rows = photos.rows[~given.labelled(photos.listing.photos[photos.rows])]
        if (tags := knowledge.tags) is not None:
            sure, doubtful = (tags.rows.photo[test(tags.rows.status, Status.SURE)] for test in (np.equal, np.greater))
            rows = np.setdiff1d(rows, np.setdiff1d(sure, doubtful))
        wanted = int(np.clip(len(rows) // PHOTOS_PER_GROUP, 2, MOST_GROUPS))
        found = look_alikes(photos, given, session.desk.descriptors[0], wanted, among=rows)
        return {"groups": [{"size": len(one), "photos": cards(lesson, one[:MOST_SHOWN])} for one in found]}


@router.post("/screen")
def screen(asked: Screen, session: Current) -> Json:
    knowledge = session.knowledge
    with session.lesson(knowledge) as lesson:
        if asked.label is not None:
            return {"photos": _of_label(knowledge, lesson, asked, asked.label)}
        shown = _take(lesson, knowledge.queue, knowledge.proposals, asked.size, asked.passed)
        if len(shown) < asked.size and (tags := knowledge.tags) is not None:
            doubtful_first = tags.rows.photo[np.argsort(tags.rows.probability)]
            passed = [*asked.passed, *(card["id"] for card in shown)]
            shown += _take(lesson, doubtful_first, tags, asked.size - len(shown), passed)
        return {"photos": shown}


def _take(lesson: Lesson, rows: np.ndarray, tags: Tags | None, size: int, passed: list[int]) -> list[Json]:
    """The first of `rows` that are still open."""
    ids = lesson.photos.listing.photos[rows]
    rows = lesson.photos.distinct(rows[~settled(lesson.given).labelled(ids) & ~np.isin(ids, passed)])
    return [card for card in cards(lesson, rows[:size], tags) if "proposed" in card]


def _of_label(knowledge: Knowledge, lesson: Lesson, asked: Screen, label: str) -> list[Json]:
    if (tags := knowledge.tags) is None or label not in tags.labels:
        return []
    proposed = np.isin(tags.rows.status, (Status.SURE, Status.UNSURE))
    rows = tags.rows.take(proposed & (tags.rows.label == list(tags.labels).index(label)))
    ids = knowledge.listing.photos[rows.photo]
    rows = rows.take((lesson.given.values(ids, [label])[:, 0] == UNSAID) & ~np.isin(ids, asked.passed))
    first = lesson.photos.distinct(rows.photo[np.argsort(-rows.probability, kind="stable")])[: asked.size]
    shown = cards(lesson, first, Tags(rows, knowledge.listing.paths, tags.labels))
    return [card for card in shown if "proposed" in card]
