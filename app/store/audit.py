"""Looks for damage to what is kept. It changes nothing, and can run beside the service."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy import func, select, text

from app.store import Store, blobs
from app.store.database import Session
from app.store.tables import Analysis, Blob, Layer, Recording, SegmentRow


def faults(store: Store) -> Iterator[str]:
    store.require_current()
    with store.reading() as db:
        if store.engine.dialect.name == "sqlite":
            for check in ("integrity_check", "foreign_key_check"):
                rows = db.execute(text(f"PRAGMA {check}"))
                yield from (f"SQLite's {check}: {row}" for row in rows if row[0] != "ok")
        yield from _of_layers(db)
        yield from _of_analyses(db)
        digests = db.scalars(select(Blob.digest)).all()
    for digest in digests:
        yield from _of_upload(store, digest)


def _of_layers(db: Session) -> Iterator[str]:
    rows = select(Layer.id, Layer.recording_id, Layer.digest, Layer.content)
    for layer, recording, digest, content in db.execute(rows.execution_options(yield_per=10)):
        if hashlib.sha256(content).hexdigest() != digest:
            yield f"Layer {layer} of recording {recording} is damaged."


def _of_analyses(db: Session) -> Iterator[str]:
    stored: dict[str, dict[str, int]] = defaultdict(dict)
    groups = (SegmentRow.analysis_id, SegmentRow.kind)
    for analysis, kind, count in db.execute(select(*groups, func.count()).group_by(*groups)):
        stored[analysis][kind] = count
    for analysis, recording, summary in db.execute(
        select(Analysis.id, Analysis.recording_id, Analysis.summary)
    ):
        if stored[analysis] != {kind: count for kind, count in summary["totals"].items() if count}:
            yield f"Analysis {analysis} of recording {recording} lacks segments. Analyse it again."
    dangling = Recording.reference_id.is_not(None) & Recording.reference_id.not_in(
        select(Analysis.id)
    )
    for recording in db.scalars(select(Recording.id).where(dangling)):
        yield f"Recording {recording} has lost its reference analysis. Analyse it again."


def _of_upload(store: Store, digest: str) -> Iterator[str]:
    path = store.files.blob(digest)
    try:
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() == digest:
                return
        fault = "damaged"
    except FileNotFoundError:
        fault = "missing"
    # Asked afresh, since the recording may have been deleted during the audit.
    with store.reading() as db:
        for recording in blobs.users_of(db, digest):
            yield f"An upload of recording {recording} is {fault}: {path}"
