"""Places that a person should look at. A flag changes no result."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from core.contour import Contour
from core.features import feature
from core.layers import LayerKind, Layers, Segment, Segments, Timeline, covered
from core.misalignment import (
    SHIFT_STEP,
    misalignment,
)
from core.supplied import OVERHANG
from core.units import HOP, Floats, runs_of

FlagType = Literal["octave_jump", "no_pitch", "past_the_end", "outdated"]
FOLLOW_PITCH: tuple[LayerKind, ...] = ("elements", "notes", "ornaments", "detections")
SUNG_KINDS = (*FOLLOW_PITCH, "syllables")
OCTAVE_SLACK, LEAP_FRAMES, LONGEST_OCTAVE_ERROR = 2.0, 3, 3.0
FURTHEST_SUNG, LONGEST_STRAY = 21.0, 1.0
"""Semitones from the tune, and seconds."""


@dataclass(frozen=True)
class FlagFeatures:
    layer: str | None = feature("", "The kind of layer that is in doubt.", None)
    octaves: int | None = feature(
        "octaves", "For an octave jump: the shift that would undo it.", None
    )


def find_flags(
    contour: Contour, given: Layers, duration: float, changed: Mapping[str, Segments]
) -> tuple[list[Segment], list[str]]:
    """`changed` holds the stretches of pitch that were corrected since each layer was made."""
    flags = octave_jumps(contour)
    flags += strays(contour, Timeline(flags))
    notices = [
        f"The pitch may be an octave off. The flags mark where: {len(flags)} in all."
    ] * bool(flags)
    for kind in SUNG_KINDS:
        segments = getattr(given, kind) or ()
        corrections = Timeline(changed.get(kind, ()))
        found = [
            Segment(s.start, s.end, doubt, features=FlagFeatures(kind))
            for s in segments
            if (doubt := _doubt(contour, s, duration, corrections))
        ]
        if outdated := sum(flag.type == "outdated" for flag in found):
            notices.append(
                f"The {kind} layer is outdated: the pitch under {outdated} of its segments was "
                "corrected after it was made. Correct it, or mark it as checked."
            )
        if unvoiced := sum(flag.type == "no_pitch" for flag in found):
            notices.append(
                f"{unvoiced} of the {len(segments)} {kind} lie where there is little or no pitch."
            )
        if len(segments) >= 5 and len(contour.runs):
            time = np.arange(0, duration, SHIFT_STEP)
            voiced = covered(
                time, [Segment(contour.edge(a), contour.edge(b)) for a, b in contour.runs]
            )
            notices += misalignment(kind, covered(time, segments), voiced, "voicing")
        flags += found
    return sorted(flags, key=lambda flag: flag.start), notices


def _doubt(
    contour: Contour, segment: Segment, duration: float, corrections: Timeline
) -> FlagType | None:
    if segment.end > duration + OVERHANG:
        return "past_the_end"
    if corrections.during(segment.start, segment.end):
        return "outdated"
    is_voiced = (
        np.count_nonzero(contour.tracked[contour.frames(segment)]) * HOP >= 0.2 * segment.duration
    )
    return None if is_voiced or segment.duration < 0.03 else "no_pitch"


def octave_jumps(contour: Contour) -> list[Segment]:
    """No voice moves an octave in 17 ms. The side that lies further from the tune is flagged."""
    pitch, flags = contour.semitones, []
    leaps = np.abs(np.abs(pitch[LEAP_FRAMES:] - pitch[:-LEAP_FRAMES]) - 12) < OCTAVE_SLACK
    places = runs_of(leaps).sum(axis=1) // 2 + (LEAP_FRAMES + 1) // 2
    for run in np.unique(np.searchsorted(contour.runs[:, 0], places, "right") - 1):
        first, end = contour.runs[run]
        edges = [first, *places[(places > first) & (places < end)], end]
        usual = _usual(pitch, first, end)
        levels = [float(np.median(pitch[a:b])) for a, b in pairwise(edges)]
        distances = np.abs(np.array(levels) - usual)
        for index, level in enumerate(levels):
            if distances[index] > distances[max(index - 1, 0) : index + 2].min():
                features = FlagFeatures("pitch", -1 if level > usual else 1)
                span = contour.edge(int(edges[index])), contour.edge(int(edges[index + 1]))
                flags.append(Segment(*span, "octave_jump", features=features))
    return flags


def strays(contour: Contour, flagged: Timeline) -> list[Segment]:
    """Brief pitches far from the tune, which need no leap, as when a hiss is tracked."""
    pitch, flags = contour.semitones, []
    sample = pitch[contour.tracked][::16]
    overall = np.median(sample) if len(sample) else np.nan
    for first, end in runs_of(np.abs(pitch - overall) > FURTHEST_SUNG).tolist():
        span = contour.edge(first), contour.edge(end)
        if (end - first) * HOP <= LONGEST_STRAY and not flagged.during(*span):
            distance = _usual(pitch, first, end) - float(np.median(pitch[first:end]))
            if abs(distance) > FURTHEST_SUNG:
                features = FlagFeatures("pitch", round(distance / 12))
                flags.append(Segment(*span, "octave_jump", features=features))
    return flags


def _usual(pitch: Floats, first: int, end: int) -> float:
    reach = int(LONGEST_OCTAVE_ERROR / HOP)
    return float(np.nanmedian(pitch[max(first - reach, 0) : end + reach]))
