"""Subsequence DTW whose rows depend only on earlier rows, so that the loops vectorise.

Each frame of the query moves on by one frame of the corpus, by two, or, but not twice running, by
none. A cost is the mean over the query's frames, from 0 to 1. In the corpus, `BEYOND` stands for
time outside a recording, where part of a query may lie, and `WALL` for what no path crosses.
"""

import math

import numpy as np
from numba import njit

from core.units import Samples

BEYOND, WALL = -1.0, -2.0
LARGEST_ERROR, TEMPO_COST, COST_BEYOND = np.float32(3.0), np.float32(0.3), np.float32(1.0)
"""In semitones."""
BARRIER = np.float32(1e4)
STRETCH = 1024


@njit(cache=True, fastmath=True)
def _ends(query: Samples, corpus: Samples, key: np.float32) -> Samples:
    """The cost of the best passage that ends at each frame."""
    count = len(corpus)
    ceiling, errors = np.empty(count, np.float32), np.zeros(count, np.float32)
    for j in range(count):
        ceiling[j] = (
            BARRIER if corpus[j] == WALL else COST_BEYOND if corpus[j] == BEYOND else LARGEST_ERROR
        )
    heights = np.where(corpus == WALL, BARRIER, corpus)
    earlier = np.zeros(count + 2, np.float32)
    last = np.zeros(count + 2, np.float32)
    row = np.zeros(count + 2, np.float32)
    for i in range(len(query)):
        pitch = query[i] + key
        for j in range(count):
            error = min(abs(pitch - heights[j]), ceiling[j])
            row[j + 2] = error + min(
                last[j + 1], min(last[j], earlier[j + 1] + errors[j]) + TEMPO_COST
            )
            errors[j] = error
        row[0] = row[1] = BARRIER
        earlier, last, row = last, row, earlier
    return last[2:] / np.float32(LARGEST_ERROR * len(query))


def best_keys(query: Samples, corpus: Samples) -> tuple[Samples, Samples]:
    """For each end: its lowest cost, and that key. A stretch is tried in the keys it spans."""
    costs, keys = np.full(len(corpus), BARRIER, np.float32), np.zeros(len(corpus), np.float32)
    middle = np.percentile(query, [20, 80])
    for first in range(0, len(corpus), STRETCH):
        stretch = corpus[max(first - 2 * len(query), 0) : first + STRETCH]
        sung, own = np.sort(stretch[stretch > 0]), slice(first, first + STRETCH)
        if len(sung) >= 2:
            low, high = sorted(sung[[len(sung) // 200, -1 - len(sung) // 200]] - middle)
            _try_keys(query, stretch, math.floor(low), math.ceil(high), costs[own], keys[own])
    return costs, keys


@njit(cache=True)
def _try_keys(
    query: Samples, stretch: Samples, lowest: int, highest: int, costs: Samples, keys: Samples
) -> None:
    """Lowers `costs`, which are those of the stretch's last frames."""
    for key in range(lowest, highest + 1):
        found = _ends(query, stretch, np.float32(key))[-len(costs) :]
        for j in range(len(costs)):
            if found[j] < costs[j]:
                costs[j], keys[j] = found[j], key


@njit(cache=True)
def best_passage(query: Samples, corpus: Samples, keys: Samples) -> tuple[float, int, int]:
    """Its cost, and its first and last frame."""
    cost, last, key = np.inf, 0, keys[0]
    for tried in keys:
        found = _ends(query, corpus, tried)
        if found.min() < cost:
            cost, last, key = found.min(), int(found.argmin()), tried
    # Backwards from the end, the same search finds the start.
    backwards = _ends(query[::-1].copy(), corpus[: last + 1][::-1].copy(), key)
    return cost, last - int(backwards.argmin()), last
