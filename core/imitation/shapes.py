"""The modulation and the ramp of an envelope (Mehrabi 3.2.6)."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

import numpy as np

from core.lazy import kernels
from core.shape import resample
from core.units import HOP, Floats, Integers

TRIM, MOST_POINTS, FEWEST_POINTS = 0.05, 500, 5
LEAST_CHANGE = {"pitch": 0.5, "loudness": 2.5, "centroid": 40.0}
FLANK = 0.75
LONGEST_PERIOD, MOST_UNEVENNESS, LEAST_COVER = 1.5, 0.25, 0.4
"""Seconds, a coefficient of variation, and the share of the sound that the swings span."""


@dataclass(frozen=True)
class Shape:
    """In the envelope's unit. As in Mehrabi, a modulation's extent is peak to trough."""

    shape: Literal["flat", "modulation", "ramp", "other"]
    rate_hz: float
    extent: float
    range: float
    slope_per_second: float
    ramp_explains: float
    """The share of the variance that the plateau-ramp-plateau model accounts for."""


def shape_of(values: Floats, name: str) -> Shape:
    cut = int(TRIM * len(values))
    inner = values[cut : len(values) - cut]
    change, seconds, explained = fit_ramp(inner)
    rate, extent, is_regular = modulation(inner, LEAST_CHANGE[name])
    kind: Literal["flat", "modulation", "ramp", "other"] = "other"
    if np.ptp(inner) < LEAST_CHANGE[name]:
        kind = "flat"
    elif explained > 0.7:
        kind = "ramp"
    elif is_regular:
        kind = "modulation"
    return Shape(kind, rate, extent, abs(change), change / seconds, explained)


def modulation(values: Floats, least: float) -> tuple[float, float, bool]:
    """The mean rate and extent of the envelope's larger swings, and whether they are regular."""
    calm = kernels.moving_average(values, 3.0)
    low, high = np.percentile(calm, [2, 98])
    turns = kernels.turning_points(calm, max((high - low) / 4, least))
    if len(turns) < 3:
        return np.nan, np.nan, False
    times = np.array([_vertex(calm, turn) for turn in turns])
    extents = [_swing(values, a, b) for a, b in pairwise(times)]
    periods = HOP * (times[2:] - times[:-2])
    # A tune goes up and down too, but more slowly and unevenly.
    is_regular = (
        periods.mean() <= LONGEST_PERIOD
        and periods.std() <= MOST_UNEVENNESS * periods.mean()
        and np.ptp(times) >= LEAST_COVER * len(values)
    )
    return float(np.mean(1 / periods)), float(np.mean(extents)), bool(is_regular)


def _vertex(values: Floats, at: int) -> float:
    before, here, after = values[at - 1 : at + 2]
    return at + float(
        np.clip((before - after) / (2 * (before - 2 * here + after) or np.inf), -0.5, 0.5)
    )


def _swing(values: Floats, first: float, last: float) -> float:
    """A window blunts a sharp peak, so the flank is fitted as a line plus a sine instead."""
    frames = np.arange(int(first) + 1, int(last) + 1)
    x = (2 * frames - first - last) / (last - first)
    frames, x = frames[np.abs(x) <= FLANK], x[np.abs(x) <= FLANK]
    seen = abs(values[round(last)] - values[round(first)])
    if len(x) < 6:
        return float(seen)
    _, line, sine = np.linalg.lstsq(
        np.column_stack([np.ones(len(x)), x, np.sin(np.pi * x / 2)]), values[frames]
    )[0]
    return float(np.clip(2 * abs(line + sine), seen, 1.25 * seen))


def fit_ramp(values: Floats) -> tuple[float, float, float]:
    """The change, the ramp's seconds, and the share explained (equation 3.1).

    Running sums score every pair of knots at once, where the thesis fits each pair in turn.
    """
    y = resample(values, min(len(values), MOST_POINTS))
    y, count = y - y.mean(), len(y)
    first, last, variance = _ramps(count)
    sums, moments = np.cumsum(y), np.cumsum(np.arange(count) * y)
    length, reached = last - first, sums[last]
    product = (moments[last] - moments[first] - first * (reached - sums[first])) / length - reached
    best = int(np.argmax(product**2 / variance))
    seconds = length[best] * HOP * (len(values) - 1) / (count - 1)
    return (
        float(product[best] / variance[best]),
        float(seconds),
        float(product[best] ** 2 / variance[best] / (y @ y or np.inf)),
    )


@lru_cache(1)
def _ramps(count: int) -> tuple[Integers, Integers, Floats]:
    """Each pair of knots, and the variance of a regressor that rises from 0 to 1 between them."""
    first, last = np.triu_indices(count, 2)
    inside = (first >= FEWEST_POINTS - 1) & (last <= count - FEWEST_POINTS)
    first, last = first[inside], last[inside]
    length, after = (last - first).astype(np.float64), count - 1.0 - last
    total = (length + 1) / 2 + after
    squares = (length + 1) * (2 * length + 1) / (6 * length) + after
    return first, last, squares - total**2 / count
