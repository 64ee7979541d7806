"""Studies, and whether the analyses that they pin still stand."""

from sqlalchemy import delete, select

from app.store import access, analyses
from app.store.database import Session
from app.store.errors import Conflict
from app.store.paging import Rows, Window, paged
from app.store.selection import Selection
from app.store.study_pins import Pin, pins_for
from app.store.tables import (
    Analysis,
    Collection,
    Desk,
    Document,
    Job,
    Recording,
    Study,
    StudyInput,
    User,
    new_id,
)
from core.errors import InputError
from core.stats.requests import Comparison, Imitation, Request


def submit(
    db: Session,
    user: User,
    collection: Collection,
    name: str | None,
    request: Request,
    selection: Selection,
) -> tuple[Study, Job]:
    pins = pins_for(db, user, collection, request, selection)
    audience = access.audience_of(pin.selected.analysis for pin in pins)
    study_id = new_id()
    shared = {"collection_id": collection.id, "author_id": user.id, "audience": audience}
    job = Job(kind="study", queue="batch", arguments={"study": study_id}, **shared)
    db.add(job)
    db.flush()
    title = name or f"{_subject(request, pins)} in {collection.name}"
    asked = {"request": request.model_dump(), "selection": selection.model_dump()}
    study = Study(id=study_id, job_id=job.id, name=title, kind=request.kind, **asked, **shared)
    db.add(study)
    db.flush()
    db.add_all(
        StudyInput(
            study_id=study_id,
            index=index,
            analysis_id=pin.selected.analysis.id,
            annotator_id=pin.annotator.id if pin.annotator else None,
            role=pin.role,
            name=pin.selected.recording.name,
            details=pin.selected.recording.details,
        )
        for index, pin in enumerate(pins)
    )
    return study, job


def _subject(request: Request, pins: list[Pin]) -> str:
    if isinstance(request, Imitation):
        names = {pin.selected.recording.id: pin.selected.recording.name for pin in pins}
        return f"Imitation of {names[request.model]}"
    if isinstance(request, Comparison):
        return f"Comparison by {request.group_by}"
    return request.kind.replace("_", " ").capitalize()


def find(db: Session, user: User, study_id: str, *, to_change: bool = False) -> Study:
    study = access.find(db, Study, study_id)
    access.check_seen(
        db, user, study.collection_id, study, access.role_to(to_change, user, study.author_id)
    )
    return study


def part(study: Study, what: str, name: str | None = None) -> Document:
    """Its `tables` or its `plots`, or one of them."""
    parts: Document | None = getattr(study, what)
    if parts is None:
        raise Conflict(f"The study has no result yet. See its job, {study.job_id}.")
    if name is not None and name not in parts:
        raise InputError(f"The study has no {name[:60]!r}. It has: {', '.join(parts)}.")
    return parts


def inputs(db: Session, study: Study) -> list[Document]:
    """Each with its state: current, superseded or deleted."""
    own_desk = (Desk.recording_id == Recording.id) & (Desk.user_id == StudyInput.annotator_id)
    query = select(StudyInput, Recording, Desk.analysis_id).outerjoin(
        Analysis, Analysis.id == StudyInput.analysis_id
    )
    query = query.outerjoin(Recording, Recording.id == Analysis.recording_id).outerjoin(
        Desk, own_desk
    )
    found = []
    for pin, recording, own in db.execute(
        query.where(StudyInput.study_id == study.id).order_by(StudyInput.index)
    ):
        is_current = (
            recording
            and pin.details == recording.details
            and (
                pin.analysis_id == (own or recording.reference_id)
                or (not pin.annotator_id and pin.analysis_id == _stand_in(db, study, recording))
            )
        )
        state = "current" if is_current else "superseded" if recording else "deleted"
        found.append(
            {
                "name": pin.name,
                "recording": recording and recording.id,
                "analysis": pin.analysis_id,
                "annotator": pin.role,
                "state": state,
            }
        )
    return found


def _stand_in(db: Session, study: Study, recording: Recording) -> str | None:
    """What the study's author gets where a blind collection hides the reference from them."""
    author = db.get(User, study.author_id) if study.author_id else None
    analysis = author and analyses.default(db, author, recording)
    return analysis.id if analysis else None


def visible(db: Session, user: User, window: Window, collection_id: str | None) -> Rows[Study]:
    query = select(Study).where(access.seen(user.id, Study, Study.collection_id))
    if collection_id:
        query = query.where(Study.collection_id == access.collection(db, user, collection_id).id)
    return paged(db, query, Study.id, window)


def remove(db: Session, study: Study) -> None:
    db.execute(delete(Job).where(Job.id == study.job_id))
