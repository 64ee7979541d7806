"""The few figures that describe a whole analysis, and what its reader should be told."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.audio import Audio, peak
from core.catalogue import FEATURES, ResultKind
from core.contour import Contour
from core.features import feature
from core.flags import pitch_against_audio
from core.layers import ELEMENT_TYPES, PitchTrack, Segments
from core.pitch import SHORTEST_CLIP
from core.settings import PitchSettings, Settings
from core.units import HOP


@dataclass(frozen=True)
class Summary:
    duration_seconds: float = feature("s", "Length of the audio, or else of the pitch track.")
    voiced_seconds: float = feature("s", "Time that has a pitch, without excluded passages.")
    median_semitones: float = feature("semitones", "Median pitch.")
    low_semitones: float = feature("semitones", "5th percentile of pitch.")
    high_semitones: float = feature("semitones", "95th percentile of pitch.")
    vibrato_rate_hz: float = feature("Hz", "Median rate of the modulating elements.")
    vibrato_extent_semitones: float = feature("semitones", "Their median extent.")
    transition_held_ratio: float = feature("ratio", "Transitional regions per held region.")
    element_seconds: dict[str, float] | None = feature("s", "Time in each type of element.", None)
    totals: dict[str, int] | None = feature("count", "Segments of each kind.", None)
    counts: dict[str, dict[str, int]] | None = feature("count", "The same, by type.", None)


def summarise(duration: float, contour: Contour, results: Mapping[ResultKind, Segments]) -> Summary:
    pitches = contour.semitones[contour.tracked]
    low, median, high = np.percentile(pitches, [5, 50, 95]) if len(pitches) else [np.nan] * 3
    tallies = {kind: Counter(segment.type for segment in found) for kind, found in results.items()}
    elements, regions = results["elements"], tallies["regions"]
    vibratos = [e.features for e in elements if e.type == "modulating" and e.features.half_cycles]
    return Summary(
        duration_seconds=duration,
        voiced_seconds=len(pitches) * HOP,
        median_semitones=float(median),
        low_semitones=float(low),
        high_semitones=float(high),
        vibrato_rate_hz=_median([vibrato.rate_hz for vibrato in vibratos]),
        vibrato_extent_semitones=_median([vibrato.extent_semitones for vibrato in vibratos]),
        transition_held_ratio=regions["transitional"] / (regions["held"] or np.nan),
        element_seconds={
            name: float(sum(e.duration for e in elements if e.type == name))
            for name in ELEMENT_TYPES
        },
        totals={kind: len(found) for kind, found in results.items()},
        counts={
            kind: {name: tally[name] for name in FEATURES[kind] if name}
            for kind, tally in tallies.items()
            if any(FEATURES[kind])
        },
    )


def remarks_on_pitch(
    audio: Audio | None, pitch: PitchTrack, contour: Contour, is_supplied: bool, settings: Settings
) -> list[str]:
    remarks = []
    if not len(contour.runs):
        remarks.append(why_empty(None if is_supplied else audio, pitch, settings))
    elif (
        pitch.is_of_a_mixture and settings.pitch.tracker == "auto" and not settings.pitch.separation
    ):
        remarks.append(
            "The singing seems to be accompanied, so the `melody` tracker followed the voice. It "
            "errs more often than `yin` does on a solo: check the contour."
        )
    if is_supplied and audio:
        remarks += pitch_against_audio(pitch, audio)
    if is_supplied and settings.pitch != PitchSettings(channel=settings.pitch.channel):
        remarks.append("A pitch track was supplied, so the pitch settings had no effect.")
    return remarks


def why_empty(tracked: Audio | None, pitch: PitchTrack, settings: Settings) -> str:
    """The reason for a contour without any pitch. `tracked` is the audio, if it was tracked."""
    if pitch.has_pitch:
        return "Every passage that has a pitch is excluded."
    if tracked is None:
        return "The pitch track has no voiced frames."
    if tracked.duration < SHORTEST_CLIP:
        return (
            f"The audio is too short to analyse: {tracked.duration:.3f} s, under {SHORTEST_CLIP} s."
        )
    if peak(tracked.samples) == 0:
        return "The audio is silent, or its channels cancel each other."
    if pitch.is_of_a_mixture:
        return (
            "No singing was found: the audio seems to hold only instruments or noise. "
            "For a solo instrument, set `pitch.tracker` to `yin`."
        )
    low, high = settings.pitch.min_hz, settings.pitch.max_hz
    return (
        f"The audio has no pitch between {low:g} and {high:g} Hz: it holds only silence or noise."
    )


def _median(values: list[float]) -> float:
    return float(np.median(values)) if values else np.nan
