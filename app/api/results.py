"""The pitch track, the segments and the figure of an analysis."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel, Field

from app.api.common import Caller, Limit, TheStore, as_json, page
from app.api.segment_schemas import segment_page
from app.store import access, analyses, figures
from app.store.paging import Window
from core.catalogue import FEATURES, RESULT_KINDS, ResultKind
from core.errors import InputError
from core.figures import ImageFormat
from core.layers import PitchTrack
from core.units import LONGEST_RECORDING, Floats

router = APIRouter(prefix="/recordings/{recording_id}", tags=["Results"])

WhichAnalysis = Annotated[
    str | None,
    Query(description="An analysis's id, or `current` for your latest. By default, the reference."),
]
Seconds = Annotated[float | None, Query(ge=0, le=100 * LONGEST_RECORDING, description="Seconds.")]
MEDIA_TYPES = {"png": "image/png", "svg": "image/svg+xml"}


async def _span(start: Seconds = None, end: Seconds = None) -> tuple[float | None, float | None]:
    if end is not None and end <= (start or 0):
        raise InputError(f"`end` is {end:g}, but must be after `start`, which is {start or 0:g}.")
    return start, end


Span = Annotated[tuple[float | None, float | None], Depends(_span)]


class Pitch(BaseModel):
    hop: float = Field(description="Seconds between frames.", examples=[0.005805])
    time: list[float] = Field(description="The centre of each frame.", examples=[[0, 0.005805]])
    hz: list[float | None] = Field(description="Null where unvoiced.", examples=[[None, 220.4]])
    confidence: list[float | None] | None = Field(
        description="From 0 to 1, if the track has it.", examples=[[0, 0.93]]
    )


@router.get("/pitch", response_model=Pitch)
def get_pitch(
    recording_id: str, store: TheStore, user: Caller, span: Span, analysis: WhichAnalysis = None
) -> Response:
    """The pitch layer itself, on its own hop: neither bridged nor smoothed."""
    with store.reading() as db:
        recording = access.recording(db, user, recording_id)
        track = analyses.pitch(db, analyses.chosen(db, user, recording, analysis))
    return as_json(show_pitch(track, *span))


def show_pitch(track: PitchTrack, start: float | None, end: float | None) -> Pitch:
    time = track.time.round(9)
    kept = slice(*np.searchsorted(time, [start or 0, end or np.inf]))

    def listed(values: Floats) -> list[float | None]:
        # Pydantic writes NaN as null.
        return list(values[kept].tolist())

    confidence = None if track.confidence is None else listed(track.confidence.round(4))
    return Pitch.model_construct(
        hop=track.hop, time=time[kept].tolist(), hz=listed(track.hz), confidence=confidence
    )


def _add_listing(kind: ResultKind) -> None:
    names = [name for name in FEATURES[kind] if name]

    @router.get(
        f"/{kind}",
        name=f"list_{kind}",
        response_model=segment_page(kind),
        description="In order of time. `start` and `end` select those that overlap a span.",
    )
    def list_segments(
        request: Request,
        recording_id: str,
        store: TheStore,
        user: Caller,
        span: Span,
        analysis: WhichAnalysis = None,
        types: Annotated[
            list[str] | None,
            Query(
                alias="type",
                description=f"Any of: {', '.join(names)}.",
                include_in_schema=bool(names),
            ),
        ] = None,
        limit: Limit = Window.limit,
        after: Annotated[
            int | None, Query(ge=0, lt=2**31, description="Taken from `next`.")
        ] = None,
    ) -> Response:
        wanted = [name.strip() for value in types or () for name in value.split(",")]
        if unknown := set(wanted) - set(names):
            choices = f"Use {', '.join(names)}." if names else "They have no types."
            raise InputError(f"There are no {kind} of type {min(unknown)[:60]!r}. {choices}")
        with store.reading() as db:
            chosen = analyses.chosen(db, user, access.recording(db, user, recording_id), analysis)
            window = Window(limit, after)
            rows = analyses.segments(
                db, chosen, kind, window, types=wanted, start=span[0], end=span[1]
            )
            # Naming the analysis keeps later pages on it, even if the reference changes.
            return as_json(page(rows, request.url.include_query_params(analysis=chosen.id)))


for _kind in RESULT_KINDS:
    _add_listing(_kind)


@router.get(
    "/figure.{image_format}",
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in MEDIA_TYPES.values()}}},
)
def get_figure(
    recording_id: str,
    image_format: ImageFormat,
    store: TheStore,
    user: Caller,
    span: Span,
    analysis: WhichAnalysis = None,
) -> Response:
    """The contour, with its elements, notes, ornaments and syllables."""
    with store.reading() as db:
        recording = access.recording(db, user, recording_id)
        chosen = analyses.chosen(db, user, recording, analysis)
        image = figures.contour(store, db, recording, chosen, image_format, *span)
    return Response(image, media_type=MEDIA_TYPES[image_format])
