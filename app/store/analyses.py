"""Reading finished analyses."""

from collections.abc import Iterator, Sequence
from math import inf

from sqlalchemy import bindparam, select
from sqlalchemy.orm import lazyload

from app.store import access, jobs, layers
from app.store.database import Session
from app.store.errors import Conflict, NotFound
from app.store.paging import Rows, Window, paged
from app.store.tables import Analysis, Desk, Document, Layer, LayerUse, Recording, SegmentRow, User
from core.catalogue import RESULT_KINDS, ResultKind
from core.layers import PitchTrack, Segment, SegmentKind, Segments

# Most reads run these, and building a statement takes longer than running it.
FIELDS = ("index", *Segment.__slots__)
SEGMENTS = (
    select(*(getattr(SegmentRow, name) for name in FIELDS))
    .where(SegmentRow.analysis_id == bindparam("analysis"))
    .order_by(SegmentRow.kind, SegmentRow.index)
)
WHOLE_KINDS = SEGMENTS.add_columns(SegmentRow.kind).where(SegmentRow.kind.in_(bindparam("kinds")))
PAGE = (
    SEGMENTS.where(SegmentRow.kind == bindparam("kind"), SegmentRow.index > bindparam("after"))
    .where(SegmentRow.end > bindparam("start"), SegmentRow.start < bindparam("end"))
    .limit(bindparam("limit"))
)
PITCH = (
    select(Layer.content)
    .join(LayerUse)
    .where(LayerUse.analysis_id == bindparam("analysis"), LayerUse.kind == "pitch")
)


def chosen(db: Session, user: User, recording: Recording, name: str | None) -> Analysis:
    """The analysis with this id, the user's `current` one, or by default the reference.

    If a blind collection hides the reference, it is their own, or the newest that they may see.
    """
    if name not in (None, "current"):
        analysis = access.find(db, Analysis, name or "")
        if analysis.recording_id != recording.id:
            raise NotFound("analysis")
        access.check_seen(db, user, recording.collection_id, analysis)
        return analysis
    if found := default(db, user, recording, own_first=name == "current"):
        return found
    if recording.reference_id:
        raise Conflict(
            "The collection is blind, and every analysis of this recording uses other people's "
            f"layers. Make your own with POST /v1/recordings/{recording.id}/analyses."
        )
    raise Conflict(f"The recording has no analysis yet. {_explain_job(db, user, recording)}")


def default(
    db: Session, user: User, recording: Recording, *, own_first: bool = False
) -> Analysis | None:
    def candidates() -> Iterator[str | None]:
        if not own_first:
            yield recording.reference_id
        desk = db.get(Desk, (recording.id, user.id))
        yield from (desk.analysis_id if desk else None, recording.reference_id)
        public = select(Analysis.id).where(
            Analysis.recording_id == recording.id, Analysis.audience.is_(None)
        )
        yield db.scalar(public.order_by(Analysis.id.desc()).limit(1))

    without_layers = [lazyload(Analysis.uses)]
    found = (db.get_one(Analysis, name, options=without_layers) for name in candidates() if name)
    return next((one for one in found if access.sees(db, user, recording.collection_id, one)), None)


def _explain_job(db: Session, user: User, recording: Recording) -> str:
    job = jobs.latest(db, user, [recording.id]).get(recording.id)
    if job is None or job.state in jobs.UNFINISHED:
        return "Wait for its job to end."
    return f"Its job {job.id} ended as {job.state}. {job.error or 'Retry it.'}"


def of_recording(db: Session, user: User, recording: Recording, window: Window) -> Rows[Analysis]:
    query = select(Analysis).where(
        Analysis.recording_id == recording.id,
        access.seen(user.id, Analysis, recording.collection_id),
    )
    return paged(db, query, Analysis.id, window)


def pitch(db: Session, analysis: Analysis) -> PitchTrack:
    return layers.decode_pitch(db.scalars(PITCH, {"analysis": analysis.id}).one())


def supplied(analysis: Analysis, kind: SegmentKind) -> Segments:
    layer = analysis.supplied.get(kind)
    return layers.segments_of(layer) if layer else []


def segments(
    db: Session,
    analysis: Analysis,
    kind: ResultKind,
    window: Window,
    *,
    types: Sequence[str] = (),
    start: float | None = None,
    end: float | None = None,
) -> Rows[Document]:
    """In order of time: those of the given types that overlap the given span."""
    if not analysis.summary["totals"].get(kind):
        return Rows([], None)
    bounds = {
        "analysis": analysis.id,
        "kind": kind,
        "after": -1 if window.after is None else window.after,
        "start": -inf if start is None else start,
        "end": inf if end is None else end,
        "limit": window.limit + 1,
    }
    query = PAGE.where(SegmentRow.type.in_(types)) if types else PAGE
    # Plain rows, which take a fraction of the time of objects.
    found = db.connection().execute(query, bounds).all()
    items: list[Document] = [dict(zip(FIELDS, row, strict=True)) for row in found]
    return Rows(items[: window.limit], items[-2]["index"] if items[window.limit :] else None)


def first_pages(db: Session, analysis: Analysis) -> dict[ResultKind, Rows[Document]]:
    """Of each kind. Those that fit on one page come from one query."""
    window, totals = Window(), analysis.summary["totals"]
    short: dict[ResultKind, list[Document]] = {
        kind: [] for kind in RESULT_KINDS if totals.get(kind, 0) <= window.limit
    }
    found = db.connection().execute(WHOLE_KINDS, {"analysis": analysis.id, "kinds": list(short)})
    for *values, kind in found.all():
        short[kind].append(dict(zip(FIELDS, values, strict=True)))
    return {
        kind: Rows(short[kind], None) if kind in short else segments(db, analysis, kind, window)
        for kind in RESULT_KINDS
    }


def outline(db: Session, analysis: Analysis, kind: ResultKind) -> list[Segment]:
    """Every segment of a kind, without its features."""
    columns = (
        SegmentRow.start,
        SegmentRow.end,
        SegmentRow.type,
        SegmentRow.label,
        SegmentRow.hz,
        SegmentRow.attributes,
        SegmentRow.confidence,
    )
    query = select(*columns).where(SegmentRow.analysis_id == analysis.id, SegmentRow.kind == kind)
    return [Segment(*row) for row in db.execute(query.order_by(SegmentRow.index))]
