"""What the user takes away. Each is made afresh, so it has every answer up to this moment."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import APIRouter, Response

from pictaxa.errors import PictaxaError
from pictaxa.model.evaluation import Evaluation, cross_validate
from pictaxa.model.examples import Lesson
from pictaxa.model.tagging import Tagging, tag
from pictaxa.web.session import Current, Session

router = APIRouter(prefix="/downloads")


@router.get("/tags.csv")
def tags(session: Current) -> Response:
    if session.indexer.busy:
        raise PictaxaError("The photos are still being read, so some would have no tag. Try again afterwards.")
    text = io.StringIO()
    with _whole(session) as lesson:
        tag(session.desk.learn(lesson), *lesson, Tagging(session.desk.precision)).write(text, "csv")
    return _file(text.getvalue().encode())


@router.get("/pictaxa.model")
def model(session: Current) -> Response:
    session.desk.require_drive()  # for the thumbnails
    buffer = io.BytesIO()
    with _whole(session) as lesson:
        session.desk.learn(lesson, thumbnails=True).write(buffer)
    return _file(buffer.getvalue())


@router.get("/report.html")
def report(session: Current) -> Response:
    """The recipe, cross-validated on this folder's labelled photos."""
    from pictaxa.export.report import write_report

    session.desk.require_drive()
    with _whole(session) as lesson, TemporaryDirectory() as place:
        write_report(Evaluation([cross_validate(session.desk.recipe, lesson, 0)]), path := Path(place, "report.html"))
        return _file(path.read_bytes())


@contextmanager
def _whole(session: Session) -> Iterator[Lesson]:
    if session.desk.scans:
        session.desk.require_drive()
    with session.desk.folder() as folder:
        yield Lesson(folder.photos(), session.desk.given(folder))


def _file(content: bytes) -> Response:
    return Response(content, media_type="application/octet-stream", headers={"Content-Disposition": "attachment"})
