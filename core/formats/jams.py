"""JAMS. Its own library loads pandas, and refuses the namespaces that it has retired."""

from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError, field_validator
from pydantic_core import to_json

from core import __version__
from core.errors import InputError, explain
from core.formats.frames import checked_track
from core.formats.reading import Reading, Source
from core.formats.segments import label_of
from core.formats.tiers import Tier, choose_among, read_tiers
from core.formats.writing import Annotated
from core.layers import Segment
from core.units import Floats, to_hz

PITCHED = ("pitch_contour", "pitch_hz", "pitch_midi", "note_hz", "note_midi")
COLUMNS = ("time", "duration", "value")


class Observations(BaseModel):
    time: list[float]
    duration: list[float]
    value: list[Any]


class Annotation(BaseModel):
    namespace: str
    data: Observations
    sandbox: dict[str, Any] | None = None

    @field_validator("data", mode="before")
    @classmethod
    def _as_columns(cls, data: Any) -> Any:
        if isinstance(data, list) and all(isinstance(row, dict) for row in data):
            return {column: [row.get(column) for row in data] for column in COLUMNS}
        return data

    @property
    def name(self) -> str:
        return str((self.sandbox or {}).get("name") or self.namespace)

    @property
    def is_contour(self) -> bool:
        """`pitch_hz` holds notes in some files."""
        is_dense = self.namespace == "pitch_contour" or np.median(self.data.duration) < 0.025
        return self.namespace.startswith("pitch_") and self.namespace in PITCHED and bool(is_dense)

    def hz(self) -> Floats:
        values = self.data.value
        try:
            if self.namespace == "pitch_contour":
                values = [v["frequency"] if v.get("voiced", True) else 0 for v in values]
            numbers = np.array(values, np.float64).reshape(len(values))
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
            raise InputError(f"Its {self.namespace} has a value that is not a pitch.") from error
        is_midi = self.namespace.endswith("midi")
        return np.where(numbers > 0, to_hz(numbers.clip(0, 200)) if is_midi else numbers, np.nan)


class Document(BaseModel):
    annotations: list[Annotation]


def recognises(source: Source) -> bool:
    return source.head.startswith(b"{")


def read(source: Source) -> Reading:
    try:
        document = Document.model_validate_json(source.text)
    except ValidationError as error:
        raise InputError(
            "It is not valid JAMS. {}: {}".format(*explain(error.errors()[0])).replace(". : ", ". ")
        ) from error
    found = [annotation for annotation in document.annotations if annotation.data.time]
    if any(len({len(column) for column in vars(one.data).values()}) > 1 for one in found):
        raise InputError("The columns of one of its annotations differ in length.")
    if source.kind == "pitch":
        tracks = [annotation for annotation in found if annotation.is_contour]
        names = [track.name for track in tracks]
        chosen = tracks[choose_among(names, source.options.tier, "pitch contour")]
        reading = checked_track(np.array(chosen.data.time), chosen.hz())
        return Reading(reading.content, {"tier": chosen.name}, reading.notices)
    spans = [one for one in found if not one.is_contour and any(one.data.duration)]
    if source.kind == "notes" and any(one.namespace in PITCHED for one in spans):
        spans = [one for one in spans if one.namespace in PITCHED or one.name.startswith("notes")]
    if not spans:
        raise InputError("It holds no annotation whose observations have durations.")
    return read_tiers(
        [Tier(one.name, _segments(one)) for one in spans], source.kind, source.options
    )


def _segments(annotation: Annotation) -> list[Segment]:
    data, is_pitched = annotation.data, annotation.namespace in PITCHED
    values = annotation.hz().tolist() if is_pitched else data.value
    return [
        Segment(time, time + duration, hz=value if 0 < value < np.inf else None)
        if is_pitched
        else Segment(time, time + duration, label=None if value is None else str(value).strip())
        for time, duration, value in zip(data.time, data.duration, values, strict=True)
    ]


def write(recording: Annotated) -> bytes:
    pitch = recording.pitch
    contour = {
        "time": pitch.time.round(9).tolist(),
        "duration": [0.0] * len(pitch.hz),
        "value": [
            {"index": 0, "frequency": hz, "voiced": hz > 0}
            for hz in np.nan_to_num(pitch.hz).tolist()
        ],
        "confidence": [None] * len(pitch.hz)
        if pitch.confidence is None
        else pitch.confidence.tolist(),
    }
    annotations = [_annotation("pitch", "pitch_contour", contour)]
    for kind, segments in recording.segments.items():
        is_notes = kind == "notes"
        rows = [_row(s, (s.hz or 0.0) if is_notes else label_of(s, kind)) for s in segments]
        annotations.append(_annotation(kind, "note_hz" if is_notes else "segment_open", rows))
        extras = [
            {**s.attributes, **({"label": s.label} if is_notes and s.label else {})}
            for s in segments
        ]
        for name in dict.fromkeys(name for extra in extras for name in extra):
            rows = [
                _row(s, extra[name])
                for s, extra in zip(segments, extras, strict=True)
                if name in extra
            ]
            annotations.append(_annotation(f"{kind}: {name}", "segment_open", rows))
    about = {"title": recording.name, "duration": recording.end, "jams_version": "0.3.4"}
    return to_json(
        {"file_metadata": about, "annotations": annotations, "sandbox": {}}, inf_nan_mode="null"
    )


def _row(segment: Segment, value: object) -> dict[str, object]:
    return {
        "time": segment.start,
        "duration": segment.duration,
        "value": value,
        "confidence": segment.confidence,
    }


def _annotation(name: str, namespace: str, data: object) -> dict[str, object]:
    about = {"annotation_tools": f"Melograph {__version__}"}
    return {
        "namespace": namespace,
        "data": data,
        "annotation_metadata": about,
        "sandbox": {"name": name},
        "time": 0,
    }
