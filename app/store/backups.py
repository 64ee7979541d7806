"""A backup is a data folder of its own: one moment of every table in SQLite, and the uploads."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import delete, select

from app.store import Store, blobs
from app.store.database import Session
from app.store.files import DATABASE, Files
from app.store.tables import Base, Blob, Layer, Recording, User
from core.errors import InputError


def back_up(store: Store, folder: Path) -> None:
    """The folder appears whole or not at all."""
    if folder.exists():
        raise InputError(f"{folder} exists already. Name a new folder.")
    store.require_current()
    with _draft(store, folder.resolve().parent) as draft:
        draft.migrate()
        with store.reading() as old, draft.writing() as new:
            _copy_rows(old, new)
        with draft.writing() as db:
            for digest in _copy_uploads(db, store.files, draft.files):
                _follow_deletion(store, db, digest)
        draft.disconnect()
        draft.files.root.rename(folder)


def _follow_deletion(store: Store, copy: Session, digest: str) -> None:
    """A recording that was deleted while the files were copied leaves the backup too."""
    users = blobs.users_of(copy, digest)
    with store.reading() as db:
        if set(users) & set(blobs.users_of(db, digest)):
            path = store.files.blob(digest)
            raise InputError(
                f"The upload {path} is missing or damaged. `melograph check` says whose it is. "
                "Put it back from an earlier backup, or delete that recording."
            )
    copy.execute(delete(Recording).where(Recording.id.in_(users)))
    copy.execute(delete(Blob).where(Blob.digest == digest))


def restore(store: Store, folder: Path) -> None:
    """Into an empty database of either kind. The backup itself is only read."""
    if not (folder / DATABASE).is_file():
        raise InputError(f"{folder} is not a backup: it has no {DATABASE}.")
    store.migrate()
    with store.reading() as db:
        if db.scalar(select(User.id).limit(1)):
            raise InputError("The database is in use. Restore into a new one, before serving it.")
    with _draft(store, store.files.scratch) as draft:
        for path in folder.glob(f"{DATABASE}*"):
            shutil.copyfile(path, draft.files.root / path.name)
        draft.migrate()
        with draft.reading() as old:
            if missing := _copy_uploads(old, Files(folder), store.files):
                raise InputError(
                    f"The backup's {Files(folder).blob(missing[0])} is missing or damaged."
                )
            with store.writing() as new:
                _copy_rows(old, new)


@contextmanager
def _draft(store: Store, parent: Path) -> Iterator[Store]:
    with tempfile.TemporaryDirectory(dir=parent, prefix=".melograph-") as folder:
        embedded = {"data_dir": Path(folder, "data"), "database_url": None}
        draft = Store(store.settings.model_copy(update=embedded))
        try:
            yield draft
        finally:
            draft.disconnect()


def _copy_uploads(db: Session, source: Files, target: Files) -> list[str]:
    """Gives the digests of those that are gone or damaged."""
    digests = db.scalars(select(Blob.digest)).all()
    for digest in digests:
        with (
            suppress(FileNotFoundError),
            source.blob(digest).open("rb") as file,
            target.staged(file) as staged,
        ):
            if staged.digest == digest:
                target.keep(staged)
    return [digest for digest in digests if not target.blob(digest).exists()]


def _copy_rows(old: Session, new: Session) -> None:
    for table in Base.metadata.sorted_tables:
        # Ids sort by age, so a layer follows its parent. One layer can hold megabytes.
        rows = select(table).order_by(*table.primary_key)
        size = 10 if table is Layer.__table__ else 1000
        for batch in (
            old.execute(rows, execution_options={"yield_per": size}).mappings().partitions()
        ):
            new.execute(table.insert(), [dict(row) for row in batch])
