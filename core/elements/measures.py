"""The features of each kind of element (Li 4.4)."""

from dataclasses import dataclass

import numpy as np

from core.contour import Contour
from core.features import feature
from core.layers import Segment, Segments
from core.lazy import demodulation
from core.shape import evolution, trend
from core.units import HOP, Floats

NO_PITCH = "There is no pitch in this segment."


@dataclass(frozen=True)
class SteadyFeatures:
    duration_seconds: float = feature("s", "End less start.")
    median_semitones: float = feature("semitones", "Median pitch.")
    slope_semitones_per_second: float = feature("semitones/s", "Slope of a least-squares line.")
    change_semitones: float = feature("semitones", "Rise of that line over the whole duration.")
    instability_semitones_squared: float = feature("semitones²", "Variance of the pitch.")
    null_reason: str | None = feature("", "Why features have no value.", None)


@dataclass(frozen=True)
class ModulatingFeatures:
    duration_seconds: float = feature("s", "End less start.")
    median_semitones: float = feature("semitones", "Overall pitch: the median of the carrier.")
    half_cycles: int = feature(
        "count",
        "Moves from a peak to a trough, or back. One that is faster than both 10 Hz and twice "
        "their median is a glitch, and is left out.",
        0,
    )
    rate_hz: float = feature("Hz", "Mean rate of the half cycles.")
    extent_semitones: float = feature(
        "semitones", "Mean extent of the half cycles. An extent is half of peak to trough."
    )
    regularity: float = feature(
        "-1 to 1",
        "Highest peak of the modulator's autocorrelation coefficient after its first zero "
        "crossing, within two cycles. It needs about one and a half cycles.",
    )
    carrier_slope_semitones_per_second: float = feature(
        "semitones/s", "Slope of a least-squares line through the carrier. It needs two cycles."
    )
    carrier_instability_semitones_squared: float = feature(
        "semitones²", "Variance of the carrier. It needs two cycles."
    )
    rate_dct: list[float] | None = feature(
        "Hz", "DCT coefficients 0 to 7 of the half cycles' rates, less their median.", None
    )
    extent_dct: list[float] | None = feature(
        "semitones", "DCT coefficients 0 to 7 of the half cycles' extents, less their median.", None
    )
    null_reason: str | None = feature("", "Why features have no value.", None)


@dataclass(frozen=True)
class TransitoryFeatures:
    duration_seconds: float = feature("s", "End less start.")
    median_semitones: float = feature("semitones", "Median pitch.")
    change_semitones: float = feature("semitones", "Last pitch less first.")
    range_semitones: float = feature("semitones", "Highest pitch less lowest.")
    null_reason: str | None = feature("", "Why features have no value.", None)


def measure_steady(semitones: Floats, duration: float) -> SteadyFeatures:
    median, variance, slope = trend(semitones)
    reason = NO_PITCH if np.isnan(median) else None
    return SteadyFeatures(duration, median, slope, slope * duration, variance, reason)


def measure_transitory(semitones: Floats, duration: float) -> TransitoryFeatures:
    voiced = semitones[~np.isnan(semitones)].tolist()
    if not voiced:
        return TransitoryFeatures(duration, null_reason=NO_PITCH)
    change, spread = voiced[-1] - voiced[0], max(voiced) - min(voiced)
    return TransitoryFeatures(duration, trend(semitones).median, change, spread)


def measure_modulating(semitones: Floats, duration: float) -> ModulatingFeatures:
    median = trend(semitones).median
    if np.isnan(median):
        return ModulatingFeatures(duration, null_reason=NO_PITCH)
    parts = demodulation.demodulate_runs(semitones)
    if not len(parts.rates):
        reason = "There is no whole half cycle in this segment."
        return ModulatingFeatures(duration, median, null_reason=reason)
    carrier, rate = trend(parts.carrier), float(parts.rates.mean())
    has_trend = len(parts.rates) >= 4
    modulator = np.nan_to_num(semitones - parts.carrier)
    return ModulatingFeatures(
        duration_seconds=duration,
        median_semitones=carrier.median,
        half_cycles=len(parts.rates),
        rate_hz=rate,
        extent_semitones=float(parts.extents.mean()),
        regularity=demodulation.regularity(modulator, int(2.5 / rate / HOP)),
        carrier_slope_semitones_per_second=carrier.slope if has_trend else np.nan,
        carrier_instability_semitones_squared=carrier.variance if has_trend else np.nan,
        rate_dct=evolution(parts.rates, trend(parts.rates).median),
        extent_dct=evolution(parts.extents, trend(parts.extents).median),
    )


MEASURES = {
    "steady": measure_steady,
    "modulating": measure_modulating,
    "transitory": measure_transitory,
}


def measure_elements(contour: Contour, elements: Segments) -> list[Segment]:
    return [
        element.measured(MEASURES[str(element.type)](contour.during(element), element.duration))
        for element in elements
    ]
