from collections.abc import Callable
from typing import Self

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field, model_validator
from starlette.concurrency import run_in_threadpool

from app.api import analyses
from app.api.analyses import Analysis, FullAnalysis
from app.api.common import Caller, Sent, TheStore
from app.api.jobs import Job
from app.api.layers import Layer
from app.api.results import WhichAnalysis
from app.api.waiting import Waiter, Waiting, unfinished
from app.store import access, corrections, desks, layers, tables
from app.store.analyses import chosen, default
from app.store.corrections import Editor
from core.corrections import Edit, corrected
from core.corrections.pitch import Retrack, Stretch
from core.corrections.segments import Add, Text
from core.errors import InputError
from core.layers import LayerKind, SegmentKind

router = APIRouter(prefix="/recordings/{recording_id}", tags=["Corrections"])

MOST_EDITS = 200


class Following(Sent):
    reference: bool | None = Field(
        None,
        description="Whether the new analysis becomes the reference. For owners. By default it "
        "does if the reference is your own current analysis.",
    )


class Correction(Following):
    layer: str | None = Field(None, description="The version that the edits are based on.")
    kind: SegmentKind | None = Field(None, description="In place of `layer`: begin an empty one.")
    edits: list[Edit] = Field(
        min_length=1,
        max_length=MOST_EDITS,
        examples=[[{"op": "shift_octave", "start": 3.2, "end": 3.5, "octaves": -1}]],
    )

    @model_validator(mode="after")
    def _has_one_base(self) -> Self:
        if (self.layer is None) == (self.kind is None):
            raise ValueError("Give `layer`, or else the `kind` of a new one")
        return self


class Exclusion(Following, Stretch):
    label: Text | None = Field(None, examples=["cough"])


class Switch(Following):
    layer: str | None = Field(description="Null makes the step automatic.")
    replaces: str | None = Field(
        description="The layer in use. If it is another by now, you get 409."
    )


class Desk(BaseModel):
    layers: dict[LayerKind, Layer] = Field(description="What you use in place of automatic steps.")
    analysis: Analysis | None = Field(description="Your current one, which may not have them yet.")
    job: Job | None = Field(description="The last that you asked for.")


class Corrected(BaseModel):
    layer: Layer | None = Field(description="The new version. For `retrack`, once it is tracked.")
    job: Job
    analysis: FullAnalysis | None = Field(description="Present once the job has succeeded.")


Change = Callable[[Editor], tuple[tables.Layer | None, tables.Job]]


async def _make(
    request: Request,
    waiter: Waiter,
    user: tables.User,
    recording_id: str,
    reference: bool | None,
    change: Change,
) -> Corrected:
    store = waiter.store

    def submit() -> tuple[str | None, tables.Job]:
        with store.writing() as db:
            layer, job = change(
                corrections.editor(db, user, recording_id, reference, waiter.wait > 0)
            )
            return layer.id if layer else None, job

    def tracked() -> tables.Document:
        with store.reading() as db:
            return access.job(db, user, job.id).result or {}

    def read() -> Corrected:
        with store.reading() as db:
            ended = analyses.outcome(request, db, user, job_id)
            layer = Layer.model_validate(db.get_one(tables.Layer, layer_id)) if layer_id else None
            return Corrected(layer=layer, job=ended.job, analysis=ended.analysis)

    layer_id, job = await run_in_threadpool(submit)
    job_id = job.id
    await waiter.start(job)
    if job.kind == "correction" and (result := await run_in_threadpool(tracked)):
        layer_id, job_id = result["layer"], result["job"]
        await waiter.follow(job_id)
    return await run_in_threadpool(read)


@router.post("/corrections", status_code=201, responses=unfinished(Corrected))
async def correct(
    request: Request, recording_id: str, body: Correction, user: Caller, waiter: Waiting
) -> Corrected:
    """Make a new version of a layer, and analyse with it. An outdated `layer` gets 409."""

    def change(editor: Editor) -> tuple[tables.Layer | None, tables.Job]:
        if body.kind:
            content, notices = corrected([], body.kind, body.edits)
            return editor.save(body.kind, None, content, body.edits, notices)
        base = access.layer(editor.db, user, editor.recording, str(body.layer))
        if base.kind == "pitch" and any(isinstance(edit, Retrack) for edit in body.edits):
            if editor.recording.audio_digest is None:
                raise InputError("The recording has no audio to track.")
            return None, editor.defer(base, body.edits)
        editor.check_current(base.kind, base)
        content, notices = corrected(layers.draft_of(base), base.kind, body.edits)
        return editor.save(base.kind, base, content, body.edits, notices)

    return await _make(request, waiter, user, recording_id, body.reference, change)


@router.post("/exclusions", status_code=201, responses=unfinished(Corrected))
async def exclude(
    request: Request, recording_id: str, body: Exclusion, user: Caller, waiter: Waiting
) -> Corrected:
    """Leave a passage out of every result. It is added to your layer of exclusions."""

    def change(editor: Editor) -> tuple[tables.Layer, tables.Job]:
        base = editor.choice.layers.get("exclusions")
        edits = [Add(op="add", start=body.start, end=body.end, label=body.label)]
        content, notices = corrected(layers.content_of(base) if base else [], "exclusions", edits)
        return editor.save("exclusions", base, content, edits, notices)

    return await _make(request, waiter, user, recording_id, body.reference, change)


@router.post("/layers/{layer_id}/restore", status_code=201, responses=unfinished(Corrected))
async def restore_layer(
    request: Request,
    recording_id: str,
    layer_id: str,
    user: Caller,
    waiter: Waiting,
    body: Following | None = None,
) -> Corrected:
    """Make a new version that equals this one, and analyse with it."""

    def change(editor: Editor) -> tuple[tables.Layer, tables.Job]:
        return editor.restore(access.layer(editor.db, user, editor.recording, layer_id))

    return await _make(
        request, waiter, user, recording_id, body.reference if body else None, change
    )


@router.get("/desk")
def get_desk(
    recording_id: str, store: TheStore, user: Caller, analysis: WhichAnalysis = None
) -> Desk:
    """What you are working with. With `analysis`, what that one used."""
    with store.reading() as db:
        recording = access.recording(db, user, recording_id)
        if analysis:
            shown: tables.Analysis | None = chosen(db, user, recording, analysis)
            in_use, job = shown.supplied if shown else {}, None
        else:
            shown = default(db, user, recording, own_first=True)
            in_use = dict(desks.choice_of(db, user, recording).layers)
            job = desks.last_job(db, user, recording)
        return Desk(
            layers={kind: Layer.model_validate(layer) for kind, layer in in_use.items()},
            analysis=Analysis(**analyses.show(recording, shown)) if shown else None,
            job=Job.model_validate(job) if job else None,
        )


@router.put("/desk/{kind}", status_code=201, responses=unfinished(Corrected))
async def switch_layer(
    request: Request,
    recording_id: str,
    kind: LayerKind,
    body: Switch,
    user: Caller,
    waiter: Waiting,
) -> Corrected:
    """Work with another layer, such as the version before. This is how to undo and redo."""

    def change(editor: Editor) -> tuple[tables.Layer | None, tables.Job]:
        layer = analyses.layer_of_kind(editor.db, user, editor.recording, kind, body.layer)
        return layer, editor.switch(kind, layer, body.replaces)

    return await _make(request, waiter, user, recording_id, body.reference, change)
