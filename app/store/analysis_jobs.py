"""What a worker loads for an analysis, and what it saves."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import delete, insert, select

from app.store import Store, jobs, layers
from app.store.database import Session
from app.store.tables import (
    Analysis,
    Desk,
    Document,
    Job,
    Layer,
    LayerUse,
    Model,
    Recording,
    SegmentRow,
    StudyInput,
    new_id,
)
from core import __version__
from core.analysis import Analysis as Result
from core.elements.models import ElementModel, model_from_bytes
from core.errors import InputError
from core.flags import FOLLOW_PITCH
from core.layers import LayerKind, Layers, PitchTrack, Segments
from core.pitch_changes import changed_stretches
from core.provenance import software
from core.settings import Settings

CORRECTIONS_KEPT = 5
"""Of the analyses that followed one person's edits. Their layers all stay."""


@dataclass(frozen=True)
class Inputs:
    recording: Recording
    layers: Layers
    settings: Settings
    model: ElementModel | None
    tracked: PitchTrack | None
    changed: dict[str, Segments]
    notices: list[str]


def load(db: Session, job: Job) -> Inputs:
    recording = db.get(Recording, job.recording_id)
    if recording is None:
        raise jobs.Lost
    query = select(Layer).where(Layer.id.in_(job.arguments["layers"].values()))
    rows = {row.kind: row for row in db.scalars(query)}
    contents: dict[str, Any] = {
        kind: _track_of(db, row) if kind == "pitch" else layers.segments_of(row)
        for kind, row in rows.items()
    }
    settings = Settings.model_validate(job.arguments["settings"])
    earlier = None if "pitch" in rows else _tracked_before(db, recording, settings)
    pitch = rows.get("pitch") or earlier
    return Inputs(
        recording,
        Layers(**contents),
        settings,
        _model(db, settings),
        _track_of(db, earlier) if earlier else None,
        dict(_corrected_since(db, pitch, list(rows.values()))) if pitch else {},
        [notice for row in rows.values() for notice in row.notices],
    )


def _tracked_before(db: Session, recording: Recording, settings: Settings) -> Layer | None:
    algorithm = _algorithm("pitch", "", settings)
    del algorithm["name"]
    return next(iter(layers.made_by(db, recording.id, "pitch", algorithm)), None)


def _track_of(db: Session, layer: Layer) -> PitchTrack:
    """With the tracker that made its first version."""
    algorithm = layers.ancestry(db, layer)[-1].algorithm
    return replace(layers.pitch_of(layer), tracker=algorithm["name"] if algorithm else None)


def _model(db: Session, settings: Settings) -> ElementModel | None:
    if not settings.elements.is_taught:
        return None
    if row := db.get(Model, settings.elements.model):
        return model_from_bytes(row.content)
    raise InputError(f"The model {settings.elements.model} was deleted. Choose another.")


def _corrected_since(
    db: Session, pitch: Layer, rows: list[Layer]
) -> Iterator[tuple[str, Segments]]:
    for row in rows:
        if row.kind in FOLLOW_PITCH and row.author_id and row.pitch_id != pitch.id:
            seen = (
                db.get_one(Layer, row.pitch_id) if row.pitch_id else layers.ancestry(db, pitch)[-1]
            )
            if seen is not pitch:
                yield row.kind, changed_stretches(layers.pitch_of(seen), layers.pitch_of(pitch))


