"""Splits an oscillating contour into a carrier and a modulator (Wen and Sandler 2008)."""

from typing import NamedTuple

import numpy as np
from numba import njit

from core.kernels import describe, moving_average, turning_points
from core.units import HOP, Floats, Integers, runs_of

JITTER_FRAMES = 0.03 / HOP
DRIFT_FRAMES = 0.5 / HOP
LEAST_SWING = 0.02
SLOWEST_GLITCH_HZ = 10.0


class Oscillation(NamedTuple):
    carrier: Floats
    rates: Floats
    """Hz, for each half cycle."""
    extents: Floats
    """Half of peak to trough, for each half cycle."""


def demodulate_runs(semitones: Floats) -> Oscillation:
    """Demodulate between rests, which a person's label may span but no half cycle does."""
    carrier = np.full_like(semitones, np.nan)
    rates, extents = [np.empty(0)], [np.empty(0)]
    for first, end in runs_of(~np.isnan(semitones)):
        if end - first > 4:
            carrier[first:end], peaks, heights = demodulate(semitones[first:end])
            rates.append(1 / (2 * HOP * np.diff(peaks)))
            extents.append(np.abs(np.diff(heights)) / 2)
    rate, extent = np.concatenate(rates), np.concatenate(extents)
    if rate.max(initial=0) > SLOWEST_GLITCH_HZ:
        # Not in Li. One flick of the pitch, as at a consonant, can double a mean rate.
        is_kept = rate <= max(SLOWEST_GLITCH_HZ, 2 * describe(rate)[0])
        rate, extent = rate[is_kept], extent[is_kept]
    return Oscillation(carrier, rate, extent)


def demodulate(semitones: Floats) -> tuple[Floats, Floats, Floats]:
    """The carrier, and the frames and heights of the modulator's peaks and troughs.

    The carrier passes through the mean of each whole cycle.
    """
    frames = np.arange(len(semitones), dtype=np.float64)
    offsets = frames - frames.mean()
    carrier = semitones.mean() + offsets * (offsets @ semitones) / (offsets @ offsets)
    if len(semitones) > 2 * DRIFT_FRAMES:
        carrier += _drift(semitones - carrier)
    peaks, heights = _extrema(semitones - carrier)
    if len(peaks) >= 3:
        totals = np.cumsum(semitones) - semitones / 2
        area = np.interp(peaks, frames, totals)
        means = (area[2:] - area[:-2]) / (peaks[2:] - peaks[:-2])
        centres = (peaks[2:] + peaks[:-2]) / 2
        carrier = np.interp(frames, centres, means)
        if len(means) >= 3:
            # No whole cycle is centred near either end, so the overall slope continues there.
            slope = (means[-1] - means[0]) / (centres[-1] - centres[0])
            carrier += slope * (frames - frames.clip(centres[0], centres[-1]))
        peaks, heights = _extrema(semitones - carrier)
    elif len(peaks) == 2:
        # A line through so few cycles follows the oscillation itself.
        carrier = np.full_like(frames, semitones[int(peaks[0]) : int(peaks[1]) + 1].mean())
        peaks, heights = _extrema(semitones - carrier)
    return carrier, peaks, heights


def _drift(values: Floats) -> Floats:
    margin = int(DRIFT_FRAMES)
    return moving_average(np.pad(values, margin, "reflect"), DRIFT_FRAMES)[margin:-margin]


def _extrema(modulator: Floats) -> tuple[Floats, Floats]:
    smooth = moving_average(modulator, JITTER_FRAMES)
    points = turning_points(smooth, max(0.7 * describe(smooth)[1] ** 0.5, LEAST_SWING))
    return _fit_vertices(modulator, points)


@njit(cache=True)
def _fit_vertices(values: Floats, points: Integers) -> tuple[Floats, Floats]:
    """Place each extremum between frames, by a parabola: the extreme frame would add its noise."""
    frames, heights = points.astype(np.float64), values[points]
    if len(points) < 2:
        return frames, heights
    gaps = points[1:] - points[:-1]
    for i, point in enumerate(points):
        nearest = min(gaps[max(i - 1, 0)], gaps[min(i, len(gaps) - 1)])
        reach = min(max(int(nearest / 3), 1), point, len(values) - 1 - point)
        x = np.arange(-reach, reach + 1.0)
        y = values[point - reach : point + reach + 1]
        square = x * x - (x * x).mean()
        slope, curve = (x * y).sum() / (x * x).sum(), (square * y).sum() / (square * square).sum()
        shift = -slope / (2 * curve) if curve else 0.0
        shift = min(max(shift, -min(reach, nearest / 3)), min(reach, nearest / 3))
        frames[i] += shift
        heights[i] = y.mean() + slope * shift + curve * (shift * shift - (x * x).mean())
    return frames, heights


@njit(cache=True, fastmath={"reassoc"})
def regularity(modulator: Floats, longest_lag: int) -> float:
    """The highest peak of the autocorrelation coefficient after its first zero crossing."""
    best, crossed, earlier, latest = np.nan, False, 1.0, 1.0
    for lag in range(1, min(longest_lag, len(modulator) * 3 // 4)):
        both = early = late = 1e-30
        shifted = modulator[lag:]
        for i in range(len(shifted)):
            both += modulator[i] * shifted[i]
            early += modulator[i] * modulator[i]
            late += shifted[i] * shifted[i]
        value = both / np.sqrt(early * late)
        if crossed and earlier < latest >= value and not latest <= best:
            best = latest
        crossed = crossed or value < 0
        earlier, latest = latest, value
    return best
