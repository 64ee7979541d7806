"""Sonic Visualiser's layers (.svl), and its and Tony's sessions (.sv, .ton)."""

from dataclasses import dataclass, field

import numpy as np

from core.errors import InputError
from core.formats import xml
from core.formats.frames import checked_track
from core.formats.reading import Reading, Source
from core.formats.segments import label_of
from core.formats.tiers import Tier, choose_among, read_tiers
from core.formats.writing import Annotated
from core.layers import Segment, SegmentKind
from core.units import PITCH_RANGE, to_hz

Fields = dict[str, str]


@dataclass
class Dataset:
    frames: list[float] = field(default_factory=list)
    values: list[float] = field(default_factory=list)
    durations: list[float] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Model:
    name: str
    fields: Fields
    points: Dataset

    @property
    def holds_notes(self) -> bool:
        return "note" in self.fields.get("subtype", "note") and self.has_durations

    @property
    def has_durations(self) -> bool:
        return self.fields.get("dimensions") == "3"

    def number(self, name: str, default: float | None = None) -> float:
        text = self.fields.get(name, "")
        if value := default or (text.replace(".", "", 1).isdecimal() and float(text)):
            return value
        raise InputError(f"Its layer {self.name!r} has no `{name}`. Give the `sample_rate`.")


def recognises(source: Source) -> bool:
    return source.head.startswith(b"<") and (
        b"<sv>" in source.head or b"sonic-visualiser" in source.head
    )


def read(source: Source) -> Reading:
    models = _models(source.data)
    if source.kind == "pitch":
        return _read_pitch(models, source)
    return _read_segments(models, source.kind, source)


def _models(data: bytes) -> list[Model]:
    """Those that have points. Layers of Tony's candidates name models that are not there."""
    models: list[Fields] = []
    datasets: dict[str, Dataset] = {}
    names: dict[str, str] = {}
    current = Dataset()

    def start(tag: str, fields: Fields) -> None:
        nonlocal current
        if tag == "point":
            current.frames.append(float(fields["frame"]))
            current.values.append(float(fields.get("value", 0)))
            if "duration" in fields:
                current.durations.append(float(fields["duration"]))
                current.labels.append(fields.get("label", ""))
        elif tag == "dataset":
            current = datasets[fields["id"]] = Dataset()
        elif tag == "model" and "dataset" in fields:
            models.append(fields)
        elif tag == "layer" and (name := fields.get("presentationName") or fields.get("name")):
            names.setdefault(fields.get("model", ""), name)

    xml.parse(data, start)
    return [
        Model(names.get(fields.get("id", "")) or fields.get("name", ""), fields, points)
        for fields in models
        if (points := datasets.get(fields["dataset"])) and points.frames
    ]


def _read_pitch(models: list[Model], source: Source) -> Reading:
    options = source.options
    curves = [model for model in models if model.fields.get("dimensions") == "2"]
    tracks = [model for model in curves if model.fields.get("units", "").lower() == "hz"]
    if options.pitch_unit:
        tracks = curves
    elif curves and not tracks:
        raise InputError("None of its curves is in Hz. Set `pitch_unit` if one is a pitch track.")
    model = tracks[choose_among([m.name for m in tracks], options.tier, "pitch track")]
    rate, values = model.number("sampleRate", options.sample_rate), np.array(model.points.values)
    hz = (
        np.where(values > 0, to_hz(values.clip(0, 200)), 0)
        if options.pitch_unit == "midi"
        else values
    )
    hop = model.number("resolution") / rate if model.fields.get("resolution", "0") != "0" else None
    reading = checked_track(np.array(model.points.frames) / rate, hz, hop)
    return Reading(reading.content, {"tier": model.name}, reading.notices)


def _read_segments(models: list[Model], kind: SegmentKind, source: Source) -> Reading:
    spans = [
        m for m in models if m.has_durations and len(m.points.durations) == len(m.points.frames)
    ]
    if not spans:
        instants = any(model.fields.get("dimensions") == "1" for model in models)
        found = "only instants, which have no duration" if instants else "neither"
        raise InputError(f"Segments need a layer of notes or regions, and it has {found}.")
    if source.options.tier is None:
        spans = [model for model in spans if model.holds_notes == (kind == "notes")] or spans
    return read_tiers([Tier(m.name, _segments(m, source)) for m in spans], kind, source.options)


def _segments(model: Model, source: Source) -> list[Segment]:
    rate, points = model.number("sampleRate", source.options.sample_rate), model.points
    # Notes that were imported from MIDI have its numbers, and no unit.
    values = np.array(points.values)
    unit = source.options.pitch_unit or model.fields.get("units", "").lower()
    in_hz = unit == "hz" or (not unit and values.max(initial=0) > 127)
    pitches = np.where(values > 0, values if in_hz else to_hz(values.clip(0, 200)), 0).tolist()
    return [
        Segment(
            frame / rate,
            (frame + duration) / rate,
            label=label.strip() or None,
            hz=hz if model.holds_notes and PITCH_RANGE[0] <= hz <= PITCH_RANGE[1] else None,
        )
        for frame, duration, label, hz in zip(
            points.frames, points.durations, points.labels, pitches, strict=True
        )
    ]


def write(recording: Annotated, kind: str) -> bytes:
    rate, pitch = recording.sample_rate, recording.pitch
    if kind == "pitch":
        layer = "timevalues"
        details = f'dimensions="2" units="Hz" resolution="{round(pitch.hop * rate)}"'
        frames = np.rint(pitch.voiced_times * rate).astype(np.int64).tolist()
        points = [
            f'frame="{frame}" value="{hz!r}" label=""'
            for frame, hz in zip(frames, pitch.hz[pitch.hz > 0].tolist(), strict=True)
        ]
    else:
        layer, subtype = (
            ("flexinotes", '"flexinote" units="Hz"') if kind == "notes" else ("regions", '"region"')
        )
        details = f'dimensions="3" resolution="1" subtype={subtype}'
        points = [
            f'frame="{round(s.start * rate)}" '
            f'duration="{round(s.end * rate) - round(s.start * rate)}" '
            f'value="{s.hz or 0}" level="0.8" '
            f"label={xml.attribute((s.label or '') if kind == 'notes' else label_of(s, kind))}"
            for s in recording.of_kind(kind)
        ]
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE sonic-visualiser>\n<sv>\n  <data>',
        f'    <model id="1" name="{kind}" sampleRate="{rate}" start="0" '
        f'end="{round(recording.end * rate)}" type="sparse" {details} dataset="0"/>',
        f'    <dataset id="0" dimensions="{2 if kind == "pitch" else 3}">',
        *(f"      <point {point}/>" for point in points),
        "    </dataset>\n  </data>\n  <display>",
        f'    <layer id="2" type="{layer}" name="{kind}" model="1"/>\n  </display>\n</sv>\n',
    ]
    return "\n".join(lines).encode()
