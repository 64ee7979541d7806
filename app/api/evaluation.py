from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from app.api.common import Caller, Name, Shown, TheStore
from app.api.results import WhichAnalysis
from app.api.segment_schemas import features_schema
from app.store import access, analyses, layers, tables
from core.errors import InputError
from core.evaluation import frames, segments
from core.evaluation import layers as scoring
from core.layers import TYPES, Content, PitchTrack, Segment

router = APIRouter(tags=["Layers"])

if TYPE_CHECKING:
    from core.evaluation.frames import FrameScores
    from core.evaluation.layers import PitchScores
    from core.evaluation.segments import SegmentScores
else:
    FrameScores = features_schema(frames.FrameScores)
    SegmentScores = features_schema(segments.SegmentScores)
    PitchScores = features_schema(scoring.PitchScores)

LayerId = Annotated[str, Query(description="A layer's id.")]
Only = Annotated[Name | None, Query(description="Keep only its segments of this type or label.")]


class Agreement(Shown):
    frames: FrameScores
    segments: SegmentScores


class Evaluation(Shown):
    """A part is null where it does not apply, and a score where it has no cases."""

    pitch: PitchScores | None
    frames: FrameScores | None = Field(description="Over voiced frames, whatever the types.")
    segments: SegmentScores | None
    types: dict[str, Agreement] | None = Field(description="The same for each type.")
    frame_accuracy: float | None = Field(
        description="For elements, over the time that the reference labels."
    )
    confusion: dict[str, dict[str, int]] | None = Field(
        description="For elements: frames by the reference's type, and then by the estimate's."
    )


def _content(layer: tables.Layer, only: str | None) -> Content:
    content = layers.content_of(layer)
    if only is None:
        return content
    if isinstance(content, PitchTrack):
        raise InputError("A pitch track has no types.")
    if layer.kind in TYPES and only not in TYPES[layer.kind]:
        raise InputError(
            f"There are no {layer.kind} of type {only!r}. Use {', '.join(TYPES[layer.kind])}."
        )
    return [Segment(s.start, s.end) for s in content if only in (s.type, s.label)]


@router.get("/recordings/{recording_id}/evaluation")
def evaluate_layers(
    recording_id: str,
    reference: LayerId,
    estimate: LayerId,
    store: TheStore,
    user: Caller,
    reference_type: Only = None,
    estimate_type: Only = None,
    analysis: WhichAnalysis = None,
) -> Evaluation:
    """Score any layer against any other. The analysis gives the voicing and the exclusions."""
    with store.reading() as db:
        recording = access.recording(db, user, recording_id)
        marked = _content(access.layer(db, user, recording, reference), reference_type)
        found = _content(access.layer(db, user, recording, estimate), estimate_type)
        chosen = analyses.chosen(db, user, recording, analysis)
        pitch, exclusions = analyses.pitch(db, chosen), analyses.supplied(chosen, "exclusions")
    return Evaluation.model_validate(asdict(scoring.evaluate(marked, found, pitch, exclusions)))
