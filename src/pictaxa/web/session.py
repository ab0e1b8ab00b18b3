"""All that one run of the page holds."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Annotated, Any

from fastapi import Depends, Request

from pictaxa.errors import PictaxaError
from pictaxa.indexing.answers import Change
from pictaxa.indexing.folder import Folder
from pictaxa.indexing.labelling import LabelChoice
from pictaxa.indexing.previews import Previews
from pictaxa.model.examples import Lesson
from pictaxa.web.desk import Desk
from pictaxa.web.indexer import Indexer
from pictaxa.web.knowledge import Knowledge
from pictaxa.web.learner import Learner

MOST_UNDONE = 1_000
_SECONDS_TO_STOP = 5


class Session:
    def __init__(self, desk: Desk, folder: Folder, choice: LabelChoice) -> None:
        self.desk = desk
        self.indexer = Indexer(desk, folder, choice)
        self.learner = Learner(desk, self.indexer)
        self.previews = Previews()
        self.changes: OrderedDict[int, Change] = OrderedDict()
        """By number. Each tab knows the numbers of its own."""
        self._numbers = count(1)

    def start(self) -> None:
        self.indexer.start()
        self.learner.start()

    def stop(self) -> None:
        for worker in (self.indexer, self.learner):
            worker.stop()
        for worker in (self.indexer, self.learner):
            worker.join(_SECONDS_TO_STOP)
        self.previews.close()
        self.desk.close()

    @property
    def knowledge(self) -> Knowledge:
        if not (knowledge := self.learner.knowledge):
            raise PictaxaError("The photos are still being read. Try again in a moment.")
        return knowledge

    @contextmanager
    def lesson(self, knowledge: Knowledge) -> Iterator[Lesson]:
        """The photos of that moment, with the labels of this one."""
        with self.desk.folder() as folder:
            yield Lesson(knowledge.photos(folder), self.desk.given(folder))

    def saved(self, change: Change) -> dict[str, Any]:
        """The reply to a write, once it is committed."""
        self.changes[number := next(self._numbers)] = change
        if len(self.changes) > MOST_UNDONE:
            self.changes.popitem(last=False)
        self.learner.wake()
        return {"change": number, "outranked": change.outranked}


async def _session(request: Request) -> Session:
    return request.app.state.session


Current = Annotated[Session, Depends(_session)]
