from collections import Counter
from datetime import datetime
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

from fastapi import APIRouter, Body, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import Field, TypeAdapter, create_model
from starlette.concurrency import run_in_threadpool

from app.api.common import Caller, Name, Page, Paging, Sent, Shown, TheStore, download, page
from app.api.exports import A_FILE
from app.api.jobs import Job
from app.api.results import MEDIA_TYPES
from app.api.waiting import Waiting, unfinished
from app.store import access, figures, studies, tables
from app.store.database import Session
from app.store.selection import Selection
from core.figures import ImageFormat
from core.formats.tidy import TABLE_WRITERS, TableFormat, records_as_table
from core.stats import requests

router = APIRouter(prefix="/studies", tags=["Studies"])

REPORT_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'"
)


class OfCollection(Sent, Selection):
    collection: str = Field(description="Its id.")
    name: Name | None = None


if TYPE_CHECKING:
    NewStudy = OfCollection
else:
    NewStudy = Annotated[
        reduce(
            or_,
            [
                create_model(f"New{kind.__name__}", __base__=(kind, OfCollection))
                for kind in get_args(requests.Request)
            ],
        ),
        Body(discriminator="kind"),
    ]


class Input(Shown):
    name: str
    recording: str | None
    analysis: str | None
    annotator: str | None
    state: Literal["current", "superseded", "deleted"] = Field(
        description="It is superseded once its recording has another analysis in its place, or "
        "other metadata."
    )


class Study(Shown):
    id: str
    collection: str = Field(validation_alias="collection_id")
    name: str
    kind: str
    request: dict[str, Any]
    selection: dict[str, Any]
    job: Job
    created_at: datetime


class FullStudy(Study):
    result: dict[str, Any] | None = Field(
        description="Present once the job has succeeded. Its `tables` and `figures` name what "
        "can be fetched.",
        examples=[
            {"findings": [{"feature": "elements.modulating.rate_hz", "p": 0.002, "q": 0.01}]}
        ],
    )
    outdated: bool = Field(description="Whether an input has been superseded or deleted since.")
    inputs: list[Input]


def show(db: Session, row: tables.Study) -> Study:
    fields = {
        name: getattr(row, name)
        for name in ("id", "collection_id", "name", "kind", "request", "selection", "created_at")
    }
    return Study(**fields, job=Job.model_validate(db.get_one(tables.Job, row.job_id)))


def show_in_full(db: Session, row: tables.Study) -> FullStudy:
    inputs = [Input(**one) for one in studies.inputs(db, row)]
    outdated = any(one.state != "current" for one in inputs)
    return FullStudy(**dict(show(db, row)), result=row.result, outdated=outdated, inputs=inputs)


@router.post("", status_code=201, responses=unfinished(FullStudy))
async def start_study(body: NewStudy, store: TheStore, user: Caller, waiter: Waiting) -> FullStudy:
    """Run statistics over a collection's analyses, which the study pins."""
    selection = Selection(**body.model_dump(include=set(Selection.model_fields)))
    asked: requests.Request = TypeAdapter(requests.Request).validate_python(
        body.model_dump(exclude=set(OfCollection.model_fields))
    )

    def submit() -> tuple[tables.Study, tables.Job]:
        with store.writing() as db:
            collection = access.collection(db, user, body.collection, "annotator")
            return studies.submit(db, user, collection, body.name, asked, selection)

    study, job = await run_in_threadpool(submit)
    await waiter.start(job)
    return await run_in_threadpool(get_study, study.id, store, user)


@router.get("", response_model=Page[Study])
def list_studies(
    request: Request, store: TheStore, user: Caller, window: Paging, collection: str | None = None
) -> Any:
    with store.reading() as db:
        return page(
            studies.visible(db, user, window, collection), request.url, lambda row: show(db, row)
        )


@router.get("/{study_id}")
def get_study(study_id: str, store: TheStore, user: Caller) -> FullStudy:
    with store.reading() as db:
        return show_in_full(db, studies.find(db, user, study_id))


@router.delete("/{study_id}", status_code=204)
def delete_study(study_id: str, store: TheStore, user: Caller) -> None:
    with store.writing() as db:
        studies.remove(db, studies.find(db, user, study_id, to_change=True))
    store.files.remove_cache(study_id)


@router.get("/{study_id}/tables/{part}.{file_format}", response_class=Response, responses=A_FILE)
def get_study_table(
    study_id: str, part: str, file_format: TableFormat, store: TheStore, user: Caller
) -> Response:
    with store.reading() as db:
        study = studies.find(db, user, study_id)
        records = studies.part(study, "tables", part)[part]
    writer = TABLE_WRITERS[file_format]
    content = b"".join(writer.write(*records_as_table(records)))
    return Response(content, 200, download(f"{study.name}_{part}.{file_format}"), writer.media_type)


@router.get("/{study_id}/figures/{part}.{image_format}", response_class=Response, responses=A_FILE)
def get_study_figure(
    study_id: str, part: str, image_format: ImageFormat, store: TheStore, user: Caller
) -> Response:
    with store.reading() as db:
        image = figures.of_study(store, studies.find(db, user, study_id), part, image_format)
    return Response(image, media_type=MEDIA_TYPES[image_format])


@router.get("/{study_id}/report", response_class=HTMLResponse)
def get_study_report(
    request: Request, study_id: str, store: TheStore, user: Caller
) -> HTMLResponse:
    """One page with its figures inside, which can be saved and sent on."""
    from core.stats.report import report

    with store.reading() as db:
        study = studies.find(db, user, study_id)
        parts = studies.part(study, "tables"), studies.part(study, "plots")
        full = show_in_full(db, study)
    images = {name: figures.of_study(store, study, name, "svg") for name in parts[1]}
    states = Counter(one.state for one in full.inputs if one.state != "current")
    limits = ", ".join(f"{key} = {value}" for key, value in study.selection.items() if value)
    about = {
        "name": study.name,
        "kind": study.kind,
        "result": full.result,
        "inputs": len(full.inputs),
        "created": f"{study.created_at:%Y-%m-%d}",
        "address": str(request.base_url),
        "changes": [
            f"{count} of its inputs have been {state} since." for state, count in states.items()
        ],
        "selection": f" The collection was limited by {limits}." if limits else "",
    }
    return HTMLResponse(
        report(about, *parts, images), headers={"Content-Security-Policy": REPORT_POLICY}
    )
