"""Element models that a lab has taught."""

from sqlalchemy import select

from app.store import Store, access, jobs, layers
from app.store.database import Session
from app.store.errors import Conflict
from app.store.paging import Rows, Window, paged
from app.store.selection import Selected, Selection, select_analyses
from app.store.tables import Analysis, Collection, Document, Job, Layer, Model, User
from core.elements.labels import check_enough
from core.errors import InputError
from core.layers import PitchTrack, Segments
from core.settings import Method, Settings


def submit(
    db: Session, user: User, collection: Collection, name: str, method: Method, selection: Selection
) -> Job:
    chosen = select_analyses(db, user, collection, selection)
    found = [inputs for one in chosen if (inputs := _labelled(db, user, one, selection))]
    check_enough([layers.segments_of(inputs["elements"]) for inputs in found], method)
    job = Job(
        kind="teaching",
        queue="batch",
        collection_id=collection.id,
        author_id=user.id,
        audience=access.audience_of(layer for inputs in found for layer in inputs.values()),
        arguments={
            "name": name,
            "method": method,
            "layers": [{kind: layer.id for kind, layer in inputs.items()} for inputs in found],
        },
    )
    db.add(job)
    db.flush()
    return job


def _labelled(
    db: Session, user: User, one: Selected, selection: Selection
) -> dict[str, Layer] | None:
    """The analysis's elements if a person made them, or else the newest that anyone did."""
    used = one.analysis.layers
    inputs: dict[str, Layer] = {
        kind: used[kind] for kind in used if kind in ("pitch", "elements", "exclusions")
    }
    if inputs["elements"].author_id:
        return inputs
    query = select(Layer).where(
        Layer.recording_id == one.recording.id,
        Layer.kind == "elements",
        Layer.author_id.is_not(None),
    )
    query = query.where(access.seen(user.id, Layer, one.recording.collection_id)).order_by(
        Layer.id.desc()
    )
    newest = None if selection.annotator or selection.checked else db.scalar(query.limit(1))
    return inputs | {"elements": newest} if newest else None


def load_labels(db: Session, ids: Document) -> tuple[PitchTrack, Segments, Segments]:
    """The pitch, the elements and the exclusions of one recording."""
    rows = {row.kind: row for row in db.scalars(select(Layer).where(Layer.id.in_(ids.values())))}
    if len(rows) < len(ids):
        raise InputError("One of the recordings was deleted meanwhile. Teach the model again.")
    excluded = layers.segments_of(rows["exclusions"]) if "exclusions" in rows else []
    return layers.pitch_of(rows["pitch"]), layers.segments_of(rows["elements"]), excluded


def save(store: Store, job: Job, content: bytes, report: Document) -> None:
    with store.writing() as db:
        model = Model(
            collection_id=job.collection_id,
            author_id=job.author_id,
            audience=job.audience,
            name=job.arguments["name"],
            method=job.arguments["method"],
            report=report | {"layers": job.arguments["layers"]},
            content=content,
        )
        db.add(model)
        db.flush()
        jobs.succeed(db, job, {"model": model.id})


def check_choice(db: Session, user: User, settings: Settings) -> None:
    if settings.elements.is_taught:
        access.model(db, user, settings.elements.model)


def visible(db: Session, user: User, window: Window, collection_id: str | None) -> Rows[Model]:
    query = select(Model).where(access.seen(user.id, Model, Model.collection_id))
    if collection_id:
        query = query.where(Model.collection_id == access.collection(db, user, collection_id).id)
    return paged(db, query, Model.id, window)


def remove(db: Session, model: Model) -> None:
    if db.scalar(select(Analysis.id).where(Analysis.model_id == model.id).limit(1)):
        raise Conflict(
            f"Analyses were made with the model {model.name!r}, and could not be repeated without "
            "it."
        )
    db.delete(model)
