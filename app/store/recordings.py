"""Listing and deleting recordings."""

from sqlalchemy import delete, select, update

from app.store import Store, access, blobs
from app.store.database import Session
from app.store.paging import Rows, Window, paged
from app.store.tables import Layer, Recording, User


def visible(
    db: Session,
    user: User,
    window: Window,
    collection_id: str | None,
    name: str | None,
    sha256: str | None,
) -> Rows[Recording]:
    query = select(Recording).where(Recording.collection_id.in_(access.collections_of(user)))
    if collection_id:
        query = query.where(
            Recording.collection_id == access.collection(db, user, collection_id).id
        )
    if name:
        query = query.where(Recording.name.icontains(name, autoescape=True))
    if sha256:
        sounds = select(Layer.recording_id).where(
            Layer.kind == "pitch", Layer.audience.is_(None), Layer.source_digest == sha256
        )
        query = query.where((Recording.audio_digest == sha256) | Recording.id.in_(sounds))
    return paged(db, query, Recording.id, window)


def of_collection(db: Session, collection_id: str) -> list[Recording]:
    query = select(Recording).where(Recording.collection_id == collection_id).order_by(Recording.id)
    return list(db.scalars(query.with_for_update()))


def remove(store: Store, user: User, recording_id: str) -> None:
    """Delete a recording with its layers, analyses and jobs, and free its files."""
    with store.writing() as db:
        recording = access.recording(db, user, recording_id, "owner")
        sources = db.scalars(select(Layer.source_digest).where(Layer.recording_id == recording.id))
        digests = {digest for digest in (recording.audio_digest, *sources) if digest}
        # SQLite follows no chain of more than 1,000 parents.
        db.execute(update(Layer).where(Layer.recording_id == recording.id).values(parent_id=None))
        db.execute(delete(Recording).where(Recording.id == recording.id))
    blobs.free_unused(store, digests)
    store.files.remove_cache(recording_id)
