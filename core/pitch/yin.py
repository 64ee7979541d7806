"""Period candidates for each frame, by probabilistic YIN (Mauch and Dixon 2014).

Samples are at the analysis rate, and lags are in samples. Frame i is centred on sample
`MARGIN + i * STEP` of the conditioned signal. The work is done on tables with a column for each of
`TILE` frames, so that the processor treats several frames at once. Unsigned indices spare numba its
test for negative ones, which would prevent that.
"""

from typing import Any

import numpy as np
from numba import njit, uint64

from core.units import Samples

STEP = 64
MARGIN = 16 * STEP
CANDIDATES = 4
WINDOW_BLOCKS = 4
SHALLOWEST_DIP = 0.8
TILE = 128
WIDTH = TILE + 8
"""With room for the blocks that the last frame's window reaches."""


@njit(cache=True, fastmath=True)
def condition(samples: Samples, gain: float) -> Samples:
    """Scale and pad the samples, and soften rumble and high formants, without a delay.

    Strong harmonics near the Nyquist frequency make dips narrower than a lag, and so hide them.
    """
    x = np.zeros(len(samples) + 2 * MARGIN + STEP, np.float32)
    # Two samples late, which the five-point filter below makes up for.
    scaled = x[MARGIN + 2 :]
    for i in range(len(samples)):
        scaled[i] = samples[i] * gain
    blocks = len(x) // STEP - 2
    smooth = np.empty(STEP, np.float32)
    means = np.empty(blocks, np.float32)
    for block in range(blocks):
        part = x[block * STEP :]
        total = np.float32(0)
        for i in range(STEP):
            near, far = part[i + 1] + part[i + 3], part[i] + part[i + 4]
            smooth[i] = (
                np.float32(0.375) * part[i + 2] + np.float32(0.25) * near + np.float32(0.0625) * far
            )
        for i in range(STEP):
            part[i] = smooth[i]
            total += smooth[i]
        means[block] = total / STEP
    drift = np.zeros(blocks, np.float32)
    for block in range(blocks):
        for other in range(max(block - 3, 0), min(block + 4, blocks)):
            drift[block] += means[other] * np.float32((4 - abs(other - block)) / 16)
    for block in range(blocks - 1):
        part = x[block * STEP + STEP // 2 :]
        slope = (drift[block + 1] - drift[block]) / np.float32(STEP)
        for i in range(STEP):
            part[i] -= drift[block] + slope * np.float32(i)
    return x


@njit(cache=True, fastmath=True, inline="always")
def _lay_out(x: Samples, first: int, table: Samples) -> None:
    """Column j becomes the samples from `first + j * STEP` on."""
    for row in range(len(table)):
        if row < STEP:
            for j in range(WIDTH):
                table[row, j] = x[uint64(min(first + row + j * STEP, len(x) - 1))]
        else:
            for j in range(WIDTH - 1):
                table[row, j] = table[uint64(row - STEP), j + 1]
            table[row, WIDTH - 1] = x[uint64(min(first + row + (WIDTH - 1) * STEP, len(x) - 1))]


@njit(cache=True, fastmath=True, inline="always")
def _block_differences(table: Samples, out: Samples) -> None:
    """YIN's squared difference over each block. Each lag is centred, so timing ignores pitch."""
    out[:] = 0
    middle = len(out) // 2
    # Four lags at a time, because they share most of their samples.
    for lag in range(0, len(out), 4):
        sums = out[lag:]
        for part in range(0, STEP, 8):
            early, late = table[middle + part - lag // 2 - 1 :], table[middle + part + lag // 2 :]
            for j in range(WIDTH):
                a, b, c, d = sums[0, j], sums[1, j], sums[2, j], sums[3, j]
                for i in range(8):
                    a += (early[i + 1, j] - late[i, j]) ** 2
                    b += (early[i + 1, j] - late[i + 1, j]) ** 2
                    c += (early[i, j] - late[i + 1, j]) ** 2
                    d += (early[i, j] - late[i + 2, j]) ** 2
                sums[0, j], sums[1, j], sums[2, j], sums[3, j] = a, b, c, d


@njit(cache=True, fastmath=True, inline="always")
def _threshold_share(depth: float) -> float:
    """The prior share of YIN thresholds that a dip of this depth gets under."""
    return 1 / (1 + depth / 0.2)


@njit(cache=True, fastmath=True, error_model="numpy", inline="always")
def _parabola(before: np.float32, here: np.float32, after: np.float32) -> tuple[Any, Any]:
    """How far from the middle of three points its vertex lies, and at what height."""
    shift = np.float32(0.5) * (before - after) / ((before - here) + (after - here))
    return shift, max(here - np.float32(0.25) * (before - after) * shift, np.float32(0))


@njit(cache=True, fastmath=True, error_model="numpy", inline="always")
def _keep_dips(d: Samples, shortest: float, longest: float, found: Samples) -> None:
    """YIN takes the first dip under its threshold, so only one deeper than all before can win."""
    lags, depths, shares = found[0], found[1], found[2]
    totals, taken = d[1, :TILE] + np.float32(1e-20), np.zeros(TILE)
    records, wins = np.full(TILE, np.float32(SHALLOWEST_DIP)), np.empty(TILE, np.uint8)
    eights = wins.view(np.uint64)
    for lag in range(2, int(longest) + 2):
        rows = d[lag - 1 :]
        for j in range(TILE):
            totals[j] += rows[1, j]
        for j in range(TILE):
            before, here, after = rows[0, j], rows[1, j], rows[2, j]
            bottom = _parabola(before, here, after)[1] * np.float32(lag)
            wins[j] = (here < before) & (here <= after) & (bottom < records[j] * totals[j])
        for eight in range(TILE // 8):
            for j in range(8 * eight, min(8 * eight + 8, len(lags)) if eights[eight] else 0):
                if not wins[j]:
                    continue
                shift, bottom = _parabola(rows[0, j], rows[1, j], rows[2, j])
                if shortest <= lag + shift <= longest:
                    records[j] = bottom * lag / totals[j]
                    share, slot = _threshold_share(records[j]) - taken[j], 0
                    taken[j] += share
                    for k in range(1, CANDIDATES):
                        slot = k if shares[j, k] < shares[j, slot] else slot
                    if share > shares[j, slot]:
                        lags[j, slot], depths[j, slot] = lag + shift, records[j]
                        shares[j, slot] = share


@njit(cache=True, fastmath=True, error_model="numpy")
def find_dips(
    x: Samples, first: int, end: int, shortest: float, longest: float
) -> tuple[Samples, Samples, Samples, Samples]:
    """Lags, depths and probabilities of each frame's likeliest dips, and each frame's power.

    A dip wins for the thresholds between its own depth and the least before it. Depth is the
    cumulative mean normalised difference: 0 for a periodic frame, 1 for noise. An unused candidate
    has lag 0.
    """
    size = (int(longest) + 6) // 4 * 4
    found, power = (
        np.zeros((3, end - first, CANDIDATES), np.float32),
        np.empty(end - first, np.float32),
    )
    found[1] = 1
    table = np.empty((size + STEP, WIDTH), np.float32)
    blocks, d = np.empty((size, WIDTH), np.float32), np.empty((size, WIDTH), np.float32)
    for frame in range(0, end - first, TILE):
        _lay_out(x, MARGIN + (first + frame - WINDOW_BLOCKS // 2) * STEP - size // 2, table)
        _block_differences(table, blocks)
        for lag in range(size):
            for j in range(TILE):
                d[lag, j] = (
                    blocks[lag, j] + blocks[lag, j + 1] + blocks[lag, j + 2] + blocks[lag, j + 3]
                )
        _keep_dips(d, shortest, longest, found[:, frame : frame + TILE])
    for frame in range(end - first):
        energy, start = np.float32(0), MARGIN + (first + frame - 1) * STEP
        for i in range(2 * STEP):
            energy += x[uint64(start + i)] ** 2
        power[frame] = energy / (2 * STEP)
    return found[0], found[1], found[2], power
