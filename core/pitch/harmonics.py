"""Makes a rough pitch exact, from how the phases of its harmonics turn.

Each harmonic is moved to 0 Hz along the rough contour, so a window smooths only the error and not
the vibrato. Harmonics that an instrument disturbs are outvoted.
"""

import numpy as np
from numba import njit

from core.audio import ANALYSIS_RATE
from core.units import Floats, Samples

STEP, BLOCK = 64, 16
HARMONICS, HIGHEST_HZ = 8, 4500.0
PERIODS, SHORTEST_WINDOW = 7.0, 0.07
MARGIN = 8
"""Frames beyond each end of a run, into which its window reaches."""


@njit(cache=True, fastmath=True)
def _demodulated(samples: Samples, first: int, hz: Floats) -> np.ndarray:
    """Sums over blocks of samples, for each harmonic. Frame `first` begins the first block."""
    sums = np.zeros(((len(hz) - 1) * STEP // BLOCK, HARMONICS), np.complex64)
    real, imaginary = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.float32)
    cosine, sine = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.float32)
    phase = 1.0 + 0j
    for block in range(len(sums)):
        position = (block + 0.5) * BLOCK / STEP
        frame = int(position)
        angle = (
            -2
            * np.pi
            * (hz[frame] + (position - frame) * (hz[frame + 1] - hz[frame]))
            / ANALYSIS_RATE
        )
        turn, at = complex(np.cos(angle), np.sin(angle)), first * STEP + block * BLOCK
        for i in range(BLOCK):
            real[i], imaginary[i] = samples[at + i] if 0 <= at + i < len(samples) else 0, 0
            cosine[i], sine[i] = phase.real, phase.imag
            phase *= turn
        for k in range(HARMONICS):
            x = y = np.float32(0)
            for i in range(BLOCK):
                turned = real[i] * cosine[i] - imaginary[i] * sine[i]
                imaginary[i] = real[i] * sine[i] + imaginary[i] * cosine[i]
                real[i] = turned
                x, y = x + turned, y + imaginary[i]
            sums[block, k] = complex(x, y)
    return sums


@njit(cache=True, fastmath=True, error_model="numpy")
def refined(samples: Samples, first: int, rough: Floats, tolerance: float) -> Floats:
    """The Hz of a run from frame `first` on. `tolerance` is the ratio by which `rough` may err."""
    hz = np.concatenate((np.full(MARGIN, rough[0]), rough, np.full(MARGIN + 1, rough[-1])))
    sums, result = _demodulated(samples, first - MARGIN, hz), rough.copy()
    level, slope = np.empty(HARMONICS, np.complex64), np.empty(HARMONICS, np.complex64)
    errors, weights = np.empty(HARMONICS), np.empty(HARMONICS)
    for frame in range(len(rough)):
        centre = (frame + MARGIN) * STEP // BLOCK
        reach = min(
            int(max(PERIODS / rough[frame], SHORTEST_WINDOW) * ANALYSIS_RATE / BLOCK / 2),
            MARGIN * STEP // BLOCK,
        )
        level[:], slope[:] = 0, 0
        for offset in range(-reach, reach):
            u = np.float32((offset + 0.5) / reach)
            taper = np.float32(1) - u * u
            for k in range(HARMONICS):
                level[k] += taper * taper * sums[centre + offset, k]
                slope[k] += u * taper * sums[centre + offset, k]
        # The window's derivative gives the offset from 0 Hz, and how fast the level changes.
        scale = 4 * ANALYSIS_RATE / (reach * BLOCK * 2 * np.pi)
        for k in range(HARMONICS):
            power = level[k].real ** 2 + level[k].imag ** 2 + 1e-30
            ratio = slope[k] * np.conj(level[k]) / power * scale
            errors[k] = ratio.imag / ((k + 1) * rough[frame])
            weights[k] = (
                (k + 1)
                * np.sqrt(power)
                / (1 + (ratio.real / 4) ** 2)
                * ((k + 1) * rough[frame] < HIGHEST_HZ)
            )
        error = 0.0
        for spread in (tolerance, tolerance / 2, tolerance / 3):
            total, moment = 1e-30, 0.0
            for k in range(HARMONICS):
                weight = weights[k] / (1 + ((errors[k] - error) / spread) ** 2) ** 2
                total, moment = total + weight, moment + weight * errors[k]
            error = moment / total
        result[frame] *= 1 + min(max(error, -tolerance), tolerance)
    return result
