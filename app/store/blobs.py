"""Which uploads are kept. A blob is freed when nothing refers to it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from sqlalchemy import inspect, select
from sqlalchemy.dialects import postgresql, sqlite

from app.store import Store
from app.store.database import UNAVAILABLE, Session
from app.store.files import Staged
from app.store.tables import Blob, Layer, Recording
from core.errors import InputError


def keep(store: Store, db: Session, uploads: Iterable[Staged]) -> None:
    """Call this in the transaction that refers to the uploads."""
    # In a fixed order, so that two requests with the same files cannot deadlock.
    for staged in sorted({one.digest: one for one in uploads}.values(), key=lambda one: one.digest):
        _lock(db, staged.digest, staged.size)
        store.files.keep(staged)


def free_unused(store: Store, digests: Iterable[str]) -> None:
    for digest in digests:
        with store.writing() as db:
            _lock(db, digest, 0)
            if not users_of(db, digest):
                db.delete(db.get_one(Blob, digest))
                db.flush()
                store.files.remove_blob(digest)


def users_of(db: Session, digest: str) -> Sequence[str]:
    """The ids of the recordings that refer to an upload."""
    sounds = select(Recording.id).where(Recording.audio_digest == digest)
    return db.scalars(
        sounds.union(select(Layer.recording_id).where(Layer.source_digest == digest))
    ).all()


def require_their_folder(store: Store) -> None:
    """With another data folder than its database's, a process would fail every job it takes."""
    if store.files.blobs.is_dir():
        return
    # A worker may start before its database does.
    with suppress(*UNAVAILABLE), store.reading() as db:
        if inspect(db.connection()).has_table(Blob.__tablename__) and db.scalar(
            select(Blob.digest).limit(1)
        ):
            raise InputError(
                f"The database has uploads, but there is no {store.files.blobs.resolve()}. Set "
                "--data-dir or MELOGRAPH_DATA_DIR to the folder that holds them."
            )


def _lock(db: Session, digest: str, size: int) -> None:
    insert = sqlite.insert if db.get_bind().dialect.name == "sqlite" else postgresql.insert
    statement = insert(Blob).values(digest=digest, size=size)
    db.execute(statement.on_conflict_do_update(index_elements=["digest"], set_={"digest": digest}))