def save(store: Store, job: Job, inputs: Inputs, result: Result) -> None:
    """Write the whole analysis and end its job, in one transaction."""
    analysis_id = new_id()
    made = [
        layers.new_layer(
            kind,
            getattr(result, kind),
            algorithm=_algorithm(kind, name, result.settings),
            audience=None if kind == "pitch" else job.audience,
        )
        for kind, name in result.methods.items()
    ]
    segments = _segment_rows(analysis_id, result, inputs.layers)
    with store.writing() as db:
        recording = db.get(Recording, job.recording_id, with_for_update=True)
        if recording is None:
            raise jobs.Lost
        jobs.succeed(db, job, {"analysis": analysis_id})
        uses = [
            LayerUse(kind=kind, layer_id=id_, supplied=True)
            for kind, id_ in job.arguments["layers"].items()
        ]
        uses += [
            LayerUse(kind=layer.kind, layer_id=_kept(db, recording, layer).id, supplied=False)
            for layer in made
        ]
        db.add(
            Analysis(
                id=analysis_id,
                recording_id=recording.id,
                author_id=job.author_id,
                audience=job.audience,
                settings=result.settings.model_dump(),
                model_id=result.settings.elements.model if inputs.model else None,
                follows_edits=job.arguments["follows_edits"],
                software=software(),
                summary=vars(result.summary),
                notices=result.notices + inputs.notices,
                uses=uses,
            )
        )
        db.flush()
        if segments:
            db.connection().execute(insert(SegmentRow), segments)
        _make_current(db, job, recording, analysis_id)
        _prune(db, job, recording)
        if recording.audio_digest:
            recording.duration = result.summary.duration_seconds


def _segment_rows(analysis_id: str, result: Result, supplied: Layers) -> list[Document]:
    return [
        {"analysis_id": analysis_id, "kind": kind, "index": index}
        | {column: getattr(segment, column) for column in segment.__slots__}
        for kind, found in result.results.items()
        for index, segment in zip(
            _indices(found, getattr(supplied, kind, None)), found, strict=True
        )
    ]


def _indices(found: Segments, supplied: Segments | None) -> list[int]:
    """Their places in the layer, which edits name. Excluded segments leave gaps."""
    if supplied is None or len(supplied) == len(found):
        return list(range(len(found)))
    places = iter(enumerate(supplied))
    return [next(i for i, s in places if (s.start, s.end) == (one.start, one.end)) for one in found]


def _algorithm(kind: LayerKind, name: str, settings: Settings) -> Document:
    chosen = settings.pitch if kind == "pitch" else settings
    return {"name": name, "version": __version__, "settings": chosen.model_dump()}


def _kept(db: Session, recording: Recording, layer: Layer) -> Layer:
    """The layer, or its twin from an earlier analysis."""
    for earlier in layers.made_by(db, recording.id, layer.kind, layer.algorithm or {}):
        if earlier.digest == layer.digest and earlier.audience in (None, layer.audience):
            return earlier
    layer.recording_id = recording.id
    db.add(layer)
    db.flush()
    return layer


def _make_current(db: Session, job: Job, recording: Recording, analysis_id: str) -> None:
    desk = db.get_one(Desk, (recording.id, job.author_id))
    is_last = desk.job_id == job.id
    if is_last or desk.analysis_id is None:
        desk.analysis_id = analysis_id
    if job.arguments["reference"]:
        later = select(Job).where(
            Job.recording_id == recording.id, Job.id > job.id, Job.state == "succeeded"
        )
        if not any(
            other.arguments["reference"] for other in db.scalars(later) if other.kind == "analysis"
        ):
            recording.reference_id = analysis_id
    recording.reference_id = recording.reference_id or analysis_id
    db.flush()


def _prune(db: Session, job: Job, recording: Recording) -> None:
    old = db.scalars(
        select(Analysis.id)
        .where(
            Analysis.recording_id == recording.id,
            Analysis.author_id == job.author_id,
            Analysis.follows_edits,
        )
        .order_by(Analysis.id.desc())
        .offset(CORRECTIONS_KEPT)
    )
    unpinned = ~select(StudyInput.study_id).where(StudyInput.analysis_id == Analysis.id).exists()
    unused = ~select(Desk.user_id).where(Desk.analysis_id == Analysis.id).exists()
    if stale := set(old) - {recording.reference_id}:
        db.execute(delete(Analysis).where(Analysis.id.in_(stale), unpinned, unused))
