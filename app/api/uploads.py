from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Form, Header, Request, UploadFile
from pydantic import BaseModel, Field, Json
from starlette.concurrency import run_in_threadpool

from app.api import analyses, recordings
from app.api.analyses import FullAnalysis
from app.api.common import Caller, Name, Sent, TheStore
from app.api.corrections import Following
from app.api.jobs import Job
from app.api.layers import Layer
from app.api.recordings import Metadata, Recording
from app.api.waiting import Waiting, unfinished
from app.store import access, layer_uploads, tables, uploads
from app.store.arrivals import Annotations, NamedFile
from app.store.uploads import Upload
from core.errors import InputError
from core.formats import ReadOptions
from core.layers import LAYER_KINDS, LayerKind
from core.settings import Settings

router = APIRouter(tags=["Recordings"])


class LayerFiles(Sent):
    pitch: UploadFile | None = Field(None, description="A pitch track, in place of tracking.")
    elements: UploadFile | None = Field(None, description="In place of the automatic elements.")
    notes: UploadFile | None = Field(None, description="In place of the automatic notes.")
    ornaments: UploadFile | None = Field(None, description="In place of the automatic ornaments.")
    detections: UploadFile | None = Field(None, description="In place of the automatic detections.")
    syllables: UploadFile | None = Field(None, description="Further columns or tiers are kept.")
    phonemes: UploadFile | None = Field(None, description="Syllables are trimmed to their vowels.")
    phrases: UploadFile | None = None
    exclusions: UploadFile | None = Field(None, description="Passages that count in nothing.")
    labels: UploadFile | None = Field(None, description="Any other segments.")
    reading: Json[dict[LayerKind, ReadOptions]] | None = Field(
        None,
        description="JSON: how to read files that are ambiguous.",
        examples=['{"syllables": {"tier": 2}}'],
    )

    def files(self) -> dict[LayerKind, NamedFile]:
        files = {kind: named(getattr(self, kind)) for kind in LAYER_KINDS}
        return {kind: file for kind, file in files.items() if file}


class SignedFiles(LayerFiles):
    annotator: Name | None = Field(
        None, description="Whose work the layers are, if not yours. For owners."
    )
    batch: bool = Field(False, description="Let interactive work go first.")

    def annotations(self) -> Annotations:
        return Annotations(self.files(), self.reading or {}, self.annotator, self.batch)


class NewLayers(SignedFiles, Following):
    pass


class AddedLayers(BaseModel):
    layers: list[Layer]
    added: int = Field(description="How many of them are new.")
    job: Job | None = Field(description="Null if the annotator had sent every file before.")
    analysis: FullAnalysis | None = Field(description="Present once the job has succeeded.")


class NewRecording(SignedFiles):
    audio: UploadFile | None = Field(None, description="An audio or video file.")
    name: Name | None = Field(None, description="By default, the file's name.")
    collection: str | None = Field(None, description="Its id. By default, your personal one.")
    metadata: Json[Metadata] | None = Field(
        None, description="A JSON object.", examples=['{"singer": "S01"}']
    )
    settings: Json[Settings] | None = Field(
        None, description="JSON.", examples=['{"pitch": {"min_hz": 100}}']
    )


class UploadedRecording(Recording):
    analysis: FullAnalysis | None = Field(description="Present once the job has succeeded.")


def named(file: UploadFile | None) -> NamedFile | None:
    # A browser sends an empty part without a name for a file that was not chosen.
    return NamedFile(file.filename, file.file) if file and (file.filename or file.size) else None


async def refuse_repeats(request: Request) -> None:
    for field, count in Counter(key for key, _ in (await request.form()).multi_items()).items():
        if count > 1:
            raise InputError(f"`{field}` was sent {count} times. Send one call for each recording.")


@router.post("/recordings", status_code=201, responses=unfinished(UploadedRecording))
async def upload_recording(
    request: Request,
    form: Annotated[NewRecording, Form(media_type="multipart/form-data")],
    store: TheStore,
    user: Caller,
    waiter: Waiting,
    idempotency_key: Annotated[
        str | None,
        Header(pattern="^[ -~]{1,200}$", description="A repeat with the same key stores nothing."),
    ] = None,
) -> UploadedRecording:
    """Store a recording and analyse it. It needs `audio`, `pitch`, or both."""
    await refuse_repeats(request)
    upload = Upload(
        audio=named(form.audio),
        annotations=form.annotations(),
        collection_id=form.collection,
        name=form.name,
        metadata=form.metadata or {},
        settings=form.settings or Settings(),
        key=idempotency_key,
    )

    def read() -> UploadedRecording:
        with store.reading() as db:
            ended = analyses.outcome(request, db, user, job.id)
            recording = recordings.show(
                db, user, access.recording(db, user, job.recording_id or "")
            )
            return UploadedRecording(
                **dict(recording) | {"job": ended.job}, analysis=ended.analysis
            )

    job = await run_in_threadpool(uploads.receive, store, user, upload)
    await waiter.start(job)
    return await run_in_threadpool(read)


@router.post(
    "/recordings/{recording_id}/layers",
    status_code=201,
    responses=unfinished(AddedLayers),
    tags=["Layers"],
)
async def upload_layers(
    request: Request,
    recording_id: str,
    form: Annotated[NewLayers, Form(media_type="multipart/form-data")],
    store: TheStore,
    user: Caller,
    waiter: Waiting,
) -> AddedLayers:
    """Add layers to a recording, and analyse it with them.

    Sending your latest file of a kind again adds nothing. With `batch`, nor does an earlier one.
    """
    await refuse_repeats(request)

    def read() -> AddedLayers:
        with store.reading() as db:
            shown = [Layer.model_validate(access.find(db, tables.Layer, one)) for one in ids]
            ended = analyses.outcome(request, db, user, job.id) if job else None
            return AddedLayers(
                layers=shown,
                added=added,
                job=ended and ended.job,
                analysis=ended and ended.analysis,
            )

    ids, added, job = await run_in_threadpool(
        layer_uploads.add_layers, store, user, recording_id, form.annotations(), form.reference
    )
    if job:
        await waiter.start(job)
    else:
        waiter.response.status_code = 200
    return await run_in_threadpool(read)
