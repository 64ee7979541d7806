import json
from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse
from pydantic import AfterValidator, Field, JsonValue

from app.api.common import (
    NO_CONTROLS,
    Caller,
    Name,
    Page,
    Paging,
    Sent,
    Shown,
    TheStore,
    as_json,
    page,
)
from app.api.jobs import Job
from app.store import access, analyses, jobs, recordings, tables
from app.store.database import Session
from app.store.errors import Conflict

router = APIRouter(prefix="/recordings", tags=["Recordings"])

LARGEST_METADATA = 64 << 10
DEEPEST_METADATA = 16


def _depth(value: JsonValue) -> int:
    children = (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    )
    return 0 if children is None else 1 + max(map(_depth, children), default=0)


def check_metadata(metadata: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if _depth(metadata) > DEEPEST_METADATA:
        raise ValueError(f"It is nested more than {DEEPEST_METADATA} deep")
    if len(json.dumps(metadata, allow_nan=False, ensure_ascii=False).encode()) > LARGEST_METADATA:
        raise ValueError(f"It is larger than the limit of {LARGEST_METADATA >> 10} KB")
    return metadata


Metadata = Annotated[dict[str, JsonValue], AfterValidator(check_metadata)]


def set_metadata(recording: tables.Recording, fields: Mapping[str, JsonValue]) -> None:
    merged = {**recording.details, **fields}
    try:
        recording.details = check_metadata(
            {k: v for k, v in merged.items() if fields.get(k, 0) is not None}
        )
    except ValueError as error:
        raise Conflict(f"The metadata cannot take these fields. {error}.") from error


class AudioDetails(Shown):
    filename: str
    sha256: str
    bytes: int
    sample_rate: int = Field(examples=[44100])
    channels: int


class Recording(Shown):
    id: str = Field(examples=["0660f5d1bf3a90c47d15e2aa"])
    collection: str
    name: str = Field(examples=["aria-03"])
    metadata: dict[str, Any] = Field(examples=[{"singer": "S01", "role": "dan"}])
    duration_seconds: float
    audio: AudioDetails | None
    reference: str | None = Field(description="The analysis that reads give by default.")
    job: Job | None = Field(description="Its latest analysis job.")
    created_at: datetime


class RecordingChanges(Sent):
    name: Name | None = None
    metadata: Metadata | None = Field(
        None,
        description="Fields to set. Null removes one, and those not named stay.",
        examples=[{"singer": "S02", "tonic": None}],
    )
    reference: str | None = Field(None, description="An analysis's id, or `current`. For owners.")


def show(db: Session, user: tables.User, row: tables.Recording) -> Recording:
    return _with_job(row, jobs.latest(db, user, [row.id]).get(row.id))


def _with_job(row: tables.Recording, job: tables.Job | None) -> Recording:
    return Recording(
        id=row.id,
        collection=row.collection_id,
        name=row.name,
        metadata=row.details,
        duration_seconds=row.duration,
        audio=AudioDetails(**row.audio) if row.audio else None,
        reference=row.reference_id,
        job=Job.model_validate(job) if job else None,
        created_at=row.created_at,
    )


@router.get("", response_model=Page[Recording])
def list_recordings(
    request: Request,
    store: TheStore,
    user: Caller,
    window: Paging,
    collection: str | None = None,
    name: Annotated[
        str | None, Query(pattern=NO_CONTROLS, max_length=200, description="Part of the name.")
    ] = None,
    sha256: Annotated[
        str | None,
        Query(
            pattern="^[0-9a-f]{64}$", description="Of its audio, or else of its first pitch file."
        ),
    ] = None,
) -> Any:
    """Oldest first."""
    with store.reading() as db:
        rows = recordings.visible(db, user, window, collection, name, sha256)
        latest = jobs.latest(db, user, [row.id for row in rows.items])
        return page(rows, request.url, lambda row: _with_job(row, latest.get(row.id)))


@router.get("/{recording_id}", response_model=Recording)
def get_recording(recording_id: str, store: TheStore, user: Caller) -> Response:
    with store.reading() as db:
        return as_json(show(db, user, access.recording(db, user, recording_id)))


@router.patch("/{recording_id}")
def edit_recording(
    recording_id: str, body: RecordingChanges, store: TheStore, user: Caller
) -> Recording:
    with store.writing() as db:
        recording = access.recording(
            db, user, recording_id, "owner" if body.reference else "annotator"
        )
        recording.name = body.name or recording.name
        if body.metadata:
            set_metadata(recording, body.metadata)
        if body.reference:
            recording.reference_id = analyses.chosen(db, user, recording, body.reference).id
        return show(db, user, recording)


@router.delete("/{recording_id}", status_code=204)
def delete_recording(recording_id: str, store: TheStore, user: Caller) -> None:
    """Delete it for good, with its layers, analyses, jobs and files. For owners."""
    recordings.remove(store, user, recording_id)


@router.get("/{recording_id}/audio", response_class=FileResponse)
def get_audio(recording_id: str, store: TheStore, user: Caller) -> FileResponse:
    """The file as it was uploaded."""
    with store.reading() as db:
        recording = access.recording(db, user, recording_id)
    if not (recording.audio_digest and recording.audio):
        raise Conflict("The recording has a pitch track and no audio.")
    path = store.files.blob(recording.audio_digest)
    return FileResponse(
        path, media_type="application/octet-stream", filename=recording.audio["filename"]
    )
