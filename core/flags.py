"""Places that a person should look at. A flag changes no result."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from core.contour import Contour
from core.features import feature
from core.layers import LayerKind, Layers, Segment, Segments, Timeline, covered
from core.misalignment import SHIFT_STEP, misalignment
from core.supplied import OVERHANG
from core.units import HOP, Floats, Integers, runs_of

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
        "octaves", "For an octave jump: the shift that would undo it, if one would.", None
    )


def find_flags(
    contour: Contour, given: Layers, duration: float, changed: Mapping[str, Segments]
) -> tuple[list[Segment], list[str]]:
    """`changed` holds the stretches of pitch that were corrected since each layer was made."""
    sung = np.flatnonzero(contour.tracked)
    flags = octave_jumps(contour, sung)
    flags += strays(contour, sung, Timeline(flags))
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


def octave_jumps(contour: Contour, sung: Integers) -> list[Segment]:
    """No voice moves an octave in 17 ms. The side that lies further from the tune is flagged."""
    pitch, flags = contour.semitones, []
    leaps = np.abs(pitch[LEAP_FRAMES:] - pitch[:-LEAP_FRAMES]) > 12 - OCTAVE_SLACK
    places = runs_of(leaps).sum(axis=1) // 2 + (LEAP_FRAMES + 1) // 2
    for run in np.unique(np.searchsorted(contour.runs[:, 0], places, "right") - 1):
        first, end = contour.runs[run]
        edges = [first, *places[(places > first) & (places < end)], end]
        usual = _usual(pitch, sung, first, end)
        levels = [float(np.median(pitch[a:b])) for a, b in pairwise(edges)]
        for index, (a, b) in enumerate(pairwise(edges)):
            nearer = min(levels[max(index - 1, 0) : index + 2], key=lambda one: abs(one - usual))
            if nearer != levels[index]:
                leap = _leap_at(pitch, a if index and nearer == levels[index - 1] else b)
                octaves = round(leap / 12) * (1 if nearer > levels[index] else -1)
                is_whole = abs(leap - 12 * abs(octaves)) < OCTAVE_SLACK
                features = FlagFeatures("pitch", octaves if is_whole else None)
                span = contour.edge(int(a)), contour.edge(int(b))
                flags.append(Segment(*span, "octave_jump", features=features))
    return flags


def _leap_at(pitch: Floats, place: int) -> float:
    reach = 2 * LEAP_FRAMES
    before, after = pitch[max(place - reach, 0) : place], pitch[place : place + reach]
    return float(abs(np.nanmedian(after) - np.nanmedian(before)))


def strays(contour: Contour, sung: Integers, flagged: Timeline) -> list[Segment]:
    """Brief pitches far from the tune, which need no leap, as when a hiss is tracked."""
    pitch, flags = contour.semitones, []
    overall = np.median(pitch[sung[::16]]) if len(sung) else np.nan
    for first, end in runs_of(np.abs(pitch - overall) > FURTHEST_SUNG).tolist():
        span = contour.edge(first), contour.edge(end)
        if (end - first) * HOP <= LONGEST_STRAY and not flagged.during(*span):
            distance = _usual(pitch, sung, first, end) - float(np.median(pitch[first:end]))
            if abs(distance) > FURTHEST_SUNG:
                features = FlagFeatures("pitch", round(distance / 12))
                flags.append(Segment(*span, "octave_jump", features=features))
    return flags


def _usual(pitch: Floats, sung: Integers, first: int, end: int) -> float:
    """The median of the singing around a stretch, however long the rests beside it are."""
    reach, (a, b) = int(LONGEST_OCTAVE_ERROR / HOP), np.searchsorted(sung, [first, end])
    return float(np.median(pitch[sung[max(a - reach, 0) : b + reach]]))
