"""Studies: which analyses they pin, and whether those still stand."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

from pydantic_core import from_json
from sqlalchemy import Text, cast, delete, select

from app.store import Store, access, analyses, jobs, sounds, users
from app.store.database import Session
from app.store.errors import Conflict
from app.store.paging import Rows, Window, paged
from app.store.selection import Selected, Selection, select_analyses
from app.store.tables import (
    Analysis,
    Collection,
    Desk,
    Document,
    Job,
    Recording,
    SegmentRow,
    Study,
    StudyInput,
    User,
    new_id,
)
from core.audio import Sound
from core.errors import InputError
from core.pitch import check_installed
from core.stats.corpus import Outcome, Performance, Row, groups_of
from core.stats.requests import Agreement, Comparison, Imitation, Request, StyleMap, Trackers


@dataclass(frozen=True)
class Pin:
    selected: Selected
    annotator: User | None = None
    role: str | None = None


def submit(
    db: Session,
    user: User,
    collection: Collection,
    name: str | None,
    request: Request,
    selection: Selection,
) -> tuple[Study, Job]:
    pins = _pins(db, user, collection, request, selection)
    audience = access.audience_of(pin.selected.analysis for pin in pins)
    study_id = new_id()
    shared = {"collection_id": collection.id, "author_id": user.id, "audience": audience}
    job = Job(kind="study", queue="batch", arguments={"study": study_id}, **shared)
    db.add(job)
    db.flush()
    title = name or f"{request.kind.replace('_', ' ').capitalize()} in {collection.name}"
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


def _pins(
    db: Session, user: User, collection: Collection, request: Request, selection: Selection
) -> list[Pin]:
    if isinstance(request, Agreement):
        return _shared_work(_of_annotators(db, user, collection, selection), request)
    if isinstance(request, Imitation) and selection.recordings:
        selection = selection.model_copy(
            update={"recordings": [*selection.recordings, request.model]}
        )
    annotator = (
        users.member_named(db, collection, selection.annotator) if selection.annotator else None
    )
    pins = [Pin(one, annotator) for one in select_analyses(db, user, collection, selection)]
    if not pins:
        limit = (
            "whose layers are checked"
            if selection.checked
            else f"by {annotator.name}"
            if annotator
            else "at all"
        )
        raise InputError(f"The collection has no analysed recordings {limit}.")
    if isinstance(request, Trackers):
        return _with_references(pins, request)
    if isinstance(request, Imitation) and (
        len(pins) < 2 or request.model not in (pin.selected.recording.id for pin in pins)
    ):
        raise InputError(
            "`model` must be the id of one of the chosen recordings, and there must be another."
        )
    if isinstance(request, StyleMap) and request.colour_by:
        groups_of([pin.selected.recording.details for pin in pins], request.colour_by)
    if isinstance(request, Comparison):
        groups_of([pin.selected.recording.details for pin in pins], request.group_by)
        if request.per_annotator:
            pins += _of_annotators(db, user, collection, selection)
    return pins


def _with_references(pins: list[Pin], request: Trackers) -> list[Pin]:
    for settings in request.chosen:
        check_installed(settings)
    if usable := [
        pin
        for pin in pins
        if pin.selected.recording.audio and "pitch" in pin.selected.analysis.supplied
    ]:
        return usable
    raise InputError(
        f"None of the {len(pins)} recordings has both audio and a supplied pitch layer to score "
        "against."
    )


def _of_annotators(
    db: Session, user: User, collection: Collection, selection: Selection
) -> list[Pin]:
    """Each person's current analyses, where they use a layer of that person's own."""
    working = select(Desk.user_id).join(Recording).where(Recording.collection_id == collection.id)
    return [
        Pin(one, annotator, annotator.name)
        for annotator in db.scalars(select(User).where(User.id.in_(working)).order_by(User.name))
        for one in select_analyses(
            db, user, collection, selection.model_copy(update={"annotator": annotator.name})
        )
        if any(layer.audience == annotator.id for layer in one.analysis.supplied.values())
    ]


def _shared_work(pins: list[Pin], request: Agreement) -> list[Pin]:
    def is_own(pin: Pin) -> bool:
        layer = pin.selected.analysis.supplied.get(request.layer)
        return bool(layer and pin.annotator and layer.author_id == pin.annotator.id)

    own = list(filter(is_own, pins))
    versions = Counter(pin.selected.recording.id for pin in own)
    if shared := [pin for pin in own if versions[pin.selected.recording.id] > 1]:
        return shared
    found = ", ".join(
        f"{name} has {count}" for name, count in Counter(pin.role for pin in own).items()
    )
    raise InputError(
        f"No recording has {request.layer} by two annotators that you can see: "
        f"{found or 'nobody has any'}."
    )


def load(store: Store, db: Session, job: Job) -> tuple[Document, list[Performance]]:
    """The performances read from the session, so it must stay open."""
    study = db.get(Study, job.arguments["study"])
    if study is None:
        raise jobs.Lost
    query = select(StudyInput, Analysis).outerjoin(Analysis).where(StudyInput.study_id == study.id)
    performances = []
    for pin, analysis in db.execute(query.order_by(StudyInput.index)):
        if analysis is None:
            raise InputError(
                f"The recording {pin.name!r} was deleted meanwhile. Ask for the study again."
            )
        performances.append(
            Performance(
                analysis.recording_id,
                pin.name,
                pin.details,
                analysis.id,
                pin.role,
                {
                    kind: row.algorithm["name"] if row.algorithm else None
                    for kind, row in analysis.layers.items()
                },
                analysis.settings,
                analysis.summary["voiced_seconds"],
                partial(_rows, db, analysis.id),
                partial(analyses.pitch, db, analysis),
                partial(analyses.exclusions, analysis),
                partial(_audio, store, db, analysis),
            )
        )
    return study.request, performances


def _rows(db: Session, analysis_id: str, kind: str) -> list[Row]:
    """One call to the JSON parser for them all is several times faster than one for each."""
    documents = (cast(SegmentRow.attributes, Text), cast(SegmentRow.features, Text))
    query = select(SegmentRow.start, SegmentRow.end, SegmentRow.type, SegmentRow.label, *documents)
    query = query.where(SegmentRow.analysis_id == analysis_id, SegmentRow.kind == kind).order_by(
        SegmentRow.index
    )
    rows = db.connection().execute(query).all()
    if not rows:
        return []
    *plain, attributes, features = zip(*rows, strict=True)
    parsed = [from_json(f"[{','.join(texts)}]") for texts in (attributes, features)]
    return list(zip(*plain, *parsed, strict=True))


def _audio(store: Store, db: Session, analysis: Analysis) -> Sound | None:
    """The upload with all its channels, or the one that was analysed."""
    audio = sounds.upload(store, db.get_one(Recording, analysis.recording_id))
    channel = analysis.settings["pitch"].get("channel")
    return audio.channel(channel) if audio and channel else audio


def save(store: Store, job: Job, outcome: Outcome) -> None:
    with store.writing() as db:
        jobs.succeed(db, job, {"study": job.arguments["study"]})
        study = db.get_one(Study, job.arguments["study"])
        study.result = outcome.result | {
            "tables": list(outcome.tables),
            "figures": list(outcome.plots),
        }
        study.tables, study.plots = outcome.tables, outcome.plots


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
            and pin.analysis_id == (own or recording.reference_id)
            and pin.details == recording.details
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


def visible(db: Session, user: User, window: Window, collection_id: str | None) -> Rows[Study]:
    query = select(Study).where(access.seen(user.id, Study, Study.collection_id))
    if collection_id:
        query = query.where(Study.collection_id == access.collection(db, user, collection_id).id)
    return paged(db, query, Study.id, window)


def remove(db: Session, study: Study) -> None:
    db.execute(delete(Job).where(Job.id == study.job_id))
