"""What the networks see of a contour. No cue depends on the key, and some not on the scale."""

import numpy as np
from numba import njit

from core.units import Floats, Samples, padded

REACHES = (5, 12, 25, 50)
"""Frames to each side, for averages over 64 ms to 0.6 s."""

COUNT = 4 + 4 * len(REACHES)
MARGIN = 2 * REACHES[-1] + 4


def contour_cues(semitones: Floats, first: int, end: int) -> Samples:
    """Shape (end - first, COUNT). Rests, and frames outside the contour, are all zero."""
    return _cues(padded(semitones, first - MARGIN, end + MARGIN, np.nan))[MARGIN:-MARGIN]


@njit(cache=True, inline="always")
def _squash(value: float) -> float:
    return value / (1 + abs(value))


@njit(cache=True)
def _mean(values: Floats, reach: int) -> Floats:
    count = len(values)
    totals, means = np.zeros(count + 1), np.empty(count)
    for i in range(count):
        totals[i + 1] = totals[i] + values[i]
    for i in range(count):
        low, high = max(i - reach, 0), min(i + reach + 1, count)
        means[i] = (totals[high] - totals[low]) / (high - low)
    return means


@njit(cache=True, error_model="numpy")
def _cues(semitones: Floats) -> Samples:
    cues = np.zeros((len(semitones), COUNT), np.float32)
    first = 0
    for end in range(len(semitones) + 1):
        if end < len(semitones) and not np.isnan(semitones[end]):
            continue
        count, run, out = end - first, semitones[first:end], cues[first:end]
        first = end + 1
        if not count:
            continue
        # A light average, so that trackers with more or less jitter look alike.
        calm = _mean(run, 1)
        for i in range(count):
            slope = calm[min(i + 1, count - 1)] - calm[max(i - 1, 0)]
            out[i, 0], out[i, 1], out[i, 2] = 1, 2 * _squash(slope / 0.06), 2 * _squash(slope / 0.6)
            out[i, 3] = _squash(abs(run[i] - calm[i]) / 0.1)
        for scale in range(len(REACHES)):
            deviation = calm - _mean(calm, REACHES[scale])
            spread = _mean(np.abs(deviation), REACHES[scale])
            column = 4 + 4 * scale
            for i in range(count):
                out[i, column] = 2 * _squash(deviation[i] / 0.15)
                out[i, column + 1] = 2 * _squash(deviation[i] / 1.5)
                out[i, column + 2] = 2 * _squash(deviation[i] / (spread[i] + 0.02))
                out[i, column + 3] = 2 * _squash(spread[i] / 0.25)
    return cues
