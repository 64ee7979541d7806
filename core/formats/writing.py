"""What every writer is given, and the layout that formats with tiers share."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from core.errors import InputError
from core.formats.segments import label_of
from core.layers import PitchTrack, Segment, Segments


@dataclass(frozen=True)
class Annotated:
    """A recording's pitch, and its segments by kind."""

    name: str
    duration: float
    pitch: PitchTrack
    segments: Mapping[str, Segments]
    sample_rate: int = 44_100
    """Of its audio, for formats that count in samples."""

    @property
    def end(self) -> float:
        ends = (segment.end for layer in self.segments.values() for segment in layer)
        return max(self.duration, self.pitch.end, *ends, self.pitch.hop)

    def of_kind(self, kind: str) -> Segments:
        if kind not in self.segments:
            raise InputError(
                f"There are no {kind} to write. Choose from {', '.join(self.segments)}."
            )
        return self.segments[kind]


def with_pitches(notes: Segments, pitch: PitchTrack) -> list[Segment]:
    """A note that its author gave no pitch gets the median of the track, if it has one there."""
    time, hz = pitch.voiced_times, pitch.hz[~np.isnan(pitch.hz)]

    def median(note: Segment) -> float | None:
        inside = hz[slice(*np.searchsorted(time, [note.start, note.end]))]
        return float(np.median(inside)) if len(inside) else None

    return [note if note.hz else replace(note, hz=median(note)) for note in notes]


def tiers_of(recording: Annotated) -> Iterator[tuple[str, list[Segment]]]:
    """Named tiers of labelled segments that do not overlap. Each attribute has tiers of its own."""
    for kind, segments in recording.segments.items():
        yield from _lanes(kind, [replace(s, label=label_of(s, kind)) for s in segments])
        for name in dict.fromkeys(name for segment in segments for name in segment.attributes):
            having = [s for s in segments if s.attributes.get(name)]
            yield from _lanes(
                f"{kind}: {name}", [replace(s, label=s.attributes[name]) for s in having]
            )


def _lanes(name: str, segments: Segments) -> Iterator[tuple[str, list[Segment]]]:
    def fits(lane: list[Segment], segment: Segment) -> bool:
        is_alike = name != "detections" or lane[-1].type == segment.type
        return is_alike and lane[-1].end <= segment.start

    lanes: list[list[Segment]] = []
    for segment in segments:
        free = next((lane for lane in lanes if fits(lane, segment)), None)
        if free is None:
            lanes.append(free := [])
        free.append(segment)
    for number, lane in enumerate(lanes, 1):
        yield name if number == 1 else f"{name} (lane {number})", lane
