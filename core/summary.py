"""The few figures that describe a whole analysis."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.catalogue import FEATURES, ResultKind
from core.contour import Contour
from core.features import feature
from core.layers import ELEMENT_TYPES, Segments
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


def _median(values: list[float]) -> float:
    return float(np.median(values)) if values else np.nan
