"""Histograms of pitch in cents, their peaks, and their drift in time."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from core.stats.corpus import Record
from core.units import HOP, Floats, to_hz

BIN, SMOOTHING, LEAST_PROMINENCE = 2.0, 12.0, 0.06
"""Cents, cents, and a share of the highest peak."""
PEAK_REACH = 40
"""Cents to each side that count in a peak's share."""
LARGEST_DRIFT, WINDOWS = 300, 8
CHECKS, LARGEST_DOUBT = 4, 40


def histogram(cents: Floats, *, fold: bool = False) -> tuple[Floats, Floats]:
    """The centres of the bins, and the seconds per cent."""
    bins = np.rint(cents / BIN).astype(np.int64)
    octave, margin = round(1200 / BIN), round(100 / BIN)
    first = -margin // 2 if fold else int(bins.min()) - margin
    counts = (
        np.bincount((bins - first) % octave, minlength=octave)
        if fold
        else np.bincount(bins - first, minlength=bins.max() - first + margin)
    )
    density = gaussian_filter1d(counts * HOP / BIN, SMOOTHING / BIN, mode="wrap")
    return (first + np.arange(len(counts))) * BIN, density


def peaks_of(axis: Floats, density: Floats, *, in_hz: bool) -> list[Record]:
    # Three times over, so that a peak at the edge of a folded octave is found.
    places = find_peaks(np.tile(density, 3), prominence=LEAST_PROMINENCE * density.max())[0]
    places -= len(axis)
    peaks: list[Record] = []
    for place in places[(places >= 0) & (places < len(axis))]:
        cents = float(axis[place])
        near = np.arange(-PEAK_REACH // BIN, PEAK_REACH // BIN + 1, dtype=np.int64) + place
        share = float(density.take(near, mode="wrap").sum() / density.sum())
        hz = float(to_hz(69 + cents / 100)) if in_hz else None
        peaks.append(
            {
                "cents": cents,
                "hz": hz,
                "share": share,
                "interval_cents": cents - peaks[-1]["cents"] if peaks else None,
            }
        )
    return peaks


def _sharpest_change(share: Floats, cents: Floats, step: float) -> float:
    def sharpness(change: float) -> float:
        return np.square(histogram(cents - change * share)[1]).sum() * (1 - abs(change) / 1e4)

    return float(max(np.arange(-LARGEST_DRIFT, LARGEST_DRIFT + 1, step), key=sharpness))


def drift(time: Floats, cents: Floats) -> tuple[float | None, list[tuple[float, float]]]:
    """The change from first to last, and the offset of each of several windows."""
    time, cents = time[::4], cents[::4]
    share = (time - time[0]) / np.ptp(time)
    total = _sharpest_change(share, cents, BIN)
    # A few different notes can line up by chance. A real drift survives the loss of any part.
    parts = np.arange(len(time)) * 3 * CHECKS // len(time) % CHECKS
    others = [_sharpest_change(share[parts != k], cents[parts != k], 10) for k in range(CHECKS)]
    if abs(total) >= LARGEST_DRIFT or np.ptp([total, *others]) > LARGEST_DOUBT:
        return None, []
    level = cents - total * share
    axis, density = histogram(level)
    nudges, course = np.arange(-40.0, 41), []
    for window in np.array_split(np.arange(len(time)), WINDOWS):
        fits = np.interp(level[window] - nudges[:, None], axis, density).sum(axis=1)
        nudge = nudges[fits.argmax()]
        course.append((float(time[window].mean()), float(total * share[window].mean() + nudge)))
    return total, course
