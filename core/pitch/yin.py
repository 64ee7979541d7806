"""Period candidates for each frame, by probabilistic YIN (Mauch and Dixon 2014).

Samples are at the analysis rate, and lags are in samples. Frame i is centred on sample
`MARGIN + i * STEP` of the conditioned signal. Unsigned indices spare numba its test for negative
ones, so that loops vectorise.
"""

import numpy as np
from numba import njit, uint64

from core.units import Integers, Samples

STEP = 64
MARGIN = 16 * STEP
CANDIDATES = 4
WINDOW_BLOCKS = 4
SHALLOWEST_DIP = 0.8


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
    drift = np.convolve(means, np.array([1, 2, 3, 4, 3, 2, 1], np.float32) / np.float32(16))[3:-3]
    for block in range(blocks - 1):
        part = x[block * STEP + STEP // 2 :]
        slope = (drift[block + 1] - drift[block]) / np.float32(STEP)
        for i in range(STEP):
            part[i] -= drift[block] + slope * np.float32(i)
    return x


@njit(cache=True, fastmath=True, inline="always")
def _block_difference(x: Samples, first: int, out: Samples) -> None:
    """YIN's squared difference over one block. Each lag is centred, so timing ignores pitch."""
    # Four lags at a time, because they share most of their samples.
    for lag in range(0, len(out), 4):
        early, late = x[first - lag // 2 - 1 :], x[first + lag // 2 :]
        a = b = c = d = np.float32(0)
        for i in range(STEP):
            near, far = early[uint64(i + 1)], early[uint64(i)]
            a += (near - late[uint64(i)]) ** 2
            b += (near - late[uint64(i + 1)]) ** 2
            c += (far - late[uint64(i + 1)]) ** 2
            d += (far - late[uint64(i + 2)]) ** 2
        out[lag], out[lag + 1], out[lag + 2], out[lag + 3] = a, b, c, d


@njit(cache=True, fastmath=True, inline="always")
def _minima(d: Samples, lags: Integers, totals: Samples) -> int:
    """Note the lag of each local minimum and the sum of `d` up to it, and say how many there are.

    It has no branches, which the processor would guess wrongly.
    """
    count, total = uint64(0), d[1] + np.float32(1e-20)
    for lag in range(2, len(d) - 1):
        here = d[uint64(lag)]
        total += here
        lags[count], totals[count] = lag, total
        count += uint64((here < d[uint64(lag - 1)]) & (here <= d[uint64(lag + 1)]))
    return int(count)


@njit(cache=True, fastmath=True)
def threshold_share(depth: float) -> float:
    """The prior share of YIN thresholds that a dip of this depth gets under."""
    return 1 / (1 + depth / 0.2)


@njit(cache=True, fastmath=True, error_model="numpy")
def find_dips(
    x: Samples, first: int, end: int, shortest: float, longest: float
) -> tuple[Samples, Samples, Samples, Samples]:
    """Lags, depths and probabilities of each frame's likeliest dips, and each frame's power.

    YIN takes the first dip under its threshold, so a dip wins for the thresholds between its own
    depth and the least before it. Depth is the cumulative mean normalised difference: 0 for a
    periodic frame, 1 for noise. An unused candidate has lag 0.
    """
    size = int(longest) + 3
    lags = np.zeros((end - first, CANDIDATES), np.float32)
    depths, shares = np.ones_like(lags), np.zeros_like(lags)
    power = np.zeros(end - first, np.float32)
    ring = np.zeros((WINDOW_BLOCKS, size + -size % 4), np.float32)
    d, totals = np.zeros(size, np.float32), np.zeros(size, np.float32)
    minima = np.zeros(size, np.int64)
    for frame in range(1 - WINDOW_BLOCKS, end - first):
        centre = MARGIN + (first + frame) * STEP
        _block_difference(x, centre + STEP, ring[frame % WINDOW_BLOCKS])
        if frame < 0:
            continue
        for lag in range(size):
            d[lag] = ring[0, lag] + ring[1, lag] + ring[2, lag] + ring[3, lag]
        energy = np.float32(0)
        for i in range(2 * STEP):
            energy += x[uint64(centre - STEP + i)] ** 2
        power[frame] = energy / (2 * STEP)

        record, taken = SHALLOWEST_DIP, 0.0
        for dip in range(_minima(d, minima, totals)):
            lag, total = minima[dip], totals[dip]
            before, here, after = d[uint64(lag - 1)], d[uint64(lag)], d[uint64(lag + 1)]
            shift = (before - after) / (2 * (before - 2 * here + after))
            depth = max(here - (before - after) * shift / 4, 0) * lag / total
            if depth < record and shortest <= lag + shift <= longest:
                share = threshold_share(depth) - taken
                record, taken = depth, taken + share
                slot = 0
                for k in range(1, CANDIDATES):
                    if shares[frame, k] < shares[frame, slot]:
                        slot = k
                if share > shares[frame, slot]:
                    lags[frame, slot], depths[frame, slot] = lag + shift, depth
                    shares[frame, slot] = share
    return lags, depths, shares, power
