"""What can be said about a recording: a pitch track, or labelled segments of some kind."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any, Literal, get_args

import numpy as np

from core.units import Floats, Mask

SegmentKind = Literal[
    "elements",
    "notes",
    "ornaments",
    "detections",
    "syllables",
    "phonemes",
    "phrases",
    "exclusions",
    "labels",
]
LayerKind = Literal["pitch", SegmentKind]
LAYER_KINDS: tuple[LayerKind, ...] = get_args(LayerKind)

ElementType = Literal["steady", "modulating", "transitory"]
ELEMENT_TYPES: tuple[ElementType, ...] = get_args(ElementType)
OrnamentType = Literal["glissando", "portamento", "mordent", "slide"]
DetectionType = Literal["vibrato", "portamento", "stable"]

TYPES: Mapping[str, tuple[str, ...]] = {
    "elements": ELEMENT_TYPES,
    "ornaments": get_args(OrnamentType),
    "detections": get_args(DetectionType),
}
"""The kinds of layer whose segments each have one of a fixed set of types."""


@dataclass(frozen=True, eq=False)
class PitchTrack:
    """Evenly spaced frames. Frame i is centred on `start + i * hop`, and NaN is unvoiced."""

    start: float
    hop: float
    hz: Floats
    confidence: Floats | None = None
    tracker: str | None = None
    """The one that made it, if it was tracked here."""

    def __post_init__(self) -> None:
        # Other trackers write zero or a negative number where there is no pitch.
        hz = np.asarray(self.hz, dtype=np.float64)
        object.__setattr__(self, "hz", np.where(hz > 0, hz, np.nan))

    @property
    def time(self) -> Floats:
        return self.start + self.hop * np.arange(len(self.hz), dtype=np.float64)

    @property
    def is_of_a_mixture(self) -> bool:
        """If so, the audio's onsets are not the singer's."""
        return (self.tracker or "").startswith(("melod", "open-unmix"))

    @property
    def voiced_times(self) -> Floats:
        return self.time[~np.isnan(self.hz)]

    @property
    def has_pitch(self) -> bool:
        return not np.isnan(self.hz).all()

    @property
    def end(self) -> float:
        return self.start + self.hop * max(len(self.hz) - 1, 0)

    def hz_at(self, times: Floats) -> Floats:
        """That of the nearest frame, and NaN outside the track."""
        frames = np.rint((times - self.start) / self.hop).astype(np.int64)
        return np.pad(self.hz, 1, constant_values=np.nan).take(frames + 1, mode="clip")


@dataclass(frozen=True, slots=True)
class Segment:
    """A stretch of time that includes its start but not its end.

    `hz` is the pitch that a note's author gave it, and `attributes` whatever else they gave, such
    as a syllable's tone. `features` holds what an analysis measured, as one of the dataclasses
    that `core.catalogue` lists.
    """

    start: float
    end: float
    type: str | None = None
    label: str | None = None
    hz: float | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)
    confidence: float | None = None
    features: Any = None

    @property
    def duration(self) -> float:
        # Three times faster than `round(x, 9)`.
        return round((self.end - self.start) * 1e9) / 1e9

    def measured(self, features: Any, type: str | None = None) -> "Segment":
        """This segment with its features, and with a type if the analysis decides that."""
        return Segment(
            self.start,
            self.end,
            type or self.type,
            self.label,
            self.hz,
            self.attributes,
            self.confidence,
            features,
        )


Segments = Sequence[Segment]
Content = PitchTrack | Segments


def overlap(a: Segment, b: Segment) -> float:
    return max(min(a.end, b.end) - max(a.start, b.start), 0.0)


def covered(times: Floats, segments: Segments) -> Mask:
    """Which of some times, in order, lie in a segment."""
    changes = np.zeros(len(times) + 1, np.int64)
    np.add.at(changes, np.searchsorted(times, [s.start - 1e-7 for s in segments]), 1)
    np.add.at(changes, np.searchsorted(times, [s.end - 1e-7 for s in segments]), -1)
    return np.cumsum(changes[:-1]) > 0


class Timeline:
    """Finds segments by time. They must be in order of their starts, and may overlap."""

    def __init__(self, segments: Segments) -> None:
        self.segments = segments
        self._starts = [segment.start for segment in segments]
        self._reach = list(accumulate((segment.end for segment in segments), max))

    def indices(self, start: float, end: float) -> list[int]:
        candidates = range(bisect_right(self._reach, start), bisect_left(self._starts, end))
        return [index for index in candidates if self.segments[index].end > start]

    def during(self, start: float, end: float) -> list[Segment]:
        return [self.segments[index] for index in self.indices(start, end)]


@dataclass(frozen=True)
class Layers:
    """The layers that an analysis is given. Each replaces the automatic step of its name."""

    pitch: PitchTrack | None = None
    elements: Segments | None = None
    notes: Segments | None = None
    ornaments: Segments | None = None
    detections: Segments | None = None
    syllables: Segments | None = None
    phonemes: Segments | None = None
    phrases: Segments | None = None
    exclusions: Segments | None = None
    labels: Segments | None = None
