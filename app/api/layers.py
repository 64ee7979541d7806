from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from pydantic import Field, StringConstraints

from app.api.common import (
    Caller,
    Page,
    Paging,
    Sent,
    Shown,
    TheDispatcher,
    TheStore,
    UserName,
    page,
)
from app.api.results import Pitch, Span, show_pitch
from app.api.segment_schemas import BareSegment, bare
from app.store import access, corrections, layers
from core.corrections.pitch import Seconds
from core.errors import InputError
from core.flags import FOLLOW_PITCH
from core.layers import LayerKind, PitchTrack

router = APIRouter(prefix="/recordings/{recording_id}/layers", tags=["Layers"])


class Algorithm(Shown):
    name: str = Field(examples=["yin"])
    version: str
    settings: dict[str, Any]


class Layer(Shown):
    id: str
    kind: LayerKind
    author: UserName | None = Field(description="Their name, if a person made it.")
    algorithm: Algorithm | None
    parent: str | None = Field(validation_alias="parent_id", description="The version before.")
    edits: list[dict[str, Any]] = Field(description="What was done to that version.")
    offset: float = Field(description="Seconds that have been added to the times of its source.")
    source: dict[str, Any] | None = Field(
        description="The uploaded file, and how it was read.",
        examples=[{"filename": "aria.TextGrid", "format": "textgrid", "tier": "syllables"}],
    )
    notices: list[str]
    checked_by: UserName | None = Field(validation_alias="checker")
    checked_at: datetime | None
    created_at: datetime


class FullLayer(Layer):
    pitch: Pitch | None
    segments: list[BareSegment] | None


class LayerChanges(Sent):
    checked: bool


class NewComment(Sent):
    text: Annotated[
        str,
        StringConstraints(
            strip_whitespace=True, min_length=1, max_length=10_000, pattern=r"^[^\x00]*$"
        ),
    ]
    time: Seconds | None = Field(None, description="The moment that it is about.")


class Comment(Shown):
    id: str
    layer: str = Field(validation_alias="layer_id")
    author: UserName
    text: str
    time: float | None
    created_at: datetime


@router.get("", response_model=Page[Layer])
def list_layers(
    request: Request,
    recording_id: str,
    store: TheStore,
    user: Caller,
    window: Paging,
    kind: LayerKind | None = None,
) -> Any:
    """Every version of every layer, oldest first."""
    with store.reading() as db:
        recording = access.recording(db, user, recording_id)
        return page(layers.of_recording(db, user, recording, kind, window), request.url)


@router.get("/{layer_id}")
def get_layer(
    recording_id: str, layer_id: str, store: TheStore, user: Caller, span: Span
) -> FullLayer:
    """With its content. `start` and `end` select a part."""
    with store.reading() as db:
        row = access.layer(db, user, access.recording(db, user, recording_id), layer_id)
        about, content = dict(Layer.model_validate(row)), layers.content_of(row)
    if isinstance(content, PitchTrack):
        return FullLayer(**about, pitch=show_pitch(content, *span), segments=None)
    start, end = span[0] or 0, span[1] or float("inf")
    return FullLayer(
        **about, pitch=None, segments=[s for s in bare(content) if s.end > start and s.start < end]
    )


@router.get("/{layer_id}/pitch.f32", response_class=Response)
def get_pitch_values(recording_id: str, layer_id: str, store: TheStore, user: Caller) -> Response:
    """Hz as little-endian floats, NaN where unvoiced. `X-Start` and `X-Hop` give the times."""
    with store.reading() as db:
        row = access.layer(db, user, access.recording(db, user, recording_id), layer_id)
        if row.kind != "pitch":
            raise InputError(f"The layer holds {row.kind}, not pitch.")
        pitch = layers.pitch_of(row)
    headers = {"X-Start": repr(pitch.start), "X-Hop": repr(pitch.hop)}
    return Response(pitch.hz.astype("<f4").tobytes(), 200, headers, "application/octet-stream")


@router.get("/{layer_id}/history", response_model=Page[Layer])
def get_history(recording_id: str, layer_id: str, store: TheStore, user: Caller) -> Any:
    """This version and those that led to it, newest first."""
    with store.reading() as db:
        recording = access.recording(db, user, recording_id)
        line = layers.ancestry(db, access.layer(db, user, recording, layer_id))
        return {
            "items": [row for row in line if access.sees(db, user, recording.collection_id, row)],
            "next": None,
        }


@router.patch("/{layer_id}")
def edit_layer(
    recording_id: str,
    layer_id: str,
    body: LayerChanges,
    store: TheStore,
    user: Caller,
    dispatcher: TheDispatcher,
) -> Layer:
    """Mark this version as checked. It is then no longer outdated by your pitch corrections."""
    job = None
    with store.writing() as db:
        editor = corrections.editor(db, user, recording_id, None, False)
        row = access.layer(db, user, editor.recording, layer_id)
        layers.mark_checked(db, user, editor.recording, row, body.checked)
        pitch = editor.choice.layers.get("pitch")
        is_in_use = row.kind in FOLLOW_PITCH and editor.choice.layers.get(row.kind) is row
        if body.checked and is_in_use and pitch and pitch.parent_id and row.pitch_id != pitch.id:
            row.pitch_id, job = pitch.id, editor.analyse(editor.choice)
        shown = Layer.model_validate(row)
    if job:
        dispatcher.wake(job.queue)
    return shown


@router.post("/{layer_id}/comments", status_code=201)
def add_comment(
    recording_id: str, layer_id: str, body: NewComment, store: TheStore, user: Caller
) -> Comment:
    with store.writing() as db:
        recording = access.recording(db, user, recording_id, "annotator")
        layer = access.layer(db, user, recording, layer_id)
        return Comment.model_validate(
            layers.comment(db, user, recording, layer, body.text, body.time)
        )


@router.get("/{layer_id}/comments", response_model=Page[Comment])
def list_comments(
    request: Request,
    recording_id: str,
    layer_id: str,
    store: TheStore,
    user: Caller,
    window: Paging,
) -> Any:
    """On this version and those that led to it, oldest first."""
    with store.reading() as db:
        recording = access.recording(db, user, recording_id)
        layer = access.layer(db, user, recording, layer_id)
        return page(layers.comments(db, user, recording, layer, window), request.url)
