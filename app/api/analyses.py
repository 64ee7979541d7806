from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field, create_model
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import URL

from app.api.common import Caller, Page, Paging, Sent, Shown, TheStore, as_json, page
from app.api.jobs import Job
from app.api.layers import Layer
from app.api.results import WhichAnalysis
from app.api.segment_schemas import features_schema, segment_page
from app.api.waiting import Waiting, unfinished
from app.store import access, analyses, desks, models, tables
from app.store.database import Session
from core import summary
from core.catalogue import RESULT_KINDS
from core.errors import InputError
from core.layers import LayerKind
from core.settings import Settings

router = APIRouter(prefix="/recordings/{recording_id}", tags=["Analyses"])


class Provenance(Shown):
    """All that is needed to repeat an analysis."""

    audio_sha256: str | None
    layers: dict[LayerKind, Layer]
    supplied: list[LayerKind] = Field(description="The layers that replaced an automatic step.")
    settings: dict[str, Any]
    software: dict[str, str] = Field(examples=[{"melograph": "0.3.0", "numpy": "2.4.6"}])


if TYPE_CHECKING:
    Summary = dict[str, Any]
else:
    Summary = features_schema(summary.Summary)


class Analysis(Shown):
    id: str
    recording: str
    author: str = Field(description="Their name.")
    reference: bool = Field(description="Whether reads give this analysis by default.")
    summary: Summary
    notices: list[str] = Field(
        examples=[["The audio is silent, or its channels cancel each other."]]
    )
    provenance: Provenance
    created_at: datetime


if TYPE_CHECKING:
    FullAnalysis = Analysis
else:
    FullAnalysis = create_model(
        "FullAnalysis",
        __base__=Analysis,
        __doc__="An analysis with the first page of each of its lists.",
        **{kind: (segment_page(kind), ...) for kind in RESULT_KINDS},
    )


class NewAnalysis(Sent):
    settings: Settings | None = Field(
        None,
        description="What it leaves out takes its default. Without it, the last settings stay.",
        examples=[{"ornaments": {"longest_touch_note": 0.3}}],
    )
    layers: dict[LayerKind, str | None] = Field(
        {},
        description="Layers to use in place of the last ones. Null makes a step automatic.",
        examples=[{}],
    )
    reference: bool = Field(False, description="Make the result the reference. For owners.")


class StartedAnalysis(BaseModel):
    id: str | None = Field(description="The analysis's id, once the job has succeeded.")
    job: Job
    analysis: FullAnalysis | None


def show(recording: tables.Recording, row: tables.Analysis) -> dict[str, Any]:
    provenance = Provenance(
        audio_sha256=recording.audio_digest,
        layers={kind: Layer.model_validate(layer) for kind, layer in row.layers.items()},
        supplied=sorted(row.supplied),
        settings=row.settings,
        software=row.software,
    )
    return {
        "id": row.id,
        "recording": recording.id,
        "author": row.author.name,
        "reference": row.id == recording.reference_id,
        "summary": row.summary,
        "notices": row.notices,
        "provenance": provenance,
        "created_at": row.created_at,
    }


def show_in_full(
    request: Request, db: Session, recording: tables.Recording, row: tables.Analysis
) -> FullAnalysis:
    address = f"{request.base_url}v1/recordings/{recording.id}"
    pages = {
        kind: page(rows, URL(f"{address}/{kind}?analysis={row.id}"))
        for kind, rows in analyses.first_pages(db, row).items()
    }
    return FullAnalysis.model_validate(show(recording, row) | pages)


def outcome(request: Request, db: Session, user: tables.User, job_id: str) -> StartedAnalysis:
    job = access.job(db, user, job_id)
    if not (job.result and job.recording_id and "analysis" in job.result):
        return StartedAnalysis(id=None, job=Job.model_validate(job), analysis=None)
    recording = access.recording(db, user, job.recording_id)
    row = analyses.chosen(db, user, recording, job.result["analysis"])
    analysis = show_in_full(request, db, recording, row)
    return StartedAnalysis(id=row.id, job=Job.model_validate(job), analysis=analysis)


def layer_of_kind(
    db: Session,
    user: tables.User,
    recording: tables.Recording,
    kind: LayerKind,
    layer_id: str | None,
) -> tables.Layer | None:
    layer = access.layer(db, user, recording, layer_id) if layer_id else None
    if layer and layer.kind != kind:
        raise InputError(f"Layer {layer_id} holds {layer.kind}, not {kind}.")
    return layer


@router.get("/analysis", response_model=FullAnalysis)
def get_analysis(
    request: Request,
    recording_id: str,
    store: TheStore,
    user: Caller,
    analysis: WhichAnalysis = None,
) -> Response:
    with store.reading() as db:
        recording = access.recording(db, user, recording_id)
        chosen = analyses.chosen(db, user, recording, analysis)
        return as_json(show_in_full(request, db, recording, chosen))


@router.get("/analyses", response_model=Page[Analysis])
def list_analyses(
    request: Request, recording_id: str, store: TheStore, user: Caller, window: Paging
) -> Any:
    with store.reading() as db:
        recording = access.recording(db, user, recording_id)
        rows = analyses.of_recording(db, user, recording, window)
        return page(rows, request.url, lambda row: show(recording, row))


@router.post("/analyses", status_code=201, responses=unfinished(StartedAnalysis))
async def analyse_again(
    request: Request,
    recording_id: str,
    store: TheStore,
    user: Caller,
    waiter: Waiting,
    body: NewAnalysis | None = None,
) -> StartedAnalysis:
    """Analyse with other settings or layers. The result becomes your current analysis."""
    asked = body or NewAnalysis()

    def submit() -> tables.Job:
        with store.writing() as db:
            recording = access.recording(
                db, user, recording_id, "owner" if asked.reference else "annotator"
            )
            choice = desks.choice_of(db, user, recording).using(
                {
                    kind: layer_of_kind(db, user, recording, kind, id_)
                    for kind, id_ in asked.layers.items()
                }
            )
            if asked.settings:
                models.check_choice(db, user, asked.settings)
                choice = replace(choice, settings=asked.settings)
            return desks.submit(db, user, recording, choice, as_reference=asked.reference)

    def read() -> StartedAnalysis:
        with store.reading() as db:
            return outcome(request, db, user, job.id)

    job = await run_in_threadpool(submit)
    await waiter.start(job)
    return await run_in_threadpool(read)
