"""Layers, and the bytes in which their contents are kept."""

from dataclasses import replace
from hashlib import sha256
from io import BytesIO

import numpy as np
from pydantic import TypeAdapter
from sqlalchemy import select

from app.store import access
from app.store.database import Session
from app.store.paging import Rows, Window, paged
from app.store.tables import Comment, Document, Layer, Recording, User, now
from core.layers import Content, LayerKind, PitchTrack, Segment

SEGMENTS = TypeAdapter(list[Segment])


def encode(content: Content) -> bytes:
    """A pitch track as two NumPy arrays, its grid and its columns. Segments as JSON."""
    if not isinstance(content, PitchTrack):
        bare = [replace(segment, features=None) for segment in content]
        return SEGMENTS.dump_json(bare, exclude_defaults=True)
    buffer = BytesIO()
    np.save(buffer, np.array([content.start, content.hop]))
    np.save(buffer, np.stack([c for c in (content.hz, content.confidence) if c is not None]))
    return buffer.getvalue()


def pitch_of(layer: Layer) -> PitchTrack:
    return decode_pitch(layer.content)


def decode_pitch(content: bytes) -> PitchTrack:
    buffer = BytesIO(content)
    start, hop = np.load(buffer, allow_pickle=False).tolist()
    return PitchTrack(start, hop, *np.load(buffer, allow_pickle=False))


def segments_of(layer: Layer) -> list[Segment]:
    return SEGMENTS.validate_json(layer.content)


def content_of(layer: Layer) -> Content:
    return pitch_of(layer) if layer.kind == "pitch" else segments_of(layer)


def draft_of(layer: Layer) -> Content:
    """For a person to edit. Automatic notes lose their pitches, and so follow the track."""
    if layer.kind == "notes" and layer.algorithm:
        return [replace(note, hz=None) for note in segments_of(layer)]
    return content_of(layer)


def new_layer(kind: LayerKind, content: Content, **columns: object) -> Layer:
    data = encode(content)
    return Layer(kind=kind, content=data, digest=sha256(data).hexdigest(), **columns)


def made_by(db: Session, recording_id: str, kind: LayerKind, algorithm: Document) -> list[Layer]:
    query = select(Layer).where(Layer.recording_id == recording_id, Layer.kind == kind)
    automatic = db.scalars(query.where(Layer.author_id.is_(None)).order_by(Layer.id))
    return [layer for layer in automatic if algorithm.items() <= (layer.algorithm or {}).items()]


def of_recording(
    db: Session, user: User, recording: Recording, kind: LayerKind | None, window: Window
) -> Rows[Layer]:
    query = select(Layer).where(
        Layer.recording_id == recording.id, access.seen(user.id, Layer, recording.collection_id)
    )
    return paged(db, query.where(Layer.kind == kind) if kind else query, Layer.id, window)


def ancestry(db: Session, layer: Layer) -> list[Layer]:
    """The layer and the versions that led to it, newest first."""
    query = select(Layer).where(Layer.recording_id == layer.recording_id, Layer.kind == layer.kind)
    known, line = {row.id: row for row in db.scalars(query)}, [layer]
    while line[-1].parent_id:
        line.append(known[line[-1].parent_id])
    return line


def mark_checked(
    db: Session, user: User, recording: Recording, layer: Layer, checked: bool
) -> None:
    if not checked and layer.checker_id:
        needed = access.role_to(True, user, layer.checker_id)
        access.require(db, user, recording.collection_id, needed, "layer")
    layer.checker = db.get(User, user.id) if checked else None
    layer.checked_at = now() if checked else None


def comment(
    db: Session, user: User, recording: Recording, layer: Layer, text: str, time: float | None
) -> Comment:
    """In a blind collection, an owner's comment is for whoever sees the layer."""
    audience = layer.audience if access.is_owner(db, user, recording.collection_id) else user.id
    row = Comment(layer_id=layer.id, author_id=user.id, text=text, time=time, audience=audience)
    db.add(row)
    db.flush()
    return row


def comments(
    db: Session, user: User, recording: Recording, layer: Layer, window: Window
) -> Rows[Comment]:
    """Those on its earlier versions too."""
    versions = [row.id for row in ancestry(db, layer)]
    query = select(Comment).where(
        Comment.layer_id.in_(versions), access.seen(user.id, Comment, recording.collection_id)
    )
    return paged(db, query, Comment.id, window)
