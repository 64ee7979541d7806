"""Takes in further layers for a recording."""

from sqlalchemy import select

from app.store import Store, access, blobs, collections, desks
from app.store.arrivals import Annotations, Arrivals, check_fit
from app.store.corrections import Editor
from app.store.desks import Urgency
from app.store.tables import Collection, Desk, Job, Layer, User
from core.errors import InputError
from core.flags import FOLLOW_PITCH
from core.layers import LayerKind, Layers


def add_layers(
    store: Store, user: User, recording_id: str, annotations: Annotations, as_reference: bool | None
) -> tuple[list[str], int, Job | None]:
    """The layers' ids, and how many are new. A file that its author has sent before is not."""
    if not annotations.files:
        raise InputError("Send at least one file, such as `notes`.")
    with Arrivals(store) as arrived:
        arrived.read(annotations)
        with store.writing() as db:
            recording = access.recording(
                db, user, recording_id, "owner" if as_reference else "annotator"
            )
            check_fit(store, recording, Layers(**arrived.contents))
            author = collections.credited(
                db, user, db.get_one(Collection, recording.collection_id), annotations.annotator
            )
            editor = Editor(db, author, recording, as_reference)
            twins = {
                kind: _twin(editor, row, annotations.batch) for kind, row in arrived.rows.items()
            }
            new = {kind: row for kind, row in arrived.rows.items() if not twins[kind]}
            again = {kind: twin for kind, twin in twins.items() if twin and as_reference}
            if not new and (not again or _are_the_reference(editor, again)):
                return [twin.id for twin in twins.values() if twin], 0, None
            digests = {row.source_digest for row in new.values()}
            blobs.keep(store, db, [one for one in arrived.staged if one.digest in digests])
            job = _put_on_desk(editor, new, again, annotations.batch)
            return [(twins[kind] or row).id for kind, row in arrived.rows.items()], len(new), job


def _twin(editor: Editor, row: Layer, is_batch: bool) -> Layer | None:
    """The same file, sent before. Outside a batch, one that a later file replaced is new again."""
    query = select(Layer).where(
        Layer.recording_id == editor.recording.id,
        Layer.author_id == editor.user.id,
        Layer.kind == row.kind,
        Layer.source_digest.is_not(None),
    )
    if not is_batch and row.kind != "labels":
        query = query.order_by(Layer.id.desc()).limit(1)
    return next((one for one in editor.db.scalars(query) if one.digest == row.digest), None)


def _are_the_reference(editor: Editor, rows: dict[LayerKind, Layer]) -> bool:
    in_use = rows.items() <= editor.choice.layers.items()
    return in_use and desks.holds_reference(editor.db, editor.user, editor.recording)


def _put_on_desk(
    editor: Editor, rows: dict[LayerKind, Layer], again: dict[LayerKind, Layer], batch: bool
) -> Job:
    db, author, choice = editor.db, editor.user, editor.choice.using(again)
    for kind, row in rows.items():
        in_use = choice.layers.get(kind)
        if in_use and in_use.author_id == author.id and kind != "labels":
            row.parent_id = in_use.id
        row.recording_id, row.author_id, row.audience = editor.recording.id, author.id, author.id
        db.add(row)
    db.flush()
    pitch = rows.get("pitch") or choice.layers.get("pitch")
    for row in rows.values():
        row.pitch_id = pitch.id if pitch and row is not pitch else None
    if "pitch" in rows and not db.get(Desk, (editor.recording.id, author.id)):
        # Someone who brings their own track starts afresh, not from another's notes.
        choice = choice.using(dict.fromkeys(FOLLOW_PITCH))
    return editor.analyse(choice.using(rows), Urgency(batch=batch))
