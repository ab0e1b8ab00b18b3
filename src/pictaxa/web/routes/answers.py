"""Saving answers, and taking them back."""

from fastapi import APIRouter
from pydantic import BaseModel

from pictaxa.errors import PictaxaError
from pictaxa.web.routes.cards import Json, PhotoId
from pictaxa.web.session import Current

router = APIRouter()


class Answer(BaseModel):
    said: dict[PhotoId, dict[str, bool | None]]
    """An answer that says nothing denies all of the model's labels."""
    new: bool = False
    """The user asked for a new label. Otherwise an unknown name is one that another tab has changed."""
    overrule: bool = True
    """False for an accepted proposal, since another tab may have answered in the meantime."""


class Undo(BaseModel):
    change: int


@router.post("/answers")
def answer(asked: Answer, session: Current) -> Json:
    said = asked.said
    if not all(said.values()):
        nothing: dict[str, bool | None] = dict.fromkeys(session.knowledge.required_model().labels, False)
        said = {photo: labels or nothing for photo, labels in said.items()}
    with session.desk.folder() as folder:
        change = session.desk.answers(folder).say(said, new_labels=asked.new, overrule=asked.overrule)
    return session.saved(change)


@router.post("/undo")
def undo(asked: Undo, session: Current) -> Json:
    if not (change := session.changes.get(asked.change)):
        raise PictaxaError("That is too long ago to be undone. Answer again instead.")
    with session.desk.folder() as folder:
        kept = session.desk.answers(folder).undo(change)
    session.changes.pop(asked.change, None)
    session.learner.wake()
    return {"kept": kept}
