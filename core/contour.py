"""The pitch contour that every later stage reads (Li 3.2.1).

Whatever a track's hop and start, the contour is on one grid, so that no result depends on them.
Segments are cut on `smooth` and measured on `semitones`.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from core.layers import PitchTrack, Segment, Segments, Timeline
from core.lazy import kernels
from core.settings import ContourSettings
from core.units import HOP, Floats, Integers, Mask, runs_of, to_semitones

TRAILING_FRAMES = 16


@dataclass(frozen=True, eq=False)
class Contour:
    """Frame i is centred on `i * HOP`, and reaches half a hop to either side."""

    semitones: Floats
    """Bridged across dropouts, and NaN in rests."""
    smooth: Floats
    tracked: Mask
    """False where a frame is bridged or in a rest."""
    runs: Integers
    """The stretches between rests, as rows of (first frame, frame after the last)."""
    exclusions: Timeline

    def is_cut_at(self, time: float) -> bool:
        """Whether an exclusion is what ends the singing there."""
        return bool(self.exclusions.during(time - HOP, time + HOP))

    @property
    def voiced_times(self) -> Floats:
        return HOP * np.flatnonzero(self.tracked).astype(np.float64)

    def edge(self, frame: int) -> float:
        """The time at which a frame begins."""
        return max(round((frame - 0.5) * HOP * 1e6), 0) / 1e6

    def frames(self, segment: Segment) -> slice:
        """The frames whose centres lie in a segment."""
        count = len(self.semitones)
        first = math.ceil(segment.start / HOP - 1e-3)
        end = math.ceil(segment.end / HOP - 1e-3)
        if 0 <= first <= end <= count:
            return slice(first, end)
        return slice(min(max(first, 0), count), min(max(end, 0), count))

    def during(self, segment: Segment) -> Floats:
        return self.semitones[self.frames(segment)]

    def label_frames(self, segments: Segments, types: tuple[str, ...]) -> Integers:
        """Each frame's index in `types`, or -1 where it is unlabelled or in a rest."""
        labels = np.full(len(self.semitones), -1)
        for segment in segments:
            if segment.type in types:
                labels[self.frames(segment)] = types.index(segment.type)
        labels[np.isnan(self.semitones)] = -1
        return labels

    def segments(
        self, labels: Integers, types: tuple[str, ...], confidence: Floats | None = None
    ) -> list[Segment]:
        """The inverse of `label_frames`. A segment's confidence is the mean of its frames'."""
        edges = np.flatnonzero(np.diff(labels, prepend=-1, append=-1))
        means = [None] * (len(edges) - 1)
        if confidence is not None and means:
            sums = np.add.reduceat(confidence[: edges[-1]], edges[:-1])
            means = (sums / np.diff(edges)).round(4).tolist()
        spans = zip(pairwise(edges.tolist()), labels[edges[:-1]].tolist(), means, strict=True)
        return [
            Segment(self.edge(first), self.edge(end), types[label], confidence=mean)
            for (first, end), label, mean in spans
            if label >= 0
        ]


def prepare(
    pitch: PitchTrack, settings: ContourSettings | None = None, exclusions: Segments = ()
) -> Contour:
    """Bridge short dropouts and smooth each run. Excluded passages become rests."""
    settings = settings or ContourSettings()
    origin, scale = pitch.start / HOP, pitch.hop / HOP
    count = math.ceil(pitch.end / HOP) + TRAILING_FRAMES
    semitones, tracked = np.full(count, np.nan), np.zeros(count, bool)
    source = to_semitones(pitch.hz)
    for voiced in _bridged_runs(pitch, settings.longest_dropout):
        positions = np.round(origin + voiced.astype(np.float64) * scale, 5)
        # Rounding outwards on a tie keeps the track's outer frames inside the run.
        first, end = int(positions[0] + 0.49), int(positions[-1] + 0.51) + 1
        semitones[first:end] = kernels.regrid(positions, source[voiced], first, end)
        nearest = np.rint((np.arange(first, end) - origin) / scale).astype(np.int64)
        tracked[first:end] = ~np.isnan(source[nearest.clip(voiced[0], voiced[-1])])

    excluded = Timeline(sorted(exclusions, key=lambda one: one.start))
    whole = Contour(semitones, semitones, tracked, np.empty((0, 2), np.int64), excluded)
    for exclusion in exclusions:
        semitones[whole.frames(exclusion)] = np.nan
        tracked[whole.frames(exclusion)] = False
    runs = runs_of(~np.isnan(semitones))
    smooth = semitones.copy()
    for first, end in runs:
        smooth[first:end] = kernels.moving_average(semitones[first:end], settings.smoothing / HOP)
    return Contour(semitones, smooth, tracked, runs, excluded)


def _bridged_runs(pitch: PitchTrack, longest_dropout: float) -> Iterator[Integers]:
    voiced = np.flatnonzero(~np.isnan(pitch.hz))
    if len(voiced):
        gaps = (np.diff(voiced) - 1) * pitch.hop
        yield from np.split(voiced, np.flatnonzero(gaps > longest_dropout + 1e-6) + 1)
